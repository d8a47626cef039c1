//! `show`, `list` and `validate`.

use crate::scratch::{MANIFEST, Scratch};
use serde_json::{Value, json};
use std::{fs, io};

#[test]
fn show_prints_any_type_and_writes_nothing() {
    let app = Scratch::app();
    assert!(
        app.ok("show Person")
            .starts_with("{\n  \"type\": \"object\",\n  \"description\": \"Someone.\"")
    );
    for name in [
        "crate::a::Order",
        "a::Order",
        "app::a::Order",
        "b::Page<u8>",
    ] {
        assert_eq!(
            app.ok(&format!("show {name} --compact")),
            "{\"type\":\"integer\",\"minimum\":0,\"maximum\":255}\n"
        );
    }
    assert!(
        app.ok("show Orders --dialect gemini --target src")
            .contains("\"ARRAY\"")
    );
    assert!(
        app.ok("show (a::Order,a::Order) --refs repeated")
            .contains("#/$defs/Order")
    );
    app.fails("show Order", 2, "crate::a::Order\n  crate::b::Order");
    app.fails("show Nobody", 2, "cannot find the type");
    app.fails("show b::Order", 1, "\"std::fs::File\" = ");
    assert!(
        app.ok("show Person --dialect anthropic")
            .contains("as JSON text")
    );
    assert!(
        app.ok("show Person --prompt")
            .contains("{name: string, friends: Person[]}")
    );
    app.fails("show Person --dialect claude", 2, "unknown dialect");
    app.fails("show Person --target missing", 2, "cannot open");
    assert_eq!(fs::read_dir(&app.0).unwrap().count(), 2);
}

#[test]
fn list_has_sizes_dialects_and_errors() {
    let app = Scratch::app();
    assert_eq!(app.ok("list --json"), "[]\n");
    let rows: Vec<Value> = serde_json::from_str(&app.ok("list --all --json")).unwrap();
    let outline: Vec<_> = rows
        .iter()
        .map(|row| (row["path"].as_str().unwrap(), row["error"].is_null()))
        .collect();
    assert_eq!(
        outline,
        [
            ("crate::Person", true),
            ("crate::a::Order", true),
            ("crate::b::Order", false),
            ("crate::b::Page", false)
        ]
    );
    assert_eq!(
        rows[0]["dialects"],
        json!([
            "openai",
            "anthropic",
            "gemini",
            "gemini-json",
            "mcp",
            "local"
        ])
    );
    assert_eq!(
        rows[0]["bytes"],
        app.ok("show Person --compact").trim().len()
    );
    assert!(
        app.ok("list --all").contains(
            "crate::a::Order       44 B  openai anthropic gemini gemini-json mcp local\n"
        )
    );
}

#[test]
fn validate_prints_the_violations() {
    let app = Scratch::app();
    app.write(
        "good.json",
        "\u{feff}{\"name\": \"a\",\r\n \"friends\": []}",
    );
    assert_eq!(app.ok("validate Person good.json"), "");
    let run = app.feed("validate Person -", r#"{"name": 1, "friends": [7]}"#);
    assert_eq!(
        (run.status, &*run.stdout),
        (
            1,
            "/name: expected a string, found 1\n/friends/0: expected an object, found 7\n"
        )
    );
    app.fails("validate Person missing.json", 2, "cannot read");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (app, (reader, writer)) = (Scratch::app(), io::pipe().unwrap());
    drop(reader);
    let output = app
        .command(env!("CARGO_BIN_EXE_gen-jsonschema"), "list --all")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn list_shows_each_error_and_warning_that_a_port_would_meet() {
    let app = Scratch::app();
    app.write("Cargo.toml", &format!("{MANIFEST}schemars = \"1\"\n"));
    let source = "
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        struct Query { a: std::fs::File, b: std::thread::Thread, #[validate(custom = \"f\")] c: u8 }
        #[derive(schemars::JsonSchema)]
        struct NeverRead;";
    app.write("src/main.rs", source);
    let list = app.ok("list --all");
    for words in [
        "std::fs::File",
        "std::thread::Thread",
        "warning: src/main.rs:3: `custom`",
        "`NeverRead`",
    ] {
        assert!(list.contains(words), "{list}");
    }
}
