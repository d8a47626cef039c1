//! Looks things up in a TOML document, keeping their places.

use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::{File, Files, normalize};
use std::path::Path;
use std::rc::Rc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn read(files: &Files, path: &Path) -> Result<Rc<File>> {
    files
        .read(path)
        .map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))
}

pub fn parse(file: &Rc<File>) -> Result<Spanned<DeValue<'_>>> {
    match DeTable::parse(&file.text) {
        Ok(table) => Ok(Spanned::new(
            table.span(),
            DeValue::Table(table.into_inner()),
        )),
        Err(error) => Err(Diagnostic::at(
            &Site::bytes(file, error.span().unwrap_or_default()),
            error.message(),
        )),
    }
}

/// The manifest of the workspace that the package in `folder` belongs to, if there is one.
pub fn workspace_of(files: &Files, folder: &Path, manifest: Entry) -> Result<Option<Rc<File>>> {
    let given = manifest.get("package").get("workspace").text();
    let start = normalize(&folder.join(given.unwrap_or_default()));
    for ancestor in start.ancestors() {
        if let Ok(file) = files.read(&ancestor.join("Cargo.toml")) {
            let document = parse(&file)?;
            let workspace = Entry::root(&file, &document).get("workspace");
            if workspace.exists() && !excludes(workspace, ancestor, &start) {
                return Ok(Some(Rc::clone(&file)));
            }
        }
    }
    Ok(None)
}

/// Whether the `[workspace]` table in `root` leaves out the package in `folder`.
fn excludes(workspace: Entry, root: &Path, folder: &Path) -> bool {
    let is_below = |key| {
        let paths = workspace.get(key).texts();
        paths.iter().any(|path| folder.starts_with(root.join(path)))
    };
    is_below("exclude") && !is_below("members")
}

/// A value that may not be there.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    file: &'a Rc<File>,
    value: Option<&'a Spanned<DeValue<'a>>>,
}

impl<'a> Entry<'a> {
    pub fn root(file: &'a Rc<File>, document: &'a Spanned<DeValue<'a>>) -> Self {
        Entry {
            file,
            value: Some(document),
        }
    }

    pub fn get(self, key: &str) -> Self {
        Entry {
            value: self.inner().and_then(|value| value.get(key)),
            ..self
        }
    }

    /// Cargo also takes some keys with `_` in place of `-`.
    pub fn get_either(self, key: &str) -> Self {
        match self.get(key) {
            found if found.exists() => found,
            _ => self.get(&key.replace('-', "_")),
        }
    }

    /// The folder of the file that this is in, which its paths are relative to.
    pub fn folder(self) -> &'a Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    pub fn inner(self) -> Option<&'a DeValue<'a>> {
        self.value.map(Spanned::get_ref)
    }

    pub fn exists(self) -> bool {
        self.value.is_some()
    }

    pub fn text(self) -> Option<&'a str> {
        self.inner()?.as_str()
    }

    pub fn boolean(self) -> Option<bool> {
        self.inner()?.as_bool()
    }

    pub fn texts(self) -> Vec<String> {
        self.items()
            .filter_map(Entry::text)
            .map(String::from)
            .collect()
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.inner()
            .and_then(DeValue::as_array)
            .into_iter()
            .flatten()
            .map(move |item| Entry {
                value: Some(item),
                ..self
            })
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self
            .inner()
            .and_then(DeValue::as_table)
            .into_iter()
            .flatten();
        entries.map(move |(key, value)| {
            (
                &**key.get_ref(),
                Entry {
                    value: Some(value),
                    ..self
                },
            )
        })
    }

    pub fn site(self) -> Site {
        Site::bytes(self.file, self.value.map(Spanned::span).unwrap_or_default())
    }

    pub fn site_of_key(self, key: &str) -> Site {
        let found = self
            .inner()
            .and_then(DeValue::as_table)
            .and_then(|table| table.get_key_value(key));
        found.map_or_else(
            || self.site(),
            |(key, _)| Site::bytes(self.file, key.span()),
        )
    }
}
