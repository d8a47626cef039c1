//! Presents `{"item_1": "a", "item_2": 1}`, which is how some providers are asked for a tuple, as `["a", 1]`.

use crate::dialect::ITEM_KEY;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use std::fmt;
use std::ops::RangeInclusive;

/// Wraps the visitor of a tuple, which may be nullable. It is also the tuple's items.
pub(super) struct Numbered<T> {
    pub inner: T,
    /// Those that are still to come.
    pub numbers: RangeInclusive<usize>,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Numbered<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("numbered items")
    }

    fn visit_unit<E: de::Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        let mut items = Numbered {
            inner: access,
            numbers: self.numbers,
        };
        let value = self.inner.visit_seq(&mut items)?;
        if items.numbers.is_empty() {
            Ok(value)
        } else {
            Err(de::Error::missing_field(ITEM_KEY))
        }
    }
}

impl<'de, A: MapAccess<'de>> SeqAccess<'de> for Numbered<A> {
    type Error = A::Error;

    /// Items in any other order are left to the slow path.
    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let Some(number) = self.numbers.next() else {
            return Ok(None);
        };
        let digits = self
            .inner
            .next_key::<&str>()?
            .and_then(|key| key.strip_prefix(ITEM_KEY));
        match digits
            .is_some_and(|digits| !digits.starts_with(['0', '+']) && digits.parse() == Ok(number))
        {
            true => self.inner.next_value_seed(seed).map(Some),
            false => Err(de::Error::missing_field(ITEM_KEY)),
        }
    }
}
