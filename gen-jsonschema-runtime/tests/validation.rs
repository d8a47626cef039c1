//! The words of errors, and the limits on input.

use gen_jsonschema_runtime::{ErrorKind, Schema};
use serde_json::{Value, json};

fn events() -> Schema {
    let event = |tag: &str| {
        Schema::object()
            .required("type", Schema::constant(tag))
            .required("id", Schema::integer())
    };
    let union = Schema::any_of([
        event("created").optional("note", Schema::string()),
        event("deleted").required("hard", Schema::boolean()),
    ]);
    Schema::object()
        .required("events", Schema::array(union))
        .optional("max_rows", Schema::integer().keyword("maximum", 9))
}

#[track_caller]
fn says(schema: &Schema, json: &str, expected: &str) {
    assert_eq!(
        schema.validate_json(json).unwrap_err().to_string(),
        expected
    );
    assert_eq!(
        schema.decode::<Value>(json).unwrap_err().to_string(),
        expected
    );
}

#[test]
fn a_union_speaks_of_the_branch_that_was_meant() {
    let of = |event: &str| format!(r#"{{"events": [{event}]}}"#);
    let tags = r#"one of "created", "deleted""#;
    says(
        &events(),
        &of(r#"{"type": "creatd", "id": 1}"#),
        &format!(r#"/events/0/type: "creatd" is not {tags}; did you mean "created"?"#),
    );
    says(
        &events(),
        &of(r#"{"id": 1}"#),
        &format!(r#"/events/0: missing required property "type" ({tags})"#),
    );
    says(
        &events(),
        &of(r#"{"id": 1, "type": "deleted"}"#),
        r#"/events/0: missing required property "hard" (a boolean)"#,
    );
    says(
        &events(),
        &of(r#"{"note": 3, "id": 1, "type": "created"}"#),
        "/events/0/note: expected a string, found 3",
    );
    says(
        &events(),
        &of("7"),
        "/events/0: expected an object, found 7",
    );

    let variant = |name: &str| Schema::object().required(name, Schema::integer());
    let external = Schema::any_of([
        Schema::enumeration(["Idle"]),
        variant("Wait"),
        variant("Jump"),
    ]);
    says(
        &external,
        r#"{"Wiat": 1}"#,
        r#"/Wiat: unknown property "Wiat"; did you mean "Wait"?"#,
    );
    says(
        &external,
        r#"{"Jump": "far"}"#,
        r#"/Jump: expected an integer, found "far""#,
    );
    says(&external, r#""Busy""#, r#"expected "Idle", found "Busy""#);
}

#[test]
fn every_violation_is_listed_with_its_parts() {
    let error = events()
        .validate_json(r#"{"events": {}, "maxRows": 5, "a/b~": 1}"#)
        .unwrap_err();
    let parts: Vec<_> = error
        .violations()
        .iter()
        .map(|it| (it.path(), it.kind(), it.found()))
        .collect();
    let expected = [
        ("/events", ErrorKind::Type, "an object"),
        ("/maxRows", ErrorKind::UnknownProperty, r#""maxRows""#),
        ("/a~1b~0", ErrorKind::UnknownProperty, r#""a/b~""#),
    ];
    assert_eq!(parts, expected);
    assert_eq!(error.violations()[0].expected(), "an array");
    assert!(
        error.violations()[1]
            .to_string()
            .ends_with(r#"did you mean "max_rows"?"#)
    );
}

/// Validating judges the parts that have faults, and decoding the whole document.
#[test]
fn faults_are_told_alike_from_a_part_and_from_the_whole() {
    let item = Schema::object()
        .required("id", Schema::integer().keyword("maximum", 9))
        .optional("note", Schema::string());
    let schema =
        Schema::array(item.optional("any", Schema::parse("{}").unwrap())).keyword("maxItems", 150);
    let deep =
        |levels: usize| format!(r#"{{"any": {}{}}}"#, "[".repeat(levels), "]".repeat(levels));
    let faults = [
        r#"{"id": 10}"#,
        r#"{"id": 123456789012345678901234567890}"#,
        r#"{"id": "x", "other": 1}"#,
        r#"{"\u0069d": 1, "other": 1}"#,
        r#"{"id": 1, "id": 2}"#,
        r#"{"other": {"a": 1, "a": 2}}"#,
        r#"{"other": 1e999}"#,
        r#"{"note": {"line": "a\nb"}, "id": 1}"#,
        r#"{"id": 1, "note": "half \uD83D"}"#,
        r#"{"id": 1, "note": "bad \u12"}"#,
        "{}",
        "[]",
        &deep(126),
        &deep(127),
    ];
    for (first, second) in faults
        .iter()
        .flat_map(|first| faults.iter().map(move |second| (first, second)))
    {
        for count in [1, 120, 160] {
            let text = format!(
                "[{}{second}]",
                format!("{first}, ").repeat(if first.len() > 99 { 1 } else { count })
            );
            assert_eq!(
                schema.validate_json(&text).unwrap_err(),
                schema.decode::<Value>(&text).unwrap_err(),
                "{text}"
            );
        }
    }
}

#[test]
fn errors_stay_short() {
    let error = Schema::array(Schema::integer())
        .validate_value(json!(vec!["x".repeat(10_000); 500]))
        .unwrap_err();
    assert_eq!((error.violations().len(), error.has_more()), (100, true));
    assert!(
        error.to_string().len() < 2500
            && error
                .to_string()
                .ends_with("and more than 80 more violations")
    );
    assert!(
        Schema::object()
            .validate_value(json!({ "k".repeat(10_000): 1 }))
            .unwrap_err()
            .to_string()
            .len()
            < 250
    );
}

#[test]
fn a_key_twice_is_refused_wherever_it_stands() {
    let many = (0..70).fold(Schema::object(), |object, number| {
        object.optional(format!("k{number}"), Schema::integer())
    });
    let cases = [
        (events(), r#"{"events": [], "events": []}"#),
        (
            events(),
            r#"{"events": [{"id": 1, "id": 1, "type": "created"}]}"#,
        ),
        (events(), r#"{"events": [], "\u0065vents": []}"#),
        (
            Schema::map(Schema::integer()),
            r#"{"a": 1, "b": 1, "a": 1}"#,
        ),
        (Schema::any(), r#"[{"x": {"a": 1, "a": 1}}]"#),
        (many, r#"{"k69": 1, "k69": 1}"#),
    ];
    for (schema, json) in cases {
        assert_eq!(
            schema.validate_json(json).unwrap_err().kind(),
            ErrorKind::DuplicateKey,
            "{json}"
        );
        assert_eq!(
            schema.decode::<Value>(json).unwrap_err().kind(),
            ErrorKind::DuplicateKey,
            "{json}"
        );
    }
}

#[test]
fn a_whole_float_is_an_integer() {
    assert_eq!(
        Schema::array(Schema::integer()).decode::<Vec<u32>>("[7.0, 1e2, -0.0]"),
        Ok(vec![7, 100, 0])
    );
    says(&Schema::integer(), "7.5", "expected an integer, found 7.5");
    says(
        &Schema::array(Schema::number()).keyword("uniqueItems", true),
        "[1, 2, 1.0]",
        "/2: expected unique items, found a repeat of item 0",
    );
    let either = Schema::any_of([Schema::integer(), Schema::number()]);
    assert_eq!(either.decode::<Value>("7.0").unwrap().to_string(), "7.0");
}

#[test]
fn text_that_is_not_json_says_where() {
    says(
        &events(),
        "{\n  \"events\": [,]}",
        "invalid JSON: expected value at line 2 column 14, near `,]}`",
    );
    says(
        &events(),
        r#"{"events": []} {}"#,
        "invalid JSON: trailing characters at line 1 column 16, near `{}`",
    );
    says(
        &events(),
        r#"{"events": [], "x": "ab"#,
        "the JSON is truncated: it ends at line 1 column 23, before it is complete",
    );
    assert_eq!(
        Schema::string()
            .validate_json(r#""\ud800""#)
            .unwrap_err()
            .kind(),
        ErrorKind::Syntax
    );
    let utf16: Vec<u8> = "\u{feff}{}"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert!(
        events()
            .validate_json(utf16)
            .unwrap_err()
            .to_string()
            .starts_with("expected UTF-8")
    );
    assert_eq!(
        events().validate_json("\u{feff}{\r\n\t\"events\" : [ ]\r\n}\r\n"),
        Ok(())
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert_eq!(Schema::any().validate_json(nested(128)), Ok(()));
    for levels in [129, 1_000_000] {
        assert_eq!(
            Schema::any()
                .validate_json(nested(levels))
                .unwrap_err()
                .kind(),
            ErrorKind::TooDeep
        );
        assert_eq!(
            Schema::any()
                .decode::<Value>(nested(levels))
                .unwrap_err()
                .kind(),
            ErrorKind::TooDeep
        );
    }
    let deep = (0..200).fold(Value::Null, |inner, _| json!([inner]));
    assert_eq!(
        Schema::any().validate_value(deep).unwrap_err().kind(),
        ErrorKind::TooDeep
    );
    assert_eq!(
        Schema::any()
            .validate_json(vec![0; (256 << 20) + 1])
            .unwrap_err()
            .kind(),
        ErrorKind::TooLarge
    );
}

/// Each level has two branches that only its last key tells apart, so backtracking would take 2^120 steps.
#[test]
fn nested_unions_end_on_a_small_stack() {
    let branch = |last: &str| {
        Schema::object()
            .required(
                "next",
                Schema::reference("Node").nullable().description(last),
            )
            .required(last, Schema::integer())
    };
    let tight = Schema::object()
        .required("next", Schema::reference("Node"))
        .required("c", Schema::integer());
    let schema = Schema::reference("Node")
        .definition("Node", Schema::any_of([branch("a"), branch("b"), tight]));
    let nested = |end: &str| r#"{"next":"#.repeat(120) + end + &r#","b":1}"#.repeat(120);
    let run = move || {
        assert_eq!(schema.validate_json(nested("null")), Ok(()));
        assert_eq!(
            schema.validate_json(nested("7")).unwrap_err().violations()[0].path(),
            "/next".repeat(120)
        );
        let sent = schema
            .for_dialect(gen_jsonschema_runtime::Dialect::OpenAi)
            .unwrap();
        assert!(sent.read_reply(nested("null")).is_ok() && sent.read_reply(nested("7")).is_err());
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}

#[cfg(feature = "boon")]
#[test]
fn boon_judges_the_other_keywords() {
    let time = Schema::object().required("at", Schema::string().keyword("format", "date-time"));
    says(
        &time,
        r#"{"at": "noon"}"#,
        r#"/at: expected a string in the format date-time (RFC 3339, such as 2024-05-17T09:30:00Z), found "noon""#,
    );

    let pets = json!({ "oneOf": [
        { "properties": { "kind": { "const": "cat" }, "lives": { "type": "integer" } } },
        { "properties": { "kind": { "const": "dog" } }, "required": ["tricks"] },
    ] });
    let pets = Schema::object().required("pet", Schema::parse(pets.to_string()).unwrap());
    says(
        &pets,
        r#"{"pet": {"kind": "dog"}}"#,
        r#"/pet: missing required property "tricks""#,
    );

    let deep = Schema::parse(
        r##"{"oneOf": [{"type": "null"}, {"type": "array", "items": {"$ref": "#"}}]}"##,
    )
    .unwrap();
    let run = move || {
        assert!(
            deep.validate_json("[".repeat(128) + "1" + &"]".repeat(128))
                .is_err()
        )
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}

#[cfg(not(feature = "boon"))]
#[test]
fn without_boon_a_pattern_is_refused_by_name() {
    assert!(
        Schema::parse(r#"{"pattern": "a"}"#)
            .unwrap_err()
            .to_string()
            .contains("`boon` feature")
    );
}
