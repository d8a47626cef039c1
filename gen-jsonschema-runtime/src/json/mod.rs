//! JSON as a sequence of values with positions, whether it arrives as text or already parsed.
//!
//! No tree is built. Whoever must see a value twice keeps its [`Mark`], and rewinds the [`Cursor`].

mod cursor;
mod findings;
mod head;
mod input;
mod lexer;
mod number;
pub(crate) mod pointer;
mod record;
pub(crate) mod spare;
mod tape;
mod value;

pub(crate) use cursor::{Cursor, Kind, Mark};
pub(crate) use findings::{Findings, Places};
pub(crate) use head::{Head, Types};
pub use input::MAX_BYTES;
pub(crate) use input::{Fault, MAX_DEPTH, MAX_SCHEMA_DEPTH, Read, text};
pub(crate) use lexer::{Text, same_text};
pub(crate) use number::{Number, has_arbitrary_precision};
pub(crate) use tape::{Tape, TapeLength};
pub(crate) use value::{AnyJson, depth_of, parse};
