//! Structured output through rig, which asks for a schemars schema. A mock plays the model.

use gen_jsonschema_runtime::{Checked, Dialect, JsonSchema};
use rig_core::completion::CompletionRequest;
use rig_core::test_utils::MockCompletionModel;
use serde::Deserialize;
use std::error::Error;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Trip {
    city: String,
    #[serde(default)]
    nights: u8,
}

/// rig's strict pass makes every property required. In this dialect they already are, and null stands for absence.
type Strict<T> = Checked<T, { Dialect::OpenAi as u8 }>;

async fn extract(model: &MockCompletionModel, text: &str) -> Result<Trip, Box<dyn Error>> {
    let request = CompletionRequest::new(text).output_schema(schemars::schema_for!(Strict<Trip>));
    let reply = model.call(request).await?;
    Ok(Trip::from_reply(Dialect::OpenAi, reply.text())?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let model = MockCompletionModel::text(r#"{"city": "Oslo", "nights": 2}"#);
    let Trip { city, nights } = extract(&model, "Two nights in Oslo.").await?;
    println!("{city}, {nights} nights");
    Ok(())
}

#[tokio::test]
async fn the_model_is_sent_the_dialect_and_may_leave_a_value_out() {
    let model = MockCompletionModel::text(r#"{"city": "Oslo", "nights": null}"#);
    assert_eq!(extract(&model, "A day in Oslo.").await.unwrap().nights, 0);
    let sent = model.requests()[0]
        .output_schema
        .clone()
        .unwrap()
        .to_value();
    assert_eq!(
        sent["properties"],
        Trip::schema_for(Dialect::OpenAi).unwrap().to_value()["properties"]
    );
}
