//! Writes out the body of a rule, with its variables filled in.

use super::Failure;
use super::matcher::Capture;
use super::rules::{Piece, Repetition};
use proc_macro2::{Group, Ident, Span, TokenTree};
use std::cell::Cell;

pub struct Transcriber<'a> {
    pub captures: &'a [Capture],
    /// What `$crate` becomes.
    pub krate: Ident,
    /// The macro's own tokens take the place of its call, so that errors in them point there.
    pub call: Span,
    /// How many tokens may still be written.
    pub budget: &'a Cell<usize>,
    /// The current round of each repetition that is being written.
    pub rounds: Vec<usize>,
}

impl<'a> Transcriber<'a> {
    pub fn write(&mut self, pieces: &[Piece], output: &mut Vec<TokenTree>) -> Result<(), Failure> {
        for piece in pieces {
            self.spend(1)?;
            match piece {
                Piece::Token(token) => self.write_token(token, output),
                Piece::Crate => output.push(self.krate.clone().into()),
                Piece::Group(delimiter, pieces) => {
                    let mut inner = Vec::new();
                    self.write(pieces, &mut inner)?;
                    let mut group = Group::new(*delimiter, inner.into_iter().collect());
                    group.set_span(self.call);
                    output.push(group.into());
                }
                Piece::Variable(variable) => {
                    let Some(Capture::Tokens(tokens)) = self.current(*variable) else {
                        return Err(Failure::Malformed);
                    };
                    for token in tokens {
                        self.spend_on(token)?;
                        output.push(token.clone());
                    }
                }
                Piece::Repetition(repetition) => self.repeat(repetition, output)?,
            }
        }
        Ok(())
    }

    fn write_token(&self, token: &[TokenTree], output: &mut Vec<TokenTree>) {
        for part in token {
            let mut part = part.clone();
            part.set_span(self.call);
            output.push(part);
        }
    }

    fn repeat(
        &mut self,
        repetition: &Repetition,
        output: &mut Vec<TokenTree>,
    ) -> Result<(), Failure> {
        let count =
            repetition
                .variables
                .iter()
                .find_map(|variable| match self.current(*variable)? {
                    Capture::Rounds(rounds) => Some(rounds.len()),
                    Capture::Tokens(_) => None,
                });
        for round in 0..count.ok_or(Failure::Malformed)? {
            if round > 0 {
                self.write_token(&repetition.separator, output);
            }
            self.rounds.push(round);
            self.write(&repetition.pieces, output)?;
            self.rounds.pop();
        }
        Ok(())
    }

    /// What a variable stands for in the current rounds.
    fn current(&self, variable: usize) -> Option<&'a Capture> {
        let mut capture = &self.captures[variable];
        for round in &self.rounds {
            if let Capture::Rounds(rounds) = capture {
                capture = rounds.get(*round)?;
            }
        }
        Some(capture)
    }

    /// Copying a group is cheap, but whoever parses it pays for all that is inside.
    fn spend_on(&self, token: &TokenTree) -> Result<(), Failure> {
        if let TokenTree::Group(group) = token {
            for inner in group.stream() {
                self.spend(1)?;
                self.spend_on(&inner)?;
            }
        }
        Ok(())
    }

    pub fn spend(&self, tokens: usize) -> Result<(), Failure> {
        let left = self
            .budget
            .get()
            .checked_sub(tokens)
            .ok_or(Failure::TooLarge)?;
        self.budget.set(left);
        Ok(())
    }
}
