use super::enums::{Adjacent, Color, External, Internal2};
use super::prelude::*;

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Page {
    pub limit: u8,
    pub offset: u32,
    pub cursor: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(deny_unknown_fields)]
pub struct Flat {
    pub query: String,
    #[serde(flatten)]
    pub page: Box<Page>,
    pub after: bool,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct MaybePaged {
    pub query: String,
    #[serde(flatten)]
    pub page: Option<Page>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct WithEnum {
    pub id: u8,
    #[serde(flatten)]
    pub movement: Internal2,
    #[serde(flatten)]
    pub extra: Option<Adjacent>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct WithExternal {
    pub id: u8,
    #[serde(flatten)]
    pub command: External,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct WithMap {
    #[serde(flatten)]
    pub page: Page,
    #[serde(flatten)]
    pub rest: BTreeMap<String, i8>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct WithKeyed {
    pub name: String,
    #[serde(flatten)]
    pub weights: BTreeMap<Color, u8>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Deep {
    #[serde(flatten)]
    pub inner: MaybePaged,
    #[serde(flatten)]
    pub nothing: (),
    pub depth: u8,
}
