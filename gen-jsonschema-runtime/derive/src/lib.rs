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
///
/// # Attributes
///
/// These go in `#[jsonschema(…)]`. serde's attributes, doc comments, and the constraints of `#[schemars]`, `#[validate]`
/// and `#[garde]` are read too.
///
/// | On | Key | Meaning |
/// |---|---|---|
/// | anything | `description = "…"`, `title = "…"`, `example = …` | Annotations |
/// | anything | `with = "Type"`, `raw = r#"{…}"#` | The schema of that type, or this schema, instead |
/// | types | `name = "…"` | The name of the file, and in `$defs` |
/// | types | `nested` | No file and no impl |
/// | types | `as_ref` | A `$ref` wherever it is used |
/// | types | `output` | Also describe what `Serialize` writes |
/// | types | `enum_consts` | A newtype is one of its associated constants |
/// | types | `tools` | Each variant is a tool |
/// | types | `ignore_unknown` | A reply may have other keys, which are dropped |
/// | types | `unroll = 4` | Levels spelt out for providers that refuse recursion |
/// | types, fields | `schema_fn = path` | The schema is made at run time |
/// | fields | `schema_method = name`, `schema_method_with_field = name` | The same, by a method |
/// | fields | `minimum`, `maximum`, `exclusive_minimum`, `exclusive_maximum`, `multiple_of` | For numbers |
/// | fields | `min_length`, `max_length`, `pattern`, `format` | For strings |
/// | fields | `min_items`, `max_items`, `unique_items` | For arrays |
/// | fields | `default = 50` | The default that the model is told of |
/// | fields | `ref = "Name"` | A `$ref` to an entry of the `definitions` setting |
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
