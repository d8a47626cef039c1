use super::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

/// Answers each request with the next message, and returns the requests' bodies as they were on the wire.
fn serve(listener: &TcpListener, messages: [Value; 3]) -> [String; 3] {
    messages.map(|message| {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let headers: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length =
            headers.iter().find_map(|header| header.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap()];
        stream.read_exact(&mut body).unwrap();

        let choices = json!([{ "index": 0, "message": message }]);
        let reply =
            json!({ "id": "1", "object": "chat.completion", "created": 0, "model": "mock", "choices": choices })
                .to_string();
        let head = format!(
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/json\r\ncontent-length: {}",
            reply.len()
        );
        write!(stream.get_mut(), "{head}\r\n\r\n{reply}").unwrap();
        String::from_utf8(body).unwrap()
    })
}

#[tokio::test]
async fn fields_keep_their_order_on_the_wire_and_errors_go_back() {
    let call = |count: u8| {
        let function = json!({ "name": "repeat", "arguments": json!({ "text": "ab", "count": count, "between": null }).to_string() });
        json!({ "role": "assistant", "tool_calls": [{ "id": "call", "type": "function", "function": function }] })
    };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = OpenAIConfig::new()
        .with_api_key("none")
        .with_api_base(format!("http://{}", listener.local_addr().unwrap()));
    let server = std::thread::spawn(move || {
        serve(
            &listener,
            [
                call(99),
                call(2),
                json!({ "role": "assistant", "content": "Done." }),
            ],
        )
    });

    assert_eq!(
        converse(&Client::with_config(config), "mock", "Say ab twice.")
            .await
            .unwrap(),
        "Done."
    );

    let [first, second, third] = server.join().unwrap();
    let positions =
        ["\"text\":{", "\"count\":{", "\"between\":{"].map(|key| first.find(key).unwrap());
    assert!(
        positions.is_sorted() && first.contains(r#""strict":true"#),
        "{first}"
    );
    assert!(
        second.contains("/count: expected at most 10, found 99"),
        "{second}"
    );
    assert!(third.contains(r#""content":"abab""#), "{third}");
}
