//! A compiled type for each thing that serde can do, and what it takes to test their schemas.

pub mod instances;
pub mod types;

use gen_jsonschema_runtime::{Dialect, Error, JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt::Debug;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// One type of the zoo, with its name erased.
pub struct Case {
    pub name: &'static str,
    pub schema: &'static Schema,
    pub output_schema: Option<&'static Schema>,
    /// It writes its scalars in another spelling than it may have read them in.
    pub respells: bool,
    /// `from_json`, then `Serialize`.
    pub round_trip: fn(&str) -> Result<Value, Error>,
    /// Whether `from_reply` gives what `from_json` gives.
    pub reply_equals: fn(Dialect, &str, &str) -> Result<(), String>,
    /// Whether two replies give one result.
    pub replies_agree: fn(Dialect, &str, &str) -> Result<(), String>,
    pub from_reply: fn(Dialect, &str) -> Result<(), Error>,
    /// Whether plain serde_json gives what `from_json` gives.
    pub serde_agrees: fn(&str) -> Result<(), String>,
}

impl Case {
    pub fn of<T: JsonSchema + DeserializeOwned + Serialize + PartialEq + Debug>(
        name: &'static str,
    ) -> Self {
        fn same<T: PartialEq + Debug>(found: T, expected: T) -> Result<(), String> {
            if found == expected {
                Ok(())
            } else {
                Err(format!("{found:?} is not {expected:?}"))
            }
        }
        Case {
            name,
            schema: T::schema(),
            output_schema: T::__OUTPUT.map(|schema| schema()),
            respells: false,
            round_trip: |json| {
                Ok(
                    serde_json::from_str(&serde_json::to_string(&T::from_json(json)?).unwrap())
                        .unwrap(),
                )
            },
            reply_equals: |dialect, reply, json| {
                same(
                    T::from_reply(dialect, reply),
                    Ok(T::from_json(json).unwrap()),
                )
            },
            replies_agree: |dialect, one, other| {
                same(T::from_reply(dialect, one), T::from_reply(dialect, other))
            },
            from_reply: |dialect, reply| T::from_reply(dialect, reply).map(drop),
            serde_agrees: |json| {
                same(
                    T::from_json(json).unwrap(),
                    serde_json::from_str(json).map_err(|error| error.to_string())?,
                )
            },
        }
    }
}

macro_rules! cases {
    ($($module:ident: $($name:ident)*;)*) => {
        vec![$($(Case::of::<types::$module::$name>(stringify!($name)),)*)*]
    };
}

pub fn cases() -> Vec<Case> {
    let mut cases = cases! {
        structs: Scalars Wide Optionality ThreeStates Renamed Keywords Ping Unit Newtype Pair Containers Maps Standard Tagged Limited Priced;
        enums: Color Quoted Level Status External Internal Adjacent Untagged Partly Nested Holder Cousins TextOrLevel;
        flattening: Flat MaybePaged WithEnum WithExternal WithMap WithKeyed Deep;
        generics: Pages;
        conversions: Converted Remote Helped Given;
        recursion: Tree Expr Even Chain Shared;
        interfaces: Log Latest;
    };
    let respelt = cases! {
        structs: Floats Unordered;
        conversions: Split;
        known: Chrono Jiff Time TimeHelpers Identifiers Addresses Adapted Converting Guarded;
    };
    cases.extend(respelt.into_iter().map(|case| Case {
        respells: true,
        ..case
    }));
    cases
}

/// boon, as an independent judge, with formats asserted.
pub fn judge(schema: &Value) -> impl Fn(&Value) -> bool + use<> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("mem:///zoo", schema.clone()).unwrap();
    // Compiling checks the schema against the 2020-12 meta-schema.
    let index = compiler
        .compile("mem:///zoo", &mut schemas)
        .unwrap_or_else(|error| panic!("{error:#} in {schema}"));
    move |value| schemas.validate(value, index).is_ok()
}
