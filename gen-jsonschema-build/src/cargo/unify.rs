//! The features of a dependency. Cargo builds it once, with all that any package asks of it.
//!
//! A build script is not told which members of the workspace are being built, or with which
//! features. So there are two bounds: what our own package's build certainly turns on, and what
//! any build of the workspace could. A feature between the two is unknown.
//!
//! For example, we depend on `geo`, and another member depends on it with the feature `z`. Whether a field of `geo`
//! under `#[cfg(feature = "z")]` exists then depends on whether that member is being built too.

use super::lock::LockedId;
use super::workspace::Workspace;
use super::{Build, Dependency, DependencyKind, Graph, Package};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    Certain,
    Possible,
}

/// The features of a package, or `None` if it is not built.
type Enabled = Option<Rc<BTreeSet<String>>>;

pub struct Unifier<'a> {
    pub graph: &'a Graph<'a>,
    pub build: Build,
    enabled: RefCell<HashMap<(LockedId, Bound), Enabled>>,
}

impl<'a> Unifier<'a> {
    pub fn new(graph: &'a Graph<'a>, build: Build) -> Self {
        Unifier {
            graph,
            build,
            enabled: RefCell::default(),
        }
    }

    pub fn has_feature(&self, package: &Package, feature: &str) -> Option<bool> {
        let (workspace, id) = (self.graph.workspace()?, self.graph.entry_of(package)?);
        let certain = self.enabled(workspace, id, Bound::Certain);
        if certain.is_some_and(|certain| certain.contains(feature)) {
            return Some(true);
        }
        let possible = self.enabled(workspace, id, Bound::Possible)?;
        if possible.contains(feature) {
            None
        } else {
            Some(false)
        }
    }

    /// Whether Cargo counts the features of an entry that stands in a `[target.…]` table.
    pub fn counts_platform(&self, dependency: &Dependency) -> bool {
        let Some(platform) = &dependency.platform else {
            return true;
        };
        self.build.is_for(platform)
            || self
                .graph
                .workspace()
                .is_some_and(|workspace| workspace.has_first_resolver)
    }

    fn enabled(&self, workspace: &Workspace, id: LockedId, bound: Bound) -> Enabled {
        if let Some(enabled) = self.enabled.borrow().get(&(id, bound)) {
            return enabled.clone();
        }
        // Dev-dependencies can form a cycle.
        self.enabled.borrow_mut().insert((id, bound), None);
        let enabled = self.unify(workspace, id, bound).map(Rc::new);
        self.enabled
            .borrow_mut()
            .insert((id, bound), enabled.clone());
        enabled
    }

    fn unify(&self, workspace: &Workspace, id: LockedId, bound: Bound) -> Option<BTreeSet<String>> {
        if self.graph.entry_of(&self.graph.own) == Some(id) {
            return Some(self.build.features.clone());
        }
        let member = self.member(workspace, id);
        if let (Some(member), Bound::Possible) = (&member, bound) {
            return Some(member.features.keys().cloned().collect());
        }
        let mut is_built =
            member.is_some_and(|member| workspace.sole_member() == Some(&member.folder));
        let (mut asked, mut asks_anything) = (Vec::new(), false);
        for &user_id in &workspace.lock.get(id).dependents {
            let Some(enabled) = self.enabled(workspace, user_id, bound) else {
                continue;
            };
            let Some(user) = self.graph.locate(user_id) else {
                // A package that was never downloaded is not being built. But the committed
                // configuration may need it, and then there is no telling what it asks for.
                asks_anything |= bound == Bound::Possible
                    && self.enabled(workspace, user_id, Bound::Certain).is_some();
                continue;
            };
            let is_member = self.member(workspace, user_id).is_some();
            for dependency in &user.dependencies {
                if workspace.lock.choice(user_id, dependency) == Some(id)
                    && self.counts(workspace, &user, is_member, dependency, bound)
                    && user.activates(dependency, &enabled)
                {
                    is_built = true;
                    asked.append(&mut user.asked_of(dependency, &enabled));
                    if is_member && bound == Bound::Possible {
                        asked.extend(self.asked_on_command_line(dependency));
                    }
                }
            }
        }
        if !is_built && !asks_anything {
            return None;
        }
        Some(match self.graph.locate(id) {
            Some(package) if asks_anything => package.features.keys().cloned().collect(),
            Some(package) => package.enabled_by(asked),
            None => BTreeSet::new(),
        })
    }

    fn member(&self, workspace: &Workspace, id: LockedId) -> Option<Rc<Package>> {
        if workspace.lock.get(id).source.is_some() {
            return None;
        }
        let package = self.graph.locate(id)?;
        workspace
            .has_member(&self.graph.files.identify(&package.folder))
            .then_some(package)
    }

    /// Whether an entry of `user` adds its features to the copy of the dependency that we link.
    fn counts(
        &self,
        workspace: &Workspace,
        user: &Package,
        is_member: bool,
        dependency: &Dependency,
        bound: Bound,
    ) -> bool {
        let is_for_host = user.is_proc_macro || dependency.kind == DependencyKind::Build;
        let is_counted = if dependency.kind == DependencyKind::Development {
            is_member && bound == Bound::Possible
        } else if is_for_host && !workspace.has_first_resolver {
            // Build scripts and macros have copies of their own. Ours is among those only if
            // another package uses it.
            let own = self.graph.entry_of(&self.graph.own);
            bound == Bound::Possible
                && own.is_some_and(|own| !workspace.lock.get(own).dependents.is_empty())
        } else {
            true
        };
        is_counted && self.counts_platform(dependency)
    }

    fn asked_on_command_line(&self, dependency: &Dependency) -> impl Iterator<Item = String> {
        let entries = self.graph.invocation.features.iter();
        entries.filter_map(|entry| {
            let (key, feature) = entry.split_once('/')?;
            (key.trim_end_matches('?') == dependency.key).then(|| feature.to_owned())
        })
    }
}
