//! The tables that a schema is compiled into, and the rules for scalars.

use super::formats::Format;
use super::names::Names;
use super::union::Union;
use super::{Engine, Object, folded};
use crate::json::{Head, Kind, Number, Types};
use crate::schema::{Equality, Hints};
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

/// The index of a [`Rule`].
pub(crate) type Id = usize;
/// The rule that accepts everything.
pub(crate) const ANY: Id = 0;
/// The rule that accepts nothing.
pub(crate) const NEVER: Id = 1;

pub(crate) struct Tables {
    pub rules: Vec<Rule>,
    pub root: Id,
    /// Judges [`Rule::text`]. Without it, those rules pass.
    pub(super) text_engine: Option<Box<dyn Engine>>,
    /// Judges [`Rule::foreign`].
    pub(super) foreign_engine: Option<Box<dyn Engine>>,
}

/// One schema. It is a union, or is foreign, or has rules of its own.
#[derive(Default)]
pub(crate) struct Rule {
    /// No value of another type is accepted.
    pub types: Types,
    /// Every scalar of these types is accepted.
    pub free: Types,
    /// Every integer in this range is accepted.
    pub free_integers: Option<(i64, i64)>,
    /// The rule whose `array` judges every array here, unless that takes a choice.
    pub for_arrays: Option<Id>,
    /// The rule whose `object` judges every object here, unless that takes a choice.
    pub for_objects: Option<Id>,
    pub union: Option<Box<Union>>,
    pub foreign: Option<Foreign>,
    pub literals: Option<Box<Literals>>,
    pub bounds: Vec<Bound>,
    pub length: Count,
    pub format: Option<Format>,
    pub equality: Option<Equality>,
    /// The number under which the text engine knows the `pattern`, and any `format` that we do not.
    pub text: Option<usize>,
    pub array: Array,
    pub object: Object,
    pub hints: Option<Box<Hints>>,
}

/// A schema with keywords that only the engine knows.
#[derive(Clone, Copy)]
pub(crate) struct Foreign {
    /// The number under which the engine knows it.
    pub number: usize,
    /// As much of it as the tables can hold. That gives no verdict, but tells where an integer is wanted.
    pub sketch: Id,
}

impl Rule {
    pub fn hints(&self) -> &Hints {
        self.hints.as_deref().unwrap_or(Hints::none())
    }

    #[inline]
    pub fn is_free_integer(&self, int: i128) -> bool {
        self.free_integers
            .is_some_and(|(min, max)| (min.into()..=max.into()).contains(&int))
    }

    #[inline]
    pub fn for_kind(&self, kind: Kind) -> Option<Id> {
        if kind == Kind::Array {
            self.for_arrays
        } else {
            self.for_objects
        }
    }
}

/// The values of `enum` or `const`. All are scalars.
pub(crate) struct Literals {
    pub values: Vec<Value>,
    /// The position of each string among the values.
    strings: Names<usize>,
    /// The position of the only string with each [`folded`] spelling.
    loose: OnceLock<Names<Option<usize>>>,
}

impl Literals {
    pub fn new(values: Vec<Value>) -> Self {
        let strings = Names::new(
            values
                .iter()
                .zip(0..)
                .filter_map(|(value, position)| Some((value.as_str()?, position))),
        );
        Literals {
            values,
            strings,
            loose: OnceLock::new(),
        }
    }

    #[inline]
    pub fn position(&self, head: &Head) -> Option<usize> {
        match head {
            Head::String(text) => self.strings.get(text).copied(),
            _ => self
                .values
                .iter()
                .position(|value| Head::of(value) == *head),
        }
    }

    /// The position of the only value that `text` can be a loose spelling of.
    pub fn loose_position(&self, text: &str) -> Option<usize> {
        let loose = self.loose.get_or_init(|| {
            let mut positions = BTreeMap::new();
            for (position, value) in self.values.iter().enumerate() {
                if let Some(spelling) = value.as_str().and_then(folded) {
                    positions
                        .entry(spelling)
                        .and_modify(|known| *known = None)
                        .or_insert(Some(position));
                }
            }
            Names::new(positions)
        });
        *loose.get(&folded(text)?)?
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Bound {
    AtLeast(Number<'static>),
    AtMost(Number<'static>),
    Above(Number<'static>),
    Below(Number<'static>),
    MultipleOf(Number<'static>),
}

impl Bound {
    #[inline]
    fn admits(self, number: Number) -> bool {
        match self {
            Bound::AtLeast(limit) => number.compare(limit).is_ge(),
            Bound::AtMost(limit) => number.compare(limit).is_le(),
            Bound::Above(limit) => number.compare(limit).is_gt(),
            Bound::Below(limit) => number.compare(limit).is_lt(),
            Bound::MultipleOf(factor) => number.is_multiple_of(factor),
        }
    }
}

/// Limits on a length.
#[derive(Clone, PartialEq)]
pub(crate) struct Count(pub RangeInclusive<usize>);

impl Default for Count {
    fn default() -> Self {
        Count(0..=usize::MAX)
    }
}

impl Count {
    #[inline]
    pub fn admits(&self, count: usize) -> bool {
        self.0.contains(&count)
    }
}

#[derive(Default)]
pub(crate) struct Array {
    pub prefix: Vec<Id>,
    pub rest: Id,
    pub count: Count,
    /// No two items may be equal.
    pub is_unique: bool,
    /// No two items may have equal first elements.
    pub has_pairs: bool,
}

impl Array {
    #[inline]
    pub fn item(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.rest)
    }
}

/// What a scalar breaks.
pub(crate) enum Broken {
    Type,
    Literal,
    Bound(Bound),
    Length(usize),
    Format(Format),
    Text(usize),
}

impl std::ops::Index<Id> for Tables {
    type Output = Rule;

    #[inline]
    fn index(&self, id: Id) -> &Rule {
        &self.rules[id]
    }
}

impl Tables {
    #[inline]
    pub fn root(&self) -> &Rule {
        &self[self.root]
    }

    /// The first of `rule`'s own demands that `scalar` breaks.
    #[inline]
    pub fn broken(&self, rule: &Rule, scalar: &Head) -> Option<Broken> {
        if rule
            .literals
            .as_ref()
            .is_some_and(|literals| literals.position(scalar).is_none())
        {
            return Some(Broken::Literal);
        }
        match scalar {
            _ if !rule.types.has(scalar.types()) => Some(Broken::Type),
            Head::Number(number) => rule
                .bounds
                .iter()
                .find(|bound| !bound.admits(*number))
                .copied()
                .map(Broken::Bound),
            Head::String(text) => self.broken_by_text(rule, text),
            _ => None,
        }
    }

    #[inline]
    fn broken_by_text(&self, rule: &Rule, text: &str) -> Option<Broken> {
        if rule.length != Count::default() {
            let length = text.chars().count();
            if !rule.length.admits(length) {
                return Some(Broken::Length(length));
            }
        }
        if let Some(format) = rule.format.filter(|format| !format.admits(text)) {
            return Some(Broken::Format(format));
        }
        let (number, engine) = (rule.text?, self.text_engine.as_ref()?);
        engine
            .judge(number, &text.into(), false)
            .is_err()
            .then_some(Broken::Text(number))
    }

    #[inline]
    pub fn accepts_scalar(&self, rule: &Rule, scalar: &Head) -> bool {
        match (&rule.union, rule.foreign, &self.foreign_engine) {
            (Some(union), ..) => union
                .scalars
                .iter()
                .any(|branch| self.accepts_scalar(&self[*branch], scalar)),
            (_, Some(foreign), Some(engine)) => engine
                .judge(foreign.number, &scalar.to_value(), false)
                .is_ok(),
            _ => self.broken(rule, scalar).is_none(),
        }
    }

    /// Whether `7.0` has to become `7` for the Rust type that `rule` describes. Where a branch takes it as it is, it
    /// goes where serde would put it.
    pub fn wants_integer(&self, rule: &Rule, number: &Head) -> bool {
        let mut accepting = self
            .scalar_branches(rule)
            .filter(|branch| self.accepts_scalar(branch, number))
            .peekable();
        accepting.peek().is_some()
            && accepting.all(|branch| match branch.foreign {
                Some(foreign) => self.wants_integer(&self[foreign.sketch], number),
                None => !branch.types.has(Types::FRACTION),
            })
    }

    /// The rules that `rule` is a choice between: its branches, or itself alone.
    pub fn branches<'t>(&'t self, rule: &'t Rule) -> impl Iterator<Item = &'t Rule> + Clone {
        let branches = rule.union.as_ref().map_or(&[][..], |union| &union.branches);
        branches
            .iter()
            .map(|branch| &self[*branch])
            .chain(rule.union.is_none().then_some(rule))
    }

    /// Those of the [`branches`](Self::branches) that may take a scalar.
    pub fn scalar_branches<'t>(&'t self, rule: &'t Rule) -> impl Iterator<Item = &'t Rule> {
        let branches = rule.union.as_ref().map_or(&[][..], |union| &union.scalars);
        branches
            .iter()
            .map(|branch| &self[*branch])
            .chain(rule.union.is_none().then_some(rule))
    }

    /// The values that `rule` allows, if it lists them all.
    pub fn literals<'t>(&'t self, rule: &'t Rule) -> Option<Vec<&'t Value>> {
        let mut values = Vec::new();
        for branch in self.branches(rule) {
            match &branch.literals {
                Some(literals) => values.extend(&literals.values),
                None if branch.types == Types::NULL => values.push(&Value::Null),
                None => return None,
            }
        }
        Some(values)
    }
}
