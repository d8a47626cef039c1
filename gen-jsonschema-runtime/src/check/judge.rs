//! The authoritative verdict on a parsed document, with every violation if asked.

use super::{Array, Checker, Id, Object, Scalar, Types, explain};
use crate::error::{Error, ErrorKind, MAX_VIOLATIONS, Violation};
use crate::json::{Json, Member};
use crate::number::{self, Number};
use crate::pointer::Path;
use crate::{notes, wording};
use std::collections::{HashMap, HashSet};

pub(crate) struct Judge<'c> {
    pub(super) checker: &'c Checker,
    pub(super) violations: Vec<Violation>,
    /// The branch that accepts a container, by the container's address and the union. Without this, nested unions
    /// would take exponential time.
    choices: HashMap<(usize, Id), Option<Id>>,
}

impl<'c> Judge<'c> {
    pub fn new(checker: &'c Checker) -> Self {
        Judge {
            checker,
            violations: Vec::new(),
            choices: HashMap::new(),
        }
    }

    /// Whether node `id` accepts `json`. Given a path, this goes on past a violation and records each.
    #[inline]
    pub fn check(&mut self, json: &Json, id: Id, path: Option<&Path>) -> bool {
        json.scalar()
            .is_some_and(|scalar| self.checker.nodes[id].is_free(scalar))
            || self.check_rules(json, id, path)
    }

    fn check_rules(&mut self, json: &Json, id: Id, path: Option<&Path>) -> bool {
        let checker = self.checker;
        let node = &checker.nodes[id];
        let path = path.filter(|_| self.violations.len() <= MAX_VIOLATIONS);
        if let (Some(rule), Some(engine)) = (node.foreign, &checker.foreign_engine) {
            let value = json.to_value();
            let accepted = engine.accepts(rule, &value);
            if let (false, Some(path)) = (accepted, path) {
                engine.explain(rule, &value, &path.to_string(), &mut self.violations);
            }
            return accepted;
        }
        let accepted = match (json, &node.branches) {
            (_, Some(branches)) if branches.len() == 1 => {
                return self.check(json, branches[0], path);
            }
            (Json::Array(_) | Json::Object(_), Some(_)) => {
                self.accepting_branch(json, id).is_some()
            }
            (Json::Array(items), None) => match node.array {
                Some(array) => return self.check_array(items, &checker.arrays[array], path),
                None => false,
            },
            (Json::Object(members), None) => match node.object {
                Some(object) => return self.check_object(members, &checker.objects[object], path),
                None => false,
            },
            _ => json
                .scalar()
                .is_some_and(|scalar| checker.accepts_scalar(node, scalar)),
        };
        if let (false, Some(path)) = (accepted, path) {
            self.explain(json, id, path);
        }
        accepted
    }

    fn accepting_branch(&mut self, json: &Json, union: Id) -> Option<Id> {
        let checker = self.checker;
        let candidates = checker.candidates(json, union);
        if let [only] = candidates[..] {
            return self.check(json, only, None).then_some(only);
        }
        let key = (std::ptr::from_ref(json).addr(), union);
        if let Some(choice) = self.choices.get(&key) {
            return *choice;
        }
        let choice = candidates
            .into_iter()
            .find(|branch| self.check(json, *branch, None));
        self.choices.insert(key, choice);
        choice
    }

    /// Records a violation if there is a path, and tells whether to look for more.
    fn report(&mut self, path: Option<&Path>, violation: impl FnOnce(String) -> Violation) -> bool {
        let path = path.filter(|_| self.violations.len() <= MAX_VIOLATIONS);
        self.violations
            .extend(path.map(|path| violation(path.to_string())));
        path.is_some()
    }

    fn check_array(&mut self, items: &[Json], array: &Array, path: Option<&Path>) -> bool {
        let mut accepted = array.count.admits(items.len());
        if !accepted
            && !self.report(path, |path| {
                explain::wrong_length(path, array.count, items.len(), "item")
            })
        {
            return false;
        }
        let mut firsts = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            let path = path.map(|path| Path::Index(path, index));
            accepted &= self.check(item, array.item(index), path.as_ref());
            if array.unique {
                let first = *firsts.entry(item.canonical().to_text()).or_insert(index);
                if first != index {
                    accepted = false;
                    let found = format!("a repeat of item {first}");
                    self.report(path.as_ref(), |path| {
                        Violation::new(path, ErrorKind::DuplicateItem, "unique items", found)
                    });
                }
            }
            if !accepted && path.is_none() {
                break;
            }
        }
        accepted
    }

    fn check_object(&mut self, members: &[Member], object: &Object, path: Option<&Path>) -> bool {
        let mut accepted = true;
        let mut required = 0;
        let mut unknown = Vec::new();
        for (key, member) in members {
            let path = path.map(|path| Path::Key(path, key));
            if let Some(position) = object.position(key) {
                required += usize::from(object.properties[position].required);
                accepted &= self.check(member, object.properties[position].node, path.as_ref());
            } else if let Some(rest) = object.rest {
                if !self
                    .checker
                    .accepts_scalar(&self.checker.nodes[object.keys], Scalar::String(key))
                {
                    accepted =
                        self.check(&Json::String((**key).into()), object.keys, path.as_ref());
                }
                accepted &= self.check(member, rest, path.as_ref());
            } else {
                accepted = false;
                unknown.push(key);
            }
            if !accepted && path.is_none() {
                return false;
            }
        }
        // A repeated key could make up the count, but is refused in any case.
        if accepted && required == object.required {
            return true;
        }
        let mut absent: Vec<_> = object.properties.iter().map(Some).collect();
        members
            .iter()
            .filter_map(|(key, _)| object.position(key))
            .for_each(|position| absent[position] = None);
        let absent = || absent.iter().flatten();
        for key in unknown {
            self.report(path.map(|path| Path::Key(path, key)).as_ref(), |path| {
                wording::unknown_property(
                    path,
                    key,
                    &absent().map(|property| &*property.name).collect::<Vec<_>>(),
                )
            });
        }
        for property in absent().filter(|property| property.required) {
            accepted = false;
            let checker = self.checker;
            self.report(path, |path| {
                wording::missing_property(path, &property.name, Some(checker.wanted(property.node)))
            });
        }
        accepted
    }

    /// Rewrites `7.0` as `7` wherever the schema wants an integer, and refuses what serde would lose. `json` is valid.
    pub fn settle(&mut self, json: &mut Json, id: Id, path: &Path) -> Result<(), Error> {
        let checker = self.checker;
        let node = &checker.nodes[id];
        if let Some(branches) = &node.branches {
            // Where a branch takes it as it is, `7.0` goes where serde would put it.
            let takes_fractions = |branch: &&Id| checker.nodes[**branch].types.has(Types::FRACTION);
            if matches!(json, Json::Number(_))
                && branches
                    .iter()
                    .filter(takes_fractions)
                    .any(|branch| self.check(json, *branch, None))
            {
                return Ok(());
            }
            let branch = if let [only] = branches[..] {
                Some(only)
            } else {
                self.accepting_branch(json, id)
            };
            return branch.map_or(Ok(()), |branch| self.settle(json, branch, path));
        }
        let wants_integer = !node.types.has(Types::FRACTION);
        match json {
            Json::Number(number @ Number::Float(_)) if wants_integer => {
                *number = number.canonical()
            }
            Json::Huge(_, text) if wants_integer => {
                *text = number::whole_digits(text).unwrap_or(text.clone())
            }
            Json::Huge(float, _)
                if (*float as f32).is_infinite()
                    && node.note(notes::SINGLE_PRECISION).is_some() =>
            {
                let expected = "a number that fits in 32 bits (up to 3.4e38)";
                return Err(Violation::new(
                    path.to_string(),
                    ErrorKind::Decode,
                    expected,
                    json.shown(),
                )
                .into());
            }
            Json::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if let Some(array) = node.array {
                        self.settle(
                            item,
                            checker.arrays[array].item(index),
                            &Path::Index(path, index),
                        )?;
                    }
                }
                node.note(notes::PAIRS)
                    .map_or(Ok(()), |_| distinct_keys(items, path))?;
            }
            Json::Object(members) => {
                let Some(object) = node.object.map(|object| &checker.objects[object]) else {
                    return Ok(());
                };
                for (key, member) in members {
                    if let Some(id) = object
                        .property(key)
                        .map(|property| property.node)
                        .or(object.rest)
                    {
                        self.settle(member, id, &Path::Key(path, key))?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Containers under `uniqueItems` never take the fast path, so every list of pairs gets here.
fn distinct_keys(pairs: &[Json], path: &Path) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let mut keys = pairs
        .iter()
        .enumerate()
        .filter_map(|(index, pair)| Some((index, pair.as_array()?.first()?)));
    let Some((index, key)) = keys.find(|(_, key)| !seen.insert(key.canonical().to_text())) else {
        return Ok(());
    };
    let found = format!("a duplicate of {}", key.shown());
    Err(Violation::new(
        format!("{path}/{index}/0"),
        ErrorKind::Decode,
        "each key once",
        found,
    )
    .into())
}
