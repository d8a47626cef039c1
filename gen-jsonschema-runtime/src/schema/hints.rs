//! What JSON Schema cannot say about a node. Only the generator and the dialects set hints, and no schema's JSON has them.

use super::{Node, parse_own};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What is known about a node beyond its keywords.
#[derive(Clone, Debug, PartialEq)]
pub struct Hints {
    /// The node is a part of a Rust type's schema. So an optional property's null and its absence decode alike, unless
    /// its [`Member`] says otherwise.
    pub is_generated: bool,
    /// On an object or an enum: the other spellings that serde reads, each with the name that the schema has.
    pub aliases: BTreeMap<String, String>,
    /// On an object: what is special about some of its properties.
    pub members: BTreeMap<String, Member>,
    /// On an integer: the range of its Rust type, where the schema does not state all of it.
    pub range: Option<IntegerRange>,
    /// On a string: its `pattern` says that it holds an integer in this range, which can be checked without boon.
    pub quoted_range: Option<IntegerRange>,
    /// On a number: it decodes to `f32`, which serde would silently overflow to infinity.
    pub is_single_precision: bool,
    /// On an integer: its author wrote the `minimum`, though it looks like that of an unsigned type.
    pub has_stated_minimum: bool,
    /// On an array: its items become the entries of a map, so their first elements must differ.
    pub has_pairs: bool,
    /// On a string: which other strings decode to an equal value.
    pub equality: Option<Equality>,
    /// On a branch of a union: it is an untagged variant that takes whatever the earlier ones do not.
    pub is_catch_all: bool,
    /// On an object: serde refuses a key that it does not know. This and the next two matter only beside a catch-all.
    pub denies_unknown: bool,
    /// On an object: serde also reads its fields from an array.
    pub reads_arrays: bool,
    /// On a tag: the number that serde also takes for it.
    pub tag_index: Option<u32>,
    /// On an object: other keys in a reply are dropped.
    pub ignores_unknown: bool,
    /// On a recursive definition: how many levels a dialect without recursion spells out.
    pub unroll: Option<u32>,
    /// On a part that is made at run time: it is inside an `Option`, so null is accepted whatever it turns out to be.
    pub is_rendered_or_null: bool,
    /// On a `$ref`: it came with its definition from another schema, so a later one of that name is not meant.
    pub is_bound: bool,
    /// How a dialect has the node's value sent.
    pub encoding: Option<Encoding>,
}

/// A way in which different strings can decode to one value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Equality {
    /// Letter case does not count, as in a UUID.
    Caseless,
    /// `a//b` is `a/b`.
    Path,
    /// `1.00` is `1.0`.
    Decimal,
    /// An IPv6 address has many spellings.
    Address,
    /// Zeros at the end of a fraction of a second do not count.
    Clock,
    /// Neither do those, nor the offset in which an instant is given.
    Instant,
    /// A URL is normalised when it is parsed.
    Url,
}

impl Equality {
    const ALL: [Equality; 7] = [
        Equality::Caseless,
        Equality::Path,
        Equality::Decimal,
        Equality::Address,
        Equality::Clock,
        Equality::Instant,
        Equality::Url,
    ];
}

/// The integers from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IntegerRange {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: u128,
}

/// What is special about one property of an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    /// Null decodes to something else than absence does.
    pub null_differs: bool,
    /// serde never looks at it, as at the tag of a struct.
    pub is_unread: bool,
    /// The original name of a property that a dialect has renamed.
    pub meant: Option<String>,
    /// A dialect has null sent for its absence.
    pub null_is_absent: bool,
    /// A dialect has it left out for null.
    pub absent_is_null: bool,
    /// A dialect added it only to satisfy the provider.
    pub is_added: bool,
    /// A dialect added it to hold entries or items that belong to its parent.
    pub is_spread: bool,
}

/// A way to send a value as other JSON than it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Encoding {
    /// As the one property of an object.
    Boxed,
    /// A root that can only be null as an object with no properties.
    Empty,
    /// A map as a list of entries.
    Entries,
    /// A tuple as an object with numbered keys.
    Numbered,
    /// Any JSON as a string that holds it.
    Text,
    /// The members of an enum as strings, which stand for these values in order.
    Respelt(Vec<Value>),
}

impl Hints {
    pub(super) const NONE: Hints = Hints {
        is_generated: false,
        aliases: BTreeMap::new(),
        members: BTreeMap::new(),
        range: None,
        quoted_range: None,
        is_single_precision: false,
        has_stated_minimum: false,
        has_pairs: false,
        equality: None,
        is_catch_all: false,
        denies_unknown: false,
        reads_arrays: false,
        tag_index: None,
        ignores_unknown: false,
        unroll: None,
        is_rendered_or_null: false,
        is_bound: false,
        encoding: None,
    };

    pub(crate) fn none() -> &'static Hints {
        static NONE: Hints = Hints::NONE;
        &NONE
    }

    /// What is known about the property `name`, to be added to.
    pub fn member(&mut self, name: &str) -> &mut Member {
        self.members.entry(name.to_owned()).or_default()
    }

    fn flags(&mut self) -> [(&'static str, &mut bool); 8] {
        [
            ("f32", &mut self.is_single_precision),
            ("stated", &mut self.has_stated_minimum),
            ("pairs", &mut self.has_pairs),
            ("catch_all", &mut self.is_catch_all),
            ("denies", &mut self.denies_unknown),
            ("arrays", &mut self.reads_arrays),
            ("ignores", &mut self.ignores_unknown),
            ("or_null", &mut self.is_rendered_or_null),
        ]
    }

    /// The generator's hints, each as a name with its arguments.
    fn write(mut self, mut add: impl FnMut(&str, &str, &str)) {
        for (name, is_set) in self.flags() {
            if *is_set {
                add(name, "", "");
            }
        }
        for (name, range) in [("range", self.range), ("quoted", self.quoted_range)] {
            if let Some(range) = range {
                add(name, &range.min.to_string(), &range.max.to_string());
            }
        }
        for (name, number) in [
            ("equality", self.equality.map(|equality| equality as u32)),
            ("index", self.tag_index),
            ("unroll", self.unroll),
        ] {
            if let Some(number) = number {
                add(name, &number.to_string(), "");
            }
        }
        for (alias, name) in &self.aliases {
            add("alias", alias, name);
        }
        for (property, member) in &self.members {
            for (name, is_set) in [
                ("null_differs", member.null_differs),
                ("unread", member.is_unread),
            ] {
                if is_set {
                    add(name, property, "");
                }
            }
        }
    }

    fn read(&mut self, name: &str, first: &str, second: &str) {
        let range = || {
            Some(IntegerRange {
                min: first.parse().ok()?,
                max: second.parse().ok()?,
            })
        };
        match name {
            "range" => self.range = range(),
            "quoted" => self.quoted_range = range(),
            "equality" => {
                self.equality = first
                    .parse()
                    .ok()
                    .map(|number: usize| Equality::ALL[number])
            }
            "unroll" => self.unroll = first.parse().ok(),
            "index" => self.tag_index = first.parse().ok(),
            "alias" => drop(self.aliases.insert(first.to_owned(), second.to_owned())),
            "null_differs" => self.member(first).null_differs = true,
            "unread" => self.member(first).is_unread = true,
            _ => self
                .flags()
                .into_iter()
                .filter(|(flag, _)| *flag == name)
                .for_each(|(_, is_set)| *is_set = true),
        }
    }
}

impl Node {
    /// The hints of all nodes, for generated code to carry beside the schema. A string costs rustc less than a table.
    ///
    /// It is a JSON list with four elements for each hint: the number of its node, its name and two arguments.
    pub fn hints_text(&self) -> String {
        let (mut list, has_catch_all) = (
            Vec::new(),
            self.descendants().any(|node| node.hints().is_catch_all),
        );
        for (number, node) in self.descendants().enumerate() {
            if let Some(mut hints) = node.hints.clone() {
                if !has_catch_all {
                    (hints.denies_unknown, hints.reads_arrays, hints.tag_index) =
                        (false, false, None);
                }
                hints.write(|name, first, second| {
                    list.extend([json!(number), name.into(), first.into(), second.into()])
                });
            }
        }
        if list.is_empty() {
            String::new()
        } else {
            Value::Array(list).to_string()
        }
    }

    /// The node that the generator wrote as `text`, with its [`hints_text`](Self::hints_text).
    pub(crate) fn embedded(text: &str, hints: &str) -> Self {
        let mut root = Node::from(parse_own(text));
        let list = if hints.is_empty() {
            Value::Null
        } else {
            parse_own(hints)
        };
        let mut hints = list
            .as_array()
            .map_or(&[][..], Vec::as_slice)
            .chunks(4)
            .peekable();
        let mut number = 0;
        root.walk(|node| {
            while let Some(hint) = hints.next_if(|hint| hint[0] == number) {
                let text = |index: usize| hint[index].as_str().unwrap_or_default();
                node.hints_mut().read(text(1), text(2), text(3));
            }
            number += 1;
        });
        root.mark_as_generated();
        root
    }

    /// Sets [`Hints::is_generated`] on each object.
    pub fn mark_as_generated(&mut self) {
        self.walk(|node| {
            if node.has(super::keywords::PROPERTIES) {
                node.hints_mut().is_generated = true;
            }
        });
    }
}
