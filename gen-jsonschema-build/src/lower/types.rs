//! Resolves a type as it is written to the type that is meant.

use super::constants::Constant;
use super::overrides::needs_line;
use super::{Lowerer, Scope, Ty, TyId, known};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::source::{DefId, ItemKind, Reach, Res, Space};
use crate::tokens::{is_punct, segments_of, unraw};
use syn::parse::Parse;
use syn::{GenericArgument, GenericParam, PathArguments, PathSegment, Type};

const MAX_EXPANSIONS: usize = 400;
const SAY_WITH: &str = "name a type with the same JSON: `#[jsonschema(with = \"String\")]`";

impl Lowerer<'_, '_> {
    pub(super) fn resolve(&mut self, ty: &Type, scope: &Scope) -> TyId {
        self.types.depth += 1;
        let resolved = match self.types.depth {
            ..=MAX_EXPANSIONS => self.try_resolve(ty, scope),
            _ => Err(scope.error(
                ty,
                "this type is defined by itself, or through too many others",
            )),
        };
        self.types.depth -= 1;
        resolved.unwrap_or_else(|error| self.types.invalid(error))
    }

    fn try_resolve(&mut self, ty: &Type, scope: &Scope) -> Result<TyId> {
        let resolved = match ty {
            Type::Path(path) if path.qself.is_none() => {
                return self.resolve_path(&path.path, scope);
            }
            Type::Paren(inner) => return self.try_resolve(&inner.elem, scope),
            Type::Group(inner) => return self.try_resolve(&inner.elem, scope),
            Type::Macro(call) => {
                let expanded = self
                    .expand(&call.mac, scope)
                    .map_err(|error| error.help(SAY_WITH))?;
                return Ok(self.resolve(&expanded, scope));
            }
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
            Type::Infer(_) => match scope.parameter("_") {
                Some(first) => return Ok(first),
                None => Ty::Infer,
            },
            Type::TraitObject(object) => match self.principal_trait(object, scope) {
                Some(def) => Ty::Dyn(def),
                None => {
                    return Err(scope
                        .error(ty, "cannot see this trait's source")
                        .help(SAY_WITH));
                }
            },
            _ => {
                return Err(scope
                    .error(ty, "cannot tell the JSON of this type from source")
                    .help(SAY_WITH));
            }
        };
        Ok(self.types.intern(resolved))
    }

    /// What a macro call in a type or an expression expands to.
    pub(super) fn expand<T: Parse>(&mut self, call: &syn::Macro, scope: &Scope) -> Result<T> {
        let (path, site) = (segments_of(&call.path), scope.site(&call.path));
        let tokens =
            self.program
                .expand_inline(scope.module, &scope.position, &path, &call.tokens, &site);
        let parsed = tokens.and_then(|tokens| {
            syn::parse2(tokens).map_err(|error| Diagnostic::from_syn(&site, &error))
        });
        parsed.map_err(|error| match error.cause() {
            Cause::Rustc => error.because(self.cause_of_mistake(scope)),
            _ => error,
        })
    }

    /// rustc reports a mistake better than we can, if it compiles the code and the user wrote it.
    pub(super) fn cause_of_mistake(&self, scope: &Scope) -> Cause {
        if scope.is_compiled && self.program.crate_of(scope.module).is_local {
            Cause::Rustc
        } else {
            Cause::Other
        }
    }

    fn principal_trait(&mut self, object: &syn::TypeTraitObject, scope: &Scope) -> Option<DefId> {
        for bound in &object.bounds {
            if let syn::TypeParamBound::Trait(bound) = bound
                && let Res::Def(def) = self.look_up(&segments_of(&bound.path), Space::Type, scope)
            {
                return Some(def);
            }
        }
        None
    }

    pub(super) fn look_up(&mut self, path: &[String], space: Space, scope: &Scope) -> Res {
        self.program
            .resolve(scope.module, path, space, Reach::Everywhere)
    }

    fn resolve_const(&mut self, value: &syn::Expr, scope: &Scope) -> TyId {
        match self.evaluate(value, known::integer("usize"), scope) {
            Ok(Constant::Int(int)) => self.types.intern(Ty::Const(int)),
            Ok(_) => self
                .types
                .invalid(scope.error(value, "expected an integer")),
            Err(error) => self.types.invalid(error.help(SAY_WITH)),
        }
    }

    pub(super) fn resolve_path(&mut self, path: &syn::Path, scope: &Scope) -> Result<TyId> {
        let segments = segments_of(path);
        let associated = || {
            scope
                .error(path, "associated types are not followed")
                .help(SAY_WITH)
        };
        if let Some(parameter) = scope.parameter(&segments[0]) {
            return if segments.len() == 1 {
                Ok(parameter)
            } else {
                Err(associated())
            };
        }
        let arguments = self.resolve_arguments(path.segments.last(), scope);
        // A line of the `types` setting spares us the source of the crate that it speaks of.
        if let Some(remote) = self.listed_remote_path(&segments, Space::Type, scope)
            && let Some(replaced) = self.replaced(&remote, &arguments, scope.module)
        {
            return Ok(replaced);
        }
        let res = self.look_up(&segments, Space::Type, scope);
        let known_as = match &res {
            Res::Def(def) => return self.instantiate(*def, arguments, || scope.site(path)),
            Res::Member(..) => return Err(associated()),
            Res::Ambiguous(sites) => return Err(ambiguous(&scope.site(path), sites)),
            Res::Module(_) | Res::Macro(_) | Res::Procedural(_) => {
                return Err(scope
                    .error(path, "this is not a type")
                    .because(self.cause_of_mistake(scope)));
            }
            Res::Known(_) => self.path_of(&res),
            Res::Unknown(_) | Res::Undeclared(_) => {
                // A const argument looks like a type.
                if matches!(self.look_up(&segments, Space::Value, scope), Res::Def(_)) {
                    return Ok(self.resolve_const(&syn::parse_quote!(#path), scope));
                }
                self.path_of(&res)
            }
        };
        if let Some(replaced) = self.replaced(&known_as, &arguments, scope.module) {
            return Ok(replaced);
        }
        let resolved = match self.unseen(&res, path, scope) {
            Some(error) => Ty::Unknown {
                path: known_as.into(),
                error: self.types.add_error(error),
            },
            None => Ty::Known(known_as.into(), arguments),
        };
        Ok(self.types.intern(resolved))
    }

    /// The error for a path whose declaration cannot be seen, if that is so.
    pub(super) fn unseen(
        &self,
        res: &Res,
        written: &syn::Path,
        scope: &Scope,
    ) -> Option<Diagnostic> {
        let (error, path) = match res {
            Res::Unknown(unknown) => {
                let error = scope.error(
                    written,
                    format!("cannot see the declaration of `{}`", unknown.path),
                );
                (error.caused_by(&unknown.obstacle), &unknown.path)
            }
            Res::Undeclared(path) => {
                let error =
                    scope.error(written, format!("cannot find the declaration of `{path}`"));
                let note =
                    "if the name is right, a procedural macro makes it, and those are not run";
                (error.note(note).because(Cause::Rustc), path)
            }
            _ => return None,
        };
        let cause = if error.cause() == Cause::Rustc {
            self.cause_of_mistake(scope)
        } else {
            error.cause()
        };
        Some(needs_line(error.because(cause), path))
    }

    pub(super) fn resolve_arguments(
        &mut self,
        segment: Option<&PathSegment>,
        scope: &Scope,
    ) -> Vec<TyId> {
        let mut resolved = Vec::new();
        if let Some(PathArguments::AngleBracketed(arguments)) =
            segment.map(|segment| &segment.arguments)
        {
            for argument in &arguments.args {
                match argument {
                    GenericArgument::Type(ty) => resolved.push(self.resolve(ty, scope)),
                    GenericArgument::Const(value) => {
                        resolved.push(self.resolve_const(value, scope))
                    }
                    _ => {}
                }
            }
        }
        resolved
    }

    /// The type that a struct, an enum or an alias is with these arguments.
    pub(super) fn instantiate(
        &mut self,
        id: DefId,
        arguments: Vec<TyId>,
        used_at: impl Fn() -> Site,
    ) -> Result<TyId> {
        let def = self.program.def(id).clone();
        match def.item.kind {
            // Only a type with parameters can have defaults to fill in, so no other is parsed yet.
            ItemKind::Data if !def.item.tokens.iter().any(|token| is_punct(token, '<')) => {
                Ok(self.types.intern(Ty::Def(id, arguments)))
            }
            ItemKind::Data => {
                let declaration = self.declaration(id)?;
                let scope =
                    self.bind(&declaration.generics, &arguments, Scope::of(&def), used_at)?;
                let arguments = scope.parameters.into_iter().map(|(_, ty)| ty).collect();
                Ok(self.types.intern(Ty::Def(id, arguments)))
            }
            ItemKind::Alias => {
                if let Some(ty) = self.types.aliases.get(&(id, arguments.clone())) {
                    return Ok(*ty);
                }
                let ty = match self.replaced(&self.program.path_of(id), &arguments, def.module) {
                    Some(ty) => ty,
                    None => {
                        let alias: syn::ItemType = def.item.parse()?;
                        let scope =
                            self.bind(&alias.generics, &arguments, Scope::of(&def), used_at)?;
                        self.resolve(&alias.ty, &scope)
                    }
                };
                self.types.aliases.insert((id, arguments), ty);
                Ok(ty)
            }
            _ => Ok(self.types.intern(Ty::Dyn(id))),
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
        for parameter in &generics.params {
            let given = arguments.get(scope.parameters.len()).copied();
            let (name, value) = match parameter {
                GenericParam::Lifetime(_) => continue,
                GenericParam::Type(parameter) => match (given, &parameter.default) {
                    (None, Some((_, default))) => {
                        (&parameter.ident, Some(self.resolve(default, &scope)))
                    }
                    _ => (&parameter.ident, given),
                },
                GenericParam::Const(parameter) => match (given, &parameter.default) {
                    (None, Some((_, default))) => {
                        (&parameter.ident, Some(self.resolve_const(default, &scope)))
                    }
                    _ => (&parameter.ident, given),
                },
            };
            let Some(value) = value else {
                return Err(Diagnostic::at(
                    &used_at(),
                    format!("this type needs an argument for `{name}`"),
                ));
            };
            scope.parameters.push((unraw(name), value));
        }
        Ok(scope)
    }

    /// A name for files and `$defs`: `Page_User` for `Page<User>`.
    pub(super) fn spell(&mut self, ty: TyId, name: &mut String) {
        let (head, arguments) = match self.types.get(ty).clone() {
            Ty::Def(def, arguments) => {
                let declaration = self.declaration(def).ok();
                let given = declaration
                    .and_then(|declaration| Some(declaration.attributes.name.as_ref()?.value()));
                (
                    given.unwrap_or_else(|| self.program.def(def).item.name.clone()),
                    arguments,
                )
            }
            Ty::Dyn(def) => (self.program.def(def).item.name.clone(), Vec::new()),
            Ty::Known(path, arguments) => (
                path.rsplit("::").next().unwrap_or_default().to_owned(),
                arguments,
            ),
            Ty::Tuple(items) => ("Tuple".to_owned(), items),
            Ty::Array(item, length) => ("Array".to_owned(), vec![item, length]),
            Ty::Slice(item) => ("Slice".to_owned(), vec![item]),
            Ty::Reference(inner) | Ty::Adapted(_, inner) => return self.spell(inner, name),
            Ty::Const(int) => (int.to_string(), Vec::new()),
            Ty::Unknown { .. } | Ty::Infer | Ty::Given(_) | Ty::Invalid(_) => {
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

pub(super) fn ambiguous(site: &Site, meanings: &[Option<Site>; 2]) -> Diagnostic {
    let mut error = Diagnostic::at(site, "this name has two meanings");
    for (meaning, label) in meanings
        .iter()
        .flatten()
        .zip(["it could be this", "or this"])
    {
        error = error.related(meaning, label);
    }
    error
        .note("a `cfg` that cannot be decided chooses, or features that exclude each other")
        .note("committed schemas describe all features at once, unless the `features` setting lists some")
        .help("list those to describe: `features = [\"…\"]` under [package.metadata.jsonschema]")
}
