//! A type that derives schemars' trait, and the `#[jsonschema(…)]` that keeps it as its clients know it.

use super::ends_with;
use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Fields, Meta, MetaList, Token, Visibility};

pub struct Derive {
    pub name: String,
    /// The trait, as the derive names it.
    pub path: syn::Path,
    /// Our derive stands on the type already, so this one only has to go. The span includes its comma.
    pub superfluous: Option<Span>,
    /// Where the attributes end and the item proper starts.
    pub start: Span,
    /// The predicates of the `cfg_attr`s around the derive.
    conditions: Vec<String>,
    /// Clients may send it keys that it does not know.
    is_open: bool,
    /// It has a `#[jsonschema(…)]` already.
    is_annotated: bool,
}

/// An attribute, and the predicates of the `cfg_attr`s around it.
type Applied = (MetaList, Vec<String>);

impl Derive {
    pub fn on_struct(item: &syn::ItemStruct, runtime: &str) -> Option<Self> {
        let start = start_of(&item.vis, item.struct_token.span);
        let has_keys = matches!(item.fields, Fields::Named(_));
        Derive::read(&item.attrs, &item.ident, start, has_keys, runtime)
    }

    pub fn on_enum(item: &syn::ItemEnum, runtime: &str) -> Option<Self> {
        let start = start_of(&item.vis, item.enum_token.span);
        let has_keys = item
            .variants
            .iter()
            .any(|variant| matches!(variant.fields, Fields::Named(_)));
        Derive::read(&item.attrs, &item.ident, start, has_keys, runtime)
    }

    /// `None` if the type has no such derive.
    fn read(
        attributes: &[Attribute],
        name: &syn::Ident,
        start: Span,
        has_keys: bool,
        runtime: &str,
    ) -> Option<Self> {
        let mut applied = Vec::new();
        for attribute in attributes {
            open(&attribute.meta, &[], &mut applied);
        }
        let (mut marks, mut is_read, mut is_annotated) = (Vec::new(), false, false);
        let (mut is_tagged, mut denies_unknown) = (false, false);
        for (list, conditions) in applied {
            is_annotated |= list.path.is_ident("jsonschema");
            for key in keys_of(&list).pairs() {
                let path = key.value().path();
                if list.path.is_ident("serde") {
                    is_tagged |= path.is_ident("tag");
                    denies_unknown |= path.is_ident("deny_unknown_fields");
                } else if list.path.is_ident("derive") && ends_with(path, "JsonSchema") {
                    marks.push((path.clone(), key.span(), conditions.clone()));
                } else if list.path.is_ident("derive") {
                    is_read |= ends_with(path, "Deserialize");
                }
            }
        }
        // A bare `JsonSchema` is schemars' unless the other derive names schemars.
        let has_both = marks.len() > 1;
        marks.retain(|(path, ..)| path.segments[0].ident != runtime);
        let (path, span, conditions) = marks
            .into_iter()
            .max_by_key(|(path, ..)| path.segments.len())?;
        Some(Derive {
            name: name.to_string(),
            path,
            superfluous: has_both.then_some(span),
            start,
            conditions,
            is_open: is_read && (has_keys || is_tagged) && !denies_unknown,
            is_annotated,
        })
    }

    /// The attribute to add, if the type needs one. `name` is for its schema's file.
    pub fn attribute(&self, is_nested: bool, name: Option<String>) -> Option<String> {
        let mut keys = Vec::from_iter(name.map(|name| format!("name = {name:?}")));
        keys.extend(is_nested.then(|| "nested".to_owned()));
        keys.extend(self.is_open.then(|| "ignore_unknown".to_owned()));
        if keys.is_empty() || self.is_annotated {
            return None;
        }
        let mut attribute = format!("jsonschema({})", keys.join(", "));
        for condition in self.conditions.iter().rev() {
            attribute = format!("cfg_attr({condition}, {attribute})");
        }
        Some(format!("#[{attribute}]"))
    }
}

/// What stands between the commas of an attribute, or nothing if that is not a list of keys.
pub fn keys_of(list: &MetaList) -> Punctuated<Meta, Token![,]> {
    list.parse_args_with(Punctuated::parse_terminated)
        .unwrap_or_default()
}

/// Adds `meta` to `applied` or, if it is a `cfg_attr`, the attributes in it.
fn open(meta: &Meta, conditions: &[String], applied: &mut Vec<Applied>) {
    let Meta::List(list) = meta else { return };
    if !list.path.is_ident("cfg_attr") {
        applied.push((list.clone(), conditions.to_vec()));
    } else if let [condition, inner @ ..] = &Vec::from_iter(keys_of(list))[..] {
        let conditions = [conditions, condition.span().source_text().as_slice()].concat();
        inner
            .iter()
            .for_each(|meta| open(meta, &conditions, applied));
    }
}

fn start_of(visibility: &Visibility, keyword: Span) -> Span {
    match visibility {
        Visibility::Inherited => keyword,
        visibility => visibility.span(),
    }
}
