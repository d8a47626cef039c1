//! The body of a named type: which of its declaration, its attributes and the settings gives the JSON.

use super::overrides::needs_line;
use super::types::Ty;
use super::{Lowerer, Scope, TyId};
use crate::declaration::{Attributes, Container, Data, Declaration, Flavor, Style};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::shape::{Direction, Kind, Named, Provider, Shape};
use crate::source::{DefId, ItemKind};
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn blank(&mut self, ty: TyId, used_at: &Site) -> Named {
        let def = match *self.types.get(ty) {
            Ty::Def(def, _) | Ty::Dyn(def) => Some(def),
            _ => None,
        };
        let is_data = matches!(self.types.get(ty), Ty::Def(..));
        let mut name = String::new();
        self.spell(ty, &mut name);
        let (errors, depends, attempts, value_fields, providers, tools) = Default::default();
        Named {
            name,
            module: def
                .map(|def| self.program.path_in(self.program.def(def).module, ""))
                .unwrap_or_default(),
            def,
            site: def
                .map_or(used_at, |def| &self.program.def(def).item.site)
                .clone(),
            as_ref: def
                .filter(|_| is_data)
                .is_some_and(|def| self.declaration(def).is_ok_and(|it| it.attributes.as_ref)),
            body: Kind::Invalid.into(),
            errors,
            depends,
            attempts,
            value_fields,
            providers,
            tools,
        }
    }

    /// The direction in which a marked type is described: as it is read, unless it is only ever written.
    pub fn main_direction(&mut self, ty: TyId) -> Direction {
        let arguments = match self.types.get(ty).clone() {
            Ty::Def(def, arguments) => {
                let is_only_written = self.declaration(def).is_ok_and(|it| {
                    it.derives.deserialize.is_none() && it.derives.serialize.is_some()
                });
                if is_only_written
                    && self
                        .impls_of(def, |kind| matches!(kind, ItemKind::DeserializeImpl))
                        .is_empty()
                {
                    return Direction::Output;
                }
                arguments
            }
            Ty::Foreign(_, arguments) => arguments,
            _ => Vec::new(),
        };
        arguments
            .last()
            .map_or(Direction::Input, |last| self.main_direction(*last))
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
        let module = self.program.def(def).module;
        let scope = Scope {
            this: Some(ty),
            ..Scope::new(module, &site)
        };
        let scope = self.bind(&declaration.generics, &arguments, scope, || site.clone())?;
        if declaration.is_generic()
            && (declaration.attributes.provider.is_some() || declaration.field_provider().is_some())
        {
            return Err(Diagnostic::at(
                &site,
                "a type with parameters cannot have parts that are made at run time",
            ));
        }
        let shape = if let Some(shape) =
            self.given(&declaration.attributes, "", "", &scope, &site)?
        {
            shape
        } else if declaration.attributes.enum_consts {
            self.check_newtype(&declaration, &site)?;
            self.enum_consts(def, &scope)?
        } else if let Some(replaced) = self.replaced(&self.program.path_of(def), &arguments, module)
        {
            Shape {
                is_fallible: true,
                ..self.shape(replaced, &site)
            }
        } else {
            self.derived(def, &declaration, &scope)?
        };
        Ok(annotated(shape, &declaration.attributes))
    }

    /// The schema that attributes give outright. `member` and `property` are empty except on a field.
    pub(super) fn given(
        &mut self,
        attributes: &Attributes,
        member: &str,
        property: &str,
        scope: &Scope,
        site: &Site,
    ) -> Result<Option<Shape>> {
        let kind = if let Some(ty) = &attributes.with {
            let ty = self.resolve(ty, scope);
            return Ok(Some(self.shape(ty, site)));
        } else if let Some(raw) = &attributes.raw {
            Kind::Given(Rc::new(raw.clone()))
        } else if let Some(reference) = &attributes.reference {
            let (name, definitions) = (
                reference.value(),
                &self.program.package.settings.definitions,
            );
            if !definitions.contains_key(&name) {
                let line = format!(
                    "[package.metadata.jsonschema]\ndefinitions = {{ {name:?} = \"path/to/schema.json\" }}"
                );
                return Err(scope
                    .error(reference, format!("there is no definition `{name}`"))
                    .help(format!("add it in Cargo.toml:\n{line}")));
            }
            Kind::Definition(name.into())
        } else if let (Some((kind, function)), Some(owner)) =
            (&attributes.provider, self.current().def)
        {
            let def = self.program.def(owner);
            let (krate, module) = (
                &self.program.crate_of(def.module).package.name,
                &self.program.module(def.module).path,
            );
            let mut label = format!("{}{module}::{}", krate.replace('-', "_"), def.item.name);
            let rivals = self
                .current()
                .providers
                .iter()
                .filter(|other| other.member == member)
                .count();
            label += &match (member, rivals) {
                ("", _) => String::new(),
                (_, 0) => format!(".{member}"),
                _ => format!(".{member}.{}", rivals + 1),
            };
            let (member, property, description) = (
                member.to_owned(),
                property.to_owned(),
                attributes.description.clone(),
            );
            let provider = Provider {
                kind: *kind,
                function: function.clone(),
                owner,
                label,
                member,
                property,
                description,
                site: site.clone(),
            };
            let provider = Rc::new(provider);
            if !provider.needs_value() {
                self.current().providers.push(Rc::clone(&provider));
            }
            Kind::Rendered(provider)
        } else {
            return Ok(None);
        };
        Ok(Some(kind.into()))
    }

    fn check_newtype(&self, declaration: &Declaration, site: &Site) -> Result<()> {
        match &declaration.container {
            Some(Container {
                data: Data::Struct(fields),
                is_transparent,
                ..
            }) if fields.style == Style::Newtype || *is_transparent => Ok(()),
            _ => Err(Diagnostic::at(
                site,
                "`enum_consts` is for a newtype, such as `struct Level(u8);`",
            )),
        }
    }

    fn derived(&mut self, def: DefId, declaration: &Declaration, scope: &Scope) -> Result<Shape> {
        let direction = self.direction();
        let (flavor, name) = match direction {
            Direction::Input => (declaration.derives.deserialize, "Deserialize"),
            Direction::Output => (declaration.derives.serialize, "Serialize"),
        };
        let path = self.program.path_of(def);
        let is_trusted = self.replacement(&path, scope.module).is_some();
        let is_remote_self = declaration
            .container
            .as_ref()
            .is_some_and(|container| container.is_remote)
            && !self
                .impls_of(def, |kind| matches!(kind, ItemKind::DeserializeImpl))
                .is_empty();
        let Some(flavor) = flavor
            .filter(|_| !is_remote_self)
            .or(is_trusted.then_some(Flavor::Serde))
        else {
            let message = format!(
                "cannot tell the JSON of `{}`, because it does not derive `{name}`",
                self.program.def(def).item.name
            );
            let error = needs_line(&scope.near, message, &path, "String");
            return Err(error.help(format!(
                "or derive `serde::{name}`, if the impl is simply missing"
            )));
        };
        if flavor == Flavor::Text {
            return Ok(Shape {
                is_fallible: true,
                ..Shape::string()
            });
        }
        self.current()
            .errors
            .extend(declaration.errors_within.iter().cloned());
        let Some(container) = &declaration.container else {
            return Ok(Kind::Invalid.into());
        };
        if let Some(proxy) = &container.proxy[direction] {
            let proxy = self.resolve(proxy, scope);
            return Ok(Shape {
                is_fallible: container.proxy_can_fail,
                ..self.shape(proxy, &scope.near)
            });
        }
        match &container.data {
            Data::Enum(variants) if flavor == Flavor::Repr => self.discriminants(variants, scope),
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
    shape.described(attributes.description.as_deref())
}
