//! Which fields may be absent, and which may be null.

use gen_jsonschema_runtime::{Error, JsonSchema, Nullable, Optional};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// A change to a ticket.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Update {
    /// Present, and not null.
    id: u32,
    /// May be absent.
    #[serde(default)]
    title: Optional<String>,
    /// May be null.
    due: Nullable<String>,
    /// May be either, and both mean `None`.
    note: Option<String>,
    /// May be absent, and is then false.
    #[serde(default)]
    notify: bool,
    /// Absent keeps the assignee, and null removes them.
    #[serde(default)]
    assignee: Optional<Nullable<String>>,
}

fn main() -> Result<(), Error> {
    println!("{:#}", Update::schema());
    println!(
        "{:#?}",
        Update::from_json(r#"{"id": 7, "due": null, "assignee": null}"#)?
    );
    Ok(())
}

#[test]
fn each_field_takes_what_its_type_says() {
    let accepts = |more: &str| Update::validate_json(format!(r#"{{"id": 7{more}}}"#)).is_ok();
    assert!(
        accepts(r#", "due": null"#) && accepts(r#", "due": null, "note": null, "assignee": null"#)
    );
    assert!(
        !accepts("")
            && !accepts(r#", "due": null, "title": null"#)
            && !accepts(r#", "due": null, "notify": null"#)
    );
}
