//! Times validation and decoding against boon and jsonschema. An argument picks the cases whose names contain it.

mod other_ways;
mod shapes;
mod streaming;
mod walk;

use gen_jsonschema_runtime::{Dialect, JsonSchema, Schema};
use jsonschema::json::JsonText;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use shapes::*;
use std::fmt::Display;
use std::hint::black_box;
use std::time::{Duration, Instant};
use walk::Walk;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// The validator that jsonschema's macro compiles from a committed schema. It counts the errors.
macro_rules! compiled {
    ($path:literal) => {{
        #[jsonschema_with_macro::validator(path = $path, validate_formats = true)]
        struct Compiled;
        |value| {
            if Compiled::is_valid(value) {
                0
            } else {
                worded(Compiled::iter_errors(value))
            }
        }
    }};
}

fn main() {
    if let Ok(validator) = std::env::var(COLD) {
        return first_in_process(&validator);
    }
    let mut report = Report::default();
    println!(
        "| µs | ours | boon | jsonschema | macro | json-text | lead | skipping | walking | serde | from_json | from_reply |"
    );
    println!("|---|{}", "--:|".repeat(11));
    report.case::<ToolCall>(
        "tool call",
        &tool_call(0),
        compiled!("jsonschema/ToolCall.json"),
    );
    report.cases::<Records>("records", tool_call, compiled!("jsonschema/Records.json"));
    report.cases::<Events>("tag first", tag_first, compiled!("jsonschema/Events.json"));
    report.cases::<Events>("tag last", tag_last, compiled!("jsonschema/Events.json"));
    report.cases::<Maps>("maps", map, compiled!("jsonschema/Maps.json"));
    report.cases::<Texts>(
        "escapes in a list",
        text,
        compiled!("jsonschema/Texts.json"),
    );
    report.cases::<Files>(
        "escapes in fields",
        file,
        compiled!("jsonschema/Files.json"),
    );
    report.cases::<Numbers>("numbers", sample, compiled!("jsonschema/Numbers.json"));
    report.cases::<Timestamps>(
        "timestamps",
        reading,
        compiled!("jsonschema/Timestamps.json"),
    );
    report.cases::<Forest>("recursion", tree, compiled!("jsonschema/Forest.json"));
    println!();
    for (name, ratios) in [
        ("lead, valid", &report.valid),
        ("lead of walking alone", &report.floor),
        ("lead, invalid", &report.invalid),
        ("from_json / serde", &report.decoding),
        ("from_reply / serde", &report.replies),
    ] {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let (min, max) = ratios.iter().fold((f64::MAX, 0f64), |(min, max), ratio| {
            (min.min(*ratio), max.max(*ratio))
        });
        println!("{name}: geometric mean {mean:.2}, from {min:.2} to {max:.2}");
    }
    other_ways::report();
    streaming::report();
    println!(
        "\n| First use, µs | ours | boon | jsonschema | json-text | bytes, ours | bytes, schemars |\n|---|{}",
        "--:|".repeat(6)
    );
    first_use::<ToolCall>("tool call", &tool_call(0));
    first_use::<Events>("tagged union", &json!({ "items": [tag_first(0)] }));
    first_use::<Forest>("recursion", &json!({ "items": [tree(0)] }));
    first_use::<Timestamps>("timestamps", &json!({ "items": [reading(0)] }));
    for name in ["tool call", "timestamps"] {
        let cold = FIRST_USES.map(|(validator, _)| {
            let mut child = std::process::Command::new(std::env::current_exe().unwrap());
            child.env(COLD, validator).arg(name);
            let run = |_| {
                String::from_utf8(child.output().unwrap().stdout)
                    .unwrap()
                    .parse::<u64>()
                    .unwrap()
            };
            (0..15).map(run).min().unwrap().to_string()
        });
        println!("| {name}, in a new process | {} | | |", cold.join(" | "));
    }
}

#[derive(Default)]
struct Report {
    valid: Vec<f64>,
    /// The lead that a validator on serde_json would have if its checks were free.
    floor: Vec<f64>,
    invalid: Vec<f64>,
    decoding: Vec<f64>,
    replies: Vec<f64>,
}

impl Report {
    fn cases<T: JsonSchema + DeserializeOwned>(
        &mut self,
        name: &str,
        item: fn(usize) -> Value,
        compiled: fn(&Value) -> usize,
    ) {
        for (size, bytes) in [("3 KB", 3_000), ("300 KB", 300_000)] {
            let items: Value = (0..bytes / item(10).to_string().len()).map(item).collect();
            self.case::<T>(
                &format!("{name}, {size}"),
                &json!({ "items": items }),
                compiled,
            );
        }
    }

    fn case<T: JsonSchema + DeserializeOwned>(
        &mut self,
        name: &str,
        document: &Value,
        compiled: fn(&Value) -> usize,
    ) {
        if std::env::args()
            .nth(1)
            .is_some_and(|wanted| !name.contains(&wanted))
        {
            return;
        }
        let text = document.to_string().into_bytes();
        let reply = as_reply::<T>(document).to_string();
        let [skipping, walking, serde, from_json, from_reply] = race([
            &|| assert!(serde_json::from_slice::<IgnoredAny>(black_box(&text)).is_ok()),
            &|| {
                assert!(
                    serde_json::from_str::<Walk>(str::from_utf8(black_box(&text)).unwrap()).is_ok()
                )
            },
            &|| {
                drop(black_box(
                    serde_json::from_slice::<T>(black_box(&text)).unwrap(),
                ))
            },
            &|| drop(black_box(T::from_json(black_box(&text)).unwrap())),
            &|| {
                drop(black_box(
                    T::from_reply(Dialect::OpenAi, black_box(&reply)).unwrap(),
                ))
            },
        ]);
        self.decoding.push(from_json / serde);
        self.replies.push(from_reply / serde);
        let (cells, ours, lead) = validators::<T>(&text, 0, compiled);
        self.valid.push(lead);
        self.floor.push(ours * lead / walking);
        println!(
            "| {name} | {cells} | {skipping:.2} | {walking:.2} | {serde:.2} | {from_json:.2} | {from_reply:.2} |"
        );

        let middle = document["items"]
            .as_array()
            .map(|items| format!("/items/{}", items.len() / 2));
        for fault in [wrong_type, missing_property] {
            let mut broken = document.clone();
            let Some(fault) = fault(
                broken
                    .pointer_mut(middle.as_deref().unwrap_or_default())
                    .unwrap(),
            ) else {
                continue;
            };
            // A map has no property to miss.
            if T::validate_json(broken.to_string()).is_err() {
                let (cells, _, lead) = validators::<T>(broken.to_string().as_bytes(), 1, compiled);
                self.invalid.push(lead);
                println!("| {name}, {fault} | {cells} | | | | | |");
            }
        }
    }
}

/// Spoils one value in `item`, and names the fault.
fn wrong_type(item: &mut Value) -> Option<&'static str> {
    match item
        .as_object_mut()
        .and_then(|members| members.iter_mut().find(|(key, _)| *key != "type"))
    {
        Some((_, member)) => *member = json!(true),
        None => *item = json!(true),
    }
    Some("wrong type")
}

fn missing_property(item: &mut Value) -> Option<&'static str> {
    let members = item.as_object_mut()?;
    members.shift_remove(&members.keys().find(|key| *key != "type")?.clone());
    Some("missing key")
}

/// OpenAI is sent maps as lists of entries. Everything else here it writes as it is.
fn as_reply<T: JsonSchema>(document: &Value) -> Value {
    let entries = |map: &Value| {
        map.as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| json!({ "key": key, "value": value }))
            .collect::<Value>()
    };
    match T::schema() == Maps::schema() {
        true => {
            json!({ "items": document["items"].as_array().unwrap().iter().map(entries).collect::<Value>() })
        }
        false => document.clone(),
    }
}

/// Makes each message, and counts them.
fn worded(errors: impl Iterator<Item: Display>) -> usize {
    errors
        .map(|error| error.to_string())
        .filter(|message| !black_box(message).is_empty())
        .count()
}

fn boon_for(schema: &Value) -> (boon::Schemas, boon::SchemaIndex) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler
        .add_resource("mem:///bench", schema.clone())
        .unwrap();
    let index = compiler.compile("mem:///bench", &mut schemas).unwrap();
    (schemas, index)
}

/// From text to a verdict and, for invalid text, the messages. Returns the cells, our time, and our lead.
fn validators<T: JsonSchema>(
    text: &[u8],
    errors: usize,
    compiled: fn(&Value) -> usize,
) -> (String, f64, f64) {
    let schema = T::schema().to_value();
    let (schemas, index) = boon_for(&schema);
    let on_values = jsonschema::options()
        .should_validate_formats(true)
        .build(&schema)
        .unwrap();
    let on_text = jsonschema::options_for::<JsonText>()
        .should_validate_formats(true)
        .build(&schema)
        .unwrap();
    let parse = || serde_json::from_slice::<Value>(black_box(text)).unwrap();
    let times = race([
        &|| {
            assert_eq!(
                T::validate_json(black_box(text))
                    .err()
                    .map(|error| error.to_string())
                    .iter()
                    .count(),
                errors
            )
        },
        &|| {
            assert_eq!(
                schemas
                    .validate(&parse(), index)
                    .err()
                    .map(|error| format!("{error:#}"))
                    .iter()
                    .count(),
                errors
            )
        },
        &|| {
            let value = parse();
            assert_eq!(
                if on_values.is_valid(&value) {
                    0
                } else {
                    worded(on_values.iter_errors(&value))
                },
                errors
            );
        },
        &|| assert_eq!(compiled(&parse()), errors),
        &|| {
            let document = JsonText::parse(black_box(text)).unwrap();
            let is_valid = on_text.is_valid(document.root());
            assert_eq!(
                if is_valid {
                    0
                } else {
                    worded(on_text.iter_errors(document.root()))
                },
                errors
            );
        },
    ]);
    let lead = times[1..].iter().copied().fold(f64::MAX, f64::min) / times[0];
    (
        format!(
            "{} | {lead:.2}×",
            times.map(|time| format!("{time:.2}")).join(" | ")
        ),
        times[0],
        lead,
    )
}

/// From a schema's text to its first verdict.
type FirstUse = fn(&'static str, &str) -> bool;

const FIRST_USES: [(&str, FirstUse); 4] = [
    ("ours", |schema, json| {
        Schema::__embedded(schema, "")
            .__with_engine()
            .validate_json(json)
            .is_ok()
    }),
    ("boon", |schema, json| {
        let (schemas, index) = boon_for(&parse(schema));
        schemas.validate(&parse(json), index).is_ok()
    }),
    ("jsonschema", |schema, json| {
        jsonschema::options()
            .should_validate_formats(true)
            .build(&parse(schema))
            .unwrap()
            .is_valid(&parse(json))
    }),
    ("json-text", |schema, json| {
        let validator = jsonschema::options_for::<JsonText>()
            .should_validate_formats(true)
            .build(&parse(schema));
        validator
            .unwrap()
            .is_valid(JsonText::parse(json.as_bytes()).unwrap().root())
    }),
];

/// Set in a child process, to the validator whose very first use it is to time.
const COLD: &str = "BENCH_FIRST_USE";

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn first_in_process(validator: &str) {
    let (_, first_use) = FIRST_USES
        .into_iter()
        .find(|(name, _)| *name == validator)
        .unwrap();
    let (schema, json) = match std::env::args().nth(1).as_deref() {
        Some("timestamps") => (
            Timestamps::schema(),
            json!({ "items": [reading(0)] }).to_string(),
        ),
        _ => (ToolCall::schema(), tool_call(0).to_string()),
    };
    let start = Instant::now();
    assert!(first_use(schema.as_str(), &json));
    print!("{}", start.elapsed().as_micros());
}

/// In a process whose libraries are already warm.
fn first_use<T: JsonSchema + schemars::JsonSchema>(name: &str, document: &Value) {
    let (text, json) = (T::schema().as_str(), &document.to_string());
    let runners = FIRST_USES.map(|(_, first_use)| move || assert!(first_use(text, json)));
    let times = race(runners.each_ref().map(|runner| runner as &dyn Fn()));
    let theirs = serde_json::to_string(&schemars::schema_for!(T))
        .unwrap()
        .len();
    println!(
        "| {name} | {} | {} | {theirs} |",
        times.map(|time| format!("{time:.1}")).join(" | "),
        text.len()
    );
}

/// The best of fifteen rounds for each runner, in microseconds a call. They take turns, so that noise hits all alike.
fn race<const N: usize>(runners: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..15 {
        for (runner, best) in runners.iter().zip(&mut best) {
            let (start, mut calls) = (Instant::now(), 0u32);
            while start.elapsed() < Duration::from_millis(3) {
                let batch = calls.clamp(1, 64);
                (0..batch).for_each(|_| runner());
                calls += batch;
            }
            *best = best.min(start.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
        }
    }
    best
}
