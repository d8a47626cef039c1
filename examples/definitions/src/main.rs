//! Shared definitions, recursion, and a hand-written definition.

use gen_jsonschema_runtime::{Dialect, Error, JsonSchema};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// Stated once in `$defs`, however often it is used.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[jsonschema(nested, as_ref)]
struct Address {
    street: String,
    city: String,
}

/// Recursive, so it is in `$defs` without being asked.
#[derive(Debug, PartialEq, Deserialize)]
struct Item {
    #[serde(default)]
    parts: Vec<Item>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Order {
    /// Where it goes.
    shipping: Address,
    billing: Option<Address>,
    item: Item,
    #[jsonschema(ref = "Money")]
    total: String,
}

fn main() -> Result<(), Error> {
    println!("{:#}", Order::schema());
    for &dialect in Dialect::ALL {
        println!(
            "{}",
            Order::schema_for(dialect)
                .map_or_else(|error| error.to_string(), |_| format!("fits {dialect}"))
        );
    }
    Ok(())
}

#[test]
fn definitions_are_enforced() {
    let order = |total| {
        format!(
            r#"{{"shipping": {{"street": "a", "city": "b"}}, "item": {{"parts": [{{}}]}}, "total": "{total}"}}"#
        )
    };
    assert_eq!(
        Order::from_json(order("12.50 EUR"))
            .unwrap()
            .item
            .parts
            .len(),
        1
    );
    assert_eq!(
        Order::from_json(order("a lot")).unwrap_err().violations()[0].path(),
        "/total"
    );
}
