//! The code for parts of a schema that are made at run time.
//!
//! A provider is called only from an impl that stands beside its own type, where private fields and functions can be
//! named. Trait impls are visible everywhere, so the root reaches each provider through one.

use super::rust::{option, spelling};
use crate::analysis::{Analysis, Mark, Root};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::Emitted;
use crate::shape::{NamedId, Provider, ProviderKind, ValueField};
use crate::source::DefId;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{HashMap, HashSet};

pub(super) struct Providers<'a> {
    pub analysis: &'a Analysis<'a>,
    runtime: &'a TokenStream,
    marked: HashSet<DefId>,
    /// The types from whose values some provider can be reached.
    with_values: HashSet<NamedId>,
    by_def: HashMap<DefId, NamedId>,
}

impl<'a> Providers<'a> {
    pub fn new(analysis: &'a Analysis, roots: &[Root], runtime: &'a TokenStream) -> Self {
        let (table, mut with_values) = (&analysis.lowerer.named, HashSet::new());
        loop {
            let leads_to_one = |field: &ValueField| match field {
                ValueField::Provided(_) => true,
                ValueField::Nested { named, .. } => with_values.contains(named),
            };
            let found: HashSet<_> = (0..table.len())
                .map(NamedId)
                .filter(|id| table[id.0].value_fields.iter().any(leads_to_one))
                .collect();
            if std::mem::replace(&mut with_values, found).len() == with_values.len() {
                break;
            }
        }
        let is_usable = |mark: &&Mark| {
            mark.declaration
                .as_ref()
                .is_some_and(|declaration| !declaration.is_generic())
        };
        let marked = roots
            .iter()
            .filter_map(|root| root.mark.as_ref())
            .filter(is_usable)
            .map(|mark| mark.def)
            .collect();
        let by_def = table
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, named)| Some((named.def?, NamedId(index))))
            .collect();
        Providers {
            analysis,
            runtime,
            marked,
            with_values,
            by_def,
        }
    }

    /// The impls through which this type's providers are reached.
    pub fn impls(&self, mark: &Mark) -> TokenStream {
        let (runtime, mut impls) = (self.runtime, TokenStream::new());
        let Some(id) = mark
            .named
            .or(self.by_def.get(&mark.def).copied())
            .filter(|_| self.marked.contains(&mark.def))
        else {
            return impls;
        };
        let named = &self.analysis.lowerer.named[id.0];
        if named.providers.is_empty() && !self.with_values.contains(&id) {
            return impls;
        }
        let (ident, _, ty) = spelling(self.analysis, mark);
        for provider in &named.providers {
            let (key, mut function) = (key_of(provider), provider.function.clone());
            function
                .segments
                .iter_mut()
                .filter(|first| first.ident == "Self")
                .for_each(|first| first.ident = ident.clone());
            let field = (provider.kind == ProviderKind::OfField).then(|| self.field(provider));
            impls.extend(quote! {
                #[automatically_derived]
                impl #runtime::__private::Provide<#key> for crate::jsonschema_gen::Providers {
                    fn provide() -> #runtime::Schema {
                        #function(#field)
                    }
                }
            });
        }
        let steps = named.value_fields.iter().filter_map(|field| match field {
            ValueField::Provided(provider) => {
                let (member, method) = (&provider.member, provider.function.segments.last());
                let field =
                    (provider.kind == ProviderKind::MethodWithField).then(|| self.field(provider));
                Some(quote!(__parts.add(__prefix, #member, self.#method(#field));))
            }
            ValueField::Nested { member, named } => self.with_values.contains(named).then(|| {
                let (step, member) = (
                    format!("{member}."),
                    member.parse::<TokenStream>().unwrap_or_default(),
                );
                quote! {{
                    use #runtime::__private::ProvideFromValue as _;
                    self.#member.__provide(&[__prefix, #step].concat(), __parts);
                }}
            }),
        });
        impls.extend(self.with_values.contains(&id).then(|| {
            quote! {
                #[automatically_derived]
                #[allow(unused_imports, clippy::used_underscore_binding, clippy::used_underscore_items)]
                impl #runtime::__private::ProvideFromValue for #ty {
                    fn __provide(&self, __prefix: &::core::primitive::str, __parts: &mut #runtime::__private::Parts) {
                        #(#steps)*
                    }
                }
            }
        }));
        impls
    }

    fn field(&self, provider: &Provider) -> TokenStream {
        let (runtime, name, description) = (
            self.runtime,
            &provider.property,
            option(provider.description.as_ref()),
        );
        let member = provider.member.trim_start_matches("r#");
        quote!(&#runtime::Field::__new(#name, #member, #description))
    }

    /// The impl of a root that has run-time parts. `template` is the constant expression for `schema`.
    pub fn renderer(
        &self,
        mark: &Mark,
        schema: &Emitted,
        template: &TokenStream,
    ) -> Result<TokenStream> {
        let runtime = self.runtime;
        let (.., ty) = spelling(self.analysis, mark);
        let mut steps = Vec::new();
        for (label, provider) in schema
            .providers
            .iter()
            .filter(|(_, provider)| !provider.needs_value())
        {
            let (key, krate) = (key_of(provider), self.crate_of(provider, mark)?);
            steps.push(quote!(__parts.add("", #label, <#krate::jsonschema_gen::Providers as #runtime::__private::Provide<#key>>::provide());));
        }
        if let Some(named) = mark.named.filter(|_| steps.len() < schema.providers.len()) {
            self.check_marked(named, &mut HashSet::new())?;
            steps.push(
                quote!(#runtime::__private::ProvideFromValue::__provide(self, "", &mut __parts);),
            );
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
        // A type's own `schema_fn` is taken to give the same each time, so its result is kept.
        let is_static = schema
            .providers
            .values()
            .all(|provider| provider.kind == ProviderKind::OfType);
        let kept = is_static.then(|| quote! {
            #[automatically_derived]
            impl #runtime::JsonSchema for #ty {
                fn schema() -> &'static #runtime::Schema {
                    static SCHEMA: ::std::sync::LazyLock<#runtime::Schema> = ::std::sync::LazyLock::new(|| { #render });
                    &SCHEMA
                }
            }
        });
        Ok(quote! {
            #kept
            #[automatically_derived]
            impl #runtime::RenderedSchema for #ty {
                fn rendered_schema(&self) -> #runtime::Schema {
                    #render
                }
            }
        })
    }

    /// How the crate of `user` names the crate in which `provider` has its impl.
    fn crate_of(&self, provider: &Provider, user: &Mark) -> Result<TokenStream> {
        let program = &self.analysis.lowerer.program;
        let (home, from) = (
            program.def(provider.owner).module,
            program.def(user.def).module,
        );
        if program.module(home).krate == program.module(from).krate {
            return Ok(quote!(crate));
        }
        let home = program.crate_of(home);
        let dependency = program
            .package
            .dependencies
            .iter()
            .find(|dependency| dependency.folder.as_ref() == Some(&home.package.folder));
        if dependency.is_none() && home.package.folder != program.package.folder {
            let error = Diagnostic::at(
                &provider.site,
                format!(
                    "this provider is in `{}`, which is not a direct dependency",
                    home.package.name
                ),
            );
            return Err(error.help("add it to [dependencies]"));
        }
        let name = dependency
            .and_then(|dependency| dependency.renamed.as_ref())
            .unwrap_or(&home.name);
        Ok(format!("::{name}").parse().unwrap_or_default())
    }

    /// Each struct on the way to a method needs an impl of its own, as its fields may be private.
    fn check_marked(&self, id: NamedId, seen: &mut HashSet<NamedId>) -> Result<()> {
        let named = &self.analysis.lowerer.named[id.0];
        let is_own = |def: &DefId| {
            self.analysis
                .lowerer
                .program
                .is_own(self.analysis.lowerer.program.def(*def).module)
        };
        if named
            .def
            .filter(is_own)
            .is_some_and(|def| !self.marked.contains(&def))
        {
            let error = Diagnostic::at(
                &named.site,
                "a schema method is reached through this struct, so it must be marked, and not be generic",
            );
            return Err(error.help("add `#[derive(JsonSchema)]` and `#[jsonschema(nested)]`"));
        }
        named.value_fields.iter().try_for_each(|field| match field {
            ValueField::Nested { named, .. }
                if self.with_values.contains(named) && seen.insert(*named) =>
            {
                self.check_marked(*named, seen)
            }
            _ => Ok(()),
        })
    }
}

/// FNV-1a, because another crate's build script has to arrive at the same number.
fn key_of(provider: &Provider) -> proc_macro2::Literal {
    let hash = provider
        .label
        .bytes()
        .fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
    format!(
        "0x{:04X}_{:04X}_{:04X}_{:04X}",
        hash >> 48,
        hash >> 32 & 0xFFFF,
        hash >> 16 & 0xFFFF,
        hash & 0xFFFF
    )
    .parse()
    .expect("this is a number")
}
