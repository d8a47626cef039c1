//! `show`, `list` and `validate`: the commands that write nothing.

use crate::workspace::Workspace;
use crate::{Failure, Refs, project};
use gen_jsonschema_build::tooling::{Query, Type};
use gen_jsonschema_runtime::__private::MAX_BYTES;
use gen_jsonschema_runtime::{Dialect, Schema};
use serde_json::{Value, json};
use std::io::Read;
use std::path::Path;

pub fn show(
    workspace: &Workspace,
    name: &str,
    dialect: Option<Dialect>,
    refs: Option<Refs>,
    compact: bool,
    output: &mut String,
) -> Result<(), Failure> {
    let found = find(&workspace.packages(), name, refs)?;
    let schema = schema_of(&found, dialect.is_some())?;
    let value = match dialect {
        Some(dialect) => schema
            .for_dialect(dialect)
            .map_err(Failure::invalid)?
            .to_value(),
        None => schema.to_value(),
    };
    *output = if compact {
        format!("{value}\n")
    } else {
        format!("{value:#}\n")
    };
    Ok(())
}

pub fn prompt(
    workspace: &Workspace,
    name: &str,
    dialect: Dialect,
    refs: Option<Refs>,
    output: &mut String,
) -> Result<(), Failure> {
    let schema = schema_of(&find(&workspace.packages(), name, refs)?, true)?;
    *output = format!(
        "{}\n",
        schema
            .for_dialect(dialect)
            .map_err(Failure::invalid)?
            .prompt()
    );
    Ok(())
}

pub fn validate(
    workspace: &Workspace,
    name: &str,
    file: &Path,
    output: &mut String,
) -> Result<(), Failure> {
    let schema = schema_of(&find(&workspace.packages(), name, None)?, true)?;
    let input: std::io::Result<Box<dyn Read>> = if file == "-" {
        Ok(Box::new(std::io::stdin()))
    } else {
        std::fs::File::open(file).map(|file| Box::new(file) as _)
    };
    // One byte past the limit is enough to be refused.
    let mut json = Vec::new();
    let read = input.and_then(|input| input.take(MAX_BYTES as u64 + 1).read_to_end(&mut json));
    read.map_err(|error| Failure::misuse(format!("cannot read {}: {error}", file.display())))?;
    schema.validate_json(json).map_err(|error| {
        error
            .violations()
            .iter()
            .for_each(|violation| *output += &format!("{violation}\n"));
        *output += if error.has_more() { "and more\n" } else { "" };
        Failure::Invalid(String::new())
    })
}

/// The one type that `name` means.
pub fn find(packages: &[&Path], name: &str, refs: Option<Refs>) -> Result<Type, Failure> {
    let (mut found, mut errors) = (Vec::new(), String::new());
    for folder in packages {
        match project(folder, refs).types(Query::Named(name)) {
            Ok(mut types) => found.append(&mut types),
            Err(error) => errors += &error,
        }
    }
    // A declaration counts before another crate's import of it.
    if found.iter().any(|ty| ty.declaration.is_some()) {
        found.retain(|ty| ty.declaration.is_some());
    }
    found.dedup_by(|a, b| {
        a.declaration.is_none() && a.schema.as_ref().ok() == b.schema.as_ref().ok()
    });
    match found.len() {
        0 if !errors.is_empty() => Err(Failure::Invalid(errors)),
        0 => Err(Failure::misuse(format!(
            "cannot find the type `{name}`; `gen-jsonschema list --all` shows those there are"
        ))),
        1 => Ok(found.remove(0)),
        _ => {
            let has_one_crate = found.iter().all(|ty| ty.target == found[0].target);
            let paths: Vec<String> = found
                .iter()
                .map(|ty| {
                    format!(
                        "  {}",
                        if has_one_crate {
                            ty.path.clone()
                        } else {
                            full_path(ty)
                        }
                    )
                })
                .collect();
            Err(Failure::misuse(format!(
                "`{name}` can mean several types; give one of these paths:\n{}",
                paths.join("\n")
            )))
        }
    }
}

fn full_path(ty: &Type) -> String {
    ty.path
        .strip_prefix("crate::")
        .filter(|_| !ty.target.is_empty())
        .map_or(ty.path.clone(), |path| format!("{}::{path}", ty.target))
}

fn schema_of(ty: &Type, must_be_complete: bool) -> Result<Schema, Failure> {
    if ty.is_rendered && must_be_complete {
        return Err(Failure::invalid(format!(
            "the schema of `{}` is only complete at run time",
            ty.path
        )));
    }
    Schema::__generated(
        ty.schema
            .as_ref()
            .map_err(|failure| Failure::Invalid(failure.rendered.clone()))?,
        &ty.hints,
    )
    .map_err(Failure::invalid)
}

pub fn list(
    workspace: &Workspace,
    all: bool,
    json: bool,
    refs: Option<Refs>,
    output: &mut String,
) -> Result<(), Failure> {
    let packages = if all {
        workspace.packages()
    } else {
        workspace.users()?
    };
    let mut types = Vec::new();
    for folder in &packages {
        types.append(
            &mut project(folder, refs)
                .types(if all { Query::All } else { Query::Marked })
                .map_err(Failure::Invalid)?,
        );
    }
    types.retain(|ty| all || !ty.is_generic);
    let rows = in_parallel(&types, |ty| row(ty, packages.len() > 1));
    if json {
        *output = format!("{:#}\n", Value::from(rows));
        return Ok(());
    }
    let width = rows
        .iter()
        .filter_map(|row| row["path"].as_str())
        .map(|path| path.chars().count())
        .max()
        .unwrap_or(0);
    for row in &rows {
        let strings = |key: &str| {
            row[key]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        let dialects: Vec<_> = strings("dialects").collect();
        let details = match (row["error"].as_str(), row["bytes"].as_u64()) {
            (Some(_), _) if row["generic"] == true => {
                "generic: name its arguments to see a schema".to_owned()
            }
            (Some(error), _) => format!("error: {error}"),
            (None, bytes) if row["rendered"] == true => {
                format!("{:>7} B  completed at run time", bytes.unwrap_or(0))
            }
            (None, bytes) => format!("{:>7} B  {}", bytes.unwrap_or(0), dialects.join(" ")),
        };
        *output += &format!(
            "{:width$}  {details}\n",
            row["path"].as_str().unwrap_or_default()
        );
        for error in strings("errors")
            .skip(1)
            .filter(|_| row["generic"] == false)
        {
            *output += &format!("{:width$}  error: {error}\n", "");
        }
        for warning in strings("warnings") {
            *output += &format!("{:width$}  warning: {warning}\n", "");
        }
    }
    Ok(())
}

fn row(ty: &Type, names_crate: bool) -> Value {
    let schema = match &ty.schema {
        Ok(text) => Schema::__generated(text, &ty.hints).map_err(|error| vec![error.to_string()]),
        Err(failure) => Err(failure.summaries.clone()),
    };
    let errors = schema.as_ref().err().map_or(&[][..], Vec::as_slice);
    let fits = |dialect: &&Dialect| {
        !ty.is_rendered
            && schema
                .as_ref()
                .is_ok_and(|schema| schema.for_dialect(**dialect).is_ok())
    };
    json!({
        "path": if names_crate { full_path(ty) } else { ty.path.clone() },
        "error": errors.first(),
        "errors": errors,
        "warnings": ty.warnings,
        "bytes": schema.as_ref().ok().map(|schema| schema.as_str().len()),
        "dialects": Dialect::ALL.iter().filter(fits).map(|dialect| dialect.name()).collect::<Vec<_>>(),
        "marked": ty.is_marked,
        "deserialized": ty.is_deserialized,
        "schemars": ty.derives_schemars,
        "generic": ty.is_generic,
        "rendered": ty.is_rendered,
    })
}

/// Adapting each schema to every dialect is most of what `list` does.
fn in_parallel(types: &[Type], row: impl Fn(&Type) -> Value + Sync) -> Vec<Value> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let chunks = types.chunks(types.len().div_ceil(threads).max(1));
        let workers: Vec<_> = chunks
            .map(|chunk| scope.spawn(|| chunk.iter().map(&row).collect::<Vec<_>>()))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
