//! Rewrites that ask for other JSON than the original does. Each file has one, with the way to undo it in a reply.

pub(crate) mod boxed;
pub(crate) mod entries;
pub(crate) mod keys;
pub(crate) mod literals;
pub(crate) mod nulls;
pub(super) mod numbered;
pub(super) mod text;

use crate::json::Types;
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node};
use serde_json::Value;
use std::collections::HashSet;

/// An encoded branch that could be taken for another branch of its union is boxed.
///
/// In `enum Body { Text(String), Data(Value) }` both would be strings, and `"[1]"` could be either.
pub(super) fn keep_branches_apart(schema: &mut Node) {
    let definitions = schema.get(DEFS).cloned().unwrap_or_default();
    schema.walk(|node| {
        let Some(branches) = node.get_mut(ANY_OF) else {
            return;
        };
        let leaves: Vec<Vec<&Node>> = branches
            .iter()
            .map(|branch| leaves(branch, &definitions))
            .collect();
        let is_encoded = |leaf: &&&Node| {
            !matches!(
                leaf.hints().encoding,
                None | Some(Encoding::Boxed | Encoding::Numbered)
            )
        };
        let clashes = |index: &usize| {
            let others = || {
                leaves
                    .iter()
                    .enumerate()
                    .filter(|(other, _)| other != index)
                    .flat_map(|(_, leaves)| leaves)
            };
            leaves[*index]
                .iter()
                .filter(is_encoded)
                .any(|leaf| others().any(|other| overlap(leaf, other)))
        };
        let clashing: Vec<usize> = (0..leaves.len()).filter(clashes).collect();
        let mut taken: HashSet<String> = leaves
            .iter()
            .flatten()
            .flat_map(|leaf| leaf.properties())
            .map(|(name, _)| name.clone())
            .collect();
        for index in clashing {
            let key =
                crate::schema::definitions::unused_name(boxed::KEY, |key| taken.contains(key));
            branches[index] = boxed::boxed(std::mem::take(&mut branches[index]), &key);
            taken.insert(key);
        }
    });
}

/// The nodes that `node` is a choice between, through unions and references.
pub(super) fn leaves<'a>(node: &'a Node, definitions: &'a Named) -> Vec<&'a Node> {
    let (mut leaves, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![node]);
    while let Some(node) = pending.pop() {
        match (node.referenced(), node.get(ANY_OF)) {
            (Some(name), _) => pending.extend(definitions.get(&name).filter(|_| seen.insert(name))),
            (_, Some(branches)) => pending.extend(branches.iter().rev()),
            _ => leaves.push(node),
        }
    }
    leaves
}

/// Whether some JSON may fit both. Each node has at most one type.
fn overlap(one: &Node, other: &Node) -> bool {
    let types = |node: &Node| node.get(TYPE).map_or(Types::ALL, TypeList::set);
    let share_a_value =
        |one: &Vec<Value>, other: &Vec<Value>| one.iter().any(|value| other.contains(value));
    types(one).has(types(other))
        && one
            .get(ENUM)
            .zip(other.get(ENUM))
            .is_none_or(|(one, other)| share_a_value(one, other))
}
