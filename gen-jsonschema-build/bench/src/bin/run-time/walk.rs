//! The least that a validator on serde_json has to do: be shown each key and value.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

pub struct Walk;

impl<'de> Deserialize<'de> for Walk {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Walk, D::Error> {
        deserializer.deserialize_any(Walk)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?),)*) => {$(
        fn $method<E>(self $(, _: $type)?) -> Result<Walk, E> {
            Ok(Walk)
        }
    )*};
}

impl<'de> Visitor<'de> for Walk {
    type Value = Walk;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    accept! { visit_unit(), visit_bool(bool), visit_u64(u64), visit_i64(i64), visit_f64(f64), visit_str(&str), }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Walk, A::Error> {
        while let Some(Walk) = access.next_element()? {}
        Ok(Walk)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Walk, A::Error> {
        while let Some((Walk, Walk)) = access.next_entry()? {}
        Ok(Walk)
    }
}
