//! After an edit to one type, redoing only the types that it touches gives what redoing all would.

use super::{Fixture, job, run_with};
use crate::files::Files;
use crate::pipeline::on_large_stack;
use crate::results::Results;
use crate::source::Lexer;
use crate::store::Mode;
use std::path::Path;

const SOURCE: &str = r#"
    use serde::{Deserialize, Deserializer};
    @de struct Line { count: u8 }
    type Lines = Vec<Line>;
    /// An order.
    @root struct Order { lines: Lines }
    @root struct Bill { lines: Lines }
    @root struct Person { name: String }
    mod other { @root #[jsonschema(name = "Other")] struct Person { age: i8 } }

    #[derive(Deserialize, Default)] enum Level { #[default] Low, High }
    fn level<'de, D: Deserializer<'de>>(d: D) -> Result<Level, D::Error> { parse(String::deserialize(d)?) }
    @root struct Alarm { #[serde(default, deserialize_with = "level")] level: Level }

    @de struct Outer { inner: Inner }
    @de struct Inner { file: std::fs::File }
    @root struct Fallback { #[schemars(with = "bool")] outer: Outer }

    @de struct Opaque { vouched: u8 }
    @root struct Vouched { opaque: Opaque }
    @root struct Gated { #[cfg(feature = "more")] more: Line, #[cfg(test)] tested: Inner2, gate: u16 }
    @de struct Inner2 { only_in_tests: u8 }
    @root struct Page<T> { #[serde(flatten)] rest: T }

    mod a { @root #[jsonschema(nested, as_ref)] pub struct Part { a: u8 } }
    mod b { @root #[jsonschema(nested, as_ref)] pub struct Part { b: u8 } }
    @root struct Whole { part: a::Part, size: u32 }
    //- +
    [features]
    more = []
    [package.metadata.jsonschema]
    dialects = ["openai"]
    roots = ["crate::Page<crate::Line>"]
    types = { "crate::Opaque" = "String" }
"#;

/// The names of the types that were kept, or `None` if all had to be redone.
#[track_caller]
fn kept_after(from: &str, to: &str) -> Option<Vec<String>> {
    assert!(SOURCE.contains(from));
    on_large_stack(|| {
        let (job, path) = (job(&[]), Path::new("/app/src/lib.rs"));
        let files_of = |source: &str| Files::new(Fixture::new(source), Path::new("/app"));
        let (before, after) = (files_of(SOURCE), files_of(&SOURCE.replace(from, to)));
        let mut lexer = Lexer::default();
        let earlier = Results::of_all(&before, &mut lexer, &job, Mode::Normal).unwrap();
        let outline = lexer.outline(&before.read_source(path).unwrap()).unwrap();

        let mut lexer = Lexer::default();
        let edited = lexer.edited_types(&after.read_source(path).unwrap(), &outline)?;
        let kept = earlier.inputs.as_ref().unwrap().untouched_by(&edited);
        let redone = earlier.after_edit(&edited, &after, &lexer, &job)?;
        let anew = Results::of_all(&after, &mut lexer, &job, Mode::Normal).unwrap();
        assert_eq!(redone.code.to_text(), anew.code.to_text());
        assert_eq!(redone.folder.unwrap().files, anew.folder.unwrap().files);
        assert_eq!(redone.warnings, anew.warnings);
        Some(kept.0.into_keys().collect())
    })
}

#[test]
fn an_edit_redoes_the_types_that_have_read_the_edited_one() {
    let cases = [
        ("count: u8", "count: bool", &["Bill", "Gated", "Order"][..]),
        ("An order.", "A request.", &["Order"]),
        ("age: i8", "age: i16", &["Person"]),
        ("#[default] Low, High", "Low, #[default] High", &["Alarm"]),
        ("file: std::fs::File", "file: String", &["Fallback"]),
        ("only_in_tests: u8", "only_in_tests: bool", &["Gated"]),
        ("{ a: u8 }", "{ a: bool }", &["Part", "Whole"]),
    ];
    let all = [
        "Alarm", "Bill", "Fallback", "Gated", "Order", "Part", "Person", "Vouched", "Whole",
    ];
    for (from, to, redone) in cases {
        let expected: Vec<_> = all
            .into_iter()
            .filter(|name| !redone.contains(name))
            .collect();
        assert_eq!(kept_after(from, to).unwrap(), expected, "{to}");
    }
}

#[test]
fn an_edit_that_may_reach_further_redoes_all() {
    let cases = [
        ("type Lines = Vec<Line>", "type Lines = Option<Line>"),
        ("name = \"Other\"", "name = \"Else\""),
        ("struct Bill", "struct Invoice"),
        ("size: u32", "size: b::Part"),
        ("opaque: Opaque", "opaque: u8"),
        ("count: u8", "count: std::fs::File"),
        ("count: u8", "#[jsonschema(schema_fn = f)] count: u8"),
    ];
    for (from, to) in cases {
        assert_eq!(kept_after(from, to), None, "{to}");
    }
}

#[test]
fn a_build_with_other_features_than_the_committed_files_warns_too() {
    let source = SOURCE.replace("gate: u16", "#[validate(custom = \"f\")] gate: u16");
    let warnings = run_with(&source, &[]).unwrap().warnings;
    assert!(
        warnings.len() == 1 && warnings[0].contains("`custom` is left out"),
        "{warnings:?}"
    );
}
