//! Types for which serde would swallow an error or merge two entries, and lose data without a word.

use super::prelude::*;
use std::path::PathBuf;

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Access {
    Seek { path: String, offset: u32 },
    Read { path: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    #[serde(flatten)]
    pub window: Option<Window>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub start: i32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collapsing {
    pub paths: Option<BTreeMap<PathBuf, u8>>,
    pub prices: Option<BTreeSet<rust_decimal::Decimal>>,
    pub ids: Option<BTreeSet<uuid::Uuid>>,
    pub notes: Option<BTreeSet<Note>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub text: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum OpenEnded {
    Say {
        text: String,
    },
    #[serde(untagged)]
    Other(Value),
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
pub enum SkippedContent {
    Only(#[serde(skip)] u8),
}
