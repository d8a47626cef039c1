//! Fills in the parts of a generated schema that are made at run time.

use super::Schema;
use crate::schema::keywords::{DEFS, RENDERED};
use std::collections::{BTreeMap, HashMap};

/// The field that a schema function is asked about.
///
/// ```
/// use gen_jsonschema_runtime::{Field, Schema};
///
/// /// For `#[jsonschema(schema_fn = choices)]`.
/// fn choices(field: &Field) -> Schema {
///     Schema::enumeration(if field.name() == "unit" { ["kg", "lb"] } else { ["yes", "no"] })
/// }
/// ```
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
        let (mut root, mut parts) = (template.node().into_owned(), HashMap::new());
        root.with_table(|_, table| {
            for (name, part) in self.0 {
                let mut part = part.into_node();
                part.hoist(table);
                parts.insert(name, part.spelt_out());
            }
        });
        root.walk(|node| {
            if let Some(part) = node.take(RENDERED).and_then(|name| parts.get(&name)) {
                let (is_nullable, table) = (node.hints().is_rendered_or_null, node.take(DEFS));
                node.extend(part.clone());
                if is_nullable {
                    node.add_null();
                }
                if let Some(table) = table {
                    node.set(DEFS, table);
                }
            }
        });
        Schema::new(root, error)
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
