//! Cargo reruns us when it must, and only then.

use crate::scratch::{HEAD, Scratch, program};

#[test]
fn each_input_is_watched_and_nothing_else() {
    let scratch = Scratch::empty();
    scratch.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['app']\nresolver = '3'",
    );
    scratch.write("geo/Cargo.toml", "[package]\nname = 'watched-geo'\nedition = '2021'\n[dependencies]\nserde = { version = '1', features = ['derive'] }");
    scratch.write(
        "geo/src/lib.rs",
        "#[derive(serde::Deserialize)] pub struct Point { pub x: u8 }",
    );
    scratch.package("app/", "watched", "watched-geo = { path = '../geo' }\n");
    scratch.write(
        "app/src/lib.rs",
        &format!("{HEAD}#[derive(serde::Deserialize, JsonSchema)] pub struct Pin(pub watched_geo::Point);"),
    );
    scratch
        .write("app/tests/outside.rs", "")
        .write("app/README.md", "");
    let build_twice = || {
        scratch.cargo("check").ok().says(&["Compiling watched "]);
        scratch.cargo("check").compiles_nothing();
    };
    build_twice();

    scratch
        .write("app/tests/outside.rs", "// edited")
        .write("app/README.md", "edited")
        .cargo("check")
        .compiles_nothing();

    scratch.edit("geo/src/lib.rs", "x: u8", "longitude: u8");
    build_twice();
    assert!(
        scratch
            .read("app/jsonschema/Pin.json")
            .contains("longitude")
    );

    scratch.write(
        "app/Cargo.toml",
        &(scratch.read("app/Cargo.toml") + "[package.metadata.jsonschema]\ndialects = ['mcp']"),
    );
    build_twice();
    scratch.remove("app/jsonschema/mcp/Pin.json");
    build_twice();

    scratch.write("app/src/bin/new.rs", &program("name: String"));
    build_twice();
    assert_eq!(scratch.tree("app/jsonschema").len(), 8);
}

#[test]
fn each_binary_embeds_its_own_truth_and_commits_the_same() {
    let fields = "#[cfg(feature = \"extra\")] extra: u8, #[cfg(debug_assertions)] debug: u8";
    let scratch = Scratch::new("featured", "[features]\nextra = []", &program(fields));
    let plain = scratch.cargo("run").ok().stdout;
    let committed = scratch.tree("jsonschema");
    assert!(plain.contains(r#""required":["debug"]"#), "{plain}");
    assert!(
        scratch.read("jsonschema/Person.json").contains("extra")
            && !scratch.read("jsonschema/Person.json").contains("debug")
    );

    let other = scratch
        .cargo("run --all-features --config profile.dev.package.featured.debug-assertions=false")
        .ok()
        .stdout;
    assert!(other.contains(r#""required":["extra"]"#), "{other}");
    assert_eq!(scratch.tree("jsonschema"), committed);
}

#[test]
fn a_stale_or_damaged_cache_changes_nothing() {
    let scratch = Scratch::new(
        "cached",
        "",
        &format!(
            "#[doc = include_str!(\"main.rs\")] {}",
            program("name: String").replace(HEAD, "")
        ),
    );
    scratch.write("src/main.rs", &(scratch.read("src/main.rs") + HEAD));
    let (out_dir, _) = scratch.build_script();
    let cache = out_dir.join("jsonschema.cache");
    assert!(
        !std::fs::read_to_string(out_dir.join("jsonschema_gen.rs"))
            .unwrap()
            .contains("jsonschema é"),
        "it holds an absolute path"
    );

    // The edit is in a function body, but this file is read as a doc comment too.
    scratch.edit("src/main.rs", "fn main() {", "fn main() { let _marker = 1;");
    assert!(scratch.cargo("run").ok().stdout.contains("_marker"));

    scratch.write("src/main.rs", &program("name: String"));
    let expected = scratch.cargo("run").ok().stdout;
    let good = std::fs::read(&cache).unwrap();
    let swapped = String::from_utf8_lossy(&good[..good.len() - 8])
        .replace("\"string\"", "\"number\"")
        .into_bytes();
    for damaged in [
        [&swapped, &good[good.len() - 8..]].concat(),
        good[..good.len() / 2].to_vec(),
        Vec::new(),
    ] {
        std::fs::write(&cache, damaged).unwrap();
        scratch.edit("src/main.rs", "fn main() {", "fn main() { ");
        assert_eq!(scratch.cargo("run").ok().stdout, expected);
    }
}
