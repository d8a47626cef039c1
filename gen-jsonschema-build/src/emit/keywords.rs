//! The keywords of scalars and arrays, and those that attributes add.

use super::{Draft, Emitter};
use crate::model::{Array, Kind, Literals, Shape};
use gen_jsonschema_runtime::__private as runtime;
use gen_jsonschema_runtime::walk::Node;
use serde_json::Value;

impl Emitter<'_> {
    pub(super) fn plain(&mut self, kind: &Kind) -> Node {
        let mut node;
        match kind {
            Kind::Null => node = typed("null"),
            Kind::Bool => node = typed("boolean"),
            Kind::Integer(range) => {
                node = typed("integer");
                for (keyword, bound, is_stated) in [
                    ("minimum", range.min, range.states_min),
                    ("maximum", range.max, range.states_max),
                ] {
                    if let Some(bound) = serde_json::Number::from_i128(bound).filter(|_| is_stated)
                    {
                        node.insert(keyword.into(), bound.into());
                    }
                }
            }
            Kind::Float { is_single } => {
                node = typed("number");
                if *is_single {
                    self.hint(&mut node, runtime::SINGLE_PRECISION, true.into());
                }
            }
            Kind::String(text) => {
                node = typed("string");
                self.may_need_engine |= text.format.is_some() || text.pattern.is_some();
                node.extend(
                    text.format
                        .map(|format| ("format".to_owned(), format.into())),
                );
                node.extend(
                    text.pattern
                        .as_deref()
                        .map(|pattern| ("pattern".to_owned(), pattern.into())),
                );
                if text.is_char {
                    node.extend(
                        ["minLength", "maxLength"].map(|keyword| (keyword.to_owned(), 1.into())),
                    );
                }
            }
            Kind::Literals(literals) => node = self.literals(literals),
            Kind::Array(array) => node = self.array(array),
            _ => node = Node::new(),
        }
        node
    }

    fn literals(&mut self, literals: &Literals) -> Node {
        let all = |is_kind: fn(&Value) -> bool| literals.values.iter().all(is_kind);
        let kinds = [
            ("string", all(Value::is_string)),
            ("boolean", all(Value::is_boolean)),
            ("integer", all(|value| !value.is_f64())),
        ];
        let mut node = typed(
            kinds
                .into_iter()
                .find(|(_, fits)| *fits)
                .map_or("number", |(name, _)| name),
        );
        match &literals.values[..] {
            [tag] if literals.is_tag => node.insert("const".into(), tag.clone()),
            values => node.insert("enum".into(), values.into()),
        };
        if !literals.aliases.is_empty() {
            self.hint(
                &mut node,
                runtime::ALIASES,
                literals.aliases.iter().cloned().collect(),
            );
        }
        node
    }

    fn array(&mut self, array: &Array) -> Node {
        let mut node = typed("array");
        if !array.prefix.is_empty() {
            node.insert(
                "prefixItems".into(),
                array.prefix.iter().map(|item| self.child(item)).collect(),
            );
        }
        node.extend(
            array
                .rest
                .as_ref()
                .map(|rest| ("items".to_owned(), self.child(rest))),
        );
        node.extend((array.min > 0).then(|| ("minItems".to_owned(), array.min.into())));
        node.extend(array.max.map(|max| ("maxItems".to_owned(), max.into())));
        // serde would drop a repeat silently.
        node.extend(
            array
                .is_set
                .then(|| ("uniqueItems".to_owned(), true.into())),
        );
        if array.is_map {
            self.hint(&mut node, runtime::PAIRS, true.into());
        }
        node
    }

    /// Lays what `shape` says of itself over the draft of its kind. Of two bounds, the tighter stands.
    pub(super) fn annotate(&mut self, mut draft: Draft, shape: &Shape) -> Draft {
        draft.description = shape.description.clone().or(draft.description);
        draft.addendum = shape.addendum.clone().or(draft.addendum);
        for (keyword, value) in &shape.keywords {
            let (node, bound) = (&mut draft.node, value.as_f64());
            let known = node.get(*keyword).and_then(Value::as_f64);
            let value = match *keyword {
                "minimum" | "exclusiveMinimum" | "minLength" | "minItems" if known > bound => {
                    continue;
                }
                "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems"
                    if known.is_some() && known < bound =>
                {
                    continue;
                }
                "minimum"
                    if known.is_none() && *value == 0 && matches!(shape.kind, Kind::Integer(_)) =>
                {
                    self.hint(node, runtime::STATED_MINIMUM, true.into());
                    value.clone()
                }
                "examples" => value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|example| as_example_of(node, example))
                    .collect(),
                _ => value.clone(),
            };
            self.may_need_engine |= matches!(*keyword, "pattern" | "format");
            node.insert((*keyword).into(), value);
        }
        draft
    }
}

pub(super) fn typed(name: &str) -> Node {
    let mut node = Node::with_capacity(4);
    node.insert("type".into(), name.into());
    node
}

/// A string is JSON text when it is given as the example of something that cannot be a string.
fn as_example_of(node: &Node, example: &Value) -> Value {
    fn takes_strings(node: &Node) -> bool {
        match (
            node.get("type"),
            node.get("anyOf").and_then(Value::as_array),
        ) {
            (Some(name), _) => name == "string" || name[0] == "string",
            (None, Some(branches)) => branches
                .iter()
                .filter_map(Value::as_object)
                .any(takes_strings),
            (None, None) => false,
        }
    }
    let text = example.as_str().filter(|_| !takes_strings(node));
    text.and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_else(|| example.clone())
}

/// A branch of a union that is dissolved into another, given what was said of the union.
pub(super) fn inherit_description(mut branch: Value, union: &Node) -> Value {
    if let (Some(Value::String(outer)), false) =
        (union.get("description"), branch["type"] == "null")
    {
        branch["description"] = branch["description"]
            .as_str()
            .map_or(outer.clone(), |own| format!("{outer}\n\n{own}"))
            .into();
    }
    branch
}
