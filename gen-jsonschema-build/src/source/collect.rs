//! Follows `mod` and `include!` from a crate's root by rustc's rules, and records the names in each module.

use super::items::{Body, is_mark, is_word, separated, unraw, words};
use super::macros::MacroCalls;
use super::{Binding, Cfg, CrateId, Def, DefId, Item, ItemKind, Meaning, ModuleId, Program, Truth};
use crate::diagnostic::{Diagnostic, Site};
use proc_macro2::{Group, TokenTree};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(super) fn collect_crate(program: &mut Program, krate: CrateId, root_file: &Path) {
    let (cfg, module) = (
        Rc::clone(&program.krate(krate).cfg),
        program.krate(krate).root,
    );
    let mut collector = Collector {
        program,
        krate,
        cfg,
        open_files: Vec::new(),
        macros: MacroCalls::default(),
    };
    let folder = folder_of(root_file);
    collector.file(
        root_file,
        None,
        &Place {
            module,
            presence: Truth::YES,
            for_paths: folder.clone(),
            for_children: folder,
        },
    );
    for (module, name, site) in collector.macros.suspects() {
        let names = &mut collector.program.modules[module.0].names;
        names.entry(name).or_default().push(Binding {
            visible_in: None,
            meaning: Meaning::MacroMade,
            site,
        });
    }
}

struct Collector<'p, 'a> {
    program: &'p mut Program<'a>,
    krate: CrateId,
    cfg: Rc<Cfg>,
    open_files: Vec<PathBuf>,
    macros: MacroCalls,
}

#[derive(Clone)]
struct Place {
    module: ModuleId,
    presence: Truth,
    /// What `#[path]` is relative to.
    for_paths: PathBuf,
    /// Where `mod name;` is looked for.
    for_children: PathBuf,
}

impl Collector<'_, '_> {
    fn file(&mut self, path: &Path, asked_at: Option<&Site>, place: &Place) {
        let files = self.program.files;
        let problem = |problem: &dyn std::fmt::Display| {
            let message = format!("cannot read `{}`: {problem}", files.show(path));
            asked_at.map_or_else(
                || Diagnostic::new(&message),
                |site| Diagnostic::at(site, &message),
            )
        };
        let identity = files.identify(path);
        let body = match files.read_source(path) {
            _ if self.open_files.contains(&identity) => Err(problem(&"it contains itself")),
            Ok(file) => self.program.lexer.split(&file),
            Err(error) => Err(problem(&error)),
        };
        match body {
            Ok(body) => {
                self.open_files.push(identity);
                self.body(&body, place);
                self.open_files.pop();
            }
            // A module that only tests, or an unknown `cfg`, would compile need not exist.
            Err(error)
                if self.program.is_own(place.module) && place.presence.normally == Some(true) =>
            {
                self.program.unreadable.push(error);
            }
            Err(_) => {}
        }
    }

    fn body(&mut self, body: &Body, place: &Place) {
        let outer = place.presence.and(self.cfg.presence(&body.attributes));
        for item in &body.items {
            // A function's `cfg` is left alone: only its name is used, and asking could cost a second configuration.
            let is_asked = !matches!(item.kind, ItemKind::Function | ItemKind::MacroRules(_));
            let presence = if is_asked {
                outer.and(self.cfg.presence(&item.attributes))
            } else {
                outer
            };
            if presence != Truth::NO {
                self.item(item, presence, place);
            }
        }
    }

    fn item(&mut self, item: &Rc<Item>, presence: Truth, place: &Place) {
        let module = place.module;
        let def = Def {
            item: Rc::clone(item),
            module,
            presence,
        };
        match &item.kind {
            ItemKind::Data
            | ItemKind::Alias
            | ItemKind::Const
            | ItemKind::Trait
            | ItemKind::Function => {
                self.program.defs.push(def);
                self.bind(
                    module,
                    item,
                    item.name.clone(),
                    Meaning::Def(DefId(self.program.defs.len() - 1)),
                );
            }
            ItemKind::Module(body) => self.module(
                item,
                body.as_ref(),
                &Place {
                    presence,
                    ..place.clone()
                },
            ),
            ItemKind::Use => self.import(module, item, Vec::new(), &item.tokens),
            ItemKind::ExternCrate => {
                let name = words(item.tokens.iter().cloned()).pop().unwrap_or_default();
                if module == self.program.krate(self.krate).root {
                    self.program.crates[self.krate.0]
                        .aliases
                        .insert(name.clone(), item.name.clone());
                }
                self.bind(module, item, name, Meaning::ExternCrate(item.name.clone()));
            }
            ItemKind::InherentImpl(_) | ItemKind::DeserializeImpl => self.extra(def),
            ItemKind::MacroRules(rules) => self.macros.define(&item.name, rules),
            ItemKind::MacroCall(arguments) => {
                match string_in(arguments).filter(|_| item.name == "include") {
                    Some(path) => {
                        let path = folder_of(&item.site.file.path).join(path);
                        let folder = folder_of(&path);
                        self.file(
                            &path,
                            Some(&item.site),
                            &Place {
                                module,
                                presence,
                                for_paths: folder.clone(),
                                for_children: folder,
                            },
                        );
                    }
                    None => {
                        self.macros.call(module, item, arguments);
                        self.extra(def);
                    }
                }
            }
        }
    }

    fn extra(&mut self, def: Def) {
        self.program.crates[self.krate.0]
            .extras
            .entry(def.item.name.clone())
            .or_default()
            .push(def);
    }

    fn module(&mut self, item: &Item, body: Option<&Body>, outer: &Place) {
        let path = format!("{}::{}", self.program.module(outer.module).path, item.name);
        let module = self
            .program
            .add_module(self.krate, Some(outer.module), path);
        self.bind(
            outer.module,
            item,
            item.name.clone(),
            Meaning::Module(module),
        );
        let place = |for_paths, for_children| Place {
            module,
            presence: outer.presence,
            for_paths,
            for_children,
        };
        let nested = outer.for_children.join(&item.name);

        let given = self.cfg.named(&item.attributes, "path");
        let given = given.iter().find_map(|path| {
            Some((
                outer.for_paths.join(string(path.tokens.get(2)?)?),
                path.truth,
            ))
        });
        match (body, given) {
            // Which file it is depends on what we cannot know, so the module stays empty and its types are unknown.
            (_, Some((_, truth))) if truth.within(outer.presence).is_none() => {}
            (Some(body), given) => {
                let folder = given.map_or(nested, |(folder, _)| folder);
                self.body(body, &place(folder.clone(), folder));
            }
            (None, Some((file, _))) => self.file(
                &file,
                Some(&item.site),
                &place(folder_of(&file), folder_of(&file)),
            ),
            (None, None) => {
                let (flat, within) = (
                    outer.for_children.join(format!("{}.rs", item.name)),
                    nested.join("mod.rs"),
                );
                let file =
                    if self.program.files.exists(&flat) || !self.program.files.exists(&within) {
                        flat
                    } else {
                        within
                    };
                self.file(&file, Some(&item.site), &place(folder_of(&file), nested));
            }
        }
    }

    fn import(
        &mut self,
        module: ModuleId,
        item: &Item,
        mut path: Vec<String>,
        mut tree: &[TokenTree],
    ) {
        while let [first, rest @ ..] = tree {
            match (first, rest.first()) {
                (TokenTree::Group(branches), _) => {
                    return separated(branches.stream())
                        .iter()
                        .for_each(|branch| self.import(module, item, path.clone(), branch));
                }
                (star, _) if is_mark(star, '*') => {
                    let glob = self.binding(module, item, Meaning::Import(path.into()));
                    return self.program.modules[module.0].globs.push(glob);
                }
                (word, Some(TokenTree::Ident(name))) if is_word(word, "as") => {
                    return self.bind(module, item, unraw(name), Meaning::Import(path.into()));
                }
                (word, _) if is_word(word, "self") && !path.is_empty() => {}
                (TokenTree::Ident(word), _) => path.push(unraw(word)),
                (colon, _) if path.is_empty() && is_mark(colon, ':') => path.push(String::new()),
                _ => {}
            }
            tree = rest;
        }
        if let Some(name) = path.last().cloned() {
            self.bind(module, item, name, Meaning::Import(path.into()));
        }
    }

    fn bind(&mut self, module: ModuleId, item: &Item, name: String, meaning: Meaning) {
        let binding = self.binding(module, item, meaning);
        self.program.modules[module.0]
            .names
            .entry(name)
            .or_default()
            .push(binding);
    }

    fn binding(&self, module: ModuleId, item: &Item, meaning: Meaning) -> Binding {
        let visible_in = match item.visibility.as_deref() {
            None => Some(module),
            Some([]) => None,
            // The path of `pub(in …)` always leads to an ancestor.
            Some(path) => {
                let ancestors: Vec<_> = self.program.ancestors(module).collect();
                let step = |up: usize, word: &String| match &**word {
                    "in" | "self" => up,
                    "crate" => ancestors.len() - 1,
                    "super" => up + 1,
                    _ => up.saturating_sub(1),
                };
                Some(ancestors[path.iter().fold(0, step).min(ancestors.len() - 1)])
            }
        };
        Binding {
            visible_in,
            meaning,
            site: item.site.clone(),
        }
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    if let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) {
        Some(text.value())
    } else {
        None
    }
}

fn string_in(arguments: &Group) -> Option<String> {
    string(&arguments.stream().into_iter().next()?)
}
