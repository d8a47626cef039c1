//! Under `flatten`, `untagged` and most tags, serde first copies the JSON into a buffer. Some types cannot be read
//! back out of it, whatever the JSON:
//!
//! ```text
//! #[serde(tag = "type")]
//! enum Event { Scored { by_player: BTreeMap<u32, u8> } }
//! ```
//!
//! The buffer holds each key as a string, and unlike serde_json it never parses one as a `u32`.

use crate::diagnostic::{Cause, Diagnostic};
use crate::model::{Hazard, Kind, NamedId, Shape, Table};
use std::collections::HashSet;

/// The types that hold no hazard, with and without keys counting.
#[derive(Default)]
pub struct Memo {
    harmless: HashSet<(NamedId, bool)>,
}

pub fn check(table: &Table, id: NamedId, memo: &mut Memo) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    table[id].body.for_each(&mut |shape| {
        let Some(buffer) = &shape.reading.buffer else {
            return;
        };
        if let Some(hazard) = find(table, shape, buffer.parses_keys, memo) {
            let fix = if hazard.is_key {
                "use `String` keys, or a list of pairs"
            } else {
                "use a 64-bit integer, a string, or `serde_json::Value`"
            };
            let error = Diagnostic::at(
                &hazard.site,
                format!("serde cannot read {} under {}", hazard.what, buffer.reason),
            );
            errors.push(
                error
                    .related(&buffer.site, "serde buffers the JSON here")
                    .help(fix)
                    .because(Cause::SerdeMisreads),
            );
        }
    });
    errors
}

fn find<'a>(
    table: &'a Table,
    start: &'a Shape,
    parses_keys: bool,
    memo: &mut Memo,
) -> Option<&'a Hazard> {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(shape) = pending.pop() {
        if let Some(hazard) = shape
            .reading
            .hazard
            .as_deref()
            .filter(|hazard| !(hazard.is_key && parses_keys))
        {
            return Some(hazard);
        }
        match shape.kind {
            Kind::Named(id)
                if !memo.harmless.contains(&(id, parses_keys))
                    && seen.insert((id, parses_keys)) =>
            {
                pending.push(&table[id].body)
            }
            _ => shape.for_each_child(|child| pending.push(child)),
        }
    }
    memo.harmless.extend(seen);
    None
}
