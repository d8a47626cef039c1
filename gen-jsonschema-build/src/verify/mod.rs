//! Checks what can only be seen with all the types of a schema at hand.

mod buffering;
mod overlap;
mod recovery;
mod swallowing;

use crate::diagnostic::{Diagnostic, Errors};
use crate::model::{Direction, Kind, Model, Named, NamedId, Owner, Recovery, Root, Shape, Verdict};
use gen_jsonschema_runtime::__private::PARAMETER;
use std::collections::{HashMap, HashSet};

/// For each root, every error that stands between it and its schema.
///
/// A template's errors are not the user's: they only mean that each instance must be listed, so the template is dropped.
pub fn verdicts(model: &Model) -> Vec<Verdict> {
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
    fn root(&mut self, root: &Root) -> Verdict {
        let template = root.template.as_ref().map(|template| template.named);
        Verdict {
            errors: self.reached_from(
                root.main.into_iter().chain(root.output).collect(),
                root.errors.clone(),
            ),
            has_template: template.is_some_and(|id| {
                self.reached_from(vec![id], Vec::new()).is_empty() && !self.retries_a_parameter(id)
            }),
        }
    }

    /// Whether serde goes on after an error in a parameter, so that soundness depends on the argument.
    fn retries_a_parameter(&self, template: NamedId) -> bool {
        let table = &self.model.types;
        let has_parameter = |shape: &Shape| {
            recovery::find(
                table,
                shape,
                |shape| matches!(&shape.kind, Kind::Given(schema) if schema.get(PARAMETER).is_some()),
            )
        };
        let (mut pending, mut seen) = (vec![template], HashSet::new());
        while let Some(named) = pending.pop().map(|id| &table[id]) {
            let retries = named.attempts.iter().any(|attempt| attempt.is_untagged)
                || named
                    .recoveries
                    .iter()
                    .any(|recovery| !matches!(recovery, Recovery::Set { .. }));
            if retries && has_parameter(&named.body) {
                return true;
            }
            pending.extend(named.depends.iter().filter(|id| seen.insert(**id)));
        }
        false
    }

    fn reached_from(&mut self, mut pending: Vec<NamedId>, mut errors: Errors) -> Errors {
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
