//! Finds the file of each `mod`, by rustc's rules.

use super::collect::Place;
use super::items::Body;
use super::{Item, Meaning, ModuleId, Position, Program, Truth};
use crate::diagnostic::{Diagnostic, Site};
use crate::tokens::string;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Folders {
    /// What `#[path]` is relative to.
    for_paths: PathBuf,
    /// Where `mod name;` is looked for.
    for_children: PathBuf,
    /// The files that lead here, none of which may be read again.
    open_files: Vec<PathBuf>,
}

/// A `mod name;` whose file has not been read.
pub(super) struct Unopened {
    /// `None` if it is `name.rs` or `name/mod.rs`.
    given: Option<PathBuf>,
    item: Rc<Item>,
    place: Place,
}

impl Place {
    fn with_folders(&self, for_paths: PathBuf, for_children: PathBuf) -> Self {
        let open_files = self.folders.open_files.clone();
        Place {
            folders: Rc::new(Folders {
                for_paths,
                for_children,
                open_files,
            }),
            ..self.clone()
        }
    }
}

impl Program<'_> {
    pub(super) fn collect_root(&mut self, root: ModuleId, file: &Path) {
        let folders = Folders {
            for_paths: PathBuf::new(),
            for_children: PathBuf::new(),
            open_files: Vec::new(),
        };
        let place = Place {
            module: root,
            presence: Truth::YES,
            position: Position::default(),
            macro_scope: root,
            expansion: None,
            folders: Rc::new(folders),
        };
        self.collect_file(file, None, None, &place);
    }

    /// Reads the file of a module, unless that is done.
    pub(super) fn open(&mut self, module: ModuleId) {
        let Some(Unopened { given, item, place }) = self.module_mut(module).unopened.take() else {
            return;
        };
        if let Some(file) = given {
            return self.collect_file(&file, None, Some(&item.site), &place);
        }
        let folder = place.folders.for_children.join(&item.name);
        let flat = place.folders.for_children.join(format!("{}.rs", item.name));
        let nested = folder.join("mod.rs");
        let file = if self.files.exists(&flat) || !self.files.exists(&nested) {
            flat
        } else {
            nested
        };
        self.collect_file(&file, Some(folder), Some(&item.site), &place);
    }

    /// The file's modules are in `children`, or else beside it.
    pub(super) fn collect_file(
        &mut self,
        path: &Path,
        children: Option<PathBuf>,
        asked_at: Option<&Site>,
        place: &Place,
    ) {
        let problem = |problem: &dyn std::fmt::Display| {
            let message = format!("cannot read `{}`: {problem}", self.files.show(path));
            match asked_at {
                Some(site) => Diagnostic::at(site, message),
                None => Diagnostic::new(message),
            }
        };
        let identity = self.files.identify(path);
        let body = match self.files.read_source(path) {
            _ if place.folders.open_files.contains(&identity) => {
                Err(problem(&"it contains itself"))
            }
            Ok(file) => self.lexer.split(&file),
            Err(error) => Err(problem(&error)),
        };
        match body {
            Ok(body) => {
                let for_paths = path.parent().unwrap_or(path).to_owned();
                let folders = Folders {
                    for_children: children.unwrap_or_else(|| for_paths.clone()),
                    for_paths,
                    open_files: [&place.folders.open_files[..], &[identity]].concat(),
                };
                self.collect(
                    &body,
                    &Place {
                        folders: Rc::new(folders),
                        ..place.clone()
                    },
                );
            }
            Err(obstacle) => {
                // A file that only tests, or an unknown `cfg`, would compile need not exist.
                let presence = self.module(place.module).presence.and(place.presence);
                if self.is_own(place.module) && presence.normally == Some(true) {
                    self.unreadable.push(obstacle.clone());
                }
                self.add_blind_spot(place, obstacle, true);
            }
        }
    }

    /// Under an undecided `cfg_attr(…, path = "…")`, each file that it may be is a module.
    pub(super) fn collect_module(&mut self, item: &Rc<Item>, body: Option<&Body>, place: &Place) {
        let mut place = place.clone();
        for attribute in self
            .crate_of(place.module)
            .cfg
            .named(&item.attributes, "path")
        {
            if let Some(path) = attribute.tokens.get(2).and_then(string) {
                let given = place.folders.for_paths.join(path);
                let presence = place.presence.and(attribute.truth);
                self.add_child(
                    item,
                    body,
                    Some(given),
                    &Place {
                        presence,
                        ..place.clone()
                    },
                );
                place.presence = place.presence.and(attribute.truth.not());
            }
        }
        self.add_child(item, body, None, &place);
    }

    fn add_child(
        &mut self,
        item: &Rc<Item>,
        body: Option<&Body>,
        given: Option<PathBuf>,
        outer: &Place,
    ) {
        let parent = self.module(outer.module);
        let presence = parent.presence.and(outer.presence);
        if presence == Truth::NO {
            return;
        }
        let path = format!("{}::{}", parent.path, item.name);
        let module = self.add_module(parent.krate, Some(outer.module), path, presence);
        self.bind(&item.name, Meaning::Module(module), item, outer);

        let has_macro_use = self.has_attribute(module, item, "macro_use");
        let macro_scope = if has_macro_use {
            outer.macro_scope
        } else {
            module
        };
        let place = Place {
            module,
            presence: Truth::YES,
            macro_scope,
            ..outer.clone()
        };
        match body {
            Some(body) => {
                let folder = given.unwrap_or_else(|| outer.folders.for_children.join(&item.name));
                self.collect(body, &place.with_folders(folder.clone(), folder));
            }
            None => {
                // The calls in another file are not part of the expansion that declared it.
                let place = Place {
                    expansion: None,
                    ..place
                };
                self.module_mut(module).unopened = Some(Unopened {
                    given,
                    item: Rc::clone(item),
                    place,
                });
            }
        }
        if has_macro_use {
            self.macros.shared_modules.push(module);
        }
        if has_macro_use || self.is_own(module) {
            self.open(module);
        }
    }
}
