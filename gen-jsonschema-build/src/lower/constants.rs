//! Evaluates the constant expressions that a schema can depend on: lengths, discriminants, bounds, enum values.

use super::types::{Ty, ambiguous};
use super::{Lowerer, Scope};
use crate::declaration::{description_of, segments};
use crate::diagnostic::{Diagnostic, Result};
use crate::known;
use crate::shape::{Literals, Shape};
use crate::source::{Def, DefId, Item, ItemKind, Res, Space, Truth, words};
use serde_json::Value;
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lit, UnOp};

#[derive(Clone)]
pub enum Constant {
    Int(i128),
    Float(f64),
    Text(String),
    Bool(bool),
}

impl Constant {
    pub fn to_value(&self) -> Value {
        match self {
            Constant::Int(int) => {
                serde_json::Number::from_i128(*int).map_or((*int as f64).into(), Value::Number)
            }
            Constant::Float(float) => (*float).into(),
            Constant::Text(text) => text.as_str().into(),
            Constant::Bool(bool) => (*bool).into(),
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr, scope: &Scope) -> Result<Constant> {
        self.types.depth += 1;
        let value = if self.types.depth < 200 {
            self.try_evaluate(expr, scope)
        } else {
            Ok(None)
        };
        self.types.depth -= 1;
        value?.ok_or_else(|| {
            scope
                .error(expr, "cannot evaluate this")
                .note("literals, constants and integer arithmetic are understood")
        })
    }

    fn try_evaluate(&mut self, expr: &Expr, scope: &Scope) -> Result<Option<Constant>> {
        Ok(match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(int) => int.base10_parse().ok().map(Constant::Int),
                Lit::Byte(byte) => Some(Constant::Int(byte.value().into())),
                Lit::Float(float) => float
                    .base10_parse()
                    .ok()
                    .filter(|float: &f64| float.is_finite())
                    .map(Constant::Float),
                Lit::Str(text) => Some(Constant::Text(text.value())),
                Lit::Char(char) => Some(Constant::Text(char.value().into())),
                Lit::Bool(bool) => Some(Constant::Bool(bool.value)),
                _ => None,
            },
            Expr::Paren(inner) => Some(self.evaluate(&inner.expr, scope)?),
            Expr::Group(inner) => Some(self.evaluate(&inner.expr, scope)?),
            Expr::Block(block) => match &block.block.stmts[..] {
                [syn::Stmt::Expr(inner, None)] => Some(self.evaluate(inner, scope)?),
                _ => None,
            },
            Expr::Cast(cast) => {
                let target = self.resolve(&cast.ty, scope);
                let range = self
                    .types
                    .foreign(target)
                    .and_then(|(name, _)| known::integer(name));
                let keeps_value = |value: &Constant| matches!((value, range), (Constant::Int(int), Some(range)) if (range.min..=range.max).contains(int));
                Some(self.evaluate(&cast.expr, scope)?).filter(keeps_value)
            }
            Expr::Unary(unary) => match (unary.op, self.evaluate(&unary.expr, scope)?) {
                (UnOp::Neg(_), Constant::Int(int)) => int.checked_neg().map(Constant::Int),
                (UnOp::Neg(_), Constant::Float(float)) => Some(Constant::Float(-float)),
                _ => None,
            },
            Expr::Binary(binary) => match (
                self.evaluate(&binary.left, scope)?,
                self.evaluate(&binary.right, scope)?,
            ) {
                (Constant::Int(left), Constant::Int(right)) => {
                    arithmetic(left, binary.op, right).map(Constant::Int)
                }
                _ => None,
            },
            Expr::Path(path) if path.qself.is_none() => self.constant_at(&path.path, scope)?,
            _ => None,
        })
    }

    fn constant_at(&mut self, path: &syn::Path, scope: &Scope) -> Result<Option<Constant>> {
        let words = segments(path);
        let res = match (
            scope.parameter(&words[0]).map(|ty| self.types.get(ty)),
            &words[1..],
        ) {
            (Some(Ty::Const(int)), []) => return Ok(Some(Constant::Int(*int))),
            (Some(Ty::Def(def, _)), [member]) => Res::Member(*def, member.clone()),
            _ => self.program.resolve(scope.module, &words, Space::Value),
        };
        let constant = match res {
            Res::Def(def) => Some((self.program.def(def).clone(), None)),
            Res::Member(owner, name) => {
                let constant = self
                    .associated_constants(owner)
                    .into_iter()
                    .find(|constant| constant.item.name == name);
                constant.map(|constant| {
                    (
                        constant,
                        Some(self.types.intern(Ty::Def(owner, Vec::new()))),
                    )
                })
            }
            Res::Foreign(path) => {
                let (ty, end) = path
                    .trim_start_matches("std::")
                    .split_once("::")
                    .unwrap_or_default();
                let range = known::integer(ty).filter(|_| ty != "u128");
                return Ok(range
                    .and_then(|range| {
                        [("MIN", range.min), ("MAX", range.max)]
                            .into_iter()
                            .find(|(name, _)| *name == end)
                    })
                    .map(|(_, int)| Constant::Int(int)));
            }
            Res::Ambiguous(sites) => return Err(ambiguous(&scope.near.at(path.span()), &sites)),
            Res::Module(_) | Res::Unseen(_) => None,
        };
        let Some((Def { item, module, .. }, this)) =
            constant.filter(|(def, _)| matches!(def.item.kind, ItemKind::Const))
        else {
            return Ok(None);
        };
        let constant: syn::ItemConst = item.parse()?;
        self.evaluate(
            &constant.expr,
            &Scope {
                this,
                ..Scope::new(module, &item.site)
            },
        )
        .map(Some)
    }

    /// The `impl` blocks of `owner` whose kind `is_wanted`.
    pub(super) fn impls_of(&mut self, owner: DefId, is_wanted: fn(&ItemKind) -> bool) -> Vec<Def> {
        let mut impls: Vec<Def> = self
            .program
            .extras_beside(owner, &self.program.def(owner).item.name)
            .filter(|def| is_wanted(&def.item.kind))
            .cloned()
            .collect();
        impls.retain(|def| {
            matches!(self.program.resolve(def.module, &words(def.item.tokens.iter().cloned()), Space::Type), Res::Def(found) if found == owner)
        });
        impls
    }

    fn associated_constants(&mut self, owner: DefId) -> Vec<Def> {
        let mut constants = Vec::new();
        for block in self.impls_of(owner, |kind| matches!(kind, ItemKind::InherentImpl(_))) {
            let ItemKind::InherentImpl(items) = &block.item.kind else {
                continue;
            };
            let cfg = &self.program.crate_of(block.module).cfg;
            let def = |item: &Rc<Item>| Def {
                item: Rc::clone(item),
                presence: block.presence.and(cfg.presence(&item.attributes)),
                ..block.clone()
            };
            constants.extend(
                items
                    .iter()
                    .map(def)
                    .filter(|constant| constant.presence != Truth::NO),
            );
        }
        constants
    }

    /// The `enum` of a newtype's associated constants, each with its doc comment.
    pub(super) fn enum_consts(&mut self, owner: DefId, scope: &Scope) -> Result<Shape> {
        let (mut values, mut docs) = (Vec::new(), Vec::new());
        for Def {
            item,
            module,
            presence,
        } in self.associated_constants(owner)
        {
            if matches!(item.kind, ItemKind::MacroCall(_)) {
                return Err(Diagnostic::at(
                    &item.site,
                    "this macro may declare constants, and macros are not expanded",
                ));
            }
            let constant: syn::ItemConst = item.parse()?;
            let scope = Scope {
                this: scope.this,
                ..Scope::new(module, &item.site)
            };
            if Some(self.resolve(&constant.ty, &scope)) != scope.this
                || presence.is_test_only() && !self.program.def(owner).presence.is_test_only()
            {
                continue;
            }
            let value = self.wrapped_value(&constant.expr, &scope)?;
            if let Some(value) = value.filter(|value| !values.contains(value)) {
                docs.push((
                    value.clone(),
                    description_of(self.program.files, &constant.attrs, &item.site),
                ));
                values.push(value);
            }
        }
        if values.is_empty() {
            let error =
                Diagnostic::at(&scope.near, "`enum_consts` found no constants of this type");
            return Err(error.help("declare them in its `impl`: `pub const LOW: Self = Self(1);`"));
        }
        let shape = Shape::from(Literals {
            values,
            ..Literals::default()
        });
        Ok(shape.noting(&super::enums::listing(
            docs.iter().map(|(value, doc)| (value, doc.as_deref())),
        )))
    }

    /// The literal in `Self(…)`, through `Cow::Borrowed(…)`. `None` for a second name of another constant.
    fn wrapped_value(&mut self, expr: &Expr, scope: &Scope) -> Result<Option<Value>> {
        let constructed = |expr: &Expr, is_constructor: &mut dyn FnMut(&syn::Path) -> bool| {
            match expr {
                Expr::Call(call)
                    if call.args.len() == 1
                        && matches!(&*call.func, Expr::Path(function) if is_constructor(&function.path)) =>
                {
                    Some(call.args[0].clone())
                }
                Expr::Struct(literal)
                    if literal.fields.len() == 1 && is_constructor(&literal.path) =>
                {
                    Some(literal.fields[0].expr.clone())
                }
                _ => None,
            }
        };
        if let Expr::Path(other) = expr
            && let [owner, _] = other.path.segments.iter().collect::<Vec<_>>()[..]
            && self.resolve_path(&owner.ident.clone().into(), scope).ok() == scope.this
        {
            return Ok(None);
        }
        let Some(inner) = constructed(expr, &mut |path| {
            self.resolve_path(path, scope).ok() == scope.this
        }) else {
            return Err(scope
                .error(expr, "cannot evaluate this")
                .help("write the constant as `Self(literal)`"));
        };
        let borrowed = constructed(&inner, &mut |path| {
            path.segments
                .last()
                .is_some_and(|last| last.ident == "Borrowed")
        });
        Ok(Some(
            self.evaluate(&borrowed.unwrap_or(inner), scope)?.to_value(),
        ))
    }
}

fn arithmetic(left: i128, operator: BinOp, right: i128) -> Option<i128> {
    match operator {
        BinOp::Add(_) => left.checked_add(right),
        BinOp::Sub(_) => left.checked_sub(right),
        BinOp::Mul(_) => left.checked_mul(right),
        BinOp::Div(_) => left.checked_div(right),
        BinOp::Rem(_) => left.checked_rem(right),
        BinOp::Shl(_) => left.checked_mul(2i128.checked_pow(right.try_into().ok()?)?),
        BinOp::Shr(_) => left.checked_shr(right.try_into().ok()?),
        BinOp::BitOr(_) => Some(left | right),
        BinOp::BitAnd(_) => Some(left & right),
        BinOp::BitXor(_) => Some(left ^ right),
        _ => None,
    }
}
