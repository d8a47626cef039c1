//! One schema: its keywords in the order in which they were written, and its hints.
#![allow(
    missing_docs,
    reason = "only the generator sees this, through `__private`"
)]

use super::keywords::{Keyword, TYPE, Typed};
use super::{Content, Hints, Type};
use crate::json::pointer;
use serde_json::Value;
use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub(super) keywords: Vec<(Cow<'static, str>, Content)>,
    /// What stands in place of an object with keywords: `true`, `false`, or something that is no schema.
    pub(super) other: Option<Box<Value>>,
    pub(super) hints: Option<Box<Hints>>,
    /// A number by which whoever made or marked the node can find it again after rewrites have moved it.
    pub origin: Option<usize>,
}

/// Which of a keyword's schemas a child is.
#[derive(Clone, Copy)]
pub(crate) enum Step<'a> {
    Only,
    Index(usize),
    Name(&'a str),
}

impl PartialEq for Node {
    /// As for JSON objects, the order of keywords does not count.
    fn eq(&self, other: &Self) -> bool {
        self.other == other.other
            && self.hints() == other.hints()
            && self.keywords.len() == other.keywords.len()
            && self
                .iter()
                .all(|(name, content)| other.content(name) == Some(content))
    }
}

impl Node {
    pub fn typed(only: Type) -> Self {
        Node::default().with(TYPE, only)
    }

    /// The schema `true` or `false`.
    pub fn boolean(accepts: bool) -> Self {
        Node {
            other: Some(Box::new(Value::Bool(accepts))),
            ..Node::default()
        }
    }

    pub fn as_boolean(&self) -> Option<bool> {
        self.other.as_ref()?.as_bool()
    }

    /// Whether this is written as a JSON object.
    pub fn has_keywords(&self) -> bool {
        self.other.is_none()
    }

    pub fn hints(&self) -> &Hints {
        self.hints.as_deref().unwrap_or(Hints::none())
    }

    pub(crate) fn has_hints(&self) -> bool {
        self.hints.is_some()
    }

    pub fn hints_mut(&mut self) -> &mut Hints {
        self.hints.get_or_insert_with(|| Box::new(Hints::NONE))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Content)> {
        self.keywords
            .iter()
            .map(|(name, content)| (&**name, content))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.keywords.iter().map(|(name, _)| &**name)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.keywords.iter().position(|(other, _)| other == name)
    }

    pub fn content(&self, name: &str) -> Option<&Content> {
        Some(&self.keywords[self.index_of(name)?].1)
    }

    pub(crate) fn content_mut(&mut self, name: &str) -> Option<&mut Content> {
        let index = self.index_of(name)?;
        Some(&mut self.keywords[index].1)
    }

    /// Whether the keyword is there, well formed or not.
    pub fn has<T>(&self, keyword: Keyword<T>) -> bool {
        self.index_of(keyword.name).is_some()
    }

    pub fn get<T: Typed>(&self, keyword: Keyword<T>) -> Option<&T> {
        T::of(self.content(keyword.name)?)
    }

    pub fn get_mut<T: Typed>(&mut self, keyword: Keyword<T>) -> Option<&mut T> {
        T::of_mut(self.content_mut(keyword.name)?)
    }

    /// An absent list is an empty one.
    pub fn list<T>(&self, keyword: Keyword<Vec<T>>) -> &[T]
    where
        Vec<T>: Typed,
    {
        self.get(keyword).map_or(&[], Vec::as_slice)
    }

    pub fn get_or_default<T: Typed + Default>(&mut self, keyword: Keyword<T>) -> &mut T {
        if self.get(keyword).is_none() {
            self.set(keyword, T::default());
        }
        self.get_mut(keyword).expect("it was just set")
    }

    /// A keyword that is there keeps its place. A new one goes last.
    pub fn set<T: Typed>(&mut self, keyword: Keyword<T>, content: impl Into<T>) {
        self.insert(keyword.name.into(), content.into().wrap());
    }

    #[must_use]
    pub fn with<T: Typed>(mut self, keyword: Keyword<T>, content: impl Into<T>) -> Self {
        self.set(keyword, content);
        self
    }

    /// [`set`](Self::set), at a position among the keywords.
    pub fn set_at<T: Typed>(&mut self, index: usize, keyword: Keyword<T>, content: T) {
        self.remove(keyword.name);
        self.keywords.insert(
            index.min(self.keywords.len()),
            (keyword.name.into(), content.wrap()),
        );
    }

    pub(crate) fn insert(&mut self, name: Cow<'static, str>, content: Content) {
        match self.index_of(&name) {
            Some(index) => self.keywords[index].1 = content,
            None => self.keywords.push((name, content)),
        }
    }

    pub fn take<T: Typed>(&mut self, keyword: Keyword<T>) -> Option<T> {
        self.get(keyword)?;
        T::unwrap(self.remove(keyword.name)?)
    }

    pub fn remove(&mut self, name: &str) -> Option<Content> {
        Some(self.keywords.remove(self.index_of(name)?).1)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.keywords.retain(|(name, _)| keep(name));
    }

    /// Moves the keywords that `wanted` picks to a node of their own. The hints are about the rules, so they go too.
    pub(crate) fn extract(&mut self, wanted: impl Fn(&str) -> bool) -> Node {
        let keywords = self
            .keywords
            .extract_if(.., |(name, _)| wanted(name))
            .collect();
        Node {
            keywords,
            other: None,
            hints: self.hints.take(),
            origin: None,
        }
    }

    pub(crate) fn into_keywords(self) -> Vec<(Cow<'static, str>, Content)> {
        self.keywords
    }

    /// Lays `other` over this node.
    pub fn extend(&mut self, other: Node) {
        self.hints = other.hints.or(self.hints.take());
        self.origin = other.origin.or(self.origin);
        for (name, content) in other.keywords {
            self.insert(name, content);
        }
    }

    /// Sorts by `rank`, and then by name.
    pub(crate) fn sort_keywords(&mut self, rank: &dyn Fn(&str) -> (usize, bool)) {
        self.keywords
            .sort_unstable_by(|(a, _), (b, _)| (rank(a), a).cmp(&(rank(b), b)));
    }

    pub(crate) fn for_each_child<'a>(&'a self, mut each: impl FnMut(&'a str, Step<'a>, &'a Node)) {
        for (keyword, content) in &self.keywords {
            match content {
                Content::Schema(child) => each(keyword, Step::Only, child),
                Content::Schemas(children) => children
                    .iter()
                    .enumerate()
                    .for_each(|(index, child)| each(keyword, Step::Index(index), child)),
                Content::Named(children) => children
                    .iter()
                    .for_each(|(name, child)| each(keyword, Step::Name(name), child)),
                _ => {}
            }
        }
    }

    pub(crate) fn for_each_child_mut<'a>(
        &'a mut self,
        mut each: impl FnMut(&'a str, &'a mut Node),
    ) {
        for (keyword, content) in &mut self.keywords {
            match content {
                Content::Schema(child) => each(keyword, child),
                Content::Schemas(children) => {
                    children.iter_mut().for_each(|child| each(keyword, child))
                }
                Content::Named(children) => {
                    children.values_mut().for_each(|child| each(keyword, child))
                }
                _ => {}
            }
        }
    }

    /// This node and all inside it that have keywords, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        let all = std::iter::from_fn(move || {
            let node = pending.pop()?;
            let first_child = pending.len();
            node.for_each_child(|_, _, child| pending.push(child));
            pending[first_child..].reverse();
            Some(node)
        });
        all.filter(|node| node.has_keywords())
    }

    /// Visits the same nodes as [`descendants`](Self::descendants), and so whatever `visit` leaves inside one.
    pub(crate) fn try_walk<E>(
        &mut self,
        mut visit: impl FnMut(&mut Node) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if node.has_keywords() {
                visit(node)?;
                let first_child = pending.len();
                node.for_each_child_mut(|_, child| pending.push(child));
                pending[first_child..].reverse();
            }
        }
        Ok(())
    }

    /// [`try_walk`](Self::try_walk) with a visit that cannot fail.
    pub fn walk(&mut self, mut visit: impl FnMut(&mut Node)) {
        self.walk_with(&mut visit);
    }

    /// There are dozens of walks, and this is compiled once for them all.
    fn walk_with(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        let Ok(()) = self.try_walk::<std::convert::Infallible>(|node| {
            visit(node);
            Ok(())
        });
    }

    /// The [`descendants`](Self::descendants), each with its JSON Pointer.
    pub(crate) fn with_pointers(&self) -> impl Iterator<Item = (&Node, String)> {
        let mut pending = vec![(self, String::new())];
        let all = std::iter::from_fn(move || {
            let (node, at) = pending.pop()?;
            let first_child = pending.len();
            node.for_each_child(|keyword, step, child| {
                let at = match step {
                    Step::Only => format!("{at}/{keyword}"),
                    Step::Index(index) => format!("{at}/{keyword}/{index}"),
                    Step::Name(name) => format!("{at}/{keyword}/{}", pointer::escape(name)),
                };
                pending.push((child, at));
            });
            pending[first_child..].reverse();
            Some((node, at))
        });
        all.filter(|(node, _)| node.has_keywords())
    }

    /// The schema at a JSON Pointer. One that stands in an unknown keyword is parsed when it is asked for.
    pub fn find(&self, pointer: &str) -> Option<Cow<'_, Node>> {
        let (mut node, mut steps) = (self, pointer.split('/').skip(1));
        while let Some(keyword) = steps.next() {
            node = match node.content(&pointer::unescape(keyword))? {
                Content::Schema(child) => child,
                Content::Schemas(children) => children.get(pointer::index(steps.next()?)?)?,
                Content::Named(children) => children.get(&pointer::unescape(steps.next()?))?,
                data => {
                    let rest: String = steps.flat_map(|step| ["/", step]).collect();
                    return Some(Cow::Owned(
                        data.to_value().pointer_mut(&rest)?.take().into(),
                    ));
                }
            };
        }
        Some(Cow::Borrowed(node))
    }
}
