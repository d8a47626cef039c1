//! Visits the schemas inside a schema, for writing adapters of your own.
//!
//! ```
//! use gen_jsonschema_runtime::walk;
//!
//! let open = r#"{"type":"object","properties":{"items":{"type":"string"}}}"#;
//! let closed = walk::rewrite(open, |node| {
//!     if walk::is_object_node(node) {
//!         node.insert("additionalProperties".into(), false.into());
//!     }
//! });
//! assert!(closed.ends_with(r#"{"type":"string"}},"additionalProperties":false}"#));
//! ```

use super::keywords::{Form, lookup};
use crate::json::{Cursor, MAX_SCHEMA_DEPTH};
use serde_json::{Map, Value};

/// A schema that is a JSON object. `true` and `false` have nothing to visit.
pub type Node = Map<String, Value>;

/// Calls `visit` on every schema in `schema`, parents first.
///
/// It descends only through keywords whose values are schemas, from draft 7 to 2020-12, and so into whatever `visit`
/// leaves there. Property names and the data in `const`, `enum`, `default` and `examples` are never taken for
/// schemas. `$ref` is not followed.
///
/// ```
/// let mut schema = serde_json::json!({ "title": "List", "items": { "title": "Item" } });
/// gen_jsonschema_runtime::walk::walk(&mut schema, |node| drop(node.shift_remove("title")));
/// assert_eq!(schema, serde_json::json!({ "items": {} }));
/// ```
pub fn walk(schema: &mut Value, mut visit: impl FnMut(&mut Node)) {
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        if let Value::Object(node) = schema {
            visit(node);
            let first_child = pending.len();
            push_children(node, &mut pending);
            pending[first_child..].reverse();
        }
    }
}

/// Decodes `text`, [`walk`]s it, and encodes it again with its keys in order.
///
/// Text that does not decode to a JSON object comes back unchanged. The [module's page](self) has an example.
pub fn rewrite(text: impl AsRef<str>, visit: impl FnMut(&mut Node)) -> String {
    let text = text.as_ref();
    let mut cursor =
        Cursor::new(text.trim_start_matches('\u{feff}')).with_max_depth(MAX_SCHEMA_DEPTH);
    match (cursor.value(), cursor.finish()) {
        (Ok(mut schema @ Value::Object(_)), Ok(())) => {
            walk(&mut schema, visit);
            schema.to_string()
        }
        _ => text.to_owned(),
    }
}

/// Whether `node` describes objects: its `type` is or includes `"object"`, or it has `properties` and no `type`.
///
/// ```
/// let schema = serde_json::json!({ "type": ["object", "null"] });
/// assert!(gen_jsonschema_runtime::walk::is_object_node(&schema));
/// ```
pub fn is_object_node(node: &impl AsNode) -> bool {
    node.as_node().is_some_and(|node| match node.get("type") {
        Some(Value::Array(types)) => types.iter().any(|name| name == "object"),
        Some(name) => name == "object",
        None => node.contains_key("properties"),
    })
}

/// A [`Node`], or a `Value` that may be one.
pub trait AsNode {
    /// The node, if this is one.
    fn as_node(&self) -> Option<&Node>;
}

impl AsNode for Node {
    fn as_node(&self) -> Option<&Node> {
        Some(self)
    }
}

impl AsNode for Value {
    fn as_node(&self) -> Option<&Node> {
        self.as_object()
    }
}

fn push_children<'a>(node: &'a mut Node, children: &mut Vec<&'a mut Value>) {
    for (keyword, value) in node {
        match (lookup(keyword), value) {
            (Some((_, Form::Named)), Value::Object(named)) => children.extend(named.values_mut()),
            (Some((_, Form::Schemas) | ("items", _)), Value::Array(list)) => children.extend(list),
            (Some((_, Form::Schema)), child) => children.push(child),
            _ => {}
        }
    }
}
