//! Turns schemars' `JsonSchema` into ours: in imports, derives, bounds and macros.

use super::derive::Derive;
use super::ends_with;
use super::file::File;
use super::usage::Identifiers;
use proc_macro2::{TokenStream, TokenTree};
use syn::UseTree;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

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

/// Returns the types whose derive it has changed.
pub fn port(syntax: &syn::File, file: &mut File) -> Vec<Derive> {
    let mut names = Identifiers::default();
    names.visit_file(syntax);
    let imports_ours = names.0.contains(&file.runtime);
    let mut visitor = Visitor {
        file,
        derives: Vec::new(),
        is_in_function: false,
        imports_ours,
    };
    visitor.visit_file(syntax);
    visitor.derives
}

struct Visitor<'a> {
    file: &'a mut File,

    derives: Vec<Derive>,
    is_in_function: bool,
    /// The file has been ported before. A glob of schemars stays in it, and needs no second import.
    imports_ours: bool,
}

impl Visitor<'_> {
    fn ours(&self) -> String {
        format!("{}::JsonSchema", self.file.runtime)
    }

    fn add(&mut self, derive: Option<Derive>) {
        let Some(derive) = derive else { return };
        if let Some(span) = derive.superfluous {
            self.file.replace(span, String::new());
        } else if derive.path.segments.len() > 1 {
            self.file.replace(derive.path.span(), self.ours());
        }
        if self.is_in_function {
            self.file
                .leave(derive.start, "move this type out of the function");
        } else {
            self.derives.push(derive);
        }
    }

    /// Whether `tree` imports schemars' trait and nothing else. If it brings that among other things, `needs_ours` is set.
    fn import(&mut self, tree: &UseTree, is_in_schemars: bool, needs_ours: &mut bool) -> bool {
        match tree {
            UseTree::Name(name) => is_in_schemars && name.ident == "JsonSchema",
            // An import by name wins over a glob.
            UseTree::Glob(_) if is_in_schemars && !self.imports_ours => {
                *needs_ours = true;
                false
            }
            UseTree::Path(path) => self.import(&path.tree, path.ident == "schemars", needs_ours),
            UseTree::Group(group) => {
                for (at, pair) in group.items.pairs().enumerate() {
                    if self.import(pair.value(), is_in_schemars, needs_ours) {
                        let next = group.items.get(at + 1).map(|next| next.span().start());
                        let span = pair.span();
                        self.file.replace_between(
                            span.start(),
                            next.unwrap_or(span.end()),
                            String::new(),
                        );
                        *needs_ours = true;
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
        self.add(Derive::on_struct(item, &self.file.runtime));
        self.visit_generics(&item.generics);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        self.add(Derive::on_enum(item, &self.file.runtime));
        self.visit_generics(&item.generics);
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let mut needs_ours = false;
        if self.import(&item.tree, false, &mut needs_ours) {
            self.file.replace(item.tree.span(), self.ours());
        } else if needs_ours {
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

    fn visit_ident(&mut self, name: &syn::Ident) {
        if WANT_SCHEMARS.iter().any(|known| name == known) {
            let what = format!(
                "`{name}` wants schemars' trait; give it `Checked<T>`, with the runtime's `schemars` feature"
            );
            self.file.leave(name.span(), what);
        }
    }

    /// A variable may well be called `extractor`.
    fn visit_pat_ident(&mut self, _: &syn::PatIdent) {}

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        if path.path.get_ident().is_none() {
            visit::visit_expr_path(self, path);
        }
    }

    fn visit_member(&mut self, _: &syn::Member) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.tokens(call.tokens.clone());
    }
}
