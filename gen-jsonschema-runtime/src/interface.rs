//! Trait objects as a discriminated union.

use crate::error::wording;
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::{Map, Value};

/// Implements `Deserialize` for `Box<dyn Trait>`, and tells the generator which types stand behind it.
///
/// Write it beside the trait. The tag defaults to `!type`, and a tag's value to the name of its type.
///
/// ```
/// # use gen_jsonschema_runtime::interface;
/// # #[derive(Debug)] struct Created; #[derive(Debug)] struct Deleted;
/// # macro_rules! de { ($($t:ident)*) => {$(impl<'de> serde::Deserialize<'de> for $t {
/// #     fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> { Ok($t) } })*} }
/// # de!(Created Deleted);
/// trait Event: std::fmt::Debug {}
/// impl Event for Created {}
/// impl Event for Deleted {}
///
/// interface!(Event, tag = "!kind", { "created" => Created, Deleted });
///
/// let event: Box<dyn Event> = serde_json::from_str(r#"{"!kind": "Deleted"}"#).unwrap();
/// assert_eq!(format!("{event:?}"), "Deleted");
/// ```
#[macro_export]
macro_rules! interface {
    ($interface:path, { $($members:tt)* } $(,)?) => {
        $crate::interface!($interface, tag = "!type", { $($members)* });
    };
    ($interface:path, tag = $tag:literal, { $($($value:literal =>)? $($name:ident)::+ $(<$($argument:ty),+>)?),+ $(,)? } $(,)?) => {
        $crate::interface!(@impl [$interface] {
            $tag, [$(([$($value,)? $crate::__private::last(&[$(::core::stringify!($name)),+])][0], $($name)::+ $(<$($argument),+>)?)),+]
        });
    };
    (@impl [$interface:path] { $tag:literal, [$(($value:expr, $member:ty)),+] }) => {
        impl<'de> $crate::__private::serde::Deserialize<'de> for ::std::boxed::Box<dyn $interface> {
            fn deserialize<D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: D,
            ) -> ::core::result::Result<Self, D::Error> {
                let tagged = $crate::__private::Tagged::read(deserializer, $tag)?;
                $(if tagged.is($value) {
                    return ::core::result::Result::Ok(::std::boxed::Box::new(tagged.decode::<$member, D::Error>()?));
                })+
                ::core::result::Result::Err(tagged.unknown(&[$($value),+]))
            }
        }
    };
}

/// The last segment of a path.
pub const fn last(segments: &[&'static str]) -> &'static str {
    segments[segments.len() - 1]
}

/// An object with its tag taken out.
pub struct Tagged {
    value: String,
    members: Map<String, Value>,
}

impl Tagged {
    /// Reads the object.
    pub fn read<'de, D: Deserializer<'de>>(
        deserializer: D,
        tag: &'static str,
    ) -> Result<Self, D::Error> {
        let mut members = Map::deserialize(deserializer)?;
        match members.shift_remove(tag) {
            Some(Value::String(value)) => Ok(Tagged { value, members }),
            Some(other) => Err(D::Error::custom(format_args!(
                "the tag `{tag}` must be a string, not {other}"
            ))),
            None => Err(D::Error::missing_field(tag)),
        }
    }

    /// Whether the tag has this value.
    pub fn is(&self, value: &str) -> bool {
        self.value == value
    }

    /// Decodes the rest of the object.
    pub fn decode<T: DeserializeOwned, E: Error>(self) -> Result<T, E> {
        let is_empty = self.members.is_empty();
        // A unit struct reads null, not an empty object.
        T::deserialize(Value::Object(self.members))
            .or_else(|error| {
                if is_empty {
                    T::deserialize(Value::Null).map_err(|_| error)
                } else {
                    Err(error)
                }
            })
            .map_err(E::custom)
    }

    /// The error for a tag that is none of `values`.
    pub fn unknown<E: Error>(self, values: &[&str]) -> E {
        let values = wording::listed(values.iter().map(|value| wording::quoted(value)));
        E::custom(format_args!(
            "unknown tag {}, expected one of {values}",
            wording::quoted(&self.value)
        ))
    }
}
