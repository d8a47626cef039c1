//! The `types` setting: what source cannot tell.

use super::{Lowerer, Scope, Ty, TyId, known};
use crate::cargo::{Replacement, matches_wildcard};
use crate::diagnostic::Diagnostic;
use crate::source::{CrateId, ModuleId, Reach, Res, Space};
use std::collections::HashMap;
use std::rc::Rc;

/// For each crate, its package's patterns with the paths in them followed to their declarations.
pub(super) type Patterns = HashMap<(CrateId, Reach), Rc<[String]>>;

impl Lowerer<'_, '_> {
    /// The line for `path`, met in `module`. The package's own settings come first, then those of the module's.
    pub(super) fn replacement(
        &mut self,
        path: &str,
        module: ModuleId,
    ) -> Option<(Replacement, Scope)> {
        let is_local = self.program.crate_of(module).is_local;
        let reach = if is_local {
            Reach::Local
        } else {
            Reach::Everywhere
        };
        for krate in self.crates_with_lines(module) {
            let patterns = self.patterns(krate, reach);
            let krate = self.program.krate(krate);
            let mut matching = Vec::new();
            for (line, followed) in krate.package.settings.types.iter().zip(&*patterns) {
                if matches_wildcard(followed, path)
                    || krate.is_local
                        && matches_wildcard(&line.pattern, path)
                        && !path.starts_with("crate::")
                {
                    matching.push((line, followed));
                }
            }
            if let Some((line, _)) = matching
                .into_iter()
                .max_by_key(|(_, pattern)| (!pattern.contains('*'), pattern.len()))
            {
                let found = (
                    line.replacement.clone(),
                    Scope::of_settings(krate.root, &line.site),
                );
                let pattern = line.pattern.clone();
                self.used_lines.insert(pattern.clone());
                self.note_input(pattern);
                return Some(found);
            }
        }
        None
    }

    fn crates_with_lines(&self, module: ModuleId) -> Vec<CrateId> {
        let mut crates = vec![self.program.module(module).krate];
        if !self.program.is_own(module) {
            crates.insert(0, self.program.targets[0]);
        }
        crates.retain(|krate| !self.program.krate(*krate).package.settings.types.is_empty());
        crates
    }

    /// How the `types` setting would spell a path that leads into a registry or git dependency.
    pub(super) fn listed_remote_path(
        &mut self,
        path: &[String],
        space: Space,
        scope: &Scope,
    ) -> Option<String> {
        if self.crates_with_lines(scope.module).is_empty() {
            return None;
        }
        self.program.remote_path(scope.module, path, space)
    }

    /// What the `types` setting puts in the place of the type at `path`.
    pub(super) fn replaced(
        &mut self,
        path: &str,
        arguments: &[TyId],
        module: ModuleId,
    ) -> Option<TyId> {
        let (replacement, mut scope) = self.replacement(path, module)?;
        scope
            .parameters
            .extend(arguments.first().map(|first| ("_".to_owned(), *first)));
        for (argument, number) in arguments.iter().zip(1..) {
            scope.parameters.push((format!("_{number}"), *argument));
        }
        match replacement {
            Replacement::AsDeclared => None,
            Replacement::Type(ty) => Some(self.resolve(&ty, &scope)),
            Replacement::Schema(schema) => Some(self.types.intern(Ty::Given(Rc::new(schema)))),
        }
    }

    fn patterns(&mut self, krate: CrateId, reach: Reach) -> Rc<[String]> {
        if let Some(patterns) = self.patterns.get(&(krate, reach)) {
            return Rc::clone(patterns);
        }
        let (package, root) = (
            Rc::clone(&self.program.krate(krate).package),
            self.program.krate(krate).root,
        );
        let lines = package.settings.types.iter();
        let patterns: Rc<[String]> = lines
            .map(|line| self.follow(&line.pattern, root, reach))
            .collect();
        self.patterns.insert((krate, reach), Rc::clone(&patterns));
        patterns
    }

    /// `pattern`, with the segments before its first `*` replaced by the path of their declaration.
    fn follow(&mut self, pattern: &str, root: ModuleId, reach: Reach) -> String {
        let segments: Vec<String> = pattern.split("::").map(String::from).collect();
        let fixed = segments
            .iter()
            .take_while(|segment| !segment.contains('*'))
            .count();
        let (fixed, open) = segments.split_at(fixed);
        let is_unseen = |res: &Res| match res {
            Res::Unknown(unknown) => unknown.path.starts_with("crate::"),
            res => matches!(res, Res::Undeclared(_)),
        };
        let mut res = self.program.resolve(root, fixed, Space::Type, reach);
        if is_unseen(&res) {
            let value = self.program.resolve(root, fixed, Space::Value, reach);
            if !is_unseen(&value) {
                res = value;
            }
        }
        let path = self.path_of(&res);
        if fixed.is_empty() || is_unseen(&res) && fixed[0] != "crate" && path.starts_with("crate::")
        {
            return pattern.to_owned();
        }
        [&[path], open].concat().join("::")
    }

    /// The path by which the `types` setting knows something.
    pub(super) fn path_of(&self, res: &Res) -> String {
        match res {
            Res::Module(module) => self
                .program
                .path_in(*module, "")
                .trim_end_matches("::")
                .to_owned(),
            Res::Def(def) => self.program.path_of(*def),
            Res::Member(def, member) => format!("{}::{member}", self.program.path_of(*def)),
            Res::Known(path) => known::canonical(path),
            Res::Unknown(unknown) => unknown.path.clone(),
            Res::Undeclared(path) | Res::Procedural(path) => path.clone(),
            Res::Ambiguous(_) | Res::Macro(_) => String::new(),
        }
    }
}

/// Adds the help that a line of the `types` setting is the fix.
///
/// The value is left for the user to choose, since a guess would build and then decode nothing.
pub(super) fn needs_line(error: Diagnostic, path: &str) -> Diagnostic {
    let line = format!("[package.metadata.jsonschema.types]\n\"{path}\" = \"…\"");
    error
        .help(format!("say what its JSON is, in Cargo.toml:\n{line}"))
        .help("the value is a Rust type with the same JSON, \"_\" for the type as it is declared, or { schema = '{…}' }")
}
