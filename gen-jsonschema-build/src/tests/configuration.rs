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
    assert!(none.rust.contains(r#""required":["name"]"#) && none.rust.contains("(Plain "));
    assert!(all.rust.contains(r#""required":["n","extra"]"#) && !all.rust.contains("(Plain "));
    assert_eq!(
        outline(&format!(
            "{FEATURED}[package.metadata.jsonschema]\nfeatures = [\"web\"]"
        )),
        "{n: integer}"
    );
}

#[test]
fn the_test_build_and_the_ordinary_one_each_get_their_own_schema() {
    for (source, committed, in_tests) in [
        ("@root struct Root { #[cfg(test)] a: u8 }", "{}", r#""required":["a"]"#),
        ("#[cfg(test)] @root struct Root(String); #[cfg(not(test))] @root struct Root(bool);", "boolean", "string"),
        ("#[cfg(test)] type T = String; #[cfg(not(test))] type T = bool; @root struct Root(T);", "boolean", "string"),
        (
            "mod real { pub type T = bool; } mod fake { pub type T = String; }
             use real::*; #[cfg(test)] use fake::T; @root struct Root(T);",
            "boolean",
            "string",
        ),
        (
            "mod real { pub type T = bool; } use real::*;
             #[cfg(test)] @de struct T(String); @root struct Root(T);",
            "boolean",
            "string",
        ),
        (
            "struct L; impl L { #[cfg(test)] const N: usize = 7; #[cfg(not(test))] const N: usize = 2; }
             @root struct Root([bool; L::N]);",
            "[boolean; 2]",
            r#""maxItems":7"#,
        ),
    ] {
        assert_eq!(outline(source), committed, "{source}");
        let rust = run_with(source, &[]).unwrap().rust;
        assert!(rust.contains("cfg (test)") && rust.contains(in_tests), "{rust}");
    }
    let unchanged = "@root struct Root { #[cfg_attr(test, serde(skip_serializing))] a: u8 }";
    assert_eq!(outline(unchanged), "{a: integer}");
}

#[test]
fn a_condition_is_decided_or_refused() {
    let variants = |condition: &str| format!("@root enum Root {{ A, #[cfg({condition})] B }}");
    let script = |line: &str| format!("\n//- build.rs\nfn main() {{ println!({line}); }}");
    assert_eq!(outline(&variants("loom")), r#""A""#);
    assert_eq!(
        outline(&(variants("loom") + &script(r#""cargo::rustc-cfg=gpu""#))),
        r#""A""#
    );
    for undecided in [
        variants(r#"panic = "unwind""#),
        variants("gpu") + &script(r#""cargo::rustc-cfg=gpu""#),
        variants("gpu") + &script(r#""cargo::rustc-cfg={name}""#),
        variants(r#"feature = "gpu""#) + &script(r#""cargo::rustc-cfg=feature=\"gpu\"""#),
    ] {
        fails(&undecided, &["cannot tell whether this condition holds"]);
    }
    fails(
        r#"#[cfg(panic = "abort")] type T = u8; #[cfg(panic = "unwind")] type T = bool; @root struct Root(T);"#,
        &["two meanings"],
    );
    assert_eq!(
        outline(r#"@root struct Root { #[cfg(panic = "abort")] #[serde(skip)] a: u8 }"#),
        "{}"
    );
}

#[test]
fn edition_2015_gets_one_clear_message() {
    let manifest = "@root struct Root;\n//- Cargo.toml\n[package]\nname = 'app'";
    fails(manifest, &["needs edition 2018 or later"]);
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
        &format!(
            "@root struct Root {{ }}\n\n@de struct In<T> {{\n    below: T }} @root struct Tower({}u8{});",
            "In<".repeat(12),
            ">".repeat(12)
        ),
        settings,
    ));
    assert!(
        errors.contains("cannot fit openai")
            && errors.contains("src/lib.rs:4:5")
            && !errors.contains("fit anthropic"),
        "{errors}"
    );
    let tools = r#"@root #[jsonschema(tools)] enum Root { #[serde(rename = "fs.read")] Read }"#;
    fails(&with_settings(tools, settings), &["the name \"fs.read\""]);
}

#[test]
fn a_listed_instance_has_its_impl_in_tests_too() {
    let source = "@root struct Page<T> { #[serde(flatten)] rest: T } @de struct Line { count: u8 }
        #[cfg(test)] @root struct Fixture(u8);
        //- +
        [package.metadata.jsonschema]
        roots = ['Page<Line>']";
    let rust = run_with(source, &[]).unwrap().rust;
    let arm = rust.lines().find(|line| line.contains("(Page ")).unwrap();
    assert!(
        arm.contains("for Page < Line >") && !arm.contains("cfg"),
        "{arm}"
    );
}
