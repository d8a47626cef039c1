//! For generated code and the generator. Not part of the public API.

pub use crate::dialect::{adapt, check_name};
pub use crate::error::wording::closest;
pub use crate::handle::{CallSchemaFn, CallSchemaMethods, Instances, PARAMETER, Parts};
pub use crate::interface::{Tagged, last};
pub use crate::json::MAX_BYTES;
pub use crate::json::pointer::ancestors;
pub use crate::schema::definitions::unused_name;
#[cfg(feature = "patterns")]
pub use crate::schema::pattern::Pattern;
pub use crate::schema::{Equality, IntegerRange, Node, keywords, parse_value};
#[cfg(feature = "testing")]
pub use crate::testing::generator::Generator;
pub use crate::tools::{Variant, Variants};
pub use crate::validate::is_known_format;
pub use gen_jsonschema_derive::{__call_source as call_source, __unmatched as unmatched};
pub use serde;

use crate::error::Error;
use crate::handle::Schema;
use crate::traits::JsonSchema;
use crate::validate::{Compiled, Purpose};
use std::marker::PhantomData;

/// The keyword of `schema` for which boon is needed, and its pointer.
pub fn engine_need(schema: &Node) -> Result<Option<(String, String)>, Error> {
    schema.check_depth()?;
    Ok(Compiled::new(schema, Purpose::Verdict)?.need())
}

/// The schema of an argument of a generic type that is read.
pub fn read<T: JsonSchema + ?Sized>() -> &'static Schema {
    T::schema()
}

/// The schema of an argument of a generic type that is written.
pub fn written<T: JsonSchema + ?Sized>() -> &'static Schema {
    T::__OUTPUT.unwrap_or(T::schema)()
}

/// The position of `module` among the modules in which the generator saw a type of some name.
pub const fn seen_in(module: &str, modules: &[&str]) -> usize {
    let mut index = 0;
    while index < modules.len() {
        if is_same_module(module.as_bytes(), modules[index].as_bytes()) {
            return index;
        }
        index += 1;
    }
    panic!(
        "gen-jsonschema never saw this `#[derive(JsonSchema)]`, only one on another type of the same name; \
         it does not read function bodies, nor tests and examples that the `targets` setting omits"
    );
}

/// rustc spells a module that is named like a keyword with `r#`, and which words those are depends on the edition.
const fn is_same_module(mut spelt: &[u8], mut plain: &[u8]) -> bool {
    loop {
        match (spelt, plain) {
            ([b'r', b'#', rest @ ..], _) => spelt = rest,
            ([a, spelt_rest @ ..], [b, plain_rest @ ..]) if *a == *b => {
                (spelt, plain) = (spelt_rest, plain_rest)
            }
            ([], []) => return true,
            _ => return false,
        }
    }
}

/// Holds when the marked type is the one that its module declares, not one of the same name in a function body.
#[diagnostic::on_unimplemented(
    message = "gen-jsonschema never saw this `#[derive(JsonSchema)]`, because it does not read function bodies",
    note = "move the type out of the function, and give it a name of its own"
)]
pub trait IsAtModuleLevel<T: ?Sized> {}

impl<T: ?Sized> IsAtModuleLevel<T> for PhantomData<T> {}

/// Compiles only if `Marked` is `Declared`.
pub const fn same_type<Marked: ?Sized, Declared: ?Sized>()
where
    PhantomData<Marked>: IsAtModuleLevel<Declared>,
{
}

/// `Probe::<T>::IS_READ` tells whether `T` implements `Deserialize`, since an inherent constant
/// wins over a trait's only where its bounds hold.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: serde::de::DeserializeOwned> Probe<T> {
    /// The type can be read.
    pub const IS_READ: bool = true;
}

/// What a [`Probe`] falls back on.
pub trait NeverRead {
    /// The type cannot be read.
    const IS_READ: bool = false;
}

impl<T: ?Sized> NeverRead for Probe<T> {}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "boon")]
macro_rules! __needs_boon {
    ($message:literal) => {};
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "boon"))]
macro_rules! __needs_boon {
    ($message:literal) => {
        ::core::compile_error!($message);
    };
}

/// The impl of most marked types. One call is less for the generator to print, and for rustc to read, than the impl.
#[doc(hidden)]
#[macro_export]
macro_rules! __implement {
    ($name:ident $(<$($lifetime:lifetime),+>)?, $modules:expr, $schema:expr $(, $output:expr)?) => {
        #[automatically_derived]
        impl $crate::JsonSchema for $name $(<$($lifetime),+>)? {
            $(const __OUTPUT: ::core::option::Option<fn() -> &'static $crate::Schema> =
                ::core::option::Option::Some($output);)?

            fn schema() -> &'static $crate::Schema {
                static SCHEMA: $crate::Schema = {
                    $crate::__private::same_type::<$name $(<$($lifetime),+>)?, self::$name $(<$($lifetime),+>)?>();
                    $crate::__private::seen_in(::core::module_path!(), &$modules);
                    $schema
                };
                &SCHEMA
            }
        }
    };
}
