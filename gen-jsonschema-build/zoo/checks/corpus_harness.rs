//! The program that `corpus.py` fills in and runs.
#![allow(dead_code, deprecated)]

mod instances;

use gen_jsonschema_runtime::{Error, Schema};
use serde_json::Value;

const SEEDS: u64 = 40;

fn check<T: serde::de::DeserializeOwned>(file: &str, path: &str) -> usize {
    failures(file, path, |schema, json| {
        schema.decode::<T>(json).map(drop)
    })
}

fn failures(file: &str, path: &str, decode: fn(&Schema, &str) -> Result<(), Error>) -> usize {
    let schema =
        Schema::parse(std::fs::read(format!("listing/jsonschema/{file}.json")).unwrap()).unwrap();
    let value: Value = schema.to_value();
    let fails = |seed: &u64| {
        let json = instances::Generator::new(&value, *seed)
            .instance()
            .to_string();
        decode(&schema, &json)
            .inspect_err(|error| println!("{path}: {error}\n{json}"))
            .is_err()
    };
    (0..SEEDS).filter(fails).count()
}

fn main() {
    let failures = [/* calls */];
    println!(
        "{} instances, {} failed to decode",
        failures.len() as u64 * SEEDS,
        failures.iter().sum::<usize>()
    );
    assert_eq!(failures.iter().sum::<usize>(), 0);
}
