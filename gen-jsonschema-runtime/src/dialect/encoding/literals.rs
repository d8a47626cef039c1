//! An `enum` with a member that the provider refuses becomes one of strings that stand for the members.

use crate::dialect::profiles::Literals;
use crate::json::Head;
use crate::schema::definitions::unused_name;
use crate::schema::keywords::*;
use crate::schema::{Encoding, Node};
use crate::validate::Rule;
use serde_json::Value;
use std::collections::HashSet;

pub(in crate::dialect) fn encode(schema: &mut Node, rules: &Literals) {
    let accepts = |value: &Value| match value {
        Value::String(text) => {
            !(text.contains(rules.refused_characters) || rules.refuses_empty && text.is_empty())
        }
        other => !rules.only_strings && Head::of(other).is_scalar(),
    };
    schema.walk(|node| {
        let mut folded = HashSet::new();
        let mut is_new = |text: &str| !rules.ignores_case || folded.insert(text.to_lowercase());
        if node
            .list(ENUM)
            .iter()
            .all(|value| accepts(value) && value.as_str().is_none_or(&mut is_new))
        {
            return;
        }
        let mut old = node.take_rules();
        let meanings = old.take(ENUM).unwrap_or_default();
        let mut taken: HashSet<String> = meanings
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect();
        let mut spellings = Vec::new();
        folded.clear();
        for meaning in &meanings {
            let mut text = meaning
                .as_str()
                .map_or_else(|| meaning.to_string(), String::from);
            if text.contains(rules.refused_characters) {
                text = text.replace('"', "'").replace('\n', " ");
            }
            if text.is_empty() && rules.refuses_empty {
                text = "(empty)".to_owned();
            }
            let spelling = unused_name(&text, |text| {
                meaning != text && taken.contains(text)
                    || rules.ignores_case && folded.contains(&text.to_lowercase())
            });
            folded.insert(spelling.to_lowercase());
            spellings.push(Value::from(&*spelling));
            taken.insert(spelling);
        }
        node.set(TYPE, Type::String);
        node.set(ENUM, spellings);
        node.hints_mut().aliases = old.hints().aliases.clone();
        node.hints_mut().encoding = Some(Encoding::Respelt(meanings));
    });
}

/// What the members of `rule`'s `enum` stand for, in order.
pub(crate) fn meanings(rule: &Rule) -> &[Value] {
    match (&rule.hints().encoding, &rule.literals) {
        (Some(Encoding::Respelt(meanings)), _) => meanings,
        (_, Some(literals)) => &literals.values,
        _ => &[],
    }
}
