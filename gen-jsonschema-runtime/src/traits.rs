//! What `#[derive(JsonSchema)]` implements.

use crate::dialect::{Dialect, DialectError};
use crate::error::Error;
use crate::handle::Schema;
use crate::reply::{DialectSchema, ReplyStream, Wrapping};
use crate::validate::{Slot, filled};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::borrow::Borrow;

/// A type with a JSON Schema. JSON that the schema accepts decodes into the type, and none of it is dropped.
///
/// ```
/// # use gen_jsonschema_runtime::{Dialect, Error, JsonSchema};
/// fn extract<T: JsonSchema + serde::de::DeserializeOwned>(ask: impl Fn(&str) -> String) -> Result<T, Error> {
///     let reply = ask(T::schema_for(Dialect::OpenAi)?.as_str());
///     T::from_reply(Dialect::OpenAi, reply)
/// }
/// ```
#[diagnostic::on_unimplemented(
    note = "add `#[derive(JsonSchema)]`; a type with run-time fields gets `RenderedSchema` instead, \
            and a `nested` one gets neither",
    note = "a generic type needs the trait on its arguments; if it flattens a parameter, has one in an untagged enum, \
            or has a const parameter, only the instances that the `roots` setting lists have it"
)]
pub trait JsonSchema {
    #[doc(hidden)]
    const __OUTPUT: Option<fn() -> &'static Schema> = None;

    /// The schema of what the type reads or, if it derives only `Serialize`, of what it writes.
    fn schema() -> &'static Schema;

    /// The schema of what the type writes.
    ///
    /// The call compiles for a type that derives only `Serialize`, or is marked `#[jsonschema(output)]`.
    fn output_schema() -> &'static Schema {
        let schema = const {
            Self::__OUTPUT.expect("this type has no output schema; mark it `#[jsonschema(output)]`")
        };
        schema()
    }

    /// Checks `json` against exactly the schema.
    ///
    /// # Errors
    ///
    /// With every violation.
    fn validate_json(json: impl AsRef<[u8]>) -> Result<(), Error> {
        Self::schema().validate_json(json)
    }

    /// Validates `json` and decodes it.
    ///
    /// # Errors
    ///
    /// With every violation, or with the path at which one of the type's own checks failed.
    fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error>
    where
        Self: DeserializeOwned,
    {
        Self::schema().decode(json)
    }

    /// [`from_json`](Self::from_json) for JSON that is already parsed.
    fn from_value(value: impl Borrow<Value>) -> Result<Self, Error>
    where
        Self: DeserializeOwned,
    {
        Self::schema().decode_value(value)
    }

    /// The schema to send to a provider. It is made once.
    ///
    /// # Errors
    ///
    /// If the type cannot fit the provider's rules. The `dialects` setting makes that a build error.
    fn schema_for(dialect: Dialect) -> Result<&'static DialectSchema, DialectError> {
        Self::schema().in_dialect(dialect)
    }

    /// Reads the reply of a model that was given [`schema_for(dialect)`](Self::schema_for).
    ///
    /// # Errors
    ///
    /// As for [`DialectSchema::read_reply`]. The error's text can be sent back to the model.
    fn from_reply(dialect: Dialect, reply: impl AsRef<[u8]>) -> Result<Self, Error>
    where
        Self: DeserializeOwned,
    {
        let mut slot = None;
        filled(
            text_into(Self::schema(), dialect, reply.as_ref(), &mut slot),
            slot,
        )
    }

    /// [`from_reply`](Self::from_reply) for a reply that is still arriving.
    fn reply_stream(dialect: Dialect) -> Result<ReplyStream<Self>, Error>
    where
        Self: DeserializeOwned,
    {
        Ok(Self::schema_for(dialect)?.reply_stream())
    }

    /// [`from_reply`](Self::from_reply) for a reply that is already parsed.
    fn from_reply_value(dialect: Dialect, reply: impl Borrow<Value>) -> Result<Self, Error>
    where
        Self: DeserializeOwned,
    {
        let mut slot = None;
        filled(
            value_into(Self::schema(), dialect, reply.borrow(), &mut slot),
            slot,
        )
    }
}

fn text_into(
    schema: &Schema,
    dialect: Dialect,
    reply: &[u8],
    slot: &mut dyn Slot,
) -> Result<(), Error> {
    schema
        .reader(dialect)?
        .decode_text(reply, &Wrapping::NONE, slot)
}

fn value_into(
    schema: &Schema,
    dialect: Dialect,
    reply: &Value,
    slot: &mut dyn Slot,
) -> Result<(), Error> {
    schema
        .reader(dialect)?
        .decode_value(reply, &Wrapping::NONE, slot)
}

/// A type with fields whose schemas are made at run time. It has no static schema, which could only be wrong.
///
/// Decode with [`Schema::decode`], or [`DialectSchema::decode_reply`].
///
/// ```
/// # use gen_jsonschema_runtime::{Dialect, Error, RenderedSchema};
/// /// `current` holds what the schema depends on, such as the names of the files that exist now.
/// fn ask_for<T>(current: &T, ask: impl Fn(&str) -> String) -> Result<T, Error>
/// where
///     T: RenderedSchema + serde::de::DeserializeOwned,
/// {
///     let schema = current.rendered_schema().for_dialect(Dialect::Anthropic)?;
///     schema.decode_reply(ask(schema.as_str()))
/// }
/// ```
pub trait RenderedSchema {
    /// Calls each field's schema function, and returns the complete schema.
    fn rendered_schema(&self) -> Schema;
}
