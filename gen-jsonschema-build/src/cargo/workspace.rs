//! A workspace that has a lock file: its members, and how it unifies features.

use super::lock::Lock;
use super::matches_wildcard;
use super::package::is_published;
use super::table::{self, Entry};
use crate::files::{Files, normalize};
use std::path::{Path, PathBuf};

pub struct Workspace {
    pub root: PathBuf,
    pub lock: Lock,
    /// The root package, and the members that the manifest lists.
    pub listed: Vec<PathBuf>,
    /// Whether there is a `[workspace]` table, which makes members of the path dependencies below it.
    is_explicit: bool,
    excluded: Vec<PathBuf>,
    /// Resolver 1 also counts the features that other platforms and build scripts ask for.
    pub has_first_resolver: bool,
}

impl Workspace {
    /// The workspace that Cargo would use if it were run in `start`.
    pub fn around(files: &Files, start: &Path) -> Option<Self> {
        let manifest_in = |folder: &Path| files.read(&folder.join("Cargo.toml")).ok();
        let mut file = start.ancestors().find_map(manifest_in)?;
        if !is_published(&file) {
            let nearest = file.clone();
            let document = table::parse(&nearest).ok()?;
            let manifest = Entry::root(&nearest, &document);
            let workspace = table::workspace_of(files, manifest.folder(), manifest).ok()?;
            file = workspace.unwrap_or(file);
        }
        let document = table::parse(&file).ok()?;
        let manifest = Entry::root(&file, &document);
        let (package, workspace) = (manifest.get("package"), manifest.get("workspace"));
        let root = files.identify(manifest.folder());
        let lock = Lock::read(files, &root.join("Cargo.lock"))?;

        let mut listed = Vec::new();
        if package.exists() {
            listed.push(root.clone());
        }
        for pattern in workspace.get("members").texts() {
            listed.append(&mut expand(files, &root, &pattern));
        }
        let edition = if package.get("edition").get("workspace").exists() {
            workspace.get("package").get("edition").text()
        } else {
            package.get("edition").text()
        };
        let resolver = workspace
            .get("resolver")
            .text()
            .or(package.get("resolver").text());
        let excluded = workspace.get("exclude").texts();
        Some(Workspace {
            lock,
            listed,
            is_explicit: workspace.exists(),
            excluded: excluded
                .iter()
                .map(|path| normalize(&root.join(path)))
                .collect(),
            has_first_resolver: match resolver {
                Some(resolver) => resolver == "1",
                None => edition.is_none_or(|edition| edition < "2021"),
            },
            root,
        })
    }

    /// Whether the package that is used by path from `folder` can be built with `--all-features`.
    pub fn has_member(&self, folder: &Path) -> bool {
        let is_excluded = self.excluded.iter().any(|path| folder.starts_with(path));
        self.listed.iter().any(|member| member == folder)
            || self.is_explicit && folder.starts_with(&self.root) && !is_excluded
    }

    /// The folder of the package that every build of this workspace builds, if there is one.
    pub fn sole_member(&self) -> Option<&Path> {
        if self.is_explicit {
            None
        } else {
            Some(&self.root)
        }
    }
}

/// The folders that an entry of `members`, such as `crates/*`, stands for.
fn expand(files: &Files, root: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.to_owned()];
    for component in pattern.split(['/', '\\']) {
        let mut next = Vec::new();
        for folder in folders {
            if component.contains('*') {
                let names = files.list(&folder).into_iter();
                let names = names.filter(|name| matches_wildcard(component, name));
                next.extend(names.map(|name| folder.join(name)));
            } else {
                next.push(folder.join(component));
            }
        }
        folders = next;
    }
    folders
        .iter()
        .map(|folder| files.identify(folder))
        .collect()
}
