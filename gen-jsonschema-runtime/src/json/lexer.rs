//! The boundary with jiter, which tokenizes JSON text.
//!
//! A call into jiter costs more than a comparison, so where the next bytes are just what was expected, such as a comma
//! or the schema's next key, they are passed over here. Everything else, and every error, is jiter's.

use super::{Fault, Kind, Number, Read, has_arbitrary_precision, spare};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, NumberAny, NumberInt, Peek};
use std::borrow::Cow;
use std::cell::Cell;

thread_local! {
    /// jiter copies a string with escapes into a buffer.
    static SPARE: Cell<(Vec<u8>, String)> = const { Cell::new((Vec::new(), String::new())) };
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub position: usize,
    /// It holds the buffer for strings with escapes. jiter cannot seek, so it is started anew for each string.
    strings: Jiter<'a>,
    /// The last string with escapes.
    copy: String,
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
    pub fn new(text: &'a str, position: usize) -> Self {
        let (buffer, copy) = spare::take(&SPARE);
        Lexer {
            text,
            position,
            strings: Jiter::with_tape(&[], buffer),
            copy,
        }
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text
            .as_bytes()
            .get(self.position..)
            .unwrap_or_default()
    }

    #[inline(always)]
    fn next_byte(&self) -> u8 {
        self.text
            .as_bytes()
            .get(self.position)
            .copied()
            .unwrap_or(0)
    }

    /// Has jiter read on from here.
    #[inline(always)]
    fn read<T>(&mut self, read: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>) -> Read<T> {
        let mut jiter = Jiter::new(self.rest());
        let value = placed(self.position, read(&mut jiter))?;
        self.position += jiter.current_index();
        Ok(value)
    }

    #[inline(always)]
    fn take_buffer(&mut self) -> Vec<u8> {
        std::mem::replace(&mut self.strings, Jiter::new(&[])).into_tape()
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Read<Kind> {
        match kind_of(self.next_byte()) {
            Some(kind) => Ok(kind),
            None => self.peek_past_space(),
        }
    }

    fn peek_past_space(&mut self) -> Read<Kind> {
        let byte = self.read(Jiter::peek)?.into_inner();
        kind_of(byte).ok_or_else(|| Fault::syntax(JsonErrorType::ExpectedSomeValue, self.position))
    }

    #[inline]
    pub fn null(&mut self) -> Read<()> {
        self.read(Jiter::known_null)
    }

    #[inline]
    pub fn bool(&mut self) -> Read<bool> {
        let first = Peek::new(self.next_byte());
        self.read(|jiter| jiter.known_bool(first))
    }

    #[inline(always)]
    pub fn number(&mut self) -> Read<Number<'a>> {
        let (mut jiter, first) = (Jiter::new(self.rest()), self.next_byte());
        let number = match jiter.known_number(Peek::new(first)) {
            Ok(NumberAny::Int(NumberInt::Int(int))) if int != 0 || first == b'0' => {
                Number::Int(int.into())
            }
            Ok(NumberAny::Float(float)) if is_short(float, jiter.current_index()) => {
                Number::Float(float)
            }
            _ => return self.long_number(),
        };
        self.position += jiter.current_index();
        Ok(number)
    }

    fn long_number(&mut self) -> Read<Number<'a>> {
        let digits = self.digits()?;
        Ok(digits
            .parse::<u64>()
            .map_or(Number::Digits(digits), |int| Number::Int(int.into())))
    }

    /// The text of a number. Like serde_json, this refuses one that overflows a float.
    #[inline]
    pub fn digits(&mut self) -> Read<&'a str> {
        let (start, first) = (self.position, Peek::new(self.next_byte()));
        self.read(|jiter| jiter.known_number_bytes(first).map(drop))?;
        let digits = &self.text[start..self.position];
        // To overflow, a number needs an exponent of three digits, or over two hundred digits of its own.
        let may_overflow = matches!(digits.as_bytes(), [.., b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if digits.len() > 200 || has_exponent(digits));
        if may_overflow && digits.parse::<f64>().is_ok_and(f64::is_infinite) {
            return Err(Fault::syntax(JsonErrorType::NumberOutOfRange, start));
        }
        Ok(digits)
    }

    #[inline(always)]
    pub fn string(&mut self) -> Read<Text<'a, '_>> {
        self.strings = Jiter::with_tape(self.rest(), self.take_buffer());
        let content = placed(self.position, self.strings.known_str())?;
        match Text::within(self.text, content) {
            Text::Borrowed(content) => {
                self.position += content.len() + 2;
                Ok(Text::Borrowed(content))
            }
            // jiter tells its position only once the string has been given up.
            Text::Copied(content) => {
                self.copy.clear();
                self.copy.push_str(content);
                self.position += self.strings.current_index();
                Ok(Text::Copied(&self.copy))
            }
        }
    }

    #[inline(always)]
    pub fn skip_string(&mut self) -> Read<()> {
        self.read(|jiter| jiter.known_bytes().map(drop))
    }

    #[inline(always)]
    pub fn item(&mut self, is_first: bool) -> Read<bool> {
        let (has_more, length) = match (is_first, self.rest()) {
            (true, [_, next, ..]) | (false, [b',', next, ..]) if kind_of(*next).is_some() => {
                (true, 1)
            }
            (false, [b']', ..]) => (false, 1),
            (true, [_, b']', ..]) => (false, 2),
            _ => return self.spaced_item(is_first),
        };
        self.position += length;
        Ok(has_more)
    }

    fn spaced_item(&mut self, is_first: bool) -> Read<bool> {
        Ok(self
            .read(if is_first {
                Jiter::known_array
            } else {
                Jiter::array_step
            })?
            .is_some())
    }

    /// Passes over the next key if it is `name`, written plainly. `name` must need no escapes.
    #[inline(always)]
    pub fn expected_key(&mut self, is_first: bool, name: &str) -> Option<&'a str> {
        let start = match (is_first, self.rest()) {
            (true, [_, b'"', ..]) | (false, [b',', b'"', ..]) => self.position + 2,
            (false, [b',', b' ', b'"', ..]) => self.position + 3,
            _ => return None,
        };
        let (key, after) = self.text.get(start..)?.split_at_checked(name.len())?;
        if !(after.as_bytes().starts_with(b"\":") && same_text(key, name)) {
            return None;
        }
        self.position = start + name.len() + 2;
        Some(key)
    }

    pub fn key(&mut self, is_first: bool) -> Read<Option<Cow<'a, str>>> {
        if !is_first && self.next_byte() == b'}' {
            self.position += 1;
            return Ok(None);
        }
        let text = self.text;
        self.read(|jiter| {
            let key = if is_first {
                jiter.known_object()
            } else {
                jiter.next_key()
            };
            Ok(key?.map(|key| Text::within(text, key).into_cow()))
        })
    }

    #[inline]
    pub fn finish(&mut self) -> Read<()> {
        if self.rest().is_empty() {
            Ok(())
        } else {
            self.read(Jiter::finish)
        }
    }
}

fn has_exponent(digits: &str) -> bool {
    digits
        .trim_end_matches(|char: char| char.is_ascii_digit())
        .ends_with(['e', 'E', '+'])
}

impl Drop for Lexer<'_> {
    #[inline]
    fn drop(&mut self) {
        let mut buffer = self.take_buffer();
        buffer.clear();
        self.copy.clear();
        spare::give_back(
            &SPARE,
            buffer.capacity(),
            (buffer, std::mem::take(&mut self.copy)),
        );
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

/// `a == b`, without the call to `memcmp` that would cost more than comparing a short key does.
#[inline(always)]
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..=7 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            2..=3 => ends::<2>(a, b),
            _ => a == b,
        }
}
