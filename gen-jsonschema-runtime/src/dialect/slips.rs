//! Second readings of a scalar that the schema refuses as it stands. Each must be the only one possible.

use super::encoding::literals::meanings;
use crate::json::{Cursor, Head, Types};
use crate::validate::Rule;
use serde_json::Value;

/// The member of `rule`'s `enum` that a value stands for, though it is not spelt as it was sent.
pub(super) fn loose_literal<'t>(rule: &'t Rule, head: &Head) -> Option<&'t Value> {
    let (literals, meanings) = (rule.literals.as_ref()?, meanings(rule));
    if let Some(as_meant) = meanings
        .iter()
        .find(|meaning| head.is_scalar() && Head::of(meaning) == *head)
    {
        return Some(as_meant);
    }
    let text = head.as_str()?;
    match rule.hints().aliases.get(text) {
        Some(name) => meanings.iter().find(|meaning| *meaning == name),
        None => meanings.get(literals.loose_position(text)?),
    }
}

/// The text of the number, boolean, array or object that a string spells, if `types` has room for that.
pub(super) fn unquoted<'a>(text: &'a str, types: Types, at: &Cursor) -> Option<&'a str> {
    let text = match text.trim() {
        word if word.eq_ignore_ascii_case("true") => "true",
        word if word.eq_ignore_ascii_case("false") => "false",
        text => text,
    };
    let head = at.nested(text).head().ok()?;
    let fits = types.without(Types::NULL | Types::STRING).has(head.types());
    (fits && at.nested(text).check_syntax().is_ok()).then_some(text)
}
