//! Structs and enums.

use super::{Attempt, Direction, Recovery, SchemaFnKind, Shape};
use crate::diagnostic::{Errors, Site};
use crate::source::{CrateId, DefId};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NamedId(usize);

/// A struct or enum with its arguments filled in, seen in one direction.
pub struct Named {
    pub name: String,
    /// The module's path, which tells apart definitions of one name.
    pub module: String,
    pub def: Option<DefId>,
    pub owner: Owner,
    pub site: Site,
    pub direction: Direction,
    pub as_ref: bool,
    pub body: Shape,
    pub errors: Errors,
    /// What the attributes of other crates ask for, and the schema does not say.
    pub warnings: Errors,
    /// Every type that was met while lowering this one, whether or not `body` still names it.
    pub depends: Vec<NamedId>,
    /// The types that were met in a reading that failed, and was given up for another.
    pub abandoned: Vec<NamedId>,
    /// The names of the declarations, and the lines of the `types` setting, that were read for this one.
    pub inputs: Vec<String>,
    pub attempts: Vec<Attempt>,
    pub recoveries: Vec<Recovery>,
    /// The fields that lead to a schema function which needs `self`, or may.
    pub value_fields: Vec<ValueField>,
    /// The schema functions on this type, and on its fields, that need no value.
    pub schema_fns: Vec<Rc<SchemaFn>>,
    pub tools: Vec<ToolVariant>,
}

impl Named {
    pub fn has_schema_method(&self) -> bool {
        let is_method = |field: &ValueField| matches!(field, ValueField::Method(_));
        self.value_fields.iter().any(is_method)
    }
}

/// Whose source declares a type.
pub enum Owner {
    /// The package that schemas are made for.
    Own,
    /// A package that it reaches by path.
    Local,
    /// One that the user cannot edit. `used_at` is where the user's code leads into it.
    Remote { path: String, used_at: Site },
}

#[derive(Clone)]
pub enum ValueField {
    Method(Rc<SchemaFn>),
    Nested { member: String, named: NamedId },
}

#[derive(Clone)]
pub struct ToolVariant {
    pub name: String,
    pub site: Site,
    pub arguments: Shape,
    pub is_unit: bool,
}

/// A function that makes a part of a schema at run time.
pub struct SchemaFn {
    pub kind: SchemaFnKind,
    /// Its path, as code beside its type can write it. For a method, its name.
    pub function: String,
    pub krate: CrateId,
    /// What the package's own crates call that crate. `None` if it is no direct dependency.
    pub crate_name: Option<String>,
    pub package: String,
    /// Names the part, the same in every crate.
    pub label: String,
    pub member: String,
    pub property: String,
    pub description: Option<String>,
    pub site: Site,
}

impl SchemaFn {
    pub fn needs_value(&self) -> bool {
        matches!(
            self.kind,
            SchemaFnKind::Method | SchemaFnKind::MethodWithField
        )
    }
}

/// All named types, by their ids.
#[derive(Default)]
pub struct Table(Vec<Named>);

impl Table {
    pub fn push(&mut self, named: Named) -> NamedId {
        self.0.push(named);
        NamedId(self.0.len() - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (NamedId, &Named)> {
        (0..).map(NamedId).zip(&self.0)
    }
}

impl std::ops::Index<NamedId> for Table {
    type Output = Named;

    fn index(&self, id: NamedId) -> &Named {
        &self.0[id.0]
    }
}

impl std::ops::IndexMut<NamedId> for Table {
    fn index_mut(&mut self, id: NamedId) -> &mut Named {
        &mut self.0[id.0]
    }
}
