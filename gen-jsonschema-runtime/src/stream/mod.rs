//! The fast path: one pass over the text that checks it, alone or while any `Deserialize` type reads it.
//!
//! It never backtracks and has no words of its own. Success proves the text valid. Failure proves nothing, because in
//! a union it bets on one branch; the caller then asks the [`Judge`](crate::check::Judge).

mod access;
mod entry_list;
mod guard;
mod key;
mod members;
mod numbered;
mod survey;

pub(crate) use key::KeyInto;
pub(crate) use survey::survey;

use crate::check::{ANY, Array, Checker, Node, Scalar};
use crate::error::{Error, ErrorKind, Violation};
use crate::{input, pointer, wording};
use guard::Guard;
use serde::de::{self, DeserializeOwned};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Strict,
    /// As `Strict`, but null in an optional property that refuses null is taken for its absence.
    Reply {
        /// Maps come as lists of entries, and tuples as objects.
        is_encoded: bool,
    },
    /// The text is known to be valid.
    Trust,
}

/// Reads all of `text` as a `T`.
pub(crate) fn read<T: DeserializeOwned>(
    checker: &Checker,
    text: &str,
    mode: Mode,
) -> Result<T, Failure> {
    let mut run = Run::new(checker, text, mode);
    let mut parser = input::parser(text);
    let node = &checker.nodes[if mode == Mode::Trust {
        ANY
    } else {
        checker.root
    }];
    match T::deserialize(Guard {
        inner: &mut parser,
        run: &mut run,
        node,
    }) {
        Ok(value) => run.finish(parser.end()).map(|()| value),
        Err(error) => Err(run.fail(error)),
    }
}

pub(crate) struct Failure {
    error: serde_json::Error,
    /// The steps to the value that failed, innermost first. Kept in `Trust` mode alone.
    steps: Vec<String>,
}

impl Failure {
    pub fn into_error(self) -> Error {
        let path: String = self
            .steps
            .iter()
            .rev()
            .map(|step| format!("/{}", pointer::escape(step)))
            .collect();
        // The position is in our own respelling of the text, so it would mislead.
        let position = format!(
            " at line {} column {}",
            self.error.line(),
            self.error.column()
        );
        let message = self.error.to_string();
        let message =
            wording::cut(message.strip_suffix(&position).unwrap_or(&message), 300).into_owned();
        Violation::new(
            path,
            ErrorKind::Decode,
            "a value that the Rust type accepts",
            &*message,
        )
        .worded(message)
        .into()
    }
}

thread_local! {
    /// Lent to each run, so that maps and sets allocate nothing after the first.
    static SPARE_HASHES: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// The state of one pass.
struct Run<'c> {
    checker: &'c Checker,
    text: &'c str,
    mode: Mode,
    depth: usize,
    /// Set for good, since a `Deserialize` impl may swallow the error.
    refused: bool,
    /// A stack of the keys of open maps and the items of open sets. A collision only costs the slow path.
    hashes: Vec<u64>,
    steps: Vec<String>,
}

impl<'c> Run<'c> {
    #[inline]
    fn new(checker: &'c Checker, text: &'c str, mode: Mode) -> Self {
        Run {
            checker,
            text,
            mode,
            depth: 0,
            refused: false,
            hashes: Vec::new(),
            steps: Vec::new(),
        }
    }

    fn finish(&mut self, end: serde_json::Result<()>) -> Result<(), Failure> {
        end.and_then(|()| self.require(!self.refused))
            .map_err(|error| self.fail(error))
    }

    #[inline]
    fn is_encoded(&self) -> bool {
        self.mode == Mode::Reply { is_encoded: true }
    }

    #[cold]
    fn fail(&mut self, error: serde_json::Error) -> Failure {
        Failure {
            error,
            steps: std::mem::take(&mut self.steps),
        }
    }

    #[cold]
    fn refuse<E: de::Error>(&mut self) -> E {
        self.refused = true;
        E::custom("the JSON does not have the expected shape")
    }

    #[inline]
    fn require<E: de::Error>(&mut self, condition: bool) -> Result<(), E> {
        if condition {
            Ok(())
        } else {
            Err(self.refuse())
        }
    }

    /// Whether swallowing an error is the type's right is for the slow path to tell.
    #[cold]
    fn note_error(&mut self) {
        self.refused |= self.mode != Mode::Trust;
    }

    #[cold]
    fn failed_at(&mut self, step: &dyn std::fmt::Display) {
        self.note_error();
        if self.mode == Mode::Trust {
            self.steps.push(step.to_string());
        }
    }

    #[inline(always)]
    fn scalar<E: de::Error>(&mut self, node: &Node, scalar: Scalar) -> Result<(), E> {
        if node.is_free(scalar) || self.admits(node, scalar) {
            Ok(())
        } else {
            Err(self.refuse())
        }
    }

    #[inline(never)]
    fn admits(&mut self, node: &Node, scalar: Scalar) -> bool {
        if node.is_unique_item {
            self.remember(scalar);
        }
        self.checker.accepts_scalar(node, scalar)
    }

    /// Enters a container, and returns the mark for [`Self::ascend`].
    #[inline]
    fn descend<E: de::Error>(&mut self) -> Result<usize, E> {
        self.depth += 1;
        self.require(self.depth <= input::MAX_DEPTH || self.mode == Mode::Trust)
            .map(|()| self.hashes.len())
    }

    /// Leaves a container, and tells whether all that was remembered in it is distinct.
    #[inline]
    fn ascend(&mut self, mark: usize) -> bool {
        self.depth -= 1;
        self.hashes.len() <= mark || self.forget(mark)
    }

    fn forget(&mut self, mark: usize) -> bool {
        let recent = &mut self.hashes[mark..];
        let distinct = if recent.len() <= 24 {
            // Among so few, a bit for each hash leaves hardly any pair to compare.
            let mut seen = [0u64; 8];
            recent.iter().enumerate().all(|(at, hash)| {
                let (word, bit) = (&mut seen[(hash >> 6) as usize % 8], 1 << (hash % 64));
                std::mem::replace(word, *word | bit) & bit == 0 || !recent[..at].contains(hash)
            })
        } else {
            recent.sort_unstable();
            recent.windows(2).all(|pair| pair[0] != pair[1])
        };
        self.hashes.truncate(mark);
        distinct
    }

    #[inline]
    fn remember(&mut self, scalar: Scalar) {
        if self.hashes.capacity() == 0 {
            self.hashes = SPARE_HASHES.try_with(Cell::take).unwrap_or_default();
        }
        self.hashes.push(match scalar {
            Scalar::Null => u64::MAX,
            Scalar::Bool(bool) => 1 + u64::from(bool),
            Scalar::Number(number) => (number.as_f64() + 0.0).to_bits(),
            Scalar::String(text) => hash(text.as_bytes()),
        });
    }

    /// The text of the value after `key`, and all that follows. A key with escapes is a copy, and has no place.
    #[inline]
    fn after(&self, key: &str) -> Option<&'c str> {
        let rest = self.text.get(self.offset(key)? + key.len() + 1..)?;
        Some(rest.trim_ascii_start().get(1..)?.trim_ascii_start())
    }

    #[inline]
    fn offset(&self, key: &str) -> Option<usize> {
        key.as_ptr()
            .addr()
            .checked_sub(self.text.as_ptr().addr())
            .filter(|offset| *offset < self.text.len())
    }

    /// The text from an object's brace on, if the key at this offset is its first.
    fn object_from(&self, key: usize) -> Option<&'c str> {
        let brace = self.text[..key]
            .strip_suffix('"')?
            .trim_ascii_end()
            .strip_suffix('{')?
            .len();
        Some(&self.text[brace..])
    }
}

impl Drop for Run<'_> {
    #[inline]
    fn drop(&mut self) {
        if (1..=1 << 16).contains(&self.hashes.capacity()) {
            self.hashes.clear();
            let _ = SPARE_HASHES.try_with(|spare| spare.set(std::mem::take(&mut self.hashes)));
        }
    }
}

impl Node {
    /// Whether a container can be checked as it passes. The engine, and `uniqueItems`, want the whole of one.
    #[inline]
    fn is_streamed(&self) -> bool {
        self.foreign.is_none() && !self.is_unique_item
    }

    #[inline]
    fn streamed_array<'c>(&self, checker: &'c Checker) -> Option<&'c Array> {
        // Only the items after a prefix are remembered.
        Some(&checker.arrays[self.array?])
            .filter(|array| self.is_streamed() && (!array.unique || array.prefix.is_empty()))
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
