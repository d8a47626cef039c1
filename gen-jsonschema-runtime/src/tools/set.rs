//! An enum whose variants are tools.

use super::{Api, Tool};
use crate::dialect::{Dialect, DialectError};
use crate::error::{Error, ErrorKind, Violation, wording};
use crate::handle::Schema;
use crate::reply::{ReplyStream, Wrapping};
use crate::validate::{Slot, filled};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::borrow::Borrow;

/// An enum marked `#[jsonschema(tools)]`. Each variant is a tool: its serde name is the tool's name, its doc comment
/// the description, and its fields the arguments.
///
/// ```
/// # use gen_jsonschema_runtime::{Dialect, ToolSet};
/// fn run<Call: ToolSet>(name: &str, arguments: &str, act: fn(Call) -> String) -> String {
///     // The model reads an error, and calls again.
///     Call::from_call(Dialect::OpenAi, name, arguments).map_or_else(|error| error.to_string(), act)
/// }
/// ```
pub trait ToolSet: DeserializeOwned {
    #[doc(hidden)]
    fn __variants() -> &'static Variants;

    /// One strict tool for each variant.
    fn tools() -> Vec<Tool<'static>> {
        Self::__variants()
            .tools
            .iter()
            .map(|variant| Tool::new(variant.name, &variant.arguments))
            .collect()
    }

    /// The [definition](Tool::definition) of each tool.
    ///
    /// # Errors
    ///
    /// If the API refuses a name, or a schema cannot fit. [`Api::check_request`] has the limits on a whole request.
    fn definitions(api: Api) -> Result<Vec<Value>, DialectError> {
        Self::tools()
            .iter()
            .map(|tool| tool.definition(api))
            .collect()
    }

    /// Reads a model's call of the tool `name`, as [`from_reply`](crate::JsonSchema::from_reply) reads a reply.
    ///
    /// # Errors
    ///
    /// If no tool has that name, or with every violation in the arguments.
    fn from_call(dialect: Dialect, name: &str, arguments: impl AsRef<[u8]>) -> Result<Self, Error> {
        let mut slot = None;
        filled(
            Self::__variants().text_into(dialect, name, arguments.as_ref(), &mut slot),
            slot,
        )
    }

    /// Reads the arguments of one call while they arrive. The snapshots are of the arguments alone.
    ///
    /// # Errors
    ///
    /// If no tool has that name.
    fn call_stream(dialect: Dialect, name: &str) -> Result<ReplyStream<Self>, Error> {
        let (variant, wrapping) = Self::__variants().find(name)?;
        Ok(ReplyStream::new(
            variant.arguments.in_dialect(dialect)?,
            wrapping,
        ))
    }

    /// [`from_call`](Self::from_call) for arguments that are already parsed.
    fn from_call_value(
        dialect: Dialect,
        name: &str,
        arguments: impl Borrow<Value>,
    ) -> Result<Self, Error> {
        let mut slot = None;
        filled(
            Self::__variants().value_into(dialect, name, arguments.borrow(), &mut slot),
            slot,
        )
    }
}

/// The tools of a set, and how serde tags the enum.
pub struct Variants {
    /// The tag's key. Without one, the variant's name is the key.
    pub tag: Option<&'static str>,
    /// The content's key. Without one, the content stands beside the tag.
    pub content: Option<&'static str>,
    /// The schema of the whole enum.
    pub schema: fn() -> &'static Schema,
    /// One for each variant.
    pub tools: &'static [Variant],
}

/// One tool of a set.
pub struct Variant {
    /// The name that serde reads.
    pub name: &'static str,
    /// The schema of the variant's content.
    pub arguments: Schema,
    /// Whether serde wants null for the content, where the model sends `{}`.
    pub is_unit: bool,
}

impl Variants {
    fn text_into(
        &self,
        dialect: Dialect,
        name: &str,
        arguments: &[u8],
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        let (variant, wrapping) = self.find(name)?;
        variant
            .arguments
            .reader(dialect)?
            .decode_text(arguments, &wrapping, slot)
    }

    fn value_into(
        &self,
        dialect: Dialect,
        name: &str,
        arguments: &Value,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        if arguments.is_null() {
            return self.text_into(dialect, name, b"", slot);
        }
        let (variant, wrapping) = self.find(name)?;
        variant
            .arguments
            .reader(dialect)?
            .decode_value(arguments, &wrapping, slot)
    }

    #[inline]
    fn find(&self, name: &str) -> Result<(&Variant, Wrapping<'static>), Error> {
        // A unit variant's schema has no content, though serde reads one that is null.
        static ANY: Schema = Schema::__embedded("{}", "");
        let variant = self
            .tools
            .iter()
            .find(|variant| variant.name == name)
            .ok_or_else(|| self.unknown(name))?;
        let schema = if variant.is_unit {
            &ANY
        } else {
            (self.schema)()
        };
        let wrapping = Wrapping {
            tag: self.tag.map(|tag| (tag, variant.name)),
            key: if self.tag.is_none() {
                Some(variant.name)
            } else {
                self.content
            },
            is_unit: variant.is_unit,
            tables: Some(schema.tables()?),
        };
        Ok((variant, wrapping))
    }

    fn unknown(&self, name: &str) -> Error {
        let names = self.tools.iter().map(|variant| variant.name);
        let expected = format!(
            "one of {}",
            wording::listed(names.clone().map(wording::quoted))
        );
        let found = wording::quoted(name);
        let message = format!(
            "the tool {found} is not {expected}{}",
            wording::suggestion(name, names)
        );
        Violation::new(ErrorKind::UnknownTool, expected, found)
            .worded(message)
            .into()
    }
}
