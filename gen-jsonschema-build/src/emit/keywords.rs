//! The keywords of scalars and arrays, and those that attributes add.

use super::{Draft, Emitter};
use crate::model::{Array, Integer, Kind, Literals, Shape, Text};
use gen_jsonschema_runtime::__private::keywords::*;
use gen_jsonschema_runtime::__private::{IntegerRange, Node};
use serde_json::{Number, Value};

impl Emitter<'_> {
    pub(super) fn plain(&mut self, kind: &Kind) -> Node {
        match kind {
            Kind::Null => Node::typed(Type::Null),
            Kind::Bool => Node::typed(Type::Boolean),
            Kind::Integer(range) => integer(*range),
            Kind::Float { is_single } => {
                let mut node = Node::typed(Type::Number);
                if *is_single {
                    node.hints_mut().is_single_precision = true;
                }
                node
            }
            Kind::String(text) => self.string(text),
            Kind::Literals(values) => literals(values),
            Kind::Array(array) => self.array(array),
            _ => Node::default(),
        }
    }

    fn string(&mut self, text: &Text) -> Node {
        let mut node = Node::typed(Type::String);
        self.may_need_engine |= text.format.is_some() || text.pattern.is_some();
        if let Some(format) = text.format {
            node.set(FORMAT, format);
        }
        if let Some(pattern) = &text.pattern {
            node.set(PATTERN, &**pattern);
        }
        if let Some(range) = text.integer {
            node.hints_mut().quoted_range = Some(true_range(range));
        }
        if text.is_char {
            node = node.with(MIN_LENGTH, 1u64).with(MAX_LENGTH, 1u64);
        }
        node
    }

    fn array(&mut self, array: &Array) -> Node {
        let mut node = Node::typed(Type::Array);
        if !array.prefix.is_empty() {
            node.set(
                PREFIX_ITEMS,
                array
                    .prefix
                    .iter()
                    .map(|item| self.child(item))
                    .collect::<Vec<_>>(),
            );
        }
        if let Some(rest) = &array.rest {
            node.set(ITEMS, self.child(rest));
        }
        if array.min > 0 {
            node.set(MIN_ITEMS, array.min as u64);
        }
        if let Some(max) = array.max {
            node.set(MAX_ITEMS, max as u64);
        }
        // serde would drop a repeat silently.
        if array.is_set {
            node.set(UNIQUE_ITEMS, true);
        }
        if array.is_map {
            node.hints_mut().has_pairs = true;
        }
        node
    }

    /// Lays what `shape` says of itself over the draft of its kind. Of two bounds, the tighter stands.
    pub(super) fn annotate(&mut self, mut draft: Draft, shape: &Shape) -> Draft {
        draft.description = shape.description.clone().or(draft.description);
        draft.addendum = shape.addendum.clone().or(draft.addendum);
        if shape.equality.is_some() {
            draft.node.hints_mut().equality = shape.equality;
        }
        if shape.unroll.is_some() {
            draft.node.hints_mut().unroll = shape.unroll;
        }
        if shape.reading.is_catch_all {
            draft.node.hints_mut().is_catch_all = true;
        }
        for (keyword, value) in &shape.keywords {
            let (node, bound, mut value) = (&mut draft.node, value.as_f64(), value.clone());
            let known = node
                .content(keyword)
                .and_then(|known| known.to_value().as_f64());
            match *keyword {
                "minimum" | "exclusiveMinimum" | "minLength" | "minItems" if known > bound => {
                    continue;
                }
                "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems"
                    if known.is_some() && known < bound =>
                {
                    continue;
                }
                "minimum"
                    if known.is_none() && value == 0 && matches!(shape.kind, Kind::Integer(_)) =>
                {
                    node.hints_mut().has_stated_minimum = true
                }
                "examples" => value
                    .as_array_mut()
                    .into_iter()
                    .flatten()
                    .for_each(|example| read_as_example_of(node, example)),
                "pattern" | "format" => {
                    self.may_need_engine = true;
                    node.hints_mut().quoted_range = None;
                }
                _ => {}
            }
            node.set_value(*keyword, value);
        }
        draft
    }
}

fn integer(range: Integer) -> Node {
    let mut node = Node::typed(Type::Integer);
    for (keyword, bound, is_stated) in [
        (MINIMUM, range.min, range.states_min),
        (MAXIMUM, range.max, range.states_max),
    ] {
        match Number::from_i128(bound) {
            Some(bound) if is_stated => node.set(keyword, bound),
            // The model is spared the long number, but the value is still held to it.
            _ => node.hints_mut().range = Some(true_range(range)),
        }
    }
    node
}

fn true_range(Integer { min, max, .. }: Integer) -> IntegerRange {
    // `Integer` holds its bounds as `i128`, so the greatest `u128` has to be put in here.
    let max = if min >= 0 && max == i128::MAX {
        u128::MAX
    } else {
        max.max(0).unsigned_abs()
    };
    IntegerRange { min, max }
}

fn literals(literals: &Literals) -> Node {
    let all = |is_kind: fn(&Value) -> bool| literals.values.iter().all(is_kind);
    let kinds = [
        (Type::String, all(Value::is_string)),
        (Type::Boolean, all(Value::is_boolean)),
        (Type::Integer, all(|value| !value.is_f64())),
    ];
    let mut node = Node::typed(
        kinds
            .into_iter()
            .find(|(_, fits)| *fits)
            .map_or(Type::Number, |(only, _)| only),
    );
    match &literals.values[..] {
        [tag] if literals.is_tag => node.set(CONST, tag.clone()),
        values => node.set(ENUM, values),
    }
    if literals.index.is_some() {
        node.hints_mut().tag_index = literals.index;
    }
    if !literals.aliases.is_empty() {
        node.hints_mut().aliases = literals.aliases.iter().cloned().collect();
    }
    node
}

/// A string is JSON text when it is given as the example of something that cannot be a string.
fn read_as_example_of(node: &Node, example: &mut Value) {
    fn takes_strings(node: &Node) -> bool {
        match node.get(TYPE) {
            Some(types) => types.as_slice().contains(&Type::String),
            None => node.list(ANY_OF).iter().any(takes_strings),
        }
    }
    if !takes_strings(node)
        && let Some(Ok(value)) = example.as_str().map(serde_json::from_str)
    {
        *example = value;
    }
}

/// A branch of a union that is dissolved into another, given what was said of the union.
pub(super) fn inherit_description(branch: Node, union: &Node) -> Node {
    let description = match (union.get(DESCRIPTION), branch.get(DESCRIPTION)) {
        _ if branch.is(Type::Null) => return branch,
        (Some(outer), Some(own)) => format!("{outer}\n\n{own}"),
        (Some(outer), None) => outer.clone(),
        (None, _) => return branch,
    };
    branch.with(DESCRIPTION, description)
}
