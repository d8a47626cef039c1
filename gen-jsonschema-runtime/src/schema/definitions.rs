//! Moving `$ref` targets about: into top-level `$defs`, and from one schema into another.

use super::Node;
use super::keywords::*;
use crate::json::pointer;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

/// `wanted`, or else the first of `wanted_2`, `wanted_3` and so on that is free.
pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    for number in 2.. {
        if !is_taken(&name) {
            break;
        }
        name = format!("{wanted}_{number}");
    }
    name
}

impl Node {
    /// A `$ref` to the top-level definition `name`.
    pub fn reference(name: &str) -> Node {
        Node::default().with(REF, pointer::definition_reference(name))
    }

    /// The name of the top-level definition that this node refers to.
    pub fn referenced(&self) -> Option<String> {
        let pointer = pointer::from_reference(self.get(REF)?)?;
        Some(pointer::unescape(pointer.strip_prefix("/$defs/")?))
    }

    /// Makes every local `$ref` name a top-level entry of `$defs`, and removes every other table of definitions.
    ///
    /// Returns the references that name nothing in this schema, which are left as they are.
    pub(crate) fn gather(&mut self) -> Vec<String> {
        let is_concerned = |keyword: &str| keyword.starts_with('$') || keyword == DEFINITIONS.name;
        if !self
            .descendants()
            .any(|node| node.names().any(is_concerned))
        {
            return Vec::new();
        }
        let source = self.clone();
        let mut gatherer = Gatherer::new(&source);
        gatherer.redirect(self);
        let mut gathered = BTreeMap::new();
        while let Some((name, target)) = gatherer.unread.pop() {
            let mut definition = target.into_owned();
            gatherer.redirect(&mut definition);
            gathered.insert(name, definition);
        }
        let declared = source.get(DEFS).into_iter().flat_map(Named::keys);
        let mut ordered: Named = declared
            .filter_map(|name| gathered.remove_entry(name))
            .collect();
        ordered.extend(gathered);
        if !ordered.is_empty() {
            self.set(DEFS, ordered);
        }
        gatherer.dangling
    }

    /// Moves what this part refers to into `table`, so that it can be placed in a schema whose `$defs` that is.
    pub fn hoist(&mut self, table: &mut Named) {
        if !self
            .descendants()
            .any(|node| node.names().any(|keyword| keyword.starts_with('$')))
        {
            return;
        }
        self.gather();
        let Some(mut own) = self.take(DEFS) else {
            return;
        };
        let names: HashSet<String> = own.keys().cloned().collect();
        for schema in own.values_mut().chain([&mut *self]) {
            schema.walk(|node| {
                if node.referenced().is_some_and(|name| names.contains(&name)) {
                    node.hints_mut().is_bound = true;
                }
            });
        }
        // Definitions that look equal can still differ in what they refer to, so one clash renames all that are shared.
        let clashes = own.iter().any(|(name, definition)| {
            table
                .get(name)
                .is_some_and(|other| !other.is_like(definition))
        });
        let mut renamed = HashMap::new();
        for name in names
            .iter()
            .filter(|name| clashes && table.contains_key(*name))
        {
            renamed.insert(
                name.clone(),
                unused_name(name, |name| {
                    table.contains_key(name) || names.contains(name)
                }),
            );
        }
        self.rename_bound(&renamed);
        for (name, mut definition) in own {
            definition.rename_bound(&renamed);
            table.insert(renamed.get(&name).cloned().unwrap_or(name), definition);
        }
    }

    /// Adds a definition to `table`. One of that name that came with a part of this schema makes way for it.
    pub(crate) fn define(&mut self, table: &mut Named, name: String, definition: Node) {
        let is_bound_to_it =
            |node: &Node| node.hints().is_bound && node.referenced().as_ref() == Some(&name);
        let is_in_use = || {
            table
                .values()
                .chain([&*self, &definition])
                .any(|schema| schema.descendants().any(is_bound_to_it))
        };
        let must_move = table
            .get(&name)
            .is_some_and(|old| !old.is_like(&definition))
            && is_in_use();
        if let (Some(old), true) = (table.insert(name.clone(), definition), must_move) {
            let moved = unused_name(&name, |name| table.contains_key(name));
            table.insert(moved.clone(), old);
            let renamed = HashMap::from([(name, moved)]);
            table
                .values_mut()
                .chain([self])
                .for_each(|schema| schema.rename_bound(&renamed));
        }
    }

    /// Whether two schemas have the same JSON.
    fn is_like(&self, other: &Node) -> bool {
        self.to_value() == other.to_value()
    }

    fn rename_bound(&mut self, renamed: &HashMap<String, String>) {
        self.walk(|node| {
            if node.hints().is_bound
                && let Some(name) = node.referenced().and_then(|name| renamed.get(&name))
            {
                node.set(REF, pointer::definition_reference(name));
            }
        });
    }

    /// Runs `edit` with the `$defs` set aside, and puts them back last.
    pub(crate) fn with_table<T>(&mut self, edit: impl FnOnce(&mut Node, &mut Named) -> T) -> T {
        let mut table = self.take(DEFS).unwrap_or_default();
        let result = edit(self, &mut table);
        if !table.is_empty() {
            self.set(DEFS, table);
        }
        result
    }
}

struct Gatherer<'a> {
    source: &'a Node,
    /// The pointer of each anchor and `$id`.
    anchors: HashMap<String, String>,
    /// The name given to each target, by pointer.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    unread: Vec<(String, Cow<'a, Node>)>,
    dangling: Vec<String>,
}

impl<'a> Gatherer<'a> {
    fn new(source: &'a Node) -> Self {
        let mut anchors = HashMap::new();
        for (node, at) in source.with_pointers() {
            for (keyword, prefix) in [(ANCHOR, "#"), (DYNAMIC_ANCHOR, "#"), (ID, "")] {
                if let Some(name) = node.get(keyword) {
                    anchors
                        .entry(format!("{prefix}{name}"))
                        .or_insert_with(|| at.clone());
                }
            }
        }
        let taken = source
            .get(DEFS)
            .into_iter()
            .flat_map(Named::keys)
            .cloned()
            .collect();
        Gatherer {
            source,
            anchors,
            names: HashMap::new(),
            taken,
            unread: Vec::new(),
            dangling: Vec::new(),
        }
    }

    fn redirect(&mut self, schema: &mut Node) {
        schema.walk(|node| {
            node.retain(|keyword| {
                !matches!(
                    keyword,
                    "$defs" | "definitions" | "$id" | "$anchor" | "$schema"
                )
            });
            if let Some(reference) = node.get_mut(REF) {
                match self.name_of(reference) {
                    Some(name) => *reference = pointer::definition_reference(&name),
                    None => self.dangling.push(reference.clone()),
                }
            }
        });
    }

    fn name_of(&mut self, reference: &str) -> Option<String> {
        let (document, fragment) =
            reference.split_at(reference.find('#').unwrap_or(reference.len()));
        let base = if document.is_empty() {
            ""
        } else {
            self.anchors.get(document)?
        };
        let at = match pointer::from_reference(fragment) {
            _ if fragment.is_empty() => base.to_owned(),
            Some(inner) => format!("{base}{inner}"),
            None => self.anchors.get(fragment)?.clone(),
        };
        if let Some(name) = self.names.get(&at) {
            return Some(name.clone());
        }
        let target = self.source.find(&at)?;
        let (parent, last) = at.rsplit_once('/').unwrap_or(("", "Root"));
        let mut name = pointer::unescape(last);
        if parent != "/$defs" {
            name = unused_name(&name, |name| self.taken.contains(name));
        }
        self.taken.insert(name.clone());
        self.names.insert(at, name.clone());
        self.unread.push((name.clone(), target));
        Some(name)
    }
}
