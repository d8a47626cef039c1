//! Turns each file into items once. Lexing is the largest cost of an unoptimised run, so a file that is known from the
//! last run is lexed without its function bodies.

use super::items::{Body, Item, ItemKind, split};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::File;
use proc_macro2::TokenStream;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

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
        write(&body.attributes, &body.items, &file.text, &mut outline);
        Some(outline.into())
    }
}

fn lex(file: &Rc<File>) -> Result<Rc<Body>> {
    let text = &file.text;
    let tokens = match text
        .strip_prefix("#!")
        .filter(|rest| !rest.trim_start().starts_with('['))
    {
        Some(_) => {
            let (shebang, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
            format!("{}{rest}", " ".repeat(shebang.len())).parse::<TokenStream>()
        }
        None => text.parse(),
    };
    match tokens {
        Ok(tokens) => Ok(Rc::new(split(file, tokens))),
        Err(error) => Err(Diagnostic::at(
            &Site::tokens(file, error.span()),
            "this file cannot be read as Rust tokens",
        )),
    }
}

fn write(attributes: &[TokenStream], items: &[Rc<Item>], source: &str, outline: &mut String) {
    attributes
        .iter()
        .for_each(|attribute| *outline += &format!("#![{attribute}]\n"));
    for item in items {
        let (attributes, inside) = match &item.kind {
            ItemKind::Function => {
                let visibility = match item.visibility.as_deref() {
                    None => String::new(),
                    Some(scope) => format!("pub({})", scope.join(" ")),
                };
                *outline += &format!("{visibility} fn {};\n", item.ident);
                continue;
            }
            ItemKind::Module(Some(body)) => (&body.attributes[..], Some(&body.items[..])),
            ItemKind::InherentImpl(constants) => (&[][..], Some(&constants[..])),
            ItemKind::Trait | ItemKind::DeserializeImpl => (&[][..], Some(&[][..])),
            _ => (&[][..], None),
        };
        let (first, last) = (item.ends.0.byte_range(), item.ends.1.byte_range());
        *outline += &source[first.start..if inside.is_some() {
            last.start
        } else {
            last.end
        }];
        if let Some(items) = inside {
            outline.push('{');
            write(attributes, items, source, outline);
            outline.push('}');
        }
        outline.push('\n');
    }
}
