//! `cfg`, features, and the settings.

use super::{errors, fails, files, outline, run_with, schema};

const FEATURED: &str = r#"
    #[cfg_attr(all(unix, not(windows)), derive(gen_jsonschema_runtime::JsonSchema))]
    @de
    struct Root {
        #[cfg_attr(feature = "js", serde(rename = "n"))] name: u8,
        #[cfg(feature = "extra")] extra: u8,
        #[cfg(any(windows, debug_assertions, target_pointer_width = "32"))] elsewhere: u8,
    }
    #[cfg(not(feature = "js"))] @root struct Plain;
    //- +
    [features]
    js = []
    extra = []
    web = ["js"]
"#;

#[test]
fn committed_files_ignore_the_build_and_embedded_schemas_follow_it() {
    assert_eq!(outline(FEATURED), "{n: integer, extra: integer}");
    let (none, all) = (
        run_with(FEATURED, &[]).unwrap(),
        run_with(FEATURED, &["js", "extra", "web"]).unwrap(),
    );
    assert_eq!(none.files, all.files);
    assert!(none.rust.contains(r#""required":["name"]"#) && none.rust.contains("(Plain)"));
    assert!(all.rust.contains(r#""required":["n","extra"]"#) && !all.rust.contains("(Plain)"));
    assert_eq!(
        outline(&format!(
            "{FEATURED}[package.metadata.jsonschema]\nfeatures = [\"web\"]"
        )),
        "{n: integer}"
    );
}

#[test]
fn what_one_run_cannot_decide_is_an_error() {
    fails(
        "@root struct Root { #[cfg(test)] a: u8 }",
        &["depends on `cfg(test)`"],
    );
    fails(
        "@root struct Root { #[cfg_attr(test, serde(default))] a: u8 }",
        &["depends on `cfg(test)`"],
    );
    fails(
        "#[cfg(test)] @root struct Root(u8); #[cfg(not(test))] @root struct Root(bool);",
        &["two marked types"],
    );
    fails(
        "@root enum Root { A, #[cfg(has_gpu)] B }",
        &["cannot tell whether this condition holds"],
    );
    fails(
        "#[cfg(test)] type T = u8; #[cfg(not(test))] type T = bool; @root struct Root(T);",
        &["two meanings"],
    );
    assert_eq!(
        outline(
            "#[cfg_attr(test, derive(Debug))] @root struct Root { #[cfg(test)] #[serde(skip)] a: u8 }"
        ),
        "{}"
    );
}

#[test]
fn test_types_are_embedded_but_not_committed() {
    let outcome =
        run_with("#[cfg(test)] mod tests { @root struct Good { #[cfg(test)] a: u8 } @root struct Bad(Missing); }", &[])
            .unwrap();
    assert_eq!(outcome.files, Some([].into()));
    assert!(
        outcome.rust.contains(r#""required":["a"]"#)
            && outcome.rust.contains("cannot find the declaration")
    );
}

#[test]
fn a_dependencys_feature_counts_only_if_we_turn_it_on() {
    let fixture = |features: &str| {
        format!(
            r#"@root struct Root(geo::Point);
            //- +
            geo = {{ path = "../geo", features = [{features}] }}
            //- ../geo/Cargo.toml
            package = {{ name = "geo", edition = "2021" }}
            features = {{ default = ["flat"], flat = [], space = [] }}
            //- ../geo/src/lib.rs
            @de pub struct Point {{ #[cfg(feature = "flat")] x: u8, #[cfg(feature = "space")] z: u8, #[cfg(test)] t: u8 }}"#
        )
    };
    fails(
        &fixture(""),
        &[
            "../geo/src/lib.rs:1",
            "cannot tell whether this condition holds in `geo`",
        ],
    );
    assert_eq!(outline(&fixture("\"space\"")), "{x: integer, z: integer}");
}

fn with_settings(source: &str, settings: &str) -> String {
    format!("{source}\n//- +\n[package.metadata.jsonschema]\n{settings}")
}

#[test]
fn each_mistake_in_the_settings_is_shown_in_place() {
    let settings = "dialect = []\npretty = 1\nrefs = \"repeat\"\nfeatures = [\"x\"]\ndir = \"..\"\ntargets = [\"no.rs\"]\ntypes = { a = \"<\" }";
    let words = [
        "did you mean `dialects`?",
        "`true` or `false`",
        "did you mean `repeated`?",
        "no feature `x`",
        "must not hold",
        "no file",
        "not a Rust type",
    ];
    fails(&with_settings("", settings), &words);
    fails(
        &with_settings("", "roots = [\"crate::Nope\"]"),
        &["--> Cargo.toml:", "cannot find the type"],
    );
}

#[test]
fn roots_targets_and_pretty_are_honoured() {
    let source = "mod api { @de pub struct HTTPQuery; pub type Type = Vec<HTTPQuery>; }\n//- tests/api.rs\n@root struct InTest;";
    let settings = "pretty = false\nroots = [\"crate::api::HTTPQuery\", \"crate::api::Type\"]\ntargets = [\"tests/api.rs\"]";
    let outcome = run_with(&with_settings(source, settings), &[]).unwrap();
    let files = outcome.files.unwrap();
    assert_eq!(
        files["Type.json"],
        "{\"type\":\"array\",\"items\":{\"type\":\"null\"}}\n"
    );
    assert!(
        files.contains_key("InTest.json")
            && outcome.rust.contains("fn http_query()")
            && outcome.rust.contains("fn r#type()")
    );
}

#[test]
fn the_types_setting_follows_paths_wildcards_and_arguments() {
    let source = r#"
        mod inner { pub struct Id; } pub use inner::Id;
        mod de { pub fn tolerant_int() {} }
        @root struct Root(Id, #[serde(deserialize_with = "de::tolerant_int")] u8, serde_json::Small<bool>, serde_json::Two<u8, f64>, serde_json::P);"#;
    let settings = r#"types = { "crate::Id" = "uuid::Uuid", "crate::de::tolerant_*" = "_", "serde_json::Small" = "Vec<_>", "serde_json::Two" = "(_2, _1)", "serde_json::P" = { schema = '{"const":1}' } }"#;
    assert_eq!(
        outline(&with_settings(source, settings)),
        "(uuid, integer, [boolean], (number, integer), 1)"
    );
}

#[test]
fn definitions_are_copied_with_what_they_refer_to() {
    let source = r##"@root struct Root { #[jsonschema(ref = "Money")] price: Foreign }
        //- money.json
        {"properties": {"unit": {"$ref": "#/$defs/Unit"}, "sum": {"$ref": "#/$defs/Sum"}}, "$defs": {"Sum": {"type": "number"}}}
        //- unit.json
        {"enum": ["EUR"]}"##;
    let fixture = with_settings(
        source,
        r#"definitions = { Money = "money.json", Unit = "unit.json", Unused = "unit.json" }"#,
    );
    assert_eq!(
        schema(&fixture)["$defs"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["Money", "Sum", "Unit"]
    );
    fails(
        &with_settings(source, r#"definitions = { Money = "money.json" }"#),
        &["#/$defs/Unit", "names nothing"],
    );
    fails(source, &["there is no definition `Money`"]);
}

#[test]
fn dialects_are_committed_or_fail_at_the_field() {
    let settings = "dialects = [\"openai\", \"anthropic\"]";
    let written = files(&with_settings(
        "@root struct Root { a: Option<u8> }",
        settings,
    ));
    assert!(
        written["openai/Root.json"].contains("\"required\"")
            && written["anthropic/Root.json.sum"].contains("  Root.json\n")
    );

    let errors = errors(&with_settings(
        "@root struct Root {\n    tree: Tree }\n@de struct Tree {\n    below: Vec<Tree> }",
        settings,
    ));
    assert!(
        errors.contains("cannot fit anthropic: recursion")
            && errors.contains("src/lib.rs:4:5")
            && !errors.contains("fit openai"),
        "{errors}"
    );
    let tools = r#"@root #[jsonschema(tools)] enum Root { #[serde(rename = "fs.read")] Read }"#;
    fails(&with_settings(tools, settings), &["the name \"fs.read\""]);
}
