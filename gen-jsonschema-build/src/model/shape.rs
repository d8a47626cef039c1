//! The JSON of a type.

use super::reading::{Buffer, Hazard, ObjectReading, Reading};
use super::{NamedId, SchemaFn};
use crate::diagnostic::Site;
use gen_jsonschema_runtime::__private::Equality;
use serde_json::Value;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Shape {
    pub kind: Kind,
    /// A field's description replaces that of its type.
    pub description: Option<Rc<str>>,
    /// Follows whichever description wins.
    pub addendum: Option<Rc<str>>,
    /// From attributes. serde knows nothing of them.
    pub keywords: Vec<(&'static str, Value)>,
    /// Which other strings decode to an equal value.
    pub equality: Option<Equality>,
    /// The fields by which code gets from the enclosing struct to this value.
    pub access: Option<Rc<str>>,
    pub reading: Reading,
    /// How many levels of this recursive type a dialect without recursion spells out.
    pub unroll: Option<u32>,
}

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Any,
    Null,
    Bool,
    Integer(Integer),
    Float {
        is_single: bool,
    },
    String(Text),
    Literals(Rc<Literals>),
    Array(Rc<Array>),
    Object(Rc<Object>),
    Union {
        branches: Rc<[Shape]>,
        is_buffered: bool,
    },
    Nullable(Rc<Shape>),
    Named(NamedId),
    /// Hand-written.
    Given(Rc<Value>),
    /// An entry of the `definitions` setting.
    Definition(Rc<str>),
    Rendered(Rc<SchemaFn>),
    /// An error has been reported.
    Invalid,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Integer {
    pub min: i128,
    pub max: i128,
    pub states_min: bool,
    pub states_max: bool,
}

/// What a string must look like for its type to parse it.
#[derive(Clone, Default, PartialEq)]
pub struct Text {
    pub format: Option<&'static str>,
    pub pattern: Option<Rc<str>>,
    pub is_char: bool,
    /// The pattern says just that it holds an integer in this range.
    pub integer: Option<Integer>,
}

#[derive(Default)]
pub struct Literals {
    pub values: Vec<Value>,
    pub aliases: Vec<(String, String)>,
    /// They name the unit variants of an externally tagged enum.
    pub are_variants: bool,
    /// The one value is a union's tag.
    pub is_tag: bool,
    /// serde reads any other string too, and forgets it.
    pub catches_all: bool,
    /// serde also takes this number for an internal tag.
    pub index: Option<u32>,
}

#[derive(Clone, Default)]
pub struct Array {
    pub prefix: Vec<Shape>,
    pub rest: Option<Shape>,
    pub min: usize,
    pub max: Option<usize>,
    pub is_set: bool,
    /// The items are the pairs of a map, which would drop one whose key comes again.
    pub is_map: bool,
}

#[derive(Clone, Default)]
pub struct Object {
    pub properties: Vec<Property>,
    pub rest: Option<Rest>,
    pub reading: ObjectReading,
}

#[derive(Clone)]
pub struct Rest {
    pub keys: Shape,
    pub values: Shape,
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub aliases: Vec<String>,
    pub shape: Shape,
    pub requirement: Requirement,
    pub default: Fallback,

    pub site: Site,
}

/// What `#[serde(default)]` gives a property that is absent.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    /// It has no such attribute.
    None,
    /// The schema says what it is, or no JSON decodes to it.
    Known,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Requirement {
    Required,
    /// Required, though serde never looks at it: the tag of a struct.
    Ignored,
    /// Absence decodes as null would.
    Optional,
    /// Absence decodes to something that null does not.
    Distinct,
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Shape {
            kind,
            ..Shape::default()
        }
    }
}

impl From<Object> for Shape {
    fn from(object: Object) -> Self {
        Kind::Object(Rc::new(object)).into()
    }
}

impl From<Literals> for Shape {
    fn from(literals: Literals) -> Self {
        Kind::Literals(Rc::new(literals)).into()
    }
}

impl Object {
    /// A struct that knows these properties.
    pub fn record(properties: Vec<Property>, denies_unknown: bool) -> Self {
        let reading = ObjectReading {
            denies_unknown,
            consumes: true,
            ..ObjectReading::default()
        };
        Object {
            properties,
            rest: None,
            reading,
        }
    }
}

impl Property {
    pub fn required(name: impl Into<String>, shape: Shape, site: &Site) -> Self {
        Property {
            name: name.into(),
            aliases: Vec::new(),
            shape,
            requirement: Requirement::Required,
            default: Fallback::None,
            site: site.clone(),
        }
    }

    pub fn is_required(&self) -> bool {
        matches!(
            self.requirement,
            Requirement::Required | Requirement::Ignored
        )
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}

impl Shape {
    pub fn string() -> Self {
        Kind::String(Text::default()).into()
    }

    pub fn format(format: &'static str) -> Self {
        Kind::String(Text {
            format: Some(format),
            ..Text::default()
        })
        .into()
    }

    /// A string that `pattern` matches from end to end.
    pub fn pattern(pattern: &str) -> Self {
        Kind::String(Text {
            pattern: Some(format!("^{pattern}$").into()),
            ..Text::default()
        })
        .into()
    }

    pub fn between(min: i128, max: i128) -> Self {
        Kind::Integer(Integer {
            min,
            max,
            states_min: true,
            states_max: true,
        })
        .into()
    }

    pub fn one_of(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Literals {
            values: values.into_iter().map(Into::into).collect(),
            ..Literals::default()
        }
        .into()
    }

    pub fn list(items: Shape, is_set: bool) -> Self {
        Kind::Array(Rc::new(Array {
            rest: Some(items),
            is_set,
            ..Array::default()
        }))
        .into()
    }

    pub fn tuple(prefix: Vec<Shape>) -> Self {
        let (min, max) = (prefix.len(), Some(prefix.len()));
        Kind::Array(Rc::new(Array {
            prefix,
            min,
            max,
            ..Array::default()
        }))
        .into()
    }

    pub fn union(branches: impl Into<Rc<[Shape]>>) -> Self {
        Kind::Union {
            branches: branches.into(),
            is_buffered: false,
        }
        .into()
    }

    /// Whether it takes any JSON, as `Value` and `Option<Value>` do.
    pub fn is_any(&self) -> bool {
        match &self.kind {
            Kind::Nullable(inner) => inner.is_any(),
            kind => matches!(kind, Kind::Any),
        }
    }

    pub fn nullable(self) -> Self {
        Kind::Nullable(Rc::new(self)).into()
    }

    pub fn without_null(self) -> Self {
        let Kind::Nullable(inner) = &self.kind else {
            return self;
        };
        Shape {
            keywords: [&inner.keywords[..], &self.keywords].concat(),
            ..Shape::clone(inner).described(self.description.as_deref())
        }
    }

    pub fn described(self, description: Option<&str>) -> Self {
        Shape {
            description: description.map(Rc::from).or(self.description),
            ..self
        }
    }

    pub fn with_addendum(mut self, addendum: &str) -> Self {
        if !addendum.is_empty() {
            self.addendum = Some(addendum.into());
        }
        self
    }

    pub fn buffered(mut self, buffer: &Rc<Buffer>) -> Self {
        self.reading.buffer = Some(Rc::clone(buffer));
        self
    }

    pub fn with_hazard(mut self, hazard: Hazard) -> Self {
        self.reading.hazard = Some(Rc::new(hazard));
        self
    }

    pub fn with_equality(self, equality: Equality) -> Self {
        Shape {
            equality: Some(equality),
            ..self
        }
    }

    pub fn fallible(mut self) -> Self {
        self.reading.is_fallible = true;
        self
    }

    /// Calls `each` on the shapes directly inside this one.
    pub fn for_each_child<'a>(&'a self, mut each: impl FnMut(&'a Shape)) {
        match &self.kind {
            Kind::Array(array) => array.prefix.iter().chain(&array.rest).for_each(each),
            Kind::Object(object) => {
                object
                    .properties
                    .iter()
                    .for_each(|property| each(&property.shape));
                object
                    .rest
                    .iter()
                    .flat_map(|rest| [&rest.keys, &rest.values])
                    .for_each(each);
            }
            Kind::Union { branches, .. } => branches.iter().for_each(each),
            Kind::Nullable(inner) => each(inner),
            _ => {}
        }
    }

    /// Calls `each` on this shape and all inside it, without entering named types.
    pub fn for_each<'a>(&'a self, each: &mut impl FnMut(&'a Shape)) {
        each(self);
        self.for_each_child(|child| child.for_each(each));
    }
}
