//! A deserializer, and its visitor, that let through only what one node accepts.

use super::access::{Entries, Items};
use super::entry_list::EntryList;
use super::key::Key;
use super::numbered::Numbered;
use super::{Mode, Run};
use crate::check::{ANY, Node, Object, Scalar, Types};
use crate::number::{INEXACT, Number};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;
use std::marker::PhantomData;

/// Wraps a deserializer, a seed or a visitor, and is one itself.
pub(super) struct Guard<'r, 'c, T> {
    pub inner: T,
    pub run: &'r mut Run<'c>,
    pub node: &'c Node,
}

impl<'r, 'c, T> Guard<'r, 'c, T> {
    #[inline]
    fn swap<U>(self, other: U) -> (T, Guard<'r, 'c, U>) {
        (
            self.inner,
            Guard {
                inner: other,
                run: self.run,
                node: self.node,
            },
        )
    }

    #[inline]
    fn is_at_entry_list(&self) -> bool {
        let is_map = |object: &Object| {
            object.properties.is_empty() && object.rest.is_some_and(|rest| rest != ANY)
        };
        self.run.is_encoded()
            && self.node.types.without(Types::NULL) == Types::OBJECT
            && self
                .node
                .object
                .is_some_and(|object| is_map(&self.run.checker.objects[object]))
    }

    /// The length of the tuple that is expected here as an object.
    #[inline]
    fn numbered_length(&self) -> Option<usize> {
        let is_encoded =
            self.run.is_encoded() && self.node.types.without(Types::NULL) == Types::ARRAY;
        let array = &self.run.checker.arrays[self.node.array.filter(|_| is_encoded)?];
        Some(array.prefix.len()).filter(|length| *length > 0 && *length == array.count.max)
    }

    fn entry_list<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<T::Value, D::Error>
    where
        T: Visitor<'de>,
    {
        let Guard { inner, run, node } = self;
        // An entry is one more level of the text.
        let mark = run.descend()?;
        let value = deserializer.deserialize_any(EntryList(Guard { inner, run, node }))?;
        run.ascend(mark);
        Ok(value)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guard<'_, '_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        let (seed, deserializer) = self.swap(deserializer);
        seed.deserialize(deserializer)
    }
}

/// Evaluates `$read` with the inner deserializer and the guarded visitor. serde_json refuses a value of another type
/// than was asked for without showing it to the visitor, so each error is noted here, before it can be swallowed.
macro_rules! read {
    ($self:ident, $inner:expr, |$deserializer:ident, $visitor:ident| $read:expr) => {{
        let Guard {
            inner: $deserializer,
            run,
            node,
        } = $self;
        let $visitor = Guard {
            inner: $inner,
            run: &mut *run,
            node,
        };
        let result = $read;
        if result.is_err() {
            run.note_error();
        }
        result
    }};
}

macro_rules! forward {
    ($($method:ident($($unused:ty),*) => $target:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value, D::Error> {
            read!(self, visitor, |deserializer, visitor| deserializer.$target(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guard<'_, '_, D> {
    type Error = D::Error;

    forward! {
        deserialize_ignored_any() => deserialize_any,
        deserialize_bool() => deserialize_bool,
        deserialize_i8() => deserialize_i8,
        deserialize_i16() => deserialize_i16,
        deserialize_i32() => deserialize_i32,
        deserialize_i64() => deserialize_i64,
        deserialize_i128() => deserialize_i128,
        deserialize_u8() => deserialize_u8,
        deserialize_u16() => deserialize_u16,
        deserialize_u32() => deserialize_u32,
        deserialize_u64() => deserialize_u64,
        deserialize_u128() => deserialize_u128,
        deserialize_f32() => deserialize_f32,
        deserialize_f64() => deserialize_f64,
        deserialize_char() => deserialize_str,
        deserialize_str() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_bytes() => deserialize_any,
        deserialize_byte_buf() => deserialize_any,
        deserialize_option() => deserialize_option,
        deserialize_unit() => deserialize_unit,
        deserialize_unit_struct(&'static str) => deserialize_unit,
        deserialize_seq() => deserialize_seq,
        // No schema spells a struct as an array, so the half of each derived visitor that reads one is never compiled.
        deserialize_struct(&'static str, &'static [&'static str]) => deserialize_map,
    }

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        read!(
            self,
            visitor,
            |deserializer, visitor| match visitor.numbered_length() {
                Some(length) => deserializer.deserialize_any(Numbered {
                    inner: visitor,
                    numbers: 1..=length
                }),
                None if visitor.is_at_entry_list() => visitor.entry_list(deserializer),
                None => deserializer.deserialize_any(visitor),
            }
        )
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        read!(
            self,
            visitor,
            |deserializer, visitor| match visitor.numbered_length() {
                Some(length) => deserializer.deserialize_map(Numbered {
                    inner: visitor,
                    numbers: 1..=length
                }),
                None => deserializer.deserialize_seq(visitor),
            }
        )
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.deserialize_tuple(length, visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        read!(
            self,
            visitor,
            |deserializer, visitor| if visitor.is_at_entry_list() {
                visitor.entry_list(deserializer)
            } else {
                deserializer.deserialize_map(visitor)
            }
        )
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        read!(self, visitor, |deserializer, visitor| deserializer
            .deserialize_newtype_struct(name, visitor))
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        // Not through our own `deserialize_any`, which would compile each enum's visitor for entry lists too.
        read!(
            self,
            Variant(visitor, PhantomData),
            |deserializer, visitor| deserializer.deserialize_any(visitor)
        )
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Guard<'_, '_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    #[inline]
    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        self.run.scalar(self.node, Scalar::Null)?;
        self.inner.visit_unit()
    }

    #[inline]
    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.run.scalar(self.node, Scalar::Null)?;
        self.inner.visit_none()
    }

    #[inline]
    fn visit_bool<E: de::Error>(self, bool: bool) -> Result<V::Value, E> {
        self.run.scalar(self.node, Scalar::Bool(bool))?;
        self.inner.visit_bool(bool)
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, int: u64) -> Result<V::Value, E> {
        self.run
            .scalar(self.node, Scalar::Number(Number::Int(int.into())))?;
        self.inner.visit_u64(int)
    }

    #[inline]
    fn visit_i64<E: de::Error>(self, int: i64) -> Result<V::Value, E> {
        self.run
            .scalar(self.node, Scalar::Number(Number::Int(int.into())))?;
        self.inner.visit_i64(int)
    }

    fn visit_u128<E: de::Error>(self, int: u128) -> Result<V::Value, E> {
        let number = i128::try_from(int).map_or(Number::Float(int as f64), Number::Int);
        self.run.scalar(self.node, Scalar::Number(number))?;
        self.inner.visit_u128(int)
    }

    fn visit_i128<E: de::Error>(self, int: i128) -> Result<V::Value, E> {
        self.run
            .scalar(self.node, Scalar::Number(Number::Int(int)))?;
        self.inner.visit_i128(int)
    }

    #[inline]
    fn visit_f64<E: de::Error>(self, float: f64) -> Result<V::Value, E> {
        let is_plain = self.node.free.has(Types::FRACTION) && float.abs() < INEXACT;
        if !is_plain {
            self.run.float(self.node, float)?;
        }
        self.inner.visit_f64(float)
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<V::Value, E> {
        self.run.scalar(self.node, Scalar::String(text))?;
        self.inner.visit_str(text)
    }

    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<V::Value, E> {
        self.run.scalar(self.node, Scalar::String(text))?;
        self.inner.visit_borrowed_str(text)
    }

    #[inline]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        let (visitor, deserializer) = self.swap(deserializer);
        visitor.visit_some(deserializer)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<V::Value, D::Error> {
        let (visitor, deserializer) = self.swap(deserializer);
        visitor.visit_newtype_struct(deserializer)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        let mut items = Items::open(access, self.run, self.node)?;
        let value = self.inner.visit_seq(&mut items)?;
        items.close()?;
        Ok(value)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        let mut entries = Entries::open(access, self.run, self.node)?;
        let value = self.inner.visit_map(&mut entries)?;
        entries.close()?;
        Ok(value)
    }
}

impl Run<'_> {
    /// Leaves to the slow path each float that may have to be respelt before serde sees it.
    fn float<E: de::Error>(&mut self, node: &Node, float: f64) -> Result<(), E> {
        let number = Number::Float(float);
        if self.mode != Mode::Trust && number.is_whole() {
            let wants_integer = |node: &Node| node.types & Types::NUMBER == Types::INTEGER;
            let in_branches = node
                .branches
                .iter()
                .flatten()
                .any(|branch| wants_integer(&self.checker.nodes[*branch]));
            self.require(!(wants_integer(node) || in_branches || float.abs() > f32::MAX.into()))?;
        }
        self.scalar(node, Scalar::Number(number))
    }
}

/// Presents a string, or an object with one key, as an enum.
struct Variant<'de, V>(V, PhantomData<&'de ()>);

impl<'de, V: Visitor<'de>> Visitor<'de> for Variant<'de, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(f)
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<V::Value, E> {
        Key::transient(name).deserialize_enum("", &[], self.0)
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(access))
    }
}
