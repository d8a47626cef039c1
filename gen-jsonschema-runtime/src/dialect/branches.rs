//! Chooses the branch of a union that a value in a reply was written for.
//!
//! ```text
//! #[serde(untagged)]
//! enum Place { Point { x: f64, y: f64 }, Tags(BTreeMap<String, String>) }
//! ```
//!
//! Each branch has its own encodings to undo, so the branch must be known first. Where a tag or a key does not tell,
//! the value is restored under each candidate in turn, and the one with the lowest [`Cost`] wins.

use super::restore::{Cost, Restorer};
use crate::error::MAX_VIOLATIONS;
use crate::json::pointer::Path;
use crate::json::{Cursor, Kind, Read, Types};
use crate::schema::Encoding;
use crate::validate::{Id, Rule};
use std::collections::BTreeMap;

/// How many strings within strings are read as JSON.
const MAX_UNQUOTING: usize = 3;
/// Stands for each string that holds only a scalar. No union in one is worth remembering.
const SCALAR_TEXT: u32 = u32::MAX;

/// The state of trying several branches on one value.
///
/// A place is a text and a position in it. Text 0 is the reply, and each string that is read as JSON gets a number.
#[derive(Default)]
pub(super) struct Trials {
    /// How many trials there have been.
    held: usize,
    /// How many are going on.
    open: usize,
    /// The winner for a place and a union. It keeps nested unions from taking exponential time.
    winners: BTreeMap<(u32, u32, u32), Option<u32>>,
    /// The number of the string at a place.
    texts: BTreeMap<(u32, u32), u32>,
    /// The strings that are being read as JSON, outermost first.
    unquoting: Vec<u32>,
}

impl Trials {
    /// Whether what is written now will be taken back.
    #[inline]
    pub fn is_trying(&self) -> bool {
        self.open > 0
    }

    pub fn can_enter_string(&self) -> bool {
        self.unquoting.len() < MAX_UNQUOTING
    }

    /// From here on, positions are within `json`, which is the content of the string at `position`.
    pub fn enter_string(&mut self, position: usize, json: &str) {
        let (place, next) = ((self.text(), position as u32), self.texts.len() as u32 + 1);
        let number = if json.starts_with(['{', '[']) {
            *self.texts.entry(place).or_insert(next)
        } else {
            SCALAR_TEXT
        };
        self.unquoting.push(number);
    }

    pub fn leave_string(&mut self) {
        self.unquoting.pop();
    }

    fn text(&self) -> u32 {
        self.unquoting.last().copied().unwrap_or(0)
    }
}

impl<'t> Restorer<'t> {
    /// The branch that fits the next value best. `None` if none can, or if two need second readings and disagree.
    #[inline]
    pub(super) fn choose(
        &mut self,
        cursor: &mut Cursor,
        rule: &'t Rule,
        kind: Kind,
        from: &Path,
    ) -> Read<Option<&'t Rule>> {
        let wire = self.wire;
        let Some(union) = &rule.union else {
            return Ok(Some(rule));
        };
        let lenient: Vec<Id>;
        let candidates = match kind {
            Kind::Array if !union.arrays.is_empty() => &union.arrays,
            Kind::Object if !union.objects.is_empty() => union.candidates(cursor, kind)?,
            _ => {
                // A box that the model has left out can hold anything.
                let boxes = union
                    .objects
                    .iter()
                    .filter(|branch| wire[**branch].hints().encoding == Some(Encoding::Boxed));
                lenient = union
                    .scalars
                    .iter()
                    .chain(boxes)
                    .copied()
                    .filter(|branch| wire[*branch].types != Types::NULL)
                    .collect();
                &lenient
            }
        };
        let winner = match *candidates {
            [] => None,
            [only] => Some(only),
            // The reply is refused whatever follows, and its error has no room for more.
            _ if !self.trials.is_trying()
                && self.cost.misfits > 10 * MAX_VIOLATIONS
                && kind == Kind::Object
                && union.clues.tag.is_some() =>
            {
                None
            }
            _ => self.try_each(cursor, union.id, candidates, from)?,
        };
        Ok(winner.map(|winner| &wire[winner]))
    }

    /// Restores the value under each candidate, and takes it all back. Only the winner's number is kept.
    fn try_each(
        &mut self,
        cursor: &mut Cursor,
        union: Id,
        candidates: &[Id],
        from: &Path,
    ) -> Read<Option<Id>> {
        let (start, written, cost_before) = (cursor.mark(), self.tape.length(), self.cost);
        let key = (self.trials.text(), start.position as u32, union as u32);
        self.trials.held += 1;
        if let Some(winner) = self.trials.winners.get(&key) {
            return Ok(winner.map(|winner| winner as Id));
        }
        self.trials.open += 1;
        let (held, mut best, mut best_reading) =
            (self.trials.held, None::<(Cost, Option<Id>)>, String::new());
        for &branch in candidates {
            self.cost = Cost::default();
            self.value(cursor, &self.wire[branch], from)?;
            let (cost, is_slipped) = (self.cost, self.cost.misfits == 0 && self.cost.slips > 0);
            let reading = if is_slipped {
                self.tape.since(written).source()?.into_owned()
            } else {
                String::new()
            };
            match &mut best {
                Some((least, winner)) if cost == *least && reading != best_reading => {
                    *winner = None
                }
                Some((least, _)) if cost >= *least => {}
                _ => (best, best_reading) = (Some((cost, Some(branch))), reading),
            }
            cursor.seek(start);
            self.tape.truncate(written);
            if cost == Cost::default() {
                break;
            }
        }
        self.trials.open -= 1;
        self.cost = cost_before;
        let winner = best.and_then(|(_, winner)| winner);
        // Only a union with others inside it is worth remembering.
        if self.trials.held > held && key.0 != SCALAR_TEXT {
            self.trials
                .winners
                .insert(key, winner.map(|winner| winner as u32));
        }
        Ok(winner)
    }
}
