//! From Rust types to the [`Model`]. A named type is lowered once, and keeps its own errors.

mod adapters;
mod constants;
mod constraints;
mod defaults;
mod delegation;
mod enum_consts;
mod enums;
mod explore;
mod fields;
mod flatten;
mod functions;
mod helpers;
mod impls;
mod interfaces;
mod known;
mod named;
mod overrides;
mod roots;
mod schema_with;
mod shapes;
mod ty;
mod types;
mod written;

pub use known::ITEMS as KNOWN_ITEMS;

use crate::declaration::{Declaration, Direction};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Kind, Model, Named, NamedId, Recovery, Root, Shape, Table};
use crate::source::{DefId, Program};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use ty::{Scope, Ty, TyId, Types};

/// How many named types may stand one inside another.
const MAX_NESTING: usize = 100;
/// Aliases and generics can double a type at each step without naming one. This many parts is past 8 MiB.
const MAX_PARTS: usize = 500_000;

pub struct Lowerer<'a, 'p> {
    pub program: &'a mut Program<'p>,
    table: Table,
    ids: HashMap<(TyId, Direction), NamedId>,
    /// The type of each entry whose body has not been lowered.
    pending: HashMap<NamedId, TyId>,
    /// The types being lowered. Flattening one needs another's body at once.
    open: Vec<NamedId>,
    /// How many parts the innermost of those has so far.
    parts: usize,
    types: Types,
    declarations: HashMap<DefId, Result<Rc<Declaration>>>,
    constants: constants::Memo,
    heights: explore::Heights,
    impls: impls::Impls,
    patterns: overrides::Patterns,
    /// The lines of the `types` setting that have matched something.
    pub used_lines: HashSet<String>,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    pub fn new(program: &'a mut Program<'p>) -> Self {
        Lowerer {
            program,
            table: Table::default(),
            ids: HashMap::new(),
            pending: HashMap::new(),
            open: Vec::new(),
            parts: 0,
            types: Types::default(),
            declarations: HashMap::new(),
            constants: HashMap::new(),
            heights: HashMap::new(),
            impls: HashMap::new(),
            patterns: HashMap::new(),
            used_lines: HashSet::new(),
        }
    }

    /// Ends lowering. Nothing changes after this.
    pub fn freeze(mut self, roots: Vec<Root>) -> Model {
        // These lie beyond a limit. A root can still reach one through a cycle that it shares.
        for id in self.pending.into_keys() {
            let named = &mut self.table[id];
            let message = format!("types nest more than {MAX_NESTING} deep, or grow without end");
            named.errors.push(Diagnostic::at(&named.site, message));
        }
        let (package, mut warnings) = (&self.program.package, Vec::new());
        for line in &package.settings.types {
            if !self.used_lines.contains(&line.pattern) {
                let message = format!("the `types` line for `{}` matches nothing", line.pattern);
                warnings.push(Diagnostic::at(&line.site, message));
            }
        }
        Model {
            warnings,
            package: Rc::clone(&self.program.package),
            types: self.table,
            roots,
        }
    }

    pub fn declaration(&mut self, def: DefId) -> Result<Rc<Declaration>> {
        self.note_input(self.program.def(def).item.name.clone());
        let read = || Declaration::read(self.program, def).map(Rc::new);
        self.declarations.entry(def).or_insert_with(read).clone()
    }

    fn note_input(&mut self, input: String) {
        if let Some(open) = self.open.last() {
            self.table[*open].inputs.push(input);
        }
    }

    /// The entry for `ty`, whose body is not lowered yet. `site` is where it is used.
    fn name(&mut self, ty: TyId, direction: Direction, site: &Site) -> NamedId {
        let id = match self.ids.get(&(ty, direction)) {
            Some(id) => *id,
            None => {
                let blank = self.blank(ty, direction, site);
                let id = self.table.push(blank);
                self.ids.insert((ty, direction), id);
                self.pending.insert(id, ty);
                id
            }
        };
        if let Some(user) = self.open.last() {
            self.table[*user].depends.push(id);
        }
        id
    }

    /// Lowers the body of `id`, unless that is done. False if it is being lowered now.
    fn complete(&mut self, id: NamedId) -> bool {
        if self.open.contains(&id) || self.open.len() > MAX_NESTING {
            return false;
        }
        if let Some(ty) = self.pending.remove(&id) {
            let outer_parts = std::mem::take(&mut self.parts);
            self.open.push(id);
            self.table[id].body = self.body(ty).unwrap_or_else(|error| self.invalid(error));
            self.open.pop();
            self.parts = outer_parts;
        }
        true
    }

    /// What `lower` gives, unless that or anything that it reaches has an error, which is then forgotten.
    fn attempt(&mut self, lower: impl FnOnce(&mut Self) -> Result<Shape>) -> Option<Shape> {
        let named = self.current();
        let (errors, depends) = (named.errors.len(), named.depends.len());
        let shape = lower(self).ok();
        let mut is_sound = self.current().errors.len() == errors;
        let (mut pending, mut seen) = (self.current().depends[depends..].to_vec(), HashSet::new());
        while let (Some(id), true) = (pending.pop(), is_sound) {
            if seen.insert(id) && seen.len() < MAX_PARTS && self.complete(id) {
                is_sound = self.table[id].errors.is_empty();
                pending.extend(&self.table[id].depends);
            }
        }
        let shape = shape.filter(|_| is_sound);
        if shape.is_none() {
            self.current().errors.truncate(errors);
            let named = self.current();
            named.abandoned.extend(named.depends.drain(depends..));
        }
        shape
    }

    /// Only the user's own code is worth a warning.
    fn warn(&mut self, warning: Diagnostic, scope: &Scope) {
        if self.program.is_own(scope.module) {
            self.current().warnings.push(warning);
        }
    }

    fn direction(&self) -> Direction {
        self.open
            .last()
            .map_or(Direction::Input, |id| self.table[*id].direction)
    }

    fn current(&mut self) -> &mut Named {
        let id = self
            .open
            .last()
            .expect("shapes are made only while a named type is open");
        &mut self.table[*id]
    }

    fn recovery(&mut self, recovery: Recovery) {
        if self.direction() == Direction::Input {
            self.current().recoveries.push(recovery);
        }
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
            let inner = self.table[id].body.clone();
            shape = Shape {
                kind: inner.kind,
                description: shape.description.or(inner.description),
                addendum: shape.addendum.or(inner.addendum),
                keywords: [inner.keywords, shape.keywords].concat(),
                equality: shape.equality.or(inner.equality),
                access: match (shape.access, inner.access) {
                    (Some(outer), Some(inner)) => Some(format!("{outer}.{inner}").into()),
                    (outer, _) => outer,
                },
                reading: shape.reading.around(inner.reading),
                unroll: inner.unroll,
            };
        }
        let message =
            format!("this type is merged into itself, or through more than {MAX_NESTING} others");
        Err(Diagnostic::at(site, message))
    }
}
