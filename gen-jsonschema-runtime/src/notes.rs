//! Private keywords that carry what JSON Schema cannot say. They are stripped before anyone sees a schema.

use crate::walk::walk;
use serde_json::Value;

pub(crate) const PREFIX: &str = "$$";

/// On an object or an enum: `{alias: name}`, the other spellings that serde reads.
pub const ALIASES: &str = "$$aliases";
/// On an object: the optional properties for which null and absence decode differently.
pub const ABSENT_IS_NOT_NULL: &str = "$$absent";
/// On a number: it decodes to `f32`, which serde would silently overflow to infinity.
pub const SINGLE_PRECISION: &str = "$$f32";
/// On an array with `uniqueItems`: its items become a map, so their first elements must differ too.
pub const PAIRS: &str = "$$pairs";
/// On an integer: its author wrote the `minimum`, though it looks like that of an unsigned type.
pub const STATED_MINIMUM: &str = "$$stated";

/// The node's pointer before a dialect moved it.
pub(crate) const ORIGIN: &str = "$$origin";
/// How a dialect re-encoded the node: one of the four below.
pub(crate) const ENCODING: &str = "$$encoding";
pub(crate) const AS_ENTRIES: &str = "entries";
pub(crate) const AS_NUMBERED: &str = "numbered";
pub(crate) const AS_TEXT: &str = "text";
pub(crate) const AS_BOXED: &str = "boxed";
/// On an enum: the values that its members stand for, in order.
pub(crate) const MEANINGS: &str = "$$meanings";
/// On an object: `{key that is sent: key that is meant}`.
pub(crate) const RENAMED: &str = "$$renamed";
/// On an object: the properties for which null means absent.
pub(crate) const NULL_IS_ABSENT: &str = "$$omit";
/// On an object: the properties for which absent means null.
pub(crate) const ABSENT_IS_NULL: &str = "$$fill";
/// On an object: the properties whose entries belong to the object itself.
pub(crate) const SPREAD: &str = "$$spread";
/// On an object: the properties that exist only to satisfy the provider.
pub(crate) const ADDED: &str = "$$added";

/// Removes every note, and tells whether there was one.
pub fn strip(schema: &mut Value) -> bool {
    let mut stripped = false;
    walk(schema, |node| {
        if node.keys().any(|keyword| keyword.starts_with(PREFIX)) {
            node.retain(|keyword, _| !keyword.starts_with(PREFIX));
            stripped = true;
        }
    });
    stripped
}
