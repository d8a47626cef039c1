//! The schemas of one package under one configuration: find the marked types, lower, verify, emit.

use crate::declaration::{Data, Declaration, Derives, Tagging};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::emit::{Emitted, emit};
use crate::lower::{Lowerer, Scope, TyId};
use crate::package::Package;
use crate::shape::{Direction, Kind, NamedId, Shape, ToolVariant};
use crate::source::{DefId, Program};
use crate::verify::Verifier;
use std::collections::HashMap;
use std::rc::Rc;

pub type Errors = Vec<Diagnostic>;

pub struct Analysis<'a> {
    pub lowerer: Lowerer<'a>,
    pub package: Rc<Package>,
    verifier: Verifier,
    /// In a published copy, a committed file stands in for a type whose source was left behind.
    pub may_use_committed: bool,
}

/// A marked type, or an entry of the `roots` setting.
pub struct Root {
    /// Of its file.
    pub name: String,
    pub site: Site,
    pub mark: Option<Mark>,
    /// `None` for a `nested` or generic type.
    pub schemas: Result<Option<Schemas>, Errors>,
}

pub struct Mark {
    pub def: DefId,
    pub declaration: Option<Rc<Declaration>>,
    pub is_test_only: bool,
    pub named: Option<NamedId>,
}

pub struct Schemas {
    pub shape: Shape,
    pub main: Emitted,
    pub direction: Direction,
    pub output: Option<Emitted>,
    pub tools: Option<(Tagging, Vec<(ToolVariant, Emitted)>)>,
}

impl Root {
    pub fn is_committed(&self) -> bool {
        self.mark.as_ref().is_none_or(|mark| !mark.is_test_only)
    }
}

impl<'a> Analysis<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let package = Rc::clone(&program.package);
        Analysis {
            lowerer: Lowerer::new(program),
            package,
            verifier: Verifier::default(),
            may_use_committed: false,
        }
    }

    pub fn roots(&mut self) -> Vec<Root> {
        let mut roots = Vec::new();
        for def in self.lowerer.program.own_types() {
            if let Some(when) = Derives::of(&mut self.lowerer.program, def).marked {
                roots.push(self.marked(def, when.is_test_only()));
            }
        }
        for (path, site) in &Rc::clone(&self.package).settings.roots {
            roots.push(self.listed(path, site));
        }
        roots
    }

    fn marked(&mut self, def: DefId, is_test_only: bool) -> Root {
        let item = Rc::clone(&self.lowerer.program.def(def).item);
        let declaration = self.lowerer.declaration(def);
        let given_name = declaration
            .as_ref()
            .ok()
            .and_then(|declaration| declaration.attributes.name.as_ref());
        let (name, site) = (
            given_name.map_or(item.name.clone(), syn::LitStr::value),
            item.site.clone(),
        );
        let mut mark = Mark {
            def,
            declaration: declaration.clone().ok(),
            is_test_only,
            named: None,
        };
        let schemas = declaration
            .map_err(Errors::from)
            .and_then(|declaration| self.marked_schemas(&mut mark, &declaration, &name, &site));
        Root {
            name,
            site,
            mark: Some(mark),
            schemas,
        }
    }

    fn marked_schemas(
        &mut self,
        mark: &mut Mark,
        declaration: &Declaration,
        name: &str,
        site: &Site,
    ) -> Result<Option<Schemas>, Errors> {
        let attributes = &declaration.attributes;
        let has_providers = attributes.provider.is_some() || declaration.field_provider().is_some();
        if declaration.is_generic() || attributes.nested && !has_providers {
            let errors = [&declaration.errors[..], &declaration.errors_within].concat();
            return if errors.is_empty() {
                Ok(None)
            } else {
                Err(errors)
            };
        }
        let ty = self
            .lowerer
            .instantiate(mark.def, Vec::new(), || site.clone())?;
        let direction = self.lowerer.main_direction(ty);
        let named = *mark.named.insert(self.lowerer.name(ty, direction, site));
        if attributes.nested {
            let errors = self.verifier.verify(&mut self.lowerer, named);
            return if errors.is_empty() {
                Ok(None)
            } else {
                Err(errors)
            };
        }
        let main = self.schemas(ty, name, site);
        let output = attributes
            .output
            .then(|| self.schema(ty, Direction::Output, &format!("{name}.output"), site))
            .transpose();
        let (mut schemas, output) = match (main, output) {
            (Ok(main), Ok(output)) => (main, output),
            (main, output) => {
                return Err([main.err(), output.err()]
                    .into_iter()
                    .flatten()
                    .flatten()
                    .collect());
            }
        };
        schemas.output = output
            .filter(|_| direction == Direction::Input)
            .map(|(_, output)| output);
        if attributes.tools {
            schemas.tools = Some(self.tools(named, declaration, site)?);
        }
        let extras = schemas.output.iter().chain(
            schemas
                .tools
                .iter()
                .flat_map(|(_, tools)| tools)
                .map(|(_, tool)| tool),
        );
        if let Some(provider) = extras.flat_map(|extra| extra.providers.values()).next() {
            let error = Diagnostic::at(
                site,
                "`output` and `tools` need a schema that is complete at build time",
            );
            return Err(error
                .related(&provider.site, "this is made at run time")
                .into());
        }
        Ok(Some(schemas))
    }

    fn tools(
        &mut self,
        named: NamedId,
        declaration: &Declaration,
        site: &Site,
    ) -> Result<(Tagging, Vec<(ToolVariant, Emitted)>), Errors> {
        let (table, variants) = (
            &self.lowerer.named,
            self.lowerer.named[named.0].tools.clone(),
        );
        let container = declaration
            .container
            .as_ref()
            .filter(|container| matches!(container.data, Data::Enum(_)));
        let Some(container) = container.filter(|_| {
            !variants.is_empty() && self.lowerer.direction_of(named) == Direction::Input
        }) else {
            return Err(Diagnostic::at(
                site,
                "`tools` is for an enum that derives `Deserialize` and is read by its own variants",
            )
            .into());
        };
        let tool = |variant: ToolVariant| {
            emit(
                table,
                &variant.arguments,
                &self.package.settings,
                &variant.site,
            )
            .map(|schema| (variant, schema))
        };
        Ok((
            container.tagging.clone(),
            variants.into_iter().map(tool).collect::<Result<_>>()?,
        ))
    }

    /// An entry of the `roots` setting.
    fn listed(&mut self, path: &str, site: &Site) -> Root {
        match self.find(path, site) {
            Ok((ty, name)) => {
                let schemas =
                    self.schemas(ty, &name, site).and_then(|schemas| match schemas.main.providers.values().next() {
                        Some(provider) => {
                            let error = Diagnostic::at(
                                site,
                                "a type with parts that are made at run time needs the derive, not `roots`",
                            );
                            Err(error.related(&provider.site, "this is made at run time").into())
                        }
                        None => Ok(Some(schemas)),
                    });
                Root {
                    name,
                    site: site.clone(),
                    mark: None,
                    schemas,
                }
            }
            Err(error) => Root {
                name: path.to_owned(),
                site: site.clone(),
                mark: None,
                schemas: Err(error.into()),
            },
        }
    }

    /// The type that `path` names from the root of the first crate that has it, and a name for its file.
    pub fn find(&mut self, path: &str, site: &Site) -> Result<(TyId, String)> {
        let written: syn::Type = syn::parse_str(path).map_err(|error| {
            Diagnostic::at(site, format!("`{path}` is not a Rust type: {error}"))
        })?;
        for krate in self.lowerer.program.targets.clone() {
            let scope = Scope::new(self.lowerer.program.krate(krate).root, site);
            if let Some(found) = self.lowerer.resolve_root(&written, &scope) {
                return Ok(found);
            }
        }
        Err(
            Diagnostic::at(site, format!("cannot find the type `{path}`"))
                .help("give its path from the crate root, such as `crate::api::Query`"),
        )
    }

    pub fn schemas(&mut self, ty: TyId, name: &str, site: &Site) -> Result<Schemas, Errors> {
        let direction = self.lowerer.main_direction(ty);
        let (shape, main) = self.schema(ty, direction, name, site)?;
        Ok(Schemas {
            shape,
            main,
            direction,
            output: None,
            tools: None,
        })
    }

    fn schema(
        &mut self,
        ty: TyId,
        direction: Direction,
        file: &str,
        site: &Site,
    ) -> Result<(Shape, Emitted), Errors> {
        let named = self.lowerer.name(ty, direction, site);
        let (shape, errors) = (
            Shape::from(Kind::Named(named)),
            self.verifier.verify(&mut self.lowerer, named),
        );
        let emitted = match errors.is_empty() {
            true => emit(&self.lowerer.named, &shape, &self.package.settings, site)?,
            false => self.committed(file, &errors, site).ok_or(errors)?,
        };
        Ok((shape, emitted))
    }

    fn committed(&self, name: &str, errors: &Errors, site: &Site) -> Option<Emitted> {
        if !self.may_use_committed
            || !errors
                .iter()
                .any(|error| error.cause() == Cause::ForeignType)
        {
            return None;
        }
        let file = self
            .lowerer
            .program
            .files
            .read(&self.package.settings.dir.join(format!("{name}.json")))
            .ok()?;
        let schema = gen_jsonschema_runtime::__private::parse_value(file.text.as_bytes()).ok()?;
        Emitted::new(schema, false, true, site)
            .ok()
            .filter(|schema| !schema.text.contains("\"x-rendered\":"))
    }

    /// Two `as_ref` types must not share a name, since readers of the schemas take the name for the type.
    pub fn clashing_definitions(&self) -> Errors {
        let (mut owners, mut errors) = (HashMap::new(), Vec::new());
        for named in self.lowerer.named.iter().filter(|named| named.as_ref) {
            let Some(def) = named
                .def
                .map(|def| self.lowerer.program.def(def))
                .filter(|def| !def.presence.is_test_only())
            else {
                continue;
            };
            let first = owners.entry(named.name.to_lowercase()).or_insert(&def.item);
            if !Rc::ptr_eq(first, &def.item) {
                errors.push(name_clash(
                    &named.site,
                    &first.site,
                    format!("two `as_ref` types are named `{}`", named.name),
                ));
            }
        }
        errors
    }
}

pub fn name_clash(site: &Site, other: &Site, message: String) -> Diagnostic {
    Diagnostic::at(site, message)
        .related(other, "the other one")
        .help("give one of them another: `#[jsonschema(name = \"…\")]`")
}
