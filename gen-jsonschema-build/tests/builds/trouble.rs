//! Read-only trees, full disks, killed builds and rival builds. These run the build script itself, as Cargo would.

use crate::scratch::{NO_CHANGES, Run, Scratch, program};
use std::path::PathBuf;
use std::process::{Command, Stdio};

const TYPES: usize = 60;

struct Script {
    scratch: Scratch,
    out_dir: PathBuf,
    program: PathBuf,
}

impl Script {
    fn new(name: &str) -> Self {
        let scratch = Scratch::new(name, "", &program("name: String"));
        let (out_dir, program) = scratch.build_script();
        Script {
            scratch,
            out_dir,
            program,
        }
    }

    fn set_field(&self, field: &str) {
        let item = |number| {
            format!(
                "#[derive(serde::Deserialize, gen_jsonschema_runtime::JsonSchema)] struct T{number} {{ {field}: u8 }}\n"
            )
        };
        self.scratch
            .write("src/main.rs", &(0..TYPES).map(item).collect::<String>());
    }

    /// The script, after `setup` has run in a shell with mounts of its own.
    fn command(&self, setup: &str) -> Command {
        let mut command = self.scratch.command(if setup.is_empty() {
            self.program.to_str().unwrap()
        } else {
            "unshare"
        });
        if !setup.is_empty() {
            command.args(["-rm", "sh", "-c", setup]).arg(&self.program);
        }
        command
            .env("CARGO_MANIFEST_DIR", &self.scratch.root)
            .env("OUT_DIR", &self.out_dir);
        command
    }

    #[track_caller]
    fn assert_whole(&self) {
        for (path, bytes) in self.scratch.tree("jsonschema") {
            assert!(
                !path.ends_with(".json")
                    || serde_json::from_slice::<serde_json::Value>(&bytes).is_ok(),
                "{path}"
            );
            assert!(
                !path.ends_with(".sum") || bytes.ends_with(b"\n") && bytes.len() > 80,
                "{path}"
            );
        }
    }

    #[track_caller]
    fn assert_recovers(&self) {
        let run = Run::from(self.command("").output().unwrap()).ok();
        assert!(!run.stdout.contains("warning"), "{}", run.stdout);
        Run::from(self.command("").envs([NO_CHANGES]).output().unwrap()).ok();
        assert_eq!(self.scratch.tree("jsonschema").len(), 2 * TYPES);
    }
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files() {
    let script = Script::new("killed");
    let mut kills_among_writes = 0;
    // The renames take about a millisecond, which a busy machine can miss many times in a row.
    for round in 0..600 {
        if round >= 24 && kills_among_writes > 0 {
            break;
        }
        script.set_field(&format!("field{round}"));
        let mut child = script.command("").stdout(Stdio::null()).spawn().unwrap();
        // Even rounds wait for the first temporary file, and odd ones for the first schema to be replaced.
        let folder = script.scratch.root.join("jsonschema");
        let is_writing = || match round % 2 {
            0 => std::fs::read_dir(&folder)
                .unwrap()
                .flatten()
                .any(|entry| entry.file_name().to_string_lossy().starts_with('.')),
            _ => std::fs::read_to_string(folder.join("T0.json"))
                .is_ok_and(|schema| schema.contains(&format!("\"field{round}\""))),
        };
        while !is_writing() && child.try_wait().unwrap().is_none() {}
        std::thread::sleep(std::time::Duration::from_micros(if round % 2 == 0 {
            round % 24 * 100
        } else {
            0
        }));
        child.kill().unwrap();
        child.wait().unwrap();
        script.assert_whole();
        let field = format!("\"field{round}\"");
        let files = script.scratch.tree("jsonschema");
        let written = files.iter().filter(|(path, bytes)| {
            path.ends_with(".json") && String::from_utf8_lossy(bytes).contains(&field)
        });
        kills_among_writes += usize::from((1..TYPES).contains(&written.count()));
        if round % 3 == 0 {
            script.assert_recovers();
        }
    }
    script.assert_recovers();
    assert!(kills_among_writes > 0);
}

#[test]
fn builds_at_the_same_moment_all_succeed() {
    let script = Script::new("rivals");
    for round in 0..4 {
        script.set_field(&format!("field{round}"));
        let out_dirs = [(); 4].map(|()| tempfile::tempdir().unwrap());
        let start = |out_dir: &tempfile::TempDir| {
            script
                .command("")
                .env("OUT_DIR", out_dir.path())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        };
        for child in out_dirs.each_ref().map(start) {
            assert!(
                !Run::from(child.wait_with_output().unwrap())
                    .ok()
                    .stdout
                    .contains("warning")
            );
        }
        script.assert_recovers();
    }
}

#[test]
fn a_read_only_tree_builds_and_is_checked_and_a_full_disk_changes_nothing() {
    if !Command::new("unshare")
        .args(["-rm", "true"])
        .status()
        .is_ok_and(|status| status.success())
    {
        return eprintln!("skipped: this system gives users no mounts of their own");
    }
    let script = Script::new("confined");
    script.set_field("changed");
    let before = script.scratch.tree("");

    let read_only = r#"mount --bind "$PWD" "$PWD" && mount -o remount,bind,ro "$PWD" && "$0""#;
    assert!(
        Run::from(script.command(read_only).output().unwrap())
            .ok()
            .stdout
            .contains("cargo::warning=the schemas in jsonschema are out of date")
    );
    Run::from(
        script
            .command(read_only)
            .envs([NO_CHANGES])
            .output()
            .unwrap(),
    )
    .fails(&["T0.json is missing"]);
    assert_eq!(script.scratch.tree(""), before);

    let full = r#"cp -r jsonschema kept && mount -t tmpfs -o size=64k none jsonschema && cp kept/* jsonschema && ! "$0" && diff -r kept jsonschema"#;
    Run::from(script.command(full).output().unwrap())
        .ok()
        .says(&["No space left"]);
    script.assert_recovers();
}
