//! Rewrites that change how a schema is spelt, but not which JSON it asks for.

use super::providers::Provider;
use super::{Misfit, Outcome, try_walk};
use crate::check::{Scalar, Types};
use crate::notes;
use crate::shape::{self, extract, has_type, is_annotation, list};
use crate::walk::{self, Node, walk};
use serde_json::{Value, json};

/// The forms of older drafts become those of 2020-12, and boolean schemas become objects.
pub(super) fn modernize(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if node.get("items").is_some_and(Value::is_array) {
            let prefix = node.shift_remove("items");
            node.extend(prefix.map(|prefix| ("prefixItems".to_owned(), prefix)));
            let rest = node.shift_remove("additionalItems");
            node.extend(rest.map(|rest| ("items".to_owned(), rest)));
        }
        if node.get("items") == Some(&false.into()) {
            node.shift_remove("items");
            let stated = node
                .get("maxItems")
                .and_then(Value::as_u64)
                .unwrap_or(u64::MAX);
            node.insert(
                "maxItems".into(),
                stated.min(list(node, "prefixItems").len() as u64).into(),
            );
        }
        for (flag, bound) in [
            ("exclusiveMinimum", "minimum"),
            ("exclusiveMaximum", "maximum"),
        ] {
            if node.get(flag).is_some_and(Value::is_boolean)
                && node.shift_remove(flag) == Some(true.into())
            {
                let bound = node.shift_remove(bound);
                node.extend(bound.map(|bound| (flag.to_owned(), bound)));
            }
        }
        walk::for_each_child(node, |keyword, _, child| {
            if child.is_boolean()
                && !matches!(keyword, "additionalProperties" | "unevaluatedProperties")
            {
                *child = shape::into_node(child.take()).into();
            }
        });
        Ok(())
    })
}

const TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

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

fn types_of(value: &Value) -> Types {
    Scalar::of(value).map_or(
        if value.is_array() {
            Types::ARRAY
        } else {
            Types::OBJECT
        },
        Scalar::types,
    )
}

/// Each node states one `type`; several become an `anyOf`. `const` becomes an `enum`, which more providers enforce.
pub(super) fn one_type_per_node(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if let Some(value) = node.shift_remove("const") {
            node.insert("enum".into(), json!([value]));
        }
        if node.contains_key("anyOf") || node.contains_key("$ref") {
            return Ok(());
        }
        let names = type_names(node);
        if names.is_empty() && !node.contains_key("enum") {
            return Ok(());
        }
        let rules = extract(node, |keyword| {
            !is_annotation(keyword) && keyword != "$defs"
        });
        let mut branches: Vec<Node> = names
            .into_iter()
            .filter_map(|name| narrowed(&rules, name))
            .collect();
        match branches.len() {
            0 => drop(node.insert("enum".into(), json!([]))),
            1 => node.append(&mut branches[0]),
            _ => {
                branches.sort_by_key(|branch| has_type(branch, "null"));
                node.insert("anyOf".into(), branches.into());
            }
        }
        Ok(())
    })
}

fn type_names(node: &Node) -> Vec<&'static str> {
    let stated = |name: &Value| TYPES.into_iter().find(|known| name == known);
    match node.get("type") {
        Some(Value::Array(names)) => names.iter().filter_map(stated).collect(),
        Some(name) => stated(name).into_iter().collect(),
        None => names_of(match node.get("enum") {
            Some(_) => list(node, "enum")
                .iter()
                .fold(Types::NONE, |all, value| all | types_of(value)),
            None => node
                .keys()
                .filter_map(|keyword| subject_of(keyword))
                .fold(Types::NONE, |all, types| all | types),
        }),
    }
}

pub(super) fn names_of(types: Types) -> Vec<&'static str> {
    let unwanted = if types.has(Types::FRACTION) {
        "integer"
    } else {
        "number"
    };
    let is_wanted =
        |name: &&str| *name != unwanted && Types::named(name).is_some_and(|named| types.has(named));
    TYPES.into_iter().filter(is_wanted).collect()
}

/// The part of `rules` that concerns values of one type, unless no such value is allowed.
fn narrowed(rules: &Node, name: &str) -> Option<Node> {
    let types = Types::named(name)?;
    let applies = |keyword: &str| subject_of(keyword).is_none_or(|subject| subject.has(types));
    let mut node: Node = rules
        .iter()
        .filter(|(key, _)| applies(key))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    node.insert("type".into(), name.into());
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| types.has(types_of(value)));
        if values.is_empty() {
            return None;
        }
        if name == "null" || name == "boolean" && values.len() == 2 {
            node.shift_remove("enum");
        }
    }
    Some(node)
}

/// Unions of unions become one, with null last. What can never be given is left out, or is an error.
pub(super) fn flatten_unions(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if is_impossible(node) {
            return Err(Misfit::at(
                node,
                "no value fits here, and an empty `enum` is refused",
            ));
        }
        if let Some(Value::Array(nested)) = node.get_mut("anyOf") {
            let mut flat = Vec::new();
            flatten(std::mem::take(nested), &mut flat);
            let (nulls, mut flat): (Vec<_>, Vec<_>) = flat
                .into_iter()
                .partition(|branch| has_type(branch, "null"));
            flat.extend(nulls.into_iter().next());
            *nested = flat.into_iter().map(Value::Object).collect();
        }
        let required = list(node, "required").to_vec();
        if let Some(Value::Object(properties)) = node.get_mut("properties") {
            let is_dead = |name: &String, schema: &Value| {
                schema.as_object().is_some_and(is_impossible) && !required.contains(&json!(name))
            };
            properties.retain(|name, schema| !is_dead(name, schema));
        }
        if node
            .get("items")
            .and_then(Value::as_object)
            .is_some_and(is_impossible)
        {
            node.insert("items".into(), json!({ "type": "string" }));
            node.insert("maxItems".into(), list(node, "prefixItems").len().into());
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
            if let Some(mut schema) = node.shift_remove(keyword) {
                notes::strip(&mut schema);
                shape::describe(
                    node,
                    &format!("Must satisfy {}.", json!({ keyword: schema })),
                );
            }
        }
        Ok(())
    })
}

fn flatten(branches: Vec<Value>, flat: &mut Vec<Node>) {
    for mut branch in branches
        .into_iter()
        .map(shape::into_node)
        .filter(|branch| !is_impossible(branch))
    {
        let Some(Value::Array(nested)) = branch.shift_remove("anyOf") else {
            flat.push(branch);
            continue;
        };
        let first = flat.len();
        flatten(nested, flat);
        if let Some(first) = flat.get_mut(first) {
            shape::inherit_annotations(first, branch);
        }
    }
}

fn is_impossible(node: &Node) -> bool {
    match (node.get("enum"), node.get("anyOf")) {
        (Some(values), _) => *values == json!([]),
        (_, Some(Value::Array(branches))) => branches
            .iter()
            .filter_map(Value::as_object)
            .all(is_impossible),
        _ => false,
    }
}

/// Each object is closed, and has `properties` and a `required` in the same order.
pub(super) fn close_objects(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if has_type(node, "object") {
            let required = shape::required(node);
            let names = node
                .entry("properties")
                .or_insert_with(|| json!({}))
                .as_object()
                .into_iter()
                .flat_map(Node::keys);
            let required: Value = names
                .filter(|name| required.contains(*name))
                .cloned()
                .collect();
            node.insert("required".into(), required);
            node.insert("additionalProperties".into(), false.into());
        }
        Ok(())
    })
}

/// Some clients refuse an array with no `items`, or a root with no `properties`, though neither changes a thing.
pub(super) fn fill_in_for_clients(schema: &mut Value, _: &Provider) -> Outcome {
    if let Value::Object(root) = schema {
        root.entry("properties").or_insert_with(|| json!({}));
    }
    try_walk(schema, |node| {
        if has_type(node, "array") && !node.contains_key("unevaluatedItems") {
            node.entry("items").or_insert_with(|| json!({}));
        }
        Ok(())
    })
}

/// One order, whichever rewrites a node went through.
pub(super) fn order_keywords(schema: &mut Value) {
    const FIRST: [&str; 7] = [
        "title",
        "description",
        "type",
        "enum",
        "properties",
        "required",
        "prefixItems",
    ];
    walk(schema, |node| {
        let mut keywords: Vec<_> = std::mem::take(node).into_iter().collect();
        keywords.sort_by_cached_key(|(keyword, _)| {
            (
                FIRST
                    .iter()
                    .position(|first| first == keyword)
                    .unwrap_or(FIRST.len()),
                keyword == "$defs",
                keyword.clone(),
            )
        });
        node.extend(keywords);
    });
}
