//! Finds the JSON in a Markdown code fence.

use std::ops::Range;

const FENCE: &str = "```";

/// Where the text of the only fenced block stands, or else all of the text.
pub(super) fn content(text: &str) -> Range<usize> {
    split(text).map_or(0..text.len(), |(before, json)| {
        before.len()..before.len() + json.len()
    })
}

fn split(text: &str) -> Option<(&str, &str)> {
    let is_prose = |text: &str| !text.contains(['{', '[']) && !text.trim_start().starts_with('"');
    let (prose, fenced) = text
        .split_once(FENCE)
        .filter(|(prose, _)| is_prose(prose))?;
    let fenced = fenced.trim_start_matches('`').trim_start_matches(' ');
    let language = ["jsonc", "json5", "json"].into_iter().find(|name| {
        fenced
            .get(..name.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(name))
    });
    let body = &fenced[language.map_or(0, str::len)..];
    let before = &text[..text.len() - body.len()];
    // The last fence, since a string in the JSON may hold one too.
    match body.rsplit_once(FENCE) {
        Some((json, after))
            if is_prose(after)
                && !after.contains('"')
                && (json.ends_with('\n') || ends_value(json)) =>
        {
            Some((before, json.trim_end_matches('`').trim_end()))
        }
        // With no closing fence the reply was cut short, and `12` may be the start of `123`.
        _ if body.trim_start().starts_with(['{', '[', '"']) => Some((before, body.trim_end())),
        _ => Some((prose, "")).filter(|_| !body.contains(FENCE)),
    }
}

fn ends_value(json: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(json.trim_end_matches('`')).is_ok()
}
