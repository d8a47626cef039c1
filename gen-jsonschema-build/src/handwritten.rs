//! Checks the pieces of JSON Schema that users write themselves.

use crate::diagnostic::{Diagnostic, Result, Site};
use gen_jsonschema_runtime::__private::{engine_need, into_node, parse_value};
use gen_jsonschema_runtime::walk::walk;
use serde_json::{Value, json};

/// The checker knows these well, so if it would hand one to boon, that one is malformed.
const SIMPLE_KEYWORDS: [&str; 16] = [
    "type",
    "required",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "title",
    "description",
    "examples",
    "deprecated",
];

pub fn parse(text: &str, site: &Site) -> Result<Value> {
    let invalid = |problem: String| {
        Diagnostic::at(
            site,
            format!("this is not a JSON Schema of draft 2020-12: {problem}"),
        )
    };
    let mut schema =
        into_node(parse_value(text.as_bytes()).map_err(|error| invalid(error.to_string()))?).into();
    let mut errors = Vec::new();
    walk(&mut schema, |node| {
        for (keyword, value) in node {
            let is_schema = |value: &Value| value.is_object() || value.is_boolean();
            let is_well_formed = match (keyword.as_str(), &*value) {
                ("pattern", Value::String(pattern)) => check_pattern(pattern, site)
                    .map_err(|error| errors.push(error))
                    .is_ok(),
                ("format" | "$ref", value) => value.is_string(),
                ("enum", value) => value.is_array(),
                ("items" | "additionalProperties" | "propertyNames" | "not", value) => {
                    is_schema(value)
                }
                ("properties" | "$defs", value) => value
                    .as_object()
                    .is_some_and(|named| named.values().all(is_schema)),
                ("anyOf" | "oneOf" | "allOf" | "prefixItems", value) => value
                    .as_array()
                    .is_some_and(|list| !list.is_empty() && list.iter().all(is_schema)),
                ("pattern", _) => false,
                (keyword, value) => {
                    !SIMPLE_KEYWORDS.contains(&keyword)
                        || engine_need(&json!({ keyword: value })) == Ok(None)
                }
            };
            if !is_well_formed {
                errors.push(invalid(format!("`{keyword}` cannot be {value}")));
            }
        }
    });
    errors.into_iter().next().map_or(Ok(schema), Err)
}

pub fn check_pattern(pattern: &str, site: &Site) -> Result<()> {
    let cause = match regex_syntax::parse(pattern) {
        Ok(_) => return Ok(()),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        Err(other) => other.to_string(),
    };
    Err(Diagnostic::at(
        site,
        format!("bad pattern `{pattern}`: {cause}"),
    ))
}
