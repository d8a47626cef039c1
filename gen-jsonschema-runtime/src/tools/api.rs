//! The APIs that requests are made for.

use crate::dialect::Dialect;
use std::fmt::{self, Display};
use std::str::FromStr;

/// The API that a request fragment is for. It is parsed and displayed as its name.
///
/// ```
/// use gen_jsonschema_runtime::{Api, Dialect};
///
/// let api: Api = "openai-chat".parse().unwrap();
/// assert_eq!(api.dialect(), Dialect::OpenAi);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// `openai-chat`: OpenAI Chat Completions, and the servers that copy it.
    OpenAiChat,
    /// `openai-responses`: OpenAI Responses.
    OpenAiResponses,
    /// `anthropic`: Anthropic Messages.
    Anthropic,
    /// `gemini`: Gemini, with `parameters` and `responseSchema`.
    Gemini,
    /// `gemini-json`: Gemini, with `parametersJsonSchema` and `responseJsonSchema`.
    GeminiJson,
    /// `mcp`: the Model Context Protocol.
    Mcp,
    /// The Chat Completions API of a local server, such as llama.cpp, Ollama, LM Studio or vLLM.
    Local,
}

impl Api {
    /// Every API.
    pub const ALL: &[Api] = &[
        Api::OpenAiChat,
        Api::OpenAiResponses,
        Api::Anthropic,
        Api::Gemini,
        Api::GeminiJson,
        Api::Mcp,
        Api::Local,
    ];

    /// The dialect of a strict tool. One that is not strict has its own: see [`Tool::dialect`](super::Tool::dialect).
    pub const fn dialect(self) -> Dialect {
        match self {
            Api::OpenAiChat | Api::OpenAiResponses => Dialect::OpenAi,
            Api::Anthropic => Dialect::Anthropic,
            Api::Gemini => Dialect::Gemini,
            Api::GeminiJson => Dialect::GeminiJson,
            Api::Mcp => Dialect::Mcp,
            Api::Local => Dialect::Local,
        }
    }

    /// The name, for settings and messages.
    pub const fn name(self) -> &'static str {
        match self {
            Api::OpenAiChat => "openai-chat",
            Api::OpenAiResponses => "openai-responses",
            _ => self.dialect().name(),
        }
    }
}

impl Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Api {
    type Err = UnknownApi;

    fn from_str(name: &str) -> Result<Self, UnknownApi> {
        Api::ALL
            .iter()
            .copied()
            .find(|api| api.name() == name)
            .ok_or_else(|| UnknownApi(name.into()))
    }
}

/// A name that is not that of an [`Api`].
///
/// ```
/// let error = "openai".parse::<gen_jsonschema_runtime::Api>().unwrap_err();
/// assert!(error.to_string().contains("openai-chat"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownApi(String);

impl Display for UnknownApi {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = Api::ALL.iter().map(|api| api.name()).collect();
        write!(
            f,
            "unknown API {:?}; the APIs are {}",
            self.0,
            names.join(", ")
        )
    }
}

impl std::error::Error for UnknownApi {}
