//! Seeded JSON for a schema, with a taste for edges.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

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

    fn pick<'v, T>(&mut self, choices: &'v [T]) -> &'v T {
        &choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self, schema: &'a Value, depth: usize) -> Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.value(self.root.pointer(&reference[1..]).unwrap(), depth + 1);
        }
        if let Some(branches) = schema["anyOf"].as_array() {
            // Deep down, only the branch with the fewest references is sure to end.
            let simplest = || {
                branches
                    .iter()
                    .min_by_key(|branch| branch.to_string().matches("$ref").count())
                    .unwrap()
            };
            let branch = if depth > 8 {
                simplest()
            } else {
                self.pick(branches)
            };
            return self.value(branch, depth);
        }
        if let Some(value) = schema
            .get("const")
            .or_else(|| Some(self.pick(schema["enum"].as_array()?)))
        {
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

    /// Within 32 bits unless bounds say more, since wider types state no upper bound.
    fn integer(&mut self, schema: &Value) -> Value {
        let bound = |keyword: &str| schema[keyword].as_i64();
        let min = bound("minimum")
            .max(bound("exclusiveMinimum").map(|above| above + 1))
            .unwrap_or(i32::MIN.into());
        let max = [
            bound("maximum"),
            bound("exclusiveMaximum").map(|below| below - 1),
        ]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(i32::MAX.into());
        let choices = [
            min,
            max,
            self.rng.i64(min..=max),
            0.clamp(min, max),
            self.rng.i64(-9..=9).clamp(min, max),
        ];
        let step = bound("multipleOf").unwrap_or(1);
        let int = *self.pick(&choices) / step * step;
        if self.spells_floats && int.abs() < 1 << 40 && self.rng.u8(..6) == 0 {
            (int as f64).into()
        } else {
            int.into()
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
        let number = (f64::from(self.rng.i32(-4000..4000)) / 8.0).clamp(min, max);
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
            Some("email") => &["someone@example.com"],
            Some("ipv4") => &["0.0.0.0", "255.255.255.255", "192.0.2.7"],
            Some("ipv6") => &["::", "2001:db8::1", "::ffff:192.0.2.7"],
            _ => &[],
        };
        if !examples.is_empty() {
            return self.pick(examples).to_string();
        }
        let mut text = String::new();
        match schema["pattern"].as_str() {
            Some(pattern) => self.matching(&regex_syntax::parse(pattern).unwrap(), &mut text),
            None => {
                let length = |keyword: &str| schema[keyword].as_u64().map(|length| length as usize);
                let chars: Vec<char> = self.pick(&TEXTS).chars().collect();
                let wanted = chars.len().clamp(
                    length("minLength").unwrap_or(0),
                    length("maxLength").unwrap_or(99),
                );
                text.extend(chars.into_iter().chain(std::iter::repeat('é')).take(wanted));
            }
        }
        text
    }

    fn matching(&mut self, pattern: &Hir, text: &mut String) {
        match pattern.kind() {
            HirKind::Literal(literal) => text.push_str(str::from_utf8(&literal.0).unwrap()),
            HirKind::Class(Class::Unicode(class)) => {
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
        let max = count("maxItems").unwrap_or(min + if depth > 6 { 0 } else { 3 });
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
                    key.as_str().unwrap().to_owned(),
                    self.value(&schema["additionalProperties"], depth + 1),
                ));
            }
        }
        if self.rng.u8(..3) == 0 {
            self.rng.shuffle(&mut members);
        }
        Map::from_iter(members).into()
    }

    /// Changes `value` in one place, most often so that its schema refuses it.
    pub fn mutate(&mut self, value: &mut Value) {
        let descends = self.rng.u8(..4) > 0;
        match value {
            Value::Array(items) if descends && !items.is_empty() => {
                let index = self.rng.usize(..items.len());
                self.mutate(&mut items[index]);
            }
            Value::Object(members) if descends && !members.is_empty() => {
                let index = self.rng.usize(..members.len());
                self.mutate(members.values_mut().nth(index).unwrap());
            }
            Value::Array(items) if self.rng.bool() => match self.rng.bool() {
                true => drop(items.pop()),
                false => items.push(items.first().cloned().unwrap_or_default()),
            },
            Value::Object(members) if self.rng.u8(..4) > 0 => {
                match self.rng.choice(members.keys().cloned().collect::<Vec<_>>()) {
                    Some(key) if self.rng.bool() => drop(members.shift_remove(&key)),
                    _ => drop(members.insert(
                        self.pick(&["extra", "type", "id", "0", "next"]).to_string(),
                        json!(1),
                    )),
                }
            }
            Value::String(text) if self.rng.bool() => text.push(*self.pick(&['x', '0', '🦀'])),
            Value::Number(number) if self.rng.bool() => {
                *value = (number.as_f64().unwrap() + self.pick(&[1.0, -1.0, 0.5, 0.0])).into()
            }
            _ => {
                *value = self
                    .pick(&[
                        json!(null),
                        json!(true),
                        json!(-1),
                        json!(256),
                        json!(1.5),
                        json!("x"),
                        json!([]),
                        json!({}),
                    ])
                    .clone()
            }
        }
    }
}

/// Where `written` lacks something that `read` had. With `respells`, scalars only have to be there.
pub fn dropped(read: &Value, written: &Value, respells: bool) -> Option<String> {
    match (read, written) {
        (Value::Object(read), Value::Object(written)) => {
            read.iter()
                .find_map(|(key, member)| match written.get(key) {
                    Some(kept) => Some(format!("/{key}{}", dropped(member, kept, respells)?)),
                    None => (!member.is_null()).then(|| format!("/{key}")),
                })
        }
        (Value::Array(read), Value::Array(written)) if read.len() <= written.len() => {
            let is_kept = |item: &Value| {
                written
                    .iter()
                    .any(|kept| dropped(item, kept, respells).is_none())
            };
            read.iter()
                .position(|item| !is_kept(item))
                .map(|index| format!("/{index}"))
        }
        (Value::Number(read), Value::Number(written)) if read.as_f64() == written.as_f64() => None,
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), _) => Some(String::new()),
        _ => (read != written && !respells).then(String::new),
    }
}
