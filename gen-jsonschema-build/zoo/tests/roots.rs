//! Containers and generic types as roots.

use gen_jsonschema_runtime::{Checked, Dialect, JsonSchema, testing};
use std::collections::{BTreeMap, HashSet};
use zoo::types::generics::{Response, Stamped, Tolerant};

#[test]
fn each_instance_has_a_schema_of_its_own() {
    testing::assert_decodes::<Response<Response<Tolerant>>>();
    testing::assert_decodes::<BTreeMap<String, Option<HashSet<i64>>>>();
    testing::assert_decodes::<Stamped<Tolerant>>();
    let json = r#"{"data": 300, "more": [{"data": null, "more": []}]}"#;
    assert_eq!(Response::<u16>::from_json(json).unwrap().data, Some(300));
    assert_eq!(
        Response::<u8>::from_json(json).unwrap_err().violations()[0].path(),
        "/data"
    );
    let schema = Response::<bool>::schema().to_value();
    assert_eq!(schema["properties"]["data"]["description"], "The answer.");
}

#[test]
fn a_list_is_a_root_in_every_dialect() {
    for &dialect in Dialect::ALL {
        let list = Vec::<Tolerant>::from_reply(dialect, r#"{"value": [{"count": 1}]}"#);
        assert_eq!(list.unwrap(), [Tolerant { count: 1 }]);
    }
}

#[test]
fn checked_reads_what_clients_send() {
    let json = r#"{"count": "7", "trace": {"id": 1}}"#;
    let Checked::<Tolerant>(read) = serde_json::from_str(json).unwrap();
    assert_eq!(read.count, 7);
    assert!(Tolerant::from_json(r#"{"count": 7, "trace": 1}"#).is_err());
}
