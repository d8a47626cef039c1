//! Does what rustc does before a derive sees its input: drops what `cfg` rules out, and unfolds `cfg_attr`.

use crate::diagnostic::{Diagnostic, Site};
use crate::source::{Cfg, Def, Program, Truth, is_word};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, DeriveInput, Meta, Token};

/// The attributes that bear on a schema.
const READ: [&str; 7] = [
    "serde",
    "jsonschema",
    "schemars",
    "doc",
    "repr",
    "serde_as",
    "skip_serializing_none",
];

/// Attributes that may stand before the derives, because they leave the serde view of a type alone.
const HARMLESS: [&str; 22] = [
    "allow",
    "cfg",
    "cfg_attr",
    "cfg_eval",
    "clippy",
    "deny",
    "deprecated",
    "derive",
    "diagnostic",
    "expect",
    "forbid",
    "must_use",
    "napi",
    "non_exhaustive",
    "pyclass",
    "rustfmt",
    "typeshare",
    "warn",
    "wasm_bindgen",
    "pin_project",
    "enum_dispatch",
    "ts",
];

pub(super) fn apply(
    program: &Program,
    def: &Def,
    context: Truth,
    input: &mut DeriveInput,
    errors: &mut Vec<Diagnostic>,
) {
    let krate = program.crate_of(def.module);
    let dependency = (!program.is_own(def.module)).then_some(&*krate.package.name);
    let mut this = Configurer {
        cfg: &krate.cfg,
        context,
        dependency,
        near: &def.item.site,
        errors,
    };
    this.refuse_attribute_macros(&input.attrs);
    this.unfold(&mut input.attrs);
    match &mut input.data {
        syn::Data::Struct(data) => this.fields(&mut data.fields),
        syn::Data::Enum(data) => {
            this.retain(&mut data.variants, |variant| &mut variant.attrs);
            data.variants
                .iter_mut()
                .for_each(|variant| this.fields(&mut variant.fields));
        }
        syn::Data::Union(_) => {}
    }
}

struct Configurer<'a> {
    cfg: &'a Cfg,
    context: Truth,
    dependency: Option<&'a str>,
    near: &'a Site,
    errors: &'a mut Vec<Diagnostic>,
}

impl Configurer<'_> {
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
        if list
            .iter_mut()
            .any(|member| attributes(member).iter().any(is_conditional))
        {
            let keep = |mut member| self.is_present(attributes(&mut member)).then_some(member);
            *list = std::mem::take(list).into_iter().filter_map(keep).collect();
        }
    }

    fn is_present(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        let conditions: Vec<&Attribute> = attributes
            .iter()
            .filter(|attribute| is_conditional(attribute))
            .collect();
        let tokens: Vec<TokenStream> = conditions
            .iter()
            .map(|attribute| attribute.meta.to_token_stream())
            .collect();
        let presence = self.cfg.presence(&tokens);
        let Some(first) = conditions.first().map(|first| (*first).clone()) else {
            return true;
        };
        if presence.within(self.context) == Some(false) {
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
        if !attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("cfg_attr"))
        {
            return;
        }
        let is_read = |first: &TokenTree| {
            is_word(first, "serde_with") || READ.iter().any(|name| is_word(first, name))
        };
        for attribute in std::mem::take(attributes) {
            if !attribute.path().is_ident("cfg_attr") {
                attributes.push(attribute);
                continue;
            }
            for inner in self.cfg.expand(
                attribute.meta.to_token_stream().into_iter().collect(),
                &is_read,
            ) {
                match syn::parse2::<Meta>(inner.tokens.into_iter().collect()) {
                    Ok(Meta::List(list)) if list.path.is_ident("doc") => {}
                    // What only schemars would read is not worth an error.
                    Ok(meta)
                        if meta.path().is_ident("schemars")
                            && inner.truth.within(self.context).is_none() => {}
                    Ok(meta) if self.decide(inner.truth, &attribute) => {
                        attributes.push(Attribute {
                            meta,
                            ..attribute.clone()
                        })
                    }
                    Ok(_) => {}
                    Err(error) => self.errors.push(Diagnostic::from_syn(self.near, &error)),
                }
            }
        }
    }

    fn decide(&mut self, truth: Truth, attribute: &Attribute) -> bool {
        truth.within(self.context).unwrap_or_else(|| {
            let site = self.near.at(attribute.span());
            self.errors.push(match self.dependency {
                _ if truth.normally.is_some() && truth.in_tests.is_some() => {
                    Diagnostic::at(&site, "the JSON of this type depends on `cfg(test)`")
                        .note("one run of the build script serves both the test build and the ordinary one")
                        .help("remove the condition, or add `#[serde(skip)]` to the member")
                }
                Some(name) => Diagnostic::at(&site, format!("cannot tell whether this condition holds in `{name}`"))
                    .note("any crate in the build can turn on a dependency's feature, and a build script is not told")
                    .help(format!(
                        "turn the feature on in this package's own entry: `{name} = {{ …, features = [\"…\"] }}`"
                    ))
                    .help("or describe the type under [package.metadata.jsonschema.types]"),
                None => Diagnostic::at(&site, "cannot tell whether this condition holds")
                    .note("it is not a feature or a property of the target, so a build script may set it")
                    .help("use a feature instead"),
            });
            true
        })
    }

    /// An attribute macro above the derives can rewrite the type before serde sees it.
    fn refuse_attribute_macros(&mut self, attributes: &[Attribute]) {
        let is_derive = |attribute: &Attribute| {
            attribute.path().is_ident("derive") || is_conditional_derive(attribute)
        };
        for attribute in attributes
            .iter()
            .take(attributes.iter().position(is_derive).unwrap_or(0))
        {
            let is_known = |word: &syn::PathSegment| {
                READ.iter().chain(&HARMLESS).any(|name| word.ident == name)
            };
            if !attribute.path().segments.iter().any(is_known) {
                let error = Diagnostic::at(
                    &self.near.at(attribute.path().span()),
                    "this macro may change the type before serde sees it",
                );
                let elsewhere = "if it does not, write out what it adds, or describe the type with `#[jsonschema(with = \"…\")]`";
                self.errors.push(
                    error
                        .help("if it leaves the JSON alone, move it below `#[derive(…)]`")
                        .help(elsewhere),
                );
            }
        }
    }
}

fn is_conditional(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr")
}

fn is_conditional_derive(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg_attr")
        && attribute.meta.require_list().is_ok_and(|list| {
            list.tokens
                .clone()
                .into_iter()
                .any(|token| is_word(&token, "derive"))
        })
}
