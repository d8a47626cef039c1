//! Types as they are meant: names followed, aliases expanded, and arguments filled in.

use crate::diagnostic::{Diagnostic, Site};
use crate::source::{Def, DefId, ModuleId, Position};
use serde_json::Value;
use std::collections::HashMap;
use std::rc::Rc;
use syn::spanned::Spanned;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TyId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ErrorId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ty {
    Def(DefId, Vec<TyId>),
    /// A primitive, or a type of std or of a known crate.
    Known(Rc<str>, Vec<TyId>),
    /// Its declaration cannot be seen.
    Unknown {
        path: Rc<str>,
        error: ErrorId,
    },
    Tuple(Vec<TyId>),
    Array(TyId, TyId),
    Slice(TyId),
    Reference(TyId),
    Dyn(DefId),
    Const(i128),
    /// `_`
    Infer,
    /// A serde_with adapter, and the type that it is applied to.
    Adapted(TyId, TyId),
    /// A schema from the `types` setting.
    Given(Rc<Value>),
    /// An error, to be reported only if the type's JSON matters. It does not in `PhantomData<T>`.
    Invalid(ErrorId),
}

#[derive(Default)]
pub struct Types {
    table: Vec<Ty>,
    /// How many parts each has when it is written out.
    sizes: Vec<usize>,
    ids: HashMap<Ty, TyId>,
    errors: Vec<Diagnostic>,
    error_ids: HashMap<String, ErrorId>,
    pub aliases: HashMap<(DefId, Vec<TyId>), TyId>,
    /// How many types and constants are being resolved, each for the sake of the one before.
    pub depth: usize,
}

impl Types {
    pub fn intern(&mut self, ty: Ty) -> TyId {
        if let Some(id) = self.ids.get(&ty) {
            return *id;
        }
        let parts = match &ty {
            Ty::Def(_, parts) | Ty::Known(_, parts) | Ty::Tuple(parts) => &parts[..],
            Ty::Array(part, _) | Ty::Slice(part) | Ty::Reference(part) | Ty::Adapted(_, part) => {
                &[*part]
            }
            _ => &[],
        };
        let size = parts
            .iter()
            .fold(1, |size, part| self.size(*part).saturating_add(size));
        let id = TyId(self.table.len());
        self.sizes.push(size);
        self.table.push(ty.clone());
        self.ids.insert(ty, id);
        id
    }

    pub fn get(&self, id: TyId) -> &Ty {
        &self.table[id.0]
    }

    pub fn size(&self, id: TyId) -> usize {
        self.sizes[id.0]
    }

    /// The path and the arguments of a known type.
    pub fn known(&self, id: TyId) -> Option<(&str, &[TyId])> {
        match self.get(id) {
            Ty::Known(path, arguments) => Some((path, arguments)),
            _ => None,
        }
    }

    /// The same error gets the same id, or else `List<Typo>` would be a new type each time it is met.
    pub fn add_error(&mut self, error: Diagnostic) -> ErrorId {
        let next = ErrorId(self.errors.len());
        let id = *self
            .error_ids
            .entry(format!("{:?}", error.key()))
            .or_insert(next);
        if id == next {
            self.errors.push(error);
        }
        id
    }

    pub fn error(&self, id: ErrorId) -> Diagnostic {
        self.errors[id.0].clone()
    }

    pub fn invalid(&mut self, error: Diagnostic) -> TyId {
        let error = self.add_error(error);
        self.intern(Ty::Invalid(error))
    }
}

/// Where a type or an expression is written.
#[derive(Clone)]
pub struct Scope {
    pub module: ModuleId,
    pub position: Position,
    pub near: Site,
    pub parameters: Vec<(String, TyId)>,
    pub this: Option<TyId>,
    /// False in the settings and in our own attributes, which rustc never resolves.
    pub is_compiled: bool,
}

impl Scope {
    pub fn of(def: &Def) -> Self {
        Scope {
            module: def.module,
            position: Rc::clone(&def.position),
            near: def.item.site.clone(),
            parameters: Vec::new(),
            this: None,
            is_compiled: true,
        }
    }

    /// As if written at the end of `root`.
    pub fn of_settings(root: ModuleId, site: &Site) -> Self {
        Scope {
            module: root,
            position: [u32::MAX].into(),
            near: site.clone(),
            parameters: Vec::new(),
            this: None,
            is_compiled: false,
        }
    }

    pub fn in_own_attribute(&self) -> Self {
        Scope {
            is_compiled: false,
            ..self.clone()
        }
    }

    pub fn parameter(&self, name: &str) -> Option<TyId> {
        if name == "Self" {
            return self.this;
        }
        let (_, ty) = self
            .parameters
            .iter()
            .find(|(parameter, _)| parameter == name)?;
        Some(*ty)
    }

    pub fn site(&self, at: &impl Spanned) -> Site {
        self.near.at(at.span())
    }

    pub fn error(&self, at: &impl Spanned, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.site(at), message)
    }
}
