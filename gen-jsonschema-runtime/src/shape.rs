//! Small edits to schema nodes, shared by the builder, the dialects and the generator.

use crate::walk::Node;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Keywords that describe a node without constraining it.
pub(crate) const ANNOTATIONS: [&str; 4] = ["title", "description", "examples", "default"];

/// A schema as a node, even if it is `true` or `false`.
pub fn into_node(schema: Value) -> Node {
    match schema {
        Value::Object(node) => node,
        Value::Bool(false) => Node::from_iter([("enum".to_owned(), json!([]))]),
        _ => Node::new(),
    }
}

/// Moves out of `node` the keywords that `wanted` picks.
pub(crate) fn extract(node: &mut Node, wanted: impl Fn(&str) -> bool) -> Node {
    let (taken, kept) = std::mem::take(node)
        .into_iter()
        .partition(|(keyword, _)| wanted(keyword));
    *node = kept;
    taken
}

pub(crate) fn is_annotation(keyword: &str) -> bool {
    ANNOTATIONS.contains(&keyword) || keyword.starts_with("x-") || keyword == crate::notes::ORIGIN
}

/// Makes `node` accept null too: a scalar by a list of types, anything else by a last branch of one flat `anyOf`.
pub fn add_null(node: &mut Node) {
    let is_listed = node.contains_key("enum") || node.contains_key("const");
    match node.get_mut("type") {
        Some(name)
            if !is_listed
                && matches!(
                    name.as_str(),
                    Some("string" | "integer" | "number" | "boolean")
                ) =>
        {
            *name = json!([name, "null"]);
        }
        _ => add_null_branch(node),
    }
}

pub(crate) fn add_null_branch(node: &mut Node) {
    if names_null(node) {
        return;
    }
    let mut inner = extract(node, |keyword| !is_annotation(keyword));
    let mut branches = match inner.get_mut("anyOf").map(Value::take) {
        Some(Value::Array(branches)) if inner.len() == 1 => branches,
        Some(branches) => {
            inner["anyOf"] = branches;
            vec![inner.into()]
        }
        None => vec![inner.into()],
    };
    branches.retain(|branch| branch.get("enum") != Some(&json!([])));
    branches.push(json!({ "type": "null" }));
    node.insert("anyOf".into(), branches.into());
}

/// Whether `node` plainly accepts null, without following references.
pub fn names_null(node: &Node) -> bool {
    match (node.get("type"), node.get("enum"), node.get("anyOf")) {
        (_, Some(Value::Array(values)), _) => values.contains(&Value::Null),
        (Some(Value::Array(names)), ..) => {
            names.iter().any(|name| name == "null") && !node.contains_key("const")
        }
        (Some(name), ..) => name == "null",
        (None, _, Some(Value::Array(branches))) => {
            branches.iter().filter_map(Value::as_object).any(names_null)
        }
        _ => node.keys().all(|keyword| is_annotation(keyword)),
    }
}

/// Adds a sentence to the description.
pub(crate) fn describe(node: &mut Node, sentence: &str) {
    let description = match node.get("description").and_then(Value::as_str) {
        Some(known) if known.contains(sentence) => return,
        Some(known) if known.contains('\n') => format!("{known}\n\n{sentence}"),
        Some(known) if known.ends_with(['.', '!', '?']) => format!("{known} {sentence}"),
        Some(known) if !known.is_empty() => format!("{known}\n{sentence}"),
        _ => sentence.to_owned(),
    };
    node.insert("description".into(), description.into());
}

/// A closed object whose properties are all required.
pub(crate) fn record(properties: impl IntoIterator<Item = (String, Value)>) -> Node {
    let properties: Node = properties.into_iter().collect();
    let required: Value = properties.keys().cloned().collect();
    let keywords = [
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required),
    ];
    keywords
        .into_iter()
        .chain([("additionalProperties", false.into())])
        .map(|(key, value)| (key.into(), value))
        .collect()
}

pub(crate) fn list<'a>(node: &'a Node, keyword: &str) -> &'a [Value] {
    node.get(keyword)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

pub(crate) fn push(node: &mut Node, keyword: &str, value: impl Into<Value>) {
    if let Value::Array(list) = node.entry(keyword).or_insert_with(|| json!([])) {
        list.push(value.into());
    }
}

pub(crate) fn has_type(node: &Node, name: &str) -> bool {
    node.get("type").is_some_and(|given| given == name)
}

pub(crate) fn required(node: &Node) -> BTreeSet<String> {
    list(node, "required")
        .iter()
        .filter_map(Value::as_str)
        .map(String::from)
        .collect()
}

/// Gives `node` the annotations of the `outer` node that it takes the place of. The outer description comes first.
pub(crate) fn inherit_annotations(node: &mut Node, outer: Node) {
    let own = node
        .get("description")
        .and_then(Value::as_str)
        .map(String::from);
    node.extend(outer);
    if let Some(own) = own {
        describe(node, &own);
    }
}
