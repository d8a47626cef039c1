//! The code for one root.

use super::schema_fns::SchemaFns;
use super::{code, option};
use crate::diagnostic::{self, Diagnostic, Errors, Result};
use crate::emit::{Catalog, Emitted, Schemas, Templates};
use crate::model::{Direction, Marked, Model, Root, Tagging, Template};
use proc_macro2::TokenStream;
use quote::quote;

/// What one derive expands to.
#[derive(Default)]
pub struct Glue {
    /// A constant expression for the schema of an ordinary `JsonSchema` impl.
    pub schema: Option<TokenStream>,
    /// A function that gives the output schema.
    pub output: Option<TokenStream>,
    pub items: TokenStream,
}

pub struct Writer<'a> {
    catalog: &'a Catalog,
    model: &'a Model,
    runtime: &'a TokenStream,
    schema_fns: SchemaFns<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(catalog: &'a Catalog, runtime: &'a TokenStream) -> Self {
        let model = &catalog.model;
        Writer {
            catalog,
            model,
            runtime,
            schema_fns: SchemaFns::new(model, runtime),
        }
    }

    pub fn glue(&self, root: &Root, schemas: Option<&Schemas>) -> Result<Glue> {
        let (runtime, mut glue) = (self.runtime, Glue::default());
        if let Some(marked) = &root.marked {
            glue.items = self.schema_fns.impls(marked, root.main);
            for function in marked.read_functions.iter().map(|path| code(path)) {
                glue.items
                    .extend(quote!(const _: () = { let _ = #function; };));
            }
            if marked.is_generic {
                glue.items.extend(self.generic_impls(root, marked));
            }
        }
        let Some(schemas) = schemas else {
            return Ok(glue);
        };
        let schema = self.embedded(root, &schemas.main, &mut glue.items);
        match (&root.marked, schemas.main.schema_fns.values().next()) {
            (_, None) => glue.schema = Some(schema),
            (Some(marked), Some(_)) => glue
                .items
                .extend(self.schema_fns.renderer(marked, schemas, &schema)?),
            (None, Some(schema_fn)) => {
                let message =
                    "a type with parts that are made at run time needs the derive, not `roots`";
                return Err(Diagnostic::at(&root.site, message)
                    .related(&schema_fn.site, "this is made at run time"));
            }
        }
        if self.model.types[schemas.named].direction == Direction::Output {
            glue.output = Some(quote!(<Self as #runtime::JsonSchema>::schema));
        } else if let Some(output) = schemas.output.as_ref().or(schemas.implied_output.as_ref()) {
            let schema = self.embedded(root, output, &mut glue.items);
            glue.output = Some(quote!(|| { static SCHEMA: #runtime::Schema = #schema; &SCHEMA }));
        }
        if let Some(marked) = &root.marked {
            if let Some(tagging) = &root.tools {
                glue.items
                    .extend(self.tool_set(root, marked, tagging, schemas));
            }
            if marked.is_only_written {
                glue.items.extend(self.never_read(marked));
            }
        }
        Ok(glue)
    }

    /// One impl for all arguments if the type has a template, and else one for each instance in `roots`.
    fn generic_impls(&self, root: &Root, marked: &Marked) -> TokenStream {
        let (runtime, ident, mut items) = (self.runtime, code(&marked.ident), TokenStream::new());
        if let (Some(template), Some(emitted)) =
            (&root.template, self.catalog.templates.get(&marked.def))
        {
            return self.template_impl(&ident, template, emitted);
        }
        for (listed, schemas) in self.catalog.roots() {
            if let (Some((def, path)), Ok(Some(schemas))) = (&listed.instance, schemas)
                && *def == marked.def
            {
                let (ty, schema) = (code(path), self.embedded(listed, &schemas.main, &mut items));
                items.extend(quote! {
                    const _: () = {
                        #[allow(unused_imports)]
                        use crate::*;
                        #[automatically_derived]
                        impl #runtime::JsonSchema for #ty {
                            fn schema() -> &'static #runtime::Schema {
                                static SCHEMA: #runtime::Schema = #schema;
                                &SCHEMA
                            }
                        }
                    };
                });
            }
        }
        items
    }

    fn template_impl(
        &self,
        ident: &TokenStream,
        template: &Template,
        emitted: &Templates,
    ) -> TokenStream {
        let runtime = self.runtime;
        let [declared, given, bounds] = template.generics.each_ref().map(|text| code(text));
        let parameters: Vec<_> = template.parameters.iter().map(|name| code(name)).collect();
        let filled_in = |emitted: &Emitted, is_output: bool| {
            let (text, hints) = (&emitted.text, emitted.schema.hints_text());
            let argument = if is_output {
                quote!(written)
            } else {
                quote!(read)
            };
            quote! {
                static INSTANCES: #runtime::__private::Instances = #runtime::__private::Instances::new();
                INSTANCES.of_template(#text, #hints, [#(#runtime::__private::#argument::<#parameters>()),*])
            }
        };
        let schema = filled_in(&emitted.main, template.output == Some(template.named));
        let output = emitted.output.iter().map(|output| {
            let output = filled_in(output, true);
            quote! {
                const __OUTPUT: ::core::option::Option<fn() -> &'static #runtime::Schema> =
                    if #(<#parameters as #runtime::JsonSchema>::__OUTPUT.is_some())&&* {
                        ::core::option::Option::Some(|| { #output })
                    } else {
                        ::core::option::Option::None
                    };
            }
        });
        quote! {
            #[automatically_derived]
            impl #declared #runtime::JsonSchema for #ident #given #bounds #(#parameters: #runtime::JsonSchema,)* {
                #(#output)*

                fn schema() -> &'static #runtime::Schema { #schema }
            }
        }
    }

    fn tool_set(
        &self,
        root: &Root,
        marked: &Marked,
        tagging: &Tagging,
        schemas: &Schemas,
    ) -> TokenStream {
        let (tag, content) = match tagging {
            Tagging::Internal { tag } => (Some(tag), None),
            Tagging::Adjacent { tag, content } => (Some(tag), Some(content)),
            Tagging::External | Tagging::Untagged => (None, None),
        };
        let (runtime, ty, tag, content) =
            (self.runtime, type_of(marked), option(tag), option(content));
        let mut variants = Vec::new();
        for (tool, arguments) in self.model.types[schemas.named]
            .tools
            .iter()
            .zip(&schemas.tools)
        {
            let (name, is_unit) = (&tool.name, tool.is_unit);
            let arguments = self.embedded(root, arguments, &mut TokenStream::new());
            variants.push(quote! {
                #runtime::__private::Variant { name: #name, arguments: #arguments, is_unit: #is_unit }
            });
        }
        let count = variants.len();
        quote! {
            #[automatically_derived]
            impl #runtime::ToolSet for #ty {
                fn __variants() -> &'static #runtime::__private::Variants {
                    static TOOLS: [#runtime::__private::Variant; #count] = [#(#variants),*];
                    static SET: #runtime::__private::Variants = #runtime::__private::Variants {
                        tag: #tag,
                        content: #content,
                        schema: <#ty as #runtime::JsonSchema>::schema,
                        tools: &TOOLS,
                    };
                    &SET
                }
            }
        }
    }

    /// A procedural macro may implement `Deserialize` unseen, and what it reads is unknown.
    fn never_read(&self, marked: &Marked) -> TokenStream {
        let (runtime, ty) = (self.runtime, type_of(marked));
        let message = format!(
            "`{}` implements `Deserialize` in a way that gen-jsonschema cannot read; \
             say what its JSON is with `#[jsonschema(with = \"…\")]`",
            marked.ident
        );
        quote! {
            const _: () = {
                use #runtime::__private::NeverRead as _;
                ::core::assert!(!#runtime::__private::Probe::<#ty>::IS_READ, #message);
            };
        }
    }

    /// A constant expression for `schema`. Only the runtime knows its own features, so `items` gets a check of them.
    fn embedded(&self, root: &Root, schema: &Emitted, items: &mut TokenStream) -> TokenStream {
        let (runtime, text, hints) = (self.runtime, &schema.text, schema.schema.hints_text());
        let Some((keyword, pointer)) = &schema.engine_need else {
            return quote!(#runtime::Schema::__embedded(#text, #hints));
        };
        let message = format!(
            "the schema of `{}` has `{keyword}` at `{pointer}`, \
             and checking that needs the `boon` feature of gen-jsonschema-runtime",
            root.name,
        );
        items.extend(quote!(#runtime::__needs_boon! { #message }));
        quote!(#runtime::Schema::__embedded(#text, #hints).__with_engine())
    }
}

/// Code that fails with `errors` when it is evaluated, which is after rustc has reported its own.
pub fn failing(root: &Root, errors: &Errors) -> Glue {
    let message = format!(
        "gen-jsonschema could not make this schema\n{}",
        diagnostic::render(errors, false)
    );
    let panic = quote!(::core::panic!("{}", #message));
    if root.marked.as_ref().is_some_and(|marked| marked.is_nested) {
        Glue {
            items: quote!(const _: () = #panic;),
            ..Glue::default()
        }
    } else {
        Glue {
            schema: Some(panic),
            ..Glue::default()
        }
    }
}

/// The type as an impl names it.
pub fn type_of(marked: &Marked) -> TokenStream {
    let (ident, lifetimes) = (code(&marked.ident), vec![quote!('_); marked.lifetimes]);
    if lifetimes.is_empty() {
        ident
    } else {
        quote!(#ident<#(#lifetimes),*>)
    }
}
