//! Small questions about tokens, for the code that reads them without parsing.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;

pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_ident(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == wanted)
}

pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(text) => Some(text.value()),
        _ => None,
    }
}

/// An identifier without its `r#`.
pub fn unraw(ident: &Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map(String::from).unwrap_or(text)
}

/// The tokens, without the invisible groups in which a macro passes on a fragment such as `$path`.
pub fn spliced(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match group(&token, Delimiter::None) {
            Some(fragment) => flat.append(&mut spliced(fragment.stream())),
            None => flat.push(token),
        }
    }
    flat
}

/// The segments of a path. A leading `::` is an empty segment.
pub fn segments(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<String> {
    let mut segments = Vec::new();
    for token in spliced(tokens) {
        match token {
            TokenTree::Ident(ident) => segments.push(unraw(&ident)),
            _ if segments.is_empty() => segments.push(String::new()),
            _ => {}
        }
    }
    segments
}

/// The same for a parsed path.
pub fn segments_of(path: &syn::Path) -> Vec<String> {
    let root = path.leading_colon.iter().map(|_| String::new());
    let names = path.segments.iter().map(|segment| unraw(&segment.ident));
    root.chain(names).collect()
}

/// The pieces between commas.
pub fn separated(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens
        .split(|token| is_punct(token, ','))
        .filter(|piece| !piece.is_empty())
        .map(|piece| spliced(piece.iter().cloned()))
        .collect()
}

/// Whether the identifier is among the tokens, at any depth.
pub fn mentions(code: impl ToTokens, wanted: &str) -> bool {
    code.into_token_stream()
        .into_iter()
        .any(|token| match &token {
            TokenTree::Group(group) => mentions(group.stream(), wanted),
            token => is_ident(token, wanted),
        })
}
