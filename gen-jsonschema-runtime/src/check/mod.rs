//! A schema compiled into tables, and the slow path that judges a parsed document by them.
//!
//! The fast path, [`crate::stream`], reads the same tables and calls the same rules.

mod compile;
mod explain;
mod judge;
mod link;
mod names;
mod rules;
mod select;

pub(crate) use compile::Compiled;
#[cfg(feature = "boon")]
pub(crate) use explain::type_names;
pub(crate) use judge::Judge;
pub(crate) use names::{Names, SCANNED, same_text};
pub(crate) use rules::{Array, Count, Literals, Node, Object, Property, Scalar, Types};
pub(crate) use select::{Clue, Selector};

use crate::error::{Error, ErrorKind, Violation};
use crate::json::Json;
use crate::pointer::Path;
use crate::{input, stream};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An index into one of a [`Checker`]'s tables.
pub(crate) type Id = usize;
/// In each table, the entry that accepts everything.
pub(crate) const ANY: Id = 0;
/// The node that accepts nothing.
pub(crate) const NEVER: Id = 1;

/// A full validator, for the keywords that the tables have no room for.
pub(crate) trait Engine: Send + Sync {
    fn accepts(&self, rule: Id, value: &Value) -> bool;
    fn explain(&self, rule: Id, value: &Value, path: &str, violations: &mut Vec<Violation>);
}

/// Builds an engine whose rules are the schemas at the given pointers. Called through a pointer, so that a program
/// whose schemas need no engine does not link one.
pub(crate) type StartEngine =
    fn(schema: Value, pointers: &[String], is_well_formed: bool) -> Result<Box<dyn Engine>, Error>;

pub(crate) struct Checker {
    pub nodes: Vec<Node>,
    pub arrays: Vec<Array>,
    pub objects: Vec<Object>,
    pub root: Id,
    /// Judges [`Node::text_rule`]. Without it, as when mending a reply, those rules pass.
    text_engine: Option<Box<dyn Engine>>,
    /// Judges [`Node::foreign`].
    foreign_engine: Option<Box<dyn Engine>>,
}

impl Checker {
    pub fn validate(&self, json: &[u8]) -> Result<(), Error> {
        let text = input::text(json)?;
        stream::survey(self, text)
            .map_or_else(|| self.judge(&Json::parse(text)?), Error::unless_empty)
    }

    pub fn decode<T: DeserializeOwned>(&self, json: &[u8]) -> Result<T, Error> {
        let text = input::text(json)?;
        stream::read(self, text, stream::Mode::Strict)
            .or_else(|_| self.decode_settled(&self.settle_text(text)?))
    }

    /// Decodes what [`Self::settle`] returned, through the same deserializer as the fast path: each distinct one would
    /// compile the user's `Deserialize` code again.
    pub fn decode_settled<T: DeserializeOwned>(&self, text: &str) -> Result<T, Error> {
        stream::read(self, text, stream::Mode::Trust).map_err(stream::Failure::into_error)
    }

    fn settle_text(&self, text: &str) -> Result<String, Error> {
        Ok(self.settle(Json::parse(text)?)?.to_text())
    }

    /// Validates `json`, then spells its numbers as serde wants them.
    pub fn settle<'a>(&self, mut json: Json<'a>) -> Result<Json<'a>, Error> {
        self.judge(&json)?;
        Judge::new(self).settle(&mut json, self.root, &Path::Root)?;
        Ok(json)
    }

    pub fn judge(&self, json: &Json) -> Result<(), Error> {
        Error::unless_empty(self.violations(json, self.root))
    }

    /// Why node `id` refuses `json`. Repeated keys come first.
    pub fn violations(&self, json: &Json, id: Id) -> Vec<Violation> {
        let mut judge = Judge::new(self);
        json.find_repeated_keys(&Path::Root, &mut judge.violations);
        // The verdict must not depend on whether words were found for it.
        if !judge.check(json, id, Some(&Path::Root)) && judge.violations.is_empty() {
            return vec![Violation::new(
                "",
                ErrorKind::Constraint,
                "JSON that fits the schema",
                json.shown(),
            )];
        }
        judge.violations
    }
}
