//! After its first use, a schema costs no allocation on ordinary input.

use gen_jsonschema_runtime::{Dialect, JsonSchema};
use zoo::types::enums::Holder;
use zoo::types::flattening::WithMap;

fn allocations(work: impl Fn()) -> u64 {
    work();
    allocation_counter::measure(work).count_total
}

#[test]
fn valid_json_is_checked_without_allocating() {
    let events = r#"{"events": [
        {"type": "created", "id": 1, "note": "a \"quoted\"\nline"}, {"reason": "red", "id": 2, "type": "deleted"},
        {"id": "three", "type": "renamed"}, {"type": "labels", "a": true, "b": false}
    ], "destination": {"by": 1, "type": "Down"}, "level": 16, "pair": ["a", -1]}"#;
    assert_eq!(allocations(|| Holder::validate_json(events).unwrap()), 0);
    assert_eq!(allocations(|| WithMap::validate_json(r#"{"limit": 1, "x": 1, "offset": 2, "y": 2}"#).unwrap()), 0);
    assert!(allocations(|| assert!(Holder::validate_json("{}").is_err())) > 0);
}

#[test]
fn a_dialects_schema_is_made_once() {
    assert_eq!(allocations(|| assert!(!Holder::schema_for(Dialect::OpenAi).unwrap().as_str().is_empty())), 0);
}
