//! A scratch folder of crates, and the `cargo` runs in it. All share one target folder, so we are compiled once.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const NO_CHANGES: (&str, &str) = ("JSONSCHEMA_NO_CHANGES", "1");
pub const HEAD: &str = "use gen_jsonschema_runtime::JsonSchema;\ninclude!(concat!(env!(\"OUT_DIR\"), \"/jsonschema_gen.rs\"));\n";

/// A program with one marked type, which prints its schema.
pub fn program(fields: &str) -> String {
    let item = format!(
        "#[derive(serde::Deserialize, JsonSchema)]\n#[allow(dead_code)]\nstruct Person {{ {fields} }}"
    );
    format!("{HEAD}{item}\nfn main() {{ println!(\"{{}}\", Person::schema()); }}\n")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn manifest(name: &str, rest: &str) -> String {
    let repository = repository().display();
    format!(
        "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n\
         [build-dependencies]\ngen-jsonschema-build = {{ version = '0.1', path = '{repository}/gen-jsonschema-build' }}\n\
         [dependencies]\nserde = {{ version = '1', features = ['derive'] }}\n\
         gen-jsonschema-runtime = {{ version = '0.1', path = '{repository}/gen-jsonschema-runtime', default-features = false }}\n{rest}"
    )
}

pub struct Scratch {
    pub root: PathBuf,
    _guard: tempfile::TempDir,
}

pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn empty() -> Self {
        let guard = tempfile::Builder::new()
            .prefix("gen jsonschema é")
            .tempdir()
            .unwrap();
        fs::copy(
            repository().join("Cargo.lock"),
            guard.path().join("Cargo.lock"),
        )
        .unwrap();
        Scratch {
            root: guard.path().canonicalize().unwrap(),
            _guard: guard,
        }
    }

    /// One binary package. Its name must be one that no other test uses.
    pub fn new(name: &str, rest_of_manifest: &str, main: &str) -> Self {
        let scratch = Scratch::empty();
        scratch
            .package("", name, rest_of_manifest)
            .write("src/main.rs", main);
        scratch
    }

    pub fn package(&self, folder: &str, name: &str, rest_of_manifest: &str) -> &Self {
        self.write(
            &format!("{folder}Cargo.toml"),
            &manifest(name, rest_of_manifest),
        );
        self.write(
            &format!("{folder}build.rs"),
            "//! Schemas.\nfn main() {\n    gen_jsonschema_build::generate();\n}\n",
        )
    }

    pub fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "`{from}` is not in {path}");
        self.write(path, &text.replace(from, to));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    /// Every file below `folder`, with its content.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let (mut tree, mut pending) = (BTreeMap::new(), vec![self.root.join(folder)]);
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => tree.extend(fs::read(&path).map(|bytes| {
                    (
                        path.strip_prefix(&self.root)
                            .unwrap()
                            .to_str()
                            .unwrap()
                            .to_owned(),
                        bytes,
                    )
                })),
            }
        }
        tree
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_remove("JSONSCHEMA_NO_CHANGES")
            .env_remove("JSONSCHEMA_FORCE")
            .env_remove("RUSTFLAGS");
        command.env(
            "CARGO_TARGET_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds"),
        );
        command.envs([
            ("CARGO_NET_OFFLINE", "true"),
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
            ("CARGO_INCREMENTAL", "0"),
            ("CARGO_TERM_COLOR", "never"),
        ]);
        command
    }

    pub fn cargo(&self, arguments: &str) -> Run {
        self.cargo_with(&[], arguments)
    }

    pub fn cargo_with(&self, variables: &[(&str, &str)], arguments: &str) -> Run {
        self.command(env!("CARGO"))
            .args(arguments.split(' '))
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .into()
    }

    /// Builds, and returns the package's `OUT_DIR` and its build script.
    pub fn build_script(&self) -> (PathBuf, PathBuf) {
        let run = self.cargo("build --message-format json").ok();
        let messages: Vec<serde_json::Value> = run
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let last = |pick: fn(&serde_json::Value) -> Option<&str>| {
            messages
                .iter()
                .filter(|message| {
                    message["package_id"]
                        .as_str()
                        .is_some_and(|id| id.contains("jsonschema%20"))
                })
                .find_map(pick)
                .unwrap()
                .into()
        };
        (
            last(|message| message["out_dir"].as_str()),
            last(|message| {
                message["filenames"][0]
                    .as_str()
                    .filter(|_| message["target"]["kind"][0] == "custom-build")
            }),
        )
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run {
            succeeded: output.status.success(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.succeeded, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn fails(self, words: &[&str]) -> Self {
        assert!(
            !self.succeeded && !self.stderr.contains("panicked at"),
            "{}",
            self.stderr
        );
        self.says(words)
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        words.iter().for_each(|words| {
            assert!(
                self.stderr.contains(words),
                "`{words}` is not in:\n{}",
                self.stderr
            )
        });
        self
    }

    #[track_caller]
    pub fn compiles_nothing(self) {
        let stderr = self.ok().stderr;
        assert!(!stderr.contains("Compiling"), "{stderr}");
    }
}
