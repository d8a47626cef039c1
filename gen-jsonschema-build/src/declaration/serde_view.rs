//! serde's own reading of its attributes, copied into plain data. The only user of `serde_derive_internals`, which
//! makes no promise of stability.

use super::attributes::{Attributes, Place, Reader, skip_value};
use crate::diagnostic::{Diagnostic, Site};
use crate::tokens::{segments_of, unraw};
use proc_macro2::{Ident, Span};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive, ast, attr};
use std::collections::BTreeSet;
use std::ops::Index;
use syn::spanned::Spanned;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    /// What `Deserialize` reads.
    Input,
    /// What `Serialize` writes.
    Output,
}

/// Something that serde lets differ between reading and writing.
pub struct Both<T> {
    input: T,
    output: T,
}

fn both<T>(input: T, output: T) -> Both<T> {
    Both { input, output }
}

impl<T> Index<Direction> for Both<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        match direction {
            Direction::Input => &self.input,
            Direction::Output => &self.output,
        }
    }
}

pub struct Container {
    pub name: Both<String>,
    pub tagging: Tagging,
    pub denies_unknown: bool,
    pub default: FieldDefault,
    pub default_fn: Option<syn::Path>,
    pub is_transparent: bool,
    /// The type of `from`, `try_from` or `into`.
    pub proxy: Both<Option<syn::Type>>,
    pub proxy_can_fail: bool,
    /// The type of `remote`.
    pub remote: Option<syn::Path>,
    /// The integer type of `#[repr]`.
    pub repr: Option<String>,
    pub is_identifier: bool,
    /// Under `#[skip_serializing_none]`.
    pub omits_none: bool,
    pub data: Data,
}

#[derive(Clone)]
pub enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
    Untagged,
}

pub enum Data {
    Struct(Fields),
    Enum(Vec<Variant>),
}

pub struct Fields {
    pub style: Style,
    pub list: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Named,
    Tuple,
    Newtype,
    Unit,
}

pub struct Variant {
    pub ident: String,
    pub site: Site,
    pub name: Both<String>,
    pub aliases: Vec<String>,
    pub is_skipped: Both<bool>,
    pub helper: Both<Option<syn::Path>>,
    pub is_untagged: bool,
    pub is_other: bool,
    /// It has `#[default]`.
    pub is_default: bool,
    pub discriminant: Option<syn::Expr>,
    pub fields: Fields,
    pub attributes: Attributes,
}

pub struct Field {
    /// As code spells it.
    pub member: String,
    pub site: Site,
    pub ty: syn::Type,
    pub name: Both<String>,
    pub aliases: Vec<String>,
    pub is_skipped: Both<bool>,
    pub skip_if: Option<syn::Path>,
    pub default: FieldDefault,
    pub default_fn: Option<syn::Path>,
    pub helper: Both<Option<syn::Path>>,
    /// From `#[serde_as]`.
    pub adapter: Both<Option<syn::Type>>,
    pub adapter_adds_default: bool,
    /// `#[skip_serializing_none]` passes it by.
    pub is_always_written: bool,
    pub is_flattened: bool,
    pub is_transparent: Both<bool>,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldDefault {
    None,
    Trait,
    Function,
}

pub(super) fn read(input: &syn::DeriveInput, reader: &mut Reader) -> Option<Container> {
    // serde checks each derive on its own terms. Where those for reading fail, the type can still be written.
    let view = |derive| {
        let context = Ctxt::new();
        let container = ast::Container::from_ast(
            &context,
            input,
            derive,
            &Ident::new("__private", Span::call_site()),
        );
        context.check().map(|()| container)
    };
    let container = match view(Derive::Deserialize)
        .or_else(|error| view(Derive::Serialize).map_err(|_| error))
    {
        Ok(container) => container?,
        Err(errors) => {
            reader.errors.extend(
                errors
                    .into_iter()
                    .map(|error| Diagnostic::from_syn(reader.near, &error)),
            );
            return None;
        }
    };
    let attrs = &container.attrs;
    Some(Container {
        name: names(attrs.name()),
        tagging: match attrs.tag() {
            attr::TagType::External => Tagging::External,
            attr::TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
            attr::TagType::Adjacent { tag, content } => Tagging::Adjacent {
                tag: tag.clone(),
                content: content.clone(),
            },
            attr::TagType::None => Tagging::Untagged,
        },
        denies_unknown: attrs.deny_unknown_fields(),
        default: default(attrs.default()),
        default_fn: default_fn(attrs.default()),
        is_transparent: attrs.transparent(),
        proxy: both(
            attrs.type_from().or(attrs.type_try_from()).cloned(),
            attrs.type_into().cloned(),
        ),
        proxy_can_fail: attrs.type_try_from().is_some(),
        remote: attrs.remote().cloned(),
        repr: repr(&input.attrs),
        is_identifier: !matches!(attrs.identifier(), attr::Identifier::No),
        omits_none: has(&input.attrs, "skip_serializing_none"),
        data: match &container.data {
            ast::Data::Struct(style, list) => Data::Struct(fields(*style, list, reader)),
            ast::Data::Enum(variants) => {
                Data::Enum(variants.iter().map(|each| variant(each, reader)).collect())
            }
        },
    })
}

fn variant(variant: &ast::Variant, reader: &mut Reader) -> Variant {
    let attrs = &variant.attrs;
    Variant {
        ident: unraw(&variant.ident),
        site: Site::tokens(&reader.near.file, variant.ident.span()),
        name: names(attrs.name()),
        aliases: aliases(attrs.aliases(), attrs.name()),
        is_skipped: both(attrs.skip_deserializing(), attrs.skip_serializing()),
        helper: both(path(attrs.deserialize_with()), path(attrs.serialize_with())),
        is_untagged: attrs.untagged(),
        is_other: attrs.other(),
        is_default: has(&variant.original.attrs, "default"),
        discriminant: variant
            .original
            .discriminant
            .as_ref()
            .map(|(_, value)| value.clone()),
        fields: fields(variant.style, &variant.fields, reader),
        attributes: reader.read(&variant.original.attrs, Place::Variant),
    }
}

fn fields(style: ast::Style, list: &[ast::Field], reader: &mut Reader) -> Fields {
    let style = match style {
        ast::Style::Struct => Style::Named,
        ast::Style::Tuple => Style::Tuple,
        ast::Style::Newtype => Style::Newtype,
        ast::Style::Unit => Style::Unit,
    };
    Fields {
        style,
        list: list.iter().map(|each| field(each, reader)).collect(),
    }
}

fn field(field: &ast::Field, reader: &mut Reader) -> Field {
    let attrs = &field.attrs;
    let (member, span) = match &field.member {
        syn::Member::Named(ident) => (ident.to_string(), ident.span()),
        syn::Member::Unnamed(index) => (index.index.to_string(), field.ty.span()),
    };
    let (adapter, adapter_adds_default) = adapter(&field.original.attrs).unwrap_or_else(|error| {
        reader
            .errors
            .push(Diagnostic::from_syn(reader.near, &error));
        (both(None, None), false)
    });
    let is_option = is_named(field.ty, "Option");
    let is_phantom = is_named(field.ty, "PhantomData");
    Field {
        member,
        site: Site::tokens(&reader.near.file, span),
        ty: field.ty.clone(),
        name: names(attrs.name()),
        aliases: aliases(attrs.aliases(), attrs.name()),
        is_skipped: both(attrs.skip_deserializing(), attrs.skip_serializing()),
        skip_if: path(attrs.skip_serializing_if()),
        default: default(attrs.default()),
        default_fn: default_fn(attrs.default()),
        helper: both(path(attrs.deserialize_with()), path(attrs.serialize_with())),
        adapter,
        adapter_adds_default: adapter_adds_default && is_option,
        is_always_written: !is_option || has(&field.original.attrs, "serialize_always"),
        is_flattened: attrs.flatten(),
        is_transparent: both(
            attrs.transparent(),
            !is_phantom && !attrs.skip_serializing(),
        ),
        attributes: reader.read(&field.original.attrs, Place::Field),
    }
}

/// The types in `#[serde_as(…)]`, and whether that macro adds `#[serde(default)]`, as it does for `Option<…>`.
fn adapter(attributes: &[syn::Attribute]) -> syn::Result<(Both<Option<syn::Type>>, bool)> {
    let (mut input, mut output, mut no_default) = (None, None, false);
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("serde_as"))
    {
        attribute.parse_nested_meta(|meta| {
            let ty = || {
                meta.value()?
                    .parse::<syn::LitStr>()?
                    .parse::<syn::Type>()
                    .map(Some)
            };
            match &*segments_of(&meta.path).concat() {
                "as" => {
                    input = ty()?;
                    output.clone_from(&input);
                }
                "deserialize_as" => input = ty()?,
                "serialize_as" => output = ty()?,
                key => {
                    no_default |= key == "no_default";
                    skip_value(&meta)?;
                }
            }
            Ok(())
        })?;
    }
    let is_option = input.as_ref().is_some_and(|ty| is_named(ty, "Option"));
    Ok((both(input, output), is_option && !no_default))
}

/// Whether the last segment of the type is `name`, which is all that a macro can see.
fn is_named(ty: &syn::Type, name: &str) -> bool {
    match ty {
        syn::Type::Group(inner) => is_named(&inner.elem, name),
        syn::Type::Path(ty) => ty
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == name),
        _ => false,
    }
}

fn has(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| {
        attribute
            .path()
            .segments
            .last()
            .is_some_and(|last| last.ident == name)
    })
}

fn repr(attributes: &[syn::Attribute]) -> Option<String> {
    let lists = attributes
        .iter()
        .filter_map(|attribute| attribute.meta.require_list().ok());
    let mut words = lists
        .filter(|list| list.path.is_ident("repr"))
        .flat_map(|list| crate::tokens::segments(list.tokens.clone()));
    words.find(|word| word.starts_with(['i', 'u']))
}

fn names(name: &MultiName) -> Both<String> {
    both(
        name.deserialize_name().value.clone(),
        name.serialize_name().value.clone(),
    )
}

fn aliases(all: &BTreeSet<Name>, name: &MultiName) -> Vec<String> {
    all.iter()
        .map(|alias| &alias.value)
        .filter(|alias| **alias != name.deserialize_name().value)
        .cloned()
        .collect()
}

fn path(function: Option<&syn::ExprPath>) -> Option<syn::Path> {
    function.map(|function| function.path.clone())
}

fn default(default: &attr::Default) -> FieldDefault {
    match default {
        attr::Default::None => FieldDefault::None,
        attr::Default::Default => FieldDefault::Trait,
        attr::Default::Path(_) => FieldDefault::Function,
    }
}

fn default_fn(default: &attr::Default) -> Option<syn::Path> {
    match default {
        attr::Default::Path(function) => Some(function.path.clone()),
        _ => None,
    }
}
