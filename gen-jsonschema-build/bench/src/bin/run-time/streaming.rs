//! A reply that is fed 4 bytes at a time, with a snapshot after each chunk.

use crate::race;
use crate::shapes::{ToolCall, tool_call};
use gen_jsonschema_runtime::Dialect::Mcp;
use gen_jsonschema_runtime::JsonSchema;
use jiter::{JsonValue, PartialMode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;

pub fn report() {
    println!(
        "\n| µs | streamed | `from_reply` | ratio | jiter on each prefix |\n|---|--:|--:|--:|--:|"
    );
    for bytes in [100_000, 1_000_000] {
        let calls = (0..bytes / tool_call(0).to_string().len()).map(tool_call);
        row::<Vec<ToolCall>>("records", calls.collect());
        row::<String>("one string", "word ".repeat(bytes / 5).into());
    }
}

fn row<T: JsonSchema + DeserializeOwned>(name: &str, value: Value) {
    let reply = json!({ "value": value }).to_string();
    let stream = || {
        let mut stream = T::reply_stream(Mcp).unwrap();
        for chunk in reply.as_bytes().chunks(4) {
            stream.push(chunk).unwrap();
            black_box(stream.partial());
        }
        assert!(stream.is_complete(""));
        black_box(stream.finish().unwrap());
    };
    let [streamed, whole] = race([&stream, &|| {
        drop(black_box(T::from_reply(Mcp, &reply).unwrap()))
    }]);
    // Its time grows with the square of the text, so it is run once, and only on the smaller one.
    let jiter = if reply.len() < 200_000 {
        format!("{:.0}", on_each_prefix(reply.as_bytes()))
    } else {
        String::new()
    };
    println!(
        "| {name}, {} KB | {streamed:.0} | {whole:.0} | {:.1} | {jiter} |",
        reply.len() / 1000,
        streamed / whole
    );
}

fn on_each_prefix(reply: &[u8]) -> f64 {
    let start = Instant::now();
    for end in (4..reply.len()).step_by(4) {
        black_box(
            JsonValue::parse_with_config(&reply[..end], false, PartialMode::TrailingStrings).ok(),
        );
    }
    start.elapsed().as_secs_f64() * 1e6
}
