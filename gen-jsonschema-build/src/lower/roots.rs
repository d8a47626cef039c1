//! The types that schemas are asked for.

use super::{Lowerer, Scope, Ty, TyId};
use crate::declaration::{Data, Declaration, Derives, Direction, call};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::model::{Marked, NamedId, Root, Template};
use crate::source::{CrateId, DefId, ItemKind, Reach, Res, Space};
use crate::tokens::segments_of;
use gen_jsonschema_runtime::__private::PARAMETER;
use quote::quote;
use std::rc::Rc;

impl Lowerer<'_, '_> {
    /// The types of one crate that have our derive, and a name that is wanted.
    pub fn marked_roots(&mut self, krate: CrateId, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Root> {
        let mut roots = Vec::new();
        for def in self.program.types_of(krate) {
            if is_wanted(&self.program.def(def).item.name) && Derives::is_on(self.program, def) {
                roots.push(self.marked_root(def));
            }
        }
        roots
    }

    /// The entries of the `roots` setting.
    pub fn listed_roots(&mut self) -> Vec<Root> {
        let mut roots = Vec::new();
        for (path, site) in &Rc::clone(&self.program.package).settings.roots {
            roots.push(self.spelt_root(path, site).unwrap_or_else(|error| Root {
                errors: vec![error],
                ..Root::new(path, site)
            }));
        }
        roots
    }

    /// The type that `path` names from the root of the first crate that has it.
    pub fn spelt_root(&mut self, path: &str, site: &Site) -> Result<Root> {
        let written: syn::Type = syn::parse_str(path).map_err(|error| {
            Diagnostic::at(site, format!("`{path}` is not a Rust type: {error}"))
        })?;
        for krate in self.program.targets.clone() {
            let scope = Scope::of_settings(self.program.krate(krate).root, site);
            if let Some((ty, name)) = self.resolve_root(&written, &scope) {
                let mut root = self.root_of(Ok(ty), &name, site);
                if let Ty::Def(def, arguments) = self.types.get(ty)
                    && !arguments.is_empty()
                {
                    root.instance = Some((*def, path.to_owned()));
                }
                return Ok(root);
            }
        }
        Err(
            Diagnostic::at(site, format!("cannot find the type `{path}`"))
                .help("give its path from the crate root, such as `crate::api::Query`"),
        )
    }

    /// Any struct, enum or alias, whatever its derives.
    pub fn declared_root(&mut self, def: DefId) -> Root {
        let item = Rc::clone(&self.program.def(def).item);
        let ty = self.instantiate(def, Vec::new(), || item.site.clone());
        self.root_of(ty, &item.name, &item.site)
    }

    fn root_of(&mut self, ty: Result<TyId>, name: &str, site: &Site) -> Root {
        let mut root = Root::new(name, site);
        match ty {
            Ok(ty) => {
                let direction = self.main_direction(ty);
                root.main = self.view(ty, direction, &mut root);
            }
            Err(error) => root.errors.push(error),
        }
        root
    }

    /// The entry for `ty`, with all that it reaches lowered.
    fn view(&mut self, ty: TyId, direction: Direction, root: &mut Root) -> Option<NamedId> {
        let id = self.name(ty, direction, &root.site);
        match self.explore(id) {
            Ok(()) => Some(id),
            Err(error) => {
                root.errors.push(error);
                None
            }
        }
    }

    fn marked_root(&mut self, id: DefId) -> Root {
        let def = self.program.def(id).clone();
        let mut root = Root::new(&def.item.name, &def.item.site);
        let mut marked = Marked {
            def: id,
            krate: self.program.module(def.module).krate,
            module_path: self.program.module_path(def.module),
            ident: def.item.ident.to_string(),
            lifetimes: 0,
            is_generic: false,
            is_nested: false,
            keys: None,
            signature: None,
            is_only_written: false,
            read_functions: Vec::new(),
        };
        match self.declaration(id) {
            Ok(declaration) => self.describe(&declaration, &mut marked, &mut root),
            Err(error) => root.errors.push(error),
        }
        Root {
            marked: Some(marked),
            ..root
        }
    }

    fn describe(&mut self, declaration: &Declaration, marked: &mut Marked, root: &mut Root) {
        let (def, attributes) = (
            self.program.def(marked.def).clone(),
            &declaration.attributes,
        );
        if let Some(name) = &attributes.name {
            root.name = name.value();
        }
        marked.lifetimes = declaration.generics.lifetimes().count();
        marked.is_generic = declaration.is_generic();
        marked.is_nested = attributes.nested || marked.is_generic;
        marked.read_functions = read_functions(declaration);
        let is_vouched_for = attributes.replace_schema()
            || self
                .replacement(&self.program.path_of(marked.def), def.module)
                .is_some();
        if let Some(call) = call::read(
            declaration
                .configured
                .as_ref()
                .unwrap_or(&def.item.tokens)
                .iter()
                .cloned(),
        ) {
            marked.keys = Some(call.keys);
            marked.signature = if is_vouched_for {
                None
            } else {
                Some(call.signature)
            };
        }
        if marked.is_generic || attributes.nested && !declaration.has_schema_fn() {
            root.errors.clone_from(&declaration.errors);
            if !is_vouched_for {
                root.errors
                    .extend(declaration.errors_within.iter().cloned());
            }
            if !attributes.nested {
                root.template = self.template(marked.def, declaration, &root.site);
            }
            return;
        }

        let ty = self.types.intern(Ty::Def(marked.def, Vec::new()));
        let direction = self.main_direction(ty);
        marked.is_only_written = direction == Direction::Output && !is_vouched_for;
        root.main = self.view(ty, direction, root);
        if attributes.output && !attributes.nested && direction == Direction::Input {
            root.output = self.view(ty, Direction::Output, root);
        } else if declaration.derives.serialize.is_some()
            && direction == Direction::Input
            && self.program.package.uses_schemars_bridge()
        {
            let output = self.name(ty, Direction::Output, &root.site);
            root.implied_output = self.explore(output).ok().map(|()| output);
        }
        if let Some(main) = root.main
            && attributes.tools
            && !attributes.nested
        {
            let named = &self.table[main];
            match &declaration.container {
                Some(container)
                    if matches!(container.data, Data::Enum(_))
                        && !named.tools.is_empty()
                        && direction == Direction::Input =>
                {
                    root.tools = Some(container.tagging.clone());
                }
                _ if !named.errors.is_empty() => {}
                _ => {
                    let message = "`tools` is for an enum that derives `Deserialize` and is read by its own variants";
                    root.errors.push(Diagnostic::at(&root.site, message));
                }
            }
        }
    }

    /// The type with placeholders for its arguments, which the runtime replaces with their schemas.
    fn template(&mut self, def: DefId, declaration: &Declaration, site: &Site) -> Option<Template> {
        let generics = &declaration.generics;
        if generics.const_params().next().is_some() {
            return None;
        }
        let parameters: Vec<_> = generics
            .type_params()
            .map(|parameter| parameter.ident.to_string())
            .collect();
        // An array can be neither flattened nor a key, so each such use of a parameter fails, as it must.
        let placeholder = |index| {
            Ty::Given(Rc::new(
                serde_json::json!({ "type": "array", PARAMETER: index }),
            ))
        };
        let arguments = (0..parameters.len())
            .map(|index| self.types.intern(placeholder(index)))
            .collect();
        let ty = self.types.intern(Ty::Def(def, arguments));
        let direction = self.main_direction(ty);
        let named = self.name(ty, direction, site);
        self.explore(named).ok()?;
        let is_asked_for =
            declaration.attributes.output || self.program.package.uses_schemars_bridge();
        let mut output = None;
        if direction == Direction::Output || declaration.derives.serialize.is_some() && is_asked_for
        {
            let written = self.name(ty, Direction::Output, site);
            output = self.explore(written).ok().map(|()| written);
        }
        let (declared, given, _) = generics.split_for_impl();
        let bounds = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates);
        let generics = [
            quote!(#declared),
            quote!(#given),
            quote!(where #(#bounds,)*),
        ]
        .map(|code| code.to_string());
        Some(Template {
            named,
            output,
            generics,
            parameters,
        })
    }

    /// The direction in which a root is described: as it is read, unless it is only ever written.
    fn main_direction(&mut self, ty: TyId) -> Direction {
        let arguments = match self.types.get(ty).clone() {
            Ty::Def(def, arguments) => {
                let derives_only_writing = self.declaration(def).is_ok_and(|declaration| {
                    let derives = &declaration.derives;
                    derives.serialize.is_some()
                        && derives.deserialize.is_none()
                        && derives.unknown_deserialize.is_none()
                });
                if derives_only_writing && !self.has_deserialize_impl(def) {
                    return Direction::Output;
                }
                arguments
            }
            Ty::Known(_, arguments) => arguments,
            _ => Vec::new(),
        };
        arguments
            .last()
            .map_or(Direction::Input, |last| self.main_direction(*last))
    }

    /// A type that is asked for by name, and what to call its schema. An alias gives its own name.
    fn resolve_root(&mut self, written: &syn::Type, scope: &Scope) -> Option<(TyId, String)> {
        let ty = self.resolve(written, scope);
        let mut name = String::new();
        if let syn::Type::Path(syn::TypePath { path, .. }) = written {
            match self.program.resolve(
                scope.module,
                &segments_of(path),
                Space::Type,
                Reach::Everywhere,
            ) {
                Res::Def(def) if matches!(self.program.def(def).item.kind, ItemKind::Alias) => {
                    name.clone_from(&self.program.def(def).item.name);
                    for argument in self.resolve_arguments(path.segments.last(), scope) {
                        name.push('_');
                        self.spell(argument, &mut name);
                    }
                    return Some((ty, name));
                }
                Res::Unknown(unknown)
                    if unknown.obstacle.cause() == Cause::MissingSource
                        && !unknown.path.starts_with("crate::") => {}
                _ if matches!(self.types.get(ty), Ty::Unknown { .. }) => return None,
                _ => {}
            }
        }
        self.spell(ty, &mut name);
        Some((ty, name))
    }
}

/// Those of its `schema_with` functions that can be named outside an impl of the type.
fn read_functions(declaration: &Declaration) -> Vec<String> {
    let is_plain =
        |segment: &syn::PathSegment| segment.arguments.is_none() && segment.ident != "Self";
    let mut functions = Vec::new();
    for field in declaration.fields() {
        if let Some((path, _)) = &field.attributes.schema_with
            && path.segments.iter().all(is_plain)
            && !declaration.is_generic()
        {
            functions.push(quote!(#path).to_string());
        }
    }
    functions
}
