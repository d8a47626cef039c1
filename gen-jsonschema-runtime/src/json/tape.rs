//! JSON that is already parsed, as a flat list of tokens. It takes a few bytes for each value, where a tree takes dozens.

use super::{Cursor, Head, Kind, Number, Read, spare};
use std::cell::Cell;
use std::fmt::Write;
use std::ops::Range;

thread_local! {
    static SPARE: Cell<(Vec<Token>, String)> = const { Cell::new((Vec::new(), String::new())) };
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Null,
    Bool(bool),
    Int(i32),
    /// These three have the index of their bits, which do not fit in a token.
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// The length of a number's text.
    Digits(u32),
    /// The length of a string or a key.
    String(u32),
    Array,
    Object,
    End,
}

pub(crate) struct Tape {
    tokens: Vec<Token>,
    /// The strings and the digits, one after the other.
    text: String,
    wide: Vec<u64>,
    /// For some containers, by their positions, where `originals` has the text that they were copied from.
    spans: Vec<(u32, Range<u32>)>,
    originals: String,
}

/// How far a tape had been written.
#[derive(Clone, Copy)]
pub(crate) struct TapeLength {
    pub tokens: usize,
    text: usize,
    wide: usize,
}

impl Tape {
    #[inline]
    pub fn new() -> Self {
        let (tokens, text) = spare::take(&SPARE);
        Tape {
            tokens,
            text,
            wide: Vec::new(),
            spans: Vec::new(),
            originals: String::new(),
        }
    }

    #[inline]
    pub fn length(&self) -> TapeLength {
        TapeLength {
            tokens: self.tokens.len(),
            text: self.text.len(),
            wide: self.wide.len(),
        }
    }

    /// No JSON text for this tape is shorter.
    pub fn least_bytes(&self) -> usize {
        self.tokens.len() + self.text.len()
    }

    pub fn truncate(&mut self, length: TapeLength) {
        self.tokens.truncate(length.tokens);
        self.text.truncate(length.text);
        self.wide.truncate(length.wide);
        while let Some((_, span)) = self
            .spans
            .pop_if(|(position, _)| *position as usize >= length.tokens)
        {
            self.originals.truncate(span.start as usize);
        }
    }

    /// A cursor on what was written after `start`.
    pub fn since(&self, start: TapeLength) -> Cursor<'_> {
        Cursor::replaying(Replay {
            tape: self,
            position: start.tokens,
            offset: start.text,
        })
    }

    #[inline]
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::replaying(Replay {
            tape: self,
            position: 0,
            offset: 0,
        })
    }

    /// Writes a scalar, or opens a container.
    #[inline(always)]
    pub fn push(&mut self, head: &Head) {
        match head {
            Head::Null => self.tokens.push(Token::Null),
            Head::Bool(bool) => self.tokens.push(Token::Bool(*bool)),
            Head::Number(number) => self.number(*number),
            Head::String(text) => self.string(text),
            Head::Array => self.tokens.push(Token::Array),
            Head::Object => self.tokens.push(Token::Object),
        }
    }

    /// Writes a string or a key.
    #[inline(always)]
    pub fn string(&mut self, text: &str) {
        self.tokens.push(Token::String(text.len() as u32));
        self.text.push_str(text);
    }

    /// Opens again the value that was written last, from `start` on, and tells whether it is an object.
    pub fn reopen_object(&mut self, start: TapeLength) -> bool {
        self.tokens.get(start.tokens) == Some(&Token::Object) && self.tokens.pop().is_some()
    }

    /// Closes a container.
    #[inline]
    pub fn end(&mut self) {
        self.tokens.push(Token::End);
    }

    #[inline]
    pub fn number(&mut self, number: Number) {
        let index = self.wide.len() as u32;
        let (token, bits) = match number {
            Number::Int(int) if int == i128::from(int as i32) => {
                return self.tokens.push(Token::Int(int as i32));
            }
            // A longer integer is held as digits.
            Number::Int(int) if int < 0 => (Token::Signed(index), int as u64),
            Number::Int(int) => (Token::Unsigned(index), int as u64),
            Number::Float(float) => (Token::Float(index), float.to_bits()),
            Number::Digits(digits) => {
                self.text.push_str(digits);
                return self.tokens.push(Token::Digits(digits.len() as u32));
            }
        };
        self.tokens.push(token);
        self.wide.push(bits);
    }

    /// Writes a number from its text, which a `RawValue` or a `Value` of arbitrary precision may want as it is.
    pub(super) fn digits(&mut self, number: &serde_json::Number) {
        let start = self.text.len();
        write!(self.text, "{number}").expect("a string can be written to");
        self.tokens
            .push(Token::Digits((self.text.len() - start) as u32));
    }

    /// Keeps the text that the value at `position` was copied from, for a `RawValue` to have.
    pub fn keep_original(&mut self, position: usize, original: &str) {
        let start = self.originals.len() as u32;
        self.originals.push_str(original);
        self.spans
            .push((position as u32, start..self.originals.len() as u32));
    }
}

impl Drop for Tape {
    #[inline]
    fn drop(&mut self) {
        self.tokens.clear();
        self.text.clear();
        let capacity = self.tokens.capacity().max(self.text.capacity());
        spare::give_back(
            &SPARE,
            capacity,
            (
                std::mem::take(&mut self.tokens),
                std::mem::take(&mut self.text),
            ),
        );
    }
}

/// Reads a tape. A position is the index of a token.
pub(super) struct Replay<'a> {
    tape: &'a Tape,
    pub position: usize,
    /// Where the next string or digits start in the tape's text.
    pub offset: usize,
}

impl<'a> Replay<'a> {
    #[inline(always)]
    pub fn peek(&self) -> Kind {
        match self.tape.tokens.get(self.position) {
            Some(Token::Bool(_)) => Kind::Bool,
            Some(
                Token::Int(_)
                | Token::Signed(_)
                | Token::Unsigned(_)
                | Token::Float(_)
                | Token::Digits(_),
            ) => Kind::Number,
            Some(Token::String(_)) => Kind::String,
            Some(Token::Array) => Kind::Array,
            Some(Token::Object) => Kind::Object,
            Some(Token::Null | Token::End) | None => Kind::Null,
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Token {
        self.position += 1;
        self.tape
            .tokens
            .get(self.position - 1)
            .copied()
            .unwrap_or(Token::End)
    }

    #[inline(always)]
    fn text(&mut self, length: u32) -> &'a str {
        let start = self.offset;
        self.offset += length as usize;
        &self.tape.text[start..self.offset]
    }

    #[inline]
    pub fn bool(&mut self) -> bool {
        self.next() == Token::Bool(true)
    }

    #[inline]
    pub fn number(&mut self) -> Number<'a> {
        match self.next() {
            Token::Int(int) => Number::Int(int.into()),
            Token::Signed(index) => Number::Int((self.tape.wide[index as usize] as i64).into()),
            Token::Unsigned(index) => Number::Int(self.tape.wide[index as usize].into()),
            Token::Float(index) => Number::Float(f64::from_bits(self.tape.wide[index as usize])),
            Token::Digits(length) => Number::Digits(self.text(length)),
            _ => unreachable!("a number is read only where one was seen"),
        }
    }

    #[inline(always)]
    pub fn string(&mut self) -> &'a str {
        match self.next() {
            Token::String(length) => self.text(length),
            _ => unreachable!("a string is read only where one was seen"),
        }
    }

    /// Whether the container has more in it.
    #[inline(always)]
    pub fn item(&mut self, is_first: bool) -> Read<bool> {
        self.position += usize::from(is_first);
        let is_at_end = matches!(self.tape.tokens.get(self.position), Some(Token::End) | None);
        self.position += usize::from(is_at_end);
        Ok(!is_at_end)
    }

    pub fn original(&self) -> Option<&'a str> {
        let index = self
            .tape
            .spans
            .binary_search_by_key(&self.position, |(position, _)| *position as usize)
            .ok()?;
        let span = &self.tape.spans[index].1;
        Some(&self.tape.originals[span.start as usize..span.end as usize])
    }
}
