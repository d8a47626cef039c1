//! The schemas of all the roots of a model.

use super::{Emitted, emit};
use crate::diagnostic::{Diagnostic, Errors, Result};
use crate::model::{DefId, Kind, Model, NamedId, Root, Table, Template, Verdict};
use std::collections::{HashMap, HashSet};

pub struct Catalog {
    pub model: Model,
    /// Those of the generic types that have one.
    pub templates: HashMap<DefId, Templates>,
    /// One for each root. `None` if it has no schema of its own.
    schemas: Vec<Result<Option<Schemas>, Errors>>,
}

pub struct Schemas {
    pub named: NamedId,
    pub main: Emitted,
    pub output: Option<Emitted>,
    /// See [`Root::implied_output`].
    pub implied_output: Option<Emitted>,
    /// The arguments of each tool.
    pub tools: Vec<Emitted>,
}

/// The schemas of a generic type, with a placeholder for each argument.
pub struct Templates {
    pub main: Emitted,
    pub output: Option<Emitted>,
}

impl Catalog {
    pub fn new(model: Model, verdicts: Vec<Verdict>) -> Self {
        let (mut schemas, mut templates) = (Vec::new(), HashMap::new());
        for (
            root,
            Verdict {
                errors,
                has_template,
            },
        ) in model.roots.iter().zip(verdicts)
        {
            if let (Some(template), Some(marked), true) =
                (&root.template, &root.marked, has_template)
            {
                templates
                    .extend(templates_of(&model, root, template).map(|made| (marked.def, made)));
            }
            schemas.push(match root.described() {
                _ if !errors.is_empty() => Err(errors),
                Some(named) => schemas_of(&model, root, named)
                    .map(Some)
                    .map_err(Errors::from),
                None => Ok(None),
            });
        }
        Catalog {
            model,
            templates,
            schemas,
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = (&Root, &Result<Option<Schemas>, Errors>)> {
        self.model.roots.iter().zip(&self.schemas)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.schemas
            .iter()
            .filter_map(|schemas| schemas.as_ref().err())
            .flatten()
    }
}

fn templates_of(model: &Model, root: &Root, template: &Template) -> Option<Templates> {
    let (table, settings) = (&model.types, &model.package.settings);
    let whole = |id| emit(table, &Kind::Named(id).into(), settings, &root.site).ok();
    Some(Templates {
        main: whole(template.named)?,
        output: template
            .output
            .filter(|id| is_sound(table, *id))
            .and_then(whole),
    })
}

fn schemas_of(model: &Model, root: &Root, named: NamedId) -> Result<Schemas> {
    let (table, settings) = (&model.types, &model.package.settings);
    let whole = |id| emit(table, &Kind::Named(id).into(), settings, &root.site);
    let mut schemas = Schemas {
        named,
        main: whole(named)?,
        output: root.output.map(whole).transpose()?,
        implied_output: root
            .implied_output
            .filter(|id| is_sound(table, *id))
            .and_then(|id| whole(id).ok())
            .filter(|output| output.schema_fns.is_empty()),
        tools: Vec::new(),
    };
    if root.tools.is_some() {
        for tool in &table[named].tools {
            schemas
                .tools
                .push(emit(table, &tool.arguments, settings, &tool.site)?);
        }
    }
    let extras = schemas.output.iter().chain(&schemas.tools);
    match extras.flat_map(|extra| extra.schema_fns.values()).next() {
        Some(schema_fn) => {
            let message = "`output` and `tools` need a schema that is complete at build time";
            Err(Diagnostic::at(&root.site, message)
                .related(&schema_fn.site, "this is made at run time"))
        }
        None => Ok(schemas),
    }
}

/// Whether no type that `id` leads to has an error.
fn is_sound(table: &Table, id: NamedId) -> bool {
    let (mut pending, mut seen) = (vec![id], HashSet::new());
    while let Some(id) = pending.pop() {
        if !table[id].errors.is_empty() {
            return false;
        }
        pending.extend(table[id].depends.iter().filter(|next| seen.insert(**next)));
    }
    true
}
