//! Reads a clean reply in one pass against the original schema, where that gives what mending it would.

use crate::check::{ANY, Checker, Node, Types};
use crate::dialect::BOX_KEY;
use crate::notes;
use crate::stream::{self, Mode};
use serde::de::DeserializeOwned;

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    is_boxed: bool,
    is_encoded: bool,
}

impl Shortcut {
    /// There is none if some value means another than it seems to.
    pub fn new(wire: &Checker, original: &Checker) -> Option<Self> {
        let is_sent_as =
            |node: &Node, how: &str| node.note(notes::ENCODING).is_some_and(|noted| noted == how);
        let is_swapped = |node: &Node| {
            is_sent_as(node, notes::AS_ENTRIES) || is_sent_as(node, notes::AS_NUMBERED)
        };
        let is_boxed = is_sent_as(&wire.nodes[wire.root], notes::AS_BOXED);
        let is_encoded = wire.nodes.iter().any(is_swapped);
        let is_disguised = |(node, id): (&Node, usize)| {
            let is_known = is_boxed && id == wire.root || is_swapped(node);
            let disguises = [
                notes::MEANINGS,
                notes::RENAMED,
                notes::ADDED,
                notes::SPREAD,
                notes::ABSENT_IS_NULL,
            ];
            disguises
                .iter()
                .chain((!is_known).then_some(&notes::ENCODING))
                .any(|note| node.note(note).is_some())
        };
        let is_ambiguous = |(node, id): (&Node, usize)| {
            id != ANY && node.types & Types::CONTAINERS == Types::CONTAINERS
        };
        let needs_mending = wire.nodes.iter().zip(0..).any(is_disguised)
            || is_encoded && original.nodes.iter().zip(0..).any(is_ambiguous);
        (!needs_mending).then_some(Shortcut {
            is_boxed,
            is_encoded,
        })
    }

    pub fn read<T: DeserializeOwned>(self, original: &Checker, text: &str) -> Option<T> {
        let text = if self.is_boxed { unboxed(text)? } else { text };
        stream::read(
            original,
            text,
            Mode::Reply {
                is_encoded: self.is_encoded,
            },
        )
        .ok()
    }
}

/// If what is left is one JSON value, then the wrapper had no other key.
fn unboxed(text: &str) -> Option<&str> {
    let member = text
        .trim_ascii()
        .strip_prefix('{')?
        .strip_suffix('}')?
        .trim_ascii_start();
    member
        .strip_prefix('"')?
        .strip_prefix(BOX_KEY)?
        .strip_prefix('"')?
        .trim_ascii_start()
        .strip_prefix(':')
}
