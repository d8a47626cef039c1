//! The program that `corpus.py` fills in and runs.
#![allow(dead_code, deprecated)]

mod instances;

use gen_jsonschema_runtime::{ErrorKind, Schema};
use serde_json::Value;

const SEEDS: u64 = 40;

/// A decoded value. The inherent method wins where the type can be written.
struct Decoded<T>(T);

impl<T: serde::Serialize> Decoded<T> {
    fn written(&self) -> Option<Value> {
        serde_json::to_value(&self.0).ok()
    }
}

trait OnlyRead {
    fn written(&self) -> Option<Value> {
        None
    }
}

impl<T> OnlyRead for Decoded<T> {}

macro_rules! check {
    ($ty:ident, $path:literal, $is_compared:literal) => {
        tally(stringify!($ty), $path, |schema, json| {
            Ok(Decoded(schema.decode::<$ty>(json)?).written().filter(|_| $is_compared))
        })
    };
}

#[derive(Default)]
struct Tally {
    compared: usize,
    only_decoded: usize,
    /// The type's own code refused it, as `try_from` may.
    refused: usize,
    failed: usize,
}

type Decode = fn(&Schema, &str) -> Result<Option<Value>, gen_jsonschema_runtime::Error>;

fn tally(file: &str, path: &str, decode: Decode) -> Tally {
    let schema = Schema::parse(std::fs::read(format!("jsonschema/{file}.json")).unwrap()).unwrap();
    let (value, mut tally) = (schema.to_value(), Tally::default());
    for seed in 0..SEEDS {
        let instance = instances::Generator::new(&value, seed).instance();
        let (count, problem) = match decode(&schema, &instance.to_string()) {
            Ok(None) => (&mut tally.only_decoded, None),
            Ok(Some(written)) => match instances::dropped(&instance, &written, true) {
                None => (&mut tally.compared, None),
                Some(at) => (&mut tally.failed, Some(format!("dropped {at} and wrote {written}"))),
            },
            Err(error) if error.kind() == ErrorKind::Decode => (&mut tally.refused, Some(error.to_string())),
            Err(error) => (&mut tally.failed, Some(error.to_string())),
        };
        *count += 1;
        if let (Some(problem), 1) = (problem, *count) {
            println!("  {path}: {problem:.300}\n    {:.300}", instance.to_string());
        }
    }
    tally
}

fn main() {
    let tallies = [/* calls */];
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    println!(
        "  {} instances were written back whole, {} were only decoded, \
         {} were refused by a type's own code, and {} failed",
        sum(|tally| tally.compared),
        sum(|tally| tally.only_decoded),
        sum(|tally| tally.refused),
        sum(|tally| tally.failed),
    );
    assert_eq!(sum(|tally| tally.failed), 0);
}
