//! What a server that comes from schemars relies on.

use gen_jsonschema_runtime::{Dialect, JsonSchema, testing};
use serde_json::json;
use zoo::types::conversions::Split;
use zoo::types::ported::{Access, Beside, Envelope, Login, Within};

#[test]
fn the_schemas_of_secrecy_bitflags_and_humantime_are_what_those_crates_read() {
    testing::assert_decodes::<Login>();
    let mut login =
        json!({ "password": "p", "pin": 7, "access": "READ | WRITE", "timeout": "1m 30s" });
    let read = Login::from_value(&login).unwrap();
    assert_eq!((read.access, read.timeout.as_secs()), (Access::all(), 90));

    login["method"] = json!("password");
    assert_eq!(
        Login::from_value(&login).unwrap_err().violations()[0].path(),
        "/method"
    );
}

#[test]
fn extra_keys_are_ignored_beside_a_tag() {
    let reply = r#"{"value": {"do": "Stop", "trace": 1}}"#;
    assert_eq!(Within::from_reply(Dialect::OpenAi, reply), Ok(Within::Stop));
    assert_eq!(Beside::from_reply(Dialect::OpenAi, reply), Ok(Beside::Stop));
}

#[test]
fn a_generic_type_has_an_output_schema_made_of_those_of_its_arguments() {
    let written = Envelope {
        data: vec![Split {
            kept: 1,
            computed: 2,
        }],
    };
    let written = serde_json::to_value(written).unwrap();
    assert_eq!(
        Envelope::<Vec<Split>>::output_schema().validate_value(&written),
        Ok(())
    );
    assert!(
        Envelope::<Vec<Split>>::schema()
            .validate_value(&written)
            .is_err()
    );
}
