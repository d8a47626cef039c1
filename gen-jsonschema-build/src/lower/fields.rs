//! Structs, and the fields of structs and of variants.

use super::Ty;
use super::flatten::Part;
use super::known::{self, Known};
use super::named::{Member, annotated};
use super::{Lowerer, Scope, TyId};
use crate::declaration::{Container, Declaration, Field, FieldDefault, Fields, Style, Tagging};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Array, Direction, Fallback, Kind, Object, Property, Requirement, Shape, ValueField,
};
use crate::tokens::segments_of;
use std::rc::Rc;

/// What a list of fields takes from the type around it.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub container: &'a Container,
    pub declaration: &'a Declaration,
    pub scope: &'a Scope,
    /// The fields are a struct's, so code can reach them from `self`.
    pub is_struct: bool,
}

impl Lowerer<'_, '_> {
    pub(super) fn structure(
        &mut self,
        container: &Container,
        fields: &Fields,
        declaration: &Declaration,
        scope: &Scope,
    ) -> Result<Shape> {
        let parent = Parent {
            container,
            declaration,
            scope,
            is_struct: true,
        };
        let direction = self.direction();
        if container.is_transparent {
            let field = fields
                .list
                .iter()
                .find(|field| field.is_transparent[direction]);
            return Ok(field.map_or(Kind::Invalid.into(), |field| self.field(field, parent)));
        }
        let mut head = Vec::new();
        // serde writes a struct's tag but never reads it, and so would refuse it where unknown keys are denied.
        if let Tagging::Internal { tag } = &container.tagging
            && (direction == Direction::Output || !container.denies_unknown)
        {
            let value = super::enums::tag_value(&container.name[direction], &[]).into();
            head.push(Property {
                requirement: Requirement::Ignored,
                ..Property::required(tag, value, &scope.near)
            });
        }
        self.content(fields, head, parent)
    }

    /// The JSON of a struct, or of a variant without its tag. `head` comes before the named fields.
    pub(super) fn content(
        &mut self,
        fields: &Fields,
        head: Vec<Property>,
        parent: Parent,
    ) -> Result<Shape> {
        let direction = self.direction();
        let present = fields
            .list
            .iter()
            .filter(|field| !field.is_skipped[direction]);
        match fields.style {
            Style::Unit => Ok(Kind::Null.into()),
            Style::Newtype if !parent.is_struct && fields.list[0].is_skipped[direction] => {
                Ok(Kind::Null.into())
            }
            Style::Newtype => Ok(self.field(&fields.list[0], parent)),
            Style::Tuple => self.tuple(&present.collect::<Vec<_>>(), parent),
            Style::Named => {
                let mut parts: Vec<_> = head.into_iter().map(Part::Own).collect();
                for field in present {
                    if self.is_hidden(field, parent) {
                        continue;
                    }
                    parts.push(if field.is_flattened {
                        Part::Flattened(self.field(field, parent), field.site.clone())
                    } else {
                        Part::Own(self.property(field, parent))
                    });
                }
                let mut base = Object::record(Vec::new(), parent.container.denies_unknown);
                base.reading.reads_arrays = parent.is_struct;
                base.reading.ignores_unknown = parent.declaration.attributes.ignore_unknown;
                self.merge(base, parts)
            }
        }
    }

    /// `#[schemars(skip)]` hides a field only where the schema stays true without it.
    fn is_hidden(&mut self, field: &Field, parent: Parent) -> bool {
        if !field.attributes.is_hidden {
            return false;
        }
        let ty = self.resolve(&field.ty, parent.scope);
        let is_needed = self.direction() == Direction::Output
            || self.requirement(field, ty, parent) == Requirement::Required;
        if is_needed {
            let message = "this field stays in the schema in spite of `skip`, because serde needs it or writes it";
            self.warn(Diagnostic::at(&field.site, message), parent.scope);
        }
        !is_needed
    }

    fn tuple(&mut self, fields: &[&Field], parent: Parent) -> Result<Shape> {
        let direction = self.direction();
        let may_be_absent = |field: &Field| match direction {
            Direction::Input => {
                field.default != FieldDefault::None
                    || parent.container.default != FieldDefault::None
            }
            Direction::Output => field.skip_if.is_some(),
        };
        let min = fields
            .iter()
            .rposition(|field| !may_be_absent(field))
            .map_or(0, |last| last + 1);
        let shifting = fields
            .iter()
            .rev()
            .skip(1)
            .find(|field| direction == Direction::Output && may_be_absent(field));
        if let Some(field) = shifting {
            return Err(Diagnostic::at(
                &field.site,
                "`skip_serializing_if` in a tuple moves the later items, which no schema can follow",
            ));
        }
        let prefix = fields
            .iter()
            .map(|field| self.field(field, parent))
            .collect();
        Ok(Kind::Array(Rc::new(Array {
            prefix,
            min,
            max: Some(fields.len()),
            ..Array::default()
        }))
        .into())
    }

    fn property(&mut self, field: &Field, parent: Parent) -> Property {
        let direction = self.direction();
        let mut shape = self.field(field, parent);
        let ty = self.resolve(&field.ty, parent.scope);
        let wrapper = self.wrapper(ty);
        self.check_optional(field, wrapper, parent);
        let requirement = match direction {
            Direction::Input if field.attributes.is_required => {
                shape = shape.without_null();
                Requirement::Required
            }
            Direction::Input => self.requirement(field, ty, parent),
            Direction::Output => {
                let omits_none = parent.container.omits_none
                    && field.skip_if.is_none()
                    && !field.is_always_written;
                let tests_none = field.skip_if.as_ref().is_some_and(|test| {
                    segments_of(test).ends_with(&["Option".into(), "is_none".into()])
                });
                if (omits_none || tests_none) && field.helper[direction].is_none() {
                    shape = shape.without_null();
                }
                if omits_none || field.skip_if.is_some() {
                    Requirement::Optional
                } else {
                    Requirement::Required
                }
            }
        };
        let has_default =
            field.default != FieldDefault::None || parent.container.default != FieldDefault::None;
        let is_filled_in = direction == Direction::Input && requirement != Requirement::Required;
        let value = is_filled_in
            .then(|| self.default_of(field, parent))
            .flatten();
        let value =
            value.filter(|value| field.attributes.default.is_some() || self.admits(&shape, value));
        let is_known = value.is_some();
        shape.keywords.extend(
            value
                .filter(|value| !value.is_null())
                .map(|value| ("default", value)),
        );
        let default = match requirement {
            _ if !has_default || direction == Direction::Output => Fallback::None,
            _ if is_known => Fallback::Known,
            Requirement::Distinct if !matches!(wrapper, Some(Known::Optional)) => Fallback::Unknown,
            _ => Fallback::Known,
        };
        let aliases = if direction == Direction::Input {
            field.aliases.clone()
        } else {
            Vec::new()
        };
        Property {
            name: field.name[direction].clone(),
            aliases,
            shape,
            requirement,
            default,
            site: field.site.clone(),
        }
    }

    fn requirement(&mut self, field: &Field, ty: TyId, parent: Parent) -> Requirement {
        let wrapper = self.wrapper(ty);
        let is_option = matches!(wrapper, Some(Known::Option));
        let is_handed_on =
            field.helper[Direction::Input].is_some() || field.adapter[Direction::Input].is_some();
        let default = match (field.default, parent.container.default) {
            (FieldDefault::None, FieldDefault::Trait) if !parent.declaration.derives.default => {
                FieldDefault::Function
            }
            (FieldDefault::None, FieldDefault::None)
                if is_option && (!is_handed_on || field.adapter_adds_default) =>
            {
                FieldDefault::Trait
            }
            (FieldDefault::None, inherited) => inherited,
            (own, _) => own,
        };
        let inner = self
            .types
            .known(ty)
            .and_then(|(_, arguments)| arguments.first().copied());
        let is_double_option = is_handed_on
            && inner.is_some_and(|inner| matches!(self.wrapper(inner), Some(Known::Option)));
        match default {
            FieldDefault::None => Requirement::Required,
            FieldDefault::Trait
                if matches!(wrapper, Some(Known::Option | Known::Nullable))
                    && !is_double_option =>
            {
                Requirement::Optional
            }
            FieldDefault::Trait | FieldDefault::Function => Requirement::Distinct,
        }
    }

    /// What a type is, seen through `Box` and its kin.
    fn wrapper(&self, ty: TyId) -> Option<Known> {
        let (path, arguments) = self.types.known(ty)?;
        match known::lookup(path)? {
            Known::Transparent if !path.ends_with("::Checked") => self.wrapper(*arguments.first()?),
            known => Some(known),
        }
    }

    fn check_optional(&mut self, field: &Field, wrapper: Option<Known>, parent: Parent) {
        let derives = &parent.declaration.derives;
        let has_default =
            field.default != FieldDefault::None || parent.container.default != FieldDefault::None;
        let lacks_default =
            derives.deserialize.is_some() && !field.is_skipped[Direction::Input] && !has_default;
        let lacks_skip = derives.serialize.is_some()
            && !field.is_skipped[Direction::Output]
            && field.skip_if.is_none();
        let (needed, reason) = match (lacks_default, lacks_skip) {
            _ if !matches!(wrapper, Some(Known::Optional)) => return,
            (false, false) => return,
            (true, false) => ("default", "serde would require it"),
            (false, true) => (
                "skip_serializing_if = \"Optional::is_absent\"",
                "serde could not write it when it is absent",
            ),
            (true, true) => (
                "default, skip_serializing_if = \"Optional::is_absent\"",
                "serde could neither read nor write its absence",
            ),
        };
        let error = Diagnostic::at(
            &field.site,
            format!("this `Optional` field lacks an attribute, so {reason}"),
        );
        self.invalid(error.help(format!("add `#[serde({needed})]`")));
    }

    /// The JSON of a field's value.
    pub(super) fn field(&mut self, field: &Field, parent: Parent) -> Shape {
        let attributes = &field.attributes;
        let from_source = |lowerer: &mut Self| lowerer.field_value(field, parent);
        let value = match (&attributes.fallback, &attributes.schema_with) {
            _ if attributes.replace_schema() => from_source(self),
            (Some(fallback), _) => Ok(self.or_fallback(fallback, parent.scope, from_source)),
            (None, Some(function)) => {
                self.with_schema_function(function, parent.scope, from_source)
            }
            (None, None) => from_source(self),
        };
        let shape =
            value.map(|shape| self.constrain(shape, &field.attributes.constraints, parent.scope));
        annotated(
            shape.unwrap_or_else(|error| self.invalid(error)),
            &field.attributes,
        )
    }

    fn field_value(&mut self, field: &Field, parent: Parent) -> Result<Shape> {
        let (direction, scope, site) = (self.direction(), parent.scope, &field.site);
        let ty = self.resolve(&field.ty, scope);
        if field.attributes.replace_schema() {
            let member = Member {
                in_rust: &field.member,
                in_json: &field.name[direction],
            };
            let mut given = self
                .given(&field.attributes, member, scope, site)?
                .unwrap_or_default();
            given.reading.is_vouched_for = true;
            if let Kind::Rendered(schema_fn) = &given.kind
                && schema_fn.needs_value()
            {
                if !parent.is_struct {
                    return Err(Diagnostic::at(
                        site,
                        "a method cannot give the schema of a variant's field",
                    )
                    .help("use `schema_fn`"));
                }
                given.access = Some(field.member.as_str().into());
                self.current()
                    .value_fields
                    .push(ValueField::Method(Rc::clone(schema_fn)));
            }
            // `with` and `raw` describe the whole field. The other keys describe only the value inside an `Option`.
            let keeps_null = field.attributes.with.is_none()
                && field.attributes.raw.is_none()
                && self.is_nullable(ty);
            return Ok(if keeps_null {
                Shape {
                    access: given.access.take(),
                    ..given.nullable()
                }
            } else {
                given
            });
        }
        if let Some(adapter) = &field.adapter[direction] {
            let adapter = self.resolve(adapter, scope);
            let adapted = self.adapt(adapter, ty);
            return Ok(self.shape(adapted, site));
        }
        if let Some(helper) = &field.helper[direction] {
            let shape = self.helper(helper, Some(ty), scope, site)?;
            return Ok(shape.unwrap_or_else(|| self.shape(ty, site).fallible()));
        }
        if let Some(flags) = self.bitflags(&field.ty, scope) {
            return Ok(flags);
        }
        let mut shape = self.shape(ty, site);
        if let (Kind::Named(named), true) =
            (&shape.kind, parent.is_struct && self.derefs_to_def(ty))
        {
            shape.access = Some(field.member.as_str().into());
            self.current().value_fields.push(ValueField::Nested {
                member: field.member.clone(),
                named: *named,
            });
        }
        Ok(shape)
    }

    /// `bitflags!` gives its struct one field, of the type `<Flags as PublicFlags>::Internal`.
    fn bitflags(&mut self, field: &syn::Type, scope: &Scope) -> Option<Shape> {
        let syn::Type::Path(path) = field else {
            return None;
        };
        if !segments_of(&path.path).ends_with(&["PublicFlags".into(), "Internal".into()]) {
            return None;
        } else if self.direction() == Direction::Output {
            return Some(Shape::string());
        }
        let flags = self.associated_constants(scope.this?).into_iter().flatten();
        let flags = flags.filter(|flag| {
            flag.item
                .parse()
                .is_ok_and(|flag: syn::ItemConst| Some(self.resolve(&flag.ty, scope)) == scope.this)
        });
        let names = flags
            .map(|flag| flag.item.name.clone())
            .collect::<Vec<_>>()
            .join("|");
        Some(Shape::pattern(&format!(r"(({names})( \| ({names}))*)?")).fallible())
    }

    fn is_nullable(&self, ty: TyId) -> bool {
        match self.wrapper(ty) {
            Some(Known::Optional) => self
                .types
                .known(ty)
                .and_then(|(_, inner)| inner.first())
                .is_some_and(|inner| self.is_nullable(*inner)),
            wrapper => matches!(wrapper, Some(Known::Option | Known::Nullable)),
        }
    }

    fn derefs_to_def(&self, ty: TyId) -> bool {
        match self.types.get(ty) {
            Ty::Def(..) => true,
            Ty::Reference(inner) => self.derefs_to_def(*inner),
            Ty::Known(path, arguments) => {
                matches!(
                    &**path,
                    "std::boxed::Box" | "std::rc::Rc" | "std::sync::Arc" | "std::borrow::Cow"
                ) && arguments
                    .first()
                    .is_some_and(|inner| self.derefs_to_def(*inner))
            }
            _ => false,
        }
    }
}
