//! What the derive will pass to the generated code, found by the derive's own source.

use proc_macro2::{Delimiter, TokenTree};

gen_jsonschema_runtime::__private::call_source!();
