//! A light tree for the slow path. Unlike `Value` it borrows strings, and keeps repeated keys and long digits.

use crate::check::{Scalar, Types, same_text};
use crate::error::{Error, ErrorKind, MAX_VIOLATIONS, Violation};
use crate::number::{INEXACT, Number};
use crate::pointer::Path;
use crate::{input, wording};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

/// How serde_json hands over a number when some crate turns on its `arbitrary_precision` feature.
pub(crate) const NUMBER_AS_MAP: &str = "$serde_json::private::Number";

pub(crate) type Member<'a> = (Cow<'a, str>, Json<'a>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Json<'a> {
    Null,
    Bool(bool),
    Number(Number),
    /// A number too large for a float to tell which integer it is, with its text.
    Huge(f64, String),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<Member<'a>>),
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        Json::parse_within(text, input::MAX_DEPTH)
    }

    pub fn parse_within(text: &'a str, levels: usize) -> Result<Self, Error> {
        let mut parser = input::parser(text);
        let mut seen = Seen::default();
        let parsed = Builder {
            levels,
            seen: &mut seen,
        }
        .deserialize(&mut parser);
        match parsed.and_then(|json| parser.end().map(|()| json)) {
            Ok(mut json) if seen.huge_number => {
                json.restore_digits(text.trim_ascii());
                Ok(json)
            }
            Ok(json) => Ok(json),
            Err(_) if seen.too_deep => Err(input::too_deep(levels)),
            Err(error) => Err(input::syntax_error(&error, text)),
        }
    }

    /// A schema that we wrote ourselves. Its numbers need no more digits than a float has.
    pub fn parse_own(text: &'a str) -> Self {
        let builder = Builder {
            levels: usize::MAX,
            seen: &mut Seen::default(),
        };
        builder
            .deserialize(&mut input::parser(text))
            .expect("serde_json reads what it wrote")
    }

    /// serde_json gives a visitor no number's text, so this goes back for the few that need it.
    fn restore_digits(&mut self, text: &str) {
        match self {
            Json::Number(Number::Float(float)) if float.abs() >= INEXACT => {
                *self = Json::Huge(*float, text.to_owned())
            }
            Json::Array(items) => {
                let texts: Vec<&RawValue> = serde_json::from_str(text).unwrap_or_default();
                items
                    .iter_mut()
                    .zip(texts)
                    .for_each(|(item, text)| item.restore_digits(text.get()));
            }
            Json::Object(members) => {
                let texts: BTreeMap<String, &RawValue> =
                    serde_json::from_str(text).unwrap_or_default();
                for (key, member) in members {
                    texts
                        .get(&**key)
                        .inspect(|text| member.restore_digits(text.get()));
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub fn scalar(&self) -> Option<Scalar<'_>> {
        Some(match self {
            Json::Null => Scalar::Null,
            Json::Bool(bool) => Scalar::Bool(*bool),
            Json::Number(number) => Scalar::Number(*number),
            Json::Huge(float, _) => Scalar::Number(Number::Float(*float)),
            Json::String(text) => Scalar::String(text),
            Json::Array(_) | Json::Object(_) => return None,
        })
    }

    pub fn types(&self) -> Types {
        let container = if matches!(self, Json::Array(_)) {
            Types::ARRAY
        } else {
            Types::OBJECT
        };
        self.scalar().map_or(container, Scalar::types)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Json::String(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn as_array(&self) -> Option<&[Json<'a>]> {
        if let Json::Array(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub fn as_object(&self) -> Option<&[Member<'a>]> {
        if let Json::Object(members) = self {
            Some(members)
        } else {
            None
        }
    }

    pub fn get(&self, key: &str) -> Option<&Json<'a>> {
        self.as_object()?
            .iter()
            .find(|(name, _)| same_text(name, key))
            .map(|(_, member)| member)
    }

    /// The value as a message shows it.
    pub fn shown(&self) -> String {
        match self {
            Json::String(text) => wording::quoted(text),
            Json::Array(_) => "an array".to_owned(),
            Json::Object(_) => "an object".to_owned(),
            scalar => wording::cut(&scalar.to_text(), 60).into_owned(),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("keys are strings, and digits were read as JSON")
    }

    pub fn to_value(&self) -> Value {
        match self {
            Json::Array(items) => items.iter().map(Json::to_value).collect(),
            Json::Object(members) => members
                .iter()
                .map(|(key, member)| (&**key, member.to_value()))
                .collect(),
            scalar => scalar.scalar().map_or(Value::Null, Scalar::to_value),
        }
    }

    pub fn borrowed(&self) -> Json<'_> {
        if let Json::String(text) = self {
            Json::String(Cow::Borrowed(text))
        } else {
            self.clone()
        }
    }

    pub fn into_owned(self) -> Json<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Json::Null => Json::Null,
            Json::Bool(bool) => Json::Bool(bool),
            Json::Number(number) => Json::Number(number),
            Json::Huge(float, digits) => Json::Huge(float, digits),
            Json::String(text) => Json::String(own(text)),
            Json::Array(items) => Json::Array(items.into_iter().map(Json::into_owned).collect()),
            Json::Object(members) => Json::Object(
                members
                    .into_iter()
                    .map(|(key, member)| (own(key), member.into_owned()))
                    .collect(),
            ),
        }
    }

    /// A form in which values that JSON Schema calls equal are identical.
    pub fn canonical(&self) -> Json<'_> {
        match self {
            Json::Number(number) => Json::Number(number.canonical()),
            Json::Array(items) => Json::Array(items.iter().map(Json::canonical).collect()),
            Json::Object(members) => {
                let sorted: BTreeMap<_, _> = members
                    .iter()
                    .map(|(key, member)| (&**key, member))
                    .collect();
                Json::Object(
                    sorted
                        .into_iter()
                        .map(|(key, member)| (key.into(), member.canonical()))
                        .collect(),
                )
            }
            scalar => scalar.clone(),
        }
    }

    pub fn find_repeated_keys(&self, path: &Path, found: &mut Vec<Violation>) {
        match self {
            Json::Array(items) => {
                for (index, item) in items
                    .iter()
                    .enumerate()
                    .filter(|(_, item)| item.scalar().is_none())
                {
                    item.find_repeated_keys(&Path::Index(path, index), found);
                }
            }
            Json::Object(members) => {
                let mut many = (members.len() > 16).then(HashSet::new);
                for (index, (key, member)) in members.iter().enumerate() {
                    let path = Path::Key(path, key);
                    let repeated = match &mut many {
                        Some(keys) => !keys.insert(key),
                        None => members[..index]
                            .iter()
                            .any(|(earlier, _)| same_text(earlier, key)),
                    };
                    if repeated && found.len() <= MAX_VIOLATIONS {
                        let key = wording::quoted(key);
                        let message = format!("duplicate key {key}; give each key once");
                        let kind = ErrorKind::DuplicateKey;
                        found.push(
                            Violation::new(path.to_string(), kind, "each key once", key)
                                .worded(message),
                        );
                    }
                    member.find_repeated_keys(&path, found);
                }
            }
            _ => {}
        }
    }
}

impl<'a> From<Scalar<'a>> for Json<'a> {
    fn from(scalar: Scalar<'a>) -> Self {
        match scalar {
            Scalar::Null => Json::Null,
            Scalar::Bool(bool) => Json::Bool(bool),
            Scalar::Number(number) => Json::Number(number),
            Scalar::String(text) => Json::String(text.into()),
        }
    }
}

impl<'a> From<&'a Value> for Json<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Array(items) => Json::Array(items.iter().map(Json::from).collect()),
            Value::Object(members) => Json::Object(
                members
                    .iter()
                    .map(|(key, member)| (key.into(), member.into()))
                    .collect(),
            ),
            scalar => Scalar::of(scalar).map_or(Json::Null, Json::from),
        }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Json::Null => serializer.serialize_unit(),
            Json::Bool(bool) => serializer.serialize_bool(*bool),
            Json::Number(Number::Int(int)) => serializer.serialize_i128(*int),
            Json::Number(Number::Float(float)) => serializer.serialize_f64(*float),
            Json::Huge(_, digits) => serde_json::from_str::<&RawValue>(digits)
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
            Json::String(text) => serializer.serialize_str(text),
            Json::Array(items) => serializer.collect_seq(items),
            Json::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, member)| (key, member)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Json<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Builder {
            levels: input::MAX_DEPTH,
            seen: &mut Seen::default(),
        }
        .deserialize(deserializer)
    }
}

#[derive(Default)]
struct Seen {
    too_deep: bool,
    huge_number: bool,
}

struct Builder<'a> {
    levels: usize,
    seen: &'a mut Seen,
}

impl Builder<'_> {
    fn descend<E: de::Error>(&mut self) -> Result<usize, E> {
        self.seen.too_deep |= self.levels == 0;
        self.levels
            .checked_sub(1)
            .ok_or_else(|| E::custom("the JSON nests too deeply"))
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Json<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json<'de>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($($name:ident: $type:ty)?) => $json:expr,)*) => {$(
        fn $method<E>(self $(, $name: $type)?) -> Result<Json<'de>, E> {
            Ok($json)
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Json<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars! {
        visit_unit() => Json::Null,
        visit_none() => Json::Null,
        visit_bool(bool: bool) => Json::Bool(bool),
        visit_i64(int: i64) => Json::Number(Number::Int(int.into())),
        visit_u64(int: u64) => Json::Number(Number::Int(int.into())),
        visit_i128(int: i128) => Json::Number(Number::Int(int)),
        visit_u128(int: u128) => Json::Huge(int as f64, int.to_string()),
        visit_str(text: &str) => Json::String(text.to_owned().into()),
        visit_string(text: String) => Json::String(text.into()),
        visit_borrowed_str(text: &'de str) => Json::String(text.into()),
    }

    fn visit_f64<E>(self, float: f64) -> Result<Json<'de>, E> {
        self.seen.huge_number |= float.abs() >= INEXACT;
        Ok(Json::Number(Number::Float(float)))
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json<'de>, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Json<'de>, A::Error> {
        let levels = self.descend()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(Builder {
            levels,
            seen: self.seen,
        })? {
            items.push(item);
        }
        Ok(Json::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Json<'de>, A::Error> {
        let levels = self.descend()?;
        let (mut members, mut copied) = (Vec::with_capacity(8), String::new());
        while let Some(key) = access.next_key_seed(crate::stream::KeyInto(&mut copied))? {
            let key = key.map_or_else(|| Cow::Owned(std::mem::take(&mut copied)), Cow::Borrowed);
            if key == NUMBER_AS_MAP && numbers_are_maps() {
                return self.visit_f64(
                    access
                        .next_value::<String>()?
                        .parse()
                        .map_err(de::Error::custom)?,
                );
            }
            members.push((
                key,
                access.next_value_seed(Builder {
                    levels,
                    seen: self.seen,
                })?,
            ));
        }
        Ok(Json::Object(members))
    }
}

fn numbers_are_maps() -> bool {
    serde_json::Number::from_u128(u128::MAX).is_some()
}
