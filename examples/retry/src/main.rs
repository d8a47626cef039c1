//! Sends the error back, so that the model can mend its reply.

use gen_jsonschema_runtime::{Dialect, Error, ErrorKind, JsonSchema};
use serde::Deserialize;
use serde::de::DeserializeOwned;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Review {
    #[jsonschema(minimum = 1, maximum = 5)]
    stars: u8,
    summary: String,
}

/// `ask` sends a schema and a message to the model, and returns its reply.
fn extract<T: JsonSchema + DeserializeOwned>(
    dialect: Dialect,
    prompt: &str,
    mut ask: impl FnMut(&str, &str) -> String,
) -> Result<T, Error> {
    let schema = T::schema_for(dialect)?.as_str();
    let mut outcome = T::from_reply(dialect, ask(schema, prompt));
    for _ in 0..2 {
        // A truncated reply needs more tokens, not another try.
        let correction = match &outcome {
            Err(error) if error.kind() != ErrorKind::Truncated => {
                format!("Correct your reply:\n{error}")
            }
            _ => break,
        };
        outcome = T::from_reply(dialect, ask(schema, &correction));
    }
    outcome
}

/// Stands in for a model that overlooks a bound until it is told of it.
fn scripted_model(_schema: &str, message: &str) -> String {
    println!("> {message}");
    let stars = if message.contains("/stars: expected at most 5, found 9") {
        5
    } else {
        9
    };
    format!(r#"{{"stars": {stars}, "summary": "Superb."}}"#)
}

fn main() -> Result<(), Error> {
    println!(
        "{:?}",
        extract::<Review>(Dialect::Anthropic, "Rate the film.", scripted_model)?
    );
    Ok(())
}

#[test]
fn the_second_reply_is_accepted() {
    assert_eq!(
        extract(Dialect::Anthropic, "Rate it.", scripted_model),
        Ok(Review {
            stars: 5,
            summary: "Superb.".into()
        })
    );
}
