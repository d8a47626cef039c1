//! Rewrites of an object's properties: which are required, what they are called, and which comes first.

use super::encode::boxed;
use super::providers::Provider;
use super::{Outcome, try_walk};
use crate::definitions::{referenced, unused_name};
use crate::notes;
use crate::shape::{
    self, add_null_branch, describe, extract, has_type, is_annotation, list, names_null,
};
use crate::walk::Node;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Every property is required, and null stands for absence.
pub(super) fn optional_as_null(schema: &mut Value, _: &Provider) -> Outcome {
    require_leading(schema, |properties, _| properties.len())
}

/// Some models skip an optional property that comes before a required one, so those are required too.
pub(super) fn early_optional_as_null(schema: &mut Value, _: &Provider) -> Outcome {
    require_leading(schema, |properties, required| {
        properties.len()
            - properties
                .keys()
                .rev()
                .take_while(|name| !required.contains(*name))
                .count()
    })
}

fn require_leading(schema: &mut Value, how_many: fn(&Node, &BTreeSet<String>) -> usize) -> Outcome {
    let definitions = schema.get("$defs").cloned().unwrap_or_default();
    try_walk(schema, |node| {
        let required = shape::required(node);
        let three_states = list(node, notes::ABSENT_IS_NOT_NULL).to_vec();
        let Some(Value::Object(properties)) = node.get_mut("properties") else {
            return Ok(());
        };
        let count = how_many(properties, &required);
        let names: Value = properties.keys().take(count).cloned().collect();
        let mut stand_ins = Vec::new();
        for (name, property) in properties
            .iter_mut()
            .take(count)
            .filter(|(name, _)| !required.contains(*name))
        {
            let Value::Object(property) = property else {
                continue;
            };
            if takes_null(property, &definitions, &mut BTreeSet::new()) {
                let has_other_default = property
                    .get("default")
                    .is_some_and(|default| !default.is_null());
                if !has_other_default && !three_states.contains(&json!(name)) {
                    continue;
                }
                let mut inner = boxed(extract(property, |keyword| !is_annotation(keyword)));
                property.append(&mut inner);
                describe(
                    property,
                    r#"Give null to leave this out, and {"value": null} to set it to null."#,
                );
            }
            add_null_branch(property);
            stand_ins.push(name.clone());
        }
        node.insert("required".into(), names);
        node.insert(notes::NULL_IS_ABSENT.into(), stand_ins.into());
        Ok(())
    })
}

fn takes_null(node: &Node, definitions: &Value, seen: &mut BTreeSet<String>) -> bool {
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        if names_null(node) {
            return true;
        }
        let target = referenced(node)
            .filter(|name| seen.insert(name.clone()))
            .map(|name| &definitions[name]);
        pending.extend(
            list(node, "anyOf")
                .iter()
                .chain(target)
                .filter_map(Value::as_object),
        );
    }
    false
}

/// A top-level key that the provider refuses, such as `!type`, is sent under a name that it accepts.
pub(super) fn rename_refused_keys(schema: &mut Value, provider: &Provider) -> Outcome {
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return Ok(());
    };
    let accepts = |key: &str| {
        (1..=64).contains(&key.len())
            && key
                .char_indices()
                .all(|(at, char)| (provider.accepts_in_key)(at, char))
    };
    let mut renamed = BTreeMap::new();
    for key in properties.keys().filter(|key| !accepts(key)) {
        let plain: String = key
            .chars()
            .map(|char| {
                if (provider.accepts_in_key)(1, char) {
                    char
                } else {
                    '_'
                }
            })
            .take(56)
            .collect();
        let plain = if accepts(&plain) {
            plain
        } else {
            format!("_{plain}")
        };
        let sent = unused_name(&plain, |name| {
            properties.contains_key(name) || renamed.values().any(|sent| sent == name)
        });
        renamed.insert(key.clone(), sent);
    }
    if renamed.is_empty() {
        return Ok(());
    }
    let rename = |key: String| renamed.get(&key).cloned().unwrap_or(key);
    *properties = std::mem::take(properties)
        .into_iter()
        .map(|(key, property)| (rename(key), property))
        .collect();
    for keyword in ["required", notes::NULL_IS_ABSENT, notes::SPREAD] {
        for key in schema
            .get_mut(keyword)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            *key = rename(key.as_str().unwrap_or_default().to_owned()).into();
        }
    }
    schema[notes::RENAMED] = renamed
        .into_iter()
        .map(|(meant, sent)| (sent, meant))
        .collect();
    Ok(())
}

/// An object below the root must have a property, so it gets one that means nothing.
pub(super) fn fill_empty_objects(schema: &mut Value, _: &Provider) -> Outcome {
    let mut is_root = true;
    try_walk(schema, |node| {
        if !std::mem::take(&mut is_root) && node.get("properties") == Some(&json!({})) {
            node["properties"]["unused"] =
                json!({ "description": "Leave this out.", "type": "boolean" });
            shape::push(node, notes::ADDED, "unused");
        }
        Ok(())
    })
}

/// Objects in one union must not open with the same key, unless its value tells them apart.
///
/// Such a key is moved to the front if there is one, and made up if there is not.
pub(super) fn distinguish_first_keys(schema: &mut Value, _: &Provider) -> Outcome {
    let definitions = schema.get("$defs").cloned().unwrap_or_default();
    let mut tagged_definitions = BTreeMap::new();
    try_walk(schema, |node| {
        let Some(Value::Array(branches)) = node.get_mut("anyOf") else {
            return Ok(());
        };
        let objects: Vec<Option<&Node>> = branches
            .iter()
            .map(|branch| properties_of(branch, &definitions))
            .collect();
        let mut by_first_key: BTreeMap<&String, Vec<usize>> = BTreeMap::new();
        for (index, properties) in objects.iter().enumerate() {
            if let Some(first) = properties.and_then(|properties| properties.keys().next()) {
                by_first_key.entry(first).or_default().push(index);
            }
        }
        let made_up = unused_name("variant", |key| {
            objects
                .iter()
                .flatten()
                .any(|object| object.contains_key(key))
        });
        let mut fronts = Vec::new();
        for (first, rivals) in by_first_key.iter().filter(|(_, rivals)| rivals.len() > 1) {
            let tells_apart =
                |key: &String| is_tag(rivals.iter().map(|rival| objects[*rival]?.get(key)));
            if !tells_apart(first) {
                let can_move = |key: &&String| {
                    !by_first_key.contains_key(key)
                        && rivals
                            .iter()
                            .all(|rival| branches[*rival].get("$ref").is_none())
                };
                let tag = objects[rivals[0]]
                    .into_iter()
                    .flat_map(Node::keys)
                    .filter(can_move)
                    .find(|key| tells_apart(key));
                fronts.extend(
                    rivals
                        .iter()
                        .map(|rival| (*rival, tag.unwrap_or(&made_up).clone())),
                );
            }
        }
        for (index, key) in fronts {
            match branches[index].as_object().and_then(referenced) {
                Some(name) => drop(tagged_definitions.entry(name).or_insert(key)),
                None => put_first(&mut branches[index], &key, &format!("option_{}", index + 1)),
            }
        }
        Ok(())
    })?;
    for (name, key) in tagged_definitions {
        put_first(
            &mut schema["$defs"][&name],
            &key,
            &name.replace(['"', '\n'], "_"),
        );
    }
    Ok(())
}

fn properties_of<'a>(branch: &'a Value, definitions: &'a Value) -> Option<&'a Node> {
    let branch = branch.as_object()?;
    let object = referenced(branch).map_or(Some(branch), |name| definitions[name].as_object())?;
    object
        .get("properties")
        .filter(|_| has_type(object, "object"))?
        .as_object()
}

/// Whether each schema lists its values, and no two share one.
fn is_tag<'a>(mut schemas: impl Iterator<Item = Option<&'a Value>>) -> bool {
    let mut seen = std::collections::HashSet::new();
    schemas.all(|schema| {
        let values = schema.and_then(|schema| schema.get("enum")?.as_array());
        values.is_some_and(|values| values.iter().all(|value| seen.insert(value)))
    })
}

/// Moves property `key` to the front, adding it as the constant `label` if the object lacks it.
fn put_first(object: &mut Value, key: &str, label: &str) {
    let Value::Object(object) = object else {
        return;
    };
    let Some(Value::Object(properties)) = object.get_mut("properties") else {
        return;
    };
    let existing = properties.shift_remove(key);
    let is_added = existing.is_none();
    properties.shift_insert(
        0,
        key.to_owned(),
        existing.unwrap_or(json!({ "type": "string", "enum": [label] })),
    );
    object["required"] = properties.keys().cloned().collect();
    if is_added {
        shape::push(object, notes::ADDED, key);
    }
}
