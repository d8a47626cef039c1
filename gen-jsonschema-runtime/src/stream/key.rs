//! Object keys: read once as text, then handed on as whatever the reader wants.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Unexpected, Visitor};
use std::fmt;
use std::marker::PhantomData;

/// Reads a key. One with escapes cannot be borrowed, and is put in the string instead.
pub(crate) struct KeyInto<'a>(pub &'a mut String);

impl<'de> DeserializeSeed<'de> for KeyInto<'_> {
    type Value = Option<&'de str>;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for KeyInto<'_> {
    type Value = Option<&'de str>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline(always)]
    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(Some(key))
    }

    #[cold]
    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        key.clone_into(self.0);
        Ok(None)
    }
}

/// A key that has been read. As in serde_json, it can stand for a number, a boolean or a unit variant.
pub(super) struct Key<'a, 'de, E> {
    text: &'a str,
    borrowed: Option<&'de str>,
    error: PhantomData<E>,
}

impl<'a, 'de, E> Key<'a, 'de, E> {
    #[inline]
    pub fn new(borrowed: Option<&'de str>, copied: &'a str) -> Self
    where
        'de: 'a,
    {
        Key {
            borrowed,
            ..Key::transient(borrowed.unwrap_or(copied))
        }
    }

    #[inline]
    pub fn transient(text: &'a str) -> Self {
        Key {
            text,
            borrowed: None,
            error: PhantomData,
        }
    }
}

macro_rules! parse {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
            match self.text.parse() {
                Ok(parsed) => visitor.$visit(parsed),
                Err(_) => Err(E::invalid_value(Unexpected::Str(self.text), &visitor)),
            }
        }
    )*};
}

impl<'de, E: de::Error> Deserializer<'de> for Key<'_, 'de, E> {
    type Error = E;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.borrowed {
            Some(text) => visitor.visit_borrowed_str(text),
            None => visitor.visit_str(self.text),
        }
    }

    parse! {
        deserialize_bool => visit_bool,
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_enum(StrDeserializer::new(self.text))
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
