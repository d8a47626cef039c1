//! Finds the definitions that contain themselves, and fits them to the provider's rules.
//!
//! For a provider that refuses recursion, `struct Tree { children: Vec<Tree> }` is copied: the root holds `Tree_1`,
//! which holds `Tree_2`, whose children are strings with JSON in them.

use super::encoding::nulls;
use super::normalize::required_names;
use super::rewrite::{Budget, Misfit, Outcome};
use crate::schema::definitions::unused_name;
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node, Step};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// How many levels are spelt out unless the type says otherwise, and the most that it can ask for.
const DEFAULT_LEVELS: u32 = 3;
const MAX_LEVELS: u32 = 32;

pub(super) fn wanted_levels(schema: &Node) -> Option<u32> {
    schema
        .descendants()
        .filter_map(|node| node.hints().unroll)
        .max()
        .map(|levels| levels.clamp(1, MAX_LEVELS))
}

pub(super) fn levels(schema: &Node) -> u32 {
    wanted_levels(schema).unwrap_or(DEFAULT_LEVELS)
}

/// Gives each recursive definition a copy for each level. What lies deeper is sent as JSON text, so no value is ruled
/// out: `Tree` refers to `Tree_2`, and that to a string. It tells whether there was any recursion.
pub(super) fn unroll(schema: &mut Node, levels: u32, budget: &mut Budget) -> Outcome<bool> {
    let recursive = Graph::of(schema).recursive();
    if recursive.is_empty() {
        return Ok(false);
    }
    let mut table = schema.take(DEFS).unwrap_or_default();
    // A root that is spelt out beside its own definition is the first level.
    let root = schema.to_text();
    let copies = levels - u32::from(recursive.iter().any(|name| table[name].to_text() == root));
    let originals: Vec<_> = recursive
        .iter()
        .map(|name| (name, table[name].clone()))
        .collect();
    let mut deeper = BTreeMap::new();
    for level in (1..=copies).rev() {
        let mut names = BTreeMap::new();
        for (name, definition) in &originals {
            let mut copy = budget.copy(definition)?;
            redirect(&mut copy, &recursive, &deeper);
            let new = unused_name(&format!("{name}_{level}"), |name| table.contains_key(name));
            table.insert(new.clone(), copy);
            names.insert(String::clone(name), new);
        }
        deeper = names;
    }
    table.retain(|name, _| !recursive.contains(name));
    for node in table.values_mut().chain([&mut *schema]) {
        redirect(node, &recursive, &deeper);
    }
    schema.set(DEFS, table);
    Ok(true)
}

fn redirect(schema: &mut Node, recursive: &BTreeSet<String>, copies: &BTreeMap<String, String>) {
    schema.walk(|node| {
        let Some(name) = node.referenced().filter(|name| recursive.contains(name)) else {
            return;
        };
        node.take(REF);
        if let Some(copy) = copies.get(&name) {
            node.extend(Node::reference(copy));
        } else {
            node.take_rules();
            node.set(TYPE, Type::String);
            node.hints_mut().encoding = Some(Encoding::Text);
            node.describe(&format!(
                "One more `{name}` like those around it, written as JSON text in this string."
            ));
        }
    });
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
        let mut edges = BTreeMap::new();
        for (name, definition) in schema.get(DEFS).into_iter().flatten() {
            edges.insert(name.clone(), edges_of(definition));
        }
        Graph(edges)
    }

    pub fn edges(&self, name: &str) -> &[Edge] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The definitions, each after those it refers to; or an edge that closes a cycle.
    pub fn sorted(&self, counts: fn(&Edge) -> bool) -> Result<Vec<&str>, &Edge> {
        let (sorted, closing) = self.search(counts);
        closing.first().map_or(Ok(sorted), |edge| Err(*edge))
    }

    /// The definitions in the order in which a depth-first search leaves them, and the edges that close a cycle.
    fn search(&self, counts: fn(&Edge) -> bool) -> (Vec<&str>, Vec<&Edge>) {
        let (mut sorted, mut closing, mut is_done) = (Vec::new(), Vec::new(), HashMap::new());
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
        let mut referrers: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, edges) in &self.0 {
            edges
                .iter()
                .for_each(|edge| referrers.entry(&edge.target).or_default().push(name));
        }
        let (mut recursive, mut seen) = (BTreeSet::new(), HashSet::new());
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
