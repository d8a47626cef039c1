//! Each type is read and written, so that a round trip shows whether anything was dropped.

pub mod buffers;
pub mod conversions;
pub mod enums;
pub mod flattening;
pub mod generics;
pub mod interfaces;
pub mod known;
pub mod ported;
pub mod recursion;
pub mod rendered;
pub mod structs;
pub mod tools;

mod prelude {
    pub use gen_jsonschema_runtime::{JsonSchema, Nullable, Optional};
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::Value;
    pub use std::collections::*;
}
