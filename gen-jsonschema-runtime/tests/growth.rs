//! Large and hostile input. A case that regresses takes minutes or gigabytes. `GROWTH=10` makes each ten times as large.

use gen_jsonschema_runtime::{Dialect, ErrorKind, Schema};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

fn scaled(count: usize) -> usize {
    count * std::env::var("GROWTH").map_or(1, |factor| factor.parse().unwrap())
}

#[test]
fn memory_is_at_most_twelve_times_the_input() {
    let items = Schema::array(Schema::any_of([
        Schema::object(),
        Schema::integer(),
        Schema::array(Schema::number()),
    ]));
    let schema = Schema::object()
        .optional("items", items)
        .optional("map", Schema::map(Schema::array(Schema::integer())));
    let sent = schema.for_dialect(Dialect::Mcp).unwrap();
    let list = |item: &str, last: &str| {
        format!(
            r#"{{"items":[{}{last}]}}"#,
            format!("{item},").repeat(scaled(100_000))
        )
    };
    let long_key = format!(
        r#"{{"map":{{"{}":[{}0]}}}}"#,
        "k".repeat(scaled(1_000_000)),
        "true,".repeat(101)
    );
    let replies = [
        list("{}", "7.0"),
        list("{}", r#""7""#),
        list("0", "true"),
        list("[1.5]", "null"),
        format!("```json\n{}\n```", list("{}", "1")),
        long_key,
    ];
    for reply in replies {
        let peak = allocation_counter::measure(|| {
            drop((
                schema.validate_json(&reply),
                sent.decode_reply::<IgnoredAny>(&reply),
            ))
        })
        .bytes_max;
        assert!(
            peak <= 12 * reply.len() as u64,
            "{peak} bytes for {} of {}",
            reply.len(),
            &reply[..40]
        );
    }
}

#[test]
fn a_stringified_recursive_union_is_read_once() {
    let branch = |last: &str| {
        Schema::object()
            .required("next", Schema::reference("Node").nullable())
            .required(last, Schema::integer())
    };
    let schema = Schema::object()
        .required("next", Schema::reference("Node"))
        .definition("Node", Schema::any_of(["a", "b", "c"].map(branch)));
    let nest = |inner: Value| (0..25).fold(inner, |inner, _| json!({ "next": inner, "c": 1 }));
    let reply = (0..3).fold(nest(Value::Null), |inner, _| nest(inner.to_string().into()));
    assert!(
        schema
            .for_dialect(Dialect::Mcp)
            .unwrap()
            .read_reply(json!({ "next": reply }).to_string())
            .is_ok()
    );
}

#[test]
fn many_variants_do_not_multiply_the_work() {
    let variant = |number| {
        Schema::object()
            .required("type", Schema::constant(format!("v{number}")))
            .required("id", Schema::integer())
    };
    let sent = Schema::array(Schema::any_of((0..900).map(variant)))
        .for_dialect(Dialect::Mcp)
        .unwrap();
    let items = vec![json!({ "id": "1", "type": "V899" }); scaled(5_000)];
    assert_eq!(
        sent.read_reply(format!("```json\n{}\n```", json!(items)))
            .unwrap()[0],
        json!({ "id": 1, "type": "v899" })
    );
    assert_eq!(
        sent.read_reply_value(json!([{ "type": "x".repeat(scaled(500_000)) }]))
            .unwrap_err()
            .kind(),
        ErrorKind::Enum
    );
}

#[test]
fn a_schema_that_would_explode_is_refused() {
    let link = |number: usize| {
        (
            format!("d{number}"),
            json!({ "anyOf": [{ "$ref": format!("#/$defs/d{}", number + 1) }, { "const": number }] }),
        )
    };
    let mut definitions: Value = (0..scaled(2_000)).map(link).collect();
    definitions[format!("d{}", scaled(2_000))] = json!(true);
    let error =
        Schema::try_from(json!({ "$ref": "#/$defs/d0", "$defs": definitions })).unwrap_err();
    assert!(
        error.to_string().contains("over a million branches"),
        "{error}"
    );

    let nested = (0..15).fold(json!({}), |inner, _| json!({ "type": "object", "required": ["a", "b", "c"], "additionalProperties": inner }));
    assert!(
        Schema::try_from(nested)
            .unwrap()
            .for_dialect(Dialect::OpenAi)
            .unwrap_err()
            .rule()
            .contains("too large")
    );
}

#[cfg(feature = "boon")]
#[test]
fn boon_gets_the_stack_that_it_needs() {
    let chain = |length: usize| {
        let link = |number: usize| {
            (
                format!("d{number}"),
                json!({ "allOf": [{ "$ref": format!("#/$defs/d{}", number + 1) }] }),
            )
        };
        let mut definitions: Value = (0..length).map(link).collect();
        definitions[format!("d{length}")] =
            json!({ "type": "array", "items": { "$ref": "#/$defs/d0" } });
        Schema::try_from(json!({ "$ref": "#/$defs/d0", "$defs": definitions }))
    };
    let run = move || {
        assert_eq!(
            chain(100)
                .unwrap()
                .validate_json("[".repeat(20) + &"]".repeat(20)),
            Ok(())
        );
        assert!(
            chain(1000)
                .unwrap_err()
                .to_string()
                .contains("over 256 schemas")
        );
        let schema = chain(1).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..32 {
                scope.spawn(|| {
                    assert_eq!(
                        schema.validate_json("[".repeat(20) + &"]".repeat(20)),
                        Ok(())
                    )
                });
            }
        });
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}
