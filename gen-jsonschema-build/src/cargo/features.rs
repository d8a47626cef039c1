//! Which features of one package turn on which.

use super::{Dependency, Package};
use crate::diagnostic::Diagnostic;
use std::collections::BTreeSet;

impl Package {
    /// An optional dependency is a feature too, unless some feature names it with `dep:`.
    pub(super) fn add_implicit_features(&mut self) {
        for dependency in self
            .dependencies
            .iter()
            .filter(|dependency| dependency.is_optional)
        {
            let explicit = format!("dep:{}", dependency.key);
            if !self
                .features
                .values()
                .any(|enables| enables.contains(&explicit))
            {
                self.features
                    .entry(dependency.key.clone())
                    .or_insert(vec![explicit]);
            }
        }
    }

    pub(super) fn check_features(&mut self) {
        let known: Vec<&str> = self.features.keys().map(String::as_str).collect();
        for (name, site) in self.settings.features.iter().flatten() {
            if !known.contains(&&**name) && name != "default" {
                self.errors.push(
                    Diagnostic::at(site, format!("this package has no feature `{name}`"))
                        .expected(name, &known),
                );
            }
        }
    }

    /// The features that committed files describe.
    pub fn committed_features(&self) -> BTreeSet<String> {
        match &self.settings.features {
            Some(listed) => self.enabled_by(listed.iter().map(|(name, _)| name.clone()).collect()),
            None => self.features.keys().cloned().collect(),
        }
    }

    /// The features in `pending`, and all that they turn on.
    pub fn enabled_by(&self, mut pending: Vec<String>) -> BTreeSet<String> {
        let mut enabled = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if let Some(enables) = self.features.get(&name)
                && enabled.insert(name)
            {
                // `dependency/feature` also turns on a feature named like the dependency, if that is optional.
                let is_optional = |key: &str| {
                    self.dependencies
                        .iter()
                        .any(|other| other.key == key && other.is_optional)
                };
                let own = enables
                    .iter()
                    .filter_map(|entry| match entry.split_once('/') {
                        Some((key, _)) => is_optional(key).then_some(key),
                        None => Some(&**entry),
                    });
                pending.extend(own.map(String::from));
            }
        }
        enabled
    }

    /// Whether `dependency` is built when the features of this package are `enabled`.
    pub(super) fn activates(&self, dependency: &Dependency, enabled: &BTreeSet<String>) -> bool {
        let mut entries = enabled
            .iter()
            .filter_map(|name| self.features.get(name))
            .flatten();
        !dependency.is_optional
            || entries.any(|entry| {
                let key = entry.split_once('/').map(|(key, _)| key);
                key.or(entry.strip_prefix("dep:")) == Some(&dependency.key)
            })
    }

    /// The features that this package asks of `dependency` when its own are `enabled`. Others may ask for more.
    pub fn asked_of(&self, dependency: &Dependency, enabled: &BTreeSet<String>) -> Vec<String> {
        let entries = enabled
            .iter()
            .filter_map(|name| self.features.get(name))
            .flatten();
        let forwarded = entries.filter_map(|entry| entry.split_once('/'));
        let forwarded = forwarded.filter(|(key, _)| key.trim_end_matches('?') == dependency.key);
        forwarded
            .map(|(_, feature)| feature.to_owned())
            .chain(dependency.features.iter().cloned())
            .collect()
    }
}
