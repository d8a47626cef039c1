//! The body of a named type: which of its declaration, its attributes and the settings gives the JSON.

use super::overrides::needs_line;
use super::{Lowerer, Scope, Ty, TyId};
use crate::cargo::Origin;
use crate::declaration::{Attributes, Container, Data, Declaration, Flavor};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Direction, Kind, Named, Owner, SchemaFn, SchemaFnKind, Shape};
use crate::source::{DefId, Res, Space, crate_of_marker};
use crate::tokens::segments_of;
use quote::ToTokens;
use std::rc::Rc;

/// The field that some attributes stand on. Both are empty for a type or a variant.
#[derive(Clone, Copy, Default)]
pub(super) struct Member<'a> {
    pub in_rust: &'a str,
    pub in_json: &'a str,
}

impl Lowerer<'_, '_> {
    pub(super) fn blank(&mut self, ty: TyId, direction: Direction, used_at: &Site) -> Named {
        let mut named = Named {
            name: String::new(),
            module: String::new(),
            def: None,
            owner: Owner::Own,
            site: used_at.clone(),
            direction,
            as_ref: false,
            body: Kind::Invalid.into(),
            errors: Vec::new(),
            warnings: Vec::new(),
            depends: Vec::new(),
            abandoned: Vec::new(),
            inputs: Vec::new(),
            attempts: Vec::new(),
            recoveries: Vec::new(),
            value_fields: Vec::new(),
            schema_fns: Vec::new(),
            tools: Vec::new(),
        };
        self.spell(ty, &mut named.name);
        if let Ty::Def(id, _) = *self.types.get(ty) {
            named.as_ref = self
                .declaration(id)
                .is_ok_and(|declaration| declaration.attributes.as_ref);
        }
        if let Ty::Def(id, _) | Ty::Dyn(id) = *self.types.get(ty) {
            let def = self.program.def(id);
            named.module = self.program.path_in(def.module, "");
            named.site = def.item.site.clone();
            named.owner = self.owner_of(id, used_at);
            named.def = Some(id);
        }
        named
    }

    fn owner_of(&self, def: DefId, used_at: &Site) -> Owner {
        let module = self.program.def(def).module;
        if self.program.is_own(module) {
            return Owner::Own;
        } else if self.program.crate_of(module).is_local {
            return Owner::Local;
        }
        let used_at = match self.open.last().map(|user| &self.table[*user].owner) {
            Some(Owner::Remote { used_at, .. }) => used_at,
            _ => used_at,
        };
        Owner::Remote {
            path: self.program.path_of(def),
            used_at: used_at.clone(),
        }
    }

    pub(super) fn body(&mut self, ty: TyId) -> Result<Shape> {
        let site = self.current().site.clone();
        let (def, arguments) = match self.types.get(ty).clone() {
            Ty::Def(def, arguments) => (def, arguments),
            Ty::Dyn(def) => return self.interface(def),
            _ => return Ok(self.shape(ty, &site)),
        };
        let declaration = self.declaration(def)?;
        self.current()
            .errors
            .extend(declaration.errors.iter().cloned());
        let scope = Scope {
            this: Some(ty),
            ..Scope::of(self.program.def(def))
        };
        let scope = self.bind(&declaration.generics, &arguments, scope, || site.clone())?;
        if declaration.is_generic() && declaration.has_schema_fn() {
            let message = "a type with parameters cannot have parts that are made at run time";
            return Err(Diagnostic::at(&site, message));
        }
        for warning in &declaration.warnings {
            self.warn(warning.clone(), &scope);
        }
        let attributes = &declaration.attributes;
        let shape = if let Some(shape) = self.given(attributes, Member::default(), &scope, &site)? {
            shape
        } else if attributes.enum_consts {
            self.enum_consts(ty, &declaration, &scope)?
        } else if let Some(replaced) =
            self.replaced(&self.program.path_of(def), &arguments, scope.module)
        {
            self.shape(replaced, &site).fallible()
        } else if let Some(fallback) = &attributes.fallback {
            self.or_fallback(fallback, &scope, |lowerer| {
                lowerer.derived(def, &declaration, &scope)
            })
        } else {
            self.derived(def, &declaration, &scope)?
        };
        let mut shape = annotated(
            self.constrain(shape, &attributes.constraints, &scope),
            attributes,
        );
        shape.unroll = attributes.unroll;
        Ok(shape)
    }

    /// What `lower` gives if source tells the JSON, and else that of the type in `#[schemars(with)]`.
    ///
    /// Source comes first because schemars' users often name a looser type, such as `String` for a timestamp.
    pub(super) fn or_fallback(
        &mut self,
        fallback: &syn::Type,
        scope: &Scope,
        lower: impl FnOnce(&mut Self) -> Result<Shape>,
    ) -> Shape {
        if let Some(shape) = self.attempt(lower).filter(|shape| !shape.is_any()) {
            return shape;
        }
        let ty = self.resolve(fallback, &scope.in_own_attribute());
        let mut shape = self.shape(ty, &scope.near).fallible();
        shape.reading.is_vouched_for = true;
        shape
    }

    /// The schema that attributes give outright.
    pub(super) fn given(
        &mut self,
        attributes: &Attributes,
        member: Member,
        scope: &Scope,
        site: &Site,
    ) -> Result<Option<Shape>> {
        let kind = if let Some(ty) = &attributes.with {
            let ty = self.resolve(ty, &scope.in_own_attribute());
            return Ok(Some(self.shape(ty, site)));
        } else if let Some(raw) = &attributes.raw {
            Kind::Given(Rc::new(raw.clone()))
        } else if let Some(reference) = &attributes.reference {
            let name = reference.value();
            if !self
                .program
                .package
                .settings
                .definitions
                .contains_key(&name)
            {
                let line = format!("definitions = {{ {name:?} = \"path/to/schema.json\" }}");
                let error = scope.error(reference, format!("there is no definition `{name}`"));
                return Err(error.help(format!(
                    "add it in Cargo.toml:\n[package.metadata.jsonschema]\n{line}"
                )));
            }
            Kind::Definition(name.into())
        } else if let (Some((kind, function)), Some(owner)) =
            (&attributes.schema_fn, self.current().def)
        {
            let schema_fn = Rc::new(SchemaFn {
                description: attributes.description.clone(),
                ..self.schema_fn(*kind, function, owner, member, site)
            });
            if !schema_fn.needs_value() {
                self.current().schema_fns.push(Rc::clone(&schema_fn));
            }
            Kind::Rendered(schema_fn)
        } else {
            return Ok(None);
        };
        Ok(Some(kind.into()))
    }

    fn schema_fn(
        &mut self,
        kind: SchemaFnKind,
        function: &syn::Path,
        owner: DefId,
        member: Member,
        site: &Site,
    ) -> SchemaFn {
        let rivals = self
            .current()
            .schema_fns
            .iter()
            .filter(|other| other.member == member.in_rust)
            .count();
        let def = self.program.def(owner);
        let (krate, module) = (
            self.program.crate_of(def.module),
            self.program.module(def.module),
        );
        let mut label = format!(
            "{}{}::{}",
            krate.package.name.replace('-', "_"),
            module.path,
            def.item.name
        );
        match (member.in_rust, rivals) {
            ("", _) => {}
            (member, 0) => label += &format!(".{member}"),
            (member, _) => label += &format!(".{member}.{}", rivals + 1),
        }

        // The call stands in an impl for another type, where `Self` would mean that one.
        let mut function = function.clone();
        for segment in &mut function.segments {
            if segment.ident == "Self" {
                segment.ident = def.item.ident.clone();
            } else if crate_of_marker(&segment.ident.to_string()).is_some() {
                segment.ident = syn::Ident::new("crate", segment.ident.span());
            }
        }
        let mut dependencies = self.program.package.dependencies.iter();
        let dependency = dependencies.find(|dependency| match &dependency.origin {
            Origin::Path(folder) => *folder == krate.package.folder,
            _ => dependency.package == krate.package.name,
        });
        SchemaFn {
            kind,
            function: match (kind, function.segments.last()) {
                (SchemaFnKind::Method | SchemaFnKind::MethodWithField, Some(method)) => {
                    method.to_token_stream().to_string()
                }
                _ => function.to_token_stream().to_string(),
            },
            krate: module.krate,
            crate_name: match dependency {
                Some(dependency) if dependency.is_renamed => Some(dependency.name.clone()),
                None if !self.program.is_own(def.module) => None,
                _ => Some(krate.name.clone()),
            },
            package: krate.package.name.clone(),
            label,
            member: member.in_rust.to_owned(),
            property: member.in_json.to_owned(),
            description: None,
            site: site.clone(),
        }
    }

    /// Whose derive gives the type's JSON in the current direction.
    fn flavor(&mut self, def: DefId, declaration: &Declaration, scope: &Scope) -> Result<Flavor> {
        let derives = &declaration.derives;
        let (flavor, name) = match self.direction() {
            Direction::Input => (derives.deserialize, "Deserialize"),
            Direction::Output => (derives.serialize, "Serialize"),
        };
        let is_wrapped = declaration
            .container
            .as_ref()
            .is_some_and(|container| self.wraps_its_derive(def, container, scope));
        let (path, ty) = (
            self.program.path_of(def),
            self.program.def(def).item.name.clone(),
        );
        let error = |reason: &str| {
            Diagnostic::at(
                &scope.near,
                format!("cannot tell the JSON of `{ty}`, because {reason}"),
            )
        };
        let error = match (flavor, &derives.unknown_deserialize) {
            (Some(flavor), _) if !is_wrapped => return Ok(flavor),
            _ if self.replacement(&path, scope.module).is_some() => return Ok(Flavor::Serde),
            (Some(_), _) => error(&format!("with `remote` it does not derive `{name}` itself")),
            (None, Some(unknown)) if name == "Deserialize" => unknown.clone(),
            (None, _) if name == "Deserialize" && self.has_deserialize_impl(def) => error(
                "it does not derive `Deserialize`, and its impl does more than hand the deserializer on",
            ),
            (None, _) if self.program.crate_of(scope.module).is_local => {
                error(&format!("it does not derive `{name}`")).help(format!(
                    "derive `serde::{name}`, if the impl is simply missing"
                ))
            }
            (None, _) => error(&format!("it does not derive `{name}`")),
        };
        Err(needs_line(error, &path))
    }

    /// With `remote = "Self"` the derive makes only a function, for a hand-written impl to call.
    fn wraps_its_derive(&mut self, def: DefId, container: &Container, scope: &Scope) -> bool {
        let Some(remote) = container.remote.as_ref().map(segments_of) else {
            return false;
        };
        remote == ["Self"]
            || matches!(self.look_up(&remote, Space::Type, scope), Res::Def(found) if found == def)
            || self.has_deserialize_impl(def)
    }

    fn derived(&mut self, def: DefId, declaration: &Declaration, scope: &Scope) -> Result<Shape> {
        let flavor = match self.flavor(def, declaration, scope) {
            Ok(flavor) => flavor,
            Err(error) => return scope.this.and_then(|ty| self.read_impl(ty)).ok_or(error),
        };
        if flavor == Flavor::Text {
            return Ok(Shape::string().fallible());
        }
        self.current()
            .errors
            .extend(declaration.errors_within.iter().cloned());
        let Some(container) = &declaration.container else {
            return Ok(Kind::Invalid.into());
        };
        if let Some(proxy) = &container.proxy[self.direction()] {
            let proxy = self.resolve(proxy, scope);
            let mut shape = self.shape(proxy, &scope.near);
            shape.reading.is_fallible |= container.proxy_can_fail;
            return Ok(shape);
        }
        match &container.data {
            Data::Enum(variants) if flavor == Flavor::Repr => {
                self.discriminants(container, variants, scope)
            }
            Data::Enum(variants) => self.enumeration(container, variants, declaration, scope),
            Data::Struct(fields) => self.structure(container, fields, declaration, scope),
        }
    }
}

pub(super) fn annotated(mut shape: Shape, attributes: &Attributes) -> Shape {
    shape.keywords.extend(
        attributes
            .title
            .as_deref()
            .map(|title| ("title", title.into())),
    );
    if !attributes.examples.is_empty() {
        shape
            .keywords
            .push(("examples", attributes.examples.clone().into()));
    }
    shape
        .keywords
        .extend(attributes.annotations.iter().cloned());
    shape.described(attributes.description.as_deref())
}
