//! Phrases that several violations share.

use super::{ErrorKind, Violation};
use serde_json::Value;
use std::borrow::Cow;

/// The first `limit` characters of `text`.
pub(crate) fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

pub(crate) fn quoted(text: &str) -> String {
    Value::from(cut(text, 60)).to_string()
}

/// A comma-separated list that stays short however many choices there are.
pub(crate) fn listed(choices: impl ExactSizeIterator<Item = String>) -> String {
    let hidden = choices.len().saturating_sub(20);
    let list = choices.take(20).collect::<Vec<_>>().join(", ");
    if hidden == 0 {
        list
    } else {
        format!("{list} and {hidden} others")
    }
}

/// `; did you mean "…"?`, or nothing when no choice is close.
pub(crate) fn suggestion<'a>(found: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    closest(found, choices)
        .map(|choice| format!("; did you mean {}?", quoted(choice)))
        .unwrap_or_default()
}

/// The choice that `found` is most likely a misspelling of. Letter case and separators count for nothing.
pub fn closest<'a>(found: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |text: &str| -> Vec<char> {
        text.chars()
            .take(80)
            .filter(|char| char.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    };
    let found = letters(found);
    let near = |choice| {
        let letters = letters(choice);
        let allowed = letters.len().max(found.len()) / 3;
        let distance = (letters.len().abs_diff(found.len()) <= allowed)
            .then(|| edit_distance(&found, &letters))?;
        (distance <= allowed && !found.is_empty()).then_some((distance, choice))
    };
    choices
        .into_iter()
        .filter_map(near)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, choice)| choice)
}

/// Insertions, deletions, substitutions and swaps of neighbours cost one each.
fn edit_distance(a: &[char], b: &[char]) -> usize {
    let mut last: Vec<usize> = (0..=b.len()).collect();
    let (mut before_last, mut row) = (last.clone(), last.clone());
    for i in 0..a.len() {
        row[0] = i + 1;
        for j in 0..b.len() {
            row[j + 1] = (last[j] + usize::from(a[i] != b[j]))
                .min(last[j + 1] + 1)
                .min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(before_last[j - 1] + 1);
            }
        }
        (before_last, last, row) = (last, row, before_last);
    }
    last[b.len()]
}

pub(crate) fn choices(allowed: &[&Value]) -> String {
    let show = |value: &&Value| {
        value
            .as_str()
            .map_or_else(|| cut(&value.to_string(), 60).into_owned(), quoted)
    };
    match allowed {
        [] => "nothing: the list of choices is empty".to_owned(),
        [only] => show(only),
        _ => format!("one of {}", listed(allowed.iter().map(show))),
    }
}

/// `found` is the value as shown, and `text` its content if it is a string.
pub(crate) fn not_among(found: String, text: Option<&str>, allowed: &[&Value]) -> Violation {
    let expected = choices(allowed);
    if allowed.len() < 2 {
        return Violation::new(ErrorKind::Enum, expected, found);
    }
    let hint = text.map(|text| suggestion(text, allowed.iter().filter_map(|value| value.as_str())));
    let message = format!("{found} is not {expected}{}", hint.unwrap_or_default());
    Violation::new(ErrorKind::Enum, expected, found).worded(message)
}

pub(crate) fn missing_property(name: &str, wanted: Option<String>) -> Violation {
    let wanted = wanted
        .map(|wanted| format!(" ({wanted})"))
        .unwrap_or_default();
    let expected = format!("property {}{wanted}", quoted(name));
    let message = format!("missing required {expected}");
    Violation::new(ErrorKind::MissingProperty, expected, "nothing").worded(message)
}

/// `open` are the properties that the object could still take.
pub(crate) fn unknown_property(key: &str, open: &[&str]) -> Violation {
    let expected = match open {
        [] => "no further properties".to_owned(),
        _ => format!("one of {}", listed(open.iter().map(|name| quoted(name)))),
    };
    let hint = Some(suggestion(key, open.iter().copied())).filter(|hint| !hint.is_empty());
    let message = format!(
        "unknown property {}{}",
        quoted(key),
        hint.unwrap_or(format!("; expected {expected}"))
    );
    Violation::new(ErrorKind::UnknownProperty, expected, quoted(key)).worded(message)
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn duplicate_key(key: &str) -> Violation {
    Violation::new(
        ErrorKind::DuplicateKey,
        "each key once",
        format!("a duplicate of {}", quoted(key)),
    )
}

pub(crate) fn wrong_format(format: &str, found: String) -> Violation {
    let example = match format {
        "date-time" => " (RFC 3339, such as 2024-05-17T09:30:00Z)",
        "date" => " (such as 2024-05-17)",
        "time" => " (such as 09:30:00Z)",
        "duration" => " (such as PT1H30M)",
        "uri" => " (absolute, such as https://example.com/page)",
        "uuid" => " (such as 123e4567-e89b-12d3-a456-426614174000)",
        _ => "",
    };
    Violation::new(
        ErrorKind::Format,
        format!("a string in the format {format}{example}"),
        found,
    )
}
