//! Follows the JSON of a reply as it arrives.
//!
//! Plain objects, lists and free strings are entered, so that they grow. Any other value is waited for, and then goes
//! through the same restorer and the same judge as in a whole reply.

use super::extent::{self, Extent, Reached};
use super::judging::{Halt, branches, certain_branch, check_required, is_plain, judged, utf8};
use super::preamble::Preamble;
use super::snapshot::Snapshot;
use crate::dialect::Restorer;
use crate::dialect::encoding::{boxed, keys};
use crate::error::{Error, wording};
use crate::json::pointer::{Path, escape};
use crate::json::{Cursor, Head, Kind, MAX_DEPTH, Places, Types};
use crate::reply::Reader;
use crate::validate::{ANY, Id, Property};
use serde_json::{Map, Value};

/// After this many members that leave a union open, its end is waited for.
const MAX_CLUES: usize = 4;

#[derive(Default)]
pub(super) struct Follower {
    pub snapshot: Snapshot,
    preamble: Preamble,
    position: usize,
    state: State,
    frames: Vec<Frame>,
    /// The rule by which the next value was asked for, and the rules of the original schema that it may have to meet.
    rule: Id,
    originals: Vec<Id>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Preamble,
    /// Just inside a bracket, or after a comma.
    Child,
    Key(Extent),
    Colon,
    Value,
    /// Waiting for the end of a value, with the number of its members so far.
    Whole(Extent, usize),
    String,
    Comma,
    /// The JSON has ended, or has taken a turn that only the whole reply can make sense of.
    Done,
}

/// An array or object that has been entered.
struct Frame {
    kind: Kind,
    is_box: bool,
    rule: Id,
    /// The branches of the original schema that are still possible.
    originals: Vec<Id>,
    /// The current member: its key as it was sent, and its position among the rule's properties.
    key: String,
    property: Option<usize>,
    count: usize,
}

type Step = Result<State, Halt>;

impl Follower {
    #[inline]
    pub fn follow(&mut self, reader: &Reader, text: &[u8]) -> Result<(), Error> {
        loop {
            match self.step(reader, text) {
                Ok(state) => self.state = state,
                Err(Halt::Waiting) => return Ok(()),
                // Until one of the root's own keys has come, this may be a wrapper or a remark.
                Err(Halt::Violated(violations))
                    if !self.preamble.is_doubtful
                        && self
                            .frames
                            .first()
                            .is_some_and(|root| root.kind == Kind::Object) =>
                {
                    let path = self.path();
                    let located = violations.into_iter().map(|violation| {
                        let path = format!("{path}{}", violation.path());
                        violation.at(path)
                    });
                    return Err(Error::new(located.collect()));
                }
                Err(_) => self.state = State::Done,
            }
        }
    }

    #[inline]
    fn step(&mut self, reader: &Reader, text: &[u8]) -> Step {
        match &mut self.state {
            State::Done => Err(Halt::Waiting),
            State::Preamble if !self.preamble.pass(text, &mut self.position) => Err(Halt::Waiting),
            State::Preamble => {
                (self.rule, self.originals) = (reader.wire.root, vec![reader.original.root]);
                Ok(State::Value)
            }
            State::String => {
                let Value::String(string) = self.snapshot.innermost() else {
                    return Err(Halt::Lost);
                };
                if !extent::grow(string, text, &mut self.position).ok_or(Halt::Lost)? {
                    return Err(Halt::Waiting);
                }
                self.snapshot.close();
                Ok(State::Comma)
            }
            State::Key(extent) => match extent.advance(text, &mut self.position) {
                Reached::End => {
                    let mut cursor = Cursor::new(utf8(&text[extent.start..self.position])?);
                    self.key(reader, cursor.string().map_err(|_| Halt::Lost)?.as_str())
                }
                _ => Err(Halt::Waiting),
            },
            State::Whole(extent, members) => {
                match (extent.advance(text, &mut self.position), *extent) {
                    (Reached::Nothing, _) => Err(Halt::Waiting),
                    (Reached::End, extent) => {
                        self.whole(reader, utf8(&text[extent.start..self.position])?)
                    }
                    (Reached::Comma, extent) => {
                        let members = *members + 1;
                        let branch = (members <= MAX_CLUES).then(|| {
                            certain_branch(
                                reader,
                                self.rule,
                                &text[extent.start..self.position - 1],
                            )
                        });
                        let Some(Some(branch)) = branch else {
                            return Ok(State::Whole(extent, members));
                        };
                        (self.rule, self.position) = (branch, extent.start);
                        Ok(State::Value)
                    }
                }
            }
            _ => self.punctuation(reader, text),
        }
    }

    fn punctuation(&mut self, reader: &Reader, text: &[u8]) -> Step {
        let rest = text[self.position..].trim_ascii_start();
        self.position = text.len() - rest.len();
        let byte = *rest.first().ok_or(Halt::Waiting)?;
        let kind = self.frames.last().map(|frame| frame.kind);
        let next = match (self.state, kind, byte) {
            (State::Value, ..) => return self.value(reader, byte),
            (State::Child | State::Comma, Some(Kind::Object), b'}')
            | (State::Child | State::Comma, Some(Kind::Array), b']') => self.close(reader)?,
            (State::Child, Some(Kind::Object), b'"') => {
                return Ok(State::Key(Extent::starting_at(self.position)));
            }
            (State::Child, Some(Kind::Array), _) => return self.item(reader),
            (State::Comma, Some(_), b',') => State::Child,
            (State::Colon, _, b':') => State::Value,
            _ => return Err(Halt::Lost),
        };
        self.position += 1;
        Ok(next)
    }

    fn value(&mut self, reader: &Reader, first: u8) -> Step {
        let (wire, original) = (&reader.wire, &reader.original);
        let (rule, property) = (&wire[self.rule], self.property(reader));
        let whole = Ok(State::Whole(Extent::starting_at(self.position), 0));
        let (kind, empty) = match first {
            _ if property
                .is_some_and(|property| property.member.is_added || property.member.is_spread)
                || self.originals.is_empty() =>
            {
                return whole;
            }
            b'"' if rule.free.has(Types::STRING)
                && self
                    .originals
                    .iter()
                    .any(|id| original[*id].free.has(Types::STRING)) =>
            {
                (Kind::String, Value::from(""))
            }
            b'{' => (Kind::Object, Value::Object(Map::new())),
            b'[' => (Kind::Array, Value::Array(Vec::new())),
            _ => return whole,
        };
        let mut next = State::String;
        let mut frame = None;
        if kind != Kind::String {
            let is_box = self.frames.is_empty() && reader.is_boxed && self.rule == wire.root;
            if is_box && kind == Kind::Array {
                self.rule = boxed::content(rule).rule;
                return Ok(State::Value);
            }
            let Some(id) = rule
                .for_kind(kind)
                .or(is_box.then_some(self.rule))
                .filter(|id| is_box || is_plain(&wire[*id]))
            else {
                return whole;
            };
            let originals = if is_box {
                self.originals.clone()
            } else {
                branches(&reader.original, &self.originals, kind)
            };
            if originals.is_empty() {
                return whole;
            } else if self.frames.len() >= MAX_DEPTH {
                return Err(Halt::Lost);
            }
            frame = Some(Frame {
                kind,
                is_box,
                rule: id,
                originals,
                key: String::new(),
                property: None,
                count: 0,
            });
            next = State::Child;
        }
        if !frame.as_ref().is_some_and(|frame| frame.is_box) {
            self.snapshot.open(meant_key(&self.frames, reader), empty);
        }
        self.frames.extend(frame);
        self.position += 1;
        Ok(next)
    }

    fn item(&mut self, reader: &Reader) -> Step {
        let frame = self.frames.last_mut().ok_or(Halt::Lost)?;
        self.rule = reader.wire[frame.rule].array.item(frame.count);
        self.originals.clear();
        self.originals.extend(
            frame
                .originals
                .iter()
                .map(|id| reader.original[*id].array.item(frame.count)),
        );
        frame.count += 1;
        Ok(State::Value)
    }

    fn key(&mut self, reader: &Reader, key: &str) -> Step {
        let is_root = self.frames.len() == 1;
        let frame = self.frames.last_mut().ok_or(Halt::Lost)?;
        let (rule, is_first) = (&reader.wire[frame.rule], frame.count == 0);
        key.clone_into(&mut frame.key);
        frame.property = rule
            .object
            .position(key)
            .or_else(|| keys::aliased(rule, key));
        frame.count += 1;
        let property = frame
            .property
            .map(|position| &rule.object.properties[position]);
        self.originals.clear();
        match property.map(|property| property.rule).or(rule.object.rest) {
            Some(id) if frame.is_box && is_first => {
                (self.rule, self.originals) = (id, frame.originals.clone());
                return Ok(State::Colon);
            }
            _ if frame.is_box => return Err(Halt::Lost),
            Some(id) => self.rule = id,
            None if rule.hints().ignores_unknown => self.rule = ANY,
            None if is_root && is_first => return Err(Halt::Lost),
            // The entries of a map may have been sent as its members.
            None if frame
                .originals
                .iter()
                .any(|id| reader.original[*id].object.rest.is_some()) =>
            {
                return Err(Halt::Lost);
            }
            None => {
                let names: Vec<_> = rule
                    .object
                    .properties
                    .iter()
                    .map(|property| &*property.name)
                    .collect();
                return Err(Halt::Violated(vec![wording::unknown_property(key, &names)]));
            }
        }
        let meant = property.map_or(key, keys::meant);
        if self.snapshot.innermost().get(meant).is_some() {
            return Err(Halt::Violated(vec![wording::duplicate_key(key)]));
        }
        let objects = frame
            .originals
            .iter()
            .map(|id| &reader.original[*id].object);
        self.originals.extend(objects.filter_map(|object| {
            object
                .property(meant)
                .map(|property| property.rule)
                .or(object.rest)
        }));
        Ok(State::Colon)
    }

    /// Restores and judges a value that has arrived whole, and adds what it means.
    fn whole(&mut self, reader: &Reader, json: &str) -> Step {
        let (mut cursor, property) = (Cursor::new(json), self.property(reader));
        if self.originals.is_empty() && property.is_none() {
            return cursor
                .check_syntax()
                .map(|()| State::Comma)
                .map_err(|_| Halt::Lost);
        }
        // A property can mean no member, or several, so it is restored inside an object of its own.
        let mut restorer = Restorer::new(&reader.wire, Places::default());
        restorer.tape.push(&Head::Object);
        let outcome = match property {
            Some(property) => restorer.property(&mut cursor, property, &Path::Root),
            None => {
                restorer.tape.string(meant_key(&self.frames, reader));
                restorer.value(&mut cursor, &reader.wire[self.rule], &Path::Root)
            }
        };
        outcome
            .and_then(|()| cursor.finish())
            .map_err(|_| Halt::Lost)?;
        if !restorer.refusals.is_empty() {
            return Err(Halt::Violated(restorer.refusals));
        }
        restorer.tape.end();
        let is_spread = property.is_some_and(|property| property.member.is_spread);
        let (mut members, mut is_first) = (restorer.tape.cursor(), true);
        while let Some(key) = members
            .key(std::mem::take(&mut is_first))
            .map_err(|_| Halt::Lost)?
        {
            if is_spread
                && (restorer.cost.misfits > 0 || self.snapshot.innermost().get(&*key).is_some())
            {
                return Err(Halt::Lost);
            }
            // The rules at hand are not those of a flattened map's entries, which are judged with their object.
            let rules = if is_spread { &[] } else { &self.originals[..] };
            let value = judged(&reader.original, rules, &mut members)?;
            self.snapshot.add(&key, value);
        }
        Ok(if self.frames.is_empty() {
            State::Done
        } else {
            State::Comma
        })
    }

    fn close(&mut self, reader: &Reader) -> Step {
        let frame = self.frames.pop().ok_or(Halt::Lost)?;
        if frame.is_box {
            return Ok(State::Done);
        }
        let originals = frame.originals.iter().map(|id| &reader.original[*id]);
        if let Value::Object(members) = self.snapshot.innermost() {
            for property in reader.wire[frame.rule]
                .object
                .properties
                .iter()
                .filter(|property| property.member.absent_is_null)
            {
                members.entry(keys::meant(property)).or_insert(Value::Null);
            }
            check_required(originals, members)?;
        } else if !originals
            .clone()
            .any(|rule| rule.array.count.admits(frame.count))
        {
            return Err(Halt::Lost);
        }
        self.snapshot.close();
        Ok(if self.frames.is_empty() {
            State::Done
        } else {
            State::Comma
        })
    }

    /// The declared property whose value comes next.
    fn property<'t>(&self, reader: &'t Reader) -> Option<&'t Property> {
        let frame = self.frames.last().filter(|frame| !frame.is_box)?;
        Some(&reader.wire[frame.rule].object.properties[frame.property?])
    }

    /// The place that has been reached, in the JSON that the model wrote.
    fn path(&self) -> String {
        let step = |frame: &Frame| match frame.kind {
            Kind::Array => format!("/{}", frame.count.saturating_sub(1)),
            _ => format!("/{}", escape(&frame.key)),
        };
        self.frames.iter().map(step).collect()
    }
}

fn meant_key<'a>(frames: &'a [Frame], reader: &'a Reader) -> &'a str {
    frames.last().map_or("", |frame| match frame.property {
        Some(position) => keys::meant(&reader.wire[frame.rule].object.properties[position]),
        None => &frame.key,
    })
}
