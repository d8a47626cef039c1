//! The `types` setting: what source cannot tell.

use super::{Lowerer, Scope};
use crate::diagnostic::{Diagnostic, Site};
use crate::known;
use crate::package::Replacement;
use crate::source::{CrateId, ModuleId, Res, Space};
use std::collections::HashMap;
use std::rc::Rc;

/// For each crate, its package's patterns with the paths in them followed to their declarations.
#[derive(Default)]
pub struct Cache(HashMap<CrateId, Rc<[String]>>);

impl Lowerer<'_> {
    /// The line for `path`, met in `module`. The package's own settings come first, then those of the module's.
    pub(super) fn replacement(
        &mut self,
        path: &str,
        module: ModuleId,
    ) -> Option<(Replacement, Scope)> {
        let here = self.program.module(module).krate;
        let own = if self.program.is_own(module) {
            here
        } else {
            self.program.targets[0]
        };
        [own, here].into_iter().find_map(|krate| {
            let (package, root) = (
                Rc::clone(&self.program.krate(krate).package),
                self.program.krate(krate).root,
            );
            if package.settings.types.is_empty() {
                return None;
            }
            let patterns = self.patterns(krate);
            let matching = package
                .settings
                .types
                .iter()
                .zip(&*patterns)
                .filter(|(_, pattern)| matches(pattern, path));
            let (line, _) =
                matching.max_by_key(|(_, pattern)| (!pattern.contains('*'), pattern.len()))?;
            Some((line.replacement.clone(), Scope::new(root, &line.site)))
        })
    }

    fn patterns(&mut self, krate: CrateId) -> Rc<[String]> {
        if let Some(patterns) = self.overrides.0.get(&krate) {
            return Rc::clone(patterns);
        }
        let (package, root) = (
            Rc::clone(&self.program.krate(krate).package),
            self.program.krate(krate).root,
        );
        let follow = |pattern: &String| {
            let words: Vec<String> = pattern.split("::").map(String::from).collect();
            let (fixed, open) = words.split_at(
                words
                    .iter()
                    .position(|word| word.contains('*'))
                    .unwrap_or(words.len()),
            );
            let mut found =
                [Space::Type, Space::Value].map(|space| self.program.resolve(root, fixed, space));
            found.sort_by_key(|res| matches!(res, Res::Unseen(_)));
            match &found[0] {
                Res::Unseen(_) if fixed.first().is_none_or(|first| first != "crate") => {
                    pattern.clone()
                }
                res => [&[self.path_of(res)], open].concat().join("::"),
            }
        };
        let patterns: Rc<[String]> = package
            .settings
            .types
            .iter()
            .map(|line| &line.pattern)
            .map(follow)
            .collect();
        self.overrides.0.insert(krate, Rc::clone(&patterns));
        patterns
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
            Res::Foreign(path) => known::canonical(path),
            Res::Unseen(path) => path.clone(),
            Res::Ambiguous(_) => String::new(),
        }
    }
}

fn matches(pattern: &str, path: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == path;
    };
    let Some(mut rest) = path.strip_prefix(head) else {
        return false;
    };
    let mut pieces = tail.split('*');
    let last = pieces.next_back().unwrap_or_default();
    pieces.all(|piece| {
        rest.split_once(piece)
            .map(|(_, after)| rest = after)
            .is_some()
    }) && rest.ends_with(last)
}

/// An error whose fix is a line of the `types` setting.
pub(super) fn needs_line(site: &Site, message: String, path: &str, value: &str) -> Diagnostic {
    let line = format!("[package.metadata.jsonschema.types]\n\"{path}\" = \"{value}\"");
    let meaning = match value {
        "_" => "\"_\" is the field's own type; any other Rust type will do, or { schema = '{…}' }",
        _ => "the value is any Rust type with the same JSON, or { schema = '{…}' }",
    };
    Diagnostic::at(site, message)
        .help(format!("say what its JSON is, in Cargo.toml:\n{line}"))
        .help(meaning)
}
