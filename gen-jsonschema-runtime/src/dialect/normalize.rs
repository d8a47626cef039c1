//! Rewrites that change how a schema is spelt, but not which JSON it asks for.

use super::rewrite::{Budget, Misfit, Outcome};
use crate::json::{Head, Types};
use crate::schema::Node;
use crate::schema::keywords::*;
use serde_json::{Value, json};
use std::collections::HashSet;

/// The forms of older drafts become those of 2020-12, and boolean schemas become objects.
pub(super) fn modernize(schema: &mut Node) {
    schema.walk(|node| {
        if let Some(prefix) = node.take(ITEM_LIST) {
            node.set(PREFIX_ITEMS, prefix);
            if let Some(rest) = node.take(ADDITIONAL_ITEMS) {
                node.set(ITEMS, rest);
            }
        }
        if node.get(ITEMS).and_then(Node::as_boolean) == Some(false) {
            node.remove(ITEMS.name);
            let stated = node.get(MAX_ITEMS).copied().unwrap_or(u64::MAX);
            node.set(MAX_ITEMS, stated.min(node.list(PREFIX_ITEMS).len() as u64));
        }
        for (exclusive, inclusive) in [(EXCLUSIVE_MINIMUM, MINIMUM), (EXCLUSIVE_MAXIMUM, MAXIMUM)] {
            if let Some(&Content::Data(Value::Bool(is_exclusive))) = node.content(exclusive.name) {
                node.remove(exclusive.name);
                if is_exclusive && let Some(bound) = node.take(inclusive) {
                    node.set(exclusive, bound);
                }
            }
        }
        node.for_each_child_mut(|keyword, child| {
            if child.as_boolean().is_some()
                && !matches!(keyword, "additionalProperties" | "unevaluatedProperties")
            {
                *child = std::mem::take(child).spelt_out();
            }
        });
    });
}

/// The type of value that a keyword constrains, if it is not all.
fn subject_of(keyword: &str) -> Option<Types> {
    Some(match keyword {
        "properties"
        | "required"
        | "additionalProperties"
        | "patternProperties"
        | "propertyNames" => Types::OBJECT,
        "minProperties" | "maxProperties" | "dependentRequired" | "unevaluatedProperties" => {
            Types::OBJECT
        }
        "items" | "prefixItems" | "minItems" | "maxItems" | "uniqueItems" | "contains" => {
            Types::ARRAY
        }
        "minLength" | "maxLength" | "pattern" | "format" => Types::STRING,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Types::NUMBER
        }
        _ => return None,
    })
}

/// Each node states one `type`; several become an `anyOf`. `const` becomes an `enum`, which more providers enforce.
pub(super) fn one_type_per_node(schema: &mut Node, budget: &mut Budget) -> Outcome {
    schema.try_walk(|node| {
        if let Some(value) = node.take(CONST) {
            node.set(ENUM, [value]);
        }
        let types = match (node.get(TYPE), node.get(ENUM)) {
            _ if node.has(ANY_OF) || node.has(REF) => return Ok(()),
            (Some(stated), _) => stated.as_slice().to_vec(),
            (None, Some(values)) => {
                Type::covering(values.iter().map(|value| Head::of(value).types()).collect())
            }
            (None, None) => Type::covering(node.names().filter_map(subject_of).collect()),
        };
        if types.is_empty() && !node.has(ENUM) {
            return Ok(());
        }
        let (mut rules, mut branches) = (node.take_rules(), Vec::new());
        for (index, only) in types.iter().enumerate() {
            let rules = if index + 1 == types.len() {
                std::mem::take(&mut rules)
            } else {
                budget.copy(&rules)?
            };
            branches.extend(narrowed(rules, *only));
        }
        let (nulls, mut branches): (Vec<_>, Vec<_>) = branches
            .into_iter()
            .partition(|branch| branch.is(Type::Null));
        branches.extend(nulls);
        match branches.len() {
            0 => node.set(ENUM, []),
            1 => node.extend(branches.remove(0)),
            _ => node.set(ANY_OF, branches),
        }
        Ok(())
    })
}

/// The part of `rules` that concerns values of one type, unless no such value is allowed.
fn narrowed(mut rules: Node, only: Type) -> Option<Node> {
    rules.retain(|keyword| subject_of(keyword).is_none_or(|subject| subject.has(only.set())));
    rules.set(TYPE, only);
    if let Some(values) = rules.get_mut(ENUM) {
        values.retain(|value| only.set().has(Head::of(value).types()));
        if values.is_empty() {
            return None;
        }
        if only == Type::Null || only == Type::Boolean && values.len() == 2 {
            rules.remove(ENUM.name);
        }
    }
    Some(rules)
}

/// Unions of unions become one, with null last. What can never be given is left out, or is an error.
pub(super) fn flatten_unions(schema: &mut Node) -> Outcome {
    schema.try_walk(|node| {
        if is_impossible(node) {
            return Err(Misfit::at(
                node,
                "no value fits here, and an empty `enum` is refused",
            ));
        }
        if let Some(branches) = node.get_mut(ANY_OF) {
            let mut flat = Vec::new();
            flatten(std::mem::take(branches), &mut flat);
            let (nulls, others): (Vec<_>, Vec<_>) =
                flat.into_iter().partition(|branch| branch.is(Type::Null));
            branches.extend(others.into_iter().chain(nulls.into_iter().take(1)));
        }
        let required = required_names(node);
        if let Some(properties) = node.get_mut(PROPERTIES) {
            properties.retain(|name, property| !is_impossible(property) || required.contains(name));
        }
        if node.get(ITEMS).is_some_and(is_impossible) {
            node.set(ITEMS, Node::typed(Type::String));
            node.set(MAX_ITEMS, node.list(PREFIX_ITEMS).len() as u64);
        }
        // These are never sent as schemas, so they need not fit.
        for keyword in [
            "not",
            "if",
            "then",
            "else",
            "contains",
            "dependentSchemas",
            "dependencies",
            "unevaluatedItems",
        ] {
            if let Some(content) = node.remove(keyword) {
                node.describe(&format!("Must satisfy {}.", json!({ keyword: content })));
            }
        }
        Ok(())
    })
}

fn flatten(branches: Vec<Node>, flat: &mut Vec<Node>) {
    for mut branch in branches
        .into_iter()
        .map(Node::spelt_out)
        .filter(|branch| !is_impossible(branch))
    {
        let Some(nested) = branch.take(ANY_OF) else {
            flat.push(branch);
            continue;
        };
        let first = flat.len();
        flatten(nested, flat);
        if let Some(first) = flat.get_mut(first) {
            first.inherit_annotations(branch);
        }
    }
}

fn is_impossible(node: &Node) -> bool {
    match (node.get(ENUM), node.get(ANY_OF)) {
        (Some(values), _) => values.is_empty(),
        (_, Some(branches)) => branches.iter().all(is_impossible),
        _ => false,
    }
}

pub(super) fn required_names(node: &Node) -> HashSet<String> {
    node.list(REQUIRED).iter().cloned().collect()
}

/// Each object is closed, and has `properties` and a `required` in the same order.
pub(super) fn close_objects(schema: &mut Node) {
    schema.walk(|node| {
        if node.is(Type::Object) {
            let required = required_names(node);
            let ordered: Vec<String> = node
                .get_or_default(PROPERTIES)
                .keys()
                .filter(|name| required.contains(*name))
                .cloned()
                .collect();
            node.set(REQUIRED, ordered);
            node.set(ADDITIONAL_PROPERTIES, Node::boolean(false));
        }
    });
}

/// Some clients refuse an array with no `items`, or a root with no `properties`, though neither changes a thing.
pub(super) fn fill_in_for_clients(schema: &mut Node) {
    schema.get_or_default(PROPERTIES);
    schema.walk(|node| {
        if node.is(Type::Array) && !node.has(UNEVALUATED_ITEMS) {
            node.get_or_default(ITEMS);
        }
    });
}

/// Some editors' MCP clients refuse `"type": ["string", "null"]`, and all take `anyOf`.
pub(super) fn spell_out_type_lists(schema: &mut Node) {
    schema.walk(|node| {
        let types = node
            .get(TYPE)
            .map_or(Vec::new(), |types| types.as_slice().to_vec());
        match types[..] {
            _ if node.has(ANY_OF) => {}
            [only, Type::Null] | [Type::Null, only]
                if !node.has(CONST)
                    && node
                        .get(ENUM)
                        .is_none_or(|values| values.contains(&Value::Null)) =>
            {
                let mut branch = node.take_rules().with(TYPE, only);
                branch
                    .get_mut(ENUM)
                    .into_iter()
                    .for_each(|values| values.retain(|value| !value.is_null()));
                node.set(ANY_OF, [branch, Node::typed(Type::Null)]);
            }
            [_, _, ..] => {
                node.take(TYPE);
                node.set(
                    ANY_OF,
                    types.into_iter().map(Node::typed).collect::<Vec<_>>(),
                );
            }
            _ => {}
        }
    });
}

/// One order, whichever rewrites a node went through.
pub(super) fn order_keywords(schema: &mut Node) {
    const FIRST: [&str; 7] = [
        "title",
        "description",
        "type",
        "enum",
        "properties",
        "required",
        "prefixItems",
    ];
    let rank = |keyword: &str| {
        FIRST
            .iter()
            .position(|first| *first == keyword)
            .unwrap_or(FIRST.len())
    };
    schema.walk(|node| node.sort_keywords(&|keyword| (rank(keyword), keyword == DEFS.name)));
}
