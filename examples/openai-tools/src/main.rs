//! A tool-calling loop on async-openai. Run it with a model's name and a question; it reads `OPENAI_API_KEY` and
//! `OPENAI_BASE_URL`. For https, add `--features async-openai/rustls`.

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::types::chat::{
    ChatCompletionMessageToolCalls, ChatCompletionRequestAssistantMessage,
    ChatCompletionRequestMessage, ChatCompletionRequestToolMessage,
    ChatCompletionRequestUserMessage, CreateChatCompletionRequest,
};
use gen_jsonschema_runtime::{Api, Dialect, JsonSchema, ToolSet};
use serde::Deserialize;
use std::error::Error;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[jsonschema(tools)]
enum Call {
    /// Repeats a text.
    Repeat {
        text: String,
        #[jsonschema(maximum = 10)]
        count: u8,
        /// What goes between the copies.
        between: Option<String>,
    },
    /// Counts the characters of a text.
    Length { text: String },
}

fn run_tool(name: &str, arguments: &str) -> String {
    match Call::from_call(Dialect::OpenAi, name, arguments) {
        Ok(Call::Repeat {
            text,
            count,
            between,
        }) => vec![text; count.into()].join(&between.unwrap_or_default()),
        Ok(Call::Length { text }) => text.chars().count().to_string(),
        // The model reads this, and calls again.
        Err(error) => error.to_string(),
    }
}

async fn converse(
    client: &Client<OpenAIConfig>,
    model: &str,
    question: &str,
) -> Result<String, Box<dyn Error>> {
    let mut request = CreateChatCompletionRequest {
        model: model.to_owned(),
        messages: vec![ChatCompletionRequestUserMessage::from(question).into()],
        tools: serde_json::from_value(Call::definitions(Api::OpenAiChat)?.into())?,
        ..Default::default()
    };
    for _ in 0..8 {
        let reply = client
            .chat()
            .create(request.clone())
            .await?
            .choices
            .pop()
            .ok_or("no reply")?
            .message;
        let Some(calls) = reply.tool_calls else {
            return Ok(reply.content.unwrap_or_default());
        };
        request.messages.push(
            ChatCompletionRequestAssistantMessage {
                tool_calls: Some(calls.clone()),
                ..Default::default()
            }
            .into(),
        );
        for call in calls {
            let ChatCompletionMessageToolCalls::Function(call) = call else {
                continue;
            };
            let content = run_tool(&call.function.name, &call.function.arguments).into();
            request.messages.push(ChatCompletionRequestMessage::Tool(
                ChatCompletionRequestToolMessage {
                    content,
                    tool_call_id: call.id,
                },
            ));
        }
    }
    Err("the model keeps calling tools".into())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, question] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a model and a question".into());
    };
    println!("{}", converse(&Client::new(), model, question).await?);
    Ok(())
}

#[cfg(test)]
mod tests;
