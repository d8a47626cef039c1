//! Times builds against serde alone and schemars. Arguments pick among `script`, `rebuilds`, `large`, `decoding`,
//! `cold` and `size`; with none, all run.

mod crates;

use crates::Library::{self, *};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

fn main() {
    let work = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/build-time");
    let _ = fs::remove_dir_all(work.join("crates"));
    let wants = |part: &str| {
        std::env::args().len() == 1 || std::env::args().any(|argument| argument == part)
    };
    if wants("script") {
        println!(
            "| Our script alone | first run | body edit | type edit | peak memory |\n|---|--:|--:|--:|--:|"
        );
        [10, 500, 5000]
            .into_iter()
            .for_each(|types| script(&work, types));
    }
    println!(
        "\n| Seconds | serde alone | schemars adds | we add | ratio | without boon | ratio |\n|---|{}",
        "--:|".repeat(6)
    );
    for (part, types, decodes, rounds) in [
        ("rebuilds", 10, false, 5),
        ("rebuilds", 500, false, 4),
        ("decoding", 100, true, 3),
        ("large", 5000, false, 1),
    ] {
        if wants(part) {
            rebuilds(&work, types, decodes, rounds);
        }
    }
    if wants("cold") {
        println!();
        for library in [Schemars, SchemarsAndJsonschema, Ours, OursWithoutBoon] {
            let (folder, target) = (
                crates::write(&work.join("crates"), library, 10, false),
                work.join("cold"),
            );
            let _ = fs::remove_dir_all(&target);
            cargo(&folder, &target, &["fetch"]);
            // Cargo would compile our crates incrementally, as it does no dependency from a registry.
            let seconds = cargo(
                &folder,
                &target,
                &["build", "--config", "build.incremental=false"],
            );
            println!("cold build, {}: {seconds:.1} s", library.name());
        }
    }
    if wants("size") {
        println!();
        for library in [SerdeAlone, SchemarsAndJsonschema, Ours] {
            let folder = crates::write(&work.join("crates"), library, 10, true);
            cargo(
                &folder,
                &work.join("target"),
                &[
                    "build",
                    "--release",
                    "--config",
                    "profile.release.strip=true",
                ],
            );
            let binary = work
                .join("target/release")
                .join(folder.file_name().unwrap());
            println!(
                "stripped release binary, {}: {} KB",
                library.name(),
                fs::metadata(binary).unwrap().len() / 1000
            );
        }
    }
}

fn cargo(folder: &Path, target: &Path, arguments: &[&str]) -> f64 {
    let start = Instant::now();
    assert!(
        Command::new("cargo")
            .args(arguments)
            .arg("-q")
            .current_dir(folder)
            .env("CARGO_TARGET_DIR", target)
            .status()
            .unwrap()
            .success()
    );
    start.elapsed().as_secs_f64()
}

/// To a function body, and to a type. Each gives a file that no earlier round had.
const EDITS: [(&str, &str); 2] = [
    ("let mut total = 1000", "let mut total = 1000 + 1"),
    ("pub count: u32,", "pub count: u32, pub more#: bool,"),
];

fn edit(folder: &Path, (from, to): (&str, &str), round: usize) {
    let path = folder.join("src/m0.rs");
    fs::write(
        &path,
        fs::read_to_string(&path)
            .unwrap()
            .replacen(from, &to.replace('#', &round.to_string()), 1),
    )
    .unwrap();
}

fn rebuilds(work: &Path, types: usize, decodes: bool, rounds: usize) {
    let target = work.join("target");
    let libraries = [SerdeAlone, Schemars, Ours, OursWithoutBoon];
    let folders =
        libraries.map(|library| crates::write(&work.join("crates"), library, types, decodes));
    // Builds the dependencies.
    for library in libraries {
        cargo(
            &crates::write(&work.join("crates/warm"), library, 20, false),
            &target,
            &["build"],
        );
    }
    let mut best = [[f64::MAX; 4]; 3];
    for round in 0..rounds {
        for (column, folder) in folders.iter().enumerate() {
            cargo(
                folder,
                &target,
                &["clean", "-p", folder.file_name().unwrap().to_str().unwrap()],
            );
            for (row, change) in [None, Some(EDITS[0]), Some(EDITS[1])]
                .into_iter()
                .enumerate()
            {
                change
                    .into_iter()
                    .for_each(|change| edit(folder, change, round));
                best[row][column] = best[row][column].min(cargo(folder, &target, &["build"]));
            }
        }
    }
    for (name, [serde, schemars, ours @ ..]) in ["first build", "body edit", "type edit"]
        .into_iter()
        .zip(best)
    {
        let (theirs, kind) = (
            schemars - serde,
            if decodes { ", each decoded" } else { "" },
        );
        let ours = ours
            .map(|ours| format!("{:.2} | {:.2}", ours - serde, (ours - serde) / theirs))
            .join(" | ");
        println!("| {types} types{kind}, {name} | {serde:.2} | {theirs:.2} | {ours} |");
    }
}

/// Runs the unoptimised build script as Cargo would, without compiling the crate.
fn script(work: &Path, types: usize) {
    let program = script_program(work, Ours);
    let (folder, out_dir) = (
        crates::write(&work.join("crates/script"), Ours, types, false),
        work.join("crates/out"),
    );
    let (mut best, mut peak) = ([f64::MAX; 3], 0);
    for round in 0..5 {
        let _ = fs::remove_dir_all(&out_dir);
        fs::create_dir_all(&out_dir).unwrap();
        for (best, change) in best.iter_mut().zip([None, Some(EDITS[0]), Some(EDITS[1])]) {
            change
                .into_iter()
                .for_each(|change| edit(&folder, change, round));
            let start = Instant::now();
            let mut child = Command::new(&program)
                .env("CARGO_MANIFEST_DIR", &folder)
                .env("OUT_DIR", &out_dir)
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            while round == 0 && child.try_wait().unwrap().is_none() {
                let status =
                    fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
                let kilobytes = status
                    .split_once("VmHWM:")
                    .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
                peak = peak.max(kilobytes.unwrap_or(0));
            }
            assert!(child.wait().unwrap().success());
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    println!(
        "| {types} types | {} | {} MB |",
        best.map(|time| format!("{time:.0} ms")).join(" | "),
        peak / 1000
    );
}

fn script_program(work: &Path, library: Library) -> PathBuf {
    let mut build = Command::new("cargo");
    build
        .args(["build", "--message-format", "json"])
        .current_dir(crates::write(&work.join("crates/warm"), library, 20, false));
    let messages = String::from_utf8(
        build
            .env("CARGO_TARGET_DIR", work.join("target"))
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    let mut messages = messages
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let script = messages.find(|message| {
        message["target"]["src_path"]
            .as_str()
            .is_some_and(|path| path.ends_with("ours20/build.rs"))
    });
    script.unwrap()["filenames"][0].as_str().unwrap().into()
}
