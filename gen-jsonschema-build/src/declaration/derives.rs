//! Which of the derives that matter a type has. They are found from tokens, so that unmarked types
//! are never parsed.

use crate::cargo::RUNTIME;
use crate::diagnostic::{Diagnostic, Errors};
use crate::source::{Def, DefId, Program, Res, Truth};
use crate::tokens::{segments, separated};
use proc_macro2::TokenTree;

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

#[derive(Default)]
pub struct Derives {
    /// Whether it has our own derive.
    pub is_marked: bool,
    pub deserialize: Option<Flavor>,
    pub serialize: Option<Flavor>,
    /// Why a derive that may implement `Deserialize` cannot be understood.
    pub unknown_deserialize: Option<Diagnostic>,
    pub schemars: bool,
    pub default: bool,
    pub errors: Errors,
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

/// One path in a `#[derive(…)]`.
struct Listed {
    path: Vec<String>,
    name: String,
    truth: Truth,
}

impl Derives {
    /// Whether the type has our derive in the build at hand.
    pub fn is_on(program: &mut Program, id: DefId) -> bool {
        let def = program.def(id).clone();
        let mut derives = listed(program, &def);
        derives.retain(|derive| derive.name == "JsonSchema" || program.is_rename(&derive.name));
        !derives.is_empty()
            && program.holds(def.presence, def.module) != Some(false)
            && Derives::among(program, &def, &derives).is_marked
    }

    /// Looks only at names that may be serde's or ours, since looking one up can read a dependency.
    pub fn of(program: &mut Program, id: DefId) -> Self {
        let def = program.def(id).clone();
        let mut derives = listed(program, &def);
        derives.retain(|Listed { name, .. }| {
            may_be_serdes(program, name) || name == "JsonSchema" || name == "Default"
        });
        Derives::among(program, &def, &derives)
    }

    /// Looks at all names if need be, since a dependency may pass serde's on under another.
    pub(super) fn thoroughly(program: &mut Program, id: DefId) -> Self {
        let derives = Derives::of(program, id);
        if derives.deserialize.is_some() || derives.serialize.is_some() {
            return derives;
        }
        let def = program.def(id).clone();
        let all = listed(program, &def);
        Derives::among(program, &def, &all)
    }

    fn among(program: &mut Program, def: &Def, listed: &[Listed]) -> Self {
        let mut derives = Derives::default();
        for derive in listed {
            // If a `cfg_attr` cannot be decided, the derive counts, since code that needs it would not compile without it.
            if program.holds(derive.truth, def.module) == Some(false) {
                continue;
            }
            if derive.name == "Default" {
                derives.default = true;
            } else {
                derives.add(program, def, derive);
            }
        }
        derives
    }

    fn add(&mut self, program: &mut Program, def: &Def, derive: &Listed) {
        let unknown = || {
            let (name, ty) = (derive.path.join("::"), &def.item.name);
            Diagnostic::at(
                &def.item.site,
                format!("cannot tell what JSON the derive `{name}` reads for `{ty}`"),
            )
        };
        let may_deserialize = derive.name.starts_with("Deserialize");
        match program.resolve_attribute(def.module, &derive.path) {
            Res::Known(path) => {
                let krate = path.split("::").next().unwrap_or_default();
                self.add_known(def, krate, path.rsplit("::").next().unwrap_or_default());
            }
            // rustc will ask for the missing import. Until then the name is taken at its word.
            Res::Undeclared(_) if derive.name != "JsonSchema" => {
                self.add_known(def, "serde", &derive.name)
            }
            Res::Undeclared(_) => {
                self.is_marked |= program.is_own(def.module)
                    && program.package.dependency_on("schemars").is_none()
                    && program.package.dependency_on(RUNTIME).is_some()
            }
            Res::Unknown(missing) if may_deserialize => {
                self.unknown_deserialize = Some(unknown().caused_by(&missing.obstacle));
            }
            Res::Unknown(_) => program.is_incomplete |= derive.name == "JsonSchema",
            // rkyv has a trait of its own by this name.
            Res::Procedural(path) if path.starts_with("rkyv") => {}
            _ if may_deserialize => self.unknown_deserialize = Some(unknown()),
            _ => {}
        }
    }

    fn add_known(&mut self, def: &Def, krate: &str, name: &str) {
        let (slot, flavor) = match name {
            "Deserialize" => (&mut self.deserialize, Flavor::Serde),
            "Serialize" => (&mut self.serialize, Flavor::Serde),
            "Deserialize_repr" => (&mut self.deserialize, Flavor::Repr),
            "Serialize_repr" => (&mut self.serialize, Flavor::Repr),
            "DeserializeFromStr" => (&mut self.deserialize, Flavor::Text),
            "SerializeDisplay" | "SerializeDisplayAlt" => (&mut self.serialize, Flavor::Text),
            _ => {
                self.is_marked |= name == "JsonSchema" && krate == RUNTIME;
                self.schemars |= name == "JsonSchema" && krate != RUNTIME;
                return;
            }
        };
        if slot.is_some_and(|other| other != flavor) {
            let message = format!("cannot tell whether `{name}` is derived here");
            self.errors.push(Diagnostic::at(&def.item.site, message));
        }
        *slot = Some(flavor);
    }
}

/// Whether a derive that is written as `name` may implement one of serde's traits.
pub(super) fn may_be_serdes(program: &Program, name: &str) -> bool {
    name.starts_with("Deserialize") || name.starts_with("Serialize") || program.is_rename(name)
}

fn listed(program: &Program, def: &Def) -> Vec<Listed> {
    let mut listed = Vec::new();
    for attribute in program
        .crate_of(def.module)
        .cfg
        .named(&def.item.attributes, "derive")
    {
        let Some(TokenTree::Group(paths)) = attribute.tokens.get(1) else {
            continue;
        };
        for path in separated(paths.stream()).into_iter().map(segments) {
            let name = path.last().cloned().unwrap_or_default();
            if !BUILT_IN.contains(&&*name) {
                listed.push(Listed {
                    path,
                    name,
                    truth: attribute.truth,
                });
            }
        }
    }
    listed
}
