//! The boundary with jiter, which tokenizes all JSON text.

use super::{Fault, Kind, Number, Read, has_arbitrary_precision, spare};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};
use std::borrow::Cow;
use std::cell::Cell;

thread_local! {
    /// jiter copies a string with escapes into a buffer.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    /// jiter cannot seek, so it is started anew on the text from this position.
    start: usize,
    jiter: Jiter<'a>,
}

/// A string's content. One with escapes lasts only until the next is read.
pub(crate) enum Text<'a, 's> {
    Borrowed(&'a str),
    Copied(&'s str),
}

impl<'a: 's, 's> Text<'a, 's> {
    #[inline]
    fn within(document: &'a str, content: &'s str) -> Self {
        let start = content
            .as_ptr()
            .addr()
            .wrapping_sub(document.as_ptr().addr());
        match document.get(start..start.wrapping_add(content.len())) {
            Some(borrowed) => Text::Borrowed(borrowed),
            None => Text::Copied(content),
        }
    }

    #[inline]
    pub fn as_str(&self) -> &'s str {
        match *self {
            Text::Borrowed(text) | Text::Copied(text) => text,
        }
    }

    #[inline]
    pub fn into_cow(self) -> Cow<'a, str> {
        match self {
            Text::Borrowed(text) => Cow::Borrowed(text),
            Text::Copied(text) => Cow::Owned(text.to_owned()),
        }
    }
}

impl<'a> Lexer<'a> {
    #[inline]
    pub fn new(text: &'a str, start: usize) -> Self {
        Lexer {
            text,
            start,
            jiter: Jiter::with_tape(&text.as_bytes()[start..], spare::take(&SPARE)),
        }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.start + self.jiter.current_index()
    }

    #[inline]
    pub fn seek(&mut self, position: usize) {
        let buffer = self.take_buffer();
        self.jiter = Jiter::with_tape(&self.text.as_bytes()[position..], buffer);
        self.start = position;
    }

    #[inline]
    fn take_buffer(&mut self) -> Vec<u8> {
        std::mem::replace(&mut self.jiter, Jiter::new(&[])).into_tape()
    }

    #[inline]
    fn next_byte(&self) -> u8 {
        self.text
            .as_bytes()
            .get(self.position())
            .copied()
            .unwrap_or(0)
    }

    #[inline]
    pub fn peek(&mut self) -> Read<Kind> {
        match kind_of(self.next_byte()) {
            Some(kind) => Ok(kind),
            None => self.peek_past_space(),
        }
    }

    fn peek_past_space(&mut self) -> Read<Kind> {
        let byte = placed(self.start, self.jiter.peek())?.into_inner();
        kind_of(byte)
            .ok_or_else(|| Fault::syntax(JsonErrorType::ExpectedSomeValue, self.position()))
    }

    #[inline]
    pub fn null(&mut self) -> Read<()> {
        placed(self.start, self.jiter.known_null())
    }

    #[inline]
    pub fn bool(&mut self) -> Read<bool> {
        placed(
            self.start,
            self.jiter.known_bool(Peek::new(self.next_byte())),
        )
    }

    #[inline]
    pub fn number(&mut self) -> Read<Number<'a>> {
        let (position, first) = (self.position(), self.next_byte());
        match self.jiter.known_number(Peek::new(first)) {
            Ok(NumberAny::Int(NumberInt::Int(int))) if int != 0 || first == b'0' => {
                Ok(Number::Int(int.into()))
            }
            Ok(NumberAny::Float(float)) if is_short(float, self.position() - position) => {
                Ok(Number::Float(float))
            }
            _ => {
                self.seek(position);
                let digits = self.digits()?;
                Ok(match digits.parse::<u64>() {
                    Ok(int) => Number::Int(int.into()),
                    Err(_) => Number::Digits(digits),
                })
            }
        }
    }

    /// The text of a number. Like serde_json, this refuses one that overflows a float.
    #[inline]
    pub fn digits(&mut self) -> Read<&'a str> {
        let (position, first) = (self.position(), self.next_byte());
        let bytes = placed(self.start, self.jiter.known_number_bytes(Peek::new(first)))?;
        // To overflow, a number needs an exponent of three digits, or over two hundred digits of its own.
        let may_overflow = bytes.len() > 200 || bytes.iter().any(|byte| *byte > b'9');
        let digits = &self.text[position..position + bytes.len()];
        if may_overflow && digits.parse::<f64>().is_ok_and(f64::is_infinite) {
            return Err(Fault::syntax(JsonErrorType::NumberOutOfRange, position));
        }
        Ok(digits)
    }

    #[inline]
    pub fn string(&mut self) -> Read<Text<'a, '_>> {
        Ok(Text::within(
            self.text,
            placed(self.start, self.jiter.known_str())?,
        ))
    }

    #[inline]
    pub fn skip_string(&mut self) -> Read<()> {
        placed(self.start, self.jiter.known_bytes()).map(drop)
    }

    #[inline]
    pub fn item(&mut self, is_first: bool) -> Read<bool> {
        let next = if is_first {
            self.jiter.known_array()
        } else {
            self.jiter.array_step()
        };
        Ok(placed(self.start, next)?.is_some())
    }

    #[inline]
    pub fn key(&mut self, is_first: bool) -> Read<Option<Cow<'a, str>>> {
        let next = if is_first {
            self.jiter.known_object()
        } else {
            self.jiter.next_key()
        };
        Ok(placed(self.start, next)?.map(|key| Text::within(self.text, key).into_cow()))
    }

    #[inline]
    pub fn finish(&mut self) -> Read<()> {
        placed(self.start, self.jiter.finish())
    }
}

impl Drop for Lexer<'_> {
    #[inline]
    fn drop(&mut self) {
        let mut buffer = self.take_buffer();
        buffer.clear();
        spare::give_back(&SPARE, buffer.capacity(), buffer);
    }
}

#[inline]
fn kind_of(byte: u8) -> Option<Kind> {
    const KINDS: [Option<Kind>; 256] = {
        let mut kinds = [None; 256];
        let mut byte = 0;
        while byte < kinds.len() {
            kinds[byte] = match byte as u8 {
                b'"' => Some(Kind::String),
                b'{' => Some(Kind::Object),
                b'[' => Some(Kind::Array),
                b'-' | b'0'..=b'9' => Some(Kind::Number),
                b't' | b'f' => Some(Kind::Bool),
                b'n' => Some(Kind::Null),
                _ => None,
            };
            byte += 1;
        }
        kinds
    };
    KINDS[usize::from(byte)]
}

/// Whether a float says all that its text did. With at most 15 digits and a small exponent it does, and every parser,
/// serde_json's included, arrives at the same bits.
#[inline]
fn is_short(float: f64, length: usize) -> bool {
    let is_plain =
        length <= 16 && (1e-7..1e15).contains(&float.abs()) || length <= 4 && float == 0.0;
    is_plain && !has_arbitrary_precision()
}

/// Gives jiter's error its position in the whole text.
#[inline]
fn placed<T>(start: usize, result: Result<T, JiterError>) -> Read<T> {
    #[cold]
    fn fault(start: usize, error: JiterError) -> Box<Fault> {
        let problem = match error.error_type {
            JiterErrorType::JsonError(problem) => problem,
            JiterErrorType::WrongType { .. } => JsonErrorType::ExpectedSomeValue,
        };
        Fault::syntax(problem, start + error.index)
    }
    result.map_err(|error| fault(start, error))
}
