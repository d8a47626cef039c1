use super::conversions::User;
use super::prelude::*;
use gen_jsonschema_runtime::interface;
use serde::Serializer;
use serde_json::json;

/// Something that happened.
pub trait Event: std::fmt::Debug {
    fn to_json(&self) -> Value;
}

interface!(Event, { "created" => Created, Deleted, self::Tick });

/// Something was made.
#[derive(Debug, Deserialize)]
pub struct Created {
    by: User,
    counts: BTreeMap<u8, u8>,
}

#[derive(Debug, Deserialize)]
pub struct Deleted {
    id: u8,
}

#[derive(Debug, Deserialize)]
pub struct Tick;

impl Event for Created {
    fn to_json(&self) -> Value {
        json!({ "!type": "created", "by": self.by, "counts": self.counts })
    }
}

impl Event for Deleted {
    fn to_json(&self) -> Value {
        json!({ "!type": "Deleted", "id": self.id })
    }
}

impl Event for Tick {
    fn to_json(&self) -> Value {
        json!({ "!type": "Tick" })
    }
}

impl Serialize for dyn Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl PartialEq for dyn Event {
    fn eq(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Log {
    pub events: Vec<Box<dyn Event>>,
    pub pinned: Option<Box<dyn Event>>,
}

/// Puts the tag `!type`, which some providers refuse, at the top level.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(tag = "!type")]
pub enum Latest {
    Only { id: u8 },
}
