//! Splits a file's tokens into items without parsing them.
//!
//! Function bodies are never looked at, and `syn` sees only the items that a marked type reaches. That is most of the
//! generator's speed, and why unrelated code, however new its syntax, cannot block a build.

use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::files::File;
use proc_macro2::{Delimiter, Group, Ident, LineColumn, Spacing, Span, TokenStream, TokenTree};
use std::rc::Rc;

pub struct Item {
    pub kind: ItemKind,
    /// Without `r#`. For an `impl`, the last segment of its type; for a macro call, of its path.
    pub name: String,
    pub ident: Ident,
    pub site: Site,
    /// The first and the last token.
    pub ends: (Span, Span),
    /// The content of each attribute that can decide whether the item exists, or what it derives.
    pub attributes: Vec<TokenStream>,
    /// `None` if private, and otherwise what stands in the parentheses of `pub(…)`.
    pub visibility: Option<Vec<String>>,
    /// All of the item, unless its kind says otherwise.
    pub tokens: Vec<TokenTree>,
}

impl Item {
    /// Where the item proper starts, after its attributes.
    pub fn start(&self) -> LineColumn {
        let word = self
            .tokens
            .iter()
            .find(|token| matches!(token, TokenTree::Ident(_)));
        word.map_or(self.ident.span(), TokenTree::span).start()
    }

    pub fn parse<T: syn::parse::Parse>(&self) -> Result<T> {
        let parsed = syn::parse2(self.tokens.iter().cloned().collect());
        parsed.map_err(|error| Diagnostic::from_syn(&self.site, &error).because(Cause::Syntax))
    }
}

pub enum ItemKind {
    /// A struct, an enum or a union.
    Data,
    Alias,
    Const,
    Use,
    ExternCrate,
    /// The next two have no tokens.
    Trait,
    Function,
    Module(Option<Body>),
    /// The tokens of the next two are the type. This one has its constants.
    InherentImpl(Vec<Rc<Item>>),
    DeserializeImpl,
    MacroRules(Group),
    /// The tokens are the macro's path.
    MacroCall(Group),
}

/// The content of a file, or of an inline module.
#[derive(Default)]
pub struct Body {
    pub attributes: Vec<TokenStream>,
    pub items: Vec<Rc<Item>>,
}

pub fn split(file: &Rc<File>, tokens: TokenStream) -> Body {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut body, mut rest) = (Body::default(), &tokens[..]);
    while !rest.is_empty() {
        if let [hash, bang, TokenTree::Group(attribute), after @ ..] = rest
            && is_mark(hash, '#')
            && is_mark(bang, '!')
        {
            body.attributes.extend(decisive(attribute));
            rest = after;
            continue;
        }
        let (length, item) = next_item(file, rest);
        body.items.extend(item.map(Rc::new));
        rest = &rest[length..];
    }
    body
}

fn decisive(attribute: &Group) -> Option<TokenStream> {
    let TokenTree::Ident(name) = attribute.stream().into_iter().next()? else {
        return None;
    };
    (name == "derive" || name == "cfg" || name == "cfg_attr" || name == "path")
        .then(|| attribute.stream())
}

/// The number of tokens in the first item, and the item if it is of a kind that matters.
fn next_item(file: &Rc<File>, tokens: &[TokenTree]) -> (usize, Option<Item>) {
    let (mut rest, mut attributes, mut visibility) = (tokens, Vec::new(), None);
    while let [hash, TokenTree::Group(attribute), after @ ..] = rest
        && is_mark(hash, '#')
    {
        attributes.extend(decisive(attribute));
        rest = after;
    }
    if rest.first().is_some_and(|first| is_word(first, "pub")) {
        let scope = rest
            .get(1)
            .and_then(|token| group(token, Delimiter::Parenthesis));
        visibility = Some(scope.map(|scope| words(scope.stream())).unwrap_or_default());
        rest = &rest[1 + usize::from(scope.is_some())..];
    }
    while let [first, second, ..] = rest
        && is_qualifier(first, second)
    {
        rest = &rest[1..];
    }
    let keyword = if let Some(TokenTree::Ident(word)) = rest.first() {
        word.to_string()
    } else {
        String::new()
    };
    let end = end_of_item(
        rest,
        matches!(&*keyword, "use" | "const" | "static" | "type"),
    );
    let length = tokens.len() - rest.len() + end;
    let item = classify(file, &keyword, &rest[..end]).map(|(kind, name, own_tokens)| Item {
        kind,
        name: unraw(&name),
        site: Site::tokens(file, name.span()),
        ident: name,
        ends: (tokens[0].span(), tokens[length - 1].span()),
        attributes,
        visibility,
        tokens: own_tokens.unwrap_or(&tokens[..length]).to_vec(),
    });
    (length, item)
}

fn is_qualifier(token: &TokenTree, next: &TokenTree) -> bool {
    match token {
        TokenTree::Literal(_) => true,
        TokenTree::Ident(_) if matches!(next, TokenTree::Punct(_)) => false,
        TokenTree::Ident(word) if word == "const" => {
            ["fn", "unsafe", "async", "extern", "trait", "impl"]
                .iter()
                .any(|word| is_word(next, word))
        }
        TokenTree::Ident(word) if word == "extern" => !is_word(next, "crate"),
        TokenTree::Ident(word) => {
            word == "unsafe" || word == "async" || word == "default" || word == "auto"
        }
        _ => false,
    }
}

/// An item ends at `;` or, unless it needs one, at braces that are not a const argument. A half-typed one ends where
/// another begins, so that it hides no type.
fn end_of_item(tokens: &[TokenTree], needs_semicolon: bool) -> usize {
    let is_at = |at: usize, marks: &str| {
        tokens
            .get(at)
            .is_some_and(|token| marks.chars().any(|mark| is_mark(token, mark)))
    };
    let end = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Punct(mark) if mark.as_char() == ';' => Some(at + 1),
        TokenTree::Punct(mark) if mark.as_char() == '#' && at > 0 && !is_at(at - 1, "<,") => {
            Some(at)
        }
        TokenTree::Group(braces) if braces.delimiter() == Delimiter::Brace => {
            (!needs_semicolon && !is_at(at + 1, ">,")).then_some(at + 1)
        }
        // `use<…>` is a bound.
        TokenTree::Ident(word) if at > 0 && !is_at(at + 1, "<") => matches!(
            &*word.to_string(),
            "pub" | "struct" | "enum" | "mod" | "type" | "trait" | "use"
        )
        .then_some(at),
        _ => None,
    };
    tokens
        .iter()
        .enumerate()
        .find_map(end)
        .unwrap_or(tokens.len())
}

type Classified<'a> = (ItemKind, Ident, Option<&'a [TokenTree]>);

fn classify<'a>(file: &Rc<File>, keyword: &str, tokens: &'a [TokenTree]) -> Option<Classified<'a>> {
    let ident = |at: usize| {
        if let TokenTree::Ident(ident) = tokens.get(at)? {
            Some(ident.clone())
        } else {
            None
        }
    };
    let braces = tokens.last().and_then(|last| group(last, Delimiter::Brace));
    Some(match keyword {
        "struct" | "enum" | "union" if ident(1).is_some() => (ItemKind::Data, ident(1)?, None),
        "type" => (ItemKind::Alias, ident(1)?, None),
        "const" => (ItemKind::Const, ident(1).filter(|name| name != "_")?, None),
        "use" => (ItemKind::Use, ident(0)?, Some(&tokens[1..])),
        "extern" => (ItemKind::ExternCrate, ident(2)?, Some(&tokens[2..])),
        "trait" => (
            ItemKind::Trait,
            ident(1).filter(|_| braces.is_some())?,
            Some(&[]),
        ),
        "fn" => (ItemKind::Function, ident(1)?, Some(&[])),
        "mod" => (
            ItemKind::Module(braces.map(|braces| split(file, braces.stream()))),
            ident(1)?,
            Some(&[]),
        ),
        "impl" => return classify_impl(file, &tokens[1..tokens.len().max(2) - 1], braces?),
        "macro_rules" if ident(2).is_some() => {
            let TokenTree::Group(rules) = tokens.get(3)? else {
                return None;
            };
            (ItemKind::MacroRules(rules.clone()), ident(2)?, Some(&[]))
        }
        _ => {
            let bang = tokens
                .iter()
                .position(|token| is_mark(token, '!'))
                .filter(|_| keyword != "static")?;
            let TokenTree::Group(arguments) = tokens.get(bang + 1)? else {
                return None;
            };
            (
                ItemKind::MacroCall(arguments.clone()),
                ident(bang.checked_sub(1)?)?,
                Some(&tokens[..bang]),
            )
        }
    })
}

fn classify_impl<'a>(
    file: &Rc<File>,
    header: &'a [TokenTree],
    braces: &Group,
) -> Option<Classified<'a>> {
    let header = skip_generics(header);
    let (path, rest) = header.split_at(path_length(header));
    let (kind, path) = match skip_generics(rest) {
        [word, rest @ ..] if is_word(word, "for") => {
            path.last().filter(|last| is_word(last, "Deserialize"))?;
            (ItemKind::DeserializeImpl, &rest[..path_length(rest)])
        }
        _ => {
            let mut constants = split(file, braces.stream()).items;
            constants.retain(|item| matches!(item.kind, ItemKind::Const | ItemKind::MacroCall(_)));
            (
                ItemKind::InherentImpl(Some(constants).filter(|constants| !constants.is_empty())?),
                path,
            )
        }
    };
    let TokenTree::Ident(name) = path.last()? else {
        return None;
    };
    Some((kind, name.clone(), Some(path)))
}

fn path_length(tokens: &[TokenTree]) -> usize {
    let continues = |token: &&TokenTree| match token {
        TokenTree::Ident(word) => word != "for" && word != "where",
        token => is_mark(token, ':'),
    };
    tokens.iter().take_while(continues).count()
}

fn skip_generics(tokens: &[TokenTree]) -> &[TokenTree] {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        let is_arrow = at > 0
            && matches!(&tokens[at - 1], TokenTree::Punct(mark) if mark.as_char() == '-' && mark.spacing() == Spacing::Joint);
        if is_mark(token, '<') {
            depth += 1;
        } else if depth == 0 {
            return &tokens[at..];
        } else if is_mark(token, '>') && !is_arrow {
            depth -= 1;
        }
    }
    &[]
}

pub fn is_mark(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted)
}

pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}

pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    if let TokenTree::Group(group) = token {
        Some(group).filter(|group| group.delimiter() == delimiter)
    } else {
        None
    }
}

pub fn unraw(ident: &Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map(String::from).unwrap_or(text)
}

/// The segments of a path. A leading `::` is an empty segment.
pub fn words(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<String> {
    let mut words = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Ident(word) => words.push(unraw(&word)),
            _ if words.is_empty() => words.push(String::new()),
            _ => {}
        }
    }
    words
}

/// The pieces between commas.
pub fn separated(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens
        .split(|token| is_mark(token, ','))
        .filter(|piece| !piece.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}
