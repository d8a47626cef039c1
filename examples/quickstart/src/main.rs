use gen_jsonschema_runtime::{Dialect, Error, JsonSchema, Nullable, Optional};

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// A contact extracted from a document.
#[derive(Debug, serde::Deserialize, JsonSchema)]
struct Person {
    /// Full legal name.
    name: String,
    /// Omit when the source gives none.
    #[serde(default, skip_serializing_if = "Optional::is_absent")]
    email: Optional<String>,
    /// Null means no number was supplied.
    phone: Nullable<String>,
}

fn main() -> Result<(), Error> {
    println!("The schema:\n{:#}\n", Person::schema());
    let schema = Person::schema_for(Dialect::OpenAi)?;
    println!("As OpenAI wants it:\n{schema}\n");

    let good = r#"{"name": "Ada Lovelace", "email": null, "phone": null}"#;
    let Person { name, email, phone } = Person::from_reply(Dialect::OpenAi, good)?;
    println!("A good reply:\n{name}, {email:?}, {phone:?}\n");

    let bad = r#"{"name": 7.5, "e-mail": "ada@example.com", "phone": null}"#;
    if let Err(error) = Person::from_reply(Dialect::OpenAi, bad) {
        println!("A bad reply:\n{error}");
    }
    Ok(())
}

#[test]
fn null_for_an_optional_field_is_read_as_absence() {
    let person = Person::from_reply(
        Dialect::OpenAi,
        r#"{"name": "Ada", "email": null, "phone": null}"#,
    )
    .unwrap();
    assert_eq!(
        (person.email, person.phone),
        (Optional::Absent, Nullable::Null)
    );
}
