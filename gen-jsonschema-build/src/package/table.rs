//! Looks things up in a TOML document, keeping their places.

use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::{File, Files};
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

/// The manifest of the workspace that the package in `folder` belongs to.
pub fn workspace_of(files: &Files, folder: &Path, manifest: Entry) -> Result<Option<Rc<File>>> {
    let start = folder.join(
        manifest
            .get("package")
            .get("workspace")
            .text()
            .unwrap_or_default(),
    );
    for folder in crate::files::normalize(&start).ancestors() {
        if let Ok(file) = files.read(&folder.join("Cargo.toml"))
            && Entry::root(&file, &parse(&file)?).get("workspace").exists()
        {
            return Ok(Some(file));
        }
    }
    Ok(None)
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
