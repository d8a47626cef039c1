//! On random schemas and random JSON text, every way in gives one verdict, and it is boon's. `SCHEMAS=n` runs more.
#![cfg(feature = "boon")]

use fastrand::Rng;
use gen_jsonschema_runtime::{Dialect, ErrorKind, Schema};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

const KEYS: [&str; 4] = ["a", "b", "type", "é\"/"];
const STRINGS: [&str; 7] = [
    r#""a""#,
    r#""\u0061""#,
    r#""b""#,
    r#""""#,
    r#""\ud83d\ude00\n""#,
    r#""2024-02-29""#,
    r#""2023-02-29""#,
];
/// boon compares floats, so these are spellings of numbers that a float holds exactly.
const NUMBERS: [&str; 12] = [
    "0", "-0", "0.0", "1", "1.0", "10e-1", "2", "2.50", "25E-1", "-3", "4e0", "1e15",
];

fn schema(random: &mut Rng, depth: usize) -> Value {
    let mut inner = |random: &mut Rng| schema(random, depth - 1);
    let record = |random: &mut Rng, inner: &mut dyn FnMut(&mut Rng) -> Value| {
        let keys: Vec<&str> = KEYS.into_iter().filter(|_| random.bool()).collect();
        let properties: Value = keys.iter().map(|key| (*key, inner(random))).collect();
        let required: Vec<&str> = keys.into_iter().filter(|_| random.bool()).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": random.u8(..4) == 0 })
    };
    match random.usize(..if depth == 0 { 8 } else { 17 }) {
        0 => json!({ "type": random.choice(["string", "integer", "number", "boolean", "null"]) }),
        1 => json!({ "type": ["integer", "null"], "minimum": 1 }),
        2 => json!({ "type": "number", "exclusiveMaximum": 2.5, "multipleOf": 0.5 }),
        3 => json!({ "enum": ["a", 1, null] }),
        4 => json!({ "const": random.choice(["a", "b"]) }),
        5 => json!({ "type": "string", "minLength": 1, "maxLength": 2 }),
        6 => json!({ "type": "string", "format": "date" }),
        7 => json!({}),
        8 => {
            json!({ "type": "array", "items": inner(random), "uniqueItems": random.bool(), "maxItems": 2 })
        }
        9 => json!({ "type": "array", "prefixItems": [inner(random)], "items": inner(random) }),
        10 => {
            json!({ "type": "object", "additionalProperties": inner(random), "propertyNames": { "maxLength": 3 } })
        }
        11 => json!({ "anyOf": [inner(random), inner(random), inner(random)] }),
        12 => json!({ "oneOf": [inner(random), inner(random)] }),
        13 => json!({ "type": "array", "items": { "$ref": "#" } }),
        14 => {
            let mut variant = |tag: &str| {
                let mut variant = record(random, &mut inner);
                variant["properties"]["type"] = json!({ "const": tag });
                variant
            };
            json!({ "anyOf": [variant("a"), variant("b"), variant("a"), record(random, &mut inner)] })
        }
        _ => record(random, &mut inner),
    }
}

/// JSON text, and whether it repeats a key.
fn text(random: &mut Rng, depth: usize, repeats: &mut bool) -> String {
    match random.usize(..if depth == 0 { 3 } else { 7 }) {
        0 => random.choice(STRINGS).unwrap().to_owned(),
        1 => random.choice(NUMBERS).unwrap().to_owned(),
        2 => random.choice(["null", "true", "false"]).unwrap().to_owned(),
        3 => format!(
            "[{}]",
            (0..random.usize(..4))
                .map(|_| text(random, depth - 1, repeats))
                .collect::<Vec<_>>()
                .join(" , ")
        ),
        _ => {
            let keys: Vec<&str> = (0..random.usize(..4))
                .map(|_| random.choice(KEYS).unwrap())
                .collect();
            *repeats |= keys
                .iter()
                .enumerate()
                .any(|(index, key)| keys[..index].contains(key));
            let member = |key: &&str| {
                let key = json!(key)
                    .to_string()
                    .replace('a', if random.bool() { "a" } else { "\\u0061" });
                format!("{key}:\n{}", text(random, depth - 1, repeats))
            };
            format!(
                "{{ {}}}",
                keys.iter().map(member).collect::<Vec<_>>().join(",")
            )
        }
    }
}

#[test]
fn every_way_in_agrees_with_boon() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..std::env::var("SCHEMAS").map_or(150, |count| count.parse().unwrap()) {
        let random = &mut Rng::with_seed(seed);
        let json = schema(random, 2);
        let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
        compiler.enable_format_assertions();
        compiler.add_resource("mem:///test", json.clone()).unwrap();
        let index = compiler.compile("mem:///test", &mut schemas).unwrap();
        let ours = Schema::try_from(&json).unwrap();
        for _ in 0..150 {
            let mut repeats = false;
            let text = text(random, 2, &mut repeats);
            let (context, verdict) = (
                format!("seed {seed}: {text} by {json}"),
                ours.validate_json(&text),
            );
            let value: Value = serde_json::from_str(&text).unwrap();
            assert_eq!(
                verdict.is_ok(),
                !repeats && schemas.validate(&value, index).is_ok(),
                "{context}"
            );
            assert_eq!(ours.decode::<Value>(&text).map(drop), verdict, "{context}");
            assert_eq!(
                ours.decode::<IgnoredAny>(&text).map(drop),
                verdict,
                "{context}"
            );
            if !repeats {
                assert_eq!(
                    ours.validate_value(&value).is_ok(),
                    verdict.is_ok(),
                    "{context}"
                );
                assert_eq!(
                    ours.decode_value::<Value>(&value).is_ok(),
                    verdict.is_ok(),
                    "{context}"
                );
            }
            if let Err(error) = &verdict {
                let is_placed = |path| repeats || value.pointer(path).is_some();
                assert!(
                    error
                        .violations()
                        .iter()
                        .all(|it| is_placed(it.path()) && it.found() != "other JSON"),
                    "{error} in {context}"
                );
            }
            *if verdict.is_ok() {
                &mut accepted
            } else {
                &mut refused
            } += 1;
            for sent in Dialect::ALL
                .iter()
                .filter_map(|dialect| ours.for_dialect(*dialect).ok())
            {
                let reply = sent.decode_reply::<Value>(&text);
                let boxed = sent.decode_reply::<Value>(format!(r#"{{"value": {text}}}"#));
                for read in [&reply, &boxed].into_iter().flatten() {
                    assert!(
                        schemas.validate(read, index).is_ok() && !repeats,
                        "{read} in {sent:?} from {context}"
                    );
                }
                // A parsed value takes no shortcut when it is stringified, but a wrapper is then not taken off.
                let may_be_wrapper = reply.is_ok()
                    && sent
                        .decode_reply_value::<Value>(serde_json::from_str::<Value>(&text).unwrap())
                        .is_err();
                if text.starts_with('{')
                    && !may_be_wrapper
                    && sent.to_value()["required"] != json!(["value"])
                {
                    assert_eq!(
                        sent.decode_reply::<Value>(json!(text).to_string()).ok(),
                        reply.clone().ok(),
                        "{sent:?} from {context}"
                    );
                }
                assert!(
                    reply.is_ok() || reply.unwrap_err().kind() != ErrorKind::Schema,
                    "{context}"
                );
            }
        }
    }
    assert!(
        accepted * 8 > refused && refused > accepted,
        "{accepted} accepted, {refused} refused"
    );
}
