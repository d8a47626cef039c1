//! The contents of an array or an object, each under its own rule.

use super::key::Key;
use super::{Nulls, Outcome, Reader};
use crate::json::{Kind, Mark, Text, Types};
use crate::validate::members::{Entry, Members};
use crate::validate::rules::Array;
use crate::validate::{Object, Rule};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};
use serde_json::Error;
use std::borrow::Cow;

/// The value in a container that was begun last.
struct Current<'t> {
    start: Mark,
    rule: &'t Rule,
}

impl<'t> Reader<'_, 't> {
    #[inline(always)]
    fn begin(&mut self, rule: &'t Rule) -> Outcome<Current<'t>> {
        self.peek()?;
        (self.rule, self.is_whole, self.was_ignored) = (rule, false, false);
        Ok(Current {
            start: self.judge.cursor.mark(),
            rule,
        })
    }

    /// Notes which value `error` is about, unless one inside it has been noted.
    #[cold]
    fn failed_in(&mut self, value: &Current, error: Error) -> Error {
        self.is_whole = false;
        self.failed_at.get_or_insert(value.start.position);
        error
    }
}

pub(super) struct Items<'r, 'a, 't> {
    reader: &'r mut Reader<'a, 't>,
    array: &'t Array,
    start: Mark,
    current: Current<'t>,
    count: usize,
    has_ended: bool,
}

impl<'r, 'a, 't> Items<'r, 'a, 't> {
    #[inline]
    pub fn open(reader: &'r mut Reader<'a, 't>, expected: &dyn Expected) -> Outcome<Self> {
        reader.expect(Kind::Array, expected)?;
        let (rule, start) = (reader.deciding(Kind::Array)?, reader.judge.cursor.mark());
        reader.is_whole = true;
        Ok(Items {
            reader,
            array: &rule.array,
            start,
            current: Current { start, rule },
            count: 0,
            has_ended: false,
        })
    }

    /// Moves to the next item, and tells whether there is one.
    #[inline]
    fn advance(&mut self) -> Outcome<bool> {
        let reader = &mut *self.reader;
        if self.has_ended {
            return Ok(false);
        }
        reader.catch_up(self.current.start, self.current.rule)?;
        let has_more = reader.judge.cursor.item(self.count == 0);
        if !reader.pass(has_more)? {
            return self.end().map(|()| false);
        }
        self.current = reader.begin(&reader.judge.tables[self.array.item(self.count)])?;
        self.count += 1;
        Ok(true)
    }

    fn end(&mut self) -> Outcome<()> {
        self.has_ended = true;
        let are_distinct = self.reader.judge.has_distinct_items(self.array, self.start);
        let are_distinct = self.reader.pass(are_distinct)?;
        self.reader
            .require(are_distinct && self.array.count.admits(self.count))
    }

    #[inline]
    pub fn close(&mut self, is_visited: bool) -> Outcome<()> {
        if is_visited && self.advance()? {
            return Err(Error::invalid_length(self.count, &"fewer items"));
        }
        (self.reader.is_whole, self.reader.was_ignored) = (is_visited, false);
        Ok(())
    }
}

impl<'de> SeqAccess<'de> for &mut Items<'_, 'de, '_> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if !tri!(self.advance()) {
            return Ok(None);
        }
        match seed.deserialize(&mut *self.reader) {
            Ok(item) => Ok(Some(item)),
            Err(error) => Err(self.reader.failed_in(&self.current, error)),
        }
    }
}

pub(super) struct Entries<'r, 'a, 't> {
    reader: &'r mut Reader<'a, 't>,
    object: &'t Object,
    members: Members<'t>,
    /// The keys that a struct says it knows.
    fields: &'static [&'static str],
    start: Mark,
    key: Option<Cow<'a, str>>,
    current: Current<'t>,
    has_ended: bool,
}

impl<'r, 'a, 't> Entries<'r, 'a, 't> {
    #[inline]
    pub fn open(
        reader: &'r mut Reader<'a, 't>,
        fields: &'static [&'static str],
        expected: &dyn Expected,
    ) -> Outcome<Self> {
        reader.expect(Kind::Object, expected)?;
        let (rule, start) = (reader.deciding(Kind::Object)?, reader.judge.cursor.mark());
        (reader.is_whole, reader.was_ignored) = (true, false);
        let members = Members::new(&rule.object, &reader.judge.hashes);
        Ok(Entries {
            reader,
            object: &rule.object,
            members,
            fields,
            start,
            key: None,
            current: Current { start, rule },
            has_ended: false,
        })
    }

    /// Moves to the next member that the type should see, and tells whether there is one.
    fn advance(&mut self) -> Outcome<bool> {
        if self.has_ended {
            return Ok(false);
        }
        if self.reader.was_ignored {
            self.note_ignored();
        }
        let (tables, reader) = (self.reader.judge.tables, &mut *self.reader);
        reader.catch_up(self.current.start, self.current.rule)?;
        loop {
            let key = self
                .members
                .next_key(&mut reader.judge.cursor, self.key.is_none());
            let Some((key, position)) = reader.pass(key)? else {
                return self.end().map(|()| false);
            };
            let (rule, is_optional) =
                match self
                    .members
                    .enter(&key, position, tables, &mut reader.judge.hashes)
                {
                    Entry::Declared(property) => (&tables[property.rule], !property.is_required),
                    Entry::Other(rule) => (rule, false),
                    Entry::Refused => return Err(reader.refuse()),
                };
            self.key = Some(key);
            if is_optional
                && reader.nulls == Nulls::AreAbsence
                && !rule.types.has(Types::NULL)
                && reader.peek()? == Kind::Null
            {
                let null = reader.judge.cursor.null();
                reader.pass(null)?;
            } else {
                self.current = reader.begin(rule)?;
                return Ok(true);
            }
        }
    }

    /// The net under the generator: a type must not pass over what its schema has asked a model for.
    #[cold]
    fn note_ignored(&mut self) {
        let key = self.key.as_deref().unwrap_or_default();
        let is_declared = match self.object.property(key) {
            Some(property) => !property.member.is_unread,
            None => {
                !std::ptr::eq(self.current.rule, self.reader.any_rule()) && !self.fields.is_empty()
            }
        };
        // A field of the type `IgnoredAny` is ignored on purpose.
        if is_declared && !self.fields.contains(&key) {
            self.reader
                .dropped_at
                .get_or_insert(self.current.start.position);
        }
        self.reader.was_ignored = false;
    }

    #[inline]
    fn end(&mut self) -> Outcome<()> {
        self.has_ended = true;
        if self.members.finish(&mut self.reader.judge.hashes) {
            return Ok(());
        }
        let are_right = self.reader.judge.review_keys(self.object, self.start);
        let are_right = self.reader.pass(are_right)?;
        self.reader.require(are_right)
    }

    #[inline]
    pub fn close(&mut self, is_visited: bool) -> Outcome<()> {
        self.reader.is_whole &= is_visited;
        if self.has_ended {
            Ok(())
        } else {
            self.close_early(is_visited)
        }
    }

    fn close_early(&mut self, is_visited: bool) -> Outcome<()> {
        if !is_visited {
            self.members.finish(&mut self.reader.judge.hashes);
            return Ok(());
        }
        // With serde_json's `raw_value` or `arbitrary_precision`, a `Value` stops at such a key, and is no object.
        if self
            .key
            .as_ref()
            .is_some_and(|key| key.starts_with("$serde_json::private::"))
        {
            self.reader.is_whole = false;
            return Err(Error::custom(
                "serde_json keeps the first key of this object for its own use",
            ));
        }
        if self.advance()? {
            Err(Error::custom(
                "the Rust type reads only a part of this object",
            ))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn key(&self) -> Key<'a, '_> {
        Key(match &self.key {
            Some(Cow::Borrowed(key)) => Text::Borrowed(key),
            key => Text::Copied(key.as_deref().unwrap_or_default()),
        })
    }
}

/// The outcome of reading the current member of `$entries`, with the place of an error noted.
macro_rules! placed {
    ($entries:ident, $outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(error) => return Err($entries.reader.failed_in(&$entries.current, error)),
        }
    };
}

impl<'de> MapAccess<'de> for &mut Entries<'_, 'de, '_> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        if !tri!(self.advance()) {
            return Ok(None);
        }
        Ok(Some(placed!(self, seed.deserialize(self.key()))))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        Ok(placed!(self, seed.deserialize(&mut *self.reader)))
    }
}

/// An externally tagged variant is an object with one key.
impl<'de> EnumAccess<'de> for &mut Entries<'_, 'de, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Outcome<(S::Value, Self)> {
        match tri!(self.next_key_seed(seed)) {
            Some(variant) => Ok((variant, self)),
            None => Err(Error::invalid_length(0, &"an object with one key")),
        }
    }
}

impl<'de> VariantAccess<'de> for &mut Entries<'_, 'de, '_> {
    type Error = Error;

    fn unit_variant(mut self) -> Outcome<()> {
        self.next_value()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Outcome<S::Value> {
        let value = self.next_value_seed(seed);
        self.reader.was_ignored = false;
        value
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Outcome<V::Value> {
        Ok(placed!(self, self.reader.deserialize_seq(visitor)))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Outcome<V::Value> {
        Ok(placed!(
            self,
            self.reader.deserialize_struct("", fields, visitor)
        ))
    }
}
