//! Times the generator alone: as the unoptimised build script that Cargo runs, and as the command.

use crate::crates::{self, BODY_EDIT, Library::Ours, TYPE_EDIT, Workload};
use crate::{AS_FROM_A_REGISTRY, cargo};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// Something that is added to a plain crate.
#[derive(Default)]
struct Feature {
    name: &'static str,
    dependency: &'static str,
    settings: &'static str,
    /// It goes at the end of each module.
    items: &'static str,
    /// Each struct gets these.
    fields: &'static str,
}

fn features() -> [Feature; 7] {
    let none = Feature::default;
    [
        Feature {
            name: "hand-written code",
            items: "fn flag<'de, D: serde::Deserializer<'de>>(d: D) -> Result<bool, D::Error> {\n\
                    u8::deserialize(d).map(|int| int > 0)\n}",
            fields: "#[serde(deserialize_with = \"flag\")] pub flag: bool,",
            ..none()
        },
        Feature {
            name: "a default function",
            items: "fn limit() -> u8 { 50 }",
            fields: "#[serde(default = \"limit\")] pub limit: u8,",
            ..none()
        },
        Feature {
            name: "constraints of `validate`",
            fields: "#[validate(length(max = 9), email)] pub mail: String,",
            ..none()
        },
        Feature {
            name: "a warning",
            fields: "#[validate(custom(function = \"check\"))] pub checked: u8,",
            ..none()
        },
        Feature {
            name: "a generic type",
            items: "#[derive(Deserialize, gen_jsonschema_runtime::JsonSchema)] pub struct Page<T> { rows: Vec<T> }",
            fields: "pub page: Page<u8>,",
            ..none()
        },
        Feature {
            name: "files for two dialects",
            settings: "dialects = ['openai', 'gemini']",
            ..none()
        },
        Feature {
            name: "a type of async-openai",
            dependency: "async-openai = { version = '0.43', default-features = false, features = ['chat-completion-types'] }",
            fields: "pub message: async_openai::types::chat::ChatCompletionRequestUserMessage,",
            ..none()
        },
    ]
}

pub fn run(work: &Path) {
    let (script, command) = (build_script(work), build_command(work));
    println!("| Milliseconds | first run | body edit | type edit | peak memory | the command |");
    println!("|---|--:|--:|--:|--:|--:|");
    for types in [10, 500, 5000] {
        let folder = crates::write(&work.join("crates/script"), Ours, Workload::plain(types));
        time(&format!("{types} types"), &folder, &script, &command);
    }
    for (number, feature) in features().iter().enumerate() {
        let folder = crates::write(
            &work.join(format!("crates/feature{number}")),
            Ours,
            Workload::plain(100),
        );
        add(&folder, feature);
        cargo(&folder, &work.join("target"), &["fetch"]);
        time(
            &format!("100 types, each with {}", feature.name),
            &folder,
            &script,
            &command,
        );
    }
}

fn add(folder: &Path, feature: &Feature) {
    let rewrite = |path: PathBuf, change: &dyn Fn(String) -> String| {
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    };
    rewrite(folder.join("Cargo.toml"), &|text| {
        let text = text.replace(
            "[dependencies]",
            &format!("[dependencies]\n{}", feature.dependency),
        );
        format!(
            "{text}\n[package.metadata.jsonschema]\n{}",
            feature.settings
        )
    });
    for module in 0..10 {
        rewrite(folder.join(format!("src/m{module}.rs")), &|text| {
            text.replace(
                "pub ratio: f64,",
                &format!("pub ratio: f64, {}", feature.fields),
            ) + feature.items
        });
    }
}

fn time(label: &str, folder: &Path, script: &Path, command: &Path) {
    let out_dir = folder.join("out");
    let (mut best, mut peak, mut by_command) = ([f64::MAX; 3], 0, f64::MAX);
    for round in 0..5 {
        let _ = fs::remove_dir_all(&out_dir);
        fs::create_dir_all(&out_dir).unwrap();
        for (best, edit) in best
            .iter_mut()
            .zip([None, Some(BODY_EDIT), Some(TYPE_EDIT)])
        {
            if let Some(edit) = edit {
                crates::edit(folder, edit, round);
            }
            let start = Instant::now();
            let mut child = spawn(
                Command::new(script)
                    .env("CARGO_MANIFEST_DIR", folder)
                    .env("OUT_DIR", &out_dir),
                folder,
            );
            // Watching takes a core, so only the first round does it.
            if round == 0 {
                peak = peak.max(peak_kilobytes(&mut child));
            }
            *best = best.min(milliseconds(child, start));
        }
        let start = Instant::now();
        by_command = by_command.min(milliseconds(
            spawn(&mut Command::new(command), folder),
            start,
        ));
    }
    let times = best.map(|time| format!("{time:.0}")).join(" | ");
    println!(
        "| {label} | {times} | {} MB | {by_command:.0} |",
        peak / 1000
    );
}

fn spawn(command: &mut Command, folder: &Path) -> Child {
    command
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.spawn().unwrap()
}

fn milliseconds(mut child: Child, start: Instant) -> f64 {
    assert!(child.wait().unwrap().success());
    start.elapsed().as_secs_f64() * 1e3
}

fn peak_kilobytes(child: &mut Child) -> usize {
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
        peak = peak.max(kilobytes.unwrap_or(0));
    }
    peak
}

/// Returns the path of the program that Cargo has made of a `build.rs`.
fn build_script(work: &Path) -> PathBuf {
    let folder = crates::write(&work.join("crates/warm"), Ours, Workload::plain(10));
    let mut build = Command::new("cargo");
    build
        .args(["build", "--message-format", "json"])
        .args(AS_FROM_A_REGISTRY);
    build
        .current_dir(&folder)
        .env("CARGO_TARGET_DIR", work.join("target"));
    let messages = String::from_utf8(build.output().unwrap().stdout).unwrap();
    let mut messages = messages
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let source = folder.join("build.rs");
    let script = messages.find(|message| message["target"]["src_path"].as_str() == source.to_str());
    script.unwrap()["filenames"][0].as_str().unwrap().into()
}

/// The command is optimised, as `cargo install` leaves it.
fn build_command(work: &Path) -> PathBuf {
    let target = work.join("target");
    cargo(
        &crates::repository(),
        &target,
        &["build", "--release", "-p", "gen-jsonschema"],
    );
    target.join("release/gen-jsonschema")
}
