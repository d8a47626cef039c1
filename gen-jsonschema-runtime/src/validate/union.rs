//! Narrows a union down to the branches that can accept a container, by looking ahead at its keys.
//!
//! For `#[serde(tag = "type")] enum Event { Moved { to: String }, Deleted }`, both the value of `type` and the key
//! `to` leave one branch, whichever comes first.

use super::names::{Names, is_plain};
use super::{Id, Property, Purpose, Rule, Tables, folded};
use crate::json::{Cursor, Kind, Read};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

/// Each open branch is a candidate for every key, so with many of them clues would be large and of little use.
const MAX_OPEN_BRANCHES: usize = 16;

#[derive(Default)]
pub(crate) struct Union {
    pub id: Id,
    /// The alternatives of `anyOf`, flattened. A `$ref` is a union of one.
    pub branches: Vec<Id>,
    /// The branches that take some scalar, arrays and objects.
    pub scalars: Vec<Id>,
    pub arrays: Vec<Id>,
    pub objects: Vec<Id>,
    pub clues: Clues,
    pub has_catch_all: bool,
}

#[derive(Default)]
pub(crate) struct Clues {
    by_key: Names<Clue>,
    /// The key whose value tells the most branches apart.
    pub tag: Option<Box<str>>,
    is_tag_plain: bool,
}

/// What one key tells. Each list of branches is in the union's order.
struct Clue {
    /// The branches that allow the key.
    with_key: Vec<Id>,
    tag: Option<Tag>,
}

/// For a key under which every branch that declares it lists the strings that it allows.
struct Tag {
    by_value: Names<Vec<Id>>,
    /// In a sketch: the same by each value's folded spelling and its aliases.
    by_loose_value: Names<Vec<Id>>,
    /// The branches that allow any other value.
    otherwise: Vec<Id>,
}

impl Union {
    pub fn new(branches: Vec<Id>) -> Self {
        Union {
            branches,
            ..Union::default()
        }
    }

    /// No other branch can accept the container at the cursor, which stays where it is.
    #[inline]
    pub fn candidates(&self, cursor: &mut Cursor, kind: Kind) -> Read<&[Id]> {
        let mut candidates = if kind == Kind::Array {
            &self.arrays
        } else {
            &self.objects
        };
        if kind == Kind::Array || self.clues.by_key.is_empty() {
            return Ok(candidates);
        }
        let (start, mut is_first) = (cursor.mark(), true);
        let tag = self
            .clues
            .tag
            .as_deref()
            .filter(|_| self.clues.is_tag_plain);
        let mut seen = tag
            .and_then(|tag| cursor.expected_key(true, tag))
            .map(Cow::Borrowed);
        while let Some(key) = seen
            .take()
            .map_or_else(|| cursor.key(is_first), |tag| Ok(Some(tag)))?
        {
            is_first = false;
            let clue = self.clues.by_key.get(&key);
            let narrowed = match clue {
                Some(Clue { tag: Some(tag), .. }) if cursor.peek()? == Kind::String => {
                    tag.branches(cursor.string()?.as_str())
                }
                Some(Clue { with_key, .. }) if with_key.len() == 1 => with_key,
                _ => {
                    cursor.skip()?;
                    clue.map_or(candidates, |clue| &clue.with_key)
                }
            };
            if narrowed.len() < candidates.len() {
                candidates = narrowed;
            }
            if candidates.len() <= 1 {
                break;
            }
        }
        cursor.seek(start);
        Ok(candidates)
    }
}

impl Tag {
    #[inline]
    fn branches(&self, value: &str) -> &Vec<Id> {
        let loose = || self.by_loose_value.get(&folded(value)?);
        self.by_value
            .get(value)
            .or_else(loose)
            .unwrap_or(&self.otherwise)
    }
}

impl Tables {
    pub(super) fn clues(&self, rule: &Rule, purpose: Purpose) -> Clues {
        let objects = rule.union.as_ref().map_or(&[][..], |union| &union.objects);
        let is_open = |branch: &Id| self[*branch].object.rest.is_some();
        let open: Vec<Id> = objects.iter().copied().filter(is_open).collect();
        if objects.len() < 2 {
            return Clues::default();
        }
        let mut owners: BTreeMap<&str, Vec<(Id, &Property)>> = BTreeMap::new();
        for &branch in objects {
            let (object, aliases) = (&self[branch].object, &self[branch].hints().aliases);
            let aliased = aliases
                .iter()
                .filter(|_| purpose == Purpose::Sketch)
                .filter_map(|(alias, name)| Some((&**alias, object.property(name)?)));
            for (key, property) in object
                .properties
                .iter()
                .map(|property| (&*property.name, property))
                .chain(aliased)
            {
                owners.entry(key).or_default().push((branch, property));
            }
        }
        let rank: HashMap<Id, usize> = objects.iter().copied().zip(0..).collect();
        let (mut clues, mut best_tag) = (Vec::new(), None);
        for (key, owners) in owners {
            let others: Vec<Id> = open
                .iter()
                .copied()
                .filter(|branch| self[*branch].object.property(key).is_none())
                .take(MAX_OPEN_BRANCHES + 1)
                .collect();
            if others.len() > MAX_OPEN_BRANCHES {
                continue;
            }
            let with_others = |mut branches: Vec<Id>| {
                branches.extend(&others);
                branches.sort_unstable_by_key(|branch| rank[branch]);
                branches.dedup();
                branches
            };
            let names = |by_value: BTreeMap<String, Vec<Id>>| {
                Names::new(
                    by_value
                        .into_iter()
                        .map(|(value, branches)| (value, with_others(branches))),
                )
            };
            let mut tag = None;
            if let Some([exact, loose]) = self.tag_values(&owners, purpose) {
                let told_apart = exact
                    .values()
                    .filter(|branches| branches.len() < owners.len())
                    .count();
                if told_apart > 0 {
                    best_tag = best_tag.max(Some((owners.len(), told_apart, key)));
                    tag = Some(Tag {
                        by_value: names(exact),
                        by_loose_value: names(loose),
                        otherwise: others.clone(),
                    });
                }
            }
            let with_key = with_others(owners.iter().map(|(branch, _)| *branch).collect());
            if tag.is_some() || with_key.len() < objects.len() {
                clues.push((key, Clue { with_key, tag }));
            }
        }
        // The tag is looked up most.
        let tag = best_tag.map(|(_, _, key)| key);
        if let Some(at) = clues.iter().position(|(key, _)| Some(*key) == tag) {
            clues[..=at].rotate_right(1);
        }
        Clues {
            by_key: Names::new(clues),
            tag: tag.map(Box::from),
            is_tag_plain: tag.is_some_and(is_plain),
        }
    }

    /// The owners of a key by each string that they allow for it, exactly and loosely, if all list their strings.
    fn tag_values(
        &self,
        owners: &[(Id, &Property)],
        purpose: Purpose,
    ) -> Option<[BTreeMap<String, Vec<Id>>; 2]> {
        let [mut exact, mut loose]: [BTreeMap<String, Vec<Id>>; 2] = Default::default();
        for &(branch, property) in owners {
            let rule = &self[property.rule];
            let values: Vec<&str> = self
                .literals(rule)?
                .into_iter()
                .map(|value| value.as_str())
                .collect::<Option<_>>()?;
            for value in &values {
                exact.entry((*value).to_owned()).or_default().push(branch);
            }
            if purpose == Purpose::Sketch {
                let aliases = self
                    .branches(rule)
                    .flat_map(|branch| branch.hints().aliases.keys().map(String::as_str));
                for spelling in values.into_iter().chain(aliases).filter_map(folded) {
                    loose.entry(spelling).or_default().push(branch);
                }
            }
        }
        Some([exact, loose])
    }
}
