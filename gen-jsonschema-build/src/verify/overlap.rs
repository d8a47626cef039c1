//! How serde's code for one type treats the JSON that another type's schema accepts.
//!
//! ```text
//! struct Read { path: String }
//! struct Write { path: String, body: String }
//! struct Seek { path: u32 }
//! ```
//!
//! `Read` takes all of the JSON of a `Write` and drops a part of it, but takes none of the JSON of a `Seek`.

use crate::model::{Array, Fallback, Kind, Literals, Object, Requirement, Shape, Table, Text};
use serde_json::Value;
use std::collections::HashMap;

/// How serde's code for one shape, the reader, treats the JSON that another shape's schema accepts.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    /// It reads some of it.
    pub some: bool,
    /// It is known to read all of it.
    pub all: bool,
    /// It reads some of it and loses information.
    pub loses: bool,
}

const NONE: Overlap = Overlap {
    some: false,
    all: false,
    loses: false,
};
const SOME: Overlap = Overlap { some: true, ..NONE };
const ALL: Overlap = Overlap { all: true, ..SOME };
const LOSSY: Overlap = Overlap {
    loses: true,
    ..SOME
};

impl Overlap {
    fn of(some: bool, all: bool) -> Self {
        Overlap {
            some,
            all: some && all,
            loses: false,
        }
    }

    /// Both parts are in the JSON.
    fn and(self, other: Overlap) -> Self {
        let some = self.some && other.some;
        Overlap {
            some,
            all: self.all && other.all,
            loses: some && (self.loses || other.loses),
        }
    }

    /// The JSON is one or the other.
    fn or(self, other: Overlap) -> Self {
        Overlap {
            some: self.some || other.some,
            all: self.all && other.all,
            loses: self.loses || other.loses,
        }
    }

    /// The part can be left out.
    fn optional(self) -> Self {
        Overlap { some: true, ..self }
    }
}

/// Shapes that comparisons need, and that must outlive them.
pub struct Constants {
    any: Shape,
    null: Shape,
}

impl Constants {
    pub fn new() -> Self {
        Constants {
            any: Kind::Any.into(),
            null: Kind::Null.into(),
        }
    }
}

pub struct Comparer<'a> {
    table: &'a Table,
    any: &'a Shape,
    null: &'a Shape,
    memo: HashMap<(*const Shape, *const Shape), Overlap>,
}

impl<'a> Comparer<'a> {
    pub fn new(table: &'a Table, constants: &'a Constants) -> Self {
        Comparer {
            table,
            any: &constants.any,
            null: &constants.null,
            memo: HashMap::new(),
        }
    }

    /// A variant that reads any JSON and loses none is a `Value`, which keeps what it is given, and so does no harm.
    pub fn swallows(&mut self, earlier: &'a Shape, later: &'a Shape) -> Option<Overlap> {
        Some(self.compare(earlier, later))
            .filter(|overlap| overlap.loses || overlap.all && !self.compare(earlier, self.any).all)
    }

    pub fn compare(&mut self, reader: &'a Shape, written: &'a Shape) -> Overlap {
        let key = (std::ptr::from_ref(reader), std::ptr::from_ref(written));
        if let Some(overlap) = self.memo.get(&key) {
            return *overlap;
        }
        // Two recursive types lead back to this same pair, and must find a provisional answer there.
        self.memo.insert(key, SOME);
        let mut overlap = self.compare_kinds(reader, written);
        overlap.all &= !reader.reading.is_fallible && !reader.reading.is_vouched_for;
        self.memo.insert(key, overlap);
        overlap
    }

    fn compare_kinds(&mut self, reader: &'a Shape, written: &'a Shape) -> Overlap {
        match (&reader.kind, &written.kind) {
            (Kind::Named(a), Kind::Named(b)) if a == b => {
                Overlap::of(true, !self.table[*a].body.reading.is_fallible)
            }
            (Kind::Named(id), _) => self.compare(&self.table[*id].body, written),
            (_, Kind::Named(id)) => self.compare(reader, &self.table[*id].body),
            (Kind::Invalid, _) | (_, Kind::Invalid) => NONE,
            (Kind::Any, _) => ALL,
            (_, Kind::Union { branches, .. }) => branches
                .iter()
                .map(|branch| self.compare(reader, branch))
                .reduce(Overlap::or)
                .unwrap_or(NONE),
            (_, Kind::Nullable(inner)) => self
                .compare(reader, inner)
                .or(self.compare(reader, self.null)),
            (Kind::Nullable(_), Kind::Null) => ALL,
            (Kind::Nullable(inner), _) => self.compare(inner, written),
            (Kind::Union { branches, .. }, _) => {
                let mut overlap = NONE;
                for branch in branches.iter() {
                    let next = self.compare(branch, written);
                    overlap = Overlap {
                        all: next.all,
                        ..overlap.or(next)
                    };
                    if overlap.all {
                        break;
                    }
                }
                overlap
            }
            (Kind::Object(object), Kind::Any) => self.object_reads_any(object),
            (Kind::Array(array), Kind::Any) => {
                let loses = array
                    .prefix
                    .iter()
                    .chain(&array.rest)
                    .any(|item| self.compare(item, written).loses);
                Overlap {
                    loses: loses || array.is_set,
                    ..SOME
                }
            }
            (Kind::Literals(literals), Kind::Any) if literals.catches_all => LOSSY,
            (_, Kind::Any) => SOME,
            (Kind::Object(reader), Kind::Object(written)) => self.objects(reader, written),
            (Kind::Object(reader), Kind::Array(written)) if reader.reading.reads_arrays => {
                self.struct_reads_array(reader, written)
            }
            (Kind::Literals(literals), Kind::Object(written)) if literals.are_variants => {
                self.variant_reads_object(literals, written)
            }
            (Kind::Array(reader), Kind::Array(written)) => self.arrays(reader, written),
            (reader, written) => scalars(reader, written),
        }
    }

    fn object_reads_any(&mut self, object: &'a Object) -> Overlap {
        let mut inner = object
            .properties
            .iter()
            .map(|property| &property.shape)
            .chain(object.rest.iter().map(|rest| &rest.values));
        let ignores_keys = !object.reading.denies_unknown && object.rest.is_none();
        Overlap {
            loses: ignores_keys || inner.any(|shape| self.compare(shape, self.any).loses),
            ..SOME
        }
    }

    fn objects(&mut self, reader: &'a Object, written: &'a Object) -> Overlap {
        let unknown = if reader.reading.denies_unknown {
            NONE
        } else {
            Overlap { all: true, ..LOSSY }
        };
        let mut overlap = ALL;
        for property in &written.properties {
            let part = match (
                reader
                    .properties
                    .iter()
                    .find(|field| field.names().any(|name| *name == property.name)),
                &reader.rest,
            ) {
                (Some(field), _) if field.requirement == Requirement::Ignored => Overlap {
                    loses: !self.compare(&field.shape, &property.shape).all,
                    ..ALL
                },
                (Some(field), _) => self.compare(&field.shape, &property.shape),
                (None, Some(rest)) => self
                    .compare(&rest.values, &property.shape)
                    .and(key_fits(&rest.keys.kind, &property.name)),
                (None, None) => unknown,
            };
            overlap = overlap.and(if property.is_required() {
                part
            } else {
                part.optional()
            });
        }
        for field in reader
            .properties
            .iter()
            .filter(|field| field.requirement == Requirement::Required)
        {
            let given = written
                .properties
                .iter()
                .find(|property| field.names().any(|name| *name == property.name));
            overlap = overlap.and(match (given, &written.rest) {
                (Some(property), _) if property.is_required() => ALL,
                (Some(property), _) => Overlap {
                    all: false,
                    ..self.compare(&field.shape, &property.shape)
                },
                (None, Some(rest)) => Overlap {
                    all: false,
                    ..self
                        .compare(&field.shape, &rest.values)
                        .and(key_fits(&rest.keys.kind, &field.name))
                },
                (None, None) => NONE,
            });
        }
        match (&reader.rest, &written.rest) {
            (_, None) => overlap,
            (None, Some(_)) => overlap.and(unknown.optional()),
            (Some(reader), Some(written)) => overlap.and(
                self.compare(&reader.keys, &written.keys)
                    .and(self.compare(&reader.values, &written.values))
                    .optional(),
            ),
        }
    }

    /// serde also reads the unit variant `"Stop"` from `{"Stop": null}`, which turns the object into something else.
    fn variant_reads_object(&mut self, literals: &Literals, written: &'a Object) -> Overlap {
        let required = written
            .properties
            .iter()
            .filter(|property| property.is_required())
            .count();
        let declares_one = written.properties.iter().any(|property| {
            usize::from(property.is_required()) == required
                && literals.values.iter().any(|value| *value == property.name)
                && self.compare(self.null, &property.shape).some
        });
        let may_have_one = required == 0
            && written
                .rest
                .as_ref()
                .is_some_and(|rest| self.compare(self.null, &rest.values).some);
        if declares_one || may_have_one {
            LOSSY
        } else {
            NONE
        }
    }

    /// A derived struct also reads its fields from an array, which turns the array into something else.
    fn struct_reads_array(&mut self, reader: &'a Object, written: &'a Array) -> Overlap {
        let fields: Vec<_> = reader
            .properties
            .iter()
            .filter(|field| field.requirement != Requirement::Ignored)
            .collect();
        let shortest = fields
            .iter()
            .rposition(|field| field.default == Fallback::None)
            .map_or(0, |last| last + 1);
        let length = shortest.max(written.min);
        let mut items = written.prefix.iter().chain(written.rest.iter().cycle());
        let fits = length <= fields.len().min(written.max.unwrap_or(usize::MAX))
            && fields[..length].iter().all(|field| {
                items
                    .next()
                    .is_some_and(|item| self.compare(&field.shape, item).some)
            });
        if fits { LOSSY } else { NONE }
    }

    fn arrays(&mut self, reader: &'a Array, written: &'a Array) -> Overlap {
        let (reader_max, written_max) = (
            reader.max.unwrap_or(usize::MAX),
            written.max.unwrap_or(usize::MAX),
        );
        let (shortest, longest) = (reader.min.max(written.min), reader_max.min(written_max));
        let mut overlap = Overlap::of(
            shortest <= longest,
            reader.min <= written.min && written_max <= reader_max,
        );
        let item = |array: &'a Array, at: usize| array.prefix.get(at).or(array.rest.as_ref());
        for at in 0..longest.min(reader.prefix.len().max(written.prefix.len()) + 1) {
            let mut part = item(reader, at)
                .zip(item(written, at))
                .map_or(NONE, |(reader, written)| self.compare(reader, written));
            part.loses |= part.some && reader.is_set && !written.is_set;
            overlap = overlap.and(if at < shortest { part } else { part.optional() });
        }
        overlap
    }
}

fn key_fits(keys: &Kind, name: &str) -> Overlap {
    reads_value(keys, &name.into())
}

fn scalars(reader: &Kind, written: &Kind) -> Overlap {
    match (reader, written) {
        (_, Kind::Literals(literals)) => literals
            .values
            .iter()
            .map(|value| reads_value(reader, value))
            .reduce(Overlap::or)
            .unwrap_or(NONE),
        (Kind::Literals(literals), Kind::String(_)) if literals.catches_all => LOSSY,
        (Kind::Literals(literals), _)
            if literals
                .index
                .is_some_and(|index| reads_value(written, &index.into()).some)
                && type_name(written) == Some("number") =>
        {
            LOSSY
        }
        (Kind::Literals(literals), _) => Overlap::of(
            literals
                .values
                .iter()
                .any(|value| reads_value(written, value).some),
            false,
        ),
        (Kind::Null, Kind::Null)
        | (Kind::Bool, Kind::Bool)
        | (Kind::Float { .. }, Kind::Integer(_) | Kind::Float { .. }) => ALL,
        (Kind::Integer(_), Kind::Float { .. }) => SOME,
        (Kind::Integer(a), Kind::Integer(b)) => Overlap::of(
            a.min <= b.max && b.min <= a.max,
            a.min <= b.min && b.max <= a.max,
        ),
        (Kind::String(a), Kind::String(b)) => Overlap::of(true, *a == Text::default() || a == b),
        // Little is known of a hand-written schema, but two that state different types have nothing in common.
        (Kind::Given(schema), other) | (other, Kind::Given(schema)) => Overlap::of(
            schema["type"]
                .as_str()
                .zip(type_name(other))
                .is_none_or(|(a, b)| a.replace("integer", "number") == b),
            false,
        ),
        (Kind::Definition(_) | Kind::Rendered(_), _)
        | (_, Kind::Definition(_) | Kind::Rendered(_)) => SOME,
        _ => NONE,
    }
}

fn type_name(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Null => "null",
        Kind::Bool => "boolean",
        Kind::Integer(_) | Kind::Float { .. } => "number",
        Kind::String(_) => "string",
        Kind::Array(_) => "array",
        Kind::Object(_) => "object",
        _ => return None,
    })
}

fn reads_value(reader: &Kind, value: &Value) -> Overlap {
    match (reader, value) {
        (Kind::Literals(literals), _)
            if literals.values.contains(value)
                || literals.aliases.iter().any(|(alias, _)| value == alias) =>
        {
            ALL
        }
        (Kind::Literals(literals), _) if literals.index.is_some_and(|index| *value == index) => {
            Overlap { all: true, ..LOSSY }
        }
        (Kind::Literals(literals), Value::String(_)) if literals.catches_all => {
            Overlap { all: true, ..LOSSY }
        }
        (Kind::String(text), Value::String(_)) => Overlap::of(true, *text == Text::default()),
        (Kind::Integer(range), Value::Number(number)) => Overlap::of(
            number
                .as_i128()
                .is_some_and(|int| (range.min..=range.max).contains(&int)),
            true,
        ),
        (Kind::Float { .. }, Value::Number(_)) | (Kind::Bool, Value::Bool(_)) => ALL,
        (Kind::Given(_) | Kind::Definition(_) | Kind::Rendered(_), _) => SOME,
        _ => NONE,
    }
}
