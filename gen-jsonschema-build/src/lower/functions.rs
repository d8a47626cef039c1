//! Finds the functions that a schema can depend on, and the scope of their bodies.

use super::constants::without_last;
use super::{Lowerer, Scope, Ty, TyId};
use crate::source::{Def, ItemKind, Res, Space, Trait};
use crate::tokens::{mentions, segments_of, unraw};
use syn::{Expr, GenericArgument, PathArguments, Stmt, Type};

pub(super) struct Function {
    pub signature: syn::Signature,
    /// Without the items, which `scope` has.
    pub statements: Vec<Stmt>,
    pub scope: Scope,
}

impl Function {
    /// The name of the last parameter, which is the deserializer or the serializer.
    pub fn last_parameter(&self) -> Option<String> {
        let syn::FnArg::Typed(parameter) = self.signature.inputs.last()? else {
            return None;
        };
        match &*parameter.pat {
            syn::Pat::Ident(pattern) => Some(pattern.ident.to_string()),
            _ => None,
        }
    }

    /// The expression that is all of its body.
    pub fn only_expression(&self) -> Option<&Expr> {
        match &self.statements[..] {
            [Stmt::Expr(only, None)] => Some(only),
            _ => None,
        }
    }
}

impl Lowerer<'_, '_> {
    /// The free or associated function at `path`.
    pub(super) fn function_at(&mut self, path: &syn::Path, scope: &Scope) -> Option<Function> {
        let segments = segments_of(path);
        if scope.parameter(&segments[0]).is_none()
            && let Res::Def(id) = self.look_up(&segments, Space::Value, scope)
        {
            let def = self.program.def(id).clone();
            return self.function(def.item.parse().ok()?, &def, Scope::of(&def));
        }
        let owner = self.resolve_path(&without_last(path), scope).ok()?;
        let Ty::Def(id, _) = *self.types.get(owner) else {
            return None;
        };
        let mut found = Vec::new();
        for block in self.impls_of(id) {
            if let ItemKind::InherentImpl(items) = &block.item.kind {
                let items = items
                    .iter()
                    .filter(|item| Some(&item.name) == segments.last());
                found.extend(items.map(|item| (item.parse(), block.clone())));
            }
        }
        // Two of one name are told apart by `cfg`, which is not followed here.
        let [(function, block)] = <[_; 1]>::try_from(found).ok()?;
        self.function(
            function.ok()?,
            &block,
            Scope {
                this: Some(owner),
                ..Scope::of(&block)
            },
        )
    }

    /// The method of `ty`'s hand-written impl of `wanted`, if exactly one impl can apply.
    pub(super) fn trait_method(&mut self, ty: TyId, wanted: Trait) -> Option<Function> {
        let Ty::Def(id, _) = *self.types.get(ty) else {
            return None;
        };
        let (mut exact, mut generic) = (Vec::new(), Vec::new());
        for block in self.impls_of(id) {
            let ItemKind::TraitImpl(implemented, body) = &block.item.kind else {
                continue;
            };
            if *implemented != wanted
                || self.program.holds(block.presence, block.module) == Some(false)
            {
                continue;
            }
            let header: syn::ItemImpl = block.item.parse().ok()?;
            let mut scope = Scope {
                this: Some(ty),
                ..Scope::of(&block)
            };
            self.infer(&header.generics, &header.self_ty, ty, &mut scope);
            if self.resolve(&header.self_ty, &scope) == ty {
                let list = if scope.parameters.is_empty() {
                    &mut exact
                } else {
                    &mut generic
                };
                list.push((body.stream(), block.clone(), scope));
            }
        }
        let candidates = if exact.is_empty() { generic } else { exact };
        let [(body, block, scope)] = <[_; 1]>::try_from(candidates).ok()?;
        self.function(syn::parse2(body).ok()?, &block, scope)
    }

    fn function(&mut self, function: syn::ItemFn, def: &Def, mut scope: Scope) -> Option<Function> {
        let statements = function.block.stmts.into_iter();
        let (items, statements): (Vec<_>, Vec<_>) =
            statements.partition(|statement| matches!(statement, Stmt::Item(_)));
        if !items.is_empty() {
            // The items of a body are put in a child module of their own, where `super` would mean the wrong module.
            let items = quote::quote!(#(#items)*);
            if mentions(&items, "super")
                || statements
                    .iter()
                    .any(|statement| mentions(statement, "super"))
            {
                return None;
            }
            let position = [
                &def.position[..],
                &[crate::model::hash(&unraw(&function.sig.ident))],
            ]
            .concat();
            scope.module = self.program.block_module(
                &Def {
                    position: position.into(),
                    ..def.clone()
                },
                items,
            );
        }
        // rustc may infer what we cannot, so a name that leads nowhere here is no mistake of the user's.
        scope.is_compiled = false;
        Some(Function {
            signature: function.sig,
            statements,
            scope,
        })
    }

    /// Binds those of `generics` that make `written` the type `actual`.
    pub(super) fn infer(
        &mut self,
        generics: &syn::Generics,
        written: &Type,
        actual: TyId,
        scope: &mut Scope,
    ) {
        if let Type::Reference(inner) = written {
            return self.infer(generics, &inner.elem, actual, scope);
        }
        if let Type::Path(path) = written
            && let Some(parameter) = generics
                .type_params()
                .find(|parameter| path.path.is_ident(&parameter.ident))
        {
            return scope.parameters.push((unraw(&parameter.ident), actual));
        }
        if let Ty::Def(_, arguments) | Ty::Known(_, arguments) = self.types.get(actual).clone() {
            for (written, actual) in type_arguments(written).into_iter().zip(arguments) {
                self.infer(generics, written, actual, scope);
            }
        }
    }
}

pub(super) fn type_arguments(ty: &Type) -> Vec<&Type> {
    let last = match ty {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    };
    let Some(PathArguments::AngleBracketed(arguments)) = last.map(|last| &last.arguments) else {
        return Vec::new();
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

pub(super) fn is_variable(expr: &Expr, name: &str) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident(name))
}
