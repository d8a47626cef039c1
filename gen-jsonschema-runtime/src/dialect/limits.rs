//! Hard limits on the size of one schema, and of one request.

use super::providers::{self, Provider};
use super::{Dialect, DialectError, Misfit, Outcome};
use crate::notes;
use crate::shape::{has_type, list};
use crate::walk::{self, Node, walk};
use serde_json::Value;

pub(super) struct Sizes {
    pub properties: usize,
    /// Of objects within objects. References are not followed, and each definition starts anew.
    pub depth: usize,
    pub enum_values: usize,
    /// Over property names, definition names and enum values.
    pub characters: usize,
    /// One enum with more values than this may have only `long_enum_characters`.
    pub long_enum_values: usize,
    pub long_enum_characters: usize,
}

pub(super) fn check_sizes(schema: &mut Value, provider: &Provider) -> Outcome {
    let Some(limits) = &provider.sizes else {
        return Ok(());
    };
    let (mut properties, mut enum_values, mut characters) = (0, 0, 0);
    let mut pending = vec![(schema, 0, String::new())];
    while let Some((schema, depth, mut path)) = pending.pop() {
        let Value::Object(node) = schema else {
            continue;
        };
        if node.contains_key(notes::ORIGIN) {
            path = Misfit::at(node, "").path;
        }
        let depth = depth + usize::from(has_type(node, "object"));
        let values = list(node, "enum");
        let length = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string().len(), |text| text.chars().count())
        };
        let enum_characters: usize = values.iter().map(length).sum();
        properties += names(node, "properties").count();
        enum_values += values.len();
        characters += enum_characters
            + names(node, "properties")
                .chain(names(node, "$defs"))
                .map(|name| name.chars().count())
                .sum::<usize>();
        let long_enum_characters = if values.len() > limits.long_enum_values {
            enum_characters
        } else {
            0
        };
        let counts = [
            (depth, limits.depth, "levels of nested objects"),
            (properties, limits.properties, "properties in all"),
            (enum_values, limits.enum_values, "enum values in all"),
            (
                characters,
                limits.characters,
                "characters over all names and enum values",
            ),
            (
                long_enum_characters,
                limits.long_enum_characters,
                "characters in one long enum",
            ),
        ];
        if let Some((_, limit, what)) = counts.iter().find(|(count, limit, _)| count > limit) {
            return Err(Misfit {
                rule: format!("the limit is {limit} {what}"),
                path,
            });
        }
        let first_child = pending.len();
        walk::for_each_child(node, |keyword, _, child| {
            pending.push((
                child,
                if keyword == "$defs" { 0 } else { depth },
                path.clone(),
            ));
        });
        pending[first_child..].reverse();
    }
    Ok(())
}

fn names<'a>(node: &'a Node, keyword: &str) -> impl Iterator<Item = &'a String> {
    node.get(keyword)
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Node::keys)
}

/// Checks what counts over a whole request. `schemas` are as they are sent, and `tools` of them are tools.
pub(crate) fn check_request(
    dialect: Dialect,
    tools: usize,
    schemas: Vec<Value>,
) -> Result<(), DialectError> {
    let limits = &providers::of(dialect).request;
    let (mut optional, mut unions) = (0, 0);
    for mut schema in schemas {
        walk(&mut schema, |node| {
            optional += names(node, "properties")
                .count()
                .saturating_sub(list(node, "required").len());
            unions += usize::from(node.contains_key("anyOf"));
        });
    }
    let counts = [
        (tools, limits.tools, "strict tools"),
        (optional, limits.optional_properties, "optional parameters"),
        (
            unions,
            limits.unions,
            "union parameters, nullable ones included",
        ),
    ];
    match counts.iter().find(|(count, limit, _)| count > limit) {
        Some((count, limit, what)) => Err(DialectError::new(
            dialect,
            format!("the limit for one request is {limit} {what}, and this has {count}"),
        )),
        None => Ok(()),
    }
}
