//! `Schema::parse`, the builder, and the walker.

use gen_jsonschema_runtime::{ErrorKind, Schema, walk};
use serde_json::{Value, json};

#[test]
fn properties_keep_the_order_they_were_added_in() {
    let schema = Schema::object()
        .optional("z", Schema::string().nullable().description("Last letter."))
        .required("m", Schema::enumeration([1, 2, 2]))
        .optional("a", Schema::array(Schema::constant(true)))
        .required(
            "b",
            Schema::any_of([
                Schema::any_of([Schema::number(), Schema::boolean()]),
                Schema::null(),
            ]),
        );
    let expected = json!({
        "type": "object",
        "properties": {
            "z": { "type": ["string", "null"], "description": "Last letter." },
            "m": { "type": "integer", "enum": [1, 2] },
            "a": { "type": "array", "items": { "type": "boolean", "const": true } },
            "b": { "anyOf": [{ "type": "number" }, { "type": "boolean" }, { "type": "null" }] },
        },
        "required": ["m", "b"],
        "additionalProperties": false,
    });
    assert_eq!(schema.as_str(), expected.to_string());
    assert_eq!(serde_json::to_string(&schema).unwrap(), schema.to_string());
}

#[test]
fn the_definitions_of_parts_move_to_the_root_without_mixing() {
    let part = |target: Schema| Schema::reference("Id").definition("Id", target);
    let list = Schema::parse(r##"{"type": "array", "items": {"$ref": "#"}}"##).unwrap();
    let schema = Schema::object()
        .required("a", part(Schema::string()))
        .required("b", part(Schema::integer()))
        .required("c", list);
    assert_eq!(
        schema.validate_json(r#"{"a": "x", "b": 1, "c": [[], [[]]]}"#),
        Ok(())
    );
    assert_eq!(
        schema
            .validate_json(r#"{"a": 1, "b": "x", "c": [{}]}"#)
            .unwrap_err()
            .violations()
            .len(),
        3
    );
}

#[test]
fn mistakes_are_errors() {
    let dangling = Schema::array(Schema::reference("Missing"));
    assert_eq!(
        dangling.validate_json("[]").unwrap_err().to_string(),
        r##"/items/$ref: unusable schema: `$ref` "#/$defs/Missing" names nothing"##
    );
    assert!(
        dangling
            .for_dialect(gen_jsonschema_runtime::Dialect::Mcp)
            .is_err()
    );
    assert_eq!(
        Schema::array(Schema::string().required("a", Schema::any()))
            .checked()
            .unwrap_err()
            .kind(),
        ErrorKind::Schema
    );

    let refused = [
        r##"{"$ref": "#"}"##,
        r##"{"$defs": {"a": {"$ref": "#/b"}}}"##,
        r#"{"type": "strng"}"#,
        r#"{"pattern": "("}"#,
        "[]",
    ];
    for text in refused {
        assert_eq!(
            Schema::parse(text).unwrap_err().kind(),
            ErrorKind::Schema,
            "{text}"
        );
    }
    assert_eq!(
        Schema::parse(r#"{"not":"#.repeat(100_000))
            .unwrap_err()
            .kind(),
        ErrorKind::TooDeep
    );
}

#[cfg(feature = "boon")]
#[test]
fn no_other_document_is_loaded() {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("other.json");
    std::fs::write(&file, "{}").unwrap();
    let error = Schema::parse(json!({ "$ref": format!("file://{}", file.display()) }).to_string())
        .unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("other documents are never loaded"),
        "{error}"
    );
}

#[test]
fn the_walker_visits_schemas_and_nothing_else() {
    let mark = |name: &str| json!({ "title": name });
    let mut schema = json!({
        "title": "root",
        "properties": { "properties": mark("a"), "title": { "title": "b", "items": [mark("c"), true] } },
        "const": mark("data"), "enum": [mark("data")], "default": { "items": mark("data") }, "examples": [mark("data")],
        "dependencies": { "x": ["title"], "y": mark("d") },
        "unevaluatedProperties": mark("e"),
        "$defs": { "f": { "title": "f", "$ref": "#" } },
        "x-other": mark("data"),
    });
    let mut titles = Vec::new();
    walk::walk(&mut schema, |node| {
        titles.push(node["title"].as_str().unwrap().to_owned())
    });
    assert_eq!(titles, ["root", "a", "b", "c", "d", "e", "f"]);
}

#[test]
fn rewrite_keeps_order_and_leaves_other_text_alone() {
    let strip = |node: &mut walk::Node| drop(node.shift_remove("title"));
    assert_eq!(
        walk::rewrite(
            r#"{"z": 1, "title": "t", "properties": {"title": {}}}"#,
            strip
        ),
        r#"{"z":1,"properties":{"title":{}}}"#
    );
    for text in ["true", "[ 1 ]", "{ \"title\":", ""] {
        assert_eq!(walk::rewrite(text, strip), text);
    }
}

#[test]
fn object_nodes_are_recognised() {
    let is = |node: Value| walk::is_object_node(&node);
    assert!(
        is(json!({ "type": "object" }))
            && is(json!({ "type": ["null", "object"] }))
            && is(json!({ "properties": {} }))
    );
    assert!(
        !is(json!({ "type": "string", "properties": {} })) && !is(json!({})) && !is(json!(true))
    );
}

#[cfg(feature = "boon")]
#[test]
fn a_bad_pattern_is_named() {
    let faults = [
        ("(", "unclosed group"),
        (r"\p{Lx}", "property not found"),
        ("(a{999}){999}", "size limit"),
    ];
    for (pattern, cause) in faults {
        for keyword in ["items", "not"] {
            let error = Schema::parse(json!({ keyword: { "pattern": pattern } }).to_string())
                .unwrap_err()
                .to_string();
            assert!(
                error.starts_with(&format!("unusable schema: bad pattern `{pattern}`: ")),
                "{error}"
            );
            assert!(error.contains(cause) && !error.contains('\n'), "{error}");
        }
    }
}

#[test]
fn a_reference_finds_its_target_among_many() {
    let table: serde_json::Map<_, _> = (0..40)
        .map(|n| (format!("d/{n}"), json!({ "anyOf": [{ "const": n }] })))
        .collect();
    let schema = |target: &str| {
        Schema::parse(json!({ "$ref": format!("#/$defs/{target}"), "$defs": table }).to_string())
    };
    let found = schema("d~137/anyOf/0").unwrap();
    assert!(found.validate_json("37").is_ok() && found.validate_json("36").is_err());
    assert!(schema("d~140").is_err() && schema("d~137/anyOf/00").is_err());
}

#[test]
fn a_later_definition_leaves_a_part_as_it_was() {
    let part = Schema::reference("Id").definition("Id", Schema::string());
    let schema = Schema::object()
        .required("a", part)
        .required("b", Schema::reference("Id"))
        .definition("Id", Schema::integer());
    assert_eq!(schema.validate_json(r#"{"a": "x", "b": 1}"#), Ok(()));
}

#[cfg(feature = "boon")]
#[test]
fn null_is_added_beside_keywords_that_would_rule_it_out() {
    let schema = Schema::parse(r#"{"type": "string", "oneOf": [{"const": "a"}]}"#).unwrap();
    assert_eq!(schema.nullable().validate_json("null"), Ok(()));
}

#[cfg(feature = "boon")]
#[test]
fn patterns_are_those_of_javascript() {
    let with = |pattern: &str| Schema::string().keyword("pattern", pattern);
    for pattern in [r"\A[[:alpha:]]+\z", "(?i)a", r"\pL", "[a-z&&b]"] {
        assert!(
            with(pattern)
                .checked()
                .unwrap_err()
                .to_string()
                .contains("JavaScript"),
            "{pattern}"
        );
    }
    assert_eq!(with(r"^\s.\b\w$").validate_json("\"\u{3000}éa\""), Ok(()));
    assert_eq!(
        with("^.$")
            .validate_json(r#""\r""#)
            .unwrap_err()
            .violations()[0]
            .expected(),
        "a string that matches ^.$"
    );
}
