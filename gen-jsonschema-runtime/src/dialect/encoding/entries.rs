//! `{"a": 1}` is sent as `[{"key": "a", "value": 1}]`. Beside declared properties, that list is one more property.

use crate::dialect::restore::Restorer;
use crate::dialect::rewrite::{Budget, Outcome};
use crate::error::{ErrorKind, Violation};
use crate::json::pointer::Path;
use crate::json::{Cursor, Head, Kind, Read};
use crate::schema::definitions::unused_name;
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node};
use crate::validate::{ANY, Rule};

pub(crate) const KEY: &str = "key";
pub(crate) const VALUE: &str = "value";

pub(in crate::dialect) fn encode(schema: &mut Node, budget: &mut Budget) -> Outcome {
    schema.try_walk(|node| {
        if !node.is(Type::Object) || node.has(ENUM) {
            return Ok(());
        }
        declare_required(node, budget)?;
        let Some(entry) = take_entry(node) else {
            return Ok(());
        };
        let mut list = Node::typed(Type::Array).with(ITEMS, entry);
        list.hints_mut().encoding = Some(Encoding::Entries);
        match node.get_mut(PROPERTIES) {
            Some(properties) if !properties.is_empty() => {
                let name = unused_name("other_entries", |name| properties.contains_key(name));
                list.describe("Any further properties, each key once.");
                properties.insert(name.clone(), list);
                node.hints_mut().member(&name).is_spread = true;
                node.get_or_default(REQUIRED).push(name);
            }
            _ => {
                let rules = node.take_rules();
                for (from, to) in [(MIN_PROPERTIES, MIN_ITEMS), (MAX_PROPERTIES, MAX_ITEMS)] {
                    if let Some(count) = rules.get(from) {
                        list.set(to, *count);
                    }
                }
                node.extend(list);
                node.describe("A map as a list of entries, each key once.");
            }
        }
        Ok(())
    })
}

/// Declares each required property that is not.
fn declare_required(node: &mut Node, budget: &mut Budget) -> Outcome {
    for name in node.list(REQUIRED).to_vec() {
        if !node.get_or_default(PROPERTIES).contains_key(&name) {
            let rest = node
                .get(ADDITIONAL_PROPERTIES)
                .filter(|rest| rest.has_keywords());
            let property = budget.copy(rest.unwrap_or(&Node::default()))?;
            node.get_or_default(PROPERTIES).insert(name, property);
        }
    }
    Ok(())
}

/// The schema of one entry, if the object is meant to have keys that it does not declare.
fn take_entry(node: &mut Node) -> Option<Node> {
    let entry = |key, value| Node::record([(KEY.to_owned(), key), (VALUE.to_owned(), value)]);
    let by_pattern = node
        .take(PATTERN_PROPERTIES)
        .unwrap_or_default()
        .into_iter();
    let mut entries: Vec<Node> = by_pattern
        .map(|(pattern, value)| entry(Node::typed(Type::String).with(PATTERN, pattern), value))
        .collect();
    let rest = match node.take(ADDITIONAL_PROPERTIES) {
        Some(rest) if rest.as_boolean() == Some(false) => None,
        Some(rest) => Some(rest.spelt_out()),
        // Hand-written objects are often open only because that is the default.
        None => (entries.is_empty() && !node.has(PROPERTIES)).then(Node::default),
    };
    let keys = node
        .take(PROPERTY_NAMES)
        .filter(|keys| keys.has(TYPE) || keys.has(ANY_OF) || keys.has(REF));
    entries.extend(rest.map(|rest| entry(keys.unwrap_or(Node::typed(Type::String)), rest)));
    if entries.len() > 1 {
        Some(Node::default().with(ANY_OF, entries))
    } else {
        entries.pop()
    }
}

/// Where maps are accepted but `propertyNames` is not, a closed set of keys is declared instead.
pub(in crate::dialect) fn declare_listed_keys(schema: &mut Node, budget: &mut Budget) -> Outcome {
    schema.try_walk(|node| {
        declare_required(node, budget)?;
        // Each key repeats the value's schema, which nested maps would multiply.
        let is_small = |values: &&Node| {
            values.has_keywords() && !values.descendants().any(|inner| inner.has(PROPERTY_NAMES))
        };
        let keys = node.get(PROPERTY_NAMES).and_then(|keys| keys.get(ENUM));
        if let (Some(keys), Some(values), false) = (
            keys,
            node.get(ADDITIONAL_PROPERTIES).filter(is_small),
            node.has(PROPERTIES),
        ) {
            let keys = keys.iter().filter_map(|key| key.as_str());
            let properties = keys
                .map(|key| Ok((key.to_owned(), budget.copy(values)?)))
                .collect::<Outcome<Named>>()?;
            node.remove(PROPERTY_NAMES.name);
            node.set(PROPERTIES, properties);
            node.set(ADDITIONAL_PROPERTIES, Node::boolean(false));
        }
        Ok(())
    })
}

impl<'t> Restorer<'t> {
    /// Writes the entries of the list at the cursor as members of the object that is open.
    pub(in crate::dialect) fn entries(
        &mut self,
        cursor: &mut Cursor,
        list: &'t Rule,
        from: &Path,
    ) -> Read<()> {
        cursor.each_item(|cursor, index| {
            let (from, kind) = (Path::Index(from, index), cursor.peek()?);
            let (start, written) = (cursor.mark(), self.tape.length());
            let rule = self
                .choose(cursor, &self.wire[list.array.rest], kind, &from)?
                .unwrap_or(&self.wire[ANY]);
            if kind == Kind::Object && self.entry(cursor, rule, &from)? {
                return Ok(());
            }
            self.tape.truncate(written);
            cursor.seek(start);
            let found = cursor.glance()?.shown();
            self.refuse(&from, || {
                Violation::new(
                    ErrorKind::Type,
                    r#"an object with exactly a string "key" and a "value""#,
                    found,
                )
            });
            Ok(())
        })
    }

    /// Tells whether the object was an entry.
    fn entry(&mut self, cursor: &mut Cursor, rule: &'t Rule, from: &Path) -> Read<bool> {
        let wire = self.wire;
        let part = |name| {
            &wire[rule
                .object
                .property(name)
                .map_or(ANY, |property| property.rule)]
        };
        let (mut has_key, mut has_value, mut early_value, mut is_first) =
            (false, false, None, true);
        while let Some((name, _)) = rule
            .object
            .next_key(cursor, is_first, usize::from(has_key))?
        {
            is_first = false;
            match (&*name, cursor.peek()?) {
                (KEY, Kind::String) if !has_key => {
                    self.value(cursor, part(KEY), &Path::Key(from, KEY))?
                }
                (KEY, Kind::Number) if !has_key => {
                    self.locate(&Path::Key(from, KEY));
                    self.tape
                        .push(&Head::String(cursor.digits()?.to_string().into()));
                }
                (VALUE, _) if !has_value && has_key => {
                    self.value(cursor, part(VALUE), &Path::Key(from, VALUE))?
                }
                (VALUE, _) if !has_value => {
                    early_value = Some(cursor.mark());
                    cursor.skip()?;
                }
                _ if rule
                    .object
                    .property(&name)
                    .is_some_and(|property| property.member.is_added) =>
                {
                    cursor.skip()?
                }
                _ => return Ok(false),
            }
            has_key |= name == KEY;
            has_value |= name == VALUE;
        }
        if let (Some(value), true) = (early_value, has_key) {
            let end = cursor.mark();
            cursor.seek(value);
            self.value(cursor, part(VALUE), &Path::Key(from, VALUE))?;
            cursor.seek(end);
        }
        Ok(has_key && has_value)
    }
}
