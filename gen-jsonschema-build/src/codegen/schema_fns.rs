//! The code for parts of a schema that are made at run time.
//!
//! A schema function is called only from an impl that stands beside its own type, where private
//! fields and functions can be named. Trait impls are visible everywhere, so the root reaches each
//! function through one.

use super::glue::type_of;
use super::{code, option};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::Schemas;
use crate::model::{Marked, Model, NamedId, Owner, SchemaFn, SchemaFnKind, ValueField};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::HashSet;

pub struct SchemaFns<'a> {
    model: &'a Model,
    runtime: &'a TokenStream,
    /// The types from whose values some schema method can be reached.
    with_methods: HashSet<NamedId>,
}

impl<'a> SchemaFns<'a> {
    pub fn new(model: &'a Model, runtime: &'a TokenStream) -> Self {
        let mut with_methods = HashSet::new();
        loop {
            let count = with_methods.len();
            for (id, named) in model.types.iter() {
                let leads_to_one = |field: &ValueField| match field {
                    ValueField::Method(_) => true,
                    ValueField::Nested { named, .. } => with_methods.contains(named),
                };
                if named.value_fields.iter().any(leads_to_one) {
                    with_methods.insert(id);
                }
            }
            if with_methods.len() == count {
                return SchemaFns {
                    model,
                    runtime,
                    with_methods,
                };
            }
        }
    }

    /// The impls through which this type's schema functions are reached.
    pub fn impls(&self, marked: &Marked, id: Option<NamedId>) -> TokenStream {
        let (runtime, mut impls) = (self.runtime, TokenStream::new());
        let with_def = || {
            self.with_methods
                .iter()
                .copied()
                .filter(|id| self.model.types[*id].def == Some(marked.def))
                .min()
        };
        let Some(id) = id.or_else(with_def) else {
            return impls;
        };
        if marked.is_generic {
            return impls;
        }
        let named = &self.model.types[id];
        for schema_fn in &named.schema_fns {
            let (key, function, field) = (
                key_of(schema_fn),
                code(&schema_fn.function),
                self.field(schema_fn),
            );
            impls.extend(quote! {
                #[automatically_derived]
                impl #runtime::__private::CallSchemaFn<#key> for crate::jsonschema_gen::SchemaFns {
                    fn call() -> #runtime::Schema {
                        #function(#field)
                    }
                }
            });
        }
        if self.with_methods.contains(&id) {
            let (ty, steps) = (
                type_of(marked),
                named.value_fields.iter().map(|field| self.step(field)),
            );
            impls.extend(quote! {
                #[automatically_derived]
                #[allow(unused_imports, clippy::used_underscore_binding, clippy::used_underscore_items)]
                impl #runtime::__private::CallSchemaMethods for #ty {
                    fn __add_parts(
                        &self,
                        __prefix: &::core::primitive::str,
                        __parts: &mut #runtime::__private::Parts,
                    ) {
                        #(#steps)*
                    }
                }
            });
        }
        impls
    }

    /// The statement that adds the parts which one field leads to.
    fn step(&self, field: &ValueField) -> TokenStream {
        let runtime = self.runtime;
        match field {
            ValueField::Method(method) => {
                let (member, name, field) =
                    (&method.member, code(&method.function), self.field(method));
                quote!(__parts.add(__prefix, #member, self.#name(#field));)
            }
            ValueField::Nested { member, named } if self.with_methods.contains(named) => {
                let (step, member) = (format!("{member}."), code(member));
                quote! {{
                    use #runtime::__private::CallSchemaMethods as _;
                    self.#member.__add_parts(&[__prefix, #step].concat(), __parts);
                }}
            }
            ValueField::Nested { .. } => TokenStream::new(),
        }
    }

    /// The `&Field` argument, if the function takes one.
    fn field(&self, schema_fn: &SchemaFn) -> TokenStream {
        if matches!(schema_fn.kind, SchemaFnKind::OfType | SchemaFnKind::Method) {
            return TokenStream::new();
        }
        let (runtime, name) = (self.runtime, &schema_fn.property);
        let (member, description) = (
            schema_fn.member.trim_start_matches("r#"),
            option(schema_fn.description.as_ref()),
        );
        quote!(&#runtime::Field::__new(#name, #member, #description))
    }

    /// The impl of a root that has run-time parts. `template` is the constant expression for its schema.
    pub fn renderer(
        &self,
        marked: &Marked,
        schemas: &Schemas,
        template: &TokenStream,
    ) -> Result<TokenStream> {
        let (runtime, ty, parts) = (self.runtime, type_of(marked), &schemas.main.schema_fns);
        let mut steps = Vec::new();
        for (label, schema_fn) in parts
            .iter()
            .filter(|(_, schema_fn)| !schema_fn.needs_value())
        {
            let (key, krate) = (key_of(schema_fn), crate_of(schema_fn, marked)?);
            steps.push(quote! {
                __parts.add(
                    "",
                    #label,
                    <#krate::jsonschema_gen::SchemaFns as #runtime::__private::CallSchemaFn<#key>>::call(),
                );
            });
        }
        if steps.len() < parts.len() {
            self.check_marked(schemas.named, &mut HashSet::new())?;
            steps.push(quote! {
                #runtime::__private::CallSchemaMethods::__add_parts(self, "", &mut __parts);
            });
        }
        let render = quote! {
            static TEMPLATE: #runtime::Schema = {
                #runtime::__private::same_type::<#ty, self::#ty>();
                #template
            };
            let mut __parts = <#runtime::__private::Parts as ::core::default::Default>::default();
            #(#steps)*
            __parts.fill(&TEMPLATE)
        };
        let mut impls = quote! {
            #[automatically_derived]
            impl #runtime::RenderedSchema for #ty {
                fn rendered_schema(&self) -> #runtime::Schema {
                    #render
                }
            }
        };
        // A type's own `schema_fn` is taken to give the same each time, so its result is kept.
        if parts
            .values()
            .all(|schema_fn| schema_fn.kind == SchemaFnKind::OfType)
        {
            impls.extend(quote! {
                #[automatically_derived]
                impl #runtime::JsonSchema for #ty {
                    fn schema() -> &'static #runtime::Schema {
                        static SCHEMA: ::std::sync::LazyLock<#runtime::Schema> =
                            ::std::sync::LazyLock::new(|| { #render });
                        &SCHEMA
                    }
                }
            });
        }
        Ok(impls)
    }

    /// Each struct on the way to a method needs an impl of its own, as its fields may be private.
    fn check_marked(&self, id: NamedId, seen: &mut HashSet<NamedId>) -> Result<()> {
        let named = &self.model.types[id];
        let mut marked = self
            .model
            .roots
            .iter()
            .filter_map(|root| root.marked.as_ref());
        if matches!(named.owner, Owner::Own)
            && !marked.any(|marked| Some(marked.def) == named.def && !marked.is_generic)
        {
            let message = "a schema method is reached through this struct, so it must be marked, and not be generic";
            return Err(Diagnostic::at(&named.site, message)
                .help("add `#[derive(JsonSchema)]` and `#[jsonschema(nested)]`"));
        }
        for field in &named.value_fields {
            if let ValueField::Nested { named, .. } = field
                && self.with_methods.contains(named)
                && seen.insert(*named)
            {
                self.check_marked(*named, seen)?;
            }
        }
        Ok(())
    }
}

/// How the crate of `user` names the crate in which `schema_fn` has its impl.
fn crate_of(schema_fn: &SchemaFn, user: &Marked) -> Result<TokenStream> {
    match &schema_fn.crate_name {
        _ if schema_fn.krate == user.krate => Ok(quote!(crate)),
        Some(name) => Ok(code(&format!("::{name}"))),
        None => {
            let message = format!(
                "this function is in `{}`, which is not a direct dependency",
                schema_fn.package
            );
            Err(Diagnostic::at(&schema_fn.site, message).help("add it to [dependencies]"))
        }
    }
}

/// Another crate's build script has to arrive at the same number.
fn key_of(schema_fn: &SchemaFn) -> TokenStream {
    let hash = crate::model::hash(&schema_fn.label);
    code(&format!("0x{:04X}_{:04X}", hash >> 16, hash & 0xFFFF))
}
