//! Cargo reruns us when it must, and only then.

use crate::scratch::{HEAD, NO_CHANGES, Scratch, program};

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

#[test]
fn a_script_that_names_nothing_to_watch_still_reruns_after_any_change() {
    let main = format!("{HEAD}fn main() {{ print!(\"{{}}\", env!(\"PROMPT\")); }}");
    let scratch = Scratch::new("own-work", "", &main);
    scratch.write("prompt.txt", "first").write(
        "build.rs",
        r#"fn main() {
            println!("cargo::rustc-env=PROMPT={}", std::fs::read_to_string("prompt.txt").unwrap());
            gen_jsonschema_build::generate();
        }"#,
    );
    assert_eq!(scratch.cargo("run").ok().stdout, "first");
    scratch.cargo("run").compiles_nothing();
    assert_eq!(
        scratch
            .write("prompt.txt", "second")
            .cargo("run")
            .ok()
            .stdout,
        "second"
    );
    scratch.cargo("run").compiles_nothing();
}

#[test]
fn a_crate_that_includes_a_committed_schema_sees_it_change() {
    let scratch = Scratch::empty();
    scratch
        .write(
            "Cargo.toml",
            "[workspace]\nmembers = ['app', 'reader']\nresolver = '3'",
        )
        .package("app/", "included", "")
        .write("app/src/main.rs", &program("before: u8"))
        .write(
            "reader/Cargo.toml",
            "[package]\nname = 'includer'\nedition = '2024'",
        )
        .write(
            "reader/src/main.rs",
            r#"fn main() { print!("{}", include_str!("../../app/jsonschema/Person.json")); }"#,
        );
    scratch.cargo("check -p included").ok();
    scratch.edit("app/src/main.rs", "before", "after");
    assert!(
        scratch
            .cargo("run -p includer")
            .ok()
            .stdout
            .contains("before")
    );
    scratch.cargo("check -p included").ok();
    assert!(
        scratch
            .cargo("run -p includer")
            .ok()
            .stdout
            .contains("after")
    );
    scratch.cargo("check -p included").compiles_nothing();
}

#[test]
fn neither_a_stray_marker_nor_a_build_for_docs_rs_hides_a_drift() {
    let scratch = Scratch::empty();
    scratch
        .write(
            "Cargo.toml",
            "[workspace]\nmembers = ['app']\nresolver = '3'",
        )
        .write(".cargo-ok", "")
        .package("app/", "stray", "")
        .write("app/src/main.rs", &program("before: u8"));
    scratch.cargo("check").ok();
    scratch.edit("app/src/main.rs", "before", "after");
    scratch
        .cargo_with(&[NO_CHANGES, ("DOCS_RS", "1")], "check")
        .ok();
    scratch
        .cargo_with(&[NO_CHANGES], "check")
        .fails(&["Person.json"]);
}

#[test]
#[cfg(unix)]
fn a_link_that_is_given_another_target_is_noticed() {
    let scratch = Scratch::empty();
    for version in ["old", "new"] {
        scratch
            .write(
                &format!("{version}/Cargo.toml"),
                "[package]\nname = 'linked-geo'\nedition = '2021'\n[dependencies]\nserde = { version = '1', features = ['derive'] }",
            )
            .write(
                &format!("{version}/src/lib.rs"),
                &format!("#[derive(serde::Deserialize)] pub struct Point {{ pub {version}: u8 }}"),
            );
    }
    scratch
        .package("app/", "linked", "linked-geo = { path = '../geo' }")
        .write("app/Cargo.lock", &scratch.read("Cargo.lock"))
        .write("app/src/main.rs", &program("at: linked_geo::Point"));
    for version in ["old", "new"] {
        std::os::unix::fs::symlink(version, scratch.root.join("geo")).unwrap();
        // Cargo itself does not rebuild the dependency, so only the script's work is looked at.
        scratch.cargo("check --manifest-path app/Cargo.toml");
        assert!(scratch.read("app/jsonschema/Person.json").contains(version));
        scratch.remove("geo");
    }
}

#[test]
fn editing_a_body_that_a_schema_depends_on_refreshes_it() {
    let helpers = "fn read<'de, D: serde::Deserializer<'de>>(d: D) -> Result<u8, D::Error> {\n\
        <bool as serde::Deserialize>::deserialize(d).map(|_| 0)\n}\nfn first() -> u8 { 17 }\n";
    let fields = r#"#[serde(deserialize_with = "read")] a: u8, #[serde(default = "first")] b: u8"#;
    let scratch = Scratch::new("delegating", "", &(program(fields) + helpers));
    let schema = || scratch.cargo("run").ok().stdout;
    assert!(schema().contains(r#""a":{"type":"boolean"}"#));

    scratch.edit("src/main.rs", "<bool as", "<String as");
    assert!(schema().contains(r#""a":{"type":"string"}"#));
    scratch.edit("src/main.rs", "17", "18");
    assert!(schema().contains(r#""default":18"#));
}

#[test]
fn a_warning_outlives_the_cache_and_follows_its_line() {
    let main = program("#[validate(custom = \"f\")] name: String") + "mod other;\n";
    let scratch = Scratch::new("warned", "", &main);
    scratch.write("src/other.rs", "");
    scratch
        .cargo("check")
        .ok()
        .says(&["src/main.rs:5: `custom`"]);
    scratch.write("src/other.rs", "// edited");
    scratch
        .cargo("check")
        .ok()
        .says(&["Compiling warned", "src/main.rs:5: `custom`"]);
    scratch.write("src/main.rs", &format!("// edited\n{main}"));
    scratch
        .cargo("check")
        .ok()
        .says(&["src/main.rs:6: `custom`"]);
}
