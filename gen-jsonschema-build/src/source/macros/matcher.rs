//! Matches the arguments of a call against one rule.
//!
//! rustc refuses a call in which a fragment competes with anything else for the next token. So in
//! code that compiles, taking each repetition as often as it goes gives rustc's result.

use super::fragment;
use super::rules::{Piece, Repetition, Rule, first_token, token_length};
use proc_macro2::{Delimiter, Group, TokenTree};

/// What a variable stands for.
#[derive(Clone)]
pub enum Capture {
    Tokens(Vec<TokenTree>),
    /// One for each round of the repetition around the variable.
    Rounds(Vec<Capture>),
}

/// The capture of each variable, if the rule matches.
pub fn capture(rule: &Rule, arguments: &[TokenTree]) -> Option<Vec<Capture>> {
    let captures = vec![Capture::Tokens(Vec::new()); rule.specifiers.len()];
    let mut matcher = Matcher { rule, captures };
    matcher
        .all(&rule.matcher, arguments)
        .then_some(matcher.captures)
}

struct Matcher<'a> {
    rule: &'a Rule,
    captures: Vec<Capture>,
}

impl Matcher<'_> {
    fn all(&mut self, pieces: &[Piece], tokens: &[TokenTree]) -> bool {
        self.sequence(pieces, tokens).is_some_and(<[_]>::is_empty)
    }

    /// The tokens that are left after `pieces`.
    fn sequence<'t>(
        &mut self,
        pieces: &[Piece],
        mut tokens: &'t [TokenTree],
    ) -> Option<&'t [TokenTree]> {
        for piece in pieces {
            tokens = match piece {
                Piece::Token(token) => after(token, tokens)?,
                Piece::Group(delimiter, inner) => match tokens {
                    [TokenTree::Group(group), rest @ ..]
                        if group.delimiter() == *delimiter
                            && self.all(inner, &group.stream().into_iter().collect::<Vec<_>>()) =>
                    {
                        rest
                    }
                    _ => return None,
                },
                Piece::Variable(variable) => self.variable(*variable, tokens)?,
                Piece::Repetition(repetition) => self.repetition(repetition, tokens)?,
                Piece::Crate => return None,
            };
        }
        Some(tokens)
    }

    fn variable<'t>(
        &mut self,
        variable: usize,
        tokens: &'t [TokenTree],
    ) -> Option<&'t [TokenTree]> {
        let specifier = &*self.rule.specifiers[variable];
        let (taken, rest) = tokens.split_at(fragment::length(specifier, tokens)?);
        self.captures[variable] = Capture::Tokens(match (specifier, taken) {
            ("tt" | "ident" | "lifetime" | "block", _) => first_token(taken),
            (_, [TokenTree::Group(group)]) if group.delimiter() == Delimiter::None => {
                taken.to_vec()
            }
            // The invisible group keeps `$sum * 2` right, and hides the tokens from other matchers.
            _ => {
                let mut group = Group::new(Delimiter::None, taken.iter().cloned().collect());
                if let Some(first) = taken.first() {
                    group.set_span(first.span());
                }
                vec![group.into()]
            }
        });
        Some(rest)
    }

    fn repetition<'t>(
        &mut self,
        repetition: &Repetition,
        mut tokens: &'t [TokenTree],
    ) -> Option<&'t [TokenTree]> {
        let mut rounds = vec![Vec::new(); repetition.variables.len()];
        let mut count = 0;
        while !tokens.is_empty() && (repetition.operator != '?' || count == 0) {
            let start = if count == 0 {
                Some(tokens)
            } else {
                after(&repetition.separator, tokens)
            };
            match start.and_then(|start| self.sequence(&repetition.pieces, start)) {
                Some(rest) if rest.len() < tokens.len() => tokens = rest,
                _ => break,
            }
            for (rounds, variable) in rounds.iter_mut().zip(&repetition.variables) {
                rounds.push(std::mem::replace(
                    &mut self.captures[*variable],
                    Capture::Tokens(Vec::new()),
                ));
            }
            count += 1;
        }
        for (rounds, variable) in rounds.into_iter().zip(&repetition.variables) {
            self.captures[*variable] = Capture::Rounds(rounds);
        }
        (count > 0 || repetition.operator != '+').then_some(tokens)
    }
}

/// What follows `token`, if `tokens` start with it.
fn after<'t>(token: &[TokenTree], tokens: &'t [TokenTree]) -> Option<&'t [TokenTree]> {
    let is_same = |pair| match pair {
        (TokenTree::Ident(a), TokenTree::Ident(b)) => a == b,
        (TokenTree::Punct(a), TokenTree::Punct(b)) => a.as_char() == b.as_char(),
        (TokenTree::Literal(a), TokenTree::Literal(b)) => a.to_string() == b.to_string(),
        _ => false,
    };
    if token.is_empty() {
        return Some(tokens);
    }
    let starts_with_it = token_length(tokens) == token.len()
        && token
            .iter()
            .cloned()
            .zip(tokens.iter().cloned())
            .all(is_same);
    starts_with_it.then(|| &tokens[token.len()..])
}
