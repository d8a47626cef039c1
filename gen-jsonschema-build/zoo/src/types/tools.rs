use super::conversions::User;
use super::prelude::*;

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[jsonschema(tools)]
pub enum Call {
    /// Reads a file.
    ReadFile {
        path: String,
        limit: Option<u32>,
    },
    Search(Search),
    /// Signs in.
    SignIn {
        user: User,
    },
    /// Takes a bare number.
    Wait(u8),
    /// Takes nothing.
    Stop,
}

/// Searches the index.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Search {
    pub query: String,
    #[serde(default)]
    pub boosts: BTreeMap<String, u8>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "tool")]
#[jsonschema(tools)]
pub enum InternalCall {
    Add { amount: u8 },
    Reset,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "name", content = "arguments")]
#[jsonschema(tools)]
pub enum AdjacentCall {
    Add { amount: u8 },
    Reset,
}
