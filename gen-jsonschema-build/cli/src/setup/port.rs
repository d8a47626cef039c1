//! `new --from-schemars`: the edits of a port that are mechanical, and a list of the rest.

use super::edits::Edits;
use crate::{Failure, project};
use gen_jsonschema_build::tooling::Query;
use proc_macro2::{LineColumn, Span};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Token, UseTree};

#[derive(Default)]
pub struct Port {
    pub crate_roots: BTreeSet<PathBuf>,
    pub uses_checked: bool,
    pub by_hand: String,
}

pub fn run(edits: &mut Edits, folder: &Path, runtime: &str) -> Result<Port, Failure> {
    let project = project(folder, None);
    let mut files = BTreeMap::new();
    for root in project.crate_roots().map_err(Failure::Invalid)? {
        let home = glob::Pattern::escape(&root.with_file_name("").to_string_lossy());
        for path in glob::glob(&format!("{home}**/*.rs"))
            .into_iter()
            .flatten()
            .flatten()
        {
            if !path.starts_with(folder.join("target"))
                && let Ok(syntax) = syn::parse_file(edits.original(&path)?)
            {
                let mut file = File {
                    runtime,
                    ..File::default()
                };
                file.visit_file(&syntax);
                files.insert(path, file);
            }
        }
    }

    let mut port = Port::default();
    let named_by_tools: BTreeSet<_> = files
        .values()
        .flat_map(|file| file.named_by_tools.clone())
        .collect();
    let named_by_types: BTreeSet<_> = files
        .values()
        .flat_map(|file| file.named_by_types.clone())
        .collect();
    port.uses_checked = !named_by_tools.is_empty();
    for ty in project.types(Query::All).map_err(Failure::Invalid)? {
        let Some(declaration) = ty.declaration else {
            continue;
        };
        let name = ty.path.rsplit("::").next().unwrap_or_default();
        let Some(file) = files.get_mut(&declaration.file) else {
            continue;
        };
        let Some(derive) = file.derives.iter().find(|derive| derive.name == name) else {
            continue;
        };
        if let (Err(failure), false) = (ty.schema, ty.is_generic) {
            file.by_hand.push((derive.end.line, failure.summary));
        }
        port.crate_roots.insert(declaration.crate_root);
    }
    for (path, file) in &files {
        for (range, text) in &file.changes {
            edits.overwrite(path, *range, text)?;
        }
        for derive in &file.derives {
            let is_nested =
                named_by_types.contains(&derive.name) && !named_by_tools.contains(&derive.name);
            let keys = [
                (is_nested && port.uses_checked, "nested"),
                (derive.is_open, "ignore_unknown"),
            ];
            let keys: Vec<_> = keys
                .iter()
                .filter(|(is_wanted, _)| *is_wanted)
                .map(|(_, key)| *key)
                .collect();
            if !keys.is_empty() {
                edits.insert_before(
                    path,
                    derive.end,
                    &format!("#[jsonschema({})]", keys.join(", ")),
                )?;
            }
        }
        for (line, what) in &file.by_hand {
            let path = path.strip_prefix(folder).unwrap_or(path).display();
            port.by_hand += &format!("to do: {path}:{line}: {what}\n");
        }
    }
    Ok(port)
}

/// What one file needs.
#[derive(Default)]
struct File<'a> {
    runtime: &'a str,
    changes: Vec<((LineColumn, LineColumn), String)>,
    derives: Vec<Derive>,
    by_hand: Vec<(usize, String)>,
    /// The types inside `Parameters<…>` and `Json<…>`, and those in the fields of ported types.
    named_by_tools: BTreeSet<String>,
    named_by_types: BTreeSet<String>,
    is_in_function: bool,
    /// The function that is being visited returns a tool's `Json<…>`.
    returns_json: bool,
}

/// A type that derives schemars' trait.
struct Derive {
    name: String,
    /// Where its attributes end and the item proper starts.
    end: LineColumn,
    /// Clients may send it keys that it does not know.
    is_open: bool,
}

impl File<'_> {
    fn replace(&mut self, span: Span, text: String) {
        self.changes.push(((span.start(), span.end()), text));
    }

    /// Puts `Checked` and `open` before `span`, and `close` after it.
    fn wrap(&mut self, span: Span, open: &str, close: &str) {
        self.changes.push((
            (span.start(), span.start()),
            format!("{}::Checked{open}", self.runtime),
        ));
        self.changes
            .push(((span.end(), span.end()), close.to_owned()));
    }

    fn data(
        &mut self,
        attributes: &[Attribute],
        name: &syn::Ident,
        start: Span,
        fields: Vec<&syn::Field>,
    ) {
        let lists = attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("derive"));
        let parse = |list: &Attribute| {
            list.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated)
                .ok()
        };
        let derives: Vec<_> = lists.filter_map(parse).flatten().collect();
        let says = |attribute: &str, word: &str| {
            let lists = attributes
                .iter()
                .filter_map(|found| found.meta.require_list().ok());
            lists
                .filter(|list| list.path.is_ident(attribute))
                .any(|list| list.tokens.to_string().contains(word))
        };
        if says("cfg_attr", "JsonSchema") {
            self.by_hand.push((
                start.start().line,
                "port the derive inside `cfg_attr`".into(),
            ));
        }
        let is_theirs = |path: &&syn::Path| {
            ends_with(path, "JsonSchema") && path.segments[0].ident != self.runtime
        };
        let Some(derive) = derives.iter().find(is_theirs) else {
            return;
        };
        if self.is_in_function {
            return self.by_hand.push((
                start.start().line,
                "move this type out of the function".into(),
            ));
        } else if derive.segments.len() > 1 {
            self.replace(derive.span(), format!("{}::JsonSchema", self.runtime));
        }
        let mut names = Names::default();
        fields.iter().for_each(|field| names.visit_type(&field.ty));
        self.named_by_types
            .extend(names.0.into_iter().filter(|other| name != other));
        if !attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("jsonschema"))
        {
            let is_open = says("derive", "Deserialize")
                && !says("serde", "deny_unknown_fields")
                && fields.iter().any(|field| field.ident.is_some());
            self.derives.push(Derive {
                name: name.to_string(),
                end: start.start(),
                is_open,
            });
        }
    }

    /// Whether `tree` imports schemars' trait and nothing else. One in a group is deleted from it.
    fn import(&mut self, tree: &UseTree, is_in_schemars: bool, is_deleted: &mut bool) -> bool {
        match tree {
            UseTree::Name(name) => is_in_schemars && name.ident == "JsonSchema",
            UseTree::Path(path) => self.import(&path.tree, path.ident == "schemars", is_deleted),
            UseTree::Group(group) => {
                for pair in group.items.pairs() {
                    if self.import(pair.value(), is_in_schemars, is_deleted) {
                        self.replace(pair.span(), String::new());
                        *is_deleted = true;
                    }
                }
                false
            }
            _ => false,
        }
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        let is_tool = attributes.iter().any(|attribute| {
            ends_with(attribute.path(), "tool") || ends_with(attribute.path(), "prompt")
        });
        for input in &signature.inputs {
            if let (syn::FnArg::Typed(input), true) = (input, is_tool)
                && let Some(argument) = self.check(&input.ty, "Parameters")
            {
                match &*input.pat {
                    syn::Pat::TupleStruct(pattern) => self.wrap(pattern.elems.span(), "(", ")"),
                    _ => self.by_hand.push((
                        argument.start().line,
                        "this is now a `Checked`; `into_inner()` gives the value".into(),
                    )),
                }
            }
        }
        let outer = (self.is_in_function, self.returns_json);
        self.is_in_function = true;
        self.returns_json = is_tool
            && matches!(&signature.output, syn::ReturnType::Type(_, ty) if self.check(ty, "Json").is_some());
        self.visit_block(body);
        (self.is_in_function, self.returns_json) = outer;
    }

    /// Puts `Checked` around the argument of `wrapper`, which is `ty` or the first argument of it.
    fn check(&mut self, ty: &syn::Type, wrapper: &str) -> Option<Span> {
        let syn::Type::Path(path) = ty else {
            return None;
        };
        let last = path.path.segments.last()?;
        let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else {
            return None;
        };
        let syn::GenericArgument::Type(argument) = arguments.args.first()? else {
            return None;
        };
        if last.ident != wrapper {
            return self.check(argument, wrapper);
        }
        let mut names = Names::default();
        names.visit_type(argument);
        if names.0.contains("Checked") {
            return None;
        }
        self.named_by_tools.extend(names.0);
        self.wrap(argument.span(), "<", ">");
        Some(argument.span())
    }
}

impl Visit<'_> for File<'_> {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.data(
            &item.attrs,
            &item.ident,
            start_of(&item.vis, item.struct_token.span),
            item.fields.iter().collect(),
        );
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let fields = item
            .variants
            .iter()
            .flat_map(|variant| &variant.fields)
            .collect();
        self.data(
            &item.attrs,
            &item.ident,
            start_of(&item.vis, item.enum_token.span),
            fields,
        );
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let (ours, mut is_deleted) = (format!("{}::JsonSchema", self.runtime), false);
        if self.import(&item.tree, false, &mut is_deleted) {
            self.replace(item.tree.span(), ours);
        } else if is_deleted {
            let (end, indent) = (item.span().end(), " ".repeat(item.span().start().column));
            self.changes
                .push(((end, end), format!("\n{indent}use {ours};")));
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if item
            .trait_
            .as_ref()
            .is_some_and(|implemented| ends_with(&implemented.0, "JsonSchema"))
        {
            let what =
                "replace this impl with the derive, and `#[jsonschema(with = \"…\")]` or `raw`";
            self.by_hand
                .push((item.impl_token.span.start().line, what.into()));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let (syn::Expr::Path(callee), Some(value)) = (&*call.func, call.args.first()) {
            if self.returns_json && ends_with(&callee.path, "Json") {
                self.wrap(value.span(), "(", ")");
            } else if ends_with(&callee.path, "Parameters") {
                self.by_hand.push((
                    value.span().start().line,
                    "add `.into()` if this is for a tool".into(),
                ));
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ends_with(&call.path, "schema_for") {
            self.by_hand.push((
                call.span().start().line,
                "write `T::schema()`, or `schema_for!(Checked<T>)`".into(),
            ));
        }
    }
}

/// The identifiers in a type.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Visit<'_> for Names {
    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.0.insert(ident.to_string());
    }
}

fn ends_with(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

fn start_of(visibility: &syn::Visibility, keyword: Span) -> Span {
    match visibility {
        syn::Visibility::Inherited => keyword,
        visibility => visibility.span(),
    }
}
