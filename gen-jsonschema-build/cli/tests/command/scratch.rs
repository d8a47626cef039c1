//! A package in a temporary folder, and runs of the command in it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

pub const MANIFEST: &str = "[package]\nname = \"app\" # ours\nedition = \"2024\"\n\n[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }\n";
pub const SOURCE: &str = "\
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

pub struct Scratch(pub tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    pub fn app() -> Self {
        Scratch::new(&[("Cargo.toml", MANIFEST), ("src/main.rs", SOURCE)])
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap_or_default()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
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

    pub fn feed(&self, arguments: &str, input: &str) -> Run {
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
    pub fn ok(&self, arguments: &str) -> String {
        let run = self.feed(arguments, "");
        assert_eq!((run.status, &*run.stderr), (0, ""));
        run.stdout
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, words: &str) {
        let run = self.feed(arguments, "");
        assert!(
            run.status == status && run.stderr.contains(words) && !run.stderr.contains('\x1b'),
            "{}: {}",
            run.status,
            run.stderr
        );
    }
}
