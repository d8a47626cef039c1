//! Rewrites that ask for other JSON than the original does. Each leaves a note by which the reply is turned back.

use super::providers::Provider;
use super::{BOX_KEY, ITEM_KEY, Outcome, try_walk};
use crate::definitions::{edit_with_table, referenced, unused_name};
use crate::notes;
use crate::shape::{self, describe, extract, has_type, is_annotation, list, record};
use crate::walk::{self, Node};
use serde_json::{Value, json};

/// `{"a": 1}` is sent as `[{"key": "a", "value": 1}]`. Beside declared properties, that list is one more property.
pub(super) fn maps_as_entries(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if !has_type(node, "object") || node.contains_key("enum") {
            return Ok(());
        }
        declare_required(node);
        let Some(entries) = take_entries(node) else {
            return Ok(());
        };
        let mut list = Node::from_iter([
            ("type".to_owned(), "array".into()),
            ("items".to_owned(), entries),
        ]);
        list.insert(notes::ENCODING.into(), notes::AS_ENTRIES.into());
        match node.get_mut("properties") {
            Some(Value::Object(properties)) if !properties.is_empty() => {
                let name = unused_name("other_entries", |name| properties.contains_key(name));
                describe(&mut list, "Any further properties, each key once.");
                properties.insert(name.clone(), list.into());
                shape::push(node, "required", &*name);
                shape::push(node, notes::SPREAD, name);
            }
            _ => {
                for (from, to) in [("minProperties", "minItems"), ("maxProperties", "maxItems")] {
                    list.extend(node.get(from).map(|count| (to.to_owned(), count.clone())));
                }
                node.retain(|keyword, _| is_annotation(keyword) || keyword == "$defs");
                node.append(&mut list);
                describe(node, "A map as a list of entries, each key once.");
            }
        }
        Ok(())
    })
}

/// Declares each required property that is not.
pub(super) fn declare_required(node: &mut Node) {
    let rest = node
        .get("additionalProperties")
        .filter(|rest| rest.is_object())
        .cloned()
        .unwrap_or(json!({}));
    for name in list(node, "required")
        .to_vec()
        .iter()
        .filter_map(Value::as_str)
    {
        if let Value::Object(properties) = node.entry("properties").or_insert_with(|| json!({})) {
            properties.entry(name).or_insert_with(|| rest.clone());
        }
    }
}

/// The schema of one entry, if the object is meant to have keys that it does not declare.
fn take_entries(node: &mut Node) -> Option<Value> {
    let keys = node.shift_remove("propertyNames");
    let mut kinds = Vec::new();
    for (pattern, value) in node
        .shift_remove("patternProperties")
        .map(shape::into_node)
        .unwrap_or_default()
    {
        kinds.push((json!({ "type": "string", "pattern": pattern }), value));
    }
    let rest = match node.shift_remove("additionalProperties") {
        Some(Value::Bool(false)) => None,
        Some(Value::Bool(true)) => Some(json!({})),
        // Hand-written objects are often open only because that is the default.
        None => (kinds.is_empty() && !node.contains_key("properties")).then(|| json!({})),
        rest => rest,
    };
    if let Some(rest) = rest {
        let is_typed = |keys: &Value| {
            ["type", "anyOf", "$ref"]
                .iter()
                .any(|keyword| keys.get(keyword).is_some())
        };
        kinds.push((
            keys.filter(is_typed).unwrap_or(json!({ "type": "string" })),
            rest,
        ));
    }
    let entry = |(key, value)| {
        Value::Object(record([
            ("key".to_owned(), key),
            (BOX_KEY.to_owned(), value),
        ]))
    };
    let mut entries: Vec<Value> = kinds.into_iter().map(entry).collect();
    if entries.len() > 1 {
        Some(json!({ "anyOf": entries }))
    } else {
        entries.pop()
    }
}

/// Where maps are accepted but `propertyNames` is not, a closed set of keys is declared instead.
pub(super) fn enum_keys_as_properties(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        declare_required(node);
        let keys = node
            .get("propertyNames")
            .and_then(|keys| keys.get("enum")?.as_array());
        // Each key repeats the value's schema, which nested maps would multiply.
        let is_small = |values: &&Value| {
            values.is_object() && !values.to_string().contains("\"propertyNames\"")
        };
        if let (Some(keys), Some(values), None) = (
            keys,
            node.get("additionalProperties").filter(is_small),
            node.get("properties"),
        ) {
            let properties: Value = keys
                .iter()
                .filter_map(Value::as_str)
                .map(|key| (key, values.clone()))
                .collect();
            node.shift_remove("propertyNames");
            node.insert("properties".into(), properties);
            node.insert("additionalProperties".into(), false.into());
        }
        Ok(())
    })
}

/// `["a", 1]` is sent as `{"item_1": "a", "item_2": 1}`. Items past the fixed ones go in a last property.
pub(super) fn tuples_as_objects(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        let Some(Value::Array(items)) = node
            .shift_remove("prefixItems")
            .filter(|items| *items != json!([]))
        else {
            if has_type(node, "array") && !node.contains_key("enum") {
                node.entry("items").or_insert_with(|| json!({}));
            }
            return Ok(());
        };
        let length = items.len() as u64;
        let limit = |keyword| node.get(keyword).and_then(Value::as_u64);
        let (has_rest, rest_min) = (
            limit("maxItems").is_none_or(|max| max > length),
            limit("minItems").unwrap_or(0).saturating_sub(length),
        );
        let rest_max = limit("maxItems").map(|max| max.saturating_sub(length));
        let kept = limit("maxItems").unwrap_or(length).min(length) as usize;
        let mut properties: Vec<_> = (1..)
            .map(|number| format!("{ITEM_KEY}{number}"))
            .zip(items)
            .take(kept)
            .collect();
        if let Some(rest) = node.shift_remove("items").filter(|_| has_rest) {
            let mut rest = shape::into_node(json!({ "type": "array", "items": rest }));
            rest.extend((rest_min > 0).then(|| ("minItems".to_owned(), rest_min.into())));
            rest.extend(rest_max.map(|max| ("maxItems".to_owned(), max.into())));
            properties.push(("more_items".to_owned(), rest.into()));
            shape::push(node, notes::SPREAD, "more_items");
        }
        node.retain(|keyword, _| !matches!(&**keyword, "minItems" | "maxItems"));
        node.extend(record(properties));
        node.insert(notes::ENCODING.into(), notes::AS_NUMBERED.into());
        Ok(())
    })
}

/// Any JSON is sent as a string that holds it.
pub(super) fn any_as_text(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if !["type", "anyOf", "$ref"]
            .iter()
            .any(|keyword| node.contains_key(*keyword))
        {
            node.insert("type".into(), "string".into());
            node.insert(notes::ENCODING.into(), notes::AS_TEXT.into());
            describe(node, "Any JSON value, written as JSON text in this string.");
        }
        Ok(())
    })
}

/// An `enum` with a member that the provider refuses becomes one of strings that stand for the members.
pub(super) fn respell_literals(schema: &mut Value, provider: &Provider) -> Outcome {
    try_walk(schema, |node| {
        let meanings = list(node, "enum");
        if meanings.iter().all(provider.accepts_literal) {
            return Ok(());
        }
        let mut spellings: Vec<Value> = Vec::new();
        for meaning in meanings {
            let mut text = meaning
                .as_str()
                .map_or_else(|| meaning.to_string(), String::from);
            if !(provider.accepts_literal)(&json!(text)) {
                text = text.replace('"', "'").replace('\n', " ");
            }
            let is_taken = |text: &str| {
                meaning != text && meanings.iter().chain(&spellings).any(|other| other == text)
            };
            spellings.push(unused_name(&text, is_taken).into());
        }
        let meanings = meanings.into();
        node.retain(|keyword, _| is_annotation(keyword) || keyword == "$defs");
        node.insert("type".into(), "string".into());
        node.insert("enum".into(), spellings.into());
        node.insert(notes::MEANINGS.into(), meanings);
        Ok(())
    })
}

/// A root that is not a plain object is sent as `{"value": …}`.
pub(super) fn box_root(schema: &mut Value, _: &Provider) -> Outcome {
    let Value::Object(root) = schema else {
        return Ok(());
    };
    edit_with_table(root, |root, table| {
        for _ in 0..table.len() {
            let is_bare = root
                .keys()
                .all(|keyword| keyword == "$ref" || is_annotation(keyword));
            let Some(target) = referenced(root)
                .and_then(|name| table.get(&name))
                .filter(|_| is_bare)
            else {
                break;
            };
            root.shift_remove("$ref");
            let outer = std::mem::replace(root, shape::into_node(target.clone()));
            shape::inherit_annotations(root, outer);
        }
        if walk::is_object_node(root) {
            root.entry("type").or_insert_with(|| "object".into());
        }
        let is_combined = ["anyOf", "oneOf", "allOf", "enum", "const", "not", "$ref"]
            .iter()
            .any(|key| root.contains_key(*key));
        if is_combined || !has_type(root, "object") {
            let inner = extract(root, |keyword| keyword != "title");
            root.append(&mut boxed(inner));
        }
    });
    Ok(())
}

pub(super) fn boxed(inner: Node) -> Node {
    let mut node = record([(BOX_KEY.to_owned(), inner.into())]);
    node.insert(notes::ENCODING.into(), notes::AS_BOXED.into());
    node
}
