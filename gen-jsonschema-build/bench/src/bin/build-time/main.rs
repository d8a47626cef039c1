//! Times builds against serde alone and schemars. Arguments pick among `script`, `small`, `medium`, `decoding`,
//! `server`, `large`, `cold` and `size`; with none, all run.

mod crates;
mod script;

use crates::Library::*;
use crates::{BODY_EDIT, TYPE_EDIT, Workload};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// Cargo would compile our crates incrementally, as it does no dependency from a registry.
const AS_FROM_A_REGISTRY: [&str; 2] = ["--config", "profile.dev.package.\"*\".incremental=false"];

fn main() {
    let work = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/build-time");
    let _ = fs::remove_dir_all(work.join("crates"));
    let parts: Vec<_> = std::env::args().skip(1).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if wants("script") {
        script::run(&work);
    }
    println!("\n| Seconds | serde alone | schemars adds | we add | ratio | without boon | ratio |");
    println!("|---|{}", "--:|".repeat(6));
    for (part, workload, rounds) in [
        ("small", Workload::plain(10), 9),
        ("server", Workload::server(20), 5),
        ("decoding", Workload::decoded(100), 4),
        ("medium", Workload::plain(500), 4),
        ("large", Workload::plain(5000), 1),
    ] {
        if wants(part) {
            rebuilds(&work, workload, rounds);
        }
    }
    if wants("cold") {
        cold_builds(&work);
    }
    if wants("size") {
        sizes(&work);
    }
}

/// Returns the seconds that it took.
fn cargo(folder: &Path, target: &Path, arguments: &[&str]) -> f64 {
    let mut command = Command::new("cargo");
    command.args(arguments).arg("-q").args(AS_FROM_A_REGISTRY);
    command.current_dir(folder).env("CARGO_TARGET_DIR", target);
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    start.elapsed().as_secs_f64()
}

fn rebuilds(work: &Path, workload: Workload, rounds: usize) {
    let target = work.join("target");
    let libraries = [SerdeAlone, Schemars, Ours, OursWithoutBoon];
    let folders = libraries.map(|library| crates::write(&work.join("crates"), library, workload));
    // This builds the dependencies.
    for library in libraries {
        let few = Workload {
            types: 10,
            ..workload
        };
        cargo(
            &crates::write(&work.join("crates/warm"), library, few),
            &target,
            &["build"],
        );
    }
    let mut best = [[f64::MAX; 4]; 3];
    for round in 0..rounds {
        for (column, folder) in folders.iter().enumerate() {
            let name = folder.file_name().unwrap().to_str().unwrap();
            cargo(folder, &target, &["clean", "-p", name]);
            for (best, edit) in best
                .iter_mut()
                .zip([None, Some(BODY_EDIT), Some(TYPE_EDIT)])
            {
                if let Some(edit) = edit {
                    crates::edit(folder, edit, round);
                }
                best[column] = best[column].min(cargo(folder, &target, &["build"]));
            }
        }
    }
    for (name, [serde, schemars, ours @ ..]) in ["first build", "body edit", "type edit"]
        .into_iter()
        .zip(best)
    {
        let theirs = schemars - serde;
        let ours = ours.map(|ours| format!("{:.2} | {:.2}", ours - serde, (ours - serde) / theirs));
        println!(
            "| {}, {name} | {serde:.2} | {theirs:.2} | {} |",
            workload.label(),
            ours.join(" | ")
        );
    }
}

fn cold_builds(work: &Path) {
    println!();
    let target = work.join("cold");
    for library in [Schemars, SchemarsAndJsonschema, Ours, OursWithoutBoon] {
        let folder = crates::write(&work.join("crates"), library, Workload::plain(10));
        cargo(&folder, &target, &["fetch"]);
        let build = |_| {
            let _ = fs::remove_dir_all(&target);
            cargo(&folder, &target, &["build"])
        };
        let seconds = (0..2).map(build).fold(f64::MAX, f64::min);
        println!("cold build, {}: {seconds:.1} s", library.name());
    }
}

fn sizes(work: &Path) {
    println!();
    let target = work.join("target");
    for library in [SerdeAlone, SchemarsAndJsonschema, Ours] {
        let folder = crates::write(&work.join("crates"), library, Workload::decoded(10));
        cargo(
            &folder,
            &target,
            &[
                "build",
                "--release",
                "--config",
                "profile.release.strip=true",
            ],
        );
        let binary = target.join("release").join(folder.file_name().unwrap());
        let kilobytes = fs::metadata(binary).unwrap().len() / 1000;
        println!(
            "stripped release binary, {}: {kilobytes} KB",
            library.name()
        );
    }
}
