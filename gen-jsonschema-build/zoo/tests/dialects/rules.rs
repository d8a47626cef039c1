//! The providers' rules, checked on what is sent. Written from their documentation; it shares no code with the rewrites.

use gen_jsonschema_runtime::Dialect::{self, Anthropic, Gemini, GeminiJson, Mcp, OpenAi};
use serde_json::{Map, Value};

const OPEN_AI_FORMATS: &str = "date-time time date duration email hostname ipv4 ipv6 uuid";

fn keywords(dialect: Dialect) -> &'static str {
    match dialect {
        OpenAi => {
            "type enum anyOf $ref $defs properties required additionalProperties items title description \
             pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"
        }
        Anthropic => {
            "type enum anyOf $ref $defs properties required additionalProperties items title description pattern format minItems"
        }
        Dialect::Local => {
            "type enum anyOf properties required additionalProperties items title description pattern format \
             minimum maximum minLength maxLength minItems maxItems"
        }
        Gemini => {
            "type format title description nullable enum items minItems maxItems properties required minProperties \
             maxProperties minimum maximum minLength maxLength pattern example anyOf propertyOrdering"
        }
        _ => {
            "$defs $ref type format title description enum items prefixItems minItems maxItems minimum maximum anyOf \
             properties additionalProperties required propertyOrdering"
        }
    }
}

pub fn broken(dialect: Dialect, root: &Value) -> Vec<String> {
    let mut check = Check {
        dialect,
        root,
        broken: Vec::new(),
    };
    check.rule(
        root["type"]
            .as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case("object")),
        "the root is an object",
    );
    check.rule(
        [
            "anyOf", "oneOf", "allOf", "enum", "const", "not", "nullable",
        ]
        .iter()
        .all(|key| root.get(key).is_none()),
        "the root is plain",
    );
    for key in root["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
    {
        let is_accepted = match dialect {
            Anthropic | Mcp => key
                .chars()
                .all(|char| char.is_ascii_alphanumeric() || "_.-".contains(char)),
            Gemini => {
                key.chars()
                    .all(|char| char.is_ascii_alphanumeric() || char == '_')
                    && !key.starts_with(char::is_numeric)
            }
            _ => true,
        };
        check.rule(
            is_accepted && (1..=64).contains(&key.len()),
            "top-level keys are plain",
        );
    }
    check.node(root, 0);
    root["$defs"]
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(_, definition)| check.node(definition, 0));
    check.recursion(root, &mut Vec::new());
    check.broken
}

struct Check<'a> {
    dialect: Dialect,
    root: &'a Value,
    broken: Vec<String>,
}

fn list<'a>(node: &'a Value, keyword: &str) -> &'a [Value] {
    node[keyword].as_array().map_or(&[], Vec::as_slice)
}

fn properties(node: &Value) -> impl Iterator<Item = (&String, &Value)> {
    node["properties"].as_object().into_iter().flatten()
}

impl<'a> Check<'a> {
    fn rule(&mut self, holds: bool, rule: &str) {
        self.broken.extend((!holds).then(|| rule.to_owned()));
    }

    fn target(&self, node: &'a Value) -> &'a Value {
        node["$ref"]
            .as_str()
            .and_then(|reference| self.root.pointer(&reference[1..]))
            .unwrap_or(node)
    }

    fn node(&mut self, node: &'a Value, depth: usize) {
        let Some(keys) = node.as_object() else {
            return self.rule(false, "no boolean schemas");
        };
        let (dialect, name) = (
            self.dialect,
            node["type"].as_str().unwrap_or_default().to_lowercase(),
        );
        let depth = depth + usize::from(name == "object");
        let pattern = node["pattern"].as_str().unwrap_or_default();
        self.rule(!pattern.contains("\\p{"), "no Unicode classes");
        self.rule(
            name != "array" || keys.contains_key("items") || dialect == GeminiJson,
            "arrays have items",
        );
        if let Some(reference) = node["$ref"].as_str() {
            self.rule(
                reference.starts_with("#/$defs/") && !std::ptr::eq(self.target(node), node),
                "references name definitions",
            );
            self.rule(
                keys.len() == 1 || matches!(dialect, Anthropic | Mcp),
                "references are bare",
            );
        }
        if dialect != Mcp {
            keys.keys().for_each(|key| {
                self.rule(
                    keywords(dialect).split(' ').any(|known| known == key),
                    &format!("no `{key}`"),
                )
            });
            self.rule(!node["type"].is_array(), "one type");
            self.rule(
                dialect == GeminiJson
                    || !name.is_empty()
                    || keys.contains_key("anyOf")
                    || keys.contains_key("$ref"),
                "a type is stated",
            );
            self.rule(
                !["(?=", "(?!", "(?<", "\\b", "\\1"]
                    .iter()
                    .any(|mark| pattern.contains(mark)),
                "patterns are simple",
            );
            let beside: &[&str] = if dialect == Gemini {
                &["anyOf"]
            } else {
                &["anyOf", "title", "description"]
            };
            self.rule(
                !keys.contains_key("anyOf") || keys.keys().all(|key| beside.contains(&&**key)),
                "little stands beside `anyOf`",
            );
            self.values(node, &name);
        }
        if name == "object" && dialect != Mcp {
            self.object(node, depth);
        }
        if dialect == OpenAi {
            self.first_keys(node);
        }
        let single = ["items", "additionalProperties"]
            .map(|key| &node[key])
            .into_iter()
            .filter(|child| child.is_object());
        let children = properties(node)
            .map(|(_, child)| child)
            .chain(list(node, "anyOf"))
            .chain(list(node, "prefixItems"))
            .chain(single);
        children.for_each(|child| self.node(child, depth));
    }

    fn values(&mut self, node: &Value, name: &str) {
        if let Some(format) = node["format"].as_str() {
            let is_known = OPEN_AI_FORMATS.split(' ').any(|known| known == format);
            let is_accepted = if self.dialect == Gemini {
                format == "date-time"
            } else {
                is_known || format == "uri" && self.dialect != OpenAi
            };
            self.rule(is_accepted, "the format is accepted");
        }
        for member in list(node, "enum") {
            self.rule(
                !name.is_empty() && !member.is_array() && !member.is_object(),
                "enums are typed scalars",
            );
            self.rule(
                member.is_string() || matches!(self.dialect, OpenAi | Anthropic | Dialect::Local),
                "enums are strings",
            );
            self.rule(
                self.dialect != OpenAi
                    || !member
                        .as_str()
                        .is_some_and(|text| text.contains(['"', '\n'])),
                "literals are plain",
            );
        }
        self.rule(
            self.dialect != Anthropic || node["minItems"].as_u64() <= Some(1),
            "`minItems` is 0 or 1",
        );
        let is_defined = |name: &str| {
            "STRING NUMBER INTEGER BOOLEAN ARRAY OBJECT"
                .split(' ')
                .any(|known| known == name)
        };
        self.rule(
            self.dialect != Gemini || node["type"].as_str().is_none_or(is_defined),
            "types are upper case",
        );
    }

    fn object(&mut self, node: &Value, depth: usize) {
        let names: Vec<Value> = properties(node)
            .map(|(name, _)| name.as_str().into())
            .collect();
        let required = list(node, "required");
        self.rule(
            names
                .iter()
                .filter(|name| required.contains(name))
                .eq(required),
            "`required` follows `properties`",
        );
        match self.dialect {
            OpenAi | Anthropic => {
                self.rule(
                    node["additionalProperties"] == false && node["properties"].is_object(),
                    "objects are closed",
                );
                self.rule(names.starts_with(required), "optional properties come last");
                self.rule(
                    self.dialect != OpenAi || names == required && depth <= 10,
                    "all is required, within ten levels",
                );
            }
            Gemini => {
                self.rule(
                    !names.is_empty() || depth == 1,
                    "nested objects have properties",
                );
                self.rule(
                    list(node, "propertyOrdering") == names,
                    "the order is given",
                );
            }
            _ => {}
        }
    }

    fn first_keys(&mut self, node: &'a Value) {
        let firsts: Vec<_> = list(node, "anyOf")
            .iter()
            .filter_map(|branch| properties(self.target(branch)).next())
            .collect();
        for (at, (key, schema)) in firsts.iter().enumerate() {
            let differs = |other: &Value| {
                !list(schema, "enum").is_empty()
                    && !list(other, "enum").is_empty()
                    && list(schema, "enum") != list(other, "enum")
            };
            self.rule(
                firsts[..at]
                    .iter()
                    .all(|(other_key, other)| other_key != key || differs(other)),
                "first keys tell branches apart",
            );
        }
    }

    /// `open` holds the references since the last place at which a value could have ended.
    fn recursion(&mut self, node: &'a Value, open: &mut Vec<(&'a str, bool)>) {
        if let Some(reference) = node["$ref"].as_str() {
            if let Some(at) = open.iter().position(|(other, _)| *other == reference) {
                let can_end = open[at..].iter().any(|(_, can_end)| *can_end);
                return self.rule(
                    matches!(self.dialect, OpenAi | Mcp) || self.dialect == GeminiJson && can_end,
                    "recursion is allowed",
                );
            }
            open.push((reference, false));
            self.recursion(self.target(node), open);
            open.pop();
        }
        let members = properties(node).map(|(name, child)| {
            (
                child,
                !list(node, "required").contains(&name.as_str().into()),
            )
        });
        let collections = [
            (&node["items"], node["minItems"].is_null()),
            (&node["additionalProperties"], true),
        ];
        let parts = list(node, "anyOf")
            .iter()
            .chain(list(node, "prefixItems"))
            .map(|child| (child, false));
        for (child, can_end) in members
            .chain(collections)
            .chain(parts)
            .filter(|(child, _)| child.is_object())
        {
            open.push(("", can_end));
            self.recursion(child, open);
            open.pop();
        }
    }
}
