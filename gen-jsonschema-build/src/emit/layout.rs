//! Decides which named types go into `$defs`, what they are called there, and whether the result is too large.

use crate::cargo::{Refs, Settings};
use crate::model::{Kind, Named, NamedId, Shape, Table, ValueField};
use gen_jsonschema_runtime::__private::unused_name;
use std::collections::{HashMap, HashSet};

pub struct Layout {
    /// In the order in which they are first met.
    pub definitions: Vec<NamedId>,
    pub names: HashMap<NamedId, String>,
}

#[derive(Default)]
struct Graph {
    order: Vec<NamedId>,
    visits: HashMap<NamedId, Visit>,
    /// The types whose cycles may not be complete yet, as in Tarjan's algorithm.
    stack: Vec<NamedId>,
}

#[derive(Default)]
struct Visit {
    index: usize,
    is_on_stack: bool,
    uses: usize,
    is_recursive: bool,
    /// A schema function below it needs `self`, so each use has a schema of its own.
    needs_value: bool,
}

impl Layout {
    pub fn new(table: &Table, root: &Shape, settings: &Settings) -> Self {
        let mut graph = Graph::default();
        graph.visit_uses(table, root);
        let is_definition = |id: &NamedId| {
            let visit = &graph.visits[id];
            let is_root = matches!(root.kind, Kind::Named(root) if root == *id);
            let is_shared = table[*id].as_ref
                || settings.refs == Refs::Repeated && visit.uses > 1 && !visit.needs_value;
            visit.is_recursive || is_shared && !is_root
        };
        let definitions: Vec<_> = graph.order.iter().copied().filter(is_definition).collect();
        Layout {
            names: names(table, &definitions, settings),
            definitions,
        }
    }

    /// Roughly the bytes of the compact schema, erring low. Found without building it, as it may be astronomical.
    pub fn size(&self, table: &Table, root: &Shape) -> usize {
        let mut memo = HashMap::new();
        let root = if let Kind::Named(id) = root.kind {
            &table[id].body
        } else {
            root
        };
        let bodies = self
            .definitions
            .iter()
            .map(|id| &table[*id].body)
            .chain([root]);
        bodies.fold(0, |size, body| {
            size.saturating_add(self.size_of(table, body, &mut memo))
        })
    }

    fn size_of(&self, table: &Table, shape: &Shape, memo: &mut HashMap<NamedId, usize>) -> usize {
        let own = match &shape.kind {
            Kind::Named(id) if self.names.contains_key(id) => 20,
            Kind::Named(id) => memo.get(id).copied().unwrap_or_else(|| {
                let size = self.size_of(table, &table[*id].body, memo);
                memo.insert(*id, size);
                size
            }),
            Kind::Object(object) => {
                45 + object
                    .properties
                    .iter()
                    .map(|property| property.name.len() + 4)
                    .sum::<usize>()
            }
            Kind::Literals(literals) => {
                25 + literals
                    .values
                    .iter()
                    .map(|value| value.as_str().map_or(2, |text| text.len() + 3))
                    .sum::<usize>()
            }
            Kind::String(text) => 17 + text.pattern.as_ref().map_or(0, |pattern| pattern.len()),
            Kind::Given(schema) => schema.to_string().len(),
            Kind::Any => 2,
            _ => 12,
        };
        let mut size = [&shape.description, &shape.addendum]
            .into_iter()
            .flatten()
            .fold(own, |size, text| size.saturating_add(text.len()));
        shape.for_each_child(|child| size = size.saturating_add(self.size_of(table, child, memo)));
        size
    }
}

impl Graph {
    /// The lowest index on the stack that `shape` leads back to.
    fn visit_uses(&mut self, table: &Table, shape: &Shape) -> usize {
        let mut lowest = usize::MAX;
        shape.for_each(&mut |shape| {
            if let Kind::Named(id) = shape.kind {
                lowest = lowest.min(self.visit(table, id));
            }
        });
        lowest
    }

    fn visit(&mut self, table: &Table, id: NamedId) -> usize {
        if let Some(visit) = self.visits.get_mut(&id) {
            visit.uses += 1;
            return if visit.is_on_stack {
                visit.index
            } else {
                usize::MAX
            };
        }
        let (index, height) = (self.order.len(), self.stack.len());
        self.order.push(id);
        self.stack.push(id);
        self.visits.insert(
            id,
            Visit {
                index,
                is_on_stack: true,
                uses: 1,
                ..Visit::default()
            },
        );
        let lowest = self.visit_uses(table, &table[id].body);
        let needs_value = table[id].value_fields.iter().any(|field| match field {
            ValueField::Method(_) => true,
            ValueField::Nested { named, .. } => self
                .visits
                .get(named)
                .is_some_and(|visit| visit.needs_value),
        });
        if let Some(visit) = self.visits.get_mut(&id) {
            visit.is_recursive = lowest <= index;
            visit.needs_value = needs_value;
        }
        if lowest < index {
            return lowest;
        }
        for member in self.stack.drain(height..) {
            if let Some(visit) = self.visits.get_mut(&member) {
                visit.is_on_stack = false;
            }
        }
        usize::MAX
    }
}

/// A type keeps its own name unless another definition has it too. Then the module tells them apart.
fn names(table: &Table, definitions: &[NamedId], settings: &Settings) -> HashMap<NamedId, String> {
    let mut claims: HashMap<&str, usize> = HashMap::new();
    for id in definitions {
        *claims.entry(&table[*id].name).or_default() += 1;
    }
    let mut taken: HashSet<String> = settings.definitions.keys().cloned().collect();
    let is_plain = |named: &Named| {
        !settings.definitions.contains_key(&named.name)
            && (claims[&*named.name] == 1 || named.as_ref)
    };
    let (plain, clashing): (Vec<NamedId>, Vec<NamedId>) =
        definitions.iter().partition(|id| is_plain(&table[**id]));
    let name = |id: NamedId| {
        let named = &table[id];
        let module = named
            .module
            .strip_prefix("crate::")
            .filter(|inner| !inner.is_empty())
            .unwrap_or(&named.module);
        let wanted = if is_plain(named) {
            named.name.clone()
        } else {
            format!("{}{}", module.replace("::", "_"), named.name)
        };
        let name = unused_name(&wanted, |name| taken.contains(name));
        taken.insert(name.clone());
        (id, name)
    };
    plain.into_iter().chain(clashing).map(name).collect()
}
