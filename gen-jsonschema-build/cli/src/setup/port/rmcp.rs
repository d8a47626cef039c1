//! Puts `Checked` inside the `Parameters<…>` and the `Json<…>` of rmcp's tools.

use super::file::File;
use super::usage::{Identifiers, Usage};
use super::{argument_of, arguments_of, ends_with};
use std::collections::BTreeSet;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Pat};

/// Edits the tools that a file defines, and adds to `names` those that now take a `Checked`.
pub fn port(syntax: &syn::File, file: &mut File, usage: &Usage, names: &mut BTreeSet<String>) {
    let mut tools = Tools {
        file,
        usage,
        names,
        has_json: false,
    };
    tools.visit_file(syntax);
    let mut wrapped = Wrapped(false);
    wrapped.visit_file(syntax);
    // axum has a `Json` too, so a file is only touched if it shows that it means rmcp's.
    if tools.has_json && !wrapped.0 {
        Results(file).visit_file(syntax);
    }
}

struct Tools<'a> {
    file: &'a mut File,
    usage: &'a Usage,
    names: &'a mut BTreeSet<String>,
    has_json: bool,
}

impl Tools<'_> {
    fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &syn::Signature,
        body: &syn::Block,
    ) {
        let is_tool = |attribute: &Attribute| {
            ends_with(attribute.path(), "tool") || ends_with(attribute.path(), "prompt")
        };
        if !attributes.iter().any(is_tool) {
            return;
        }
        let mut returned = Identifiers::default();
        returned.visit_return_type(&signature.output);
        self.has_json |= returned.0.contains("Json");
        for input in &signature.inputs {
            if let syn::FnArg::Typed(input) = input
                && let syn::Type::Path(wrapper) = &*input.ty
                && let Some(argument) = argument_of(&wrapper.path, "Parameters")
                && self.is_ported(argument)
            {
                self.names.insert(signature.ident.to_string());
                self.file.wrap(argument.span(), '<', '>');
                self.unwrap(&input.pat, &wrapper.path, body);
            }
        }
    }

    /// Whether `ty` has our trait after the port, and is not yet inside a `Checked`.
    fn is_ported(&mut self, ty: &syn::Type) -> bool {
        let names = Identifiers::in_type(ty);
        if names.contains("Checked") {
            return false;
        }
        let is_own = !names.is_disjoint(&self.usage.declared);
        if !is_own && !names.contains("Value") && !names.contains("JsonObject") {
            self.file.leave(
                ty.span(),
                "this type is another crate's; if you port that crate, put `Checked<…>` around it",
            );
        }
        is_own
    }

    /// Gives the body the value that it had before the port.
    fn unwrap(&mut self, pattern: &Pat, wrapper: &syn::Path, body: &syn::Block) {
        match (pattern, body.stmts.first()) {
            (Pat::TupleStruct(pattern), _) => self.file.wrap(pattern.elems.span(), '(', ')'),
            (Pat::Ident(binding), Some(first)) if !binding.ident.to_string().starts_with('_') => {
                let segments: Vec<_> = wrapper
                    .segments
                    .iter()
                    .map(|segment| segment.ident.to_string())
                    .collect();
                let (name, wrapper) = (&binding.ident, segments.join("::"));
                let mut mutability = "";
                if let Some(keyword) = binding.mutability {
                    self.file.replace_between(
                        keyword.span.start(),
                        name.span().start(),
                        String::new(),
                    );
                    mutability = "mut ";
                }
                let line = format!("let {mutability}{name} = {wrapper}({name}.0.into_inner());");
                self.file.insert_line(first.span().start(), line);
            }
            _ => {}
        }
    }
}

impl Visit<'_> for Tools<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let mut names = Identifiers::default();
        names.visit_use_tree(&item.tree);
        self.has_json |= names.0.contains("rmcp") && names.0.contains("Json");
    }
}

/// Finds a `Json<Checked<…>>`, which shows that a file is ported already.
struct Wrapped(bool);

impl Visit<'_> for Wrapped {
    fn visit_path(&mut self, path: &syn::Path) {
        self.0 |= matches!(argument_of(path, "Json"), Some(syn::Type::Path(inner)) if ends_with(&inner.path, "Checked"));
        visit::visit_path(self, path);
    }
}

/// Wraps what every `Json` of a file holds, since a helper may make the one that a tool returns.
struct Results<'a>(&'a mut File);

impl Visit<'_> for Results<'_> {
    fn visit_type_path(&mut self, ty: &syn::TypePath) {
        match argument_of(&ty.path, "Json") {
            Some(argument) if is_rmcps_json(&ty.path) => self.0.wrap(argument.span(), '<', '>'),
            _ => visit::visit_type_path(self, ty),
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        match (&*call.func, call.args.first()) {
            (Expr::Path(callee), Some(value)) if is_rmcps_json(&callee.path) => {
                self.0.wrap(value.span(), '(', ')')
            }
            _ => visit::visit_expr_call(self, call),
        }
    }

    /// As in `.map(Json)`.
    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        if is_rmcps_json(&path.path) {
            let (span, checked) = (path.span(), self.0.checked(path.span()));
            let json = span.source_text().unwrap_or_default();
            self.0
                .replace(span, format!("|value| {json}({checked}(value))"));
        }
    }

    fn visit_pat_tuple_struct(&mut self, pattern: &syn::PatTupleStruct) {
        if is_rmcps_json(&pattern.path) {
            self.0.wrap(pattern.elems.span(), '(', ')');
        } else {
            visit::visit_pat_tuple_struct(self, pattern);
        }
    }

    /// A bare `Json` in a pattern is an imported variant.
    fn visit_pat(&mut self, pattern: &Pat) {
        if !matches!(pattern, Pat::Path(_)) {
            visit::visit_pat(self, pattern);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments_of(call)
            .iter()
            .for_each(|argument| self.visit_expr(argument));
    }
}

fn is_rmcps_json(path: &syn::Path) -> bool {
    ends_with(path, "Json") && (path.segments.len() == 1 || path.segments[0].ident == "rmcp")
}
