//! Words for a value that a rule refuses. In a union, they are about the branch that was meant.

use super::rules::{Bound, Broken, Count};
use super::{ANY, Judge, Object, Rule, Tables};
use crate::error::{ErrorKind, MAX_VIOLATIONS, Violation, wording};
use crate::json::{Head, Mark, Read, Types};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::HashSet;

/// This much of a container shows which branch was meant. Every branch is held against it.
const MAX_GLANCES: usize = 200;

/// One member of an object, as far as it can be seen from outside.
struct Glance<'a> {
    key: Cow<'a, str>,
    value: Head<'a>,
    position: usize,
}

impl<'a, 't> Judge<'a, 't> {
    /// Records why `rule` refuses the value at `start`, and leaves the cursor after it.
    #[cold]
    pub(super) fn explain(&mut self, rule: &'t Rule, start: Mark) -> Read<()> {
        let tables = self.tables;
        self.cursor.seek(start);
        if let Some(foreign) = rule.foreign {
            for violation in self.ask_engine(foreign, true)?.err().unwrap_or_default() {
                self.report(start.position, || violation);
            }
            return Ok(());
        }
        let head = self.cursor.head()?;
        let violations = match tables.literals(rule) {
            Some(allowed)
                if head.is_scalar() && !allowed.iter().any(|value| Head::of(value) == head) =>
            {
                vec![not_among(&head, &allowed)]
            }
            _ if !rule.types.has(head.types()) => vec![Violation::new(
                ErrorKind::Type,
                tables.wanted(rule),
                head.shown(),
            )],
            _ if rule.union.is_some() => return self.explain_union(rule, &head, start),
            _ => tables.own_violations(rule, &head),
        };
        violations
            .into_iter()
            .for_each(|violation| self.report(start.position, || violation));
        self.check_again(&tables[ANY], start)
    }

    fn check_again(&mut self, rule: &'t Rule, start: Mark) -> Read<()> {
        self.cursor.seek(start);
        self.check(rule).map(drop)
    }

    fn explain_union(&mut self, union: &'t Rule, head: &Head, start: Mark) -> Read<()> {
        let tables = self.tables;
        let candidates: Vec<&Rule> = tables
            .branches(union)
            .filter(|branch| branch.types.has(head.types()))
            .collect();
        if union
            .union
            .as_ref()
            .is_some_and(|union| union.has_catch_all)
            && !head.is_scalar()
        {
            if let Some(branch) = self.losing_branch(union)? {
                return self.check_again(branch, start);
            }
            self.cursor.seek(start);
        }
        let meant = match head {
            Head::Object => {
                let members = self.glance_at_members(union)?;
                tables.meant_object(union, candidates, &members, start.position)
            }
            Head::Array => {
                let (mut items, mut count) = (Vec::new(), 0);
                self.cursor.each_item(|cursor, _| {
                    let types = cursor.glance()?.types();
                    items.extend((count < MAX_GLANCES).then_some(types));
                    count += 1;
                    Ok(())
                })?;
                let fitting = |branch: &&Rule| {
                    let typed = items.iter().zip(0..).filter(|(types, index)| {
                        tables[branch.array.item(*index)].types.has(**types)
                    });
                    typed.count() + usize::from(branch.array.count.admits(count))
                };
                Ok(candidates.into_iter().rev().max_by_key(fitting))
            }
            _ => match candidates.iter().find(|branch| branch.literals.is_none()) {
                Some(open) => Ok(Some(*open)),
                None => {
                    let allowed: Vec<&Value> = candidates
                        .iter()
                        .filter_map(|branch| tables.literals(branch))
                        .flatten()
                        .collect();
                    Err((start.position, not_among(head, &allowed)))
                }
            },
        };
        let meant = meant.unwrap_or_else(|(position, violation)| {
            self.report(position, || violation);
            None
        });
        self.check_again(meant.unwrap_or(&tables[ANY]), start)
    }

    fn glance_at_members(&mut self, union: &Rule) -> Read<Vec<Glance<'a>>> {
        let mut members = Vec::new();
        self.cursor.each_member(|cursor, key| {
            cursor.peek()?;
            let (position, value) = (cursor.position(), cursor.glance()?);
            if members.len() < MAX_GLANCES
                || members.len() == MAX_GLANCES && tag_of(union) == Some(&key)
            {
                members.push(Glance {
                    key,
                    value,
                    position,
                });
            }
            Ok(())
        })?;
        Ok(members)
    }

    /// Reads the keys of the object at `start` again, and tells exactly whether they are right.
    #[cold]
    pub(super) fn review_keys(&mut self, object: &'t Object, start: Mark) -> Read<bool> {
        let (tables, mut seen, mut unknown, mut is_right) =
            (self.tables, HashSet::new(), Vec::new(), true);
        self.cursor.seek(start);
        while let Some(key) = self.cursor.key(seen.is_empty())? {
            self.cursor.peek()?;
            let (position, is_declared) = (self.cursor.position(), object.position(&key).is_some());
            self.cursor.skip()?;
            let identity = match tables[object.keys].equality {
                None => key.clone(),
                equality => super::equality::canonical(&key, equality)
                    .into_owned()
                    .into(),
            };
            if seen.contains(&identity) {
                is_right = false;
                self.report(position - 1, || wording::duplicate_key(&key));
            } else if !is_declared && object.rest.is_none() {
                is_right = false;
                unknown.extend((unknown.len() <= MAX_VIOLATIONS).then(|| (position, key.clone())));
            } else if !is_declared
                && !tables.accepts_scalar(&tables[object.keys], &Head::String(key.clone()))
            {
                is_right = false;
                if self.wants_words() {
                    for violation in tables.violations_of_key(&tables[object.keys], &key) {
                        self.report(position - 1, || violation);
                    }
                }
            }
            seen.insert(identity);
        }
        let absent = || {
            object
                .properties
                .iter()
                .filter(|property| !seen.contains(&*property.name))
        };
        for (position, key) in unknown {
            self.report(position, || {
                wording::unknown_property(
                    &key,
                    &absent().map(|property| &*property.name).collect::<Vec<_>>(),
                )
            });
        }
        for property in absent().filter(|property| property.is_required) {
            is_right = false;
            self.report(start.position, || {
                wording::missing_property(
                    &property.name,
                    Some(tables.wanted(&tables[property.rule])),
                )
            });
        }
        Ok(is_right)
    }
}

fn tag_of(rule: &Rule) -> Option<&str> {
    rule.union.as_ref()?.clues.tag.as_deref()
}

fn not_among(head: &Head, allowed: &[&Value]) -> Violation {
    wording::not_among(head.shown(), head.as_str(), allowed)
}

impl Tables {
    /// What `rule` accepts, in a few words.
    pub fn wanted(&self, rule: &Rule) -> String {
        let (mut types, mut literals) = (Types::NONE, Vec::new());
        for branch in self.branches(rule).flat_map(|branch| {
            self.branches(
                branch
                    .foreign
                    .map_or(branch, |foreign| &self[foreign.sketch]),
            )
        }) {
            match &branch.literals {
                Some(listed) => literals.extend(&listed.values),
                None => types = types | branch.types,
            }
        }
        let mut wanted: Vec<String> = types.phrases().map(String::from).collect();
        if !literals.is_empty() || wanted.is_empty() {
            wanted.insert(0, wording::choices(&literals));
        }
        if types == Types::ALL {
            "any value".to_owned()
        } else {
            wanted.join(" or ")
        }
    }

    fn own_violations(&self, rule: &Rule, scalar: &Head) -> Vec<Violation> {
        match (self.broken(rule, scalar), &self.text_engine) {
            (Some(Broken::Bound(bound)), _) => vec![Violation::new(
                ErrorKind::Range,
                bound_name(bound),
                scalar.shown(),
            )],
            (Some(Broken::Length(length)), _) => {
                vec![wrong_length(&rule.length, length, "character")]
            }
            (Some(Broken::Format(format)), _) => vec![format.violation(scalar.shown())],
            (Some(Broken::Text(number)), Some(engine)) => engine
                .judge(number, &scalar.to_value(), true)
                .err()
                .unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    fn violations_of_key(&self, rule: &Rule, key: &str) -> Vec<Violation> {
        let text = Value::from(key).to_string();
        let findings = Judge::new(self, crate::json::Cursor::new(&text)).findings(rule);
        findings
            .map(crate::json::Findings::into_violations)
            .unwrap_or_default()
    }

    /// The branch that an object is an attempt at, or else what is wrong with it whichever was meant.
    fn meant_object<'t>(
        &'t self,
        union: &Rule,
        mut candidates: Vec<&'t Rule>,
        members: &[Glance],
        position: usize,
    ) -> Result<Option<&'t Rule>, (usize, Violation)> {
        if let Some(tag) = tag_of(union) {
            let given = members.iter().find(|member| member.key == tag);
            let is_named = |branch: &Rule| match (branch.object.property(tag), given) {
                (Some(property), Some(given)) => {
                    given.value.is_scalar()
                        && self.accepts_scalar(&self[property.rule], &given.value)
                }
                (Some(property), None) => !property.is_required,
                (None, _) => false,
            };
            let looks_meant = |branch: &Rule| {
                branch.object.property(tag).is_none() && self.likeness(members, branch).0 > 0
            };
            let (named, others): (Vec<&Rule>, Vec<&Rule>) =
                candidates.iter().partition(|branch| is_named(branch));
            if named.is_empty() && !others.iter().any(|branch| looks_meant(branch)) {
                let tags = others
                    .iter()
                    .filter_map(|branch| self.literals(&self[branch.object.property(tag)?.rule]));
                let mut allowed: Vec<&Value> = tags.flatten().collect();
                allowed.dedup();
                return Err(match given {
                    Some(given) => (given.position, not_among(&given.value, &allowed)),
                    None => (
                        position,
                        wording::missing_property(tag, Some(wording::choices(&allowed))),
                    ),
                });
            }
            if given.is_some() {
                candidates = if named.is_empty() {
                    others
                        .into_iter()
                        .filter(|branch| looks_meant(branch))
                        .collect()
                } else {
                    named
                };
            }
        }
        match wrong_variant(members, &candidates, position) {
            Some(finding) => Err(finding),
            None => Ok(candidates
                .into_iter()
                .rev()
                .max_by_key(|branch| self.likeness(members, branch))),
        }
    }

    /// How much `members` look like an attempt at `branch`: by their keys, and then by their values.
    fn likeness(&self, members: &[Glance], branch: &Rule) -> (isize, usize) {
        let object = &branch.object;
        let (mut likeness, mut fitting) = (-(object.required as isize), 0);
        for Glance { key, value, .. } in members {
            let Some(property) = object.property(key) else {
                likeness -= 2 * isize::from(object.rest.is_none());
                continue;
            };
            likeness += 2 + isize::from(property.is_required);
            let rule = &self[property.rule];
            let has_type = rule.types.has(value.types());
            let fits = if value.is_scalar() {
                self.accepts_scalar(rule, value)
            } else {
                has_type
            };
            fitting += usize::from(has_type) + usize::from(fits);
            if !fits
                && rule
                    .literals
                    .as_ref()
                    .is_some_and(|literals| literals.values.len() == 1)
            {
                likeness -= 4;
            }
        }
        (likeness, fitting)
    }
}

/// No branch knows any of the keys, as when an externally tagged variant is misspelt.
fn wrong_variant(
    members: &[Glance],
    candidates: &[&Rule],
    position: usize,
) -> Option<(usize, Violation)> {
    let objects = || candidates.iter().map(|branch| &branch.object);
    let knows = |object: &Object| {
        object.rest.is_some()
            || members
                .iter()
                .any(|member| object.property(&member.key).is_some())
    };
    if candidates.len() < 2 || objects().any(knows) {
        return None;
    }
    let mut names: Vec<&str> = objects()
        .flat_map(|object| &object.properties)
        .map(|known| &*known.name)
        .collect();
    names.dedup();
    Some(match members.first() {
        Some(first) => (
            first.position,
            wording::unknown_property(&first.key, &names),
        ),
        None => {
            let expected = format!(
                "a property out of {}",
                wording::listed(names.into_iter().map(wording::quoted))
            );
            (
                position,
                Violation::new(ErrorKind::MissingProperty, expected, "an empty object"),
            )
        }
    })
}

fn bound_name(bound: Bound) -> String {
    match bound {
        Bound::AtLeast(limit) => format!("at least {limit}"),
        Bound::AtMost(limit) => format!("at most {limit}"),
        Bound::Above(limit) => format!("more than {limit}"),
        Bound::Below(limit) => format!("less than {limit}"),
        Bound::MultipleOf(factor) => format!("a multiple of {factor}"),
    }
}

pub(super) fn wrong_length(allowed: &Count, length: usize, noun: &str) -> Violation {
    let expected = match (*allowed.0.start(), *allowed.0.end()) {
        (min, max) if min == max => format!("exactly {}", wording::count(min, noun)),
        (min, _) if length < min => format!("at least {}", wording::count(min, noun)),
        (_, max) => format!("at most {}", wording::count(max, noun)),
    };
    Violation::new(ErrorKind::Length, expected, length.to_string())
}
