//! JSON numbers, compared exactly and by value: `7.0` is the integer 7, and 19.99 is a multiple of 0.01.

use serde_json::Value;
use std::cmp::Ordering;
use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Number<'a> {
    Int(i128),
    /// It stands for the shortest decimal that reads as this float.
    Float(f64),
    /// The text of a number that is too long to be one of the others.
    Digits(&'a str),
}

/// Whether some crate has turned on serde_json's `arbitrary_precision`, under which a `Value` keeps a number's text.
#[inline]
pub(crate) fn has_arbitrary_precision() -> bool {
    serde_json::Number::from_u128(u128::MAX).is_some()
}

impl Number<'_> {
    pub fn of(number: &serde_json::Number) -> Number<'static> {
        match number.as_i128() {
            Some(int) => Number::Int(int),
            None => Number::Float(number.as_f64().unwrap_or(f64::MAX)),
        }
    }

    pub fn to_value(self) -> Value {
        let number = match self {
            Number::Int(int) => serde_json::Number::from_i128(int)
                .or_else(|| serde_json::Number::from_f64(int as f64)),
            Number::Float(float) => serde_json::Number::from_f64(float),
            Number::Digits(digits) => digits.parse().ok(),
        };
        number.map_or(Value::Null, Value::Number)
    }

    /// Rounding keeps order, so two numbers whose nearest floats differ compare as those do.
    #[inline]
    fn nearest_float(self) -> f64 {
        match self {
            Number::Int(int) => i64::try_from(int).map_or_else(|_| int as f64, |int| int as f64),
            Number::Float(float) => float,
            Number::Digits(digits) => digits.parse().unwrap_or(f64::NAN),
        }
    }

    #[inline]
    pub fn is_whole(self) -> bool {
        let is_whole =
            |float: f64| float.abs() >= 4_503_599_627_370_496.0 || float as i64 as f64 == float;
        match self {
            Number::Int(_) => true,
            Number::Float(float) => is_whole(float),
            Number::Digits(_) => is_whole(self.nearest_float()) && Decimal::of(self).exponent >= 0,
        }
    }

    /// The number written as an integer, if it is whole.
    pub fn whole_digits(self) -> Option<String> {
        let Decimal {
            is_negative,
            digits,
            exponent,
        } = Decimal::of(self);
        let zeros = usize::try_from(exponent)
            .ok()
            .filter(|zeros| *zeros < 400)?;
        let sign = if is_negative { "-" } else { "" };
        let zeros = if digits.is_empty() { 1 } else { zeros };
        Some(format!("{sign}{digits}{}", "0".repeat(zeros)))
    }

    /// A text that equal numbers share.
    pub fn canonical(self) -> String {
        self.whole_digits().unwrap_or_else(|| {
            let Decimal {
                is_negative,
                digits,
                exponent,
            } = Decimal::of(self);
            format!("{}{digits}e{exponent}", if is_negative { "-" } else { "" })
        })
    }

    pub fn is_multiple_of(self, factor: Number) -> bool {
        if let (Number::Int(int), Number::Int(factor)) = (self, factor) {
            return int.checked_rem(factor) == Some(0);
        }
        let (number, factor) = (Decimal::of(self), Decimal::of(factor));
        let Ok(divisor @ 1..) = factor.digits.parse::<u64>() else {
            return false;
        };
        // The digits end in no zero, so a number with a finer last digit than the factor's is no multiple.
        let Ok(zeros) = usize::try_from(number.exponent - factor.exponent) else {
            return number.digits.is_empty();
        };
        // A divisor of 64 bits holds at most 64 twos or fives, so further zeros change nothing.
        let digits = number
            .digits
            .bytes()
            .chain(std::iter::repeat_n(b'0', zeros.min(64)));
        digits.fold(0, |rest, digit| {
            (rest * 10 + u128::from(digit - b'0')) % u128::from(divisor)
        }) == 0
    }

    #[inline]
    pub fn compare(self, other: Number) -> Ordering {
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => a.cmp(&b),
            _ => match self.nearest_float().partial_cmp(&other.nearest_float()) {
                Some(Ordering::Equal) if self.is_short() && other.is_short() => Ordering::Equal,
                Some(Ordering::Equal) | None => Decimal::of(self).compare(&Decimal::of(other)),
                Some(order) => order,
            },
        }
    }

    /// Whether no other short number has the same nearest float.
    fn is_short(self) -> bool {
        match self {
            Number::Int(int) => int.unsigned_abs() < 1 << 53,
            Number::Float(_) => true,
            Number::Digits(_) => false,
        }
    }
}

impl PartialEq for Number<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.compare(*other).is_eq()
    }
}

impl Display for Number<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Number::Int(int) => int.fmt(f),
            Number::Float(float) => Value::from(*float).fmt(f),
            Number::Digits(digits) => f.write_str(digits),
        }
    }
}

/// `digits` times ten to the `exponent`. The digits neither start nor end with a zero, so zero has none.
#[derive(Default)]
struct Decimal {
    is_negative: bool,
    digits: String,
    exponent: i128,
}

impl Decimal {
    fn of(number: Number) -> Self {
        let text = number.to_string();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{}{fraction}", whole.trim_start_matches('-'));
        let digits = all.trim_matches('0');
        if digits.is_empty() {
            return Decimal::default();
        }
        // The lexer refuses numbers that overflow a float, so an exponent this long is negative.
        let exponent = exponent.parse().unwrap_or(i64::MIN);
        let zeros = all.len() - all.trim_end_matches('0').len();
        Decimal {
            is_negative: whole.starts_with('-'),
            digits: digits.to_owned(),
            exponent: i128::from(exponent) + zeros as i128 - fraction.len() as i128,
        }
    }

    fn compare(&self, other: &Decimal) -> Ordering {
        match (self.is_negative, other.is_negative) {
            (false, false) => self.magnitude().cmp(&other.magnitude()),
            (true, true) => other.magnitude().cmp(&self.magnitude()),
            (is_negative, is_other_negative) => is_other_negative.cmp(&is_negative),
        }
    }

    /// A key that sorts as absolute values do.
    fn magnitude(&self) -> (bool, i128, &str) {
        (
            !self.digits.is_empty(),
            self.exponent + self.digits.len() as i128,
            &self.digits,
        )
    }
}
