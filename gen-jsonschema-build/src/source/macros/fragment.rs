//! Where a fragment such as `$name:ty` ends.

use super::rules::token_length;
use crate::source::extent::{Extent, visibility_length};
use crate::tokens::{group, is_ident, is_punct, spliced};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};

/// How many of `tokens` the fragment takes, if one of this kind starts there.
pub fn length(specifier: &str, tokens: &[TokenTree]) -> Option<usize> {
    if specifier == "vis" {
        return Some(visibility_length(tokens));
    }
    let first = tokens.first()?;
    match specifier {
        "tt" => Some(token_length(tokens)),
        "ident" => matches!(first, TokenTree::Ident(ident) if ident != "_").then_some(1),
        "lifetime" => is_punct(first, '\'').then(|| token_length(tokens)),
        "block" => group(first, Delimiter::Brace).map(|_| 1),
        "literal" => literal(tokens),
        _ if [',', ';', '='].iter().any(|punct| is_punct(first, *punct)) => None,
        "item" => item(tokens),
        "ty" => parsed(tokens, syn::Type::parse),
        "path" => parsed(tokens, syn::Path::parse),
        "meta" => parsed(tokens, syn::Meta::parse),
        "pat" => parsed(tokens, syn::Pat::parse_multi_with_leading_vert),
        "pat_param" => parsed(tokens, syn::Pat::parse_single),
        "expr" | "expr_2021" if is_ident(first, "_") || is_ident(first, "let") => None,
        "expr" | "expr_2021" => parsed(tokens, syn::Expr::parse),
        "stmt" if is_ident(first, "let") => Some(
            tokens
                .iter()
                .take_while(|token| !is_punct(token, ';'))
                .count(),
        ),
        "stmt" => parsed(tokens, syn::Expr::parse).or_else(|| item(tokens)),
        _ => None,
    }
}

fn literal(tokens: &[TokenTree]) -> Option<usize> {
    match tokens {
        [TokenTree::Literal(_), ..] => Some(1),
        [first, ..] if is_ident(first, "true") || is_ident(first, "false") => Some(1),
        [minus, rest @ ..] if is_punct(minus, '-') => Some(1 + literal(rest)?),
        [first, ..] => {
            let inner = spliced(group(first, Delimiter::None)?.stream());
            (literal(&inner) == Some(inner.len())).then_some(1)
        }
        [] => None,
    }
}

/// Items are split as in a file, so that their function bodies are not parsed.
fn item(tokens: &[TokenTree]) -> Option<usize> {
    let mut rest = tokens;
    while let [hash, TokenTree::Group(_), after @ ..] = rest
        && is_punct(hash, '#')
    {
        rest = after;
    }
    let first = rest.first()?;
    if group(first, Delimiter::None).is_some()
        && visibility_length(rest) == 0
        && !rest.get(1).is_some_and(|next| is_punct(next, '!'))
    {
        return Some(tokens.len() - rest.len() + 1);
    }
    let extent = Extent::of(tokens);
    let last = extent.all.last()?;
    (is_punct(last, ';') || group(last, Delimiter::Brace).is_some()).then_some(extent.all.len())
}

/// `syn` copies all that it is given, so it gets a window that doubles until the fragment ends well
/// inside it. A list of many fragments then takes linear time.
fn parsed<T>(tokens: &[TokenTree], parse: fn(ParseStream) -> syn::Result<T>) -> Option<usize> {
    let count_rest = |input: ParseStream| {
        parse(input)?;
        Ok(input.parse::<TokenStream>()?.into_iter().count())
    };
    let mut size = 8;
    loop {
        let window = &tokens[..size.min(tokens.len())];
        let is_whole = window.len() == tokens.len();
        match count_rest.parse2(window.iter().cloned().collect()) {
            Ok(left) if is_whole || left > 3 => return window.len().checked_sub(left),
            _ if is_whole => return None,
            _ => size *= 2,
        }
    }
}
