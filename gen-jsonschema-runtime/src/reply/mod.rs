//! A schema in a provider's dialect, and the way back from that provider's reply.

mod fence;
mod lenient;
mod mend;
mod shortcut;

use crate::check::{Checker, Compiled};
use crate::dialect::{self, Dialect, DialectError};
use crate::error::Error;
use crate::json::Json;
use crate::{input, schema};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;
use shortcut::Shortcut;
use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

/// A [`Schema`](crate::Schema) rewritten for one provider. It remembers the original, to undo the rewrite in replies.
#[derive(Clone)]
pub struct DialectSchema(Arc<Inner>);

struct Inner {
    dialect: Dialect,
    text: String,
    original: Arc<Checker>,
    /// The shape of what the provider is asked for, with the notes on how to undo it.
    wire: Checker,
    shortcut: Option<Shortcut>,
}

impl DialectSchema {
    pub(crate) fn new(
        dialect: Dialect,
        schema: Value,
        original: Arc<Checker>,
    ) -> Result<Self, DialectError> {
        let rewritten = dialect::rewrite(schema, dialect)?;
        let wire = Compiled::new(&Json::from(&rewritten))
            .map_err(|error| DialectError::unusable(dialect, &error))?
            .without_engines();
        let shortcut = Shortcut::new(&wire, &original);
        let text = dialect::spell(rewritten, dialect).to_string();
        Ok(DialectSchema(Arc::new(Inner {
            dialect,
            text,
            original,
            wire,
            shortcut,
        })))
    }

    /// The dialect that this is in.
    pub fn dialect(&self) -> Dialect {
        self.0.dialect
    }

    /// The schema to send, as compact JSON.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The schema to send, with its keys in order.
    pub fn to_value(&self) -> Value {
        schema::parse_own(self.as_str())
    }

    /// Undoes the dialect in a model's reply, and validates the result against the original schema.
    ///
    /// It also reads what models send when that has one meaning only: a code fence, quoted numbers and booleans, a
    /// stringified array or object, enum values in another letter case, serde aliases, and null for an absent field.
    ///
    /// # Errors
    ///
    /// With every violation, at its path in the JSON that the model wrote. Truncated JSON is never repaired.
    pub fn read_reply(&self, reply: impl AsRef<[u8]>) -> Result<Value, Error> {
        self.restore(input::text(reply.as_ref())?, |json| json.to_value())
    }

    /// [`read_reply`](Self::read_reply) for a reply that is already parsed.
    pub fn read_reply_value(&self, reply: impl Borrow<Value>) -> Result<Value, Error> {
        self.read_reply(input::text_of(reply.borrow())?)
    }

    /// [`read_reply`](Self::read_reply), into a type.
    pub fn decode_reply<T: DeserializeOwned>(&self, reply: impl AsRef<[u8]>) -> Result<T, Error> {
        self.decode_text(input::text(reply.as_ref())?)
    }

    fn decode_text<T: DeserializeOwned>(&self, text: &str) -> Result<T, Error> {
        let original = &self.0.original;
        if let Some(value) = self
            .0
            .shortcut
            .and_then(|shortcut| shortcut.read(original, text))
        {
            return Ok(value);
        }
        original
            .decode_settled(&self.restore_text(text)?)
            .map_err(|error| self.retrace(text, error))
    }

    fn restore_text(&self, text: &str) -> Result<String, Error> {
        self.restore(text, |json| json.to_text())
    }

    /// Hands on the reply in the original schema's terms: valid, and ready for serde.
    pub(crate) fn restore<T>(&self, text: &str, then: impl FnOnce(Json) -> T) -> Result<T, Error> {
        let text = fence::remove(text);
        let reply = Json::parse(&text)?;
        let settled = self.0.original.settle(mend::mend(&self.0.wire, &reply)?);
        settled
            .map(then)
            .map_err(|error| mend::retrace(&self.0.wire, &reply, error))
    }

    /// Gives an error in what [`Self::restore`] made of `text` its paths in `text`.
    pub(crate) fn retrace(&self, text: &str, error: Error) -> Error {
        match Json::parse(&fence::remove(text)) {
            Ok(reply) => mend::retrace(&self.0.wire, &reply, error),
            Err(_) => error,
        }
    }
}

/// Compact JSON, or indented with `{:#}`.
impl fmt::Display for DialectSchema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            self.to_value().fmt(f)
        } else {
            f.write_str(self.as_str())
        }
    }
}

impl fmt::Debug for DialectSchema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "DialectSchema({}, {})", self.dialect(), self.as_str())
    }
}

impl Serialize for DialectSchema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}
