//! Null is sent for absence where every property must be required, and absence for null where one must be optional.

use super::{boxed, leaves};
use crate::dialect::normalize::required_names;
use crate::dialect::profiles::Optional;
use crate::json::Types;
use crate::schema::Node;
use crate::schema::keywords::*;
use crate::validate::{Property, Tables};

/// Makes properties required, with null standing for their absence.
pub(in crate::dialect) fn encode(schema: &mut Node, optional: Optional) {
    let definitions = schema.get(DEFS).cloned().unwrap_or_default();
    schema.walk(|node| {
        let (required, hints) = (required_names(node), node.hints().clone());
        let Some(properties) = node.get_mut(PROPERTIES) else {
            return;
        };
        let count = match optional {
            Optional::OnlyLast => properties
                .keys()
                .rposition(|name| required.contains(name))
                .map_or(0, |last| last + 1),
            _ => properties.len(),
        };
        let names: Vec<String> = properties.keys().take(count).cloned().collect();
        let mut stand_ins = Vec::new();
        for (name, property) in properties
            .iter_mut()
            .take(count)
            .filter(|(name, _)| !required.contains(*name))
        {
            if leaves(property, &definitions)
                .iter()
                .any(|leaf| leaf.names_null())
            {
                // Only the generator can know that null and absence decode alike. In a schema from elsewhere, null may
                // mean "clear this value".
                let has_other_default = property
                    .get(DEFAULT)
                    .is_some_and(|default| !default.is_null());
                if hints.is_generated
                    && !has_other_default
                    && !hints
                        .members
                        .get(name)
                        .is_some_and(|member| member.null_differs)
                {
                    continue;
                }
                let inner = property.take_rules();
                property.extend(boxed::boxed(inner, boxed::KEY));
                property.describe(
                    r#"Give null to leave this out, and {"value": null} to set it to null."#,
                );
            }
            property.add_null_branch();
            stand_ins.push(name.clone());
        }
        node.set(REQUIRED, names);
        stand_ins
            .iter()
            .for_each(|name| node.hints_mut().member(name).null_is_absent = true);
    });
}

/// Makes the required properties that `picks` optional, with their absence standing for null.
pub(in crate::dialect) fn leave_out(node: &mut Node, picks: impl Fn(&Node) -> bool) {
    for name in required_names(node) {
        if node
            .get(PROPERTIES)
            .and_then(|properties| properties.get(&name))
            .is_some_and(&picks)
        {
            node.get_or_default(REQUIRED).retain(|other| *other != name);
            node.hints_mut().member(&name).absent_is_null = true;
        }
    }
}

/// What null in a reply means for a property.
#[derive(PartialEq)]
pub(crate) enum Null {
    Itself,
    /// The dialect asked for it to mean absence.
    Absence,
    /// The property is optional and cannot be null, so it can mean nothing else.
    SlipForAbsence,
}

pub(crate) fn meaning(property: &Property, wire: &Tables) -> Null {
    if property.member.null_is_absent {
        Null::Absence
    } else if !property.is_required && !wire[property.rule].types.has(Types::NULL) {
        Null::SlipForAbsence
    } else {
        Null::Itself
    }
}
