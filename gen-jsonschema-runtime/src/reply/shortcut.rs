//! Reads a clean reply in one pass against the original schema, where that gives what mending it would.

use crate::check::{ANY, Checker, Node, Types};
use crate::dialect::BOX_KEY;
use crate::notes;
use crate::stream::{self, Mode};
use serde::de::DeserializeOwned;

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    is_boxed: bool,
    maps_are_lists: bool,
}

impl Shortcut {
    /// There is none if some value means another than it seems to.
    pub fn new(wire: &Checker, original: &Checker) -> Option<Self> {
        let is_encoded = |node: &Node, how: &str| node.note(notes::ENCODING).is_some_and(|noted| noted == how);
        let is_boxed = is_encoded(&wire.nodes[wire.root], notes::AS_BOXED);
        let maps_are_lists = wire.nodes.iter().any(|node| is_encoded(node, notes::AS_ENTRIES));
        let disguises =
            [notes::ENCODING, notes::MEANINGS, notes::RENAMED, notes::ADDED, notes::SPREAD, notes::ABSENT_IS_NULL];
        let is_disguised = |(node, id): (&Node, usize)| {
            let is_known = is_boxed && id == wire.root || is_encoded(node, notes::AS_ENTRIES);
            !is_known && disguises.iter().any(|note| node.note(note).is_some())
        };
        let is_ambiguous =
            |(node, id): (&Node, usize)| id != ANY && node.types & Types::CONTAINERS == Types::CONTAINERS;
        let needs_mending = wire.nodes.iter().zip(0..).any(is_disguised)
            || maps_are_lists && original.nodes.iter().zip(0..).any(is_ambiguous);
        (!needs_mending).then_some(Shortcut { is_boxed, maps_are_lists })
    }

    pub fn read<T: DeserializeOwned>(self, original: &Checker, text: &str) -> Option<T> {
        let text = if self.is_boxed { unboxed(text)? } else { text };
        stream::read(original, text, Mode::Reply { maps_are_lists: self.maps_are_lists }).ok()
    }
}

/// If what is left is one JSON value, then the wrapper had no other key.
fn unboxed(text: &str) -> Option<&str> {
    let member = text.trim_ascii().strip_prefix('{')?.strip_suffix('}')?.trim_ascii_start();
    member.strip_prefix('"')?.strip_prefix(BOX_KEY)?.strip_prefix('"')?.trim_ascii_start().strip_prefix(':')
}
