//! A wrapper for frameworks that do the decoding themselves.

use crate::dialect::Dialect;
use crate::error::Error;
use crate::handle::Schema;
use crate::json::Tape;
use crate::traits::JsonSchema;
use crate::validate::{Slot, filled};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde::{Serialize, Serializer};
use std::ops::{Deref, DerefMut};

/// A `T` whose `Deserialize` reads as [`from_reply`](JsonSchema::from_reply) does: it validates, and forgives slips.
///
/// With the `schemars` feature it also presents `T`'s schema as `schemars::JsonSchema`, which is what rmcp's
/// `Parameters<Checked<T>>` and rig's extractors ask for. The dialect is [`Dialect::Mcp`] unless `DIALECT` names another.
///
/// ```
/// use gen_jsonschema_runtime::{Checked, Dialect};
///
/// let Checked::<Vec<u8>>(list) = serde_json::from_str(r#"{"value": [1, "2"]}"#)?;
/// assert_eq!(list, [1, 2]);
///
/// type Strict<T> = Checked<T, { Dialect::OpenAi as u8 }>;
/// assert!(serde_json::from_str::<Strict<u8>>(r#"{"value": 256}"#).is_err());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Checked<T, const DIALECT: u8 = { Dialect::Mcp as u8 }>(pub T);

impl<T, const DIALECT: u8> Checked<T, DIALECT> {
    const DIALECT: Dialect = Dialect::ALL[DIALECT as usize];

    /// The value.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T, const DIALECT: u8> From<T> for Checked<T, DIALECT> {
    fn from(value: T) -> Self {
        Checked(value)
    }
}

impl<T, const DIALECT: u8> Deref for Checked<T, DIALECT> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T, const DIALECT: u8> DerefMut for Checked<T, DIALECT> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<'de, T: JsonSchema + DeserializeOwned, const DIALECT: u8> Deserialize<'de>
    for Checked<T, DIALECT>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (tape, mut slot) = (Tape::of_deserializer(deserializer)?, None);
        match filled(
            tape_into(T::schema(), Self::DIALECT, &tape, &mut slot),
            slot,
        ) {
            Ok(value) => Ok(Checked(value)),
            Err(error) => Err(de::Error::custom(error)),
        }
    }
}

fn tape_into(
    schema: &Schema,
    dialect: Dialect,
    tape: &Tape,
    slot: &mut dyn Slot,
) -> Result<(), Error> {
    schema.reader(dialect)?.decode_boxed_or_plain(tape, slot)
}

impl<T: Serialize, const DIALECT: u8> Serialize for Checked<T, DIALECT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

#[cfg(feature = "schemars")]
mod bridge {
    use super::{Checked, Dialect, Schema};
    use crate::schema::Node;
    use crate::schema::keywords::*;
    use crate::traits::JsonSchema;
    use schemars::SchemaGenerator;

    use std::borrow::Cow;

    /// Under the serialize contract this is the output schema, if `T` has one.
    impl<T: JsonSchema, const DIALECT: u8> schemars::JsonSchema for Checked<T, DIALECT> {
        fn inline_schema() -> bool {
            true
        }

        fn schema_name() -> Cow<'static, str> {
            bare_name(std::any::type_name::<T>()).into()
        }

        fn schema_id() -> Cow<'static, str> {
            std::any::type_name::<Self>().into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
            let node = if generator.contract().is_serialize() {
                written(T::schema(), T::__OUTPUT)
            } else {
                read(T::schema(), Self::DIALECT)
            };
            present(node, generator)
        }
    }

    fn read(schema: &Schema, dialect: Dialect) -> Node {
        match schema.in_dialect(dialect) {
            Ok(sent) => sent.to_value().into(),
            // schemars has no way to fail. Decoding will report it.
            Err(_) => schema.node().into_owned(),
        }
    }

    fn written(schema: &Schema, output: Option<fn() -> &'static Schema>) -> Node {
        match output {
            Some(output) => output().node().into_owned(),
            // What is written is unknown, and the input schema could make a client refuse it.
            None if schema.node().describes_objects() => Node::typed(Type::Object),
            None => Node::default(),
        }
    }

    /// The last segment of a type's path, without its arguments.
    fn bare_name(ty: &'static str) -> &'static str {
        let path = ty.split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or(path)
    }

    fn present(mut root: Node, generator: &mut SchemaGenerator) -> schemars::Schema {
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
        let definitions = generator.definitions_mut();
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
