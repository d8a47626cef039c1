//! Evaluates the constant expressions that a schema can depend on: lengths, discriminants, bounds
//! and enum values.

use super::types::ambiguous;
use super::{Lowerer, Scope, Ty, TyId, known};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Integer;
use crate::source::{Def, Item, ItemKind, ModuleId, Res, Space};
use crate::tokens::{segments_of, unraw};
use serde_json::Value;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{BinOp, Expr, Lit, UnOp};

const MAX_DEPTH: usize = 200;

/// The value of each constant item. The item is held so that its address is not used again.
pub(super) type Memo = HashMap<(*const Item, ModuleId, Option<TyId>), (Rc<Item>, Result<Typed>)>;

#[derive(Clone)]
pub enum Constant {
    Int(i128),
    Float(f64),
    Text(String),
    Bool(bool),
}

/// An integer's type decides which bits a shift loses: `0xF0 << 1` is 224 as a `u8`.
#[derive(Clone)]
pub(super) struct Typed {
    value: Constant,
    range: Option<Integer>,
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

    fn typed(self, range: Option<Integer>) -> Typed {
        Typed { value: self, range }
    }
}

impl Lowerer<'_, '_> {
    /// `expected` is the range of the integer type that the place of `expr` demands.
    pub(super) fn evaluate(
        &mut self,
        expr: &Expr,
        expected: Option<Integer>,
        scope: &Scope,
    ) -> Result<Constant> {
        Ok(self.typed(expr, expected, scope)?.value)
    }

    /// The range of `ty`, if it is a primitive integer.
    pub(super) fn range_of(&mut self, ty: &syn::Type, scope: &Scope) -> Option<Integer> {
        let ty = self.resolve(ty, scope);
        self.types
            .known(ty)
            .and_then(|(name, _)| known::integer(name))
    }

    fn typed(&mut self, expr: &Expr, expected: Option<Integer>, scope: &Scope) -> Result<Typed> {
        if self.types.depth >= MAX_DEPTH {
            return Err(cannot_evaluate(expr, scope));
        }
        self.types.depth += 1;
        let value = self.try_evaluate(expr, expected, scope);
        self.types.depth -= 1;
        value?.ok_or_else(|| cannot_evaluate(expr, scope))
    }

    fn try_evaluate(
        &mut self,
        expr: &Expr,
        expected: Option<Integer>,
        scope: &Scope,
    ) -> Result<Option<Typed>> {
        Ok(match expr {
            Expr::Lit(literal) => literal_value(&literal.lit, expected),
            Expr::Paren(inner) => Some(self.typed(&inner.expr, expected, scope)?),
            Expr::Group(inner) => Some(self.typed(&inner.expr, expected, scope)?),
            Expr::Block(block) => match &block.block.stmts[..] {
                [syn::Stmt::Expr(inner, None)] => Some(self.typed(inner, expected, scope)?),
                _ => None,
            },
            Expr::Macro(call) => {
                let expanded = self.expand(&call.mac, scope)?;
                Some(self.typed(&expanded, expected, scope)?)
            }
            Expr::Cast(cast) => {
                let mut operand = self.typed(&cast.expr, None, scope)?;
                if operand.range.is_none() {
                    operand = self.typed(&cast.expr, known::integer("i32"), scope)?;
                }
                match (operand.value, self.range_of(&cast.ty, scope)) {
                    (Constant::Int(int), Some(range)) => {
                        wrapped(int, range).map(|int| Constant::Int(int).typed(Some(range)))
                    }
                    _ => None,
                }
            }
            Expr::Unary(unary) => {
                let Typed { value, range } = self.typed(&unary.expr, expected, scope)?;
                match (unary.op, value) {
                    (UnOp::Neg(_), Constant::Int(int)) => {
                        int.checked_neg().map(|int| Constant::Int(int).typed(range))
                    }
                    (UnOp::Neg(_), Constant::Float(float)) => {
                        Some(Constant::Float(-float).typed(None))
                    }
                    _ => None,
                }
            }
            Expr::Binary(binary) => self.binary(binary, expected, scope)?,
            Expr::Path(path) => self.constant_at(path, scope)?,
            _ => None,
        })
    }

    fn binary(
        &mut self,
        binary: &syn::ExprBinary,
        expected: Option<Integer>,
        scope: &Scope,
    ) -> Result<Option<Typed>> {
        let is_shift = matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_));
        let mut left = self.typed(&binary.left, expected, scope)?;
        let right = self.typed(
            &binary.right,
            if is_shift { None } else { left.range },
            scope,
        )?;
        if !is_shift && left.range.is_none() && right.range.is_some() {
            left = self.typed(&binary.left, right.range, scope)?;
        }
        let (Constant::Int(a), Constant::Int(b)) = (left.value, right.value) else {
            return Ok(None);
        };
        let result = match (arithmetic(a, binary.op, b), left.range) {
            (Some(int), Some(range)) if is_shift => wrapped(int, range),
            (result, _) => result,
        };
        Ok(result.map(|int| Constant::Int(int).typed(left.range)))
    }

    fn constant_at(&mut self, written: &syn::ExprPath, scope: &Scope) -> Result<Option<Typed>> {
        let (path, segments) = (&written.path, segments_of(&written.path));
        let Some(name) = path.segments.last().map(|last| unraw(&last.ident)) else {
            return Ok(None);
        };
        let parameter = scope.parameter(&segments[0]).map(|ty| self.types.get(ty));
        let owner = match (&written.qself, parameter) {
            (Some(qualified), _) if qualified.position == 0 => self.resolve(&qualified.ty, scope),
            (Some(_), _) => return Ok(None),
            (None, Some(Ty::Const(int))) => {
                return Ok(Some(Constant::Int(*int).typed(known::integer("usize"))));
            }
            (None, Some(_)) => self.resolve_path(&without_last(path), scope)?,
            (None, None) => match self.look_up(&segments, Space::Value, scope) {
                Res::Def(def) => return self.constant(&self.program.def(def).clone(), None),
                Res::Member(def, _) => self
                    .resolve_path(&without_last(path), scope)
                    .unwrap_or_else(|_| self.types.intern(Ty::Def(def, Vec::new()))),
                Res::Known(path) => {
                    let owner = path
                        .trim_start_matches("std::")
                        .trim_start_matches("primitive::");
                    return Ok(owner
                        .split_once("::")
                        .and_then(|(owner, _)| limit(owner, &name)));
                }
                Res::Ambiguous(sites) => return Err(ambiguous(&scope.site(path), &sites)),
                Res::Undeclared(_) => {
                    return Err(cannot_evaluate(&Expr::Path(written.clone()), scope)
                        .because(self.cause_of_mistake(scope)));
                }
                Res::Unknown(unknown) => {
                    return Err(scope
                        .error(path, "cannot evaluate this")
                        .caused_by(&unknown.obstacle));
                }
                _ => return Ok(None),
            },
        };
        if let Some((owner, _)) = self.types.known(owner) {
            return Ok(limit(owner, &name));
        }
        let mut constants = self.associated_constants(owner);
        constants.retain(|constant| {
            constant
                .as_ref()
                .is_ok_and(|constant| constant.item.name == name)
        });
        match &constants[..] {
            [Ok(only)] => self.constant(only, Some(owner)),
            _ => Ok(None),
        }
    }

    fn constant(&mut self, def: &Def, this: Option<TyId>) -> Result<Option<Typed>> {
        if !matches!(def.item.kind, ItemKind::Const) {
            return Ok(None);
        }
        // A file that two modules share has one item, whose names may mean different things.
        let key = (Rc::as_ptr(&def.item), def.module, this);
        if let Some((_, value)) = self.constants.get(&key) {
            return value.clone().map(Some);
        }
        let (item, scope): (syn::ItemConst, _) = (
            def.item.parse()?,
            Scope {
                this,
                ..Scope::of(def)
            },
        );
        let range = self.range_of(&item.ty, &scope);
        let value = self.typed(&item.expr, range, &scope);
        self.constants
            .insert(key, (Rc::clone(&def.item), value.clone()));
        value.map(Some)
    }

    /// The constants that `owner` may have in this build, and an error for each macro that may hide more.
    pub(super) fn associated_constants(&mut self, owner: TyId) -> Vec<Result<Def>> {
        let Ty::Def(def, arguments) = self.types.get(owner).clone() else {
            return Vec::new();
        };
        let mut constants = Vec::new();
        for block in self.impls_of(def) {
            if arguments.is_empty() || self.may_apply(&block, owner) {
                constants.append(&mut self.program.constants_of(&block));
            }
        }
        constants.retain(|constant| match constant {
            Ok(constant) => self.program.holds(constant.presence, constant.module) != Some(false),
            Err(_) => true,
        });
        constants
    }

    /// False for `impl List<u8>`, if `owner` is `List<u16>`.
    fn may_apply(&mut self, block: &Def, owner: TyId) -> bool {
        block.item.parse().is_ok_and(|header: syn::ItemImpl| {
            header.generics.params.len() > header.generics.lifetimes().count()
                || self.resolve(&header.self_ty, &Scope::of(block)) == owner
        })
    }
}

fn cannot_evaluate(expr: &Expr, scope: &Scope) -> Diagnostic {
    scope
        .error(expr, "cannot evaluate this")
        .note("literals, constants and integer arithmetic are understood")
}

pub(super) fn without_last(path: &syn::Path) -> syn::Path {
    let segments = path
        .segments
        .iter()
        .take(path.segments.len().saturating_sub(1).max(1));
    syn::Path {
        leading_colon: path.leading_colon,
        segments: segments.cloned().collect(),
    }
}

fn literal_value(literal: &Lit, expected: Option<Integer>) -> Option<Typed> {
    let float = |digits: &str| {
        digits
            .parse()
            .ok()
            .filter(|float: &f64| float.is_finite())
            .map(Constant::Float)
    };
    let value = match literal {
        Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits())?,
        Lit::Int(int) => {
            let range = known::integer(int.suffix()).or(expected);
            return Some(Constant::Int(int.base10_parse().ok()?).typed(range));
        }
        Lit::Byte(byte) => {
            return Some(Constant::Int(byte.value().into()).typed(known::integer("u8")));
        }
        Lit::Float(number) => float(number.base10_digits())?,
        Lit::Str(text) => Constant::Text(text.value()),
        Lit::Char(char) => Constant::Text(char.value().into()),
        Lit::Bool(bool) => Constant::Bool(bool.value),
        _ => return None,
    };
    Some(value.typed(None))
}

/// `u8::MAX` and its kin. That of `u128` does not fit.
fn limit(owner: &str, name: &str) -> Option<Typed> {
    let range = known::integer(owner)?;
    match name {
        "MIN" => Some(Constant::Int(range.min).typed(Some(range))),
        "MAX" if owner != "u128" => Some(Constant::Int(range.max).typed(Some(range))),
        _ => None,
    }
}

/// `int` with the bits dropped that its type has no room for.
fn wrapped(int: i128, range: Integer) -> Option<i128> {
    if (range.min..=range.max).contains(&int) {
        return Some(int);
    }
    let count = range.max.checked_sub(range.min)?.checked_add(1)?;
    Some(int.checked_sub(range.min)?.rem_euclid(count) + range.min)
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
