//! Checks what can only be seen with all the types of a schema at hand.

mod buffering;
mod overlap;
mod recovery;
mod swallowing;

use crate::diagnostic::{Diagnostic, Errors};
use crate::model::{Direction, Model, Named, NamedId, Owner, Root};
use std::collections::{HashMap, HashSet};

/// For each root, every error that stands between it and its schema.
pub fn errors(model: &Model) -> Vec<Errors> {
    let mut verifier = Verifier {
        model,
        errors: HashMap::new(),
        sound: HashSet::new(),
        buffering: buffering::Memo::default(),
        constants: overlap::Constants::new(),
    };
    model.roots.iter().map(|root| verifier.root(root)).collect()
}

struct Verifier<'a> {
    model: &'a Model,
    /// Those of each type that has been checked.
    errors: HashMap<NamedId, Errors>,
    /// Types that are known to reach no error.
    sound: HashSet<NamedId>,
    buffering: buffering::Memo,
    constants: overlap::Constants,
}

impl Verifier<'_> {
    fn root(&mut self, root: &Root) -> Errors {
        let mut errors = root.errors.clone();
        let mut pending: Vec<_> = root.main.into_iter().chain(root.output).collect();
        let mut reached = HashSet::new();
        while let Some(id) = pending.pop() {
            if !self.sound.contains(&id) && reached.insert(id) {
                errors.extend(self.named(id).iter().cloned());
                pending.extend(&self.model.types[id].depends);
            }
        }
        if errors.is_empty() {
            self.sound.extend(reached);
        }
        errors
    }

    fn named(&mut self, id: NamedId) -> &Errors {
        let (table, named) = (&self.model.types, &self.model.types[id]);
        self.errors.entry(id).or_insert_with(|| {
            let mut errors = named.errors.clone();
            if named.direction == Direction::Input {
                errors.append(&mut swallowing::check(table, &self.constants, id));
                errors.append(&mut recovery::check(table, &self.constants, id));
                errors.append(&mut buffering::check(table, id, &mut self.buffering));
            }
            errors
                .into_iter()
                .map(|error| with_way_out(error, named))
                .collect()
        })
    }
}

/// An error in a dependency must lead back to the user's code, and have a fix that they can make.
fn with_way_out(error: Diagnostic, named: &Named) -> Diagnostic {
    let Owner::Remote { path, used_at } = &named.owner else {
        return error;
    };
    let error = error.related(used_at, "reached from here");
    let table = "[package.metadata.jsonschema.types]";
    if error.has_help_with(table) {
        return error;
    }
    error.help(format!(
        "or, since that crate is not yours, describe `{path}` under {table}"
    ))
}
