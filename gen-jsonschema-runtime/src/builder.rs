//! Schemas built by hand.

use crate::check::{Scalar, Types};
use crate::definitions::{edit_with_table, hoist};
use crate::error::Error;
use crate::walk::Node;
use crate::{Schema, pointer};
use serde_json::{Map, Value, json};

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
        Schema::new(json!({ "type": "string" }))
    }

    /// `true` or `false`.
    pub fn boolean() -> Self {
        Schema::new(json!({ "type": "boolean" }))
    }

    /// Any whole number.
    pub fn integer() -> Self {
        Schema::new(json!({ "type": "integer" }))
    }

    /// Any number.
    pub fn number() -> Self {
        Schema::new(json!({ "type": "number" }))
    }

    /// Only `null`.
    pub fn null() -> Self {
        Schema::new(json!({ "type": "null" }))
    }

    /// Any JSON.
    pub fn any() -> Self {
        Schema::new(json!({}))
    }

    /// An array of `items`.
    pub fn array(items: impl Into<Schema>) -> Self {
        Schema::new(json!({ "type": "array" }))
            .with_part(items.into(), |node, items| node["items"] = items)
    }

    /// An object with any keys, and these `values`.
    pub fn map(values: impl Into<Schema>) -> Self {
        let map = Schema::new(json!({ "type": "object" }));
        map.with_part(values.into(), |node, values| {
            node["additionalProperties"] = values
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
        let mut node = typed_like(&values);
        node.insert("enum".into(), values.into());
        Schema::new(node.into())
    }

    /// Exactly `value`.
    pub fn constant(value: impl Into<Value>) -> Self {
        let value = value.into();
        let mut node = typed_like(std::slice::from_ref(&value));
        node.insert("const".into(), value);
        Schema::new(node.into())
    }

    /// The [`definition`](Self::definition) called `name`. It may also be spelt `#/$defs/name`.
    pub fn reference(name: impl AsRef<str>) -> Self {
        let name = name.as_ref();
        let reference = if name.starts_with("#/$defs/") {
            name.to_owned()
        } else {
            pointer::definition_reference(name)
        };
        Schema::new(json!({ "$ref": reference }))
    }

    /// Whatever one of `branches` accepts. With none, it accepts nothing.
    pub fn any_of(branches: impl IntoIterator<Item = impl Into<Schema>>) -> Self {
        let mut branches = branches.into_iter().peekable();
        if branches.peek().is_none() {
            return Schema::enumeration([Value::Null; 0]);
        }
        branches.fold(Schema::new(json!({ "anyOf": [] })), |union, branch| {
            union.with_part(branch.into(), |node, mut branch| {
                let is_bare_union = branch
                    .as_object()
                    .is_some_and(|branch| branch.keys().eq(["anyOf"]));
                match branch.get_mut("anyOf") {
                    Some(Value::Array(nested)) if is_bare_union => {
                        list(node, "anyOf").append(nested)
                    }
                    _ => list(node, "anyOf").push(branch),
                }
            })
        })
    }

    /// A closed object with no properties yet. They keep the order in which they are added.
    pub fn object() -> Self {
        Schema::new(
            json!({ "type": "object", "properties": {}, "required": [], "additionalProperties": false }),
        )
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
        self.edit(schema.error().cloned(), |_, table| {
            let mut definition = schema.into_noted();
            hoist(&mut definition, table);
            table.insert(name, definition);
        })
    }

    /// Accepts `null` as well.
    #[must_use]
    pub fn nullable(self) -> Self {
        self.edit(None, |node, _| crate::shape::add_null(node))
    }

    /// Sets the `description`.
    #[must_use]
    pub fn description(self, description: impl Into<String>) -> Self {
        self.keyword("description", description.into())
    }

    /// Sets any keyword, such as `minimum` or `pattern`.
    #[must_use]
    pub fn keyword(self, keyword: impl Into<String>, value: impl Into<Value>) -> Self {
        self.edit(None, |node, _| {
            drop(node.insert(keyword.into(), value.into()))
        })
    }

    /// Reports a mistake now, rather than on first use.
    ///
    /// # Errors
    ///
    /// As for [`Schema::parse`].
    pub fn checked(self) -> Result<Self, Error> {
        self.checker()?;
        Ok(self)
    }

    fn with_property(self, name: String, schema: Schema, is_required: bool) -> Self {
        if !crate::walk::is_object_node(&*self.noted()) {
            let error = Error::schema(
                "",
                format!("property {name:?} was added to a schema that is not an object"),
            );
            return self.edit(Some(error), |_, _| {});
        }
        self.with_part(schema, |node, schema| {
            let Some(properties) = object_at(node, "properties") else {
                return;
            };
            if properties.insert(name.clone(), schema).is_some() {
                list(node, "required").retain(|required| *required != *name);
            }
            list(node, "required").extend(is_required.then(|| name.into()));
        })
    }

    fn with_part(self, part: Schema, place: impl FnOnce(&mut Value, Value)) -> Self {
        self.edit(part.error().cloned(), |node, table| {
            let mut part = part.into_noted();
            hoist(&mut part, table);
            let mut value = Value::Object(std::mem::take(node));
            place(&mut value, part);
            if let Value::Object(edited) = value {
                *node = edited;
            }
        })
    }

    fn edit(
        self,
        error: Option<Error>,
        edit: impl FnOnce(&mut Node, &mut Map<String, Value>),
    ) -> Self {
        let error = self.error().cloned().or(error);
        let mut node = crate::shape::into_node(self.into_noted());
        edit_with_table(&mut node, edit);
        match error {
            Some(error) => Schema::broken(node.into(), error),
            None => Schema::new(node.into()),
        }
    }
}

/// A node with the `type` that all of `values` have, if they have one.
fn typed_like(values: &[Value]) -> Node {
    let types = values
        .iter()
        .map(|value| Scalar::of(value).map_or(Types::ALL, Scalar::types));
    let types = types.fold(Types::NONE, |all, types| all | types);
    let fits =
        |name: &&str| Types::named(name).is_some_and(|named| types.without(named) == Types::NONE);
    let name = ["string", "integer", "number", "boolean", "null"]
        .into_iter()
        .find(fits);
    name.map(|name| ("type".to_owned(), name.into()))
        .into_iter()
        .collect()
}

fn object_at<'a>(node: &'a mut Value, keyword: &str) -> Option<&'a mut Map<String, Value>> {
    node.as_object_mut()?
        .entry(keyword)
        .or_insert_with(|| json!({}))
        .as_object_mut()
}

fn list<'a>(node: &'a mut Value, keyword: &str) -> &'a mut Vec<Value> {
    let list = &mut node[keyword];
    if !list.is_array() {
        *list = json!([]);
    }
    list.as_array_mut().expect("it was just made an array")
}
