//! From shapes to JSON Schema.

mod catalog;
mod keywords;
mod layout;

pub use catalog::{Catalog, Schemas};

use crate::cargo::Settings;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Kind, Object, Requirement, SchemaFn, Shape, Table};
use gen_jsonschema_runtime::__private as runtime;
use gen_jsonschema_runtime::walk::{Node, walk};
use layout::Layout;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_BYTES: usize = 8 << 20;
/// A hint on each property, in a second emission made only to find the field that a dialect objects to.
const SITE: &str = "$$site";

pub struct Emitted {
    /// With the runtime's private hints.
    pub schema: Value,
    pub text: String,
    pub has_hints: bool,
    /// The keyword that needs boon, and its pointer.
    pub engine_need: Option<(String, String)>,
    /// The parts that are made at run time, by their labels.
    pub schema_fns: BTreeMap<String, Rc<SchemaFn>>,
}

impl Emitted {
    /// `may_need_engine` spares most schemas from being compiled to find out.
    pub fn new(schema: Value, has_hints: bool, may_need_engine: bool, site: &Site) -> Result<Self> {
        let need = if may_need_engine {
            runtime::engine_need(&schema)
        } else {
            Ok(None)
        };
        let engine_need = need.map_err(|error| Diagnostic::at(site, error.to_string()))?;
        Ok(Emitted {
            text: compact(&schema),
            schema,
            has_hints,
            engine_need,
            schema_fns: BTreeMap::new(),
        })
    }

    /// As users see it.
    pub fn public(&self) -> std::borrow::Cow<'_, Value> {
        let mut schema = std::borrow::Cow::Borrowed(&self.schema);
        if self.has_hints {
            runtime::strip_notes(schema.to_mut());
        }
        schema
    }
}

pub fn compact(value: &Value) -> String {
    serde_json::to_string(value).expect("a `Value` can be written")
}

/// The schema whose root is `root`. Errors that have no better place point at `site`.
pub fn emit(table: &Table, root: &Shape, settings: &Settings, site: &Site) -> Result<Emitted> {
    let too_large = || {
        let error = Diagnostic::at(site, "the schema of this type is larger than 8 MiB")
            .note("nested types are inlined, which can double a schema at each level");
        error.help("set `refs = \"repeated\"` under [package.metadata.jsonschema], or mark the shared types `#[jsonschema(as_ref)]`")
    };
    let layout = Layout::new(table, root, settings);
    if layout.size(table, root) > MAX_BYTES {
        return Err(too_large());
    }
    let mut emitter = Emitter::new(table, &layout, settings, None);
    let schema = emitter.document(root);
    if let Some(error) = emitter.error {
        return Err(error);
    }
    let emitted = Emitted::new(schema, emitter.has_hints, emitter.may_need_engine, site)?;
    if emitted.text.len() > MAX_BYTES {
        Err(too_large())
    } else {
        Ok(Emitted {
            schema_fns: emitter.schema_fns,
            ..emitted
        })
    }
}

/// The innermost field on the way to `pointer` in the schema of `root`.
pub fn field_at(table: &Table, root: &Shape, settings: &Settings, pointer: &str) -> Option<Site> {
    let layout = Layout::new(table, root, settings);
    let mut emitter = Emitter::new(table, &layout, settings, Some(Vec::new()));
    let schema = emitter.document(root);
    let index =
        runtime::ancestors(pointer).find_map(|at| schema.pointer(at)?.get(SITE)?.as_u64())?;
    emitter.sites?.into_iter().nth(index as usize)
}

struct Emitter<'a> {
    table: &'a Table,
    layout: &'a Layout,
    settings: &'a Settings,
    definitions: Map<String, Value>,
    schema_fns: BTreeMap<String, Rc<SchemaFn>>,
    sites: Option<Vec<Site>>,
    has_hints: bool,
    has_hand_written: bool,
    may_need_engine: bool,
    depth: usize,
    error: Option<Diagnostic>,
}

/// A node whose description may still be replaced by the field's.
#[derive(Default)]
struct Draft {
    node: Node,
    description: Option<Rc<str>>,
    addendum: Option<Rc<str>>,
}

impl Draft {
    fn finish(mut self) -> Node {
        let parts: Vec<&str> = [&self.description, &self.addendum]
            .into_iter()
            .flatten()
            .map(|text| &**text)
            .filter(|text| !text.is_empty())
            .collect();
        if !parts.is_empty() {
            self.node.shift_insert(
                usize::from(self.node.contains_key("type")),
                "description".into(),
                parts.join("\n\n").into(),
            );
        }
        self.node
    }
}

impl<'a> Emitter<'a> {
    fn new(
        table: &'a Table,
        layout: &'a Layout,
        settings: &'a Settings,
        sites: Option<Vec<Site>>,
    ) -> Self {
        // Reserved, so that the definitions inside hand-written schemas are named around them.
        let definitions = layout
            .definitions
            .iter()
            .map(|id| (layout.names[id].clone(), Value::Null))
            .collect();
        let (schema_fns, has_hints, has_hand_written, may_need_engine, depth, error) =
            Default::default();
        Emitter {
            table,
            layout,
            settings,
            definitions,
            schema_fns,
            sites,
            has_hints,
            has_hand_written,
            may_need_engine,
            depth,
            error,
        }
    }

    fn document(&mut self, root: &Shape) -> Value {
        // The root is spelt out even if it is a definition too, since schema_fns want an object there, and `#` is a trap.
        let draft = match root.kind {
            Kind::Named(id) => {
                let body = self.draft(&self.table[id].body, Some(""));
                self.annotate(body, root)
            }
            _ => self.draft(root, None),
        };
        let mut document = Value::Object(draft.finish());
        for id in &self.layout.definitions {
            self.definitions[&self.layout.names[id]] =
                self.draft(&self.table[*id].body, None).finish().into();
        }
        if self.has_hand_written {
            self.copy_definitions(&mut document);
        }
        if !self.definitions.is_empty() {
            document["$defs"] = std::mem::take(&mut self.definitions).into();
        }
        document
    }

    /// Adds the entries of the `definitions` setting that are referred to, by the schema or by one another.
    fn copy_definitions(&mut self, document: &mut Value) {
        loop {
            let mut wanted = Vec::new();
            for schema in self.definitions.values_mut().chain([&mut *document]) {
                walk(schema, |node| wanted.extend(runtime::referenced(node)));
            }
            let missing = |name: &String| {
                self.settings
                    .definitions
                    .get_key_value(name)
                    .filter(|_| !self.definitions.contains_key(name))
            };
            let Some((name, schema)) = wanted.iter().find_map(missing) else {
                return;
            };
            let mut schema = schema.clone();
            self.definitions.insert(name.clone(), Value::Null);
            runtime::hoist(&mut schema, &mut self.definitions);
            self.definitions[name] = schema;
        }
    }

    /// `path` is the fields that lead from the root value to the one that holds `shape`, if there is just one such.
    fn draft(&mut self, shape: &Shape, path: Option<&str>) -> Draft {
        let own_path = path
            .zip(shape.access.as_ref())
            .map(|(path, access)| format!("{path}{access}."));
        self.depth += 1;
        self.may_need_engine |= self.depth > 100;
        let draft = match &shape.kind {
            Kind::Named(id) => match self.layout.names.get(id) {
                Some(name) => reference(name),
                None => self.draft(&self.table[*id].body, own_path.as_deref()),
            },
            Kind::Definition(name) => {
                (self.has_hand_written, self.may_need_engine) = (true, true);
                reference(name)
            }
            Kind::Given(schema) => {
                (self.has_hand_written, self.may_need_engine) = (true, true);
                let mut schema = Value::clone(schema);
                runtime::hoist(&mut schema, &mut self.definitions);
                let mut node = runtime::into_node(schema);
                let description = node
                    .shift_remove("description")
                    .and_then(|text| text.as_str().map(Rc::from));
                Draft {
                    node,
                    description,
                    addendum: None,
                }
            }
            Kind::Rendered(schema_fn) => self.rendered(schema_fn, own_path.as_deref()),
            Kind::Nullable(inner) => self.nullable(inner, own_path.as_deref()),
            Kind::Union { branches, .. } => self.union(branches, path),
            Kind::Object(object) => Draft {
                node: self.object(object, path),
                ..Draft::default()
            },
            kind => Draft {
                node: self.plain(kind),
                ..Draft::default()
            },
        };
        self.depth -= 1;
        self.annotate(draft, shape)
    }

    fn child(&mut self, shape: &Shape) -> Value {
        self.draft(shape, None).finish().into()
    }

    fn hint(&mut self, node: &mut Node, name: &str, value: Value) {
        self.has_hints = true;
        node.insert(name.into(), value);
    }

    fn rendered(&mut self, schema_fn: &Rc<SchemaFn>, path: Option<&str>) -> Draft {
        let label = if schema_fn.needs_value() {
            path.map(|path| path.trim_end_matches('.'))
        } else {
            Some(&*schema_fn.label)
        };
        let label = label.unwrap_or_else(|| {
            let error = Diagnostic::at(
                &schema_fn.site,
                "this method needs one value of its struct, and here there may be none or many",
            )
            .note("the struct is reached through an `Option`, a collection, an enum, or a `$ref`");
            self.error = Some(error.help("use `schema_fn`, which needs no value"));
            ""
        });
        self.schema_fns
            .insert(label.to_owned(), Rc::clone(schema_fn));
        Draft {
            node: Node::from_iter([(runtime::RENDERED.to_owned(), label.into())]),
            ..Draft::default()
        }
    }

    fn nullable(&mut self, inner: &Shape, path: Option<&str>) -> Draft {
        let mut draft = match &inner.kind {
            Kind::Rendered(schema_fn) => self.rendered(schema_fn, path),
            _ => self.draft(inner, None),
        };
        if draft.node.contains_key(runtime::RENDERED) {
            self.hint(&mut draft.node, runtime::RENDERED_OR_NULL, true.into());
        } else {
            runtime::add_null(&mut draft.node);
        }
        draft
    }

    /// One flat `anyOf`, with null last.
    fn union(&mut self, branches: &[Shape], path: Option<&str>) -> Draft {
        if let [only] = branches {
            let mut only = self.draft(only, path).finish();
            let addendum = only
                .shift_remove("description")
                .and_then(|text| text.as_str().map(Rc::from));
            return Draft {
                node: only,
                description: None,
                addendum,
            };
        }
        let (mut flat, mut null) = (Vec::new(), None);
        for branch in branches {
            let mut node = self.draft(branch, path).finish();
            let is_union = node.contains_key("anyOf")
                && node
                    .keys()
                    .all(|keyword| keyword == "anyOf" || keyword == "description");
            let nested = match node.shift_remove("anyOf") {
                Some(Value::Array(nested)) if is_union => nested
                    .into_iter()
                    .map(|nested| keywords::inherit_description(nested, &node))
                    .collect(),
                other => {
                    node.extend(other.map(|branches| ("anyOf".to_owned(), branches)));
                    vec![Value::Object(node)]
                }
            };
            for branch in nested {
                if branch["type"] == "null" {
                    null = null.or(Some(branch))
                } else {
                    flat.push(branch)
                }
            }
        }
        flat.extend(null);
        Draft {
            node: Node::from_iter([("anyOf".to_owned(), flat.into())]),
            ..Draft::default()
        }
    }

    fn object(&mut self, object: &Object, path: Option<&str>) -> Node {
        let mut node = keywords::typed("object");
        let (mut properties, mut required) =
            (Map::with_capacity(object.properties.len()), Vec::new());
        let (mut aliases, mut three_states) = (Map::new(), Vec::new());
        for property in &object.properties {
            let mut schema = self.draft(&property.shape, path).finish();
            if property.is_required() {
                required.push(Value::from(&*property.name));
            } else if property.requirement == Requirement::Distinct
                && (runtime::names_null(&schema) || schema.contains_key("$ref"))
            {
                three_states.push(Value::from(&*property.name));
            }
            if let Some(sites) = &mut self.sites {
                schema.insert(SITE.into(), sites.len().into());
                sites.push(property.site.clone());
            }
            aliases.extend(
                property
                    .aliases
                    .iter()
                    .map(|alias| (alias.clone(), Value::from(&*property.name))),
            );
            properties.insert(property.name.clone(), schema.into());
        }
        if object.rest.is_none() || !properties.is_empty() {
            node.insert("properties".into(), properties.into());
        }
        if !required.is_empty() {
            node.insert("required".into(), required.into());
        }
        if let Some(rest) = &object.rest {
            let keys = self.child(&rest.keys);
            if keys.as_object().is_some_and(|keys| {
                keys.keys()
                    .any(|keyword| keyword != "type" && keyword != "description")
            }) {
                node.insert("propertyNames".into(), keys);
            }
        }
        node.insert(
            "additionalProperties".into(),
            object
                .rest
                .as_ref()
                .map_or(false.into(), |rest| self.child(&rest.values)),
        );
        if !aliases.is_empty() {
            self.hint(&mut node, runtime::ALIASES, aliases.into());
        }
        if !three_states.is_empty() {
            self.hint(&mut node, runtime::ABSENT_IS_NOT_NULL, three_states.into());
        }
        node
    }
}

fn reference(name: &str) -> Draft {
    Draft {
        node: Node::from_iter([(
            "$ref".to_owned(),
            runtime::definition_reference(name).into(),
        )]),
        ..Draft::default()
    }
}
