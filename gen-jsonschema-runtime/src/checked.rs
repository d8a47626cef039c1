//! A wrapper for frameworks that do the decoding themselves.

use crate::JsonSchema;
use crate::json::Json;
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
        T::from_json(Json::deserialize(deserializer)?.to_text())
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
    use crate::definitions::hoist;
    use crate::walk::walk;
    use crate::{JsonSchema, Schema, shape};
    use schemars::SchemaGenerator;
    use serde_json::Value;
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
        let redirect = |schema: &mut Value, from: &str, to: &str| {
            walk(schema, |node| {
                if let Some(Value::String(reference)) = node.get_mut("$ref")
                    && let Some(name) = reference.strip_prefix(from)
                {
                    *reference = format!("{to}{name}");
                }
            });
        };
        let (mut schema, table) = (schema.to_value(), generator.definitions_mut());
        table
            .values_mut()
            .for_each(|definition| redirect(definition, &home, "#/$defs/"));
        hoist(&mut schema, table);
        table
            .values_mut()
            .chain([&mut schema])
            .for_each(|schema| redirect(schema, "#/$defs/", &home));

        // MCP wants the type stated at the root, even of a union.
        let mut root = shape::into_node(schema);
        let branches = shape::list(&root, "anyOf");
        if !branches.is_empty() && branches.iter().all(|branch| branch["type"] == "object") {
            root.entry("type").or_insert_with(|| "object".into());
        }
        root.into()
    }
}
