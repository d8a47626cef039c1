//! Fills in the parts of a generated schema that are made at run time.

use crate::definitions::{edit_with_table, hoist};
use crate::walk::walk;
use crate::{Schema, shape};
use serde_json::Value;
use std::collections::BTreeMap;

/// The keyword that marks such a part in a committed file. Its value names the part.
pub const RENDERED: &str = "x-rendered";
/// Beside [`RENDERED`]: the part is inside an `Option`, so null is accepted whatever it turns out to be.
pub const RENDERED_OR_NULL: &str = "$$or_null";

/// The field that a schema function is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    name: &'static str,
    rust_name: &'static str,
    description: Option<&'static str>,
}

impl Field {
    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        rust_name: &'static str,
        description: Option<&'static str>,
    ) -> Self {
        Field {
            name,
            rust_name,
            description,
        }
    }

    /// The property's name in JSON.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The field's name in Rust.
    pub const fn rust_name(&self) -> &'static str {
        self.rust_name
    }

    /// The field's description, which the rendered schema keeps unless the schema function gives another.
    pub const fn description(&self) -> Option<&'static str> {
        self.description
    }
}

/// The parts made so far, by name.
#[derive(Default)]
pub struct Parts(BTreeMap<String, Schema>);

impl Parts {
    /// Adds the part called `prefix` followed by `name`.
    pub fn add(&mut self, prefix: &str, name: &str, schema: Schema) {
        self.0.insert(format!("{prefix}{name}"), schema);
    }

    /// `template` with each marked node replaced by its part.
    pub fn fill(self, template: &Schema) -> Schema {
        let error = self.0.values().find_map(Schema::error).cloned();
        let mut root = shape::into_node(template.noted().into_owned());
        let mut parts = BTreeMap::new();
        edit_with_table(&mut root, |_, table| {
            for (name, part) in self.0 {
                let mut part = part.into_noted();
                hoist(&mut part, table);
                parts.insert(name, shape::into_node(part));
            }
        });
        let mut schema = Value::Object(root);
        walk(&mut schema, |node| {
            if let Some(part) = node
                .shift_remove(RENDERED)
                .and_then(|name| parts.get(name.as_str()?))
            {
                let is_nullable = node.shift_remove(RENDERED_OR_NULL).is_some();
                let table = node.shift_remove("$defs");
                node.extend(part.clone());
                if is_nullable {
                    shape::add_null(node);
                }
                node.extend(table.map(|table| ("$defs".to_owned(), table)));
            }
        });
        match error {
            Some(error) => Schema::broken(schema, error),
            None => Schema::new(schema),
        }
    }
}

/// One schema function that needs no value. The impl stands beside the type that names the function, where that is visible.
pub trait CallSchemaFn<const KEY: u32> {
    /// Calls the schema function.
    fn call() -> Schema;
}

/// The schema functions that need a value of this type.
pub trait CallSchemaMethods {
    /// Adds this value's parts. `prefix` names the fields that lead to it.
    fn __add_parts(&self, prefix: &str, parts: &mut Parts);
}
