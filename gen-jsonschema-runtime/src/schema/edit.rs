//! Small questions about nodes and edits to them, shared by the builder, the dialects and the generator.

use super::keywords::*;
use super::{Node, Type, TypeList};
use serde_json::Value;

/// Whether a keyword describes a node without constraining it.
pub(crate) fn is_annotation(keyword: &str) -> bool {
    matches!(
        keyword,
        "title" | "description" | "examples" | "default" | "deprecated"
    ) || keyword.starts_with("x-")
}

impl Node {
    /// The same schema as an object with keywords, even if it is `true` or `false`.
    #[must_use]
    pub fn spelt_out(self) -> Node {
        match self.as_boolean() {
            Some(false) => Node::default().with(ENUM, []),
            _ if self.has_keywords() => self,
            _ => Node::default(),
        }
    }

    /// A closed object whose properties are all required.
    pub(crate) fn record(properties: impl IntoIterator<Item = (String, Node)>) -> Node {
        let properties: Named = properties.into_iter().collect();
        let required: Vec<String> = properties.keys().cloned().collect();
        Node::typed(Type::Object)
            .with(PROPERTIES, properties)
            .with(REQUIRED, required)
            .with(ADDITIONAL_PROPERTIES, Node::boolean(false))
    }

    /// Whether `type` is exactly this one.
    pub fn is(&self, only: Type) -> bool {
        self.get(TYPE) == Some(&TypeList::One(only))
    }

    pub(crate) fn properties(&self) -> impl Iterator<Item = (&String, &Node)> {
        self.get(PROPERTIES).into_iter().flatten()
    }

    /// Whether the node describes objects: its `type` includes them, or it has `properties` and no `type`.
    pub(crate) fn describes_objects(&self) -> bool {
        match self.get(TYPE) {
            Some(types) => types.as_slice().contains(&Type::Object),
            None => self.has(PROPERTIES),
        }
    }

    /// Moves all but the annotations and the definitions to a node of their own.
    pub(crate) fn take_rules(&mut self) -> Node {
        self.extract(|keyword| !is_annotation(keyword) && keyword != DEFS.name)
    }

    /// Accepts null too: a scalar by a list of types, and anything else by a last branch of one flat `anyOf`.
    pub fn add_null(&mut self) {
        // These hold for values of every type, so they could rule null out again.
        let limits_null = [
            "enum", "const", "anyOf", "oneOf", "allOf", "not", "if", "$ref",
        ];
        match self.get(TYPE) {
            Some(&TypeList::One(
                scalar @ (Type::String | Type::Integer | Type::Number | Type::Boolean),
            )) if !self.names().any(|keyword| limits_null.contains(&keyword)) => {
                self.set(TYPE, TypeList::Many(vec![scalar, Type::Null]));
            }
            _ => self.add_null_branch(),
        }
    }

    pub(crate) fn add_null_branch(&mut self) {
        if self.names_null() {
            return;
        }
        let mut rules = self.take_rules();
        let is_bare_union = rules.names().eq([ANY_OF.name]);
        let nested = if is_bare_union {
            rules.take(ANY_OF)
        } else {
            None
        };
        let mut branches = nested.unwrap_or_else(|| vec![rules]);
        branches.retain(|branch| branch.get(ENUM).is_none_or(|values| !values.is_empty()));
        branches.push(Node::typed(Type::Null));
        self.set(ANY_OF, branches);
    }

    /// Whether the node plainly accepts null, without following references.
    pub fn names_null(&self) -> bool {
        if self
            .names()
            .any(|keyword| matches!(keyword, "oneOf" | "allOf" | "not" | "if" | "$ref"))
            || self.as_boolean() == Some(false)
        {
            return false;
        }
        self.get(TYPE)
            .is_none_or(|types| types.as_slice().contains(&Type::Null))
            && self
                .get(ENUM)
                .is_none_or(|values| values.contains(&Value::Null))
            && self.get(CONST).is_none_or(Value::is_null)
            && self
                .get(ANY_OF)
                .is_none_or(|branches| branches.iter().any(Node::names_null))
            && (self.has(TYPE)
                || self.has(ENUM)
                || self.has(ANY_OF)
                || self.names().all(is_annotation))
    }

    /// Adds a sentence to the description.
    pub fn describe(&mut self, sentence: &str) {
        let description = match self.get(DESCRIPTION) {
            Some(known) if known.contains(sentence) => return,
            Some(known) if known.contains('\n') => format!("{known}\n\n{sentence}"),
            Some(known) if known.ends_with(['.', '!', '?']) => format!("{known} {sentence}"),
            Some(known) if !known.is_empty() => format!("{known}\n{sentence}"),
            _ => sentence.to_owned(),
        };
        self.set(DESCRIPTION, description);
    }

    /// Takes on the annotations of the `outer` node whose place this one takes. The outer description comes first.
    pub(crate) fn inherit_annotations(&mut self, mut outer: Node) {
        let own = self.get(DESCRIPTION).cloned();
        outer.hints = None;
        self.extend(outer);
        if let Some(own) = own {
            self.describe(&own);
        }
    }

    /// Replaces this `$ref` by its target.
    pub(crate) fn inline(&mut self, target: Node) {
        self.remove(REF.name);
        let outer = std::mem::replace(self, target.spelt_out());
        self.inherit_annotations(outer);
    }
}
