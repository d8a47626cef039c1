//! Presents `[{"key": "a", "value": 1}]`, which is how some providers are asked for a map, as `{"a": 1}`.

use crate::dialect::BOX_KEY;
use crate::input;
use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// Wraps the visitor of a map, which may be nullable.
pub(super) struct EntryList<V>(pub V);

impl<'de, V: Visitor<'de>> Visitor<'de> for EntryList<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of entries")
    }

    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        self.0.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(Pairs { entries, value: "" })
    }
}

struct Pairs<'de, A> {
    entries: A,
    /// An entry is read in one call and a map in two, so the value waits as text.
    value: &'de str,
}

impl<'de, A: SeqAccess<'de>> MapAccess<'de> for Pairs<'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Some(Entry { key, value }) = self.entries.next_element()? else {
            return Ok(None);
        };
        self.value = value;
        seed.deserialize(BorrowedStrDeserializer::new(key))
            .map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let mut parser = input::parser(self.value);
        seed.deserialize(&mut parser)
            .and_then(|value| parser.end().map(|()| value))
            .map_err(de::Error::custom)
    }
}

/// An entry in its usual form. Any other is left to the slow path.
#[derive(Default)]
struct Entry<'de> {
    key: &'de str,
    value: &'de str,
}

impl<'de> Deserialize<'de> for Entry<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entry::default())
    }
}

impl<'de> Visitor<'de> for Entry<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an entry")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self, A::Error> {
        match (access.next_entry()?, access.next_entry::<_, &RawValue>()?) {
            (Some(("key", key)), Some((BOX_KEY, value))) => Ok(Entry {
                key,
                value: value.get(),
            }),
            _ => Err(de::Error::invalid_value(de::Unexpected::Map, &self)),
        }
    }
}
