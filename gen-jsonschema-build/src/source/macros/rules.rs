//! The rules of a `macro_rules!`, parsed.

use crate::tokens::{group, is_ident, is_punct};
use proc_macro2::{Delimiter, Ident, Punct, Spacing, TokenStream, TokenTree};

/// Each is one token to a macro, though the lexer gives it in parts. The longest come first.
const OPERATORS: [&str; 25] = [
    "<<=", ">>=", "...", "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..", "<-",
];

pub struct Rule {
    pub matcher: Vec<Piece>,
    pub body: Vec<Piece>,
    /// The fragment specifier of each variable, such as `ty`.
    pub specifiers: Vec<String>,
}

/// A part of a matcher or of a body.
pub enum Piece {
    Token(Vec<TokenTree>),
    Group(Delimiter, Vec<Piece>),
    /// By its index in the rule.
    Variable(usize),
    Repetition(Repetition),
    /// `$crate`
    Crate,
}

pub struct Repetition {
    pub pieces: Vec<Piece>,
    pub separator: Vec<TokenTree>,
    /// `*`, `+` or `?`
    pub operator: char,
    /// The variables inside it, at any depth.
    pub variables: Vec<usize>,
}

/// With `has_local_inner_macros`, a body's `name!(…)` means `$crate::name!(…)`.
pub fn parse(definition: TokenStream, has_local_inner_macros: bool) -> Option<Vec<Rule>> {
    let tokens: Vec<_> = definition.into_iter().collect();
    let mut rules = Vec::new();
    for rule in tokens
        .split(|token| is_punct(token, ';'))
        .filter(|rule| !rule.is_empty())
    {
        let [TokenTree::Group(matcher), _, _, TokenTree::Group(body)] = rule else {
            return None;
        };
        let mut parser = Parser::default();
        let matcher = parser.pieces(matcher.stream())?;
        parser.is_in_body = true;
        parser.qualifies_calls = has_local_inner_macros;
        let body = parser.pieces(body.stream())?;
        rules.push(Rule {
            matcher,
            body,
            specifiers: parser.specifiers,
        });
    }
    Some(rules)
}

#[derive(Default)]
struct Parser {
    names: Vec<Ident>,
    specifiers: Vec<String>,
    /// The variables in the order in which they were met.
    met: Vec<usize>,
    is_in_body: bool,
    qualifies_calls: bool,
}

impl Parser {
    fn pieces(&mut self, stream: TokenStream) -> Option<Vec<Piece>> {
        let tokens: Vec<_> = stream.into_iter().collect();
        let (mut pieces, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            if self.qualifies_calls && is_bare_call(&tokens, at) {
                let colons = [
                    Punct::new(':', Spacing::Joint),
                    Punct::new(':', Spacing::Alone),
                ];
                pieces.extend([
                    Piece::Crate,
                    Piece::Token(colons.map(TokenTree::from).into()),
                ]);
            }
            let (piece, length) = self.piece(&tokens[at..])?;
            pieces.push(piece);
            at += length;
        }
        Some(pieces)
    }

    /// The first piece, and the number of its tokens.
    fn piece(&mut self, tokens: &[TokenTree]) -> Option<(Piece, usize)> {
        if let [dollar, next, rest @ ..] = tokens
            && is_punct(dollar, '$')
        {
            if let Some(repeated) = group(next, Delimiter::Parenthesis) {
                return self.repetition(repeated.stream(), rest);
            }
            match (next, rest) {
                _ if is_ident(next, "crate") => return Some((Piece::Crate, 2)),
                (TokenTree::Ident(name), [_, specifier, ..]) if !self.is_in_body => {
                    self.names.push(name.clone());
                    self.specifiers.push(specifier.to_string());
                    self.met.push(self.names.len() - 1);
                    return Some((Piece::Variable(self.names.len() - 1), 4));
                }
                // Any other `$name` is passed on, for a macro that this one defines.
                (TokenTree::Ident(name), _) => {
                    if let Some(variable) = self.names.iter().position(|known| known == name) {
                        self.met.push(variable);
                        return Some((Piece::Variable(variable), 2));
                    }
                }
                _ => {}
            }
        }
        if let TokenTree::Group(group) = &tokens[0] {
            return Some((
                Piece::Group(group.delimiter(), self.pieces(group.stream())?),
                1,
            ));
        }
        let token = first_token(tokens);
        let length = token.len();
        Some((Piece::Token(token), length))
    }

    fn repetition(&mut self, repeated: TokenStream, rest: &[TokenTree]) -> Option<(Piece, usize)> {
        let operator = |tokens: &[TokenTree]| {
            let operator = "*+?".chars().find(|operator| {
                tokens
                    .first()
                    .is_some_and(|first| is_punct(first, *operator))
            })?;
            (token_length(tokens) == 1).then_some(operator)
        };
        let start = self.met.len();
        let pieces = self.pieces(repeated)?;
        let separator = if operator(rest).is_some() {
            Vec::new()
        } else {
            first_token(rest)
        };
        let length = 2 + separator.len() + 1;
        let repetition = Repetition {
            pieces,
            operator: operator(&rest[separator.len()..])?,
            separator,
            variables: self.met[start..].to_vec(),
        };
        Some((Piece::Repetition(repetition), length))
    }
}

fn is_bare_call(tokens: &[TokenTree], at: usize) -> bool {
    let is_qualified = at > 1 && is_punct(&tokens[at - 1], ':') && is_punct(&tokens[at - 2], ':');
    matches!(&tokens[at..], [TokenTree::Ident(_), bang, TokenTree::Group(_), ..] if is_punct(bang, '!'))
        && !is_qualified
}

/// How many of the lexer's tokens make up what a macro sees as the first: `=>` and `'a` are two.
pub fn token_length(tokens: &[TokenTree]) -> usize {
    let mut text = String::new();
    for token in tokens.iter().take(3) {
        let TokenTree::Punct(punct) = token else {
            break;
        };
        text.push(punct.as_char());
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    let length = match &*text {
        "'" => 2,
        _ if text.len() < 2 => 1,
        _ => OPERATORS
            .iter()
            .find(|operator| text.starts_with(**operator))
            .map_or(1, |operator| operator.len()),
    };
    length.min(tokens.len())
}

/// That token, such that it joins with nothing that is put after it.
pub fn first_token(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let mut token = tokens[..token_length(tokens)].to_vec();
    if let Some(TokenTree::Punct(last)) = token.last_mut() {
        let span = last.span();
        *last = Punct::new(last.as_char(), Spacing::Alone);
        last.set_span(span);
    }
    token
}
