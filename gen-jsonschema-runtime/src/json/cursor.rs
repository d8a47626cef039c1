//! Reads JSON one step at a time, from text or from a tape.

use super::lexer::Lexer;
use super::tape::Replay;
use super::{Fault, Head, MAX_DEPTH, Number, Read, Text};
use crate::error::Error;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// [`peek`](Self::peek) comes before each value, and tells which method reads it.
pub(crate) struct Cursor<'a> {
    source: Source<'a>,
    depth: usize,
    max_depth: usize,
}

enum Source<'a> {
    Text(Lexer<'a>),
    Tape(Replay<'a>),
}

/// A place that a cursor can return to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub position: usize,
    offset: usize,
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Cursor::starting_at(text, 0)
    }

    /// Lines and columns still count from the start of `text`.
    #[inline]
    pub fn starting_at(text: &'a str, position: usize) -> Self {
        Cursor {
            source: Source::Text(Lexer::new(text, position)),
            depth: 0,
            max_depth: MAX_DEPTH,
        }
    }

    #[inline]
    pub(super) fn replaying(replay: Replay<'a>) -> Self {
        Cursor {
            source: Source::Tape(replay),
            depth: 0,
            max_depth: MAX_DEPTH,
        }
    }

    pub fn with_max_depth(mut self, max_depth: usize) -> Self {
        self.max_depth = max_depth;
        self
    }

    /// A cursor on JSON that stands, as a string, where this cursor is.
    pub fn nested<'t>(&self, text: &'t str) -> Cursor<'t> {
        let mut nested = Cursor::new(text);
        nested.depth = self.depth;
        nested
    }

    pub fn error(&self, fault: Fault) -> Error {
        fault.into_error(self.text().unwrap_or_default())
    }

    /// All the text, unless this reads a tape.
    pub fn text(&self) -> Option<&'a str> {
        match &self.source {
            Source::Text(lexer) => Some(lexer.text),
            Source::Tape(_) => None,
        }
    }

    /// The text that the next value on a tape was copied from, if that was kept.
    pub(super) fn original(&self) -> Option<&'a str> {
        match &self.source {
            Source::Text(_) => None,
            Source::Tape(replay) => replay.original(),
        }
    }

    /// After [`peek`](Self::peek), this is the next value's own position. Its key, if it has one, has the position before.
    #[inline]
    pub fn position(&self) -> usize {
        match &self.source {
            Source::Text(lexer) => lexer.position,
            Source::Tape(replay) => replay.position,
        }
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        let (position, offset) = match &self.source {
            Source::Text(lexer) => (lexer.position, 0),
            Source::Tape(replay) => (replay.position, replay.offset),
        };
        Mark {
            position,
            offset,
            depth: self.depth,
        }
    }

    #[inline]
    pub fn seek(&mut self, mark: Mark) {
        self.depth = mark.depth;
        match &mut self.source {
            Source::Text(lexer) => lexer.position = mark.position,
            Source::Tape(replay) => (replay.position, replay.offset) = (mark.position, mark.offset),
        }
    }

    #[inline(always)]
    pub fn peek(&mut self) -> Read<Kind> {
        match &mut self.source {
            Source::Text(lexer) => lexer.peek(),
            Source::Tape(replay) => Ok(replay.peek()),
        }
    }

    #[inline]
    pub fn null(&mut self) -> Read<()> {
        match &mut self.source {
            Source::Text(lexer) => lexer.null()?,
            Source::Tape(replay) => replay.position += 1,
        }
        Ok(())
    }

    #[inline]
    pub fn bool(&mut self) -> Read<bool> {
        match &mut self.source {
            Source::Text(lexer) => lexer.bool(),
            Source::Tape(replay) => Ok(replay.bool()),
        }
    }

    #[inline(always)]
    pub fn number(&mut self) -> Read<Number<'a>> {
        match &mut self.source {
            Source::Text(lexer) => lexer.number(),
            Source::Tape(replay) => Ok(replay.number()),
        }
    }

    /// A number as it was written, with no work spent on its value.
    #[inline]
    pub fn digits(&mut self) -> Read<Number<'a>> {
        match &mut self.source {
            Source::Text(lexer) => lexer.digits().map(Number::Digits),
            Source::Tape(replay) => Ok(replay.number()),
        }
    }

    #[inline(always)]
    pub fn string(&mut self) -> Read<Text<'a, '_>> {
        match &mut self.source {
            Source::Text(lexer) => lexer.string(),
            Source::Tape(replay) => Ok(Text::Borrowed(replay.string())),
        }
    }

    #[inline(always)]
    pub fn skip_string(&mut self) -> Read<()> {
        match &mut self.source {
            Source::Text(lexer) => lexer.skip_string(),
            Source::Tape(_) => self.string().map(drop),
        }
    }

    /// Enters an array if `is_first`, and tells whether it has another item.
    #[inline(always)]
    pub fn item(&mut self, is_first: bool) -> Read<bool> {
        self.descend(is_first)?;
        let has_more = match &mut self.source {
            Source::Text(lexer) => lexer.item(is_first)?,
            Source::Tape(replay) => replay.item(is_first)?,
        };
        self.depth -= usize::from(!has_more);
        Ok(has_more)
    }

    /// Enters an object if `is_first`, and gives its next key.
    #[inline(always)]
    pub fn key(&mut self, is_first: bool) -> Read<Option<Cow<'a, str>>> {
        self.descend(is_first)?;
        let key = match &mut self.source {
            Source::Text(lexer) => lexer.key(is_first)?,
            Source::Tape(replay) => replay.item(is_first)?.then(|| replay.string().into()),
        };
        self.depth -= usize::from(key.is_none());
        Ok(key)
    }

    /// [`key`](Self::key), if the next key can be seen at a glance to be `name`, which must need no escapes.
    #[inline(always)]
    pub fn expected_key(&mut self, is_first: bool, name: &str) -> Option<&'a str> {
        let key = match &mut self.source {
            Source::Text(lexer) if self.depth < self.max_depth => {
                lexer.expected_key(is_first, name)?
            }
            _ => return None,
        };
        self.depth += usize::from(is_first);
        Some(key)
    }

    #[inline(always)]
    fn descend(&mut self, is_first: bool) -> Read<()> {
        if is_first {
            self.depth += 1;
            if self.depth > self.max_depth {
                return Err(Fault::too_deep(self.max_depth));
            }
        }
        Ok(())
    }

    /// Calls `read` at each item of an array, with its index.
    #[inline]
    pub fn each_item(&mut self, mut read: impl FnMut(&mut Self, usize) -> Read<()>) -> Read<()> {
        let mut index = 0;
        while self.item(index == 0)? {
            read(self, index)?;
            index += 1;
        }
        Ok(())
    }

    /// Calls `read` at each value of an object, with its key.
    #[inline]
    pub fn each_member(
        &mut self,
        mut read: impl FnMut(&mut Self, Cow<'a, str>) -> Read<()>,
    ) -> Read<()> {
        let mut is_first = true;
        while let Some(key) = self.key(is_first)? {
            is_first = false;
            read(self, key)?;
        }
        Ok(())
    }

    /// Reads a scalar. A container is not entered.
    pub fn head(&mut self) -> Read<Head<'a>> {
        Ok(match self.peek()? {
            Kind::Null => self.null().map(|()| Head::Null)?,
            Kind::Bool => Head::Bool(self.bool()?),
            Kind::Number => Head::Number(self.number()?),
            Kind::String => Head::String(self.string()?.into_cow()),
            Kind::Array => Head::Array,
            Kind::Object => Head::Object,
        })
    }

    /// [`head`](Self::head), for a caller that is done with it before it reads on. That spares a copy of a string.
    #[inline(always)]
    pub fn fleeting_head(&mut self, kind: Kind) -> Read<Head<'_>> {
        match kind {
            Kind::String => Ok(Head::String(self.string()?.as_str().into())),
            Kind::Number => Ok(Head::Number(self.number()?)),
            _ => self.head(),
        }
    }

    /// [`head`](Self::head), passing over a container.
    pub fn glance(&mut self) -> Read<Head<'a>> {
        let head = self.head()?;
        if !head.is_scalar() {
            self.skip()?;
        }
        Ok(head)
    }

    pub fn skip(&mut self) -> Read<()> {
        match self.peek()? {
            Kind::Null => self.null(),
            Kind::Bool => self.bool().map(drop),
            Kind::Number => self.digits().map(drop),
            Kind::String => self.skip_string(),
            Kind::Array => self.each_item(|cursor, _| cursor.skip()),
            Kind::Object => self.each_member(|cursor, _| cursor.skip()),
        }
    }

    /// [`skip`](Self::skip), counting the value and all inside it.
    pub fn count_values(&mut self) -> Read<usize> {
        let mut count = 1;
        match self.peek()? {
            Kind::Array => {
                self.each_item(|cursor, _| cursor.count_values().map(|inner| count += inner))?
            }
            Kind::Object => {
                self.each_member(|cursor, _| cursor.count_values().map(|inner| count += inner))?
            }
            _ => self.skip()?,
        }
        Ok(count)
    }

    /// Checks that nothing follows the value that was read.
    #[inline]
    pub fn finish(&mut self) -> Read<()> {
        match &mut self.source {
            Source::Text(lexer) => lexer.finish(),
            Source::Tape(_) => Ok(()),
        }
    }

    /// Whether all that is left is one value. The cursor stays where it is.
    pub fn check_syntax(&mut self) -> Read<()> {
        let start = self.mark();
        let outcome = self.skip().and_then(|()| self.finish());
        self.seek(start);
        outcome
    }
}
