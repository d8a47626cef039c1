//! What serde would drop in silence is an error with a path.

use gen_jsonschema_runtime::{Dialect, ErrorKind, JsonSchema, testing};
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use zoo::types::buffers::*;

#[track_caller]
fn assert_loud<T: JsonSchema + DeserializeOwned + Debug>(json: &str, path: &str) -> ErrorKind {
    serde_json::from_str::<T>(json).expect("plain serde sees nothing wrong");
    let error = T::from_json(json).unwrap_err();
    assert_eq!(error.violations()[0].path(), path, "{error}");
    assert!(T::from_reply(Dialect::Mcp, json).is_err());
    error.kind()
}

#[test]
fn a_number_beyond_its_type_is_a_violation_inside_a_buffer_too() {
    let kinds = [
        assert_loud::<Access>(r#"{"path": "a", "offset": 5000000000}"#, "/offset"),
        assert_loud::<Listing>(r#"{"start": -5000000000}"#, "/start"),
    ];
    assert_eq!(kinds, [ErrorKind::Range; 2]);
    testing::assert_decodes::<Access>();
    testing::assert_decodes::<Listing>();
}

#[test]
fn entries_that_are_equal_in_rust_are_refused() {
    assert_loud::<Collapsing>(r#"{"paths": {"a/b": 1, "a//b": 2}}"#, "/paths/a~1~1b");
    assert_loud::<Collapsing>(r#"{"prices": ["1.0", "1.00"]}"#, "/prices/1");
    assert_loud::<Collapsing>(r#"{"notes": [{}, {"text": null}]}"#, "/notes/1");
    let id = "67e55044-10b1-426f-9247-bb680e5fe0c8";
    assert_loud::<Collapsing>(
        &format!(r#"{{"ids": ["{id}", "{}"]}}"#, id.to_uppercase()),
        "/ids/1",
    );
    Collapsing::from_json(r#"{"paths": {"a/b": 1, "/a/b": 2}, "prices": ["1.0", "10"]}"#).unwrap();
}

#[test]
fn a_trailing_catch_all_is_allowed_and_nothing_is_lost_before_it() {
    let other = OpenEnded::from_json(r#"{"type": "Shout", "volume": 11}"#).unwrap();
    assert!(matches!(other, OpenEnded::Other(value) if value["volume"] == 11));
    let json = r#"{"type": "Say", "text": "hi", "volume": 11}"#;
    assert_loud::<OpenEnded>(json, "/volume");
}

#[test]
fn a_skipped_newtype_still_needs_its_content() {
    assert!(SkippedContent::validate_json(r#"{"t": "Only"}"#).is_err());
    testing::assert_decodes::<SkippedContent>();
}
