//! Turns a reply back into the original schema's terms, guided by the schema that was sent.
//!
//! It refuses next to nothing. What it cannot place it leaves as it is, for the original schema to judge.

use super::lenient;
use crate::check::{Checker, Id, Node, Object, Types};
use crate::dialect::BOX_KEY;
use crate::error::{Error, ErrorKind, Violation};
use crate::json::{Json, Member};
use crate::pointer::{self, Path};
use crate::{input, notes, wording};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// How many strings within strings are read as JSON. Each may be tried once for each branch of a union.
const MAX_UNQUOTING: usize = 3;

pub(super) fn mend<'a>(wire: &Checker, reply: &'a Json<'a>) -> Result<Json<'a>, Error> {
    let (json, log) = Mender::run(wire, reply, false);
    if log.refusals.is_empty() {
        Ok(json)
    } else {
        Err(Error::new(log.refusals))
    }
}

/// Gives each violation in the mended `reply` its path in the JSON that the model wrote.
pub(super) fn retrace(wire: &Checker, reply: &Json, error: Error) -> Error {
    let moves: HashMap<String, String> =
        Mender::run(wire, reply, true).1.moves.into_iter().collect();
    error.map_paths(|path| {
        let moved = pointer::ancestors(path)
            .find_map(|at| Some(format!("{}{}", moves.get(at)?, &path[at.len()..])));
        moved.unwrap_or_else(|| path.to_owned())
    })
}

/// A value's place in the reply, and in the result.
#[derive(Clone, Copy)]
struct At<'p> {
    from: &'p Path<'p>,
    to: &'p Path<'p>,
    depth: usize,
}

impl<'p> At<'p> {
    fn down(self, from: &'p Path<'p>, to: &'p Path<'p>) -> Self {
        At {
            from,
            to,
            depth: self.depth + 1,
        }
    }
}

#[derive(Default)]
struct Log {
    /// Places that the sent schema refuses, then places that needed a second reading. Fewer is a better fit.
    cost: (usize, usize),
    /// For each value that was moved: its pointer after mending, and its pointer in the reply.
    moves: Vec<(String, String)>,
    /// Mistakes in an encoding, which the original schema would not notice.
    refusals: Vec<Violation>,
}

struct Mender<'c> {
    wire: &'c Checker,
    /// The branch chosen for a value, by its address and the union. It keeps nested unions from exponential time.
    choices: HashMap<(usize, Id), Option<Id>>,
    unquoted: usize,
    logs_moves: bool,
    log: Log,
}

impl<'c> Mender<'c> {
    fn run<'a>(wire: &'c Checker, reply: &'a Json<'a>, logs_moves: bool) -> (Json<'a>, Log) {
        let mut mender = Mender {
            wire,
            choices: HashMap::new(),
            unquoted: 0,
            logs_moves,
            log: Log::default(),
        };
        (
            mender.value(
                reply,
                wire.root,
                At {
                    from: &Path::Root,
                    to: &Path::Root,
                    depth: 0,
                },
            ),
            mender.log,
        )
    }

    fn value<'a>(&mut self, json: &'a Json<'a>, id: Id, at: At) -> Json<'a> {
        let wire = self.wire;
        let node = &wire.nodes[id];
        if let Json::String(text) = json
            && self.unquoted < MAX_UNQUOTING
            && let Some(inner) =
                lenient::unquoted(text, node.types, input::MAX_DEPTH.saturating_sub(at.depth))
        {
            self.log.cost.1 += 1;
            let outer = std::mem::take(&mut self.choices);
            self.unquoted += 1;
            let mended = self.value(&inner, id, at).into_owned();
            self.unquoted -= 1;
            self.choices = outer;
            return mended;
        }
        if node.branches.is_some() {
            return match self.choose(json, id, at) {
                Some(branch) => self.value(json, branch, at),
                None => self.misfit(json),
            };
        }
        let encoding = node.note(notes::ENCODING).and_then(Value::as_str);
        match (
            json,
            encoding,
            node.array,
            node.object.map(|object| &wire.objects[object]),
        ) {
            (_, Some(notes::AS_BOXED), _, Some(object)) => self.unbox(json, object, at),
            (Json::String(text), Some(notes::AS_TEXT), ..) => self.text(text, at),
            (Json::Array(entries), Some(notes::AS_ENTRIES), Some(array), _) => {
                Json::Object(self.entries(entries, wire.arrays[array].rest, at))
            }
            (Json::Object(_), Some(notes::AS_NUMBERED), _, Some(object)) => {
                self.numbered(json, node, object, at)
            }
            (Json::Object(members), _, _, Some(object)) => self.object(members, node, object, at),
            (Json::Array(items), _, Some(array), _) => {
                let array = &wire.arrays[array];
                self.log.cost.0 += usize::from(!array.count.admits(items.len()));
                let mend = |(index, item)| {
                    self.value(
                        item,
                        array.item(index),
                        at.down(&Path::Index(at.from, index), &Path::Index(at.to, index)),
                    )
                };
                Json::Array(items.iter().enumerate().map(mend).collect())
            }
            _ => self.scalar(json, node),
        }
    }

    fn scalar<'a>(&mut self, json: &'a Json<'a>, node: &Node) -> Json<'a> {
        let is_accepted = json
            .scalar()
            .is_some_and(|scalar| self.wire.fault(node, scalar).is_none());
        if is_accepted && node.note(notes::MEANINGS).is_none() {
            return json.borrowed();
        }
        let Some((meaning, is_exact)) = lenient::literal(node, json) else {
            return self.misfit(json);
        };
        self.log.cost.1 += usize::from(!is_exact);
        meaning
    }

    fn misfit<'a>(&mut self, json: &'a Json<'a>) -> Json<'a> {
        self.log.cost.0 += 1;
        json.borrowed()
    }

    fn refuse(&mut self, path: &Path, kind: ErrorKind, expected: &str, found: String) {
        self.log.cost.0 += 1;
        if self.log.refusals.len() <= crate::error::MAX_VIOLATIONS {
            self.log
                .refusals
                .push(Violation::new(path.to_string(), kind, expected, found));
        }
    }

    fn moved<'a>(&mut self, json: &'a Json<'a>, id: Id, at: At) -> Json<'a> {
        if self.logs_moves {
            self.log
                .moves
                .push((at.to.to_string(), at.from.to_string()));
        }
        self.value(json, id, at)
    }

    /// The branch that fits best. None, if two need second readings and disagree on the result.
    fn choose(&mut self, json: &Json, union: Id, at: At) -> Option<Id> {
        let wire = self.wire;
        let mut candidates: Vec<Id> = wire
            .alternatives(union)
            .filter(|branch| wire.nodes[*branch].types.has(json.types()))
            .collect();
        if candidates.is_empty()
            || json.as_str().is_some()
                && candidates
                    .iter()
                    .all(|branch| wire.nodes[*branch].literals.is_some())
        {
            candidates = wire
                .alternatives(union)
                .filter(|branch| wire.nodes[*branch].types != Types::NULL)
                .collect();
        }
        if let Some((tag, given)) = wire
            .tag_of(union)
            .and_then(|tag| Some((tag, json.get(tag)?)))
        {
            let is_named = |branch: &Id| {
                let nodes = wire
                    .property_node(*branch, tag)
                    .into_iter()
                    .flat_map(|node| wire.alternatives(node));
                nodes
                    .into_iter()
                    .any(|node| lenient::literal(&wire.nodes[node], given).is_some())
            };
            if candidates.iter().any(is_named) {
                candidates.retain(|branch| {
                    is_named(branch) || wire.property_node(*branch, tag).is_none()
                });
            }
        }
        if candidates.len() < 2 {
            return candidates.pop();
        }
        let key = (std::ptr::from_ref(json).addr(), union);
        if let Some(choice) = self.choices.get(&key) {
            return *choice;
        }
        let outer = std::mem::take(&mut self.log);
        let mut best: Option<((usize, usize), Json, Option<Id>)> = None;
        for branch in candidates {
            let result = self.value(json, branch, at);
            let cost = std::mem::take(&mut self.log).cost;
            match &mut best {
                Some((least, other, choice))
                    if cost == *least && cost.0 == 0 && result != *other =>
                {
                    *choice = None
                }
                Some((least, ..)) if cost >= *least => {}
                _ => best = Some((cost, result, Some(branch))),
            }
            if cost == (0, 0) {
                break;
            }
        }
        self.log = outer;
        let choice = best.and_then(|(.., choice)| choice);
        self.choices.insert(key, choice);
        choice
    }

    fn unbox<'a>(&mut self, json: &'a Json<'a>, object: &Object, at: At) -> Json<'a> {
        let inner = object
            .property(BOX_KEY)
            .map_or(crate::check::ANY, |property| property.node);
        let wire = self.wire;
        let mut objects = wire
            .alternatives(inner)
            .filter_map(|branch| Some(&wire.objects[wire.nodes[branch].object?]));
        let is_own_key =
            objects.any(|object| object.rest.is_some() || object.property(BOX_KEY).is_some());
        match (json, json.get(BOX_KEY)) {
            (Json::Object(members), Some(value)) if members.len() == 1 || !is_own_key => {
                for (key, _) in members
                    .iter()
                    .filter(|(_, member)| !std::ptr::eq(member, value))
                {
                    let kind = if key == BOX_KEY {
                        ErrorKind::DuplicateKey
                    } else {
                        ErrorKind::UnknownProperty
                    };
                    self.refuse(
                        &Path::Key(at.from, key),
                        kind,
                        r#""value" alone"#,
                        wording::quoted(key),
                    );
                }
                self.moved(value, inner, at.down(&Path::Key(at.from, BOX_KEY), at.to))
            }
            _ if at.depth > input::MAX_DEPTH => self.misfit(json),
            _ => {
                self.log.cost.1 += 1;
                self.value(json, inner, at.down(at.from, at.to))
            }
        }
    }

    fn text<'a>(&mut self, text: &'a str, at: At) -> Json<'a> {
        match Json::parse_within(text, input::MAX_DEPTH.saturating_sub(at.depth)) {
            Ok(json) => return json,
            Err(error) if text.trim_start().starts_with(['{', '[', '"']) => {
                self.refuse(
                    at.from,
                    error.kind(),
                    "a string that holds complete JSON",
                    error.to_string(),
                );
            }
            // Not an attempt at JSON, so it is the string itself.
            Err(_) => self.log.cost.1 += 1,
        }
        Json::String(text.into())
    }

    fn entries<'a>(&mut self, entries: &'a [Json<'a>], entry_node: Id, at: At) -> Vec<Member<'a>> {
        let (mut members, mut keys) = (
            Vec::with_capacity(entries.len()),
            HashSet::with_capacity(entries.len()),
        );
        for (index, entry) in entries.iter().enumerate() {
            let place = Path::Index(at.from, index);
            let wire = self.wire;
            let kind = self
                .choose(entry, entry_node, at.down(&place, at.to))
                .unwrap_or(entry_node);
            let (Some(key @ (Json::String(_) | Json::Number(_))), Some(value), 2) = (
                entry.get("key"),
                entry.get(BOX_KEY),
                size_of(entry, &wire.nodes[kind]),
            ) else {
                let expected = r#"an object with exactly a string "key" and a "value""#;
                self.refuse(&place, ErrorKind::Type, expected, entry.shown());
                continue;
            };
            let part = |name| wire.property_node(kind, name).unwrap_or(crate::check::ANY);
            let key = match self.value(key, part("key"), at) {
                Json::String(key) => key,
                number => number.to_text().into(),
            };
            if !keys.insert(key.clone()) {
                let found = format!("a duplicate of {}", wording::quoted(&key));
                self.refuse(
                    &Path::Key(&place, "key"),
                    ErrorKind::DuplicateKey,
                    "each key once",
                    found,
                );
            }
            let value = self.moved(
                value,
                part(BOX_KEY),
                at.down(&Path::Key(&place, BOX_KEY), &Path::Key(at.to, &key)),
            );
            members.push((key, value));
        }
        members
    }

    fn numbered<'a>(
        &mut self,
        json: &'a Json<'a>,
        node: &Node,
        object: &Object,
        at: At,
    ) -> Json<'a> {
        let wanted = || {
            object
                .properties
                .iter()
                .filter(|property| !is_noted(node, notes::ADDED, &property.name))
        };
        if size_of(json, node) != wanted().count()
            || wanted().any(|property| json.get(&property.name).is_none())
        {
            let names = wording::listed(
                object
                    .properties
                    .iter()
                    .map(|property| wording::quoted(&property.name)),
            );
            self.refuse(
                at.from,
                ErrorKind::Type,
                &format!("exactly the properties {names}"),
                "others".to_owned(),
            );
            return Json::Null;
        }
        let mut items = Vec::new();
        for property in wanted() {
            let from = Path::Key(at.from, &property.name);
            match (
                json.get(&property.name),
                self.wire.nodes[property.node].array,
            ) {
                (Some(Json::Array(rest)), Some(array))
                    if is_noted(node, notes::SPREAD, &property.name) =>
                {
                    for (index, item) in rest.iter().enumerate() {
                        let places = (Path::Index(&from, index), Path::Index(at.to, items.len()));
                        items.push(self.moved(
                            item,
                            self.wire.arrays[array].rest,
                            at.down(&places.0, &places.1),
                        ));
                    }
                }
                (item, _) => {
                    let to = Path::Index(at.to, items.len());
                    items.extend(
                        item.map(|item| self.moved(item, property.node, at.down(&from, &to))),
                    );
                }
            }
        }
        Json::Array(items)
    }

    fn object<'a>(
        &mut self,
        members: &'a [Member<'a>],
        node: &'c Node,
        object: &'c Object,
        at: At,
    ) -> Json<'a> {
        let wire = self.wire;
        let mut mended = Vec::with_capacity(members.len());
        let mut present = vec![false; object.properties.len()];
        for (key, member) in members {
            let from = Path::Key(at.from, key);
            let Some(position) = self.position(key, node, object) else {
                let to = Path::Key(at.to, key);
                let value = match object.rest {
                    Some(rest) => self.value(member, rest, at.down(&from, &to)),
                    None => self.misfit(member),
                };
                mended.push((Cow::Borrowed(&**key), value));
                continue;
            };
            if std::mem::replace(&mut present[position], true) {
                self.refuse(
                    &from,
                    ErrorKind::DuplicateKey,
                    "each key once",
                    format!("a duplicate of {:?}", object.properties[position].name),
                );
            }
            let property = &object.properties[position];
            let (sent, target) = (&*property.name, &wire.nodes[property.node]);
            if *member == Json::Null && !property.required && !target.types.has(Types::NULL) {
                self.log.cost.1 += 1;
            } else if *member == Json::Null && is_noted(node, notes::NULL_IS_ABSENT, sent) {
            } else if is_noted(node, notes::ADDED, sent) {
                self.value(member, property.node, at);
            } else if let (Json::Array(entries), Some(array), true) =
                (member, target.array, is_noted(node, notes::SPREAD, sent))
            {
                mended.extend(self.entries(
                    entries,
                    wire.arrays[array].rest,
                    at.down(&from, at.to),
                ));
            } else {
                let meant = node
                    .note(notes::RENAMED)
                    .and_then(|renamed| renamed.get(sent)?.as_str())
                    .unwrap_or(sent);
                let to = Path::Key(at.to, meant);
                mended.push(if meant == key {
                    (
                        Cow::Borrowed(&**key),
                        self.value(member, property.node, at.down(&from, &to)),
                    )
                } else {
                    (
                        meant.to_owned().into(),
                        self.moved(member, property.node, at.down(&from, &to)),
                    )
                });
            }
        }
        for (property, _) in object
            .properties
            .iter()
            .zip(present)
            .filter(|(_, present)| !present)
        {
            let is_ours = [notes::NULL_IS_ABSENT, notes::ADDED, notes::SPREAD]
                .iter()
                .any(|note| is_noted(node, note, &property.name));
            if is_noted(node, notes::ABSENT_IS_NULL, &property.name) {
                mended.push((property.name.to_string().into(), Json::Null));
            } else if property.required
                && (is_ours || wire.nodes[property.node].types.has(Types::NULL))
            {
                self.log.cost.1 += 1;
            } else {
                self.log.cost.0 += usize::from(property.required);
            }
        }
        Json::Object(mended)
    }

    /// The property that `key` names: by the name that was sent, the original one, or a serde alias.
    fn position(&mut self, key: &str, node: &Node, object: &Object) -> Option<usize> {
        if let Some(position) = object.position(key) {
            return Some(position);
        }
        let meant = node
            .note(notes::ALIASES)
            .and_then(|aliases| aliases.get(key)?.as_str())
            .unwrap_or(key);
        let mut renamed = node
            .note(notes::RENAMED)
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let sent = renamed
            .find(|(_, original)| *original == meant)
            .map_or(meant, |(sent, _)| sent);
        let position = object.position(sent)?;
        self.log.cost.1 += 1;
        Some(position)
    }
}

/// How many members an object has, besides those that only satisfy the provider.
fn size_of(json: &Json, node: &Node) -> usize {
    let Json::Object(members) = json else {
        return 0;
    };
    members
        .iter()
        .filter(|(key, _)| !is_noted(node, notes::ADDED, key))
        .count()
}

fn is_noted(node: &Node, note: &str, key: &str) -> bool {
    node.note(note)
        .and_then(Value::as_array)
        .is_some_and(|keys| keys.iter().any(|noted| noted == key))
}
