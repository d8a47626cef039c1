//! Guards an untagged `Other(Value)`, whose schema accepts anything.
//!
//! serde offers the JSON to the earlier variants first, and they take more than their schemas do. Given
//! `{"path": "a", "body": "b"}`, an earlier `Read { path }` would win and drop `body`, so that JSON is refused.

use super::{ANY, Judge, Rule};
use crate::json::{Head, Kind, Number, Read, Types};

/// How many values one question may look at for each byte that the first look took. Past that, a loss is assumed.
const MAX_EFFORT: usize = 256;

/// What serde's code for a type does with some JSON. The order is that in which a part decides for the whole.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Reading {
    Whole,
    Lossy,
    Fails,
}

impl<'t> Judge<'_, 't> {
    /// The branch before the catch-all that would take the container at the cursor and lose a part of it.
    pub(super) fn losing_branch(&mut self, union: &'t Rule) -> Read<Option<&'t Rule>> {
        let start = self.cursor.mark();
        let mut effort = self.cursor.count_values()? * MAX_EFFORT + 10_000;
        for branch in self
            .tables
            .branches(union)
            .take_while(|branch| !branch.hints().is_catch_all)
        {
            self.cursor.seek(start);
            match self.reading(branch, &mut effort)? {
                Reading::Fails => {}
                Reading::Whole => break,
                Reading::Lossy => return Ok(Some(branch)),
            }
        }
        Ok(None)
    }

    /// The cursor ends after the value.
    fn reading(&mut self, rule: &'t Rule, effort: &mut usize) -> Read<Reading> {
        let (tables, kind) = (self.tables, self.cursor.peek()?);
        let (start, hints) = (self.cursor.mark(), rule.hints());
        *effort = effort.saturating_sub(1);
        if *effort == 0 || rule.foreign.is_some() || std::ptr::eq(rule, &tables[ANY]) {
            return self.cursor.skip().map(|()| {
                if *effort == 0 {
                    Reading::Lossy
                } else {
                    Reading::Whole
                }
            });
        }
        if rule.union.is_some() {
            for branch in tables.branches(rule) {
                self.cursor.seek(start);
                match self.reading(branch, effort)? {
                    Reading::Fails => {}
                    reading => return Ok(reading),
                }
            }
            return Ok(Reading::Fails);
        }
        let (mut reading, mut count) = (Reading::Whole, 0);
        match kind {
            Kind::Object if rule.types.has(Types::OBJECT) => {
                let needed = |property: &&super::Property| {
                    property.is_required && !property.member.is_unread
                };
                let mut missing = rule.object.properties.iter().filter(needed).count();
                while let Some(key) = self.cursor.key(count == 0)? {
                    count += 1;
                    let property = rule
                        .object
                        .property(hints.aliases.get(&*key).map_or(&*key, String::as_str));
                    missing = missing.saturating_sub(
                        property.iter().filter(|property| needed(property)).count(),
                    );
                    reading = reading.max(
                        match property.map(|property| property.rule).or(rule.object.rest) {
                            Some(member) => self.reading(&tables[member], effort)?,
                            None => self.cursor.skip().map(|()| {
                                if hints.denies_unknown {
                                    Reading::Fails
                                } else {
                                    Reading::Lossy
                                }
                            })?,
                        },
                    );
                }
                Ok(if missing > 0 { Reading::Fails } else { reading })
            }
            // A derived struct also reads its fields from an array, which is then no array any more.
            Kind::Array if hints.reads_arrays => {
                let properties = &rule.object.properties;
                while self.cursor.item(count == 0)? {
                    reading = reading.max(match properties.get(count) {
                        Some(property) => self.reading(&tables[property.rule], effort)?,
                        None => self.cursor.skip().map(|()| Reading::Fails)?,
                    });
                    count += 1;
                }
                let is_short = properties
                    .iter()
                    .skip(count)
                    .any(|property| property.is_required);
                Ok(if is_short {
                    Reading::Fails
                } else {
                    reading.max(Reading::Lossy)
                })
            }
            Kind::Array if rule.types.has(Types::ARRAY) => {
                while self.cursor.item(count == 0)? {
                    reading = reading.max(self.reading(&tables[rule.array.item(count)], effort)?);
                    count += 1;
                }
                let is_fixed = !rule.array.prefix.is_empty()
                    || rule.array.count.0.start() == rule.array.count.0.end();
                if is_fixed && !rule.array.count.admits(count) {
                    return Ok(Reading::Fails);
                }
                let has_repeats = reading == Reading::Whole
                    && !self.quietly(|judge| judge.has_distinct_items(&rule.array, start))?;
                Ok(if has_repeats { Reading::Lossy } else { reading })
            }
            _ => Ok(match (self.cursor.glance()?, &rule.literals) {
                (Head::Number(Number::Int(int)), _)
                    if hints
                        .tag_index
                        .is_some_and(|index| i128::from(index) == int) =>
                {
                    Reading::Lossy
                }
                (head, _) if !rule.types.has(head.types()) => Reading::Fails,
                (head, Some(literals))
                    if literals.position(&head).is_none()
                        && !head
                            .as_str()
                            .is_some_and(|text| hints.aliases.contains_key(text)) =>
                {
                    Reading::Fails
                }
                _ => Reading::Whole,
            }),
        }
    }
}
