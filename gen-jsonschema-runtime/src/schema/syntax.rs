//! Between nodes and JSON. Nothing is lost either way, except that hints are never written.

use super::keywords::{Form, lookup};
use super::{Content, Node, Type, TypeList};
use crate::error::Error;
use crate::json::{self, Fault, Head, MAX_SCHEMA_DEPTH};
use serde::{Serialize, Serializer};
use serde_json::Value;
use std::borrow::Cow;

/// The JSON of a schema. It says nothing about whether the keywords make sense.
pub fn parse_value(text: &[u8]) -> Result<Value, Error> {
    let value = json::parse(json::text(text)?, MAX_SCHEMA_DEPTH)?;
    check_depth(&value).map(|()| value)
}

/// The value of text that we wrote ourselves.
pub(crate) fn parse_own(text: &str) -> Value {
    json::Cursor::new(text)
        .with_max_depth(usize::MAX)
        .value()
        .expect("we wrote it as JSON")
}

/// Checks that `value` can be a schema, and is shallow enough for the code that recurses on one.
pub(crate) fn check_depth(value: &Value) -> Result<(), Error> {
    if !value.is_object() && !value.is_boolean() {
        return Err(Error::schema(
            "",
            format!(
                "a schema is an object or a boolean, not {}",
                Head::of(value).shown()
            ),
        ));
    }
    if json::depth_of(value) > MAX_SCHEMA_DEPTH {
        return Err(Error::schema(
            "",
            Fault::too_deep(MAX_SCHEMA_DEPTH).into_error(""),
        ));
    }
    Ok(())
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(members) => {
                let mut keywords = Vec::with_capacity(members.len());
                for (name, value) in members {
                    keywords.push(keyword(name.into(), value));
                }
                Node {
                    keywords,
                    ..Node::default()
                }
            }
            other => Node {
                other: Some(Box::new(other)),
                ..Node::default()
            },
        }
    }
}

fn keyword(name: Cow<'static, str>, value: Value) -> (Cow<'static, str>, Content) {
    let Some((name, form)) = lookup(&name) else {
        return (name, Content::Data(value));
    };
    let content = match (form, value) {
        (Form::Schemas, Value::Array(children)) => Content::Schemas(nodes(children)),
        (Form::Schema, Value::Array(children)) if name == "items" => {
            Content::Schemas(nodes(children))
        }
        (Form::Schema, child) => Content::Schema(child.into()),
        (Form::Named, Value::Object(children)) => {
            let mut named = super::Named::with_capacity(children.len());
            for (name, child) in children {
                named.insert(name, child.into());
            }
            Content::Named(named)
        }
        (form, value) => leaf(form, value),
    };
    (name.into(), content)
}

fn nodes(values: Vec<Value>) -> Vec<Node> {
    values.into_iter().map(Node::from).collect()
}

/// The content of a keyword that holds no schema.
fn leaf(form: Form, value: Value) -> Content {
    match (form, value) {
        (Form::Text, Value::String(text)) => Content::Text(text),
        (Form::Number, Value::Number(number)) => Content::Number(number),
        (Form::Flag, Value::Bool(flag)) => Content::Flag(flag),
        (Form::Values, Value::Array(values)) => Content::Values(values),
        (Form::Count, value) => value.as_u64().map_or(Content::Data(value), Content::Count),
        (Form::Types, value) => type_list(&value).map_or(Content::Data(value), Content::Types),
        (Form::Names, Value::Array(names)) if names.iter().all(Value::is_string) => Content::Names(
            names
                .iter()
                .filter_map(Value::as_str)
                .map(String::from)
                .collect(),
        ),
        (_, value) => Content::Data(value),
    }
}

fn type_list(value: &Value) -> Option<TypeList> {
    let named = |name: &Value| Type::named(name.as_str()?);
    match value {
        Value::Array(names) if !names.is_empty() => names
            .iter()
            .map(named)
            .collect::<Option<_>>()
            .map(TypeList::Many),
        name => named(name).map(TypeList::One),
    }
}

impl Node {
    /// Checks that the node is shallow enough for the code that recurses on one.
    pub(crate) fn check_depth(&self) -> Result<(), Error> {
        let mut pending = vec![(self, 1)];
        while let Some((node, depth)) = pending.pop() {
            if depth > MAX_SCHEMA_DEPTH {
                return Err(Error::schema(
                    "",
                    Fault::too_deep(MAX_SCHEMA_DEPTH).into_error(""),
                ));
            }
            node.for_each_child(|_, step, child| {
                pending.push((
                    child,
                    depth
                        + if matches!(step, super::Step::Only) {
                            1
                        } else {
                            2
                        },
                ))
            });
        }
        Ok(())
    }

    /// Sets a keyword that is known only by its name.
    pub fn set_value(&mut self, name: impl Into<Cow<'static, str>>, value: Value) {
        let (name, content) = keyword(name.into(), value);
        self.insert(name, content);
    }

    /// The schema as a `Value`.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a node is JSON")
    }

    /// The schema as compact JSON.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a node is JSON")
    }
}

impl Content {
    /// The content as a `Value`.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a keyword's content is JSON")
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.other {
            Some(other) => other.serialize(serializer),
            None => serializer.collect_map(self.iter()),
        }
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Content::Schema(child) => child.serialize(serializer),
            Content::Schemas(children) => children.serialize(serializer),
            Content::Named(children) => serializer.collect_map(children),
            Content::Types(TypeList::One(only)) => only.name().serialize(serializer),
            Content::Types(TypeList::Many(types)) => {
                serializer.collect_seq(types.iter().map(|each| each.name()))
            }
            Content::Text(text) => text.serialize(serializer),
            Content::Number(number) => number.serialize(serializer),
            Content::Count(count) => count.serialize(serializer),
            Content::Flag(flag) => flag.serialize(serializer),
            Content::Names(names) => names.serialize(serializer),
            Content::Values(values) => values.serialize(serializer),
            Content::Data(value) => value.serialize(serializer),
        }
    }
}
