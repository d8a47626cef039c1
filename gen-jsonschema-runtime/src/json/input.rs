//! The limits on input, and the errors for text that is not JSON.

use super::Cursor;
use crate::error::{Error, ErrorKind, Violation, wording};
use jiter::JsonErrorType;

/// The longest JSON that is read.
pub const MAX_BYTES: usize = 256 << 20;
pub(crate) const MAX_DEPTH: usize = 128;
/// A schema nests up to six levels for each of the 100 types that the generator follows.
pub(crate) const MAX_SCHEMA_DEPTH: usize = 640;

/// The result of reading on. The box keeps it as small as its value.
pub(crate) type Read<T> = Result<T, Box<Fault>>;

/// Why reading cannot go on. Finding a line and a column takes a pass over the text, so that waits until it is wanted.
#[derive(Debug)]
pub(crate) enum Fault {
    Syntax {
        problem: JsonErrorType,
        position: usize,
    },
    Other(Error),
}

impl Fault {
    #[cold]
    pub fn syntax(problem: JsonErrorType, position: usize) -> Box<Self> {
        Box::new(Fault::Syntax { problem, position })
    }

    #[cold]
    pub fn other(error: impl Into<Error>) -> Box<Self> {
        Box::new(Fault::Other(error.into()))
    }

    #[cold]
    pub fn too_deep(limit: usize) -> Box<Self> {
        Fault::other(Violation::new(
            ErrorKind::TooDeep,
            format!("at most {limit} levels of nesting"),
            "more",
        ))
    }

    #[cold]
    pub fn too_large(bytes: usize) -> Box<Self> {
        Fault::other(Violation::new(
            ErrorKind::TooLarge,
            "at most 256 MiB of JSON",
            format!("{bytes} bytes"),
        ))
    }

    /// Whether the text ended before the JSON did.
    pub fn is_truncation(&self) -> bool {
        use JsonErrorType::{
            EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue,
        };
        matches!(
            self,
            Fault::Syntax {
                problem: EofWhileParsingList
                    | EofWhileParsingObject
                    | EofWhileParsingString
                    | EofWhileParsingValue,
                ..
            }
        )
    }

    /// `text` is what was being read.
    pub fn into_error(self, text: &str) -> Error {
        match self {
            _ if self.is_truncation() => truncated(text.as_bytes()),
            Fault::Syntax { problem, position } => syntax_error(&problem, text, position),
            Fault::Other(error) => error,
        }
    }
}

/// Checks size and encoding, and drops a byte order mark.
#[inline]
pub(crate) fn text(bytes: &[u8]) -> Result<&str, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Fault::too_large(bytes.len()).into_error(""));
    }
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|error| not_utf8(bytes, error))
}

#[cold]
fn not_utf8(bytes: &[u8], error: std::str::Utf8Error) -> Error {
    let valid = str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default();
    let is_cut_inside_character = error.error_len().is_none()
        && Cursor::new(valid)
            .skip()
            .is_err_and(|fault| fault.is_truncation());
    if is_cut_inside_character {
        return truncated(bytes);
    }
    let found = format!(
        "another encoding at {}",
        line_and_column(valid.as_bytes(), 1)
    );
    Violation::new(ErrorKind::Syntax, "UTF-8 text", found).into()
}

/// The place that is `ahead` bytes past the last byte of `before`.
fn line_and_column(before: &[u8], ahead: usize) -> String {
    let mut lines = before.rsplit(|byte| *byte == b'\n');
    let column = lines.next().unwrap_or_default().len() + ahead;
    format!("line {} column {column}", lines.count() + 1)
}

fn truncated(text: &[u8]) -> Error {
    let end = line_and_column(text, 0);
    Violation::new(ErrorKind::Truncated, "complete JSON", "the end of the text")
        .worded(format!(
            "the JSON is truncated: it ends at {end}, before it is complete"
        ))
        .into()
}

fn syntax_error(problem: &JsonErrorType, text: &str, position: usize) -> Error {
    let (before, after) = text.split_at(text.floor_char_boundary(position));
    let found = format!("{problem} at {}", line_and_column(before.as_bytes(), 1));
    // A model cannot count columns, but it recognises a code fence or a comment.
    let near = match after.lines().next().unwrap_or_default().trim_end() {
        "" => String::new(),
        rest => format!(", near `{}`", wording::cut(rest, 20)),
    };
    let message = format!("invalid JSON: {found}{near}");
    Violation::new(ErrorKind::Syntax, "JSON", found)
        .worded(message)
        .into()
}
