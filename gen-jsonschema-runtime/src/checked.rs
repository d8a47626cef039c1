//! A wrapper for frameworks that do the decoding themselves.

use crate::json::Tape;
use crate::traits::JsonSchema;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde::{Serialize, Serializer};
use std::ops::{Deref, DerefMut};

/// A `T` whose `Deserialize` validates against `T`'s schema first.
///
/// With the `schemars` feature it also presents that schema as `schemars::JsonSchema`, which is what rmcp's
/// `Parameters<Checked<T>>` and rig's extractors ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checked<T>(pub T);

impl<T> Checked<T> {
    /// The value.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> From<T> for Checked<T> {
    fn from(value: T) -> Self {
        Checked(value)
    }
}

impl<T> Deref for Checked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Checked<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<'de, T: JsonSchema + DeserializeOwned> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tape = Tape::of_deserializer(deserializer)?;
        T::schema()
            .tables()
            .and_then(|tables| tables.decode(tape.cursor()))
            .map(Checked)
            .map_err(de::Error::custom)
    }
}

impl<T: Serialize> Serialize for Checked<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

#[cfg(feature = "schemars")]
mod bridge {
    use super::Checked;
    use crate::schema::Node;
    use crate::schema::keywords::*;
    use crate::{JsonSchema, Schema};
    use schemars::SchemaGenerator;

    use std::borrow::Cow;

    /// Under the serialize contract this is the output schema, if `T` has one.
    impl<T: JsonSchema> schemars::JsonSchema for Checked<T> {
        fn inline_schema() -> bool {
            true
        }

        fn schema_name() -> Cow<'static, str> {
            let path = std::any::type_name::<T>()
                .split('<')
                .next()
                .unwrap_or_default();
            path.rsplit("::").next().unwrap_or(path).into()
        }

        fn schema_id() -> Cow<'static, str> {
            std::any::type_name::<Self>().into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
            let output = T::__OUTPUT.filter(|_| generator.contract().is_serialize());
            present(output.unwrap_or(T::schema)(), generator)
        }
    }

    fn present(schema: &Schema, generator: &mut SchemaGenerator) -> schemars::Schema {
        let home = format!(
            "#{}/",
            generator
                .settings()
                .definitions_path
                .trim_start_matches('#')
                .trim_end_matches('/')
        );
        let redirect = |schema: &mut Node, from: &str, to: &str| {
            schema.walk(|node| {
                if let Some(name) = node
                    .get(REF)
                    .and_then(|reference| reference.strip_prefix(from))
                {
                    node.set(REF, format!("{to}{name}"));
                }
            });
        };
        let (mut root, definitions) = (schema.node().into_owned(), generator.definitions_mut());
        if root.descendants().any(|node| node.has(REF)) {
            let mut table: Named = std::mem::take(definitions)
                .into_iter()
                .map(|(name, definition)| (name, definition.into()))
                .collect();
            table
                .values_mut()
                .for_each(|definition| redirect(definition, &home, "#/$defs/"));
            root.hoist(&mut table);
            table
                .values_mut()
                .chain([&mut root])
                .for_each(|schema| redirect(schema, "#/$defs/", &home));
            definitions.extend(
                table
                    .into_iter()
                    .map(|(name, definition)| (name, definition.to_value())),
            );
        }

        // MCP wants the type stated at the root, even of a union.
        let mut root = root.spelt_out();
        if !root.has(TYPE)
            && root
                .get(ANY_OF)
                .is_some_and(|branches| branches.iter().all(|branch| branch.is(Type::Object)))
        {
            root.set(TYPE, Type::Object);
        }
        root.to_value()
            .try_into()
            .expect("a schema with keywords is an object")
    }
}
