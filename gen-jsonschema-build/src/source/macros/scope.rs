//! Which macro a call means.
//!
//! A bare name is first looked for in the text above the call, where the latest `macro_rules!`
//! wins. Only then is it looked up like any other name.

use super::Expansion;
use crate::source::resolve::{Candidate, Mode};
use crate::source::{MacroId, ModuleId, Position, Program, Reach, Res, Space, Truth};
use std::rc::Rc;

impl Program<'_> {
    /// What the path of a call at `position` means.
    pub(super) fn resolve_macro(
        &mut self,
        module: ModuleId,
        position: &Position,
        path: &[String],
    ) -> Res {
        let candidates = self.macro_candidates(module, position, path, None, Reach::Everywhere);
        self.decide(module, path, candidates)
    }

    pub(super) fn macro_candidates(
        &mut self,
        module: ModuleId,
        position: &Position,
        path: &[String],
        within: Option<&Rc<Expansion>>,
        reach: Reach,
    ) -> Vec<Candidate> {
        let by_path =
            |this: &mut Self| this.candidates(module, path, Space::Macro, Mode::early(reach));
        let [name] = path else { return by_path(self) };
        let mut found = self.defined_above(module, position, name);
        if found.is_empty() {
            let imported = by_path(self);
            if imported.iter().any(Candidate::is_firm) {
                return imported;
            }
        }
        if Candidate::coverage(&found) != Truth::YES {
            self.expand_outer_calls(module, reach);
            found = self.defined_above(module, position, name);
        }
        // A macro that calls itself means itself, whichever of its definitions is compiled.
        let chain = || std::iter::successors(within, |expansion| expansion.outer.as_ref());
        let is_running = |candidate: &&Candidate| matches!(candidate.res, Res::Macro(id) if chain().any(|expansion| expansion.of == id));
        match found.iter().find(is_running) {
            Some(running) if found.len() > 1 => vec![Candidate {
                truth: Truth::YES,
                ..running.clone()
            }],
            _ if found.is_empty() => by_path(self),
            _ => found,
        }
    }

    /// The `macro_rules!` of this name that a call at `position` may see, the latest first.
    pub(in crate::source) fn defined_above(
        &self,
        module: ModuleId,
        position: &Position,
        name: &str,
    ) -> Vec<Candidate> {
        let mut definitions: Vec<MacroId> = Vec::new();
        for scope in self.ancestors(module) {
            let named = self
                .macros
                .by_scope
                .get(&scope)
                .and_then(|scope| scope.get(name));
            definitions.extend(
                named
                    .into_iter()
                    .flatten()
                    .filter(|id| self.macros.all[id.0].position < *position),
            );
        }
        definitions.sort_by_key(|id| &self.macros.all[id.0].position);

        let (mut found, mut remaining) = (Vec::new(), Truth::YES);
        while let Some(id) = definitions.pop()
            && remaining != Truth::NO
        {
            let this = &self.macros.all[id.0];
            let presence = this.presence.and(
                self.crate_of(this.module)
                    .cfg
                    .presence(&this.item.attributes),
            );
            if remaining.and(presence) != Truth::NO {
                found.push(Candidate::new(
                    Res::Macro(id),
                    remaining.and(presence),
                    Some(&this.item.site),
                ));
            }
            remaining = remaining.and(presence.not());
        }
        found
    }

    /// Expands the calls that may define a macro for `module`.
    fn expand_outer_calls(&mut self, module: ModuleId, reach: Reach) {
        for ancestor in self.ancestors(module).collect::<Vec<_>>() {
            self.expand_calls(ancestor, reach);
        }
        let mut index = 0;
        while let Some(&shared) = self.macros.shared_modules.get(index) {
            if self.module(shared).krate == self.module(module).krate {
                self.expand_calls(shared, reach);
            }
            index += 1;
        }
    }

    /// Reads on in a crate until it is known to export a macro of this name, or not to. A macro
    /// with `#[macro_export]` belongs to the root, in whichever module it is written.
    pub(in crate::source) fn find_exported_macro(
        &mut self,
        root: ModuleId,
        name: &str,
        reach: Reach,
    ) {
        for expands in [false, true] {
            let mut index = 0;
            while let Some(&module) = self.crate_of(root).modules.get(index) {
                if self.has_certain_macro(root, name) {
                    return;
                }
                self.open(module);
                if expands {
                    self.expand_calls(module, reach);
                }
                index += 1;
            }
        }
    }
}
