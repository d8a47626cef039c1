//! Rewrites a schema for a provider. [`providers`] has each one's rules; the other modules have the rewrites.

mod constraints;
mod encode;
mod limits;
mod merge;
mod normalize;
mod open_api;
mod properties;
mod providers;
mod references;

pub(crate) use limits::check_request;
pub(crate) use open_api::{from_open_api, to_open_api};

use crate::error::Error;
use crate::walk::{self, Node};
use crate::{notes, shape};
use serde_json::Value;
use std::fmt::{self, Display};
use std::str::FromStr;

/// The property that holds a value which cannot stand where it is.
pub(crate) const BOX_KEY: &str = "value";
/// With a number from 1, the key of an item of a tuple that is sent as an object.
pub(crate) const ITEM_KEY: &str = "item_";

/// The subset of JSON Schema that a provider accepts.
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
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Dialect] = &[
        Dialect::OpenAi,
        Dialect::Anthropic,
        Dialect::Gemini,
        Dialect::GeminiJson,
        Dialect::Mcp,
    ];

    /// The name used in settings, folders and messages.
    pub const fn name(self) -> &'static str {
        match self {
            Dialect::OpenAi => "openai",
            Dialect::Anthropic => "anthropic",
            Dialect::Gemini => "gemini",
            Dialect::GeminiJson => "gemini-json",
            Dialect::Mcp => "mcp",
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

/// A name that is not that of a [`Dialect`].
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

/// A broken rule, before the dialect is attached.
struct Misfit {
    rule: String,
    path: String,
}

impl Misfit {
    fn at(node: &Node, rule: impl Into<String>) -> Self {
        let path = node
            .get(notes::ORIGIN)
            .and_then(Value::as_str)
            .unwrap_or_default();
        Misfit {
            rule: rule.into(),
            path: path.to_owned(),
        }
    }
}

type Outcome = Result<(), Misfit>;

/// [`walk::walk`] for a rewrite that can fail. After a failure it visits nothing more.
fn try_walk(schema: &mut Value, mut visit: impl FnMut(&mut Node) -> Outcome) -> Outcome {
    let mut outcome = Ok(());
    walk::walk(schema, |node| {
        if outcome.is_ok() {
            outcome = visit(node);
        }
    });
    outcome
}

/// The schema under `dialect`'s rules, still as JSON Schema, with notes on how to undo each rewrite.
pub(crate) fn rewrite(schema: Value, dialect: Dialect) -> Result<Value, DialectError> {
    let provider = providers::of(dialect);
    let mut schema = shape::into_node(from_open_api(&schema).unwrap_or(schema)).into();
    walk::walk_with_pointers(&mut schema, |node, at| {
        drop(node.insert(notes::ORIGIN.into(), at.into()))
    });
    for rewrite in provider.rewrites.iter().copied().flatten() {
        rewrite(&mut schema, provider).map_err(|Misfit { rule, path }| DialectError {
            dialect,
            rule,
            path,
        })?;
    }
    Ok(schema)
}

/// What is sent, given what [`rewrite`] returned.
pub(crate) fn spell(mut schema: Value, dialect: Dialect) -> Value {
    notes::strip(&mut schema);
    if dialect == Dialect::Gemini {
        to_open_api(&mut schema);
    }
    if dialect != Dialect::Mcp {
        normalize::order_keywords(&mut schema);
    }
    schema
}

/// The schema as it is sent to `dialect`'s provider.
pub fn adapt(schema: Value, dialect: Dialect) -> Result<Value, DialectError> {
    Ok(spell(rewrite(schema, dialect)?, dialect))
}
