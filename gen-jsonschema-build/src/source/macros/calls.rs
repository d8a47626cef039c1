//! The macro calls that stand where items do, and when each is expanded.

use super::{Expansion, Failure, MAX_DEPTH, MAX_TOKENS, obstacle};
use crate::cargo::RUNTIME;
use crate::diagnostic::{Cause, Diagnostic};
use crate::source::collect::Place;
use crate::source::extent::Extent;
use crate::source::items::split;
use crate::source::resolve::Candidate;
use crate::source::{Binding, Item, MacroId, Meaning, ModuleId, Program, Reach, Res};
use crate::tokens::{is_ident, mentions, segments, spliced, unraw};
use proc_macro2::{TokenStream, TokenTree};
use std::cell::Cell;
use std::rc::Rc;

/// The standard library's macros that stand where items do, apart from `include!`. None makes a type.
const BUILT_IN: [&str; 3] = ["compile_error", "global_asm", "thread_local"];

pub(in crate::source) struct Call {
    pub item: Rc<Item>,
    pub arguments: TokenStream,
    pub place: Place,
}

/// The calls of one module that have not been expanded.
#[derive(Default)]
pub(in crate::source) struct Calls {
    pending: Vec<Call>,
    is_expanding: bool,
    /// Those that are left are of macros in registry and git dependencies.
    are_all_remote: bool,
}

enum Outcome {
    Done,
    /// Its macro is beyond reach, so it waits until a name depends on it.
    Postponed,
    /// Its macro was not found, but another call may yet define or import it.
    Stuck(Res),
}

impl Program<'_> {
    pub(in crate::source) fn add_call(&mut self, call: Call) {
        let (name, place) = (&*call.item.name, &call.place);
        let path = segments(call.item.tokens.iter().cloned());
        let is_from_std = match &path[..] {
            [_] => self
                .defined_above(place.module, &place.position, name)
                .is_empty(),
            [.., krate, _] => krate == "std" || krate == "core",
            [] => false,
        };
        if is_from_std && name == "include" {
            self.include(&call);
        } else if !is_from_std || !BUILT_IN.contains(&name) {
            self.module_mut(place.module).calls.pending.push(call);
        }
    }

    /// Expands the calls of a module, and those that they make, as far as their macros are in reach.
    pub(in crate::source) fn expand_calls(&mut self, module: ModuleId, reach: Reach) {
        let calls = &self.module(module).calls;
        if calls.pending.is_empty()
            || calls.is_expanding
            || calls.are_all_remote && reach == Reach::Local
        {
            return;
        }
        // Finding one module's macro can lead to the calls of another, and from there back to
        // the first. The inner module gets one turn in each round, and keeps what is left for later.
        let is_outermost = self.macros.nesting == 0;
        if !is_outermost && !self.macros.attempted.insert(module) {
            return;
        }
        self.macros.nesting += 1;
        self.module_mut(module).calls.is_expanding = true;
        let mut postponed = Vec::new();
        let stuck = loop {
            if is_outermost {
                self.macros.attempted.clear();
            }
            let (stuck, has_progressed) =
                self.with_scratch_memo(|this| this.expand_round(module, reach, &mut postponed));
            if stuck.is_empty() || !has_progressed {
                break stuck;
            }
            self.module_mut(module).calls.pending =
                stuck.into_iter().map(|(call, _)| call).collect();
        };
        self.macros.nesting -= 1;

        let are_all_remote = is_outermost || stuck.is_empty();
        for (call, res) in stuck {
            if is_outermost {
                self.give_up(&call, &call.place, &res);
            } else {
                postponed.push(call);
            }
        }
        self.module_mut(module).calls = Calls {
            pending: postponed,
            is_expanding: false,
            are_all_remote,
        };
    }

    /// Tries each call once, in the order of the text. Returns those that are stuck, and whether
    /// any was expanded.
    fn expand_round(
        &mut self,
        module: ModuleId,
        reach: Reach,
        postponed: &mut Vec<Call>,
    ) -> (Vec<(Call, Res)>, bool) {
        let (mut stack, mut stuck, mut has_progressed) = (Vec::new(), Vec::new(), false);
        loop {
            stack.extend(self.module_mut(module).calls.pending.drain(..).rev());
            let Some(call) = stack.pop() else {
                return (stuck, has_progressed);
            };
            match self.try_call(&call, reach) {
                Outcome::Done => has_progressed = true,
                Outcome::Postponed => postponed.push(call),
                Outcome::Stuck(res) => stuck.push((call, res)),
            }
        }
    }

    fn try_call(&mut self, call: &Call, reach: Reach) -> Outcome {
        let Place {
            module,
            position,
            expansion,
            ..
        } = &call.place;
        let path = segments(call.item.tokens.iter().cloned());
        let mut found =
            self.macro_candidates(*module, position, &path, expansion.as_ref(), Reach::Local);
        let is_remote = found
            .iter()
            .any(|candidate| candidate.is_firm() && matches!(candidate.res, Res::Unknown(_)));
        // Another crate's macro is taken to mark no type, unless it is handed a derive.
        if is_remote && reach == Reach::Local && !mentions(&call.arguments, "derive") {
            return Outcome::Postponed;
        }
        if is_remote || !found.iter().any(Candidate::is_firm) {
            found = self.macro_candidates(
                *module,
                position,
                &path,
                expansion.as_ref(),
                Reach::Everywhere,
            );
        }
        if !found.iter().any(Candidate::is_firm) {
            return Outcome::Stuck(self.decide(*module, &path, found));
        }
        for Candidate { res, truth, .. } in Candidate::settled(found) {
            let place = Place {
                presence: call.place.presence.and(truth),
                ..call.place.clone()
            };
            match res {
                Res::Macro(id) => self.expand(call, id, &place),
                res => self.give_up(call, &place, &res),
            }
        }
        Outcome::Done
    }

    fn expand(&mut self, call: &Call, id: MacroId, place: &Place) {
        let outer = place.expansion.clone();
        let expansion = Expansion {
            of: id,
            depth: outer.as_ref().map_or(1, |outer| outer.depth + 1),
            budget: outer
                .as_ref()
                .map_or(Rc::new(Cell::new(MAX_TOKENS)), |outer| {
                    Rc::clone(&outer.budget)
                }),
            outer,
        };
        // Ending the whole chain keeps a macro that calls itself twice from trying every branch.
        if expansion.depth > MAX_DEPTH {
            expansion.budget.set(0);
        }
        let site = &call.item.site;
        match self.apply(id, &call.arguments, site.span(), &expansion.budget) {
            Ok(tokens) => {
                let place = Place {
                    expansion: Some(Rc::new(expansion)),
                    ..place.clone()
                };
                self.collect(&split(&site.file, tokens), &place);
            }
            Err(failure) => self.add_unexpanded(
                call,
                place,
                Failure::explain(failure, &call.item.name, site),
                true,
            ),
        }
    }

    /// Records a call whose path means `res`, which is no `macro_rules!`.
    fn give_up(&mut self, call: &Call, place: &Place, res: &Res) {
        let is_interface = match res {
            Res::Known(path) => *path == format!("{RUNTIME}::interface"),
            Res::Undeclared(_) => call.item.name == "interface",
            _ => false,
        };
        if is_interface {
            return self.attach(&call.item, place);
        }
        let obstacle = obstacle(res, &call.item.name, &call.item.site);
        self.is_incomplete |= self.is_own(place.module)
            && obstacle.cause() == Cause::MissingSource
            && mentions(&call.arguments, "derive");
        let may_hide = !matches!(res, Res::Known(_)) && !has_only_code(&call.arguments);
        self.add_unexpanded(call, place, obstacle, may_hide);
    }

    fn add_unexpanded(&mut self, call: &Call, place: &Place, obstacle: Diagnostic, may_hide: bool) {
        let mut names = Vec::new();
        declared_types(call.arguments.clone(), &mut names);
        for name in names {
            let meaning = Meaning::Unexpanded(obstacle.clone());
            let binding = Binding {
                meaning,
                presence: place.presence,
                visible_in: None,
                item: Rc::clone(&call.item),
            };
            self.add_binding(place.module, &name, binding);
        }
        self.add_blind_spot(place, obstacle, may_hide);
    }
}

/// Whether a macro is handed functions and impls alone. Like an attribute on those, it is then
/// taken to declare no type.
fn has_only_code(arguments: &TokenStream) -> bool {
    let tokens = spliced(arguments.clone());
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let extent = Extent::of(rest);
        if !["fn", "impl", "static"].contains(&&*extent.keyword) {
            return false;
        }
        rest = &rest[extent.all.len()..];
    }
    !tokens.is_empty()
}

/// The names that follow `struct`, `enum` or `type` in a macro's input.
fn declared_types(arguments: TokenStream, names: &mut Vec<String>) {
    for pair in spliced(arguments).windows(2) {
        if let [keyword, TokenTree::Ident(name)] = pair
            && ["struct", "enum", "type"]
                .iter()
                .any(|declares| is_ident(keyword, declares))
        {
            names.push(unraw(name));
        }
    }
}
