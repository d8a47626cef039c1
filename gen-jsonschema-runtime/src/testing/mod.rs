//! Proves what you vouch for with `with`, `raw` or the `types` setting. It needs the `testing` feature.

pub(crate) mod generator;

use crate::handle::Schema;
use crate::schema::keywords::{MAXIMUM, MINIMUM};
use crate::traits::JsonSchema;
use generator::Generator;
use serde::de::DeserializeOwned;
use serde_json::{Number, Value};

const SAMPLES: u64 = 500;
/// How many candidates may be drawn for one sample.
const TRIES: usize = 2000;

impl Schema {
    /// JSON that the schema accepts, with a taste for edges. One seed always gives the same. It can also play a model.
    ///
    /// ```
    /// use gen_jsonschema_runtime::Schema;
    ///
    /// let schema = Schema::object().required("stars", Schema::integer().keyword("maximum", 5));
    /// assert!(schema.sample(7)["stars"].as_i64().unwrap() <= 5);
    /// ```
    ///
    /// # Panics
    ///
    /// If the schema cannot be used, or is so hard to satisfy that 2,000 candidates all fail.
    pub fn sample(&self, seed: u64) -> Value {
        let mut node = self.node().into_owned();
        node.walk(|node| {
            if let Some(range) = node.hints().range {
                let (min, max) = (
                    range.min.max(i64::MIN.into()) as i64,
                    range.max.min(u64::MAX.into()) as u64,
                );
                for (keyword, bound) in [(MINIMUM, Number::from(min)), (MAXIMUM, Number::from(max))]
                {
                    node.set(keyword, node.get(keyword).cloned().unwrap_or(bound));
                }
            }
        });
        let schema = node.to_value();
        let mut generator = Generator::new(&schema, seed);
        let mut refusal = String::new();
        for _ in 0..TRIES {
            let candidate = generator.instance();
            match self.validate_value(&candidate) {
                Ok(()) => return candidate,
                Err(error) => refusal = error.to_string(),
            }
        }
        panic!("found no JSON that this schema accepts; the last try gave: {refusal}");
    }
}

/// Checks that 500 [samples](Schema::sample) of `T`'s schema decode.
///
/// ```
/// gen_jsonschema_runtime::testing::assert_decodes::<Vec<Option<u32>>>();
/// ```
///
/// # Panics
///
/// With the first sample that does not, and the path at which it fails.
#[track_caller]
pub fn assert_decodes<T: JsonSchema + DeserializeOwned>() {
    for seed in 0..SAMPLES {
        let sample = T::schema().sample(seed);
        if let Err(error) = T::from_json(sample.to_string()) {
            panic!(
                "the schema of `{}` accepts this, but it does not decode:\n{sample}\n{error}",
                std::any::type_name::<T>()
            );
        }
    }
}
