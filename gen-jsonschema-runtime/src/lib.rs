//! JSON Schemas for LLM tools and structured output.
//!
//! `gen-jsonschema-build` makes a schema for each type that derives [`JsonSchema`](trait@JsonSchema). This crate
//! rewrites it for a provider, reads the model's reply back into the type, and explains a bad reply.
//!
//! | To | Use |
//! |---|---|
//! | send a schema, and read the reply | [`JsonSchema::schema_for`], [`JsonSchema::from_reply`] |
//! | check and decode plain JSON | [`JsonSchema::validate_json`], [`JsonSchema::from_json`] |
//! | offer tools | [`Tool`], [`ToolSet`], [`Checked`] |
//! | tell absent from null | [`Optional`], [`Nullable`] |
//! | make a schema at run time | [`Schema::parse`], [`Schema::object`], [`RenderedSchema`] |
//! | write an adapter of your own | [`walk`] |
//!
//! ```
//! use gen_jsonschema_runtime::{Dialect, Schema};
//!
//! let schema = Schema::object().required("city", Schema::string()).optional("days", Schema::integer());
//! let strict = schema.for_dialect(Dialect::OpenAi)?;
//! assert_eq!(strict.read_reply(r#"{"city": "Oslo", "days": null}"#)?, serde_json::json!({ "city": "Oslo" }));
//!
//! let error = strict.read_reply(r#"{"city": "Oslo", "day": 3}"#).unwrap_err();
//! assert_eq!(error.to_string(), r#"/day: unknown property "day"; did you mean "days"?"#);
//! # Ok::<(), gen_jsonschema_runtime::Error>(())
//! ```
//!
//! # Features
//!
//! - `boon` (default) checks patterns, formats, and the keywords that the generator does not write.
//! - `schemars` implements `schemars::JsonSchema` for [`Checked`].
//!
//! This crate turns on serde_json's `preserve_order` for the whole program, because SDKs carry schemas as `Value`.

mod builder;
mod check;
mod checked;
mod definitions;
mod dialect;
#[cfg(feature = "boon")]
mod engine;
mod error;
mod input;
mod interface;
mod json;
mod notes;
mod number;
mod pointer;
mod render;
mod reply;
mod schema;
mod shape;
mod stream;
mod tool;
mod tool_set;
mod traits;
pub mod walk;
mod wording;
mod wrappers;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use checked::Checked;
pub use dialect::{Dialect, DialectError, UnknownDialect};
pub use error::{Error, ErrorKind, Violation};
pub use gen_jsonschema_derive::JsonSchema;
pub use render::Field;
pub use reply::DialectSchema;
pub use schema::Schema;
pub use tool::{Api, Tool};
pub use tool_set::ToolSet;
pub use traits::{JsonSchema, RenderedSchema};
pub use wrappers::{Nullable, Optional};
