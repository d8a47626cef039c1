//! Lowers all that a root reaches, within the limits on nesting.

use super::{Lowerer, MAX_NESTING};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::NamedId;
use std::collections::HashMap;

/// How many parts the arguments of one generic type may have.
const MAX_ARGUMENTS: usize = 10_000;

pub(super) type Heights = HashMap<NamedId, Height>;

#[derive(Clone, Copy)]
pub(super) struct Height {
    /// How many levels of named types it has, itself included.
    levels: usize,
    /// The dependency with the most.
    deepest: Option<NamedId>,
}

impl Lowerer<'_, '_> {
    pub(super) fn explore(&mut self, root: NamedId) -> Result<()> {
        self.descend(root, &mut Vec::new())
    }

    /// `chain` is the way from the root to `id`.
    fn descend(&mut self, id: NamedId, chain: &mut Vec<NamedId>) -> Result<()> {
        if chain.contains(&id) {
            return Ok(());
        }
        let known = self.heights.get(&id).copied();
        chain.push(id);
        if chain.len() + known.map_or(0, |height| height.levels - 1) > MAX_NESTING {
            return Err(self.too_deep(chain));
        }
        if known.is_none() {
            self.check_arguments(id)?;
            self.complete(id);
            let mut height = Height {
                levels: 1,
                deepest: None,
            };
            for next in self.table[id].depends.clone() {
                self.descend(next, chain)?;
                let levels = self.heights.get(&next).map_or(0, |below| below.levels) + 1;
                if levels > height.levels {
                    height = Height {
                        levels,
                        deepest: Some(next),
                    };
                }
            }
            self.heights.insert(id, height);
        }
        chain.pop();
        Ok(())
    }

    /// `struct Grow<T>(T, Vec<Grow<(T, T)>>)` would fill the memory long before it is 100 deep.
    fn check_arguments(&self, id: NamedId) -> Result<()> {
        let named = &self.table[id];
        let size = self.pending.get(&id).map_or(0, |ty| self.types.size(*ty));
        if size <= MAX_ARGUMENTS || named.def.is_none() {
            return Ok(());
        }
        let message = format!("the arguments of this type grow to more than {MAX_ARGUMENTS} parts");
        Err(Diagnostic::at(&named.site, message)
            .note("a type that holds itself with larger arguments has no finite schema"))
    }

    fn too_deep(&self, chain: &mut Vec<NamedId>) -> Diagnostic {
        while let Some(next) = chain
            .last()
            .and_then(|last| self.heights.get(last)?.deepest)
        {
            chain.push(next);
        }
        let names: Vec<&str> = chain.iter().map(|id| &*self.table[*id].name).collect();
        let ends = [&names[..4], &["…"], &names[names.len() - 3..]].concat();
        let root = &self.table[chain[0]];
        let message = format!("types nest more than {MAX_NESTING} deep in `{}`", root.name);
        Diagnostic::at(&root.site, message)
            .note(format!("the chain is {}", ends.join(" > ")))
            .help("make the chain shorter")
            .help("or end it with `#[jsonschema(with = \"serde_json::Value\")]` on a field")
    }
}
