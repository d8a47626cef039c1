//! Waits for the JSON of a reply to start.

use crate::reply::markup::{self, FENCE, MAX_TAG};

/// How far ahead a fence and its language may reach.
const MAX_FENCE: usize = 32;

#[derive(Default)]
pub(super) struct Preamble {
    /// The tag of the reasoning that is going on.
    reasoning: Option<&'static str>,
    is_in_fence: bool,
    /// A bracket here may be a part of a sentence.
    is_in_prose: bool,
    /// There has been prose, which may turn out to be reasoning whose opening tag was in the prompt.
    pub is_doubtful: bool,
}

impl Preamble {
    /// Moves `position` on, and tells whether it has reached the JSON.
    pub fn pass(&mut self, text: &[u8], position: &mut usize) -> bool {
        while let rest @ [first, ..] = &text[*position..] {
            let awaits = |limit: usize, ends: &[u8]| {
                rest.len() < limit && !rest.iter().any(|byte| ends.contains(byte))
            };
            let mut length = 1;
            match (first, markup::tag(rest)) {
                (b'<', None) if awaits(MAX_TAG, b">") => return false,
                (_, Some(tag))
                    if self
                        .reasoning
                        .is_none_or(|open| tag.is_closing && open == tag.name) =>
                {
                    let is_doubtful =
                        self.is_doubtful && (self.reasoning.is_some() || !tag.is_closing);
                    *self = Preamble {
                        reasoning: (!tag.is_closing).then_some(tag.name),
                        is_doubtful,
                        ..Preamble::default()
                    };
                    length = tag.length;
                }
                _ if self.reasoning.is_some()
                    || first.is_ascii_whitespace()
                    || *position < 3 && !first.is_ascii() => {}
                (b'`', _) if awaits(MAX_FENCE, b"\n{[") => return false,
                (b'`', _) if rest.starts_with(FENCE) => {
                    let holds_data;
                    (length, holds_data) = markup::fence(rest);
                    self.is_in_fence = !self.is_in_fence;
                    self.is_in_prose = !(self.is_in_fence && holds_data);
                }
                (b'{' | b'[', _) if !self.is_in_prose => return true,
                _ => (self.is_in_prose, self.is_doubtful) = (true, true),
            }
            *position += length;
        }
        false
    }
}
