//! A file without what no schema can depend on, and how two such outlines differ.

use super::items::{Body, Item, ItemKind};
use crate::tokens::{group, is_ident, is_punct};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::rc::Rc;

pub fn of(body: &Body) -> String {
    let mut outline = String::new();
    write(&body.attributes, &body.items, &mut outline, &mut |item| {
        source(item).to_owned()
    });
    outline
}

/// The names of the types whose members or doc comments differ. `None` if anything else does.
pub fn edited_types(earlier: &Body, now: &Body) -> Option<Vec<String>> {
    let without_members = |body: &Body| {
        let (mut outline, mut types) = (String::new(), Vec::new());
        write(&body.attributes, &body.items, &mut outline, &mut |item| {
            types.push(Rc::clone(item));
            format!("struct {};", item.ident)
        });
        (outline, types)
    };
    let ((earlier, earlier_types), (now, types)) = (without_members(earlier), without_members(now));
    if earlier != now {
        return None;
    }
    let mut edited = Vec::new();
    for (earlier, now) in earlier_types.iter().zip(&types) {
        if source(earlier) != source(now) {
            if header(earlier) != header(now) {
                return None;
            }
            edited.push(now.name.clone());
        }
    }
    Some(edited)
}

/// A struct or an enum without its doc comments and what stands in its braces.
fn header(item: &Item) -> String {
    let is_doc = |token: &TokenTree| {
        let name = group(token, Delimiter::Bracket)
            .and_then(|attribute| attribute.stream().into_iter().next());
        name.is_some_and(|name| is_ident(&name, "doc"))
    };
    let tokens = match &item.tokens[..] {
        [header @ .., last] if group(last, Delimiter::Brace).is_some() => header,
        all => all,
    };
    let kept = tokens
        .iter()
        .filter(|token| !is_punct(token, '#') && !is_doc(token));
    kept.cloned().collect::<TokenStream>().to_string()
}

fn source(item: &Item) -> &str {
    &item.site.file.text[item.first.byte_range().start..item.last.byte_range().end]
}

/// Writes the outline of a module's content. `types` gives the text for each struct and enum.
fn write(
    attributes: &[TokenStream],
    items: &[Rc<Item>],
    outline: &mut String,
    types: &mut dyn FnMut(&Rc<Item>) -> String,
) {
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
                write(&[], constants, outline, types);
                outline.push('}');
            }
            ItemKind::Module(Some(body)) => {
                *outline += &format!("{}mod {name} {{", prefix(item));
                write(&body.attributes, &body.items, outline, types);
                outline.push('}');
            }
            ItemKind::Data => *outline += &types(item),
            _ => *outline += source(item),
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
