//! A schema in a provider's dialect, and the way back from that provider's reply.

mod choose;
mod find;
mod lenient;
mod markup;
mod prompt;
mod reader;
mod stream;

pub(crate) use reader::{Reader, Wrapping};
pub use stream::ReplyStream;

use crate::dialect::{self, Dialect, DialectError};
use crate::error::Error;
use crate::json::AnyJson;
use crate::schema::{Node, parse_own};
use crate::validate::{Tables, filled};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::borrow::Borrow;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A [`Schema`](crate::Schema) rewritten for one provider. It remembers the original, to undo the rewrite in replies.
///
/// ```
/// use gen_jsonschema_runtime::{Dialect, Schema};
///
/// let sent = Schema::array(Schema::integer()).for_dialect(Dialect::OpenAi)?;
/// assert_eq!(sent.to_value()["required"][0], "value");
/// assert_eq!(sent.decode_reply::<Vec<u8>>(r#"{"value": [1, 2]}"#)?, [1, 2]);
/// # Ok::<(), gen_jsonschema_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct DialectSchema(Arc<Inner>);

struct Inner {
    dialect: Dialect,
    text: String,
    reader: Reader,
    wire: Node,
    prompt: OnceLock<String>,
}

impl DialectSchema {
    pub(crate) fn new(
        dialect: Dialect,
        schema: &Node,
        original: Arc<Tables>,
    ) -> Result<Self, DialectError> {
        let rewritten = dialect::rewrite(schema, dialect)?;
        let reader = Reader::new(&rewritten.wire, original)
            .map_err(|error| DialectError::unusable(dialect, &error))?;
        Ok(DialectSchema(Arc::new(Inner {
            dialect,
            text: rewritten.sent.to_text(),
            reader,
            wire: rewritten.wire,
            prompt: OnceLock::new(),
        })))
    }

    pub(crate) fn reader(&self) -> &Reader {
        &self.0.reader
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
        parse_own(self.as_str())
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
        self.decode_reply(reply).map(|AnyJson(value)| value)
    }

    /// [`read_reply`](Self::read_reply) for a reply that is already parsed.
    pub fn read_reply_value(&self, reply: impl Borrow<Value>) -> Result<Value, Error> {
        self.decode_reply_value(reply.borrow())
            .map(|AnyJson(value)| value)
    }

    /// [`read_reply`](Self::read_reply), into a type.
    pub fn decode_reply<T: DeserializeOwned>(&self, reply: impl AsRef<[u8]>) -> Result<T, Error> {
        let mut slot = None;
        filled(
            self.reader()
                .decode_text(reply.as_ref(), &Wrapping::NONE, &mut slot),
            slot,
        )
    }

    /// [`decode_reply`](Self::decode_reply) for a reply that is already parsed.
    pub fn decode_reply_value<T: DeserializeOwned>(
        &self,
        reply: impl Borrow<Value>,
    ) -> Result<T, Error> {
        let mut slot = None;
        filled(
            self.reader()
                .decode_value(reply.borrow(), &Wrapping::NONE, &mut slot),
            slot,
        )
    }

    /// Reads a reply while it arrives. See [`ReplyStream`].
    pub fn reply_stream<T: DeserializeOwned>(&self) -> ReplyStream<T> {
        ReplyStream::new(self, Wrapping::NONE)
    }

    /// The shape of the reply in few tokens, to put in a prompt.
    ///
    /// It is for models with no structured output, and for grammar engines, which never show the schema to the model.
    ///
    /// ```
    /// use gen_jsonschema_runtime::{Dialect, Schema};
    ///
    /// let schema = Schema::object().required("city", Schema::string()).optional("days", Schema::array(Schema::integer()));
    /// assert_eq!(schema.for_dialect(Dialect::Local)?.prompt(), "{city: string, days: integer[] (optional)}");
    /// # Ok::<(), gen_jsonschema_runtime::Error>(())
    /// ```
    pub fn prompt(&self) -> &str {
        self.0.prompt.get_or_init(|| prompt::sketch(&self.0.wire))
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
