//! `["a", 1]` is sent as `{"item_1": "a", "item_2": 1}`. Items past the fixed ones go in a last property.

use crate::dialect::restore::Restorer;
use crate::error::{ErrorKind, Violation, wording};
use crate::json::pointer::Path;
use crate::json::{Cursor, Head, Kind, Read};
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node};
use crate::validate::{Property, Rule};

const REST: &str = "more_items";

pub(in crate::dialect) fn encode(schema: &mut Node) {
    schema.walk(|node| {
        let Some(items) = node.take(PREFIX_ITEMS).filter(|items| !items.is_empty()) else {
            if node.is(Type::Array) && !node.has(ENUM) {
                node.get_or_default(ITEMS);
            }
            return;
        };
        let (length, min, max) = (
            items.len() as u64,
            node.take(MIN_ITEMS).unwrap_or(0),
            node.take(MAX_ITEMS),
        );
        let mut properties: Vec<_> = (1..=max.unwrap_or(length))
            .map(|number| format!("item_{number}"))
            .zip(items)
            .collect();
        if let Some(rest) = node.take(ITEMS)
            && max.is_none_or(|max| max > length)
        {
            let mut rest = Node::typed(Type::Array).with(ITEMS, rest);
            if min > length {
                rest.set(MIN_ITEMS, min - length);
            }
            if let Some(max) = max {
                rest.set(MAX_ITEMS, max - length);
            }
            properties.push((REST.to_owned(), rest));
            node.hints_mut().member(REST).is_spread = true;
        }
        node.extend(Node::record(properties));
        node.hints_mut().encoding = Some(Encoding::Numbered);
    });
}

impl<'t> Restorer<'t> {
    pub(in crate::dialect) fn numbered(
        &mut self,
        cursor: &mut Cursor,
        rule: &'t Rule,
        from: &Path,
    ) -> Read<()> {
        let properties = &rule.object.properties;
        // Items mostly come in order. One that comes early waits for its turn.
        let (mut next, mut early, mut has_others) = (
            properties
                .iter()
                .take_while(|property| property.member.is_added)
                .count(),
            Vec::new(),
            false,
        );
        self.tape.push(&Head::Array);
        let mut is_first = true;
        while let Some((_, position)) = rule.object.next_key(cursor, is_first, next)? {
            is_first = false;
            match position {
                Some(position) if position == next && early.is_empty() => {
                    next += 1;
                    self.item(cursor, &properties[position], from)?;
                    continue;
                }
                Some(position) if properties[position].member.is_added => {}
                Some(position) if early.len() <= properties.len() => {
                    early.push((position, cursor.mark()))
                }
                _ => has_others = true,
            }
            cursor.skip()?;
        }
        early.sort_unstable_by_key(|(position, _)| *position);
        if has_others
            || !early
                .iter()
                .map(|(position, _)| *position)
                .eq(next..properties.len())
        {
            let names = || {
                wording::listed(
                    properties
                        .iter()
                        .map(|property| wording::quoted(&property.name)),
                )
            };
            self.refuse(from, || {
                Violation::new(
                    ErrorKind::Type,
                    format!("exactly the properties {}", names()),
                    "others",
                )
            });
        } else if !early.is_empty() {
            let end = cursor.mark();
            for (position, mark) in early {
                cursor.seek(mark);
                self.item(cursor, &properties[position], from)?;
            }
            cursor.seek(end);
        }
        self.tape.end();
        Ok(())
    }

    fn item(&mut self, cursor: &mut Cursor, property: &Property, from: &Path) -> Read<()> {
        let (from, rule) = (Path::Key(from, &property.name), &self.wire[property.rule]);
        if property.member.is_spread && cursor.peek()? == Kind::Array {
            self.items(cursor, rule, &from)
        } else {
            self.value(cursor, rule, &from)
        }
    }
}
