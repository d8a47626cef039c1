//! The names of serde_with's adapters.

#[derive(Clone, Copy)]
pub enum Adapter {
    Base64,
    BoolFromInt,
    Bytes,
    DefaultOnError,
    DefaultOnNull,
    DisplayFromStr,
    FromInto,
    Hex,
    IfIsHumanReadable,
    JsonString,
    Map,
    NoneAsEmptyString,
    OneOrMany,
    PickFirst,
    Seq,
    StringWithSeparator,
    Time(TimeAdapter),
    TryFromInto,
    VecSkipError,
}

/// `DurationMilliSecondsWithFrac` and its kin.
#[derive(Clone, Copy)]
pub struct TimeAdapter {
    pub is_timestamp: bool,
    pub unit: &'static str,
    pub has_fractions: bool,
}

impl Adapter {
    /// `path` is what follows `serde_with::`.
    pub fn named(path: &str) -> Option<Self> {
        Some(match path {
            "base64::Base64" => Adapter::Base64,
            "BoolFromInt" => Adapter::BoolFromInt,
            "Bytes" | "BytesOrString" => Adapter::Bytes,
            "DefaultOnError" => Adapter::DefaultOnError,
            "DefaultOnNull" => Adapter::DefaultOnNull,
            "DisplayFromStr" => Adapter::DisplayFromStr,
            "FromInto" | "FromIntoRef" => Adapter::FromInto,
            "hex::Hex" => Adapter::Hex,
            "IfIsHumanReadable" => Adapter::IfIsHumanReadable,
            "json::JsonString" => Adapter::JsonString,
            "Map" | "MapPreventDuplicates" => Adapter::Map,
            "NoneAsEmptyString" => Adapter::NoneAsEmptyString,
            "OneOrMany" => Adapter::OneOrMany,
            "PickFirst" => Adapter::PickFirst,
            "Seq" => Adapter::Seq,
            "StringWithSeparator" => Adapter::StringWithSeparator,
            "TryFromInto" | "TryFromIntoRef" => Adapter::TryFromInto,
            "VecSkipError" => Adapter::VecSkipError,
            name => Adapter::Time(TimeAdapter::named(name)?),
        })
    }
}

impl TimeAdapter {
    fn named(name: &str) -> Option<Self> {
        let rest = name
            .strip_prefix("Duration")
            .or(name.strip_prefix("Timestamp"))?;
        let unit = match rest.trim_end_matches("WithFrac") {
            "Seconds" => "second",
            "MilliSeconds" => "millisecond",
            "MicroSeconds" => "microsecond",
            "NanoSeconds" => "nanosecond",
            _ => return None,
        };
        Some(TimeAdapter {
            is_timestamp: name.starts_with('T'),
            unit,
            has_fractions: rest.ends_with("WithFrac"),
        })
    }
}

/// Whether a glob import brings the type or the module at `path`.
pub fn exists(path: &str) -> bool {
    Adapter::named(path).is_some()
        || ["As", "Same", "base64", "hex", "json", "rust"].contains(&path)
}
