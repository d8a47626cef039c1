//! Where serde goes on after an error, a value that the schema accepts and the type refuses would vanish in silence:
//!
//! ```text
//! struct Link { url: Url }
//! struct Page { #[serde(flatten)] link: Option<Link> }
//! ```
//!
//! A URL with port 99999 fits the schema. `Url` refuses it, and serde then makes `link` a `None`.

use super::overlap::{Comparer, Constants};
use crate::diagnostic::{Cause, Diagnostic};
use crate::model::{Fallback, Kind, NamedId, Recovery, Shape, Table};
use std::collections::HashSet;

pub fn check(table: &Table, constants: &Constants, id: NamedId) -> Vec<Diagnostic> {
    let errors = table[id]
        .recoveries
        .iter()
        .filter_map(|recovery| check_one(table, &mut Comparer::new(table, constants), recovery));
    errors
        .map(|error| error.because(Cause::SerdeMisreads))
        .collect()
}

fn check_one<'a>(
    table: &'a Table,
    comparer: &mut Comparer<'a>,
    recovery: &'a Recovery,
) -> Option<Diagnostic> {
    match recovery {
        Recovery::Swallow { shape, site, by } if is_fallible(table, shape) => {
            let error = Diagnostic::at(site, format!("{by} drops the whole value when a check inside it fails"))
                .note("it holds a type that can refuse what its schema accepts, such as a URL or one with `try_from`");
            Some(error.help(format!("do without {by}, so that the failure is reported")))
        }
        Recovery::OneOrMany { one, many, site } if comparer.compare(one, many).some => Some(
            Diagnostic::at(site, "`OneOrMany` can read a list as one of these items")
                .help("use a plain `Vec`"),
        ),
        Recovery::PickFirst { forms, site } => {
            let mut pairs = forms
                .iter()
                .enumerate()
                .flat_map(|(at, later)| forms[..at].iter().map(move |earlier| (earlier, later)));
            let loses = pairs.any(|(earlier, later)| {
                comparer.compare(earlier, later).loses
                    || comparer.compare(later, earlier).loses && is_fallible(table, earlier)
            });
            loses.then(|| Diagnostic::at(site, "`PickFirst` can read one of its forms as another, and drop part of it").help("put the fuller form first, or add `#[serde(deny_unknown_fields)]` to the shorter one"))
        }
        Recovery::Set { item, site } => {
            let has_unknown_default = |shape: &Shape| matches!(&shape.kind, Kind::Object(object) if object.properties.iter().any(|property| property.default == Fallback::Unknown));
            find(table, item, has_unknown_default).then(|| {
                Diagnostic::at(site, "cannot tell which items of this set are equal, because a field of theirs has an unknown default")
                    .help("use a `Vec`, or state the default: `#[jsonschema(default = …)]`")
            })
        }
        _ => None,
    }
}

pub fn is_fallible(table: &Table, shape: &Shape) -> bool {
    find(table, shape, |shape| shape.reading.is_fallible)
}

/// Whether `start`, or anything inside it at any depth, is `wanted`.
pub fn find(table: &Table, start: &Shape, wanted: impl Fn(&Shape) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(shape) = pending.pop() {
        match shape.kind {
            _ if wanted(shape) => return true,
            Kind::Named(id) if seen.insert(id) => pending.push(&table[id].body),
            _ => shape.for_each_child(|child| pending.push(child)),
        }
    }
    false
}
