//! Turns schemars' `JsonSchema` into ours: in imports, derives, bounds and macros.

use super::file::File;
use super::{Package, ends_with};
use proc_macro2::{LineColumn, Span, TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Meta, Token, UseTree};

/// Naming a type as the argument of one of these asks for no schema.
const CONTAINERS: [&str; 9] = [
    "Arc", "BTreeMap", "Box", "From", "HashMap", "HashSet", "Option", "Result", "Vec",
];
/// The functions and types of schemars, rig and rmcp that need its trait, and where `Checked` is more than a mechanical edit.
const WANT_SCHEMARS: [&str; 8] = [
    "Extractor",
    "ExtractorBuilder",
    "elicit",
    "extractor",
    "into_root_schema_for",
    "prompt_typed",
    "root_schema_for",
    "subschema_for",
];

/// A type that derives schemars' trait.
pub struct Derive {
    pub name: String,
    /// Where its attributes end and the item proper starts.
    pub start: LineColumn,
    /// The predicate of the `cfg_attr` that holds the derive.
    pub condition: Option<String>,
    /// Clients may send it keys that it does not know.
    pub is_open: bool,
    /// It has a `#[jsonschema(…)]` already.
    pub is_annotated: bool,
}

impl Derive {
    pub fn is_of(&self, name: &str, line: usize) -> bool {
        self.name == name && self.start.line == line
    }
}

pub fn port(syntax: &syn::File, file: &mut File, package: &mut Package) -> Vec<Derive> {
    let mut visitor = Visitor {
        file,
        package,
        derives: Vec::new(),
        is_in_function: false,
    };
    visitor.visit_file(syntax);
    visitor.derives
}

struct Visitor<'a> {
    file: &'a mut File,
    package: &'a mut Package,
    derives: Vec<Derive>,
    is_in_function: bool,
}

/// An attribute, after any `cfg_attr` around it is opened.
struct Applied {
    list: syn::MetaList,
    conditions: Vec<String>,
}

impl Visitor<'_> {
    fn ours(&self) -> String {
        format!("{}::JsonSchema", self.file.runtime)
    }

    fn note_if_it_wants_schemars(&mut self, name: &syn::Ident) {
        if WANT_SCHEMARS.iter().any(|known| name == known) {
            let what = format!(
                "`{name}` wants schemars' trait; give it `Checked<T>`, with the runtime's `schemars` feature"
            );
            self.file.leave(name.span(), what);
        }
    }

    fn data(
        &mut self,
        attributes: &[Attribute],
        name: &syn::Ident,
        start: Span,
        bodies: Vec<&syn::Fields>,
    ) {
        self.package.declared.insert(name.to_string());
        let mut applied = Vec::new();
        for attribute in attributes {
            open(attribute.meta.clone(), &[], &mut applied);
        }
        let named = |name: &'static str| {
            applied
                .iter()
                .filter(move |found| found.list.path.is_ident(name))
        };
        let paths = |found: &Applied| {
            found
                .list
                .parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated)
                .unwrap_or_default()
        };
        let derives: Vec<_> = named("derive")
            .flat_map(|found| paths(found).into_iter().map(move |path| (path, found)))
            .collect();
        let is_ours = |path: &syn::Path| path.segments[0].ident == self.file.runtime;
        let marks = || {
            derives
                .iter()
                .filter(|(path, _)| ends_with(path, "JsonSchema"))
        };
        let (Some((path, found)), false) = (marks().next(), marks().any(|(path, _)| is_ours(path)))
        else {
            return;
        };
        if path.segments.len() > 1 {
            self.file.replace(path.span(), self.ours());
        }
        if self.is_in_function {
            return self.file.leave(start, "move this type out of the function");
        }

        let mut names = Names::default();
        for field in bodies.iter().copied().flatten() {
            names.visit_type(&field.ty);
        }
        names.0.remove(&name.to_string());
        self.package.in_fields.extend(names.0);
        let says = |word| {
            named("serde").any(|found| {
                found
                    .list
                    .tokens
                    .clone()
                    .into_iter()
                    .any(|token| token.to_string() == word)
            })
        };
        let has_objects = says("tag")
            || bodies
                .iter()
                .any(|body| matches!(body, syn::Fields::Named(_)));
        let is_read = derives
            .iter()
            .any(|(path, _)| ends_with(path, "Deserialize"));
        self.derives.push(Derive {
            name: name.to_string(),
            start: start.start(),
            condition: match &found.conditions[..] {
                [] => None,
                [only] => Some(only.clone()),
                several => Some(format!("all({})", several.join(", "))),
            },
            is_open: is_read && has_objects && !says("deny_unknown_fields"),
            is_annotated: named("jsonschema").next().is_some(),
        });
    }

    /// Whether `tree` imports schemars' trait and nothing else. One in a group is deleted from it.
    fn import(&mut self, tree: &UseTree, is_in_schemars: bool, is_deleted: &mut bool) -> bool {
        match tree {
            UseTree::Name(name) => is_in_schemars && name.ident == "JsonSchema",
            UseTree::Path(path) => self.import(&path.tree, path.ident == "schemars", is_deleted),
            UseTree::Group(group) => {
                for (at, pair) in group.items.pairs().enumerate() {
                    if self.import(pair.value(), is_in_schemars, is_deleted) {
                        let next = group.items.get(at + 1).map(|next| next.span().start());
                        let span = pair.span();
                        self.file.replace_between(
                            span.start(),
                            next.unwrap_or(span.end()),
                            String::new(),
                        );
                        *is_deleted = true;
                    }
                }
                false
            }
            _ => false,
        }
    }

    /// A `macro_rules!` cannot be parsed, so `schemars::JsonSchema` is found by its tokens.
    fn tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let words: Vec<_> = tokens
            .iter()
            .map(|token| match token {
                TokenTree::Group(_) => String::new(),
                token => token.to_string(),
            })
            .collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        for (at, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                self.tokens(group.stream());
            }
            let length = match (&words[..=at], words.get(at + 1)) {
                (_, Some(&"for")) => continue,
                ([.., "rmcp", ":", ":", "schemars", ":", ":", "JsonSchema"], _) => 7,
                ([.., "schemars", ":", ":", "JsonSchema"], _) => 4,
                _ => continue,
            };
            let start = tokens[at + 1 - length].span().start();
            self.file
                .replace_between(start, token.span().end(), self.ours());
        }
    }
}

impl Visit<'_> for Visitor<'_> {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let start = start_of(&item.vis, item.struct_token.span);
        self.data(&item.attrs, &item.ident, start, vec![&item.fields]);
        self.visit_generics(&item.generics);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let bodies = item.variants.iter().map(|variant| &variant.fields);
        let start = start_of(&item.vis, item.enum_token.span);
        self.data(&item.attrs, &item.ident, start, bodies.collect());
        self.visit_generics(&item.generics);
    }

    fn visit_item_type(&mut self, item: &syn::ItemType) {
        self.package.declared.insert(item.ident.to_string());
        self.package.asked_for.extend(Names::in_type(&item.ty));
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let mut is_deleted = false;
        if self.import(&item.tree, false, &mut is_deleted) {
            self.file.replace(item.tree.span(), self.ours());
        } else if is_deleted {
            // The new import needs the `cfg` and the visibility of the old one.
            let attributes = item
                .attrs
                .iter()
                .map(Spanned::span)
                .chain([item.vis.span()]);
            let head: String = attributes
                .filter_map(|span| span.source_text())
                .filter(|text| !text.is_empty())
                .map(|text| text + " ")
                .collect();
            let (end, indent) = (item.span().end(), " ".repeat(item.span().start().column));
            self.file
                .replace_between(end, end, format!("\n{indent}{head}use {};", self.ours()));
        }
    }

    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        self.package.parameters.insert(parameter.ident.to_string());
        visit::visit_type_param(self, parameter);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        let outer = std::mem::replace(&mut self.is_in_function, true);
        visit::visit_block(self, block);
        self.is_in_function = outer;
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if item
            .trait_
            .as_ref()
            .is_some_and(|implemented| ends_with(&implemented.0, "JsonSchema"))
        {
            let what =
                "replace this impl with the derive, and `#[jsonschema(with = \"…\")]` or `raw`";
            return self.file.leave(item.impl_token.span, what);
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_trait_bound(&mut self, bound: &syn::TraitBound) {
        let is_theirs = bound
            .path
            .segments
            .iter()
            .nth_back(1)
            .is_some_and(|owner| owner.ident == "schemars");
        if is_theirs && ends_with(&bound.path, "JsonSchema") {
            self.file.replace(bound.path.span(), self.ours());
        }
        visit::visit_trait_bound(self, bound);
    }

    /// Fields are not visited, so these are the arguments in signatures and calls. `Vec<T>` there asks for no schema.
    fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
        let is_container = CONTAINERS.iter().any(|name| segment.ident == name);
        if !is_container {
            let mut names = Names::default();
            names.visit_path_arguments(&segment.arguments);
            self.package.asked_for.extend(names.0);
        }
        self.note_if_it_wants_schemars(&segment.ident);
        visit::visit_path_segment(self, segment);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.note_if_it_wants_schemars(&call.method);
        let mut names = Names::default();
        call.turbofish
            .iter()
            .for_each(|arguments| names.visit_angle_bracketed_generic_arguments(arguments));
        self.package.asked_for.extend(names.0);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        let keys = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        keys.iter().flatten().for_each(|key| self.visit_meta(key));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ends_with(&call.path, "schema_for")
            && let Ok(ty) = call.parse_body()
        {
            self.package.asked_for.extend(Names::in_type(&ty));
        }
        self.tokens(call.tokens.clone());
    }
}

/// Adds `meta` to `applied` or, if it is a `cfg_attr`, the attributes in it.
fn open(meta: Meta, conditions: &[String], applied: &mut Vec<Applied>) {
    let Meta::List(list) = meta else { return };
    if !list.path.is_ident("cfg_attr") {
        return applied.push(Applied {
            list,
            conditions: conditions.to_vec(),
        });
    }
    let inner = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    let mut inner = inner.unwrap_or_default().into_iter();
    let mut conditions = conditions.to_vec();
    conditions.extend(
        inner
            .next()
            .and_then(|condition| condition.span().source_text()),
    );
    inner.for_each(|meta| open(meta, &conditions, applied));
}

/// The identifiers in some code.
#[derive(Default)]
pub struct Names(pub BTreeSet<String>);

impl Names {
    pub fn in_type(ty: &syn::Type) -> BTreeSet<String> {
        let mut names = Names::default();
        names.visit_type(ty);
        names.0
    }
}

impl Visit<'_> for Names {
    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.0.insert(ident.to_string());
    }
}

fn start_of(visibility: &syn::Visibility, keyword: Span) -> Span {
    match visibility {
        syn::Visibility::Inherited => keyword,
        visibility => visibility.span(),
    }
}
