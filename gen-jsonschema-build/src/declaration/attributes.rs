//! `#[jsonschema(…)]` and doc comments.

use super::docs;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::files::Files;
use crate::handwritten;
use crate::tokens::{is_punct, segments_of, separated, spliced};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::Value;
use syn::meta::ParseNestedMeta;

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Lit, LitStr, Meta, Token};

const ANYWHERE: [&str; 4] = ["description", "with", "raw", "example"];
const ON_TYPES: [&str; 10] = [
    "ignore_unknown",
    "unroll",
    "name",
    "as_ref",
    "nested",
    "output",
    "enum_consts",
    "tools",
    "title",
    "schema_fn",
];
const ON_FIELDS: [&str; 6] = [
    "default",
    "ref",
    "title",
    "schema_fn",
    "schema_method",
    "schema_method_with_field",
];
/// Also on fields, each with its JSON Schema keyword.
pub(super) const CONSTRAINTS: [(&str, &str); 12] = [
    ("minimum", "minimum"),
    ("maximum", "maximum"),
    ("exclusive_minimum", "exclusiveMinimum"),
    ("exclusive_maximum", "exclusiveMaximum"),
    ("multiple_of", "multipleOf"),
    ("min_length", "minLength"),
    ("max_length", "maxLength"),
    ("pattern", "pattern"),
    ("format", "format"),
    ("min_items", "minItems"),
    ("max_items", "maxItems"),
    ("unique_items", "uniqueItems"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Type,
    Variant,
    Field,
}

/// The signature of a function that makes a part of a schema at run time.
#[derive(Clone, Copy, PartialEq)]
pub enum SchemaFnKind {
    /// `fn() -> Schema`
    OfType,
    /// `fn(&Field) -> Schema`
    OfField,
    /// `fn(&self) -> Schema`
    Method,
    /// `fn(&self, &Field) -> Schema`
    MethodWithField,
}

#[derive(Default)]
pub struct Attributes {
    pub description: Option<String>,
    pub title: Option<String>,
    pub examples: Vec<Value>,
    pub name: Option<LitStr>,
    pub as_ref: bool,
    pub nested: bool,
    pub output: bool,
    pub enum_consts: bool,
    pub tools: bool,
    pub with: Option<syn::Type>,
    pub raw: Option<Value>,
    pub reference: Option<LitStr>,
    pub schema_fn: Option<(SchemaFnKind, syn::Path)>,
    pub constraints: Vec<Constraint>,
    pub ignore_unknown: bool,
    pub unroll: Option<u32>,
    pub default: Option<Value>,
    /// The type of `#[schemars(with)]`, which is used where source does not tell the JSON.
    pub fallback: Option<syn::Type>,
    /// The function of `#[schemars(schema_with)]` on a field, and where it is named.
    pub schema_with: Option<(syn::Path, Site)>,
    /// From `#[schemars(skip)]`.
    pub is_hidden: bool,
    /// An `Option` must be given all the same.
    pub is_required: bool,
    /// Keywords that constrain nothing.
    pub annotations: Vec<(&'static str, Value)>,
}

pub struct Constraint {
    /// A JSON Schema keyword; or `min` or `max`, schemars' lengths, which suit strings and arrays alike.
    pub keyword: &'static str,
    pub value: Expr,
    pub site: Site,
    /// How many lists lie between the field and the values that it is for.
    pub depth: usize,
    /// It was written for another crate, which may mean more by it than a schema can. So it never fails the build.
    pub is_foreign: bool,
}

impl Attributes {
    /// Whether the schema is given outright, so that the Rust type need not be understood.
    pub fn replace_schema(&self) -> bool {
        self.replacements() > 0
    }

    fn replacements(&self) -> usize {
        let given = [
            self.with.is_some(),
            self.raw.is_some(),
            self.reference.is_some(),
            self.schema_fn.is_some(),
            self.enum_consts,
        ];
        given.into_iter().filter(|is_given| *is_given).count()
    }
}

pub struct Reader<'a> {
    pub files: &'a Files,
    pub near: &'a Site,
    pub derives_schemars: bool,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a Files, near: &'a Site, derives_schemars: bool) -> Self {
        Reader {
            files,
            near,
            derives_schemars,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn read(&mut self, attributes: &[Attribute], place: Place) -> Attributes {
        let (mut read, mut fragments, mut seen) = (Attributes::default(), Vec::new(), Vec::new());
        for attribute in attributes {
            let Some(name) = attribute.path().get_ident() else {
                continue;
            };
            let outcome = match &attribute.meta {
                Meta::NameValue(doc) if name == "doc" => {
                    fragments.push(&doc.value);
                    continue;
                }
                _ if name == "jsonschema" => attribute
                    .parse_nested_meta(|meta| self.own_key(&meta, place, &mut read, &mut seen)),
                Meta::List(list) if name == "schemars" || name == "validate" || name == "garde" => {
                    self.foreign_keys(name, list.tokens.clone(), place, &mut read)
                }
                _ if name == "deprecated" => {
                    read.annotations.push(("deprecated", true.into()));
                    continue;
                }
                _ => continue,
            };
            self.errors.extend(
                outcome
                    .err()
                    .map(|error| Diagnostic::from_syn(self.near, &error)),
            );
            if read.replacements() > 1 {
                let message = "only one of `with`, `raw`, `ref`, `enum_consts` and the `schema_…` keys can give the schema";
                self.errors
                    .push(Diagnostic::at(&self.near.at(attribute.span()), message));
            }
        }
        if read.description.is_none() && !fragments.is_empty() {
            match fragments
                .into_iter()
                .map(|fragment| self.doc_text(fragment))
                .collect::<Result<Vec<_>>>()
            {
                Ok(fragments) => read.description = docs::description(&fragments),
                Err(error) => self.errors.push(error),
            }
        }
        read
    }

    /// The text of a doc comment, which a macro may have put together.
    pub(super) fn doc_text(&self, value: &Expr) -> Result<String> {
        let site = || self.near.at(value.span());
        let unknown = || {
            Diagnostic::at(&site(), "cannot tell the text of this doc comment")
                .help("add `#[jsonschema(description = \"…\")]`")
        };
        let call = match value {
            Expr::Group(inner) => return self.doc_text(&inner.expr),
            Expr::Lit(literal) => {
                return match &literal.lit {
                    Lit::Str(text) => Ok(text.value()),
                    Lit::Int(int) => Ok(int.base10_digits().to_owned()),
                    _ => Err(unknown()),
                };
            }
            Expr::Macro(call) => &call.mac,
            _ => return Err(unknown()),
        };
        let name = segments_of(&call.path).pop().unwrap_or_default();
        if name == "stringify" {
            return Ok(TokenStream::from_iter(spliced(call.tokens.clone())).to_string());
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let arguments = arguments.map_err(|_| unknown())?;
        match (&*name, arguments.first()) {
            ("concat", _) => arguments.iter().map(|part| self.doc_text(part)).collect(),
            ("include_str", Some(path)) => {
                let path = self.doc_text(path)?;
                match self
                    .files
                    .read(&self.near.file.path.with_file_name("").join(&path))
                {
                    Ok(file) => Ok(file.text.clone()),
                    Err(error) => Err(Diagnostic::at(
                        &site(),
                        format!("cannot read `{path}`: {error}"),
                    )),
                }
            }
            _ => Err(unknown()),
        }
    }

    fn own_key(
        &mut self,
        meta: &ParseNestedMeta,
        place: Place,
        read: &mut Attributes,
        seen: &mut Vec<String>,
    ) -> syn::Result<()> {
        let key = segments_of(&meta.path).join("::");
        let site = self.near.at(meta.path.span());
        let keys_of = |place| match place {
            Place::Type => [&ANYWHERE[..], &ON_TYPES].concat(),
            Place::Variant => [&ANYWHERE[..], &["title"]].concat(),
            Place::Field => [&ANYWHERE[..], &ON_FIELDS, &CONSTRAINTS.map(|(key, _)| key)].concat(),
        };
        if !keys_of(place).contains(&&*key) {
            let homes = [(Place::Type, "a type"), (Place::Field, "a field")];
            self.errors.push(
                match homes
                    .into_iter()
                    .find(|(home, _)| keys_of(*home).contains(&&*key))
                {
                    Some((_, home)) => {
                        Diagnostic::at(&site, format!("the key `{key}` belongs on {home}"))
                    }
                    None => Diagnostic::at(&site, format!("unknown key `{key}`"))
                        .expected(&key, &keys_of(place)),
                },
            );
            return skip_value(meta).map(drop);
        }
        if seen.contains(&key) && key != "example" {
            self.errors.push(Diagnostic::at(
                &site,
                format!("the key `{key}` is given twice"),
            ));
        }
        let text = || meta.value()?.parse::<LitStr>();
        let function = |kind| {
            let value = meta.value()?;
            syn::Result::Ok(Some((
                kind,
                if value.peek(LitStr) {
                    value.parse::<LitStr>()?.parse()?
                } else {
                    value.parse()?
                },
            )))
        };
        match &*key {
            "description" => read.description = Some(text()?.value()),
            "title" => read.title = Some(text()?.value()),
            "name" => read.name = Some(text()?),
            "ref" => read.reference = Some(text()?),
            "with" => read.with = Some(text()?.parse()?),
            "raw" => match handwritten::parse(&text()?.value(), &site) {
                Ok(schema) => read.raw = Some(schema),
                Err(error) => {
                    self.errors.push(error);
                    read.raw = Some(true.into());
                }
            },
            "example" => {
                meta.value()?;
                let example = json_in(&skip_value(meta)?);
                read.examples.push(example.ok_or_else(|| {
                    meta.error("an example is a literal, or JSON in brackets or braces")
                })?);
            }
            "default" => {
                meta.value()?;
                let default = json_in(&skip_value(meta)?);
                read.default = Some(default.ok_or_else(|| {
                    meta.error("a default is a literal, or JSON in brackets or braces")
                })?);
            }
            "unroll" => read.unroll = Some(meta.value()?.parse::<syn::LitInt>()?.base10_parse()?),
            "ignore_unknown" => read.ignore_unknown = true,
            "as_ref" => read.as_ref = true,
            "nested" => read.nested = true,
            "output" => read.output = true,
            "enum_consts" => read.enum_consts = true,
            "tools" => read.tools = true,
            "schema_fn" if place == Place::Type => read.schema_fn = function(SchemaFnKind::OfType)?,
            "schema_fn" => read.schema_fn = function(SchemaFnKind::OfField)?,
            "schema_method" => read.schema_fn = function(SchemaFnKind::Method)?,
            "schema_method_with_field" => read.schema_fn = function(SchemaFnKind::MethodWithField)?,
            _ => {
                let is_flag = key == "unique_items" && !meta.input.peek(Token![=]);
                let value = if is_flag {
                    syn::parse_quote!(true)
                } else {
                    meta.value()?.parse()?
                };
                let keyword = CONSTRAINTS
                    .iter()
                    .find(|(name, _)| *name == key)
                    .map_or("", |(_, keyword)| keyword);
                read.constraints.push(Constraint {
                    keyword,
                    value,
                    site,
                    depth: 0,
                    is_foreign: false,
                });
            }
        }
        seen.push(key);
        Ok(())
    }
}

/// The tokens up to the next key.
pub(super) fn skip_value(meta: &ParseNestedMeta) -> syn::Result<Vec<TokenTree>> {
    let mut tokens = Vec::new();
    while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
        tokens.push(meta.input.parse()?);
    }
    Ok(tokens)
}

/// JSON written as Rust tokens, with or without `json!(…)` around it.
pub fn json_in(tokens: &[TokenTree]) -> Option<Value> {
    match tokens {
        [.., bang, TokenTree::Group(inner)] if is_punct(bang, '!') => {
            json_in(&inner.stream().into_iter().collect::<Vec<_>>())
        }
        [TokenTree::Group(list)] if list.delimiter() == Delimiter::Bracket => {
            separated(list.stream())
                .iter()
                .map(|item| json_in(item))
                .collect()
        }
        [TokenTree::Group(object)] if object.delimiter() == Delimiter::Brace => {
            let member = |tokens: &Vec<TokenTree>| {
                Some((
                    json_in(tokens.get(..1)?)?.as_str()?.to_owned(),
                    json_in(tokens.get(2..)?)?,
                ))
            };
            separated(object.stream()).iter().map(member).collect()
        }
        [word] if word.to_string() == "null" => Some(Value::Null),
        _ => match syn::parse2(tokens.iter().cloned().collect::<TokenStream>()).ok()? {
            Lit::Str(text) => Some(text.value().into()),
            Lit::Char(char) => Some(char.value().to_string().into()),
            Lit::Bool(bool) => Some(bool.value.into()),
            Lit::Int(int) => int.base10_digits().parse().ok(),
            Lit::Float(float) => Some(float.base10_parse::<f64>().ok()?.into()),
            _ => None,
        },
    }
}
