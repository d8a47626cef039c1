//! What the glob imports of a module bring.
//!
//! ```text
//! pub use chat::*;
//! pub use images::*;
//! struct Request { message: Message }
//! ```
//!
//! A crate's root may have a thousand globs. Asking each about every name would take quadratic
//! time, so those that lead towards a module that offers the name are asked first.

use super::memo::Lookup;
use super::{Candidate, Reach, Res, Space, externs};
use crate::source::{Binding, Meaning, ModuleId, Program, Truth};
use std::collections::HashMap;
use std::rc::Rc;

/// The globs of one module, as far as their paths have been resolved.
#[derive(Default)]
pub(super) struct Globs {
    edges: Vec<Rc<Edge>>,
    /// The indices of the edges that lead to each module.
    by_target: HashMap<ModuleId, Vec<usize>>,
    /// For each glob, whether it is done with.
    is_resolved: Vec<bool>,
    /// All before this one are.
    first_unresolved: usize,
}

struct Edge {
    glob: Binding,
    target: Candidate,
}

impl Program<'_> {
    pub(super) fn through_globs(&mut self, lookup: &Lookup) -> Vec<Candidate> {
        let mut found = Vec::new();
        if !self
            .module(lookup.module)
            .globs
            .iter()
            .any(|glob| self.can_see(lookup.viewer, glob))
        {
            return found;
        }
        let key = (lookup.module, lookup.reach);
        self.resolve_globs(lookup.module, lookup.reach);
        // Every glob that may bring the name is asked, so that two meanings of it are noticed. That can
        // happen in the committed configuration, which has all features at once.
        for index in self.promising_edges(lookup) {
            let edge = Rc::clone(&self.resolver.globs[&key].edges[index]);
            self.follow(&edge, lookup, &mut found);
        }
        let mut index = 0;
        while Candidate::coverage(&found) != Truth::YES
            && let Some(edge) = self.resolver.globs[&key].edges.get(index).cloned()
        {
            self.follow(&edge, lookup, &mut found);
            index += 1;
        }
        found
    }

    /// The edges that lead to a module that offers the name, or to one around it.
    fn promising_edges(&self, lookup: &Lookup) -> Vec<usize> {
        let globs = &self.resolver.globs[&(lookup.module, lookup.reach)];
        let offering = self
            .resolver
            .offered_by
            .get(&lookup.name)
            .map_or(&[][..], Vec::as_slice);
        if offering.len() > globs.edges.len().max(16) {
            let offers = |index: &usize| matches!(globs.edges[*index].target.res, Res::Module(target) if self.module(target).names.contains_key(&lookup.name));
            return (0..globs.edges.len()).filter(offers).collect();
        }
        let mut promising = Vec::new();
        for module in offering {
            let nearest = self
                .ancestors(*module)
                .find_map(|ancestor| globs.by_target.get(&ancestor));
            promising.extend(nearest.into_iter().flatten());
        }
        promising.sort_unstable();
        promising.dedup();
        promising
    }

    fn follow(&mut self, edge: &Edge, lookup: &Lookup, found: &mut Vec<Candidate>) {
        if !self.can_see(lookup.viewer, &edge.glob) {
            return;
        }
        let name = &lookup.name;
        let brought = match &edge.target.res {
            // A name must be visible in every module that it passes through.
            Res::Module(target) => {
                let viewer = lookup
                    .viewer
                    .and_then(|viewer| self.common_ancestor(viewer, lookup.module));
                let viewer = viewer.and_then(|viewer| self.common_ancestor(viewer, *target));
                self.look_from(
                    lookup.module,
                    Lookup {
                        module: *target,
                        viewer,
                        ..lookup.clone()
                    },
                )
            }
            Res::Known(path) => {
                let path = format!("{path}::{name}");
                let exists = (self.resolver.known.exists)(&path, lookup.space);
                Vec::from_iter(exists.then(|| Candidate::certain(Res::Known(path))))
            }
            Res::Unknown(unknown) => {
                let res = externs::within_unknown(unknown, name);
                let is_listed = matches!(&res, Res::Unknown(brought) if self.package.settings.types.iter().any(|line| line.pattern == brought.path));
                vec![Candidate {
                    is_conjecture: !is_listed || lookup.space == Space::Macro,
                    ..Candidate::certain(res)
                }]
            }
            _ => Vec::new(),
        };
        for candidate in brought {
            let site = Some(edge.glob.item.site.clone());
            let condition = edge.glob.presence.and(edge.target.truth);
            self.add_candidate(
                found,
                Candidate {
                    site,
                    ..candidate.when(condition)
                },
            );
        }
    }

    /// The path of one glob may go through another, so this can be entered again while it runs.
    fn resolve_globs(&mut self, module: ModuleId, reach: Reach) {
        let count = self.module(module).globs.len();
        let globs = self.resolver.globs.entry((module, reach)).or_default();
        globs.is_resolved.resize(count, false);
        while globs.is_resolved.get(globs.first_unresolved) == Some(&true) {
            globs.first_unresolved += 1;
        }
        for index in globs.first_unresolved..count {
            let glob = self.module(module).globs[index].clone();
            let Meaning::Import(import) = glob.meaning else {
                continue;
            };
            if self.resolver.globs[&(module, reach)].is_resolved[index] {
                continue;
            }
            let answer = self.import(import, Space::Type, reach);
            let is_for_good = !answer.is_provisional && self.resolver.scratch_depth == 0;
            let globs = self.resolver.globs.entry((module, reach)).or_default();
            if globs.is_resolved[index]
                || !is_for_good && !answer.candidates.iter().any(Candidate::is_firm)
            {
                continue;
            }
            globs.is_resolved[index] = true;
            for target in answer.candidates {
                if let Res::Module(target) = target.res {
                    globs
                        .by_target
                        .entry(target)
                        .or_default()
                        .push(globs.edges.len());
                }
                globs.edges.push(Rc::new(Edge {
                    glob: glob.clone(),
                    target,
                }));
            }
        }
    }
}
