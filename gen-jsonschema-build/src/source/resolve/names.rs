//! One name in one module: its declarations and imports, then what macros make, then its globs.

use super::memo::{Lookup, Question};
use super::{Candidate, Reach, Res, Space};
use crate::source::{Binding, ImportId, ItemKind, Meaning, ModuleId, Program, Truth};

const SPACES: [Space; 4] = [Space::Type, Space::Value, Space::Attribute, Space::Macro];

/// What a module's own bindings of a name amount to.
struct Bound {
    /// Those that the viewer can see.
    visible: Vec<Candidate>,
    /// When there is a binding at all. Even a private one hides what a glob would bring.
    coverage: Truth,
}

impl Program<'_> {
    pub(in crate::source) fn add_binding(
        &mut self,
        module: ModuleId,
        name: &str,
        binding: Binding,
    ) {
        if binding.visible_in != Some(module) {
            self.resolver
                .offered_by
                .entry(name.to_owned())
                .or_default()
                .push(module);
        }
        self.module_mut(module)
            .names
            .entry(name.to_owned())
            .or_default()
            .push(binding);
    }

    /// Looks a name up for code in `from`. To that code, no other crate has `cfg(test)`.
    pub(super) fn look_from(&mut self, from: ModuleId, lookup: Lookup) -> Vec<Candidate> {
        let is_other_crate = self.module(from).krate != self.module(lookup.module).krate;
        let mut found = self.look_up(lookup);
        if is_other_crate {
            for candidate in &mut found {
                candidate.truth = Truth::always(candidate.truth.normally);
            }
            found.retain(|candidate| candidate.truth != Truth::NO);
        }
        found
    }

    pub(super) fn look_up(&mut self, lookup: Lookup) -> Vec<Candidate> {
        self.ask(Question::Name(lookup.clone()), |this| this.search(&lookup))
            .candidates
    }

    fn search(&mut self, lookup: &Lookup) -> Vec<Candidate> {
        let Lookup {
            module,
            ref name,
            space,
            reach,
            ..
        } = *lookup;
        self.open(module);
        let mut bound = self.bound(lookup);
        if bound.coverage != Truth::YES {
            let count = |this: &Self| this.module(module).names.get(name).map_or(0, Vec::len);
            let before = count(self);
            if space == Space::Macro && self.module(module).parent.is_none() && !self.is_own(module)
            {
                self.find_exported_macro(module, name, reach);
            }
            self.expand_calls(module, reach);
            if count(self) != before {
                bound = self.bound(lookup);
            }
        }
        let (mut found, mut remaining) = (bound.visible, bound.coverage.not());
        if remaining == Truth::NO {
            return found;
        }

        let from_globs = self.through_globs(lookup);
        let is_brought = from_globs.iter().any(Candidate::is_firm);
        if matches!(space, Space::Type | Space::Value) {
            for spot in &self.module(module).blind_spots {
                let path = self.path_in(module, name);
                if is_brought && spot.may_hide {
                    let help =
                        format!("if `{name}` is what the glob import brings, import it by name");
                    let res = Res::unknown(path, &spot.obstacle.clone().help(help));
                    self.add_candidate(
                        &mut found,
                        Candidate::certain(res).when(remaining.and(spot.presence)),
                    );
                    remaining = remaining.and(spot.presence.not());
                } else {
                    let conjecture = Candidate::conjecture(Res::unknown(path, &spot.obstacle));
                    self.add_candidate(&mut found, conjecture.when(spot.presence));
                }
            }
        }
        for candidate in from_globs {
            self.add_candidate(&mut found, candidate.when(remaining));
        }
        found
    }

    fn bound(&mut self, lookup: &Lookup) -> Bound {
        let mut bound = Bound {
            visible: Vec::new(),
            coverage: Truth::NO,
        };
        let module = self.module(lookup.module);
        let Some(mut bindings) = module.names.get(&lookup.name).cloned() else {
            return bound;
        };
        // A name that the viewer cannot see matters only by hiding a glob, or as a reason to
        // expand no macros. Without those, following it would be wasted.
        if !module
            .globs
            .iter()
            .any(|glob| self.can_see(lookup.viewer, glob))
        {
            bindings.retain(|binding| self.can_see(lookup.viewer, binding));
        }
        bindings.sort_by_key(|binding| matches!(binding.meaning, Meaning::Import(_)));
        for binding in bindings {
            let found = match binding.meaning {
                // Beside `pub enum Error`, `use thiserror::Error` must be in another namespace. So
                // we read no dependency to follow that import, and it counts only if it is known to clash.
                Meaning::Import(id) if bound.coverage == Truth::YES => {
                    let mut found = self.import(id, lookup.space, Reach::Local).candidates;
                    found.retain(|candidate| match &candidate.res {
                        Res::Known(path) => (self.resolver.known.exists)(path, lookup.space),
                        Res::Unknown(_) => false,
                        _ => candidate.is_firm(),
                    });
                    found
                }
                Meaning::Import(id) => self.imported(id, lookup),
                _ => Vec::from_iter(self.declared(&binding, lookup).map(Candidate::certain)),
            };
            if found.is_empty() {
                continue;
            }
            let presence = self.presence_of(&binding, lookup.module);
            bound.coverage = bound.coverage.or(presence.and(Candidate::coverage(&found)));
            if self.can_see(lookup.viewer, &binding) {
                for candidate in found {
                    let site = Some(binding.item.site.clone());
                    self.add_candidate(
                        &mut bound.visible,
                        Candidate {
                            site,
                            ..candidate.when(presence)
                        },
                    );
                }
            }
        }
        bound
    }

    fn presence_of(&self, binding: &Binding, module: ModuleId) -> Truth {
        if binding.item.has_lazy_cfg() {
            binding
                .presence
                .and(self.crate_of(module).cfg.presence(&binding.item.attributes))
        } else {
            binding.presence
        }
    }

    /// Whether a crate's root has a macro of this name, or imports something that may be one.
    pub(in crate::source) fn has_certain_macro(&self, root: ModuleId, name: &str) -> bool {
        let bindings = self.module(root).names.get(name).into_iter().flatten();
        let mut macros = bindings.filter(|binding| matches!(binding.meaning, Meaning::Macro(_)));
        macros.any(|binding| self.presence_of(binding, root) == Truth::YES)
    }

    fn declared(&mut self, binding: &Binding, lookup: &Lookup) -> Option<Res> {
        let Lookup {
            module,
            ref name,
            space,
            reach,
            ..
        } = *lookup;
        match (&binding.meaning, space) {
            (Meaning::Def(def), _) => {
                let is_value = matches!(binding.item.kind, ItemKind::Const | ItemKind::Value);
                let home = if is_value { Space::Value } else { Space::Type };
                (space == home).then_some(Res::Def(*def))
            }
            (Meaning::Module(inner), Space::Type) => Some(Res::Module(*inner)),
            (Meaning::ExternCrate(krate), Space::Type) => {
                self.any_extern_crate(module, krate, reach)
            }
            (Meaning::Unexpanded(obstacle), Space::Type) => {
                Some(Res::unknown(self.path_in(module, name), obstacle))
            }
            (Meaning::Macro(id), Space::Macro) => Some(Res::Macro(*id)),
            (Meaning::Procedural(home), _) if *home == space => {
                Some(Res::Procedural(self.path_in(module, name)))
            }
            _ => None,
        }
    }

    /// An import whose target is nowhere to be seen still hides a glob, unless it turns out to
    /// be for another namespace.
    fn imported(&mut self, id: ImportId, lookup: &Lookup) -> Vec<Candidate> {
        let answer = self.import(id, lookup.space, lookup.reach);
        let mut found = answer.candidates;
        if found.iter().any(Candidate::is_firm) {
            return found;
        }
        if answer.is_provisional || matches!(lookup.space, Space::Macro | Space::Attribute) {
            found.retain(|candidate| !matches!(candidate.res, Res::Undeclared(_)));
            return found;
        }
        for other in SPACES.into_iter().filter(|other| *other != lookup.space) {
            if self
                .import(id, other, lookup.reach)
                .candidates
                .iter()
                .any(Candidate::is_firm)
            {
                return Vec::new();
            }
        }
        found.sort_by_key(|candidate| matches!(candidate.res, Res::Undeclared(_)));
        let undeclared = || Res::Undeclared(self.path_in(lookup.module, &lookup.name));
        let res = found
            .into_iter()
            .next()
            .map_or_else(undeclared, |candidate| candidate.res);
        vec![Candidate {
            is_conjecture: false,
            ..Candidate::certain(res)
        }]
    }

    pub(super) fn can_see(&self, viewer: Option<ModuleId>, binding: &Binding) -> bool {
        binding
            .visible_in
            .is_none_or(|scope| viewer.is_some_and(|viewer| self.is_within(viewer, scope)))
    }
}
