//! JSON numbers, compared by value: `7.0` is the integer 7.

use std::cmp::Ordering;
use std::fmt::{self, Display};

/// From here on, a float read from text may differ from the integer that the text spells.
pub(crate) const INEXACT: f64 = 1e15;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn of(number: &serde_json::Number) -> Self {
        number.as_i128().map_or_else(
            || Number::Float(number.as_f64().unwrap_or(f64::MAX)),
            Number::Int,
        )
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Number::Int(int) => int as f64,
            Number::Float(float) => float,
        }
    }

    #[inline]
    pub fn is_whole(self) -> bool {
        match self {
            Number::Int(_) => true,
            Number::Float(float) => {
                float.abs() >= 4_503_599_627_370_496.0 || float as i64 as f64 == float
            }
        }
    }

    /// The same number as an `Int` wherever it can be one, so that equal numbers look alike.
    pub fn canonical(self) -> Self {
        match self {
            Number::Float(float) if self.is_whole() && float.abs() < 1e38 => {
                Number::Int(float as i128)
            }
            _ => self,
        }
    }

    pub fn is_multiple_of(self, factor: Number) -> bool {
        match (self, factor) {
            (Number::Int(int), Number::Int(factor)) => int.checked_rem(factor) == Some(0),
            _ => (self.as_f64() / factor.as_f64()).fract() == 0.0,
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.canonical().partial_cmp(&other.canonical()) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => Some(a.cmp(b)),
            _ => self.as_f64().partial_cmp(&other.as_f64()),
        }
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Int(int) => int.fmt(f),
            Number::Float(float) => serde_json::Value::from(*float).fmt(f),
        }
    }
}

/// The plain digits of a large number written as `1.5e18`, if it is whole and could fit 128 bits.
pub(crate) fn whole_digits(text: &str) -> Option<String> {
    let (sign, text) = text
        .strip_prefix('-')
        .map_or(("", text), |rest| ("-", rest));
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    let zeros =
        exponent.parse::<i32>().ok()? as i64 + whole.len() as i64 - significant.len() as i64;
    let zeros = usize::try_from(zeros).ok().filter(|zeros| *zeros < 40)?;
    Some(format!(
        "{sign}{}{}",
        significant.trim_start_matches('0'),
        "0".repeat(zeros)
    ))
}
