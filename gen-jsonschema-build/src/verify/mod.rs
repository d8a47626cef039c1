//! Completes all that a root reaches, and checks what can only be seen with all of it at hand.

mod buffering;
mod swallowing;

use crate::diagnostic::Diagnostic;
use crate::lower::{Lowerer, MAX_NESTING};
use crate::shape::{Direction, NamedId};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Verifier {
    /// For each explored type: how many levels it has, and the dependency with the most.
    heights: HashMap<NamedId, (usize, Option<NamedId>)>,
    checked: HashSet<NamedId>,
    /// Types that are known to reach no error.
    sound: HashSet<NamedId>,
    buffering: buffering::Memo,
}

impl Verifier {
    /// Every error that stands between `root` and its schema.
    pub fn verify(&mut self, lowerer: &mut Lowerer, root: NamedId) -> Vec<Diagnostic> {
        let mut chain = Vec::new();
        if !self.explore(lowerer, root, &mut chain) {
            return vec![self.too_deep(lowerer, chain)];
        }
        let (mut reached, mut pending, mut errors) =
            (HashSet::from([root]), vec![root], Vec::new());
        while let Some(id) = pending.pop() {
            // A type in a cycle was explored before its partners were, but by now all are complete.
            if self.checked.insert(id) && lowerer.direction_of(id) == Direction::Input {
                let mut found = swallowing::check(&lowerer.named, id);
                found.append(&mut buffering::check(
                    &lowerer.named,
                    id,
                    &mut self.buffering,
                ));
                lowerer.named[id.0].errors.append(&mut found);
            }
            let named = &lowerer.named[id.0];
            errors.extend(named.errors.iter().cloned());
            pending.extend(
                named
                    .depends
                    .iter()
                    .filter(|next| !self.sound.contains(next) && reached.insert(**next)),
            );
        }
        if errors.is_empty() {
            self.sound.extend(reached);
        }
        errors
    }

    /// False if types nest too deeply, with `chain` left at the way there.
    fn explore(&mut self, lowerer: &mut Lowerer, id: NamedId, chain: &mut Vec<NamedId>) -> bool {
        if chain.contains(&id) {
            return true;
        }
        let height = self.heights.get(&id).map(|(height, _)| *height);
        chain.push(id);
        if chain.len() + height.unwrap_or(1) - 1 > MAX_NESTING {
            return false;
        }
        if height.is_none() {
            lowerer.complete(id);
            let mut deepest = (1, None);
            for next in lowerer.named[id.0].depends.clone() {
                if !self.explore(lowerer, next, chain) {
                    return false;
                }
                deepest = deepest.max(
                    self.heights
                        .get(&next)
                        .map_or((1, None), |(height, _)| (height + 1, Some(next))),
                );
            }
            self.heights.insert(id, deepest);
        }
        chain.pop();
        true
    }

    fn too_deep(&self, lowerer: &Lowerer, mut chain: Vec<NamedId>) -> Diagnostic {
        while let Some((_, Some(next))) = chain.last().and_then(|last| self.heights.get(last)) {
            chain.push(*next);
        }
        let names: Vec<&str> = chain.iter().map(|id| &*lowerer.named[id.0].name).collect();
        let ends = [&names[..4], &["…"], &names[names.len() - 3..]].concat();
        let root = &lowerer.named[chain[0].0];
        Diagnostic::at(&root.site, format!("types nest more than {MAX_NESTING} deep in `{}`", root.name))
            .note(format!("the chain is {}", ends.join(" > ")))
            .help("make the chain shorter, or end it with `#[jsonschema(with = \"serde_json::Value\")]` on a field")
    }
}
