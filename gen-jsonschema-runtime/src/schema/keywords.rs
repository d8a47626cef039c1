//! The keywords that we understand, each with the type of its content.
#![allow(missing_docs, reason = "each constant is named after its keyword")]

use super::Node;
use crate::json::Types;
use serde_json::{Number, Value};
use std::marker::PhantomData;

/// Schemas by name, in the order in which they were written.
pub type Named = indexmap::IndexMap<String, Node>;

/// A keyword whose content is a `T`.
pub struct Keyword<T> {
    pub name: &'static str,
    content: PhantomData<T>,
}

impl<T> Clone for Keyword<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Keyword<T> {}

/// A type that a keyword's content can have.
pub trait Typed: Sized {
    fn wrap(self) -> Content;
    fn unwrap(content: Content) -> Option<Self>;
    fn of(content: &Content) -> Option<&Self>;
    fn of_mut(content: &mut Content) -> Option<&mut Self>;
}

macro_rules! keywords {
    ($($variant:ident($type:ty) { $($constant:ident = $name:literal,)* })*) => {
        /// What a keyword holds. One that is unknown or malformed holds `Data`.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Content {
            $($variant($type),)*
        }

        /// Which variant of [`Content`] a keyword has when it is well formed.
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum Form {
            $($variant,)*
        }

        pub(crate) fn lookup(keyword: &str) -> Option<(&'static str, Form)> {
            match keyword {
                $($($name => Some(($name, Form::$variant)),)*)*
                _ => None,
            }
        }

        $($(pub const $constant: Keyword<$type> = Keyword { name: $name, content: PhantomData };)*)*

        $(impl Typed for $type {
            fn wrap(self) -> Content {
                Content::$variant(self)
            }

            fn unwrap(content: Content) -> Option<Self> {
                if let Content::$variant(content) = content { Some(content) } else { None }
            }

            fn of(content: &Content) -> Option<&Self> {
                if let Content::$variant(content) = content { Some(content) } else { None }
            }

            fn of_mut(content: &mut Content) -> Option<&mut Self> {
                if let Content::$variant(content) = content { Some(content) } else { None }
            }
        })*
    };
}

keywords! {
    Schema(Node) {
        ITEMS = "items",
        ADDITIONAL_ITEMS = "additionalItems",
        UNEVALUATED_ITEMS = "unevaluatedItems",
        CONTAINS = "contains",
        ADDITIONAL_PROPERTIES = "additionalProperties",
        UNEVALUATED_PROPERTIES = "unevaluatedProperties",
        PROPERTY_NAMES = "propertyNames",
        NOT = "not",
        IF = "if",
        THEN = "then",
        ELSE = "else",
        CONTENT_SCHEMA = "contentSchema",
    }
    Schemas(Vec<Node>) {
        ALL_OF = "allOf",
        ANY_OF = "anyOf",
        ONE_OF = "oneOf",
        PREFIX_ITEMS = "prefixItems",
    }
    Named(Named) {
        PROPERTIES = "properties",
        PATTERN_PROPERTIES = "patternProperties",
        DEFS = "$defs",
        DEFINITIONS = "definitions",
        DEPENDENT_SCHEMAS = "dependentSchemas",
        DEPENDENCIES = "dependencies",
    }
    Types(TypeList) {
        TYPE = "type",
    }
    Text(String) {
        TITLE = "title",
        DESCRIPTION = "description",
        COMMENT = "$comment",
        PATTERN = "pattern",
        FORMAT = "format",
        REF = "$ref",
        ID = "$id",
        ANCHOR = "$anchor",
        DYNAMIC_ANCHOR = "$dynamicAnchor",
        DRAFT = "$schema",
        RENDERED = "x-rendered",
    }
    Number(Number) {
        MINIMUM = "minimum",
        MAXIMUM = "maximum",
        EXCLUSIVE_MINIMUM = "exclusiveMinimum",
        EXCLUSIVE_MAXIMUM = "exclusiveMaximum",
        MULTIPLE_OF = "multipleOf",
    }
    Count(u64) {
        MIN_LENGTH = "minLength",
        MAX_LENGTH = "maxLength",
        MIN_ITEMS = "minItems",
        MAX_ITEMS = "maxItems",
        MIN_PROPERTIES = "minProperties",
        MAX_PROPERTIES = "maxProperties",
    }
    Flag(bool) {
        UNIQUE_ITEMS = "uniqueItems",
        DEPRECATED = "deprecated",
        READ_ONLY = "readOnly",
        WRITE_ONLY = "writeOnly",
        NULLABLE = "nullable",
    }
    Names(Vec<String>) {
        REQUIRED = "required",
        PROPERTY_ORDERING = "propertyOrdering",
    }
    Values(Vec<Value>) {
        ENUM = "enum",
        EXAMPLES = "examples",
    }
    Data(Value) {
        CONST = "const",
        DEFAULT = "default",
    }
}

/// `items` as the drafts before 2020-12 wrote `prefixItems`.
pub const ITEM_LIST: Keyword<Vec<Node>> = Keyword {
    name: "items",
    content: PhantomData,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Object,
    Array,
    String,
    Number,
    Integer,
    Boolean,
    Null,
}

impl Type {
    const ALL: [(Type, &str, Types); 7] = [
        (Type::Object, "object", Types::OBJECT),
        (Type::Array, "array", Types::ARRAY),
        (Type::String, "string", Types::STRING),
        (Type::Number, "number", Types::NUMBER),
        (Type::Integer, "integer", Types::INTEGER),
        (Type::Boolean, "boolean", Types::BOOLEAN),
        (Type::Null, "null", Types::NULL),
    ];

    pub fn named(wanted: &str) -> Option<Type> {
        Type::ALL
            .into_iter()
            .find(|(_, name, _)| *name == wanted)
            .map(|(named, ..)| named)
    }

    pub fn name(self) -> &'static str {
        Type::ALL[self as usize].1
    }

    pub(crate) fn set(self) -> Types {
        Type::ALL[self as usize].2
    }

    /// The fewest types that cover `set`.
    pub(crate) fn covering(set: Types) -> Vec<Type> {
        let unwanted = if set.has(Types::FRACTION) {
            Type::Integer
        } else {
            Type::Number
        };
        Type::ALL
            .into_iter()
            .map(|(each, ..)| each)
            .filter(|each| *each != unwanted && set.has(each.set()))
            .collect()
    }
}

/// The content of `type`, which keeps the way that it was written.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeList {
    One(Type),
    Many(Vec<Type>),
}

impl TypeList {
    pub fn as_slice(&self) -> &[Type] {
        match self {
            TypeList::One(only) => std::slice::from_ref(only),
            TypeList::Many(types) => types,
        }
    }

    pub(crate) fn set(&self) -> Types {
        self.as_slice().iter().map(|each| each.set()).collect()
    }
}

impl From<Type> for TypeList {
    fn from(only: Type) -> Self {
        TypeList::One(only)
    }
}
