//! Each name means what it means to rustc.

use super::{deferred, fails, files, outline, outline_once_fixed, run_with};

#[test]
fn types_of_one_name_are_told_apart() {
    let fixture = "
        mod a { @de pub struct Opt(u8); }
        mod b { @de pub struct Opt(String); @de pub struct Both(Opt, super::a::Opt, self::Opt); }
        use a::Opt as First;
        @root struct Root { x: First, y: b::Opt, z: crate::b::Both, r#type: bool }";
    assert_eq!(
        outline(fixture),
        "{x: integer, y: string, z: (string, integer, string), type: boolean}"
    );
}

#[test]
fn the_users_own_types_hide_well_known_ones() {
    let fixture = "
        @de struct Option<T> { inner: T }
        @de struct Uuid(u8);
        type Result<T> = Vec<T>;
        mod time { @de pub struct Date(bool); }
        @root struct Root { a: Option<bool>, b: Uuid, c: Result<u8>, d: ::uuid::Uuid, e: time::Date, f: core::option::Option<f64> }";
    assert_eq!(
        outline(fixture),
        "{a: {inner: boolean}, b: integer, c: [integer], d: uuid, e: boolean, f?: number|null}"
    );
}

#[test]
fn globs_bring_only_what_is_visible_and_lose_to_names() {
    let fixture = "
        mod a { pub use crate::b::*; @de struct Hidden(u8); @de pub struct Named(u8); @de pub(super) struct Near(u8); }
        mod b { pub use crate::a::*; pub use self::deep::*; mod deep { @de pub(in crate::b) struct Near(bool); @de pub struct Far(f64); } }
        mod c { @de pub struct Hidden(String); @de pub struct Named(String); }
        use {a::*, c::{self, *}, c::Named};
        @root struct Root { hidden: Hidden, named: Named, near: Near, far: Far }";
    assert_eq!(
        outline(fixture),
        "{hidden: string, named: string, near: integer, far: number}"
    );
}

#[test]
fn many_globs_resolve_like_a_few() {
    let modules: String = (0..20)
        .map(|n| {
            format!(
                "mod m{n} {{ use super::*; @de pub struct T{n}(T{}); }} pub use m{n}::*;",
                n + 1
            )
        })
        .collect();
    assert_eq!(
        outline(&format!(
            "{modules} type T20 = bool; @root struct Root(T0);"
        )),
        "boolean"
    );
}

#[test]
fn modules_that_import_from_the_root_that_globs_them_resolve() {
    let module = |n| {
        format!("mod m{n} {{ use crate::Id; @de pub struct T{n} {{ id: Id }} }} pub use m{n}::*;")
    };
    let modules: String = (0..1000).map(module).collect();
    let fixture = format!(
        "{modules} mod id {{ @de pub struct Id(u32); }} pub use id::*; @root struct Root(T0, T99);"
    );
    assert_eq!(outline(&fixture), "({id: integer}, {id: integer})");
}

#[test]
fn imports_in_other_namespaces_do_not_get_in_the_way() {
    let fixture = "
        use uuid::uuid;
        use std::u8;
        use chrono::prelude::*;
        use unknown::*;
        mod helpers { pub fn Shape() {} }
        mod shapes { @de pub struct Shape { x: bool } }
        use helpers::Shape;
        use shapes::*;
        @root struct Root { a: uuid::Uuid, b: u8, c: DateTime<Utc>, d: Shape }";
    assert_eq!(
        outline(fixture),
        "{a: uuid, b: integer, c: date-time, d: {x: boolean}}"
    );
}

#[test]
fn arguments_defaults_and_aliases_are_filled_in() {
    let fixture = "
        mod defs {
            @de pub struct Item(bool);
            pub type Many<T> = Vec<(T, Item)>;
            pub const TWO: usize = 1 << 1;
            @de pub struct Page<'a, T = u8, const N: usize = { TWO + 1 }> { rows: Many<T>, top: [T; N], #[serde(skip)] p: &'a Unknown }
        }
        @de struct Item(String);
        use defs::TWO;
        @root struct Root<'a> { a: defs::Page<'a>, b: defs::Page<'a, Item, TWO>, c: Option<Box<Self>>, d: std::marker::PhantomData<Missing> }";
    let pages = "a: {rows: [(integer, boolean)], top: [integer; 3]}, b: {rows: [(string, boolean)], top: [string; 2]}";
    assert_eq!(
        outline(fixture),
        format!("{{{pages}, c?: &Root | null, d: null}}")
    );
}

#[test]
fn module_files_are_found_by_rustcs_rules() {
    let fixture = r#"
        mod flat; mod nested;
        mod outer { #[path = "x.rs"] pub mod inner; }
        include!("parts/types.rs");
        @root struct Root(flat::child::A, flat::Beside, flat::inline::within::B, nested::child::C, outer::inner::sibling::D, E);
        //- src/flat.rs
        pub mod child;
        #[path = "beside.rs"] mod beside; pub use beside::Beside;
        pub mod inline { #[path = "w.rs"] pub mod within; }
        //- src/flat/child.rs
        pub type A = [u8; 1];
        //- src/beside.rs
        pub type Beside = [u8; 2];
        //- src/flat/inline/w.rs
        pub type B = [u8; 3];
        //- src/nested/mod.rs
        pub mod child;
        //- src/nested/child.rs
        pub type C = [u8; 4];
        //- src/outer/x.rs
        pub mod sibling;
        //- src/outer/sibling.rs
        pub type D = [u8; 5];
        //- src/parts/types.rs
        type E = [u8; 6];"#;
    assert_eq!(
        outline(fixture),
        format!(
            "({})",
            (1..=6)
                .map(|n| format!("[integer; {n}]"))
                .collect::<Vec<_>>()
                .join(", ")
        )
    );
}

#[test]
fn other_crates_are_read_from_their_source() {
    let fixture = r#"
        @de pub struct Shared(shapes::Point, ids::Id);
        //- src/bin/tool.rs
        extern crate app as mine;
        @root struct Root { shared: mine::Shared }
        //- +
        shapes = { package = "geo", workspace = true }
        id-kit = { path = "../ids" }
        //- ../Cargo.toml
        [workspace.dependencies]
        shapes = { package = "geo", path = "geo" }
        //- ../geo/Cargo.toml
        package = { name = "geo", edition = "2021" }
        dependencies = { stamps = { package = "chrono", version = "0.4" } }
        //- ../geo/src/lib.rs
        mod private { @de pub struct Pt { at: stamps::NaiveDate } }
        pub use private::Pt as Point;
        //- ../ids/Cargo.toml
        package = { name = "id-kit", edition = "2021", metadata.jsonschema.types = { "crate::Id" = "u8" } }
        lib = { name = "ids", path = "ids.rs" }
        //- ../ids/ids.rs
        pub struct Id;"#;
    assert_eq!(outline(fixture), "{shared: ({at: date}, integer)}");
}

#[test]
fn only_our_derive_marks_a_type() {
    let fixture = "
        use gen_jsonschema_runtime::JsonSchema as Ours;
        use schemars::JsonSchema;
        use serde::Deserialize as De;
        #[derive(De, JsonSchema)] struct Theirs;
        #[derive(De, Ours)] struct Renamed;
        mod glob { use gen_jsonschema_runtime::*; #[derive(super::De, JsonSchema)] struct Globbed; }
        mod inherited { use super::*; #[derive(De, JsonSchema)] struct StillTheirs; }
        fn body() { @root struct Unseen; }";
    assert_eq!(
        files(fixture)
            .into_keys()
            .filter(|name| name.ends_with("json"))
            .collect::<Vec<_>>(),
        ["Globbed.json", "Renamed.json"]
    );
}

#[test]
fn what_source_cannot_tell_has_a_line_to_paste() {
    assert_eq!(
        outline_once_fixed(
            "mod ids { new_id!(OrderId); } use ids::OrderId; @root struct Root(OrderId);"
        ),
        "string"
    );
    assert_eq!(
        outline_once_fixed(
            "struct Id; impl<'de> Deserialize<'de> for Id {} @root struct Root(Id);"
        ),
        "string"
    );
    assert_eq!(
        outline_once_fixed("@root struct Root(serde_json::Error);"),
        "string"
    );
    assert_eq!(
        outline_once_fixed("use geo::*; @root struct Root(Point);"),
        "string"
    );
    assert_eq!(
        outline_once_fixed(
            r#"mod de { pub fn f() {} } @root struct Root(#[serde(deserialize_with = "de::f")] u8);"#
        ),
        "string"
    );
    assert_eq!(
        outline_once_fixed(r#"mod m {} @root struct Root { #[serde(with = "m")] a: Option<u8> }"#),
        "{a: string}"
    );
    assert_eq!(
        outline_once_fixed(
            r#"struct A; #[serde_as] @root struct Root(#[serde_as(as = "Vec<A>")] Vec<u8>);"#
        ),
        "[string]"
    );
}

#[test]
fn a_type_that_is_written_by_derive_but_read_by_hand_is_not_taken_for_output() {
    let marked = "#[derive(serde::Serialize, gen_jsonschema_runtime::JsonSchema)] struct Root { a: Option<u8> }";
    assert_eq!(outline(marked), "{a: integer|null}");
    fails(
        &format!("{marked} impl<'de> serde::Deserialize<'de> for Root {{}}"),
        &["does not derive `Deserialize`"],
    );
}

#[test]
fn a_name_that_nothing_declares_is_left_to_rustc() {
    for typo in [
        "Strng",
        "HashMap<u8, u8>",
        "[u8; LEN]",
        "inner::Gone",
        r#"#[serde(with = "gone")] u8"#,
    ] {
        let errors = deferred(&format!("mod inner {{}} @root struct Root({typo});"));
        assert!(!errors.contains("\" = \"String\""), "{errors}");
    }
    // rustc never looks inside our own attributes.
    fails(
        r#"@root struct Root(#[jsonschema(with = "Strng")] u8);"#,
        &["cannot find the declaration"],
    );
}

#[test]
fn identifiers_are_read_in_composed_form() {
    assert_eq!(
        outline("@root struct Root { cafe\u{301}: u8 }"),
        "{caf\u{e9}: integer}"
    );
}

#[test]
fn tokens_of_older_editions_are_read() {
    let source = "macro_rules! m { () => { quote!(#a#b prefix\"text\") } } @root struct Root(u8);";
    assert_eq!(outline(source), "integer");
}

#[test]
fn a_glob_brings_each_adapter_that_is_known() {
    let field = r#"#[serde_as(as = "VecSkipError<DisplayFromStr>")] Vec<bool>"#;
    let source = format!("use serde_with::*; #[serde_as] @root struct Root({field});");
    assert_eq!(outline(&source), r#"["true"|"false"]"#);
}

#[test]
fn unrelated_code_never_blocks() {
    let fixture = "
        fn half_typed() { let x = ; become ??? }
        impl<const N: usize> Tr<{ N }> for fn() -> u8 where [u8; N]: Sized { novel syntax }
        unsafe extern \"C\" { safe fn f(); } static S: T = T { a: 1 }; pub const unsafe fn g() {}
        @de struct Unreached { a: Missing, b: <T as Tr>::Out, c: novel syntax }
        @root struct Root(u8);";
    assert_eq!(outline(fixture), "integer");
}

#[test]
fn a_half_typed_item_hides_no_type() {
    for typed in [
        "fn",
        "pub fn half(a: u8) ->",
        "impl Root",
        "use std::",
        "const X: u8 =",
        "let",
        "trait T",
    ] {
        assert_eq!(
            outline(&format!(
                "{typed}\n@root struct Root(Next); {typed}\ntype Next = u8; {typed}"
            )),
            "integer",
            "{typed}"
        );
    }
}

#[test]
fn source_that_does_not_parse_is_left_to_rustc() {
    for broken in [
        "mod open;\n//- src/open.rs\nfn half() {",
        "mod missing;",
        "@root struct Other { a: }",
    ] {
        let outcome = run_with(&format!("@root struct Root(u8); {broken}"), &[]).unwrap();
        assert!(
            outcome.files.is_none() && outcome.rust.contains("(Root "),
            "{broken}"
        );
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_schema() {
    let clean = "/// One.\n/// Two.\n///\n/** Three. */\n@root\nstruct Root {\n    #[serde(rename = \"a\nb\")]\n    a: u8,\n}\n";
    for saved in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("#!/usr/bin/env run 'it\n{clean}"),
        format!("#![allow(x)]\n{clean}"),
    ] {
        assert_eq!(
            files(&format!("{saved}\n//- src/bin/.DS_Store\n\0")),
            files(clean)
        );
    }
}

#[test]
fn cycles_in_source_are_errors() {
    fails(
        "type A = B; type B = A; @root struct Root(A);",
        &["defined by itself"],
    );
    assert!(
        deferred("use a::X; mod a { pub use super::X; } @root struct Root(X);")
            .contains("cannot find")
    );
    fails(
        "const N: usize = N; @root struct Root([u8; N]);",
        &["cannot evaluate"],
    );
    fails(
        "@root struct Root { #[serde(flatten)] again: Box<Root> }",
        &["merged into itself"],
    );
    assert!(
        run_with("#[path = \"lib.rs\"] mod again;", &[])
            .unwrap()
            .files
            .is_none()
    );
}
