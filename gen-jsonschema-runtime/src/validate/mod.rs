//! A schema compiled into tables, and the two passes that read JSON by them.
//!
//! The [`Judge`] gives the verdict and the words. The decoder checks the same rules while serde reads, and asks the
//! judge whenever it cannot tell a union's branch at a glance, so it never guesses and never runs twice.

mod compile;
mod decode;
mod distinct;
#[cfg(feature = "boon")]
mod engine;
mod equality;
mod explain;
mod foreign;
mod formats;
mod judge;
mod link;
mod loss;
mod members;
mod names;
mod object;
mod rules;
mod union;

pub(crate) use compile::{Compiled, Purpose};
pub(crate) use decode::{Failure, Nulls, Slot, filled};
pub(crate) use formats::Format;
pub use formats::is_known_format;
pub(crate) use judge::Judge;
pub(crate) use names::folded;
pub(crate) use object::{Object, Property};
pub(crate) use rules::{ANY, Id, Rule, Tables};

use crate::error::{Error, Violation};
use crate::json::{Cursor, Findings};
use serde_json::Value;

/// A full validator, for the keywords that the tables have no room for.
pub(crate) trait Engine: Send + Sync {
    /// What is wrong with `value` by the schema of that number. The words are left out unless they are wanted.
    fn judge(&self, schema: usize, value: &Value, wants_words: bool) -> Result<(), Vec<Violation>>;
}

/// Builds an engine for the schemas at the given pointers. It is called through a pointer, so that a program whose
/// schemas need no engine does not link one.
pub(crate) type StartEngine =
    fn(schema: Value, pointers: &[String], is_well_formed: bool) -> Result<Box<dyn Engine>, Error>;

#[cfg(feature = "boon")]
pub(crate) const ENGINE: Option<StartEngine> = Some(engine::start);
#[cfg(not(feature = "boon"))]
pub(crate) const ENGINE: Option<StartEngine> = None;

impl Tables {
    #[inline]
    pub fn validate(&self, cursor: Cursor) -> Result<(), Error> {
        let mut judge = Judge::new(self, cursor);
        let start = judge.cursor.mark();
        judge
            .findings(self.root())?
            .into_result(&mut judge.cursor, start)
    }

    /// What is wrong with the JSON, for a caller that knows its paths better.
    pub fn findings(&self, cursor: Cursor) -> Result<Findings, Error> {
        Judge::new(self, cursor).findings(self.root())
    }
}
