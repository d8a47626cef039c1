//! Schemas built by hand.

use super::Schema;
use crate::error::Error;
use crate::json::{Head, Types};
use crate::schema::Node;
use crate::schema::keywords::*;
use serde_json::Value;

/// The builder. Its schemas have the shape of generated ones, and any [`Schema`] can be a part of another.
///
/// A mistake, such as a [`reference`](Self::reference) with no definition, is reported on first use, or by
/// [`checked`](Self::checked).
///
/// ```
/// use gen_jsonschema_runtime::Schema;
///
/// let search = Schema::object()
///     .required("query", Schema::string().description("What to look for."))
///     .optional("limit", Schema::integer().keyword("minimum", 1))
///     .required("index", Schema::enumeration(["docs", "code"]));
/// assert!(search.validate_json(r#"{"query": "walk", "index": "code"}"#).is_ok());
/// ```
impl Schema {
    /// Any string.
    pub fn string() -> Self {
        Schema::of(Node::typed(Type::String))
    }

    /// `true` or `false`.
    pub fn boolean() -> Self {
        Schema::of(Node::typed(Type::Boolean))
    }

    /// Any whole number.
    pub fn integer() -> Self {
        Schema::of(Node::typed(Type::Integer))
    }

    /// Any number.
    pub fn number() -> Self {
        Schema::of(Node::typed(Type::Number))
    }

    /// Only `null`.
    pub fn null() -> Self {
        Schema::of(Node::typed(Type::Null))
    }

    /// Any JSON.
    pub fn any() -> Self {
        Schema::of(Node::default())
    }

    /// An array of `items`.
    pub fn array(items: impl Into<Schema>) -> Self {
        Schema::of(Node::typed(Type::Array))
            .with_part(items.into(), |node, items| node.set(ITEMS, items))
    }

    /// An object with any keys, and these `values`.
    pub fn map(values: impl Into<Schema>) -> Self {
        let map = Schema::of(Node::typed(Type::Object));
        map.with_part(values.into(), |node, values| {
            node.set(ADDITIONAL_PROPERTIES, values)
        })
    }

    /// One of `values`. With none, it accepts nothing.
    pub fn enumeration(values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let mut seen = std::collections::HashSet::new();
        let values: Vec<Value> = values
            .into_iter()
            .map(Into::into)
            .filter(|value| seen.insert(value.clone()))
            .collect();
        Schema::of(typed_like(&values).with(ENUM, values))
    }

    /// Exactly `value`.
    pub fn constant(value: impl Into<Value>) -> Self {
        let value = value.into();
        Schema::of(typed_like(std::slice::from_ref(&value)).with(CONST, value))
    }

    /// The [`definition`](Self::definition) called `name`. It may also be spelt `#/$defs/name`.
    pub fn reference(name: impl AsRef<str>) -> Self {
        let name = name.as_ref();
        Schema::of(if name.starts_with("#/$defs/") {
            Node::default().with(REF, name)
        } else {
            Node::reference(name)
        })
    }

    /// Whatever one of `branches` accepts. With none, it accepts nothing.
    pub fn any_of(branches: impl IntoIterator<Item = impl Into<Schema>>) -> Self {
        let mut branches = branches.into_iter().peekable();
        if branches.peek().is_none() {
            return Schema::enumeration([Value::Null; 0]);
        }
        branches.fold(Schema::of(Node::default()), |union, branch| {
            union.with_part(branch.into(), |node, mut branch| {
                let is_bare_union = branch.names().eq([ANY_OF.name]);
                let nested = if is_bare_union {
                    branch.take(ANY_OF)
                } else {
                    None
                };
                node.get_or_default(ANY_OF)
                    .extend(nested.unwrap_or_else(|| vec![branch]));
            })
        })
    }

    /// A closed object with no properties yet. They keep the order in which they are added.
    pub fn object() -> Self {
        Schema::of(Node::record([]))
    }

    /// Adds a property that must be present, or replaces the one of that name.
    #[must_use]
    pub fn required(self, name: impl Into<String>, schema: impl Into<Schema>) -> Self {
        self.with_property(name.into(), schema.into(), true)
    }

    /// Adds a property that may be absent, or replaces the one of that name.
    #[must_use]
    pub fn optional(self, name: impl Into<String>, schema: impl Into<Schema>) -> Self {
        self.with_property(name.into(), schema.into(), false)
    }

    /// Adds `schema` to `$defs`, for [`reference`](Self::reference)s to find.
    #[must_use]
    pub fn definition(self, name: impl Into<String>, schema: impl Into<Schema>) -> Self {
        let (name, schema) = (name.into(), schema.into());
        self.edit(schema.error().cloned(), |node, table| {
            let mut definition = schema.into_node();
            definition.hoist(table);
            node.define(table, name, definition);
        })
    }

    /// Accepts `null` as well.
    #[must_use]
    pub fn nullable(self) -> Self {
        self.edit(None, |node, _| node.add_null())
    }

    /// Sets the `description`.
    #[must_use]
    pub fn description(self, description: impl Into<String>) -> Self {
        self.keyword("description", description.into())
    }

    /// Sets any keyword, such as `minimum` or `pattern`.
    #[must_use]
    pub fn keyword(self, keyword: impl Into<String>, value: impl Into<Value>) -> Self {
        self.edit(None, |node, _| node.set_value(keyword.into(), value.into()))
    }

    /// Reports a mistake now, rather than on first use.
    ///
    /// # Errors
    ///
    /// As for [`Schema::parse`].
    pub fn checked(self) -> Result<Self, Error> {
        self.tables()?;
        Ok(self)
    }

    fn of(node: Node) -> Self {
        Schema::new(node, None)
    }

    fn with_property(self, name: String, schema: Schema, is_required: bool) -> Self {
        if !self.node().describes_objects() {
            let error = Error::schema(
                "",
                format!("property {name:?} was added to a schema that is not an object"),
            );
            return self.edit(Some(error), |_, _| {});
        }
        self.with_part(schema, |node, schema| {
            if node
                .get_or_default(PROPERTIES)
                .insert(name.clone(), schema)
                .is_some()
            {
                node.get_or_default(REQUIRED)
                    .retain(|required| *required != name);
            }
            // Nothing says that the Rust type, if there is one, reads this property's null as it reads its absence.
            if node.hints().is_generated {
                node.hints_mut().member(&name).null_differs = true;
            }
            node.get_or_default(REQUIRED)
                .extend(is_required.then_some(name));
        })
    }

    pub(crate) fn with_part(self, part: Schema, place: impl FnOnce(&mut Node, Node)) -> Self {
        self.edit(part.error().cloned(), |node, table| {
            let mut part = part.into_node();
            part.hoist(table);
            place(node, part);
        })
    }

    fn edit(self, error: Option<Error>, edit: impl FnOnce(&mut Node, &mut Named)) -> Self {
        let error = self.error().cloned().or(error);
        let mut node = self.into_node().spelt_out();
        node.with_table(edit);
        Schema::new(node, error)
    }
}

/// A node with the `type` that all of `values` have, if they have one.
fn typed_like(values: &[Value]) -> Node {
    let types: Types = values.iter().map(|value| Head::of(value).types()).collect();
    let scalars = [
        Type::String,
        Type::Integer,
        Type::Number,
        Type::Boolean,
        Type::Null,
    ];
    scalars
        .into_iter()
        .find(|only| types.without(only.set()) == Types::NONE)
        .map(Node::typed)
        .unwrap_or_default()
}
