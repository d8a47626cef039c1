//! The official JSON Schema Test Suite, which is not part of this repository:
//!
//! `JSON_SCHEMA_SUITE=path/to/tests/draft2020-12 cargo test -p gen-jsonschema-runtime --test official_suite -- --ignored`
#![cfg(feature = "boon")]

use gen_jsonschema_runtime::{Dialect, Error, Schema};
use serde_json::Value;
use std::collections::BTreeSet;

fn groups() -> Vec<(String, Value)> {
    let folder =
        std::env::var("JSON_SCHEMA_SUITE").expect("JSON_SCHEMA_SUITE names the suite's folder");
    let mut groups = Vec::new();
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            let file = path.file_name().unwrap().to_string_lossy().into_owned();
            let list: Vec<Value> = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            groups.extend(
                list.into_iter()
                    .map(|group| (format!("{file}: {}", group["description"]), group)),
            );
        }
    }
    groups.sort_by(|a, b| a.0.cmp(&b.0));
    groups
}

/// A set, because boon finds unevaluated members in no fixed order.
fn lines<T>(verdict: Result<T, Error>) -> BTreeSet<String> {
    verdict
        .err()
        .iter()
        .flat_map(Error::violations)
        .map(ToString::to_string)
        .collect()
}

#[test]
#[ignore = "needs the suite"]
fn verdicts_are_those_of_the_suite() {
    let (mut passed, mut remote, mut annotations, mut wrong) = (0, 0, 0, Vec::new());
    for (name, group) in groups() {
        let cases = group["tests"].as_array().unwrap();
        let schema = match Schema::parse(group["schema"].to_string()) {
            Ok(schema) => schema,
            Err(error) if error.to_string().contains("never loaded") => {
                println!("needs a remote document: {name}");
                remote += cases.len();
                continue;
            }
            Err(error) => panic!("{name}: {error}"),
        };
        for case in cases {
            let description = case["description"].as_str().unwrap();
            let text = case["data"].to_string();
            assert_eq!(
                lines(schema.validate_json(&text)),
                lines(schema.decode::<Value>(&text)),
                "{name}: {description}"
            );
            match schema.validate_json(text) {
                verdict if verdict.is_ok() == case["valid"] => passed += 1,
                Err(_) if description.contains("only an annotation") => annotations += 1,
                verdict => wrong.push(format!("{name}: {description}: {verdict:?}")),
            }
        }
    }
    println!(
        "{passed} passed, {remote} need remote documents, {annotations} expect formats to be ignored"
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(passed > 1000);
}

#[test]
#[ignore = "needs the suite"]
fn every_schema_adapts_stably_or_is_refused() {
    let mut unstable = Vec::new();
    for (name, group) in groups() {
        let Ok(schema) = Schema::parse(group["schema"].to_string()) else {
            continue;
        };
        for &dialect in Dialect::ALL {
            let Ok(once) = schema.for_dialect(dialect) else {
                continue;
            };
            let twice =
                Schema::parse(once.as_str()).and_then(|parsed| Ok(parsed.for_dialect(dialect)?));
            if twice
                .as_ref()
                .ok()
                .is_none_or(|twice| twice.as_str() != once.as_str())
            {
                unstable.push(format!("{name} in {dialect}:\n{once}\n{twice:?}"));
            }
            for case in group["tests"].as_array().unwrap() {
                if let Ok(value) = once.read_reply(case["data"].to_string()) {
                    assert_eq!(schema.validate_value(value), Ok(()), "{name} in {dialect}");
                }
            }
        }
    }
    assert!(unstable.is_empty(), "{}", unstable.join("\n\n"));
}
