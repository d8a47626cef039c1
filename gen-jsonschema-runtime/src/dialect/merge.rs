//! Turns `allOf`, `oneOf`, and keywords beside `anyOf` or `$ref`, into plain nodes and plain unions.
//!
//! The result may accept more than the original, against which replies are checked in the end.

use super::providers::Provider;
use super::{Misfit, Outcome, try_walk};
use crate::check::Types;
use crate::definitions::referenced;
use crate::shape::{self, extract, is_annotation, list};
use crate::walk::Node;
use serde_json::{Value, json};

/// Merging can multiply a schema, or never end if it is recursive.
const MAX_MERGES: usize = 20_000;

pub(super) fn merge_combinators(schema: &mut Value, _: &Provider) -> Outcome {
    let definitions = schema.get("$defs").cloned().unwrap_or_default();
    let mut merges = 0;
    let mut unfolded = std::collections::BTreeMap::new();
    try_walk(schema, |node| {
        loop {
            if let Some(branches) = node.shift_remove("oneOf") {
                merge(node, Node::from_iter([("anyOf".to_owned(), branches)]));
            }
            if list(node, "allOf").is_empty() {
                node.shift_remove("allOf");
            }
            let member = if has_rules_beside(node, "$ref") {
                let name = referenced(node).unwrap_or_default();
                node.shift_remove("$ref");
                // A definition that is unfolded at one place again and again contains that place.
                let times = unfolded
                    .entry((name.clone(), Misfit::at(node, "").path))
                    .or_insert(0);
                *times += 1;
                merges += if *times > 64 { MAX_MERGES } else { 0 };
                definitions[name].clone()
            } else if let Some(Value::Array(members)) = node.get_mut("allOf") {
                members.remove(0)
            } else {
                break;
            };
            merges += 1;
            if merges > MAX_MERGES {
                return Err(Misfit::at(
                    node,
                    "`allOf` is refused, and this one is too large or too recursive to merge",
                ));
            }
            merge(node, shape::into_node(member));
        }
        if has_rules_beside(node, "anyOf") {
            let shared = extract(node, |keyword| is_rule(keyword) && keyword != "anyOf");
            for branch in node["anyOf"].as_array_mut().into_iter().flatten() {
                *branch = json!({ "allOf": [shared, branch.take()] });
            }
        }
        Ok(())
    })
}

fn is_rule(keyword: &str) -> bool {
    !is_annotation(keyword)
        && !matches!(
            keyword,
            "$defs" | "$comment" | "deprecated" | "readOnly" | "writeOnly" | "discriminator"
        )
}

fn has_rules_beside(node: &Node, keyword: &str) -> bool {
    node.contains_key(keyword) && node.keys().any(|other| other != keyword && is_rule(other))
}

/// Makes `node` demand what `other` demands too.
fn merge(node: &mut Node, mut other: Node) {
    let declared = |node: &Node| {
        node.get("properties")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default()
    };
    let keep_only = |open: &mut Node, closed: &Node| {
        if let (Some(Value::Object(properties)), Some(Value::Bool(false))) = (
            open.get_mut("properties"),
            closed.get("additionalProperties"),
        ) {
            let allowed = declared(closed);
            properties.retain(|name, _| allowed.contains_key(name));
        }
    };
    keep_only(node, &other);
    keep_only(&mut other, node);
    for (keyword, theirs) in other {
        let Some(ours) = node.get_mut(&keyword).filter(|ours| **ours != theirs) else {
            node.insert(keyword, theirs);
            continue;
        };
        match (keyword.as_str(), ours, theirs) {
            ("properties", Value::Object(ours), Value::Object(theirs)) => {
                for (name, theirs) in theirs {
                    match ours.get_mut(&name) {
                        Some(ours) => *ours = json!({ "allOf": [ours.take(), theirs] }),
                        None => drop(ours.insert(name, theirs)),
                    }
                }
            }
            ("required" | "allOf", Value::Array(ours), Value::Array(theirs)) => {
                let new: Vec<_> = theirs
                    .into_iter()
                    .filter(|item| !ours.contains(item))
                    .collect();
                ours.extend(new);
            }
            ("enum", Value::Array(ours), Value::Array(theirs)) => {
                ours.retain(|value| theirs.contains(value))
            }
            ("anyOf" | "oneOf", Value::Array(ours), theirs) => {
                ours.iter_mut().for_each(|ours| {
                    *ours = json!({ "allOf": [ours.take(), { "anyOf": theirs }] })
                });
            }
            ("additionalProperties", ours, theirs @ Value::Bool(false)) => *ours = theirs,
            ("items" | "additionalProperties", ours @ Value::Object(_), theirs) => {
                *ours = json!({ "allOf": [ours.take(), theirs] });
            }
            ("type", _, theirs) => intersect_types(node, &theirs),
            ("minimum" | "exclusiveMinimum" | "minLength" | "minItems", ours, theirs)
                if theirs.as_f64() > ours.as_f64() =>
            {
                *ours = theirs
            }
            ("maximum" | "exclusiveMaximum" | "maxLength" | "maxItems", ours, theirs)
                if theirs.as_f64() < ours.as_f64() =>
            {
                *ours = theirs
            }
            ("description", _, Value::String(theirs)) => shape::describe(node, &theirs),
            _ => {}
        }
    }
}

fn intersect_types(node: &mut Node, theirs: &Value) {
    let types = |stated: &Value| {
        let names = stated
            .as_array()
            .map_or(std::slice::from_ref(stated), Vec::as_slice);
        names
            .iter()
            .filter_map(|name| Types::named(name.as_str()?))
            .fold(Types::NONE, |all, types| all | types)
    };
    let common = types(&node["type"]) & types(theirs);
    node["type"] = super::normalize::names_of(common).into();
    if list(node, "type").is_empty() {
        node.insert("enum".into(), json!([]));
    }
}
