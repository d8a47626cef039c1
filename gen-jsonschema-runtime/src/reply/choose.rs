//! Decides which JSON in a reply is the answer. Where two readings give different values, there is none.

use super::find;
use super::reader::Reader;
use crate::dialect::encoding::boxed;
use crate::error::{Error, ErrorKind, Violation};
use crate::json::{Cursor, Kind};
use crate::validate::Rule;
use std::borrow::Cow;

/// What a model copies from the schema when it puts its answer under `properties`.
const SCHEMA_KEYS: [&str; 6] = [
    "$schema",
    "additionalProperties",
    "description",
    "required",
    "title",
    "type",
];

impl Reader {
    /// The JSON text of the answer in a reply that does not decode as it stands.
    pub(super) fn answer<'a>(&self, reply: &'a str) -> Result<Cow<'a, str>, Error> {
        let root = self.wire.root();
        let has_no_fields = root.object.properties.is_empty() && root.object.rest.is_none();
        if has_no_fields && matches!(reply.trim(), "" | "null") {
            return Ok("{}".into());
        }
        let candidates = find::candidates(reply)?;
        let (mut answer, mut aside) = (None::<(Cow<str>, String)>, None);
        for mut candidate in candidates {
            if has_no_fields && candidate.json == "null" {
                candidate.json = "{}".into();
            }
            let (json, identity) = match self.identity(&candidate.json) {
                Ok(identity) => (candidate.json, identity),
                Err(error) => match self.unwrapped(&candidate.json) {
                    Ok(Some((inner, identity))) => (inner.to_owned().into(), identity),
                    // It may be the final answer, and the one that fits only a draft.
                    Ok(None) if self.is_relevant(&candidate.json) => return Err(error),
                    other => {
                        aside.get_or_insert(other.err().unwrap_or(error));
                        continue;
                    }
                },
            };
            if answer.get_or_insert((json, identity.clone())).1 != identity {
                return Err(refusal(
                    "one JSON value",
                    "several",
                    "the reply holds different answers; send exactly one JSON value",
                ));
            }
        }
        answer
            .map(|(json, _)| json)
            .ok_or_else(|| aside.expect("there is a candidate"))
    }

    /// A text that two valid answers share only if they decode alike.
    fn identity(&self, json: &str) -> Result<String, Error> {
        let tape = self.restore_valid(&|| Cursor::new(json))?;
        let identity = self.original.identity(self.original.root(), tape.cursor());
        identity.map_err(|fault| fault.into_error(json))
    }

    /// The valid answer inside `{"output": …}`, `[…]` or `{"type": "object", "properties": …}`, and its identity.
    pub(super) fn unwrapped<'a>(&self, json: &'a str) -> Result<Option<(&'a str, String)>, Error> {
        let children = children(json);
        let has = |wanted: &str| children.iter().any(|(key, _)| key == wanted);
        let is_schema = has("properties") && has("type") && !self.is_own_key("properties");
        let mut content = children
            .iter()
            .filter(|(key, _)| !is_schema || !SCHEMA_KEYS.contains(&&**key) && key != "$defs");
        let (Some((key, inner)), None) = (content.next(), content.next()) else {
            return Ok(None);
        };
        let describes = |(_, value): &(Cow<str>, &str)| {
            self::children(value)
                .iter()
                .any(|(key, _)| matches!(&**key, "type" | "anyOf" | "$ref" | "enum"))
        };
        if is_schema && self::children(inner).iter().all(describes) {
            return Err(refusal(
                "values",
                "a schema",
                "the reply repeats the schema; send the values, not the schema",
            ));
        }
        // Without a required field, an object that merely lies inside something else could pass for the answer.
        if self.wire.root().object.required == 0 || self.is_own_key(key) || !inner.starts_with('{')
        {
            return Ok(None);
        }
        Ok(self.identity(inner).ok().map(|identity| (*inner, identity)))
    }

    /// Whether JSON that does not fit was meant as an answer, unlike `{}` or `[1]`.
    fn is_relevant(&self, json: &str) -> bool {
        let is_list = json.starts_with('[');
        children(json).iter().any(|(key, value)| {
            if is_list {
                value.starts_with('{')
            } else {
                self.is_own_key(key)
            }
        })
    }

    pub(super) fn is_own_key(&self, key: &str) -> bool {
        let has_key = |rule: &Rule| {
            let object = &rule.object;
            rule.for_objects.is_some()
                && (object.rest.is_some()
                    || object.property(key).is_some()
                    || rule.hints().aliases.contains_key(key))
        };
        let root = self.wire.root();
        has_key(root)
            || self.is_boxed
                && self
                    .wire
                    .branches(&self.wire[boxed::content(root).rule])
                    .any(has_key)
    }
}

/// The keys and the values of an object, or the items of an array, each with an empty key.
fn children(json: &str) -> Vec<(Cow<'_, str>, &str)> {
    let (mut cursor, mut children) = (Cursor::new(json), Vec::new());
    let mut add = |cursor: &mut Cursor, key| {
        cursor.peek()?;
        let start = cursor.position();
        cursor
            .skip()
            .map(|()| children.push((key, &json[start..cursor.position()])))
    };
    let outcome = match cursor.peek() {
        Ok(Kind::Object) => cursor.each_member(|cursor, key| add(cursor, key)),
        Ok(Kind::Array) => cursor.each_item(|cursor, _| add(cursor, "".into())),
        _ => Ok(()),
    };
    outcome.map_or(Vec::new(), |()| children)
}

fn refusal(expected: &str, found: &str, message: &str) -> Error {
    Violation::new(ErrorKind::Syntax, expected, found)
        .worded(message.to_owned())
        .into()
}
