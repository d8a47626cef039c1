//! What each key tells about which of a union's objects is meant.

use super::{Checker, Id, Names};
use std::collections::BTreeMap;

#[derive(Debug)]
pub(crate) struct Selector {
    pub objects: Vec<Id>,
    pub clues: Names<Clue>,
    /// The key whose value tells the most objects apart.
    pub tag: Option<Box<str>>,
    /// The keys of [`Clue::Common`], by their bit.
    pub common: Vec<Box<str>>,
}

#[derive(Debug)]
pub(crate) enum Clue {
    /// Only this object has the key.
    Only(Id),
    /// The key's value is a string that names an object.
    Tag(Names<Id>),
    /// The objects that have the key agree on its node, so the choice can wait.
    Common { node: Id, bit: u32 },
    /// The objects disagree, so the choice must be made before the value is read.
    Contested,
}

impl Selector {
    pub fn new(checker: &Checker, objects: Vec<Id>) -> Self {
        let mut owners: BTreeMap<&str, Vec<(Id, Id)>> = BTreeMap::new();
        for &object in &objects {
            for property in &checker.objects[object].properties {
                owners
                    .entry(&property.name)
                    .or_default()
                    .push((object, property.node));
            }
        }
        let (mut clues, mut common, mut best_tag) = (Vec::new(), Vec::new(), None);
        for (key, owners) in owners {
            let (first_object, node) = owners[0];
            let clue = if owners.len() == 1 {
                Clue::Only(first_object)
            } else if common.len() < 64
                && owners
                    .iter()
                    .all(|(_, other)| same(checker, node, *other, &mut 500))
            {
                common.push(key.into());
                Clue::Common {
                    node,
                    bit: common.len() as u32 - 1,
                }
            } else if let Some(tags) = tags(checker, &owners) {
                let mut told_apart: Vec<Id> = tags.values().copied().collect();
                told_apart.sort_unstable();
                told_apart.dedup();
                best_tag = best_tag.max(Some((owners.len(), told_apart.len(), key)));
                Clue::Tag(Names::new(tags))
            } else {
                Clue::Contested
            };
            clues.push((key, clue));
        }
        // The tag is looked up most.
        let tag = best_tag.map(|(_, _, key)| key);
        clues.sort_by_key(|(key, _)| Some(*key) != tag);
        Selector {
            objects,
            clues: Names::new(clues),
            tag: tag.map(Box::from),
            common,
        }
    }
}

/// The first object for each string, if every owner lists the strings that it allows.
fn tags<'a>(checker: &'a Checker, owners: &[(Id, Id)]) -> Option<BTreeMap<&'a str, Id>> {
    let mut tags = BTreeMap::new();
    for &(object, node) in owners {
        for value in checker.literals(node)? {
            tags.entry(value.as_str()?).or_insert(object);
        }
    }
    Some(tags)
}

/// Whether two nodes are known to accept the same values. `fuel` ends the comparison of recursive ones.
fn same(checker: &Checker, a: Id, b: Id, fuel: &mut u32) -> bool {
    if a == b {
        return true;
    }
    let Some(left) = fuel.checked_sub(1) else {
        return false;
    };
    *fuel = left;
    let (a, b) = (&checker.nodes[a], &checker.nodes[b]);
    let mut all_same = |a: &[Id], b: &[Id]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(checker, *a, *b, fuel))
    };
    if a.foreign.is_some() || b.foreign.is_some() || a.types != b.types {
        return false;
    }
    if a.branches.is_some() || b.branches.is_some() {
        return a
            .branches
            .as_ref()
            .zip(b.branches.as_ref())
            .is_some_and(|(a, b)| all_same(a, b));
    }
    (&a.literals, &a.bounds, a.length, a.text_rule)
        == (&b.literals, &b.bounds, b.length, b.text_rule)
        && a.array.zip(b.array).is_none_or(|(a, b)| {
            let (a, b) = (&checker.arrays[a], &checker.arrays[b]);
            (a.count, a.unique) == (b.count, b.unique)
                && all_same(&a.prefix, &b.prefix)
                && all_same(&[a.rest], &[b.rest])
        })
        && a.object.zip(b.object).is_none_or(|(a, b)| {
            let (a, b) = (&checker.objects[a], &checker.objects[b]);
            a.properties.len() == b.properties.len()
                && all_same(a.rest.as_slice(), b.rest.as_slice())
                && all_same(&[a.keys], &[b.keys])
                && (a.properties.iter().zip(&b.properties)).all(|(a, b)| {
                    (&a.name, a.required) == (&b.name, b.required) && all_same(&[a.node], &[b.node])
                })
        })
}
