//! Where serde itself would break the promise, the build fails; and nowhere else.

use super::{fails, files, outline};

fn untagged(variants: &str) -> String {
    let others = r#"
        @de struct Point { x: u8, y: u8 }
        @de #[serde(deny_unknown_fields)] struct Strict { path: String }
        @de enum Level { Low, High }
        @de enum Open { Known, #[serde(other)] Other }
        @de #[serde(try_from = "String")] struct Parsed;
        use serde_json::Value;"#;
    format!("{others} @root #[serde(untagged)] enum Root {{ {variants} }}")
}

#[test]
fn a_variant_that_an_earlier_one_swallows_is_refused() {
    fails(
        &untagged("Read { path: String }, Write { path: String, body: String }"),
        &["put `Write` before `Read`", "deny_unknown_fields"],
    );
    let lossy = [
        "A { a: Option<u8> }, B { b: u8 }",
        "A { #[serde(alias = \"b\")] a: u8 }, B { b: u8, c: u8 }",
        "A { inner: Point }, B { inner: Value }",
        "A(Vec<Point>), B(Vec<Value>)",
        "A(Point), B(Vec<u8>)",
        "A(Point), B(std::collections::BTreeMap<String, u8>)",
        "A(std::collections::BTreeSet<u8>), B(Vec<u8>)",
        "A(Open), B(String)",
    ];
    lossy
        .iter()
        .for_each(|variants| fails(&untagged(variants), &["drop part of it"]));
    for variants in [
        "A, B",
        "A(String), B(Level)",
        "A(f64), B(i64)",
        "A(u16), B(u8)",
        "A { x: u8 }, B { x: u8 }",
    ] {
        fails(&untagged(variants), &["always reads"]);
    }
    fails(
        r#"@root #[serde(tag = "t")] enum Root { A, #[serde(untagged)] B { t: String, more: u8 } }"#,
        &["drop part of it"],
    );
}

#[test]
fn variants_that_serde_tells_apart_are_accepted() {
    let sound = [
        "Write { path: String, body: String }, Read { path: String }",
        "Read(Strict), Write { path: String, body: String }",
        "A { x: u8 }, B { x: String, y: u8 }",
        "A(Level), B(String)",
        "A(Parsed), B(String)",
        "A(u8), B(u16), C(f64)",
        "A(Vec<u8>), B(Vec<String>), C(Vec<Vec<Root>>)",
        "A(Point), B(Vec<String>), C(u8, u8, u8)",
        "A(String), B(Value), C(Vec<Value>)",
    ];
    sound
        .iter()
        .for_each(|variants| assert_eq!(files(&untagged(variants)).len(), 2, "{variants}"));
}

#[test]
fn what_a_buffer_cannot_hold_is_refused() {
    for (ty, words) in [
        ("std::collections::HashMap<u32, u8>", "keys are not strings"),
        ("Vec<u128>", "128-bit"),
    ] {
        let inner = format!("@de struct Inner {{ value: {ty} }}");
        fails(
            &format!("{inner} @root struct Root {{ #[serde(flatten)] inner: Inner }}"),
            &[words, "`flatten`"],
        );
        fails(
            &format!("{inner} @root #[serde(tag = \"t\")] enum Root {{ A(Inner) }}"),
            &[words, "internal tag"],
        );
        fails(
            &format!(
                "{inner} @root #[serde(tag = \"t\", content = \"c\")] enum Root {{ A(Inner) }}"
            ),
            &[words, "adjacent tag"],
        );
        fails(
            &format!("{inner} @root #[serde(untagged)] enum Root {{ A {{ a: Option<Inner> }} }}"),
            &[words, "`untagged`"],
        );
        assert_eq!(
            files(&format!(
                "{inner} @root enum Root {{ A {{ a: Inner, #[serde(flatten)] b: () }} }}"
            ))
            .len(),
            2
        );
    }
    fails(
        "@root struct Root { #[serde(flatten)] rest: std::collections::HashMap<u8, u8> }",
        &["keys are not strings"],
    );
}

#[test]
fn other_faults_are_named() {
    let parts = r#"type Map = std::collections::HashMap<String, u8>; @de #[serde(tag = "t")] enum Tagged { A } @de struct Has { t: u8 }"#;
    let cases = [
        (
            "struct Root<'a> { a: &'a str }",
            "use `Cow<'a, str>` or `String`",
        ),
        (
            "struct Root { #[serde(flatten)] a: Vec<u8> }",
            "needs a struct or a map",
        ),
        (
            "#[serde(tag = \"t\")] enum Root { A(u8) }",
            "needs a struct or a map",
        ),
        (
            "#[serde(tag = \"t\")] enum Root { A(Has) }",
            "is also a key",
        ),
        (
            "struct Root { t: u8, #[serde(flatten)] a: Has }",
            "two fields have the key `t`",
        ),
        (
            "struct Root { #[serde(alias = \"b\")] a: u8, b: u8 }",
            "two fields have the key `b`",
        ),
        (
            "enum Root { A, #[serde(rename = \"A\")] B }",
            "two variants answer to `A`",
        ),
        (
            "struct Root { #[serde(flatten)] a: Tagged, #[serde(flatten)] b: Map }",
            "the keys of another",
        ),
        (
            "struct Root { #[serde(flatten)] a: Map, #[serde(flatten)] b: Has }",
            "the keys of another",
        ),
        (
            "#[serde(deny_unknown_fields)] struct Root { #[serde(flatten)] a: Tagged }",
            "with `deny_unknown_fields`",
        ),
        (
            "struct Root(std::collections::HashMap<Has, u8>);",
            "keys of this map",
        ),
        ("enum Root {}", "no variant"),
        (
            "#[serde(renam = \"x\")] struct Root;",
            "unknown serde container attribute",
        ),
        (
            "struct Root(Box<dyn Event>); trait Event {}",
            "interface!(Event",
        ),
        (
            "struct Root { #[serde(flatten)] a: Box<dyn E>, b: u8 } trait E {} interface!(E, {});",
            "interface!(E",
        ),
    ];
    cases
        .iter()
        .for_each(|(item, words)| fails(&format!("{parts} @root {item}"), &[words]));
    fails(
        "#[serde_inline_default] @root struct Root;",
        &["may change the type"],
    );
}

#[test]
fn a_field_is_required_wherever_serde_requires_it() {
    let fixture = r#"
        @de struct Around(Option<u8>);
        @root struct Root { a: Around, #[serde(with = "time::serde::rfc3339::option")] b: Option<T>, c: Box<Option<bool>> }"#;
    assert_eq!(
        outline(fixture),
        "{a: integer|null, b: date-time, c?: boolean|null}"
    );
    let paged = "@de struct Page { at: u8, size: u8 } @root struct Root { #[serde(flatten)] page: Option<Page> }";
    assert_eq!(outline(paged), "{at: integer, size: integer} | {}");
}

#[test]
fn each_fault_of_an_enum_is_reported_in_one_run() {
    let variants = r#"A, #[serde(rename = "A")] B, C, #[serde(rename = "C")] D, E(Opaque)"#;
    fails(
        &format!("struct Opaque; @root enum Root {{ {variants} }}"),
        &["answer to `A`", "answer to `C`", "JSON of `Opaque`"],
    );
}

#[test]
fn a_macro_that_serde_may_or_may_not_see_is_refused() {
    let ours = "#[derive(gen_jsonschema_runtime::JsonSchema)]";
    for rewriting in [
        "#[cfg_attr(unix, serde_with::apply(Option => #[serde(default)]))] @root struct Root;"
            .to_owned(),
        format!("{ours} #[serde_with::apply(Option => #[serde(default)])] @de struct Root;"),
        "#[enum_dispatch] @root enum Root { Circle }".to_owned(),
    ] {
        fails(&rewriting, &["may change the type"]);
    }
    for late in ["serde_with::serde_as", "skip_serializing_none"] {
        fails(
            &format!("@root #[{late}] struct Root {{}}"),
            &["serde never sees"],
        );
    }
    for harmless in [
        "#[derive(Parser)] #[command(version)] @root struct Root(u8);",
        "#[cfg_attr(windows, rewrite)] @root #[below] struct Root(u8);",
    ] {
        assert_eq!(outline(harmless), "integer");
    }
}

#[test]
fn a_remote_derive_is_not_the_types_own_impl() {
    for remote in ["Self", "Root"] {
        fails(
            &format!("@root #[serde(remote = \"{remote}\")] struct Root(u8);"),
            &["with `remote`"],
        );
    }
}

#[test]
fn any_unknown_way_to_deserialize_is_refused() {
    let marked = "#[derive(serde::Serialize, gen_jsonschema_runtime::JsonSchema)] struct Root { a: Option<u8> }";
    let method = "{ fn deserialize<D>(_: D) {} }";
    for by_hand in [
        format!("const _: () = {{ impl<'de> serde::Deserialize<'de> for Root {method} }};"),
        format!("use serde::Deserialize as Read; impl<'de> Read<'de> for Root {method}"),
        format!("type Alias = Root; impl<'de> serde::Deserialize<'de> for Alias {method}"),
        format!(
            "macro_rules! m {{ ($t:ty) => {{ impl<'de> Deserialize<'de> for $t {method} }} }} m!(Root);"
        ),
    ] {
        fails(
            &format!("{marked} {by_hand}"),
            &["does not derive `Deserialize`"],
        );
    }
    let eserde = format!("#[derive(eserde::Deserialize)] {marked}\n//- +\neserde = '0.1'");
    assert_eq!(outline(&eserde), "{a?: integer|null}");
}

#[test]
fn an_error_that_serde_would_swallow_is_refused() {
    let parsed = r#"@de #[serde(try_from = "String")] struct Parsed;"#;
    let flattened = |field: &str| {
        format!(
            "{parsed} @de struct Page {{ at: {field} }} @root struct Root {{ #[serde(flatten)] page: Option<Page> }}"
        )
    };
    fails(&flattened("Parsed"), &["drops the whole value"]);
    files(&flattened("u32"));

    let adapted = |adapter: &str, field: &str| {
        format!(
            r#"{parsed} use serde_with::*; @de struct Short {{ a: u8 }} @de struct Long {{ a: u8, b: u8 }}
            #[serde_as] @root struct Root {{ #[serde_as(as = "{adapter}")] field: {field} }}"#
        )
    };
    fails(
        &adapted("DefaultOnError", "Parsed"),
        &["drops the whole value"],
    );
    fails(
        &adapted("VecSkipError<_>", "Vec<Parsed>"),
        &["drops the whole value"],
    );
    fails(
        &adapted("OneOrMany<_>", "Vec<serde_json::Value>"),
        &["OneOrMany"],
    );
    fails(
        &adapted("PickFirst<(FromInto<Short>, _)>", "Long"),
        &["PickFirst"],
    );
    files(&adapted("PickFirst<(_, FromInto<Short>)>", "Long"));
    files(&adapted("DefaultOnError", "u32"));
}

#[test]
fn a_tagged_enum_also_reads_arrays_and_numbered_tags() {
    let tagged = r#"@de #[serde(tag = "type")] enum Tagged { Stop, Say { text: String } }"#;
    for later in ["B(Vec<String>)", "B { r#type: u8, text: String }"] {
        let source = format!("{tagged} {}", untagged(&format!("A(Tagged), {later}")));
        fails(&source, &["drop part of it"]);
    }
}

#[test]
fn a_timestamp_of_128_bits_cannot_pass_through_a_buffer() {
    let source = r#"
        @de struct Inner { #[serde(with = "time::serde::timestamp::milliseconds")] at: time::OffsetDateTime }
        @root struct Root { #[serde(flatten)] inner: Inner }"#;
    fails(source, &["128"]);
}
