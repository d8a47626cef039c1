//! Replies that arrive a byte at a time.

use super::{adapted, encode};
use serde_json::Value;
use zoo::instances::Generator;

fn leads_to(earlier: &Value, later: &Value) -> bool {
    match (earlier, later) {
        (Value::String(a), Value::String(b)) => b.starts_with(a),
        (Value::Array(a), Value::Array(b)) => {
            a.len() <= b.len() && a.iter().zip(b).all(|(a, b)| leads_to(a, b))
        }
        (Value::Object(a), Value::Object(b)) => a
            .iter()
            .all(|(key, a)| b.get(key).is_some_and(|b| leads_to(a, b))),
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        _ => earlier == later,
    }
}

#[test]
fn each_snapshot_leads_to_the_final_value() {
    let mut streamed = 0;
    for (case, sent) in adapted() {
        let wire = encode::as_json_schema(&sent);
        for seed in 0..6 {
            let json = Generator::new(&wire, seed).instance();
            let reply = match seed % 2 {
                0 => json.to_string(),
                _ => format!("<think>{{}}</think>\n```json\n{json:#}\n```"),
            };
            let context = format!("{} in {}: {json}", case.name, sent.dialect());
            let (whole, mut stream) = (sent.read_reply(&reply), sent.reply_stream::<Value>());
            let mut before = Value::Null;
            for byte in reply.bytes() {
                let outcome = stream.push([byte]);
                assert!(outcome.is_ok() || whole.is_err(), "{context}: {outcome:?}");
                if *stream.partial() != before {
                    assert!(
                        before.is_null() || leads_to(&before, stream.partial()),
                        "{context}: {before}"
                    );
                    before = stream.partial().clone();
                }
            }
            if let Ok(whole) = &whole {
                assert!(
                    leads_to(&before, whole) && leads_to(whole, &before),
                    "{context}: {before}"
                );
                assert!(stream.is_complete(""), "{context}");
                streamed += 1;
            }
            assert_eq!(stream.finish().is_ok(), whole.is_ok(), "{context}");
        }
    }
    assert!(streamed > 1000);
}
