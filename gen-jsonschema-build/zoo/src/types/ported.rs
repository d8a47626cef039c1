//! Types as servers that come from schemars write them. Some cannot be written, so they are not among the cases.

use super::prelude::*;
use schemars::{SchemaGenerator, json_schema};
use std::time::Duration;

bitflags::bitflags! {
    #[derive(Debug, PartialEq, Deserialize, Serialize)]
    #[serde(transparent)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Login {
    pub password: secrecy::SecretString,
    pub pin: secrecy::SecretBox<u16>,
    pub access: Access,
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    #[serde(default, with = "humantime_serde::option")]
    pub idle: Option<Duration>,
    #[schemars(schema_with = "method")]
    pub method: Option<String>,
}

fn method(_: &mut SchemaGenerator) -> schemars::Schema {
    json_schema!({ "type": "string", "enum": ["key", "token"] })
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "do")]
#[jsonschema(ignore_unknown)]
pub enum Within {
    Stop,
    Go { speed: u8 },
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "do", content = "with")]
#[jsonschema(ignore_unknown)]
pub enum Beside {
    Stop,
    Go(u8),
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all(serialize = "UPPERCASE"))]
#[jsonschema(output)]
pub struct Envelope<T> {
    pub data: T,
}
