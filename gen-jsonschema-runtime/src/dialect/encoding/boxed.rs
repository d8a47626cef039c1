//! A value that cannot stand where it is, such as a root that is no plain object, is sent as `{"value": …}`.

use crate::dialect::restore::Restorer;
use crate::error::{ErrorKind, Violation, wording};
use crate::json::pointer::Path;
use crate::json::{Cursor, Head, Kind, Mark, Read};
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node, is_annotation};
use crate::validate::{Property, Rule};
use std::ops::Range;

pub(in crate::dialect) const KEY: &str = "value";

pub(in crate::dialect) fn boxed(inner: Node, key: &str) -> Node {
    let mut node = Node::record([(key.to_owned(), inner)]);
    node.hints_mut().encoding = Some(Encoding::Boxed);
    node
}

pub(in crate::dialect) fn encode_root(schema: &mut Node) {
    schema.with_table(|root, table| {
        for _ in 0..table.len() {
            let is_bare = root
                .names()
                .all(|keyword| keyword == REF.name || is_annotation(keyword));
            match root.referenced().and_then(|name| table.get(&name)) {
                Some(target) if is_bare => root.inline(target.clone()),
                _ => break,
            }
        }
        if root.describes_objects() && !root.has(TYPE) {
            root.set(TYPE, Type::Object);
        }
        let is_combined = root.names().any(|keyword| {
            matches!(
                keyword,
                "anyOf" | "oneOf" | "allOf" | "enum" | "const" | "not" | "$ref"
            )
        });
        if root.is(Type::Null) {
            root.take_rules();
            root.extend(Node::record([]));
            root.hints_mut().encoding = Some(Encoding::Empty);
        } else if is_combined || !root.is(Type::Object) {
            let inner = root.extract(|keyword| keyword != TITLE.name);
            root.extend(boxed(inner, KEY));
        }
    });
}

/// Where the value of a boxed root stands in `text`. If that turns out to be one JSON value, the box had no other key.
pub(crate) fn root_content(text: &str, start: usize) -> Option<Range<usize>> {
    let inside = text.trim_ascii_end().strip_suffix('}')?;
    let mut cursor = Cursor::starting_at(inside, start.min(inside.len()));
    let is_boxed = cursor.peek().ok()? == Kind::Object && cursor.key(true).ok()?? == KEY;
    is_boxed.then(|| cursor.position()..inside.len())
}

/// The property that holds the value. Any other was added to tell a union's objects apart.
pub(crate) fn content(rule: &Rule) -> &Property {
    rule.object.properties.last().expect("a box has a property")
}

impl<'t> Restorer<'t> {
    pub(in crate::dialect) fn empty(&mut self, cursor: &mut Cursor, from: &Path) -> Read<()> {
        self.tape.push(&Head::Null);
        cursor.each_member(|cursor, key| {
            if *key != *KEY || cursor.peek()? != Kind::Null {
                self.refuse(&Path::Key(from, &key), || {
                    wording::unknown_property(&key, &[])
                });
            }
            cursor.skip()
        })
    }

    pub(in crate::dialect) fn unbox(
        &mut self,
        cursor: &mut Cursor,
        rule: &'t Rule,
        from: &Path,
    ) -> Read<()> {
        let (start, property) = (cursor.mark(), content(rule));
        let inner = &self.wire[property.rule];
        let (mut value, mut others): (Option<Mark>, Vec<_>) = (None, Vec::new());
        if cursor.peek()? == Kind::Object {
            cursor.each_member(|cursor, key| {
                if *key == *property.name && value.is_none() {
                    value = Some(cursor.mark());
                } else if others.len() < 20
                    && !rule
                        .object
                        .property(&key)
                        .is_some_and(|other| other.member.is_added)
                {
                    others.push(key);
                }
                cursor.skip()
            })?;
        }
        let end = cursor.mark();
        let is_own_key = || {
            let mut objects = self
                .wire
                .branches(inner)
                .filter(|branch| branch.for_objects.is_some());
            objects.any(|branch| {
                branch.object.rest.is_some() || branch.object.property(&property.name).is_some()
            })
        };
        match value {
            Some(value) if others.is_empty() || !is_own_key() => {
                for key in others {
                    let kind = if *key == *property.name {
                        ErrorKind::DuplicateKey
                    } else {
                        ErrorKind::UnknownProperty
                    };
                    self.refuse(&Path::Key(from, &key), || {
                        Violation::new(
                            kind,
                            format!("{} alone", wording::quoted(&property.name)),
                            wording::quoted(&key),
                        )
                    });
                }
                cursor.seek(value);
                self.value(cursor, inner, &Path::Key(from, &property.name))?;
                cursor.seek(end);
            }
            None if property.member.absent_is_null
                && others.is_empty()
                && end.position > start.position =>
            {
                self.tape.push(&Head::Null)
            }
            // The model has left the box out.
            _ => {
                self.cost.slips += 1;
                cursor.seek(start);
                self.value(cursor, inner, from)?;
            }
        }
        Ok(())
    }
}
