//! `#[jsonschema(…)]`, `$defs`, and how errors look.

use super::{errors, fails, files, outline, schema};
use serde_json::json;

#[test]
fn all_errors_are_drawn_in_one_run() {
    let fixture = "@root
struct Root {
    #[jsonschema(minimun = 1)]
    count: u8,
    id: OrderId,
}
struct OrderId;";
    let expected = r#"error: unknown key `minimun`
 --> src/lib.rs:3:18
  |
3 |     #[jsonschema(minimun = 1)]
  |                  ^^^^^^^
  |
  = help: did you mean `minimum`?

error: cannot tell the JSON of `OrderId`, because it does not derive `Deserialize`
 --> src/lib.rs:7:8
  |
7 | struct OrderId;
  |        ^^^^^^^
  |
  = help: derive `serde::Deserialize`, if the impl is simply missing
  = help: say what its JSON is, in Cargo.toml:
          [package.metadata.jsonschema.types]
          "crate::OrderId" = "…"
  = help: the value is a Rust type with the same JSON, "_" for the type as it is declared, or { schema = '{…}' }
"#;
    assert_eq!(errors(fixture), expected);
}

#[test]
fn an_attribute_that_does_not_fit_is_refused() {
    let cases = [
        ("pattern = \"(\"", "String", "bad pattern"),
        ("pattern = \"(?=a)\"", "String", "bad pattern"),
        (
            "pattern = r\"\\p{Letters}\"",
            "String",
            "property not found",
        ),
        ("minimum = 1", "String", "is for numbers"),
        ("max_length = 1", "Vec<String>", "give them a newtype"),
        ("maximum = 300", "Option<u8>", "outside the range"),
        ("minimum = 0.5", "u8", "expected an integer"),
        ("minimum = 5, exclusive_maximum = 5", "f64", "no value fits"),
        ("min_items = 3", "[u8; 2]", "no value fits"),
        ("multiple_of = 0", "u8", "above zero"),
        ("min_length = -1", "String", "expected a count"),
        ("format = \"email\"", "uuid::Uuid", "already has a `format`"),
        ("as_ref", "u8", "belongs on a type"),
        ("minimum = 1, minimum = 2", "u8", "given twice"),
        ("with = \"u8\", raw = \"{}\"", "u8", "only one of"),
        ("raw = \"{\"", "u8", "truncated"),
        (
            r##"raw = r#"{"type": "strng"}"#"##,
            "u8",
            "`type` cannot be",
        ),
    ];
    for (keys, ty, words) in cases {
        fails(
            &format!("@root struct Root {{ #[jsonschema({keys})] field: {ty} }}"),
            &[words],
        );
    }
}

#[test]
fn annotations_and_constraints_land_on_the_value() {
    let fixture = r#"
        const MAX: u8 = 9;
        /// Of the type.
        @root #[jsonschema(nested)] struct Digit(#[jsonschema(maximum = MAX)] u8);
        /// Replaced.
        @root #[jsonschema(description = "Given.", title = "Title", example = json!({"a": -1, "b": [null]}))]
        struct Root { /** Of the field. */ #[jsonschema(minimum = 2, maximum = 20)] a: Option<Digit>, b: Digit }"#;
    let schema = schema(fixture);
    assert_eq!(
        (&schema["description"], &schema["title"]),
        (&json!("Given."), &json!("Title"))
    );
    assert_eq!(schema["examples"], json!([{ "a": -1, "b": [null] }]));
    assert_eq!(
        schema["properties"]["a"],
        json!({ "type": ["integer", "null"], "description": "Of the field.", "minimum": 2, "maximum": 9 })
    );
    assert_eq!(schema["properties"]["b"]["description"], "Of the type.");
    assert_eq!(files(fixture).len(), 2);
}

#[test]
fn schemars_keys_are_honoured_or_named() {
    let field = r#"struct Root(#[schemars(length(equal = 2), regex(pattern = "^a"), title = "T")] String);"#;
    assert_eq!(
        schema(&format!("@root {field}")),
        json!({ "type": "string", "minLength": 2, "maxLength": 2, "pattern": "^a", "title": "T" })
    );
    assert_eq!(
        outline("@root #[schemars(!into)] struct Root(u8);"),
        "integer"
    );
    let other = r#"struct Root(#[schemars(schema_with = "f")] String);"#;
    let warnings = super::run_with(&format!("@root {other}"), &[])
        .unwrap()
        .warnings;
    assert!(warnings[0].contains("`schema_with` is left out"));
    assert_eq!(
        outline(&format!("@root #[derive(schemars::JsonSchema)] {other}")),
        "string"
    );
}

#[test]
fn optional_needs_its_serde_attributes() {
    let field = "struct Root { a: gen_jsonschema_runtime::Optional<u8> }";
    fails(&format!("@root {field}"), &["add `#[serde(default)]`"]);
    fails(
        &format!("@root #[derive(serde::Serialize)] #[serde(default)] {field}"),
        &["add `#[serde(skip_serializing_if"],
    );
    assert_eq!(
        outline(&format!("@root #[serde(default)] {field}")),
        "{a?: integer}"
    );
}

#[test]
fn unions_are_flat_with_the_tag_first() {
    let fixture = r#"
        @de #[serde(tag = "type")] enum Dest { Home, Away { at: u8 } }
        @root struct Root { id: u8, #[serde(flatten)] dest: Dest, next: Option<Dest> }"#;
    let next = r#"next?: {type: "Home"} | {type: "Away", at: integer} | null"#;
    assert_eq!(
        outline(fixture),
        format!(
            r#"{{type: "Home", id: integer, {next}}} | {{type: "Away", id: integer, at: integer, {next}}}"#
        )
    );
}

#[test]
fn the_output_view_is_what_serde_writes() {
    let fixture = r#"@root #[derive(serde::Serialize)] #[jsonschema(output)] struct Both {
        #[serde(rename(serialize = "A"))] a: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")] b: Option<bool>,
        #[serde(skip_serializing)] c: u8,
    }"#;
    let output: serde_json::Value =
        serde_json::from_str(&files(fixture)["Both.output.json"]).unwrap();
    assert_eq!(
        (&output["required"], &output["properties"]["b"]),
        (&json!(["A"]), &json!({ "type": "boolean" }))
    );
    assert!(output["properties"].get("c").is_none());
    fails(
        "@root #[jsonschema(output)] struct Root;",
        &["does not derive `Serialize`"],
    );
    fails(
        "@root #[derive(serde::Serialize)] #[jsonschema(output)] struct Root(time::Date);",
        &["depends on a feature"],
    );
}

#[test]
fn names_must_be_unique_and_safe() {
    fails(
        "mod a { @root struct Args; } mod b { @root struct ARGS; }",
        &["two schemas would be written", "name = "],
    );
    let shared = "@root #[jsonschema(nested, as_ref)] pub struct Id(u8);";
    fails(
        &format!("mod a {{ {shared} }} mod b {{ {shared} }} @root struct Root(a::Id, b::Id);"),
        &["two `as_ref` types"],
    );
    for name in [
        "../out", "/abs", "a\\\\b", "", ".hidden", "a\\nb", "X.output",
    ] {
        fails(
            &format!("@root #[jsonschema(name = \"{name}\")] struct Root;"),
            &["cannot be the name"],
        );
    }
    assert_eq!(
        files("mod shared;\n//- src/main.rs\nmod shared;\n//- src/shared.rs\n@root struct Root;")
            .len(),
        2
    );
}

#[test]
fn other_definitions_are_told_apart_by_module() {
    let node = "@de pub struct Node { next: Vec<Node> }";
    assert_eq!(
        outline(&format!(
            "mod a {{ {node} }} mod b {{ {node} }} @root struct Root(a::Node, b::Node);"
        )),
        "(&a_Node, &b_Node)"
    );
    assert_eq!(
        outline("@de struct L<T>(T, Vec<L<T>>); @root struct Root(L<u8>, L<Vec<bool>>);"),
        "(&L_u8, &L_Vec_bool)"
    );
}

#[test]
fn a_method_needs_one_value_to_be_called_on() {
    let inner =
        "@root #[jsonschema(nested)] struct Inner { #[jsonschema(schema_method = m)] a: u8 }";
    fails(
        &format!("{inner} @root struct Root {{ all: Vec<Inner> }}"),
        &["none or many"],
    );
    fails(
        &format!("{inner} @de struct Middle(Inner); @root struct Root {{ middle: Middle }}"),
        &["must be marked"],
    );
}

#[test]
fn unroll_says_how_many_levels_a_dialect_spells_out() {
    for (attribute, levels) in [("", 3), ("#[jsonschema(unroll = 5)]", 5)] {
        let source = format!(
            "@root {attribute} struct Root {{ below: Vec<Root> }}
            //- +
            [package.metadata.jsonschema]
            dialects = ['gemini']
            pretty = false"
        );
        let sent = &super::files(&source)["gemini/Root.json"];
        assert_eq!(sent.matches(r#""below":"#).count(), levels, "{sent}");
    }
}
