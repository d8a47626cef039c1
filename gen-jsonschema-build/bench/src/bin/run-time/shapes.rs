//! The types that are timed, and documents of them.
#![allow(dead_code, reason = "values are decoded, and never looked at")]

use gen_jsonschema_runtime::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Edits a file.
#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct ToolCall {
    /// The file, from the root of the project.
    path: String,
    mode: Mode,
    /// The first line to touch.
    start_line: u32,
    end_line: Option<u32>,
    reason: String,
    labels: Vec<String>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Insert,
    Replace,
    Delete,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Records {
    items: Vec<ToolCall>,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Events {
    items: Vec<Event>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    Created {
        id: u32,
        owner: String,
        public: bool,
    },
    Moved {
        id: u32,
        from: String,
        to: String,
    },
    Rated {
        id: u32,
        stars: u8,
        weight: f64,
    },
    Deleted {
        id: u32,
    },
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Maps {
    items: Vec<BTreeMap<String, u32>>,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Texts {
    items: Vec<String>,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Files {
    items: Vec<File>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct File {
    path: String,
    content: String,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Numbers {
    items: Vec<Sample>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Sample {
    counts: Vec<u16>,
    values: Vec<f64>,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Timestamps {
    items: Vec<Reading>,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
#[jsonschema(nested)]
struct Reading {
    #[jsonschema(format = "date-time")]
    at: String,
    level: i32,
}

#[derive(Deserialize, JsonSchema, schemars::JsonSchema)]
pub struct Forest {
    items: Vec<Tree>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Tree {
    name: String,
    children: Vec<Tree>,
}

#[derive(Deserialize, JsonSchema)]
#[jsonschema(tools)]
pub enum Tools {
    Edit(ToolCall),
}

#[derive(Deserialize, JsonSchema)]
pub struct Tuples {
    items: Vec<(String, u32, f64)>,
}

pub fn tool_call(n: usize) -> Value {
    json!({
        "path": format!("crates/server/src/handlers/session_{n}.rs"),
        "mode": (["insert", "replace", "delete"][n % 3]),
        "start_line": 120 + n,
        "end_line": (n % 4 != 3).then_some(134 + n),
        "reason": "The handler drops the error when the token has expired, so the client retries forever.",
        "labels": ["bug", "auth", "needs-test"],
        "dry_run": n.is_multiple_of(2),
    })
}

pub fn tag_first(n: usize) -> Value {
    match n % 4 {
        0 => json!({ "type": "created", "id": n, "owner": format!("user-{n}"), "public": true }),
        1 => {
            json!({ "type": "moved", "id": n, "from": "inbox/drafts", "to": format!("archive/{n}") })
        }
        2 => json!({ "type": "rated", "id": n, "stars": n % 6, "weight": 0.25 }),
        _ => json!({ "type": "deleted", "id": n }),
    }
}

pub fn tag_last(n: usize) -> Value {
    let mut event = tag_first(n);
    event["type"] = event.as_object_mut().unwrap().shift_remove("type").unwrap();
    event
}

pub fn map(n: usize) -> Value {
    (0..12)
        .map(|key| (format!("metric_{}", n * 7 + key * 31), n * key))
        .collect()
}

pub fn text(n: usize) -> Value {
    format!("fn step_{n}(input: &str) -> String {{\n    let path = \"C:\\\\data\";\n\tformat!(\"{{path}}: {{input}} é\")\n}}\n").repeat(6).into()
}

pub fn file(n: usize) -> Value {
    json!({ "path": format!("src/step_{n}.rs"), "content": text(n) })
}

pub fn sample(n: usize) -> Value {
    let steps = || (1..=12).map(|step| (n + 1) * step * 37);
    json!({ "counts": steps().map(|step| step % 65_536).collect::<Value>(), "values": steps().map(|step| step as f64 / 64.0 - 99.5).collect::<Value>() })
}

pub fn reading(n: usize) -> Value {
    json!({ "at": format!("2024-05-{:02}T09:{:02}:00Z", n % 28 + 1, n % 60), "level": n as i32 - 50 })
}

pub fn tree(n: usize) -> Value {
    (0..5).fold(json!({ "name": format!("leaf {n}"), "children": [] }), |below, level| {
        json!({ "name": format!("level {level}"), "children": [below, { "name": "side", "children": [] }] })
    })
}
