//! Dialects on hand-written schemas, lenient replies, and request fragments.

use gen_jsonschema_runtime::Dialect::{Anthropic, Gemini, GeminiJson, OpenAi};
use gen_jsonschema_runtime::{Dialect, ErrorKind, Schema};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn patch() -> Schema {
    Schema::object()
        .optional("top", Schema::integer())
        .optional("hunks", Schema::array(Schema::integer()))
        .optional("level", Schema::enumeration(["low", "high"]))
        .optional("force", Schema::boolean().nullable())
        .optional("body", Schema::string())
}

fn read(schema: &Schema, dialect: Dialect, reply: &str) -> Result<Value, ErrorKind> {
    let sent = schema.for_dialect(dialect).unwrap();
    assert_eq!(sent.read_reply(reply), sent.decode_reply(reply));
    sent.read_reply(reply).map_err(|error| error.kind())
}

#[test]
fn a_reply_with_one_meaning_is_read() {
    let reply =
        r#"{"top": "7", "hunks": "[1, \"2\"]", "level": "LOW", "force": "True", "body": "7"}"#;
    let meant = json!({ "top": 7, "hunks": [1, 2], "level": "low", "force": true, "body": "7" });
    assert!(patch().validate_json(reply).is_err());
    for &dialect in Dialect::ALL {
        for text in [
            reply.to_owned(),
            format!("```json\r\n{reply}\r\n```\r\n"),
            format!("Here it is:\n```\n{reply}\n```\nDone."),
            json!(reply).to_string(),
        ] {
            assert_eq!(
                read(&patch(), dialect, &text),
                Ok(meant.clone()),
                "{dialect}: {text}"
            );
        }
        // Where every property is required, null is the only way to leave one out.
        let cleared = if dialect == OpenAi {
            json!({})
        } else {
            json!({ "force": null })
        };
        assert_eq!(
            read(&patch(), dialect, r#"{"top": null, "force": null}"#),
            Ok(cleared)
        );
        assert_eq!(
            read(&patch(), dialect, "```json\n{\"body\": \"a ``` b\"}\n```"),
            Ok(json!({ "body": "a ``` b" }))
        );
    }
}

#[test]
fn a_reply_with_no_meaning_or_two_is_refused() {
    let cases = [
        (r#"{"body": "ab"#, ErrorKind::Truncated),
        ("```json\n{\"body\": \"ab", ErrorKind::Truncated),
        ("```json\n{\"body\": \"ab\n", ErrorKind::Truncated),
        (r#"{"hunks": "[1, 2"}"#, ErrorKind::Type),
        (r#"{"top": "7.5"}"#, ErrorKind::Type),
        (r#"{"top": ""}"#, ErrorKind::Type),
        (r#"{"body": 7.10}"#, ErrorKind::Type),
        (r#"{"top": null, "top": 1}"#, ErrorKind::DuplicateKey),
        (
            "```json\n{\"top\": 1}\n```\nor\n```json\n{\"top\": 2}\n```",
            ErrorKind::Syntax,
        ),
    ];
    for (reply, kind) in cases {
        assert_eq!(read(&patch(), OpenAi, reply), Err(kind), "{reply}");
    }
    let cased = Schema::object().required("unit", Schema::enumeration(["mb", "Mb"]));
    assert_eq!(
        read(&cased, OpenAi, r#"{"unit": "Mb"}"#),
        Ok(json!({ "unit": "Mb" }))
    );
    assert_eq!(
        read(&cased, OpenAi, r#"{"unit": "MB"}"#),
        Err(ErrorKind::Enum)
    );
    let either =
        Schema::object().required("id", Schema::any_of([Schema::integer(), Schema::string()]));
    assert_eq!(
        read(&either, OpenAi, r#"{"id": "7"}"#),
        Ok(json!({ "id": "7" }))
    );
}

#[test]
fn encodings_are_undone_and_their_mistakes_placed() {
    let schema = Schema::object()
        .required(
            "scores",
            Schema::map(Schema::integer().keyword("maximum", 5)),
        )
        .required("extra", Schema::any());
    let sent = schema.for_dialect(Anthropic).unwrap();
    let reply = |scores: Value, extra: &str| {
        sent.read_reply_value(json!({ "scores": scores, "extra": extra }))
            .map_err(|error| error.to_string())
    };
    let entry = |key: &str, value: u8| json!({ "key": key, "value": value });
    assert_eq!(
        reply(json!([entry("a", 1)]), "[true]"),
        Ok(json!({ "scores": { "a": 1 }, "extra": [true] }))
    );
    assert_eq!(
        reply(json!([entry("a", 1), entry("b", 6)]), "1"),
        Err("/scores/1/value: expected at most 5, found 6".into())
    );
    assert!(
        reply(json!([entry("a", 1), entry("a", 2)]), "1")
            .unwrap_err()
            .starts_with("/scores/1/key: expected each key once")
    );
    assert!(
        reply(json!([]), "{\"cut")
            .unwrap_err()
            .starts_with("/extra: expected a string that holds complete JSON")
    );
    assert_eq!(
        read(&Schema::integer(), OpenAi, r#"{"value": 1, "why": "x"}"#),
        Err(ErrorKind::UnknownProperty)
    );
}

#[cfg(feature = "boon")]
#[test]
fn older_drafts_and_combinators_are_adapted() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "allOf": [{ "$ref": "#/definitions/base" }, { "properties": { "at": { "items": [{ "type": "number" }], "additionalItems": false } } }],
        "definitions": { "base": { "properties": { "id": { "oneOf": [{ "const": 1 }, { "type": "string", "pattern": "^(?:a)\\b" }] } }, "required": ["id"] } },
    });
    let schema = Schema::parse(schema.to_string()).unwrap();
    let properties = &schema.for_dialect(OpenAi).unwrap().to_value()["properties"];
    let described =
        json!({ "description": "Must match the pattern `^(?:a)\\b`.", "type": "string" });
    assert_eq!(
        properties["id"],
        json!({ "anyOf": [{ "type": "integer", "enum": [1] }, described] })
    );
    assert_eq!(
        read(&schema, OpenAi, r#"{"id": 1, "at": {"item_1": 0.5}}"#),
        Ok(json!({ "id": 1, "at": [0.5] }))
    );
    assert_eq!(
        read(&schema, OpenAi, r#"{"id": "ab", "at": null}"#),
        Err(ErrorKind::Pattern)
    );
}

#[test]
fn what_cannot_fit_names_the_provider_the_rule_and_the_path() {
    let nested = |levels| {
        (0..levels).fold(Schema::string(), |inner, _| {
            Schema::object().required("in", inner)
        })
    };
    assert!(nested(10).for_dialect(OpenAi).is_ok());
    let expected = format!(
        "cannot fit openai: the limit is 10 levels of nested objects (at {})",
        "/properties/in".repeat(10)
    );
    assert_eq!(
        nested(11).for_dialect(OpenAi).unwrap_err().to_string(),
        expected
    );
    assert!(
        Schema::enumeration(0..1001)
            .for_dialect(OpenAi)
            .unwrap_err()
            .rule()
            .contains("1000 enum values")
    );

    let level = |number: u32| Schema::reference(format!("L{number}"));
    let double = |number| {
        Schema::object()
            .required("a", level(number))
            .required("b", level(number))
    };
    let doubling = (0..40).fold(
        level(40).definition("L0", Schema::string()),
        |schema, number| schema.definition(format!("L{}", number + 1), double(number)),
    );
    assert!(doubling.for_dialect(Anthropic).is_ok());
    assert!(
        doubling
            .for_dialect(Gemini)
            .unwrap_err()
            .rule()
            .contains("8 MiB")
    );

    let none = || Schema::enumeration([""; 0]);
    assert!(
        Schema::object()
            .required("file", none())
            .for_dialect(OpenAi)
            .is_err()
    );
    assert_eq!(
        Schema::object()
            .optional("file", none())
            .for_dialect(OpenAi)
            .unwrap()
            .to_value()["properties"],
        json!({})
    );
}

#[test]
fn dialects_have_names() {
    let names: Vec<String> = Dialect::ALL.iter().map(ToString::to_string).collect();
    assert_eq!(
        names,
        [
            "openai",
            "anthropic",
            "gemini",
            "gemini-json",
            "mcp",
            "local"
        ]
    );
    assert_eq!("gemini-json".parse(), Ok(GeminiJson));
    assert!("claude".parse::<Dialect>().is_err());
}

/// `read_reply` always mends, and `decode_reply` first tries one pass.
#[test]
fn encoded_replies_read_alike_on_both_paths() {
    let integer = json!({ "type": "integer" });
    let map = json!({ "type": "object", "additionalProperties": integer });
    let pair =
        json!({ "type": "array", "prefixItems": [integer, integer], "minItems": 1, "maxItems": 2 });
    let record = |properties: Value| json!({ "type": "object", "properties": properties, "additionalProperties": false });
    let kinds = [
        map.clone(),
        pair.clone(),
        json!({ "type": "array", "items": record(json!({ "key": { "type": "string" }, "value": integer })) }),
        record(json!({ "item_1": integer, "item_2": integer })),
        json!({ "type": "null" }),
    ];
    let replies = [
        "null",
        "[]",
        "{}",
        "[1, 2]",
        r#"{"a": 1}"#,
        r#"[{"key": "a", "value": 1}]"#,
        r#"[{"value": 1, "key": "a"}]"#,
        r#"[{"key": "a", "value": 1, "more": 2}]"#,
        r#"[{"key": "a", "value": 1}, {"key": "a", "value": 2}]"#,
        r#"{"item_1": 1}"#,
        r#"{"item_1": 1, "item_2": 2}"#,
        r#"{"item_2": 1, "item_1": 2}"#,
        r#"{"item_01": 1, "item_2": 2}"#,
        r#"{"item_1": 1, "item_2": 2, "item_3": 3}"#,
    ];
    for (one, other) in kinds
        .iter()
        .flat_map(|one| kinds.iter().map(move |other| (one, other)))
    {
        let holding = |kind: &Value| record(json!({ "it": kind }));
        let either = if one == other {
            one.clone()
        } else {
            json!({ "anyOf": [one, other] })
        };
        for schema in [
            holding(&either),
            json!({ "anyOf": [holding(one), holding(other)] }),
        ] {
            let schema = Schema::parse(record(json!({ "in": schema })).to_string()).unwrap();
            for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini] {
                let sent = schema.for_dialect(dialect).unwrap();
                for reply in replies.map(|reply| format!(r#"{{"in": {{"it": {reply}}}}}"#)) {
                    assert_eq!(
                        sent.decode_reply::<Value>(&reply),
                        sent.read_reply(&reply),
                        "{reply} to {sent}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_type_that_swallows_errors_hides_none_of_ours() {
    #[derive(Debug, PartialEq)]
    struct Tolerant<T>(Option<T>);

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Tolerant<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Ok(Tolerant(T::deserialize(deserializer).ok()))
        }
    }

    let numbers = Schema::array(Schema::integer());
    assert_eq!(
        numbers
            .decode::<Vec<Tolerant<u8>>>(r#"["x"]"#)
            .unwrap_err()
            .kind(),
        ErrorKind::Type
    );
    assert_eq!(numbers.decode("[300]"), Ok(vec![Tolerant(None::<u8>)]));
    let quoted = numbers
        .for_dialect(Dialect::OpenAi)
        .unwrap()
        .decode_reply(r#"{"value": ["7"]}"#);
    assert_eq!(quoted, Ok(vec![Tolerant(Some(7u8))]));

    let map = Schema::parse(r#"{"type": "object", "additionalProperties": {"type": "integer"}}"#)
        .unwrap();
    let reversed = map
        .for_dialect(Dialect::OpenAi)
        .unwrap()
        .decode_reply(r#"{"value": [{"value": 1, "key": "a"}]}"#);
    assert_eq!(
        reversed,
        Ok(Tolerant(Some(BTreeMap::from([("a".to_owned(), 1u8)]))))
    );
}

#[test]
fn encodings_keep_branches_apart() {
    let either = |one, other| Schema::object().required("it", Schema::any_of([one, other]));
    let cases = [
        (
            either(Schema::string(), Schema::any()),
            OpenAi,
            json!("[1]"),
            json!({ "value": "[1]" }),
            json!([1]),
        ),
        (
            either(Schema::string(), Schema::enumeration([16])),
            Gemini,
            json!("16"),
            json!({ "value": "16" }),
            json!(16),
        ),
        (
            either(
                Schema::array(Schema::string()),
                Schema::map(Schema::string()),
            ),
            Anthropic,
            json!([]),
            json!({ "value": [] }),
            json!({}),
        ),
    ];
    for (schema, dialect, plain, boxed, meant) in cases {
        assert_eq!(
            read(&schema, dialect, &json!({ "it": plain }).to_string()),
            Ok(json!({ "it": plain }))
        );
        assert_eq!(
            read(&schema, dialect, &json!({ "it": boxed }).to_string()),
            Ok(json!({ "it": meant }))
        );
    }
}

#[test]
fn an_optional_property_that_may_be_null_can_be_either() {
    assert_eq!(
        read(&patch(), OpenAi, r#"{"force": {"value": null}}"#),
        Ok(json!({ "force": null }))
    );
    let chain = Schema::object().required("next", Schema::reference("Chain").nullable());
    let root = Schema::reference("Chain")
        .nullable()
        .definition("Chain", chain);
    assert_eq!(read(&root, GeminiJson, "{}"), Ok(Value::Null));
}
