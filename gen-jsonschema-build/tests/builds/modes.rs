//! Normal, no-changes and force modes.

use crate::scratch::{NO_CHANGES, Run, Scratch, program};

type Drift = fn(&Scratch);

const SCHEMA: &str = "jsonschema/Person.json";

#[test]
fn drift_fails_without_writing_and_a_normal_build_repairs_it() {
    let scratch = Scratch::new("drift", "", &program("name: String"));
    scratch
        .cargo_with(&[NO_CHANGES], "build")
        .fails(&["jsonschema/Person.json is missing"]);
    assert!(!scratch.root.join("jsonschema").exists());
    scratch.cargo("build").ok();
    assert!(
        scratch
            .read("jsonschema/Person.json.sum")
            .ends_with("  Person.json\n# package drift\n")
    );

    let left_over = |scratch: &Scratch| {
        scratch
            .write("jsonschema/Old.json", &scratch.read(SCHEMA))
            .write(
                "jsonschema/Old.json.sum",
                &scratch.read("jsonschema/Person.json.sum"),
            );
    };
    let drifts: [(Drift, &str); 6] = [
        (
            |scratch| scratch.edit("src/main.rs", "name:", "title:"),
            "+    \"title\": {",
        ),
        (
            |scratch| scratch.edit(SCHEMA, "string", "integer"),
            "Person.json was edited by hand",
        ),
        (|scratch| scratch.remove(SCHEMA), "Person.json is missing"),
        (
            |scratch| scratch.remove("jsonschema/Person.json.sum"),
            "Person.json.sum is missing",
        ),
        (
            |scratch| scratch.edit("jsonschema/Person.json.sum", "  Person", "0  Person"),
            "Person.json.sum would change",
        ),
        (left_over, "Old.json is left over"),
    ];
    for (drift, words) in drifts {
        scratch.cargo_with(&[NO_CHANGES], "check").ok();
        drift(&scratch);
        let before = scratch.tree("");
        scratch
            .cargo_with(&[NO_CHANGES], "check")
            .fails(&[words, "run `cargo build` without JSONSCHEMA_NO_CHANGES"]);
        assert_eq!(scratch.tree(""), before);
        scratch.cargo("check").ok();
        assert_eq!(scratch.tree("jsonschema").len(), 2);
        if cfg!(target_os = "linux") {
            Run::from(
                scratch
                    .command("sha256sum")
                    .args(["--strict", "-c", "Person.json.sum"])
                    .current_dir(scratch.root.join("jsonschema"))
                    .output()
                    .unwrap(),
            )
            .ok();
        }
    }
}

#[test]
fn a_failed_generation_changes_no_file() {
    let scratch = Scratch::new("failed", "", &program("name: String"));
    scratch.cargo("check").ok();
    let more = "#[derive(serde::Deserialize, JsonSchema)] struct Order { id: OrderId, at: Stamp } struct OrderId; struct Stamp;";
    scratch.write("src/main.rs", &(program("title: String") + more));
    let before = scratch.tree("");
    scratch.cargo("check").fails(&[
        "--> src/main.rs:7:",
        "\"crate::OrderId\" = \"…\"",
        "\"crate::Stamp\"",
    ]);
    assert_eq!(scratch.tree(""), before);
}

#[test]
fn nothing_of_the_users_is_lost() {
    let scratch = Scratch::new("kept", "", &program("name: String"));
    scratch
        .write("jsonschema/notes.json", "[]")
        .write(SCHEMA, "{\"mine\": true}");
    scratch.cargo("check").fails(&["so it is yours"]);
    scratch
        .cargo_with(&[("JSONSCHEMA_FORCE", "1")], "check")
        .fails(&["so it is yours"]);
    scratch.remove(SCHEMA);
    scratch.cargo("check").ok();

    let edit = |text: &str| {
        scratch.write(SCHEMA, text);
        let stderr = scratch.cargo("check").ok().stderr;
        stderr
            .split_once("your version is now at ")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    let copies = [edit("first edit"), edit("second edit")];
    assert_eq!(
        copies.map(|path| std::fs::read_to_string(path).unwrap()),
        ["first edit", "second edit"]
    );

    scratch.edit("src/main.rs", "Person", "Human");
    scratch.cargo("check").ok();
    assert_eq!(
        scratch.tree("jsonschema").into_keys().collect::<Vec<_>>(),
        [
            "jsonschema/Human.json",
            "jsonschema/Human.json.sum",
            "jsonschema/notes.json"
        ]
    );
}

#[test]
fn crlf_is_no_drift_and_only_force_rewrites_it() {
    let scratch = Scratch::new("crlf", "", &program("/// A name.\nname: String"));
    scratch.cargo("check").ok();
    let clean = scratch.tree("jsonschema");
    [
        SCHEMA,
        "jsonschema/Person.json.sum",
        "src/main.rs",
        "Cargo.toml",
    ]
    .iter()
    .for_each(|path| scratch.edit(path, "\n", "\r\n"));
    let saved = scratch.tree("jsonschema");
    scratch.cargo_with(&[NO_CHANGES], "check").ok();
    scratch
        .cargo_with(&[("JSONSCHEMA_NO_CHANGES", "")], "check")
        .ok();
    assert_eq!(scratch.tree("jsonschema"), saved);
    scratch
        .cargo_with(&[NO_CHANGES, ("JSONSCHEMA_FORCE", "1")], "check")
        .fails(&["both set"]);
    scratch
        .cargo_with(&[("JSONSCHEMA_FORCE", "1")], "check")
        .ok();
    assert_eq!(scratch.tree("jsonschema"), clean);
}

#[test]
fn packages_that_share_a_folder_leave_each_others_files_alone() {
    let scratch = Scratch::empty();
    scratch.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['a', 'b']\nresolver = '3'",
    );
    let settings = "[package.metadata.jsonschema]\ndir = '../schemas'\ndialects = ['openai']";
    scratch
        .package("a/", "share-a", settings)
        .write("a/src/main.rs", &program("a: u8"));
    scratch.package("b/", "share-b", settings).write(
        "b/src/main.rs",
        &program("b: u8").replace("Person", "Order"),
    );
    scratch.cargo("check").ok();
    assert_eq!(scratch.tree("schemas").len(), 8);
    scratch.cargo_with(&[NO_CHANGES], "check").ok();

    scratch.edit("b/src/main.rs", "Order", "Person");
    scratch
        .cargo("check")
        .fails(&["belongs to the package `share-a`"]);
    scratch
        .write("b/src/main.rs", "fn main() {}")
        .cargo("check")
        .ok();
    assert!(
        scratch
            .tree("schemas")
            .keys()
            .all(|path| path.contains("Person"))
            && scratch.tree("schemas").len() == 4
    );
}
