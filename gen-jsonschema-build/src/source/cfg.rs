//! Evaluates `cfg` and `cfg_attr`, with an answer for "cannot know".

use super::items::{is_mark, is_word, separated};
use proc_macro2::{TokenStream, TokenTree};
use std::cell::Cell;
use std::collections::BTreeSet;

/// Names that rustc and Cargo set. If one is not set, it is false; any other could be set by a build script.
const WELL_KNOWN: [&str; 9] = [
    "unix",
    "windows",
    "debug_assertions",
    "panic",
    "doc",
    "doctest",
    "docsrs",
    "miri",
    "clippy",
];

const LINUX: [(&str, Option<&str>); 15] = [
    ("unix", None),
    ("panic", Some("unwind")),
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

/// The options that one build sets.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub features: BTreeSet<String>,
    pub options: BTreeSet<(String, Option<String>)>,
}

impl Build {
    /// What committed files describe: a release build on 64-bit Linux.
    pub fn committed(features: BTreeSet<String>) -> Self {
        Build {
            features,
            options: LINUX
                .iter()
                .map(|(name, value)| (name.to_string(), value.map(String::from)))
                .collect(),
        }
    }
}

/// Whether a condition holds, without and with `cfg(test)`. One run of a build script serves both builds.
#[derive(Clone, Copy, PartialEq)]
pub struct Truth {
    pub normally: Option<bool>,
    pub in_tests: Option<bool>,
}

impl Truth {
    pub const YES: Truth = Truth::always(Some(true));
    pub const NO: Truth = Truth::always(Some(false));

    const fn always(value: Option<bool>) -> Self {
        Truth {
            normally: value,
            in_tests: value,
        }
    }

    pub fn and(self, other: Truth) -> Truth {
        let and = |a: Option<bool>, b: Option<bool>| {
            if a == Some(false) || b == Some(false) {
                Some(false)
            } else {
                a.and(b)
            }
        };
        Truth {
            normally: and(self.normally, other.normally),
            in_tests: and(self.in_tests, other.in_tests),
        }
    }

    fn not(self) -> Truth {
        Truth {
            normally: self.normally.map(|value| !value),
            in_tests: self.in_tests.map(|value| !value),
        }
    }

    pub fn is_test_only(self) -> bool {
        self.normally == Some(false)
    }

    /// The answer in every build where `context` can hold, if it is the same in all of them.
    pub fn within(self, context: Truth) -> Option<bool> {
        match (context.normally, context.in_tests) {
            (Some(false), _) => self.in_tests,
            (_, Some(false)) => self.normally,
            _ => self.normally.filter(|_| self.normally == self.in_tests),
        }
    }
}

pub struct Cfg {
    pub build: Build,
    /// Other crates can turn on more features of a dependency, and its tests are never compiled.
    is_dependency: bool,
    /// Another configuration that each question is also put to.
    twin: Option<Box<Cfg>>,
    has_diverged: Cell<bool>,
}

/// An attribute, with the condition under which `cfg_attr` applies it.
pub struct Conditional {
    pub tokens: Vec<TokenTree>,
    pub truth: Truth,
}

impl Cfg {
    pub fn new(build: Build, twin: Option<Build>) -> Self {
        let twin = twin.map(|twin| Box::new(Cfg::new(twin, None)));
        Cfg {
            build,
            is_dependency: false,
            twin,
            has_diverged: Cell::default(),
        }
    }

    pub fn of_dependency(&self, features: &impl Fn(&BTreeSet<String>) -> BTreeSet<String>) -> Self {
        Cfg {
            build: Build {
                features: features(&self.build.features),
                options: self.build.options.clone(),
            },
            is_dependency: true,
            twin: self
                .twin
                .as_ref()
                .map(|twin| Box::new(twin.of_dependency(features))),
            has_diverged: Cell::default(),
        }
    }

    /// Whether the twin has answered some question differently. If not, all results hold for it too.
    pub fn has_diverged(&self) -> bool {
        self.has_diverged.get()
    }

    pub fn evaluate(&self, predicate: &[TokenTree]) -> Truth {
        let truth = self.truth(predicate);
        if self
            .twin
            .as_ref()
            .is_some_and(|twin| twin.truth(predicate) != truth)
        {
            self.has_diverged.set(true);
        }
        truth
    }

    fn truth(&self, predicate: &[TokenTree]) -> Truth {
        match predicate {
            [operator, TokenTree::Group(operands)] => {
                let operands = separated(operands.stream());
                let operands = operands.iter().map(|operand| self.truth(operand));
                match &*operator.to_string() {
                    "all" => operands.fold(Truth::YES, Truth::and),
                    "any" => operands.map(Truth::not).fold(Truth::YES, Truth::and).not(),
                    "not" => operands.fold(Truth::YES, Truth::and).not(),
                    _ => Truth::always(None),
                }
            }
            [name] if is_word(name, "test") => Truth {
                normally: Some(false),
                in_tests: Some(!self.is_dependency),
            },
            [name] => Truth::always(self.is_set(name.to_string(), None)),
            [name, equals, TokenTree::Literal(value)] if is_mark(equals, '=') => {
                match syn::Lit::new(value.clone()) {
                    syn::Lit::Str(value) => {
                        Truth::always(self.is_set(name.to_string(), Some(value.value())))
                    }
                    _ => Truth::always(None),
                }
            }
            _ => Truth::always(None),
        }
    }

    fn is_set(&self, name: String, value: Option<String>) -> Option<bool> {
        match (&*name, &value) {
            ("true" | "false", None) => Some(name == "true"),
            ("feature", Some(feature)) if self.build.features.contains(feature) => Some(true),
            ("feature", _) => (!self.is_dependency).then_some(false),
            _ => {
                let is_known = name.starts_with("target_") || WELL_KNOWN.contains(&&*name);
                Some(self.build.options.contains(&(name, value)))
                    .filter(|is_set| *is_set || is_known)
            }
        }
    }

    /// Unfolds `cfg_attr`, keeping the attributes whose first word is `wanted` and that may apply.
    pub fn expand(
        &self,
        attribute: Vec<TokenTree>,
        wanted: &impl Fn(&TokenTree) -> bool,
    ) -> Vec<Conditional> {
        match &attribute[..] {
            [name, TokenTree::Group(arguments)] if is_word(name, "cfg_attr") => {
                let mut arguments = separated(arguments.stream()).into_iter();
                let predicate = arguments.next().unwrap_or_default();
                let mut inner: Vec<_> = arguments
                    .flat_map(|attribute| self.expand(attribute, wanted))
                    .collect();
                if !inner.is_empty() {
                    let truth = self.evaluate(&predicate);
                    inner
                        .iter_mut()
                        .for_each(|inner| inner.truth = inner.truth.and(truth));
                    inner.retain(|inner| inner.truth != Truth::NO);
                }
                inner
            }
            [name, ..] if wanted(name) => vec![Conditional {
                tokens: attribute,
                truth: Truth::YES,
            }],
            _ => Vec::new(),
        }
    }

    /// Those of `attributes` that are called `name`.
    pub fn named(&self, attributes: &[TokenStream], name: &str) -> Vec<Conditional> {
        let expand = |attribute: &TokenStream| {
            self.expand(attribute.clone().into_iter().collect(), &|first| {
                is_word(first, name)
            })
        };
        attributes.iter().flat_map(expand).collect()
    }

    /// Whether something with these attributes is compiled.
    pub fn presence(&self, attributes: &[TokenStream]) -> Truth {
        self.named(attributes, "cfg").iter().fold(
            Truth::YES,
            |presence, Conditional { tokens, truth }| {
                let Some(TokenTree::Group(predicate)) = tokens.get(1) else {
                    return presence;
                };
                let holds = self.evaluate(&separated(predicate.stream()).concat());
                presence.and(truth.and(holds.not()).not())
            },
        )
    }
}
