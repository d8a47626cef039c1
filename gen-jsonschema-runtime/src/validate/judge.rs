//! The verdict on a value, in one pass that rewinds only for a union, with every violation if asked.

use super::distinct::Hashes;
use super::members::{Entry, Members};
use super::rules::{Array, Foreign};
use super::union::Union;
use super::{ANY, Id, Object, Rule, Tables, explain};
use crate::error::{Error, ErrorKind, Violation};
use crate::json::{Cursor, Fault, Findings, Head, Kind, Number, Read, Types};
use std::collections::BTreeMap;

/// boon wants a tree, which takes up to 40 times the memory of its text.
const MAX_FOREIGN_VALUES: usize = 1_000_000;

pub(crate) struct Judge<'a, 't> {
    pub cursor: Cursor<'a>,
    pub(super) tables: &'t Tables,
    pub(super) hashes: Hashes,
    found: Findings,
    /// Go on past a violation, and record each. Otherwise the first ends a check, and leaves the cursor anywhere.
    is_reporting: bool,
    contests: Contests,
}

/// The outcomes of trying several branches on one container. Without them, nested unions would take exponential time.
#[derive(Default)]
struct Contests {
    /// By the container's position and the union. Only contests that held others are kept.
    winners: BTreeMap<(u32, u32), Option<u32>>,
    /// How many there have been, and how many are going on.
    held: usize,
    open: usize,
    /// No winner is of use from this position on.
    end: usize,
}

impl<'a, 't> Judge<'a, 't> {
    #[inline]
    pub fn new(tables: &'t Tables, cursor: Cursor<'a>) -> Self {
        Judge {
            cursor,
            tables,
            hashes: Hashes::default(),
            found: Findings::default(),
            is_reporting: false,
            contests: Contests::default(),
        }
    }

    /// All that is wrong with the rest of the JSON by `rule`. A syntax error outranks everything, wherever it stands.
    #[inline]
    pub fn findings(&mut self, rule: &'t Rule) -> Result<Findings, Error> {
        self.is_reporting = true;
        let start = self.cursor.mark();
        let verdict = self
            .check(rule)
            .and_then(|is_accepted| self.cursor.finish().map(|()| is_accepted));
        // The verdict must not depend on whether words were found for it.
        if !verdict.map_err(|fault| self.cursor.error(*fault))? && self.found.is_empty() {
            self.report(start.position, || {
                Violation::new(
                    ErrorKind::Constraint,
                    "JSON that fits the schema",
                    "other JSON",
                )
            });
        }
        Ok(std::mem::take(&mut self.found))
    }

    pub(super) fn wants_words(&self) -> bool {
        self.is_reporting && !self.found.is_full()
    }

    pub(super) fn report(&mut self, position: usize, violation: impl FnOnce() -> Violation) {
        if self.is_reporting {
            self.found.add(position, violation);
        }
    }

    /// Whether `rule` accepts the next value.
    #[inline(always)]
    pub(super) fn check(&mut self, rule: &'t Rule) -> Read<bool> {
        let kind = self.cursor.peek()?;
        match kind {
            Kind::String if rule.free.has(Types::STRING) => {
                self.cursor.skip_string().map(|()| true)
            }
            Kind::Number if rule.free.has(Types::FRACTION) => self.cursor.digits().map(|_| true),
            Kind::Number if rule.free_integers.is_some() => {
                let start = self.cursor.mark();
                match self.cursor.number()? {
                    Number::Int(int) if rule.is_free_integer(int) => Ok(true),
                    _ => {
                        self.cursor.seek(start);
                        self.scalar(rule, kind)
                    }
                }
            }
            Kind::Bool if rule.free.has(Types::BOOLEAN) => self.cursor.bool().map(|_| true),
            Kind::Array | Kind::Object => match rule.for_kind(kind) {
                Some(id) if kind == Kind::Array => self.array(&self.tables[id].array),
                Some(id) => self.object(&self.tables[id].object),
                None => self.container(rule, kind),
            },
            _ => self.scalar(rule, kind),
        }
    }

    fn scalar(&mut self, rule: &'t Rule, kind: Kind) -> Read<bool> {
        let start = self.cursor.mark();
        let is_accepted = match self.cursor.fleeting_head(kind)? {
            Head::Null if rule.free.has(Types::NULL) => true,
            scalar => self.tables.accepts_scalar(rule, &scalar),
        };
        if !is_accepted && self.wants_words() {
            self.explain(rule, start)?;
        }
        Ok(is_accepted)
    }

    fn array(&mut self, array: &'t Array) -> Read<bool> {
        let (start, mut count, mut is_accepted) = (self.cursor.mark(), 0, true);
        while self.cursor.item(count == 0)? {
            if !self.check(&self.tables[array.item(count)])? {
                if !self.is_reporting {
                    return Ok(false);
                }
                is_accepted = false;
            }
            count += 1;
        }
        if !array.count.admits(count) {
            is_accepted = false;
            self.report(start.position, || {
                explain::wrong_length(&array.count, count, "item")
            });
        }
        if (array.is_unique || array.has_pairs) && (is_accepted || self.wants_words()) {
            is_accepted &= self.has_distinct_items(array, start)?;
        }
        Ok(is_accepted)
    }

    fn object(&mut self, object: &'t Object) -> Read<bool> {
        let (tables, start, mut is_first) = (self.tables, self.cursor.mark(), true);
        let mut members = Members::new(object, &self.hashes);
        let (mut has_good_keys, mut has_good_values) = (true, true);
        while let Some((key, position)) = members.next_key(&mut self.cursor, is_first)? {
            is_first = false;
            let rule = match members.enter(&key, position, tables, &mut self.hashes) {
                Entry::Declared(property) => &tables[property.rule],
                Entry::Other(rule) => rule,
                Entry::Refused => {
                    has_good_keys = false;
                    &tables[ANY]
                }
            };
            if has_good_keys || self.is_reporting {
                has_good_values &= self.check(rule)?;
            }
            if !(has_good_keys && has_good_values || self.is_reporting) {
                members.finish(&mut self.hashes);
                return Ok(false);
            }
        }
        if !members.finish(&mut self.hashes) || !has_good_keys {
            has_good_keys =
                (has_good_keys || self.wants_words()) && self.review_keys(object, start)?;
        }
        Ok(has_good_keys && has_good_values)
    }

    /// A container that `rule` has no one set of demands for.
    fn container(&mut self, rule: &'t Rule, kind: Kind) -> Read<bool> {
        let start = self.cursor.mark();
        let is_accepted = self.accepting(rule, kind)?.is_some();
        if !is_accepted && self.wants_words() {
            self.explain(rule, start)?;
        } else if !is_accepted && self.is_reporting {
            self.cursor.seek(start);
            self.cursor.skip()?;
        }
        Ok(is_accepted)
    }

    /// [`check`](Self::check), with no words.
    pub(super) fn accepts(&mut self, rule: &'t Rule) -> Read<bool> {
        self.quietly(|judge| judge.check(rule))
    }

    #[inline]
    pub(super) fn quietly(&mut self, check: impl FnOnce(&mut Self) -> Read<bool>) -> Read<bool> {
        let was_reporting = std::mem::replace(&mut self.is_reporting, false);
        let verdict = check(self);
        self.is_reporting = was_reporting;
        verdict
    }

    /// The first branch of a union that accepts the container at the cursor, or a foreign rule itself if it does.
    fn accepting(&mut self, rule: &'t Rule, kind: Kind) -> Read<Option<&'t Rule>> {
        let Some(union) = &rule.union else {
            return Ok(match rule.foreign {
                Some(foreign) if self.ask_engine(foreign, false)?.is_ok() => Some(rule),
                _ => None,
            });
        };
        let start = self.cursor.mark();
        let winner = match *union.candidates(&mut self.cursor, kind)? {
            [] => None,
            [only] => self.accepts(&self.tables[only])?.then_some(only),
            ref candidates => self.contest(union, candidates)?,
        };
        let winner = winner.map(|winner| &self.tables[winner]);
        if union.has_catch_all && winner.is_some_and(|winner| winner.hints().is_catch_all) {
            let end = self.cursor.mark();
            self.cursor.seek(start);
            if self.losing_branch(rule)?.is_some() {
                return Ok(None);
            }
            self.cursor.seek(end);
        }
        Ok(winner)
    }

    fn contest(&mut self, union: &Union, candidates: &[Id]) -> Read<Option<Id>> {
        let start = self.cursor.mark();
        if self.contests.open == 0 && start.position >= self.contests.end {
            self.contests.winners.clear();
        }
        self.contests.held += 1;
        let (key, held) = ((start.position as u32, union.id as u32), self.contests.held);
        if let Some(&winner) = self.contests.winners.get(&key) {
            return self
                .cursor
                .skip()
                .map(|()| winner.map(|winner| winner as Id));
        }
        self.contests.open += 1;
        let mut winner = None;
        for &branch in candidates {
            self.cursor.seek(start);
            if self.accepts(&self.tables[branch])? {
                winner = Some(branch);
                break;
            }
        }
        self.contests.open -= 1;
        if self.contests.held > held {
            self.contests
                .winners
                .insert(key, winner.map(|winner| winner as u32));
            let end = if winner.is_some() {
                self.cursor.position()
            } else {
                usize::MAX
            };
            self.contests.end = self.contests.end.max(end);
        }
        Ok(winner)
    }

    /// The rule whose own demands decide about the container at the cursor, which stays where it is. `None` if it is
    /// sure to be refused.
    pub(super) fn deciding(&mut self, rule: &'t Rule, kind: Kind) -> Read<Option<&'t Rule>> {
        let tables = self.tables;
        if let Some(id) = rule.for_kind(kind) {
            return Ok(Some(&tables[id]));
        }
        let start = self.cursor.mark();
        let accepting = self.accepting(rule, kind)?;
        self.cursor.seek(start);
        let Some(Foreign { sketch, .. }) = accepting.and_then(|rule| rule.foreign) else {
            return Ok(accepting);
        };
        // boon has accepted the value, so if our rough rule for it would refuse it, that rule is not used.
        let fits = self.accepts(&tables[sketch])?;
        self.cursor.seek(start);
        self.deciding(&tables[if fits { sketch } else { ANY }], kind)
    }

    /// [`deciding`](Self::deciding), for a caller that only wants to know what the container is meant to be.
    pub(super) fn guide(&mut self, rule: &'t Rule, kind: Kind) -> Read<&'t Rule> {
        Ok(self.deciding(rule, kind)?.unwrap_or(&self.tables[ANY]))
    }

    pub(super) fn ask_engine(
        &mut self,
        foreign: Foreign,
        wants_words: bool,
    ) -> Read<Result<(), Vec<Violation>>> {
        let start = self.cursor.mark();
        let count = self.cursor.count_values()?;
        if count > MAX_FOREIGN_VALUES {
            let expected = "at most a million values under a keyword that boon checks";
            return Err(Fault::other(Violation::new(
                ErrorKind::TooLarge,
                expected,
                count.to_string(),
            )));
        }
        // A tree cannot hold a repeated key, so those are looked for first.
        self.cursor.seek(start);
        if !if wants_words {
            self.check(&self.tables[ANY])?
        } else {
            self.accepts(&self.tables[ANY])?
        } {
            return Ok(Err(Vec::new()));
        }
        self.cursor.seek(start);
        let value = self.cursor.value()?;
        Ok(self
            .tables
            .foreign_engine
            .as_ref()
            .map_or(Ok(()), |engine| {
                engine.judge(foreign.number, &value, wants_words)
            }))
    }
}
