//! From Rust types to [`Shape`]s. A named type is lowered once, when first asked for, and keeps its own errors.

mod adapters;
mod constants;
mod constraints;
mod enums;
mod fields;
mod flatten;
mod foreign;
mod interfaces;
mod named;
mod overrides;
mod types;

pub use adapters::is_adapter;
pub use types::{Scope, TyId};

use crate::declaration::Declaration;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::shape::{Direction, Kind, Named, NamedId, Shape};
use crate::source::{DefId, Program};
use std::collections::HashMap;
use std::rc::Rc;
use types::Types;

/// How many named types may stand one inside another.
pub const MAX_NESTING: usize = 100;
/// Aliases and generics can double a type at each step without naming one. This many parts is past 8 MiB.
const MAX_PARTS: usize = 500_000;

pub struct Lowerer<'a> {
    pub program: Program<'a>,
    pub named: Vec<Named>,
    states: Vec<State>,
    ids: HashMap<(TyId, Direction), NamedId>,
    types: Types,
    declarations: HashMap<DefId, Result<Rc<Declaration>>>,
    overrides: overrides::Cache,
    /// The types being lowered. Flattening one needs another's body at once.
    open: Vec<NamedId>,
    parts: usize,
}

struct State {
    ty: TyId,
    direction: Direction,
    is_lowered: bool,
}

impl<'a> Lowerer<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let (named, states, ids, types, declarations, overrides, open) = Default::default();
        Lowerer {
            program,
            named,
            states,
            ids,
            types,
            declarations,
            overrides,
            open,
            parts: 0,
        }
    }

    pub fn declaration(&mut self, def: DefId) -> Result<Rc<Declaration>> {
        let program = &mut self.program;
        self.declarations
            .entry(def)
            .or_insert_with(|| Declaration::read(program, def).map(Rc::new))
            .clone()
    }

    /// The entry for `ty`, whose body is not lowered yet. `site` is where it is used.
    pub fn name(&mut self, ty: TyId, direction: Direction, site: &Site) -> NamedId {
        let id = self.ids.get(&(ty, direction)).copied().unwrap_or_else(|| {
            let named = self.blank(ty, site);
            self.named.push(named);
            self.states.push(State {
                ty,
                direction,
                is_lowered: false,
            });
            self.ids
                .insert((ty, direction), NamedId(self.named.len() - 1));
            NamedId(self.named.len() - 1)
        });
        if let Some(user) = self.open.last() {
            self.named[user.0].depends.push(id);
        }
        id
    }

    /// Lowers the body of `id`, unless that is done. False if it is being lowered now.
    pub fn complete(&mut self, id: NamedId) -> bool {
        if self.open.contains(&id) || self.open.len() > MAX_NESTING {
            return false;
        }
        if !std::mem::replace(&mut self.states[id.0].is_lowered, true) {
            let outer_parts = std::mem::take(&mut self.parts);
            self.open.push(id);
            let body = self
                .body(self.states[id.0].ty)
                .unwrap_or_else(|error| self.invalid(error));
            self.named[id.0].body = body;
            self.open.pop();
            self.parts = outer_parts;
        }
        true
    }

    pub fn direction_of(&self, id: NamedId) -> Direction {
        self.states[id.0].direction
    }

    fn direction(&self) -> Direction {
        self.open
            .last()
            .map_or(Direction::Input, |id| self.direction_of(*id))
    }

    fn current(&mut self) -> &mut Named {
        let id = self
            .open
            .last()
            .expect("shapes are made only while a named type is open");
        &mut self.named[id.0]
    }

    /// Records an error against the type being lowered, which goes on so that its other errors are found too.
    fn invalid(&mut self, error: Diagnostic) -> Shape {
        self.current().errors.push(error);
        Kind::Invalid.into()
    }

    /// `shape` with named types replaced by their bodies, until its kind shows.
    fn peel(&mut self, shape: &Shape, site: &Site) -> Result<Shape> {
        let mut shape = shape.clone();
        for _ in 0..=MAX_NESTING {
            let Kind::Named(id) = shape.kind else {
                return Ok(shape);
            };
            if !self.complete(id) {
                break;
            }
            let inner = self.named[id.0].body.clone();
            shape = Shape {
                kind: inner.kind,
                description: shape.description.or(inner.description),
                addendum: shape.addendum.or(inner.addendum),
                keywords: [inner.keywords, shape.keywords].concat(),
                access: shape.access.map(|outer| {
                    inner
                        .access
                        .map_or(outer.clone(), |inner| format!("{outer}.{inner}").into())
                }),
                buffer: shape.buffer.or(inner.buffer),
                hazard: shape.hazard.or(inner.hazard),
                is_fallible: shape.is_fallible || inner.is_fallible,
            };
        }
        Err(Diagnostic::at(
            site,
            format!("this type is merged into itself, or through more than {MAX_NESTING} others"),
        ))
    }
}
