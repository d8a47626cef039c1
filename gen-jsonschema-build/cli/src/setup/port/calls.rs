//! Mends the code that calls a tool directly, as tests do, or that asks schemars about a ported type.

use super::derive::keys_of;
use super::file::File;
use super::usage::{Identifiers, Usage};
use super::{argument_of, arguments_of, ends_with};
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Token};

/// `tools` has the names of the functions that take a `Checked` after the port.
pub fn port(syntax: &syn::File, file: &mut File, usage: &Usage, tools: &BTreeSet<String>) {
    Calls {
        file,
        usage,
        tools,
        passed: BTreeSet::new(),
        bound: Vec::new(),
    }
    .visit_file(syntax);
}

struct Calls<'a> {
    file: &'a mut File,
    usage: &'a Usage,
    tools: &'a BTreeSet<String>,
    /// The variables that the current function passes to a tool.
    passed: BTreeSet<String>,
    /// The variables that it binds to a `Parameters(…)`, each with the place of what is inside.
    bound: Vec<(String, proc_macro2::Span)>,
}

impl Calls<'_> {
    fn call(&mut self, name: &syn::Ident, arguments: &Punctuated<Expr, Token![,]>) {
        if !self.tools.contains(&name.to_string()) {
            return;
        }
        for argument in arguments {
            match (argument, parameters_in(argument)) {
                (_, Some(value)) => self.file.wrap(value.span(), '(', ')'),
                (Expr::Path(variable), _) => self
                    .passed
                    .extend(variable.path.get_ident().map(ToString::to_string)),
                _ => {}
            }
        }
    }

    /// Whether the port takes schemars' trait from `ty`.
    fn lacks_schemars(&self, ty: &syn::Type) -> bool {
        let names = Identifiers::in_type(ty);
        let is_own =
            !names.is_disjoint(&self.usage.declared) || !names.is_disjoint(&self.usage.parameters);
        is_own && !names.contains("Checked") && !names.contains("Parameters")
    }

    fn end_function(&mut self) {
        for (name, value) in std::mem::take(&mut self.bound) {
            if self.passed.contains(&name) {
                self.file.wrap(value, '(', ')');
            }
        }
        self.passed.clear();
    }
}

impl Visit<'_> for Calls<'_> {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        visit::visit_item_fn(self, item);
        self.end_function();
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        visit::visit_impl_item_fn(self, item);
        self.end_function();
    }

    /// rmcp's own ways to ask for a schema, as in `#[tool(output_schema = schema_for_output::<T>())]`.
    fn visit_expr_path(&mut self, callee: &syn::ExprPath) {
        for function in [
            "schema_for_type",
            "cached_schema_for_type",
            "schema_for_input",
            "schema_for_output",
        ] {
            let Some(ty) = argument_of(&callee.path, function) else {
                continue;
            };
            if self.lacks_schemars(ty) {
                self.file.wrap(ty.span(), '<', '>');
            }
        }
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        keys_of(list).iter().for_each(|key| self.visit_meta(key));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let (Pat::Ident(binding), Some(init)) = (&local.pat, &local.init)
            && let Some(value) = parameters_in(&init.expr)
        {
            self.bound.push((binding.ident.to_string(), value.span()));
        }
        visit::visit_local(self, local);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.call(&call.method, &call.args);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(callee) = &*call.func
            && let [_, .., last] = &Vec::from_iter(&callee.path.segments)[..]
        {
            self.call(&last.ident, &call.args);
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ends_with(&call.path, "schema_for")
            && let Ok(ty) = call.parse_body()
            && self.lacks_schemars(&ty)
        {
            // `Checked` presents MCP's dialect, which only a server is sure to want.
            if self.tools.is_empty() {
                self.file.leave(
                    call.span(),
                    "write `T::schema()`, or `T::schema_for(dialect)`",
                );
            } else {
                self.file.wrap(ty.span(), '<', '>');
            }
        }
        arguments_of(call)
            .iter()
            .for_each(|argument| self.visit_expr(argument));
    }
}

/// The `value` of `Parameters(value)`, unless that is a `Checked` already.
fn parameters_in(expr: &Expr) -> Option<&Expr> {
    argument_in(expr, "Parameters").filter(|value| argument_in(value, "Checked").is_none())
}

fn argument_in<'a>(expr: &'a Expr, wrapper: &str) -> Option<&'a Expr> {
    let Expr::Call(call) = expr else { return None };
    let is_wrapper = matches!(&*call.func, Expr::Path(callee) if ends_with(&callee.path, wrapper));
    call.args.first().filter(|_| is_wrapper)
}
