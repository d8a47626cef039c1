//! rustc expands a type's attributes from the top. So a macro above serde's derive can rewrite the
//! type before serde sees it, and one below comes too late to have any effect.

use super::derives::may_be_serdes;
use crate::diagnostic::{Diagnostic, Errors, Site};
use crate::source::{Def, Program, Res};
use crate::tokens::{is_ident, is_punct, segments, separated, spliced};
use proc_macro2::TokenTree;
use quote::ToTokens;

/// Attributes that are no macros, and macros that leave serde's view of a type alone.
const HARMLESS: [&str; 27] = [
    "allow",
    "automatically_derived",
    "cfg",
    "cfg_eval",
    "clippy",
    "deny",
    "deprecated",
    "diagnostic",
    "doc",
    "expect",
    "forbid",
    "jsonschema",
    "must_use",
    "napi",
    "non_exhaustive",
    "pin_project",
    "pyclass",
    "repr",
    "rust_analyzer",
    "rustfmt",
    "schemars",
    "serde",
    "stable",
    "ts",
    "typeshare",
    "warn",
    "wasm_bindgen",
];

/// The macros of serde_with whose effect we know.
const UNDERSTOOD: [&str; 2] = ["serde_as", "skip_serializing_none"];

struct Applied {
    path: Vec<String>,
    site: Site,
    is_derive: bool,
    is_serdes_derive: bool,
}

pub(super) fn check(program: &mut Program, def: &Def, input: &syn::DeriveInput) -> Errors {
    let is_plain = |attribute: &syn::Attribute| {
        let name = attribute.path().get_ident();
        name.is_some_and(|name| name == "doc" || name == "derive" || name == "serde")
    };
    if input.attrs.iter().all(is_plain) {
        return Vec::new();
    }
    let applied = applied(program, def, &input.attrs);
    let last_of_serdes = applied
        .iter()
        .rposition(|attribute| attribute.is_serdes_derive);
    let mut errors = Vec::new();
    for (
        index,
        Applied {
            path,
            site,
            is_derive,
            ..
        },
    ) in applied.iter().enumerate()
    {
        let (above, name) = (&applied[..index], path.last().map_or("", String::as_str));
        if UNDERSTOOD.contains(&name) {
            if above.iter().any(|attribute| attribute.is_serdes_derive) {
                let error =
                    Diagnostic::at(site, format!("serde never sees what `{name}` does here"));
                errors.push(error.help("move it above `#[derive(…)]`"));
            }
            continue;
        }
        let is_harmless = *is_derive
            || last_of_serdes.is_none_or(|last| last < index)
            || HARMLESS.contains(&name)
            || name == "enum_dispatch" && !has_unit_variant(input)
            || above.iter().any(|attribute| attribute.is_derive) && is_helper(program, def, path);
        if !is_harmless {
            let error = Diagnostic::at(site, "this macro may change the type before serde sees it")
                .help("if it leaves the JSON alone, move it below `#[derive(…)]`")
                .help(
                    "if it does not, write out what it adds, or use `#[jsonschema(with = \"…\")]`",
                );
            errors.push(error);
        }
    }
    errors
}

/// The attributes that may apply and may be macros, with `cfg_attr` unfolded.
fn applied(program: &mut Program, def: &Def, attributes: &[syn::Attribute]) -> Vec<Applied> {
    let may_be_macro = |first: &TokenTree| !HARMLESS.iter().any(|name| is_ident(first, name));
    let mut applied = Vec::new();
    for attribute in attributes {
        let tokens = spliced(attribute.meta.to_token_stream());
        for inner in program
            .crate_of(def.module)
            .cfg
            .expand(tokens, &may_be_macro)
        {
            let is_in_path =
                |token: &&TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
            let path = segments(inner.tokens.iter().take_while(is_in_path).cloned());
            let is_derive = path.last().is_some_and(|name| name == "derive");
            let is_serdes_derive = match inner.tokens.last() {
                Some(TokenTree::Group(paths)) if is_derive => {
                    let mut names = separated(paths.stream())
                        .into_iter()
                        .filter_map(|path| segments(path).pop());
                    names.any(|name| may_be_serdes(program, &name))
                }
                _ => false,
            };
            if is_derive && !is_serdes_derive
                || program.holds(inner.truth, def.module) != Some(false)
            {
                let site = def.item.site.at(inner.tokens[0].span());
                applied.push(Applied {
                    path,
                    site,
                    is_derive,
                    is_serdes_derive,
                });
            }
        }
    }
    applied
}

/// A bare name that nothing declares must belong to a derive above it, as `#[command]` does to clap's.
fn is_helper(program: &mut Program, def: &Def, path: &[String]) -> bool {
    path.len() == 1
        && matches!(
            program.resolve_attribute(def.module, path),
            Res::Undeclared(_)
        )
}

/// `enum_dispatch` turns the variant `Circle` into `Circle(Circle)`.
fn has_unit_variant(input: &syn::DeriveInput) -> bool {
    let syn::Data::Enum(data) = &input.data else {
        return false;
    };
    data.variants
        .iter()
        .any(|variant| matches!(variant.fields, syn::Fields::Unit))
}
