//! The last step of compiling: flatten unions, and work out the shortcuts that spare most values a close look.

use super::rules::{Bound, Count};
use super::union::Union;
use super::{Id, Purpose, Rule, Tables};
use crate::json::{Number, Types};
use std::collections::HashSet;

/// Unions that lead to one another in a chain each get all the branches further down, which is quadratic.
const MAX_BRANCHES: usize = 1_000_000;

impl Tables {
    /// Fails with a union that cannot be used, and the reason.
    pub(super) fn link(&mut self, purpose: Purpose) -> Result<(), (Id, &'static str)> {
        let mut unions = Vec::new();
        for (id, rule) in self.rules.iter_mut().enumerate() {
            if rule.union.is_some() {
                unions.push(id);
            } else if rule.foreign.is_none() {
                (rule.free, rule.free_integers) = (free_types(rule), free_integers(rule));
                rule.for_arrays = rule.types.has(Types::ARRAY).then_some(id);
                rule.for_objects = rule.types.has(Types::OBJECT).then_some(id);
            }
        }
        // A `$ref` comes before its target, so going backwards flattens a chain of them in one pass.
        let mut steps = 0;
        for &id in unions.iter().rev() {
            let branches = self.flatten(id, &mut steps);
            if branches.is_empty() {
                return Err((id, "`$ref` leads only back to itself"));
            }
            if steps > MAX_BRANCHES {
                return Err((
                    id,
                    "its unions have over a million branches in all, counting those behind `$ref`",
                ));
            }
            self.sum_up(id, branches);
        }
        for id in unions {
            let clues = self.clues(&self[id], purpose);
            if let Some(union) = &mut self.rules[id].union {
                union.clues = clues;
            }
        }
        Ok(())
    }

    fn flatten(&self, id: Id, steps: &mut usize) -> Vec<Id> {
        let (mut flat, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![id]);
        while let Some(next) = pending.pop() {
            *steps += 1;
            if seen.insert(next) {
                match &self[next].union {
                    Some(union) => pending.extend(union.branches.iter().rev()),
                    None => flat.push(next),
                }
            }
        }
        flat
    }

    fn sum_up(&mut self, id: Id, branches: Vec<Id>) {
        let taking = |types| {
            branches
                .iter()
                .copied()
                .filter(|branch| self[*branch].types.has(types))
                .collect::<Vec<Id>>()
        };
        let (scalars, arrays, objects) = (
            taking(Types::SCALARS),
            taking(Types::ARRAY),
            taking(Types::OBJECT),
        );
        let has_catch_all = branches
            .iter()
            .any(|branch| self[*branch].hints().is_catch_all);
        let only = |candidates: &[Id]| match *candidates {
            [only] if self[only].foreign.is_none() && !has_catch_all => Some(only),
            _ => None,
        };
        let rules = || branches.iter().map(|branch| &self[*branch]);
        self.rules[id] = Rule {
            types: rules().map(|branch| branch.types).collect(),
            free: rules().map(|branch| branch.free).collect(),
            free_integers: rules().find_map(|branch| branch.free_integers),
            equality: rules().find_map(|branch| branch.equality),
            for_arrays: only(&arrays),
            for_objects: only(&objects),
            union: Some(Box::new(Union {
                id,
                has_catch_all,
                scalars,
                arrays,
                objects,
                ..Union::new(branches.clone())
            })),
            ..Rule::default()
        };
    }
}

fn free_types(rule: &Rule) -> Types {
    let mut free = rule.types & Types::SCALARS;
    if rule.literals.is_some() || rule.hints().encoding.is_some() {
        return Types::NONE;
    }
    if !rule.bounds.is_empty() {
        free = free.without(Types::NUMBER);
    }
    if rule.length != Count::default() || rule.format.is_some() || rule.text.is_some() {
        free = free.without(Types::STRING);
    }
    free
}

fn free_integers(rule: &Rule) -> Option<(i64, i64)> {
    if !rule.types.has(Types::INTEGER) || rule.literals.is_some() {
        return None;
    }
    let (mut min, mut max) = (i128::from(i64::MIN), i128::from(i64::MAX));
    for bound in &rule.bounds {
        match *bound {
            Bound::AtLeast(Number::Int(limit)) => min = min.max(limit),
            Bound::AtMost(Number::Int(limit)) => max = max.min(limit),
            _ => return None,
        }
    }
    Some((min.try_into().ok()?, max.try_into().ok()?))
}
