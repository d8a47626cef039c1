//! Gemini's OpenAPI spelling, which is not JSON Schema: upper-case types, `nullable`, and no closed objects.

use crate::shape::{self, add_null_branch, has_type};
use crate::walk::{Node, walk};
use serde_json::Value;

pub(crate) fn to_open_api(schema: &mut Value) {
    walk(schema, |node| {
        if let Some(Value::Array(branches)) = node.shift_remove("anyOf") {
            spell_union(node, branches.into_iter().map(shape::into_node).collect());
        }
        // Vertex refuses the type NULL.
        if has_type(node, "null") {
            node["type"] = "string".into();
            node.insert("nullable".into(), true.into());
            shape::describe(node, "Always null.");
        }
        if let Some(Value::String(name)) = node.get_mut("type") {
            name.make_ascii_uppercase();
        }
        node.shift_remove("additionalProperties");
        if shape::list(node, "required").is_empty() {
            node.shift_remove("required");
        }
        if let Some(Value::Object(properties)) = node
            .get("properties")
            .filter(|properties| **properties != Value::Object(Node::new()))
        {
            node.insert(
                "propertyOrdering".into(),
                properties.keys().cloned().collect(),
            );
        }
    });
}

/// Vertex refuses any field beside `anyOf`, so null goes to every branch, and the description to the first.
fn spell_union(node: &mut Node, mut branches: Vec<Node>) {
    if branches.len() > 1 && branches.pop_if(|last| has_type(last, "null")).is_some() {
        branches
            .iter_mut()
            .for_each(|branch| drop(branch.insert("nullable".into(), true.into())));
    }
    let Some(first) = branches.first_mut() else {
        return;
    };
    shape::inherit_annotations(first, std::mem::take(node));
    if branches.len() == 1 {
        node.append(&mut branches[0]);
    } else {
        node.insert("anyOf".into(), branches.into());
    }
}

/// The JSON Schema that `schema` means, if it is in the OpenAPI spelling.
pub(crate) fn from_open_api(schema: &Value) -> Option<Value> {
    if schema.get("type")? != "OBJECT" {
        return None;
    }
    let mut schema = schema.clone();
    walk(&mut schema, |node| {
        if let Some(Value::String(name)) = node.get_mut("type") {
            name.make_ascii_lowercase();
        }
        node.shift_remove("propertyOrdering");
        if node.shift_remove("nullable") == Some(true.into()) {
            add_null_branch(node);
        }
    });
    Some(schema)
}
