//! JSON Schemas for LLM tools and structured output.
//!
//! `gen-jsonschema-build` makes a schema for each type that derives [`JsonSchema`](trait@JsonSchema). This crate
//! rewrites it for a provider, reads the model's reply back into the type, and explains a bad reply.
//!
//! The derive needs a `build.rs` that calls `gen_jsonschema_build::generate()`, so this example cannot run here:
//!
//! ```ignore
//! use gen_jsonschema_runtime::{Dialect, JsonSchema};
//!
//! include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));
//!
//! /// A review of a product.
//! #[derive(serde::Deserialize, JsonSchema)]
//! struct Review {
//!     #[jsonschema(minimum = 1, maximum = 5)]
//!     stars: u8,
//!     summary: String,
//! }
//!
//! let reply = ask_the_model(Review::schema_for(Dialect::OpenAi)?);
//! let review = Review::from_reply(Dialect::OpenAi, reply)?;
//! ```
//!
//! | To | Use |
//! |---|---|
//! | send a schema, and read the reply | [`JsonSchema::schema_for`], [`JsonSchema::from_reply`] |
//! | check and decode plain JSON | [`JsonSchema::validate_json`], [`JsonSchema::from_json`] |
//! | show a reply while it arrives | [`ReplyStream`] |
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
//! - `boon` (default) checks patterns, the rarer formats, and the keywords that the generator does not write.
//! - `testing` adds `Schema::sample` and the `testing` module.
//! - `schemars` implements `schemars::JsonSchema` for [`Checked`].
//!
//! This crate turns on serde_json's `preserve_order` for the whole program, because SDKs carry schemas as `Value`.

// Each module imports only from those above it.
mod error;

mod json;

mod schema;

mod validate;

mod dialect;

mod reply;

mod handle;

mod checked;
mod interface;
mod standard;
mod traits;
mod wrappers;

mod tools;

#[cfg(feature = "testing")]
pub mod testing;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use checked::Checked;
pub use dialect::{Dialect, DialectError, UnknownDialect};
pub use error::{Error, ErrorKind, Violation};
pub use gen_jsonschema_derive::JsonSchema;
pub use handle::{Field, Schema};
pub use reply::{DialectSchema, ReplyStream};
pub use schema::walk;
pub use tools::{Api, Tool, ToolSet, UnknownApi};
pub use traits::{JsonSchema, RenderedSchema};
pub use wrappers::{Nullable, Optional};
