//! The types of JSON, and as much of a value as can be seen without entering it.

use super::Number;
use crate::error::wording;
use serde_json::Value;
use std::borrow::Cow;
use std::ops::{BitAnd, BitOr};

/// A set of JSON types, with whole numbers apart from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types(u8);

impl Types {
    pub const NONE: Types = Types(0);
    pub const NULL: Types = Types(1);
    pub const BOOLEAN: Types = Types(2);
    pub const INTEGER: Types = Types(4);
    pub const FRACTION: Types = Types(8);
    pub const NUMBER: Types = Types(12);
    pub const STRING: Types = Types(16);
    pub const SCALARS: Types = Types(31);
    pub const ARRAY: Types = Types(32);
    pub const OBJECT: Types = Types(64);
    pub const ALL: Types = Types(127);

    #[inline]
    pub fn has(self, any_of: Types) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn without(self, other: Types) -> Types {
        Types(self.0 & !other.0)
    }

    /// As a message names them.
    pub fn phrases(self) -> impl Iterator<Item = &'static str> {
        let numbers = if self.has(Types::FRACTION) {
            "a number"
        } else {
            "an integer"
        };
        let phrases = [
            (Types::STRING, "a string"),
            (Types::NUMBER, numbers),
            (Types::BOOLEAN, "a boolean"),
            (Types::ARRAY, "an array"),
            (Types::OBJECT, "an object"),
            (Types::NULL, "null"),
        ];
        phrases
            .into_iter()
            .filter(move |(types, _)| self.has(*types))
            .map(|(_, phrase)| phrase)
    }
}

impl BitOr for Types {
    type Output = Types;
    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Types;
    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

impl FromIterator<Types> for Types {
    fn from_iter<I: IntoIterator<Item = Types>>(sets: I) -> Self {
        sets.into_iter().fold(Types::NONE, BitOr::bitor)
    }
}

/// A scalar, or the kind of a container.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Head<'a> {
    Null,
    Bool(bool),
    Number(Number<'a>),
    String(Cow<'a, str>),
    Array,
    Object,
}

impl<'a> Head<'a> {
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Null => Head::Null,
            Value::Bool(bool) => Head::Bool(*bool),
            Value::Number(number) => Head::Number(Number::of(number)),
            Value::String(text) => Head::String(text.into()),
            Value::Array(_) => Head::Array,
            Value::Object(_) => Head::Object,
        }
    }

    #[inline]
    pub fn types(&self) -> Types {
        match self {
            Head::Null => Types::NULL,
            Head::Bool(_) => Types::BOOLEAN,
            Head::Number(number) if number.is_whole() => Types::INTEGER,
            Head::Number(_) => Types::FRACTION,
            Head::String(_) => Types::STRING,
            Head::Array => Types::ARRAY,
            Head::Object => Types::OBJECT,
        }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Head::Array | Head::Object)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Head::String(text) => Some(text),
            _ => None,
        }
    }

    /// A container comes out empty.
    pub fn to_value(&self) -> Value {
        match self {
            Head::Null => Value::Null,
            Head::Bool(bool) => Value::Bool(*bool),
            Head::Number(number) => number.to_value(),
            Head::String(text) => Value::from(&**text),
            Head::Array => Value::Array(Vec::new()),
            Head::Object => Value::Object(serde_json::Map::new()),
        }
    }

    /// The value as a message shows it.
    pub fn shown(&self) -> String {
        match self {
            Head::Null => "null".to_owned(),
            Head::Bool(bool) => bool.to_string(),
            Head::Number(number) => wording::cut(&number.to_string(), 60).into_owned(),
            Head::String(text) => wording::quoted(text),
            Head::Array => "an array".to_owned(),
            Head::Object => "an object".to_owned(),
        }
    }
}
