//! Turns a schema's nodes into rules.

use super::foreign::{changes_meanings, foreign_keyword};
use super::formats::{FOR_ENGINE, Format};
use super::rules::{ANY, Array, Bound, Count, Foreign, Literals, NEVER};
use super::union::Union;
use super::{Id, Object, Property, Rule, StartEngine, Tables};
use crate::error::Error;
use crate::json::pointer::{self, Path};
use crate::json::{Head, Number, Types};
use crate::schema::keywords::*;
use crate::schema::{IntegerRange, Node};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::HashMap;

/// What tables are made for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Verdict,
    /// They hold what they can of the schema, to tell what a value is meant to be. No part of them is foreign.
    Sketch,
}

/// Tables whose engines have not been started.
pub(crate) struct Compiled<'a> {
    schema: &'a Node,
    tables: Tables,
    /// The rules of the schemas that `$ref`s name, by pointer.
    targets: HashMap<(String, Purpose), Id>,
    unread: Vec<(Id, String, Purpose, Cow<'a, Node>)>,
    /// The rule for each set of types that has no further demand.
    bare: HashMap<Types, Id>,
    /// The schemas for the text engine, each with its number.
    texts: HashMap<(Option<String>, Option<String>), usize>,
    /// The pointers of the schemas for the foreign engine.
    foreign: Vec<String>,
    /// The first keyword that needs an engine, with its pointer.
    need: Option<(String, String)>,
    /// Some keyword changes what the others mean, so only the engine can judge any part.
    is_wholly_foreign: bool,
    dangling: Option<Error>,
}

/// Where a node stands, and what it is compiled for.
#[derive(Clone, Copy)]
struct At<'p> {
    base: &'p str,
    path: &'p Path<'p>,
    purpose: Purpose,
}

impl At<'_> {
    fn pointer(self) -> String {
        format!("{}{}", self.base, self.path)
    }
}

impl<'a> Compiled<'a> {
    pub fn new(schema: &'a Node, purpose: Purpose) -> Result<Self, Error> {
        let rules = vec![
            Rule {
                types: Types::ALL,
                ..Rule::default()
            },
            Rule::default(),
        ];
        let mut this = Compiled {
            schema,
            tables: Tables {
                rules,
                root: ANY,
                text_engine: None,
                foreign_engine: None,
            },
            targets: HashMap::new(),
            unread: Vec::new(),
            bare: HashMap::from([(Types::ALL, ANY)]),
            texts: HashMap::new(),
            foreign: Vec::new(),
            need: None,
            is_wholly_foreign: false,
            dangling: None,
        };
        this.tables.root = this.read_all(purpose);
        // An `$id` changes what the pointers below it are relative to.
        if let Some(dangling) = this.dangling.take()
            && !schema
                .descendants()
                .any(|node| node.has(ID) || node.content("id").is_some())
        {
            return Err(dangling);
        }
        if this.is_wholly_foreign {
            let foreign = Some(Foreign {
                number: 0,
                sketch: this.read_all(Purpose::Sketch),
            });
            this.tables.root = this.push(Rule {
                types: Types::ALL,
                foreign,
                ..Rule::default()
            });
            (this.foreign, this.texts) = (vec![String::new()], HashMap::new());
        }
        this.tables.link(purpose).map_err(|(id, problem)| {
            let target = this.targets.iter().find(|(_, target)| **target == id);
            Error::schema(target.map_or("", |((pointer, _), _)| pointer), problem)
        })?;
        Ok(this)
    }

    /// The keyword for which an engine is needed, and its pointer.
    pub fn need(self) -> Option<(String, String)> {
        self.need
    }

    pub fn without_engines(self) -> Tables {
        self.tables
    }

    pub fn start(mut self, start: Option<StartEngine>) -> Result<Tables, Error> {
        let Some((keyword, pointer)) = self.need else {
            return Ok(self.tables);
        };
        let Some(start) = start else {
            let problem = format!(
                "`{keyword}` is malformed, or needs the `boon` feature of gen-jsonschema-runtime"
            );
            return Err(Error::schema(pointer, problem));
        };
        if !self.foreign.is_empty() {
            self.tables.foreign_engine = Some(start(self.schema.to_value(), &self.foreign, false)?);
        }
        if !self.texts.is_empty() {
            let mut schemas = vec![json!({}); self.texts.len()];
            for ((pattern, format), number) in self.texts {
                for (keyword, text) in [(PATTERN, pattern), (FORMAT, format)] {
                    if let Some(text) = text {
                        schemas[number][keyword.name] = text.into();
                    }
                }
            }
            let pointers: Vec<_> = (0..schemas.len())
                .map(|number| format!("/anyOf/{number}"))
                .collect();
            self.tables.text_engine = Some(start(json!({ "anyOf": schemas }), &pointers, true)?);
        }
        Ok(self.tables)
    }

    /// Compiles the root, and all that it leads to.
    fn read_all(&mut self, purpose: Purpose) -> Id {
        let root = self.target(String::new(), purpose).unwrap_or(NEVER);
        while let Some((id, pointer, purpose, node)) = self.unread.pop() {
            self.tables.rules[id] = *self.rule(
                &node,
                At {
                    base: &pointer,
                    path: &Path::Root,
                    purpose,
                },
            );
        }
        root
    }

    /// Targets are read later, so that neither a cycle nor a long chain of references recurses.
    fn target(&mut self, pointer: String, purpose: Purpose) -> Option<Id> {
        if let Some(id) = self.targets.get(&(pointer.clone(), purpose)) {
            return Some(*id);
        }
        let node = self.schema.find(&pointer)?;
        let id = self.push(Rule::default());
        self.targets.insert((pointer.clone(), purpose), id);
        self.unread.push((id, pointer, purpose, node));
        Some(id)
    }

    fn push(&mut self, rule: Rule) -> Id {
        self.tables.rules.push(rule);
        self.tables.rules.len() - 1
    }

    fn child(&mut self, node: &Node, path: &Path, at: At) -> Id {
        if let Some(accepts) = node.as_boolean() {
            return if accepts { ANY } else { NEVER };
        }
        let rule = self.rule(node, At { path, ..at });
        self.share(rule, node)
    }

    /// Most properties have only a type, and those of one type have one rule.
    /// The box keeps rules off the stack, which a deep schema would overflow.
    #[inline(never)]
    fn share(&mut self, rule: Box<Rule>, node: &Node) -> Id {
        let is_bare = rule.hints.is_none()
            && rule.foreign.is_none()
            && node
                .names()
                .all(|name| name == TYPE.name || name == DESCRIPTION.name);
        match self.bare.get(&rule.types) {
            Some(id) if is_bare => *id,
            _ => {
                if is_bare {
                    self.bare.insert(rule.types, self.tables.rules.len());
                }
                self.push(*rule)
            }
        }
    }

    fn child_in(&mut self, node: &Node, keyword: Keyword<Node>, at: At) -> Id {
        node.get(keyword).map_or(ANY, |child| {
            self.child(child, &Path::Key(at.path, keyword.name), at)
        })
    }

    fn children_in(&mut self, node: &Node, keyword: Keyword<Vec<Node>>, at: At) -> Vec<Id> {
        let (path, mut ids) = (Path::Key(at.path, keyword.name), Vec::new());
        for (index, child) in node.list(keyword).iter().enumerate() {
            ids.push(self.child(child, &Path::Index(&path, index), at));
        }
        ids
    }

    fn rule(&mut self, node: &Node, at: At) -> Box<Rule> {
        if at.purpose == Purpose::Verdict {
            self.read_definitions(node, at);
            if let Some(keyword) = foreign_keyword(node) {
                return self.foreign(node, keyword, at);
            }
        }
        let mut rule = self.scalar_rule(node, at);
        if let Some(branches) = self.branches(node, at) {
            rule.union = Some(Box::new(Union::new(branches)));
            return rule;
        }
        if rule.types.has(Types::ARRAY) {
            self.read_array(&mut rule.array, node, at);
        }
        if rule.types.has(Types::OBJECT) {
            self.read_object(&mut rule.object, node, at);
        }
        rule
    }

    /// Definitions are read even when unused, so that a mistake in one does not wait for the day it is used.
    fn read_definitions(&mut self, node: &Node, at: At) {
        for keyword in [DEFS, DEFINITIONS] {
            for name in node.get(keyword).into_iter().flat_map(Named::keys) {
                self.target(
                    format!(
                        "{}/{}/{}",
                        at.pointer(),
                        keyword.name,
                        pointer::escape(name)
                    ),
                    at.purpose,
                );
            }
        }
    }

    #[inline(never)]
    fn foreign(&mut self, node: &Node, keyword: &str, at: At) -> Box<Rule> {
        self.need
            .get_or_insert_with(|| (keyword.to_owned(), at.pointer()));
        self.is_wholly_foreign |= node.descendants().any(changes_meanings);
        self.foreign.push(at.pointer());
        let number = self.foreign.len() - 1;
        let sketch = self.target(at.pointer(), Purpose::Sketch).unwrap_or(ANY);
        Box::new(Rule {
            types: Types::ALL,
            foreign: Some(Foreign { number, sketch }),
            ..Rule::default()
        })
    }

    /// A `$ref` is a union of one. In a sketch, so is every combinator, unless the node has a shape of its own.
    fn branches(&mut self, node: &Node, at: At) -> Option<Vec<Id>> {
        if node.properties().next().is_some() || node.has(ITEMS) || node.has(PREFIX_ITEMS) {
            return None;
        }
        if let Some(reference) = node.get(REF) {
            let target = self.target(pointer::from_reference(reference)?, at.purpose);
            if target.is_none() {
                self.dangling = Some(Error::schema(
                    at.pointer() + "/$ref",
                    format!("`$ref` {} names nothing", json!(reference)),
                ));
            }
            return Some(vec![target?]);
        }
        let keyword = [ANY_OF, ONE_OF, ALL_OF]
            .into_iter()
            .find(|keyword| !node.list(*keyword).is_empty())?;
        Some(self.children_in(node, keyword, at))
    }

    #[inline(never)]
    fn scalar_rule(&mut self, node: &Node, at: At) -> Box<Rule> {
        let (mut rule, hints) = (Box::<Rule>::default(), node.hints());
        rule.types = match node.as_boolean() {
            Some(false) => Types::NONE,
            _ => node.get(TYPE).map_or(Types::ALL, TypeList::set),
        };
        if let Some(values) =
            literals(node).filter(|values| values.iter().all(|value| Head::of(value).is_scalar()))
        {
            rule.types = rule.types & values.iter().map(|value| Head::of(value).types()).collect();
            rule.literals = Some(Box::new(Literals::new(values.to_vec())));
        }
        rule.bounds = bounds(node);
        rule.equality = hints.equality;
        rule.length = count(node, MIN_LENGTH, MAX_LENGTH);
        rule.hints = node.has_hints().then(|| Box::new(hints.clone()));

        let (mut pattern, format) = (node.get(PATTERN), node.get(FORMAT));
        rule.format = format.and_then(|name| Format::named(name));
        if let (Some(range), None) = (hints.quoted_range, rule.format) {
            (rule.format, pattern) = (Some(Format::Integer(range)), None);
        }
        let format = format.filter(|name| FOR_ENGINE.contains(&name.as_str()));
        if at.purpose == Purpose::Verdict && (pattern.is_some() || format.is_some()) {
            let keyword = if pattern.is_some() { PATTERN } else { FORMAT };
            self.need
                .get_or_insert_with(|| (keyword.name.to_owned(), at.pointer()));
            let next = self.texts.len();
            rule.text = Some(
                *self
                    .texts
                    .entry((pattern.cloned(), format.cloned()))
                    .or_insert(next),
            );
        }
        rule
    }

    fn read_array(&mut self, array: &mut Array, node: &Node, at: At) {
        array.prefix = self.children_in(node, PREFIX_ITEMS, at);
        array.rest = self.child_in(node, ITEMS, at);
        array.count = count(node, MIN_ITEMS, MAX_ITEMS);
        array.is_unique = node.get(UNIQUE_ITEMS) == Some(&true);
        array.has_pairs = node.hints().has_pairs;
    }

    fn read_object(&mut self, object: &mut Object, node: &Node, at: At) {
        let (path, mut properties) = (Path::Key(at.path, PROPERTIES.name), Vec::new());
        for (name, child) in node.properties() {
            let rule = self.child(child, &Path::Key(&path, name), at);
            let member = node.hints().members.get(name).cloned().unwrap_or_default();
            let default = match child.get(DEFAULT) {
                _ if !node.hints().is_generated => None,
                None if !member.null_differs => Some(Value::Null),
                default => default.cloned(),
            };
            properties.push(Property {
                default,
                ..Property::new(name, rule, member)
            });
        }
        let rest = self.child_in(node, ADDITIONAL_PROPERTIES, at);
        *object = Object::new(
            properties,
            node.list(REQUIRED),
            rest,
            self.child_in(node, PROPERTY_NAMES, at),
        );
    }
}

fn literals(node: &Node) -> Option<&[Value]> {
    node.get(CONST)
        .map(std::slice::from_ref)
        .or(node.get(ENUM).map(Vec::as_slice))
}

fn count(node: &Node, min: Keyword<u64>, max: Keyword<u64>) -> Count {
    let get = |keyword| {
        node.get(keyword)
            .map(|count| usize::try_from(*count).unwrap_or(usize::MAX))
    };
    Count(get(min).unwrap_or(0)..=get(max).unwrap_or(usize::MAX))
}

/// The bounds that the schema states, and then those of the Rust type.
fn bounds(node: &Node) -> Vec<Bound> {
    let get = |keyword| node.get(keyword).map(Number::of);
    let stated = [
        get(MINIMUM).map(Bound::AtLeast),
        get(MAXIMUM).map(Bound::AtMost),
        get(EXCLUSIVE_MINIMUM).map(Bound::Above),
        get(EXCLUSIVE_MAXIMUM).map(Bound::Below),
        get(MULTIPLE_OF).map(Bound::MultipleOf),
    ];
    let mut bounds: Vec<Bound> = stated.into_iter().flatten().collect();
    if let Some(IntegerRange { min, max }) = node.hints().range {
        let max = i128::try_from(max).map_or(
            Number::Digits("340282366920938463463374607431768211455"),
            Number::Int,
        );
        bounds.extend([Bound::AtLeast(Number::Int(min)), Bound::AtMost(max)]);
    }
    if node.hints().is_single_precision {
        // This is how `f32::MAX` is written, and it is a little more than its exact value.
        let max = 3.402_823_5e38;
        bounds.extend([
            Bound::AtLeast(Number::Float(-max)),
            Bound::AtMost(Number::Float(max)),
        ]);
    }
    bounds
}
