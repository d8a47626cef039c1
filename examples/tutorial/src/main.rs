use gen_jsonschema_runtime::{Api, ToolSet};
use gen_jsonschema_runtime::{Dialect, Error, JsonSchema};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// A contact from a document.
#[derive(Deserialize, JsonSchema)]
struct Contact {
    /// The full name.
    name: String,
    age: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[jsonschema(tools)]
enum Call {
    /// Counts the characters of a text.
    Length { text: String },
}

fn main() -> Result<(), Error> {
    println!("{}", Contact::schema_for(Dialect::OpenAi)?);

    let contact = Contact::from_reply(Dialect::OpenAi, r#"{"name": "Ada", "age": 36}"#)?;
    println!("{} is {:?}", contact.name, contact.age);

    let bad = r#"{"nmae": "Ada", "age": 360}"#;
    if let Err(error) = Contact::from_reply(Dialect::OpenAi, bad) {
        println!("{error}");
    }

    println!("{}", Call::definitions(Api::OpenAiChat)?[0]);
    match Call::from_call(Dialect::OpenAi, "length", r#"{"text": "Ada"}"#)? {
        Call::Length { text } => println!("{} characters", text.chars().count()),
    }
    Ok(())
}

#[test]
fn the_error_is_the_one_that_the_tutorial_shows() {
    let error = Contact::from_reply(Dialect::OpenAi, r#"{"nmae": "Ada", "age": 360}"#).err();
    let block = format!("```text\n{}\n```", error.unwrap());
    assert!(
        include_str!("../../../docs/tutorial.md").contains(&block),
        "{block}"
    );
}
