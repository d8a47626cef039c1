//! The arms of the macros that the derive calls.

use super::glue::{Glue, type_of};
use crate::diagnostic::Errors;
use crate::model::{Marked, Root, hash, name_clash};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

pub struct Arms<'a> {
    runtime: &'a TokenStream,
    /// Whether `cfg(test)` has members of its own.
    has_tests: bool,
    arms: BTreeMap<Pattern<'a>, Arm<'a>>,
}

/// Some arms of a macro, as text.
#[derive(Clone, Default, PartialEq)]
pub struct Printed {
    pub arms: String,
    /// The members that we read of each type, for the error that a call gets if no arm matches it.
    pub signatures: String,
}

/// What a derive calls with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pattern<'a> {
    ident: &'a str,
    keys: Part<'a>,
    signature: Part<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part<'a> {
    Exact(&'a str),
    /// It sorts last, so that it hides no exact arm.
    Any,
}

/// The types that call alike.
#[derive(Default)]
struct Arm<'a> {
    normally: Vec<Member<'a>>,
    in_tests: Vec<Member<'a>>,
}

struct Member<'a> {
    root: &'a Root,
    marked: &'a Marked,
    glue: Glue,
}

impl<'a> Part<'a> {
    fn of(text: &'a Option<String>) -> Self {
        text.as_deref().map_or(Part::Any, Part::Exact)
    }

    fn matcher(&self, variable: &str) -> String {
        match self {
            Part::Exact(text) => hash(text).to_string(),
            Part::Any => format!("${variable}:tt"),
        }
    }
}

impl<'a> Arms<'a> {
    pub fn new(runtime: &'a TokenStream, has_tests: bool) -> Self {
        Arms {
            runtime,
            has_tests,
            arms: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, root: &'a Root, marked: &'a Marked, glue: Glue, is_tested: bool) {
        let pattern = Pattern {
            ident: &marked.ident,
            keys: Part::of(&marked.keys),
            signature: Part::of(&marked.signature),
        };
        let arm = self.arms.entry(pattern).or_default();
        let members = if is_tested {
            &mut arm.in_tests
        } else {
            &mut arm.normally
        };
        members.push(Member { root, marked, glue });
    }

    /// The code for the types of each identifier.
    pub fn print(self, errors: &mut Errors) -> BTreeMap<String, Printed> {
        let mut by_ident: BTreeMap<String, Printed> = BTreeMap::new();
        for (pattern, arm) in &self.arms {
            let (ident, keys, signature) = (
                pattern.ident,
                pattern.keys.matcher("keys"),
                pattern.signature.matcher("hash"),
            );
            let expansion = self.in_both_builds(arm, errors);
            let printed = by_ident.entry(ident.to_owned()).or_default();
            printed.arms +=
                &format!("    ({ident} {keys} {signature} $text:tt) => {{ {expansion} }};\n");
            if let Part::Exact(text) = pattern.signature {
                printed.signatures += &format!("{ident} {} ", Literal::string(text));
            }
        }
        by_ident
    }

    fn in_both_builds(&self, arm: &Arm, errors: &mut Errors) -> TokenStream {
        let normally = self.expansion(&arm.normally, errors);
        if !self.has_tests {
            return normally;
        }
        let in_tests = self.expansion(&arm.in_tests, errors);
        if normally.to_string() == in_tests.to_string() {
            return normally;
        }
        quote! {
            #[cfg(not(test))]
            const _: () = { #normally };
            #[cfg(test)]
            const _: () = { #in_tests };
        }
    }

    fn expansion(&self, members: &[Member], errors: &mut Errors) -> TokenStream {
        let runtime = self.runtime;
        let Some(first) = members.first() else {
            return quote!(crate::jsonschema_gen::__unmatched! {});
        };
        if let Some(other) = clashing(members) {
            let message = format!("two marked types are named `{}`", other.name);
            errors.push(name_clash(&other.site, &first.root.site, message));
        }
        let modules: Vec<_> = members
            .iter()
            .map(|member| &member.marked.module_path)
            .collect();
        let position =
            || quote!(#runtime::__private::seen_in(::core::module_path!(), &[#(#modules),*]));
        let (ty, items, output) = (
            type_of(first.marked),
            &first.glue.items,
            first.glue.output.iter(),
        );
        let schemas: Vec<_> = members
            .iter()
            .filter_map(|member| member.glue.schema.as_ref())
            .collect();
        let schema = match &schemas[..] {
            [] if items.is_empty() => return TokenStream::new(),
            [] => {
                let position = position();
                return quote!(const _: usize = #position; #items);
            }
            [only] => TokenStream::clone(only),
            [others @ .., last] => {
                let (position, indices) = (position(), 0..others.len());
                quote!(match #position { #(#indices => #others,)* _ => #last })
            }
        };
        quote! {
            #runtime::__implement! { #ty, [#(#modules),*], #schema #(, #output)* }
            #items
        }
    }
}

/// The members of one arm can differ only in their schemas, and only the module can choose between those.
fn clashing<'a>(members: &[Member<'a>]) -> Option<&'a Root> {
    let text = |tokens: &Option<TokenStream>| tokens.as_ref().map(ToString::to_string);
    let outline = |glue: &Glue| {
        (
            glue.schema.is_some(),
            text(&glue.output),
            glue.items.to_string(),
        )
    };
    for (index, member) in members.iter().enumerate().skip(1) {
        let is_rival = |earlier: &Member| {
            earlier.marked.module_path == member.marked.module_path
                && text(&earlier.glue.schema) != text(&member.glue.schema)
        };
        if outline(&member.glue) != outline(&members[0].glue)
            || members[..index].iter().any(is_rival)
        {
            return Some(member.root);
        }
    }
    None
}
