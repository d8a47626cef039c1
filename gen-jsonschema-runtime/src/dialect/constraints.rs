//! A constraint that the provider refuses moves into the description. Replies are still held to it.

use super::profiles::Profile;
use crate::schema::keywords::*;
use crate::schema::{Node, is_annotation};
use serde_json::json;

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

pub(super) fn describe_refused(schema: &mut Node, profile: &Profile) {
    let mut items_left = profile.max_items_in_all;
    schema.walk(|node| {
        if let Some(&count) = node.get(MAX_ITEMS)
            && profile.max_items_in_all < u64::MAX
        {
            match items_left.checked_sub(count) {
                Some(left) => items_left = left,
                None => move_to_description(node, &[MAX_ITEMS.name.to_owned()]),
            }
        }
        if profile.is_grammar {
            let refused = super::grammar::refused(node);
            move_to_description(node, &refused);
        }
        let (annotations, mut refused): (Vec<String>, Vec<String>) = node
            .iter()
            .filter(|(keyword, content)| is_refused(keyword, content, profile))
            .map(|(keyword, _)| keyword.to_owned())
            .partition(|keyword| is_annotation(keyword));
        refused.extend(annotations);
        move_to_description(node, &refused);
    });
}

fn is_refused(keyword: &str, content: &Content, profile: &Profile) -> bool {
    match (keyword, content) {
        // `\p{…}` is refused even where nothing is enforced.
        ("pattern", Content::Text(pattern)) if !profile.is_strict => {
            pattern.contains(r"\p{") || pattern.contains(r"\P{")
        }
        _ if !profile.is_strict || STRUCTURE.contains(&keyword) => false,
        ("format", Content::Text(format)) => !profile.formats.contains(&format.as_str()),
        _ if !profile.keywords.contains(&keyword) => true,
        ("pattern", Content::Text(pattern)) => !is_simple(pattern, profile.max_repetition),
        ("minItems", Content::Count(count)) => *count > profile.max_min_items,
        (_, content) => matches!(content, Content::Data(_)),
    }
}

fn move_to_description(node: &mut Node, keywords: &[String]) {
    let sentences: Vec<String> = keywords
        .iter()
        .filter_map(|keyword| sentence(node, keyword))
        .collect();
    node.retain(|keyword| !keywords.iter().any(|moved| moved == keyword));
    sentences
        .iter()
        .for_each(|sentence| node.describe(sentence));
}

/// `None` for a keyword that would tell the model nothing.
fn sentence(node: &Node, keyword: &str) -> Option<String> {
    let value = node.content(keyword)?.to_value();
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
        "deprecated" => return value.as_bool()?.then(|| "Deprecated.".to_owned()),
        "format" => return Some(format!("Format: {}.", value.as_str()?)),
        "pattern" => return Some(format!("Must match the pattern `{}`.", value.as_str()?)),
        "uniqueItems" => return value.as_bool()?.then(|| "Items must be unique.".to_owned()),
        "propertyNames" if value == json!({ "type": "string" }) => return None,
        "propertyNames" | "patternProperties" | "dependentRequired" | "minContains"
        | "maxContains" => {
            return Some(format!("Must satisfy {}.", json!({ keyword: value })));
        }
        _ => return None,
    };
    Some(format!("{label}: {value}."))
}

fn restates_integer_type(node: &Node, keyword: &str) -> bool {
    let bound = |keyword| node.get(keyword).and_then(serde_json::Number::as_i128);
    let is_top = |max: i128| {
        [7, 8, 15, 16, 31, 32, 63, 64]
            .iter()
            .any(|bits| max == (1 << bits) - 1)
    };
    node.is(Type::Integer)
        && match (keyword, bound(MINIMUM), bound(MAXIMUM)) {
            ("maximum", min, Some(max)) => is_top(max) && (max != 127 || min == Some(-128)),
            ("minimum", Some(0), max) => max.is_none_or(is_top) && !node.hints().has_stated_minimum,
            ("minimum", Some(min), _) => [7, 15, 31, 63].iter().any(|bits| min == -(1 << bits)),
            _ => false,
        }
}

/// Whether a decoder can follow `pattern`: no lookaround, backreference, word boundary, Unicode class or large count.
fn is_simple(pattern: &str, max_repetition: u64) -> bool {
    let mut rest = pattern;
    while let Some(at) = rest.find(['\\', '(', '{']) {
        let (punct, after) = rest[at..].split_at(1);
        rest = after;
        let is_simple = match punct {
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
