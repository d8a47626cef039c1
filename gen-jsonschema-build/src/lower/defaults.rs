//! The JSON of a field's default, where source gives it as a literal, a constant or a unit variant.

use super::constants::without_last;
use super::fields::Parent;
use super::functions::is_variable;
use super::known::{self, Known, Scalar};
use super::{Lowerer, Scope, Ty, TyId};
use crate::declaration::{Data, Direction, Field, FieldDefault, Flavor, Style, Tagging, Variant};
use crate::source::Trait;
use crate::tokens::segments_of;
use serde_json::{Value, json};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

/// How many calls and constructors may lead to a value.
const MAX_DEPTH: usize = 32;

impl Lowerer<'_, '_> {
    pub(super) fn default_of(&mut self, field: &Field, parent: Parent) -> Option<Value> {
        if field.attributes.default.is_some() {
            return field.attributes.default.clone();
        }
        // A field that is also written by a helper may have JSON unlike its type's, so its default cannot be spelt.
        // A helper that only reads is there to accept more forms, and the type's own is among them.
        let is_respelt =
            field.helper[Direction::Output].is_some() || field.adapter[Direction::Input].is_some();
        if is_respelt || field.attributes.replace_schema() {
            return None;
        }
        let (scope, container) = (parent.scope, parent.container);
        let ty = self.resolve(&field.ty, scope);
        let whole = match (
            &field.default_fn,
            field.default,
            &container.default_fn,
            container.default,
        ) {
            (Some(function), ..) => return self.value_of_call(function, ty, scope),
            (_, FieldDefault::Trait, ..) => return self.default_of_type(ty),
            (_, _, Some(function), _) => self.function_at(function, scope)?,
            (_, _, _, FieldDefault::None) => return None,
            _ if parent.declaration.derives.default => return self.default_of_type(ty),
            _ => self.trait_method(scope.this?, Trait::Default)?,
        };
        let Expr::Struct(value) = whole.only_expression()? else {
            return None;
        };
        let is_wanted = |given: &&syn::FieldValue| matches!(&given.member, syn::Member::Named(name) if *name == field.member);
        self.value_of(&value.fields.iter().find(is_wanted)?.expr, ty, &whole.scope)
    }

    fn default_of_type(&mut self, ty: TyId) -> Option<Value> {
        let Some((path, _)) = self.types.known(ty) else {
            return match self.trait_method(ty, Trait::Default) {
                Some(function) => self.value_of(function.only_expression()?, ty, &function.scope),
                None => self.unit_variant(ty, |variant| variant.is_default),
            };
        };
        Some(match (known::scalar(path), known::lookup(path)) {
            (Some(Scalar::Bool), _) => json!(false),
            (Some(Scalar::Integer), _) => json!(0),
            (Some(Scalar::Float), _) => json!(0.0),
            (Some(Scalar::String), _) => json!(""),
            (_, Some(Known::Option)) => Value::Null,
            (_, Some(Known::List | Known::Set)) => json!([]),
            (_, Some(Known::Map | Known::JsonMap)) => json!({}),
            _ => return None,
        })
    }

    fn value_of_call(&mut self, path: &syn::Path, ty: TyId, scope: &Scope) -> Option<Value> {
        match &*segments_of(path).pop()? {
            "default" => self.default_of_type(ty),
            "new" if self.types.known(ty).is_some() && path.segments.len() > 1 => {
                self.default_of_type(ty)
            }
            _ => {
                let function = self.function_at(path, scope)?;
                self.value_of(function.only_expression()?, ty, &function.scope)
            }
        }
    }

    fn value_of(&mut self, expr: &Expr, ty: TyId, scope: &Scope) -> Option<Value> {
        if self.types.depth > MAX_DEPTH {
            return None;
        }
        self.types.depth += 1;
        let value = self.try_value_of(expr, ty, scope);
        self.types.depth -= 1;
        value
    }

    fn try_value_of(&mut self, expr: &Expr, ty: TyId, scope: &Scope) -> Option<Value> {
        let Some((path, _)) = self.types.known(ty) else {
            return match expr {
                Expr::Call(call) if call.args.is_empty() => {
                    self.value_of_call(path_of(&call.func)?, ty, scope)
                }
                _ => {
                    let path = path_of(expr)?;
                    let name = segments_of(path).pop()?;
                    (self.resolve_path(&without_last(path), scope).ok()? == ty).then_some(())?;
                    self.unit_variant(ty, |variant| variant.ident == name)
                }
            };
        };
        let (range, scalar) = (known::integer(path), known::scalar(path));
        let is_text = matches!(scalar, Some(Scalar::String | Scalar::Path));
        match expr {
            _ if is_variable(expr, "None") => Some(Value::Null),
            Expr::Call(call) => match (call.args.first(), &segments_of(path_of(&call.func)?)[..]) {
                (None, _) => self.value_of_call(path_of(&call.func)?, ty, scope),
                (Some(inner), [some]) if some == "Some" => {
                    self.value_of(inner, self.option_of(ty)?, scope)
                }
                (Some(text), [.., _, from]) if is_text && from == "from" => {
                    self.value_of(text, ty, scope)
                }
                _ => None,
            },
            Expr::MethodCall(call)
                if is_text
                    && ["to_string", "to_owned", "into"]
                        .iter()
                        .any(|name| call.method == name) =>
            {
                self.value_of(&call.receiver, ty, scope)
                    .filter(Value::is_string)
            }
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let items = call
                    .mac
                    .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
                    .ok()?;
                let item = self.inside(ty, 0)?;
                items
                    .iter()
                    .map(|value| self.value_of(value, item, scope))
                    .collect()
            }
            _ if scalar.is_some() => Some(self.evaluate(expr, range, scope).ok()?.to_value()),
            _ => None,
        }
    }

    /// The string that stands for a variant of an enum with serde's plain derive.
    fn unit_variant(&mut self, ty: TyId, is_wanted: impl Fn(&Variant) -> bool) -> Option<Value> {
        let Ty::Def(def, _) = *self.types.get(ty) else {
            return None;
        };
        let declaration = self.declaration(def).ok()?;
        let container = declaration.container.as_ref()?;
        let (Data::Enum(variants), Tagging::External, None, Some(Flavor::Serde)) = (
            &container.data,
            &container.tagging,
            &container.proxy[Direction::Input],
            declaration.derives.deserialize,
        ) else {
            return None;
        };
        let variant = variants.iter().find(|variant| is_wanted(variant))?;
        let is_plain = variant.fields.style == Style::Unit
            && !variant.is_untagged
            && !variant.is_skipped[Direction::Input];
        is_plain.then(|| variant.name[Direction::Input].as_str().into())
    }
}

fn path_of(expr: &Expr) -> Option<&syn::Path> {
    match expr {
        Expr::Path(path) if path.qself.is_none() => Some(&path.path),
        _ => None,
    }
}
