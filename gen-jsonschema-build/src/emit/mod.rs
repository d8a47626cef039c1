//! From shapes to JSON Schema.

mod catalog;
mod keywords;
mod layout;

pub use catalog::{Catalog, Schemas, Templates};

use crate::cargo::Settings;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Kind, Object, Requirement, SchemaFn, Shape, Table};
use gen_jsonschema_runtime::__private::keywords::*;
use gen_jsonschema_runtime::__private::{self as runtime, Node};
use layout::Layout;
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_BYTES: usize = 8 << 20;

pub struct Emitted {
    pub schema: Node,
    pub text: String,
    /// The keyword that needs boon, and its pointer.
    pub engine_need: Option<(String, String)>,
    /// The parts that are made at run time, by their labels.
    pub schema_fns: BTreeMap<String, Rc<SchemaFn>>,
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
    // Compiling a schema shows whether it needs boon, but most can be seen not to without that cost.
    let need = if emitter.may_need_engine {
        runtime::engine_need(&schema)
    } else {
        Ok(None)
    };
    let engine_need = need.map_err(|error| Diagnostic::at(site, error.to_string()))?;
    let text = schema.to_text();
    if text.len() > MAX_BYTES {
        return Err(too_large());
    }
    Ok(Emitted {
        schema,
        text,
        engine_need,
        schema_fns: emitter.schema_fns,
    })
}

/// The innermost field on the way to `pointer` in the schema of `root`.
pub fn field_at(table: &Table, root: &Shape, settings: &Settings, pointer: &str) -> Option<Site> {
    let layout = Layout::new(table, root, settings);
    let mut emitter = Emitter::new(table, &layout, settings, Some(Vec::new()));
    let schema = emitter.document(root);
    let index = runtime::ancestors(pointer).find_map(|at| schema.find(at)?.origin)?;
    emitter.sites?.into_iter().nth(index)
}

struct Emitter<'a> {
    table: &'a Table,
    layout: &'a Layout,
    settings: &'a Settings,
    definitions: Named,
    schema_fns: BTreeMap<String, Rc<SchemaFn>>,
    /// Each property's field, in a second emission that is made only to find the one that a dialect objects to.
    sites: Option<Vec<Site>>,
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
            self.node.set_at(
                usize::from(self.node.has(TYPE)),
                DESCRIPTION,
                parts.join("\n\n"),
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
            .map(|id| (layout.names[id].clone(), Node::default()))
            .collect();
        let (schema_fns, has_hand_written, may_need_engine, depth, error) = Default::default();
        Emitter {
            table,
            layout,
            settings,
            definitions,
            schema_fns,
            sites,
            has_hand_written,
            may_need_engine,
            depth,
            error,
        }
    }

    fn document(&mut self, root: &Shape) -> Node {
        // The root is spelt out even if it is a definition too, since providers want an object there, and not all
        // of them can follow a `$ref` to `#`.
        let draft = match root.kind {
            Kind::Named(id) => {
                let body = self.draft(&self.table[id].body, Some(""));
                self.annotate(body, root)
            }
            _ => self.draft(root, None),
        };
        let mut document = draft.finish();
        for id in &self.layout.definitions {
            self.definitions[&self.layout.names[id]] = self.child(&self.table[*id].body);
        }
        if self.has_hand_written {
            self.copy_definitions(&document);
        }
        if !self.definitions.is_empty() {
            document.set(DEFS, std::mem::take(&mut self.definitions));
        }
        document.mark_as_generated();
        document
    }

    /// Adds the entries of the `definitions` setting that are referred to, by the schema or by one another.
    fn copy_definitions(&mut self, document: &Node) {
        loop {
            let wanted: Vec<String> = self
                .definitions
                .values()
                .chain([document])
                .flat_map(Node::descendants)
                .filter_map(Node::referenced)
                .collect();
            let missing = |name: &String| {
                self.settings
                    .definitions
                    .get_key_value(name)
                    .filter(|_| !self.definitions.contains_key(name))
            };
            let Some((name, schema)) = wanted.iter().find_map(missing) else {
                return;
            };
            let mut schema = Node::from(schema.clone());
            self.definitions.insert(name.clone(), Node::default());
            schema.hoist(&mut self.definitions);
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
                let mut node = Node::from(Value::clone(schema)).spelt_out();
                node.hoist(&mut self.definitions);
                let description = node.take(DESCRIPTION).map(Rc::from);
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

    fn child(&mut self, shape: &Shape) -> Node {
        self.draft(shape, None).finish()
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
            node: Node::default().with(RENDERED, label),
            ..Draft::default()
        }
    }

    fn nullable(&mut self, inner: &Shape, path: Option<&str>) -> Draft {
        let mut draft = match &inner.kind {
            Kind::Rendered(schema_fn) => self.rendered(schema_fn, path),
            _ => self.draft(inner, None),
        };
        if draft.node.has(RENDERED) {
            draft.node.hints_mut().is_rendered_or_null = true;
        } else {
            draft.node.add_null();
        }
        draft
    }

    /// One flat `anyOf`, with null last.
    fn union(&mut self, branches: &[Shape], path: Option<&str>) -> Draft {
        if let [only] = branches {
            let mut node = self.draft(only, path).finish();
            let addendum = node.take(DESCRIPTION).map(Rc::from);
            return Draft {
                node,
                description: None,
                addendum,
            };
        }
        let mut all = Vec::new();
        for branch in branches {
            let mut node = self.draft(branch, path).finish();
            let is_union = node
                .names()
                .all(|keyword| keyword == ANY_OF.name || keyword == DESCRIPTION.name);
            match node.take(ANY_OF) {
                Some(nested) if is_union => all.extend(
                    nested
                        .into_iter()
                        .map(|nested| keywords::inherit_description(nested, &node)),
                ),
                Some(nested) => all.push(node.with(ANY_OF, nested)),
                None => all.push(node),
            }
        }
        let (nulls, mut flat): (Vec<Node>, Vec<Node>) =
            all.into_iter().partition(|branch| branch.is(Type::Null));
        flat.extend(nulls.into_iter().next());
        Draft {
            node: Node::default().with(ANY_OF, flat),
            ..Draft::default()
        }
    }

    fn object(&mut self, object: &Object, path: Option<&str>) -> Node {
        let (mut node, reading) = (Node::typed(Type::Object), object.reading);
        let hints = node.hints_mut();
        (hints.denies_unknown, hints.reads_arrays) = (reading.denies_unknown, reading.reads_arrays);
        (hints.is_catch_all, hints.ignores_unknown) =
            (reading.is_catch_all, reading.ignores_unknown);

        let (mut properties, mut required) =
            (Named::with_capacity(object.properties.len()), Vec::new());
        for property in &object.properties {
            let (name, mut schema) = (&property.name, self.draft(&property.shape, path).finish());
            if property.is_required() {
                required.push(name.clone());
            }
            match property.requirement {
                Requirement::Distinct if schema.names_null() || schema.has(REF) => {
                    node.hints_mut().member(name).null_differs = true
                }
                Requirement::Ignored => node.hints_mut().member(name).is_unread = true,
                _ => {}
            }
            for alias in &property.aliases {
                node.hints_mut().aliases.insert(alias.clone(), name.clone());
            }
            if let Some(sites) = &mut self.sites {
                schema.origin = Some(sites.len());
                sites.push(property.site.clone());
            }
            properties.insert(name.clone(), schema);
        }
        if object.rest.is_none() || !properties.is_empty() {
            node.set(PROPERTIES, properties);
        }
        if !required.is_empty() {
            node.set(REQUIRED, required);
        }
        let Some(rest) = &object.rest else {
            return node.with(ADDITIONAL_PROPERTIES, Node::boolean(false));
        };
        let keys = self.child(&rest.keys);
        if keys.hints().equality.is_some()
            || keys
                .names()
                .any(|keyword| keyword != TYPE.name && keyword != DESCRIPTION.name)
        {
            node.set(PROPERTY_NAMES, keys);
        }
        node.with(ADDITIONAL_PROPERTIES, self.child(&rest.values))
    }
}

fn reference(name: &str) -> Draft {
    Draft {
        node: Node::reference(name),
        ..Draft::default()
    }
}
