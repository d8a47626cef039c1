//! `new --from-schemars`. Each case is one that a public server has.

use crate::scratch::{MANIFEST, Scratch};

/// Ports the files, checks that a second run changes nothing, and returns the notes and the files as one text.
#[track_caller]
fn ported(files: &[(&str, &str)]) -> String {
    let app = Scratch::new(files);
    let manifest = format!("{MANIFEST}schemars = \"1\"\n[features]\nschema = []\n");
    app.write("Cargo.toml", &manifest);
    let all = || {
        files
            .iter()
            .map(|(path, _)| app.read(path))
            .collect::<String>()
            + &app.read("Cargo.toml")
    };
    let before = all();
    app.ok("new --from-schemars --dry-run");
    assert_eq!(all(), before);

    let notes = app.ok("new --from-schemars");
    let after = all();
    app.ok("new --from-schemars");
    assert_eq!(all(), after);
    app.ok("gen");
    notes + &after
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn imports_derives_and_tools_are_ported() {
    let source = "\
use schemars::{JsonSchema, schema_for};

#[derive(serde::Deserialize, JsonSchema)]
pub struct Query { range: Range }

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Range { end: u8 }

#[tool]
fn search(Parameters(query): Parameters<Query>) { schema_for!(Query); }

#[derive(serde::Deserialize, JsonSchema)]
struct Nothing {}

#[tool]
fn other(mut all: Parameters<Nothing>, far: Parameters<elsewhere::Far>) { go(all) }
";
    let parts = [
        "schema_for!(Checked<Query>)",
        "to do: src/main.rs:17: this type is another crate's",
        "use gen_jsonschema_runtime::Checked;\nuse schemars::{schema_for};\nuse gen_jsonschema_runtime::JsonSchema;",
        "#[jsonschema(ignore_unknown)]\npub struct Query",
        "#[jsonschema(ignore_unknown)]\nstruct Nothing",
        "gen_jsonschema_runtime::JsonSchema)]\n#[serde(deny_unknown_fields)]\n#[jsonschema(nested)]\nstruct Range",
        "Parameters(Checked(query)): Parameters<Checked<Query>>",
        "(all: Parameters<Checked<Nothing>>, far: Parameters<elsewhere::Far>) { let mut all = Parameters(all.0.into_inner()); go(all) }",
        "features = [\"schemars\"]",
    ];
    assert_has(&ported(&[("src/main.rs", source)]), &parts);
}

#[test]
fn helpers_and_tests_follow_their_tools() {
    let server = "\
use rmcp::Json;

#[derive(serde::Deserialize, rmcp::schemars::JsonSchema)]
pub struct Query(u8);

#[tool(output_schema = schema_for_output::<Query>())]
fn search(Parameters(query): Parameters<Query>) -> Result<Json<Query>, ()> { answer(query) }

fn answer<T: schemars::JsonSchema>(value: T) -> Result<Json<T>, ()> { Ok(value).map(Json) }

mod tests {
    fn test() { let Json(found) = server.search(Parameters(Query(1))); }
}
";
    let http = "use axum::Json; fn health() -> Json<u8> { Json(1) }";
    let test = "fn test() { let query = Parameters(Query(2)); assert!(server.search(query)); helper(Parameters(3)); }";
    let parts = [
        "schema_for_output::<Checked<Query>>()",
        "fn answer<T: gen_jsonschema_runtime::JsonSchema>(value: T) -> Result<Json<Checked<T>>, ()>",
        ".map(|value| Json(Checked(value)))",
        "mod tests {\n    use gen_jsonschema_runtime::Checked;",
        "let Json(Checked(found)) = server.search(Parameters(Checked(Query(1))));",
        http,
        "let query = Parameters(Checked(Query(2))); assert!(server.search(query)); helper(Parameters(3));",
    ];
    let files = [
        ("src/lib.rs", server),
        ("src/http.rs", http),
        ("tests/calls.rs", test),
    ];
    assert_has(&ported(&files), &parts);
}

#[test]
fn namesakes_conditions_and_macros_are_ported() {
    let source = "\
mod a { #[derive(serde::Serialize, schemars::JsonSchema)] struct Page(u8); }
mod b { #[derive(serde::Serialize, schemars::JsonSchema)] struct Page(bool); }

#[derive(serde::Deserialize)]
#[cfg_attr(feature = \"schema\", derive(schemars::JsonSchema))]
struct Gated { a: u8 }

macro_rules! id { ($name:ident) => { #[derive(serde::Deserialize, schemars::JsonSchema)] struct $name(u8); } }
id!(Made);
fn show() { schemars::schema_for!(Gated); client.extractor::<Gated>(); }
";
    let parts = [
        "#[jsonschema(name = \"b.Page\")] struct Page(bool)",
        "derive(gen_jsonschema_runtime::JsonSchema))]\n#[cfg_attr(feature = \"schema\", jsonschema(ignore_unknown))]",
        "gen_jsonschema_runtime::JsonSchema)] struct $name",
        "a macro makes `crate::Made`",
        "`extractor` wants schemars' trait",
        "to do: src/lib.rs:10: write `T::schema()`",
    ];
    assert_has(&ported(&[("src/lib.rs", source)]), &parts);
}

#[test]
fn a_glob_of_schemars_gets_our_import_beside_it() {
    let source = "use schemars::*;\n#[derive(serde::Serialize, JsonSchema)] struct A(u8);\nfn f(extractor: A) { extractor.0; }";
    let app = Scratch::new(&[("src/lib.rs", source)]);
    app.write("Cargo.toml", &format!("{MANIFEST}schemars = \"1\"\n"));
    assert!(!app.ok("new --from-schemars").contains("to do"));
    let ported = app.read("src/lib.rs");
    assert_has(
        &ported,
        &["use schemars::*;\nuse gen_jsonschema_runtime::JsonSchema;"],
    );
    app.ok("new --from-schemars");
    assert_eq!(app.read("src/lib.rs"), ported);
}

#[test]
fn a_type_with_both_derives_keeps_only_ours() {
    let source = "\u{feff}mod a {\r\n    use schemars::JsonSchema;\r\n    \
        #[derive(JsonSchema, serde::Serialize, gen_jsonschema_runtime::JsonSchema)] struct A(u8);\r\n}\r\n\
        mod b {\r\n    use gen_jsonschema_runtime::JsonSchema;\r\n    \
        #[derive(serde::Serialize, JsonSchema, schemars::JsonSchema)] struct B(u8);\r\n}\r\n";
    let parts = [
        "#[derive( serde::Serialize, gen_jsonschema_runtime::JsonSchema)] struct A(u8);\r\n",
        "#[derive(serde::Serialize, JsonSchema, )] struct B(u8);\r\n",
    ];
    assert_has(&ported(&[("src/lib.rs", source)]), &parts);
}
