//! `#[jsonschema(enum_consts)]`: a newtype whose values are its associated constants.

use super::constants::without_last;
use super::enums::listing;
use super::{Lowerer, Scope, TyId};
use crate::declaration::{Container, Data, Declaration, Style, description_of};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Integer, Shape};
use serde_json::Value;
use syn::Expr;

impl Lowerer<'_, '_> {
    pub(super) fn enum_consts(
        &mut self,
        owner: TyId,
        declaration: &Declaration,
        scope: &Scope,
    ) -> Result<Shape> {
        let range = match &declaration.container {
            Some(Container {
                data: Data::Struct(fields),
                is_transparent,
                ..
            }) if fields.style == Style::Newtype || *is_transparent => {
                self.range_of(&fields.list[0].ty, scope)
            }
            _ => {
                let message = "`enum_consts` is for a newtype, such as `struct Level(u8);`";
                return Err(Diagnostic::at(&scope.near, message));
            }
        };
        let (mut values, mut docs) = (Vec::new(), Vec::new());
        for def in self.associated_constants(owner) {
            let def = def?;
            let constant: syn::ItemConst = def.item.parse()?;
            let scope = Scope {
                this: Some(owner),
                ..Scope::of(&def)
            };
            if self.resolve(&constant.ty, &scope) != owner {
                continue;
            }
            if self.program.holds(def.presence, def.module).is_none() {
                return Err(Diagnostic::at(
                    &scope.near,
                    "cannot tell whether this constant is compiled",
                ));
            }
            if let Some(value) = self.wrapped_value(&constant.expr, range, &scope)?
                && !values.contains(&value)
            {
                docs.push(description_of(
                    self.program.files,
                    &constant.attrs,
                    &scope.near,
                ));
                values.push(value);
            }
        }
        if values.is_empty() {
            let error =
                Diagnostic::at(&scope.near, "`enum_consts` found no constants of this type");
            return Err(error.help("declare them in its `impl`: `pub const LOW: Self = Self(1);`"));
        }
        let docs = listing(values.iter().zip(docs.iter().map(Option::as_deref)));
        Ok(Shape::one_of(values).with_addendum(&docs))
    }

    /// The literal in `Self(…)`, through `Cow::Borrowed(…)`. `None` for a second name of another constant.
    fn wrapped_value(
        &mut self,
        expr: &Expr,
        range: Option<Integer>,
        scope: &Scope,
    ) -> Result<Option<Value>> {
        if let Expr::Path(other) = expr
            && other.path.segments.len() > 1
            && self.resolve_path(&without_last(&other.path), scope).ok() == scope.this
        {
            return Ok(None);
        }
        let inner = match constructed(expr) {
            Some((constructor, inner))
                if self.resolve_path(constructor, scope).ok() == scope.this =>
            {
                inner
            }
            _ => {
                return Err(scope
                    .error(expr, "cannot evaluate this")
                    .help("write the constant as `Self(literal)`"));
            }
        };
        let is_borrowed = |path: &syn::Path| {
            path.segments
                .last()
                .is_some_and(|last| last.ident == "Borrowed")
        };
        let inner = match constructed(inner) {
            Some((constructor, borrowed)) if is_borrowed(constructor) => borrowed,
            _ => inner,
        };
        Ok(Some(self.evaluate(inner, range, scope)?.to_value()))
    }
}

/// The path and the value in `Path(value)` or `Path { field: value }`.
fn constructed(expr: &Expr) -> Option<(&syn::Path, &Expr)> {
    match expr {
        Expr::Group(inner) => constructed(&inner.expr),
        Expr::Call(call) if call.args.len() == 1 => match &*call.func {
            Expr::Path(function) => Some((&function.path, &call.args[0])),
            _ => None,
        },
        Expr::Struct(literal) if literal.fields.len() == 1 => {
            Some((&literal.path, &literal.fields[0].expr))
        }
        _ => None,
    }
}
