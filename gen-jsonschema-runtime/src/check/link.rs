//! The last step of compiling: flatten unions, and work out the shortcuts that the fast path takes.

use super::rules::Bound;
use super::{Checker, Count, Id, Node, Selector, Types};
use crate::number::Number;
use std::collections::BTreeSet;

impl Checker {
    /// Fails with a union that has no branch but itself.
    pub(super) fn link(&mut self) -> Result<(), Id> {
        let unions: Vec<Id> = (0..self.nodes.len())
            .filter(|id| self.nodes[*id].branches.is_some())
            .collect();
        // From the last, because a `$ref` is met before its target: a chain is then flattened once, not once a link.
        for &id in unions.iter().rev() {
            let branches = self.flatten(id);
            if branches.is_empty() {
                return Err(id);
            }
            self.nodes[id].branches = Some(branches);
        }
        for node in self.nodes.iter_mut().filter(|node| node.branches.is_none()) {
            (node.free, node.free_integers) = (free_types(node), free_integers(node));
        }
        // Foreign unions first: they are the only unions left among branches.
        for foreign in [true, false] {
            for &id in &unions {
                if self.nodes[id].foreign.is_some() == foreign {
                    self.sum_up_branches(id);
                }
            }
        }
        for id in unions {
            self.choose_objects(id);
        }
        Ok(())
    }

    fn flatten(&self, id: Id) -> Vec<Id> {
        let is_sketch = self.nodes[id].foreign.is_some();
        let (mut flat, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![id]);
        while let Some(next) = pending.pop() {
            let node = &self.nodes[next];
            match &node.branches {
                _ if !seen.insert(next) => {}
                Some(branches) if is_sketch || node.foreign.is_none() => {
                    pending.extend(branches.iter().rev())
                }
                _ => flat.push(next),
            }
        }
        flat
    }

    fn native_branches(&self, id: Id) -> impl Iterator<Item = &Node> {
        self.alternatives(id)
            .map(|branch| &self.nodes[branch])
            .filter(|branch| branch.foreign.is_none())
    }

    fn sum_up_branches(&mut self, id: Id) {
        let (mut types, mut contested) = (Types::NONE, Types::NONE);
        for branch in self.alternatives(id).map(|branch| &self.nodes[branch]) {
            (types, contested) = (types | branch.types, contested | types & branch.types);
        }
        let free = self
            .native_branches(id)
            .fold(Types::NONE, |all, branch| all | branch.free);
        let array = self.native_branches(id).find_map(|branch| branch.array);
        let integers = self
            .native_branches(id)
            .find_map(|branch| branch.free_integers);
        let node = &mut self.nodes[id];
        (node.types, node.contested, node.array) = (types, contested, array);
        if node.foreign.is_none() && !node.is_unique_item {
            (node.free, node.free_integers) = (free, integers);
        }
    }

    fn choose_objects(&mut self, id: Id) {
        let objects: Vec<Id> = self
            .native_branches(id)
            .filter_map(|branch| branch.object)
            .collect();
        match objects[..] {
            [] => {}
            [only] => self.nodes[id].object = Some(only),
            _ => self.nodes[id].selector = Some(Box::new(Selector::new(self, objects))),
        }
    }
}

fn free_types(node: &Node) -> Types {
    let mut free = node.types;
    if node.literals.is_some() || node.foreign.is_some() {
        return Types::NONE;
    }
    if !node.bounds.is_empty() {
        free = free.without(Types::NUMBER);
    }
    if node.length != Count::default() || node.text_rule.is_some() {
        free = free.without(Types::STRING);
    }
    free
}

fn free_integers(node: &Node) -> Option<(i64, i64)> {
    let is_plain =
        node.types.has(Types::INTEGER) && node.literals.is_none() && node.foreign.is_none();
    node.bounds.iter().try_fold(
        is_plain.then_some((i64::MIN, i64::MAX))?,
        |(min, max), bound| match *bound {
            Bound::AtLeast(Number::Int(limit)) => Some((min.max(limit.try_into().ok()?), max)),
            Bound::AtMost(Number::Int(limit)) => Some((min, max.min(limit.try_into().ok()?))),
            _ => None,
        },
    )
}
