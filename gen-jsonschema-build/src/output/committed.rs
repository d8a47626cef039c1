//! The content of the schema folder.

use crate::analysis::{Analysis, Errors, Root, Schemas, name_clash};
use crate::diagnostic::{Diagnostic, Site};
use crate::emit::{self, Emitted};
use crate::shape::Shape;
use crate::store::{self, Folder};
use gen_jsonschema_runtime::__private::{adapt, check_name};
use gen_jsonschema_runtime::{Dialect, DialectError};
use serde_json::Value;
use std::collections::HashMap;

pub fn folder(analysis: &Analysis, roots: &[Root]) -> Result<Folder, Errors> {
    let package = &analysis.package;
    let mut folder = Folder::new(&package.name, &package.settings);
    let (mut errors, mut owners) = (analysis.clashing_definitions(), HashMap::new());
    for root in roots.iter().filter(|root| root.is_committed()) {
        let schemas = match &root.schemas {
            Ok(Some(schemas)) => schemas,
            Ok(None) => continue,
            Err(own) => {
                errors.extend(own.iter().cloned());
                continue;
            }
        };
        errors.extend(check_file_name(root).err());
        let (first, first_schemas): (&Root, &Schemas) = *owners
            .entry(root.name.to_lowercase())
            .or_insert((root, schemas));
        if !std::ptr::eq(first, root) {
            if !is_one_type(analysis, first, root)
                || first.name != root.name
                || first_schemas.main.text != schemas.main.text
            {
                errors.push(name_clash(
                    &root.site,
                    &first.site,
                    format!("two schemas would be written to `{}.json`", root.name),
                ));
            }
            continue;
        }
        let mut add = |path: String, schema: &Value| {
            let text = if package.settings.pretty {
                serde_json::to_string_pretty(schema).unwrap_or_default()
            } else {
                emit::compact(schema)
            };
            let (sum, text) = (format!("{path}.sum"), text + "\n");
            folder
                .files
                .insert(sum, store::sum_of(&path, &text, &package.name));
            folder.files.insert(path, text);
        };
        add(format!("{}.json", root.name), &schemas.main.public());
        schemas
            .output
            .iter()
            .for_each(|output| add(format!("{}.output.json", root.name), &output.public()));
        // A schema that is completed at run time can only be adapted then.
        for &dialect in package
            .settings
            .dialects
            .iter()
            .filter(|_| schemas.main.providers.is_empty())
        {
            match fit(analysis, &schemas.shape, &schemas.main, dialect, &root.site) {
                Ok(adapted) => add(format!("{dialect}/{}.json", root.name), &adapted),
                Err(error) => errors.push(error),
            }
            for (tool, arguments) in schemas.tools.iter().flat_map(|(_, tools)| tools) {
                errors.extend(
                    check_name(&tool.name, dialect)
                        .err()
                        .map(|error| misfit(&tool.site, &error)),
                );
                errors.extend(fit(analysis, &tool.arguments, arguments, dialect, &tool.site).err());
            }
        }
    }
    if errors.is_empty() {
        Ok(folder)
    } else {
        Err(errors)
    }
}

/// A module that two crates share declares its types twice, and `roots` may list a type that is marked too.
fn is_one_type(analysis: &Analysis, a: &Root, b: &Root) -> bool {
    let program = &analysis.lowerer.program;
    let item = |root: &Root| root.mark.as_ref().map(|mark| &program.def(mark.def).item);
    let place = |site: &Site| (program.files.identify(&site.file.path), site.range());
    item(a)
        .zip(item(b))
        .is_none_or(|(a, b)| place(&a.site) == place(&b.site))
}

fn check_file_name(root: &Root) -> Result<(), Diagnostic> {
    let name = &root.name;
    let is_plain = |char: char| char.is_alphanumeric() || "_-.".contains(char);
    if (1..=200).contains(&name.len())
        && name.chars().all(is_plain)
        && !name.starts_with(['.', '-'])
        && !name.to_lowercase().ends_with(".output")
    {
        return Ok(());
    }
    let error = Diagnostic::at(
        &root.site,
        format!("{name:?} cannot be the name of a schema file"),
    );
    Err(error.help(
        "use up to 200 letters, digits, `_`, `-` and `.`, with neither of the last two first, and no `.output` last",
    ))
}

fn fit(
    analysis: &Analysis,
    shape: &Shape,
    schema: &Emitted,
    dialect: Dialect,
    site: &Site,
) -> Result<Value, Diagnostic> {
    adapt(schema.schema.clone(), dialect).map_err(|error| {
        match emit::field_at(
            &analysis.lowerer.named,
            shape,
            &analysis.package.settings,
            error.path(),
        ) {
            Some(field) => misfit(&field, &error).related(site, "in the schema of this"),
            None => misfit(site, &error),
        }
    })
}

fn misfit(site: &Site, error: &DialectError) -> Diagnostic {
    Diagnostic::at(site, error.to_string()).help(format!(
        "change the type, or remove \"{}\" from the `dialects` setting",
        error.dialect()
    ))
}
