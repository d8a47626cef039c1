//! Gemini's OpenAPI spelling, which is not JSON Schema: upper-case types, `nullable`, and no closed objects.

use super::keywords::*;
use super::{Content, Node, Type, TypeList};

impl Node {
    pub(crate) fn spell_as_open_api(&mut self) {
        self.walk(|node| {
            if let Some(branches) = node.take(ANY_OF) {
                spell_union(node, branches);
            }
            // Vertex refuses the type NULL.
            if node.is(Type::Null) {
                node.set(TYPE, Type::String);
                node.set(NULLABLE, true);
                node.describe("Always null.");
            }
            if let Some(&TypeList::One(only)) = node.get(TYPE) {
                node.set_value(TYPE.name, only.name().to_ascii_uppercase().into());
            }
            node.remove(ADDITIONAL_PROPERTIES.name);
            if node.list(REQUIRED).is_empty() {
                node.remove(REQUIRED.name);
            }
            let order: Vec<String> = node.properties().map(|(name, _)| name.clone()).collect();
            if !order.is_empty() {
                node.set(PROPERTY_ORDERING, order);
            }
        });
    }

    /// The JSON Schema that this means, if it is in the OpenAPI spelling.
    pub(crate) fn read_as_open_api(&self) -> Option<Node> {
        if self.content(TYPE.name)? != &Content::Data("OBJECT".into()) {
            return None;
        }
        let mut schema = self.clone();
        schema.walk(|node| {
            if let Some(Content::Data(serde_json::Value::String(name))) = node.content(TYPE.name) {
                node.set_value(TYPE.name, name.to_ascii_lowercase().into());
            }
            node.remove(PROPERTY_ORDERING.name);
            if node.take(NULLABLE) == Some(true) {
                node.add_null_branch();
            }
        });
        Some(schema)
    }
}

/// Vertex refuses any field beside `anyOf`, so null goes to every branch, and the description to the first.
fn spell_union(node: &mut Node, mut branches: Vec<Node>) {
    if branches.len() > 1 && branches.pop_if(|last| last.is(Type::Null)).is_some() {
        branches
            .iter_mut()
            .for_each(|branch| branch.set(NULLABLE, true));
    }
    let Some(first) = branches.first_mut() else {
        return;
    };
    first.inherit_annotations(std::mem::take(node));
    if branches.len() == 1 {
        *node = branches.remove(0);
    } else {
        node.set(ANY_OF, branches);
    }
}
