//! The fragments of a request for each API, and the limits on them.

use gen_jsonschema_runtime::Dialect::{Anthropic, Gemini, GeminiJson, Mcp, OpenAi};
use gen_jsonschema_runtime::{Api, Schema, Tool};
use serde_json::{Value, json};

fn five_optional_properties() -> Schema {
    let add = |object: Schema, name| object.optional(name, Schema::integer());
    ["a", "b", "c", "d", "e"]
        .into_iter()
        .fold(Schema::object(), add)
}

#[test]
fn each_api_gets_its_envelope() {
    let schema = five_optional_properties();
    let tool = Tool::new("patch", &schema).description("Patches.");
    let sent = |dialect| schema.for_dialect(dialect).unwrap().to_value();
    let head = |rest: Value| {
        let mut head = json!({ "name": "patch", "description": "Patches." });
        head.as_object_mut()
            .unwrap()
            .extend(rest.as_object().unwrap().clone());
        head
    };
    let definitions = [
        (
            Api::OpenAiChat,
            json!({ "type": "function", "function": head(json!({ "parameters": sent(OpenAi), "strict": true })) }),
        ),
        (
            Api::OpenAiResponses,
            head(json!({ "type": "function", "parameters": sent(OpenAi), "strict": true })),
        ),
        (
            Api::Anthropic,
            head(json!({ "input_schema": sent(Anthropic), "strict": true })),
        ),
        (Api::Gemini, head(json!({ "parameters": sent(Gemini) }))),
        (
            Api::GeminiJson,
            head(json!({ "parametersJsonSchema": sent(GeminiJson) })),
        ),
        (Api::Mcp, head(json!({ "inputSchema": sent(Mcp) }))),
    ];
    definitions
        .into_iter()
        .for_each(|(api, expected)| assert_eq!(tool.definition(api), Ok(expected)));
    let formats = [
        (
            Api::OpenAiChat,
            json!({ "type": "json_schema", "json_schema": head(json!({ "schema": sent(OpenAi), "strict": true })) }),
        ),
        (
            Api::OpenAiResponses,
            head(json!({ "type": "json_schema", "schema": sent(OpenAi), "strict": true })),
        ),
        (
            Api::Anthropic,
            json!({ "type": "json_schema", "schema": sent(Anthropic) }),
        ),
        (
            Api::Gemini,
            json!({ "responseMimeType": "application/json", "responseSchema": sent(Gemini) }),
        ),
    ];
    formats
        .into_iter()
        .for_each(|(api, expected)| assert_eq!(tool.response_format(api), Ok(expected)));
    assert!(tool.response_format(Api::Mcp).is_err());
    assert_eq!(
        tool.strict(false).definition(Api::Anthropic),
        Ok(head(json!({ "input_schema": sent(Mcp), "strict": false })))
    );
}

#[test]
fn names_and_request_limits_are_checked() {
    let schema = five_optional_properties();
    assert!(Tool::new("fs.read", &schema).definition(Api::Mcp).is_ok());
    assert!(
        Tool::new("fs.read", &schema)
            .definition(Api::OpenAiChat)
            .is_err()
    );
    assert!(Tool::new("2fa", &schema).definition(Api::Gemini).is_err());

    let tools = |count, strict| {
        (0..count)
            .map(|number| Tool::new(format!("t{number}"), &schema).strict(strict))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        Api::OpenAiChat.check_request(&tools(128, true), None),
        Ok(())
    );
    assert!(
        Api::OpenAiChat
            .check_request(&tools(129, true), None)
            .is_err()
    );
    assert_eq!(Api::Anthropic.check_request(&tools(4, true), None), Ok(()));
    let error = Api::Anthropic
        .check_request(&tools(4, true), Some(&Tool::new("reply", &schema)))
        .unwrap_err();
    assert_eq!(
        error.rule(),
        "the limit for one request is 24 optional parameters, and this has 25"
    );
    assert_eq!(
        Api::Anthropic.check_request(&tools(30, false), None),
        Ok(())
    );
    assert!(
        Api::OpenAiChat
            .check_request(&[tools(1, true), tools(1, true)].concat(), None)
            .is_err()
    );
}
