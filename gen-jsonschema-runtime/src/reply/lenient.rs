//! Second readings of a scalar that the schema refuses as it stands. Each must be the only one possible.

use crate::check::{Node, Types};
use crate::json::Json;
use crate::notes;
use serde::Deserialize;
use serde_json::Value;

/// What a value stands for among the members of `node`'s `enum`, and whether it was spelt exactly so.
pub(super) fn literal(node: &Node, json: &Json) -> Option<(Json<'static>, bool)> {
    let literals = node.literals.as_ref()?;
    let meanings = node
        .note(notes::MEANINGS)
        .and_then(Value::as_array)
        .unwrap_or(&literals.values);
    let meaning = |position: usize| {
        Json::deserialize(meanings.get(position)?)
            .ok()
            .map(Json::into_owned)
    };
    if let Some(position) = literals.position(json.scalar()?) {
        return Some((meaning(position)?, true));
    }
    let loose = match json {
        Json::String(text) => {
            let alias = node
                .note(notes::ALIASES)
                .and_then(|aliases| aliases.get(&**text)?.as_str());
            let lower = text.to_lowercase();
            let is_alike = |value: &Value| {
                value
                    .as_str()
                    .is_some_and(|value| value.to_lowercase() == lower)
            };
            let mut alike = literals
                .values
                .iter()
                .zip(0..)
                .filter(|(value, _)| is_alike(value))
                .map(|(_, position)| position);
            let only_alike = alike.next().filter(|_| alike.next().is_none());
            alias
                .and_then(|name| literals.strings.get(name).copied())
                .or(only_alike)
        }
        _ => None,
    };
    let as_meant =
        || (0..meanings.len()).find(|position| meaning(*position).as_ref() == Some(json));
    Some((meaning(loose.or_else(as_meant)?)?, false))
}

/// The number, boolean, array or object that a string spells, where `types` has room for it but not for a string.
pub(super) fn unquoted(text: &str, types: Types, levels: usize) -> Option<Json<'_>> {
    if types.has(Types::STRING) {
        return None;
    }
    let json = match text.trim() {
        word if word.eq_ignore_ascii_case("true") => Json::Bool(true),
        word if word.eq_ignore_ascii_case("false") => Json::Bool(false),
        text => Json::parse_within(text, levels).ok()?,
    };
    (json != Json::Null && types.has(json.types())).then_some(json)
}
