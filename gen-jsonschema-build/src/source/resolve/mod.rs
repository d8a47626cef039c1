//! Resolves a path as rustc does: a module's own names, then its globs, then other crates, then
//! the prelude. A name that is not compiled counts for nothing.

mod candidate;
mod externs;
mod globs;
mod memo;
mod names;

pub(super) use candidate::Candidate;
pub use candidate::{Res, Unknown};

use super::{CrateId, ImportId, ItemKind, ModuleId, Program, Truth, crate_of_marker};
use memo::{Answer, Lookup, Memo, Question};
use std::collections::HashMap;
use std::rc::Rc;

const PRELUDE: [(&str, &str); 5] = [
    ("Option", "std::option::Option"),
    ("Result", "std::result::Result"),
    ("String", "std::string::String"),
    ("Vec", "std::vec::Vec"),
    ("Box", "std::boxed::Box"),
];

/// A namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Type,
    Value,
    /// Macros that are called with `!`.
    Macro,
    /// Derives and attribute macros.
    Attribute,
}

/// Whose source may be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Not that of a registry or git dependency. A path into one is [`Res::Unknown`].
    Local,
    Everywhere,
}

/// What the resolver is told about std and the known crates, whose source it does not read.
#[derive(Clone, Copy)]
pub struct KnownItems {
    /// Whether there is an item at this path, for a glob import to bring.
    pub exists: fn(&str, Space) -> bool,
    /// One path for an item that has several.
    pub canonical: fn(&str) -> String,
    pub is_primitive: fn(&str) -> bool,
}

pub(super) struct Resolver {
    known: KnownItems,
    memo: Memo,
    /// Above zero while macros are being expanded.
    scratch_depth: usize,
    externs: HashMap<(CrateId, String, Reach), Option<Res>>,
    globs: HashMap<(ModuleId, Reach), globs::Globs>,
    /// For each name, the modules that offer it to others.
    offered_by: HashMap<String, Vec<ModuleId>>,
}

impl Resolver {
    pub fn new(known: KnownItems) -> Self {
        Resolver {
            known,
            memo: Memo::default(),
            scratch_depth: 0,
            externs: HashMap::new(),
            globs: HashMap::new(),
            offered_by: HashMap::new(),
        }
    }
}

/// How a path is resolved.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    reach: Reach,
    /// It is the path of an import or a macro. rustc refuses such a path if a glob or a macro
    /// hides a crate's name in it, so there is no need to look for one that does.
    is_early: bool,
    /// The import whose path it is. That takes only what it can see. Other paths may name
    /// private items, as those in the settings do.
    import: Option<ImportId>,
}

impl Mode {
    pub fn early(reach: Reach) -> Self {
        Mode {
            reach,
            is_early: true,
            import: None,
        }
    }

    fn late(reach: Reach) -> Self {
        Mode {
            reach,
            is_early: false,
            import: None,
        }
    }
}

impl Program<'_> {
    /// What `path` means in `module`. An empty first segment stands for a leading `::`.
    pub fn resolve(
        &mut self,
        module: ModuleId,
        path: &[String],
        space: Space,
        reach: Reach,
    ) -> Res {
        let candidates = self.candidates(module, path, space, Mode::late(reach));
        self.decide(module, path, candidates)
    }

    /// What the path of a derive or of an attribute means. Dependencies are read only if they must be.
    pub fn resolve_attribute(&mut self, module: ModuleId, path: &[String]) -> Res {
        let mut candidates =
            self.candidates(module, path, Space::Attribute, Mode::early(Reach::Local));
        let is_seen = |candidate: &Candidate| {
            candidate.is_firm() && !matches!(candidate.res, Res::Unknown(_))
        };
        if candidates.is_empty() || !candidates.iter().all(is_seen) {
            candidates = self.candidates(
                module,
                path,
                Space::Attribute,
                Mode::early(Reach::Everywhere),
            );
        }
        self.decide(module, path, candidates)
    }

    /// If `path` plainly leads into a registry or git dependency, its spelling from that
    /// dependency's name. Nothing of the dependency is read for this.
    pub fn remote_path(
        &mut self,
        module: ModuleId,
        path: &[String],
        space: Space,
    ) -> Option<String> {
        let mut candidates = self.candidates(module, path, space, Mode::late(Reach::Local));
        candidates.retain(Candidate::is_firm);
        match self.decide(module, path, candidates) {
            Res::Unknown(unknown) => Some(unknown.path.clone()),
            _ => None,
        }
    }

    /// The one meaning that holds in the build at hand.
    pub(super) fn decide(
        &mut self,
        module: ModuleId,
        path: &[String],
        mut candidates: Vec<Candidate>,
    ) -> Res {
        let is_tested = self.is_tested(module);
        let may_hold =
            |candidate: &Candidate, is_tested| candidate.truth.when(is_tested) != Some(false);
        self.differs_in_tests |= candidates
            .iter()
            .any(|candidate| may_hold(candidate, true) != may_hold(candidate, false));
        candidates.retain(|candidate| may_hold(candidate, is_tested));
        // The sort is stable. It puts a place where the name may be before "not declared".
        candidates.sort_by_key(|candidate| {
            (
                candidate.is_conjecture,
                matches!(candidate.res, Res::Undeclared(_)),
            )
        });
        match &candidates[..] {
            [] => Res::Undeclared(self.path_in(module, &path.join("::"))),
            [first, second, ..] if second.is_firm() => {
                let unknown = [first, second]
                    .into_iter()
                    .find(|one| matches!(one.res, Res::Unknown(_)));
                let ambiguous =
                    || Res::Ambiguous(Rc::new([first.site.clone(), second.site.clone()]));
                unknown.map_or_else(ambiguous, |unknown| unknown.res.clone())
            }
            [first, ..] => first.res.clone(),
        }
    }

    pub(super) fn candidates(
        &mut self,
        module: ModuleId,
        path: &[String],
        space: Space,
        mode: Mode,
    ) -> Vec<Candidate> {
        let Some((first, mut rest)) = path.split_first() else {
            return Vec::new();
        };
        let space_before = |rest: &[String]| if rest.is_empty() { space } else { Space::Type };
        let krate = self.crate_of(module);
        let (root, is_2015) = (krate.root, krate.package.is_2015);
        let in_module = |module: Option<ModuleId>| {
            Vec::from_iter(module.map(Res::Module).map(Candidate::certain))
        };
        let mut found = match &**first {
            "crate" => in_module(Some(root)),
            "self" => in_module(Some(module)),
            "super" => in_module(self.module(module).parent),
            "" => match rest.split_off_first() {
                Some(name) if is_2015 => {
                    self.in_scope(root, name, space_before(rest), rest.is_empty(), mode)
                }
                Some(name) => Vec::from_iter(
                    self.any_extern_crate(module, name, mode.reach)
                        .map(Candidate::certain),
                ),
                None => in_module(Some(root)),
            },
            name => match crate_of_marker(name) {
                Some(krate) => in_module(Some(self.krate(krate).root)),
                None if is_2015 && mode.import.is_some() => {
                    self.in_scope(root, name, space_before(rest), rest.is_empty(), mode)
                }
                None => self.in_scope(module, name, space_before(rest), rest.is_empty(), mode),
            },
        };
        while let Some(name) = rest.split_off_first() {
            let mut next = Vec::new();
            for prefix in Candidate::settled(found) {
                for mut candidate in self.step(module, &prefix.res, name, space_before(rest), mode)
                {
                    candidate.is_conjecture |= prefix.is_conjecture;
                    self.add_candidate(&mut next, candidate.when(prefix.truth));
                }
            }
            found = next;
        }
        // A path such as `a::{self}` or `super` names a module, and nothing in another namespace.
        if space != Space::Type
            && path
                .last()
                .is_some_and(|last| ["self", "super", "crate"].contains(&&**last))
        {
            found.clear();
        }
        found
    }

    /// What `prefix::name` can mean to code in `from`.
    fn step(
        &mut self,
        from: ModuleId,
        prefix: &Res,
        name: &str,
        space: Space,
        mode: Mode,
    ) -> Vec<Candidate> {
        let res = match prefix {
            _ if name == "self" => prefix.clone(),
            Res::Module(module) if name == "super" => match self.module(*module).parent {
                Some(parent) => Res::Module(parent),
                None => return Vec::new(),
            },
            Res::Module(module) => {
                let viewer = if mode.import.is_some() {
                    self.common_ancestor(from, *module)
                } else {
                    Some(*module)
                };
                let found = self.look_from(
                    from,
                    Lookup {
                        module: *module,
                        name: name.to_owned(),
                        space,
                        viewer,
                        reach: mode.reach,
                    },
                );
                if !found.is_empty() {
                    return found;
                }
                Res::Undeclared(self.path_in(*module, name))
            }
            Res::Def(def) if matches!(space, Space::Type | Space::Value) => {
                Res::Member(*def, name.to_owned())
            }
            Res::Member(def, member) => Res::Member(*def, format!("{member}::{name}")),
            Res::Known(path) => Res::Known(format!("{path}::{name}")),
            Res::Unknown(unknown) => externs::within_unknown(unknown, name),
            Res::Undeclared(path) => Res::Undeclared(format!("{path}::{name}")),
            Res::Def(_) | Res::Macro(_) | Res::Procedural(_) | Res::Ambiguous(_) => {
                return Vec::new();
            }
        };
        vec![Candidate::certain(res)]
    }

    /// What the first segment of a path can mean.
    fn in_scope(
        &mut self,
        module: ModuleId,
        name: &str,
        space: Space,
        is_last: bool,
        mode: Mode,
    ) -> Vec<Candidate> {
        if mode.is_early && space == Space::Type && self.is_surely_extern(module, name, mode.import)
        {
            return Vec::from_iter(
                self.extern_crate(module, name, mode.reach)
                    .map(Candidate::certain),
            );
        }
        let lookup = Lookup {
            module,
            name: name.to_owned(),
            space,
            viewer: Some(module),
            reach: mode.reach,
        };
        let mut found = self.look_up(lookup.clone());
        let is_primitive = space == Space::Type && (self.resolver.known.is_primitive)(name);
        let is_from_namesake = |path: &str| {
            path.split_once("::")
                .is_some_and(|(krate, _)| krate == name)
        };
        found.retain(|candidate| match &candidate.res {
            // `use uuid::uuid;` brings a macro, and leaves the crate's name alone.
            Res::Known(path) if !is_last && is_from_namesake(path) => false,
            Res::Unknown(unknown) if !is_last && is_from_namesake(&unknown.path) => false,
            // `use std::u64;` brings a module, and leaves the type alone.
            Res::Known(_) | Res::Module(_) => !(is_last && is_primitive),
            _ => true,
        });
        let remaining = Candidate::coverage(&found).not();
        if remaining == Truth::NO {
            return found;
        }
        let outer = match space {
            Space::Type => {
                let prelude = PRELUDE
                    .iter()
                    .find(|(short, _)| *short == name)
                    .map(|(_, path)| *path);
                let res = match prelude.or(is_primitive.then_some(name)) {
                    Some(path) => Some(Res::Known(path.to_owned())),
                    None if found.iter().any(Candidate::is_firm) => {
                        self.extern_crate(module, name, mode.reach)
                    }
                    None => self.any_extern_crate(module, name, mode.reach),
                };
                Vec::from_iter(res.map(Candidate::certain))
            }
            Space::Macro | Space::Attribute => self.in_macro_crates(&lookup),
            Space::Value => Vec::new(),
        };
        for candidate in outer {
            self.add_candidate(&mut found, candidate.when(remaining));
        }
        found
    }

    /// What an import brings into one namespace.
    fn import(&mut self, id: ImportId, space: Space, reach: Reach) -> Answer {
        self.ask(Question::Import(id, space, reach), |this| {
            let import = &this.imports[id.0];
            let (module, path) = (import.module, Rc::clone(&import.path));
            // `pub(crate) use name;` gives a path to a `macro_rules!` above it.
            if let ([name], Space::Macro) = (&path[..], space) {
                let above = this.defined_above(module, &import.position, name);
                if !above.is_empty() {
                    return Candidate::settled(above);
                }
            }
            Candidate::settled(this.candidates(
                module,
                &path,
                space,
                Mode {
                    import: Some(id),
                    ..Mode::early(reach)
                },
            ))
        })
    }

    /// Adds a meaning to a list in which each stands once.
    fn add_candidate(&self, list: &mut Vec<Candidate>, new: Candidate) {
        if new.truth == Truth::NO {
            return;
        }
        // A candidate that only may be the answer serves to explain an error, and a few are enough for that.
        if new.is_conjecture && list.len() >= 8 {
            return;
        }
        match list
            .iter_mut()
            .find(|old| old.is_conjecture == new.is_conjecture && self.is_same(&old.res, &new.res))
        {
            Some(old) => old.truth = old.truth.or(new.truth),
            None => list.push(new),
        }
    }

    fn is_same(&self, left: &Res, right: &Res) -> bool {
        let canonical = self.resolver.known.canonical;
        match (left, right) {
            (Res::Module(a), Res::Module(b)) => a == b,
            // A function is known by its path alone, whichever body is compiled.
            (Res::Def(a), Res::Def(b)) => {
                let is_value = |def| matches!(self.def(def).item.kind, ItemKind::Value);
                a == b || is_value(*a) && is_value(*b) && self.path_of(*a) == self.path_of(*b)
            }
            (Res::Member(a, left), Res::Member(b, right)) => a == b && left == right,
            (Res::Macro(a), Res::Macro(b)) => a == b,
            (Res::Known(a), Res::Known(b)) => canonical(a) == canonical(b),
            (Res::Unknown(a), Res::Unknown(b)) => a.path == b.path,
            (Res::Procedural(a), Res::Procedural(b)) | (Res::Undeclared(a), Res::Undeclared(b)) => {
                a == b
            }
            _ => false,
        }
    }

    /// `None` if they are in different crates.
    fn common_ancestor(&self, a: ModuleId, b: ModuleId) -> Option<ModuleId> {
        self.ancestors(a)
            .find(|ancestor| self.is_within(b, *ancestor))
    }

    fn is_within(&self, module: ModuleId, scope: ModuleId) -> bool {
        self.ancestors(module).any(|ancestor| ancestor == scope)
    }
}
