//! What a name can mean. Under a `cfg` that cannot be decided, it can mean several things.

use crate::diagnostic::{Diagnostic, Site};
use crate::source::{DefId, MacroId, ModuleId, Truth};
use std::rc::Rc;

#[derive(Clone)]
pub enum Res {
    Module(ModuleId),
    Def(DefId),
    /// An associated item, or a variant.
    Member(DefId, String),
    Macro(MacroId),
    /// A procedural macro, by its path.
    Procedural(String),
    /// An item of std or of a known crate, by its path from the package's name. A primitive has no path.
    Known(String),
    Unknown(Rc<Unknown>),
    /// Nothing declares it. This is the path that it would have.
    Undeclared(String),
    /// Which of two declarations is meant cannot be decided.
    Ambiguous(Rc<[Option<Site>; 2]>),
}

/// Something that is declared, or may be, where we cannot see.
pub struct Unknown {
    /// As the `types` setting spells it.
    pub path: String,
    pub obstacle: Diagnostic,
}

impl Res {
    pub(super) fn unknown(path: String, obstacle: &Diagnostic) -> Self {
        Res::Unknown(Rc::new(Unknown {
            path,
            obstacle: obstacle.clone(),
        }))
    }
}

#[derive(Clone)]
pub(in crate::source) struct Candidate {
    pub res: Res,
    /// When the name has this meaning.
    pub truth: Truth,
    /// What gives it that meaning.
    pub site: Option<Site>,
    /// There is no sign of the name, only a place where it could be. Any other meaning wins.
    pub is_conjecture: bool,
}

impl Candidate {
    pub fn new(res: Res, truth: Truth, site: Option<&Site>) -> Self {
        let is_conjecture = matches!(res, Res::Undeclared(_));
        Candidate {
            res,
            truth,
            site: site.cloned(),
            is_conjecture,
        }
    }

    pub fn certain(res: Res) -> Self {
        Candidate::new(res, Truth::YES, None)
    }

    pub fn conjecture(res: Res) -> Self {
        Candidate {
            is_conjecture: true,
            ..Candidate::certain(res)
        }
    }

    pub fn is_firm(&self) -> bool {
        !self.is_conjecture
    }

    /// The same, but only when `condition` holds too.
    pub fn when(self, condition: Truth) -> Self {
        Candidate {
            truth: self.truth.and(condition),
            ..self
        }
    }

    /// When the name has one of these meanings.
    pub fn coverage(candidates: &[Candidate]) -> Truth {
        let firm = candidates.iter().filter(|candidate| candidate.is_firm());
        firm.fold(Truth::NO, |coverage, candidate| {
            coverage.or(candidate.truth)
        })
    }

    /// Code that uses a name compiles only if the name means something. So a meaning that has no
    /// rival is certain, whatever its `cfg`.
    pub fn settled(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        if !candidates.iter().any(Candidate::is_firm) {
            return candidates;
        }
        candidates.retain(Candidate::is_firm);
        let count = |is_tested| {
            candidates
                .iter()
                .filter(|candidate| candidate.truth.when(is_tested) != Some(false))
                .count()
        };
        let (normally, in_tests) = (count(false), count(true));
        for Candidate { truth, .. } in &mut candidates {
            if normally == 1 {
                truth.normally.get_or_insert(true);
            }
            if in_tests == 1 {
                truth.in_tests.get_or_insert(true);
            }
        }
        candidates
    }
}
