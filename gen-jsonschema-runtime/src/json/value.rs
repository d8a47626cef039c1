//! From a cursor to a `Value` or to text.

use super::{Cursor, Fault, Findings, Head, Read};
use crate::error::{Error, wording};
use serde_json::{Map, Value};
use std::borrow::Cow;

/// Unlike serde_json, this refuses a repeated key, and takes no key for a sign of something else.
pub(crate) fn parse(text: &str, max_depth: usize) -> Result<Value, Error> {
    let mut cursor = Cursor::new(text).with_max_depth(max_depth);
    let (start, mut repeats) = (cursor.mark(), Findings::default());
    let value = read(&mut cursor, &mut repeats).and_then(|value| cursor.finish().map(|()| value));
    let value = value.map_err(|fault| cursor.error(*fault))?;
    repeats.into_result(&mut cursor, start).map(|()| value)
}

fn read(cursor: &mut Cursor, repeats: &mut Findings) -> Read<Value> {
    match cursor.head()? {
        Head::Array => {
            let mut items = Vec::new();
            cursor.each_item(|cursor, _| read(cursor, repeats).map(|item| items.push(item)))?;
            Ok(Value::Array(items))
        }
        Head::Object => {
            let mut members = Map::new();
            cursor.each_member(|cursor, key| {
                cursor.peek()?;
                let position = cursor.position();
                if members
                    .insert(key.to_string(), read(cursor, repeats)?)
                    .is_some()
                {
                    repeats.add(position, || wording::duplicate_key(&key));
                }
                Ok(())
            })?;
            Ok(Value::Object(members))
        }
        scalar => Ok(scalar.to_value()),
    }
}

impl<'a> Cursor<'a> {
    /// The next value. Of a repeated key, the last counts.
    pub fn value(&mut self) -> Read<Value> {
        read(self, &mut Findings::default())
    }

    /// The next value as it was written, or else as compact text.
    pub fn source(&mut self) -> Read<Cow<'a, str>> {
        self.peek()?;
        let (start, original) = (self.position(), self.original());
        match (self.text(), original) {
            (Some(text), _) => self.skip().map(|()| text[start..self.position()].into()),
            (None, Some(original)) => self.skip().map(|()| original.into()),
            (None, None) => {
                let mut text = Vec::new();
                self.print(&mut text)?;
                Ok(String::from_utf8(text)
                    .expect("JSON is written in UTF-8")
                    .into())
            }
        }
    }

    fn print(&mut self, text: &mut Vec<u8>) -> Result<(), Box<Fault>> {
        let quote = |text: &mut Vec<u8>, string: &str| {
            serde_json::to_writer(text, string).expect("a vector can be written to")
        };
        let close = |text: &mut Vec<u8>, bracket| {
            text.pop_if(|last| *last == b',');
            text.push(bracket);
        };
        match self.head()? {
            Head::Array => {
                text.push(b'[');
                self.each_item(|cursor, _| cursor.print(text).map(|()| text.push(b',')))?;
                close(text, b']');
            }
            Head::Object => {
                text.push(b'{');
                self.each_member(|cursor, key| {
                    quote(text, &key);
                    text.push(b':');
                    cursor.print(text).map(|()| text.push(b','))
                })?;
                close(text, b'}');
            }
            Head::String(string) => quote(text, &string),
            Head::Number(number) => text.extend(number.to_string().bytes()),
            scalar => text.extend(scalar.shown().bytes()),
        }
        Ok(())
    }
}

/// How many levels `value` nests. It does not recurse, so any value can be asked.
pub(crate) fn depth_of(value: &Value) -> usize {
    let (mut level, mut depth) = (vec![value], 0);
    loop {
        level.retain(|value| value.is_array() || value.is_object());
        if level.is_empty() {
            return depth;
        }
        depth += 1;
        let items = level.iter().filter_map(|value| value.as_array()).flatten();
        let members = level
            .iter()
            .filter_map(|value| value.as_object())
            .flat_map(Map::values);
        level = items.chain(members).collect();
    }
}

/// A `Value` that takes every key for what it is. serde_json's own impl gives some a meaning of its own.
pub(crate) struct AnyJson(pub Value);

impl<'de> serde::Deserialize<'de> for AnyJson {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = super::Tape::of_deserializer(deserializer)?.cursor().value();
        value
            .map(AnyJson)
            .map_err(|fault| serde::de::Error::custom(fault.into_error("")))
    }
}
