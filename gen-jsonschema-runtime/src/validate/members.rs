//! Follows the keys of one object as they pass.

use super::distinct::Hashes;
use super::equality::canonical;

use super::{Object, Property, Rule, Tables};
use crate::json::{Cursor, Head, Read, Types};
use std::borrow::Cow;

pub(super) struct Members<'t> {
    object: &'t Object,
    /// A bit for each of the first 64 properties. Later ones are remembered like the keys of a map.
    seen: u64,
    missing: usize,
    /// The position of the property that is likely to come next.
    next: usize,
    hashes_start: usize,
}

pub(super) enum Entry<'t> {
    Declared(&'t Property),
    Other(&'t Rule),
    /// The key is unknown, repeated or badly formed.
    Refused,
}

impl<'t> Members<'t> {
    #[inline]
    pub fn new(object: &'t Object, hashes: &Hashes) -> Self {
        Members {
            object,
            seen: 0,
            missing: object.required,
            next: 0,
            hashes_start: hashes.height(),
        }
    }

    #[inline(always)]
    pub fn next_key<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        is_first: bool,
    ) -> Read<Option<(Cow<'a, str>, Option<usize>)>> {
        self.object.next_key(cursor, is_first, self.next)
    }

    /// Takes in what [`next_key`](Self::next_key) gave.
    #[inline(always)]
    pub fn enter(
        &mut self,
        key: &str,
        position: Option<usize>,
        tables: &'t Tables,
        hashes: &mut Hashes,
    ) -> Entry<'t> {
        let properties = &self.object.properties;
        let Some(position) = position else {
            return self.enter_other(key, tables, hashes);
        };
        match 1u64.checked_shl(position as u32) {
            Some(bit) if self.seen & bit != 0 => return Entry::Refused,
            Some(bit) => self.seen |= bit,
            None => hashes.push(key),
        }
        self.next = position + 1;
        self.missing = self
            .missing
            .wrapping_sub(properties[position].is_required.into());
        Entry::Declared(&properties[position])
    }

    #[inline]
    fn enter_other(&self, key: &str, tables: &'t Tables, hashes: &mut Hashes) -> Entry<'t> {
        let keys = &tables[self.object.keys];
        match self.object.rest {
            Some(rest)
                if keys.free.has(Types::STRING)
                    || tables.accepts_scalar(keys, &Head::String(key.into())) =>
            {
                hashes.push(&canonical(key, keys.equality));
                Entry::Other(&tables[rest])
            }
            _ => Entry::Refused,
        }
    }

    /// Whether the keys were surely right. If not, only a closer look can tell, because two hashes may collide.
    #[inline]
    pub fn finish(&self, hashes: &mut Hashes) -> bool {
        hashes.pop_distinct(self.hashes_start) && self.missing == 0
    }
}
