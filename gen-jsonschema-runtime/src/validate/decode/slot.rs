//! The one place where decoding meets the user's type.
//!
//! Finding the JSON, restoring it, retrying and explaining all see only a `dyn Slot`. So they are compiled once, in
//! this crate, and not for each type in the user's.

use super::{Outcome, Reader};
use crate::error::Error;
use serde::de::DeserializeOwned;

/// Room for a decoded value.
pub(crate) trait Slot {
    /// Runs the type's `Deserialize`. A value from an earlier try is dropped first.
    fn fill(&mut self, reader: &mut Reader) -> Outcome<()>;
}

impl<T: DeserializeOwned> Slot for Option<T> {
    fn fill(&mut self, reader: &mut Reader) -> Outcome<()> {
        *self = None;
        *self = Some(tri!(T::deserialize(reader)));
        Ok(())
    }
}

/// The value in `slot`, given the outcome of decoding into it.
#[inline]
pub(crate) fn filled<T>(outcome: Result<(), Error>, slot: Option<T>) -> Result<T, Error> {
    tri!(outcome);
    match slot {
        Some(value) => Ok(value),
        None => unreachable!("decoding succeeds only after it has filled the slot"),
    }
}
