use super::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

/// Streams `reply` three bytes at a time, and returns the body of the request.
fn serve(listener: &TcpListener, reply: &str) -> String {
    let mut socket = BufReader::new(listener.accept().unwrap().0);
    let lines = socket.by_ref().lines().map(Result::unwrap);
    let headers = lines.take_while(|line| !line.is_empty());
    let length = headers.filter_map(|header| {
        header
            .to_lowercase()
            .strip_prefix("content-length: ")?
            .parse::<usize>()
            .ok()
    });
    let mut body = vec![0; length.sum()];
    socket.read_exact(&mut body).unwrap();

    let mut response =
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n"
            .to_owned();
    for piece in reply.as_bytes().chunks(3) {
        let choices =
            json!([{ "index": 0, "delta": { "content": str::from_utf8(piece).unwrap() } }]);
        let chunk = json!({ "id": "1", "object": "chat.completion.chunk", "created": 0, "model": "mock", "choices": choices });
        response += &format!("data: {chunk}\n\n");
    }
    response += "data: [DONE]\n\n";
    socket.get_mut().write_all(response.as_bytes()).unwrap();
    String::from_utf8(body).unwrap()
}

#[tokio::test]
async fn a_bad_reply_is_cut_short_and_a_good_one_comes_out_item_by_item() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let config =
        OpenAIConfig::new().with_api_base(format!("http://{}", listener.local_addr().unwrap()));
    let replies = [
        r#"{"people": [{"name": "Ada", "age": 1815, "city": "London"}]}"#,
        r#"{"people": [{"name": "Ada", "age": 36}, {"name": "Alan", "age": 41}]}"#,
    ];
    let server = std::thread::spawn(move || replies.map(|reply| serve(&listener, reply)));

    let mut shown = Vec::new();
    let contacts = extract(&Client::with_config(config), "mock", "", |contact| {
        shown.push(contact)
    })
    .await
    .unwrap();
    assert_eq!((shown.len(), &shown), (2, &contacts.people));
    let [_, second] = server.join().unwrap();
    assert!(
        second.contains("/people/0/age") && !second.contains("London"),
        "{second}"
    );
}
