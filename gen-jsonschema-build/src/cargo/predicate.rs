//! The language of `cfg(…)`, which manifests and source share. `None` means "cannot know".

use crate::tokens::{is_punct, separated, string};
use proc_macro2::TokenTree;

/// Answers whether an option such as `unix` or `feature = "std"` is set.
type IsSet<'a> = dyn Fn(&str, Option<&str>) -> Option<bool> + 'a;

pub fn evaluate(predicate: &[TokenTree], is_set: &IsSet) -> Option<bool> {
    match predicate {
        [operator, TokenTree::Group(operands)] => {
            let operands = separated(operands.stream());
            let operands = operands.iter().map(|operand| evaluate(operand, is_set));
            match &*operator.to_string() {
                "all" => operands.fold(Some(true), and),
                "any" => not(operands.map(not).fold(Some(true), and)),
                "not" => not(operands.fold(Some(true), and)),
                _ => None,
            }
        }
        [name] => match &*name.to_string() {
            "true" => Some(true),
            "false" => Some(false),
            name => is_set(name, None),
        },
        [name, equals, value] if is_punct(equals, '=') => {
            is_set(&name.to_string(), Some(&string(value)?))
        }
        _ => None,
    }
}

pub fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}

pub fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}
