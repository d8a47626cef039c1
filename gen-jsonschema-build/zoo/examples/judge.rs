//! For `checks/local_model.py`. With no argument it prints the zoo's schemas in `local`, and with the name of a type
//! it prints how the reply on standard input is read.

use gen_jsonschema_runtime::{Dialect, JsonSchema};
use serde_json::{Value, json};
use zoo::types::structs::Contact;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(name) = std::env::args().nth(1) else {
        let mut schemas = json!({});
        for case in zoo::cases() {
            let sent = case.schema.for_dialect(Dialect::Local)?;
            schemas[case.name] = json!({ "schema": sent, "prompt": sent.prompt() });
        }
        let contact = json!({ "schema": Contact::schema(), "prompt": Contact::schema_for(Dialect::Local)?.prompt() });
        println!("{}", json!({ "zoo": schemas, "contact": contact }));
        return Ok(());
    };
    let reply = std::io::read_to_string(std::io::stdin())?;
    let outcome = match zoo::cases().iter().find(|case| case.name == name) {
        Some(case) => (case.from_reply)(Dialect::Local, &reply),
        None => Contact::from_reply(Dialect::Local, &reply).map(drop),
    };
    let kinds: Value = outcome
        .err()
        .iter()
        .flat_map(|error| error.violations())
        .map(|violation| format!("{:?}", violation.kind()))
        .collect();
    println!(
        "{}",
        json!({ "violations": kinds, "serde": serde_json::from_str::<Contact>(&reply).is_ok() })
    );
    Ok(())
}
