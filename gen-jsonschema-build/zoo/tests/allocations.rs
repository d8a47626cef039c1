//! After its first use, a schema costs no allocation on ordinary input.

use gen_jsonschema_runtime::{Dialect, JsonSchema, Schema};
use serde_json::{Value, json};
use zoo::types::enums::Holder;
use zoo::types::flattening::WithMap;

fn allocations(work: impl Fn()) -> u64 {
    work();
    allocation_counter::measure(work).count_total
}

#[test]
fn valid_json_is_checked_without_allocating() {
    let events = r#"{"events": [
        {"type": "created", "id": 1, "note": "a \"quoted\"\nlin\u00e9"}, {"reason": "red", "id": 2, "type": "deleted"},
        {"id": "three", "type": "renamed"}, {"type": "labels", "a": true, "b": false}
    ], "destination": {"by": 1, "type": "Down"}, "level": 16, "pair": ["a", -1]}"#;
    assert_eq!(allocations(|| Holder::validate_json(events).unwrap()), 0);
    assert_eq!(
        allocations(
            || WithMap::validate_json(r#"{"limit": 1, "x": 1, "offset": 2, "y": 2}"#).unwrap()
        ),
        0
    );
    assert!(allocations(|| assert!(Holder::validate_json("{}").is_err())) > 0);
}

#[test]
fn a_dialects_schema_is_made_once() {
    assert_eq!(
        allocations(|| assert!(
            !Holder::schema_for(Dialect::OpenAi)
                .unwrap()
                .as_str()
                .is_empty()
        )),
        0
    );
}

#[test]
fn one_fault_costs_the_same_in_any_amount_of_text() {
    let schema = Schema::array(Schema::object().required("id", Schema::integer()));
    for fault in [r#"{"id": "one"}"#, r#"{"di": 1}"#, r#"{"id": [1]}"#] {
        let [short, long] =
            [1, 1000].map(|count| format!("[{fault}{}]", r#", {"id": 1}"#.repeat(count)));
        let cost = |text: &str| allocations(|| assert!(schema.validate_json(text).is_err()));
        assert_eq!(cost(&short), cost(&long), "{fault}");
    }
}

#[test]
fn an_encoded_reply_costs_what_its_json_does() {
    let tuple = json!({ "type": "array", "prefixItems": [{ "type": "integer" }], "maxItems": 1 });
    let map = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    let cases = [
        (
            map,
            r#"{"value": [{"key": "a", "value": 1}, {"key": "b", "value": 2}]}"#,
            r#"{"a": 1, "b": 2}"#,
        ),
        (tuple, r#"{"item_1": 1}"#, "[1]"),
    ];
    for (schema, reply, plain) in cases {
        let schema = Schema::parse(schema.to_string()).unwrap();
        let (sent, expected) = (
            schema.for_dialect(Dialect::OpenAi).unwrap(),
            schema.decode::<Value>(plain).unwrap(),
        );
        assert_eq!(
            allocations(|| assert_eq!(sent.decode_reply::<Value>(reply).unwrap(), expected)),
            allocations(|| drop(schema.decode::<Value>(plain))),
        );
    }
}
