//! Replies as models write them, whole and streaming.

use gen_jsonschema_runtime::{Dialect, DialectSchema, ErrorKind, JsonSchema, Schema};
use serde_json::{Value, json};

const OBJ: &str = r#"{"name": "Ada", "age": 36}"#;
const DRAFT: &str = r#"{"name": "Bob", "age": 1}"#;

fn person() -> DialectSchema {
    let schema = Schema::object()
        .required("name", Schema::string())
        .optional("age", Schema::integer().keyword("maximum", 150))
        .optional(
            "state",
            Schema::enumeration(["in_progress", "low", "lowest"]),
        )
        .optional("at", Schema::string().keyword("format", "date-time"));
    schema.for_dialect(Dialect::Mcp).unwrap()
}

fn read(reply: &str) -> Result<Value, ErrorKind> {
    let reply = reply.replace("OBJ", OBJ).replace("DRAFT", DRAFT);
    person().read_reply(reply).map_err(|error| error.kind())
}

#[test]
fn an_answer_with_one_meaning_is_read() {
    let replies = [
        "<think>```json\nDRAFT\n```</think> OBJ",
        "DRAFT, or {\"name\": rather}</THINKING>\n```json\nOBJ\n```",
        "As \"asked\" [1], see [docs](x) for {name}, it's here:\n```javascript\nOBJ\n```",
        "```sh\ncurl -d 'DRAFT'\n```\n```\nOBJ\n```",
        "Here you go: OBJ Hope that helps",
        "<tool_call>OBJ</tool_call>",
        "OBJ\n```",
        "OBJ OBJ",
        "{}OBJ",
        "{name: 'Ada', /* years */ \"age\": 36, // done\n state: None,}",
        r#"{"output": OBJ}"#,
        r#"{"type": "object", "properties": OBJ}"#,
        "Sure: [OBJ]",
        r#"{"name": "Ada", "age": 36, "state": "null"}"#,
    ];
    for reply in replies {
        assert_eq!(
            read(reply),
            Ok(json!({ "name": "Ada", "age": 36 })),
            "{reply}"
        );
    }
    let slips = r#"{"name": 1984, "state": " In Progress ", "at": "2031-03-04 09:30:00+0200"}"#;
    assert_eq!(
        read(slips),
        Ok(json!({ "name": "1984", "state": "in_progress", "at": "2031-03-04T09:30:00+02:00" }))
    );
    assert_eq!(
        read("Ok {\"name\": \"a\n</think>\"}"),
        Ok(json!({ "name": "a\n</think>" }))
    );
    assert_eq!(read(r#"{"name": "null"}"#), Ok(json!({ "name": "null" })));
    for reply in ["", "null", "{}"] {
        assert_eq!(
            Schema::null()
                .for_dialect(Dialect::OpenAi)
                .unwrap()
                .read_reply(reply),
            Ok(Value::Null)
        );
    }
}

#[test]
fn nothing_is_guessed_completed_or_dropped() {
    let truncated = [
        "<think>```json\nDRAFT\n```",
        "OBJ {\"name\": \"B",
        "Here: {\"a\": OBJ",
        "<think></think>{name: 'A",
    ];
    for reply in truncated {
        assert_eq!(read(reply), Err(ErrorKind::Truncated), "{reply}");
    }
    let malformed = [
        "<think>DRAFT</think> I cannot.",
        "DRAFT OBJ",
        "```json\nDRAFT\n```\n```json\nOBJ\n```",
        "```json\n{\"name\": \"Ada\"\n```",
        r#"{"name": "Ada"}, "age": 36}"#,
        r#"{"name": "the "best" one"}"#,
        r#"{"name": "Ada" "age": 36}"#,
        r#"{"name": Ada}"#,
        r#"{"name": "Ada", "age": 1,234}"#,
        r#"{"name": "\q"}"#,
        r#"{"a": OBJ, ...}"#,
    ];
    for reply in malformed {
        assert_eq!(read(reply), Err(ErrorKind::Syntax), "{reply}");
    }
    assert_eq!(
        read(r#"DRAFT No: {"name": "Ada", "age": 200}"#),
        Err(ErrorKind::Range)
    );
    assert_eq!(
        read(r#"{"name": "Ada", "at": "2031-03-04 09:30:00"}"#),
        Err(ErrorKind::Format)
    );
    let echo = person().read_reply(person().as_str()).unwrap_err();
    assert!(echo.to_string().contains("send the values, not the schema"));
}

#[test]
fn a_flood_of_brackets_tags_or_fences_is_refused() {
    for unit in [
        "{", "[", "{a ", "<think>", "</think>", "```\n", "```sh\n", "['", "[/*", "{}",
    ] {
        assert!(
            read(&format!("x{}", unit.repeat(50_000))).is_err(),
            "{unit}"
        );
    }
}

#[test]
fn a_stream_shows_only_what_is_certain() {
    let mut stream = person().reply_stream::<Value>();
    let steps = [
        ("<think>{\"name\": \"Bob\"}</thi", json!(null)),
        (
            "nk>\n```json\n{\"name\": \"A\\ud83e",
            json!({ "name": "A" }),
        ),
        ("\\udd80\", \"age\": 3", json!({ "name": "A🦀" })),
        ("6, \"state\": \"low", json!({ "name": "A🦀", "age": 36 })),
        (
            "est\"}\n```",
            json!({ "name": "A🦀", "age": 36, "state": "lowest" }),
        ),
    ];
    for (chunk, snapshot) in steps {
        assert!(!stream.is_complete(""));
        stream.push(chunk).unwrap();
        assert_eq!(*stream.partial(), snapshot);
    }
    assert!(stream.is_complete(""));
    assert_eq!(stream.partial().clone(), stream.finish().unwrap());
}

#[test]
fn a_stream_reports_a_violation_before_the_end() {
    let mut stream = Vec::<Vec<u8>>::reply_stream(Dialect::OpenAi).unwrap();
    stream.push(r#"{"value": [[1, 2.0], [3, 25"#).unwrap();
    assert_eq!(stream.take_items::<Vec<u8>>("").unwrap(), [[1, 2]]);
    assert!(stream.take_items::<Vec<u8>>("").unwrap().is_empty());
    let error = stream.push("6, ").unwrap_err();
    assert_eq!(
        (error.kind(), error.violations()[0].path()),
        (ErrorKind::Range, "/value/1/1")
    );
}

#[test]
fn a_union_streams_once_its_tag_has_come() {
    let branch = |tag: &str| {
        Schema::object()
            .required("type", Schema::constant(tag))
            .required("text", Schema::string())
    };
    let schema =
        Schema::object().required("event", Schema::any_of([branch("say"), branch("shout")]));
    let mut stream = schema
        .for_dialect(Dialect::OpenAi)
        .unwrap()
        .reply_stream::<Value>();
    stream.push(r#"{"event": {"type": "s"#).unwrap();
    assert_eq!(*stream.partial(), json!({}));
    stream.push(r#"ay", "text": "hel"#).unwrap();
    assert_eq!(
        *stream.partial(),
        json!({ "event": { "type": "say", "text": "hel" } })
    );
}

#[test]
fn the_local_dialect_respells_or_describes_what_a_grammar_cannot_take() {
    let local = |keyword: &str, value: Value| {
        let schema = Schema::object().required("a", Schema::string().keyword(keyword, value));
        schema.for_dialect(Dialect::Local).unwrap().to_value()["properties"]["a"].take()
    };
    assert_eq!(
        local("maxLength", json!(2000)),
        json!({ "description": "Maximum length: 2000.", "type": "string" })
    );
    if cfg!(feature = "boon") {
        assert_eq!(
            local("pattern", json!(r"^\d{3}(?:\.[\w-]+)?$"))["pattern"],
            "^[0-9]{3}([.][0-9A-Za-z_-]+)?$"
        );
        for pattern in ["abc", "^a|b$", "^.+$", "^[^a]$"] {
            assert!(local("pattern", json!(pattern))["description"].is_string());
        }
    }
}
