use super::prelude::*;
use super::structs::{Pair, Ping, Unit};
use serde_repr::{Deserialize_repr, Serialize_repr};
use std::borrow::Cow;

/// A primary colour.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[jsonschema(output)]
pub enum Color {
    /// Like blood.
    #[serde(alias = "crimson")]
    Red,
    SeaGreen,
    #[serde(skip)]
    Hidden,
    /// Any other.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub enum Quoted {
    #[serde(rename = "say \"hi\"")]
    Quotes,
    #[serde(rename = "say 'hi'")]
    Apostrophes,
    #[serde(rename = "two\nlines")]
    Lines,
}

#[derive(Debug, PartialEq, Deserialize_repr, Serialize_repr, JsonSchema)]
#[jsonschema(output)]
#[repr(i8)]
pub enum Level {
    /// Barely.
    Low = -1,
    Middle,
    High = 1 << 4,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(enum_consts)]
pub struct Status(Cow<'static, str>);

impl Status {
    /// Not done yet.
    pub const OPEN: Self = Self(Cow::Borrowed("open"));
    pub const CLOSED: Status = Status(Cow::Borrowed("closed"));
    pub const DEFAULT: Self = Self::OPEN;
    pub const COUNT: usize = 2;
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(rename_all_fields = "kebab-case")]
pub enum External {
    Idle,
    /// Holds one.
    One(u8),
    Two(u8, String),
    Named {
        first_name: String,
        age: Option<u8>,
    },
    Empty {},
    Done,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Internal {
    /// Something was made.
    #[serde(alias = "made")]
    Created {
        id: u32,
        note: Option<String>,
    },
    Deleted {
        id: u32,
        reason: Color,
    },
    Renamed {
        id: String,
    },
    Wrapped(Payload),
    Bare(Ping),
    Unit(Unit),
    Labels(BTreeMap<String, bool>),
    Noop,
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Payload {
    pub id: u32,
    pub ratio: f64,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "t", content = "c")]
pub enum Adjacent {
    Nothing,
    Number(u16),
    Maybe(Option<String>),
    Tuple(u8, bool),
    Named { x: i8 },
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(untagged)]
pub enum Untagged {
    Nothing,
    Whole(i64),
    Fraction(f64),
    Known(Quoted),
    Text(String),
    Write { path: String, body: String },
    Read { path: String },
    Count { path: u8 },
    Words(Vec<String>),
    Flags(Vec<bool>),
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "kind")]
pub enum Partly {
    Circle {
        radius: u8,
    },
    Square {
        side: u8,
    },
    #[serde(untagged)]
    Name(String),
    #[serde(untagged)]
    Free {
        points: Vec<(i8, i8)>,
    },
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "group")]
pub enum Nested {
    Event(Internal2),
    Command(External),
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "type")]
pub enum Internal2 {
    Up { by: u8 },
    Down { by: u8 },
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Holder {
    /// Where it goes.
    pub destination: Option<Internal2>,
    pub level: Option<Level>,
    pub events: Vec<Internal>,
    pub pair: Option<Pair>,
}

/// Branches that open with the same key, and have no tag.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(untagged)]
pub enum Cousins {
    Left {
        id: u8,
        left: bool,
    },
    Right {
        id: u8,
        right: super::recursion::Leaf,
    },
}

/// A provider that takes neither is sent both as strings.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum TextOrLevel {
    Text(String),
    Level(Level),
}
