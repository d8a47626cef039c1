//! Finds the JSON values in a reply that is not just one, in a single pass.

use super::lenient::{self, Stop};
use super::markup::{self, FENCE};
use crate::error::{Error, ErrorKind, Violation};
use crate::json::Cursor;
use std::borrow::Cow;

/// A JSON value that stands outside the model's reasoning.
pub(super) struct Candidate<'a> {
    pub json: Cow<'a, str>,
    is_fenced: bool,
}

#[derive(Default)]
struct Finder<'a> {
    text: &'a str,
    position: usize,
    is_in_fence: bool,
    candidates: Vec<Candidate<'a>>,
    /// Where the first value that is not well formed starts: in prose, and in a fence.
    broken: [Option<usize>; 2],
}

/// At least one value. A broken or cut one may be the real answer, so it makes the whole reply an error.
pub(super) fn candidates(text: &str) -> Result<Vec<Candidate<'_>>, Error> {
    let mut finder = Finder {
        text,
        ..Finder::default()
    };
    while let Some(offset) = text.as_bytes()[finder.position..]
        .iter()
        .position(|byte| b"<`{[".contains(byte))
    {
        finder.position += offset;
        match text.as_bytes()[finder.position] {
            b'<' => finder.tag()?,
            b'`' => finder.fence(),
            _ => finder.container()?,
        }
    }
    let Finder {
        mut candidates,
        broken: [in_prose, in_fence],
        ..
    } = finder;
    // Beside a fence, `[1]` is a footnote and `{key: value}` is an illustration.
    let has_fenced = candidates.iter().any(|candidate| candidate.is_fenced);
    candidates
        .retain(|candidate| !has_fenced || candidate.is_fenced || candidate.json.starts_with('{'));
    match in_fence.or(in_prose.filter(|_| !has_fenced)) {
        Some(start) => Err(syntax_error(text, start)),
        None if !candidates.is_empty() => Ok(candidates),
        None if finder.is_in_fence || text.trim().is_empty() => Err(cut("its JSON")),
        None => {
            let violation = Violation::new(ErrorKind::Syntax, "JSON", "none");
            Err(violation
                .worded("the reply holds no JSON; send one JSON value".to_owned())
                .into())
        }
    }
}

impl<'a> Finder<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn tag(&mut self) -> Result<(), Error> {
        let Some(tag) = markup::tag(self.rest()) else {
            self.position += 1;
            return Ok(());
        };
        if tag.is_closing {
            // The prompt opened the reasoning, so all that came before was a draft.
            *self = Finder {
                text: self.text,
                position: self.position,
                ..Finder::default()
            };
        } else {
            let rest = self.rest();
            let closes = |at: &usize| {
                rest[*at] == b'<'
                    && markup::tag(&rest[*at..])
                        .is_some_and(|end| end.is_closing && end.name == tag.name)
            };
            self.position += (0..rest.len())
                .find(closes)
                .ok_or_else(|| cut("the end of its reasoning"))?
                + 1;
        }
        self.position += tag.length;
        self.scalar(|rest| rest.is_empty());
        Ok(())
    }

    fn fence(&mut self) {
        if !self.rest().starts_with(FENCE) {
            self.position += 1;
        } else if std::mem::take(&mut self.is_in_fence) {
            self.position += self.rest().iter().take_while(|byte| **byte == b'`').count();
        } else {
            let (length, holds_data) = markup::fence(self.rest());
            self.position += length;
            self.is_in_fence = true;
            if holds_data {
                self.scalar(|rest| rest.starts_with(FENCE));
            } else if let Some(end) = self
                .rest()
                .windows(FENCE.len())
                .position(|window| window == FENCE)
            {
                self.position += end;
            }
        }
    }

    /// Takes a string, a number or a constant, if what follows it shows that it is whole and stands alone.
    fn scalar(&mut self, is_end: impl Fn(&[u8]) -> bool) {
        let mut cursor = Cursor::starting_at(self.text, self.position);
        if !matches!(self.rest().trim_ascii_start().first(), Some(b'{' | b'['))
            && cursor.skip().is_ok()
            && is_end(self.text.as_bytes()[cursor.position()..].trim_ascii_start())
        {
            self.add(
                self.text[self.position..cursor.position()].trim().into(),
                cursor.position(),
            );
        }
    }

    fn container(&mut self) -> Result<(), Error> {
        let (text, start) = (self.text, self.position);
        let mut cursor = Cursor::starting_at(text, start);
        let found = match cursor.skip() {
            Ok(()) => Ok((text[start..cursor.position()].into(), cursor.position())),
            Err(_) => lenient::respell(text, start).map(|(json, end)| (json.into(), end)),
        };
        let is_broken = match found {
            Ok((json, end)) => {
                self.add(json, end);
                goes_on(&text[end..])
            }
            Err(Stop {
                is_cut: true,
                at,
                is_attempt,
            }) if is_attempt || !text[at..].starts_with('\'') => {
                return Err(cut("the end of its JSON"));
            }
            Err(Stop { at, is_attempt, .. }) => {
                self.position = at.max(start + 1);
                is_attempt || self.is_in_fence
            }
        };
        if is_broken {
            self.broken[usize::from(self.is_in_fence)].get_or_insert(start);
        }
        Ok(())
    }

    fn add(&mut self, json: Cow<'a, str>, end: usize) {
        self.candidates.push(Candidate {
            json,
            is_fenced: self.is_in_fence,
        });
        self.position = end;
    }
}

/// Whether more members follow a value, which then was closed too early.
fn goes_on(after: &str) -> bool {
    let after = after.trim_start();
    after.starts_with(['}', ']'])
        || after
            .strip_prefix(',')
            .is_some_and(|next| next.trim_start().starts_with('"'))
}

fn syntax_error(text: &str, start: usize) -> Error {
    let mut cursor = Cursor::starting_at(text, start);
    match cursor.skip().and_then(|()| cursor.finish()) {
        Err(fault) => cursor.error(*fault),
        Ok(()) => cut("the end of its JSON"),
    }
}

fn cut(missing: &str) -> Error {
    let violation = Violation::new(ErrorKind::Truncated, missing, "the end of the reply");
    violation
        .worded(format!("the reply is truncated: it ends before {missing}"))
        .into()
}
