//! Moving `$ref` targets about: into top-level `$defs`, and from one schema into another.

use crate::pointer;
use crate::walk::{self, Node};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// Makes every local `$ref` name a top-level entry of `$defs`, and removes every other table of definitions.
///
/// Returns the references that name nothing in `schema`, which are left as they are.
pub fn gather(schema: &mut Value) -> Vec<String> {
    let mut source = schema.clone();
    let mut anchors = BTreeMap::new();
    walk::walk_with_pointers(&mut source, |node, at| {
        for (keyword, prefix) in [("$anchor", "#"), ("$dynamicAnchor", "#"), ("$id", "")] {
            if let Some(name) = node.get(keyword).and_then(Value::as_str) {
                anchors
                    .entry(format!("{prefix}{name}"))
                    .or_insert_with(|| at.to_owned());
            }
        }
    });
    let mut gatherer = Gatherer {
        source: &source,
        anchors,
        names: BTreeMap::new(),
        unread: Vec::new(),
        dangling: Vec::new(),
    };
    gatherer.redirect(schema);
    let mut gathered = BTreeMap::new();
    while let Some((name, target)) = gatherer.unread.pop() {
        let mut definition = target.clone();
        gatherer.redirect(&mut definition);
        gathered.insert(name, definition);
    }
    let declared = source
        .get("$defs")
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::keys);
    let mut ordered: Map<String, Value> = declared
        .filter_map(|name| gathered.remove_entry(name))
        .collect();
    ordered.extend(gathered);
    if let (Value::Object(root), false) = (schema, ordered.is_empty()) {
        root.insert("$defs".into(), ordered.into());
    }
    gatherer.dangling
}

struct Gatherer<'a> {
    source: &'a Value,
    anchors: BTreeMap<String, String>,
    /// The name given to each target, by pointer.
    names: BTreeMap<String, String>,
    unread: Vec<(String, &'a Value)>,
    dangling: Vec<String>,
}

impl Gatherer<'_> {
    fn redirect(&mut self, schema: &mut Value) {
        walk::walk(schema, |node| {
            node.retain(|keyword, _| {
                !matches!(
                    &**keyword,
                    "$defs" | "definitions" | "$id" | "$anchor" | "$schema"
                )
            });
            if let Some(Value::String(reference)) = node.get_mut("$ref") {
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
        let target = self.source.pointer(&at)?;
        let (parent, last) = at.rsplit_once('/').unwrap_or(("", "Root"));
        let last = pointer::unescape(last);
        let is_taken = |name: &str| {
            self.source["$defs"].get(name).is_some() || self.names.values().any(|used| used == name)
        };
        let name = if parent == "/$defs" {
            last
        } else {
            unused_name(&last, is_taken)
        };
        self.names.insert(at, name.clone());
        self.unread.push((name.clone(), target));
        Some(name)
    }
}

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

/// The name of the top-level definition that `node` refers to.
pub fn referenced(node: &Node) -> Option<String> {
    let pointer = pointer::from_reference(node.get("$ref")?.as_str()?)?;
    Some(pointer::unescape(pointer.strip_prefix("/$defs/")?))
}

/// Moves what `part` refers to into `table`, so that `part` can be placed in a schema whose `$defs` that is.
pub fn hoist(part: &mut Value, table: &mut Map<String, Value>) {
    let mut has_references = false;
    walk::walk(part, |node| {
        has_references |= node.keys().any(|keyword| keyword.starts_with('$'))
    });
    if !has_references {
        return;
    }
    gather(part);
    let Some(Value::Object(own)) = part
        .as_object_mut()
        .and_then(|root| root.shift_remove("$defs"))
    else {
        return;
    };
    // Definitions that look equal can still differ in what they refer to, so one clash renames all that are shared.
    let clashes = own
        .iter()
        .any(|(name, definition)| table.get(name).is_some_and(|other| other != definition));
    let is_taken = |name: &str| table.contains_key(name) || own.contains_key(name);
    let renamed: BTreeMap<String, String> = (own
        .keys()
        .filter(|name| clashes && table.contains_key(*name)))
    .map(|name| (name.clone(), unused_name(name, is_taken)))
    .collect();
    let rename = |schema: &mut Value| {
        walk::walk(schema, |node| {
            if let Some(name) = referenced(node).and_then(|name| renamed.get(&name)) {
                node.insert("$ref".into(), pointer::definition_reference(name).into());
            }
        });
    };
    rename(part);
    for (name, mut definition) in own {
        rename(&mut definition);
        table.insert(renamed.get(&name).cloned().unwrap_or(name), definition);
    }
}

/// Runs `edit` on `root` with its `$defs` set aside, and puts them back last.
pub(crate) fn edit_with_table(
    root: &mut Node,
    edit: impl FnOnce(&mut Node, &mut Map<String, Value>),
) {
    let mut table = if let Some(Value::Object(table)) = root.shift_remove("$defs") {
        table
    } else {
        Map::new()
    };
    edit(root, &mut table);
    if !table.is_empty() {
        root.insert("$defs".into(), table.into());
    }
}
