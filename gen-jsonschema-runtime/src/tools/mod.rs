//! Request fragments for tools and response formats.

mod api;
mod set;

pub use api::{Api, UnknownApi};
pub use set::{ToolSet, Variant, Variants};

use crate::dialect::{self, Dialect, DialectError, check_name};
use crate::handle::Schema;
use crate::reply::DialectSchema;
use crate::schema::keywords::DESCRIPTION;
use crate::traits::JsonSchema;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::HashSet;

impl Api {
    /// Checks the limits that count over all the tools of one request, and over its response format if it has one.
    ///
    /// # Errors
    ///
    /// If a limit is passed, two tools share a name, or a tool does not fit.
    pub fn check_request(self, tools: &[Tool], format: Option<&Tool>) -> Result<(), DialectError> {
        let mut names = HashSet::new();
        for tool in tools {
            check_name(&tool.name, self.dialect())?;
            if !names.insert(&tool.name) {
                return Err(DialectError::new(
                    self.dialect(),
                    format!("two tools are named {:?}", tool.name),
                ));
            }
        }
        let counts = |tool: &&Tool| tool.dialect(self) == self.dialect();
        let schemas = tools
            .iter()
            .chain(format)
            .filter(counts)
            .map(|tool| Ok(tool.schema_for(self)?.to_value().into()));
        dialect::check_request(
            self.dialect(),
            tools.iter().filter(counts).count(),
            &schemas.collect::<Result<Vec<_>, _>>()?,
        )
    }
}

/// A named schema, to be offered as a tool or asked for as a response format.
///
/// ```
/// use gen_jsonschema_runtime::{Api, Schema, Tool};
///
/// let schema = Schema::object().required("city", Schema::string()).description("Gives the weather.");
/// let tool = Tool::new("weather", &schema).definition(Api::Anthropic)?;
/// assert_eq!(tool["description"], "Gives the weather.");
/// assert_eq!(tool["input_schema"]["required"][0], "city");
/// # Ok::<(), gen_jsonschema_runtime::DialectError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tool<'a> {
    name: Cow<'a, str>,
    description: Option<Cow<'a, str>>,
    schema: &'a Schema,
    strict: bool,
}

impl<'a> Tool<'a> {
    /// A strict tool whose arguments are `schema`.
    pub fn new(name: impl Into<Cow<'a, str>>, schema: &'a Schema) -> Self {
        Tool {
            name: name.into(),
            description: None,
            schema,
            strict: true,
        }
    }

    /// A strict tool whose arguments are a `T`.
    pub fn of<T: JsonSchema>(name: impl Into<Cow<'a, str>>) -> Self {
        Tool::new(name, T::schema())
    }

    /// Describes the tool. Without this, the schema's own description moves up to do so.
    #[must_use]
    pub fn description(self, description: impl Into<Cow<'a, str>>) -> Self {
        Tool {
            description: Some(description.into()),
            ..self
        }
    }

    /// Whether the provider is to enforce the schema, on the APIs that offer the choice.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Tool { strict, ..self }
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The schema of the arguments, before any dialect.
    pub fn schema(&self) -> &'a Schema {
        self.schema
    }

    /// The dialect in which `api` is sent this tool, and so in which the reply is to be read.
    pub fn dialect(&self, api: Api) -> Dialect {
        match api.dialect() {
            Dialect::OpenAi | Dialect::Anthropic if !self.strict => Dialect::Mcp,
            dialect => dialect,
        }
    }

    /// The schema that `api` is sent, which also reads the reply.
    pub fn schema_for(&self, api: Api) -> Result<&'a DialectSchema, DialectError> {
        self.schema.in_dialect(self.dialect(api))
    }

    /// An element of the request's `tools`; for Gemini, of `functionDeclarations`.
    ///
    /// # Errors
    ///
    /// If the API refuses the name, or the schema cannot fit.
    pub fn definition(&self, api: Api) -> Result<Value, DialectError> {
        let (mut tool, schema) = self.head(api)?;
        match api {
            Api::OpenAiChat | Api::Local | Api::OpenAiResponses => tool["parameters"] = schema,
            Api::Anthropic => tool["input_schema"] = schema,
            Api::Gemini if schema["properties"] == json!({}) => {}
            Api::Gemini => tool["parameters"] = schema,
            Api::GeminiJson => tool["parametersJsonSchema"] = schema,
            Api::Mcp => tool["inputSchema"] = schema,
        }
        match api {
            Api::OpenAiChat | Api::Local | Api::OpenAiResponses | Api::Anthropic => {
                tool["strict"] = self.strict.into()
            }
            // The Developer API requires one.
            Api::Gemini | Api::GeminiJson if tool.get("description").is_none() => {
                tool["description"] = json!(self.name)
            }
            _ => {}
        }
        Ok(typed(api, "function", tool))
    }

    /// What asks for a reply in this schema. It is the value of:
    ///
    /// | API | Field |
    /// |---|---|
    /// | OpenAI Chat Completions | `response_format` |
    /// | OpenAI Responses | `text.format` |
    /// | Anthropic | `output_config.format` |
    /// | Gemini | `generationConfig`, or a part of it |
    ///
    /// # Errors
    ///
    /// As for [`definition`](Self::definition). MCP has no response format, and Anthropic's is always strict.
    pub fn response_format(&self, api: Api) -> Result<Value, DialectError> {
        let schema = || self.schema_for(api).map(DialectSchema::to_value);
        match api {
            Api::OpenAiChat | Api::Local | Api::OpenAiResponses => {
                let (mut format, schema) = self.head(api)?;
                format["schema"] = schema;
                format["strict"] = self.strict.into();
                Ok(typed(api, "json_schema", format))
            }
            Api::Anthropic if !self.strict => Err(DialectError::new(
                api.dialect(),
                "an output format is always strict",
            )),
            Api::Anthropic => Ok(json!({ "type": "json_schema", "schema": schema()? })),
            // An object with no properties is refused here too.
            Api::Gemini if schema()?["properties"] == json!({}) => {
                Ok(json!({ "responseMimeType": "application/json" }))
            }
            Api::Gemini => {
                Ok(json!({ "responseMimeType": "application/json", "responseSchema": schema()? }))
            }
            Api::GeminiJson => Ok(
                json!({ "responseMimeType": "application/json", "responseJsonSchema": schema()? }),
            ),
            Api::Mcp => Err(DialectError::new(
                api.dialect(),
                "there are tools, but no response formats",
            )),
        }
    }

    /// The name and the description, and the schema that goes with them.
    fn head(&self, api: Api) -> Result<(Value, Value), DialectError> {
        check_name(&self.name, api.dialect())?;
        let mut schema = self.schema_for(api)?.to_value();
        let mut head = json!({ "name": self.name });
        let given = self.description.as_deref().map(Value::from);
        let moved_up = || schema.as_object_mut()?.shift_remove("description");
        if let Some(description) = given
            .or_else(moved_up)
            .or_else(|| self.schema.node().get(DESCRIPTION).map(|text| json!(text)))
        {
            head["description"] = description;
        }
        Ok((head, schema))
    }
}

/// OpenAI's two APIs put `type` around the same fields in different ways.
fn typed(api: Api, name: &str, mut fields: Value) -> Value {
    match (api, &mut fields) {
        (Api::OpenAiChat | Api::Local, _) => return json!({ "type": name, name: fields }),
        (Api::OpenAiResponses, Value::Object(fields)) => {
            drop(fields.shift_insert(0, "type".into(), name.into()))
        }
        _ => {}
    }
    fields
}
