//! One struct or enum, parsed, with `cfg` applied and every attribute read.

mod attribute_macros;
mod attributes;
pub mod call;
mod configure;
mod derives;
mod docs;
mod foreign;
mod serde_view;

pub use attributes::{Attributes, Constraint, SchemaFnKind, json_in};
pub use derives::{Derives, Flavor};
pub use serde_view::{
    Container, Data, Direction, Field, FieldDefault, Fields, Style, Tagging, Variant,
};

use crate::diagnostic::{Errors, Result, Site};
use crate::files::Files;
use crate::source::{DefId, Program};
use attributes::{Place, Reader};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

pub struct Declaration {
    pub generics: syn::Generics,
    pub derives: Derives,
    pub attributes: Attributes,
    /// `None` if serde's derive would refuse it.
    pub container: Option<Container>,
    /// The item as a derive receives it, if `cfg` makes that differ from the source.
    pub configured: Option<Vec<TokenTree>>,
    /// Those of the type's own `#[jsonschema]` attributes.
    pub errors: Errors,
    /// Those that matter only if the fields are what gives the schema.
    pub errors_within: Errors,
    /// What other crates' attributes ask for, and the schema does not say.
    pub warnings: Errors,
}

impl Declaration {
    /// Fails if `syn` cannot parse the item.
    pub fn read(program: &mut Program, id: DefId) -> Result<Self> {
        let def = program.def(id).clone();
        let derives = Derives::thoroughly(program, id);
        let mut input: syn::DeriveInput = def.item.parse()?;
        let mut errors_within = derives.errors.clone();
        errors_within.append(&mut attribute_macros::check(program, &def, &input));
        let is_changed = configure::apply(program, &def, &mut input, &mut errors_within);

        let mut reader = Reader::new(program.files, &def.item.site, derives.schemars);
        let attributes = reader.read(&input.attrs, Place::Type);
        let errors = std::mem::take(&mut reader.errors);
        let container = serde_view::read(&input, &mut reader);
        errors_within.append(&mut reader.errors);
        let configured = if is_changed && derives.is_marked {
            Some(input.to_token_stream().into_iter().collect())
        } else {
            None
        };
        Ok(Declaration {
            generics: input.generics,
            derives,
            attributes,
            container,
            configured,
            errors,
            errors_within,
            warnings: reader.warnings,
        })
    }

    /// Whether it has parameters other than lifetimes.
    pub fn is_generic(&self) -> bool {
        self.generics.params.len() > self.generics.lifetimes().count()
    }

    /// Whether the type, or one of its fields, names a function that makes its schema.
    pub fn has_schema_fn(&self) -> bool {
        self.attributes.schema_fn.is_some()
            || self
                .fields()
                .iter()
                .any(|field| field.attributes.schema_fn.is_some())
    }

    /// The fields of a struct, or of all the variants of an enum.
    pub fn fields(&self) -> Vec<&Field> {
        match self.container.as_ref().map(|container| &container.data) {
            Some(Data::Struct(fields)) => fields.list.iter().collect(),
            Some(Data::Enum(variants)) => variants
                .iter()
                .flat_map(|variant| &variant.fields.list)
                .collect(),
            None => Vec::new(),
        }
    }
}

/// The description that some doc comments give.
pub fn description_of(files: &Files, attributes: &[syn::Attribute], near: &Site) -> Option<String> {
    Reader::new(files, near, false)
        .read(attributes, Place::Variant)
        .description
}

/// The constraints in the braces of schemars' `json_schema!({ … })`, and a warning for each keyword that is left out.
pub fn keywords_of(files: &Files, object: TokenStream, near: &Site) -> (Attributes, Errors) {
    let (mut reader, mut read) = (Reader::new(files, near, true), Attributes::default());
    reader.schema_keywords(object, &mut read);
    (read, reader.warnings)
}
