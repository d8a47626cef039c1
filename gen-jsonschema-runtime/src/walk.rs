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

use crate::json::Json;
use crate::{input, pointer};
use serde_json::{Map, Value};

/// A schema that is a JSON object. `true` and `false` have nothing to visit.
pub type Node = Map<String, Value>;

/// Calls `visit` on every schema in `schema`, parents first.
///
/// It descends only through keywords whose values are schemas, from draft 7 to 2020-12, and so into whatever `visit`
/// leaves there. Property names and the data in `const`, `enum`, `default` and `examples` are never taken for
/// schemas. `$ref` is not followed.
pub fn walk(schema: &mut Value, mut visit: impl FnMut(&mut Node)) {
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        if let Value::Object(node) = schema {
            visit(node);
            let first_child = pending.len();
            for_each_child(node, |_, _, child| pending.push(child));
            pending[first_child..].reverse();
        }
    }
}

/// Decodes `text`, [`walk`]s it, and encodes it again with its keys in order.
///
/// Text that does not decode to a JSON object comes back unchanged.
pub fn rewrite(text: impl AsRef<str>, visit: impl FnMut(&mut Node)) -> String {
    let text = text.as_ref();
    match Json::parse_within(text.trim_start_matches('\u{feff}'), input::MAX_SCHEMA_DEPTH) {
        Ok(json @ Json::Object(_)) => {
            let mut schema = json.to_value();
            walk(&mut schema, visit);
            schema.to_string()
        }
        _ => text.to_owned(),
    }
}

/// Whether `node` describes objects: its `type` is or includes `"object"`, or it has `properties` and no `type`.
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

/// [`walk`], with the JSON Pointer of each node.
pub(crate) fn walk_with_pointers(schema: &mut Value, mut visit: impl FnMut(&mut Node, &str)) {
    let mut pending = vec![(schema, String::new())];
    while let Some((schema, at)) = pending.pop() {
        if let Value::Object(node) = schema {
            visit(node, &at);
            let first_child = pending.len();
            for_each_child(node, |keyword, step, child| {
                let at = match step {
                    Step::Only => format!("{at}/{keyword}"),
                    Step::Index(index) => format!("{at}/{keyword}/{index}"),
                    Step::Name(name) => format!("{at}/{keyword}/{}", pointer::escape(name)),
                };
                pending.push((child, at));
            });
            pending[first_child..].reverse();
        }
    }
}

/// Which of a keyword's schemas a child is.
pub(crate) enum Step<'a> {
    Only,
    Index(usize),
    Name(&'a str),
}

pub(crate) fn for_each_child<'a>(
    node: &'a mut Node,
    mut each: impl FnMut(&'a str, Step<'a>, &'a mut Value),
) {
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
                | "dependencies",
                Value::Object(named),
            ) => named
                .iter_mut()
                .for_each(|(name, child)| each(keyword, Step::Name(name), child)),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(list)) => {
                list.iter_mut()
                    .enumerate()
                    .for_each(|(index, child)| each(keyword, Step::Index(index), child));
            }
            (
                "items"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contentSchema",
                child,
            ) => each(keyword, Step::Only, child),
            _ => {}
        }
    }
}
