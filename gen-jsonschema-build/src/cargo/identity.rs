//! The crates whose JSON is built into the generator, so that their source is never read.

use super::{Dependency, Graph, Origin, Package, crate_name};

pub const RUNTIME: &str = "gen_jsonschema_runtime";

/// Each with the repository that its manifest names.
const KNOWN: [(&str, &str); 17] = [
    ("chrono", "chronotope/chrono"),
    ("eserde", "mainmatter/eserde"),
    ("indexmap", "indexmap-rs/indexmap"),
    ("jiff", "BurntSushi/jiff"),
    ("rust_decimal", "paupino/rust-decimal"),
    ("schemars", "GREsau/schemars"),
    ("schemars_derive", "GREsau/schemars"),
    ("serde", "serde-rs/serde"),
    ("serde_core", "serde-rs/serde"),
    ("serde_derive", "serde-rs/serde"),
    ("serde_json", "serde-rs/json"),
    ("serde_repr", "dtolnay/serde-repr"),
    ("serde_with", "jonasbb/serde_with"),
    ("serde_with_macros", "jonasbb/serde_with"),
    ("time", "time-rs/time"),
    ("url", "servo/rust-url"),
    ("uuid", "uuid-rs/uuid"),
];

impl Graph<'_> {
    /// The name of `dependency`, if it is a known crate.
    ///
    /// On crates.io a name is an identity. Anywhere else a package called `url` may be the user's
    /// own, so it must also name the real one's repository, as a fork or a checkout does.
    pub fn known_name(&self, user: &Package, dependency: &Dependency) -> Option<&'static str> {
        let name = crate_name(&dependency.package);
        if name == RUNTIME {
            return Some(RUNTIME);
        }
        let (name, repository) = KNOWN.into_iter().find(|(known, _)| *known == name)?;
        let is_real = dependency.origin == Origin::CratesIo
            || self
                .resolve(user, dependency)
                .is_ok_and(|package| package.repository.contains(repository));
        is_real.then_some(name)
    }
}
