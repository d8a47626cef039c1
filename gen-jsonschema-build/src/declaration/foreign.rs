//! `#[schemars(…)]`, `#[validate(…)]` and `#[garde(…)]`. A key is honoured, or is named in a message.

use super::attributes::{Attributes, CONSTRAINTS, Constraint, Place, Reader, json_in, skip_value};
use crate::diagnostic::{Diagnostic, Site};
use crate::tokens::{group, is_punct, segments_of, separated};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use serde_json::{Value, json};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, Lit, LitStr, Token, parse_quote};

/// Keys that say nothing about the JSON, or only what holds here anyway.
const WITHOUT_EFFECT: [&str; 13] = [
    "allow_unvalidated",
    "bound",
    "code",
    "context",
    "crate",
    "default",
    "deny_unknown_fields",
    "dive",
    "inline",
    "message",
    "nested",
    "skip",
    "transparent",
];
const ANNOTATIONS: [&str; 6] = [
    "default",
    "deprecated",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
];

/// The state of reading one attribute.
struct Keys<'a, 'r> {
    reader: &'a mut Reader<'r>,
    read: &'a mut Attributes,
    attribute: &'a str,
    place: Place,
    /// How many `inner(…)` are open.
    depth: usize,
}

impl Reader<'_> {
    pub(super) fn foreign_keys(
        &mut self,
        attribute: &Ident,
        tokens: TokenStream,
        place: Place,
        read: &mut Attributes,
    ) -> syn::Result<()> {
        let mut keys = Keys {
            reader: self,
            read,
            attribute: &attribute.to_string(),
            place,
            depth: 0,
        };
        match syn::meta::parser(|meta| keys.key(&meta)).parse2(without_negated(tokens)) {
            Err(error) if !keys.is_ours() => {
                self.warnings.push(left_out(
                    &self.near.at(error.span()),
                    &format!("#[{attribute}(…)]"),
                ));
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// `object` is what stands in the braces of `json_schema!({ … })`.
    pub(super) fn schema_keywords(&mut self, object: TokenStream, read: &mut Attributes) {
        let mut keys = Keys {
            reader: self,
            read,
            attribute: "schemars",
            place: Place::Field,
            depth: 0,
        };
        keys.schema(object);
    }
}

impl Keys<'_, '_> {
    /// Whether no other derive reads the attribute, so that a malformed key or a misfit constraint is an error.
    fn is_ours(&self) -> bool {
        self.attribute == "schemars" && !self.reader.derives_schemars
    }

    fn constrain(&mut self, keyword: &'static str, value: Expr, span: Span) {
        self.read.constraints.push(Constraint {
            keyword,
            value,
            site: self.reader.near.at(span),
            depth: self.depth,
            is_foreign: !self.is_ours(),
        });
    }

    fn key(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let key = segments_of(&meta.path).join("::");
        let is_schemars = self.attribute == "schemars";
        let (has_value, span) = (meta.input.peek(Token![=]), meta.path.span());
        match &*key {
            "description" | "title" if is_schemars => self.text(&key, &meta.value()?.parse()?),
            "with" if is_schemars => {
                self.read.fallback = Some(meta.value()?.parse::<LitStr>()?.parse()?)
            }
            "schema_with" if is_schemars && self.place == Place::Field => {
                let value = meta.value()?;
                let path = if value.peek(LitStr) {
                    value.parse::<LitStr>()?.parse()?
                } else {
                    value.parse()?
                };
                self.read.schema_with = Some((path, self.reader.near.at(span)));
            }
            "skip" if is_schemars => self.read.is_hidden = true,
            "required" => self.read.is_required = true,
            "example" => {
                meta.value()?;
                match json_in(&skip_value(meta)?) {
                    Some(example) => self.read.examples.push(example),
                    None => self.warn(span, "an example that is not a literal"),
                }
            }
            "extend" => separated(parenthesized(meta)?)
                .iter()
                .for_each(|entry| self.extend(entry)),
            "email" | "ipv4" | "ipv6" => self.constrain("format", parse_quote!(#key), span),
            "url" => self.constrain("format", parse_quote!("uri"), span),
            "inner" => {
                self.depth += 1;
                meta.parse_nested_meta(|inner| self.key(&inner))?;
                self.depth -= 1;
            }
            "regex" if has_value => {
                self.constrain("pattern", meta.value()?.parse::<LitStr>()?.parse()?, span)
            }
            "pattern" => self.constrain("pattern", syn::parse2(parenthesized(meta)?)?, span),
            "range" | "length" | "regex" => {
                meta.parse_nested_meta(|inner| self.bound(&key, &inner))?
            }
            "contains" => {
                let mut tokens = parenthesized(meta)?.into_iter();
                let text = tokens.find_map(|token| syn::parse2::<LitStr>(token.into()).ok());
                let pattern =
                    escaped(&text.ok_or_else(|| meta.error("expected a string"))?.value());
                self.constrain("pattern", parse_quote!(#pattern), span);
            }
            key if WITHOUT_EFFECT.contains(&key) => {}
            key => self.warn(span, &format!("`{key}`")),
        }
        skip_value(meta).map(drop)
    }

    fn warn(&mut self, span: Span, what: &str) {
        self.reader
            .warnings
            .push(left_out(&self.reader.near.at(span), what));
    }

    fn text(&mut self, key: &str, value: &Expr) {
        let slot = if key == "title" {
            &mut self.read.title
        } else {
            &mut self.read.description
        };
        match self.reader.doc_text(value) {
            Ok(text) => drop(slot.get_or_insert(text)),
            Err(error) => self.reader.errors.push(error),
        }
    }

    /// One key inside `range`, `length` or `regex`.
    fn bound(&mut self, outer: &str, meta: &ParseNestedMeta) -> syn::Result<()> {
        let keywords: &[_] = match (outer, &*segments_of(&meta.path).concat()) {
            (_, "message" | "code" | "simple" | "chars") => return skip_value(meta).map(drop),
            ("range", "min") => &["minimum"],
            ("range", "max") => &["maximum"],
            ("range", "equal") => &["minimum", "maximum"],
            ("range", "exclusive_min") => &["exclusiveMinimum"],
            ("range", "exclusive_max") => &["exclusiveMaximum"],
            ("length", "min") => &["min"],
            ("length", "max") => &["max"],
            ("length", "equal") => &["min", "max"],
            ("regex", "pattern" | "path") => &["pattern"],
            (_, other) => return Err(meta.error(format!("`{outer}` has no key `{other}`"))),
        };
        let value = match meta.value()?.parse()? {
            // schemars takes an expression in quotes too.
            Expr::Lit(syn::ExprLit {
                lit: Lit::Str(code),
                ..
            }) if !meta.path.is_ident("pattern") => code.parse()?,
            value => value,
        };
        for keyword in keywords {
            self.constrain(keyword, Expr::clone(&value), meta.path.span());
        }
        Ok(())
    }

    /// The keywords of a schema that the user wrote for schemars. Its types are passed over, since source tells those.
    fn schema(&mut self, object: TokenStream) {
        for entry in separated(object) {
            let [name, _, value @ ..] = &entry[..] else {
                continue;
            };
            let inside = |delimiter| Some(group(value.first()?, delimiter)?.stream());
            match (name.to_string().trim_matches('"'), json_in(value)) {
                ("type", _) | ("additionalProperties", Some(Value::Bool(_))) => {}
                ("description", Some(Value::String(text))) => self.read.description = Some(text),
                ("format", Some(Value::String(format))) if is_number_format(&format) => {}
                ("items", _) if inside(Delimiter::Brace).is_some() => {
                    self.depth += 1;
                    self.schema(inside(Delimiter::Brace).unwrap_or_default());
                    self.depth -= 1;
                }
                ("anyOf" | "oneOf", _) => match inside(Delimiter::Bracket).and_then(beside_null) {
                    Some(branch) => self.schema(branch),
                    None => self.extend(&entry),
                },
                _ => self.extend(&entry),
            }
        }
    }

    /// One `"keyword" = value` of `extend`. Only what cannot widen the schema is taken.
    fn extend(&mut self, entry: &[TokenTree]) {
        let [name, _, value @ ..] = entry else { return };
        let keyword = name.to_string().trim_matches('"').to_owned();
        let constraints = CONSTRAINTS.iter().map(|(_, keyword)| *keyword);
        let constraint = constraints.chain(["enum"]).find(|known| *known == keyword);
        if let (Some(keyword), Ok(value)) =
            (constraint, syn::parse2(value.iter().cloned().collect()))
        {
            return self.constrain(keyword, value, name.span());
        }
        match json_in(value) {
            // Keywords are `&'static str`. A package has only a few of its own, so leaking them costs nothing.
            Some(value)
                if self.depth == 0
                    && (keyword.starts_with("x-") || ANNOTATIONS.contains(&&*keyword)) =>
            {
                self.read.annotations.push((keyword.leak(), value));
            }
            _ => self.warn(name.span(), &format!("`{keyword}`")),
        }
    }
}

/// schemars' `uint32`, `double` and their like, which say nothing that the bounds do not.
fn is_number_format(format: &str) -> bool {
    let name = format.trim_end_matches(char::is_numeric);
    matches!(name, "int" | "uint" | "float" | "double")
}

/// What stands in the braces of the one branch that is not `{ "type": "null" }`.
fn beside_null(branches: TokenStream) -> Option<TokenStream> {
    let mut branches = separated(branches);
    branches.retain(|branch| json_in(branch) != Some(json!({ "type": "null" })));
    let [branch] = &branches[..] else { return None };
    Some(group(branch.first()?, Delimiter::Brace)?.stream())
}

fn left_out(site: &Site, what: &str) -> Diagnostic {
    Diagnostic::at(site, format!("{what} is left out of the schema"))
}

fn parenthesized(meta: &ParseNestedMeta) -> syn::Result<TokenStream> {
    Ok(meta.input.parse::<proc_macro2::Group>()?.stream())
}

/// A pattern that matches `text` itself.
fn escaped(text: &str) -> String {
    let mut pattern = String::new();
    for char in text.chars() {
        if r"\^$.|?*+()[]{}".contains(char) {
            pattern.push('\\');
        }
        pattern.push(char);
    }
    pattern
}

/// `#[schemars(!into)]` has schemars pass over a key of serde's. We describe what serde does.
fn without_negated(keys: TokenStream) -> TokenStream {
    let keys = separated(keys).into_iter();
    let kept = keys.filter(|key| !key.first().is_some_and(|first| is_punct(first, '!')));
    kept.flat_map(|key| quote::quote!(#(#key)*,)).collect()
}
