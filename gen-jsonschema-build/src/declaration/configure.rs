//! Does what rustc does before a derive sees its input: drops what `cfg` rules out, and unfolds
//! `cfg_attr`.

use crate::diagnostic::{Diagnostic, Errors};
use crate::source::{Def, Program, Truth};
use crate::tokens::{is_ident, spliced};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, DeriveInput, Meta, Token};

/// The first words of the attributes that bear on a schema.
const READ: [&str; 9] = [
    "serde",
    "jsonschema",
    "schemars",
    "doc",
    "repr",
    "serde_as",
    "serde_with",
    "serialize_always",
    "skip_serializing_none",
];

/// Returns whether there was any condition to apply.
pub(super) fn apply(
    program: &mut Program,
    def: &Def,
    input: &mut DeriveInput,
    errors: &mut Errors,
) -> bool {
    let mut this = Configurer {
        program,
        def,
        errors,
        has_met_condition: false,
    };
    this.unfold(&mut input.attrs);
    match &mut input.data {
        syn::Data::Struct(data) => this.fields(&mut data.fields),
        syn::Data::Enum(data) => {
            this.retain(&mut data.variants, |variant| &mut variant.attrs);
            for variant in &mut data.variants {
                this.fields(&mut variant.fields);
            }
        }
        syn::Data::Union(_) => {}
    }
    this.has_met_condition
}

struct Configurer<'a, 'p> {
    program: &'a mut Program<'p>,
    def: &'a Def,
    errors: &'a mut Errors,
    has_met_condition: bool,
}

impl Configurer<'_, '_> {
    fn fields(&mut self, fields: &mut syn::Fields) {
        match fields {
            syn::Fields::Named(fields) => self.retain(&mut fields.named, |field| &mut field.attrs),
            syn::Fields::Unnamed(fields) => {
                self.retain(&mut fields.unnamed, |field| &mut field.attrs)
            }
            syn::Fields::Unit => {}
        }
    }

    fn retain<T>(
        &mut self,
        list: &mut Punctuated<T, Token![,]>,
        attributes: fn(&mut T) -> &mut Vec<Attribute>,
    ) {
        if !list
            .iter_mut()
            .any(|member| attributes(member).iter().any(is_conditional))
        {
            return;
        }
        self.has_met_condition = true;
        for mut member in std::mem::take(list) {
            if self.is_present(attributes(&mut member)) {
                list.push(member);
            }
        }
    }

    fn is_present(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        let conditions = || {
            attributes
                .iter()
                .filter(|attribute| is_conditional(attribute))
        };
        let Some(first) = conditions().next().cloned() else {
            return true;
        };
        let tokens: Vec<TokenStream> = conditions()
            .map(|attribute| attribute.meta.to_token_stream())
            .collect();
        let presence = self.program.crate_of(self.def.module).cfg.presence(&tokens);
        if self.program.holds(presence, self.def.module) == Some(false) {
            return false;
        }
        self.unfold(attributes);
        // Whether a member that serde skips is there makes no difference.
        let is_skip = |attribute: &Attribute| {
            attribute.path().is_ident("serde")
                && attribute
                    .parse_args::<syn::Ident>()
                    .is_ok_and(|word| word == "skip")
        };
        attributes.iter().any(is_skip) || self.decide(presence, &first)
    }

    fn unfold(&mut self, attributes: &mut Vec<Attribute>) {
        let is_cfg_attr = |attribute: &Attribute| attribute.path().is_ident("cfg_attr");
        if !attributes.iter().any(is_cfg_attr) {
            return;
        }
        self.has_met_condition = true;
        let is_read = |first: &TokenTree| READ.iter().any(|name| is_ident(first, name));
        for attribute in std::mem::take(attributes) {
            if !is_cfg_attr(&attribute) {
                attributes.push(attribute);
                continue;
            }
            let tokens = spliced(attribute.meta.to_token_stream());
            for inner in self
                .program
                .crate_of(self.def.module)
                .cfg
                .expand(tokens, &is_read)
            {
                match syn::parse2::<Meta>(inner.tokens.into_iter().collect()) {
                    Ok(Meta::List(list)) if list.path.is_ident("doc") => {}
                    // What only schemars would read is not worth an error.
                    Ok(meta)
                        if meta.path().is_ident("schemars") && inner.truth.normally.is_none() => {}
                    Ok(meta) if self.decide(inner.truth, &attribute) => {
                        attributes.push(Attribute {
                            meta,
                            ..attribute.clone()
                        });
                    }
                    Ok(_) => {}
                    Err(error) => self
                        .errors
                        .push(Diagnostic::from_syn(&self.def.item.site, &error)),
                }
            }
        }
    }

    /// Records an error if it cannot be known.
    fn decide(&mut self, truth: Truth, attribute: &Attribute) -> bool {
        if let Some(holds) = self.program.holds(truth, self.def.module) {
            return holds;
        }
        let site = self.def.item.site.at(attribute.span());
        let name = &self.program.crate_of(self.def.module).package.name;
        self.errors.push(if self.program.is_own(self.def.module) {
            Diagnostic::at(&site, "cannot tell whether this condition holds")
                .note("a build script or a profile may set it, and a build script is not told of that")
                .help("use a feature that Cargo.toml declares instead")
        } else {
            Diagnostic::at(&site, format!("cannot tell whether this condition holds in `{name}`"))
                .note("another package of the workspace, or a build script, may set it")
                .help(format!("if it is a feature, turn it on in this package's own entry: `{name} = {{ …, features = [\"…\"] }}`"))
        });
        true
    }
}

fn is_conditional(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr")
}
