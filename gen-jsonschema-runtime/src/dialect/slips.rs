//! Second readings of a scalar that the schema refuses as it stands. Each must be the only one possible.

use super::encoding::literals::meanings;
use crate::json::{Cursor, Head, Number, Types};
use crate::validate::{Format, Rule, Tables};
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

/// The string that was meant by an integer, or by a timestamp with a space for its `T` or no colon in its offset.
pub(super) fn respelt(rule: &Rule, head: &Head, wire: &Tables) -> Option<String> {
    let mut text = match head {
        Head::Number(Number::Int(int)) if rule.types.has(Types::STRING) => int.to_string(),
        Head::String(text)
            if matches!(rule.format, Some(Format::DateTime))
                && text.is_ascii()
                && text.len() > 19 =>
        {
            text.replacen(' ', "T", usize::from(text.as_bytes()[10] == b' '))
        }
        _ => return None,
    };
    if head.as_str().is_some() && matches!(text.as_bytes()[text.len() - 5], b'+' | b'-') {
        text.insert(text.len() - 2, ':');
    }
    wire.broken(rule, &Head::String(text.as_str().into()))
        .is_none()
        .then_some(text)
}

/// Whether `head` is the string `"null"`, where no such string is wanted.
pub(super) fn spells_null(rule: &Rule, head: &Head, wire: &Tables) -> bool {
    let may_be_meant = |branch: &Rule| {
        wire.broken(branch, head).is_none() || loose_literal(branch, head).is_some()
    };
    head.as_str() == Some("null") && !wire.scalar_branches(rule).any(may_be_meant)
}
