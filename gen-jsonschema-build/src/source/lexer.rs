//! Turns each file into items once. Lexing is the largest cost of an unoptimised run, so a file that is known from the
//! last run is lexed without its function bodies.

use super::items::{Body, Item, ItemKind, split};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::files::File;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// How many tokens of one file may be mended, at the cost of lexing it again for each.
const MAX_MENDS: usize = 200;

#[derive(Default)]
pub struct Lexer {
    bodies: RefCell<HashMap<PathBuf, Result<Rc<Body>>>>,
    outlines: RefCell<HashMap<PathBuf, Rc<str>>>,
}

impl Lexer {
    pub fn split(&self, file: &Rc<File>) -> Result<Rc<Body>> {
        let lex = || match self.outlines.borrow().get(&file.path) {
            Some(outline) => lex(&Rc::new(File {
                path: file.path.clone(),
                shown: file.shown.clone(),
                text: outline.to_string(),
            })),
            None => lex(file),
        };
        self.bodies
            .borrow_mut()
            .entry(file.path.clone())
            .or_insert_with(lex)
            .clone()
    }

    /// Has `outline` read in place of the file at `path`. Places in it are of no use in messages.
    pub fn remember(&self, path: &Path, outline: &str) {
        self.outlines
            .borrow_mut()
            .insert(path.to_owned(), outline.into());
    }

    pub fn has_outlines(&self) -> bool {
        !self.outlines.borrow().is_empty()
    }

    pub fn knows(&self, path: &Path) -> bool {
        self.outlines.borrow().contains_key(path) || self.bodies.borrow().contains_key(path)
    }

    /// All that the generator can see of a file, as Rust. Files with one outline give the same schemas.
    pub fn outline(&self, file: &Rc<File>) -> Option<Rc<str>> {
        if let Some(outline) = self.outlines.borrow().get(&file.path) {
            return Some(Rc::clone(outline));
        }
        let (body, mut outline) = (self.split(file).ok()?, String::new());
        write(&body.attributes, &body.items, &mut outline);
        Some(outline.into())
    }
}

fn lex(file: &Rc<File>) -> Result<Rc<Body>> {
    let mut file = Rc::clone(file);
    let with_text = |file: &File, text| {
        Rc::new(File {
            path: file.path.clone(),
            shown: file.shown.clone(),
            text,
        })
    };
    if file
        .text
        .strip_prefix("#!")
        .is_some_and(|rest| !rest.trim_start().starts_with('['))
    {
        let end_of_shebang = file.text.find('\n').unwrap_or(file.text.len());
        file = with_text(&file, file.text[end_of_shebang..].to_owned());
    }
    let mut mends = 0;
    loop {
        let site = match file.text.parse::<TokenStream>() {
            Ok(tokens) => return Ok(Rc::new(split(&file, normalized(tokens, &file.text)))),
            Err(error) => Site::tokens(&file, error.span()),
        };
        match end_of_prefix(&file.text, site.range().start) {
            Some(end) if mends < MAX_MENDS => {
                let (before, after) = file.text.split_at(end);
                file = with_text(&file, format!("{before} {after}"));
                mends += 1;
            }
            _ => {
                return Err(
                    Diagnostic::at(&site, "this file cannot be read as Rust tokens")
                        .because(Cause::Rustc),
                );
            }
        }
    }
}

/// Before edition 2021, `a#b` and `a"b"` are separate tokens, but the lexer knows only the later
/// editions. This is where a space is needed, if such a word starts at `start`.
fn end_of_prefix(text: &str, start: usize) -> Option<usize> {
    let word = text[start..]
        .split(|char: char| !char.is_alphanumeric() && char != '_')
        .next()?;
    let is_prefix = !["", "b", "br", "c", "cr", "r"].contains(&word);
    let next = text[start + word.len()..].chars().next()?;
    (next == '#' && !word.is_empty() || is_prefix && "\"'".contains(next))
        .then_some(start + word.len())
}

/// rustc reads identifiers in Unicode's composed form, so `cafe\u{301}` is a field named `café`.
fn normalized(tokens: TokenStream, text: &str) -> TokenStream {
    fn compose(token: TokenTree) -> TokenTree {
        match token {
            TokenTree::Group(group) => {
                let mut composed = Group::new(
                    group.delimiter(),
                    group.stream().into_iter().map(compose).collect(),
                );
                composed.set_span(group.span());
                composed.into()
            }
            TokenTree::Ident(ident) if !is_nfc(&ident.to_string()) => {
                let name: String = crate::tokens::unraw(&ident).nfc().collect();
                Ident::new(&name, ident.span()).into()
            }
            token => token,
        }
    }
    if text.is_ascii() || text.lines().all(|line| line.is_ascii() || is_nfc(line)) {
        tokens
    } else {
        tokens.into_iter().map(compose).collect()
    }
}

/// Writes the outline of a module's content.
fn write(attributes: &[TokenStream], items: &[Rc<Item>], outline: &mut String) {
    for attribute in attributes {
        *outline += &format!("#![{attribute}]\n");
    }
    for item in items {
        let header = || item.tokens.iter().cloned().collect::<TokenStream>();
        let name = &item.ident;
        match &item.kind {
            ItemKind::Value if item.tokens.is_empty() => {
                *outline += &format!("{}fn {name};", prefix(item))
            }
            ItemKind::Trait => *outline += &format!("{}trait {name} {{}}", prefix(item)),
            ItemKind::TraitImpl(_, body) => {
                let body = &item.site.file.text[body.span().byte_range()];
                *outline += &format!("{}{} {body}", prefix(item), header())
            }
            ItemKind::InherentImpl(constants) => {
                *outline += &format!("{}{} {{", prefix(item), header());
                write(&[], constants, outline);
                outline.push('}');
            }
            ItemKind::Module(Some(body)) => {
                *outline += &format!("{}mod {name} {{", prefix(item));
                write(&body.attributes, &body.items, outline);
                outline.push('}');
            }
            _ => {
                *outline +=
                    &item.site.file.text[item.first.byte_range().start..item.last.byte_range().end]
            }
        }
        outline.push('\n');
    }
}

/// An item's decisive attributes, and its visibility.
fn prefix(item: &Item) -> String {
    let mut prefix: String = item
        .attributes
        .iter()
        .map(|attribute| format!("#[{attribute}] "))
        .collect();
    match item.visibility.as_deref() {
        None => {}
        Some([]) => prefix += "pub ",
        Some(scope) => prefix += &format!("pub({}) ", scope.join(" ")),
    }
    prefix
}
