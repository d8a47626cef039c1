//! An enum whose variants are tools.

use crate::error::{ErrorKind, Violation};
use crate::json::Json;
use crate::{Api, Dialect, DialectError, Error, Schema, Tool, input, pointer, wording};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::borrow::Borrow;

/// An enum marked `#[jsonschema(tools)]`. Each variant is a tool: its serde name is the tool's name, its doc comment
/// the description, and its fields the arguments.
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
        Self::__variants().read(dialect, name, input::text(arguments.as_ref())?)
    }

    /// [`from_call`](Self::from_call) for arguments that are already parsed.
    fn from_call_value(
        dialect: Dialect,
        name: &str,
        arguments: impl Borrow<Value>,
    ) -> Result<Self, Error> {
        Self::from_call(dialect, name, input::text_of(arguments.borrow())?)
    }
}

/// The tools of a set, and how serde tags the enum.
pub struct Variants {
    /// The tag's key. Without one, the variant's name is the key.
    pub tag: Option<&'static str>,
    /// The content's key. Without one, the content stands beside the tag.
    pub content: Option<&'static str>,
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
    fn read<T: DeserializeOwned>(
        &self,
        dialect: Dialect,
        name: &str,
        arguments: &str,
    ) -> Result<T, Error> {
        let variant = self
            .tools
            .iter()
            .find(|variant| variant.name == name)
            .ok_or_else(|| self.unknown(name))?;
        let schema = variant.arguments.in_dialect(dialect)?;
        // Providers send these for a call with no arguments.
        let arguments = if matches!(arguments.trim(), "" | "null") {
            "{}"
        } else {
            arguments
        };
        let text = schema.restore(arguments, |json| self.tagged(variant, json))?;
        variant
            .arguments
            .checker()?
            .decode_settled(&text)
            .map_err(|error| {
                let key = self.content.or(self.tag.is_none().then_some(name));
                let prefix = key
                    .map(|key| format!("/{}", pointer::escape(key)))
                    .unwrap_or_default();
                schema.retrace(
                    arguments,
                    error.map_paths(|path| path.strip_prefix(&prefix).unwrap_or(path).to_owned()),
                )
            })
    }

    /// The text that serde reads as `variant`.
    fn tagged(&self, variant: &Variant, arguments: Json) -> String {
        let content = if variant.is_unit {
            Json::Null
        } else {
            arguments
        };
        let mut members: Vec<_> = self
            .tag
            .map(|tag| (tag.into(), Json::String(variant.name.into())))
            .into_iter()
            .collect();
        match (self.tag, self.content, content) {
            (None, _, content) => members.push((variant.name.into(), content)),
            (Some(_), Some(key), content) => members.push((key.into(), content)),
            (Some(_), None, Json::Object(fields)) => members.extend(fields),
            (Some(_), None, _) => {}
        }
        Json::Object(members).to_text()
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
        Violation::new("", ErrorKind::UnknownTool, expected, found)
            .worded(message)
            .into()
    }
}
