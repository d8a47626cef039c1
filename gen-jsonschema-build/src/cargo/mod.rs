//! What Cargo knows about a build, read from its files. A build script must not run `cargo`, which
//! would take locks, and might write or download.

mod build;
mod dependency;
mod features;
mod graph;
mod identity;
mod lock;
mod options;
mod package;
pub mod predicate;
mod settings;
mod sources;
mod table;
mod unify;
mod workspace;

pub use build::{Build, Invocation};
pub use dependency::{Dependency, DependencyKind, Origin};
pub use graph::Graph;
pub use identity::RUNTIME;
pub use options::Options;
pub use package::{Package, Target, is_copy};
pub use settings::{Refs, Replacement, Settings};

/// Whether `text` fits a pattern in which `*` stands for any text.
pub fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let Some(mut rest) = text.strip_prefix(head) else {
        return false;
    };
    let mut pieces = tail.split('*');
    let last = pieces.next_back().unwrap_or_default();
    for piece in pieces {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

/// A package's name as source spells it.
fn crate_name(name: &str) -> String {
    name.replace('-', "_")
}
