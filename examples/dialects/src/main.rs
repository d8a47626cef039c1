//! One type, as each provider is sent it.

use gen_jsonschema_runtime::{Dialect, Error, JsonSchema};
use serde::Deserialize;
use std::collections::BTreeMap;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Order {
    #[jsonschema(max_length = 40)]
    note: Option<String>,
    prices: BTreeMap<String, f64>,
}

const REPLY: &str = r#"{"note": null, "prices": [{"key": "tea", "value": 2.5}]}"#;

fn main() -> Result<(), Error> {
    for &dialect in Dialect::ALL {
        println!("{dialect}: {}\n", Order::schema_for(dialect)?);
    }
    println!("{:?}", Order::from_reply(Dialect::OpenAi, REPLY)?);
    Ok(())
}

#[test]
fn the_manual_shows_this_reply_and_what_it_decodes_to() {
    let order = Order::from_reply(Dialect::OpenAi, REPLY).unwrap();
    let page = include_str!("../../../docs/dialects.md");
    assert!(page.contains(REPLY) && page.contains(&format!("{order:?}")));
}
