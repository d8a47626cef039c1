//! Types as written, resolved to types as meant: names followed, aliases expanded, arguments filled in.

use super::Lowerer;
use super::constants::Constant;
use crate::declaration::segments;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::known;
use crate::package::Replacement;
use crate::source::{DefId, ItemKind, ModuleId, Res, Space, is_mark, unraw};
use serde_json::Value;
use std::collections::HashMap;
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{GenericArgument, GenericParam, PathArguments, Type};

const MAX_EXPANSIONS: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TyId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ty {
    Def(DefId, Vec<TyId>),
    Foreign(Rc<str>, Vec<TyId>),
    /// Made by a macro, or not declared at all.
    Unseen(Rc<str>),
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
    Invalid(usize),
}

#[derive(Default)]
pub struct Types {
    table: Vec<Ty>,
    ids: HashMap<Ty, TyId>,
    pub errors: Vec<Diagnostic>,
    aliases: HashMap<(DefId, Vec<TyId>), TyId>,
    pub depth: usize,
}

impl Types {
    pub fn intern(&mut self, ty: Ty) -> TyId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.table.push(ty.clone());
            TyId(self.table.len() - 1)
        })
    }

    pub fn get(&self, id: TyId) -> &Ty {
        &self.table[id.0]
    }

    /// The path and the arguments of a foreign type.
    pub fn foreign(&self, id: TyId) -> Option<(&str, &[TyId])> {
        if let Ty::Foreign(path, arguments) = self.get(id) {
            Some((path, arguments))
        } else {
            None
        }
    }
}

/// Where a type is written.
#[derive(Clone)]
pub struct Scope {
    pub module: ModuleId,
    pub near: Site,
    pub parameters: Vec<(String, TyId)>,
    pub this: Option<TyId>,
}

impl Scope {
    pub fn new(module: ModuleId, near: &Site) -> Self {
        Scope {
            module,
            near: near.clone(),
            parameters: Vec::new(),
            this: None,
        }
    }

    pub fn parameter(&self, name: &str) -> Option<TyId> {
        let named = self
            .parameters
            .iter()
            .find(|(parameter, _)| parameter == name)
            .map(|(_, ty)| *ty);
        if name == "Self" { self.this } else { named }
    }

    pub fn error(&self, at: &impl Spanned, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(&self.near.at(at.span()), message)
    }
}

const SAY_WITH: &str = "name a type with the same JSON: `#[jsonschema(with = \"String\")]`";

impl Lowerer<'_> {
    pub fn resolve(&mut self, ty: &Type, scope: &Scope) -> TyId {
        self.types.depth += 1;
        let resolved = match self.types.depth {
            ..=MAX_EXPANSIONS => self.try_resolve(ty, scope),
            _ => Err(scope.error(
                ty,
                "this type is defined by itself, or through too many others",
            )),
        };
        self.types.depth -= 1;
        resolved.unwrap_or_else(|error| self.defer(error))
    }

    fn defer(&mut self, error: Diagnostic) -> TyId {
        self.types.errors.push(error);
        self.types.intern(Ty::Invalid(self.types.errors.len() - 1))
    }

    fn try_resolve(&mut self, ty: &Type, scope: &Scope) -> Result<TyId> {
        let resolved = match ty {
            Type::Path(path) if path.qself.is_none() => {
                return self.resolve_path(&path.path, scope);
            }
            Type::Paren(inner) => return self.try_resolve(&inner.elem, scope),
            Type::Group(inner) => return self.try_resolve(&inner.elem, scope),
            Type::Reference(inner) => Ty::Reference(self.resolve(&inner.elem, scope)),
            Type::Slice(inner) => Ty::Slice(self.resolve(&inner.elem, scope)),
            Type::Array(array) => Ty::Array(
                self.resolve(&array.elem, scope),
                self.resolve_const(&array.len, scope),
            ),
            Type::Tuple(tuple) => Ty::Tuple(
                tuple
                    .elems
                    .iter()
                    .map(|item| self.resolve(item, scope))
                    .collect(),
            ),
            // In the `types` setting, `_` is the first argument of the type that is replaced.
            Type::Infer(_) => {
                return Ok(scope
                    .parameter("_")
                    .unwrap_or_else(|| self.types.intern(Ty::Infer)));
            }
            Type::TraitObject(object) => {
                let traits = object.bounds.iter().filter_map(|bound| {
                    if let syn::TypeParamBound::Trait(bound) = bound {
                        Some(bound)
                    } else {
                        None
                    }
                });
                let mut found = traits.map(|bound| {
                    self.program
                        .resolve(scope.module, &segments(&bound.path), Space::Type)
                });
                let def = found.find_map(|res| {
                    if let Res::Def(def) = res {
                        Some(def)
                    } else {
                        None
                    }
                });
                Ty::Dyn(def.ok_or_else(|| {
                    scope
                        .error(ty, "cannot see this trait's source")
                        .help(SAY_WITH)
                })?)
            }
            _ => {
                return Err(scope
                    .error(ty, "cannot tell the JSON of this type from source")
                    .help(SAY_WITH));
            }
        };
        Ok(self.types.intern(resolved))
    }

    fn resolve_const(&mut self, value: &syn::Expr, scope: &Scope) -> TyId {
        match self.evaluate(value, scope) {
            Ok(Constant::Int(int)) => self.types.intern(Ty::Const(int)),
            Ok(_) => self.defer(scope.error(value, "expected an integer")),
            Err(error) => self.defer(error.help(SAY_WITH)),
        }
    }

    pub(super) fn resolve_path(&mut self, path: &syn::Path, scope: &Scope) -> Result<TyId> {
        let words = segments(path);
        let associated = || {
            scope
                .error(path, "associated types are not followed")
                .help(SAY_WITH)
        };
        if let Some(parameter) = scope.parameter(&words[0]) {
            return if words.len() == 1 {
                Ok(parameter)
            } else {
                Err(associated())
            };
        }
        let arguments =
            self.resolve_arguments(path.segments.last().map(|last| &last.arguments), scope);
        let resolved = match self.program.resolve(scope.module, &words, Space::Type) {
            Res::Def(def) => {
                return self.instantiate(def, arguments, || scope.near.at(path.span()));
            }
            Res::Foreign(path) => Ty::Foreign(known::canonical(&path).into(), arguments.clone()),
            // A const argument looks like a type.
            Res::Unseen(_)
                if matches!(
                    self.program.resolve(scope.module, &words, Space::Value),
                    Res::Def(_)
                ) =>
            {
                return Ok(self.resolve_const(&syn::parse_quote!(#path), scope));
            }
            Res::Unseen(path) => Ty::Unseen(path.into()),
            Res::Member(..) => return Err(associated()),
            Res::Module(_) => return Err(scope.error(path, "this is a module, not a type")),
            Res::Ambiguous(sites) => return Err(ambiguous(&scope.near.at(path.span()), &sites)),
        };
        if let Ty::Foreign(path, _) | Ty::Unseen(path) = &resolved
            && let Some(replaced) = self.replaced(path, &arguments, scope.module)
        {
            return Ok(replaced);
        }
        Ok(self.types.intern(resolved))
    }

    pub(super) fn resolve_arguments(
        &mut self,
        arguments: Option<&PathArguments>,
        scope: &Scope,
    ) -> Vec<TyId> {
        let Some(PathArguments::AngleBracketed(arguments)) = arguments else {
            return Vec::new();
        };
        let resolve = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(self.resolve(ty, scope)),
            GenericArgument::Const(value) => Some(self.resolve_const(value, scope)),
            _ => None,
        };
        arguments.args.iter().filter_map(resolve).collect()
    }

    /// What the `types` setting puts in the place of the type at `path`.
    pub(super) fn replaced(
        &mut self,
        path: &str,
        arguments: &[TyId],
        module: ModuleId,
    ) -> Option<TyId> {
        let (replacement, mut scope) = self.replacement(path, module)?;
        scope
            .parameters
            .extend(arguments.first().map(|first| ("_".to_owned(), *first)));
        scope.parameters.extend(
            arguments
                .iter()
                .zip(1..)
                .map(|(argument, number)| (format!("_{number}"), *argument)),
        );
        match replacement {
            Replacement::AsDeclared => None,
            Replacement::Type(ty) => Some(self.resolve(&ty, &scope)),
            Replacement::Schema(schema) => Some(self.types.intern(Ty::Given(Rc::new(schema)))),
        }
    }

    /// The type that a struct, an enum or an alias is with these arguments.
    pub fn instantiate(
        &mut self,
        def: DefId,
        arguments: Vec<TyId>,
        used_at: impl Fn() -> Site,
    ) -> Result<TyId> {
        let (item, module) = (
            Rc::clone(&self.program.def(def).item),
            self.program.def(def).module,
        );
        match item.kind {
            ItemKind::Data => {
                // Only a type with parameters can have defaults to fill in, so no other is parsed yet.
                if !item.tokens.iter().any(|token| is_mark(token, '<')) {
                    return Ok(self.types.intern(Ty::Def(def, arguments)));
                }
                let declaration = self.declaration(def)?;
                let scope = self.bind(
                    &declaration.generics,
                    &arguments,
                    Scope::new(module, &item.site),
                    used_at,
                )?;
                Ok(self.types.intern(Ty::Def(
                    def,
                    scope.parameters.into_iter().map(|(_, ty)| ty).collect(),
                )))
            }
            ItemKind::Alias => {
                let key = (def, arguments);
                if let Some(ty) = self.types.aliases.get(&key) {
                    return Ok(*ty);
                }
                let ty = match self.replaced(&self.program.path_of(def), &key.1, module) {
                    Some(ty) => ty,
                    None => {
                        let alias: syn::ItemType = item.parse()?;
                        let scope = self.bind(
                            &alias.generics,
                            &key.1,
                            Scope::new(module, &item.site),
                            used_at,
                        )?;
                        self.resolve(&alias.ty, &scope)
                    }
                };
                self.types.aliases.insert(key, ty);
                Ok(ty)
            }
            _ => Ok(self.types.intern(Ty::Dyn(def))),
        }
    }

    /// `scope` with a value for each parameter of `generics`.
    pub(super) fn bind(
        &mut self,
        generics: &syn::Generics,
        arguments: &[TyId],
        mut scope: Scope,
        used_at: impl Fn() -> Site,
    ) -> Result<Scope> {
        let mut arguments = arguments.iter().copied();
        for parameter in &generics.params {
            let (name, value) = match parameter {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Type(ty) => (
                    &ty.ident,
                    arguments
                        .next()
                        .or_else(|| Some(self.resolve(&ty.default.as_ref()?.1, &scope))),
                ),
                GenericParam::Const(int) => (
                    &int.ident,
                    arguments
                        .next()
                        .or_else(|| Some(self.resolve_const(&int.default.as_ref()?.1, &scope))),
                ),
            };
            let missing = || {
                Diagnostic::at(
                    &used_at(),
                    format!("this type needs an argument for `{name}`"),
                )
            };
            scope
                .parameters
                .push((unraw(name), value.ok_or_else(missing)?));
        }
        Ok(scope)
    }

    /// A type that is asked for by name, and what to call its schema. An alias gives its own name.
    pub fn resolve_root(&mut self, written: &Type, scope: &Scope) -> Option<(TyId, String)> {
        let ty = self.resolve(written, scope);
        let mut name = String::new();
        if let Type::Path(path) = written
            && let Res::Def(def) =
                self.program
                    .resolve(scope.module, &segments(&path.path), Space::Type)
            && matches!(self.program.def(def).item.kind, ItemKind::Alias)
        {
            name.clone_from(&self.program.def(def).item.name);
            for argument in
                self.resolve_arguments(path.path.segments.last().map(|last| &last.arguments), scope)
            {
                name.push('_');
                self.spell(argument, &mut name);
            }
        } else if matches!(self.types.get(ty), Ty::Unseen(_)) {
            return None;
        } else {
            self.spell(ty, &mut name);
        }
        Some((ty, name))
    }

    /// A name for files and `$defs`: `Page_User` for `Page<User>`.
    pub(super) fn spell(&mut self, ty: TyId, name: &mut String) {
        let (head, arguments) = match self.types.get(ty).clone() {
            Ty::Def(def, arguments) => {
                let given = self
                    .declaration(def)
                    .ok()
                    .and_then(|declaration| Some(declaration.attributes.name.as_ref()?.value()));
                (
                    given.unwrap_or_else(|| self.program.def(def).item.name.clone()),
                    arguments,
                )
            }
            Ty::Dyn(def) => (self.program.def(def).item.name.clone(), Vec::new()),
            Ty::Foreign(path, arguments) => (
                path.rsplit("::").next().unwrap_or_default().to_owned(),
                arguments,
            ),
            Ty::Tuple(items) => ("Tuple".to_owned(), items),
            Ty::Array(item, length) => ("Array".to_owned(), vec![item, length]),
            Ty::Slice(item) => ("Slice".to_owned(), vec![item]),
            Ty::Reference(inner) | Ty::Adapted(_, inner) => return self.spell(inner, name),
            Ty::Const(int) => (int.to_string(), Vec::new()),
            Ty::Unseen(_) | Ty::Infer | Ty::Given(_) | Ty::Invalid(_) => {
                ("Value".to_owned(), Vec::new())
            }
        };
        *name += &head;
        for argument in arguments {
            if name.len() < 80 {
                name.push('_');
                self.spell(argument, name);
            }
        }
    }
}

pub(super) fn ambiguous(site: &Site, candidates: &[Site; 2]) -> Diagnostic {
    Diagnostic::at(site, "this name has two meanings")
        .related(&candidates[0], "it could be this")
        .related(&candidates[1], "or this")
        .note("committed schemas describe all features at once, and one run serves builds with and without `cfg(test)`")
        .help("if features choose between them, list those to describe: `features = [\"…\"]` under [package.metadata.jsonschema]")
}
