//! A serde deserializer that lets through only what the tables accept.
//!
//! It has no words for a violation. When it fails, the judge reads the JSON again, and only if the judge finds nothing
//! is the error the Rust type's own.
//!
//! Each generic function here is compiled again for each of the user's types, and again after each edit to one of
//! them. So they are few and thin, and use `match` where a method of `Result` would be one more function to compile.

/// `?` without the calls of `Try` and `From`, which would be compiled for each type too.
macro_rules! tri {
    ($outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

mod access;
mod deserializer;
mod key;
mod slot;

pub(crate) use slot::{Slot, filled};

use super::{ANY, Judge, Rule, Tables};
use crate::error::{Error, ErrorKind, Violation, wording};
use crate::json::{Cursor, Findings, Head, Kind, Mark, Number, Read, Text, Types};
use serde::de::{self, Error as _, Unexpected};

type Outcome<T> = Result<T, serde_json::Error>;

/// What null means for a property that is optional, and cannot be null.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nulls {
    AreRefused,
    /// A dialect has it sent for absence. That can make a branch of a union fit which otherwise would not, so a union
    /// that takes more than a glance is refused, and left to the caller.
    AreAbsence,
}

/// Why decoding stopped.
pub(crate) enum Failure {
    /// The JSON breaks a rule or is malformed. The judge has the words.
    Refused,
    /// The Rust type refused a value that broke no rule. The rest of the JSON has not been checked.
    ByType(Findings),
}

impl Tables {
    /// Validates, and decodes into `slot`.
    pub fn decode(&self, cursor: Cursor, slot: &mut dyn Slot) -> Result<(), Error> {
        let mut reader = Reader::new(self, cursor, Nulls::AreRefused);
        reader.read(slot).map_err(|failure| reader.explain(failure))
    }

    /// [`decode`](Self::decode), for a caller that has more to try, or knows the paths better.
    pub fn try_decode(
        &self,
        cursor: Cursor,
        nulls: Nulls,
        slot: &mut dyn Slot,
    ) -> Result<(), Failure> {
        Reader::new(self, cursor, nulls).read(slot)
    }
}

pub(crate) struct Reader<'a, 't> {
    judge: Judge<'a, 't>,
    start: Mark,
    nulls: Nulls,
    /// The rule for the next value.
    rule: &'t Rule,
    /// The last value that was begun has been read to its end. A `Deserialize` impl that swallows an error leaves this unset.
    is_whole: bool,
    /// It stays set, since a `Deserialize` impl may swallow the error.
    is_refused: bool,
    /// The position of the innermost value whose error is on its way out.
    failed_at: Option<usize>,
    /// The last value was skipped at the type's request.
    was_ignored: bool,
    /// The position of a value that the schema declares and the type ignores.
    dropped_at: Option<usize>,
}

impl<'a, 't> Reader<'a, 't> {
    #[inline]
    fn new(tables: &'t Tables, cursor: Cursor<'a>, nulls: Nulls) -> Self {
        Reader {
            start: cursor.mark(),
            judge: Judge::new(tables, cursor),
            nulls,
            rule: tables.root(),
            is_whole: false,
            is_refused: false,
            failed_at: None,
            was_ignored: false,
            dropped_at: None,
        }
    }

    #[inline]
    fn read(&mut self, slot: &mut dyn Slot) -> Result<(), Failure> {
        match slot.fill(self) {
            Ok(()) => self.finish(),
            Err(error) => Err(self.failure(&error)),
        }
    }

    #[inline]
    fn finish(&mut self) -> Result<(), Failure> {
        let end = self
            .catch_up(self.start, self.judge.tables.root())
            .and_then(|()| {
                let end = self.judge.cursor.finish();
                self.pass(end)
            });
        match end {
            Ok(()) if !self.is_refused && self.dropped_at.is_none() => Ok(()),
            _ => Err(self.failure(&serde_json::Error::custom(""))),
        }
    }

    #[cold]
    fn failure(&mut self, error: &serde_json::Error) -> Failure {
        let mut findings = Findings::default();
        if self.is_refused {
            return Failure::Refused;
        } else if let Some(position) = self.dropped_at {
            let message = "the Rust type ignores this value, though its schema declares it; the two do not match";
            findings.add(position, || {
                Violation::new(
                    ErrorKind::Dropped,
                    "a type that reads this value",
                    "one that does not",
                )
                .worded(message.to_owned())
            });
        } else {
            let message = wording::cut(&error.to_string(), 300).into_owned();
            let violation = Violation::new(
                ErrorKind::Decode,
                "a value that the Rust type accepts",
                &*message,
            )
            .worded(message);
            findings.add(self.failed_at.unwrap_or(self.start.position), || violation);
        }
        Failure::ByType(findings)
    }

    #[cold]
    fn explain(&mut self, failure: Failure) -> Error {
        let (tables, mut cursor) = (
            self.judge.tables,
            std::mem::replace(&mut self.judge.cursor, Cursor::new("")),
        );
        cursor.seek(self.start);
        let mut judge = Judge::new(tables, cursor);
        match judge.findings(tables.root()) {
            Ok(findings) => failure
                .or_before(findings)
                .locate(&mut judge.cursor, self.start),
            Err(error) => error,
        }
    }

    #[cold]
    fn refuse(&mut self) -> serde_json::Error {
        self.is_refused = true;
        serde_json::Error::custom("the JSON does not fit the schema")
    }

    #[inline(always)]
    fn require(&mut self, condition: bool) -> Outcome<()> {
        if condition {
            Ok(())
        } else {
            Err(self.refuse())
        }
    }

    #[inline(always)]
    fn pass<T>(&mut self, read: Read<T>) -> Outcome<T> {
        read.map_err(|_| self.refuse())
    }

    /// Makes sure that the value at `start` has been checked and passed, whatever its `Deserialize` impl did.
    #[inline(always)]
    fn catch_up(&mut self, start: Mark, rule: &'t Rule) -> Outcome<()> {
        if self.is_whole {
            Ok(())
        } else {
            self.read_again(start, rule)
        }
    }

    #[cold]
    fn read_again(&mut self, start: Mark, rule: &'t Rule) -> Outcome<()> {
        self.require(!self.is_refused)?;
        (self.rule, self.failed_at) = (rule, None);
        self.judge.cursor.seek(start);
        self.skip()
    }

    /// Checks the next value, and passes over it.
    fn skip(&mut self) -> Outcome<()> {
        let verdict = self.judge.accepts(self.rule);
        self.is_whole = self.pass(verdict)?;
        self.require(self.is_whole)
    }

    #[inline(always)]
    fn peek(&mut self) -> Outcome<Kind> {
        let kind = self.judge.cursor.peek();
        self.pass(kind)
    }

    /// Checks that the next value is of the kind that the type asks for.
    #[inline]
    fn expect(&mut self, kind: Kind, expected: &dyn de::Expected) -> Outcome<()> {
        if self.peek()? == kind {
            Ok(())
        } else {
            Err(self.mismatch(expected))
        }
    }

    #[cold]
    fn mismatch(&mut self, expected: &dyn de::Expected) -> serde_json::Error {
        let start = self.judge.cursor.mark();
        let head = self.judge.cursor.head();
        let (Ok(head), Ok(())) = (head, self.read_again(start, self.rule)) else {
            return self.refuse();
        };
        let shown = head.shown();
        serde_json::Error::invalid_type(Unexpected::Other(&shown), expected)
    }

    #[inline]
    fn admit(&mut self, is_free: bool, scalar: &Head) -> Outcome<()> {
        self.is_whole = true;
        self.require(is_free || self.judge.tables.accepts_scalar(self.rule, scalar))
    }

    /// Passes the next value if it is null, and tells whether it was.
    #[inline]
    fn takes_null(&mut self) -> Outcome<bool> {
        let is_null = self.peek()? == Kind::Null;
        if is_null {
            self.null()?;
        }
        Ok(is_null)
    }

    #[inline]
    fn null(&mut self) -> Outcome<()> {
        let read = self.judge.cursor.null();
        self.pass(read)?;
        self.admit(self.rule.free.has(Types::NULL), &Head::Null)
    }

    #[inline]
    fn bool(&mut self) -> Outcome<bool> {
        let read = self.judge.cursor.bool();
        let bool = self.pass(read)?;
        self.admit(self.rule.free.has(Types::BOOLEAN), &Head::Bool(bool))
            .map(|()| bool)
    }

    #[inline]
    fn string(&mut self) -> Outcome<Text<'a, '_>> {
        let (rule, tables) = (self.rule, self.judge.tables);
        self.is_whole = true;
        match self.judge.cursor.string() {
            Ok(text)
                if rule.free.has(Types::STRING)
                    || tables.accepts_scalar(rule, &Head::String(text.as_str().into())) =>
            {
                Ok(text)
            }
            _ => {
                self.is_refused = true;
                Err(serde_json::Error::custom(
                    "the JSON does not fit the schema",
                ))
            }
        }
    }

    /// The next number, in the form in which serde is to have it.
    #[inline]
    fn number(&mut self, wanted: Wanted) -> Outcome<Visit> {
        let read = self.judge.cursor.number();
        self.is_whole = true;
        match self.pass(read)? {
            Number::Int(int) if self.rule.is_free_integer(int) => Ok(if int < 0 {
                Visit::I64(int as i64)
            } else {
                Visit::U64(int as u64)
            }),
            Number::Float(float) if self.rule.free.has(Types::FRACTION) => Ok(Visit::F64(float)),
            number => self.rare_number(number, wanted),
        }
    }

    fn rare_number(&mut self, number: Number, wanted: Wanted) -> Outcome<Visit> {
        let head = Head::Number(number);
        self.admit(self.rule.free.has(Types::FRACTION), &head)?;
        let is_integer = match number {
            Number::Int(_) => true,
            _ if wanted == Wanted::Float || wanted == Wanted::Single => false,
            Number::Digits(digits)
                if wanted == Wanted::Wide && !digits.contains(['.', 'e', 'E']) =>
            {
                true
            }
            _ => number.is_whole() && self.judge.tables.wants_integer(self.rule, &head),
        };
        // In a `Value`, an integer beyond 64 bits has already been rounded to a float.
        if let Number::Float(float) = number
            && is_integer
            && (float <= i64::MIN as f64 || float >= u64::MAX as f64)
        {
            return Err(serde_json::Error::custom(format_args!(
                "{number} lost its last digits when the JSON was parsed"
            )));
        }
        if is_integer && let Some(digits) = number.whole_digits() {
            let narrow = digits
                .parse()
                .map(Visit::U64)
                .or_else(|_| digits.parse().map(Visit::I64));
            let wide = || {
                digits
                    .parse()
                    .map(Visit::U128)
                    .or_else(|_| digits.parse().map(Visit::I128))
            };
            match narrow {
                Ok(visit) => return Ok(visit),
                Err(_) if wanted == Wanted::Wide => {
                    return wide().map_err(|_| serde_json::Error::custom("number out of range"));
                }
                Err(_) => {}
            }
        }
        // serde_json does not always round to the nearest float, and the bits must be those that it would give.
        match (number, wanted) {
            (Number::Digits(digits), Wanted::Any) => digits.parse().map(Visit::Number),
            (Number::Digits(digits), Wanted::Single) => {
                serde_json::from_str::<f32>(digits).map(|float| Visit::F64(float.into()))
            }
            (Number::Digits(digits), _) => serde_json::from_str(digits).map(Visit::F64),
            (Number::Float(float), _) => Ok(Visit::F64(float)),
            (Number::Int(int), _) => Ok(Visit::F64(int as f64)),
        }
    }

    /// The rule whose own demands decide about the container at the cursor.
    #[inline]
    fn deciding(&mut self, kind: Kind) -> Outcome<&'t Rule> {
        match self.rule.for_kind(kind) {
            Some(id) => Ok(&self.judge.tables[id]),
            None => self.branch(kind),
        }
    }

    fn branch(&mut self, kind: Kind) -> Outcome<&'t Rule> {
        let tables = self.judge.tables;
        let candidates = match &self.rule.union {
            Some(union) => union.candidates(&mut self.judge.cursor, kind),
            None => Ok(&[][..]),
        };
        let branch = match *self.pass(candidates)? {
            [only] if tables[only].foreign.is_none() && !tables[only].hints().is_catch_all => {
                Ok(Some(&tables[only]))
            }
            _ if self.nulls == Nulls::AreAbsence => Ok(None),
            _ => self.judge.deciding(self.rule, kind),
        };
        self.pass(branch)?.ok_or_else(|| self.refuse())
    }

    fn any_rule(&self) -> &'t Rule {
        &self.judge.tables[ANY]
    }
}

impl Failure {
    /// What the judge has found or, if that is nothing, what the type had against the JSON.
    pub fn or_before(self, mut findings: Findings) -> Findings {
        match self {
            _ if !findings.is_empty() => {}
            Failure::ByType(own) => findings = own,
            Failure::Refused => findings.add(0, || {
                Violation::new(
                    ErrorKind::Constraint,
                    "JSON that fits the schema",
                    "other JSON",
                )
            }),
        }
        findings
    }
}

/// What kind of number a type has asked for.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Any,
    Integer,
    /// An integer of 128 bits.
    Wide,
    Single,
    Float,
}

/// A number, by the visitor's method that is to have it.
enum Visit {
    U64(u64),
    I64(i64),
    F64(f64),
    U128(u128),
    I128(i128),
    /// serde_json is to present it, as it does under whichever features it has.
    Number(serde_json::Number),
}
