//! Closed sets of strings and integers.

use gen_jsonschema_runtime::{Error, JsonSchema};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sentiment {
    /// The writer is pleased.
    Positive,
    /// The writer is not.
    Negative,
    Mixed,
}

#[derive(Debug, PartialEq, serde_repr::Deserialize_repr)]
#[repr(u8)]
enum Priority {
    Low = 1,
    High = 5,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[jsonschema(nested, enum_consts)]
struct Status(u16);

impl Status {
    /// All is well.
    const OK: Self = Self(200);
    /// There is no such page.
    const NOT_FOUND: Self = Self(404);
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Triage {
    sentiment: Sentiment,
    priority: Priority,
    status: Status,
}

fn main() -> Result<(), Error> {
    println!("{:#}", Triage::schema());
    let triage = Triage::from_json(r#"{"sentiment": "mixed", "priority": 5, "status": 404}"#)?;
    println!(
        "{triage:?}; fine: {}; missing: {}",
        triage.status == Status::OK,
        triage.status == Status::NOT_FOUND
    );
    Ok(())
}

#[test]
fn other_values_are_refused_with_the_choices() {
    let error =
        Triage::from_json(r#"{"sentiment": "mixed", "priority": 2, "status": 500}"#).unwrap_err();
    assert_eq!(
        error.to_string(),
        "/priority: 2 is not one of 1, 5\n/status: 500 is not one of 200, 404"
    );
}
