//! Which types a package declares, and how it uses them. Types and functions go by their bare names.

use super::derive::keys_of;
use super::ends_with;
use std::collections::BTreeSet;
use syn::visit::{self, Visit};

/// Naming a type as the argument of one of these asks for no schema.
const CONTAINERS: [&str; 9] = [
    "Arc", "BTreeMap", "Box", "From", "HashMap", "HashSet", "Option", "Result", "Vec",
];

#[derive(Default)]
pub struct Usage {
    /// Each struct, enum and alias.
    pub declared: BTreeSet<String>,
    /// The type parameters of all items.
    pub parameters: BTreeSet<String>,
    /// The types that stand in a field.
    in_fields: BTreeSet<String>,
    /// The types whose own schema some code may ask for, as `Parameters<Query>` does.
    asked_for: BTreeSet<String>,
}

impl Usage {
    /// Adds a test or an example, whose own types are not ported.
    pub fn add_caller(&mut self, syntax: &syn::File) {
        let mut caller = Usage::default();
        caller.visit_file(syntax);
        self.asked_for.extend(caller.asked_for);
    }

    pub fn is_only_nested(&self, name: &str) -> bool {
        self.in_fields.contains(name) && !self.asked_for.contains(name)
    }
}

impl Visit<'_> for Usage {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. }) => {
                self.declared.insert(ident.to_string());
            }
            syn::Item::Type(alias) => {
                self.declared.insert(alias.ident.to_string());
                self.asked_for.extend(Identifiers::in_type(&alias.ty));
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_field(&mut self, field: &syn::Field) {
        self.in_fields.extend(Identifiers::in_type(&field.ty));
    }

    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        self.parameters.insert(parameter.ident.to_string());
    }

    fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
        match &segment.arguments {
            syn::PathArguments::AngleBracketed(list)
                if CONTAINERS.iter().any(|name| segment.ident == name) =>
            {
                list.args
                    .iter()
                    .for_each(|argument| self.visit_generic_argument(argument));
            }
            arguments => self.visit_path_arguments(arguments),
        }
    }

    fn visit_angle_bracketed_generic_arguments(
        &mut self,
        list: &syn::AngleBracketedGenericArguments,
    ) {
        let mut names = Identifiers::default();
        names.visit_angle_bracketed_generic_arguments(list);
        self.asked_for.extend(names.0);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        keys_of(list).iter().for_each(|key| self.visit_meta(key));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if ends_with(&call.path, "schema_for")
            && let Ok(ty) = call.parse_body()
        {
            self.asked_for.extend(Identifiers::in_type(&ty));
        }
        super::arguments_of(call)
            .iter()
            .for_each(|argument| self.visit_expr(argument));
    }
}

/// The identifiers in some code.
#[derive(Default)]
pub struct Identifiers(pub BTreeSet<String>);

impl Identifiers {
    pub fn in_type(ty: &syn::Type) -> BTreeSet<String> {
        let mut names = Identifiers::default();
        names.visit_type(ty);
        names.0
    }
}

impl Visit<'_> for Identifiers {
    fn visit_ident(&mut self, ident: &syn::Ident) {
        self.0.insert(ident.to_string());
    }
}
