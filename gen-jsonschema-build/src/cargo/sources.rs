//! The folders in which Cargo keeps the source of packages that are not used by path.

use super::lock::Locked;
use super::table::{self, Entry};
use crate::files::Files;
use semver::Version;
use sha2::{Digest, Sha256};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// How many folders of a git checkout are searched for a package.
const MAX_FOLDERS: usize = 20_000;

pub struct Sources<'a> {
    files: &'a Files,
    home: Option<PathBuf>,
    /// Made by `cargo vendor`.
    vendored: Vec<PathBuf>,
    /// The packages that `[patch]` and `[replace]` tables give by path.
    pub patches: Vec<PathBuf>,
    /// The packages of the `paths` setting, which stand in for any source.
    pub overrides: Vec<PathBuf>,
}

impl<'a> Sources<'a> {
    /// Reads Cargo's configuration in and above each of `folders`, and the manifest in `root`.
    pub fn new(
        files: &'a Files,
        folders: &[&Path],
        root: Option<&Path>,
        home: Option<&Path>,
    ) -> Self {
        let mut this = Sources {
            files,
            home: home.map(Path::to_owned),
            vendored: Vec::new(),
            patches: Vec::new(),
            overrides: Vec::new(),
        };
        let ancestors = folders.iter().flat_map(|folder| folder.ancestors());
        let ancestors = ancestors.map(|ancestor| ancestor.join(".cargo"));
        for folder in ancestors.chain(this.home.clone()) {
            for name in ["config.toml", "config"] {
                this.configure(&folder.join(name), folder.parent().unwrap_or(&folder));
            }
        }
        if let Some(root) = root {
            this.configure(&root.join("Cargo.toml"), root);
        }
        // The dependencies of a vendored package stand beside it, however Cargo was told of them.
        if files.exists(&files.root.join(".cargo-checksum.json")) {
            this.vendored
                .extend(files.root.parent().map(Path::to_owned));
        }
        this
    }

    /// Takes what we need from one TOML file, whose paths are relative to `base`.
    fn configure(&mut self, path: &Path, base: &Path) {
        let Ok(file) = self.files.read(path) else {
            return;
        };
        let Ok(document) = table::parse(&file) else {
            return;
        };
        let settings = Entry::root(&file, &document);
        let folder = |entry: Entry| Some(self.files.identify(&base.join(entry.text()?)));

        let sources = settings.get("source");
        for (_, source) in sources.entries() {
            if let Some(replacement) = source.get("replace-with").text() {
                self.vendored
                    .extend(folder(sources.get(replacement).get("directory")));
            }
        }
        let tables = settings.get("patch").entries().map(|(_, table)| table);
        for (_, patch) in tables
            .chain([settings.get("replace")])
            .flat_map(Entry::entries)
        {
            self.patches.extend(folder(patch.get("path")));
        }
        self.overrides
            .extend(settings.get("paths").items().filter_map(folder));
    }

    /// Where a vendored copy may be. Only its manifest tells its version.
    pub fn vendored(&self, locked: &Locked) -> Vec<PathBuf> {
        let names = [
            format!("{}-{}", locked.name, locked.version),
            locked.name.clone(),
        ];
        let folders = self.vendored.iter();
        folders
            .flat_map(|folder| names.iter().map(|name| folder.join(name)))
            .collect()
    }

    /// Where Cargo has unpacked or checked out this package.
    pub fn downloaded(&self, locked: &Locked) -> Option<PathBuf> {
        if let Some(commit) = locked.commit() {
            let mut checkouts = self.checkouts(|_| true).into_iter();
            let is_at_commit = |checkout: &PathBuf| {
                let name = checkout.file_name().and_then(|name| name.to_str());
                name.is_some_and(|name| commit.starts_with(name))
            };
            return self.search(checkouts.find(is_at_commit)?, &locked.name);
        }
        let name = format!("{}-{}", locked.name, locked.version);
        let mut registries = self.children("registry/src");
        registries.retain(|registry| self.files.exists(&registry.join(&name).join("Cargo.toml")));
        // Two registries can hold different code under one name and version.
        if registries.len() > 1 {
            registries.retain(|registry| self.may_have_checksum(registry, &name, locked));
        }
        Some(registries.first()?.join(name))
    }

    /// False if the archive that was unpacked into `registry` is not the locked one.
    fn may_have_checksum(&self, registry: &Path, name: &str, locked: &Locked) -> bool {
        let archives = registry.with_file_name("").with_file_name("cache");
        let archives = archives.join(registry.file_name().unwrap_or_default());
        match (
            self.files
                .read_immutable(&archives.join(format!("{name}.crate"))),
            &locked.checksum,
        ) {
            (Ok(archive), Some(checksum)) => {
                crate::files::hex(&Sha256::digest(archive)) == *checksum
            }
            _ => true,
        }
    }

    /// Every folder that may hold some version of a registry's package.
    pub fn all_releases(&self, name: &str) -> Vec<PathBuf> {
        let is_release = |folder: &String| {
            let version = folder
                .strip_prefix(name)
                .and_then(|rest| rest.strip_prefix('-'));
            folder == name || version.is_some_and(|version| Version::parse(version).is_ok())
        };
        let mut releases = Vec::new();
        for parent in [self.vendored.clone(), self.children("registry/src")].concat() {
            let folders = self.files.list(&parent).into_iter().filter(is_release);
            releases.extend(folders.map(|folder| parent.join(folder)));
        }
        releases
    }

    /// The package called `name` in every checkout of the repository at `url`.
    pub fn all_commits(&self, url: &str, name: &str) -> Vec<PathBuf> {
        let url = url.trim_end_matches('/').trim_end_matches(".git");
        let prefix = format!("{}-", url.rsplit('/').next().unwrap_or(url)).to_lowercase();
        let checkouts = self.checkouts(|repository| repository.to_lowercase().starts_with(&prefix));
        checkouts
            .into_iter()
            .filter_map(|checkout| self.search(checkout, name))
            .collect()
    }

    fn checkouts(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let mut checkouts = Vec::new();
        for repository in self.children("git/checkouts") {
            if is_wanted(&repository.file_name().unwrap_or_default().to_string_lossy()) {
                let commits = self.files.list(&repository).into_iter();
                checkouts.extend(commits.map(|commit| repository.join(commit)));
            }
        }
        checkouts
    }

    /// What a folder of Cargo's home holds.
    fn children(&self, path: &str) -> Vec<PathBuf> {
        let Some(home) = &self.home else {
            return Vec::new();
        };
        let folder = home.join(path);
        self.files
            .list(&folder)
            .iter()
            .map(|name| folder.join(name))
            .collect()
    }

    /// A repository can hold a package in any folder. As for Cargo, the shallowest one counts.
    fn search(&self, checkout: PathBuf, name: &str) -> Option<PathBuf> {
        let mut pending = VecDeque::from([checkout]);
        for _ in 0..MAX_FOLDERS {
            let folder = pending.pop_front()?;
            let names = self.files.list(&folder);
            if names.iter().any(|name| name == "Cargo.toml") && self.declares(&folder, name) {
                return Some(folder);
            }
            let may_hold_packages =
                |name: &&String| !name.starts_with('.') && !name.ends_with(".rs");
            pending.extend(
                names
                    .iter()
                    .filter(may_hold_packages)
                    .map(|name| folder.join(name)),
            );
        }
        None
    }

    fn declares(&self, folder: &Path, name: &str) -> bool {
        let Ok(file) = self.files.read(&folder.join("Cargo.toml")) else {
            return false;
        };
        file.text.contains(name)
            && table::parse(&file).is_ok_and(|document| {
                Entry::root(&file, &document)
                    .get("package")
                    .get("name")
                    .text()
                    == Some(name)
            })
    }
}
