//! Splits tokens into items without parsing them.
//!
//! Most function bodies are never looked at, and `syn` sees only the items that a marked type reaches.
//! That is most of the generator's speed, and why unrelated code, however new its syntax, cannot
//! block a build.

use super::extent::Extent;
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::files::File;
use crate::tokens::{group, is_ident, is_punct, segments, spliced, unraw};
use proc_macro2::{Delimiter, Group, Ident, LineColumn, Spacing, Span, TokenStream, TokenTree};
use std::rc::Rc;

/// The attributes that can decide whether an item exists, where it is seen, or what it derives.
const DECISIVE: [&str; 9] = [
    "derive",
    "cfg",
    "cfg_attr",
    "path",
    "macro_use",
    "macro_export",
    "proc_macro",
    "proc_macro_attribute",
    "proc_macro_derive",
];

pub struct Item {
    pub kind: ItemKind,
    /// Without `r#`. For a macro call, the last segment of its path; for `use` and `impl`, that word.
    pub name: String,
    pub ident: Ident,
    pub site: Site,
    pub first: Span,
    pub last: Span,
    /// The content of each decisive attribute.
    pub attributes: Vec<TokenStream>,
    /// `None` if private, and otherwise what stands in the parentheses of `pub(…)`.
    pub visibility: Option<Vec<String>>,
    /// All of the item, unless its kind says otherwise.
    pub tokens: Vec<TokenTree>,
}

pub enum ItemKind {
    /// A struct, an enum or a union.
    Data,
    Alias,
    Const,
    /// Its tokens are what follows the keyword.
    Use,
    /// Its tokens are what follows the keywords.
    ExternCrate,
    /// It has no tokens.
    Trait,
    /// A function or a static. It has tokens only if a schema [may depend on its body](may_matter).
    Value,
    /// It has no tokens.
    Module(Option<Body>),
    /// With its constants, the macro calls that may make some, and the functions that may matter. Its tokens are its
    /// header.
    InherentImpl(Vec<Rc<Item>>),
    /// With its braces. Its tokens are its header.
    TraitImpl(Trait, Group),
    /// It has no tokens.
    MacroRules(Group),
    /// Its tokens are the macro's path.
    MacroCall(Group),
}

/// The traits whose hand-written impls are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Trait {
    Deserialize,
    Serialize,
    Default,
}

/// The content of a file, of an inline module, or of a macro's expansion.
#[derive(Default)]
pub struct Body {
    pub attributes: Vec<TokenStream>,
    pub items: Vec<Rc<Item>>,
}

impl Item {
    /// Where the item proper starts, after its attributes.
    pub fn start(&self) -> LineColumn {
        let keyword = self
            .tokens
            .iter()
            .find(|token| matches!(token, TokenTree::Ident(_)));
        keyword.map_or(self.ident.span(), TokenTree::span).start()
    }

    /// An `impl` is parsed with an empty body.
    pub fn parse<T: syn::parse::Parse>(&self) -> Result<T> {
        let mut tokens: TokenStream = self.tokens.iter().cloned().collect();
        if matches!(
            self.kind,
            ItemKind::InherentImpl(_) | ItemKind::TraitImpl(..)
        ) {
            tokens.extend([TokenTree::from(Group::new(
                Delimiter::Brace,
                TokenStream::new(),
            ))]);
        }
        syn::parse2(tokens)
            .map_err(|error| Diagnostic::from_syn(&self.site, &error).because(Cause::Rustc))
    }
}

pub fn split(file: &Rc<File>, tokens: TokenStream) -> Body {
    let (attributes, items) = split_owned(file, tokens);
    Body {
        attributes,
        items: items.into_iter().map(Rc::new).collect(),
    }
}

/// The inner attributes, and the items.
fn split_owned(file: &Rc<File>, stream: TokenStream) -> (Vec<TokenStream>, Vec<Item>) {
    let mut tokens = Vec::new();
    unwrap_items(stream, &mut tokens);
    let (mut attributes, mut items, mut rest) = (Vec::new(), Vec::new(), &tokens[..]);
    while !rest.is_empty() {
        if let [hash, bang, TokenTree::Group(attribute), after @ ..] = rest
            && is_punct(hash, '#')
            && is_punct(bang, '!')
        {
            attributes.extend(decisive(attribute));
            rest = after;
        } else {
            let extent = Extent::of(rest);
            add_item(file, &extent, &mut items);
            rest = &rest[extent.all.len()..];
        }
    }
    (attributes, items)
}

/// Opens the invisible groups that stand where an item starts: a macro's `$item` or `$vis`. Others
/// stay, because the one in `const N: u8 = $sum * 2;` acts as parentheses.
fn unwrap_items(stream: TokenStream, tokens: &mut Vec<TokenTree>) {
    let ends_something = |token: &TokenTree| match token {
        TokenTree::Group(group) => {
            matches!(group.delimiter(), Delimiter::Brace | Delimiter::Bracket)
        }
        token => is_punct(token, ';'),
    };
    for token in stream {
        match group(&token, Delimiter::None) {
            Some(fragment) if tokens.last().is_none_or(ends_something) => {
                unwrap_items(fragment.stream(), tokens)
            }
            _ => tokens.push(token),
        }
    }
}

fn decisive(attribute: &Group) -> Option<TokenStream> {
    match attribute.stream().into_iter().next()? {
        TokenTree::Ident(name) if DECISIVE.iter().any(|decisive| name == decisive) => {
            Some(attribute.stream())
        }
        TokenTree::Group(fragment) => decisive(&fragment),
        _ => None,
    }
}

/// Adds the item, if it is of a kind that matters.
fn add_item(file: &Rc<File>, extent: &Extent, items: &mut Vec<Item>) {
    let attributes = || {
        let groups = extent
            .attributes
            .iter()
            .filter_map(|token| group(token, Delimiter::Bracket));
        groups.filter_map(decisive)
    };
    // The impls in `const _: () = { … };` count as if they stood outside it.
    if let [_, name, .., TokenTree::Group(block), _] = extent.proper
        && extent.keyword == "const"
        && name.to_string().starts_with('_')
        && block.delimiter() == Delimiter::Brace
    {
        let (_, inner) = split_owned(file, block.stream());
        for mut item in inner {
            if matches!(
                item.kind,
                ItemKind::InherentImpl(_) | ItemKind::TraitImpl(..)
            ) {
                item.attributes.extend(attributes());
                items.push(item);
            }
        }
    }
    let Some((kind, ident, tokens)) = classify(file, extent) else {
        return;
    };
    items.push(Item {
        kind,
        name: unraw(&ident),
        site: Site::tokens(file, ident.span()),
        ident,
        first: extent.all[0].span(),
        last: extent.all[extent.all.len() - 1].span(),
        attributes: attributes().collect(),
        visibility: match extent.visibility {
            [] => None,
            [_, TokenTree::Group(scope)] => Some(segments(scope.stream())),
            _ => Some(Vec::new()),
        },
        tokens: tokens.to_vec(),
    });
}

/// The item's kind, its name, and the tokens to keep.
fn classify<'a>(
    file: &Rc<File>,
    extent: &Extent<'a>,
) -> Option<(ItemKind, Ident, &'a [TokenTree])> {
    let tokens = extent.proper;
    let ident = |at: usize| match tokens.get(at)? {
        TokenTree::Ident(ident) => Some(ident.clone()),
        _ => None,
    };
    let braces = tokens.last().and_then(|last| group(last, Delimiter::Brace));
    Some(match &*extent.keyword {
        "struct" | "enum" | "union" if ident(1).is_some() => {
            (ItemKind::Data, ident(1)?, extent.all)
        }
        "type" => (ItemKind::Alias, ident(1)?, extent.all),
        "const" => (
            ItemKind::Const,
            ident(1).filter(|name| name != "_")?,
            extent.all,
        ),
        "use" => (ItemKind::Use, ident(0)?, &tokens[1..]),
        "extern" => (ItemKind::ExternCrate, ident(2)?, &tokens[2..]),
        "trait" if braces.is_some() => (ItemKind::Trait, ident(1)?, &[]),
        "fn" | "static" => (
            ItemKind::Value,
            ident(1).filter(|name| name != "mut").or(ident(2))?,
            if may_matter(tokens) { extent.all } else { &[] },
        ),
        "mod" => {
            let body = braces.map(|braces| split(file, braces.stream()));
            (ItemKind::Module(body), ident(1)?, &[])
        }
        "impl" => {
            let header = &tokens[..tokens.len() - 1];
            (
                classify_impl(file, header.get(1..)?, braces?)?,
                ident(0)?,
                header,
            )
        }
        "macro_rules" if ident(2).is_some() => {
            let TokenTree::Group(rules) = tokens.get(3)? else {
                return None;
            };
            (ItemKind::MacroRules(rules.clone()), ident(2)?, &[])
        }
        _ => {
            let bang = tokens.iter().position(|token| is_punct(token, '!'))?;
            let TokenTree::Group(arguments) = tokens.get(bang + 1)? else {
                return None;
            };
            (
                ItemKind::MacroCall(arguments.clone()),
                ident(bang.checked_sub(1)?)?,
                &tokens[..bang],
            )
        }
    })
}

/// Whether a function takes a deserializer, a serializer or schemars' generator, or is short enough to be just a
/// default value.
///
/// An edit to any other body leaves the file's outline as it was, and so costs no run of the generator.
fn may_matter(function: &[TokenTree]) -> bool {
    const MAX_DEFAULT_TOKENS: usize = 24;
    let [_, _, signature @ .., TokenTree::Group(body)] = function else {
        return false;
    };
    let is_codec = |token: &TokenTree| {
        ["Deserializer", "Serializer", "SchemaGenerator"]
            .iter()
            .any(|name| is_ident(token, name))
    };
    let parameters = signature
        .iter()
        .find_map(|token| group(token, Delimiter::Parenthesis));
    match parameters.map(Group::stream) {
        None => false,
        Some(none) if none.is_empty() => {
            signature.len() > 1 && body.stream().into_iter().nth(MAX_DEFAULT_TOKENS).is_none()
        }
        Some(parameters) => {
            signature.iter().any(is_codec) || parameters.into_iter().any(|token| is_codec(&token))
        }
    }
}

/// `header` is what stands between `impl` and the braces.
fn classify_impl(file: &Rc<File>, header: &[TokenTree], braces: &Group) -> Option<ItemKind> {
    let header = spliced(header.iter().cloned());
    let header = skip_generics(&header);
    let is_in_path = |token: &&TokenTree| match token {
        TokenTree::Ident(word) => word != "for" && word != "where",
        token => is_punct(token, ':'),
    };
    let (path, rest) = header.split_at(header.iter().take_while(is_in_path).count());
    if !skip_generics(rest)
        .first()
        .is_some_and(|next| is_ident(next, "for"))
    {
        let mut constants = split(file, braces.stream()).items;
        constants.retain(|item| match item.kind {
            ItemKind::Value => !item.tokens.is_empty(),
            _ => matches!(item.kind, ItemKind::Const | ItemKind::MacroCall(_)),
        });
        return (!constants.is_empty()).then_some(ItemKind::InherentImpl(constants));
    }
    // Under any other name, `Deserialize` still shows by its lifetime and its method.
    let is_renamed = || {
        rest.get(1).is_some_and(|lifetime| is_punct(lifetime, '\''))
            && !path
                .last()
                .is_some_and(|last| is_ident(last, "DeserializeSeed"))
            && split(file, braces.stream())
                .items
                .iter()
                .any(|item| item.name == "deserialize")
    };
    let implemented = match &*path.last()?.to_string() {
        "Deserialize" => Trait::Deserialize,
        "Serialize" => Trait::Serialize,
        "Default" => Trait::Default,
        _ if is_renamed() => Trait::Deserialize,
        _ => return None,
    };
    Some(ItemKind::TraitImpl(implemented, braces.clone()))
}

fn skip_generics(tokens: &[TokenTree]) -> &[TokenTree] {
    let starts_arrow = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == '-' && punct.spacing() == Spacing::Joint);
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        if is_punct(token, '<') {
            depth += 1;
        } else if depth == 0 {
            return &tokens[at..];
        } else if is_punct(token, '>') && !starts_arrow(&tokens[at - 1]) {
            depth -= 1;
        }
    }
    &[]
}
