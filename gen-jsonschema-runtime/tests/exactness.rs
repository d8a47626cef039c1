//! Numbers, raw values and odd keys come through every way in unchanged. CI also runs this with `arbitrary_precision`.

use gen_jsonschema_runtime::{Api, Dialect, ErrorKind, Schema, Violation};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[test]
fn floats_have_the_bits_that_plain_serde_gives() {
    let (schema, mut random) = (Schema::array(Schema::number()), fastrand::Rng::with_seed(1));
    let sent = schema.for_dialect(Dialect::OpenAi).unwrap();
    for _ in 0..3000 {
        let digits = random.usize(..18);
        let text = format!(
            "[{:.digits$}e{}, {}]",
            random.f64() * 100.0,
            random.i32(-30..30),
            random.f64() * 100.0
        );
        let plain: Vec<f64> = serde_json::from_str(&text).unwrap();
        assert_eq!(schema.decode(&text), Ok(plain.clone()), "{text}");
        assert_eq!(
            schema.decode_value(json!(plain)),
            Ok(json!(plain)),
            "{text}"
        );
        assert_eq!(
            sent.decode_reply(format!(r#"{{"value": "{text}"}}"#)),
            Ok(plain),
            "{text}"
        );
        assert_eq!(
            sent.read_reply(&text).unwrap(),
            serde_json::from_str::<Value>(&text).unwrap(),
            "{text}"
        );
    }
}

#[test]
fn a_value_holds_what_plain_serde_puts_there() {
    // Under `arbitrary_precision`, serde_json's own `Number` hands a visitor the integer `-0` as 0.
    let is_arbitrary = "1.50".parse::<Value>().unwrap().to_string().ends_with('0');
    let zero = if is_arbitrary { "-0.0" } else { "-0" };
    let text = &format!(
        "[1.50, {zero}, 1e2, 123456789012345678901234567890, 0.1000000000000000000001, 18446744073709551615]"
    );
    let plain: Value = serde_json::from_str(text).unwrap();
    assert_eq!(
        Schema::any().decode::<Value>(text).unwrap().to_string(),
        plain.to_string()
    );
    assert_eq!(
        Schema::any()
            .decode_value::<Value>(&plain)
            .unwrap()
            .to_string(),
        plain.to_string()
    );
}

#[test]
fn numbers_are_compared_exactly() {
    let with = |keyword: &str, value: Value| Schema::number().keyword(keyword, value);
    assert_eq!(
        Schema::integer().decode("931291933797270.00"),
        Ok(931_291_933_797_270_u64)
    );
    assert!(
        Schema::integer()
            .validate_json("1.0000000000000000001")
            .is_err()
    );
    assert!(Schema::integer().validate_json("1e-999").is_err());
    assert!(with("multipleOf", json!(3)).validate_json("1e18").is_err());
    assert!(
        with("maximum", json!(9_007_199_254_740_992_u64))
            .validate_json("9007199254740992.5")
            .is_err()
    );
    assert!(
        with("exclusiveMinimum", json!(0))
            .validate_json("1e-999")
            .is_ok()
    );
    let set = Schema::array(Schema::number()).keyword("uniqueItems", true);
    assert!(set.validate_json("[1000000000000000, 1e15]").is_err());
    assert!(
        set.validate_json("[9007199254740992, 9007199254740993.0]")
            .is_ok()
    );
    let prices = with("multipleOf", json!(0.01));
    assert!((0..10_000).all(|cents| {
        prices
            .validate_json(format!("{}.{:02}", cents / 100, cents % 100))
            .is_ok()
    }));
    assert!(prices.validate_json("19.991").is_err());
}

#[test]
fn a_raw_value_is_checked_and_keeps_its_text() {
    type Raws = BTreeMap<String, Box<RawValue>>;
    let schema = Schema::object()
        .required("raw", Schema::map(Schema::any()))
        .optional("count", Schema::integer());
    assert_eq!(
        schema.decode::<Raws>(r#"{"raw": 7}"#).unwrap_err().kind(),
        ErrorKind::Type
    );
    assert_eq!(
        schema
            .decode::<Raws>(r#"{"raw": {"a": 1, "a": 1}}"#)
            .unwrap_err()
            .kind(),
        ErrorKind::DuplicateKey
    );
    let raw = r#"{ "a" : 1.50, "b": "\u0041" }"#;
    assert_eq!(
        schema
            .decode::<Raws>(format!(r#"{{"raw": {raw}, "count": 1.0}}"#))
            .unwrap()["raw"]
            .get(),
        raw
    );
    let slipped = schema
        .for_dialect(Dialect::Mcp)
        .unwrap()
        .decode_reply::<Raws>(format!(r#"{{"raw": {raw}, "count": "1"}}"#));
    assert_eq!(slipped.unwrap()["raw"].get(), raw);
}

#[test]
fn serde_jsons_private_keys_are_keys() {
    let schema = Schema::map(Schema::string());
    let key = "$serde_json::private::RawValue";
    let text = format!(r#"{{"{key}": "[1,2]"}}"#);
    assert_eq!(
        schema.decode::<BTreeMap<String, String>>(&text).unwrap()[key],
        "[1,2]"
    );
    assert_eq!(
        schema
            .for_dialect(Dialect::Mcp)
            .unwrap()
            .read_reply(&text)
            .unwrap()[key],
        "[1,2]"
    );
    // This test turns on `raw_value`, under which no deserializer can make a `Value` take the key for one.
    assert_eq!(
        schema.decode::<Value>(&text).unwrap_err().kind(),
        ErrorKind::Decode
    );
}

#[test]
fn no_keyword_is_a_hint() {
    let text = r#"{"type":"object","properties":{"a":{"type":"string","$$encoding":"text"}}}"#;
    let schema = Schema::parse(text).unwrap();
    assert_eq!(schema.as_str(), text);
    assert_eq!(
        schema
            .for_dialect(Dialect::Mcp)
            .unwrap()
            .read_reply(r#"{"a": "[1]"}"#),
        Ok(json!({ "a": "[1]" }))
    );
}

#[test]
fn common_formats_need_no_engine() {
    let cases = [
        ("date", "2024-02-29", "+024-+1-+1"),
        ("time", "23:59:60Z", "12:59:60Z"),
        (
            "date-time",
            "2024-05-17T09:30:00.5+02:00",
            "2024-05-17T09:30:00",
        ),
        (
            "uuid",
            "123e4567-e89b-12d3-a456-426614174000",
            "123e4567e89b12d3a456426614174000",
        ),
        ("ipv4", "10.0.0.1", "10.0.0.256"),
        ("ipv6", "::1", "1::1::1"),
    ];
    for (format, good, bad) in cases {
        let schema = Schema::string().keyword("format", format);
        assert_eq!(schema.validate_value(json!(good)), Ok(()));
        assert_eq!(
            schema.validate_value(json!(bad)).unwrap_err().kind(),
            ErrorKind::Format
        );
    }
}

#[test]
fn public_types_convert() {
    let schema: Schema =
        serde_json::from_value(json!({ "type": "integer", "maximum": 1.5 })).unwrap();
    assert_eq!(
        Schema::try_from(serde_json::to_value(&schema).unwrap()).unwrap(),
        schema
    );
    let violation = schema.validate_json("2").unwrap_err().violations()[0].clone();
    assert_eq!(json!(violation)["kind"], "range");
    assert_eq!(
        serde_json::from_value::<Violation>(json!(violation)).unwrap(),
        violation
    );
    assert_eq!(
        serde_json::from_value::<Vec<Dialect>>(json!(Dialect::ALL)).unwrap(),
        Dialect::ALL
    );
    assert!(
        Api::ALL
            .iter()
            .all(|api| api.to_string().parse() == Ok(*api))
    );
    assert!(
        !Schema::reference("None")
            .validate_json("1")
            .unwrap_err()
            .is_model_fault()
    );
}
