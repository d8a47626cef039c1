//! Puts `Checked` inside rmcp's `Parameters<…>` and `Json<…>`, and mends the code that makes and opens those.

use super::derives::Names;
use super::file::File;
use super::{Package, ends_with};
use std::collections::BTreeSet;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Pat, Token};

/// Edits the tools that a file defines, and records their names.
pub fn port_tools(syntax: &syn::File, file: &mut File, package: &mut Package) {
    let mut tools = Tools {
        file,
        package,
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

/// Edits the code that calls a tool directly, as tests do.
pub fn port_calls(syntax: &syn::File, file: &mut File, package: &Package) {
    Calls {
        file,
        package,
        passed: BTreeSet::new(),
        bound: Vec::new(),
    }
    .visit_file(syntax);
}

struct Tools<'a> {
    file: &'a mut File,
    package: &'a mut Package,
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
        let mut returned = Names::default();
        returned.visit_return_type(&signature.output);
        self.has_json |= returned.0.contains("Json");
        for input in &signature.inputs {
            if let syn::FnArg::Typed(input) = input
                && let syn::Type::Path(wrapper) = &*input.ty
                && let Some(argument) = argument_of(&wrapper.path, "Parameters")
                && self.is_ported(argument)
            {
                self.package.tools.insert(signature.ident.to_string());
                self.file.wrap(argument.span(), '<', '>');
                self.unwrap(&input.pat, &wrapper.path, body);
            }
        }
    }

    /// Whether `ty` has our trait after the port, and is not yet inside a `Checked`.
    fn is_ported(&mut self, ty: &syn::Type) -> bool {
        let names = Names::in_type(ty);
        if names.contains("Checked") {
            return false;
        }
        let is_own = !names.is_disjoint(&self.package.declared);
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
        let mut names = Names::default();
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

struct Calls<'a> {
    file: &'a mut File,
    package: &'a Package,
    /// The variables that the current function passes to a tool.
    passed: BTreeSet<String>,
    /// The variables that it binds to a `Parameters(…)`, each with the place of what is inside.
    bound: Vec<(String, proc_macro2::Span)>,
}

impl Calls<'_> {
    fn call(&mut self, name: &syn::Ident, arguments: &Punctuated<Expr, Token![,]>) {
        if !self.package.tools.contains(&name.to_string()) {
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
        let names = Names::in_type(ty);
        let is_own = !names.is_disjoint(&self.package.declared)
            || !names.is_disjoint(&self.package.parameters);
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
        let keys = list.parse_args_with(Punctuated::<syn::Meta, Token![,]>::parse_terminated);
        keys.iter().flatten().for_each(|key| self.visit_meta(key));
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
            if self.package.tools.is_empty() {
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

/// The `T` of `wrapper<T>`.
fn argument_of<'a>(path: &'a syn::Path, wrapper: &str) -> Option<&'a syn::Type> {
    let last = path.segments.last().filter(|last| last.ident == wrapper)?;
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        syn::GenericArgument::Type(argument) => Some(argument),
        _ => None,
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

fn is_rmcps_json(path: &syn::Path) -> bool {
    ends_with(path, "Json") && (path.segments.len() == 1 || path.segments[0].ident == "rmcp")
}

/// The arguments of a macro such as `assert!`, or none if they are not expressions.
fn arguments_of(call: &syn::Macro) -> Punctuated<Expr, Token![,]> {
    call.parse_body_with(Punctuated::parse_terminated)
        .unwrap_or_default()
}
