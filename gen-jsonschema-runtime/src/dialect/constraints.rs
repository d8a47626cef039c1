//! A constraint that the provider refuses moves into the description. Replies are still held to it.

use super::providers::Provider;
use super::{Outcome, try_walk};
use crate::notes;
use crate::shape::{describe, has_type, is_annotation};
use crate::walk::Node;
use serde_json::{Value, json};

const STRUCTURE: [&str; 11] = [
    "title",
    "description",
    "type",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "$ref",
    "$defs",
];

pub(super) fn describe_refused_keywords(schema: &mut Value, provider: &Provider) -> Outcome {
    move_to_description(schema, |keyword, value| match (keyword, value) {
        ("format", Value::String(format)) => !provider.formats.contains(&format.as_str()),
        _ if STRUCTURE.contains(&keyword) || keyword.starts_with(notes::PREFIX) => false,
        _ if !provider.keywords.contains(&keyword) => true,
        ("pattern", Value::String(pattern)) => !is_simple(pattern, provider.max_repetition),
        ("minItems", count) => count
            .as_u64()
            .is_none_or(|count| count > provider.max_min_items),
        _ => false,
    })
}

/// `\p{…}` is refused even where nothing is enforced.
pub(super) fn describe_unicode_classes(schema: &mut Value, _: &Provider) -> Outcome {
    move_to_description(schema, |keyword, value| {
        keyword == "pattern"
            && value
                .as_str()
                .is_some_and(|pattern| pattern.contains(r"\p{") || pattern.contains(r"\P{"))
    })
}

/// Each allowed item costs decoder states, and a request whose `maxItems` added up to about 960 has failed.
pub(super) fn spend_max_items_budget(schema: &mut Value, _: &Provider) -> Outcome {
    let mut budget = 500u64;
    move_to_description(schema, |keyword, value| {
        keyword == "maxItems"
            && value
                .as_u64()
                .and_then(|count| budget.checked_sub(count))
                .map(|left| budget = left)
                .is_none()
    })
}

fn move_to_description(
    schema: &mut Value,
    mut is_refused: impl FnMut(&str, &Value) -> bool,
) -> Outcome {
    try_walk(schema, |node| {
        let mut refused: Vec<String> = node
            .iter()
            .filter(|(key, value)| is_refused(key, value))
            .map(|(key, _)| key.clone())
            .collect();
        refused.sort_by_key(|keyword| is_annotation(keyword));
        let sentences: Vec<String> = refused
            .iter()
            .filter_map(|keyword| sentence(node, keyword))
            .collect();
        node.retain(|keyword, _| !refused.contains(keyword));
        sentences
            .iter()
            .for_each(|sentence| describe(node, sentence));
        Ok(())
    })
}

/// `None` for a keyword that would tell the model nothing.
fn sentence(node: &Node, keyword: &str) -> Option<String> {
    let value = &node[keyword];
    let label = match keyword {
        "minimum" | "maximum" if restates_integer_type(node, keyword) => return None,
        "minimum" => "Minimum",
        "maximum" => "Maximum",
        "exclusiveMinimum" => "Greater than",
        "exclusiveMaximum" => "Less than",
        "multipleOf" => "Multiple of",
        "minLength" => "Minimum length",
        "maxLength" => "Maximum length",
        "minItems" => "Minimum items",
        "maxItems" => "Maximum items",
        "minProperties" => "Minimum properties",
        "maxProperties" => "Maximum properties",
        "default" if !value.is_null() => "Default",
        "examples" => "Examples",
        "format" => return Some(format!("Format: {}.", value.as_str()?)),
        "pattern" => return Some(format!("Must match the pattern `{}`.", value.as_str()?)),
        "uniqueItems" => return value.as_bool()?.then(|| "Items must be unique.".to_owned()),
        "propertyNames" | "patternProperties" | "dependentRequired" | "minContains"
        | "maxContains" => {
            let mut rule = json!({ keyword: value });
            notes::strip(&mut rule);
            return Some(format!("Must satisfy {rule}."));
        }
        _ => return None,
    };
    Some(format!("{label}: {value}."))
}

fn restates_integer_type(node: &Node, keyword: &str) -> bool {
    let bound = |keyword| {
        node.get(keyword)
            .and_then(Value::as_number)
            .and_then(serde_json::Number::as_i128)
    };
    let is_top = |max: i128| {
        [7, 8, 15, 16, 31, 32, 63, 64]
            .iter()
            .any(|bits| max == (1 << bits) - 1)
    };
    has_type(node, "integer")
        && match (keyword, bound("minimum"), bound("maximum")) {
            ("maximum", min, Some(max)) => is_top(max) && (max != 127 || min == Some(-128)),
            ("minimum", Some(0), max) => {
                max.is_none_or(is_top) && !node.contains_key(notes::STATED_MINIMUM)
            }
            ("minimum", Some(min), _) => [7, 15, 31, 63].iter().any(|bits| min == -(1 << bits)),
            _ => false,
        }
}

/// Whether a decoder can follow `pattern`: no lookaround, backreference, word boundary, Unicode class or large count.
fn is_simple(pattern: &str, max_repetition: u64) -> bool {
    let mut rest = pattern;
    while let Some(at) = rest.find(['\\', '(', '{']) {
        let (mark, after) = rest[at..].split_at(1);
        rest = after;
        let is_simple = match mark {
            "\\" => {
                let mut chars = after.chars();
                let escaped = chars.next();
                rest = chars.as_str();
                !matches!(escaped, Some('b' | 'B' | 'p' | 'P' | 'k' | '1'..='9'))
            }
            "(" => !after.starts_with('?') || after.starts_with("?:"),
            _ => {
                let counts = after.split('}').next().unwrap_or_default().split(',');
                counts
                    .filter_map(|count| count.parse::<u64>().ok())
                    .all(|count| count <= max_repetition)
            }
        };
        if !is_simple {
            return false;
        }
    }
    true
}
