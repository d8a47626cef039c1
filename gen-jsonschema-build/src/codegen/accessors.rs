//! A function for each entry of the `roots` setting.

use super::glue::Glue;
use crate::diagnostic::{Result, Site};
use crate::model::{Root, name_clash};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Accessors {
    by_name: BTreeMap<String, (Site, TokenStream)>,
}

impl Accessors {
    pub fn add(&mut self, root: &Root, glue: &Glue, runtime: &TokenStream) -> Result<()> {
        let (name, schema, items) = (snake_case(&root.name), &glue.schema, &glue.items);
        let ident =
            syn::parse_str::<Ident>(&name).or_else(|_| syn::parse_str(&format!("r#{name}")));
        let ident = ident.unwrap_or_else(|_| Ident::new(&format!("_{name}"), Span::call_site()));
        let doc = format!(" The schema of `{}`.", root.name);
        let function = quote! {
            #items
            #[doc = #doc]
            pub fn #ident() -> &'static #runtime::Schema {
                static SCHEMA: #runtime::Schema = #schema;
                &SCHEMA
            }
        };
        let message = format!("two `roots` would have the function `{name}`");
        match self.by_name.insert(name, (root.site.clone(), function)) {
            Some((first, _)) => Err(name_clash(&root.site, &first, message)),
            None => Ok(()),
        }
    }

    pub fn into_functions(self) -> TokenStream {
        self.by_name
            .into_values()
            .map(|(_, function)| function)
            .collect()
    }
}

fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name
        .chars()
        .map(|char| {
            if char.is_alphabetic() || char.is_ascii_digit() {
                char
            } else {
                '_'
            }
        })
        .collect();
    let mut snake = String::new();
    for (at, char) in chars.iter().enumerate() {
        let follows_word = at > 0
            && chars[at - 1] != '_'
            && (!chars[at - 1].is_uppercase()
                || chars.get(at + 1).is_some_and(|next| next.is_lowercase()));
        if char.is_uppercase() && follows_word {
            snake.push('_');
        }
        snake.extend(char.to_lowercase());
    }
    snake
}
