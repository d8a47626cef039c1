//! Rewrites of `$ref`.

use super::recursion::{Edge, Graph, edges_of};
use super::rewrite::{Misfit, Outcome};
use crate::json::MAX_SCHEMA_DEPTH;
use crate::schema::Node;
use crate::schema::keywords::*;
use std::collections::HashMap;

const MAX_INLINED_BYTES: usize = 8 << 20;

/// Each `$ref` names a top-level definition, and no definition is unused.
pub(super) fn gather(schema: &mut Node) -> Outcome {
    if let Some(node) = schema.descendants().find(|node| {
        node.names()
            .any(|keyword| matches!(keyword, "$dynamicRef" | "$recursiveRef"))
    }) {
        return Err(Misfit::at(node, "dynamic references are refused"));
    }
    match schema.gather().first() {
        Some(reference) => Err(Misfit::at(
            schema,
            format!("`$ref` {reference:?} names nothing in this schema"),
        )),
        None => Ok(()),
    }
}

/// Nothing stands beside a `$ref`. A described one goes inside an `anyOf` of one branch.
pub(super) fn make_bare(schema: &mut Node) {
    schema.walk(|node| {
        if node.names().count() > 1
            && let Some(reference) = node.take(REF)
        {
            node.set(ANY_OF, [Node::default().with(REF, reference)]);
        }
        // Wrapping a branch in `anyOf` would nest two unions, so a branch hands its description to the union instead.
        let mut descriptions = Vec::new();
        for branch in node.get_mut(ANY_OF).into_iter().flatten() {
            if let Some(name) = branch.referenced() {
                descriptions.extend(
                    branch
                        .get(DESCRIPTION)
                        .map(|text| format!("{name}: {text}")),
                );
                branch.retain(|keyword| keyword == REF.name);
            }
        }
        descriptions
            .iter()
            .for_each(|description| node.describe(description));
    });
}

/// The size of a schema with every definition inlined.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: usize,
    depth: usize,
}

/// Each `$ref` is replaced by its target. There is no recursion.
pub(super) fn inline(schema: &mut Node) -> Outcome {
    let graph = Graph::of(schema);
    let Some(table) = schema.take(DEFS) else {
        return Ok(());
    };
    let extent_of = |schema: &Node, edges: &[Edge], known: &HashMap<&str, Extent>| {
        let mut extent = Extent {
            bytes: schema.to_text().len(),
            depth: 0,
        };
        for edge in edges {
            let target = known.get(&*edge.target).copied().unwrap_or_default();
            extent = Extent {
                bytes: extent.bytes.saturating_add(target.bytes),
                depth: extent.depth.max(edge.depth + target.depth + 1),
            };
        }
        extent
    };
    let mut extents = HashMap::new();
    for name in graph.sorted(|_| true).unwrap_or_default() {
        extents.insert(name, extent_of(&table[name], graph.edges(name), &extents));
    }
    let extent = extent_of(schema, &edges_of(schema), &extents);
    if extent.bytes > MAX_INLINED_BYTES || 2 * extent.depth > MAX_SCHEMA_DEPTH {
        return Err(Misfit::at(
            schema,
            "`$ref` is refused, and with every definition inlined the schema is over 8 MiB or 320 levels",
        ));
    }
    schema.walk(|node| {
        while let Some(name) = node.referenced() {
            node.inline(table[&name].clone());
        }
    });
    Ok(())
}
