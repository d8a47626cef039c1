//! The content of the schema folder.

use super::{Folder, sum_of};
use crate::diagnostic::{Diagnostic, Errors, Site};
use crate::emit::{self, Catalog, Emitted, Schemas};
use crate::files::Files;
use crate::model::{Kind, Model, Root, Shape, name_clash};
use gen_jsonschema_runtime::__private::{Node, adapt, check_name};
use gen_jsonschema_runtime::{Dialect, DialectError};

use std::collections::HashMap;

impl Folder {
    /// What the folder should hold. `files` only tells whether two paths are one file.
    pub fn of(catalog: &Catalog, files: &Files) -> Result<Folder, Errors> {
        let model = &catalog.model;
        let mut folder = Folder::new(&model.package.name, &model.package.settings);
        let mut errors = clashing_definitions(model, files);
        let mut owners: HashMap<String, (&Root, &Schemas)> = HashMap::new();
        for (root, schemas) in catalog.roots() {
            let schemas = match schemas {
                Ok(Some(schemas)) => schemas,
                Ok(None) => continue,
                Err(own) => {
                    errors.extend(own.iter().cloned());
                    continue;
                }
            };
            errors.extend(check_file_name(root).err());
            let Some((first, first_schemas)) = owners.get(&root.name.to_lowercase()) else {
                owners.insert(root.name.to_lowercase(), (root, schemas));
                folder.add_root(model, root, schemas, &mut errors);
                continue;
            };
            // `roots` may list a type that is marked too.
            let is_one_type = first.marked.is_none()
                || root.marked.is_none()
                || is_one_place(files, &first.site, &root.site);
            if !is_one_type
                || first.name != root.name
                || first_schemas.main.text != schemas.main.text
            {
                let message = format!("two schemas would be written to `{}.json`", root.name);
                errors.push(name_clash(&root.site, &first.site, message));
            }
        }
        if errors.is_empty() {
            Ok(folder)
        } else {
            Err(errors)
        }
    }

    fn add_root(&mut self, model: &Model, root: &Root, schemas: &Schemas, errors: &mut Errors) {
        let (name, settings) = (&root.name, &model.package.settings);
        self.add(
            format!("{name}.json"),
            &schemas.main.schema,
            settings.pretty,
        );
        if let Some(output) = &schemas.output {
            self.add(
                format!("{name}.output.json"),
                &output.schema,
                settings.pretty,
            );
        }
        // A schema that is completed at run time can only be adapted then.
        if !schemas.main.schema_fns.is_empty() {
            return;
        }
        for &dialect in &settings.dialects {
            match fit(
                model,
                &Kind::Named(schemas.named).into(),
                &schemas.main,
                dialect,
                &root.site,
            ) {
                Ok(adapted) => {
                    self.add(format!("{dialect}/{name}.json"), &adapted, settings.pretty)
                }
                Err(error) => errors.push(error),
            }
            for (tool, arguments) in model.types[schemas.named].tools.iter().zip(&schemas.tools) {
                if let Err(error) = check_name(&tool.name, dialect) {
                    errors.push(misfit(&tool.site, &error));
                }
                errors.extend(fit(model, &tool.arguments, arguments, dialect, &tool.site).err());
            }
        }
    }

    fn add(&mut self, path: String, schema: &Node, is_pretty: bool) {
        let text = if is_pretty {
            serde_json::to_string_pretty(schema).unwrap_or_default()
        } else {
            schema.to_text()
        };
        let text = text + "\n";
        self.files
            .insert(format!("{path}.sum"), sum_of(&path, &text, &self.package));
        self.files.insert(path, text);
    }
}

/// A module that two crates share declares its types twice.
fn is_one_place(files: &Files, a: &Site, b: &Site) -> bool {
    files.identify(&a.file.path) == files.identify(&b.file.path) && a.range() == b.range()
}

/// Two `as_ref` types must not share a name, since readers of the schemas take the name for the type.
fn clashing_definitions(model: &Model, files: &Files) -> Errors {
    let (mut owners, mut errors) = (HashMap::new(), Vec::new());
    for (_, named) in model.types.iter().filter(|(_, named)| named.as_ref) {
        let first = *owners.entry(named.name.to_lowercase()).or_insert(named);
        if first.def != named.def && !is_one_place(files, &first.site, &named.site) {
            let message = format!("two `as_ref` types are named `{}`", named.name);
            errors.push(name_clash(&named.site, &first.site, message));
        }
    }
    errors
}

fn check_file_name(root: &Root) -> Result<(), Diagnostic> {
    let name = &root.name;
    if is_device(name) {
        let error = Diagnostic::at(
            &root.site,
            format!("Windows cannot have a file called `{name}.json`"),
        );
        return Err(error.help("give the type another name: `#[jsonschema(name = \"…\")]`"));
    }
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

/// Windows keeps these names for devices, whatever follows a dot. A repository with such a file cannot be checked out there.
fn is_device(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'1'..=b'9']
            | [b'l', b'p', b't', b'1'..=b'9']
    )
}

fn fit(
    model: &Model,
    shape: &Shape,
    schema: &Emitted,
    dialect: Dialect,
    site: &Site,
) -> Result<Node, Diagnostic> {
    adapt(&schema.schema, dialect).map_err(|error| {
        match emit::field_at(&model.types, shape, &model.package.settings, error.path()) {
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
