//! Extracts contacts from a text through any OpenAI-compatible server, and shows each as soon as it is finished.
//!
//! `cargo run -p local-model -- http://localhost:8080/v1 MODEL "Ada, 36, lives in London."`

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use futures_util::StreamExt;
use gen_jsonschema_runtime::{Api, Dialect, JsonSchema, Tool};
use serde::Deserialize;
use serde_json::json;
use std::error::Error;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, Deserialize, JsonSchema)]
struct Contacts {
    people: Vec<Contact>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Contact {
    name: String,
    /// In years.
    age: u8,
    city: Option<String>,
}

async fn extract(
    client: &Client<OpenAIConfig>,
    model: &str,
    text: &str,
    mut show: impl FnMut(Contact),
) -> Result<Contacts, Box<dyn Error>> {
    // A grammar engine never shows the schema to the model, so the prompt must.
    let shape = Contacts::schema_for(Dialect::Local)?.prompt();
    let format = Tool::of::<Contacts>("contacts").response_format(Api::Local)?;
    let prompt = format!("{text}\n\nList the people as JSON of this shape:\n{shape}");
    let mut messages = vec![json!({ "role": "user", "content": prompt })];
    for _ in 0..3 {
        let request = json!({ "model": model, "messages": messages, "response_format": format, "stream": true });
        let mut chunks = client
            .chat()
            .create_stream(serde_json::from_value(request)?)
            .await?;
        let (mut stream, mut reply) = (Contacts::reply_stream(Dialect::Local)?, String::new());
        let mut violation = None;
        while let Some(chunk) = chunks.next().await {
            let delta = chunk?
                .choices
                .pop()
                .and_then(|choice| choice.delta.content)
                .unwrap_or_default();
            reply += &delta;
            if let Err(error) = stream.push(delta) {
                // Leaving the loop drops the request, which saves the rest of its tokens.
                violation = Some(error);
                break;
            }
            for contact in stream.take_items::<Contact>("/people")? {
                show(contact);
            }
        }
        match violation.map_or_else(|| stream.finish(), Err) {
            Ok(contacts) => return Ok(contacts),
            Err(error) => messages.extend([
                json!({ "role": "assistant", "content": reply }),
                json!({ "role": "user", "content": format!("Correct your reply:\n{error}") }),
            ]),
        }
    }
    Err("the model gave no valid reply".into())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, url, model, text] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a URL, a model and a text".into());
    };
    let client = Client::with_config(OpenAIConfig::new().with_api_base(url));
    let contacts = extract(&client, model, text, |contact| println!("{contact:?}")).await?;
    println!("{} in all", contacts.people.len());
    Ok(())
}

#[cfg(test)]
mod tests;
