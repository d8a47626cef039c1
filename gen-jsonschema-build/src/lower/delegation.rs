//! Hand-written `Deserialize` code that only hands its deserializer on:
//!
//! ```text
//! let text = String::deserialize(deserializer)?;
//! text.parse().map_err(D::Error::custom)
//! ```
//!
//! The first use of the deserializer consumes it. If that use is unconditional it tells the JSON, and all that follows
//! is the user's own check.

use super::constants::without_last;
use super::functions::{Function, is_variable, type_arguments};
use super::known::{self, Known, Scalar};
use super::{Lowerer, Scope, Ty, TyId};
use crate::diagnostic::Diagnostic;
use crate::model::{Direction, Kind, Shape};
use crate::source::Trait;
use crate::tokens::{mentions, segments_of};
use std::rc::Rc;
use syn::{Expr, ReturnType, Stmt};

/// How many helpers may call one another.
const MAX_DEPTH: usize = 16;
/// The spellings that humantime both reads and writes. It is kept short of the numbers that overflow.
const HUMAN_DURATION: &str = "[0-9]{1,9}(ns|us|ms|s|m|h|d)( [0-9]{1,9}(ns|us|ms|s|m|h|d))*";

impl Lowerer<'_, '_> {
    /// The JSON of the `with` function at `path`, whose module is `name`, for a field of the type `own`.
    pub(super) fn read_helper(
        &mut self,
        name: &str,
        path: &syn::Path,
        own: Option<TyId>,
        scope: &Scope,
    ) -> Option<Shape> {
        if matches!(name, "humantime_serde" | "humantime_serde::option") {
            return self.humantime(own?);
        }
        let mut function = self.function_at(path, scope)?;
        let signature = function.signature.clone();
        let value = match (
            self.direction(),
            &signature.output,
            signature.inputs.first(),
        ) {
            (Direction::Input, ReturnType::Type(_, result), _) => {
                type_arguments(result).first().copied()
            }
            (Direction::Output, _, Some(syn::FnArg::Typed(value))) => Some(&*value.ty),
            _ => None,
        };
        if let (Some(value), Some(own)) = (value, own) {
            self.infer(&signature.generics, value, own, &mut function.scope);
        }
        self.json_of(&function, own)
    }

    /// The JSON of a type whose impl is written by hand.
    pub(super) fn read_impl(&mut self, ty: TyId) -> Option<Shape> {
        let wanted = match self.direction() {
            Direction::Input => Trait::Deserialize,
            Direction::Output => Trait::Serialize,
        };
        let function = self.trait_method(ty, wanted)?;
        self.json_of(&function, None)
    }

    fn json_of(&mut self, function: &Function, own: Option<TyId>) -> Option<Shape> {
        if self.types.depth > MAX_DEPTH {
            return None;
        }
        let variable = function.last_parameter()?;
        self.types.depth += 1;
        let shape = self.attempt(|lowerer| {
            let shape = match lowerer.direction() {
                Direction::Input => {
                    let mut search = Search {
                        lowerer,
                        variable: &variable,
                        scope: &function.scope,
                        own,
                    };
                    search.statements(&function.statements, own)
                }
                Direction::Output => lowerer.written_by(function, &variable, own),
            };
            shape.ok_or_else(|| Diagnostic::new("this code does more than delegate"))
        });
        self.types.depth -= 1;
        shape.map(Shape::fallible)
    }

    /// The inner type of an `Option`.
    pub(super) fn option_of(&self, ty: TyId) -> Option<TyId> {
        let (path, arguments) = self.types.known(ty)?;
        arguments
            .first()
            .copied()
            .filter(|_| matches!(known::lookup(path), Some(Known::Option)))
    }

    /// The type that a method such as `deserialize_str` or `serialize_u8` is for, by what follows its `_`.
    pub(super) fn primitive(&mut self, name: &str) -> Option<TyId> {
        let name = match name {
            "str" | "string" => known::STRING,
            _ => known::scalar(name).map(|_| name)?,
        };
        Some(self.types.intern(Ty::Known(name.into(), Vec::new())))
    }

    fn humantime(&mut self, own: TyId) -> Option<Shape> {
        if let Some(inner) = self.option_of(own) {
            return self.humantime(inner).map(Shape::nullable);
        }
        let shape = match (
            self.types.known(own)?.0.rsplit("::").next()?,
            self.direction(),
        ) {
            ("Duration", Direction::Input) => {
                Shape::pattern(HUMAN_DURATION).with_addendum("A duration, such as `1h 30m`.")
            }
            ("Duration", Direction::Output) => Shape::string(),
            ("SystemTime", _) => Shape::format("date-time")
                .with_addendum("In UTC, ending in `Z`.")
                .fallible(),
            _ => return None,
        };
        Some(shape)
    }

    /// Whether `ty` takes any JSON somewhere, so that the code which gets it decides what is right.
    fn holds_any_json(&self, ty: TyId) -> bool {
        self.types.known(ty).is_some_and(|(path, arguments)| {
            path.starts_with("serde_json::") && !path.ends_with("::Number")
                || arguments
                    .iter()
                    .any(|argument| self.holds_any_json(*argument))
        })
    }

    /// Of a union such as "an integer or a string", the one branch that is of the field's own type.
    fn own_branch(&mut self, read: &Shape, own: TyId, scope: &Scope) -> Option<Shape> {
        let own = self.option_of(own).unwrap_or(own);
        let branches = match self.peel(read, &scope.near).ok()?.kind {
            Kind::Nullable(inner) => {
                return self.own_branch(&inner, own, scope).map(Shape::nullable);
            }
            Kind::Union { branches, .. } => branches,
            _ => return None,
        };
        let name = self.types.known(own)?.0;
        let scalar = known::scalar(name);
        let mut fitting = branches.iter().filter(|branch| match branch.kind {
            Kind::Integer(_) => scalar == Some(Scalar::Integer),
            Kind::Float { .. } => scalar == Some(Scalar::Float),
            Kind::Bool => scalar == Some(Scalar::Bool),
            Kind::String(_) => scalar == Some(Scalar::String),
            Kind::Array(_) => matches!(known::lookup(name), Some(Known::List)),
            _ => false,
        });
        let (Some(branch), None) = (fitting.next(), fitting.next()) else {
            return None;
        };
        let mut branch = Shape {
            description: None,
            ..branch.clone()
        };
        if let (Kind::Integer(wide), Some(narrow)) = (&mut branch.kind, known::integer(name))
            && wide.min <= narrow.min
            && narrow.max <= wide.max
        {
            *wide = narrow;
        }
        branch.reading.is_vouched_for = true;
        let takes_null = branches
            .iter()
            .any(|branch| matches!(branch.kind, Kind::Null));
        Some(if takes_null {
            Kind::Nullable(Rc::new(branch)).into()
        } else {
            branch
        })
    }
}

/// A walk down to the one use of the deserializer, through the kinds of expression that always evaluate it.
struct Search<'l, 'a, 'p> {
    lowerer: &'l mut Lowerer<'a, 'p>,
    variable: &'l str,
    scope: &'l Scope,
    /// The type of the field.
    own: Option<TyId>,
}

impl Search<'_, '_, '_> {
    /// `expected` is the type that the context demands, inside any `Result`.
    fn statements(&mut self, statements: &[Stmt], expected: Option<TyId>) -> Option<Shape> {
        let at = statements
            .iter()
            .position(|statement| mentions(statement, self.variable))?;
        if statements[..at]
            .iter()
            .any(|statement| mentions(statement, "return"))
        {
            return None;
        }
        match &statements[at] {
            Stmt::Local(local) => {
                let stated = match &local.pat {
                    syn::Pat::Type(pattern) => Some(self.lowerer.resolve(&pattern.ty, self.scope)),
                    _ => None,
                };
                let value = &local.init.as_ref()?.expr;
                self.expression(value, stated.filter(|_| matches!(**value, Expr::Try(_))))
            }
            Stmt::Expr(value, None) if at + 1 == statements.len() => {
                self.expression(value, expected)
            }
            Stmt::Expr(value, _) => self.expression(value, None),
            _ => None,
        }
    }

    fn expression(&mut self, expr: &Expr, expected: Option<TyId>) -> Option<Shape> {
        let variable = self.variable;
        match expr {
            Expr::Try(inner) => self.expression(&inner.expr, expected),
            Expr::Paren(inner) => self.expression(&inner.expr, expected),
            Expr::Group(inner) => self.expression(&inner.expr, expected),
            Expr::Reference(inner) => self.expression(&inner.expr, None),
            // The deserializer moves into the closure, so nothing can be read without calling it.
            Expr::Closure(closure) if closure.inputs.is_empty() => {
                self.expression(&closure.body, None)
            }
            Expr::Field(field) => self.expression(&field.base, None),
            Expr::Cast(cast) => self.expression(&cast.expr, None),
            Expr::Let(binding) => self.expression(&binding.expr, None),
            Expr::Match(choice) => self.expression(&choice.expr, None),
            Expr::Struct(value) => self.expression(
                &value
                    .fields
                    .iter()
                    .find(|field| mentions(&field.expr, variable))?
                    .expr,
                None,
            ),
            Expr::If(choice) => match &*choice.cond {
                Expr::MethodCall(call) if call.method == "is_human_readable" => {
                    self.statements(&choice.then_branch.stmts, expected)
                }
                condition => self.expression(condition, None),
            },
            Expr::MethodCall(call) if is_variable(&call.receiver, variable) => {
                let ty = self
                    .lowerer
                    .primitive(call.method.to_string().strip_prefix("deserialize_")?)?;
                self.read(ty)
            }
            Expr::MethodCall(call) => {
                let expected = match call.args.first() {
                    _ if call.method == "map_err" => expected,
                    Some(map) if call.method == "map" && is_variable(map, "Some") => {
                        expected.and_then(|ty| self.lowerer.option_of(ty))
                    }
                    _ => None,
                };
                self.expression(&call.receiver, expected)
            }
            Expr::Call(call) => match (
                &*call.func,
                call.args
                    .iter()
                    .find(|argument| mentions(argument, variable))?,
            ) {
                (Expr::Path(callee), argument) if is_variable(argument, variable) => {
                    self.call(callee, expected)
                }
                (callee, argument) if is_variable(callee, "Some") => {
                    self.expression(argument, expected.and_then(|ty| self.lowerer.option_of(ty)))
                }
                (callee, argument) => {
                    self.expression(argument, expected.filter(|_| is_variable(callee, "Ok")))
                }
            },
            _ => None,
        }
    }

    fn call(&mut self, callee: &syn::ExprPath, expected: Option<TyId>) -> Option<Shape> {
        let (lowerer, scope) = (&mut *self.lowerer, self.scope);
        let segments = segments_of(&callee.path);
        let ty = match (&callee.qself, &segments[..]) {
            (Some(qualified), [.., last]) if last == "deserialize" => {
                lowerer.resolve(&qualified.ty, scope)
            }
            (None, [.., owner, last]) if owner == "Deserialize" && last == "deserialize" => {
                expected?
            }
            _ => match lowerer.resolve_path(&without_last(&callee.path), scope) {
                Ok(owner)
                    if segments.len() > 1
                        && segments.ends_with(&["deserialize".into()])
                        && lowerer.is_type(owner) =>
                {
                    // The arguments of `Option::deserialize` are inferred.
                    match (
                        lowerer.types.known(owner),
                        expected.and_then(|ty| lowerer.types.known(ty)),
                    ) {
                        (Some((bare, [])), Some((whole, _))) if bare == whole => expected?,
                        _ => owner,
                    }
                }
                _ => {
                    let shape = lowerer
                        .helper(&callee.path, expected, scope, &scope.near)
                        .ok()?;
                    return shape.or_else(|| self.read(expected?));
                }
            },
        };
        self.read(ty)
    }

    fn read(&mut self, ty: TyId) -> Option<Shape> {
        let lowerer = &mut *self.lowerer;
        let lacks_arguments = lowerer.types.known(ty).is_some_and(|(path, arguments)| {
            arguments.is_empty()
                && matches!(
                    known::lookup(path),
                    Some(
                        Known::Option | Known::List | Known::Set | Known::Map | Known::Transparent
                    )
                )
        });
        if lacks_arguments
            || Some(ty) == self.scope.this
            || lowerer.holds_any_json(ty)
                && !self.own.is_some_and(|own| lowerer.holds_any_json(own))
        {
            return None;
        }
        let shape = lowerer.shape(ty, &self.scope.near);
        let branch = self
            .own
            .and_then(|own| lowerer.own_branch(&shape, own, self.scope));
        Some(branch.unwrap_or(shape))
    }
}

impl Lowerer<'_, '_> {
    /// False for a module of a known crate, which resolves just as one of its types does.
    fn is_type(&self, ty: TyId) -> bool {
        match self.types.get(ty) {
            Ty::Known(path, _) => known::lookup(path).is_some() || known::integer(path).is_some(),
            Ty::Unknown { .. } | Ty::Invalid(_) => false,
            _ => true,
        }
    }
}
