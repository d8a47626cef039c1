//! Which package each dependency is. Nothing is read before a name leads into a dependency.

use super::lock::{Locked, LockedId};
use super::sources::Sources;
use super::workspace::Workspace;
use super::{Dependency, Invocation, Origin, Package};
use crate::diagnostic::{Cause, Diagnostic, Result};
use crate::files::Files;
use semver::VersionReq;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Graph<'a> {
    pub files: &'a Files,
    /// The package that schemas are made for.
    pub own: Rc<Package>,
    pub invocation: Invocation,
    workspace: OnceCell<Option<Workspace>>,
    sources: OnceCell<Sources<'a>>,
    /// The members of the workspace, and all else that it uses by path.
    local: OnceCell<Vec<Rc<Package>>>,
    packages: RefCell<HashMap<PathBuf, Result<Rc<Package>>>>,
    /// The entry of the lock file by which each downloaded package was found.
    entries: RefCell<HashMap<PathBuf, LockedId>>,
    /// Where no lock file tells which release is built, which of those on disk to read.
    alternative: usize,
    alternatives: Cell<usize>,
}

impl<'a> Graph<'a> {
    pub fn new(files: &'a Files, own: &Rc<Package>, invocation: Invocation) -> Self {
        let packages = HashMap::from([(files.identify(&own.folder), Ok(Rc::clone(own)))]);
        Graph {
            files,
            own: Rc::clone(own),
            invocation,
            workspace: OnceCell::new(),
            sources: OnceCell::new(),
            local: OnceCell::new(),
            packages: RefCell::new(packages),
            entries: RefCell::default(),
            alternative: 0,
            alternatives: Cell::new(1),
        }
    }

    /// The other graphs that Cargo may be building, given what has been resolved so far.
    ///
    /// Without a lock file, any release on disk that fits the requirement may be the one.
    pub fn alternatives(&self) -> Vec<Graph<'_>> {
        let graph = |alternative| Graph {
            alternative,
            ..Graph::new(self.files, &self.own, self.invocation.clone())
        };
        (1..self.alternatives.get()).map(graph).collect()
    }

    /// The graph of the package's own lock file, if the answers so far came from another.
    pub fn of_own_workspace(&self) -> Option<Graph<'a>> {
        let ruling = self.workspace.get()?.as_ref();
        if ruling.is_some_and(|ruling| ruling.has_member(&self.files.identify(&self.own.folder)))
            && !self.invocation.is_unlocked
        {
            return None;
        }
        let own = Graph::new(
            self.files,
            &self.own,
            self.invocation.in_folder(&self.own.folder),
        );
        own.workspace()?;
        Some(own)
    }

    /// The package that an entry in the manifest of `user` stands for.
    pub fn resolve(&self, user: &Package, dependency: &Dependency) -> Result<Rc<Package>> {
        if let Origin::Path(folder) = &dependency.origin {
            return self.package(folder);
        }
        let name = &dependency.package;
        let locked = self.workspace().and_then(|workspace| {
            let id = workspace.lock.choice(self.entry_of(user)?, dependency)?;
            Some((id, workspace.lock.get(id)))
        });
        match locked {
            Some((id, locked)) if !self.is_open_to_choice(locked) => {
                self.locate(id).ok_or_else(|| {
                    missing(format!(
                        "the source of `{name}` {} is not on this machine",
                        locked.version
                    ))
                })
            }
            None if self.invocation.out_dir.is_none() => Err(missing(format!(
                "no Cargo.lock says which version of `{name}` is used"
            ))),
            _ => {
                let folders = match &dependency.origin {
                    Origin::Git(url) => self.sources().all_commits(url, name),
                    _ => self.sources().all_releases(name),
                };
                let mut releases = self.newest_first(&folders);
                releases.retain(|release| dependency.accepts(&release.version));
                self.alternatives
                    .set(self.alternatives.get().max(releases.len()));
                let release = releases.get(self.alternative).or(releases.last()).cloned();
                release.ok_or_else(|| {
                    missing(format!("the source of `{name}` is not on this machine"))
                })
            }
        }
    }

    fn is_open_to_choice(&self, locked: &Locked) -> bool {
        self.invocation.is_unlocked && locked.source.is_some() && locked.commit().is_none()
    }

    fn newest_first(&self, folders: &[PathBuf]) -> Vec<Rc<Package>> {
        let mut packages: Vec<_> = folders
            .iter()
            .filter_map(|folder| self.package(folder).ok())
            .collect();
        packages.sort_by(|a, b| b.version.cmp(&a.version));
        packages
    }

    fn package(&self, folder: &Path) -> Result<Rc<Package>> {
        let mut packages = self.packages.borrow_mut();
        let read = || Package::read(self.files, folder).map(Rc::new);
        packages
            .entry(folder.to_owned())
            .or_insert_with(read)
            .clone()
    }

    /// The workspace being built: the first candidate whose lock file has our package.
    pub(super) fn workspace(&self) -> Option<&Workspace> {
        let has_own = |workspace: &Workspace| {
            let mut entries = workspace.lock.named(&self.own.name);
            entries.any(|id| workspace.lock.get(id).version == self.own.version)
        };
        let find = || {
            let folders = self.invocation.folders.iter();
            folders
                .filter_map(|folder| Workspace::around(self.files, folder))
                .find(has_own)
        };
        self.workspace.get_or_init(find).as_ref()
    }

    fn sources(&self) -> &Sources<'a> {
        self.sources.get_or_init(|| {
            let root = self.workspace().map(|workspace| &*workspace.root);
            let current = self.invocation.current_folder.as_deref();
            let folders: Vec<_> = current.into_iter().chain(root).collect();
            Sources::new(
                self.files,
                &folders,
                root,
                self.invocation.cargo_home.as_deref(),
            )
        })
    }

    /// The entry of the lock file that stands for `package`.
    pub(super) fn entry_of(&self, package: &Package) -> Option<LockedId> {
        if let Some(id) = self.entries.borrow().get(&package.folder) {
            return Some(*id);
        }
        let lock = &self.workspace()?.lock;
        let same = lock
            .named(&package.name)
            .filter(|id| lock.get(*id).version == package.version);
        let by_path = same.min_by_key(|id| lock.get(*id).source.is_some());
        by_path.or_else(|| {
            lock.named(&package.name).find(|id| {
                self.is_open_to_choice(lock.get(*id)) && is_update(lock.get(*id), package)
            })
        })
    }

    /// The package that an entry of the lock file stands for, if its source is on this machine.
    pub(super) fn locate(&self, id: LockedId) -> Option<Rc<Package>> {
        let locked = self.workspace()?.lock.get(id);
        if self.entry_of(&self.own) == Some(id) {
            return Some(Rc::clone(&self.own));
        }
        let has_name = |package: &Rc<Package>| package.name == locked.name;
        let is_locked =
            |package: &Rc<Package>| has_name(package) && package.version == locked.version;
        let sources = self.sources();
        let found = if locked.source.is_none() {
            self.local_packages()
                .iter()
                .find(|package| is_locked(package))
                .cloned()
        } else if self.is_open_to_choice(locked) {
            let releases = self.newest_first(&sources.all_releases(&locked.name));
            releases
                .into_iter()
                .find(|release| is_update(locked, release))
        } else {
            let overridden = self
                .newest_first(&sources.overrides)
                .into_iter()
                .find(has_name);
            overridden
                .or_else(|| {
                    self.newest_first(&sources.vendored(locked))
                        .into_iter()
                        .find(is_locked)
                })
                .or_else(|| self.package(&sources.downloaded(locked)?).ok())
        }?;
        self.entries.borrow_mut().insert(found.folder.clone(), id);
        Some(found)
    }

    fn local_packages(&self) -> &[Rc<Package>] {
        self.local.get_or_init(|| {
            let mut pending = self.sources().patches.clone();
            pending.extend(
                self.workspace()
                    .iter()
                    .flat_map(|workspace| workspace.listed.clone()),
            );
            let mut found: Vec<Rc<Package>> = Vec::new();
            while let Some(folder) = pending.pop() {
                if let Ok(package) = self.package(&folder)
                    && !found.iter().any(|other| Rc::ptr_eq(other, &package))
                {
                    for dependency in &package.dependencies {
                        if let Origin::Path(folder) = &dependency.origin {
                            pending.push(folder.clone());
                        }
                    }
                    found.push(package);
                }
            }
            found
        })
    }
}

/// Whether `cargo update` could put `package` in the place of `locked`.
fn is_update(locked: &Locked, package: &Package) -> bool {
    let compatible = VersionReq::parse(&locked.version.to_string());
    compatible.is_ok_and(|compatible| compatible.matches(&package.version))
}

fn missing(reason: String) -> Diagnostic {
    Diagnostic::new(reason)
        .help("run `cargo fetch`")
        .because(Cause::MissingSource)
}
