//! A JSON Schema, and what is derived from it on first use.

mod builder;
mod instances;
mod render;

pub use instances::{Instances, PARAMETER};
pub use render::{CallSchemaFn, CallSchemaMethods, Field, Parts};

use crate::dialect::{Dialect, DialectError};
use crate::error::Error;
use crate::json::{self, Cursor, Tape};
use crate::reply::{DialectSchema, Reader};
use crate::schema::{Node, check_depth, parse_own, parse_value};
use crate::validate::{Compiled, ENGINE, Purpose, Slot, StartEngine, Tables, filled};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::borrow::{Borrow, Cow};
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A JSON Schema: generated, [parsed](Schema::parse), or [built](Schema::object) by hand.
///
/// The validator and each dialect's form are made on first use, and kept.
///
/// ```
/// use gen_jsonschema_runtime::Schema;
///
/// let schema = Schema::try_from(serde_json::json!({ "type": "array", "items": { "type": "integer" } }))?;
/// assert_eq!(schema.decode::<Vec<u8>>("[1, 2.0]")?, [1, 2]);
/// # Ok::<(), gen_jsonschema_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    source: Source,
    engine: Option<StartEngine>,
    cache: OnceLock<Arc<Cache>>,
}

#[derive(Clone)]
enum Source {
    Embedded {
        text: &'static str,
        hints: &'static str,
    },
    /// `error` is set if the builder was asked for something impossible.
    Made {
        node: Arc<Node>,
        error: Option<Arc<Error>>,
    },
}

#[derive(Default)]
struct Cache {
    text: OnceLock<String>,
    tables: OnceLock<Result<Arc<Tables>, Error>>,
    dialects: [OnceLock<Result<DialectSchema, DialectError>>; Dialect::ALL.len()],
}

impl Schema {
    #[doc(hidden)]
    pub const fn __embedded(text: &'static str, hints: &'static str) -> Self {
        Schema {
            source: Source::Embedded { text, hints },
            engine: None,
            cache: OnceLock::new(),
        }
    }

    #[doc(hidden)]
    pub const fn __with_engine(mut self) -> Self {
        self.engine = ENGINE;
        self
    }

    /// [`__embedded`](Self::__embedded), for the command, which makes schemas while it runs.
    #[doc(hidden)]
    pub fn __generated(text: &str, hints: &str) -> Result<Self, Error> {
        Schema::new(Node::embedded(text, hints), None).checked()
    }

    pub(crate) fn new(node: Node, error: Option<Error>) -> Self {
        Schema {
            source: Source::Made {
                node: Arc::new(node),
                error: error.map(Arc::new),
            },
            engine: ENGINE,
            cache: OnceLock::new(),
        }
    }

    /// Reads any JSON Schema. The draft is 2020-12 unless `$schema` names another.
    ///
    /// # Errors
    ///
    /// If the text is not a valid schema, a `$ref` names nothing or another document, or the schema needs the `boon`
    /// feature and it is off.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Schema::from_value(parse_value(text.as_ref())?)
    }

    /// [`parse`](Self::parse) for a schema that is already a `Value`. `Schema::try_from` does the same.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn from_value(value: Value) -> Result<Self, Error> {
        check_depth(&value)?;
        Schema::new(value.into(), None).checked()
    }

    /// The schema as compact JSON.
    pub fn as_str(&self) -> &str {
        match &self.source {
            Source::Embedded { text, .. } => text,
            Source::Made { node, .. } => self.cache().text.get_or_init(|| node.to_text()),
        }
    }

    /// The schema as a `Value`, with its keys in order.
    pub fn to_value(&self) -> Value {
        parse_own(self.as_str())
    }

    /// Checks `json` against exactly this schema.
    ///
    /// # Errors
    ///
    /// With every violation. A repeated key is one too.
    pub fn validate_json(&self, json: impl AsRef<[u8]>) -> Result<(), Error> {
        self.tables()?
            .validate(Cursor::new(json::text(json.as_ref())?))
    }

    /// [`validate_json`](Self::validate_json) for JSON that is already parsed.
    pub fn validate_value(&self, value: impl Borrow<Value>) -> Result<(), Error> {
        self.tables()?
            .validate(Tape::of_value(value.borrow())?.cursor())
    }

    /// Validates `json` and decodes it, in one pass.
    ///
    /// # Errors
    ///
    /// With every violation, or with the path at which `T` refused valid JSON.
    pub fn decode<T: DeserializeOwned>(&self, json: impl AsRef<[u8]>) -> Result<T, Error> {
        let mut slot = None;
        filled(self.text_into(json.as_ref(), &mut slot), slot)
    }

    /// [`decode`](Self::decode) for JSON that is already parsed.
    pub fn decode_value<T: DeserializeOwned>(&self, value: impl Borrow<Value>) -> Result<T, Error> {
        let mut slot = None;
        filled(self.value_into(value.borrow(), &mut slot), slot)
    }

    fn text_into(&self, json: &[u8], slot: &mut dyn Slot) -> Result<(), Error> {
        self.tables()?.decode(Cursor::new(json::text(json)?), slot)
    }

    fn value_into(&self, value: &Value, slot: &mut dyn Slot) -> Result<(), Error> {
        self.tables()?.decode(Tape::of_value(value)?.cursor(), slot)
    }

    /// The reader of replies in `dialect`.
    pub(crate) fn reader(&self, dialect: Dialect) -> Result<&Reader, Error> {
        Ok(self.in_dialect(dialect)?.reader())
    }

    /// The form of this schema that a provider accepts, which also reads that provider's replies.
    ///
    /// # Errors
    ///
    /// If the schema cannot be made to fit the provider's rules.
    pub fn for_dialect(&self, dialect: Dialect) -> Result<DialectSchema, DialectError> {
        self.in_dialect(dialect).cloned()
    }

    pub(crate) fn in_dialect(&self, dialect: Dialect) -> Result<&DialectSchema, DialectError> {
        let make = || {
            let original = self
                .tables()
                .map_err(|error| DialectError::unusable(dialect, &error))?;
            DialectSchema::new(dialect, &self.node(), Arc::clone(original))
        };
        self.cache().dialects[dialect as usize]
            .get_or_init(make)
            .as_ref()
            .map_err(Clone::clone)
    }

    #[inline]
    fn cache(&self) -> &Cache {
        self.cache.get_or_init(Arc::default)
    }

    #[inline]
    pub(crate) fn tables(&self) -> Result<&Arc<Tables>, Error> {
        self.cache()
            .tables
            .get_or_init(|| self.compile())
            .as_ref()
            .map_err(Clone::clone)
    }

    fn compile(&self) -> Result<Arc<Tables>, Error> {
        if let Some(error) = self.error() {
            return Err(error.clone());
        }
        let node = self.node();
        node.check_depth()?;
        let plain = node.read_as_open_api();
        Compiled::new(plain.as_ref().unwrap_or(&node), Purpose::Verdict)?
            .start(self.engine)
            .map(Arc::new)
    }

    pub(crate) fn error(&self) -> Option<&Error> {
        match &self.source {
            Source::Embedded { .. } => None,
            Source::Made { error, .. } => error.as_deref(),
        }
    }

    pub(crate) fn node(&self) -> Cow<'_, Node> {
        match &self.source {
            Source::Embedded { text, hints } => Cow::Owned(Node::embedded(text, hints)),
            Source::Made { node, .. } => Cow::Borrowed(node),
        }
    }

    fn into_node(self) -> Node {
        match self.source {
            Source::Embedded { text, hints } => Node::embedded(text, hints),
            Source::Made { node, .. } => Arc::unwrap_or_clone(node),
        }
    }
}

/// Compact JSON, or indented with `{:#}`.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            self.to_value().fmt(f)
        } else {
            f.write_str(self.as_str())
        }
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Schema({})", self.as_str())
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Schema {}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}

/// As [`Schema::parse`] reads it.
impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Schema::from_value(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl TryFrom<Value> for Schema {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self, Error> {
        Schema::from_value(value)
    }
}

impl TryFrom<&Value> for Schema {
    type Error = Error;

    fn try_from(value: &Value) -> Result<Self, Error> {
        check_depth(value)?;
        Schema::from_value(value.clone())
    }
}

impl std::str::FromStr for Schema {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Schema::parse(text)
    }
}

impl From<&Schema> for Schema {
    fn from(schema: &Schema) -> Self {
        schema.clone()
    }
}
