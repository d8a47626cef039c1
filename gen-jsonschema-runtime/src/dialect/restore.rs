//! Turns a reply back into the original schema's terms, guided by the schema that was sent.
//!
//! It refuses next to nothing. What it cannot place it leaves as it is, for the original schema to judge.

use super::branches::Trials;
use super::encoding::nulls::{self, Null};
use super::encoding::{keys, literals};
use super::slips;
use crate::error::{MAX_PATH_BYTES, MAX_VIOLATIONS, Violation, wording};
use crate::json::pointer::Path;
use crate::json::{Cursor, Head, Kind, Number, Places, Read, Tape, Types};
use crate::schema::Encoding;
use crate::validate::{ANY, Property, Rule, Tables};

/// How badly a reply fits. Fewer misfits come first, and then fewer slips.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cost {
    /// Places that the sent schema refuses.
    pub misfits: usize,
    /// Places that needed a second reading.
    pub slips: usize,
}

pub(crate) struct Restorer<'t> {
    pub(super) wire: &'t Tables,
    pub tape: Tape,
    pub cost: Cost,
    /// Mistakes in an encoding, which the original schema would not notice.
    pub refusals: Vec<Violation>,
    /// Positions on the tape whose paths in the reply are wanted.
    pub places: Places,
    /// For each property of each open object, whether it has been met.
    present: Vec<bool>,
    pub(super) trials: Trials,
}

impl<'t> Restorer<'t> {
    #[inline]
    pub fn new(wire: &'t Tables, places: Places) -> Self {
        Restorer {
            wire,
            tape: Tape::new(),
            cost: Cost::default(),
            refusals: Vec::new(),
            places,
            present: Vec::new(),
            trials: Trials::default(),
        }
    }

    /// Tells where in the reply the next thing on the tape comes from.
    #[inline]
    pub(super) fn locate(&mut self, from: &Path) {
        if !self.trials.is_trying() {
            self.places.offer(self.tape.length().tokens, from);
        }
    }

    pub(super) fn refuse(&mut self, at: &Path, violation: impl FnOnce() -> Violation) {
        self.cost.misfits += 1;
        let has_room = || {
            self.refusals
                .iter()
                .map(|known| known.path().len())
                .sum::<usize>()
                <= MAX_PATH_BYTES
        };
        if !self.trials.is_trying() && self.refusals.len() <= MAX_VIOLATIONS && has_room() {
            self.refusals.push(violation().at(at.to_string()));
        }
    }

    /// Reads the next value, which was asked for by `rule` and stands at `from`, and writes what it means.
    #[inline]
    pub fn value(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<()> {
        let kind = cursor.peek()?;
        self.locate(from);
        if kind == Kind::String && rule.free.has(Types::STRING) && rule.types != Types::ALL {
            self.tape.string(cursor.string()?.as_str());
            return Ok(());
        }
        self.other_value(cursor, rule, kind, from)
    }

    fn other_value(
        &mut self,
        cursor: &mut Cursor,
        rule: &'t Rule,
        kind: Kind,
        from: &Path,
    ) -> Read<()> {
        if std::ptr::eq(rule, &self.wire[ANY]) {
            return self.copy(cursor, from);
        }
        if !matches!(kind, Kind::Array | Kind::Object) {
            let start = cursor.mark();
            if self.exact_scalar(&cursor.fleeting_head(kind)?, rule) {
                return Ok(());
            }
            cursor.seek(start);
            if kind == Kind::String && self.unquote(cursor, rule, from)? {
                return Ok(());
            }
        }
        let Some(rule) = self.choose(cursor, rule, kind, from)? else {
            return self.misfit(cursor, from);
        };
        match (&rule.hints().encoding, kind) {
            (Some(Encoding::Boxed), _) => self.unbox(cursor, rule, from),
            (Some(Encoding::Empty), Kind::Object) => self.empty(cursor, from),
            (Some(Encoding::Text), Kind::String) => self.text(cursor, from),
            (Some(Encoding::Numbered), Kind::Object) => self.numbered(cursor, rule, from),
            (Some(Encoding::Entries), Kind::Array) => {
                self.tape.push(&Head::Object);
                self.entries(cursor, rule, from).map(|()| self.tape.end())
            }
            (_, Kind::Object) if rule.for_objects.is_some() => self.object(cursor, rule, from),
            (_, Kind::Array) if rule.for_arrays.is_some() => {
                self.tape.push(&Head::Array);
                self.items(cursor, rule, from).map(|()| self.tape.end())
            }
            _ => self.slipped_scalar(cursor, rule, from),
        }
    }

    /// Writes a scalar that is just as it was asked for, and tells whether it was.
    #[inline]
    fn exact_scalar(&mut self, head: &Head, rule: &'t Rule) -> bool {
        let is_free = match *head {
            Head::Number(Number::Int(int)) => rule.is_free_integer(int),
            _ => rule.free.has(head.types()),
        };
        if !is_free {
            let accepting = self
                .wire
                .scalar_branches(rule)
                .find(|branch| self.wire.broken(branch, head).is_none());
            match accepting.map(|rule| (&rule.hints().encoding, rule)) {
                Some((None, _)) => {}
                Some((Some(Encoding::Respelt(_)), rule)) => {
                    let position = rule
                        .literals
                        .as_ref()
                        .and_then(|literals| literals.position(head));
                    return position.is_some_and(|position| {
                        self.tape
                            .value(&literals::meanings(rule)[position], 0)
                            .is_ok()
                    });
                }
                _ => return false,
            }
        }
        self.tape.push(head);
        true
    }

    fn slipped_scalar(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<()> {
        let start = cursor.mark();
        let head = cursor.head()?;
        if let Some(meaning) = slips::loose_literal(rule, &head) {
            self.tape.value(meaning, 0)?;
        } else if let Some(text) = slips::respelt(rule, &head, self.wire) {
            self.tape.string(&text);
        } else {
            cursor.seek(start);
            return self.misfit(cursor, from);
        }
        self.cost.slips += 1;
        Ok(())
    }

    /// Reads a string as the JSON that it holds, if that is the only way in which it can fit, and tells whether it did.
    fn unquote(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<bool> {
        let takes_other_strings =
            |branch: &Rule| branch.types.has(Types::STRING) && branch.literals.is_none();
        if !self.trials.can_enter_string()
            || rule.types.has(Types::STRING)
                && self.wire.scalar_branches(rule).any(takes_other_strings)
        {
            return Ok(false);
        }
        let start = cursor.mark();
        let head = cursor.head()?;
        let is_literal = self
            .wire
            .scalar_branches(rule)
            .any(|branch| slips::loose_literal(branch, &head).is_some());
        let Some(text) = head
            .as_str()
            .and_then(|text| slips::unquoted(text, rule.types, cursor))
            .filter(|_| !is_literal)
        else {
            cursor.seek(start);
            return Ok(false);
        };
        self.trials.enter_string(start.position, text);
        self.cost.slips += 1;
        let outcome = self.value(&mut cursor.nested(text), rule, from);
        self.trials.leave_string();
        outcome.map(|()| true)
    }

    fn misfit(&mut self, cursor: &mut Cursor, from: &Path) -> Read<()> {
        self.cost.misfits += 1;
        self.copy(cursor, from)
    }

    /// Writes the next value as it is. It may be for a `RawValue`, so its text is kept if printing would not give it back.
    pub(super) fn copy(&mut self, cursor: &mut Cursor, from: &Path) -> Read<()> {
        cursor.peek()?;
        let (start, position) = (cursor.position(), self.tape.length().tokens);
        self.copy_tokens(cursor, from)?;
        if let Some(original) = cursor.text().map(|text| &text[start..cursor.position()])
            && !self.trials.is_trying()
            && original
                .bytes()
                .any(|byte| byte <= b' ' || b"\\.eE".contains(&byte))
        {
            self.tape.keep_original(position, original);
        }
        Ok(())
    }

    fn copy_tokens(&mut self, cursor: &mut Cursor, from: &Path) -> Read<()> {
        let kind = cursor.peek()?;
        self.locate(from);
        self.tape.push(&cursor.fleeting_head(kind)?);
        match kind {
            Kind::Array => cursor
                .each_item(|cursor, index| self.copy_tokens(cursor, &Path::Index(from, index)))?,
            Kind::Object => cursor.each_member(|cursor, key| {
                let from = Path::Key(from, &key);
                self.key(&key, &from);
                self.copy_tokens(cursor, &from)
            })?,
            _ => return Ok(()),
        }
        self.tape.end();
        Ok(())
    }

    #[inline]
    fn key(&mut self, key: &str, from: &Path) {
        self.locate(from);
        self.tape.string(key);
    }

    /// Writes the items of the array at the cursor into the array that is open.
    pub(super) fn items(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<()> {
        let mut count = 0;
        cursor.each_item(|cursor, index| {
            count += 1;
            self.value(
                cursor,
                &self.wire[rule.array.item(index)],
                &Path::Index(from, index),
            )
        })?;
        self.cost.misfits += usize::from(!rule.array.count.admits(count));
        Ok(())
    }

    fn object(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<()> {
        let (wire, object, base) = (self.wire, &rule.object, self.present.len());
        if object.properties.is_empty() && object.rest == Some(ANY) {
            return self.copy(cursor, from);
        }
        self.present.resize(base + object.properties.len(), false);
        self.tape.push(&Head::Object);
        let (mut next, mut is_first) = (0, true);
        while let Some((key, exact)) = object.next_key(cursor, is_first, next)? {
            is_first = false;
            let from = Path::Key(from, &key);
            let Some(position) = exact.or_else(|| keys::aliased(rule, &key)) else {
                if object.rest.is_none() && rule.hints().ignores_unknown {
                    self.cost.slips += 1;
                    cursor.skip()?;
                    continue;
                }
                self.key(&key, &from);
                match object.rest {
                    Some(rest) => self.value(cursor, &wire[rest], &from)?,
                    None => self.misfit(cursor, &from)?,
                }
                continue;
            };
            self.cost.slips += usize::from(exact.is_none());
            if std::mem::replace(&mut self.present[base + position], true) {
                self.refuse(&from, || {
                    wording::duplicate_key(&object.properties[position].name)
                });
            }
            next = position + 1;
            self.property(cursor, &object.properties[position], &from)?;
        }
        for (position, property) in object.properties.iter().enumerate() {
            if !self.present[base + position] {
                self.absent_property(property);
            }
        }
        self.present.truncate(base);
        self.tape.end();
        Ok(())
    }

    /// Reads the value of a property and writes the member that it means, if any.
    #[inline]
    pub fn property(
        &mut self,
        cursor: &mut Cursor,
        property: &'t Property,
        from: &Path,
    ) -> Read<()> {
        let (rule, kind) = (&self.wire[property.rule], cursor.peek()?);
        let start = cursor.mark();
        let is_quoted_null = kind == Kind::String
            && !rule.free.has(Types::STRING)
            && (!property.is_required || rule.types.has(Types::NULL))
            && slips::spells_null(rule, &cursor.head()?, self.wire);
        cursor.seek(start);
        self.cost.slips += usize::from(is_quoted_null);
        let null = if kind == Kind::Null || is_quoted_null {
            nulls::meaning(property, self.wire)
        } else {
            Null::Itself
        };
        if null != Null::Itself {
            self.cost.slips += usize::from(null == Null::SlipForAbsence);
            cursor.skip()
        } else if is_quoted_null {
            self.key(keys::meant(property), from);
            self.tape.push(&Head::Null);
            cursor.skip()
        } else if property.member.is_added {
            let written = self.tape.length();
            self.value(cursor, rule, from)
                .map(|()| self.tape.truncate(written))
        } else if property.member.is_spread && kind == Kind::Array {
            self.entries(cursor, rule, from)
        } else {
            self.key(keys::meant(property), from);
            self.value(cursor, rule, from)
        }
    }

    fn absent_property(&mut self, property: &Property) {
        let member = &property.member;
        if member.absent_is_null {
            self.tape.string(keys::meant(property));
            self.tape.push(&Head::Null);
        } else if property.is_required {
            let may_be_left_out = member.is_added
                || member.is_spread
                || self.wire[property.rule].types.has(Types::NULL);
            *if may_be_left_out {
                &mut self.cost.slips
            } else {
                &mut self.cost.misfits
            } += 1;
        }
    }
}
