//! What lowering finds out about a package's types, as plain data. Later stages only read it, and
//! never see syntax.

mod named;
mod reading;
mod shape;

pub use crate::declaration::call::{SHELVES, hash, shelf_of};
pub use crate::declaration::{Direction, SchemaFnKind, Tagging};
pub use crate::source::DefId;
pub use named::{Named, NamedId, Owner, SchemaFn, Table, ToolVariant, ValueField};
pub use reading::{Attempt, Buffer, Hazard, Recovery};
pub use shape::{
    Array, Fallback, Integer, Kind, Literals, Object, Property, Requirement, Rest, Shape, Text,
};

use crate::cargo::Package;
use crate::diagnostic::{Diagnostic, Errors, Site};
use crate::source::CrateId;
use std::rc::Rc;

pub struct Model {
    pub package: Rc<Package>,
    pub types: Table,
    pub roots: Vec<Root>,
    /// Those about the settings. Each type has its own too.
    pub warnings: Vec<Diagnostic>,
}

impl Model {
    pub fn all_warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_types = self.types.iter().flat_map(|(_, named)| &named.warnings);
        self.warnings.iter().chain(of_types)
    }
}

/// A type that was asked for: by the derive, by the `roots` setting, or on the command line.
pub struct Root {
    /// That of its file.
    pub name: String,
    pub site: Site,
    pub marked: Option<Marked>,
    /// `None` if it has errors here, or is marked but needs no code, as a generic type.
    pub main: Option<NamedId>,
    /// What it writes, if that was asked for besides what it reads.
    pub output: Option<NamedId>,
    /// What it writes, for `Checked` to present. It gets no file, and its errors are not reported.
    pub implied_output: Option<NamedId>,
    /// A generic type with a placeholder for each parameter. Like `implied_output`, it is used only if it is sound.
    pub template: Option<Template>,
    /// For an instance that the `roots` setting lists: the generic type, and the instance as it is spelt there.
    pub instance: Option<(DefId, String)>,
    /// How its variants are tagged, if each is a tool.
    pub tools: Option<Tagging>,
    /// Those that belong to no named type.
    pub errors: Errors,
}

pub struct Template {
    pub named: NamedId,
    /// What it writes, if that may be asked for. It is `named` again if the type is only written.
    pub output: Option<NamedId>,
    /// The impl's parameters, the type's arguments and the `where` clause, as code.
    pub generics: [String; 3],
    pub parameters: Vec<String>,
}

/// A type that has our derive, as generated code must know it.
pub struct Marked {
    pub def: DefId,
    pub krate: CrateId,
    /// What `module_path!()` gives beside it.
    pub module_path: String,
    /// With its `r#`.
    pub ident: String,
    pub lifetimes: usize,
    pub is_generic: bool,
    /// It has no schema of its own.
    pub is_nested: bool,
    /// What the derive calls with, after the identifier. `None` if the type does not parse.
    pub keys: Option<String>,
    /// The members that the derive must see too. `None` if the schema does not come from them.
    pub signature: Option<String>,
    /// It is described as it is written, because nothing in sight lets it be read.
    pub is_only_written: bool,
    /// The functions of its `#[schemars(schema_with)]` attributes, as code. Only we read them, so rustc would call them unused.
    pub read_functions: Vec<String>,
}

impl Root {
    pub fn new(name: &str, site: &Site) -> Self {
        Root {
            name: name.to_owned(),
            site: site.clone(),
            marked: None,
            main: None,
            output: None,
            implied_output: None,
            template: None,
            instance: None,
            tools: None,
            errors: Vec::new(),
        }
    }

    /// The type whose schema goes into this root's file, if it has one.
    pub fn described(&self) -> Option<NamedId> {
        match &self.marked {
            Some(marked) if marked.is_nested => None,
            _ => self.main,
        }
    }
}

pub fn name_clash(site: &Site, other: &Site, message: String) -> Diagnostic {
    Diagnostic::at(site, message)
        .related(other, "the other one")
        .help("give one of them another: `#[jsonschema(name = \"…\")]`")
}

/// What verifying has found out about a root.
pub struct Verdict {
    pub errors: Errors,
    /// Its template is right whatever the arguments are.
    pub has_template: bool,
}
