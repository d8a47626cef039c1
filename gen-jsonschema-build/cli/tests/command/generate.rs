//! `gen`.

use crate::scratch::{MANIFEST, SOURCE, Scratch};

#[test]
fn gen_covers_each_member_that_uses_us() {
    let workspace = Scratch::new(&[(
        "Cargo.toml",
        "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"crates/old\"]",
    )]);
    for name in ["one", "two", "plain", "old"] {
        workspace.write(
            &format!("crates/{name}/Cargo.toml"),
            &MANIFEST.replace("app", name),
        );
        workspace.write(&format!("crates/{name}/src/main.rs"), SOURCE);
    }
    workspace.fails("", 2, "no member");
    workspace.fails("new --types Person", 2, "--target");
    for name in ["one", "two", "old"] {
        workspace.ok(&format!("new --types Person --target crates/{name}"));
    }
    workspace.fails("--no-changes", 1, "run `gen-jsonschema gen`");
    assert_eq!(
        workspace
            .ok("")
            .lines()
            .filter(|line| line.starts_with("wrote crates/"))
            .count(),
        4
    );
    assert_eq!(workspace.ok("gen --no-changes") + &workspace.ok("gen"), "");
    assert_eq!(
        workspace
            .ok("gen --force --target crates/two")
            .lines()
            .count(),
        2
    );
    workspace.fails("gen --force --no-changes", 2, "cannot be used with");
    workspace.fails(
        "show Person",
        2,
        "one::Person\n  plain::Person\n  two::Person",
    );

    workspace.write("crates/one/jsonschema/Person.json", "mine");
    assert!(workspace.feed("gen", "").stderr.contains("edited by hand"));
    assert_eq!(
        workspace.read("target/jsonschema-backup/one/Person.json"),
        "mine"
    );
}
