//! Expands `macro_rules!`. Procedural macros are programs, and cannot be run from here.

mod calls;
mod fragment;
mod include;
mod matcher;
mod rules;
mod scope;
mod transcribe;

pub(super) use calls::{Call, Calls};

use super::collect::Place;
use super::items::split;
use super::{
    Binding, CrateId, Def, Item, ItemKind, MacroId, Meaning, ModuleId, Position, Program, Res,
    Truth,
};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::tokens::{mentions, segments};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use rules::Rule;
use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use transcribe::Transcriber;

/// How many expansions may stand one inside another. rustc's default is 128.
const MAX_DEPTH: usize = 1024;
/// How many tokens one call may write, with all the calls that it makes.
const MAX_TOKENS: usize = 2_000_000;
/// What each expansion counts for besides its tokens, since many empty ones take time too.
const TOKENS_PER_CALL: usize = 20;

/// `$crate` becomes an identifier that starts like this, and ends with the crate's number.
const CRATE_MARKER: &str = "__dollar_crate_";

#[derive(Default)]
pub(super) struct Macros {
    all: Vec<Rc<Macro>>,
    /// The definitions by the module to whose end they can be called, and by name.
    by_scope: HashMap<ModuleId, HashMap<String, Vec<MacroId>>>,
    /// The modules that have `#[macro_use]`.
    pub shared_modules: Vec<ModuleId>,
    /// How many modules are having their calls expanded, each for the sake of the one before.
    nesting: usize,
    /// The modules that have had their turn in the current round of the outermost one.
    attempted: HashSet<ModuleId>,
    /// The tokens that calls in types and expressions have written.
    spent_inline: usize,
}

struct Macro {
    item: Rc<Item>,
    module: ModuleId,
    position: Position,
    /// That of what stands around the definition. Its own `cfg` is asked about when it is called.
    presence: Truth,
    definition: TokenStream,
    has_local_inner_macros: bool,
    /// Parsed on the first call. `None` if they are malformed.
    rules: OnceCell<Option<Vec<Rule>>>,
}

/// One expansion, in the chain of those that made some items.
pub(super) struct Expansion {
    of: MacroId,
    outer: Option<Rc<Expansion>>,
    depth: usize,
    /// Shared by the whole chain.
    budget: Rc<Cell<usize>>,
}

/// Why a call cannot be expanded.
enum Failure {
    NoRuleMatches,
    Malformed,
    TooLarge,
}

/// The crate that a segment stands for, if it was `$crate`.
pub fn crate_of_marker(segment: &str) -> Option<CrateId> {
    segment
        .strip_prefix(CRATE_MARKER)?
        .parse()
        .ok()
        .map(CrateId)
}

impl Program<'_> {
    pub(super) fn define_macro(&mut self, item: &Rc<Item>, definition: &Group, place: &Place) {
        let id = MacroId(self.macros.all.len());
        let export = self
            .crate_of(place.module)
            .cfg
            .named(&item.attributes, "macro_export")
            .pop();
        let presence = self.module(place.module).presence.and(place.presence);
        self.macros.all.push(Rc::new(Macro {
            item: Rc::clone(item),
            module: place.module,
            position: Rc::clone(&place.position),
            presence,
            definition: definition.stream(),
            has_local_inner_macros: export.as_ref().is_some_and(|export| {
                mentions(
                    export.tokens.iter().cloned().collect::<TokenStream>(),
                    "local_inner_macros",
                )
            }),
            rules: OnceCell::new(),
        }));
        let scope = self.macros.by_scope.entry(place.macro_scope).or_default();
        scope.entry(item.name.clone()).or_default().push(id);
        if export.is_some() {
            let binding = Binding {
                meaning: Meaning::Macro(id),
                presence,
                visible_in: None,
                item: Rc::clone(item),
            };
            self.add_binding(self.crate_of(place.module).root, &item.name, binding);
        }
    }

    /// What the first rule that matches makes of `arguments`.
    fn apply(
        &self,
        id: MacroId,
        arguments: &TokenStream,
        call: Span,
        budget: &Cell<usize>,
    ) -> Result<TokenStream, Failure> {
        let this = &self.macros.all[id.0];
        let parse = || rules::parse(this.definition.clone(), this.has_local_inner_macros);
        let rules = this
            .rules
            .get_or_init(parse)
            .as_ref()
            .ok_or(Failure::Malformed)?;
        let arguments: Vec<TokenTree> = arguments.clone().into_iter().collect();
        for rule in rules {
            if let Some(captures) = matcher::capture(rule, &arguments) {
                let CrateId(krate) = self.module(this.module).krate;
                let krate = Ident::new(&format!("{CRATE_MARKER}{krate}"), call);
                let mut transcriber = Transcriber {
                    captures: &captures,
                    krate,
                    call,
                    budget,
                    rounds: Vec::new(),
                };
                let mut output = Vec::new();
                transcriber.spend(TOKENS_PER_CALL)?;
                transcriber.write(&rule.body, &mut output)?;
                return Ok(output.into_iter().collect());
            }
        }
        Err(Failure::NoRuleMatches)
    }

    /// Expands a call that stands in a type, an expression or an `impl` at `position`.
    pub fn expand_inline(
        &mut self,
        module: ModuleId,
        position: &Position,
        path: &[String],
        arguments: &TokenStream,
        call: &Site,
    ) -> Result<TokenStream> {
        let name = path.last().map_or("", String::as_str);
        let id = match self.resolve_macro(module, position, path) {
            Res::Macro(id) => id,
            other => return Err(obstacle(&other, name, call)),
        };
        let budget = Cell::new(MAX_TOKENS - self.macros.spent_inline);
        let output = self.apply(id, arguments, call.span(), &budget);
        self.macros.spent_inline = MAX_TOKENS - budget.get();
        output.map_err(|failure| failure.explain(name, call))
    }

    /// The constants of an `impl` block that may be compiled, and an error for each macro call
    /// that may hide more.
    pub fn constants_of(&mut self, block: &Def) -> Vec<Result<Def>> {
        let ItemKind::InherentImpl(items) = &block.item.kind else {
            return Vec::new();
        };
        let mut pending: Vec<_> = items
            .iter()
            .rev()
            .map(|item| (Rc::clone(item), block.presence))
            .collect();
        let mut constants = Vec::new();
        while let Some((item, outer)) = pending.pop() {
            if !matches!(item.kind, ItemKind::Const | ItemKind::MacroCall(_)) {
                continue;
            }
            let presence = outer.and(self.crate_of(block.module).cfg.presence(&item.attributes));
            match &item.kind {
                _ if presence == Truth::NO => {}
                ItemKind::MacroCall(arguments) => {
                    let path = segments(item.tokens.iter().cloned());
                    match self.expand_inline(
                        block.module,
                        &block.position,
                        &path,
                        &arguments.stream(),
                        &item.site,
                    ) {
                        Ok(tokens) => {
                            let made = split(&item.site.file, tokens).items;
                            pending.extend(made.into_iter().rev().map(|item| (item, presence)));
                        }
                        Err(error) => constants.push(Err(error)),
                    }
                }
                _ => constants.push(Ok(Def {
                    item,
                    presence,
                    ..block.clone()
                })),
            }
        }
        constants
    }
}

impl Failure {
    fn explain(self, name: &str, call: &Site) -> Diagnostic {
        let (problem, cause) = match self {
            Failure::NoRuleMatches => (
                "has no rule that matches this call".to_owned(),
                Cause::Rustc,
            ),
            Failure::Malformed => ("is malformed".to_owned(), Cause::Rustc),
            Failure::TooLarge => (
                format!(
                    "expands more than {MAX_DEPTH} levels deep, or to more than {MAX_TOKENS} tokens"
                ),
                Cause::Other,
            ),
        };
        Diagnostic::at(call, format!("the macro `{name}!` {problem}")).because(cause)
    }
}

/// Why a call whose path means `res`, which is no `macro_rules!`, cannot be expanded.
fn obstacle(res: &Res, name: &str, call: &Site) -> Diagnostic {
    let error = |problem: &str| Diagnostic::at(call, format!("the macro `{name}!` {problem}"));
    match res {
        Res::Procedural(_) => error("is procedural, and cannot be expanded"),
        Res::Known(_) => error("is not expanded"),
        Res::Unknown(unknown) => error("cannot be expanded").caused_by(&unknown.obstacle),
        Res::Ambiguous(_) => {
            error("has two definitions, and a `cfg` that cannot be decided chooses")
        }
        _ => error("is not declared").because(Cause::Rustc),
    }
}
