//! `[package.metadata.jsonschema]`.

use super::crate_name;
use super::package::{Target, is_published};
use super::table::Entry;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::{Files, normalize};
use crate::handwritten;
use gen_jsonschema_runtime::Dialect;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const KEYS: [&str; 9] = [
    "dir",
    "pretty",
    "dialects",
    "roots",
    "targets",
    "definitions",
    "refs",
    "features",
    "types",
];

#[derive(Default)]
pub struct Settings {
    pub dir: PathBuf,
    pub is_default_dir: bool,
    pub pretty: bool,
    pub dialects: Vec<Dialect>,
    pub roots: Vec<(String, Site)>,
    pub targets: Vec<Target>,
    pub definitions: BTreeMap<String, Value>,
    pub refs: Refs,
    pub features: Option<Vec<(String, Site)>>,
    pub types: Vec<Override>,
}

/// Which named types go into `$defs`, besides recursive ones.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Refs {
    /// Those marked `as_ref`.
    #[default]
    Marked,
    /// Also those that a schema uses twice.
    Repeated,
}

/// One line of the `types` table.
pub struct Override {
    /// A path, in which `*` stands for any text.
    pub pattern: String,
    pub replacement: Replacement,
    pub site: Site,
}

#[derive(Clone)]
pub enum Replacement {
    /// `"_"`: the JSON is what the declaration suggests.
    AsDeclared,
    Type(Box<syn::Type>),
    Schema(Value),
}

impl Settings {
    pub(super) fn read(
        files: &Files,
        folder: &Path,
        manifest: Entry,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let table = manifest.get("package").get("metadata").get("jsonschema");
        let mut settings = Settings {
            dir: folder.join("jsonschema"),
            is_default_dir: true,
            pretty: true,
            ..Settings::default()
        };
        if table.exists() {
            errors.extend(expect_table(table).err());
        }
        for (key, value) in table.entries() {
            match key {
                "definitions" | "types" => {
                    errors.extend(expect_table(value).err());
                    for (name, entry) in value.entries() {
                        let outcome = if key == "types" {
                            settings.add_override(name, value.site_of_key(name), entry)
                        } else {
                            settings.add_definition(name, entry, files, folder)
                        };
                        errors.extend(outcome.err());
                    }
                }
                _ if KEYS.contains(&key) => {
                    errors.extend(settings.set(key, value, files, folder, manifest).err());
                }
                _ => {
                    let error =
                        Diagnostic::at(&table.site_of_key(key), format!("unknown setting `{key}`"));
                    errors.push(error.expected(key, &KEYS));
                }
            }
        }
        settings
    }

    fn add_override(&mut self, pattern: &str, site: Site, entry: Entry) -> Result<()> {
        self.types.push(Override {
            pattern: pattern.trim_start_matches("::").to_owned(),
            replacement: read_replacement(entry)?,
            site,
        });
        Ok(())
    }

    fn add_definition(
        &mut self,
        name: &str,
        entry: Entry,
        files: &Files,
        folder: &Path,
    ) -> Result<()> {
        let path = text(entry)?;
        let file = files.read(&folder.join(path)).map_err(|error| {
            Diagnostic::at(&entry.site(), format!("cannot read `{path}`: {error}"))
        })?;
        let schema = handwritten::parse(&file.text, &entry.site())?;
        self.definitions.insert(name.to_owned(), schema);
        Ok(())
    }

    fn set(
        &mut self,
        key: &str,
        value: Entry,
        files: &Files,
        folder: &Path,
        manifest: Entry,
    ) -> Result<()> {
        match key {
            "dir" => {
                (self.dir, self.is_default_dir) = (normalize(&folder.join(text(value)?)), false);
                if normalize(folder).starts_with(&self.dir) {
                    let error =
                        Diagnostic::at(&value.site(), "`dir` must not hold the package itself");
                    return Err(error.note(
                        "Cargo watches the whole folder, so every build would cause another",
                    ));
                }
            }
            "pretty" => {
                self.pretty = value
                    .boolean()
                    .ok_or_else(|| wrong_type(value, "`true` or `false`"))?
            }
            "dialects" => {
                for (name, site) in texts(value)? {
                    let names: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
                    let unknown = |_| {
                        Diagnostic::at(&site, format!("unknown dialect `{name}`"))
                            .expected(&name, &names)
                    };
                    self.dialects.push(name.parse().map_err(unknown)?);
                }
                self.dialects.sort();
                self.dialects.dedup();
            }
            "roots" => self.roots = texts(value)?,
            "features" => self.features = Some(texts(value)?),
            "targets" => {
                for (path, site) in texts(value)? {
                    let root = normalize(&folder.join(&path));
                    // A published copy may lack its tests and examples.
                    if files.exists(&root) {
                        self.targets.push(Target {
                            name: target_name(&root, folder, manifest),
                            root,
                        });
                    } else if !is_published(&manifest.site().file) {
                        return Err(Diagnostic::at(&site, format!("there is no file `{path}`")));
                    }
                }
            }
            _ => {
                self.refs = match text(value)? {
                    "marked" => Refs::Marked,
                    "repeated" => Refs::Repeated,
                    other => {
                        let error = Diagnostic::at(
                            &value.site(),
                            format!("unknown value `{other}` for `refs`"),
                        );
                        return Err(error.expected(other, &["marked", "repeated"]));
                    }
                }
            }
        }
        Ok(())
    }
}

fn target_name(root: &Path, folder: &Path, manifest: Entry) -> String {
    let mut declared = ["test", "example", "bench"]
        .into_iter()
        .flat_map(|kind| manifest.get(kind).items());
    let declared = declared.find(|table| {
        table
            .get("path")
            .text()
            .is_some_and(|path| normalize(&folder.join(path)) == root)
    });
    let named_by = if root.ends_with("main.rs") {
        root.parent().unwrap_or(root)
    } else {
        root
    };
    let inferred = named_by.file_stem().unwrap_or_default().to_string_lossy();
    crate_name(
        declared
            .and_then(|table| table.get("name").text())
            .unwrap_or(&inferred),
    )
}

fn read_replacement(entry: Entry) -> Result<Replacement> {
    Ok(match (entry.text(), entry.get("schema")) {
        (Some("_"), _) => Replacement::AsDeclared,
        (Some(rust), _) => Replacement::Type(syn::parse_str(rust).map_err(|error| {
            Diagnostic::at(
                &entry.site(),
                format!("`{rust}` is not a Rust type: {error}"),
            )
        })?),
        (None, schema) if schema.exists() && entry.entries().count() == 1 => {
            Replacement::Schema(handwritten::parse(text(schema)?, &schema.site())?)
        }
        _ => {
            return Err(wrong_type(
                entry,
                r#"a Rust type in quotes, "_", or { schema = '…' }"#,
            ));
        }
    })
}

fn wrong_type(value: Entry, expected: &str) -> Diagnostic {
    Diagnostic::at(&value.site(), format!("expected {expected}"))
}

fn text(value: Entry<'_>) -> Result<&str> {
    value.text().ok_or_else(|| wrong_type(value, "a string"))
}

fn texts(value: Entry) -> Result<Vec<(String, Site)>> {
    value
        .inner()
        .and_then(|value| value.as_array())
        .ok_or_else(|| wrong_type(value, "a list of strings"))?;
    value
        .items()
        .map(|item| Ok((text(item)?.to_owned(), item.site())))
        .collect()
}

fn expect_table(value: Entry) -> Result<()> {
    match value.inner().and_then(|value| value.as_table()) {
        Some(_) => Ok(()),
        None => Err(wrong_type(value, "a table")),
    }
}
