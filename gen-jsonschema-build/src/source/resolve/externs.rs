//! The names of other crates.

use super::memo::Lookup;
use super::{Candidate, Reach, Res, Unknown};
use crate::cargo::{Dependency, DependencyKind, Origin};
use crate::diagnostic::Diagnostic;
use crate::source::{CrateId, ImportId, Meaning, ModuleId, Program};
use std::rc::Rc;

const STANDARD: [&str; 3] = ["std", "core", "alloc"];

/// What `name` is inside something that cannot be seen.
///
/// A crate that passes on serde keeps its name, as `rmcp::serde` does. So those paths still mean
/// something where that crate's source is missing.
pub(super) fn within_unknown(unknown: &Unknown, name: &str) -> Res {
    let last = unknown.path.rsplit("::").next().unwrap_or_default();
    let is_missing = unknown.obstacle.cause() == crate::diagnostic::Cause::MissingSource;
    match (last, name) {
        ("serde", "Deserialize" | "Serialize") | ("serde_json" | "schemars", _)
            if is_missing && last != unknown.path =>
        {
            Res::Known(format!("{last}::{name}"))
        }
        _ => Res::unknown(format!("{}::{name}", unknown.path), &unknown.obstacle),
    }
}

impl Program<'_> {
    /// Whether `name` is a crate in every build, and `module` has no such name besides `except`.
    pub(super) fn is_surely_extern(
        &self,
        module: ModuleId,
        name: &str,
        except: Option<ImportId>,
    ) -> bool {
        let mut bindings = self.module(module).names.get(name).into_iter().flatten();
        let is_always_there = |dependency: &Dependency| {
            dependency.name == name
                && dependency.kind == DependencyKind::Normal
                && !dependency.is_optional
                && dependency.platform.is_none()
        };
        bindings.all(|binding| matches!(binding.meaning, Meaning::Import(id) if Some(id) == except))
            && (name == "std"
                || name == "core"
                || self
                    .crate_of(module)
                    .package
                    .dependencies
                    .iter()
                    .any(is_always_there))
    }

    /// The crate that `name` stands for in `module`, by the keys of the manifest.
    pub(super) fn extern_crate(
        &mut self,
        module: ModuleId,
        name: &str,
        reach: Reach,
    ) -> Option<Res> {
        let from = self.module(module).krate;
        let name = self
            .krate(from)
            .aliases
            .get(name)
            .map_or(name, String::as_str)
            .to_owned();
        let is_library = self
            .package
            .library
            .as_ref()
            .is_some_and(|library| library.name == name);
        if STANDARD.contains(&&*name) {
            return Some(Res::Known("std".to_owned()));
        } else if name == "self" {
            return Some(Res::Module(self.krate(from).root));
        } else if is_library && self.is_own(module) && from != self.targets[0] {
            return Some(Res::Module(self.krate(self.targets[0]).root));
        }
        let key = (from, name, reach);
        if let Some(found) = self.resolver.externs.get(&key) {
            return found.clone();
        }
        let user = Rc::clone(&self.krate(from).package);
        let mut entries: Vec<_> = user
            .dependencies
            .iter()
            .filter(|entry| entry.name == key.1 && self.can_use(module, entry))
            .collect();
        if entries.len() > 1 {
            let cfg = &self.krate(from).cfg;
            entries.sort_by_key(|entry| {
                (
                    !cfg.is_for_platform(entry),
                    entry.kind != DependencyKind::Normal,
                )
            });
        }
        let found = entries
            .first()
            .map(|entry| self.dependency(from, entry, reach));
        self.resolver.externs.insert(key, found.clone());
        found
    }

    /// The same, or else a library that is not named like its package. Finding one of those takes
    /// the manifest of every dependency, so it is the last resort.
    pub(super) fn any_extern_crate(
        &mut self,
        module: ModuleId,
        name: &str,
        reach: Reach,
    ) -> Option<Res> {
        if let Some(found) = self.extern_crate(module, name, reach) {
            return Some(found);
        }
        if name.starts_with(char::is_uppercase) {
            return None;
        }
        let from = self.module(module).krate;
        let name = self
            .krate(from)
            .aliases
            .get(name)
            .map_or(name, String::as_str);
        let user = Rc::clone(&self.krate(from).package);
        let has_library = |entry: &&Dependency| {
            !entry.is_renamed
                && self.can_use(module, entry)
                && (reach == Reach::Everywhere || matches!(entry.origin, Origin::Path(_)))
                && self.graph.resolve(&user, entry).is_ok_and(|package| {
                    package
                        .library
                        .as_ref()
                        .is_some_and(|library| library.name == name)
                })
        };
        let entry = user.dependencies.iter().find(has_library)?;
        Some(self.dependency(from, entry, reach))
    }

    fn can_use(&self, module: ModuleId, dependency: &Dependency) -> bool {
        match dependency.kind {
            DependencyKind::Normal => true,
            DependencyKind::Development => self.is_own(module),
            DependencyKind::Build => false,
        }
    }

    /// The root of a dependency, whose first file is read now.
    fn dependency(&mut self, from: CrateId, dependency: &Dependency, reach: Reach) -> Res {
        let user = Rc::clone(&self.krate(from).package);
        if let Some(name) = self.graph.known_name(&user, dependency) {
            return Res::Known(name.to_owned());
        }
        let unknown =
            |obstacle: &Diagnostic| Res::unknown(dependency.package.replace('-', "_"), obstacle);
        let is_by_path = matches!(dependency.origin, Origin::Path(_));
        if !is_by_path && reach == Reach::Local {
            return unknown(&Diagnostic::new("its crate has not been read"));
        }
        let package = match self.graph.resolve(&user, dependency) {
            Ok(package) => package,
            Err(obstacle) => return unknown(&obstacle),
        };
        let Some(library) = &package.library else {
            return unknown(&Diagnostic::new(format!(
                "`{}` has no library",
                package.name
            )));
        };
        let loaded = self
            .crates
            .iter()
            .position(|krate| Rc::ptr_eq(&krate.package, &package));
        let krate = loaded.map(CrateId).unwrap_or_else(|| {
            let cfg = self.krate(from).cfg.of_dependency(dependency, &package);
            self.add_crate(
                &package,
                library,
                Rc::new(cfg),
                is_by_path && self.krate(from).is_local,
            )
        });
        Res::Module(self.krate(krate).root)
    }

    /// Looks for a macro in the crates that have `#[macro_use] extern crate`.
    pub(super) fn in_macro_crates(&mut self, lookup: &Lookup) -> Vec<Candidate> {
        let mut crates = self.crate_of(lookup.module).macro_crates.clone();
        // A crate named like the macro is tried first, since showing that a crate lacks it means reading all of it.
        crates.sort_by_key(|krate| *krate != lookup.name);
        let mut conjectures = Vec::new();
        for krate in crates {
            match self.any_extern_crate(lookup.module, &krate, lookup.reach) {
                Some(Res::Module(root)) => {
                    let found = self.look_from(
                        lookup.module,
                        Lookup {
                            module: root,
                            viewer: None,
                            ..lookup.clone()
                        },
                    );
                    if found.iter().any(Candidate::is_firm) {
                        return found;
                    }
                }
                Some(Res::Known(krate)) => {
                    let path = format!("{krate}::{}", lookup.name);
                    if (self.resolver.known.exists)(&path, lookup.space) {
                        return vec![Candidate::certain(Res::Known(path))];
                    }
                }
                Some(Res::Unknown(unknown)) => conjectures.push(Candidate::conjecture(
                    within_unknown(&unknown, &lookup.name),
                )),
                _ => {}
            }
        }
        conjectures
    }
}
