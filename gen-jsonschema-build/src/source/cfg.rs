//! Evaluates `cfg` and `cfg_attr`, with an answer for "cannot know".

use crate::cargo::predicate::{self, and, not};
use crate::cargo::{Build, Dependency, Graph, Options, Package};
use crate::tokens::{is_ident, separated, spliced};
use proc_macro2::{TokenStream, TokenTree};
use std::cell::Cell;
use std::rc::Rc;

/// Whether a condition holds, without and with `cfg(test)`. One run of a build script serves both
/// builds. `None` is "cannot know".
#[derive(Clone, Copy, PartialEq)]
pub struct Truth {
    pub normally: Option<bool>,
    pub in_tests: Option<bool>,
}

impl Truth {
    pub const YES: Truth = Truth::always(Some(true));
    pub const NO: Truth = Truth::always(Some(false));

    pub(super) const fn always(value: Option<bool>) -> Self {
        Truth {
            normally: value,
            in_tests: value,
        }
    }

    pub fn and(self, other: Truth) -> Truth {
        Truth {
            normally: and(self.normally, other.normally),
            in_tests: and(self.in_tests, other.in_tests),
        }
    }

    pub(super) fn or(self, other: Truth) -> Truth {
        self.not().and(other.not()).not()
    }

    pub(super) fn not(self) -> Truth {
        Truth {
            normally: not(self.normally),
            in_tests: not(self.in_tests),
        }
    }

    pub fn when(self, is_tested: bool) -> Option<bool> {
        if is_tested {
            self.in_tests
        } else {
            self.normally
        }
    }
}

/// The configuration of one package.
pub struct Cfg<'a> {
    options: Options<'a>,
    /// Another configuration that each question is also put to.
    twin: Option<Options<'a>>,
    /// The tests of a dependency are never compiled.
    has_tests: bool,
    has_diverged: Cell<bool>,
}

/// An attribute, with the condition under which `cfg_attr` applies it.
pub struct Conditional {
    pub tokens: Vec<TokenTree>,
    pub truth: Truth,
}

impl<'a> Cfg<'a> {
    pub fn new(graph: &'a Graph<'a>, build: Build, twin: Option<Build>) -> Self {
        Cfg {
            options: Options::new(graph, build),
            twin: twin.map(|twin| Options::new(graph, twin)),
            has_tests: true,
            has_diverged: Cell::default(),
        }
    }

    pub(super) fn of_dependency(&self, dependency: &Dependency, package: &Rc<Package>) -> Self {
        Cfg {
            options: self.options.of_dependency(dependency, package),
            twin: self
                .twin
                .as_ref()
                .map(|twin| twin.of_dependency(dependency, package)),
            has_tests: false,
            has_diverged: Cell::default(),
        }
    }

    /// Whether the twin has answered some question differently. If not, all results hold for it too.
    pub(super) fn has_diverged(&self) -> bool {
        self.has_diverged.get()
    }

    fn ask<T: PartialEq>(&self, question: impl Fn(&Options) -> T) -> T {
        let answer = question(&self.options);
        if self
            .twin
            .as_ref()
            .is_some_and(|twin| question(twin) != answer)
        {
            self.has_diverged.set(true);
        }
        answer
    }

    pub(super) fn is_for_platform(&self, dependency: &Dependency) -> bool {
        self.ask(|options| options.is_for_platform(dependency))
    }

    fn evaluate(&self, condition: &[TokenTree]) -> Truth {
        self.ask(|options| {
            let mentions_test = Cell::new(false);
            let when = |is_tested: bool| {
                predicate::evaluate(condition, &|name, value| {
                    if (name, value) != ("test", None) {
                        return options.is_set(name, value);
                    }
                    mentions_test.set(true);
                    Some(is_tested)
                })
            };
            let normally = when(false);
            let in_tests = if mentions_test.get() {
                when(self.has_tests)
            } else {
                normally
            };
            Truth { normally, in_tests }
        })
    }

    /// Unfolds `cfg_attr`, keeping the attributes that are `wanted` and that may apply.
    pub fn expand(
        &self,
        attribute: Vec<TokenTree>,
        wanted: &impl Fn(&TokenTree) -> bool,
    ) -> Vec<Conditional> {
        match &attribute[..] {
            [name, TokenTree::Group(arguments)] if is_ident(name, "cfg_attr") => {
                let mut arguments = separated(arguments.stream()).into_iter();
                let condition = arguments.next().unwrap_or_default();
                let mut inner: Vec<_> = arguments
                    .flat_map(|attribute| self.expand(attribute, wanted))
                    .collect();
                if !inner.is_empty() {
                    let truth = self.evaluate(&condition);
                    for attribute in &mut inner {
                        attribute.truth = attribute.truth.and(truth);
                    }
                    inner.retain(|attribute| attribute.truth != Truth::NO);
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
        let mut found = Vec::new();
        for attribute in attributes {
            found.append(
                &mut self.expand(spliced(attribute.clone()), &|first| is_ident(first, name)),
            );
        }
        found
    }

    /// Whether something with these attributes is compiled.
    pub fn presence(&self, attributes: &[TokenStream]) -> Truth {
        let mut presence = Truth::YES;
        for Conditional { tokens, truth } in self.named(attributes, "cfg") {
            if let Some(TokenTree::Group(condition)) = tokens.get(1) {
                let holds = self.evaluate(&separated(condition.stream()).concat());
                presence = presence.and(truth.not().or(holds));
            }
        }
        presence
    }
}
