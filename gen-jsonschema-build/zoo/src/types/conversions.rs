use super::prelude::*;
use serde::Deserializer;

macro_rules! new_id {
    ($name:ident) => {
        #[derive(Debug, PartialEq, Deserialize, Serialize)]
        pub struct $name(String);
    };
}

new_id!(OrderId);

#[derive(Debug, PartialEq, Serialize)]
pub struct Even(u8);

impl<'de> Deserialize<'de> for Even {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u8::deserialize(deserializer).map(Even)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(from = "(u8, u8)", into = "(u8, u8)")]
pub struct Point {
    x: u8,
    y: u8,
}

impl From<(u8, u8)> for Point {
    fn from((x, y): (u8, u8)) -> Self {
        Point { x, y }
    }
}

impl From<Point> for (u8, u8) {
    fn from(point: Point) -> Self {
        (point.x, point.y)
    }
}

/// Refuses one name that the schema allows.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct User(String);

impl TryFrom<String> for User {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if name == "root" {
            Err("that name is reserved")
        } else {
            Ok(User(name))
        }
    }
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Meters {
    #[serde(skip)]
    cached: u8,
    length: u16,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Converted {
    pub id: OrderId,
    pub even: Even,
    pub point: Point,
    pub users: Vec<User>,
    pub length: Meters,
}

#[derive(Debug, PartialEq)]
pub struct Size {
    pub width: u8,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Size")]
struct SizeDef {
    /// In columns.
    width: u8,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Remote {
    #[serde(with = "SizeDef")]
    pub size: Size,
}

fn tolerant_option<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    Option::deserialize(deserializer)
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Helped {
    #[serde(deserialize_with = "tolerant_option")]
    pub required: Option<u8>,
    #[serde(default, deserialize_with = "tolerant_option")]
    pub optional: Option<u8>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Given {
    #[jsonschema(with = "Vec<u8>")]
    pub bytes: Value,
    #[jsonschema(raw = r#"{"type": "string", "enum": ["x", "y"], "description": "An axis."}"#)]
    pub axis: String,
}

/// Reads other names than it writes.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(rename_all(serialize = "UPPERCASE"))]
pub struct Split {
    #[serde(rename(serialize = "kept"))]
    pub kept: u8,
    #[serde(skip_deserializing)]
    pub computed: u8,
}
