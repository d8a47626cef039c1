//! Nesting and size.

use super::{fails, files, schema};

/// `Root`, then `T1` to `T{count - 1}`, each holding the next in `fields`.
fn chain(count: usize, fields: &str) -> String {
    let link = |number: usize| fields.replace("Next", &format!("T{}", number + 1));
    let middle: String = (1..count)
        .map(|number| format!("@de struct T{number} {{ {} }}", link(number)))
        .collect();
    format!(
        "@root struct Root {{ {} }} {middle} type T{count} = u8;",
        link(0)
    )
}

#[test]
fn a_hundred_types_nest_and_no_more() {
    assert_eq!(files(&chain(100, "next: Option<Vec<Next>>")).len(), 2);
    fails(
        &chain(101, "next: Next"),
        &["more than 100 deep", "Root > T1 > T2 > T3 > …"],
    );
    fails(&chain(5000, "next: Next"), &["more than 100 deep"]);
    fails(&chain(300, "#[serde(flatten)] next: Next"), &["100"]);
    fails(
        "@de struct Grow<T>(Vec<Grow<Vec<T>>>, Vec<Grow<[T; 1]>>); @root struct Root(Grow<u8>);",
        &["more than 100 deep"],
    );
}

#[test]
fn a_schema_that_doubles_is_refused_unless_repeats_are_references() {
    let doubling = chain(40, "a: Next, b: Next");
    fails(&doubling, &["larger than 8 MiB", "refs = \"repeated\""]);
    let shared = schema(&format!(
        "{doubling}\n//- +\n[package.metadata.jsonschema]\nrefs = \"repeated\""
    ));
    assert_eq!(shared["$defs"].as_object().unwrap().len(), 39);

    let aliases: String = (0..40)
        .map(|number| format!("type A{number} = (A{0}, A{0});", number + 1))
        .collect();
    fails(
        &format!("{aliases} type A40 = u8; @root struct Root(A0);"),
        &["larger than 8 MiB"],
    );
    let options: String = (0..20)
        .map(|number| format!("#[serde(flatten)] f{number}: Option<P{number}>,"))
        .collect();
    let parts: String = (0..20)
        .map(|number| format!("@de struct P{number} {{ p{number}: u8 }}"))
        .collect();
    fails(
        &format!("{parts} @root struct Root {{ {options} }}"),
        &["over 4096 forms"],
    );
}

#[test]
fn arguments_that_keep_growing_are_refused_before_they_fill_the_memory() {
    let growing = "@de struct G<A, B>(A, B, Vec<G<(A, B), (B, A)>>, Vec<G<(A, A), (B, B)>>);";
    fails(
        &format!("{growing} @root struct Root(G<u8, bool>);"),
        &["grow to more than"],
    );
}
