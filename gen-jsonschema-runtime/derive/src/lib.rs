//! The marker derive of gen-jsonschema. Use it through `gen_jsonschema_runtime::JsonSchema`.

use proc_macro::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};

/// Marks a type for `gen_jsonschema_build::generate()`, and places the generated impl beside it.
///
/// The crate root must include the generated file:
/// `include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));`
#[proc_macro_derive(JsonSchema, attributes(jsonschema, schemars))]
pub fn derive_json_schema(input: TokenStream) -> TokenStream {
    let mut marks = Vec::new();
    let mut tokens = input.into_iter();
    let ident = loop {
        match tokens.next() {
            Some(TokenTree::Group(group)) => marks.extend(marks_in(&group).unwrap_or_default()),
            Some(TokenTree::Ident(word))
                if matches!(&*word.to_string(), "struct" | "enum" | "union") =>
            {
                break tokens.next();
            }
            Some(_) => {}
            None => break None,
        }
    };
    let Some(ident) = ident else {
        return TokenStream::new();
    };
    marks.sort_by_key(|mark| matches!(mark, TokenTree::Ident(_)));
    marks.extend(
        tokens
            .next()
            .filter(|next| matches!(next, TokenTree::Punct(mark) if *mark == '<')),
    );

    let span = Span::call_site().located_at(ident.span());
    let shelf = shelf_of(&ident.to_string());
    let arguments = [ident].into_iter().chain(marks).collect();
    let word = |text: &str| TokenTree::from(Ident::new(text, span));
    let mark = |char, spacing| TokenTree::from(Punct::new(char, spacing));
    let call = [
        word("crate"),
        mark(':', Spacing::Joint),
        mark(':', Spacing::Alone),
        word("jsonschema_gen"),
        mark(':', Spacing::Joint),
        mark(':', Spacing::Alone),
        word(&shelf),
        mark('!', Spacing::Alone),
        Group::new(Delimiter::Brace, arguments).into(),
    ];
    call.into_iter().collect()
}

/// The generated macro that has an arm for this type. Must agree with the generator.
fn shelf_of(ident: &str) -> String {
    let hash = ident.bytes().fold(0u32, |hash, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    });
    format!("__shelf{}", hash % 61)
}

/// What tells types with one identifier apart in `[jsonschema(…)]`: the literal of `name`, and the word `nested`.
fn marks_in(attribute: &Group) -> Option<Vec<TokenTree>> {
    let mut tokens = attribute.stream().into_iter();
    let (TokenTree::Ident(path), TokenTree::Group(keys)) = (tokens.next()?, tokens.next()?) else {
        return None;
    };
    let keys: Vec<_> = keys.stream().into_iter().collect();
    let entries = keys.split(|token| matches!(token, TokenTree::Punct(mark) if *mark == ','));
    let marks = entries.filter_map(|entry| match entry {
        [key, _, name] if key.to_string() == "name" => Some(name.clone()),
        [key] if key.to_string() == "nested" => Some(key.clone()),
        _ => None,
    });
    (path.to_string() == "jsonschema").then(|| marks.collect())
}
