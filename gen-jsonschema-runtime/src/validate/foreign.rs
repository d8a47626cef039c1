//! Tells which schemas the tables cannot judge, and must leave to boon.

use crate::json::{Head, pointer};
use crate::schema::Node;
use crate::schema::keywords::*;

/// Whether the node has a keyword that changes what `$ref` or the other keywords mean.
pub(super) fn changes_meanings(node: &Node) -> bool {
    let changes = |keyword: &str| {
        matches!(
            keyword,
            "$id" | "id" | "$dynamicRef" | "$recursiveRef" | "$vocabulary"
        )
    };
    node.names().any(changes)
        || node.has(DRAFT)
            && node
                .get(DRAFT)
                .is_none_or(|draft| draft != "https://json-schema.org/draft/2020-12/schema")
}

/// The first keyword that only the engine can judge. That includes a malformed one, which the engine has words for.
pub(super) fn foreign_keyword(node: &Node) -> Option<&str> {
    if !node.has_keywords() {
        return node.as_boolean().is_none().then_some(REF.name);
    }
    let is_schema = |node: &Node| node.has_keywords() || node.as_boolean().is_some();
    let is_annotation = |keyword: &str| match lookup(keyword) {
        Some(_) => {
            crate::schema::is_annotation(keyword)
                || keyword.starts_with('$') && keyword != REF.name
                || keyword == DEFINITIONS.name
        }
        None => true,
    };
    let stands_alone = |keyword: &str| {
        node.names()
            .all(|other| other == keyword || is_annotation(other))
    };
    let is_native = |keyword: &str, content: &Content| match (keyword, content) {
        ("$id" | "id" | "$dynamicRef" | "$recursiveRef" | "$vocabulary" | "$schema", _) => {
            !changes_meanings(node)
        }
        ("dependentRequired" | "minContains" | "maxContains", _) => false,
        ("anyOf", Content::Schemas(branches)) => {
            !branches.is_empty() && branches.iter().all(is_schema) && stands_alone(keyword)
        }
        ("$ref", Content::Text(reference)) => {
            pointer::from_reference(reference).is_some() && stands_alone(keyword)
        }
        ("prefixItems", Content::Schemas(items)) => {
            !items.is_empty() && items.iter().all(is_schema)
        }
        ("items" | "additionalProperties", Content::Schema(child)) => is_schema(child),
        ("propertyNames", Content::Schema(keys)) => {
            is_schema(keys) && node.properties().next().is_none() && node.list(REQUIRED).is_empty()
        }
        ("properties" | "$defs" | "definitions", Content::Named(children)) => {
            children.values().all(is_schema)
        }
        ("enum", Content::Values(values)) => {
            !node.has(CONST) && values.iter().all(|value| Head::of(value).is_scalar())
        }
        ("const", Content::Data(value)) => Head::of(value).is_scalar(),
        ("multipleOf", Content::Number(factor)) => factor.as_f64() > Some(0.0),
        ("minProperties" | "maxProperties", _)
        | (_, Content::Schema(_) | Content::Schemas(_) | Content::Named(_)) => false,
        (_, Content::Data(_)) => {
            matches!(
                keyword,
                "default" | "nullable" | "propertyOrdering" | "x-rendered"
            ) || lookup(keyword).is_none()
        }
        _ => true,
    };
    node.iter()
        .find(|(keyword, content)| !is_native(keyword, content))
        .map(|(keyword, _)| keyword)
}
