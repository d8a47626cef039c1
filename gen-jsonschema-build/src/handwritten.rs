//! Checks the pieces of JSON Schema that users write themselves.

use crate::diagnostic::{Diagnostic, Result, Site};
use gen_jsonschema_runtime::__private::{Node, Pattern, engine_need, is_known_format, parse_value};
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
        Node::from(parse_value(text.as_bytes()).map_err(|error| invalid(error.to_string()))?)
            .spelt_out()
            .to_value();
    let mut errors = Vec::new();
    walk(&mut schema, |node| {
        for (keyword, value) in node {
            let is_schema = |value: &Value| value.is_object() || value.is_boolean();
            let is_well_formed = match (keyword.as_str(), &*value) {
                ("pattern", Value::String(pattern)) => {
                    match ecma_pattern(pattern, site) {
                        Ok(respelt) => *value = respelt.into(),
                        Err(error) => errors.push(error),
                    }
                    continue;
                }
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
                        || engine_need(&json!({ keyword: value }).into()) == Ok(None)
                }
            };
            if !is_well_formed {
                errors.push(invalid(format!("`{keyword}` cannot be {value}")));
            }
        }
    });
    errors.into_iter().next().map_or(Ok(schema), Err)
}

/// The pattern as JavaScript spells it, which is what JSON Schema asks for and what clients compile.
pub fn ecma_pattern(pattern: &str, site: &Site) -> Result<String> {
    let parsed = match regex_syntax::parse(pattern) {
        Err(regex_syntax::Error::Translate(error)) => Err(error.kind().to_string()),
        _ => Pattern::parse(pattern),
    };
    match parsed {
        Ok(parsed) => Ok(parsed.for_ecma()),
        Err(cause) => Err(Diagnostic::at(
            site,
            format!("bad pattern `{pattern}`: {cause}"),
        )),
    }
}

/// A format that nothing checks is most likely a misspelt one.
pub fn check_format(format: &str, site: &Site) -> Result<()> {
    is_known_format(format).map_err(|known| {
        Diagnostic::at(site, format!("unknown format `{format}`"))
            .note("to name a format that only other tools know, use `raw`")
            .expected(format, &known)
    })
}
