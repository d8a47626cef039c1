//! Macros are not expanded, yet a type that one declares hides any glob import of the same name. These are the names
//! for which that may be so.

use super::items::{group, is_mark, unraw};
use super::{Item, ModuleId};
use crate::diagnostic::Site;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct MacroCalls {
    rules: HashMap<String, Group>,
    calls: Vec<(ModuleId, String, Group, Site)>,
}

/// What the arms of a `macro_rules!` can declare.
#[derive(Default)]
struct Output {
    names: Vec<String>,
    declares_an_argument: bool,
    /// It passes on items, or calls another macro.
    is_unknown: bool,
}

impl MacroCalls {
    pub fn define(&mut self, name: &str, rules: &Group) {
        self.rules.insert(name.to_owned(), rules.clone());
    }

    pub fn call(&mut self, module: ModuleId, item: &Item, arguments: &Group) {
        if item.name != "interface" {
            self.calls.push((
                module,
                item.name.clone(),
                arguments.clone(),
                item.site.clone(),
            ));
        }
    }

    pub fn suspects(&self) -> Vec<(ModuleId, String, Site)> {
        let mut suspects = Vec::new();
        for (module, name, arguments, site) in &self.calls {
            let mut output = Output::default();
            self.read_rules(name, &mut output, &mut Vec::new());
            let (mut declared, mut mentioned) = (Vec::new(), Vec::new());
            scan(arguments.stream(), &mut declared, &mut mentioned);
            if declared.is_empty() && (output.declares_an_argument || output.is_unknown) {
                mentioned.retain(|name| !super::resolve::is_in_prelude(name));
                mentioned.truncate(if output.declares_an_argument {
                    usize::MAX
                } else {
                    1
                });
                declared = mentioned;
            }
            suspects.extend(
                declared
                    .into_iter()
                    .chain(output.names)
                    .map(|name| (*module, name, site.clone())),
            );
        }
        suspects
    }

    fn read_rules(&self, name: &str, output: &mut Output, open: &mut Vec<String>) {
        if open.iter().any(|open| open == name) {
            return;
        }
        open.push(name.to_owned());
        let Some(rules) = self.rules.get(name) else {
            return output.is_unknown = true;
        };
        let rules: Vec<_> = rules.stream().into_iter().collect();
        for pair in rules.windows(2) {
            if let [arrow, TokenTree::Group(body)] = pair
                && is_mark(arrow, '>')
            {
                self.read_body(body, output, open);
            }
        }
    }

    fn read_body(&self, body: &Group, output: &mut Output, open: &mut Vec<String>) {
        let tokens: Vec<_> = body.stream().into_iter().collect();
        for pair in tokens.windows(2) {
            match pair {
                [keyword, TokenTree::Ident(name)] if declares(keyword) => {
                    output.names.push(unraw(name))
                }
                [keyword, dollar] if declares(keyword) && is_mark(dollar, '$') => {
                    output.declares_an_argument = true
                }
                [TokenTree::Ident(name), bang] if is_mark(bang, '!') => {
                    self.read_rules(&name.to_string(), output, open)
                }
                [dollar, repeated] if is_mark(dollar, '$') => {
                    group(repeated, Delimiter::Parenthesis)
                        .inspect(|repeated| self.read_body(repeated, output, open));
                }
                _ => {}
            }
        }
    }
}

fn declares(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(word) if word == "struct" || word == "enum" || word == "type")
}

fn scan(tokens: TokenStream, declared: &mut Vec<String>, mentioned: &mut Vec<String>) {
    let mut previous = None;
    for token in tokens {
        match &token {
            TokenTree::Ident(name) if previous.as_ref().is_some_and(declares) => {
                declared.push(unraw(name))
            }
            TokenTree::Ident(name) => mentioned
                .extend(Some(unraw(name)).filter(|name| name.starts_with(char::is_uppercase))),
            TokenTree::Group(inner)
                if !previous.as_ref().is_some_and(|hash| is_mark(hash, '#')) =>
            {
                scan(inner.stream(), declared, mentioned);
            }
            _ => {}
        }
        previous = Some(token);
    }
}
