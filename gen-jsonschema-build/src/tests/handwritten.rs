//! Hand-written impls and helpers, defaults, and the attributes of other crates.

use super::{fails, files, run_with};
use serde_json::{Value, json};

fn properties(source: &str) -> Value {
    let source = format!("use serde::{{Deserialize, Deserializer}}; {source}");
    serde_json::from_str::<Value>(&files(&source)["Root.json"]).unwrap()["properties"].take()
}

fn with_impl(body: &str) -> String {
    format!(
        "struct Id(String);
        impl<'de> serde::Deserialize<'de> for Id {{
            fn deserialize<D: serde::Deserializer<'de>>(d: D) -> Result<Self, D::Error> {{ {body} }}
        }}
        @root struct Root {{ id: Id }}"
    )
}

#[test]
fn an_impl_that_delegates_has_the_json_of_its_delegate() {
    let bodies = [
        ("let d = String::deserialize(d)?; check(d)", "string"),
        (
            "let flag: bool = serde::Deserialize::deserialize(d)?; make(flag)",
            "boolean",
        ),
        (
            "Ok(Id(<Vec<char>>::deserialize(d)?.into_iter().collect()))",
            "array",
        ),
        ("struct V; d.deserialize_str(V)", "string"),
        ("Self::try_with(|| u8::deserialize(d))", "integer"),
        (
            "#[derive(Deserialize)] struct Id { a: u8 } match Id::deserialize(d)?.a { _ => check() }",
            "object",
        ),
        (
            "if d.is_human_readable() { f64::deserialize(d).map(f) } else { g(d) }",
            "number",
        ),
    ];
    for (body, ty) in bodies {
        assert_eq!(properties(&with_impl(body))["id"]["type"], ty, "{body}");
    }
}

#[test]
fn an_impl_that_does_more_is_an_error_whose_line_guesses_nothing() {
    let bodies = [
        "match serde_json::Value::deserialize(d)? { _ => check() }",
        "d.deserialize_any(V)",
        "if flag() { String::deserialize(d).map(Id) } else { bool::deserialize(d).map(f) }",
        "let text = serde::Deserialize::deserialize(d)?; Ok(Id(text))",
        "Self::deserialize(d)",
    ];
    for body in bodies {
        fails(
            &with_impl(body),
            &["cannot tell the JSON of `Id`", "\"crate::Id\" = \"…\""],
        );
    }
}

#[test]
fn a_helper_is_read_and_a_tolerant_one_offers_the_type_of_its_field() {
    let found = properties(
        r#"
        fn lenient<'de, D: Deserializer<'de>>(d: D) -> Result<Option<u8>, D::Error> {
            #[derive(Deserialize)] #[serde(untagged)] enum Either { Int(u64), Text(String) }
            match Option::<Either>::deserialize(d)? { _ => check() }
        }
        fn or_default<'de, D, T>(d: D) -> Result<T, D::Error> where D: Deserializer<'de> {
            Ok(Option::<T>::deserialize(d)?.unwrap_or_default())
        }
        @root struct Root {
            #[serde(deserialize_with = "lenient")] a: Option<u8>,
            #[serde(deserialize_with = "or_default")] b: bool,
            #[serde(with = "humantime_serde")] c: std::time::Duration,
        }
        //- +
        humantime-serde = "1""#,
    );
    assert_eq!(
        found["a"],
        json!({ "type": ["integer", "null"], "minimum": 0, "maximum": 255 })
    );
    assert_eq!(found["b"], json!({ "type": ["boolean", "null"] }));
    assert!(found["c"]["pattern"].is_string());
}

#[test]
fn a_serialize_impl_is_read_if_all_its_branches_agree() {
    let source = |other: &str| {
        format!(
            "struct Id(u8);
            impl serde::Serialize for Id {{
                fn serialize<S: serde::Serializer>(&self, s: S) -> Result<S::Ok, S::Error> {{
                    if self.0 > 1 {{ s.collect_str(&self.0) }} else {{ {other} }}
                }}
            }}
            #[derive(serde::Serialize, gen_jsonschema_runtime::JsonSchema)] struct Root {{ id: Id }}"
        )
    };
    assert_eq!(
        properties(&source("s.serialize_none()"))["id"],
        json!({ "type": ["string", "null"] })
    );
    fails(
        &source("s.serialize_u8(1)"),
        &["cannot tell the JSON of `Id`"],
    );
}

#[test]
fn defaults_are_read_from_source() {
    let found = properties(
        r#"
        const PAGE: u32 = 5 * 10;
        fn page() -> u32 { PAGE }
        fn tags() -> Option<Vec<String>> { Some(vec!["a".to_string(), String::from("b")]) }
        fn now() -> u64 { clock() }
        #[derive(Deserialize, Default)] #[serde(rename_all = "lowercase")] enum Order { Up, #[default] Down }
        impl Root { fn order() -> Order { Order::Up } }
        impl Default for Root { fn default() -> Self { Self { g: true, ..other() } } }
        @root #[serde(default)] struct Root {
            #[serde(default = "page")] a: u32,
            #[serde(default = "tags")] b: Option<Vec<String>>,
            #[serde(default)] c: Order,
            #[serde(default = "Root::order")] d: Order,
            #[serde(default = "now")] e: u64,
            #[serde(default = "now")] #[jsonschema(default = 7)] f: u64,
            #[deprecated] g: bool,
            #[serde(default)] #[jsonschema(minimum = 1)] h: u8,
        }"#,
    );
    let defaults: Value = found
        .as_object()
        .unwrap()
        .values()
        .map(|field| field["default"].clone())
        .collect();
    assert_eq!(
        defaults,
        json!([50, ["a", "b"], "down", "up", null, 7, true, null])
    );
    assert_eq!(found["g"]["deprecated"], true);
}

#[test]
fn the_constraints_of_other_crates_are_honoured_or_named() {
    let source = r#"
        struct Opaque;
        #[derive(schemars::JsonSchema)] @root struct Root {
            #[validate(email, length(max = 9, message = "long"), custom(function = "f"))] a: String,
            #[garde(inner(range(min = 1)))] b: Vec<i32>,
            #[schemars(required, example = 3, extend("x-unit" = "s"))] c: Option<i32>,
            #[schemars(skip)] #[serde(default)] d: u8,
            #[schemars(with = "bool")] e: Opaque,
            #[schemars(with = "String")] f: uuid::Uuid,
            #[validate(regex(path = *PATTERN))] g: String,
        }
        //- +
        [package.metadata.jsonschema.types]
        "crate::Gone" = "u8""#;
    let expected = json!({
        "a": { "type": "string", "format": "email", "maxLength": 9 },
        "b": { "type": "array", "items": { "type": "integer", "minimum": 1 } },
        "c": { "type": "integer", "examples": [3], "x-unit": "s" },
        "e": { "type": "boolean" },
        "f": { "type": "string", "format": "uuid" },
        "g": { "type": "string" },
    });
    assert_eq!(properties(source), expected);
    let warnings = run_with(source, &[]).unwrap().warnings.join("\n");
    for words in [
        "`custom` is left out",
        "this constraint is left out",
        "`crate::Gone` matches nothing",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn a_schema_that_is_spelt_out_for_schemars_narrows_the_field() {
    let source = r#"
        struct Opaque;
        const MOST: u8 = 9;
        fn count(_: &mut SchemaGenerator) -> Schema {
            json_schema!({ "anyOf": [{ "type": "integer", "format": "uint8", "maximum": MOST }, { "type": "null" }] })
        }
        fn modes(_: &mut SchemaGenerator) -> Schema {
            serde_json::from_value(json!({ "type": "array", "items": { "enum": ["a", "b"] }, "not": {} })).unwrap()
        }
        fn object(_: &mut schemars::SchemaGenerator) -> Schema { schemars::json_schema!({ "type": "object" }) }
        fn computed(generator: &mut SchemaGenerator) -> Schema { String::json_schema(generator) }
        @root struct Root {
            #[schemars(schema_with = "count")] a: Option<u8>,
            #[schemars(schema_with = "modes")] b: Vec<String>,
            #[schemars(schema_with = "object")] c: serde_json::Value,
            #[schemars(schema_with = "object")] d: Opaque,
            #[schemars(schema_with = "computed")] e: String,
            #[schemars(schema_with = "modes")] f: Vec<bool>,
        }"#;
    let expected = json!({
        "a": { "type": ["integer", "null"], "minimum": 0, "maximum": 9 },
        "b": { "type": "array", "items": { "type": "string", "enum": ["a", "b"] } },
        "c": { "type": "object" },
        "d": { "type": "object" },
        "e": { "type": "string" },
        "f": { "type": "array", "items": { "type": "boolean" } },
    });
    assert_eq!(properties(source), expected);
    let warnings = run_with(source, &[]).unwrap().warnings.join("\n");
    for words in [
        "`not` is left out",
        "`schema_with` is left out",
        "is not of the field's type",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
}
