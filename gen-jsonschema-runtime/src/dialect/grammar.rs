//! What llama.cpp can turn into a grammar. It refuses a whole request for one thing that it cannot.

use super::encoding::keys;
use super::profiles::NameRule;
use crate::schema::Node;
use crate::schema::keywords::*;

/// llama.cpp refuses 2,000 repetitions, and counts those of nested rules together.
const MAX_COUNT: u64 = 256;

/// llama.cpp takes a property that is named `$ref` for a reference.
pub(super) fn rename_reference_keys(schema: &mut Node) {
    let plain = NameRule {
        others: "_.-",
        max_length: usize::MAX,
        starts_like_identifier: false,
    };
    schema.walk(|node| {
        if node
            .get(PROPERTIES)
            .is_some_and(|properties| properties.contains_key(REF.name))
        {
            keys::rename_refused_keys(node, plain);
        }
    });
}

/// Respells the pattern of `node` if that helps, and returns the keywords that must be described instead.
pub(super) fn refused(node: &mut Node) -> Vec<String> {
    let mut refused = Vec::new();
    match node.get(PATTERN).map(|pattern| respelt(pattern)) {
        Some(Some(pattern)) if !node.has(FORMAT) => node.set(PATTERN, pattern),
        Some(_) => refused.push(PATTERN.name.to_owned()),
        None => {}
    }
    // xgrammar cannot combine a length with either.
    let has_form = node.has(FORMAT) || node.has(PATTERN) && refused.is_empty();
    for keyword in [MIN_LENGTH, MAX_LENGTH, MIN_ITEMS, MAX_ITEMS] {
        if node
            .get(keyword)
            .is_some_and(|count| *count > MAX_COUNT || has_form)
        {
            refused.push(keyword.name.to_owned());
        }
    }
    // Only the bounds of an integer are enforced, and the model must hear of the others.
    if node.is(Type::Number) {
        refused.extend(
            [MINIMUM, MAXIMUM]
                .iter()
                .filter(|bound| node.has(**bound))
                .map(|bound| bound.name.to_owned()),
        );
    }
    refused
}

/// The pattern is matched against the JSON text of the string. So it must be anchored, and must not be able to match a
/// quote or a backslash, as `.` and `[^a]` can.
fn respelt(pattern: &str) -> Option<String> {
    let inside = pattern
        .strip_prefix('^')?
        .strip_suffix('$')?
        .replace("(?:", "(");
    let (mut plain, mut chars, mut depth, mut is_in_class) =
        (String::from("^"), inside.chars(), 0, false);
    while let Some(char) = chars.next() {
        match (char, is_in_class) {
            ('\\', _) => {
                let class = match chars.next()? {
                    'd' => "0-9".to_owned(),
                    'w' => "0-9A-Za-z_".to_owned(),
                    literal @ ('.' | '+' | '*' | '?' | '|' | '(' | ')' | '/' | '$') => {
                        literal.to_string()
                    }
                    _ => return None,
                };
                plain += &if is_in_class {
                    class
                } else {
                    format!("[{class}]")
                };
                continue;
            }
            ('"' | '^', _) | ('.' | '$', false) | ('[', true) => return None,
            ('|', false) if depth == 0 => return None,
            ('?', false) if plain.ends_with(['*', '+', '?', '}', '(']) => return None,
            ('[' | ']', _) => is_in_class = char == '[',
            ('(', false) => depth += 1,
            (')', false) => depth -= 1,
            _ => {}
        }
        plain.push(char);
    }
    Some(plain + "$")
}
