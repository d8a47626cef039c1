//! Any JSON is sent as a string that holds it.

use crate::dialect::restore::Restorer;
use crate::error::Violation;
use crate::json::pointer::Path;
use crate::json::{Cursor, Read};
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node};

pub(in crate::dialect) fn encode(schema: &mut Node) {
    schema.walk(|node| {
        if !node.has(TYPE) && !node.has(ANY_OF) && !node.has(REF) {
            node.set(TYPE, Type::String);
            node.hints_mut().encoding = Some(Encoding::Text);
            node.describe("Any JSON value, written as JSON text in this string.");
        }
    });
}

impl Restorer<'_> {
    pub(in crate::dialect) fn text(&mut self, cursor: &mut Cursor, from: &Path) -> Read<()> {
        let text = cursor.string()?.into_cow();
        let mut inner = cursor.nested(&text);
        match inner.check_syntax() {
            Ok(()) => return self.copy(&mut inner, from),
            Err(fault) if text.trim_start().starts_with(['{', '[', '"']) => {
                self.refuse(from, || {
                    let error = inner.error(*fault);
                    Violation::new(
                        error.kind(),
                        "a string that holds complete JSON",
                        error.to_string(),
                    )
                })
            }
            // It is no attempt at JSON, so it is the string itself.
            Err(_) => self.cost.slips += 1,
        }
        self.tape.string(&text);
        Ok(())
    }
}
