//! The entries of a manifest's dependency tables.

use super::crate_name;
use super::table::Entry;
use crate::files::Files;
use semver::VersionReq;
use std::path::PathBuf;

pub struct Dependency {
    /// The key in the manifest.
    pub key: String,
    /// The key with underscores. Source uses it, unless the library has a name of its own.
    pub name: String,
    pub is_renamed: bool,
    pub package: String,
    pub origin: Origin,
    /// `None` takes any version, a pre-release too.
    pub requirement: Option<VersionReq>,
    pub kind: DependencyKind,
    /// The key of the `[target.…]` table that it stands in.
    pub platform: Option<String>,
    pub features: Vec<String>,
    pub is_optional: bool,
}

#[derive(PartialEq)]
pub enum Origin {
    Path(PathBuf),
    /// A repository, by its URL.
    Git(String),
    CratesIo,
    OtherRegistry,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DependencyKind {
    Normal,
    Development,
    Build,
}

/// An entry whose workspace part has not been looked up yet.
pub(super) struct Declared<'a> {
    key: &'a str,
    pub entry: Entry<'a>,
    kind: DependencyKind,
    platform: Option<&'a str>,
}

pub(super) fn declared(manifest: Entry<'_>) -> Vec<Declared<'_>> {
    let mut platforms = vec![(None, manifest)];
    let targets = manifest.get("target").entries();
    platforms.extend(targets.map(|(platform, tables)| (Some(platform), tables)));

    let mut declared = Vec::new();
    for (table, kind) in [
        ("dependencies", DependencyKind::Normal),
        ("dev-dependencies", DependencyKind::Development),
        ("build-dependencies", DependencyKind::Build),
    ] {
        for &(platform, tables) in &platforms {
            for (key, entry) in tables.get_either(table).entries() {
                declared.push(Declared {
                    key,
                    entry,
                    kind,
                    platform,
                });
            }
        }
    }
    declared
}

impl Declared<'_> {
    pub fn read(&self, files: &Files, workspace: Entry) -> Dependency {
        let own = self.entry;
        let source = if own.get("workspace").exists() {
            workspace.get("dependencies").get(self.key)
        } else {
            own
        };
        let mut features = [own.get("features").texts(), source.get("features").texts()].concat();
        if source.get_either("default-features").boolean() != Some(false)
            || own.get_either("default-features").boolean() == Some(true)
        {
            features.push("default".to_owned());
        }
        let origin = if let Some(path) = source.get("path").text() {
            Origin::Path(files.identify(&source.folder().join(path)))
        } else if let Some(url) = source.get("git").text() {
            Origin::Git(url.to_owned())
        } else if source.get("registry").exists() || source.get("registry-index").exists() {
            Origin::OtherRegistry
        } else {
            Origin::CratesIo
        };
        let package = source.get("package").text();
        let requirement = source.text().or(source.get("version").text());
        Dependency {
            key: self.key.to_owned(),
            name: crate_name(self.key),
            is_renamed: package.is_some(),
            package: package.unwrap_or(self.key).to_owned(),
            origin,
            requirement: requirement.and_then(|text| text.parse().ok()),
            kind: self.kind,
            platform: self.platform.map(String::from),
            features,
            is_optional: own.get("optional").boolean() == Some(true),
        }
    }
}

impl Dependency {
    pub(super) fn accepts(&self, version: &semver::Version) -> bool {
        let requirement = self.requirement.as_ref();
        requirement.is_none_or(|requirement| requirement.matches(version))
    }
}
