//! Plays the model: writes a value as a dialect's schema asks, going only by what that schema and its words say.

use gen_jsonschema_runtime::walk::walk;
use gen_jsonschema_runtime::{Dialect, DialectSchema};
use serde_json::{Map, Value, json};

/// Gemini's OpenAPI spelling as the JSON Schema that it means.
pub fn as_json_schema(sent: &DialectSchema) -> Value {
    let mut schema = sent.to_value();
    if sent.dialect() == Dialect::Gemini {
        walk(&mut schema, |node| {
            if let Some(Value::String(name)) = node.get_mut("type") {
                *name = name.to_lowercase();
            }
            if node.contains_key("properties") {
                node.insert("additionalProperties".into(), false.into());
            }
            if node.shift_remove("nullable").is_some() {
                let inner = std::mem::take(node);
                node.insert("anyOf".into(), json!([inner, { "type": "null" }]));
            }
        });
    }
    schema
}

pub fn encode(value: &Value, original: &Value, wire: &Value) -> Option<Value> {
    let is_boxed = wire["required"] == json!(["value"]) && original["required"] != json!(["value"]);
    if original["type"] == "null" {
        Some(json!({}))
    } else if is_boxed {
        Some(json!({ "value": to(value, &wire["properties"]["value"], wire)? }))
    } else {
        to(value, wire, wire)
    }
}

fn says(schema: &Value, words: &str) -> bool {
    schema["description"]
        .as_str()
        .is_some_and(|description| description.contains(words))
}

fn to(value: &Value, schema: &Value, root: &Value) -> Option<Value> {
    if let Some(reference) = schema["$ref"].as_str() {
        return to(value, root.pointer(&reference[1..])?, root);
    }
    if says(schema, r#"{"value": null}"#) {
        return Some(
            json!({ "value": to(value, &schema["anyOf"][0]["properties"]["value"], root)? }),
        );
    }
    if says(schema, "as JSON text") {
        return Some(value.to_string().into());
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        // A branch that could be taken for another is sent in a box.
        let boxed = |branch: &Value| {
            let is_box = branch["required"] == json!(["value"]) && !value.is_object();
            Some(
                json!({ "value": to(value, &branch["properties"]["value"], root).filter(|_| is_box)? }),
            )
        };
        return branches
            .iter()
            .find_map(|branch| to(value, branch, root))
            .or_else(|| branches.iter().find_map(boxed));
    }
    if let Some(members) = schema["enum"]
        .as_array()
        .cloned()
        .or(schema.get("const").map(|only| vec![only.clone()]))
    {
        let respelt = value.as_str().map_or(value.to_string(), |text| {
            if text.is_empty() {
                "(empty)".to_owned()
            } else {
                text.replace('"', "'").replace('\n', " ")
            }
        });
        return [value.clone(), json!(format!("{respelt}_2")), json!(respelt)]
            .into_iter()
            .find(|spelling| members.contains(spelling));
    }
    let types: Vec<&str> = schema["type"]
        .as_array()
        .map_or(schema["type"].as_str().into_iter().collect(), |all| {
            all.iter().filter_map(Value::as_str).collect()
        });
    let has = |name| types.is_empty() || types.contains(&name);
    match value {
        _ if types.is_empty() => Some(value.clone()),
        Value::Object(members) if says(schema, "list of entries") => {
            entries(members.iter(), schema, root)
        }
        Value::Object(members) if has("object") => object(members, schema, root),
        Value::Array(items) if schema["properties"].get("item_1").is_some() => object(
            &items
                .iter()
                .zip(1..)
                .map(|(item, number)| (format!("item_{number}"), item.clone()))
                .collect(),
            schema,
            root,
        ),
        Value::Array(items) if has("array") && !says(schema, "list of entries") => items
            .iter()
            .enumerate()
            .map(|(index, item)| {
                to(
                    item,
                    schema["prefixItems"].get(index).unwrap_or(&schema["items"]),
                    root,
                )
            })
            .collect(),
        Value::Null if has("null") => Some(Value::Null),
        Value::Bool(_) if has("boolean") => Some(value.clone()),
        Value::String(_) if has("string") && !says(schema, "Always null") => {
            Some(value.clone()).filter(|_| fits(value, schema))
        }
        Value::Number(number)
            if has("number") || has("integer") && number.as_f64()?.fract() == 0.0 =>
        {
            Some(value.clone()).filter(|_| fits(value, schema))
        }
        _ => None,
    }
}

/// Enough of the constraints to tell the zoo's branches apart.
fn fits(value: &Value, schema: &Value) -> bool {
    match (value.as_f64(), value.as_str()) {
        (Some(number), _) => {
            schema["minimum"].as_f64().is_none_or(|min| number >= min)
                && schema["maximum"].as_f64().is_none_or(|max| number <= max)
        }
        (_, Some("")) if schema["pattern"].is_string() => {
            zoo::judge(&json!({ "pattern": schema["pattern"] }))(value)
        }
        (_, text) => schema["format"] != "ipv4" || text.is_some_and(|text| !text.contains(':')),
    }
}

fn entries<'a>(
    members: impl Iterator<Item = (&'a String, &'a Value)>,
    schema: &Value,
    root: &Value,
) -> Option<Value> {
    members
        .map(|(key, value)| {
            to(
                &json!({ "key": key, "value": value }),
                &schema["items"],
                root,
            )
        })
        .collect()
}

fn object(members: &Map<String, Value>, schema: &Value, root: &Value) -> Option<Value> {
    let (mut rest, mut reply) = (members.clone(), Map::new());
    let alphanumeric = |key: &str| key.replace(|char: char| !char.is_ascii_alphanumeric(), "_");
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let key = rest
            .keys()
            .find(|key| *key == name || alphanumeric(key) == *name)
            .cloned();
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|required| required.contains(&json!(name)));
        let member = match key.and_then(|key| rest.shift_remove(&key)) {
            Some(member) => to(&member, property, root)?,
            None if !is_required => continue,
            None if name == "other_entries" => {
                entries(std::mem::take(&mut rest).iter(), property, root)?
            }
            None if name == "variant" => property["enum"][0].clone(),
            None => property["anyOf"]
                .as_array()
                .filter(|branches| branches.contains(&json!({ "type": "null" })))
                .map(|_| Value::Null)?,
        };
        reply.insert(name.clone(), member);
    }
    for (key, member) in rest {
        reply.insert(
            key,
            to(
                &member,
                schema
                    .get("additionalProperties")
                    .filter(|rest| rest.is_object())?,
                root,
            )?,
        );
    }
    Some(reply.into())
}
