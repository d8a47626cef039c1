//! Puts a field's constraints on its shape, if they fit it.

use super::constants::Constant;
use super::functions::is_variable;
use super::{Lowerer, Scope};
use crate::declaration::Constraint;
use crate::diagnostic::{Diagnostic, Result};
use crate::handwritten;
use crate::model::{Array, Kind, Shape, Text};
use serde_json::Value;
use std::rc::Rc;

impl Lowerer<'_, '_> {
    pub(super) fn constrain(
        &mut self,
        mut shape: Shape,
        constraints: &[Constraint],
        scope: &Scope,
    ) -> Shape {
        for constraint in constraints {
            match self.apply(&shape, constraint, constraint.depth, scope) {
                Ok(constrained) => shape = constrained,
                Err(error) if constraint.is_foreign => {
                    let message = format!(
                        "this constraint is left out of the schema: {}",
                        error.message()
                    );
                    self.warn(Diagnostic::at(&constraint.site, message), scope);
                }
                Err(error) => self.current().errors.push(error),
            }
        }
        shape
    }

    /// `shape` with one constraint on what lies `depth` lists inside it.
    fn apply(
        &mut self,
        shape: &Shape,
        constraint: &Constraint,
        depth: usize,
        scope: &Scope,
    ) -> Result<Shape> {
        let mut shape = self.peel(shape, &constraint.site)?;
        match &shape.kind {
            // To garde, `inner` also leads into an `Option`.
            Kind::Nullable(inner) => {
                let holds_list = matches!(self.peel(inner, &constraint.site)?.kind, Kind::Array(_));
                let depth = if holds_list {
                    depth
                } else {
                    depth.saturating_sub(1)
                };
                shape.kind = Kind::Nullable(Rc::new(self.apply(inner, constraint, depth, scope)?));
            }
            Kind::Array(array) if depth > 0 => {
                let mut array = Array::clone(array);
                for item in array.prefix.iter_mut().chain(&mut array.rest) {
                    *item = self.apply(item, constraint, depth - 1, scope)?;
                }
                shape.kind = Kind::Array(Rc::new(array));
            }
            _ if depth > 0 => return Err(Diagnostic::at(&constraint.site, "`inner` is for lists")),
            _ if constraint.keyword == "enum" => {
                shape.kind = self.choices(&shape, constraint, scope)?
            }
            _ => {
                let value = self.evaluate(&constraint.value, None, &scope.in_own_attribute())?;
                add(&mut shape, constraint, &value)?;
                check_satisfiable(&shape).map_err(|problem| {
                    Diagnostic::at(&constraint.site, format!("no value fits: {problem}"))
                })?;
            }
        }
        Ok(shape)
    }

    /// The values of an `enum` keyword, each of which must be of the field's own type.
    fn choices(&mut self, shape: &Shape, constraint: &Constraint, scope: &Scope) -> Result<Kind> {
        let error = |message| Diagnostic::at(&constraint.site, message);
        let syn::Expr::Array(list) = &constraint.value else {
            return Err(error("expected a list of values"));
        };
        let mut values = Vec::new();
        for item in list.elems.iter().filter(|item| !is_variable(item, "null")) {
            let value = self.evaluate(item, None, &scope.in_own_attribute())?;
            let fits = match (&shape.kind, &value) {
                (Kind::String(text), Constant::Text(_)) => *text == Text::default(),
                (Kind::Integer(range), Constant::Int(int)) => (range.min..=range.max).contains(int),
                (Kind::Literals(own), _) => own.values.contains(&value.to_value()),
                _ => false,
            };
            if !fits {
                return Err(error("one of these values is not of the field's type"));
            }
            values.push(value.to_value());
        }
        match &shape.kind {
            _ if values.is_empty() => Err(error("no value fits")),
            Kind::Literals(own) if own.values.iter().all(|value| values.contains(value)) => {
                Ok(shape.kind.clone())
            }
            Kind::Literals(_) => Err(error("it leaves out variants that the field's type has")),
            _ => Ok(Shape::one_of(values).kind),
        }
    }

    /// Whether the model may send `default`. One that the schema refuses, such as 0 under `minimum = 1`, would mislead.
    pub(super) fn admits(&self, shape: &Shape, default: &Value) -> bool {
        let size = match (default, &shape.kind) {
            (Value::Null, _) => return true,
            (_, Kind::Nullable(inner)) => return self.admits(inner, default),
            (_, Kind::Literals(literals)) => return literals.values.contains(default),
            (Value::String(_), Kind::Named(_) | Kind::Union { .. })
            | (Value::Bool(_), Kind::Bool)
            | (Value::Object(_), Kind::Object(_)) => return true,
            (Value::Number(number), Kind::Integer(_) | Kind::Float { .. }) => {
                number.as_f64().unwrap_or_default()
            }
            (Value::Array(items), Kind::Array(_)) => items.len() as f64,
            (Value::String(text), Kind::String(_)) => text.chars().count() as f64,
            _ => return false,
        };
        shape
            .keywords
            .iter()
            .all(|(keyword, bound)| match (*keyword, bound.as_f64()) {
                ("minimum" | "minLength" | "minItems", Some(bound)) => size >= bound,
                ("maximum" | "maxLength" | "maxItems", Some(bound)) => size <= bound,
                ("exclusiveMinimum", Some(bound)) => size > bound,
                ("exclusiveMaximum", Some(bound)) => size < bound,
                ("pattern" | "format", _) => size > 0.0,
                _ => true,
            })
    }
}

fn add(shape: &mut Shape, constraint: &Constraint, value: &Constant) -> Result<()> {
    let error = |message: String| Err(Diagnostic::at(&constraint.site, message));
    let subject = match &shape.kind {
        Kind::Invalid => return Ok(()),
        Kind::Integer(_) | Kind::Float { .. } => "number",
        Kind::String(_) => "string",
        Kind::Array(_) => "array",
        Kind::Given(schema) => schema["type"]
            .as_str()
            .map_or("", |name| if name == "integer" { "number" } else { name }),
        _ => "",
    };
    let keyword = match (constraint.keyword, subject) {
        ("min", "array") => "minItems",
        ("max", "array") => "maxItems",
        ("min", _) => "minLength",
        ("max", _) => "maxLength",
        (keyword, _) => keyword,
    };
    let (wanted_subject, subjects) = match keyword {
        "minLength" | "maxLength" | "pattern" | "format" => ("string", "strings"),
        "minItems" | "maxItems" | "uniqueItems" => ("array", "arrays"),
        _ => ("number", "numbers"),
    };
    if subject != wanted_subject {
        let error = Diagnostic::at(
            &constraint.site,
            format!("this constraint is for {subjects}, and does not fit the field's type"),
        );
        return Err(if subject == "array" {
            error.help(
                "to constrain the items, give them a newtype with the constraint on its field",
            )
        } else {
            error
        });
    }
    let is_count = keyword.ends_with("Length") || keyword == "minItems" || keyword == "maxItems";
    match (keyword, value, &shape.kind) {
        ("format", Constant::Text(format), _) => {
            handwritten::check_format(format, &constraint.site)?
        }
        ("pattern", Constant::Text(_), _) | ("uniqueItems", Constant::Bool(true), _) => {}
        ("uniqueItems", Constant::Bool(false), _) => return Ok(()),
        ("pattern" | "format", ..) => return error("expected a string".to_owned()),
        ("uniqueItems", ..) => return error("expected `true` or `false`".to_owned()),
        (_, Constant::Int(0..), _) if is_count => {}
        _ if is_count => {
            return error("expected a count: an integer that is not negative".to_owned());
        }
        (_, Constant::Text(_) | Constant::Bool(_), _) => {
            return error("expected a number".to_owned());
        }
        ("multipleOf", ..) if value.to_value().as_f64() <= Some(0.0) => {
            return error("expected a number above zero".to_owned());
        }
        (_, Constant::Float(float), Kind::Integer(_)) if float.fract() != 0.0 => {
            return error("expected an integer, like the field".to_owned());
        }
        ("minimum" | "maximum", Constant::Int(int), Kind::Integer(range))
            if !(range.min..=range.max).contains(int) =>
        {
            return error(format!(
                "{int} is outside the range of the field's type, {} to {}",
                range.min, range.max
            ));
        }
        _ => {}
    }
    let value = match (keyword, value) {
        ("pattern", Constant::Text(pattern)) => {
            handwritten::ecma_pattern(pattern, &constraint.site)?.into()
        }
        _ => value.to_value(),
    };
    let built_in = match (&shape.kind, keyword) {
        (Kind::String(text), "pattern") => text.pattern.as_deref().map(Value::from),
        (Kind::String(text), "format") => text.format.map(Value::from),
        _ => None,
    };
    let is_single = matches!(keyword, "pattern" | "format" | "multipleOf");
    if is_single
        && stated(shape, keyword)
            .chain(&built_in)
            .any(|other| *other != value)
    {
        return error(format!(
            "the field's type already has a `{keyword}`, and a schema can hold only one"
        ));
    }
    shape.keywords.push((keyword, value));
    Ok(())
}

fn stated<'a>(shape: &'a Shape, keyword: &'a str) -> impl Iterator<Item = &'a Value> {
    shape
        .keywords
        .iter()
        .filter(move |(other, _)| *other == keyword)
        .map(|(_, value)| value)
}

fn check_satisfiable(shape: &Shape) -> Result<(), String> {
    let (own_min, own_max) = match &shape.kind {
        Kind::Integer(range) => (range.min as f64, range.max as f64),
        Kind::Array(array) => (
            array.min as f64,
            array.max.map_or(f64::MAX, |max| max as f64),
        ),
        Kind::String(text) if text.is_char => (1.0, 1.0),
        _ => (f64::MIN, f64::MAX),
    };
    let values = |keywords: &'static [&str]| {
        keywords
            .iter()
            .flat_map(|keyword| stated(shape, keyword))
            .filter_map(Value::as_f64)
    };
    let above = values(&["exclusiveMinimum"]).map(f64::next_up);
    let below = values(&["exclusiveMaximum"]).map(f64::next_down);
    let min = values(&["minimum", "minLength", "minItems"])
        .chain(above)
        .fold(own_min, f64::max);
    let max = values(&["maximum", "maxLength", "maxItems"])
        .chain(below)
        .fold(own_max, f64::min);
    if min <= max {
        Ok(())
    } else {
        Err("the lower bound is above the upper one".to_owned())
    }
}
