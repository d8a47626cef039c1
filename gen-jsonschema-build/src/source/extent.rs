//! Finds where an item ends, and where its attributes and its visibility do, without parsing it.

use crate::tokens::{group, is_ident, is_punct, spliced};
use proc_macro2::{Delimiter, TokenTree};

/// The tokens of one item.
pub(super) struct Extent<'a> {
    pub all: &'a [TokenTree],
    pub attributes: &'a [TokenTree],
    pub visibility: &'a [TokenTree],
    /// From the keyword on.
    pub proper: &'a [TokenTree],
    pub keyword: String,
}

impl<'a> Extent<'a> {
    /// That of the first item in `tokens`.
    pub fn of(tokens: &'a [TokenTree]) -> Self {
        let mut rest = tokens;
        while let [hash, TokenTree::Group(_), after @ ..] = rest
            && is_punct(hash, '#')
        {
            rest = after;
        }
        let attributes = &tokens[..tokens.len() - rest.len()];
        let (visibility, mut rest) = rest.split_at(visibility_length(rest));
        while let [first, second, ..] = rest
            && is_qualifier(first, second)
        {
            rest = &rest[1..];
        }
        let keyword = match rest.first() {
            Some(TokenTree::Ident(keyword)) => keyword.to_string(),
            _ => String::new(),
        };
        let end = end_of_item(
            rest,
            matches!(&*keyword, "use" | "const" | "static" | "type"),
        );
        Extent {
            all: &tokens[..tokens.len() - rest.len() + end],
            attributes,
            visibility,
            proper: &rest[..end],
            keyword,
        }
    }
}

/// How many of the first tokens are a visibility.
pub(super) fn visibility_length(tokens: &[TokenTree]) -> usize {
    let is_scope = |token: &TokenTree| {
        let first = group(token, Delimiter::Parenthesis)
            .and_then(|scope| scope.stream().into_iter().next());
        first.is_some_and(|first| {
            ["crate", "self", "super", "in"]
                .iter()
                .any(|word| is_ident(&first, word))
        })
    };
    match tokens {
        [first, scope, ..] if is_ident(first, "pub") && is_scope(scope) => 2,
        [first, ..] if is_ident(first, "pub") => 1,
        [TokenTree::Group(fragment), ..] if fragment.delimiter() == Delimiter::None => {
            let inner = spliced(fragment.stream());
            usize::from(visibility_length(&inner) == inner.len())
        }
        _ => 0,
    }
}

fn is_qualifier(token: &TokenTree, next: &TokenTree) -> bool {
    match token {
        TokenTree::Literal(_) => true,
        TokenTree::Ident(_) if matches!(next, TokenTree::Punct(_)) => false,
        TokenTree::Ident(word) if word == "const" => {
            ["fn", "unsafe", "async", "extern", "trait", "impl"]
                .iter()
                .any(|word| is_ident(next, word))
        }
        TokenTree::Ident(word) if word == "extern" => !is_ident(next, "crate"),
        TokenTree::Ident(word) => {
            word == "unsafe" || word == "async" || word == "default" || word == "auto"
        }
        _ => false,
    }
}

/// An item ends at `;` or, unless it needs one, at braces that are not a const argument. A
/// half-typed one ends where another begins, so that it hides no type.
fn end_of_item(tokens: &[TokenTree], needs_semicolon: bool) -> usize {
    let is_at = |at: usize, puncts: &str| {
        tokens
            .get(at)
            .is_some_and(|token| puncts.chars().any(|punct| is_punct(token, punct)))
    };
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == ';' => return at + 1,
            TokenTree::Punct(punct) if punct.as_char() == '#' && at > 0 && !is_at(at - 1, "<,") => {
                return at;
            }
            TokenTree::Group(braces)
                if braces.delimiter() == Delimiter::Brace && !needs_semicolon =>
            {
                let is_argument = at > 0 && is_at(at - 1, "<,=") && is_at(at + 1, ">,");
                if !is_argument {
                    return at + 1;
                }
            }
            // `use<…>` is a bound.
            TokenTree::Ident(word) if at > 0 && !is_at(at + 1, "<") => {
                if matches!(
                    &*word.to_string(),
                    "pub" | "struct" | "enum" | "mod" | "type" | "trait" | "use"
                ) {
                    return at;
                }
            }
            _ => {}
        }
    }
    tokens.len()
}
