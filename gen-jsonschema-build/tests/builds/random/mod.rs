//! Seeded random serde types, compiled and held against serde itself.
//!
//! `RANDOM_TYPES=2000` runs more than the small batch that is the default.

mod types;

use crate::scratch::{HEAD, Scratch};
use gen_jsonschema_build::tooling::{Project, Query};
use std::collections::HashSet;

const BATCH: u64 = 100;
const MARK: &str = "#[derive(gen_jsonschema_runtime::JsonSchema)]";

#[test]
fn a_random_type_is_refused_or_keeps_the_promise() {
    let count = std::env::var("RANDOM_TYPES").map_or(60, |count| count.parse().unwrap());
    let scratch = Scratch::new("random-types", "serde_json = '1'\nfastrand = '2'\n", "");
    scratch.edit(
        "Cargo.toml",
        "default-features = false",
        "default-features = false, features = ['testing']",
    );
    scratch.write("src/harness.rs", include_str!("harness.rs"));

    let mut verdicts = String::new();
    for start in (0..count).step_by(BATCH as usize) {
        verdicts += &run_batch(&scratch, start..count.min(start + BATCH));
    }
    let lines = |verdict: &str| {
        verdicts
            .lines()
            .filter(|line| line.starts_with(verdict))
            .count()
    };
    println!("{verdicts}");
    println!(
        "{count} types: {} keep the promise, {} are refused and unsound, {} are refused though they survive round trips",
        lines("kept"),
        lines("unsound"),
        lines("sound"),
    );
    assert_eq!(lines("broken"), 0);
    assert!(lines("kept") as u64 > count / 2 && lines("unsound") > 0);
}

/// One line for each type, which starts with its verdict.
fn run_batch(scratch: &Scratch, seeds: std::ops::Range<u64>) -> String {
    let write_program = |accepted: &HashSet<String>| {
        let (mut modules, mut calls) = (String::new(), String::new());
        for seed in seeds.clone() {
            let path = format!("crate::m{seed}::Root{seed}");
            let (mark, check) = if accepted.contains(&path) {
                (MARK, "check_accepted")
            } else {
                ("", "check_refused")
            };
            modules += &types::module(seed, mark);
            calls += &format!("harness::{check}::<{path}>({seed});\n");
        }
        let program =
            format!("#![allow(warnings)]\n{HEAD}mod harness;\n{modules}fn main() {{\n{calls}}}\n");
        scratch.write("src/main.rs", &program);
    };

    write_program(&HashSet::new());
    let project = Project {
        folder: &scratch.root,
        colored: false,
        repeated_refs: None,
    };
    let types = project.types(Query::All).unwrap().into_iter();
    write_program(
        &types
            .filter(|found| found.schema.is_ok())
            .map(|found| found.path)
            .collect(),
    );
    scratch.cargo("run").ok().stdout
}
