//! Turns `allOf`, `oneOf`, and keywords beside `anyOf` or `$ref`, into plain nodes and plain unions.
//!
//! The result may accept more than the original, against which replies are checked in the end.

use super::rewrite::{Budget, Misfit, Outcome};
use crate::schema::keywords::*;
use crate::schema::{Node, is_annotation};
use std::collections::HashMap;
use std::mem::take;

pub(super) fn merge_combinators(schema: &mut Node, budget: &mut Budget) -> Outcome {
    let definitions = schema.get(DEFS).cloned().unwrap_or_default();
    let mut unfolded = HashMap::new();
    schema.try_walk(|node| {
        loop {
            if let Some(branches) = node.take(ONE_OF) {
                merge(node, Node::default().with(ANY_OF, branches), budget)?;
            }
            if node.list(ALL_OF).is_empty() {
                node.remove(ALL_OF.name);
            }
            let member = if has_rules_beside(node, REF.name) {
                let name = node.referenced().unwrap_or_default();
                node.remove(REF.name);
                // If one definition is unfolded at one place this often, it contains itself, and merging would never end.
                let times = unfolded.entry((name.clone(), node.origin)).or_insert(0);
                *times += 1;
                if *times > 64 {
                    return Err(Misfit::at(
                        node,
                        "`allOf` is refused, and this one is too large or too recursive to merge",
                    ));
                }
                budget.copy(definitions.get(&name).unwrap_or(&Node::default()))?
            } else if let Some(members) = node.get_mut(ALL_OF) {
                members.remove(0)
            } else {
                break;
            };
            merge(node, member.spelt_out(), budget)?;
        }
        if has_rules_beside(node, ANY_OF.name) {
            let shared = node.extract(|keyword| is_rule(keyword) && keyword != ANY_OF.name);
            for branch in node.get_or_default(ANY_OF) {
                *branch = both(budget.copy(&shared)?, take(branch));
            }
        }
        Ok(())
    })
}

fn both(one: Node, other: Node) -> Node {
    Node::default().with(ALL_OF, [one, other])
}

fn is_rule(keyword: &str) -> bool {
    !is_annotation(keyword)
        && !matches!(
            keyword,
            "$defs" | "$comment" | "readOnly" | "writeOnly" | "discriminator"
        )
}

fn has_rules_beside(node: &Node, keyword: &str) -> bool {
    node.content(keyword).is_some() && node.names().any(|other| other != keyword && is_rule(other))
}

/// Makes `node` demand what `other` demands too.
fn merge(node: &mut Node, mut other: Node, budget: &mut Budget) -> Outcome {
    keep_allowed_properties(node, &other);
    keep_allowed_properties(&mut other, node);
    node.origin = node.origin.or(other.origin);
    if other.has_hints() && !node.has_hints() {
        *node.hints_mut() = other.hints().clone();
    }
    for (keyword, theirs) in other.into_keywords() {
        let Some(ours) = node
            .content_mut(&keyword)
            .filter(|ours| ours.to_value() != theirs.to_value())
        else {
            node.insert(keyword, theirs);
            continue;
        };
        let is_lower_bound = matches!(
            &*keyword,
            "minimum" | "exclusiveMinimum" | "minLength" | "minItems"
        );
        let is_upper_bound = matches!(
            &*keyword,
            "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems"
        );
        match (&*keyword, ours, theirs) {
            ("properties", Content::Named(ours), Content::Named(theirs)) => {
                for (name, theirs) in theirs {
                    match ours.get_mut(&name) {
                        Some(ours) => *ours = both(take(ours), theirs),
                        None => drop(ours.insert(name, theirs)),
                    }
                }
            }
            ("required", Content::Names(ours), Content::Names(mut theirs)) => {
                theirs.retain(|name| !ours.contains(name));
                ours.extend(theirs);
            }
            ("allOf", Content::Schemas(ours), Content::Schemas(theirs)) => ours.extend(theirs),
            ("enum", Content::Values(ours), Content::Values(theirs)) => {
                ours.retain(|value| theirs.contains(value))
            }
            ("anyOf" | "oneOf", Content::Schemas(ours), Content::Schemas(theirs)) => {
                let theirs = Node::default().with(ANY_OF, theirs);
                for ours in ours {
                    *ours = both(take(ours), budget.copy(&theirs)?);
                }
            }
            ("additionalProperties", Content::Schema(ours), Content::Schema(theirs))
                if theirs.as_boolean() == Some(false) =>
            {
                *ours = theirs
            }
            ("items" | "additionalProperties", Content::Schema(ours), Content::Schema(theirs))
                if ours.has_keywords() =>
            {
                *ours = both(take(ours), theirs)
            }
            ("type", Content::Types(ours), Content::Types(theirs)) => {
                match Type::covering(ours.set() & theirs.set()) {
                    common if common.is_empty() => node.set(ENUM, []),
                    common => *ours = TypeList::Many(common),
                }
            }
            ("description", _, Content::Text(theirs)) => node.describe(&theirs),
            (_, ours, theirs) if is_lower_bound || is_upper_bound => {
                let is_greater = theirs.to_value().as_f64() > ours.to_value().as_f64();
                if is_lower_bound == is_greater {
                    *ours = theirs;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn keep_allowed_properties(node: &mut Node, other: &Node) {
    let is_closed = other.get(ADDITIONAL_PROPERTIES).and_then(Node::as_boolean) == Some(false);
    if is_closed && let Some(properties) = node.get_mut(PROPERTIES) {
        properties.retain(|name, _| {
            other
                .get(PROPERTIES)
                .is_some_and(|allowed| allowed.contains_key(name))
        });
    }
}
