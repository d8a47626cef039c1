//! Says how a type, as the compiler sees it, differs from what the generator read.

use proc_macro::TokenTree;

const UNSEEN: &str = "gen-jsonschema never saw this `#[derive(JsonSchema)]`. It reads the modules \
    of the library, the binaries and the `targets` setting, but not function bodies, the output of \
    procedural macros, or files that do not parse";

/// `tokens` are the derive's call, and then the name and the signature of each type on the shelf.
pub fn explain(tokens: &[TokenTree]) -> String {
    let [name, _, _, compiled, seen @ ..] = tokens else {
        return UNSEEN.to_owned();
    };
    let (name, compiled) = (name.to_string(), lines(compiled));
    let namesakes = seen
        .as_chunks()
        .0
        .iter()
        .filter(|[other, _]| other.to_string() == name);
    let differences = namesakes.map(|[_, read]| differences(&compiled, &lines(read)));
    match differences.min_by_key(Vec::len) {
        None => UNSEEN.to_owned(),
        Some(differences) => format!(
            "gen-jsonschema did not read `{name}` as it is compiled, so its schema would be wrong\n\
             {}\n\
             If a macro changes the type, write out what it adds, or use `#[jsonschema(with = \"…\")]`.\n\
             If this is a second type of that name: {UNSEEN}",
            differences.join("\n")
        ),
    }
}

fn differences(compiled: &[String], read: &[String]) -> Vec<String> {
    let mut differences = Vec::new();
    for (lines, others, label) in [
        (compiled, read, "only compiled"),
        (read, compiled, "only in the source"),
    ] {
        let own = lines.iter().filter(|line| !others.contains(line));
        differences.extend(own.map(|line| format!("  {label}: `{line}`")));
    }
    if differences.is_empty() {
        differences
            .push("  the order of its members, or its `name` or `nested`, differs".to_owned());
    }
    differences
}

/// The lines of a string literal.
fn lines(literal: &TokenTree) -> Vec<String> {
    let text = literal
        .to_string()
        .replace("\\\"", "\"")
        .replace("\\'", "'");
    let text = text.trim_start_matches('"').trim_end_matches('"');
    text.split_terminator("\\n").map(String::from).collect()
}
