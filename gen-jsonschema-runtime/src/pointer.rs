//! JSON Pointers: built only when something has to be reported, and followed for a `$ref`.

use crate::check::SCANNED;
use crate::json::Json;
use std::borrow::Cow;
use std::collections::BTreeMap;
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

/// Follows pointers. A tree has no index of its own, so this keeps one for each large object, by its address.
#[derive(Default)]
pub(crate) struct Resolver<'a>(BTreeMap<usize, BTreeMap<&'a str, &'a Json<'a>>>);

impl<'a> Resolver<'a> {
    pub fn find(&mut self, root: &'a Json<'a>, pointer: &str) -> Option<&'a Json<'a>> {
        pointer
            .split('/')
            .skip(1)
            .map(unescape)
            .try_fold(root, |parent, step| match parent {
                Json::Array(items) => items.get(
                    step.parse()
                        .ok()
                        .filter(|index: &usize| index.to_string() == step)?,
                ),
                Json::Object(members) if members.len() > SCANNED => {
                    let index = || {
                        members
                            .iter()
                            .map(|(key, member)| (&**key, member))
                            .collect()
                    };
                    self.0
                        .entry(members.as_ptr().addr())
                        .or_insert_with(index)
                        .get(&*step)
                        .copied()
                }
                _ => parent.get(&step),
            })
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
