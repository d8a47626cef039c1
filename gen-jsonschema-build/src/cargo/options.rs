//! The `cfg` options that one package is compiled with.

use super::unify::Unifier;
use super::{Build, Dependency, DependencyKind, Graph, Package};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Names that only rustc and its tools set, besides those that start with `target_`.
const WELL_KNOWN: [&str; 8] = [
    "unix",
    "windows",
    "debug_assertions",
    "doc",
    "doctest",
    "docsrs",
    "miri",
    "clippy",
];

pub struct Options<'a> {
    unifier: Rc<Unifier<'a>>,
    package: Rc<Package>,
    /// The features that the way from our package to this one turns on. They answer most
    /// questions without the lock file.
    features: BTreeSet<String>,
    script: OnceCell<Script>,
}

/// What a package's build script can add with `cargo::rustc-cfg`.
#[derive(Default)]
struct Script {
    /// What follows each `rustc-cfg` in its text, up to the end of the line.
    lines: Vec<String>,
    /// It runs code that is not in its own file, which may print such lines too.
    has_helpers: bool,
}

impl<'a> Options<'a> {
    /// Those of the package that schemas are made for.
    pub fn new(graph: &'a Graph<'a>, build: Build) -> Self {
        Options {
            package: Rc::clone(&graph.own),
            features: build.features.clone(),
            unifier: Rc::new(Unifier::new(graph, build)),
            script: OnceCell::new(),
        }
    }

    /// Whether an entry of this package's manifest is for the platform being built.
    pub fn is_for_platform(&self, dependency: &Dependency) -> bool {
        let platform = dependency.platform.as_ref();
        platform.is_none_or(|platform| self.unifier.build.is_for(platform))
    }

    /// Those of `package`, which a name has led into through the entry `used` of this package.
    pub fn of_dependency(&self, used: &Dependency, package: &Rc<Package>) -> Self {
        let mut asked = Vec::new();
        for entry in &self.package.dependencies {
            if entry.key == used.key && entry.kind == used.kind && self.is_for_platform(entry) {
                asked.append(&mut self.package.asked_of(entry, &self.features));
            }
        }
        let (own, build) = (&self.unifier.graph.own, &self.unifier.build);
        for entry in &own.dependencies {
            if (&entry.package, &entry.origin, &entry.requirement)
                == (&used.package, &used.origin, &used.requirement)
                && entry.kind == DependencyKind::Normal
                && self.is_for_platform(entry)
                && own.activates(entry, &build.features)
            {
                asked.append(&mut own.asked_of(entry, &build.features));
            }
        }
        Options {
            unifier: Rc::clone(&self.unifier),
            package: Rc::clone(package),
            features: package.enabled_by(asked),
            script: OnceCell::new(),
        }
    }

    /// `None` if it cannot be known.
    pub fn is_set(&self, name: &str, value: Option<&str>) -> Option<bool> {
        match (name, value) {
            ("feature", Some(feature)) => self.has_feature(feature),
            // Cargo tells a build script the target's default, whatever the profile says.
            ("panic", _) => None,
            _ if self.unifier.build.sets(name, value) => Some(true),
            _ if name.starts_with("target_") || WELL_KNOWN.contains(&name) => Some(false),
            _ if self.script().has_helpers || self.script().may_print(name) => None,
            _ => Some(false),
        }
    }

    fn has_feature(&self, feature: &str) -> Option<bool> {
        if self.features.contains(feature) {
            return Some(true);
        }
        let is_own = Rc::ptr_eq(&self.package, &self.unifier.graph.own);
        let is_declared = self.package.features.contains_key(feature);
        if is_declared && !is_own && self.unifier.has_feature(&self.package, feature)? {
            return Some(true);
        }
        let script = self.script();
        if script.may_print(feature) || script.has_helpers && !is_declared {
            None
        } else {
            Some(false)
        }
    }

    fn script(&self) -> &Script {
        self.script.get_or_init(|| {
            let files = self.unifier.graph.files;
            let Some(file) = self
                .package
                .script
                .as_ref()
                .and_then(|path| files.read(path).ok())
            else {
                return Script::default();
            };
            let is_helper = |dependency: &Dependency| {
                dependency.kind == DependencyKind::Build
                    && dependency.package != "gen-jsonschema-build"
            };
            let mut words = file
                .text
                .split(|char: char| !char.is_alphanumeric() && char != '_');
            let after = file.text.split("rustc-cfg").skip(1);
            Script {
                lines: after
                    .map(|rest| rest.lines().next().unwrap_or_default().to_owned())
                    .collect(),
                has_helpers: self.package.dependencies.iter().any(is_helper)
                    || words.any(|word| word == "mod" || word == "include"),
            }
        })
    }
}

impl Script {
    /// A line sets what it names, or anything at all if its text is put together at run time.
    fn may_print(&self, name: &str) -> bool {
        self.lines.iter().any(|line| {
            let call = line.split(';').next().unwrap_or(line);
            let is_literal = call.ends_with(')') && !call.contains(['{', ',', '+']);
            !is_literal || call.contains(name)
        })
    }
}
