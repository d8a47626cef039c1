//! Reads a schema into a checker's tables.

use super::rules::Bound;
use super::{
    ANY, Array, Checker, Count, Id, Literals, NEVER, Names, Node, Object, Property, Scalar,
    StartEngine, Types,
};
use crate::error::Error;
use crate::json::Json;
use crate::notes;
use crate::number::Number;
use crate::pointer::{self, Path, Resolver};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// A checker whose engines have not been started.
pub(crate) struct Compiled<'a> {
    schema: &'a Json<'a>,
    resolver: Resolver<'a>,
    checker: Checker,
    /// The nodes that `$ref`s name, by pointer.
    targets: BTreeMap<String, Id>,
    unread: Vec<(Id, String, &'a Json<'a>)>,
    /// The node for each set of types that has no further rule.
    bare: [Option<Id>; 128],
    text_rules: Vec<Value>,
    foreign: Vec<String>,
    /// The first keyword that needs an engine, with its place.
    need: Option<(String, String)>,
    /// Some keyword changes what the others mean, so only the engine can judge any part.
    is_wholly_foreign: bool,
    dangling: Option<Error>,
    /// An `$id` changes what the pointers below it are relative to.
    has_ids: bool,
}

/// The keywords of one schema object, as they are met.
#[derive(Default)]
struct Draft<'a> {
    node: Node,
    array: Option<Array>,
    properties: Vec<Property>,
    required: &'a [Json<'a>],
    rest: Option<Id>,
    keys: Option<Id>,
    text_rule: Map<String, Value>,
    has_own_rules: bool,
    is_foreign: bool,
}

impl<'a> Compiled<'a> {
    pub fn new(schema: &'a Json<'a>) -> Result<Self, Error> {
        let any = Node {
            types: Types::ALL,
            array: Some(ANY),
            object: Some(ANY),
            ..Node::default()
        };
        let mut nodes = Vec::with_capacity(16);
        nodes.extend([any, Node::default()]);
        let checker = Checker {
            nodes,
            arrays: vec![Array::default()],
            objects: vec![Object::any()],
            root: ANY,
            text_engine: None,
            foreign_engine: None,
        };
        let mut this = Compiled {
            schema,
            resolver: Resolver::default(),
            checker,
            targets: BTreeMap::new(),
            unread: Vec::new(),
            bare: [None; 128],
            text_rules: Vec::new(),
            foreign: Vec::new(),
            need: None,
            is_wholly_foreign: false,
            dangling: None,
            has_ids: false,
        };
        this.checker.root = this.target(String::new()).unwrap_or(NEVER);
        while let Some((id, pointer, schema)) = this.unread.pop() {
            this.checker.nodes[id] = this.read(schema, &pointer, &Path::Root);
        }
        if let Some(dangling) = this.dangling.take().filter(|_| !this.has_ids) {
            return Err(dangling);
        }
        if this.is_wholly_foreign {
            this.checker
                .nodes
                .iter_mut()
                .for_each(|node| node.foreign = None);
            this.checker.nodes[this.checker.root].foreign = Some(0);
            this.foreign = vec![String::new()];
        }
        match this.checker.link() {
            Ok(()) => Ok(this),
            Err(id) => {
                let pointer = this
                    .targets
                    .into_iter()
                    .find(|(_, target)| *target == id)
                    .unwrap_or_default()
                    .0;
                Err(Error::schema(pointer, "`$ref` leads only back to itself"))
            }
        }
    }

    /// The keyword for which an engine is needed, and its pointer.
    pub fn need(&self) -> Option<&(String, String)> {
        self.need.as_ref()
    }

    /// The checker for the shape of a document alone.
    pub fn without_engines(self) -> Checker {
        self.checker
    }

    pub fn start(mut self, start: Option<StartEngine>) -> Result<Checker, Error> {
        let Some((keyword, pointer)) = self.need else {
            return Ok(self.checker);
        };
        let Some(start) = start else {
            let problem = format!(
                "`{keyword}` is malformed, or needs the `boon` feature of gen-jsonschema-runtime"
            );
            return Err(Error::schema(pointer, problem));
        };
        if !self.foreign.is_empty() {
            let mut schema = self.schema.to_value();
            notes::strip(&mut schema);
            self.checker.foreign_engine = Some(start(schema, &self.foreign, false)?);
        }
        if !self.text_rules.is_empty() && !self.is_wholly_foreign {
            let pointers: Vec<_> = (0..self.text_rules.len())
                .map(|index| format!("/anyOf/{index}"))
                .collect();
            self.checker.text_engine =
                Some(start(json!({ "anyOf": self.text_rules }), &pointers, true)?);
        }
        Ok(self.checker)
    }

    /// Targets are read later, so that neither a cycle nor a long chain of references recurses.
    fn target(&mut self, pointer: String) -> Option<Id> {
        if let Some(id) = self.targets.get(&pointer) {
            return Some(*id);
        }
        let schema = self.resolver.find(self.schema, &pointer)?;
        let id = push(&mut self.checker.nodes, Node::default());
        self.targets.insert(pointer.clone(), id);
        self.unread.push((id, pointer, schema));
        Some(id)
    }

    fn child(&mut self, schema: &'a Json<'a>, base: &str, path: &Path) -> Option<Id> {
        let node = match schema {
            Json::Bool(accepts) => return Some(if *accepts { ANY } else { NEVER }),
            Json::Object(_) => self.read(schema, base, path),
            _ => return None,
        };
        let is_bare = schema
            .as_object()?
            .iter()
            .all(|(keyword, _)| keyword == "type" || keyword == "description");
        if is_bare && node.foreign.is_none() {
            let nodes = &mut self.checker.nodes;
            return Some(
                *self.bare[usize::from(node.types.0)].get_or_insert_with(|| push(nodes, node)),
            );
        }
        Some(push(&mut self.checker.nodes, node))
    }

    fn children(&mut self, schemas: &'a Json<'a>, base: &str, path: &Path) -> Option<Vec<Id>> {
        let mut ids = Vec::new();
        for (index, schema) in schemas
            .as_array()
            .filter(|list| !list.is_empty())?
            .iter()
            .enumerate()
        {
            ids.push(self.child(schema, base, &Path::Index(path, index))?);
        }
        Some(ids)
    }

    fn read(&mut self, schema: &'a Json<'a>, base: &str, path: &Path) -> Node {
        let mut draft = Box::<Draft>::default();
        draft.node.types = if matches!(schema, Json::Bool(false)) {
            Types::NONE
        } else {
            Types::ALL
        };
        if !matches!(schema, Json::Object(_) | Json::Bool(_)) {
            self.mark_foreign(&mut draft, "$ref", base, path);
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if self
                .read_applicator(&mut draft, keyword, value, base, &Path::Key(path, keyword))
                .is_none()
            {
                self.mark_foreign(&mut draft, keyword, base, path);
            }
        }
        self.finish(draft, base, path)
    }

    fn mark_foreign(&mut self, draft: &mut Draft, keyword: &str, base: &str, path: &Path) {
        draft.is_foreign = true;
        self.has_ids |= keyword == "$id" || keyword == "id";
        self.is_wholly_foreign |= keyword.starts_with('$') || keyword == "id";
        self.need
            .get_or_insert_with(|| (keyword.to_owned(), format!("{base}{path}")));
    }

    /// `None` for a keyword that is unknown or malformed. The engine judges the first, and words the second.
    fn read_applicator(
        &mut self,
        draft: &mut Draft<'a>,
        keyword: &str,
        value: &'a Json<'a>,
        base: &str,
        path: &Path,
    ) -> Option<()> {
        match keyword {
            "properties" => {
                draft.properties.reserve_exact(value.as_object()?.len());
                for (name, schema) in value.as_object()? {
                    let node = self.child(schema, base, &Path::Key(path, name))?;
                    draft.properties.push(Property {
                        name: (**name).into(),
                        node,
                        required: false,
                    });
                }
            }
            "additionalProperties" => draft.rest = Some(self.child(value, base, path)?),
            "propertyNames" => draft.keys = Some(self.child(value, base, path)?),
            "items" => draft.array.get_or_insert_default().rest = self.child(value, base, path)?,
            "prefixItems" => {
                draft.array.get_or_insert_default().prefix = self.children(value, base, path)?
            }
            "anyOf" | "oneOf" | "allOf" => {
                let branches = self.children(value, base, path)?;
                let is_only_union = draft.node.branches.replace(branches).is_none();
                return (is_only_union && keyword == "anyOf").then_some(());
            }
            "$ref" => {
                let target = self.target(pointer::from_reference(value.as_str()?)?);
                if target.is_none() {
                    let problem = format!("`$ref` {} names nothing", value.to_text());
                    self.dangling = Some(Error::schema(format!("{base}{path}"), problem));
                }
                return draft
                    .node
                    .branches
                    .replace(vec![target?])
                    .is_none()
                    .then_some(());
            }
            // Read even when unused, so that a mistake in one does not wait for the day it is used.
            "$defs" | "definitions" => {
                for (name, _) in value.as_object()? {
                    self.target(format!("{base}{}", Path::Key(path, name)));
                }
                return Some(());
            }
            _ => return read_assertion(draft, keyword, value),
        }
        draft.has_own_rules = true;
        Some(())
    }

    fn finish(&mut self, mut draft: Box<Draft<'a>>, base: &str, path: &Path) -> Node {
        if draft.node.branches.is_some() && draft.has_own_rules {
            self.mark_foreign(&mut draft, "anyOf", base, path);
            if !draft.properties.is_empty() || draft.array.is_some() {
                draft.node.branches = None;
            }
        }
        if draft.keys.is_some() && !(draft.properties.is_empty() && draft.required.is_empty()) {
            self.mark_foreign(&mut draft, "propertyNames", base, path);
        }
        let Draft {
            mut node,
            array,
            properties,
            required,
            rest,
            keys,
            text_rule,
            is_foreign,
            ..
        } = *draft;
        if is_foreign {
            node.foreign = Some(push(&mut self.foreign, format!("{base}{path}")));
        }
        if let Some(keyword) = text_rule.keys().next() {
            self.need
                .get_or_insert_with(|| (keyword.clone(), format!("{base}{path}")));
            let rule = Value::Object(text_rule);
            let known = self
                .text_rules
                .iter()
                .take(64)
                .position(|known| *known == rule);
            node.text_rule = Some(known.unwrap_or_else(|| push(&mut self.text_rules, rule)));
        }
        if node.types.has(Types::ARRAY) {
            node.array = Some(array.map_or(ANY, |mut array| {
                if array.unique {
                    let item = Node {
                        branches: Some(vec![array.rest]),
                        is_unique_item: true,
                        ..Node::default()
                    };
                    array.rest = push(&mut self.checker.nodes, item);
                }
                push(&mut self.checker.arrays, array)
            }));
        }
        if node.types.has(Types::OBJECT) && node.branches.is_none() {
            let rest = rest.unwrap_or(ANY);
            let required = required.iter().filter_map(Json::as_str);
            let object = Object::new(properties, required, rest, keys.unwrap_or(ANY));
            node.object = Some(push(&mut self.checker.objects, object));
        }
        node
    }
}

fn read_assertion<'a>(draft: &mut Draft<'a>, keyword: &str, value: &'a Json<'a>) -> Option<()> {
    let node = &mut draft.node;
    let number = || {
        if let Scalar::Number(number) = value.scalar()? {
            Some(number)
        } else {
            None
        }
    };
    let count = || {
        if let Number::Int(int) = number()? {
            usize::try_from(int).ok()
        } else {
            None
        }
    };
    let flag = || {
        if let Json::Bool(flag) = value {
            Some(*flag)
        } else {
            None
        }
    };
    match keyword {
        "type" => {
            let names = value.as_array().unwrap_or(std::slice::from_ref(value));
            let types = names.iter().try_fold(Types::NONE, |all, name| {
                Some(all | Types::named(name.as_str()?)?)
            })?;
            node.types = node.types & Some(types).filter(|types| *types != Types::NONE)?;
        }
        "enum" => read_literals(node, value.as_array()?)?,
        "const" => read_literals(node, std::slice::from_ref(value))?,
        "minimum" => node.bounds.push(Bound::AtLeast(number()?)),
        "maximum" => node.bounds.push(Bound::AtMost(number()?)),
        "exclusiveMinimum" => node.bounds.push(Bound::Above(number()?)),
        "exclusiveMaximum" => node.bounds.push(Bound::Below(number()?)),
        "multipleOf" => node.bounds.push(Bound::MultipleOf(
            number().filter(|factor| factor.as_f64() > 0.0)?,
        )),
        "minLength" => {
            node.length = Count {
                min: count()?,
                ..node.length
            }
        }
        "maxLength" => {
            node.length = Count {
                max: count()?,
                ..node.length
            }
        }
        "pattern" | "format" => drop(
            draft
                .text_rule
                .insert(keyword.to_owned(), value.as_str()?.into()),
        ),
        "minItems" => draft.array.get_or_insert_default().count.min = count()?,
        "maxItems" => draft.array.get_or_insert_default().count.max = count()?,
        "uniqueItems" => draft.array.get_or_insert_default().unique = flag()?,
        "required" => {
            draft.required = value
                .as_array()
                .filter(|names| names.iter().all(|name| name.as_str().is_some()))?
        }
        "description" | "title" | "$comment" => return value.as_str().map(drop),
        "deprecated" | "readOnly" | "writeOnly" => return flag().map(drop),
        "examples" => return value.as_array().map(drop),
        "default" | "propertyOrdering" => return Some(()),
        "$schema" => {
            return (value.as_str()? == "https://json-schema.org/draft/2020-12/schema")
                .then_some(());
        }
        _ if keyword.starts_with(notes::PREFIX) => {
            if keyword != notes::ORIGIN {
                node.notes.push((keyword.into(), value.to_value()));
            }
            return Some(());
        }
        _ => return keyword.starts_with("x-").then_some(()),
    }
    draft.has_own_rules = true;
    Some(())
}

fn read_literals(node: &mut Node, values: &[Json]) -> Option<()> {
    node.types = node.types
        & values.iter().try_fold(Types::NONE, |all, value| {
            Some(all | value.scalar()?.types())
        })?;
    let strings = Names::new(
        values
            .iter()
            .zip(0..)
            .filter_map(|(value, position)| Some((value.as_str()?, position))),
    );
    node.literals
        .replace(Box::new(Literals {
            values: values.iter().map(Json::to_value).collect(),
            strings,
        }))
        .is_none()
        .then_some(())
}

fn push<T>(table: &mut Vec<T>, entry: T) -> Id {
    table.push(entry);
    table.len() - 1
}
