//! A module of the program of random types. It prints a verdict for each.

use fastrand::Rng;
use gen_jsonschema_runtime::{ErrorKind, JsonSchema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// A type that refuses some of what its schema accepts.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        (number % 2 == 0).then_some(Even(number)).ok_or("is odd")
    }
}

pub fn check_accepted<T: JsonSchema + DeserializeOwned + Serialize>(seed: u64) {
    let has_own_check = T::schema().as_str().contains("refuses some");
    for sample in (0..100).map(|number| T::schema().sample(number)) {
        for (json, is_valid) in [(widened(&sample), false), (sample, true)] {
            let fault = match T::from_json(json.to_string()) {
                Ok(value) => match serde_json::to_string(&value) {
                    Ok(text) if is_kept(&json, &serde_json::from_str(&text).unwrap()) => continue,
                    written => format!("{written:?}"),
                },
                Err(error) if error.kind() == ErrorKind::Dropped => continue,
                Err(error) if error.kind() == ErrorKind::Decode && has_own_check => continue,
                Err(error) if error.kind() != ErrorKind::Decode && !is_valid => continue,
                Err(error) => error.to_string(),
            };
            return println!("broken {seed}: {json} gives {fault}");
        }
    }
    println!("kept {seed}");
}

/// A type counts as sound if serde reads back each value that it writes.
pub fn check_refused<T: Random + DeserializeOwned + Serialize + PartialEq>(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let is_sound = (0..500).map(|_| T::random(&mut rng)).all(|value| {
        let read = serde_json::to_string(&value).and_then(|text| serde_json::from_str::<T>(&text));
        read.is_ok_and(|read| read == value)
    });
    println!("{} {seed}", if is_sound { "sound" } else { "unsound" });
}

/// `json` with a number beyond 32 bits in place of each large integer.
fn widened(json: &Value) -> Value {
    match json {
        Value::Number(number) if number.as_u64().is_some_and(|number| number > 65_535) => 5_000_000_000_u64.into(),
        Value::Array(items) => items.iter().map(widened).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), widened(value))).collect(),
        _ => json.clone(),
    }
}

/// Whether all of `given` is in `written`, which may also hold defaults.
fn is_kept(given: &Value, written: &Value) -> bool {
    match (given, written) {
        (Value::Object(given), Value::Object(written)) => given
            .iter()
            .all(|(key, value)| is_kept(value, written.get(key).unwrap_or(&Value::Null))),
        (Value::Array(given), Value::Array(written)) => {
            given.len() == written.len() && given.iter().zip(written).all(|(a, b)| is_kept(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            // Plain serde_json, which read both, may be off in the last digit.
            (a - b).abs() <= a.abs() * 1e-15
        }
        _ => given == written,
    }
}

pub trait Random {
    fn random(rng: &mut Rng) -> Self;
}

macro_rules! random {
    ($rng:ident: $($ty:ty => $value:expr,)*) => {
        $(impl Random for $ty {
            fn random($rng: &mut Rng) -> Self {
                $value
            }
        })*
    };
}

random! { rng:
    u8 => rng.u8(..),
    i8 => rng.i8(..),
    u16 => rng.u16(..) >> rng.u8(..16),
    u32 => rng.u32(..) >> rng.u8(..32),
    i32 => rng.i32(..) >> rng.u8(..32),
    u64 => rng.u64(..) >> rng.u8(..64),
    i64 => rng.i64(..) >> rng.u8(..64),
    u128 => rng.u128(..) >> rng.u8(..128),
    f64 => f64::from(rng.i8(..)) / 2.0,
    bool => rng.bool(),
    String => rng.choice(["", "x", "y", "V0", "V1"]).unwrap().to_owned(),
    () => (),
    Even => Even(rng.u8(..) & !1),
}

impl<T: Random> Random for Option<T> {
    fn random(rng: &mut Rng) -> Self {
        rng.bool().then(|| T::random(rng))
    }
}

impl<T: Random> Random for Vec<T> {
    fn random(rng: &mut Rng) -> Self {
        (0..rng.u8(..4)).map(|_| T::random(rng)).collect()
    }
}

impl<A: Random, B: Random> Random for (A, B) {
    fn random(rng: &mut Rng) -> Self {
        (A::random(rng), B::random(rng))
    }
}

impl<K: Random + Ord, V: Random> Random for BTreeMap<K, V> {
    fn random(rng: &mut Rng) -> Self {
        Vec::<(K, V)>::random(rng).into_iter().collect()
    }
}
