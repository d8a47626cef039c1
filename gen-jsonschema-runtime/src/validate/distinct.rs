//! Finds repeated keys and items. Hashes show cheaply that there are none, and only a match is looked at closely.

use super::equality::canonical;
use super::rules::Array;
use super::{ANY, Judge, Rule, Tables};
use crate::error::{ErrorKind, Violation};
use crate::json::{Cursor, Head, Kind, Mark, Read, spare};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;

thread_local! {
    static SPARE: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// A stack of the hashes of the keys or items of the containers that are open.
#[derive(Default)]
pub(super) struct Hashes(Vec<u64>);

impl Hashes {
    #[inline]
    pub fn height(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        if self.0.capacity() == 0 {
            self.0 = spare::take(&SPARE);
        }
        self.0.push(hash(text.as_bytes()));
    }

    /// Removes the hashes from `start` on, and tells whether they all differ.
    #[inline]
    pub fn pop_distinct(&mut self, start: usize) -> bool {
        self.0.len() <= start || self.pop_repeated(start).is_empty()
    }

    /// Removes the hashes from `start` on, and gives those that occur twice.
    fn pop_repeated(&mut self, start: usize) -> Vec<u64> {
        let recent = &mut self.0[start..];
        let mut repeated = Vec::new();
        if recent.len() > 24 || !have_distinct_bits(recent) {
            recent.sort_unstable();
            repeated.extend(
                recent
                    .chunk_by(u64::eq)
                    .filter(|run| run.len() > 1)
                    .map(|run| run[0]),
            );
        }
        self.0.truncate(start);
        repeated
    }
}

/// Among a few hashes, some of their bits mostly show that they differ, which is quicker than sorting.
fn have_distinct_bits(hashes: &[u64]) -> bool {
    let mut seen = [0u64; 16];
    hashes.iter().enumerate().all(|(index, hash)| {
        let (word, bit) = (&mut seen[(hash >> 6) as usize % 16], 1 << (hash % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new || !hashes[..index].contains(hash)
    })
}

impl Drop for Hashes {
    #[inline]
    fn drop(&mut self) {
        self.0.clear();
        spare::give_back(&SPARE, self.0.capacity(), std::mem::take(&mut self.0));
    }
}

#[inline]
fn hash(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        (hash ^ word)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
    };
    let Some(last) = bytes.last_chunk() else {
        return mix(
            bytes.len() as u64,
            bytes
                .iter()
                .fold(0, |word, byte| word << 8 | u64::from(*byte))
                << 8,
        );
    };
    let words = bytes[..bytes.len() - 1].as_chunks().0.iter().chain([last]);
    words.fold(bytes.len() as u64, |hash, word| {
        mix(hash, u64::from_le_bytes(*word))
    })
}

impl<'t> Judge<'_, 't> {
    /// Reads the array at `start` again, and tells whether its items are as distinct as they must be.
    pub(super) fn has_distinct_items(&mut self, array: &'t Array, start: Mark) -> Read<bool> {
        Ok((!array.is_unique || self.all_differ(array, start, false)?)
            && (!array.has_pairs || self.all_differ(array, start, true)?))
    }

    fn all_differ(&mut self, array: &'t Array, start: Mark, by_first_element: bool) -> Read<bool> {
        let height = self.hashes.height();
        self.each_identity(array, start, by_first_element, |judge, _, _, identity| {
            judge.hashes.push(identity)
        })?;
        let suspects: HashSet<u64> = self.hashes.pop_repeated(height).into_iter().collect();
        let (mut firsts, mut all_differ) = (HashMap::new(), true);
        if suspects.is_empty() {
            return Ok(true);
        }
        self.each_identity(
            array,
            start,
            by_first_element,
            |judge, index, position, identity| {
                let wants_more = all_differ || judge.wants_words();
                if !wants_more || !suspects.contains(&hash(identity.as_bytes())) {
                    return;
                }
                let first = *firsts.entry(identity.to_owned()).or_insert(index);
                if first != index {
                    all_differ = false;
                    judge.report(position, || match by_first_element {
                        true => Violation::new(
                            ErrorKind::Decode,
                            "each key once",
                            format!("a duplicate of the key of item {first}"),
                        ),
                        false => Violation::new(
                            ErrorKind::DuplicateItem,
                            "unique items",
                            format!("a repeat of item {first}"),
                        ),
                    });
                }
            },
        )?;
        Ok(all_differ)
    }

    /// Calls `each` with the index, the position and the identity of every item, or of its first element.
    fn each_identity(
        &mut self,
        array: &'t Array,
        start: Mark,
        by_first_element: bool,
        mut each: impl FnMut(&mut Self, usize, usize, &str),
    ) -> Read<()> {
        self.cursor.seek(start);
        let (mut index, mut identity) = (0, String::new());
        while self.cursor.item(index == 0)? {
            let mut rule = &self.tables[array.item(index)];
            let is_pair = by_first_element && self.cursor.peek()? == Kind::Array;
            if is_pair {
                rule = &self.tables[rule
                    .for_arrays
                    .map_or(ANY, |pair| self.tables[pair].array.item(0))];
            }
            if !is_pair || self.cursor.item(true)? {
                self.cursor.peek()?;
                let position = self.cursor.position();
                identity.clear();
                self.write_identity(rule, &mut identity)?;
                each(self, index, position, &identity);
                while is_pair && self.cursor.item(false)? {
                    self.cursor.skip()?;
                }
            }
            index += 1;
        }
        Ok(())
    }

    /// Writes a text that the value at the cursor shares with exactly those that are equal to it.
    fn write_identity(&mut self, rule: &'t Rule, identity: &mut String) -> Read<()> {
        let tables = self.tables;
        match self.cursor.head()? {
            Head::Array => {
                let (array, mut index) = (&self.guide(rule, Kind::Array)?.array, 0);
                identity.push('[');
                while self.cursor.item(index == 0)? {
                    self.write_identity(&tables[array.item(index)], identity)?;
                    index += 1;
                }
                identity.push(']');
            }
            Head::Object => {
                let (object, mut members) = (&self.guide(rule, Kind::Object)?.object, Vec::new());
                let mut is_first = true;
                while let Some(key) = self.cursor.key(is_first)? {
                    is_first = false;
                    let (property, mut value) = (object.property(&key), String::new());
                    let rule = &tables[property
                        .map(|property| property.rule)
                        .or(object.rest)
                        .unwrap_or(ANY)];
                    self.write_identity(rule, &mut value)?;
                    // A property that holds its default is as good as absent.
                    let default = property.and_then(|property| property.default.as_ref());
                    if default
                        .map(|default| tables.identity(rule, Cursor::new(&default.to_string())))
                        .transpose()?
                        .as_ref()
                        != Some(&value)
                    {
                        let key = canonical(&key, tables[object.keys].equality);
                        members.push(format!("{}:{key}{value}", key.len()));
                    }
                }
                members.sort_unstable();
                identity.extend(["{", &members.concat(), "}"]);
            }
            Head::String(text) => {
                let text = canonical(&text, rule.equality);
                write!(identity, "\"{}:{text}", text.len()).expect("a string can be written to");
            }
            Head::Number(number) => identity.extend([&number.canonical(), ","]),
            other => identity.push_str(&other.shown()),
        }
        Ok(())
    }
}

impl Tables {
    /// A text that the value at the cursor shares with exactly those that `rule`'s type finds equal to it.
    pub fn identity(&self, rule: &Rule, cursor: Cursor) -> Read<String> {
        let mut identity = String::new();
        Judge::new(self, cursor)
            .write_identity(rule, &mut identity)
            .map(|()| identity)
    }
}
