//! `JsonSchema` for std's scalars and containers, so that `Vec<Person>` can be asked for as `Person` can.

use crate::handle::{Instances, Schema};
use crate::schema::keywords::*;
use crate::schema::{IntegerRange, Node};
use crate::traits::JsonSchema;
use serde_json::{Number, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::OnceLock;

macro_rules! scalars {
    ($($ty:ty => $schema:expr,)*) => {$(
        impl JsonSchema for $ty {
            const __OUTPUT: Option<fn() -> &'static Schema> = Some(Self::schema);

            fn schema() -> &'static Schema {
                static SCHEMA: OnceLock<Schema> = OnceLock::new();
                SCHEMA.get_or_init(|| $schema)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty)*) => {
        scalars!($($ty => integer(<$ty>::MIN as i128, <$ty>::MAX as u128),)*);
    };
}

macro_rules! containers {
    ($([$($hasher:ident)?] $ty:ty => $make:expr,)*) => {$(
        impl<T: JsonSchema $(, $hasher)?> JsonSchema for $ty {
            const __OUTPUT: Option<fn() -> &'static Schema> = match T::__OUTPUT {
                Some(_) => Some(|| {
                    static INSTANCES: Instances = Instances::new();
                    around(&INSTANCES, T::__OUTPUT.unwrap_or(T::schema)(), $make)
                }),
                None => None,
            };

            fn schema() -> &'static Schema {
                static INSTANCES: Instances = Instances::new();
                around(&INSTANCES, T::schema(), $make)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

scalars! {
    bool => Schema::boolean(),
    f32 => single_precision(),
    f64 => Schema::number(),
    char => Schema::string().keyword("minLength", 1).keyword("maxLength", 1),
    String => Schema::string(),
    Value => Schema::any(),
}

containers! {
    [] Box<T> => std::convert::identity,
    [] Option<T> => Schema::nullable,
    [] Vec<T> => Schema::array,
    [] VecDeque<T> => Schema::array,
    [] BTreeSet<T> => set,
    [S] HashSet<T, S> => set,
    [] BTreeMap<String, T> => Schema::map,
    [S] HashMap<String, T, S> => Schema::map,
}

fn around(
    instances: &Instances,
    inner: &'static Schema,
    make: fn(Schema) -> Schema,
) -> &'static Schema {
    instances.get([inner], || make(inner.clone()))
}

fn set(items: Schema) -> Schema {
    Schema::array(items).keyword("uniqueItems", true)
}

fn single_precision() -> Schema {
    let mut node = Node::typed(Type::Number);
    node.hints_mut().is_single_precision = true;
    Schema::new(node, None)
}

/// As in a generated schema, the model is shown only the bounds that are short.
fn integer(min: i128, max: u128) -> Schema {
    let mut node = Node::typed(Type::Integer);
    let short_max = u16::try_from(max).ok();
    if min == 0 || short_max.is_some() {
        node.set(MINIMUM, Number::from(min as i16));
    }
    match short_max {
        Some(max) => node.set(MAXIMUM, Number::from(max)),
        None => node.hints_mut().range = Some(IntegerRange { min, max }),
    }
    Schema::new(node, None)
}
