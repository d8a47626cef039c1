//! JSON Pointers: built only when something has to be reported, and followed for a `$ref`.

use std::borrow::Cow;
use std::fmt::{self, Display};

/// A place in a document, as a list that lives on the stack of whoever walks there.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Path::Root => Ok(()),
            Path::Key(parent, key) => write!(f, "{parent}/{}", escape(key)),
            Path::Index(parent, index) => write!(f, "{parent}/{index}"),
        }
    }
}

/// `pointer`, and then the pointer of each value around it.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

pub(crate) fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

pub(crate) fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// A pointer as the fragment of a `$ref`.
pub(crate) fn to_reference(pointer: &str) -> String {
    let mut reference = String::from("#");
    for byte in pointer.bytes() {
        if byte.is_ascii_alphanumeric() || b"/~$_-.".contains(&byte) {
            reference.push(byte.into());
        } else {
            reference += &format!("%{byte:02X}");
        }
    }
    reference
}

/// The `$ref` of a top-level definition.
pub fn definition_reference(name: &str) -> String {
    to_reference(&format!("/$defs/{}", escape(name)))
}

/// The pointer that a `$ref` names, unless it names an anchor or another document.
pub(crate) fn from_reference(reference: &str) -> Option<String> {
    let fragment = reference
        .strip_prefix('#')
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    let mut pieces = fragment.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The index that a step names, if it is written as one.
pub(crate) fn index(step: &str) -> Option<usize> {
    step.parse()
        .ok()
        .filter(|index: &usize| index.to_string() == step)
}
