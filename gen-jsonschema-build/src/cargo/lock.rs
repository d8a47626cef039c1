//! `Cargo.lock`: which version of each package is built, and who depends on whom.

use super::table::{self, Entry};
use super::{Dependency, Origin};
use crate::files::Files;
use semver::Version;
use std::collections::HashMap;
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LockedId(usize);

pub struct Lock {
    packages: Vec<Locked>,
    by_name: HashMap<String, Vec<LockedId>>,
}

pub struct Locked {
    pub name: String,
    pub version: Version,
    /// `registry+URL`, `sparse+URL` or `git+URL#commit`. A package that is used by path has none.
    pub source: Option<String>,
    pub checksum: Option<String>,
    dependencies: Vec<LockedId>,
    pub dependents: Vec<LockedId>,
}

impl Locked {
    /// The commit, if the package comes from git.
    pub fn commit(&self) -> Option<&str> {
        let (_, commit) = self
            .source
            .as_ref()?
            .strip_prefix("git+")?
            .rsplit_once('#')?;
        Some(commit)
    }
}

impl Lock {
    pub fn read(files: &Files, path: &Path) -> Option<Self> {
        let file = files.read(path).ok()?;
        let document = table::parse(&file).ok()?;
        let tables: Vec<Entry> = Entry::root(&file, &document)
            .get("package")
            .items()
            .collect();
        let mut lock = Lock {
            packages: Vec::new(),
            by_name: HashMap::new(),
        };
        for (index, table) in tables.iter().enumerate() {
            let name = table.get("name").text()?.to_owned();
            lock.by_name
                .entry(name.clone())
                .or_default()
                .push(LockedId(index));
            lock.packages.push(Locked {
                name,
                version: table.get("version").text()?.parse().ok()?,
                source: table.get("source").text().map(String::from),
                checksum: table.get("checksum").text().map(String::from),
                dependencies: Vec::new(),
                dependents: Vec::new(),
            });
        }
        for (index, table) in tables.iter().enumerate() {
            for line in table.get("dependencies").items().filter_map(Entry::text) {
                if let Some(dependency) = lock.spelt(line) {
                    lock.packages[index].dependencies.push(dependency);
                    lock.packages[dependency.0].dependents.push(LockedId(index));
                }
            }
        }
        Some(lock)
    }

    /// The package that `name`, `name version` or `name version (source)` stands for.
    fn spelt(&self, line: &str) -> Option<LockedId> {
        let mut parts = line.split(' ');
        let (name, version) = (parts.next()?, parts.next());
        let source = parts.next().map(|source| source.trim_matches(['(', ')']));
        let has_version = |id: &LockedId| {
            version.is_none_or(|version| self.get(*id).version.to_string() == version)
        };
        let has_source = |id: &LockedId| {
            let own = self.get(*id).source.as_deref();
            own.and_then(|own| own.split('#').next()) == source
        };
        let candidates = || self.named(name).filter(has_version);
        candidates().find(has_source).or(candidates().next())
    }

    pub fn get(&self, id: LockedId) -> &Locked {
        &self.packages[id.0]
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = LockedId> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// The package that Cargo chose for an entry in the manifest of `user`.
    pub fn choice(&self, user: LockedId, dependency: &Dependency) -> Option<LockedId> {
        let fits = |id: &LockedId| {
            let locked = self.get(*id);
            locked.name == dependency.package && dependency.accepts(&locked.version)
        };
        // A patch can change the origin, so the origin only decides between several that fit.
        let has_origin = |id: &LockedId| match (&dependency.origin, &self.get(*id).source) {
            (Origin::Git(url), Some(source)) => source.contains(url.trim_end_matches(".git")),
            (Origin::Path(_), source) => source.is_none(),
            (_, source) => source.is_some() && self.get(*id).commit().is_none(),
        };
        let candidates = self.get(user).dependencies.iter().copied().filter(fits);
        candidates.max_by_key(|id| (has_origin(id), &self.get(*id).version))
    }
}
