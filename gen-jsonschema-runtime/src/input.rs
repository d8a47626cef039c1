//! The limits on input, and the errors for text that is not JSON.

use crate::error::{Error, ErrorKind, Violation};
use crate::wording;
use serde_json::Value;
use serde_json::de::{Deserializer, StrRead};

/// The longest JSON that is read.
pub const MAX_BYTES: usize = 256 << 20;
pub(crate) const MAX_DEPTH: usize = 128;
/// A schema nests up to six levels for each of the 100 types that the generator follows.
pub(crate) const MAX_SCHEMA_DEPTH: usize = 640;

/// Checks size and encoding, and drops a byte order mark.
#[inline]
pub(crate) fn text(bytes: &[u8]) -> Result<&str, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large(bytes));
    }
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|error| not_utf8(bytes, error))
}

/// A parser with no depth limit: every visitor in this crate counts levels itself.
#[inline]
pub(crate) fn parser(text: &str) -> Deserializer<StrRead<'_>> {
    let mut parser = Deserializer::from_str(text);
    parser.disable_recursion_limit();
    parser
}

/// The text of a value that arrived already parsed.
pub(crate) fn text_of(value: &Value) -> Result<String, Error> {
    if is_deeper(value, MAX_DEPTH) {
        Err(too_deep(MAX_DEPTH))
    } else {
        Ok(value.to_string())
    }
}

pub(crate) fn check_schema_depth(schema: &Value) -> Result<(), Error> {
    if is_deeper(schema, MAX_SCHEMA_DEPTH) {
        Err(Error::schema("", too_deep(MAX_SCHEMA_DEPTH)))
    } else {
        Ok(())
    }
}

pub(crate) fn is_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Value::Object(members) => {
            levels == 0 || members.values().any(|member| is_deeper(member, levels - 1))
        }
        _ => false,
    }
}

#[cold]
fn too_large(bytes: &[u8]) -> Error {
    Violation::new(
        "",
        ErrorKind::TooLarge,
        "at most 256 MiB of JSON",
        format!("{} bytes", bytes.len()),
    )
    .into()
}

pub(crate) fn too_deep(limit: usize) -> Error {
    Violation::new(
        "",
        ErrorKind::TooDeep,
        format!("at most {limit} levels of nesting"),
        "more",
    )
    .into()
}

#[cold]
fn not_utf8(bytes: &[u8], error: std::str::Utf8Error) -> Error {
    let valid = &bytes[..error.valid_up_to()];
    let line = valid.split(|byte| *byte == b'\n').count();
    let column = valid
        .iter()
        .rev()
        .take_while(|byte| **byte != b'\n')
        .count()
        + 1;
    let cut_inside_character = error.error_len().is_none()
        && serde_json::from_slice::<serde::de::IgnoredAny>(valid)
            .is_err_and(|error| error.is_eof());
    if cut_inside_character {
        return truncated(line, column);
    }
    let found = format!("another encoding at line {line} column {column}");
    Violation::new("", ErrorKind::Syntax, "UTF-8 text", found).into()
}

fn truncated(line: usize, column: usize) -> Error {
    let message = format!(
        "the JSON is truncated: it ends at line {line} column {column}, before it is complete"
    );
    Violation::new(
        "",
        ErrorKind::Truncated,
        "complete JSON",
        "the end of the text",
    )
    .worded(message)
    .into()
}

pub(crate) fn syntax_error(error: &serde_json::Error, text: &str) -> Error {
    if error.is_eof() {
        return truncated(error.line(), error.column());
    }
    // A model cannot count columns, but it recognises a code fence or a comment.
    let line = text
        .split('\n')
        .nth(error.line().saturating_sub(1))
        .unwrap_or_default();
    let rest = line[line.floor_char_boundary(error.column().saturating_sub(1))..].trim_end();
    let near = if rest.is_empty() {
        String::new()
    } else {
        format!(", near `{}`", wording::cut(rest, 20))
    };
    Violation::new("", ErrorKind::Syntax, "JSON", error.to_string())
        .worded(format!("invalid JSON: {error}{near}"))
        .into()
}
