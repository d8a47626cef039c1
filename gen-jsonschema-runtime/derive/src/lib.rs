//! The marker derive of gen-jsonschema. Use it through `gen_jsonschema_runtime::JsonSchema`.

mod call {
    use proc_macro::{Delimiter, TokenTree};
    include!("call.rs");
}
mod unmatched;

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

/// Marks a type for `gen_jsonschema_build::generate()`, and places the generated impl beside it.
///
/// The crate root must include the generated file:
/// `include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));`
#[proc_macro_derive(JsonSchema, attributes(jsonschema, schemars, validate, garde))]
pub fn derive_json_schema(input: TokenStream) -> TokenStream {
    let Some(call) = call::read(input) else {
        return TokenStream::new();
    };
    let span = Span::call_site().located_at(call.ident.span());
    let shelf = format!("__shelf{}", call::shelf_of(&call.ident.to_string()));
    let arguments = [
        call.ident,
        Literal::u32_unsuffixed(call::hash(&call.keys)).into(),
        Literal::u32_unsuffixed(call::hash(&call.signature)).into(),
        Literal::string(&call.signature).into(),
    ];
    macro_call(&["crate", "jsonschema_gen", &shelf], arguments, span)
}

/// The error for a derive that no generated arm matches.
#[doc(hidden)]
#[proc_macro]
pub fn __unmatched(input: TokenStream) -> TokenStream {
    let tokens: Vec<_> = input.into_iter().collect();
    let span = tokens.first().map_or(Span::call_site(), TokenTree::span);
    let message = Literal::string(&unmatched::explain(&tokens));
    macro_call(&["compile_error"], [message.into()], span)
}

/// The items of `call.rs`, for the generator to compile with its own token types.
#[doc(hidden)]
#[proc_macro]
pub fn __call_source(_: TokenStream) -> TokenStream {
    include_str!("call.rs").parse().unwrap_or_default()
}

fn macro_call(
    path: &[&str],
    arguments: impl IntoIterator<Item = TokenTree>,
    span: Span,
) -> TokenStream {
    let mut call: Vec<TokenTree> = Vec::new();
    for segment in path {
        if !call.is_empty() {
            call.push(Punct::new(':', Spacing::Joint).into());
            call.push(Punct::new(':', Spacing::Alone).into());
        }
        call.push(Ident::new(segment, span).into());
    }
    call.push(Punct::new('!', Spacing::Alone).into());
    call.push(Group::new(Delimiter::Brace, arguments.into_iter().collect()).into());
    for token in &mut call {
        token.set_span(span);
    }
    call.into_iter().collect()
}
