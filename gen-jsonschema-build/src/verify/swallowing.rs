//! serde gives an untagged enum's JSON to the first variant that can read it, and a struct reads more than its schema
//! allows, since it ignores unknown keys. So an earlier variant can swallow JSON that was meant for a later one:
//!
//! ```text
//! #[serde(untagged)]
//! enum Call { Read { path: String }, Write { path: String, body: String } }
//! ```
//!
//! The JSON of a `Write` is read as a `Read`, and its `body` is dropped.

use super::overlap::{Comparer, Constants};
use super::recovery::{find, is_fallible};
use crate::diagnostic::{Cause, Diagnostic};
use crate::model::{Kind, NamedId, Shape, Table};

pub fn check(table: &Table, constants: &Constants, id: NamedId) -> Vec<Diagnostic> {
    let attempts = &table[id].attempts;
    let mut comparer = Comparer::new(table, constants);
    let mut errors = Vec::new();
    if attempts.is_empty() {
        return errors;
    }
    for (at, later) in attempts
        .iter()
        .enumerate()
        .filter(|(_, attempt)| attempt.is_untagged)
    {
        for earlier in &attempts[..at] {
            let (first, second) = (&earlier.name, &later.name);
            if comparer.compare(&later.shape, &earlier.shape).loses
                && is_fallible(table, &earlier.shape)
            {
                let message = format!(
                    "when a check in `{first}` refuses a value, serde reads it as `{second}`, and drops part of it"
                );
                let help = format!(
                    "add `#[serde(deny_unknown_fields)]` to the structs of `{second}`, or tag the enum"
                );
                errors.push(
                    Diagnostic::at(&later.site, message)
                        .related(&earlier.site, "tried first")
                        .help(help)
                        .because(Cause::SerdeMisreads),
                );
                break;
            }
            // The runtime refuses the objects and arrays that an earlier variant would take from a catch-all.
            let is_catch_all = matches!(&later.shape.kind, Kind::Union { branches, .. } if branches.iter().all(|only| only.reading.is_catch_all));
            let forgets_strings = |shape: &Shape| matches!(&shape.kind, Kind::Literals(literals) if literals.catches_all);
            if is_catch_all && !find(table, &earlier.shape, forgets_strings) {
                continue;
            }
            let Some(overlap) = comparer.swallows(&earlier.shape, &later.shape) else {
                continue;
            };
            let mut error = match overlap.loses {
                true => Diagnostic::at(
                    &later.site,
                    format!(
                        "serde can read the untagged variant `{second}` as `{first}`, and drop part of it"
                    ),
                ),
                false => Diagnostic::at(
                    &later.site,
                    format!("serde always reads the untagged variant `{second}` as `{first}`"),
                ),
            };
            let reversed = comparer.compare(&later.shape, &earlier.shape);
            if earlier.is_untagged && !reversed.loses && !reversed.all {
                error = error.help(format!("put `{second}` before `{first}`"));
            }
            if overlap.loses {
                error = error.help(format!("add `#[serde(deny_unknown_fields)]` to the structs of `{first}`, so that they refuse keys they do not know"));
            }
            error = error.help(format!(
                "tag the enum, or give `{second}` `#[serde(skip_deserializing)]` if it is only ever written"
            ));
            errors.push(
                error
                    .related(&earlier.site, "tried first")
                    .because(Cause::SerdeMisreads),
            );
            break;
        }
    }
    errors
}
