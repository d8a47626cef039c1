//! Doc comments as descriptions.

use super::schema;

#[track_caller]
fn reads(comment: &str, expected: &str) {
    let docs: String = comment
        .lines()
        .map(|line| format!("/// {line}\n"))
        .collect();
    assert_eq!(
        schema(&format!("{docs}@root struct Root;"))["description"],
        expected
    );
}

#[test]
fn prose_is_joined_and_structure_kept() {
    reads(
        "Wraps in\n2024. Twice.\n\n\nNext.",
        "Wraps in 2024. Twice.\n\nNext.",
    );
    reads(
        "Modes:\n- one that\n  wraps\n  - inner\n1. first\n2. second",
        "Modes:\n- one that wraps\n  - inner\n1. first\n2. second",
    );
    reads(
        "# Head\nText\n\n| a | b |\n|---|---|\n\n    code  [`x`]\n    more",
        "# Head\nText\n\n| a | b |\n|---|---|\n\n    code  [`x`]\n    more",
    );
}

#[test]
fn rustdocs_own_syntax_is_removed() {
    reads(
        "[`Foo`], [Bar], [text](crate::Baz), [named][x] and [`struct@Qux`].\n\n[x]: crate::X",
        "`Foo`, Bar, text, named and `Qux`.",
    );
    reads(
        "See [the spec](https://example.com/a_(b)).",
        "See the spec (https://example.com/a_(b)).",
    );
    let kept = "In [0, 1], like a[i] or `[Foo]` or [a-z][a-z] or [optional].";
    reads(kept, kept);
    reads(
        "```no_run\n# hidden();\n#[shown]\n## one\n```\n```sh\n# comment\n```",
        "```\n#[shown]\n# one\n```\n```sh\n# comment\n```",
    );
}

#[test]
fn every_form_of_doc_comment_is_read() {
    let fixture = "/**\n * Block\n * comment.\n */\n#[doc = include_str!(\"more.md\")] #[doc(hidden)] @root struct Root;\n//- src/more.md\nIncluded.";
    assert_eq!(
        schema(fixture)["description"],
        "Block comment.\n\nIncluded."
    );
}

#[test]
fn variant_docs_are_listed_even_under_a_fields_own() {
    let fixture = "/** Speed. */ @de enum Pace { /** Quick. */ Fast, Slow } @root struct Root { a: Pace, /** Mine. */ b: Option<Pace> }";
    let properties = &schema(fixture)["properties"];
    assert_eq!(properties["a"]["description"], "Speed.\n\n- `Fast`: Quick.");
    assert_eq!(properties["b"]["description"], "Mine.\n\n- `Fast`: Quick.");
}
