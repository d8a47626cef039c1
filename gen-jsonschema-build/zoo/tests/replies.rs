//! What `from_json`, `from_reply`, tool sets and run-time schemas do with real types.

use gen_jsonschema_runtime::Dialect::{Anthropic, Gemini, Mcp, OpenAi};
use gen_jsonschema_runtime::{
    Api, Checked, Dialect, ErrorKind, JsonSchema, Nullable, Optional, RenderedSchema, ToolSet,
};
use serde_json::{Value, json};
use zoo::types::enums::{Color, Holder, Internal, Level};
use zoo::types::interfaces::{Latest, Log};
use zoo::types::known::Parsed;
use zoo::types::rendered::{Edit, Percent, Progress};
use zoo::types::structs::{Floats, Limited, Optionality, Renamed, ThreeStates, Wide};
use zoo::types::tools::{AdjacentCall, Call, InternalCall, Search};
use zoo::types::{conversions, recursion};

#[test]
fn the_wrappers_keep_their_rows_in_plain_serde() {
    let base =
        json!({ "required": 1, "nullable": null, "nullable_struct": null, "around_option": null });
    let read = serde_json::from_value::<Optionality>;
    let value = read(base.clone()).unwrap();
    assert_eq!(
        (value.optional, value.nullable),
        (Optional::Absent, Nullable::Null)
    );

    let mut with_null = base.clone();
    with_null["optional"] = Value::Null;
    assert!(read(with_null).is_err());
    let mut without = base;
    without.as_object_mut().unwrap().remove("nullable");
    assert_eq!(
        read(without).unwrap_err().to_string(),
        "missing field `nullable`"
    );
}

#[test]
fn large_integers_keep_every_digit() {
    let wide = |unsigned: &str| {
        Wide::from_json(format!(
            r#"{{"unsigned":{unsigned},"signed":-1e30,"positive":7.0,"positive_byte":1,"not_zero":1,"generic":1}}"#
        ))
    };
    let read = wide("340282366920938463463374607431768211455").unwrap();
    assert_eq!(
        (read.unsigned, read.signed, read.positive.get()),
        (u128::MAX, -(10i128.pow(30)), 7)
    );
    assert_eq!(
        wide("9007199254740993.0").unwrap().unsigned,
        9_007_199_254_740_993
    );
    assert_eq!(
        wide("1e39").unwrap_err().violations()[0].path(),
        "/unsigned"
    );
}

#[test]
fn a_float_that_overflows_f32_is_reported() {
    let error = Floats::from_json(r#"{"single": 1e300, "number": 1e300}"#).unwrap_err();
    assert_eq!(
        (error.kind(), error.violations()[0].path()),
        (ErrorKind::Range, "/single")
    );
}

#[test]
fn a_types_own_check_is_reported_with_its_path() {
    let json = r#"{"id": "a", "even": 2, "point": [1, 2], "users": ["ada", "root"], "length": 1}"#;
    assert_eq!(conversions::Converted::validate_json(json), Ok(()));
    assert_eq!(
        conversions::Converted::from_json(json)
            .unwrap_err()
            .to_string(),
        "/users/1: that name is reserved"
    );

    let log = json!({ "events": [{ "!type": "Tick" }, { "!type": "created", "by": "root", "counts": {} }] });
    assert_eq!(
        Log::from_value(log).unwrap_err().to_string(),
        "/events/1: that name is reserved"
    );
}

#[test]
fn what_a_schema_cannot_say_is_checked_in_decoding() {
    let good = json!({
        "zoned": "2024-05-17T09:30:00+02:00[+02:00]", "quoted": "[1,2]", "port": "80", "pairs": [["a", 1], ["b", 2]],
    });
    assert_eq!(
        serde_json::to_value(Parsed::from_value(&good).unwrap()).unwrap(),
        good
    );
    assert_eq!(Parsed::output_schema().validate_value(&good), Ok(()));
    let faults = [
        ("/zoned", "2024-05-17T09:30:00[No/Where]"),
        ("/quoted", "[1,"),
        ("/port", "x"),
        ("/pairs/1/0", "a"),
    ];
    for (path, text) in faults {
        let mut bad = good.clone();
        *bad.pointer_mut(path).unwrap() = text.into();
        let error = Parsed::from_value(bad).unwrap_err();
        assert_eq!(
            (error.kind(), error.violations()[0].path()),
            (ErrorKind::Decode, path)
        );
    }
}

#[test]
fn null_and_absence_stay_apart() {
    let read = |patch: Value| {
        let reply = json!({ "patch": patch, "defaults_to_some": null, "double": null, "any": null, "last": true });
        ThreeStates::from_reply_value(OpenAi, reply).unwrap()
    };
    assert_eq!(read(Value::Null).patch, Optional::Absent);
    assert_eq!(read(Value::Null).defaults_to_some, Some(3));
    assert_eq!(
        read(json!({ "value": null })).patch,
        Optional::Present(Nullable::Null)
    );
    assert_eq!(
        read(json!({ "value": "x" })).patch,
        Optional::Present(Nullable::Value("x".into()))
    );
}

#[test]
fn aliases_and_letter_case_are_read_in_replies_only() {
    assert_eq!(
        Color::from_reply(Anthropic, r#"{"value": "crimson"}"#),
        Ok(Color::Red)
    );
    assert_eq!(
        Color::from_reply(Anthropic, r#"{"value": "Sea_Green"}"#),
        Ok(Color::SeaGreen)
    );
    assert_eq!(
        Color::from_json(r#""crimson""#).unwrap_err().kind(),
        ErrorKind::Enum
    );
    assert_eq!(
        Internal::from_reply(Mcp, r#"{"value": {"type": "made", "id": "7"}}"#),
        Ok(Internal::Created { id: 7, note: None })
    );
    assert_eq!(
        Renamed::from_reply(Gemini, r#"{"limit": 3}"#)
            .unwrap()
            .max_rows,
        3
    );
    assert_eq!(
        Renamed::from_reply(Gemini, r#"{"limit": 3, "maxRows": 4}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::DuplicateKey
    );
    assert!(!Renamed::schema().as_str().contains("limit"));
}

#[test]
fn errors_have_the_paths_that_the_model_wrote() {
    let error = Latest::from_reply(Anthropic, r#"{"_type": "Other", "id": 1}"#).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"/_type: expected "Only", found "Other""#
    );

    let reply = json!({ "events": [{ "type": "creatd", "id": 1 }], "pair": { "item_1": "a", "item_2": 40000 }, "level": "16" });
    let paths: Vec<_> = Holder::from_reply_value(Gemini, reply)
        .unwrap_err()
        .violations()
        .iter()
        .map(|it| it.path().to_owned())
        .collect();
    assert_eq!(paths, ["/events/0/type", "/pair/item_2"]);
    assert_eq!(
        Level::from_reply(Gemini, r#"{"value": "16"}"#),
        Ok(Level::High)
    );
}

#[test]
fn a_dropped_constraint_is_described_but_an_integer_types_range_is_not() {
    let sent = Limited::schema_for(Anthropic).unwrap().to_value();
    assert_eq!(
        sent["properties"]["share"]["description"],
        "In percent. Minimum: 1. Maximum: 100. Examples: [50]."
    );
    assert_eq!(
        Latest::schema_for(Anthropic).unwrap().to_value()["properties"]["id"],
        json!({ "type": "integer" })
    );
}

#[test]
fn a_description_beside_a_reference_survives_in_each_dialect() {
    for &dialect in Dialect::ALL {
        let sent = recursion::Shared::schema_for(dialect).unwrap();
        assert!(sent.as_str().contains("The first leaf."), "{sent:?}");
        assert!(std::ptr::eq(
            sent,
            recursion::Shared::schema_for(dialect).unwrap()
        ));
    }
}

#[test]
fn a_tool_set_has_a_definition_for_each_variant() {
    let tools = Call::definitions(Api::Anthropic).unwrap();
    let outline: Vec<_> = tools
        .iter()
        .map(|tool| format!("{} {}", tool["name"], tool["description"]))
        .collect();
    let expected = [
        r#""read_file" "Reads a file.""#,
        r#""search" "Searches the index.""#,
        r#""sign_in" "Signs in.""#,
        r#""wait" "Takes a bare number.""#,
        r#""stop" "Takes nothing.""#,
    ];
    assert_eq!(outline, expected);
    assert_eq!(Api::Anthropic.check_request(&Call::tools(), None), Ok(()));
    assert!(
        Call::definitions(Api::Gemini).unwrap()[4]
            .get("parameters")
            .is_none()
    );
}

#[test]
fn a_call_becomes_the_enum() {
    let read = Call::from_call(OpenAi, "read_file", r#"{"path": "a", "limit": null}"#);
    assert_eq!(
        read,
        Ok(Call::ReadFile {
            path: "a".into(),
            limit: None
        })
    );
    let search = Call::from_call_value(
        OpenAi,
        "search",
        json!({ "query": "q", "boosts": [{ "key": "a", "value": 2 }] }),
    );
    assert_eq!(
        search,
        Ok(Call::Search(Search {
            query: "q".into(),
            boosts: [("a".into(), 2)].into()
        }))
    );
    assert_eq!(
        Call::from_call(OpenAi, "wait", r#"{"value": 3}"#),
        Ok(Call::Wait(3))
    );
    assert_eq!(Call::from_call(OpenAi, "stop", ""), Ok(Call::Stop));
    assert_eq!(
        InternalCall::from_call(Mcp, "Add", r#"{"amount": 2}"#),
        Ok(InternalCall::Add { amount: 2 })
    );
    assert_eq!(
        InternalCall::from_call(Mcp, "Reset", "{}"),
        Ok(InternalCall::Reset)
    );
    assert_eq!(
        AdjacentCall::from_call(Mcp, "Add", r#"{"amount": 2}"#),
        Ok(AdjacentCall::Add { amount: 2 })
    );
    assert_eq!(
        AdjacentCall::from_call(Mcp, "Reset", "{}"),
        Ok(AdjacentCall::Reset)
    );

    let error = |name, arguments| {
        Call::from_call(OpenAi, name, arguments)
            .unwrap_err()
            .to_string()
    };
    assert!(error("readFile", "{}").ends_with(r#"did you mean "read_file"?"#));
    assert_eq!(
        error("sign_in", r#"{"user": "root"}"#),
        "/user: that name is reserved"
    );
    assert_eq!(
        error("wait", r#"{"value": 300}"#),
        "/value: expected at most 255, found 300"
    );
}

#[test]
fn checked_validates_in_plain_serde() {
    let read = serde_json::from_str::<Vec<Checked<Latest>>>;
    assert_eq!(
        read(r#"[{"!type": "Only", "id": 7.0}]"#).unwrap(),
        [Checked(Latest::Only { id: 7 })]
    );
    assert!(
        read(r#"[{"!type": "Only", "id": 7, "di": 1}]"#)
            .unwrap_err()
            .to_string()
            .starts_with("/di: unknown property")
    );
}

#[test]
fn providers_render_private_nested_and_flattened_fields() {
    let schema = Edit::between(&["a.rs"], &["b.rs", "c.rs"]).rendered_schema();
    let value = schema.to_value();
    let from = &value["properties"]["from"]["properties"]["place"]["properties"];
    assert_eq!(
        from["file"],
        json!({ "description": "A file that exists.", "type": "string", "enum": ["a.rs"] })
    );
    assert_eq!(from["lineNumber"]["description"], "lineNumber line");
    assert_eq!(value["properties"]["file"]["enum"], json!(["b.rs", "c.rs"]));
    assert_eq!(
        value["properties"]["mode"]["anyOf"][0]["enum"],
        json!(["mode", "The mode."])
    );
    assert!(!schema.as_str().contains("x-rendered"));

    let mut edit = json!({
        "from": { "place": { "file": "a.rs", "lineNumber": 1 } }, "file": "c.rs", "lineNumber": 2,
        "steps": [{ "Run": { "program": "ls" } }], "mode": null,
    });
    assert_eq!(
        schema
            .for_dialect(OpenAi)
            .unwrap()
            .decode_reply::<Edit>(edit.to_string())
            .unwrap()
            .steps
            .len(),
        1
    );
    edit["steps"][0]["Run"]["program"] = json!("rm");
    assert_eq!(
        schema.validate_value(&edit).unwrap_err().violations()[0].path(),
        "/steps/0/Run/program"
    );

    let committed: Value = serde_json::from_str(include_str!("../jsonschema/Edit.json")).unwrap();
    assert_eq!(committed["properties"]["file"]["x-rendered"], "to.file");
    assert!(zoo::judge(&committed)(&edit));
}

#[test]
fn a_hand_built_type_is_checked_wherever_it_is_used() {
    assert!(Percent::validate_json("100").is_ok() && Percent::validate_json("101").is_err());
    assert!(
        Progress::from_json(r#"{"done": null}"#).is_ok()
            && Progress::from_json(r#"{"done": 101}"#).is_err()
    );
}

#[test]
fn roots_have_functions() {
    assert_eq!(
        zoo::jsonschema_gen::names().as_str(),
        r#"{"type":"array","items":{"type":"string"}}"#
    );
    assert!(
        zoo::jsonschema_gen::page_u8()
            .validate_json(r#"{"rows": [256]}"#)
            .is_err()
    );
}

#[test]
fn digits_that_a_parser_has_lost_are_an_error() {
    let text = r#"{"unsigned":18446744073709551617,"signed":0,"positive":7,"positive_byte":1,"not_zero":1,"generic":1}"#;
    assert_eq!(Wide::from_json(text).unwrap().unsigned, (1 << 64) + 1);
    let error = serde_json::from_str::<Checked<Wide>>(text)
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("/unsigned: ") && error.contains("lost its last digits"),
        "{error}"
    );
}

#[test]
fn a_type_that_ignores_a_declared_value_is_an_error() {
    #[derive(Debug, serde::Deserialize)]
    struct Partial {
        #[serde(rename = "kept")]
        _kept: u8,
        #[serde(rename = "unwanted")]
        _unwanted: Option<serde::de::IgnoredAny>,
    }
    let number = gen_jsonschema_runtime::Schema::integer;
    let schema = gen_jsonschema_runtime::Schema::object()
        .required("kept", number())
        .optional("unwanted", number())
        .optional("lost", number());
    assert!(
        schema
            .decode::<Partial>(r#"{"kept": 1, "unwanted": 2}"#)
            .is_ok()
    );
    let error = schema
        .decode::<Partial>(r#"{"lost": 2, "kept": 1}"#)
        .unwrap_err();
    assert_eq!(
        (
            error.kind(),
            error.violations()[0].path(),
            error.is_model_fault()
        ),
        (ErrorKind::Dropped, "/lost", false)
    );
}

#[test]
fn the_arguments_of_a_call_can_be_streamed() {
    let mut stream = Call::call_stream(OpenAi, "read_file").unwrap();
    stream.push(r#"{"path": "src/ma"#).unwrap();
    assert_eq!(*stream.partial(), json!({ "path": "src/ma" }));
    stream.push(r#"in.rs", "limit": null}"#).unwrap();
    assert_eq!(
        stream.finish(),
        Ok(Call::ReadFile {
            path: "src/main.rs".into(),
            limit: None
        })
    );
    assert!(Call::call_stream(OpenAi, "write_file").is_err());
}
