//! Resolves a path as rustc does: a module's own names, then its globs, then other crates, then the prelude.

use super::{Binding, CrateId, DefId, ItemKind, Meaning, ModuleId, Program};
use crate::diagnostic::Site;
use crate::known;
use crate::package::Package;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Type,
    Value,
    Macro,
}

#[derive(Clone)]
pub enum Res {
    Module(ModuleId),
    Def(DefId),
    /// An associated item, or a variant.
    Member(DefId, String),
    /// An item of a crate whose source is not read, by its path from the package's name. Primitives have no path.
    Foreign(String),
    /// No declaration is in sight, by the path that it would have.
    Unseen(String),
    /// Which declaration is meant depends on a `cfg` that cannot be decided.
    Ambiguous(Rc<[Site; 2]>),
}

impl Res {
    fn is(&self, other: &Res) -> bool {
        match (self, other) {
            (Res::Module(a), Res::Module(b)) => a == b,
            (Res::Def(a), Res::Def(b)) => a == b,
            (Res::Foreign(a), Res::Foreign(b)) => known::canonical(a) == known::canonical(b),
            _ => false,
        }
    }

    /// Lower is surer. A name may be in another namespace than we assume, if its declaration is out of sight.
    fn doubt(&self) -> u8 {
        match self {
            Res::Foreign(_) => 1,
            Res::Unseen(_) => 2,
            _ => 0,
        }
    }
}

#[derive(Default)]
pub(super) struct Cache {
    found: HashMap<(ModuleId, String, Space), Option<Res>>,
    externs: HashMap<(CrateId, String), Option<Res>>,
    globs: HashMap<ModuleId, Rc<Globs>>,
    /// The imports being resolved, none of which may be used to resolve itself.
    open: Vec<*const String>,
}

/// The glob imports of one module.
#[derive(Default)]
struct Globs {
    all: Vec<(Res, Binding)>,
    /// In a module with many, those whose target passes on no glob are indexed by the names that they offer.
    by_name: HashMap<String, Vec<usize>>,
    unindexed: Vec<usize>,
}

const PRELUDE: [(&str, &str); 5] = [
    ("Option", "std::option::Option"),
    ("Result", "std::result::Result"),
    ("String", "std::string::String"),
    ("Vec", "std::vec::Vec"),
    ("Box", "std::boxed::Box"),
];

pub(super) fn is_in_prelude(name: &str) -> bool {
    PRELUDE.iter().any(|(short, _)| *short == name)
}

impl Program<'_> {
    /// What `path` means in `module`. An empty first segment stands for a leading `::`.
    pub fn resolve(&mut self, module: ModuleId, path: &[String], space: Space) -> Res {
        let unseen = |this: &Self| Res::Unseen(this.path_in(module, &path.join("::")));
        let Some((first, mut rest)) = path.split_first() else {
            return unseen(self);
        };
        let root = self.crate_of(module).root;
        let start = match &**first {
            "crate" => Some(Res::Module(root)),
            "self" => Some(Res::Module(module)),
            "super" => self.module(module).parent.map(Res::Module),
            "" if self.crate_of(module).package.is_2015 => Some(Res::Module(root)),
            "" => rest
                .split_off_first()
                .and_then(|name| self.extern_crate(module, name)),
            name => self.in_scope(
                module,
                name,
                if rest.is_empty() { space } else { Space::Type },
                rest.is_empty(),
            ),
        };
        let Some(mut res) = start else {
            return unseen(self);
        };
        while let Some(name) = rest.split_off_first() {
            res = match res {
                Res::Module(inner) if name == "super" => self
                    .module(inner)
                    .parent
                    .map_or_else(|| unseen(self), Res::Module),
                Res::Module(inner) => {
                    let found = self.in_module(
                        inner,
                        name,
                        if rest.is_empty() { space } else { Space::Type },
                    );
                    found.unwrap_or_else(|| Res::Unseen(self.path_in(inner, name)))
                }
                Res::Def(def) => Res::Member(def, name.clone()),
                Res::Member(def, member) => Res::Member(def, format!("{member}::{name}")),
                Res::Foreign(path) => Res::Foreign(format!("{path}::{name}")),
                Res::Unseen(path) => Res::Unseen(format!("{path}::{name}")),
                Res::Ambiguous(_) => return res,
            };
        }
        res
    }

    fn in_scope(
        &mut self,
        module: ModuleId,
        name: &str,
        space: Space,
        is_last: bool,
    ) -> Option<Res> {
        match self.in_module(module, name, space) {
            // `use uuid::uuid;` brings a macro, and leaves the crate's name alone.
            Some(Res::Foreign(path)) if !is_last && path.split("::").next() == Some(name) => {
                Some(Res::Foreign(name.to_owned()))
            }
            // `use std::u64;` leaves the type alone.
            Some(Res::Foreign(_) | Res::Module(_)) | None
                if is_last && space == Space::Type && known::is_primitive(name) =>
            {
                Some(Res::Foreign(name.to_owned()))
            }
            Some(res) => Some(res),
            None if space != Space::Type => None,
            None => {
                let prelude = PRELUDE
                    .iter()
                    .find(|(short, _)| *short == name)
                    .map(|(_, path)| *path);
                let primitive = known::is_primitive(name).then_some(name);
                self.extern_crate(module, name).or(prelude
                    .or(primitive)
                    .map(|path| Res::Foreign(path.to_owned())))
            }
        }
    }

    fn in_module(&mut self, module: ModuleId, name: &str, space: Space) -> Option<Res> {
        let key = (module, name.to_owned(), space);
        if let Some(found) = self.names.found.get(&key) {
            return found.clone();
        }
        let found = self.search(module, name, space, Some(module), &mut HashSet::new());
        // A result that leaned on leaving an open import out holds only while that is open.
        if self.names.open.is_empty() {
            self.names.found.insert(key, found.clone());
        }
        found
    }

    /// Looks for a name that `viewer` can see; `None` looks from another crate.
    fn search(
        &mut self,
        module: ModuleId,
        name: &str,
        space: Space,
        viewer: Option<ModuleId>,
        visited: &mut HashSet<(ModuleId, Option<ModuleId>)>,
    ) -> Option<Res> {
        let bindings = self
            .module(module)
            .names
            .get(name)
            .cloned()
            .unwrap_or_default();
        let (mut found, mut is_hidden) = (Vec::new(), false);
        // A name that the viewer cannot see matters only by hiding a glob, so without one it is not resolved at all.
        let has_glob = self
            .module(module)
            .globs
            .iter()
            .any(|glob| self.can_see(viewer, glob));
        for binding in &bindings {
            if !has_glob && !self.can_see(viewer, binding) {
                continue;
            }
            if let Some(res) = self.meaning(module, name, binding, space) {
                if self.can_see(viewer, binding) {
                    found.push((res, binding.site.clone()));
                } else {
                    is_hidden |= res.doubt() == 0;
                }
            }
        }
        if !found.is_empty()
            || is_hidden
            || self.module(module).globs.is_empty()
            || !visited.insert((module, viewer))
        {
            return self.surest(found);
        }
        let globs = self.globs(module);
        for index in globs
            .by_name
            .get(name)
            .into_iter()
            .flatten()
            .chain(&globs.unindexed)
        {
            let (source, glob) = &globs.all[*index];
            let res = match source {
                _ if !self.can_see(viewer, glob) => None,
                Res::Module(source) => {
                    let viewer = viewer.and_then(|viewer| self.common_ancestor(viewer, module));
                    self.search(*source, name, space, viewer, visited)
                }
                Res::Foreign(path) => Some(format!("{path}::{name}"))
                    .filter(|path| self.is_known(path, space))
                    .map(Res::Foreign),
                _ => None,
            };
            found.extend(res.map(|res| (res, glob.site.clone())));
        }
        self.surest(found)
    }

    /// A glob from a crate that is not read offers only what we, or the settings, know to be there.
    fn is_known(&self, path: &str, space: Space) -> bool {
        known::exists(path, space)
            || space != Space::Macro
                && self
                    .package
                    .settings
                    .types
                    .iter()
                    .any(|line| line.pattern == path)
    }

    fn surest(&self, mut found: Vec<(Res, Site)>) -> Option<Res> {
        found.sort_by_key(|(res, _)| res.doubt());
        let (best, site) = found.first()?;
        let is_function = |res: &Res| matches!(res, Res::Def(def) if matches!(self.def(*def).item.kind, ItemKind::Function));
        let is_rival = |res: &Res| match res {
            Res::Foreign(path) => {
                matches!(best, Res::Foreign(_)) || known::exists(path, Space::Type)
            }
            res => res.doubt() == 0 && !is_function(res),
        };
        match found[1..]
            .iter()
            .find(|(res, _)| is_rival(res) && !res.is(best))
        {
            Some((_, other)) => Some(Res::Ambiguous(Rc::new([site.clone(), other.clone()]))),
            None => Some(best.clone()),
        }
    }

    fn meaning(
        &mut self,
        module: ModuleId,
        name: &str,
        binding: &Binding,
        space: Space,
    ) -> Option<Res> {
        match &binding.meaning {
            Meaning::Import(path) => match self.import(module, path, space)? {
                // The import is for another namespace, unless its target is out of sight in all of them.
                Res::Unseen(_)
                    if [Space::Type, Space::Value].into_iter().any(|other| {
                        other != space
                            && self
                                .import(module, path, other)
                                .is_some_and(|res| res.doubt() == 0)
                    }) =>
                {
                    None
                }
                res => Some(res),
            },
            Meaning::Def(def) => {
                let is_value = matches!(
                    self.def(*def).item.kind,
                    ItemKind::Const | ItemKind::Function
                );
                (space == if is_value { Space::Value } else { Space::Type })
                    .then_some(Res::Def(*def))
            }
            _ if space != Space::Type => None,
            Meaning::Module(inner) => Some(Res::Module(*inner)),
            Meaning::ExternCrate(name) if name == "self" => {
                Some(Res::Module(self.crate_of(module).root))
            }
            Meaning::ExternCrate(name) => self.extern_crate(module, name),
            Meaning::MacroMade => Some(Res::Unseen(self.path_in(module, name))),
        }
    }

    fn import(&mut self, module: ModuleId, path: &Rc<[String]>, space: Space) -> Option<Res> {
        if self.names.open.contains(&path.as_ptr()) {
            return None;
        }
        let is_relative = path
            .first()
            .is_some_and(|first| first == "self" || first == "super");
        let krate = self.crate_of(module);
        let from = if krate.package.is_2015 && !is_relative {
            krate.root
        } else {
            module
        };
        self.names.open.push(path.as_ptr());
        let res = self.resolve(from, path, space);
        self.names.open.pop();
        Some(res)
    }

    fn globs(&mut self, module: ModuleId) -> Rc<Globs> {
        if let Some(globs) = self.names.globs.get(&module) {
            return Rc::clone(globs);
        }
        // The path of one glob may go through another, so each is resolved with those known so far, until none is new.
        let outer = std::mem::take(&mut self.names.open);
        let (mut pending, mut all) = (self.module(module).globs.clone(), Vec::new());
        let mut known = 0;
        loop {
            self.names
                .globs
                .insert(module, Rc::new(self.index(module, all.clone())));
            pending.retain(|glob| {
                let Meaning::Import(path) = &glob.meaning else {
                    return false;
                };
                let res = self
                    .import(module, path, Space::Type)
                    .filter(|res| !matches!(res, Res::Unseen(_)));
                res.map(|res| all.push((res, glob.clone()))).is_none()
            });
            if std::mem::replace(&mut known, all.len()) == all.len() {
                break;
            }
        }
        self.names.open = outer;
        Rc::clone(&self.names.globs[&module])
    }

    fn index(&self, module: ModuleId, all: Vec<(Res, Binding)>) -> Globs {
        let mut globs = Globs::default();
        for (index, (source, _)) in all.iter().enumerate() {
            match source {
                Res::Module(source)
                    if all.len() > 8
                        && !self
                            .module(*source)
                            .globs
                            .iter()
                            .any(|glob| self.can_see(Some(module), glob)) =>
                {
                    self.module(*source).names.keys().for_each(|name| {
                        globs.by_name.entry(name.clone()).or_default().push(index)
                    });
                }
                _ => globs.unindexed.push(index),
            }
        }
        Globs { all, ..globs }
    }

    pub(super) fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |module| self.module(*module).parent)
    }

    fn common_ancestor(&self, a: ModuleId, b: ModuleId) -> Option<ModuleId> {
        self.ancestors(a)
            .find(|ancestor| self.ancestors(b).any(|other| other == *ancestor))
    }

    fn can_see(&self, viewer: Option<ModuleId>, binding: &Binding) -> bool {
        binding.visible_in.is_none_or(|scope| {
            viewer.is_some_and(|viewer| self.ancestors(viewer).any(|ancestor| ancestor == scope))
        })
    }

    /// The crate that `name` stands for in the source of `module`'s crate. A path dependency is read on first use.
    fn extern_crate(&mut self, module: ModuleId, name: &str) -> Option<Res> {
        let from = self.module(module).krate;
        let key = (from, name.to_owned());
        if let Some(found) = self.names.externs.get(&key) {
            return found.clone();
        }
        let name = self
            .krate(from)
            .aliases
            .get(name)
            .map_or(name, String::as_str)
            .to_owned();
        let has_library = self
            .package
            .library
            .as_ref()
            .is_some_and(|library| library.name == name);
        let found = match &*name {
            "std" | "core" | "alloc" => Some(Res::Foreign("std".to_owned())),
            "self" => Some(Res::Module(self.krate(from).root)),
            _ if has_library && self.is_own(module) && from != self.targets[0] => {
                Some(Res::Module(self.krate(self.targets[0]).root))
            }
            _ => self.dependency(from, &name),
        };
        self.names.externs.insert(key, found.clone());
        found
    }

    fn dependency(&mut self, from: CrateId, name: &str) -> Option<Res> {
        let user = Rc::clone(&self.krate(from).package);
        let is_own = Rc::ptr_eq(&user, &self.package);
        let mut candidates: Vec<_> = user
            .dependencies
            .iter()
            .filter(|dependency| is_own || !dependency.is_for_tests)
            .collect();
        // Only a library that is not named like its package needs the other manifests read.
        candidates.sort_by_key(|dependency| {
            dependency.renamed.as_ref().unwrap_or(&dependency.package) != name
        });
        for dependency in candidates {
            let may_match = dependency
                .renamed
                .as_ref()
                .is_none_or(|renamed| renamed == name)
                && !name.starts_with(char::is_uppercase);
            let folder = dependency
                .folder
                .as_ref()
                .filter(|_| may_match && !known::is_crate(&dependency.package));
            let files = self.files;
            let package = folder.and_then(|folder| {
                self.packages
                    .entry(folder.clone())
                    .or_insert_with(|| Package::read(files, folder).ok().map(Rc::new))
                    .clone()
            });
            let library = package
                .as_ref()
                .and_then(|package| package.library.as_ref());
            if dependency
                .renamed
                .as_ref()
                .or(library.map(|library| &library.name))
                .unwrap_or(&dependency.package)
                != name
            {
                continue;
            }
            let (Some(package), Some(library)) = (&package, library) else {
                return Some(Res::Foreign(dependency.package.clone()));
            };
            // Features add up over all who use a crate, so what this package asks for holds on every route to it.
            let direct = self
                .package
                .dependencies
                .iter()
                .find(|direct| direct.folder == dependency.folder && !direct.is_for_tests);
            let (asker, asked, cfg) = match direct {
                Some(direct) => (&self.package, direct, &self.krate(self.targets[0]).cfg),
                None => (&user, dependency, &self.krate(from).cfg),
            };
            let cfg =
                cfg.of_dependency(&|enabled| package.enabled_by(asker.asked_of(asked, enabled)));
            let loaded = self
                .crates
                .iter()
                .position(|krate| Rc::ptr_eq(&krate.package, package))
                .map(CrateId);
            let krate = loaded.unwrap_or_else(|| self.add_crate(package, library, Rc::new(cfg)));
            return Some(Res::Module(self.krate(krate).root));
        }
        None
    }
}
