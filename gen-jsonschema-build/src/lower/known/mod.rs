//! Types and serde helpers of crates whose source is not read. Each is described as its serde code really behaves.

pub mod dates;
pub mod serde_with;
pub mod text;

use crate::cargo::RUNTIME;
use crate::model::{Direction, Integer, Kind, Object, Rest, Shape, Text};
use crate::source::{KnownItems, Space};
use gen_jsonschema_runtime::__private::Equality;

pub const ITEMS: KnownItems = KnownItems {
    exists,
    canonical,
    is_primitive,
};

#[derive(Clone, Copy)]
pub enum Known {
    /// The same JSON as its argument.
    Transparent,
    Option,
    Optional,
    Nullable,
    List,
    Set,
    Map,
    JsonMap,
    Result,
    Bound,
    NonZero,
    /// A struct whose fields all have the type of the argument.
    Range(&'static [&'static str]),
    /// A struct of seconds and nanoseconds, with the most seconds that fit.
    Seconds([&'static str; 2], i128),
    RawJson,
    Fixed(fn(Direction) -> Shape),
    /// What it writes depends on its crate's features.
    InputOnly(fn() -> Shape),
}

/// The types of std whose values source can spell as literals.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    Char,
    Integer,
    Float,
    String,
    Path,
}

pub const STRING: &str = "std::string::String";

pub fn scalar(path: &str) -> Option<Scalar> {
    Some(match path {
        "bool" => Scalar::Bool,
        "char" => Scalar::Char,
        "f32" | "f64" => Scalar::Float,
        STRING => Scalar::String,
        "std::path::PathBuf" => Scalar::Path,
        _ => integer(path).map(|_| Scalar::Integer)?,
    })
}

/// Modules that only offer a second path to the same type.
const DETOURS: [(&str, &[&str]); 6] = [
    (
        "std",
        &[
            "hash_map",
            "hash_set",
            "btree_map",
            "btree_set",
            "vec_deque",
            "linked_list",
            "binary_heap",
            "primitive",
        ],
    ),
    ("serde", &["de", "ser"]),
    ("serde_json", &["value", "map"]),
    ("chrono", &["prelude", "naive", "offset"]),
    ("indexmap", &["map", "set"]),
    ("rust_decimal", &["prelude"]),
];

/// One path for an item that has several.
pub fn canonical(path: &str) -> String {
    let mut segments = path.split("::");
    let krate = match segments.next().unwrap_or_default() {
        "serde_core" | "serde_derive" => "serde",
        "serde_with_macros" => "serde_with",
        "schemars_derive" => "schemars",
        krate => krate,
    };
    let detours = DETOURS
        .iter()
        .find(|(name, _)| *name == krate)
        .map_or(&[][..], |(_, detours)| detours);
    match (
        krate,
        &segments
            .filter(|segment| !detours.contains(segment))
            .collect::<Vec<_>>()[..],
    ) {
        ("std", [name]) if is_primitive(name) => (*name).to_owned(),
        (_, rest) => [&[krate], rest].concat().join("::"),
    }
}

pub fn is_primitive(name: &str) -> bool {
    matches!(name, "bool" | "char" | "str" | "f32" | "f64") || integer(name).is_some()
}

/// Whether a glob import is known to bring this.
fn exists(path: &str, space: Space) -> bool {
    let (module, name) = path.rsplit_once("::").unwrap_or_default();
    match (space, module) {
        (Space::Macro, _) => module == RUNTIME && name == "interface",
        (Space::Attribute, RUNTIME | "schemars" | "schemars_derive") => name == "JsonSchema",
        (Space::Attribute, "serde" | "serde_derive" | "eserde") => {
            name == "Deserialize" || name == "Serialize"
        }
        (Space::Attribute, "serde_repr") => name.ends_with("erialize_repr"),
        (Space::Attribute, "serde_with") => matches!(
            name,
            "DeserializeFromStr" | "SerializeDisplay" | "SerializeDisplayAlt"
        ),
        (Space::Attribute | Space::Value, _) => false,
        (Space::Type, "chrono::serde") => dates::helper(path, Direction::Input).is_some(),
        (Space::Type, _) => match path.strip_prefix("serde_with::") {
            Some(rest) => serde_with::exists(rest),
            // `std::u8` is a module, and leaves the type of that name alone.
            None => {
                lookup(&canonical(path)).is_some()
                    && (!is_primitive(name) || module == "std::primitive")
            }
        },
    }
}

/// The range of a primitive integer. Up to 16 bits both bounds are stated; above, only a minimum of zero.
pub fn integer(name: &str) -> Option<Integer> {
    let (sign, bits) = name.split_at_checked(1)?;
    let bits = match bits {
        "size" => 64,
        "8" | "16" | "32" | "64" | "128" => bits.parse().ok()?,
        _ => return None,
    };
    let signed_max = i128::MAX >> (128 - bits);
    let (min, max) = match sign {
        "i" => (-signed_max - 1, signed_max),
        "u" => (0, signed_max.saturating_mul(2).saturating_add(1)),
        _ => return None,
    };
    Some(Integer {
        min,
        max,
        states_min: bits <= 16 || min == 0,
        states_max: bits <= 16,
    })
}

pub fn integer_shape(name: &str) -> Shape {
    integer(name).map_or(Kind::Invalid, Kind::Integer).into()
}

/// The primitive inside `NonZeroU8` or `AtomicBool`, and whether it can be zero.
pub fn wrapped_primitive(path: &str) -> Option<(String, bool)> {
    let non_zero = path
        .strip_prefix("std::num::NonZero")
        .map(|name| (name.to_lowercase(), false));
    let atomic = || {
        path.strip_prefix("std::sync::atomic::Atomic")
            .map(|name| (name.to_lowercase(), true))
    };
    non_zero
        .or_else(atomic)
        .filter(|(name, _)| is_primitive(name))
}

/// `path` is [`canonical`].
pub fn lookup(path: &str) -> Option<Known> {
    use Known::Fixed;
    Some(match path {
        "bool" => Fixed(|_| Kind::Bool.into()),
        "char" => Fixed(|_| {
            Kind::String(Text {
                is_char: true,
                ..Text::default()
            })
            .into()
        }),
        "f32" => Fixed(|_| Kind::Float { is_single: true }.into()),
        "f64" | "serde_json::Number" => Fixed(|_| Kind::Float { is_single: false }.into()),
        "str" | STRING => Fixed(|_| Shape::string()),
        "std::path::PathBuf" | "std::path::Path" => {
            Fixed(|_| Shape::string().with_equality(Equality::Path))
        }
        "std::marker::PhantomData" => Fixed(|_| Kind::Null.into()),

        "std::boxed::Box" | "std::rc::Rc" | "std::sync::Arc" | "std::borrow::Cow" => {
            Known::Transparent
        }
        "std::cell::Cell" | "std::cell::RefCell" | "std::sync::Mutex" | "std::sync::RwLock" => {
            Known::Transparent
        }
        "std::num::Wrapping" | "std::num::Saturating" | "std::cmp::Reverse" => Known::Transparent,
        "std::option::Option" => Known::Option,
        "std::result::Result" => Known::Result,
        "std::num::NonZero" => Known::NonZero,
        _ if wrapped_primitive(path).is_some() => Known::NonZero,

        "std::vec::Vec" | "std::collections::VecDeque" => Known::List,
        "std::collections::LinkedList" | "std::collections::BinaryHeap" => Known::List,
        "std::collections::HashSet" | "std::collections::BTreeSet" | "indexmap::IndexSet" => {
            Known::Set
        }
        "std::collections::HashMap" | "std::collections::BTreeMap" | "indexmap::IndexMap" => {
            Known::Map
        }

        "std::ops::Range" | "std::ops::RangeInclusive" => Known::Range(&["start", "end"]),
        "std::ops::RangeFrom" => Known::Range(&["start"]),
        "std::ops::RangeTo" => Known::Range(&["end"]),
        "std::ops::Bound" => Known::Bound,
        "std::time::Duration" => Known::Seconds(["secs", "nanos"], u64::MAX as i128),
        "std::time::SystemTime" => Known::Seconds(
            ["secs_since_epoch", "nanos_since_epoch"],
            dates::LAST_SECOND,
        ),

        "std::net::Ipv4Addr" => Fixed(|_| Shape::format("ipv4")),
        "std::net::Ipv6Addr" => Fixed(|_| Shape::format("ipv6").with_equality(Equality::Address)),
        "std::net::IpAddr" => Fixed(|_| {
            Shape::union([
                Shape::format("ipv4"),
                Shape::format("ipv6").with_equality(Equality::Address),
            ])
        }),
        "std::net::SocketAddrV4" => Fixed(|_| text::socket_v4()),
        "std::net::SocketAddrV6" => Fixed(text::socket_v6),
        "std::net::SocketAddr" => {
            Fixed(|direction| Shape::union([text::socket_v4(), text::socket_v6(direction)]))
        }

        "gen_jsonschema_runtime::Optional" => Known::Optional,
        "gen_jsonschema_runtime::Nullable" => Known::Nullable,
        "gen_jsonschema_runtime::Checked" => Known::Transparent,
        "serde_json::Value" | "serde::IgnoredAny" => Fixed(|_| Kind::Any.into()),
        "serde_json::Map" => Known::JsonMap,
        "schemars::Schema" => Fixed(|_| {
            let rest = Some(Rest {
                keys: Shape::string(),
                values: Kind::Any.into(),
            });
            Shape::union([
                Object {
                    rest,
                    ..Object::default()
                }
                .into(),
                Kind::Bool.into(),
            ])
            .with_addendum("A JSON Schema.")
        }),
        "serde_json::RawValue" => Known::RawJson,

        "uuid::Uuid" => Fixed(|_| Shape::format("uuid").with_equality(Equality::Caseless)),
        "url::Url" => Fixed(|direction| match direction {
            // It refuses a port past 65535, and keeps characters that a URI may not have, as in `?a[]=1`.
            Direction::Input => Shape::format("uri").with_equality(Equality::Url).fallible(),
            Direction::Output => Shape::string().with_addendum("A URL."),
        }),
        "rust_decimal::Decimal" => Fixed(|direction| match direction {
            Direction::Input => text::decimal(direction),
            Direction::Output => Shape::union([
                text::decimal(direction),
                Kind::Float { is_single: false }.into(),
            ]),
        }),
        _ => return dates::lookup(path),
    })
}

/// The JSON of a module named by `#[serde(with)]`, where that does not depend on the field's type.
pub fn helper(path: &str, direction: Direction) -> Option<Shape> {
    let (path, is_option) = path
        .strip_suffix("_option")
        .map_or((path, false), |path| (path, true));
    let shape = match path {
        "rust_decimal::serde::str" => text::decimal(direction),
        "rust_decimal::serde::float" => Kind::Float { is_single: false }.into(),
        "uuid::serde::simple" => {
            Shape::pattern("[0-9a-fA-F]{32}").with_equality(Equality::Caseless)
        }
        "uuid::serde::hyphenated" => Shape::format("uuid").with_equality(Equality::Caseless),
        _ => dates::helper(path, direction)?,
    };
    Some(if is_option { shape.nullable() } else { shape })
}
