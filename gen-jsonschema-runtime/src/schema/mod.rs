//! A JSON Schema as a typed tree, which the generator writes, the dialects rewrite and the validator compiles.

pub(crate) mod definitions;
mod edit;
mod hints;
pub mod keywords;
mod node;
mod open_api;
#[cfg(feature = "patterns")]
pub mod pattern;
mod syntax;
pub mod walk;

pub(crate) use edit::is_annotation;
pub use hints::{Encoding, Equality, Hints, IntegerRange, Member};
pub use keywords::{Content, Named, Type, TypeList};
pub use node::Node;
pub(crate) use node::Step;
pub use syntax::parse_value;
pub(crate) use syntax::{check_depth, parse_own};
