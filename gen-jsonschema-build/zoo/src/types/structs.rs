use super::enums::Color;
use super::prelude::*;
use std::borrow::Cow;
use std::num::{NonZero, NonZeroI8, NonZeroU8, NonZeroU32};
use std::ops::{Bound, Range, RangeInclusive};
use std::time::{Duration, SystemTime};
use std::{marker::PhantomData, path::PathBuf, rc::Rc, sync::Arc};

/// One of each, with a [`link`](Wide) and prose
/// that wraps.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Scalars {
    pub yes: bool,
    pub byte: u8,
    pub small: i8,
    pub port: u16,
    pub short: i16,
    pub count: u32,
    pub offset: i64,
    pub size: usize,
    pub ratio: f64,
    pub letter: char,
    pub r#type: String,
    pub nothing: (),
    pub anything: Value,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Wide {
    pub unsigned: u128,
    pub signed: i128,
    pub positive: NonZeroU32,
    pub positive_byte: NonZeroU8,
    pub not_zero: NonZeroI8,
    pub generic: NonZero<u16>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Floats {
    pub single: f32,
    pub number: serde_json::Number,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Optionality {
    /// Comes before a required field.
    #[serde(default, skip_serializing_if = "Optional::is_absent")]
    pub optional: Optional<String>,
    pub required: u8,
    pub nullable: Nullable<u8>,
    pub nullable_struct: Nullable<Pair>,
    pub around_option: AroundOption,
    pub option: Option<Color>,
    pub boxed: Box<Option<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<Vec<u8>>,
    #[serde(default)]
    pub defaulted: u64,
    #[serde(default = "five")]
    pub computed: u8,
    #[serde(skip)]
    pub skipped: PhantomData<fn()>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct AroundOption(pub Option<u8>);

fn five() -> u8 {
    5
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct ThreeStates {
    #[serde(default, skip_serializing_if = "Optional::is_absent")]
    pub patch: Optional<Nullable<String>>,
    #[serde(default = "some")]
    pub defaults_to_some: Option<u8>,
    #[serde(
        default,
        skip_serializing_if = "Option::is_none",
        with = "serde_with::rust::double_option"
    )]
    pub double: Option<Option<u8>>,
    #[serde(default, skip_serializing_if = "Optional::is_absent")]
    pub any: Optional<Value>,
    pub last: bool,
}

fn some() -> Option<u8> {
    Some(3)
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[jsonschema(output, title = "Renamed fields")]
pub struct Renamed {
    #[serde(alias = "limit")]
    pub max_rows: u8,
    #[serde(rename = "$ref")]
    pub dollar: String,
    #[serde(rename = "a b/c~d")]
    pub odd: bool,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Keywords {
    pub properties: Ping,
    pub items: Vec<u8>,
    pub title: String,
    pub format: Option<String>,
    pub required: bool,
    #[serde(rename = "additionalProperties")]
    pub additional: u8,
    pub value: u8,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Ping {}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Unit;

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Newtype(pub Vec<String>);

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Pair(pub String, #[serde(skip)] pub u8, pub i16);

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Containers {
    pub list: Vec<Option<u8>>,
    pub queue: VecDeque<bool>,
    pub set: BTreeSet<u8>,
    pub array: [i8; 1 + LENGTH],
    pub tuple: (u8, String, (bool,)),
    pub slice: Box<[u16]>,
    pub shared: Rc<Arc<str>>,
    pub cow: Cow<'static, str>,
}

const LENGTH: usize = 2;

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Unordered {
    pub set: HashSet<String>,
    pub pairs: BTreeSet<(u8, bool)>,
    pub ordered: indexmap::IndexSet<Color>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Maps {
    pub by_name: HashMap<String, u8>,
    pub by_byte: BTreeMap<u8, bool>,
    pub by_short: BTreeMap<i16, String>,
    pub by_color: BTreeMap<Color, Vec<u8>>,
    pub by_flag: BTreeMap<bool, ()>,
    pub nested: indexmap::IndexMap<String, BTreeMap<char, Option<u8>>>,
    pub json: serde_json::Map<String, Value>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Standard {
    pub path: PathBuf,
    pub duration: Duration,
    pub time: SystemTime,
    pub result: Result<u8, String>,
    pub range: Range<u8>,
    pub inclusive: RangeInclusive<i8>,
    pub bound: Bound<u8>,
    pub marker: PhantomData<fn()>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "type", rename = "tagged")]
pub struct Tagged {
    pub id: u8,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Limited {
    /// In percent.
    #[jsonschema(minimum = 1, maximum = 100, example = 50)]
    pub share: u8,
    #[jsonschema(exclusive_minimum = 0, exclusive_maximum = 1.5)]
    pub ratio: f64,
    #[jsonschema(minimum = -20, maximum = 20, multiple_of = 5)]
    pub step: Option<i32>,
    #[jsonschema(min_length = 2, max_length = 4)]
    pub code: String,
    #[jsonschema(pattern = "^[a-z]{2}-[0-9]+$")]
    pub slug: String,
    #[jsonschema(format = "email")]
    pub email: String,
    #[jsonschema(min_items = 2, max_items = 3)]
    pub few: Vec<bool>,
    #[jsonschema(unique_items)]
    pub distinct: Vec<String>,
    #[schemars(range(min = 3, max = 9), description = "As schemars spells it.")]
    pub ranged: u32,
    #[schemars(length(max = 2))]
    pub short: Newtype,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Priced {
    /// Before tax.
    #[jsonschema(ref = "Money")]
    pub net: String,
    #[jsonschema(ref = "Money")]
    pub discount: Option<String>,
}

/// A person who is named in a text.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Contact {
    pub name: String,
    /// In years.
    pub age: u8,
    pub city: String,
    pub employer: Option<String>,
}
