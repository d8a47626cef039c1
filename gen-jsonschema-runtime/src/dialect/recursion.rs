//! Finds the definitions that contain themselves, and fits them to the provider's rules.

use super::encoding::nulls;
use super::normalize::required_names;
use super::rewrite::{Misfit, Outcome};
use crate::schema::keywords::*;
use crate::schema::{Node, Step};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn refuse(schema: &Node) -> Outcome {
    match Graph::of(schema).sorted(|_| true) {
        Ok(_) => Ok(()),
        Err(edge) => Err(Misfit {
            rule: format!(
                "recursion is refused, and `{}` contains itself",
                edge.target
            ),
            origin: edge.origin,
        }),
    }
}

/// Recursion must pass through an optional property, or an array that may be empty.
pub(super) fn guard(schema: &mut Node) -> Outcome {
    let recursive = Graph::of(schema).recursive();
    if recursive.is_empty() {
        return Ok(());
    }
    let recurses = |schema: &Node| {
        edges_of(schema)
            .iter()
            .any(|edge| recursive.contains(&edge.target))
    };
    schema.walk(|node| {
        if node.get(ITEMS).is_some_and(recurses)
            && let Some(count @ 1..) = node.take(MIN_ITEMS)
        {
            node.describe(&format!("Minimum items: {count}."));
        }
        nulls::leave_out(node, |property| {
            property.has(ANY_OF) && property.names_null() && recurses(property)
        });
    });
    match Graph::of(schema).sorted(|edge| !edge.is_guarded) {
        Ok(_) => Ok(()),
        Err(edge) => Err(Misfit {
            rule: format!(
                "recursion must pass through an optional property or an array, and `{}` contains itself directly",
                edge.target
            ),
            origin: edge.origin,
        }),
    }
}

/// The references in each definition.
pub(super) struct Graph(BTreeMap<String, Vec<Edge>>);

pub(super) struct Edge {
    pub target: String,
    pub depth: usize,
    origin: Option<usize>,
    /// A value can end before it gets here.
    is_guarded: bool,
}

pub(super) fn edges_of(schema: &Node) -> Vec<Edge> {
    let (mut edges, mut pending) = (Vec::new(), vec![(schema, 0, false)]);
    while let Some((node, depth, is_guarded)) = pending.pop() {
        edges.extend(node.referenced().map(|target| Edge {
            target,
            origin: node.origin,
            depth,
            is_guarded,
        }));
        let required = required_names(node);
        node.for_each_child(|keyword, step, child| {
            let guards = match (keyword, step) {
                ("$defs", _) => return,
                ("properties", Step::Name(name)) => !required.contains(name),
                (keyword, _) => keyword == ITEMS.name || keyword == ADDITIONAL_PROPERTIES.name,
            };
            pending.push((child, depth + 1, is_guarded || guards));
        });
    }
    edges
}

impl Graph {
    pub fn of(schema: &Node) -> Self {
        Graph(
            schema
                .get(DEFS)
                .into_iter()
                .flatten()
                .map(|(name, definition)| (name.clone(), edges_of(definition)))
                .collect(),
        )
    }

    pub fn edges(&self, name: &str) -> &[Edge] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The definitions, each after those it refers to; or an edge that closes a cycle.
    pub fn sorted(&self, counts: impl Fn(&Edge) -> bool) -> Result<Vec<&str>, &Edge> {
        let (sorted, closing) = self.search(counts);
        closing.first().map_or(Ok(sorted), |edge| Err(*edge))
    }

    /// The definitions in the order in which a depth-first search leaves them, and the edges that close a cycle.
    fn search(&self, counts: impl Fn(&Edge) -> bool) -> (Vec<&str>, Vec<&Edge>) {
        let (mut sorted, mut closing, mut is_done) = (Vec::new(), Vec::new(), BTreeMap::new());
        for start in self.0.keys() {
            if *is_done.entry(start.as_str()).or_insert(false) {
                continue;
            }
            let mut stack = vec![(start.as_str(), self.edges(start).iter())];
            while let Some((name, edges)) = stack.last_mut() {
                let Some(edge) = edges.find(|edge| counts(edge)) else {
                    is_done.insert(name, true);
                    sorted.push(*name);
                    stack.pop();
                    continue;
                };
                match is_done.get(&*edge.target) {
                    Some(true) => {}
                    Some(false) => closing.push(edge),
                    None => {
                        is_done.insert(&edge.target, false);
                        stack.push((&edge.target, self.edges(&edge.target).iter()));
                    }
                }
            }
        }
        (sorted, closing)
    }

    /// The definitions that lead back to themselves, by Kosaraju's algorithm.
    pub fn recursive(&self) -> BTreeSet<String> {
        let mut referrers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, edges) in &self.0 {
            edges
                .iter()
                .for_each(|edge| referrers.entry(&edge.target).or_default().push(name));
        }
        let (mut recursive, mut seen) = (BTreeSet::new(), BTreeSet::new());
        for start in self.search(|_| true).0.into_iter().rev() {
            let (mut component, mut pending) = (Vec::new(), vec![start]);
            while let Some(name) = pending.pop() {
                if seen.insert(name) {
                    component.push(name.to_owned());
                    pending.extend(referrers.get(name).into_iter().flatten());
                }
            }
            if component.len() > 1 || self.edges(start).iter().any(|edge| edge.target == start) {
                recursive.extend(component);
            }
        }
        recursive
    }
}
