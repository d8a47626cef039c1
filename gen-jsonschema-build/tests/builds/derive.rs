//! The generated code, as rustc and clippy see it.

use crate::scratch::{HEAD, Scratch, program};

const DERIVE: &str = "#[derive(serde::Deserialize, JsonSchema)]";

#[test]
fn generated_code_is_silent_and_immune_to_the_users_names() {
    let library = r#####"
        //! A strict crate.
        #![deny(warnings, missing_docs, missing_debug_implementations, unreachable_pub, unused_qualifications, rust_2018_idioms)]
        #![deny(clippy::all, clippy::pedantic)]
        #![forbid(unsafe_code)]
        include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));
        #[allow(dead_code)]
        mod hostile {
            use schemas::{Field, JsonSchema, Schema};
            struct Option; struct Result; struct Some; struct Default; struct String; mod core {} mod std {}
            #[doc = "\"\"\"#### \u{202e} {braces} \\n"]
            #[derive(serde::Deserialize, serde::Serialize, JsonSchema)]
            #[jsonschema(output)]
            struct Borrowing<'a> { text: ::std::borrow::Cow<'a, str> }
            #[derive(serde::Deserialize, JsonSchema)]
            #[jsonschema(tools, name = "Tools")]
            enum Call { One { a: u8 }, Two }
            #[derive(serde::Deserialize, JsonSchema)]
            struct Page<T> { rows: T }
            #[derive(serde::Deserialize, JsonSchema)]
            #[jsonschema(nested)]
            struct Inner { #[jsonschema(schema_method = method)] r#type: u8, #[jsonschema(schema_fn = function)] b: u8 }
            #[derive(serde::Deserialize, JsonSchema)]
            struct Outer(Inner);
            #[derive(serde::Deserialize, JsonSchema)]
            #[jsonschema(schema_fn = Schema::integer)]
            struct Built(u8);
            impl Inner { fn method(&self) -> Schema { Schema::constant(self.b) } }
            mod r#type { #[derive(serde::Deserialize, super::JsonSchema)] struct Keyword; }
            fn function(_: &Field) -> Schema { Schema::integer() }
        }"#####;
    for edition in ["2021", "2024"] {
        let scratch = Scratch::empty();
        scratch
            .package(
                "",
                &format!("strict{edition}"),
                "[package.metadata.jsonschema]\nroots = ['crate::hostile::Page<u8>']",
            )
            .write("src/lib.rs", library);
        scratch.edit(
            "Cargo.toml",
            "edition = '2024'",
            &format!("edition = '{edition}'"),
        );
        scratch.edit(
            "Cargo.toml",
            "gen-jsonschema-runtime = {",
            "schemas = { package = 'gen-jsonschema-runtime',",
        );
        let stderr = scratch.cargo("clippy").ok().stderr;
        assert!(!stderr.contains("warning"), "{stderr}");
    }
}

#[test]
fn one_generated_file_serves_every_scanned_target() {
    let checks = |module: &str, kind: &str| {
        format!(
            "#[cfg(test)] mod {module} {{ use super::*; {DERIVE} struct Args({kind}); #[test] fn own() {{ assert!(Args::from_json(\"{}\").is_ok_and(|args| args.0 == {kind}::default())); }} }}",
            if kind == "u8" { "0" } else { "false" }
        )
    };
    let scratch = Scratch::empty();
    scratch.package(
        "",
        "targets",
        "[package.metadata.jsonschema]\ntargets = ['tests/api.rs']",
    );
    let provided = "#[jsonschema(schema_fn = sizes)] pub size: u8";
    let sizes = "fn sizes(_: &gen_jsonschema_runtime::Field) -> gen_jsonschema_runtime::Schema { gen_jsonschema_runtime::Schema::constant(4) }";
    scratch.write(
        "src/lib.rs",
        &format!(
            "{HEAD}{DERIVE} pub struct Shared {{ {provided} }} {sizes} {} {}",
            checks("one", "u8"),
            checks("two", "bool")
        ),
    );
    let render = "print!(\"{}\", gen_jsonschema_runtime::RenderedSchema::rendered_schema(&Job(targets::Shared { size: 0 })))";
    scratch.write(
        "src/main.rs",
        &format!("{HEAD}{DERIVE} struct Job(targets::Shared); fn main() {{ {render} }}"),
    );
    scratch.write(
        "tests/api.rs",
        &format!(
            "{HEAD}{DERIVE} struct Case; #[test] fn own() {{ Case::from_json(\"null\").unwrap(); }}"
        ),
    );
    assert_eq!(
        scratch
            .cargo("test --lib --test api")
            .ok()
            .stdout
            .matches("own ... ok")
            .count(),
        3
    );
    assert!(
        scratch
            .cargo("run")
            .ok()
            .stdout
            .contains(r#""size":{"type":"integer","const":4}"#)
    );
    assert_eq!(scratch.tree("jsonschema").len(), 6);
}

#[test]
fn a_derive_that_was_never_seen_says_why() {
    let scratch = Scratch::new("unseen", "", "");
    let cases = [
        (
            format!("fn f() {{ {DERIVE} struct Other; }}"),
            "but not function bodies",
        ),
        (
            format!("fn f() {{ {DERIVE} struct Person {{ name: String }} }}"),
            "because it does not read function bodies",
        ),
        (
            format!("fn f() {{ {DERIVE} struct Person {{ age: u8 }} }}"),
            "only compiled: `age:u8`",
        ),
    ];
    for (unseen, why) in cases {
        scratch
            .write("src/main.rs", &(program("name: String") + &unseen))
            .cargo("check")
            .fails(&["never saw this", why]);
    }
    scratch
        .write("src/main.rs", &program("name: String"))
        .write("examples/other.rs", &program("name: String"));
    scratch
        .cargo("check --examples")
        .fails(&["never saw this", "`targets` setting"]);
}

/// A package `maker` of procedural macros, which do what the generator cannot see.
fn write_maker(scratch: &Scratch) {
    scratch.write(
        "maker/Cargo.toml",
        "[package]\nname = 'maker'\nedition = '2024'\n[lib]\nproc-macro = true",
    );
    let macros = r##"
        use proc_macro::TokenStream;
        #[proc_macro_attribute]
        pub fn widen(_: TokenStream, item: TokenStream) -> TokenStream {
            item.to_string().replace("u8", "u64").parse().unwrap()
        }
        #[proc_macro_derive(Extra)]
        pub fn extra(_: TokenStream) -> TokenStream {
            "#[derive(serde::Deserialize)] struct Made;
            impl<'de> serde::Deserialize<'de> for Out {
                fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Out, D::Error> { Ok(Out) }
            }".parse().unwrap()
        }"##;
    scratch.write("maker/src/lib.rs", macros);
}

#[test]
fn what_a_procedural_macro_does_unseen_fails_the_build() {
    let scratch = Scratch::new("netted", "maker = { path = 'maker' }", "");
    write_maker(&scratch);
    let extra = "#[derive(maker::Extra, serde::Serialize)] struct Out;";
    for (source, words) in [
        (
            format!(
                "#[maker::widen] mod m {{ use super::*; {DERIVE} struct Age {{ years: u8 }} }}"
            ),
            &[
                "only compiled: `years:u64`",
                "only in the source: `years:u8`",
            ][..],
        ),
        (
            extra.replace("Serialize", "Serialize, JsonSchema"),
            &["`Out` implements `Deserialize` in a way"],
        ),
        (
            format!("{extra} {DERIVE} struct Holder(Made);"),
            &["cannot find the declaration of `crate::Made`"],
        ),
    ] {
        scratch
            .write("src/main.rs", &(program("") + &source))
            .cargo("check")
            .fails(words);
    }
}

#[test]
fn macros_and_test_only_fields_get_past_the_net() {
    let source = r##"
        macro_rules! record {
            ($(#[$meta:meta])* $vis:vis $name:ident { $($field:ident: $ty:ty = $length:expr),* }) => {
                #[derive(serde::Deserialize, JsonSchema)] $(#[$meta])*
                $vis struct $name { $($vis $field: [$ty; $length * 2],)* text: $crate::Text }
            };
        }
        type Text = String;
        record!(#[serde(rename_all = "UPPERCASE")] pub(crate) Made { r#type: Option<(u8, Text)> = 2 });
        #[derive(serde::Deserialize, JsonSchema)]
        struct Probe { #[cfg(test)] tested: u8, #[cfg_attr(test, serde(rename = "b"))] a: u8 }
        #[derive(serde::Deserialize, JsonSchema)]
        struct Holder(Probe);
        #[test] fn own() { Holder::from_json(r#"{"tested": 1, "b": 2}"#).unwrap(); }
        fn main() { Holder::from_json(r#"{"a": 2}"#).unwrap(); print!("{}", Made::schema()); }"##;
    let scratch = Scratch::new("expanded", "", &format!("{HEAD}{source}"));
    assert!(scratch.cargo("run").ok().stdout.contains(r#""minItems":4"#));
    assert!(scratch.cargo("test").ok().stdout.contains("own ... ok"));
}

#[test]
fn an_old_rust_version_gets_instructions_that_it_knows() {
    let scratch = Scratch::new("old", "", &program("name: String"));
    scratch.edit(
        "Cargo.toml",
        "edition = '2024'",
        "edition = '2018'\nrust-version = '1.70'",
    );
    scratch.cargo("check").ok();
    scratch.cargo("check").compiles_nothing();
}

#[test]
fn what_a_type_cannot_offer_does_not_compile() {
    let scratch = Scratch::new(
        "lacking",
        "",
        &program("#[jsonschema(pattern = \"^a\")] name: String"),
    );
    scratch.cargo("check").fails(&[
        "the schema of `Person` has `pattern` at `/properties/name`",
        "`boon` feature",
    ]);

    let rendered = program("#[jsonschema(schema_fn = names)] name: String");
    scratch.write("src/main.rs", &(rendered + "fn names(_: &gen_jsonschema_runtime::Field) -> gen_jsonschema_runtime::Schema { gen_jsonschema_runtime::Schema::string() }"));
    scratch
        .cargo("check")
        .fails(&["no function or associated item named `schema`"]);

    scratch
        .write(
            "src/main.rs",
            &program("").replace("::schema()", "::output_schema()"),
        )
        .cargo("build")
        .fails(&["mark it `#[jsonschema(output)]`"]);
}

#[test]
fn half_typed_code_gets_rustcs_own_message() {
    let scratch = Scratch::new("typing", "", &program("name: String"));
    scratch.cargo("check").ok();
    let committed = scratch.tree("jsonschema");
    for (typed, message) in [
        ("fn half() { if x {", "unclosed delimiter"),
        ("fn half() { let x = ; }", "expected expression"),
        (
            "#[derive(serde::Deserialize, JsonSchema)] struct Typo { id: Strng }",
            "cannot find type `Strng`",
        ),
    ] {
        let run = scratch
            .write("src/main.rs", &(program("name: String") + typed))
            .cargo("check")
            .fails(&[message]);
        assert!(
            !run.stderr.contains("custom build command"),
            "{}",
            run.stderr
        );
    }
    scratch
        .write("src/main.rs", &program("name: ,"))
        .cargo("check")
        .fails(&["expected type, found `,`"]);
    assert_eq!(scratch.tree("jsonschema"), committed);
}

#[test]
fn a_hundred_nested_structs_decode_on_a_small_stack() {
    let middle: String = (1..100)
        .map(|number| {
            format!(
                "#[derive(serde::Deserialize)] struct T{number} {{ next: Option<T{}> }}\n",
                number + 1
            )
        })
        .collect();
    let main = r#"
        type T100 = u8;
        fn main() {
            let run = || {
                let json = |end: &str| "{\"next\":".repeat(100) + end + &"}".repeat(100);
                assert!(T0::from_json(json("7")).is_ok() && T0::from_json(json("7.0")).is_ok());
                assert_eq!(T0::from_json(json("-1")).err().unwrap().violations()[0].path(), "/next".repeat(100));
                T0::from_reply(gen_jsonschema_runtime::Dialect::Anthropic, json("\"7\"")).unwrap();
                T0::from_reply(gen_jsonschema_runtime::Dialect::Gemini, json("7")).unwrap();
            };
            std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
        }"#;
    Scratch::new("deep", "", &format!("#![allow(dead_code)] #![recursion_limit = \"512\"]\n{HEAD}{DERIVE} struct T0 {{ next: Option<T1> }}\n{middle}{main}")).cargo("run").ok();
}
