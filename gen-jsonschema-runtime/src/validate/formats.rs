//! The formats that common Rust types have, checked without boon.

use crate::error::{ErrorKind, Violation, wording};
use crate::schema::IntegerRange;
use std::net::{Ipv4Addr, Ipv6Addr};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    DateTime,
    Date,
    Time,
    Uuid,
    Ipv4,
    Ipv6,
    /// An integer as Rust writes it, such as the key of a map.
    Integer(IntegerRange),
}

pub(super) const NAMED: [(&str, Format); 6] = [
    ("date-time", Format::DateTime),
    ("date", Format::Date),
    ("time", Format::Time),
    ("uuid", Format::Uuid),
    ("ipv4", Format::Ipv4),
    ("ipv6", Format::Ipv6),
];

/// The formats that boon checks. To JSON Schema, any other is only an annotation.
pub(super) const FOR_ENGINE: [&str; 14] = [
    "duration",
    "period",
    "email",
    "idn-email",
    "hostname",
    "idn-hostname",
    "uri",
    "uri-reference",
    "uri-template",
    "iri",
    "iri-reference",
    "json-pointer",
    "relative-json-pointer",
    "regex",
];

/// `Err` has the formats that are checked.
pub fn is_known_format(name: &str) -> Result<(), Vec<&'static str>> {
    let known: Vec<&str> = NAMED
        .iter()
        .map(|(name, _)| *name)
        .chain(FOR_ENGINE)
        .collect();
    if known.contains(&name) {
        Ok(())
    } else {
        Err(known)
    }
}

impl Format {
    pub fn named(wanted: &str) -> Option<Format> {
        NAMED
            .into_iter()
            .find(|(name, _)| *name == wanted)
            .map(|(_, format)| format)
    }

    pub fn admits(self, text: &str) -> bool {
        match self {
            Format::DateTime => match text.as_bytes().split_at_checked(10) {
                Some((date, [b'T' | b't', time @ ..])) => is_date(date) && is_time(time),
                _ => false,
            },
            Format::Date => is_date(text.as_bytes()),
            Format::Time => is_time(text.as_bytes()),
            Format::Uuid => {
                let fits = |(at, byte): (usize, u8)| {
                    if matches!(at, 8 | 13 | 18 | 23) {
                        byte == b'-'
                    } else {
                        byte.is_ascii_hexdigit()
                    }
                };
                text.len() == 36 && text.bytes().enumerate().all(fits)
            }
            Format::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Format::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Format::Integer(range) => match text.as_bytes() {
                [b'0'] | [b'1'..=b'9', ..] => text
                    .parse()
                    .is_ok_and(|int| (range.min.max(0).unsigned_abs()..=range.max).contains(&int)),
                [b'-', b'1'..=b'9', ..] => text.parse::<i128>().is_ok_and(|int| int >= range.min),
                _ => false,
            },
        }
    }

    pub fn violation(self, found: String) -> Violation {
        if let Format::Integer(IntegerRange { min, max }) = self {
            return Violation::new(
                ErrorKind::Pattern,
                format!("a string that holds an integer from {min} to {max}"),
                found,
            );
        }
        let name = NAMED
            .into_iter()
            .find(|(_, format)| *format == self)
            .map_or("", |(name, _)| name);
        wording::wrong_format(name, found)
    }
}

/// The value of some ASCII digits.
fn number<const N: usize>(digits: [u8; N]) -> Option<i32> {
    digits.iter().try_fold(0, |number, digit| {
        digit
            .is_ascii_digit()
            .then(|| number * 10 + i32::from(digit - b'0'))
    })
}

/// `full-date` of RFC 3339.
fn is_date(text: &[u8]) -> bool {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else {
        return false;
    };
    let (Some(year), Some(month @ 1..=12), Some(day)) =
        (number([y1, y2, y3, y4]), number([m1, m2]), number([d1, d2]))
    else {
        return false;
    };
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=days).contains(&day)
}

/// `full-time` of RFC 3339.
fn is_time(text: &[u8]) -> bool {
    let &[h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = text else {
        return false;
    };
    let offset = match rest {
        [b'.', b'0'..=b'9', more @ ..] => {
            &more[more.iter().take_while(|byte| byte.is_ascii_digit()).count()..]
        }
        _ => rest,
    };
    let offset = match *offset {
        [b'Z' | b'z'] => Some(0),
        [b'+', h1, h2, b':', m1, m2] => minutes([h1, h2], [m1, m2]),
        [b'-', h1, h2, b':', m1, m2] => minutes([h1, h2], [m1, m2]).map(|minutes| -minutes),
        _ => None,
    };
    match (minutes([h1, h2], [m1, m2]), number([s1, s2]), offset) {
        (Some(_), Some(..60), Some(_)) => true,
        // A leap second ends a day in UTC.
        (Some(local), Some(60), Some(offset)) => {
            (local - offset).rem_euclid(24 * 60) == 24 * 60 - 1
        }
        _ => false,
    }
}

fn minutes(hour: [u8; 2], minute: [u8; 2]) -> Option<i32> {
    match (number(hour)?, number(minute)?) {
        (hour @ ..24, minute @ ..60) => Some(hour * 60 + minute),
        _ => None,
    }
}
