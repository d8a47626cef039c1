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
    /// The user's own code may refuse what the schema accepts.
    pub is_fallible: bool,
}

impl Reading {
    /// That of a value which stands for `inner`, as a field does for its type.
    pub fn around(self, inner: Reading) -> Self {
        Reading {
            buffer: self.buffer.or(inner.buffer),
            hazard: self.hazard.or(inner.hazard),
            is_fallible: self.is_fallible || inner.is_fallible,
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
