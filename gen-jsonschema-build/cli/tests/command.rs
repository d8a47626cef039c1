//! The command, run on scratch packages.

use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

const MANIFEST: &str = "[package]\nname = \"app\" # ours\nedition = \"2024\"\n\n[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }\n";
const SOURCE: &str = "\
//! An app.

use serde::Deserialize;

/// Someone.
#[derive(Deserialize)]
#[allow(dead_code)]
struct Person { name: String, friends: Vec<Person> }

mod a {
    #[derive(serde::Deserialize)]
    pub(crate) struct Order(pub u8);
    pub type Orders = Vec<Order>;
}
mod b { #[derive(serde::Deserialize)] pub struct Order(pub std::fs::File); #[derive(serde::Deserialize)] pub struct Page<T>(pub T); }

fn main() {}
";

struct Scratch(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    fn app() -> Self {
        Scratch::new(&[("Cargo.toml", MANIFEST), ("src/main.rs", SOURCE)])
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap_or_default()
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("JSONSCHEMA_NO_CHANGES")
            .env_remove("CARGO_TARGET_DIR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn feed(&self, arguments: &str, input: &str) -> Run {
        let mut child = self
            .command(env!("CARGO_BIN_EXE_gen-jsonschema"), arguments)
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let run = self.feed(arguments, "");
        assert_eq!((run.status, &*run.stderr), (0, ""));
        run.stdout
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, words: &str) {
        let run = self.feed(arguments, "");
        assert!(
            run.status == status && run.stderr.contains(words) && !run.stderr.contains('\x1b'),
            "{}: {}",
            run.status,
            run.stderr
        );
    }
}

#[test]
fn show_prints_any_type_and_writes_nothing() {
    let app = Scratch::app();
    assert!(
        app.ok("show Person")
            .starts_with("{\n  \"type\": \"object\",\n  \"description\": \"Someone.\"")
    );
    for name in [
        "crate::a::Order",
        "a::Order",
        "app::a::Order",
        "b::Page<u8>",
    ] {
        assert_eq!(
            app.ok(&format!("show {name} --compact")),
            "{\"type\":\"integer\",\"minimum\":0,\"maximum\":255}\n"
        );
    }
    assert!(
        app.ok("show Orders --dialect gemini --target src")
            .contains("\"ARRAY\"")
    );
    assert!(
        app.ok("show (a::Order,a::Order) --refs repeated")
            .contains("#/$defs/Order")
    );
    app.fails("show Order", 2, "crate::a::Order\n  crate::b::Order");
    app.fails("show Nobody", 2, "cannot find the type");
    app.fails("show b::Order", 1, "\"std::fs::File\" = ");
    assert!(
        app.ok("show Person --dialect anthropic")
            .contains("as JSON text")
    );
    assert!(
        app.ok("show Person --prompt")
            .contains("{name: string, friends: Person[]}")
    );
    app.fails("show Person --dialect claude", 2, "unknown dialect");
    app.fails("show Person --target missing", 2, "cannot open");
    assert_eq!(fs::read_dir(&app.0).unwrap().count(), 2);
}

#[test]
fn list_has_sizes_dialects_and_errors() {
    let app = Scratch::app();
    assert_eq!(app.ok("list --json"), "[]\n");
    let rows: Vec<Value> = serde_json::from_str(&app.ok("list --all --json")).unwrap();
    let outline: Vec<_> = rows
        .iter()
        .map(|row| (row["path"].as_str().unwrap(), row["error"].is_null()))
        .collect();
    assert_eq!(
        outline,
        [
            ("crate::Person", true),
            ("crate::a::Order", true),
            ("crate::b::Order", false),
            ("crate::b::Page", false)
        ]
    );
    assert_eq!(
        rows[0]["dialects"],
        json!([
            "openai",
            "anthropic",
            "gemini",
            "gemini-json",
            "mcp",
            "local"
        ])
    );
    assert_eq!(
        rows[0]["bytes"],
        app.ok("show Person --compact").trim().len()
    );
    assert!(
        app.ok("list --all").contains(
            "crate::a::Order       44 B  openai anthropic gemini gemini-json mcp local\n"
        )
    );
}

#[test]
fn validate_prints_the_violations() {
    let app = Scratch::app();
    app.write(
        "good.json",
        "\u{feff}{\"name\": \"a\",\r\n \"friends\": []}",
    );
    assert_eq!(app.ok("validate Person good.json"), "");
    let run = app.feed("validate Person -", r#"{"name": 1, "friends": [7]}"#);
    assert_eq!(
        (run.status, &*run.stdout),
        (
            1,
            "/name: expected a string, found 1\n/friends/0: expected an object, found 7\n"
        )
    );
    app.fails("validate Person missing.json", 2, "cannot read");
}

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

#[test]
fn a_closed_pipe_is_no_panic() {
    let (app, (reader, writer)) = (Scratch::app(), io::pipe().unwrap());
    drop(reader);
    let output = app
        .command(env!("CARGO_BIN_EXE_gen-jsonschema"), "list --all")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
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

#[test]
fn new_ports_a_server_from_schemars() {
    let app = Scratch::app();
    app.write("Cargo.toml", &format!("{MANIFEST}schemars = \"1\"\n"));
    let source = "\
use schemars::{JsonSchema, schema_for};

#[derive(serde::Deserialize, JsonSchema)]
pub struct Query { range: Range }

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Range { end: u8 }

#[tool]
fn search(Parameters(query): Parameters<Query>) { schema_for!(Query); }
";
    app.write("src/main.rs", source);
    assert!(
        app.ok("new --from-schemars --dry-run")
            .contains("to do: src/main.rs:11:")
    );
    assert_eq!(app.read("src/main.rs"), source);

    app.ok("new --from-schemars");
    let ported = app.read("src/main.rs");
    for part in [
        "schema_for};\nuse gen_jsonschema_runtime::JsonSchema;",
        "#[jsonschema(ignore_unknown)]\npub struct Query",
        "gen_jsonschema_runtime::JsonSchema)]\n#[serde(deny_unknown_fields)]\n#[jsonschema(nested)]\nstruct Range",
        "Parameters(gen_jsonschema_runtime::Checked(query)): Parameters<gen_jsonschema_runtime::Checked<Query>>",
    ] {
        assert!(ported.contains(part), "{ported}");
    }
    assert!(app.read("Cargo.toml").contains("features = [\"schemars\"]"));
    app.ok("new --from-schemars");
    assert_eq!(app.read("src/main.rs"), ported);
}
