//! A JSON Schema, and what is derived from it on first use.

use crate::check::{Checker, Compiled, StartEngine};
use crate::dialect::{self, Dialect, DialectError};
use crate::error::Error;
use crate::json::Json;
use crate::pointer::Path;
use crate::reply::DialectSchema;
use crate::{input, notes};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::borrow::{Borrow, Cow};
use std::fmt;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "boon")]
pub(crate) const ENGINE: Option<StartEngine> = Some(crate::engine::start);
#[cfg(not(feature = "boon"))]
pub(crate) const ENGINE: Option<StartEngine> = None;

/// A JSON Schema: generated, [parsed](Schema::parse), or [built](Schema::object) by hand.
///
/// The validator and each dialect's form are made on first use, and kept.
#[derive(Clone)]
pub struct Schema {
    source: Source,
    engine: Option<StartEngine>,
    cache: OnceLock<Arc<Cache>>,
}

#[derive(Clone)]
enum Source {
    Text(&'static str),
    /// Text with [`notes`] in it.
    NotedText(&'static str),
    Value(Arc<Value>),
    /// The builder was asked for something impossible.
    Broken(Arc<(Value, Error)>),
}

#[derive(Default)]
struct Cache {
    text: OnceLock<String>,
    checker: OnceLock<Result<Arc<Checker>, Error>>,
    dialects: [OnceLock<Result<DialectSchema, DialectError>>; Dialect::ALL.len()],
}

impl Schema {
    #[doc(hidden)]
    pub const fn __embedded(text: &'static str, has_notes: bool) -> Self {
        let source = if has_notes {
            Source::NotedText(text)
        } else {
            Source::Text(text)
        };
        Schema {
            source,
            engine: None,
            cache: OnceLock::new(),
        }
    }

    #[doc(hidden)]
    pub const fn __with_engine(mut self) -> Self {
        self.engine = ENGINE;
        self
    }

    pub(crate) fn new(value: Value) -> Self {
        Schema {
            source: Source::Value(Arc::new(value)),
            engine: ENGINE,
            cache: OnceLock::new(),
        }
    }

    pub(crate) fn broken(value: Value, error: Error) -> Self {
        Schema {
            source: Source::Broken(Arc::new((value, error))),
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
        let schema = Schema::new(parse_value(text.as_ref())?);
        schema.checker()?;
        Ok(schema)
    }

    /// The schema as compact JSON.
    pub fn as_str(&self) -> &str {
        match self.source {
            Source::Text(text) => text,
            _ => self
                .cache()
                .text
                .get_or_init(|| self.to_value().to_string()),
        }
    }

    /// The schema as a `Value`, with its keys in order.
    pub fn to_value(&self) -> Value {
        let mut value = self.noted().into_owned();
        notes::strip(&mut value);
        value
    }

    /// Checks `json` against exactly this schema.
    ///
    /// # Errors
    ///
    /// With every violation. A repeated key is one too.
    pub fn validate_json(&self, json: impl AsRef<[u8]>) -> Result<(), Error> {
        self.checker()?.validate(json.as_ref())
    }

    /// [`validate_json`](Self::validate_json) for JSON that is already parsed.
    pub fn validate_value(&self, value: impl Borrow<Value>) -> Result<(), Error> {
        self.validate_json(input::text_of(value.borrow())?)
    }

    /// Validates `json` and decodes it, in one pass.
    ///
    /// # Errors
    ///
    /// With every violation, or with the path at which `T` refused valid JSON.
    pub fn decode<T: DeserializeOwned>(&self, json: impl AsRef<[u8]>) -> Result<T, Error> {
        self.checker()?.decode(json.as_ref())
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
                .checker()
                .map_err(|error| DialectError::unusable(dialect, &error))?;
            DialectSchema::new(dialect, self.noted().into_owned(), Arc::clone(original))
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
    pub(crate) fn checker(&self) -> Result<&Arc<Checker>, Error> {
        self.cache()
            .checker
            .get_or_init(|| self.compile())
            .as_ref()
            .map_err(Clone::clone)
    }

    fn compile(&self) -> Result<Arc<Checker>, Error> {
        let start = |schema: Json| Compiled::new(&schema)?.start(self.engine).map(Arc::new);
        match &self.source {
            Source::Text(text) | Source::NotedText(text) => start(Json::parse_own(text)),
            Source::Value(schema) => {
                input::check_schema_depth(schema)?;
                start(
                    dialect::from_open_api(schema)
                        .as_ref()
                        .unwrap_or(schema)
                        .into(),
                )
            }
            Source::Broken(broken) => Err(broken.1.clone()),
        }
    }

    pub(crate) fn error(&self) -> Option<&Error> {
        if let Source::Broken(broken) = &self.source {
            Some(&broken.1)
        } else {
            None
        }
    }

    /// The schema with its notes.
    pub(crate) fn noted(&self) -> Cow<'_, Value> {
        match &self.source {
            Source::Text(text) | Source::NotedText(text) => Cow::Owned(parse_own(text)),
            Source::Value(value) => Cow::Borrowed(value),
            Source::Broken(broken) => Cow::Borrowed(&broken.0),
        }
    }

    pub(crate) fn into_noted(self) -> Value {
        match self.source {
            Source::Value(value) => Arc::unwrap_or_clone(value),
            _ => self.noted().into_owned(),
        }
    }
}

/// The value of text that we wrote ourselves.
pub(crate) fn parse_own(text: &str) -> Value {
    serde::Deserialize::deserialize(&mut input::parser(text))
        .expect("serde_json reads what it wrote")
}

/// The JSON of a schema. It says nothing about whether the keywords make sense.
pub fn parse_value(text: &[u8]) -> Result<Value, Error> {
    let json = Json::parse_within(input::text(text)?, input::MAX_SCHEMA_DEPTH)?;
    let mut repeated = Vec::new();
    json.find_repeated_keys(&Path::Root, &mut repeated);
    match json {
        _ if !repeated.is_empty() => Err(Error::new(repeated)),
        Json::Object(_) | Json::Bool(_) => Ok(json.to_value()),
        other => Err(Error::schema(
            "",
            format!("a schema is an object or a boolean, not {}", other.shown()),
        )),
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
