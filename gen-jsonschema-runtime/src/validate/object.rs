//! What a rule demands of an object, and how a key finds its property.

use super::names::{Names, SCANNED, is_plain};
use super::rules::{ANY, Id, NEVER};
use crate::json::{Cursor, Read, same_text};
use crate::schema::Member;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeSet;

pub(crate) struct Property {
    pub name: Box<str>,
    pub rule: Id,
    pub is_required: bool,
    /// JSON writes its name with no escapes.
    pub is_plain: bool,
    pub member: Member,
    /// What its absence decodes to, if the generator knows.
    pub default: Option<Value>,
}

impl Property {
    pub fn new(name: &str, rule: Id, member: Member) -> Self {
        Property {
            name: name.into(),
            rule,
            is_required: false,
            is_plain: is_plain(name),
            member,
            default: None,
        }
    }
}

pub(crate) struct Object {
    pub properties: Vec<Property>,
    /// Only for an object with too many properties to scan.
    positions: Names<usize>,
    /// How many of the properties are required.
    pub required: usize,
    /// The rule for other members. A closed object has none.
    pub rest: Option<Id>,
    /// The rule for the keys of other members.
    pub keys: Id,
}

impl Default for Object {
    fn default() -> Self {
        Object {
            properties: Vec::new(),
            positions: Names::default(),
            required: 0,
            rest: Some(ANY),
            keys: ANY,
        }
    }
}

impl Object {
    /// A required name that `properties` lacks becomes one, with the rule `rest`.
    pub fn new(properties: Vec<Property>, required: &[String], rest: Id, keys: Id) -> Self {
        let mut object = Object {
            properties,
            rest: (rest != NEVER).then_some(rest),
            keys,
            ..Object::default()
        };
        object.index();
        let mut undeclared = BTreeSet::new();
        for name in required {
            match object.position(name) {
                Some(position) => object.properties[position].is_required = true,
                None => drop(undeclared.insert(name.as_str())),
            }
        }
        if !undeclared.is_empty() {
            let declare = |name| Property {
                is_required: true,
                ..Property::new(name, rest, Member::default())
            };
            object
                .properties
                .extend(undeclared.into_iter().map(declare));
            object.index();
        }
        object.required = object
            .properties
            .iter()
            .filter(|property| property.is_required)
            .count();
        object
    }

    fn index(&mut self) {
        if self.properties.len() > SCANNED {
            self.positions = Names::new(
                self.properties
                    .iter()
                    .map(|property| &*property.name)
                    .zip(0..),
            );
        }
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        if self.positions.is_empty() {
            self.properties
                .iter()
                .position(|property| same_text(&property.name, key))
        } else {
            self.positions.get(key).copied()
        }
    }

    /// Reads the next key, with the position of the property that it names. That is likely to be `expected`, because
    /// keys mostly come in the schema's order.
    #[inline(always)]
    pub fn next_key<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        is_first: bool,
        expected: usize,
    ) -> Read<Option<(Cow<'a, str>, Option<usize>)>> {
        let property = self.properties.get(expected);
        if let Some(property) = property
            && property.is_plain
            && let Some(key) = cursor.expected_key(is_first, &property.name)
        {
            return Ok(Some((key.into(), Some(expected))));
        }
        let Some(key) = cursor.key(is_first)? else {
            return Ok(None);
        };
        let is_expected = property.is_some_and(|property| same_text(&property.name, &key));
        let position = if is_expected {
            Some(expected)
        } else {
            self.position(&key)
        };
        Ok(Some((key, position)))
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        Some(&self.properties[self.position(key)?])
    }
}
