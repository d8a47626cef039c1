//! chrono, jiff and time.

use super::Known::{self, Fixed, InputOnly};
use super::integer_shape;
use crate::model::{Direction, Shape};
use gen_jsonschema_runtime::__private::Equality;

/// The Unix time of 9999-12-30T22:00:00Z, the last that all three crates hold.
pub const LAST_SECOND: i128 = 253_402_207_200;
/// That of 0001-01-01T00:00:00Z.
const FIRST_SECOND: i128 = -62_135_596_800;

/// Only days that exist, since `format` has no name for a date with a time but no offset.
const DATE: &str = concat!(
    "([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)",
    "|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)",
);
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?";

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub fn lookup(path: &str) -> Option<Known> {
    Some(match path {
        "chrono::DateTime" => Fixed(|_| timestamp()),
        // It refuses a tenth decimal, and the last day of the year 9999.
        "jiff::Timestamp" => Fixed(|_| timestamp().fallible()),
        "chrono::NaiveDate" | "jiff::civil::Date" => Fixed(|_| Shape::format("date")),
        "chrono::NaiveTime" | "jiff::civil::Time" => Fixed(|_| {
            Shape::pattern(TIME)
                .with_equality(Equality::Clock)
                .with_addendum("A time of day with no offset, such as 09:30:00.")
        }),
        "chrono::NaiveDateTime" | "jiff::civil::DateTime" => Fixed(|_| {
            Shape::pattern(&format!("{DATE}T{TIME}"))
                .with_equality(Equality::Clock)
                .with_addendum("A date and time with no offset, such as 2024-05-17T09:30:00.")
        }),
        "chrono::Weekday" => Fixed(|_| Shape::one_of(WEEKDAYS)),
        "chrono::Month" => Fixed(|_| Shape::one_of(MONTHS)),
        "chrono::TimeDelta" | "chrono::Duration" => Fixed(|_| {
            let most = i128::from(i64::MAX / 1000) - 1;
            Shape::tuple(vec![Shape::between(-most, most), nanoseconds()])
                .with_addendum("Seconds and nanoseconds.")
        }),

        "jiff::Zoned" | "jiff::ZonedDateTime" => Fixed(|_| {
            let shape = Shape::pattern(&format!(
                r"{DATE}T{TIME}(Z|[+-][0-9]{{2}}:[0-9]{{2}})?\[[A-Za-z0-9_/+:-]+\]"
            ));
            let example = "A date and time in a time zone (RFC 9557), such as 2024-05-17T09:30:00[Europe/Paris].";
            shape.with_addendum(example).fallible()
        }),
        "jiff::Span" => Fixed(|direction| {
            let shape = if direction == Direction::Input {
                Shape::format("duration").fallible()
            } else {
                Shape::string()
            };
            shape.with_addendum("An ISO 8601 duration, such as P1DT2H.")
        }),
        "jiff::SignedDuration" => Fixed(|_| {
            let (hours, minutes, seconds) =
                ("[0-9]{1,15}H", "[0-9]{1,9}M", r"[0-9]{1,9}(\.[0-9]{1,9})?S");
            let pattern =
                format!("-?PT({hours}({minutes})?({seconds})?|{minutes}({seconds})?|{seconds})");
            Shape::pattern(&pattern)
                .with_addendum("An ISO 8601 duration with no unit above hours, such as PT1H30M.")
        }),

        // time reads strings only with a feature, which a build script cannot see. It reads these tuples always.
        "time::Date" => InputOnly(|| with_date(&[], "Year, and day of the year.")),
        "time::Time" => InputOnly(|| {
            Shape::tuple(clock().into()).with_addendum("Hour, minute, second, nanosecond.")
        }),
        "time::PrimitiveDateTime" | "time::PlainDateTime" | "time::UtcDateTime" => {
            InputOnly(|| {
                with_date(
                    &clock(),
                    "Year, day of the year, hour, minute, second, nanosecond.",
                )
            })
        }
        "time::OffsetDateTime" => InputOnly(|| {
            let parts = "Year, day of the year, hour, minute, second, nanosecond, and the offset's hours, minutes and seconds.";
            with_date(&[&clock()[..], &offset()].concat(), parts)
        }),
        "time::UtcOffset" => {
            InputOnly(|| Shape::tuple(offset().into()).with_addendum("Hours, minutes, seconds."))
        }
        "time::Duration" | "time::SignedDuration" => InputOnly(|| {
            Shape::tuple(vec![
                integer_shape("i64"),
                Shape::between(-999_999_999, 999_999_999),
            ])
            .with_addendum("Seconds and nanoseconds.")
        }),
        "time::Weekday" => {
            InputOnly(|| Shape::between(1, 7).with_addendum("The day of the week; Monday is 1."))
        }
        "time::Month" => {
            InputOnly(|| Shape::between(1, 12).with_addendum("The month; January is 1."))
        }
        _ => return None,
    })
}

/// Whether the module at `path` asks its deserializer for an `i128`.
pub fn reads_128_bits(path: &str) -> bool {
    let modules = [
        "time::serde::timestamp::milliseconds",
        "time::serde::timestamp::microseconds",
        "time::serde::timestamp::nanoseconds",
        "jiff::fmt::serde::timestamp::nanosecond",
    ];
    modules
        .iter()
        .filter_map(|module| path.strip_prefix(module))
        .any(|rest| rest.is_empty() || rest.starts_with("::"))
}

pub fn helper(path: &str, direction: Direction) -> Option<Shape> {
    let (path, is_option) = match path.rsplit_once("::")? {
        (module, "option" | "optional") => (module, true),
        (module, "required") => (module, false),
        _ => (path, false),
    };
    let prefixes = [
        "chrono::serde::ts_",
        "time::serde::timestamp::",
        "jiff::fmt::serde::timestamp::",
    ];
    let shape = match path {
        "time::serde::iso8601" if direction == Direction::Output => Shape::string()
            .with_addendum("An ISO 8601 timestamp, such as +002024-05-17T09:30:00.000000000Z."),
        // These refuse a leap second that does not end a month.
        "time::serde::rfc3339" | "time::serde::iso8601" => timestamp().fallible(),
        "time::serde::timestamp" => unix_time("second")?,
        _ => unix_time(
            prefixes
                .iter()
                .find_map(|prefix| path.strip_prefix(prefix))?
                .trim_end_matches("_i64")
                .trim_end_matches('s'),
        )?,
    };
    Some(if is_option { shape.nullable() } else { shape })
}

pub fn unix_time(unit: &str) -> Option<Shape> {
    let per_second = 1000i128.pow(
        ["second", "millisecond", "microsecond", "nanosecond"]
            .iter()
            .position(|known| *known == unit)? as u32,
    );
    let (min, max) = (FIRST_SECOND * per_second, LAST_SECOND * per_second);
    let shape = if max > i64::MAX.into() {
        integer_shape("i64")
    } else {
        Shape::between(min, max)
    };
    Some(shape.with_addendum(&format!("Unix time in {unit}s.")))
}

fn timestamp() -> Shape {
    Shape::format("date-time")
        .with_equality(Equality::Instant)
        .with_addendum("An RFC 3339 timestamp, such as 2024-05-17T09:30:00Z.")
}

pub fn nanoseconds() -> Shape {
    Shape::between(0, 999_999_999)
}

fn clock() -> [Shape; 4] {
    [
        Shape::between(0, 23),
        Shape::between(0, 59),
        Shape::between(0, 59),
        nanoseconds(),
    ]
}

fn offset() -> [Shape; 3] {
    [
        Shape::between(-23, 23),
        Shape::between(-59, 59),
        Shape::between(-59, 59),
    ]
}

/// Day 366 is offered for the years in which every fourth is a leap year.
fn with_date(rest: &[Shape], parts: &str) -> Shape {
    let leap_year = Shape {
        keywords: vec![("multipleOf", 4.into())],
        ..Shape::between(1904, 2096)
    };
    let dates = [
        [Shape::between(-9998, 9998), Shape::between(1, 365)],
        [leap_year, Shape::between(366, 366)],
    ];
    Shape::union(dates.map(|date| Shape::tuple([&date[..], rest].concat()))).with_addendum(parts)
}
