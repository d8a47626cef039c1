//! Which of the derives that matter a type has. Found from tokens, so that unmarked types are never parsed.

use crate::diagnostic::Diagnostic;
use crate::package::RUNTIME;
use crate::source::{DefId, Program, Res, Space, Truth, separated, words};
use proc_macro2::TokenTree;
use std::rc::Rc;

#[derive(Default)]
pub struct Derives {
    /// When our own derive applies, if ever.
    pub marked: Option<Truth>,
    pub deserialize: Option<Flavor>,
    pub serialize: Option<Flavor>,
    pub schemars: bool,
    pub default: bool,
    pub errors: Vec<Diagnostic>,
}

/// Whose derive implements a serde trait.
#[derive(Clone, Copy, PartialEq)]
pub enum Flavor {
    Serde,
    /// serde_repr's: the discriminant.
    Repr,
    /// serde_with's: through `FromStr` and `Display`.
    Text,
}

/// The built-in derives, which no import is taken to replace.
const BUILT_IN: [&str; 8] = [
    "Clone",
    "Copy",
    "Debug",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
];

impl Derives {
    pub fn of(program: &mut Program, id: DefId) -> Self {
        let def = program.def(id).clone();
        let cfg = Rc::clone(&program.crate_of(def.module).cfg);
        let mut listed = Vec::new();
        for attribute in cfg.named(&def.item.attributes, "derive") {
            let Some(TokenTree::Group(paths)) = attribute.tokens.get(1) else {
                continue;
            };
            for path in separated(paths.stream()).into_iter().map(words) {
                if path.last().is_some_and(|last| !BUILT_IN.contains(&&**last)) {
                    let (krate, name) =
                        origin(program.resolve(def.module, &path, Space::Macro), &path);
                    listed.push((krate, name, attribute.truth));
                }
            }
        }
        let mut derives = Derives::default();
        let is_ours = |krate: &str| {
            krate == RUNTIME || krate.is_empty() && !program.package.depends_on("schemars")
        };
        let ours = listed
            .iter()
            .find(|(krate, name, _)| name == "JsonSchema" && is_ours(krate));
        derives.marked = ours.map(|(.., truth)| truth.and(def.presence));
        for (krate, name, truth) in listed {
            let is_serde = krate.is_empty() || krate.starts_with("serde");
            let (slot, flavor) = match &*name {
                "Deserialize" if is_serde => (&mut derives.deserialize, Flavor::Serde),
                "Serialize" if is_serde => (&mut derives.serialize, Flavor::Serde),
                "Deserialize_repr" => (&mut derives.deserialize, Flavor::Repr),
                "Serialize_repr" => (&mut derives.serialize, Flavor::Repr),
                "DeserializeFromStr" => (&mut derives.deserialize, Flavor::Text),
                "SerializeDisplay" | "SerializeDisplayAlt" => {
                    (&mut derives.serialize, Flavor::Text)
                }
                name => {
                    derives.schemars |= name == "JsonSchema" && krate.starts_with("schemars");
                    derives.default |= name == "Default";
                    continue;
                }
            };
            // Where it is unknown whether the derive applies, the type that holds this one compiles only if it does.
            let context = derives.marked.unwrap_or(def.presence);
            if context.is_test_only() || !truth.is_test_only() {
                if slot.is_some_and(|other| other != flavor) {
                    derives.errors.push(Diagnostic::at(
                        &def.item.site,
                        format!("cannot tell whether `{name}` is derived here"),
                    ));
                }
                *slot = Some(flavor);
            }
        }
        derives
    }

    /// The builds in which the type's schema is used.
    pub fn context(&self, presence: Truth) -> Truth {
        self.marked.unwrap_or(presence)
    }
}

/// The crate and the name of a derive. The crate is empty if no import shows it, as with `#[macro_use]`.
fn origin(res: Res, written: &[String]) -> (String, String) {
    match res {
        Res::Foreign(path) => {
            let segments: Vec<_> = path.split("::").collect();
            (
                segments[0].to_owned(),
                segments[segments.len() - 1].to_owned(),
            )
        }
        _ => (String::new(), written.last().cloned().unwrap_or_default()),
    }
}
