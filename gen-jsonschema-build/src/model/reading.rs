//! How serde reads a value, where that goes beyond what its schema says.

use super::Shape;
use crate::diagnostic::Site;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Reading {
    /// serde reads this through a buffer.
    pub buffer: Option<Rc<Buffer>>,
    /// serde cannot read this from a buffer.
    pub hazard: Option<Rc<Hazard>>,
    /// Code may refuse what the schema accepts. Every such type is marked so, and nothing else records it.
    pub is_fallible: bool,
    /// The user has vouched for the schema. It may leave out JSON that the type reads.
    pub is_vouched_for: bool,
    /// It is an enum's last variant, untagged, and keeps whatever it is given.
    pub is_catch_all: bool,
}

impl Reading {
    /// That of a value which stands for `inner`, as a field does for its type.
    pub fn around(self, inner: Reading) -> Self {
        Reading {
            buffer: self.buffer.or(inner.buffer),
            hazard: self.hazard.or(inner.hazard),
            is_fallible: self.is_fallible || inner.is_fallible,
            is_vouched_for: self.is_vouched_for || inner.is_vouched_for,
            is_catch_all: self.is_catch_all || inner.is_catch_all,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct ObjectReading {
    pub denies_unknown: bool,
    /// When flattened, it takes its keys away from the fields that follow, and sees no others.
    pub consumes: bool,
    /// serde also reads it from an array of its fields.
    pub reads_arrays: bool,
    /// A catch-all variant has been flattened into it.
    pub is_catch_all: bool,
    /// Other keys in a reply are dropped.
    pub ignores_unknown: bool,
}

/// A place where serde copies JSON before it reads it.
pub struct Buffer {
    pub site: Site,
    pub reason: &'static str,
    pub parses_keys: bool,
}

/// Something that cannot be read back out of a buffer.
pub struct Hazard {
    pub site: Site,
    pub what: &'static str,
    pub is_key: bool,
}

/// A variant of an enum that has untagged ones. serde tries them in order.
#[derive(Clone)]
pub struct Attempt {
    pub name: String,
    pub site: Site,
    pub shape: Shape,
    pub is_untagged: bool,
}

/// A place where serde goes on after an error, or drops a value that is equal to another.
pub enum Recovery {
    /// An error inside `shape` gives a default, or is skipped. `by` names what does that.
    Swallow {
        shape: Shape,
        site: Site,
        by: &'static str,
    },
    /// serde_with tries to read the JSON as one item before it tries a list.
    OneOrMany { one: Shape, many: Shape, site: Site },
    /// serde_with tries these in order.
    PickFirst { forms: Vec<Shape>, site: Site },
    /// A set keeps one of several equal items.
    Set { item: Shape, site: Site },
}
