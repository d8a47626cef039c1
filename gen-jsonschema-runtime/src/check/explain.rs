//! Words for a value that a node refuses. In a union, they are about the branch that was meant.

use super::rules::{Bound, Fault};
use super::{Checker, Count, Id, Judge, Object, Types};
use crate::error::{ErrorKind, Violation};
use crate::json::{Json, Member};
use crate::pointer::Path;
use crate::wording;
use serde_json::Value;

impl Checker {
    /// The branches of a union that could accept `json`, going by its type and its tag.
    pub(super) fn candidates(&self, json: &Json, union: Id) -> Vec<Id> {
        let tag = self
            .tag_of(union)
            .and_then(|tag| Some((tag, json.get(tag)?.scalar()?)));
        let fits = |branch: &Id| {
            self.nodes[*branch].types.has(json.types())
                && tag.is_none_or(|(tag, value)| {
                    self.property_node(*branch, tag)
                        .is_none_or(|node| self.accepts_scalar(&self.nodes[node], value))
                })
        };
        self.alternatives(union).filter(fits).collect()
    }

    pub fn tag_of(&self, union: Id) -> Option<&str> {
        self.nodes[union].selector.as_ref()?.tag.as_deref()
    }

    pub fn property_node(&self, branch: Id, name: &str) -> Option<Id> {
        Some(self.object_of(branch)?.property(name)?.node)
    }

    fn object_of(&self, branch: Id) -> Option<&Object> {
        self.nodes[branch]
            .object
            .map(|object| &self.objects[object])
    }

    /// What node `id` accepts, in a few words.
    pub(super) fn wanted(&self, id: Id) -> String {
        let (mut types, mut literals) = (Types::NONE, Vec::new());
        for branch in self.alternatives(id).map(|branch| &self.nodes[branch]) {
            match &branch.literals {
                Some(listed) => literals.extend(&listed.values),
                None => types = types | branch.types,
            }
        }
        let mut wanted: Vec<String> = type_names(types).map(String::from).collect();
        if !literals.is_empty() || wanted.is_empty() {
            wanted.insert(0, wording::choices(&literals));
        }
        if types == Types::ALL {
            "any value".to_owned()
        } else {
            wanted.join(" or ")
        }
    }

    /// How much `members` look like an attempt at `branch`.
    fn likeness(&self, members: &[Member], branch: Id) -> (isize, usize) {
        let Some(object) = self.object_of(branch) else {
            return (0, 0);
        };
        let (mut likeness, mut fitting) = (-(object.required as isize), 0);
        for (key, member) in members {
            let Some(property) = object.property(key) else {
                likeness -= 2 * isize::from(object.rest.is_none());
                continue;
            };
            likeness += 2 + isize::from(property.required);
            let node = &self.nodes[property.node];
            let has_type = node.types.has(member.types());
            let fits = member
                .scalar()
                .map_or(has_type, |scalar| self.accepts_scalar(node, scalar));
            fitting += usize::from(has_type) + usize::from(fits);
            if !fits
                && node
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

impl Judge<'_> {
    /// Records why node `id` refuses `json`: a union with no branch for it, a wrong type, or a scalar's own fault.
    pub(super) fn explain(&mut self, json: &Json, id: Id, path: &Path) {
        let checker = self.checker;
        let node = &checker.nodes[id];
        if let Some(literals) = checker.literals(id)
            && json.scalar().is_some_and(|scalar| {
                !literals
                    .iter()
                    .any(|value| super::Scalar::of(value) == Some(scalar))
            })
        {
            return self.violations.push(wording::not_among(
                path.to_string(),
                json.shown(),
                json.as_str(),
                &literals,
            ));
        }
        if !node.types.has(json.types()) {
            return self.violations.push(Violation::new(
                path.to_string(),
                ErrorKind::Type,
                checker.wanted(id),
                json.shown(),
            ));
        }
        if node.branches.is_some() {
            return self.explain_union(json, id, path);
        }
        match json.scalar().and_then(|scalar| checker.fault(node, scalar)) {
            Some(Fault::Bound(bound)) => {
                self.violations.push(Violation::new(
                    path.to_string(),
                    ErrorKind::Range,
                    bound_name(bound),
                    json.shown(),
                ));
            }
            Some(Fault::Length(length)) => {
                self.violations.push(wrong_length(
                    path.to_string(),
                    node.length,
                    length,
                    "character",
                ));
            }
            _ => {}
        }
        if let (Some(rule), Some(engine), Some(text)) =
            (node.text_rule, &checker.text_engine, json.as_str())
        {
            engine.explain(rule, &text.into(), &path.to_string(), &mut self.violations);
        }
    }

    fn explain_union(&mut self, json: &Json, union: Id, path: &Path) {
        let checker = self.checker;
        let mut candidates = checker.candidates(json, union);
        let meant = match json {
            Json::Object(members) => {
                let violation = self.wrong_tag(json, union, &candidates, path);
                if let Some(violation) =
                    violation.or_else(|| self.wrong_variant(members, &candidates, path))
                {
                    return self.violations.push(violation);
                }
                if let Some(tag) = checker.tag_of(union).filter(|tag| json.get(tag).is_some())
                    && candidates
                        .iter()
                        .any(|branch| checker.property_node(*branch, tag).is_some())
                {
                    candidates.retain(|branch| checker.property_node(*branch, tag).is_some());
                }
                candidates
                    .into_iter()
                    .rev()
                    .max_by_key(|branch| checker.likeness(members, *branch))
            }
            Json::Array(items) => candidates.into_iter().rev().max_by_key(|branch| {
                let Some(array) = checker.nodes[*branch]
                    .array
                    .map(|array| &checker.arrays[array])
                else {
                    return 0;
                };
                let fitting = items
                    .iter()
                    .zip(0..)
                    .filter(|(item, at)| checker.nodes[array.item(*at)].types.has(item.types()));
                fitting.count() + usize::from(array.count.admits(items.len()))
            }),
            _ => {
                let listed: Vec<&Value> = candidates
                    .iter()
                    .filter_map(|branch| checker.literals(*branch))
                    .flatten()
                    .collect();
                let open = candidates
                    .into_iter()
                    .find(|branch| checker.nodes[*branch].literals.is_none());
                if open.is_none() {
                    return self.violations.push(wording::not_among(
                        path.to_string(),
                        json.shown(),
                        json.as_str(),
                        &listed,
                    ));
                }
                open
            }
        };
        if let Some(meant) = meant {
            self.check(json, meant, Some(path));
        }
    }

    /// The tag is absent or names no branch, and no untagged branch looks meant.
    fn wrong_tag(
        &self,
        json: &Json,
        union: Id,
        candidates: &[Id],
        path: &Path,
    ) -> Option<Violation> {
        let checker = self.checker;
        let tag = checker.tag_of(union)?;
        let Json::Object(members) = json else {
            return None;
        };
        let given = json.get(tag);
        let could_be_meant = |branch: &Id| match checker
            .object_of(*branch)
            .and_then(|object| object.property(tag))
        {
            Some(property) => given.map_or(!property.required, |given| given.scalar().is_some()),
            None => checker.likeness(members, *branch).0 > 0,
        };
        if candidates.iter().any(could_be_meant) {
            return None;
        }
        let mut allowed: Vec<&Value> = Vec::new();
        for node in checker
            .alternatives(union)
            .filter_map(|branch| checker.property_node(branch, tag))
        {
            allowed.extend(checker.literals(node)?);
        }
        allowed.dedup();
        Some(match given {
            Some(given) => wording::not_among(
                Path::Key(path, tag).to_string(),
                given.shown(),
                given.as_str(),
                &allowed,
            ),
            None => {
                wording::missing_property(path.to_string(), tag, Some(wording::choices(&allowed)))
            }
        })
    }

    /// No branch knows any of the keys, as when an externally tagged variant is misspelt.
    fn wrong_variant(
        &self,
        members: &[Member],
        candidates: &[Id],
        path: &Path,
    ) -> Option<Violation> {
        let objects: Vec<&Object> = candidates
            .iter()
            .map(|branch| self.checker.object_of(*branch))
            .collect::<Option<_>>()?;
        let knows = |object: &&Object| {
            object.rest.is_some()
                || members
                    .iter()
                    .any(|(key, _)| object.property(key).is_some())
        };
        if objects.len() < 2 || objects.iter().any(knows) {
            return None;
        }
        let mut names: Vec<&str> = objects
            .iter()
            .flat_map(|object| &object.properties)
            .map(|known| &*known.name)
            .collect();
        names.dedup();
        Some(match members.first() {
            Some((key, _)) => {
                wording::unknown_property(Path::Key(path, key).to_string(), key, &names)
            }
            None => {
                let expected = format!(
                    "a property out of {}",
                    wording::listed(names.into_iter().map(wording::quoted))
                );
                Violation::new(
                    path.to_string(),
                    ErrorKind::MissingProperty,
                    expected,
                    "an empty object",
                )
            }
        })
    }
}

pub(crate) fn type_names(types: Types) -> impl Iterator<Item = &'static str> {
    let numbers = if types.has(Types::FRACTION) {
        "a number"
    } else {
        "an integer"
    };
    let names = [
        (Types::STRING, "a string"),
        (Types::NUMBER, numbers),
        (Types::BOOLEAN, "a boolean"),
        (Types::ARRAY, "an array"),
        (Types::OBJECT, "an object"),
        (Types::NULL, "null"),
    ];
    names
        .into_iter()
        .filter(move |(named, _)| types.has(*named))
        .map(|(_, name)| name)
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

pub(super) fn wrong_length(path: String, allowed: Count, length: usize, noun: &str) -> Violation {
    let expected = match allowed {
        Count { min, max } if min == max => format!("exactly {}", wording::count(min, noun)),
        Count { min, .. } if length < min => format!("at least {}", wording::count(min, noun)),
        Count { max, .. } => format!("at most {}", wording::count(max, noun)),
    };
    Violation::new(path, ErrorKind::Length, expected, length.to_string())
}
