//! The pipeline, from whole packages held in a string.

mod attributes;
mod configuration;
mod constants;
mod dependencies;
mod docs;
mod edits;
mod handwritten;
mod limits;
mod macros;
mod names;
mod rustc;
mod serde_faults;

use crate::cargo::{Build, Invocation};
use crate::diagnostic::render;
use crate::files::{FileSystem, Files, normalize};
use crate::inputs::Inputs;
use crate::pipeline::{self, Committed, Job, on_large_stack};
use crate::source::Lexer;
use serde_json::Value;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

const MANIFEST: &str = r#"
[package]
name = "app"
version = "0.1.0"
edition = "2024"

[dependencies]
gen-jsonschema-runtime = "0.1"
serde = "1"
serde_json = "1"
serde_with = "3"
schemars = "1"
chrono = "0.4"
time = "0.3"
uuid = "1"
"#;

/// Files separated by `//- path` lines. What comes before the first is `src/lib.rs`, and `//- +` extends the manifest.
///
/// `@root` stands for the derives of a marked type, and `@de` for that of an unmarked one.
struct Fixture(BTreeMap<PathBuf, String>);

impl Fixture {
    fn new(text: &str) -> Self {
        let text = text.replace(
            "@root",
            "#[derive(serde::Deserialize, gen_jsonschema_runtime::JsonSchema)]",
        );
        let text = text.replace("@de", "#[derive(serde::Deserialize)]");
        let mut pieces = text.split("//- ");
        let mut files = BTreeMap::from([("/app/Cargo.toml".into(), MANIFEST.to_owned())]);
        files.insert("/app/src/lib.rs".into(), pieces.next().unwrap().to_owned());
        for (path, content) in pieces.map(|piece| piece.split_once('\n').unwrap()) {
            match path.trim() {
                "+" => *files.get_mut(Path::new("/app/Cargo.toml")).unwrap() += content,
                path => {
                    files.insert(normalize(&Path::new("/app").join(path)), content.to_owned());
                }
            }
        }
        Fixture(files)
    }
}

impl FileSystem for Fixture {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0
            .get(&normalize(path))
            .map(|text| text.clone().into_bytes())
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let inside = self
            .0
            .keys()
            .filter_map(|path| path.strip_prefix(folder).ok()?.iter().next()?.to_str());
        let mut names: Vec<_> = inside.map(String::from).collect();
        names.dedup();
        names
    }
}

struct Outcome {
    /// With the quotes in its strings unescaped.
    rust: String,
    /// `None` if they are left as they are.
    files: Option<BTreeMap<String, String>>,
    /// Why they are.
    deferred: String,
    warnings: Vec<String>,
    /// The Rust files that were read.
    read: Vec<PathBuf>,
}

fn job(features: &[&str]) -> Job {
    Job {
        build: Build::committed(features.iter().map(ToString::to_string).collect()),
        invocation: Invocation {
            folders: vec!["/app".into()],
            cargo_home: Some("/cargo".into()),
            out_dir: Some("/out".into()),
            ..Invocation::default()
        },
        is_copy: false,
    }
}

fn run_with(fixture: &str, features: &[&str]) -> Result<Outcome, String> {
    run_job(fixture, &job(features))
}

fn run_job(fixture: &str, job: &Job) -> Result<Outcome, String> {
    on_large_stack(|| {
        let files = Files::new(Fixture::new(fixture), Path::new("/app"));
        let (lexer, remembering) = (Lexer::default(), Lexer::default());
        let generated = pipeline::generate(&files, &lexer, job, &Inputs::default())
            .map_err(|errors| render(&errors, false))?;
        // Every fixture also shows that outlines hold all that matters.
        for (path, file) in files.files_read() {
            if let Some(file) = file
                && lexer.knows(&path)
                && let Some(outline) = lexer.outline(&file)
            {
                remembering.remember(&path, &outline);
            }
        }
        let again = pipeline::generate(&files, &remembering, job, &Inputs::default())
            .ok()
            .expect("outlines give no errors");
        assert!(generated.has_deferred_errors || again.code == generated.code);
        let warnings = generated.warning_lines();
        let (files, deferred) = match generated.committed {
            Committed::Folder(folder) => (Some(folder.files), String::new()),
            Committed::Unknown { errors, .. } => (None, render(&errors, false)),
            Committed::NotOurs => (None, String::new()),
        };
        let read = files_read(&lexer, fixture);
        Ok(Outcome {
            rust: generated.code.to_text().replace("\\\"", "\""),
            files,
            deferred,
            warnings,
            read,
        })
    })
}

fn files_read(lexer: &Lexer, fixture: &str) -> Vec<PathBuf> {
    Fixture::new(fixture)
        .0
        .into_keys()
        .filter(|path| lexer.knows(path))
        .collect()
}

/// The errors that are left for rustc to report.
#[track_caller]
fn deferred(fixture: &str) -> String {
    let outcome = run_with(fixture, &[]).unwrap_or_else(|errors| panic!("{errors}"));
    assert!(outcome.files.is_none(), "nothing was deferred");
    outcome.deferred
}

#[track_caller]
fn files(fixture: &str) -> BTreeMap<String, String> {
    let outcome = run_with(fixture, &[]).unwrap_or_else(|errors| panic!("{errors}"));
    outcome
        .files
        .unwrap_or_else(|| panic!("{}", outcome.deferred))
}

/// The committed schema of the type `Root`.
#[track_caller]
fn schema(fixture: &str) -> Value {
    gen_jsonschema_runtime::__private::parse_value(files(fixture)["Root.json"].as_bytes()).unwrap()
}

/// `Root` in the manner of TypeScript, which is shorter to compare than its JSON.
#[track_caller]
fn outline(fixture: &str) -> String {
    fn of(schema: &Value) -> String {
        let join = |list: &Value, each: fn(&Value) -> String, with| {
            list.as_array()
                .unwrap()
                .iter()
                .map(each)
                .collect::<Vec<_>>()
                .join(with)
        };
        if let Some(properties) = schema["properties"].as_object() {
            let mark = |name: &str| {
                if schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&name.into()))
                {
                    ""
                } else {
                    "?"
                }
            };
            let fields: Vec<_> = properties
                .iter()
                .map(|(name, field)| format!("{name}{}: {}", mark(name), of(field)))
                .collect();
            return format!("{{{}}}", fields.join(", "));
        }
        let keyword = [
            "$ref",
            "const",
            "enum",
            "anyOf",
            "prefixItems",
            "items",
            "format",
            "type",
        ]
        .into_iter()
        .find(|key| schema.get(key).is_some());
        match keyword.map(|keyword| (keyword, &schema[keyword])) {
            Some(("const", value)) => value.to_string(),
            Some(("enum", values)) => join(values, Value::to_string, "|"),
            Some(("anyOf", branches)) => join(branches, of, " | "),
            Some(("prefixItems", items)) => format!("({})", join(items, of, ", ")),
            Some(("items", item)) => {
                format!(
                    "[{}{}]",
                    of(item),
                    schema
                        .get("maxItems")
                        .map(|max| format!("; {max}"))
                        .unwrap_or_default()
                )
            }
            Some((_, Value::String(word))) => word.replace("#/$defs/", "&"),
            Some((_, types)) => join(types, |name| name.as_str().unwrap().to_owned(), "|"),
            None => "any".to_owned(),
        }
    }
    of(&schema(fixture))
}

#[track_caller]
fn errors(fixture: &str) -> String {
    run_with(fixture, &[]).err().expect("it should fail")
}

#[track_caller]
fn fails(fixture: &str, words: &[&str]) {
    let errors = errors(fixture);
    for words in words {
        assert!(errors.contains(words), "`{words}` is not in:\n{errors}");
    }
}

/// Fails with a line for the `types` setting, and gives the outline once that line is pasted.
#[track_caller]
fn outline_once_fixed(fixture: &str) -> String {
    let errors = run_with(fixture, &[])
        .map_or_else(|errors| errors, |outcome| outcome.deferred)
        .replace('…', "String");
    let line = errors
        .lines()
        .map(str::trim)
        .find(|line| line.starts_with('"'))
        .unwrap_or_else(|| panic!("no line in:\n{errors}"));
    outline(&format!(
        "{fixture}\n//- +\n[package.metadata.jsonschema.types]\n{line}\n"
    ))
}
