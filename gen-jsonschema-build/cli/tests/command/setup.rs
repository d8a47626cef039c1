//! `new`.

use crate::scratch::{MANIFEST, SOURCE, Scratch};
use std::fs;
use std::path::Path;

#[test]
fn new_keeps_formatting_and_can_be_run_twice() {
    let app = Scratch::app();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    app.write("src/main.rs", &saved(SOURCE));
    app.write("Cargo.toml", &saved(MANIFEST));
    app.write(
        "build.rs",
        "// gen_jsonschema_build is not called here\nfn main() {\n\tprintln!(\"cargo::rustc-cfg=x\");\n}\n",
    );
    let state = || ["Cargo.toml", "build.rs", "src/main.rs"].map(|path| app.read(path));
    let before = state();
    assert!(
        app.ok("new --types Person --generate --dry-run")
            .contains("+#[derive(gen_jsonschema_runtime::JsonSchema)]")
    );
    app.fails("new --types Person,Order", 2, "several types");
    assert_eq!(state(), before);

    app.ok("new --types Person,a::Order,Orders --generate");
    let source = SOURCE
        .replace(
            "Deserialize;\n",
            "Deserialize;\n\ninclude!(concat!(env!(\"OUT_DIR\"), \"/jsonschema_gen.rs\"));\n",
        )
        .replace(
            "struct Person",
            "#[derive(gen_jsonschema_runtime::JsonSchema)]\nstruct Person",
        )
        .replace(
            "pub(crate)",
            "#[derive(gen_jsonschema_runtime::JsonSchema)]\n    pub(crate)",
        );
    let [manifest, script, main] = state();
    assert_eq!(
        (main, script),
        (
            saved(&source),
            before[1].replace(
                "\tprintln",
                "\tgen_jsonschema_build::generate();\n\tprintln"
            )
        )
    );
    assert!(
        manifest.starts_with(&saved("[package]\nname = \"app\" # ours\n"))
            && manifest.contains("roots = [\"crate::a::Orders\"]\r\n")
    );
    assert!(app.read("jsonschema/Orders.json").contains("array"));
    assert_eq!(app.ok("new --types Person,a::Order,Orders --generate"), "");
}

#[test]
fn what_new_sets_up_builds_and_the_build_agrees_with_gen() {
    let app = Scratch::app();
    app.write(
        "src/main.rs",
        &SOURCE
            .replace("std::fs::File", "u8")
            .replace("fn main() {}", "fn main() { jsonschema_gen::orders(); }"),
    );
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    app.write(
        "Cargo.lock",
        &fs::read_to_string(repository.join("Cargo.lock")).unwrap(),
    );
    let mut new = app.command(
        env!("CARGO_BIN_EXE_gen-jsonschema"),
        "new --types Person,Orders --generate --path",
    );
    assert!(new.arg(&repository).status().unwrap().success());

    let mut cargo = app.command(env!("CARGO"), "check --offline");
    cargo.envs([
        ("JSONSCHEMA_NO_CHANGES", "1"),
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ("CARGO_INCREMENTAL", "0"),
    ]);
    let output = cargo
        .env(
            "CARGO_TARGET_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds"),
        )
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn new_loses_nothing_in_unusual_files() {
    let app = Scratch::app();
    let manifest = MANIFEST.replacen('\n', "\r\n", 1) + "\n[build_dependencies]\ncc = \"1\"\n";
    app.write("Cargo.toml", &manifest.replace("2024", "2021"));
    app.write(
        "src/main.rs",
        "/* Two\n   lines. */\n// See jsonschema_gen.rs.\nfn main() {}\n",
    );
    app.write(
        "build.rs",
        "#[cfg(unix)]\nfn main() {}\n#[cfg(not(unix))]\nfn main() {}\n",
    );
    app.ok("new");

    let manifest = app.read("Cargo.toml");
    assert!(
        manifest.contains("[build_dependencies]\ncc = \"1\"\ngen-jsonschema-build"),
        "{manifest}"
    );
    assert_eq!(manifest.matches('\r').count(), 1);
    let main = app.read("src/main.rs");
    assert!(
        main.contains("/* Two\n   lines. */") && main.contains("include!("),
        "{main}"
    );
    assert_eq!(app.read("build.rs").matches("generate()").count(), 2);
}
