//! Rewrites of `$ref`, and the rules on recursion.

use super::providers::Provider;
use super::{Misfit, Outcome, try_walk};
use crate::definitions::{self, referenced};
use crate::shape::{self, list, names_null};
use crate::walk::{self, Node, Step};
use crate::{input, notes};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const MAX_INLINED_BYTES: usize = 8 << 20;

/// Each `$ref` names a top-level definition, and no definition is unused.
pub(super) fn gather_definitions(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if node.contains_key("$dynamicRef") || node.contains_key("$recursiveRef") {
            return Err(Misfit::at(node, "dynamic references are refused"));
        }
        Ok(())
    })?;
    match definitions::gather(schema).first() {
        Some(reference) => Err(Misfit::at(
            &Node::new(),
            format!("`$ref` {reference:?} names nothing in this schema"),
        )),
        None => Ok(()),
    }
}

/// Nothing stands beside a `$ref`. A described one goes inside an `anyOf` of one branch.
pub(super) fn bare_references(schema: &mut Value, _: &Provider) -> Outcome {
    try_walk(schema, |node| {
        if node
            .keys()
            .any(|keyword| keyword != "$ref" && !keyword.starts_with(notes::PREFIX))
            && let Some(reference) = node.shift_remove("$ref")
        {
            node.insert("anyOf".into(), json!([{ "$ref": reference }]));
        }
        // In a union the wrapper would be a union within one, so a branch hands its description to the union.
        let mut descriptions = Vec::new();
        for branch in node
            .get_mut("anyOf")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .filter_map(Value::as_object_mut)
        {
            if let Some(name) = referenced(branch) {
                descriptions.extend(
                    branch
                        .get("description")
                        .and_then(Value::as_str)
                        .map(|text| format!("{name}: {text}")),
                );
                branch.retain(|keyword, _| keyword == "$ref" || keyword.starts_with(notes::PREFIX));
            }
        }
        descriptions
            .iter()
            .for_each(|description| shape::describe(node, description));
        Ok(())
    })
}

pub(super) fn refuse_recursion(schema: &mut Value, _: &Provider) -> Outcome {
    match Graph::of(schema).sorted(|_| true) {
        Ok(_) => Ok(()),
        Err(edge) => Err(edge.misfit(format!(
            "recursion is refused, and `{}` contains itself",
            edge.target
        ))),
    }
}

/// Recursion must pass through an optional property, or an array that may be empty.
pub(super) fn guard_recursion(schema: &mut Value, _: &Provider) -> Outcome {
    let graph = Graph::of(schema);
    let recursive: BTreeSet<&String> = graph
        .0
        .keys()
        .filter(|name| graph.is_recursive(name))
        .collect();
    let recurses = |schema: &mut Value| {
        edges_of(schema)
            .iter()
            .any(|edge| recursive.contains(&edge.target))
    };
    try_walk(schema, |node| {
        if recursive.is_empty() {
            return Ok(());
        }
        if node.get_mut("items").is_some_and(recurses)
            && let Some(count) = node.shift_remove("minItems").filter(|count| count != 0)
        {
            shape::describe(node, &format!("Minimum items: {count}."));
        }
        for name in shape::required(node) {
            let Some(property) = node
                .get_mut("properties")
                .and_then(|properties| properties.get_mut(&name))
            else {
                continue;
            };
            if property.get("anyOf").is_some()
                && property.as_object().is_some_and(names_null)
                && recurses(property)
            {
                node["required"] = list(node, "required")
                    .iter()
                    .filter(|other| **other != *name)
                    .cloned()
                    .collect();
                shape::push(node, notes::ABSENT_IS_NULL, name);
            }
        }
        Ok(())
    })?;
    match Graph::of(schema).sorted(|edge| !edge.is_guarded) {
        Ok(_) => Ok(()),
        Err(edge) => Err(edge.misfit(format!(
            "recursion must pass through an optional property or an array, and `{}` contains itself directly",
            edge.target
        ))),
    }
}

/// Each `$ref` is replaced by its target. There is no recursion.
pub(super) fn inline_references(schema: &mut Value, _: &Provider) -> Outcome {
    let graph = Graph::of(schema);
    let Some(table) = schema
        .as_object_mut()
        .and_then(|root| root.shift_remove("$defs"))
    else {
        return Ok(());
    };
    let mut extents: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let extent = |schema: &Value, edges: &[Edge], extents: &BTreeMap<&str, (usize, usize)>| {
        let mut plain = schema.clone();
        notes::strip(&mut plain);
        edges
            .iter()
            .fold((plain.to_string().len(), 0), |(bytes, depth), edge| {
                let (more, deeper) = extents.get(&*edge.target).copied().unwrap_or_default();
                (
                    bytes.saturating_add(more),
                    depth.max(edge.depth + deeper + 1),
                )
            })
    };
    for name in graph.sorted(|_| true).unwrap_or_default() {
        extents.insert(name, extent(&table[name], &graph.0[name], &extents));
    }
    let edges = edges_of(schema);
    let (bytes, depth) = extent(schema, &edges, &extents);
    if bytes > MAX_INLINED_BYTES || 2 * depth > input::MAX_SCHEMA_DEPTH {
        let rule = "`$ref` is refused, and with every definition inlined the schema is over 8 MiB or 320 levels";
        return Err(Misfit::at(&Node::new(), rule));
    }
    try_walk(schema, |node| {
        while let Some(name) = referenced(node) {
            node.shift_remove("$ref");
            let outer = std::mem::replace(node, shape::into_node(table[name].clone()));
            shape::inherit_annotations(node, outer);
        }
        Ok(())
    })
}

/// The references in each definition.
struct Graph(BTreeMap<String, Vec<Edge>>);

struct Edge {
    target: String,
    origin: String,
    depth: usize,
    /// A value can end before it gets here.
    is_guarded: bool,
}

impl Edge {
    fn misfit(&self, rule: String) -> Misfit {
        Misfit {
            rule,
            path: self.origin.clone(),
        }
    }
}

fn edges_of(schema: &mut Value) -> Vec<Edge> {
    let (mut edges, mut pending) = (Vec::new(), vec![(schema, 0, false)]);
    while let Some((schema, depth, is_guarded)) = pending.pop() {
        let Value::Object(node) = schema else {
            continue;
        };
        let origin = || Misfit::at(node, "").path;
        edges.extend(referenced(node).map(|target| Edge {
            target,
            origin: origin(),
            depth,
            is_guarded,
        }));
        let required = shape::required(node);
        walk::for_each_child(node, |keyword, step, child| {
            let guards = match (keyword, step) {
                ("$defs", _) => return,
                ("properties", Step::Name(name)) => !required.contains(name),
                (keyword, _) => keyword == "items" || keyword == "additionalProperties",
            };
            pending.push((child, depth + 1, is_guarded || guards));
        });
    }
    edges
}

impl Graph {
    fn of(schema: &mut Value) -> Self {
        let table = schema
            .get_mut("$defs")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten();
        Graph(
            table
                .map(|(name, definition)| (name.clone(), edges_of(definition)))
                .collect(),
        )
    }

    fn edges(&self, name: &str) -> std::slice::Iter<'_, Edge> {
        self.0.get(name).map_or(&[][..], Vec::as_slice).iter()
    }

    /// The definitions, each after those it refers to; or an edge that closes a cycle.
    fn sorted(&self, counts: impl Fn(&Edge) -> bool) -> Result<Vec<&str>, &Edge> {
        let (mut sorted, mut is_done) = (Vec::new(), BTreeMap::new());
        for start in self.0.keys() {
            if *is_done.entry(start.as_str()).or_insert(false) {
                continue;
            }
            let mut stack = vec![(start.as_str(), self.edges(start))];
            while let Some((name, edges)) = stack.last_mut() {
                let Some(edge) = edges.find(|edge| counts(edge)) else {
                    is_done.insert(name, true);
                    sorted.push(*name);
                    stack.pop();
                    continue;
                };
                match is_done.get(&*edge.target) {
                    Some(true) => {}
                    Some(false) => return Err(edge),
                    None => {
                        is_done.insert(&edge.target, false);
                        stack.push((&edge.target, self.edges(&edge.target)));
                    }
                }
            }
        }
        Ok(sorted)
    }

    fn is_recursive(&self, name: &str) -> bool {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(next) = pending.pop() {
            pending.extend(
                self.edges(next)
                    .map(|edge| &*edge.target)
                    .filter(|target| seen.insert(*target)),
            );
        }
        seen.contains(name)
    }
}
