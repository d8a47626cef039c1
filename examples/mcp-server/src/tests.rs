use super::*;
use gen_jsonschema_runtime::Schema;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

#[tokio::test]
async fn rmcps_client_sees_our_schemas_and_our_errors() {
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { Server.serve(far).await.unwrap().waiting().await });
    let client = ().serve(near).await.unwrap();

    let tool = client.list_all_tools().await.unwrap().remove(0);
    let input = Value::Object((*tool.input_schema).clone());
    assert_eq!(
        input["properties"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["outline", "depth"]
    );
    assert_eq!(input["$defs"], Measure::schema().to_value()["$defs"]);
    assert_eq!(
        tool.output_schema.unwrap()["required"],
        json!(["wordCount"])
    );

    let outline = json!({ "title": "One two", "below": [{ "title": "three" }] });
    let call = |arguments: Value| {
        client.call_tool(
            CallToolRequestParams::new("measure")
                .with_arguments(arguments.as_object().unwrap().clone()),
        )
    };
    let good = json!({ "outline": outline, "depth": 2.0 });
    assert_eq!(
        Schema::parse(input.to_string())
            .unwrap()
            .validate_value(&good),
        Ok(())
    );
    assert_eq!(
        call(good).await.unwrap().structured_content,
        Some(json!({ "wordCount": 3 }))
    );

    let refusal = format!(
        "{:?}",
        call(json!({ "outline": outline, "depth": 0 })).await
    );
    assert!(
        refusal.contains("/depth: expected at least 1, found 0"),
        "{refusal}"
    );
}
