//! The schemas of generic types, each made once from those of its arguments.

use super::Schema;
use crate::schema::Node;
use crate::schema::keywords::{ANY_OF, TYPE};
use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

/// The keyword that marks the place of an argument in a template. Its value is the argument's position.
pub const PARAMETER: &str = "x-parameter";

/// The instances of one generic type. A `static` in a generic function is shared by all of them, so they are told
/// apart by the addresses of their arguments' schemas. A program has only so many, and they are never freed.
#[derive(Default)]
pub struct Instances(RwLock<BTreeMap<Vec<usize>, &'static Schema>>);

impl Instances {
    /// None yet.
    pub const fn new() -> Self {
        Instances(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn get<const N: usize>(
        &self,
        arguments: [&'static Schema; N],
        make: impl FnOnce() -> Schema,
    ) -> &'static Schema {
        let key = arguments.map(|schema| std::ptr::from_ref(schema).addr());
        if let Some(known) = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key[..])
        {
            return known;
        }
        let schema = make();
        let mut instances = self.0.write().unwrap_or_else(PoisonError::into_inner);
        instances
            .entry(key.to_vec())
            .or_insert_with(|| Box::leak(Box::new(schema)))
    }

    /// The template that the generator wrote as `text` and `hints`, with `arguments` in their places.
    pub fn of_template<const N: usize>(
        &self,
        text: &str,
        hints: &str,
        arguments: [&'static Schema; N],
    ) -> &'static Schema {
        self.get(arguments, || {
            let mut root = Node::embedded(text, hints);
            let mut parts: Vec<_> = arguments
                .iter()
                .map(|schema| schema.node().into_owned())
                .collect();
            root.with_table(|root, table| {
                parts.iter_mut().for_each(|part| part.hoist(table));
                for node in table.values_mut().chain([root]) {
                    node.walk(|node| fill(node, &parts));
                }
            });
            Schema::new(root, None)
        })
    }
}

fn fill(place: &mut Node, parts: &[Node]) {
    let Some(position) = place
        .remove(PARAMETER)
        .and_then(|position| position.to_value().as_u64())
    else {
        return;
    };
    let mut part = parts[position as usize].clone();
    if place.names_null() {
        part.add_null();
    }
    place.take(TYPE);
    place.take(ANY_OF);
    for (keyword, content) in place.iter() {
        part.set_value(keyword.to_owned(), content.to_value());
    }
    *place = part;
}
