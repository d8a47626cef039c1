//! Spoils instances, and compares what was read with what was written.

pub use gen_jsonschema_runtime::__private::Generator;
use serde_json::{Value, json};

/// Changes `value` in one place, most often so that its schema refuses it.
pub fn mutate(generator: &mut Generator, value: &mut Value) {
    let descends = generator.rng.u8(..4) > 0;
    match value {
        Value::Array(items) if descends && !items.is_empty() => {
            let index = generator.rng.usize(..items.len());
            mutate(generator, &mut items[index]);
        }
        Value::Object(members) if descends && !members.is_empty() => {
            let index = generator.rng.usize(..members.len());
            mutate(generator, members.values_mut().nth(index).unwrap());
        }
        Value::Array(items) if generator.rng.bool() => match generator.rng.bool() {
            true => drop(items.pop()),
            false => items.push(items.first().cloned().unwrap_or_default()),
        },
        Value::Object(members) if generator.rng.u8(..4) > 0 => {
            match generator
                .rng
                .choice(members.keys().cloned().collect::<Vec<_>>())
            {
                Some(key) if generator.rng.bool() => drop(members.shift_remove(&key)),
                _ => drop(
                    members.insert(
                        generator
                            .pick(&["extra", "type", "id", "0", "next"])
                            .to_string(),
                        json!(1),
                    ),
                ),
            }
        }
        Value::String(text) if generator.rng.bool() => {
            text.push(*generator.pick(&['x', '0', '🦀']))
        }
        Value::Number(number) if generator.rng.bool() => {
            *value = (number.as_f64().unwrap() + generator.pick(&[1.0, -1.0, 0.5, 0.0])).into()
        }
        _ => {
            *value = generator
                .pick(&[
                    json!(null),
                    json!(true),
                    json!(-1),
                    json!(256),
                    json!(1.5),
                    json!("x"),
                    json!([]),
                    json!({}),
                ])
                .clone()
        }
    }
}

/// Where `written` lacks something that `read` had. With `respells`, scalars only have to be there.
pub fn dropped(read: &Value, written: &Value, respells: bool) -> Option<String> {
    match (read, written) {
        (Value::Object(read), Value::Object(written)) => {
            read.iter()
                .find_map(|(key, member)| match written.get(key) {
                    Some(kept) => Some(format!("/{key}{}", dropped(member, kept, respells)?)),
                    None => (!member.is_null()).then(|| format!("/{key}")),
                })
        }
        (Value::Array(read), Value::Array(written)) if read.len() <= written.len() => {
            let is_kept = |item: &Value| {
                written
                    .iter()
                    .any(|kept| dropped(item, kept, respells).is_none())
            };
            read.iter()
                .position(|item| !is_kept(item))
                .map(|index| format!("/{index}"))
        }
        (Value::Number(read), Value::Number(written)) if read.as_f64() == written.as_f64() => None,
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), _) => Some(String::new()),
        _ => (read != written && !respells).then(String::new),
    }
}
