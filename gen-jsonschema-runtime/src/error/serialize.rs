//! Errors as JSON, for logs and for clients.

use super::{Error, ErrorKind, Violation};
use serde::de::{self, Deserialize, Deserializer};
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::collections::BTreeMap;

const KINDS: [(ErrorKind, &str); 19] = [
    (ErrorKind::Syntax, "syntax"),
    (ErrorKind::Truncated, "truncated"),
    (ErrorKind::TooLarge, "too_large"),
    (ErrorKind::TooDeep, "too_deep"),
    (ErrorKind::DuplicateKey, "duplicate_key"),
    (ErrorKind::Type, "type"),
    (ErrorKind::MissingProperty, "missing_property"),
    (ErrorKind::UnknownProperty, "unknown_property"),
    (ErrorKind::Enum, "enum"),
    (ErrorKind::Range, "range"),
    (ErrorKind::Length, "length"),
    (ErrorKind::Pattern, "pattern"),
    (ErrorKind::Format, "format"),
    (ErrorKind::DuplicateItem, "duplicate_item"),
    (ErrorKind::Constraint, "constraint"),
    (ErrorKind::Decode, "decode"),
    (ErrorKind::UnknownTool, "unknown_tool"),
    (ErrorKind::Schema, "schema"),
    (ErrorKind::Dropped, "dropped"),
];

/// The variant's name in snake case.
impl Serialize for ErrorKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(KINDS[*self as usize].1)
    }
}

impl<'de> Deserialize<'de> for ErrorKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        kind_named(&String::deserialize(deserializer)?)
    }
}

fn kind_named<E: de::Error>(wanted: &str) -> Result<ErrorKind, E> {
    match KINDS.iter().find(|(_, name)| *name == wanted) {
        Some((kind, _)) => Ok(*kind),
        None => Err(E::custom(format_args!("unknown kind of error {wanted:?}"))),
    }
}

/// An object with the strings `path`, `kind`, `expected`, `found` and `message`.
impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Violation", 5)?;
        fields.serialize_field("path", &self.path)?;
        fields.serialize_field("kind", &self.kind)?;
        fields.serialize_field("expected", &self.expected)?;
        fields.serialize_field("found", &self.found)?;
        fields.serialize_field("message", &self.message)?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Violation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = BTreeMap::<String, String>::deserialize(deserializer)?;
        let mut field = |name| {
            fields
                .remove(name)
                .ok_or_else(|| <D::Error as de::Error>::missing_field(name))
        };
        Ok(Violation {
            path: field("path")?,
            kind: kind_named::<D::Error>(&field("kind")?)?,
            expected: field("expected")?,
            found: field("found")?,
            message: field("message")?,
        })
    }
}

/// The list of its violations.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.violations.serialize(serializer)
    }
}
