//! Writes JSON that someone else has parsed onto a tape.

use super::{Fault, Head, MAX_BYTES, MAX_DEPTH, Number, Read, Tape, has_arbitrary_precision};
use crate::error::Error;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::fmt;

/// Under `arbitrary_precision`, serde_json hands over a number as a map with this key. A test pins it.
const NUMBER_AS_MAP: &str = "$serde_json::private::Number";

impl Tape {
    #[inline]
    pub fn of_value(value: &Value) -> Result<Self, Error> {
        let mut tape = Tape::new();
        tape.value(value, 0)
            .and_then(|()| tape.check_size())
            .map_err(|fault| fault.into_error(""))?;
        Ok(tape)
    }

    pub fn of_deserializer<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut tape = Tape::new();
        Recorder {
            tape: &mut tape,
            depth: 0,
        }
        .deserialize(deserializer)?;
        tape.check_size().map_err(custom::<D::Error>)?;
        Ok(tape)
    }

    fn check_size(&self) -> Read<()> {
        match self.least_bytes() {
            bytes if bytes > MAX_BYTES => Err(Fault::too_large(bytes)),
            _ => Ok(()),
        }
    }

    pub fn value(&mut self, value: &Value, depth: usize) -> Read<()> {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => {
                return Err(Fault::too_deep(MAX_DEPTH));
            }
            Value::Array(items) => {
                self.push(&Head::Array);
                for item in items {
                    self.value(item, depth + 1)?;
                }
                self.end();
            }
            Value::Object(members) => {
                self.push(&Head::Object);
                for (key, member) in members {
                    self.string(key);
                    self.value(member, depth + 1)?;
                }
                self.end();
            }
            Value::Number(number) if has_arbitrary_precision() => self.digits(number),
            scalar => self.push(&Head::of(scalar)),
        }
        Ok(())
    }
}

#[expect(clippy::boxed_local, reason = "a fault travels in a box")]
fn custom<E: de::Error>(fault: Box<Fault>) -> E {
    E::custom(fault.into_error(""))
}

struct Recorder<'t> {
    tape: &'t mut Tape,
    depth: usize,
}

impl Recorder<'_> {
    fn open<E: de::Error>(&mut self, head: &Head) -> Result<(), E> {
        if self.depth == MAX_DEPTH {
            return Err(custom(Fault::too_deep(MAX_DEPTH)));
        }
        self.tape.push(head);
        Ok(())
    }

    #[inline]
    fn inner(&mut self) -> Recorder<'_> {
        Recorder {
            tape: self.tape,
            depth: self.depth + 1,
        }
    }
}

impl<'de> DeserializeSeed<'de> for Recorder<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($($name:ident: $type:ty)?) => $head:expr,)*) => {$(
        #[inline]
        fn $method<E>(self $(, $name: $type)?) -> Result<(), E> {
            self.tape.push(&$head);
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Recorder<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars! {
        visit_unit() => Head::Null,
        visit_none() => Head::Null,
        visit_bool(bool: bool) => Head::Bool(bool),
        visit_i64(int: i64) => Head::Number(Number::Int(int.into())),
        visit_u64(int: u64) => Head::Number(Number::Int(int.into())),
        visit_i128(int: i128) => Head::Number(Number::Digits(&int.to_string())),
        visit_u128(int: u128) => Head::Number(Number::Digits(&int.to_string())),
        visit_str(text: &str) => Head::String(text.into()),
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<(), E> {
        if !float.is_finite() {
            return Err(E::invalid_value(de::Unexpected::Float(float), &self));
        }
        self.tape.number(Number::Float(float));
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<(), A::Error> {
        self.open::<A::Error>(&Head::Array)?;
        while access.next_element_seed(self.inner())?.is_some() {}
        self.tape.end();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<(), A::Error> {
        let start = self.tape.length();
        self.open::<A::Error>(&Head::Object)?;
        while let Some(is_number) = access.next_key_seed(KeyRecorder(self.tape))? {
            if is_number {
                self.tape.truncate(start);
                self.tape.digits(
                    &access
                        .next_value::<String>()?
                        .parse()
                        .map_err(de::Error::custom)?,
                );
                return Ok(());
            }
            access.next_value_seed(self.inner())?;
        }
        self.tape.end();
        Ok(())
    }
}

/// Writes a key, and tells whether it is the sign of a number.
struct KeyRecorder<'t>(&'t mut Tape);

impl<'de> DeserializeSeed<'de> for KeyRecorder<'_> {
    type Value = bool;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyRecorder<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<bool, E> {
        self.0.string(key);
        Ok(has_arbitrary_precision() && key == NUMBER_AS_MAP)
    }
}
