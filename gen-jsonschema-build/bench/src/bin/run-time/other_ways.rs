//! The other ways to read JSON, each against plain serde on the same data.

use crate::race;
use crate::shapes::{ToolCall, Tools, Tuples, tool_call};
use gen_jsonschema_runtime::Dialect::OpenAi;
use gen_jsonschema_runtime::{Checked, JsonSchema, ToolSet};
use serde::Deserialize;
use serde_json::{Value, from_str, json};
use std::hint::black_box;

pub fn report() {
    println!("\n| µs | ours | serde | ratio |\n|---|--:|--:|--:|");
    let value = tool_call(0);
    let (text, sent) = (&value.to_string(), ToolCall::schema_for(OpenAi).unwrap());
    let fenced = format!("```json\n{text}\n```");
    let serde = || from_str::<ToolCall>(text).unwrap();
    row(
        "`from_value`",
        || ToolCall::from_value(&value).unwrap(),
        || ToolCall::deserialize(&value).unwrap(),
    );
    row(
        "`Checked<T>`",
        || from_str::<Checked<ToolCall>>(text).unwrap(),
        serde,
    );
    row(
        "`ToolSet::from_call`",
        || Tools::from_call(OpenAi, "Edit", text).unwrap(),
        serde,
    );
    row(
        "`read_reply`",
        || sent.read_reply(text).unwrap(),
        || from_str::<Value>(text).unwrap(),
    );
    row(
        "`from_reply`, in a code fence",
        || ToolCall::from_reply(OpenAi, &fenced).unwrap(),
        serde,
    );

    let list = |item: Value| json!({ "items": vec![item; 150] }).to_string();
    let (plain, reply) = (
        list(json!(["name", 7, 0.5])),
        list(json!({ "item_1": "name", "item_2": 7, "item_3": 0.5 })),
    );
    let ours = || Tuples::from_reply(OpenAi, &reply).unwrap();
    row("`from_reply`, 150 tuples as objects", ours, || {
        from_str::<Tuples>(&plain).unwrap()
    });
}

fn row<A, B>(name: &str, ours: impl Fn() -> A, serde: impl Fn() -> B) {
    let [ours, serde] = race([&|| drop(black_box(ours())), &|| drop(black_box(serde()))]);
    println!("| {name} | {ours:.2} | {serde:.2} | {:.1} |", ours / serde);
}
