//! The entries of a checker's tables, and each rule that they enforce.

use super::{ANY, Checker, Id, NEVER, Names, SCANNED, Selector, same_text};
use crate::number::Number;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::{BitAnd, BitOr};

/// A set of JSON types, with whole numbers apart from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Types(pub u8);

impl Types {
    pub const NONE: Types = Types(0);
    pub const NULL: Types = Types(1);
    pub const BOOLEAN: Types = Types(2);
    pub const INTEGER: Types = Types(4);
    pub const FRACTION: Types = Types(8);
    pub const NUMBER: Types = Types(12);
    pub const STRING: Types = Types(16);
    pub const ARRAY: Types = Types(32);
    pub const OBJECT: Types = Types(64);
    pub const CONTAINERS: Types = Types(96);
    pub const ALL: Types = Types(127);

    pub fn named(name: &str) -> Option<Types> {
        Some(match name {
            "null" => Types::NULL,
            "boolean" => Types::BOOLEAN,
            "integer" => Types::INTEGER,
            "number" => Types::NUMBER,
            "string" => Types::STRING,
            "array" => Types::ARRAY,
            "object" => Types::OBJECT,
            _ => return None,
        })
    }

    #[inline]
    pub fn has(self, any_of: Types) -> bool {
        self.0 & any_of.0 != 0
    }

    pub fn without(self, other: Types) -> Types {
        Types(self.0 & !other.0)
    }
}

impl BitOr for Types {
    type Output = Types;
    fn bitor(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Types;
    fn bitand(self, other: Types) -> Types {
        Types(self.0 & other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar<'a> {
    Null,
    Bool(bool),
    Number(Number),
    String(&'a str),
}

impl<'a> Scalar<'a> {
    pub fn of(value: &'a Value) -> Option<Self> {
        Some(match value {
            Value::Null => Scalar::Null,
            Value::Bool(bool) => Scalar::Bool(*bool),
            Value::Number(number) => Scalar::Number(Number::of(number)),
            Value::String(text) => Scalar::String(text),
            Value::Array(_) | Value::Object(_) => return None,
        })
    }

    #[inline(always)]
    pub fn types(self) -> Types {
        match self {
            Scalar::Null => Types::NULL,
            Scalar::Bool(_) => Types::BOOLEAN,
            Scalar::Number(number) if number.is_whole() => Types::INTEGER,
            Scalar::Number(_) => Types::FRACTION,
            Scalar::String(_) => Types::STRING,
        }
    }

    pub fn to_value(self) -> Value {
        match self {
            Scalar::Null => Value::Null,
            Scalar::Bool(bool) => bool.into(),
            Scalar::Number(Number::Int(int)) => serde_json::Number::from_i128(int)
                .map_or_else(|| (int as f64).into(), Value::Number),
            Scalar::Number(Number::Float(float)) => float.into(),
            Scalar::String(text) => text.into(),
        }
    }
}

/// The values of `enum` or `const`. All are scalars.
#[derive(Debug, PartialEq)]
pub(crate) struct Literals {
    pub values: Vec<Value>,
    /// The position of each string among the values.
    pub strings: Names<usize>,
}

impl Literals {
    #[inline]
    pub fn position(&self, scalar: Scalar) -> Option<usize> {
        match scalar {
            Scalar::String(text) => self.strings.get(text).copied(),
            _ => self
                .values
                .iter()
                .position(|value| Scalar::of(value) == Some(scalar)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bound {
    AtLeast(Number),
    AtMost(Number),
    Above(Number),
    Below(Number),
    MultipleOf(Number),
}

impl Bound {
    #[inline]
    fn admits(self, number: Number) -> bool {
        match self {
            Bound::AtLeast(limit) => number >= limit,
            Bound::AtMost(limit) => number <= limit,
            Bound::Above(limit) => number > limit,
            Bound::Below(limit) => number < limit,
            Bound::MultipleOf(factor) => number.is_multiple_of(factor),
        }
    }
}

/// Limits on a length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Count {
    pub min: usize,
    pub max: usize,
}

impl Default for Count {
    fn default() -> Self {
        Count {
            min: 0,
            max: usize::MAX,
        }
    }
}

impl Count {
    #[inline]
    pub fn admits(self, count: usize) -> bool {
        (self.min..=self.max).contains(&count)
    }
}

/// One schema. It either has `branches`, or rules of its own.
#[derive(Debug, Default)]
pub(crate) struct Node {
    /// No value of another type is accepted.
    pub types: Types,
    /// Every scalar of these types is accepted.
    pub free: Types,
    /// Every integer from the first to the second is accepted.
    pub free_integers: Option<(i64, i64)>,
    pub literals: Option<Box<Literals>>,
    pub bounds: Vec<Bound>,
    pub length: Count,
    /// The `pattern` and `format`, as a rule of the text engine.
    pub text_rule: Option<Id>,
    /// The rules for arrays. In a union, those of the branch to try first.
    pub array: Option<Id>,
    /// The rules for objects, unless there is a `selector`.
    pub object: Option<Id>,
    pub selector: Option<Box<Selector>>,
    /// The alternatives of `anyOf`, flattened. A `$ref` is a union of one.
    pub branches: Option<Vec<Id>>,
    /// The types that more than one of the branches has.
    pub contested: Types,
    /// The node has keywords that only the engine knows. The verdict is the engine's; the rest is a sketch.
    pub foreign: Option<Id>,
    /// The node stands for the items of an array with `uniqueItems`.
    pub is_unique_item: bool,
    pub notes: Vec<(Box<str>, Value)>,
}

impl Node {
    /// Whether the shortcuts alone show that `scalar` is accepted.
    #[inline(always)]
    pub fn is_free(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Number(Number::Int(int)) => self
                .free_integers
                .is_some_and(|(min, max)| (min.into()..=max.into()).contains(&int)),
            _ => self.free.has(scalar.types()),
        }
    }

    #[inline]
    pub fn note(&self, name: &str) -> Option<&Value> {
        self.notes
            .iter()
            .find(|(noted, _)| same_text(noted, name))
            .map(|(_, note)| note)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Array {
    pub prefix: Vec<Id>,
    pub rest: Id,
    pub count: Count,
    pub unique: bool,
}

impl Array {
    #[inline]
    pub fn item(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}

#[derive(Debug)]
pub(crate) struct Property {
    pub name: Box<str>,
    pub node: Id,
    pub required: bool,
}

#[derive(Debug)]
pub(crate) struct Object {
    pub properties: Vec<Property>,
    /// Only for an object with too many properties to scan.
    positions: Option<Names<usize>>,
    pub required: usize,
    /// The node for other members. A closed object has none.
    pub rest: Option<Id>,
    /// The node for the keys of other members.
    pub keys: Id,
}

impl Object {
    /// A required name that `properties` lacks becomes one, with the node `rest`.
    pub fn new<'a>(
        properties: Vec<Property>,
        required: impl Iterator<Item = &'a str>,
        rest: Id,
        keys: Id,
    ) -> Self {
        let mut object = Object {
            properties,
            positions: None,
            required: 0,
            rest: (rest != NEVER).then_some(rest),
            keys,
        };
        object.index();
        let mut undeclared = BTreeSet::new();
        for name in required {
            match object.position(name) {
                Some(position) => object.properties[position].required = true,
                None => drop(undeclared.insert(name)),
            }
        }
        if !undeclared.is_empty() {
            let declare = |name: &str| Property {
                name: name.into(),
                node: rest,
                required: true,
            };
            object
                .properties
                .extend(undeclared.into_iter().map(declare));
            object.index();
        }
        object.required = object
            .properties
            .iter()
            .filter(|property| property.required)
            .count();
        object
    }

    pub fn any() -> Self {
        Object::new(Vec::new(), std::iter::empty(), ANY, ANY)
    }

    fn index(&mut self) {
        let names = self.properties.iter().map(|property| &*property.name);
        self.positions = (names.len() > SCANNED).then(|| Names::new(names.zip(0..)));
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => positions.get(key).copied(),
            None => self
                .properties
                .iter()
                .position(|property| same_text(&property.name, key)),
        }
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        self.position(key)
            .map(|position| &self.properties[position])
    }
}

/// The rule that a scalar breaks.
pub(crate) enum Fault {
    Type,
    Literal,
    Bound(Bound),
    Length(usize),
    Text,
}

impl Checker {
    /// The first rule of `node`'s own that `scalar` breaks.
    #[inline]
    pub fn fault(&self, node: &Node, scalar: Scalar) -> Option<Fault> {
        if let Some(literals) = &node.literals
            && literals.position(scalar).is_none()
        {
            return Some(Fault::Literal);
        }
        if !node.types.has(scalar.types()) {
            return Some(Fault::Type);
        }
        match scalar {
            Scalar::Number(number) => node
                .bounds
                .iter()
                .find(|bound| !bound.admits(number))
                .copied()
                .map(Fault::Bound),
            Scalar::String(text) => {
                if node.length != Count::default() {
                    let length = text.chars().count();
                    if !node.length.admits(length) {
                        return Some(Fault::Length(length));
                    }
                }
                let (rule, engine) = (node.text_rule?, self.text_engine.as_ref()?);
                (!engine.accepts(rule, &text.into())).then_some(Fault::Text)
            }
            Scalar::Null | Scalar::Bool(_) => None,
        }
    }

    #[inline]
    pub fn accepts_scalar(&self, node: &Node, scalar: Scalar) -> bool {
        if let (Some(rule), Some(engine)) = (node.foreign, &self.foreign_engine) {
            return engine.accepts(rule, &scalar.to_value());
        }
        match &node.branches {
            Some(branches) => branches
                .iter()
                .any(|branch| self.accepts_scalar(&self.nodes[*branch], scalar)),
            None => self.fault(node, scalar).is_none(),
        }
    }

    pub fn id_of(&self, node: &Node) -> Id {
        (std::ptr::from_ref(node).addr() - self.nodes.as_ptr().addr()) / size_of::<Node>()
    }

    /// The nodes that `id` is a choice between: its branches, or itself alone.
    pub fn alternatives(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        let branches = self.nodes[id].branches.as_deref();
        branches
            .unwrap_or_default()
            .iter()
            .copied()
            .chain(branches.is_none().then_some(id))
    }

    /// The values that `id` allows, if it lists them all.
    pub fn literals(&self, id: Id) -> Option<Vec<&Value>> {
        let mut values = Vec::new();
        for branch in self.alternatives(id) {
            match &self.nodes[branch] {
                Node {
                    literals: Some(literals),
                    ..
                } => values.extend(&literals.values),
                Node {
                    types: Types::NULL, ..
                } => values.push(&Value::Null),
                _ => return None,
            }
        }
        Some(values)
    }
}
