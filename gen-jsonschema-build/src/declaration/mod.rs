//! One struct or enum, parsed, with `cfg` applied and every attribute read.

mod attributes;
mod configure;
mod derives;
mod serde_view;

pub use attributes::{Attributes, Constraint};
pub use derives::{Derives, Flavor};
pub use serde_view::{Container, Data, Field, FieldDefault, Fields, Style, Tagging, Variant};

use crate::diagnostic::{Diagnostic, Site};
use crate::files::Files;
use crate::source::{DefId, Program};
use attributes::{Place, Reader};

pub struct Declaration {
    pub generics: syn::Generics,
    pub derives: Derives,
    pub attributes: Attributes,
    /// `None` if serde's derive would refuse it.
    pub container: Option<Container>,
    /// Those of the type's own `#[jsonschema]` attributes.
    pub errors: Vec<Diagnostic>,
    /// Those that matter only if the fields are what gives the schema.
    pub errors_within: Vec<Diagnostic>,
}

impl Declaration {
    /// Fails if `syn` cannot parse the item.
    pub fn read(program: &mut Program, id: DefId) -> Result<Self, Diagnostic> {
        let def = program.def(id).clone();
        let site = &def.item.site;
        let derives = Derives::of(program, id);
        let mut input: syn::DeriveInput = def.item.parse()?;
        let mut errors_within = derives.errors.clone();
        configure::apply(
            program,
            &def,
            derives.context(def.presence),
            &mut input,
            &mut errors_within,
        );

        let mut reader = Reader {
            files: program.files,
            near: site,
            derives_schemars: derives.schemars,
            errors: Vec::new(),
        };
        let attributes = reader.read(&input.attrs, Place::Type);
        let errors = std::mem::take(&mut reader.errors);
        let container = serde_view::read(&input, &mut reader);
        errors_within.append(&mut reader.errors);
        Ok(Declaration {
            generics: input.generics,
            derives,
            attributes,
            container,
            errors,
            errors_within,
        })
    }

    /// Whether it has parameters other than lifetimes.
    pub fn is_generic(&self) -> bool {
        self.generics.params.len() > self.generics.lifetimes().count()
    }

    /// Where a field names a provider, if any does.
    pub fn field_provider(&self) -> Option<&Site> {
        let lists: Vec<&Fields> = match &self.container.as_ref()?.data {
            Data::Struct(fields) => vec![fields],
            Data::Enum(variants) => variants.iter().map(|variant| &variant.fields).collect(),
        };
        lists
            .into_iter()
            .flat_map(|fields| &fields.list)
            .find(|field| field.attributes.provider.is_some())
            .map(|field| &field.site)
    }
}

/// The segments of a path, as the resolver takes them.
pub fn segments(path: &syn::Path) -> Vec<String> {
    let words = path
        .segments
        .iter()
        .map(|segment| crate::source::unraw(&segment.ident));
    path.leading_colon
        .iter()
        .map(|_| String::new())
        .chain(words)
        .collect()
}

/// The description that some doc comments give.
pub fn description_of(files: &Files, attributes: &[syn::Attribute], near: &Site) -> Option<String> {
    Reader {
        files,
        near,
        derives_schemars: false,
        errors: Vec::new(),
    }
    .read(attributes, Place::Variant)
    .description
}
