//! Records the names that the items of a module declare and import.

use super::items::Body;
use super::macros::{Call, Expansion};
use super::modules::Folders;
use super::{
    Binding, BlindSpot, Def, DefId, Import, ImportId, Item, ItemKind, Meaning, ModuleId, Position,
    Program, Space, Truth,
};
use crate::diagnostic::Diagnostic;
use crate::tokens::{is_ident, is_punct, segments, separated, spliced, unraw};
use proc_macro2::{TokenStream, TokenTree};
use std::rc::Rc;

/// Where some items stand.
#[derive(Clone)]
pub(super) struct Place {
    pub module: ModuleId,
    /// Whether they are compiled when their module is.
    pub presence: Truth,
    pub position: Position,
    /// The module to whose end a `macro_rules!` here can be called: the nearest without `#[macro_use]`.
    pub macro_scope: ModuleId,
    /// The macro calls that made the items.
    pub expansion: Option<Rc<Expansion>>,
    pub folders: Rc<Folders>,
}

impl Program<'_> {
    pub(super) fn add_blind_spot(&mut self, place: &Place, obstacle: Diagnostic, may_hide: bool) {
        let blind_spot = BlindSpot {
            obstacle,
            presence: place.presence,
            may_hide,
        };
        self.module_mut(place.module).blind_spots.push(blind_spot);
    }

    pub(super) fn collect(&mut self, body: &Body, outer: &Place) {
        let cfg = Rc::clone(&self.crate_of(outer.module).cfg);
        let outer_presence = outer.presence.and(cfg.presence(&body.attributes));
        for (item, index) in body.items.iter().zip(0..) {
            let presence = if item.has_lazy_cfg() {
                outer_presence
            } else {
                outer_presence.and(cfg.presence(&item.attributes))
            };
            if presence.and(self.module(outer.module).presence) != Truth::NO {
                let position = [&outer.position[..], &[index]].concat().into();
                self.collect_item(
                    item,
                    &Place {
                        presence,
                        position,
                        ..outer.clone()
                    },
                );
            }
        }
    }

    fn collect_item(&mut self, item: &Rc<Item>, place: &Place) {
        match &item.kind {
            ItemKind::Data
            | ItemKind::Alias
            | ItemKind::Const
            | ItemKind::Trait
            | ItemKind::Value => {
                self.defs.push(self.def_at(item, place));
                self.bind(
                    &item.name,
                    Meaning::Def(DefId(self.defs.len() - 1)),
                    item,
                    place,
                );
                if self.crate_of(place.module).package.is_proc_macro {
                    self.collect_procedural(item, place);
                }
            }
            ItemKind::Module(body) => self.collect_module(item, body.as_ref(), place),
            ItemKind::Use => self.collect_import(
                item,
                place,
                Vec::new(),
                &spliced(item.tokens.iter().cloned()),
            ),
            ItemKind::ExternCrate => {
                let name = segments(item.tokens.iter().cloned())
                    .pop()
                    .unwrap_or_default();
                let has_macro_use = self.has_attribute(place.module, item, "macro_use");
                let krate = self.crate_of_mut(place.module);
                if place.module == krate.root {
                    krate.aliases.insert(name.clone(), item.name.clone());
                }
                if has_macro_use {
                    krate.macro_crates.push(item.name.clone());
                }
                self.bind(&name, Meaning::ExternCrate(item.name.clone()), item, place);
            }
            ItemKind::InherentImpl(_) | ItemKind::TraitImpl(..) => self.attach(item, place),
            ItemKind::MacroRules(rules) => self.define_macro(item, rules, place),
            ItemKind::MacroCall(arguments) => self.add_call(Call {
                item: Rc::clone(item),
                arguments: arguments.stream(),
                place: place.clone(),
            }),
        }
    }

    /// A module that holds the `items` of a function's body, and sees all that the function sees.
    pub fn block_module(&mut self, function: &Def, items: TokenStream) -> ModuleId {
        let key = (function.module, Rc::clone(&function.position));
        if let Some(module) = self.blocks.get(&key) {
            return *module;
        }
        let outer = self.module(function.module);
        let (krate, path) = (outer.krate, outer.path.clone());
        let module = self.add_module(krate, Some(function.module), path, function.presence);
        self.module_mut(module).is_block = true;
        self.blocks.insert(key, module);
        let place = Place {
            module,
            presence: Truth::YES,
            position: Rc::clone(&function.position),
            macro_scope: module,
            expansion: None,
            folders: Rc::default(),
        };
        let items = quote::quote!(use super::*; #items);
        self.collect(
            &super::items::split(&function.item.site.file, items),
            &place,
        );
        module
    }

    fn def_at(&self, item: &Rc<Item>, place: &Place) -> Def {
        Def {
            item: Rc::clone(item),
            module: place.module,
            position: Rc::clone(&place.position),
            presence: self.module(place.module).presence.and(place.presence),
        }
    }

    pub(super) fn attach(&mut self, item: &Rc<Item>, place: &Place) {
        let def = self.def_at(item, place);
        self.crate_of_mut(place.module).attachments.push(def);
    }

    pub(super) fn has_attribute(&self, module: ModuleId, item: &Item, name: &str) -> bool {
        !self
            .crate_of(module)
            .cfg
            .named(&item.attributes, name)
            .is_empty()
    }

    /// A procedural macro is a function with one of three attributes.
    fn collect_procedural(&mut self, item: &Rc<Item>, place: &Place) {
        for (attribute, space) in [
            ("proc_macro", Space::Macro),
            ("proc_macro_attribute", Space::Attribute),
            ("proc_macro_derive", Space::Attribute),
        ] {
            for found in self
                .crate_of(place.module)
                .cfg
                .named(&item.attributes, attribute)
            {
                let derive = match found.tokens.get(1) {
                    Some(TokenTree::Group(arguments)) => {
                        segments(arguments.stream()).into_iter().next()
                    }
                    _ => None,
                };
                self.bind(
                    derive.as_ref().unwrap_or(&item.name),
                    Meaning::Procedural(space),
                    item,
                    place,
                );
            }
        }
    }

    /// `path` leads to the `use` tree whose tokens are `tree`.
    fn collect_import(
        &mut self,
        item: &Rc<Item>,
        place: &Place,
        mut path: Vec<String>,
        tree: &[TokenTree],
    ) {
        let mut name = None;
        for (at, token) in tree.iter().enumerate() {
            match (token, tree.get(at + 1)) {
                (TokenTree::Group(branches), _) => {
                    for branch in separated(branches.stream()) {
                        self.collect_import(item, place, path.clone(), &branch);
                    }
                    return;
                }
                (star, _) if is_punct(star, '*') => {
                    let import = self.add_import(path, place);
                    let glob = self.binding(import, item, place);
                    return self.module_mut(place.module).globs.push(glob);
                }
                (keyword, Some(TokenTree::Ident(rename))) if is_ident(keyword, "as") => {
                    name = Some(unraw(rename));
                    self.renames.insert(unraw(rename));
                    break;
                }
                (TokenTree::Ident(segment), _) => path.push(unraw(segment)),
                (colon, _) if path.is_empty() && is_punct(colon, ':') => path.push(String::new()),
                _ => {}
            }
        }
        if let Some(name) =
            name.or_else(|| path.iter().rfind(|segment| *segment != "self").cloned())
        {
            let import = self.add_import(path, place);
            self.bind(&name, import, item, place);
        }
    }

    fn add_import(&mut self, path: Vec<String>, place: &Place) -> Meaning {
        self.imports.push(Import {
            module: place.module,
            path: path.into(),
            position: Rc::clone(&place.position),
        });
        Meaning::Import(ImportId(self.imports.len() - 1))
    }

    pub(super) fn bind(&mut self, name: &str, meaning: Meaning, item: &Rc<Item>, place: &Place) {
        let binding = self.binding(meaning, item, place);
        self.add_binding(place.module, name, binding);
    }

    pub(super) fn binding(&self, meaning: Meaning, item: &Rc<Item>, place: &Place) -> Binding {
        let visible_in = match item.visibility.as_deref() {
            None => Some(place.module),
            Some([]) => None,
            // The path of `pub(in …)` always leads to an ancestor, so only its depth matters.
            Some(path) => {
                let ancestors: Vec<_> = self.ancestors(place.module).collect();
                let (mut up, root) = (0usize, ancestors.len() - 1);
                for segment in path {
                    up = match &**segment {
                        "in" | "self" => up,
                        "super" => up + 1,
                        _ if segment == "crate" || super::crate_of_marker(segment).is_some() => {
                            root
                        }
                        _ => up.saturating_sub(1),
                    };
                }
                Some(ancestors[up.min(root)])
            }
        };
        Binding {
            meaning,
            presence: place.presence,
            visible_in,
            item: Rc::clone(item),
        }
    }
}

impl Item {
    /// The `cfg` of a function or a macro is asked about only once its name is needed. Most never
    /// are, and each question can cost a run for a second configuration.
    pub(super) fn has_lazy_cfg(&self) -> bool {
        matches!(self.kind, ItemKind::Value | ItemKind::MacroRules(_))
    }
}
