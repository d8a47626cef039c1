//! Hard limits on the size of one schema, and of one request.

use super::profiles::Sizes;
use super::rewrite::{Misfit, Outcome};
use super::{Dialect, DialectError};
use crate::schema::Node;
use crate::schema::keywords::*;
use serde_json::Value;

pub(super) fn check_sizes(schema: &Node, limits: &Sizes) -> Outcome {
    let (mut properties, mut enum_values, mut characters) = (0, 0, 0);
    let mut pending = vec![(schema, 0, None)];
    while let Some((node, depth, outer_origin)) = pending.pop() {
        let origin = node.origin.or(outer_origin);
        let depth = depth + usize::from(node.is(Type::Object));
        let values = node.list(ENUM);
        let length = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string().len(), |text| text.chars().count())
        };
        let enum_characters: usize = values.iter().map(length).sum();
        properties += names(node, PROPERTIES).count();
        enum_values += values.len();
        characters += enum_characters
            + names(node, PROPERTIES)
                .chain(names(node, DEFS))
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
                origin,
            });
        }
        let first_child = pending.len();
        node.for_each_child(|keyword, _, child| {
            pending.push((child, if keyword == DEFS.name { 0 } else { depth }, origin))
        });
        pending[first_child..].reverse();
    }
    Ok(())
}

fn names(node: &Node, keyword: Keyword<Named>) -> impl Iterator<Item = &String> {
    node.get(keyword).into_iter().flat_map(Named::keys)
}

/// Checks a tool's name. Where sources give two lengths, the shorter holds.
pub fn check_name(name: &str, dialect: Dialect) -> Result<(), DialectError> {
    let rule = dialect.profile().tool_names;
    if rule.accepts(name) {
        return Ok(());
    }
    let first = if rule.starts_like_identifier {
        ", with a letter or `_` first"
    } else {
        ""
    };
    let rule = format!(
        "the name {name:?} must be 1 to {} letters, digits or any of `{}`{first}",
        rule.max_length, rule.others
    );
    Err(DialectError::new(dialect, rule))
}

/// Checks what counts over a whole request. `schemas` are as they are sent, and `tools` of them are tools.
pub(crate) fn check_request(
    dialect: Dialect,
    tools: usize,
    schemas: &[Node],
) -> Result<(), DialectError> {
    let limits = &dialect.profile().request;
    let (mut optional, mut unions) = (0, 0);
    for node in schemas.iter().flat_map(Node::descendants) {
        optional += names(node, PROPERTIES)
            .count()
            .saturating_sub(node.list(REQUIRED).len());
        unions += usize::from(node.has(ANY_OF));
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
