//! Turns each file into items once. Lexing is the largest cost of an unoptimised run, so a file that is known from the
//! last run is lexed without its function bodies.

use super::items::{Body, split};
use super::outline;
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
            Some(outline) => lex(&with_text(file, outline.to_string())),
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

    pub fn has_outline_of(&self, path: &Path) -> bool {
        self.outlines.borrow().contains_key(path)
    }

    pub fn knows(&self, path: &Path) -> bool {
        self.has_outline_of(path) || self.bodies.borrow().contains_key(path)
    }

    /// All that the generator can see of a file, as Rust. Files with one outline give the same schemas.
    pub fn outline(&self, file: &Rc<File>) -> Option<Rc<str>> {
        if let Some(outline) = self.outlines.borrow().get(&file.path) {
            return Some(Rc::clone(outline));
        }
        Some(outline::of(&*self.split(file).ok()?).into())
    }

    /// The types in `file` whose members or doc comments differ from those in its `earlier` outline. `None` if
    /// anything else differs too.
    pub fn edited_types(&self, file: &Rc<File>, earlier: &str) -> Option<Vec<String>> {
        if *self.outline(file)? == *earlier {
            return Some(Vec::new());
        }
        let earlier = lex(&with_text(file, earlier.to_owned())).ok()?;
        outline::edited_types(&earlier, &*self.split(file).ok()?)
    }
}

fn with_text(file: &File, text: String) -> Rc<File> {
    Rc::new(File {
        path: file.path.clone(),
        shown: file.shown.clone(),
        text,
    })
}

fn lex(file: &Rc<File>) -> Result<Rc<Body>> {
    let mut file = Rc::clone(file);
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
