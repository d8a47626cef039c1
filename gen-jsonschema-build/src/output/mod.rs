//! What the schemas become: the content of the committed files, and the generated Rust.

pub mod committed;
mod providers;
pub mod rust;
