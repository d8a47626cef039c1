use super::prelude::*;
use chrono::prelude::*;
use serde_with::base64::Base64;
use serde_with::formats::CommaSeparator;
use serde_with::hex::Hex;
use serde_with::json::JsonString;
use serde_with::*;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, AtomicI16};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, SystemTime};

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Chrono {
    pub utc: DateTime<Utc>,
    pub fixed: DateTime<FixedOffset>,
    pub date: NaiveDate,
    pub time: NaiveTime,
    pub naive: NaiveDateTime,
    pub weekday: Weekday,
    pub month: Month,
    pub delta: chrono::TimeDelta,
    #[serde(with = "chrono::serde::ts_seconds")]
    pub seconds: DateTime<Utc>,
    #[serde(default, with = "chrono::serde::ts_milliseconds_option")]
    pub millis: Option<DateTime<Utc>>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Jiff {
    pub timestamp: jiff::Timestamp,
    pub date: jiff::civil::Date,
    pub time: jiff::civil::Time,
    pub civil: jiff::civil::DateTime,
    pub duration: jiff::SignedDuration,
    pub span: Fieldwise,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub seconds: jiff::Timestamp,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Fieldwise(jiff::Span);

impl PartialEq for Fieldwise {
    fn eq(&self, other: &Self) -> bool {
        self.0.fieldwise() == other.0
    }
}

/// Not marked `output`, since what these write depends on a feature of their crate.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Time {
    pub date: time::Date,
    pub time: time::Time,
    pub plain: time::PrimitiveDateTime,
    pub offset: time::OffsetDateTime,
    pub zone: time::UtcOffset,
    pub duration: time::Duration,
    pub weekday: time::Weekday,
    pub month: time::Month,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct TimeHelpers {
    #[serde(with = "time::serde::rfc3339")]
    pub text: time::OffsetDateTime,
    #[serde(with = "time::serde::rfc3339::option")]
    pub maybe: Option<time::OffsetDateTime>,
    #[serde(with = "time::serde::timestamp")]
    pub seconds: time::OffsetDateTime,
    #[serde(with = "time::serde::timestamp::milliseconds")]
    pub millis: time::OffsetDateTime,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Identifiers {
    pub id: uuid::Uuid,
    #[serde(with = "uuid::serde::simple")]
    pub simple: uuid::Uuid,
    pub link: url::Url,
    pub amount: rust_decimal::Decimal,
    #[serde(with = "rust_decimal::serde::float")]
    pub float: rust_decimal::Decimal,
    #[serde(with = "rust_decimal::serde::str_option")]
    pub text: Option<rust_decimal::Decimal>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Addresses {
    pub any: IpAddr,
    pub four: Ipv4Addr,
    pub six: Ipv6Addr,
    pub socket: SocketAddr,
}

#[serde_as]
#[skip_serializing_none]
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Adapted {
    #[serde_as(as = "DisplayFromStr")]
    pub number: i8,
    #[serde_as(as = "Option<Vec<DisplayFromStr>>")]
    pub flags: Option<Vec<bool>>,
    #[serde_as(as = "Base64")]
    pub base64: Vec<u8>,
    #[serde_as(as = "Hex")]
    pub hex: [u8; 2],
    #[serde_as(as = "DurationSeconds<u64>")]
    pub wait: Duration,
    #[serde_as(as = "TimestampSeconds<i64>")]
    pub at: SystemTime,
    #[serde_as(as = "DefaultOnNull")]
    pub or_default: u8,
    #[serde_as(as = "OneOrMany<_>")]
    pub many: Vec<u8>,
    #[serde_as(as = "PickFirst<(_, DisplayFromStr)>")]
    pub either: u16,
    #[serde_as(as = "BoolFromInt")]
    pub bit: bool,
    #[serde_as(as = "Map<_, _>")]
    pub pairs: Vec<(String, u8)>,
    #[serde_as(as = "StringWithSeparator::<CommaSeparator, String>")]
    pub words: Vec<String>,
    #[serde(with = "As::<DisplayFromStr>")]
    pub direct: u8,
}

#[serde_as]
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Converting {
    #[serde_as(as = "FromInto<(u8, u8)>")]
    pub point: [u8; 2],
    #[serde_as(as = "TryFromInto<u8>")]
    pub narrow: u32,
    #[serde_as(as = "NoneAsEmptyString")]
    pub maybe: Option<i8>,
    #[serde_as(as = "DefaultOnError")]
    pub or_default: u8,
}

/// Their strings have rules that a schema cannot state, so they are tested by example.
#[serde_as]
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Parsed {
    pub zoned: jiff::ZonedDateTime,
    #[serde_as(as = "JsonString")]
    pub quoted: Vec<u8>,
    pub port: Port,
    #[serde_as(as = "Seq<(_, _)>")]
    pub pairs: BTreeMap<String, u8>,
}

#[derive(Debug, DeserializeFromStr, SerializeDisplay)]
pub struct Port(u16);

impl std::str::FromStr for Port {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Port)
    }
}

impl std::fmt::Display for Port {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Guarded {
    pub mutex: Mutex<Vec<u8>>,
    pub lock: RwLock<Option<String>>,
    pub flag: AtomicBool,
    pub count: AtomicI16,
    pub raw: Box<serde_json::value::RawValue>,
}

impl PartialEq for Guarded {
    fn eq(&self, other: &Self) -> bool {
        serde_json::to_value(self).unwrap() == serde_json::to_value(other).unwrap()
    }
}
