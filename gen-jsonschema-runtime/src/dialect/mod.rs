//! Rewrites a schema for a provider, and turns that provider's replies back.
//!
//! [`profiles`] has each provider's rules, and [`rewrite`](mod@rewrite) the order in which they are applied.

mod branches;
mod constraints;
pub(crate) mod encoding;
mod grammar;
mod limits;
mod merge;
mod normalize;
mod profiles;
mod recursion;
mod references;
mod restore;
mod rewrite;
mod slips;

pub use limits::check_name;
pub(crate) use limits::check_request;
pub(crate) use restore::Restorer;
pub(crate) use rewrite::rewrite;

use crate::error::Error;
use crate::schema::Node;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt::{self, Display};
use std::str::FromStr;

/// The subset of JSON Schema that a provider accepts. It is parsed, displayed and serialized as its name.
///
/// ```
/// use gen_jsonschema_runtime::Dialect;
///
/// assert_eq!("gemini-json".parse(), Ok(Dialect::GeminiJson));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// `openai`: strict tools and response formats, on Chat Completions and Responses.
    OpenAi,
    /// `anthropic`: strict tools and JSON outputs.
    Anthropic,
    /// `gemini`: the OpenAPI subset, for `parameters` and `responseSchema`.
    Gemini,
    /// `gemini-json`: for `parametersJsonSchema` and `responseJsonSchema`.
    GeminiJson,
    /// `mcp`: the widely portable form, which also serves tools that are not strict.
    Mcp,
    /// `local`: llama.cpp, Ollama, LM Studio, vLLM and other engines that turn a schema into a grammar.
    Local,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Dialect] = &[
        Dialect::OpenAi,
        Dialect::Anthropic,
        Dialect::Gemini,
        Dialect::GeminiJson,
        Dialect::Mcp,
        Dialect::Local,
    ];

    /// The name used in settings, folders and messages.
    pub const fn name(self) -> &'static str {
        match self {
            Dialect::OpenAi => "openai",
            Dialect::Anthropic => "anthropic",
            Dialect::Gemini => "gemini",
            Dialect::GeminiJson => "gemini-json",
            Dialect::Mcp => "mcp",
            Dialect::Local => "local",
        }
    }
}

impl Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = UnknownDialect;

    fn from_str(name: &str) -> Result<Self, UnknownDialect> {
        Dialect::ALL
            .iter()
            .copied()
            .find(|dialect| dialect.name() == name)
            .ok_or_else(|| UnknownDialect(name.into()))
    }
}

impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Dialect {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

/// A name that is not that of a [`Dialect`].
///
/// ```
/// let error = "claude".parse::<gen_jsonschema_runtime::Dialect>().unwrap_err();
/// assert!(error.to_string().contains("anthropic"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDialect(String);

impl Display for UnknownDialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = Dialect::ALL.iter().map(|dialect| dialect.name()).collect();
        write!(
            f,
            "unknown dialect {:?}; the dialects are {}",
            self.0,
            names.join(", ")
        )
    }
}

impl std::error::Error for UnknownDialect {}

/// A schema, a tool or a request breaks a provider's rule, and no rewrite can help.
///
/// ```
/// use gen_jsonschema_runtime::{Dialect, Schema};
///
/// let error = Schema::enumeration(0..1001).for_dialect(Dialect::OpenAi).unwrap_err();
/// assert_eq!(error.rule(), "the limit is 1000 enum values in all");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DialectError {
    dialect: Dialect,
    rule: String,
    path: String,
}

impl DialectError {
    pub(crate) fn new(dialect: Dialect, rule: impl Into<String>) -> Self {
        DialectError {
            dialect,
            rule: rule.into(),
            path: String::new(),
        }
    }

    pub(crate) fn unusable(dialect: Dialect, error: &Error) -> Self {
        DialectError::new(dialect, error.to_string())
    }

    /// Whose rule it is.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The rule, in words.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Where the rule is broken, as a JSON Pointer into the original schema.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl Display for DialectError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cannot fit {}: {}", self.dialect, self.rule)?;
        if self.path.is_empty() {
            Ok(())
        } else {
            write!(f, " (at {})", self.path)
        }
    }
}

impl std::error::Error for DialectError {}

impl From<DialectError> for Error {
    fn from(error: DialectError) -> Self {
        Error::schema("", error)
    }
}

/// The schema as it is sent to `dialect`'s provider.
pub fn adapt(schema: &Node, dialect: Dialect) -> Result<Node, DialectError> {
    Ok(rewrite(schema, dialect)?.sent)
}
