//! What Cargo was asked to build, as plain data.

use super::predicate;
use crate::tokens::spliced;
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const LINUX: [(&str, Option<&str>); 14] = [
    ("unix", None),
    ("target_abi", Some("")),
    ("target_arch", Some("x86_64")),
    ("target_endian", Some("little")),
    ("target_env", Some("gnu")),
    ("target_family", Some("unix")),
    ("target_os", Some("linux")),
    ("target_pointer_width", Some("64")),
    ("target_vendor", Some("unknown")),
    ("target_has_atomic", Some("8")),
    ("target_has_atomic", Some("16")),
    ("target_has_atomic", Some("32")),
    ("target_has_atomic", Some("64")),
    ("target_has_atomic", Some("ptr")),
];

/// One configuration of the package that schemas are made for.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub features: BTreeSet<String>,
    /// The target triple.
    pub target: String,
    /// The `cfg` options other than features, each with its value.
    pub options: BTreeSet<(String, Option<String>)>,
}

impl Build {
    /// What committed files describe: a release build on 64-bit Linux.
    pub fn committed(features: BTreeSet<String>) -> Self {
        let option = |(name, value): (&str, Option<&str>)| (name.into(), value.map(String::from));
        Build {
            features,
            target: "x86_64-unknown-linux-gnu".to_owned(),
            options: LINUX.map(option).into(),
        }
    }

    pub(super) fn sets(&self, name: &str, value: Option<&str>) -> bool {
        self.options
            .contains(&(name.to_owned(), value.map(String::from)))
    }

    /// Whether the key of a `[target.….dependencies]` table applies to this build.
    pub(super) fn is_for(&self, platform: &str) -> bool {
        let tokens = spliced(platform.parse::<TokenStream>().unwrap_or_default());
        match &tokens[..] {
            [_, TokenTree::Group(condition)] => {
                let is_set = |name: &str, value: Option<&str>| Some(self.sets(name, value));
                predicate::evaluate(&spliced(condition.stream()), &is_set) == Some(true)
            }
            _ => platform == self.target,
        }
    }
}

/// Where and how Cargo was run.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The folders that may be in the workspace being built, the likeliest first. That workspace's
    /// lock file chooses the versions, also when our package is only one of its dependencies.
    pub folders: Vec<PathBuf>,
    /// The folder that Cargo was run in, which decides where it finds its configuration.
    pub current_folder: Option<PathBuf>,
    /// Cargo ignores the lock file's versions, as `cargo install` does.
    pub is_unlocked: bool,
    /// Each `dependency/feature` on the command line.
    pub features: Vec<String>,
    pub cargo_home: Option<PathBuf>,
    /// Only a build script has one. It runs once Cargo has downloaded all that the build needs.
    pub out_dir: Option<PathBuf>,
}

impl Invocation {
    /// As if Cargo were run in the package's own folder.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Invocation {
            folders: vec![folder.to_owned()],
            current_folder: Some(folder.to_owned()),
            is_unlocked: false,
            features: Vec::new(),
            ..self.clone()
        }
    }
}
