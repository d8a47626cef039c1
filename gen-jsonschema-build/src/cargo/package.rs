//! What one `Cargo.toml` says.

use super::dependency::{self, Dependency};
use super::identity::RUNTIME;
use super::settings::Settings;
use super::table::{self, Entry};
use super::{DependencyKind, crate_name};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::{File, Files};
use semver::Version;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct Package {
    pub name: String,
    pub version: Version,
    /// This is the package's identity: two of one name and version may be different code.
    pub folder: PathBuf,
    pub repository: String,
    pub is_2015: bool,
    pub is_proc_macro: bool,
    /// Where its build script is, if it has one.
    pub script: Option<PathBuf>,
    pub library: Option<Target>,
    /// Listed only for the package that schemas are made for.
    pub binaries: Vec<Target>,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
    pub settings: Settings,
    /// Mistakes in the settings. They matter only in the package that schemas are made for.
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Target {
    /// As `module_path!()` spells it.
    pub name: String,
    pub root: PathBuf,
}

impl Package {
    /// Whether it turns on the runtime's `schemars` feature, so that `Checked<T>` may be asked for an output schema.
    pub fn uses_schemars_bridge(&self) -> bool {
        let mut runtimes = self
            .dependencies
            .iter()
            .filter(|dependency| crate_name(&dependency.package) == super::RUNTIME);
        runtimes.any(|runtime| runtime.features.iter().any(|feature| feature == "schemars"))
    }

    pub fn read(files: &Files, folder: &Path) -> Result<Package> {
        let file = table::read(files, &folder.join("Cargo.toml"))?;
        let document = table::parse(&file)?;
        let manifest = Entry::root(&file, &document);
        let package = manifest.get("package");
        let Some(name) = package.get("name").text() else {
            let message = "this manifest has no `[package]` with a `name`";
            return Err(Diagnostic::at(&Site::bytes(&file, 0..0), message));
        };

        let declared = dependency::declared(manifest);
        let entries = declared.iter().map(|declared| declared.entry);
        let inherits = entries
            .chain(package.entries().map(|(_, entry)| entry))
            .any(|entry| entry.get("workspace").exists());
        let workspace_file = if inherits {
            table::workspace_of(files, folder, manifest)?
        } else {
            None
        };
        let workspace_file = workspace_file.as_ref().unwrap_or(&file);
        let workspace_document = if inherits {
            Some(table::parse(workspace_file)?)
        } else {
            None
        };
        let workspace = Entry::root(
            workspace_file,
            workspace_document.as_ref().unwrap_or(&document),
        )
        .get("workspace");
        let text_of = |key| {
            if package.get(key).get("workspace").exists() {
                workspace.get("package").get(key).text()
            } else {
                package.get(key).text()
            }
        };

        let lib = manifest.get("lib");
        let mut errors = Vec::new();
        let mut this = Package {
            name: name.to_owned(),
            version: text_of("version")
                .and_then(|text| text.parse().ok())
                .unwrap_or(Version::new(0, 0, 0)),
            folder: folder.to_owned(),
            repository: text_of("repository").unwrap_or_default().to_owned(),
            is_2015: !package.get("edition").exists() || text_of("edition") == Some("2015"),
            is_proc_macro: lib.get_either("proc-macro").boolean() == Some(true),
            script: script(files, folder, package.get("build")),
            library: library(files, folder, name, lib),
            binaries: if folder == files.root {
                binaries(files, folder, name, manifest)
            } else {
                Vec::new()
            },
            dependencies: declared
                .iter()
                .map(|declared| declared.read(files, workspace))
                .collect(),
            features: manifest
                .get("features")
                .entries()
                .map(|(name, list)| (name.to_owned(), list.texts()))
                .collect(),
            settings: Settings::read(files, folder, manifest, &mut errors),
            errors,
        };
        this.add_implicit_features();
        this.check_features();
        Ok(this)
    }

    /// The crates in which marked types are looked for.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.library
            .iter()
            .chain(&self.binaries)
            .chain(&self.settings.targets)
    }

    /// The dependency on the package of this name, spelt with underscores, that source can use.
    pub fn dependency_on(&self, package: &str) -> Option<&Dependency> {
        self.dependencies.iter().find(|dependency| {
            dependency.kind != DependencyKind::Build && crate_name(&dependency.package) == package
        })
    }

    /// The name by which this package's source refers to the runtime.
    pub fn runtime_name(&self) -> &str {
        self.dependency_on(RUNTIME)
            .map_or(RUNTIME, |runtime| &runtime.name)
    }
}

fn script(files: &Files, folder: &Path, setting: Entry) -> Option<PathBuf> {
    let path = folder.join(setting.text().unwrap_or("build.rs"));
    if setting.boolean() != Some(false) && files.exists(&path) {
        Some(path)
    } else {
        None
    }
}

/// Whether `cargo package` wrote this manifest.
pub(super) fn is_published(manifest: &File) -> bool {
    manifest
        .text
        .starts_with("# THIS FILE IS AUTOMATICALLY GENERATED BY CARGO")
}

/// Whether the package in `folder` is a copy that is not its author's: from a registry or git, vendored, or packaged.
pub fn is_copy(files: &Files, folder: &Path) -> bool {
    files
        .read(&folder.join("Cargo.toml"))
        .is_ok_and(|manifest| is_published(&manifest))
        || files.exists(&folder.join(".cargo-checksum.json"))
        || folder
            .ancestors()
            .any(|ancestor| is_unpacked_by_cargo(files, ancestor))
}

/// Cargo leaves `.cargo-ok` in `git/checkouts/<repository>/<commit>` and in `registry/src/<registry>/<package>`.
fn is_unpacked_by_cargo(files: &Files, folder: &Path) -> bool {
    let home = folder.ancestors().nth(2);
    home.is_some_and(|home| home.ends_with("git/checkouts") || home.ends_with("registry/src"))
        && files.exists(&folder.join(".cargo-ok"))
}

fn library(files: &Files, folder: &Path, package: &str, table: Entry) -> Option<Target> {
    let root = folder.join(table.get("path").text().unwrap_or("src/lib.rs"));
    let name = crate_name(table.get("name").text().unwrap_or(package));
    (table.exists() || files.exists(&root)).then_some(Target { name, root })
}

fn binaries(files: &Files, folder: &Path, package: &str, manifest: Entry) -> Vec<Target> {
    let mut found = vec![(package.to_owned(), folder.join("src/main.rs"))];
    for name in files
        .list(&folder.join("src/bin"))
        .into_iter()
        .filter(|name| !name.starts_with('.'))
    {
        let path = folder.join("src/bin").join(&name);
        found.push(
            name.strip_suffix(".rs")
                .map_or((name.clone(), path.join("main.rs")), |stem| {
                    (stem.to_owned(), path)
                }),
        );
    }
    found.retain(|(_, root)| files.exists(root));
    let mut binaries = Vec::new();
    for table in manifest.get("bin").items() {
        let name = table.get("name").text().unwrap_or(package);
        let by_name = || {
            found
                .iter()
                .find(|(other, _)| other == name)
                .map(|(_, root)| root.clone())
        };
        let root = table
            .get("path")
            .text()
            .map(|path| folder.join(path))
            .or_else(by_name);
        binaries.extend(root.map(|root| (name.to_owned(), root)));
    }
    if manifest.get("package").get("autobins").boolean() != Some(false) {
        found.retain(|(name, root)| {
            !binaries
                .iter()
                .any(|(other, path)| other == name || path == root)
        });
        binaries.extend(found);
    }
    binaries
        .into_iter()
        .map(|(name, root)| Target {
            name: crate_name(&name),
            root,
        })
        .collect()
}
