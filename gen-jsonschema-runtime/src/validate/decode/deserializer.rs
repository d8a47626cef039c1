//! What each of serde's requests reads.

use super::access::{Entries, Items};
use super::{Outcome, Reader, Visit, Wanted};
use crate::json::{Kind, Text};
use serde::de::value::StrDeserializer;
use serde::de::{Deserializer, Visitor};
use std::borrow::Cow;

impl<'de> Reader<'de, '_> {
    #[inline]
    fn visit_number<V: Visitor<'de>>(&mut self, wanted: Wanted, visitor: V) -> Outcome<V::Value> {
        tri!(self.expect(Kind::Number, &visitor));
        match tri!(self.number(wanted)) {
            Visit::U64(int) => visitor.visit_u64(int),
            Visit::I64(int) => visitor.visit_i64(int),
            Visit::F64(float) => visitor.visit_f64(float),
            Visit::U128(int) => visitor.visit_u128(int),
            Visit::I128(int) => visitor.visit_i128(int),
            Visit::Number(number) => number.deserialize_any(visitor),
        }
    }

    /// `peek` is always inlined, which an unoptimised build would do for each type.
    #[inline]
    fn next_kind(&mut self) -> Outcome<Kind> {
        self.peek()
    }

    /// Checks the next value, and gives its text.
    fn source(&mut self) -> Outcome<Cow<'de, str>> {
        let start = self.judge.cursor.mark();
        self.skip()?;
        self.judge.cursor.seek(start);
        let source = self.judge.cursor.source();
        self.pass(source)
    }
}

/// Ends a container that a visitor has been given, and passes the visitor's outcome on.
macro_rules! close {
    ($container:ident, $outcome:ident) => {{
        #[allow(
            clippy::redundant_pattern_matching,
            reason = "`is_ok` would be compiled for each type"
        )]
        let is_visited = matches!($outcome, Ok(_));
        tri!($container.close(is_visited));
        $outcome
    }};
}

macro_rules! numbers {
    ($($wanted:ident: $($method:ident)*;)*) => {$($(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            self.visit_number(Wanted::$wanted, visitor)
        }
    )*)*};
}

macro_rules! forward {
    ($($method:ident($($unused:ty),*) => $target:ident,)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Outcome<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Reader<'de, '_> {
    type Error = serde_json::Error;

    numbers! {
        Integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        Integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        Wide: deserialize_i128 deserialize_u128;
        Single: deserialize_f32;
        Float: deserialize_f64;
    }

    forward! {
        deserialize_char() => deserialize_str,
        deserialize_string() => deserialize_str,
        deserialize_identifier() => deserialize_str,
        deserialize_bytes() => deserialize_any,
        deserialize_byte_buf() => deserialize_any,
        deserialize_unit_struct(&'static str) => deserialize_unit,
        deserialize_tuple(usize) => deserialize_seq,
        deserialize_tuple_struct(&'static str, usize) => deserialize_seq,
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match tri!(self.next_kind()) {
            Kind::Null => self.deserialize_unit(visitor),
            Kind::Bool => self.deserialize_bool(visitor),
            Kind::Number => self.visit_number(Wanted::Any, visitor),
            Kind::String => self.deserialize_str(visitor),
            Kind::Array => self.deserialize_seq(visitor),
            Kind::Object => self.deserialize_map(visitor),
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        tri!(self.expect(Kind::Null, &visitor));
        tri!(self.null());
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        tri!(self.expect(Kind::Bool, &visitor));
        visitor.visit_bool(tri!(self.bool()))
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        tri!(self.expect(Kind::String, &visitor));
        match tri!(self.string()) {
            Text::Borrowed(text) => visitor.visit_borrowed_str(text),
            Text::Copied(text) => visitor.visit_str(text),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if tri!(self.takes_null()) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Outcome<V::Value> {
        // A `RawValue` asks under a name that no Rust type can have, and only serde_json can answer it. A test pins this.
        if name.starts_with("$serde_json") {
            let source = tri!(self.source());
            return serde_json::Deserializer::from_reader(source.as_bytes())
                .deserialize_newtype_struct(name, Raw(visitor));
        }
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let mut items = tri!(Items::open(self, &visitor));
        let outcome = visitor.visit_seq(&mut items);
        close!(items, outcome)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.deserialize_struct("", &[], visitor)
    }

    /// No schema spells a struct as an array, so the half of each derived visitor that reads one is never compiled.
    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        let mut entries = tri!(Entries::open(self, fields, &visitor));
        let outcome = visitor.visit_map(&mut entries);
        close!(entries, outcome)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        if tri!(self.next_kind()) == Kind::String {
            return visitor.visit_enum(StrDeserializer::new(tri!(self.string()).as_str()));
        }
        let mut entries = tri!(Entries::open(self, &[], &visitor));
        let outcome = visitor.visit_enum(&mut entries);
        close!(entries, outcome)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        tri!(self.skip());
        self.was_ignored = true;
        visitor.visit_unit()
    }
}

/// Shows serde_json only the method that a `RawValue` uses, so that no user's newtype is compiled for serde_json too.
struct Raw<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for Raw<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.expecting(f)
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.0.visit_map(access)
    }
}
