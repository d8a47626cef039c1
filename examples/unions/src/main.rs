//! Tagged enums, and trait objects.

use gen_jsonschema_runtime::{Error, JsonSchema, interface};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Source {
    /// A person did it.
    User { name: String },
    /// A schedule did it.
    Timer,
}

trait Event {
    fn summary(&self) -> String;
}

interface!(Event, tag = "!kind", { "created" => Created, "deleted" => Deleted });

/// A file appeared.
#[derive(Deserialize)]
struct Created {
    path: String,
}

/// Files went away.
#[derive(Deserialize)]
struct Deleted {
    count: u32,
}

impl Event for Created {
    fn summary(&self) -> String {
        format!("created {}", self.path)
    }
}

impl Event for Deleted {
    fn summary(&self) -> String {
        format!("deleted {} files", self.count)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Log {
    source: Source,
    events: Vec<Box<dyn Event>>,
}

fn main() -> Result<(), Error> {
    println!("{:#}", Log::schema());
    let log = Log::from_json(
        r#"{"source": {"type": "timer"}, "events": [{"!kind": "deleted", "count": 2}]}"#,
    )?;
    log.events
        .iter()
        .for_each(|event| println!("{:?} {}", log.source, event.summary()));
    Ok(())
}

#[test]
fn a_failing_element_has_its_index() {
    let json = r#"{"source": {"type": "timer"}, "events": [{"!kind": "created", "path": "a"}, {"!kind": "deleted"}]}"#;
    assert_eq!(
        Log::validate_json(json).unwrap_err().to_string(),
        r#"/events/1: missing required property "count" (an integer)"#
    );
}
