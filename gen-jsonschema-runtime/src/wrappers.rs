//! `Option` mixes up "absent" and "null". These two keep them apart.

use serde::de::{Deserialize, Deserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

/// A field that may be absent, but is not null.
///
/// It needs `#[serde(default)]`, and `#[serde(skip_serializing_if = "Optional::is_absent")]` if it is serialized.
/// For a field with all three states, use `Optional<Nullable<T>>`.
///
/// ```
/// use gen_jsonschema_runtime::Optional;
///
/// assert_eq!(serde_json::from_str::<Optional<u8>>("7")?, Optional::Present(7));
/// assert!(serde_json::from_str::<Optional<u8>>("null").is_err());
/// assert!(Optional::<u8>::default().is_absent());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Optional<T> {
    /// The key is not there.
    #[default]
    Absent,
    /// The key is there, with this value.
    Present(T),
}

/// A field that must be present, but may be null.
///
/// ```
/// use gen_jsonschema_runtime::Nullable;
///
/// let list: Vec<Nullable<u8>> = serde_json::from_str("[7, null]")?;
/// assert_eq!(list, [Nullable::Value(7), Nullable::Null]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nullable<T> {
    /// The value is `null`.
    #[default]
    Null,
    /// Any other value.
    Value(T),
}

macro_rules! like_option {
    ($wrapper:ident, $none:ident $is_none:ident, $some:ident $is_some:ident) => {
        impl<T> $wrapper<T> {
            #[doc = concat!("Whether this is [`", stringify!($none), "`](Self::", stringify!($none), ").")]
            pub const fn $is_none(&self) -> bool {
                matches!(self, Self::$none)
            }

            /// Whether this holds a value.
            pub const fn $is_some(&self) -> bool {
                !self.$is_none()
            }

            /// The value, borrowed.
            pub const fn as_option(&self) -> Option<&T> {
                match self {
                    Self::$none => None,
                    Self::$some(value) => Some(value),
                }
            }

            /// The value.
            pub fn into_option(self) -> Option<T> {
                match self {
                    Self::$none => None,
                    Self::$some(value) => Some(value),
                }
            }
        }

        impl<T> From<Option<T>> for $wrapper<T> {
            fn from(option: Option<T>) -> Self {
                option.map_or(Self::$none, Self::$some)
            }
        }

        impl<T> From<$wrapper<T>> for Option<T> {
            fn from(wrapper: $wrapper<T>) -> Self {
                wrapper.into_option()
            }
        }
    };
}

like_option!(Optional, Absent is_absent, Present is_present);
like_option!(Nullable, Null is_null, Value is_value);

impl<T: Serialize> Serialize for Optional<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Optional::Present(value) => value.serialize(serializer),
            Optional::Absent => Err(ser::Error::custom(
                "an absent `Optional` has no JSON; add #[serde(skip_serializing_if = \"Optional::is_absent\")]",
            )),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Optional<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Optional::Present)
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_option().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Present<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Present<T> {
            type Value = Option<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a value or null")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(
                self,
                deserializer: D,
            ) -> Result<Option<T>, D::Error> {
                Option::deserialize(deserializer)
            }
        }

        // serde fills in a missing field only for a type that asks for an option first.
        deserializer
            .deserialize_newtype_struct("Nullable", Present(PhantomData))
            .map(Nullable::from)
    }
}
