//! Seeded JSON for a schema, with a taste for edges. It follows the common keywords, and the caller checks the result.
#![allow(
    missing_docs,
    reason = "only our own tests see this, through `__private`"
)]

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Number, Value, json};

pub struct Generator<'a> {
    root: &'a Value,
    pub rng: Rng,
    /// Whether integers are sometimes written as `7.0`.
    pub spells_floats: bool,
}

const TEXTS: [&str; 8] = [
    "",
    "a",
    "7",
    "true",
    "two words",
    "line\nbreak \"quoted\" \\",
    "żółć 🦀",
    "[1]",
];

impl<'a> Generator<'a> {
    pub fn new(root: &'a Value, seed: u64) -> Self {
        Generator {
            root,
            rng: Rng::with_seed(seed),
            spells_floats: false,
        }
    }

    pub fn instance(&mut self) -> Value {
        self.value(self.root, 0)
    }

    pub fn pick<'v, T>(&mut self, choices: &'v [T]) -> &'v T {
        &choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self, schema: &'a Value, depth: usize) -> Value {
        // A type that must contain itself has no instance.
        if depth > 64 {
            return Value::Null;
        }
        if let Some(reference) = schema["$ref"].as_str() {
            let target = crate::json::pointer::from_reference(reference)
                .and_then(|pointer| self.root.pointer(&pointer));
            return self.value(target.unwrap_or(&Value::Null), depth + 1);
        }
        let is_union =
            |branches: &&Vec<Value>| !branches.is_empty() && schema.get("properties").is_none();
        if let Some(branches) = ["anyOf", "oneOf", "allOf"]
            .iter()
            .find_map(|keyword| schema[keyword].as_array().filter(is_union))
        {
            // Deep down, only the branch with the fewest references is sure to end.
            let simplest = || {
                branches
                    .iter()
                    .min_by_key(|branch| branch.to_string().matches("$ref").count())
                    .unwrap_or(&branches[0])
            };
            let branch = if depth > 8 {
                simplest()
            } else {
                self.pick(branches)
            };
            return self.value(branch, depth);
        }
        if let Some(value) = schema.get("const").or_else(|| {
            Some(
                self.pick(
                    schema["enum"]
                        .as_array()
                        .filter(|values| !values.is_empty())?,
                ),
            )
        }) {
            return value.clone();
        }
        match schema["type"]
            .as_array()
            .map_or(&schema["type"], |types| self.pick(types))
            .as_str()
        {
            Some("null") => Value::Null,
            Some("boolean") => self.rng.bool().into(),
            Some("integer") => self.integer(schema),
            Some("number") => self.number(schema),
            Some("string") => self.string(schema).into(),
            Some("array") => self.array(schema, depth),
            Some(_) => self.object(schema, depth),
            None if schema.get("properties").is_some() => self.object(schema, depth),
            None => self
                .pick(&[
                    json!(null),
                    json!(-3),
                    json!("text"),
                    json!("7"),
                    json!([1.5, {}]),
                    json!({ "k": [true] }),
                ])
                .clone(),
        }
    }

    /// Within 32 bits unless bounds say more.
    fn integer(&mut self, schema: &Value) -> Value {
        let bound = |keyword: &str| {
            schema[keyword].as_number().map(|bound| {
                bound
                    .as_i128()
                    .unwrap_or(bound.as_f64().unwrap_or(0.0) as i128)
            })
        };
        let min =
            bound("minimum").max(bound("exclusiveMinimum").map(|above| above.saturating_add(1)));
        let max = [
            bound("maximum"),
            bound("exclusiveMaximum").map(|below| below.saturating_sub(1)),
        ]
        .into_iter()
        .flatten()
        .min();
        let within = |int: i128| int.clamp(i64::MIN.into(), u64::MAX.into());
        let min = within(min.unwrap_or(max.unwrap_or(0).min(i32::MIN.into())));
        let max = within(max.unwrap_or(i32::MAX.into())).max(min);
        let choices = [
            min,
            max,
            self.rng.i128(min..=max),
            0.clamp(min, max),
            self.rng.i128(-9..=9).clamp(min, max),
        ];
        let step = bound("multipleOf").unwrap_or(1).max(1);
        let int = *self.pick(&choices) / step * step;
        if self.spells_floats && int.abs() < 1 << 40 && self.rng.u8(..6) == 0 {
            (int as f64).into()
        } else {
            Number::from_i128(int).into()
        }
    }

    fn number(&mut self, schema: &Value) -> Value {
        let bound = |keyword: &str| schema[keyword].as_f64();
        let min = bound("minimum")
            .or(bound("exclusiveMinimum").map(|above| above + 0.125))
            .unwrap_or(-1e6);
        let max = bound("maximum")
            .or(bound("exclusiveMaximum").map(|below| below - 0.125))
            .unwrap_or(1e6);
        let mut number = (f64::from(self.rng.i32(-4000..4000)) / 8.0)
            .min(max)
            .max(min);
        if let Some(step) = bound("multipleOf") {
            number = format!("{:.9}", (number / step).round() * step)
                .parse()
                .unwrap_or(number);
        }
        if number.fract() == 0.0 && self.rng.bool() {
            (number as i64).into()
        } else {
            number.into()
        }
    }

    fn string(&mut self, schema: &Value) -> String {
        let examples: &[&str] = match schema["format"].as_str() {
            Some("date-time") => &[
                "2024-02-29T23:59:59Z",
                "0001-01-01T00:00:00.123456789-07:30",
                "1999-12-31t10:00:00.5z",
            ],
            Some("date") => &["2024-02-29", "0001-01-01", "9999-12-31"],
            Some("duration") => &["P1DT2H", "PT0S", "P3W", "P1Y2M3DT4H5M6S"],
            Some("uuid") => &[
                "67e55044-10b1-426f-9247-bb680e5fe0c8",
                "67E55044-10B1-426F-9247-BB680E5FE0C8",
            ],
            Some("uri") => &[
                "https://example.com/a?b=c#d",
                "mailto:someone@example.com",
                "urn:isbn:0451450523",
            ],
            Some("time") => &["09:30:00Z", "23:59:59.5-07:30"],
            Some(
                "hostname" | "idn-hostname" | "uri-reference" | "iri-reference" | "uri-template"
                | "regex",
            ) => &["example.com"],
            Some("json-pointer") => &["/a/0"],
            Some("email" | "idn-email") => &["someone@example.com"],
            Some("ipv4") => &["0.0.0.0", "255.255.255.255", "192.0.2.7"],
            Some("ipv6") => &["::", "2001:db8::1", "::ffff:192.0.2.7"],
            _ => &[],
        };
        if !examples.is_empty() {
            return self.pick(examples).to_string();
        }
        let mut text = String::new();
        // To JSON Schema, `\d` and `\w` are ASCII.
        let ascii = |pattern: &str| {
            pattern
                .replace(r"\d", "[0-9]")
                .replace(r"\w", "[0-9A-Za-z_]")
        };
        match schema["pattern"]
            .as_str()
            .and_then(|pattern| regex_syntax::parse(&ascii(pattern)).ok())
        {
            Some(pattern) => self.matching(&pattern, &mut text),
            None => {
                let length = |keyword: &str| schema[keyword].as_u64().map(|length| length as usize);
                let chars: Vec<char> = self.pick(&TEXTS).chars().collect();
                let wanted = chars
                    .len()
                    .min(length("maxLength").unwrap_or(usize::MAX))
                    .max(length("minLength").unwrap_or(0));
                text.extend(chars.into_iter().chain(std::iter::repeat('é')).take(wanted));
            }
        }
        text
    }

    fn matching(&mut self, pattern: &Hir, text: &mut String) {
        match pattern.kind() {
            HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) if !class.ranges().is_empty() => {
                let range = self.pick(class.ranges());
                text.push(self.rng.char(range.start()..=range.end()));
            }
            HirKind::Repetition(repeated) => {
                let max = repeated.max.unwrap_or(repeated.min + 3);
                let counts = [repeated.min, max, self.rng.u32(repeated.min..=max)];
                (0..*self.pick(&counts)).for_each(|_| self.matching(&repeated.sub, text));
            }
            HirKind::Capture(group) => self.matching(&group.sub, text),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.matching(part, text)),
            HirKind::Alternation(choices) => {
                let choice = self.pick(choices);
                self.matching(choice, text);
            }
            _ => {}
        }
    }

    fn array(&mut self, schema: &'a Value, depth: usize) -> Value {
        let count = |keyword: &str| schema[keyword].as_u64().map(|count| count as usize);
        let min = count("minItems").unwrap_or(0);
        let most = min.max(schema["prefixItems"].as_array().map_or(0, Vec::len))
            + if depth > 6 { 0 } else { 3 };
        let max = count("maxItems").unwrap_or(most).min(most).max(min);
        let mut items = Vec::new();
        for index in 0..self.rng.usize(min..=max) {
            let item = self.value(
                schema["prefixItems"].get(index).unwrap_or(&schema["items"]),
                depth + 1,
            );
            if schema["uniqueItems"] != true || !items.contains(&item) {
                items.push(item);
            }
        }
        items.into()
    }

    fn object(&mut self, schema: &'a Value, depth: usize) -> Value {
        let mut members = Vec::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if schema["required"]
                .as_array()
                .is_some_and(|required| required.contains(&json!(name)))
                || depth < 7 && self.rng.bool()
            {
                members.push((name.clone(), self.value(property, depth + 1)));
            }
        }
        if schema["additionalProperties"].is_object() && depth < 7 {
            for _ in 0..self.rng.usize(..4) {
                let key = schema
                    .get("propertyNames")
                    .map(|keys| self.value(keys, depth))
                    .unwrap_or_else(|| json!(self.pick(&TEXTS)));
                members.push((
                    key.as_str().unwrap_or_default().to_owned(),
                    self.value(&schema["additionalProperties"], depth + 1),
                ));
            }
        }
        if self.rng.u8(..3) == 0 {
            self.rng.shuffle(&mut members);
        }
        Map::from_iter(members).into()
    }
}
