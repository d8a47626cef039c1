//! Properties that are renamed, added or moved to the front to satisfy a provider.

use crate::dialect::profiles::NameRule;
use crate::schema::Node;
use crate::schema::definitions::unused_name;
use crate::schema::keywords::*;
use crate::validate::{Property, Rule};
use std::collections::{BTreeMap, HashSet};

/// A top-level key that the provider refuses, such as `!type`, is sent under a name that it accepts.
pub(in crate::dialect) fn rename_refused_keys(root: &mut Node, rule: NameRule) {
    let Some(properties) = root.get_mut(PROPERTIES) else {
        return;
    };
    let (mut renamed, mut taken) = (BTreeMap::new(), HashSet::new());
    for key in properties.keys().filter(|key| !rule.accepts(key)) {
        let mut plain: String = key
            .chars()
            .map(|char| if rule.allows(char) { char } else { '_' })
            .take(56)
            .collect();
        if !rule.accepts(&plain) {
            plain.insert(0, '_');
        }
        let sent = unused_name(&plain, |name| {
            properties.contains_key(name) || taken.contains(name)
        });
        taken.insert(sent.clone());
        renamed.insert(key.clone(), sent);
    }
    let rename = |key: &String| renamed.get(key).unwrap_or(key).clone();
    *properties = std::mem::take(properties)
        .into_iter()
        .map(|(key, property)| (rename(&key), property))
        .collect();
    root.get_mut(REQUIRED)
        .into_iter()
        .flatten()
        .for_each(|key| *key = rename(key));
    for (meant, sent) in renamed {
        let hints = root.hints_mut();
        hints
            .aliases
            .values_mut()
            .filter(|name| **name == meant)
            .for_each(|name| name.clone_from(&sent));
        hints.aliases.insert(meant.clone(), sent.clone());
        *hints.member(&sent) = hints.members.remove(&meant).unwrap_or_default();
        hints.member(&sent).meant = Some(meant);
    }
}

/// The position of the property that `key` names by its original name or a serde alias.
pub(crate) fn aliased(rule: &Rule, key: &str) -> Option<usize> {
    rule.object.position(rule.hints().aliases.get(key)?)
}

/// The key that a property has in the original schema.
pub(crate) fn meant(property: &Property) -> &str {
    property.member.meant.as_deref().unwrap_or(&property.name)
}

/// An object below the root must have a property, so it gets one that means nothing.
pub(in crate::dialect) fn fill_empty_objects(root: &mut Node) {
    root.for_each_child_mut(|_, child| {
        child.walk(|node| {
            if let Some(properties) = node
                .get_mut(PROPERTIES)
                .filter(|properties| properties.is_empty())
            {
                properties.insert(
                    "unused".to_owned(),
                    Node::typed(Type::Boolean).with(DESCRIPTION, "Leave this out."),
                );
                node.hints_mut().member("unused").is_added = true;
            }
        });
    });
}

/// Objects in one union must not open with the same key, unless its value tells them apart.
///
/// Such a key is moved to the front if there is one, and made up if there is not.
pub(in crate::dialect) fn distinguish_first_keys(schema: &mut Node) {
    let definitions = schema.get(DEFS).cloned().unwrap_or_default();
    let mut tagged_definitions = BTreeMap::new();
    schema.walk(|node| {
        let Some(branches) = node.get_mut(ANY_OF) else {
            return;
        };
        for (index, key) in first_keys(branches, &definitions) {
            match branches[index].referenced() {
                Some(name) => drop(tagged_definitions.entry(name).or_insert(key)),
                None => put_first(&mut branches[index], &key, &format!("option_{}", index + 1)),
            }
        }
    });
    for (name, key) in tagged_definitions {
        put_first(
            &mut schema.get_or_default(DEFS)[&name],
            &key,
            &name.replace(['"', '\n'], "_"),
        );
    }
}

/// The branches that need another first key, each with that key.
fn first_keys(branches: &[Node], definitions: &Named) -> Vec<(usize, String)> {
    let objects: Vec<Option<&Named>> = branches
        .iter()
        .map(|branch| properties_of(branch, definitions))
        .collect();
    let mut by_first_key: BTreeMap<&String, Vec<usize>> = BTreeMap::new();
    for (index, properties) in objects.iter().enumerate() {
        if let Some((first, _)) = properties.and_then(Named::first) {
            by_first_key.entry(first).or_default().push(index);
        }
    }
    let made_up = unused_name("variant", |key| {
        objects
            .iter()
            .flatten()
            .any(|object| object.contains_key(key))
    });
    let mut fronts = Vec::new();
    for (first, rivals) in by_first_key.iter().filter(|(_, rivals)| rivals.len() > 1) {
        let tells_apart =
            |key: &String| is_tag(rivals.iter().map(|rival| objects[*rival]?.get(key)));
        if !tells_apart(first) {
            let can_move = |key: &&String| {
                !by_first_key.contains_key(key)
                    && rivals.iter().all(|rival| !branches[*rival].has(REF))
            };
            let tag = objects[rivals[0]]
                .into_iter()
                .flat_map(Named::keys)
                .filter(can_move)
                .find(|key| tells_apart(key));
            fronts.extend(
                rivals
                    .iter()
                    .map(|rival| (*rival, tag.unwrap_or(&made_up).clone())),
            );
        }
    }
    fronts
}

fn properties_of<'a>(branch: &'a Node, definitions: &'a Named) -> Option<&'a Named> {
    let object = branch
        .referenced()
        .map_or(Some(branch), |name| definitions.get(&name))?;
    if object.is(Type::Object) {
        object.get(PROPERTIES)
    } else {
        None
    }
}

/// Whether each schema lists its values, and no two share one.
fn is_tag<'a>(mut schemas: impl Iterator<Item = Option<&'a Node>>) -> bool {
    let mut seen = HashSet::new();
    schemas.all(|schema| {
        schema
            .and_then(|schema| schema.get(ENUM))
            .is_some_and(|values| values.iter().all(|value| seen.insert(value)))
    })
}

/// Moves property `key` to the front, adding it as the constant `label` if the object lacks it.
fn put_first(object: &mut Node, key: &str, label: &str) {
    let properties = object.get_or_default(PROPERTIES);
    let existing = properties.shift_remove(key);
    let is_added = existing.is_none();
    properties.shift_insert(
        0,
        key.to_owned(),
        existing.unwrap_or_else(|| Node::typed(Type::String).with(ENUM, [label.into()])),
    );
    let names: Vec<String> = properties.keys().cloned().collect();
    object.set(REQUIRED, names);
    if is_added {
        object.hints_mut().member(key).is_added = true;
    }
}
