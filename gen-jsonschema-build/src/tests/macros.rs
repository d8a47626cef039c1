//! `macro_rules!` and `include!`.

use super::{deferred, errors, fails, files, outline, schema};

const NEW_ID: &str = "macro_rules! new_id { ($name:ident) => { @de pub struct $name(String); }; }";
/// A glob that brings another `Id`, which must lose.
const RIVAL: &str = "mod a { pub type Id = u8; } use a::*; mod b { pub type Id = String; }";

#[test]
fn what_a_macro_makes_hides_a_glob() {
    for maker in [
        format!("{NEW_ID} new_id!(Id);"),
        "macro_rules! m { () => { use b::Id; } } m!();".to_owned(),
        "macro_rules! m { ($($item:item)*) => { $($item)* } } m! { fn f() {} use b::Id; }".to_owned(),
        "macro_rules! m { ($($all:tt)*) => { $($all)* } } m! { type Id = String; }".to_owned(),
        "macro_rules! m { () => { type Id = bool; } } macro_rules! m { () => { use b::Id; } } m!();".to_owned(),
        "macro_rules! outer { ($m:ident) => { macro_rules! $m { () => { use $crate::b::Id; } } } }
         outer!(inner); inner!();".to_owned(),
        "#[macro_use] mod m { macro_rules! m { () => { use b::Id; } } } m!();".to_owned(),
        "m::by_path!(); mod m { macro_rules! m { () => { use b::Id; } } pub(crate) use m as by_path; }".to_owned(),
        "crate::m!(); mod deep { #[macro_export] macro_rules! m { () => { use b::Id; } } }".to_owned(),
    ] {
        assert_eq!(outline(&format!("{RIVAL} {maker} @root struct Root(Id);")), "string", "{maker}");
    }
    let only_impls =
        "macro_rules! show { ($t:ty) => { impl Show for $t { type Id = bool; } } } show!(Id);";
    assert_eq!(
        outline(&format!("{RIVAL} {only_impls} @root struct Root(Id);")),
        "integer"
    );
}

#[test]
fn a_macro_can_make_the_marked_type_itself() {
    let source = r#"
        macro_rules! choices {
            ($(#[$meta:meta])* $vis:vis $name:ident { $($variant:ident => $text:literal),+ $(,)? }) => {
                $(#[$meta])*
                #[doc = concat!("One ", stringify!($name), ".")]
                @root $vis enum $name { $(#[serde(rename = $text)] $variant),+ }
            };
        }
        choices! { /** Pick. */ pub Root { A => "a", B => "b", } }"#;
    assert_eq!(outline(source), r#""a"|"b""#);
    assert_eq!(schema(source)["description"], "Pick. One Root.");
}

#[test]
fn recursion_and_macros_in_types_are_expanded() {
    let source = "
        macro_rules! fields {
            ([$($done:tt)*]) => { @root struct Root { $($done)* } };
            ([$($done:tt)*] $name:ident $($rest:tt)*) => { fields!([$($done)* $name: list!(u8),] $($rest)*); };
        }
        macro_rules! list { ($item:ty) => { Vec<$item> } }
        fields!([] a b);";
    assert_eq!(outline(source), "{a: [integer], b: [integer]}");
}

#[test]
fn an_error_in_an_expansion_points_at_the_call() {
    let source = "macro_rules! m { () => { @root struct Root(&'static str); } }\n\nm!();";
    fails(source, &["a reference cannot hold", "src/lib.rs:3:1"]);
}

#[test]
fn a_macro_without_end_is_stopped_and_matters_only_to_what_needs_it() {
    for body in ["m!();", "m!(); m!();"] {
        let endless = format!("macro_rules! m {{ () => {{ {body} }} }} m!();");
        assert_eq!(files(&format!("{endless} @root struct Root(u8);")).len(), 2);
        fails(
            &format!("{endless} @root struct Root(Id);"),
            &["more than 1024 levels deep"],
        );
    }
    let doubling =
        "macro_rules! m { ($($t:tt)*) => { m!($($t)* $($t)*); } } m!(a); @root struct Root(Id);";
    fails(doubling, &["2000000 tokens"]);
}

#[test]
fn a_call_that_does_not_match_is_left_to_rustc() {
    assert!(deferred(&format!("{NEW_ID} new_id!(1); @root struct Root(Id);")).contains("no rule"));
}

#[test]
fn a_procedural_macro_is_a_clear_error_where_it_could_matter() {
    let with_macro = |source: &str| {
        format!(
            "{RIVAL} maker::make!(Id); {source}
            //- +
            maker = {{ path = '../maker' }}
            //- ../maker/Cargo.toml
            package = {{ name = 'maker', edition = '2021' }}
            lib.proc-macro = true
            //- ../maker/src/lib.rs
            #[proc_macro] pub fn make(input: TokenStream) -> TokenStream {{ input }}"
        )
    };
    assert!(errors(&with_macro("@root struct Root(Id);")).contains("`make!` is procedural"));
    assert_eq!(
        outline(&with_macro("@root struct Root(a::Id, String);")),
        "(integer, string)"
    );
}

#[test]
fn a_generated_file_is_read_if_it_is_there() {
    let source =
        format!(r#"{RIVAL} include!(concat!(env!("OUT_DIR"), "/ids.rs")); @root struct Root(Id);"#);
    fails(&source, &["not there yet", "call `generate()` after"]);
    assert_eq!(
        outline(&format!("{source}\n//- /out/ids.rs\ntype Id = bool;")),
        "boolean"
    );
}
