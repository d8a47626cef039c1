//! What models put around their JSON: reasoning tags and Markdown fences.

pub(super) const FENCE: &[u8] = b"```";
/// No reasoning tag is longer.
pub(super) const MAX_TAG: usize = 16;

const REASONING: [&str; 7] = [
    "think",
    "thinking",
    "thought",
    "reasoning",
    "reflection",
    "scratchpad",
    "seed:think",
];
const DATA_LANGUAGES: [&str; 12] = [
    "",
    "json",
    "jsonc",
    "json5",
    "js",
    "javascript",
    "ts",
    "typescript",
    "py",
    "python",
    "text",
    "txt",
];

pub(super) struct Tag {
    pub name: &'static str,
    pub is_closing: bool,
    pub length: usize,
}

/// The reasoning tag that `text` starts with.
pub(super) fn tag(text: &[u8]) -> Option<Tag> {
    let end = text.iter().take(MAX_TAG).position(|byte| *byte == b'>')?;
    let inside = text[..end].strip_prefix(b"<")?;
    let word = inside.strip_prefix(b"/").unwrap_or(inside);
    let name = REASONING
        .into_iter()
        .find(|name| word.eq_ignore_ascii_case(name.as_bytes()))?;
    Some(Tag {
        name,
        is_closing: word.len() < inside.len(),
        length: end + 1,
    })
}

/// The length of the fence that `text` starts with, its language included, and whether that language can hold JSON.
pub(super) fn fence(text: &[u8]) -> (usize, bool) {
    let ticks = text.iter().take_while(|byte| **byte == b'`').count();
    let start = ticks
        + text[ticks..]
            .iter()
            .take_while(|byte| **byte == b' ')
            .count();
    let end = start
        + text[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count();
    let holds_data = DATA_LANGUAGES
        .iter()
        .any(|name| text[start..end].eq_ignore_ascii_case(name.as_bytes()));
    (end, holds_data)
}
