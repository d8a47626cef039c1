//! Enums, in each of serde's taggings.

use super::constants::Constant;
use super::fields::Parent;
use super::flatten::Form;
use super::known;
use super::named::{Member, annotated};
use super::{Lowerer, Scope};
use crate::declaration::{Container, Declaration, Style, Tagging, Variant};
use crate::diagnostic::{Cause, Diagnostic, Result};
use crate::model::{
    Attempt, Buffer, Direction, Kind, Literals, Object, Property, Shape, ToolVariant,
};
use serde_json::Value;
use std::collections::HashMap;
use std::rc::Rc;

impl Lowerer<'_, '_> {
    pub(super) fn enumeration(
        &mut self,
        container: &Container,
        variants: &[Variant],
        declaration: &Declaration,
        scope: &Scope,
    ) -> Result<Shape> {
        let parent = Parent {
            container,
            declaration,
            scope,
            is_struct: false,
        };
        let direction = self.direction();
        let mut variants: Vec<_> = variants
            .iter()
            .filter(|variant| !variant.is_skipped[direction])
            .collect();
        // serde would still write a hidden variant, and still try one that is untagged.
        let can_hide = direction == Direction::Input
            && !matches!(container.tagging, Tagging::Untagged)
            && !variants.iter().any(|variant| variant.is_untagged);
        let is_hidden = |variant: &Variant| variant.attributes.is_hidden;
        if can_hide {
            variants.retain(|variant| !is_hidden(variant));
        } else if let Some(variant) = variants.iter().find(|variant| is_hidden(variant)) {
            let message =
                "this variant stays in the schema in spite of `skip`, because serde may choose it";
            self.warn(Diagnostic::at(&variant.site, message), scope);
        }
        self.check_variants(container, &variants, scope)?;
        let (mut branches, mut units, mut attempts) = (Vec::new(), Vec::new(), Vec::new());
        let mut units_at = None;
        for (index, &variant) in (0..).zip(&variants) {
            let tagging = if variant.is_untagged {
                &Tagging::Untagged
            } else {
                &container.tagging
            };
            let mut content = self
                .variant_content(variant, parent)
                .unwrap_or_else(|error| Some(self.invalid(error)));
            if direction == Direction::Input {
                // Beside an adjacent tag, serde still looks for the content of a newtype whose field is skipped.
                if matches!(tagging, Tagging::Adjacent { .. })
                    && variant.fields.style == Style::Newtype
                {
                    content.get_or_insert(Kind::Null.into());
                }
                let is_last = index as usize + 1 == variants.len() && index > 0;
                if let (Some(content), Tagging::Untagged, true) = (&mut content, tagging, is_last) {
                    content.reading.is_catch_all = keeps_everything(content);
                }
            }
            if declaration.attributes.tools {
                self.add_tool(variant, tagging, content.as_ref());
            }
            let shapes = if matches!((tagging, &content), (Tagging::External, None)) {
                units_at.get_or_insert(branches.len());
                units.push(variant);
                vec![self.unit_names(&[variant])]
            } else {
                let shapes = self
                    .branches(variant, index, tagging, content, parent)
                    .unwrap_or_else(|error| vec![self.invalid(error)]);
                branches.extend(shapes.iter().cloned());
                shapes
            };
            let is_untagged = matches!(tagging, Tagging::Untagged);
            attempts.push(Attempt {
                name: variant.ident.clone(),
                site: variant.site.clone(),
                shape: Shape::union(shapes),
                is_untagged,
            });
        }
        let is_untagged = attempts.iter().any(|attempt| attempt.is_untagged);
        if is_untagged && direction == Direction::Input {
            self.current().attempts = attempts;
        }
        match units_at {
            Some(_) if branches.is_empty() => return Ok(self.unit_names(&units)),
            Some(at) => branches.insert(at, self.unit_names(&units)),
            None => {}
        }
        let is_buffered = is_untagged || matches!(container.tagging, Tagging::Internal { .. });
        let union = Shape::from(Kind::Union {
            branches: branches.into(),
            is_buffered,
        });
        if !is_untagged {
            return Ok(union);
        }
        Ok(union.buffered(&Rc::new(Buffer {
            site: scope.near.clone(),
            reason: "`untagged`",
            parses_keys: false,
        })))
    }

    fn check_variants(
        &mut self,
        container: &Container,
        variants: &[&Variant],
        scope: &Scope,
    ) -> Result<()> {
        if variants.is_empty() {
            return Err(Diagnostic::at(
                &scope.near,
                "this enum has no variant that serde uses, so no JSON fits it",
            ));
        }
        let mut owners = HashMap::new();
        for variant in variants.iter().filter(|variant| {
            !variant.is_untagged && !matches!(container.tagging, Tagging::Untagged)
        }) {
            if container.is_identifier && variant.fields.style != Style::Unit {
                return Err(Diagnostic::at(
                    &variant.site,
                    "`field_identifier` with a catch-all variant is not supported",
                ));
            }
            let name = &variant.name[self.direction()];
            if let (Some(first), Direction::Input) = (owners.get(name), self.direction()) {
                let error = Diagnostic::at(
                    &variant.site,
                    format!("two variants answer to `{name}`, and serde only ever picks the first"),
                );
                self.invalid(
                    error
                        .related(first, "the first")
                        .help("rename or skip one of them")
                        .because(Cause::SerdeMisreads),
                );
            }
            owners.extend(
                [name]
                    .into_iter()
                    .chain(&variant.aliases)
                    .map(|name| (name, variant.site.clone())),
            );
        }
        Ok(())
    }

    /// What a variant holds. `None` for a unit variant.
    fn variant_content(&mut self, variant: &Variant, parent: Parent) -> Result<Option<Shape>> {
        if let Some(given) = self.given(
            &variant.attributes,
            Member::default(),
            parent.scope,
            &variant.site,
        )? {
            return Ok(Some(given));
        }
        if let Some(helper) = &variant.helper[self.direction()] {
            let own = (variant.fields.style == Style::Newtype)
                .then(|| self.resolve(&variant.fields.list[0].ty, parent.scope));
            if let Some(shape) = self.helper(helper, own, parent.scope, &variant.site)? {
                return Ok(Some(shape));
            }
        }
        let fields = &variant.fields;
        let is_unit = fields.style == Style::Unit
            || fields.style == Style::Newtype && fields.list[0].is_skipped[self.direction()];
        if is_unit {
            return Ok(None);
        }
        let mut shape = self.content(fields, Vec::new(), parent)?;
        shape.reading.is_fallible |= variant.helper[self.direction()].is_some();
        Ok(Some(shape))
    }

    fn branches(
        &mut self,
        variant: &Variant,
        index: u32,
        tagging: &Tagging,
        content: Option<Shape>,
        parent: Parent,
    ) -> Result<Vec<Shape>> {
        let (name, site) = (&variant.name[self.direction()], &variant.site);
        let (aliases, ignores_unknown) = (
            self.aliases(variant),
            parent.declaration.attributes.ignore_unknown,
        );
        let tag = |key: &str, index| {
            Property::required(
                key,
                Literals {
                    catches_all: variant.is_other,
                    index,
                    ..tag_value(name, aliases)
                }
                .into(),
                site,
            )
        };
        let buffer = |reason| {
            Rc::new(Buffer {
                site: site.clone(),
                reason,
                parses_keys: false,
            })
        };
        let record =
            |properties, denies_unknown| Shape::from(Object::record(properties, denies_unknown));
        let shapes = match (tagging, content) {
            (Tagging::Untagged, content) => vec![content.unwrap_or(Kind::Null.into())],
            (Tagging::External, content) => {
                let property = Property::required(name, content.unwrap_or(Kind::Null.into()), site);
                vec![record(
                    vec![Property {
                        aliases: aliases.to_vec(),
                        ..property
                    }],
                    true,
                )]
            }
            (
                Tagging::Adjacent {
                    tag: key,
                    content: content_key,
                },
                content,
            ) => {
                let content = content.map(|content| {
                    Property::required(
                        content_key,
                        content.buffered(&buffer("an adjacent tag")),
                        site,
                    )
                });
                let mut object = Object::record(
                    [tag(key, None)].into_iter().chain(content).collect(),
                    parent.container.denies_unknown,
                );
                object.reading.reads_arrays = true;
                object.reading.ignores_unknown = ignores_unknown;
                vec![object.into()]
            }
            (Tagging::Internal { tag: key }, content) => {
                let mut forms = self.tagged(
                    &tag(key, Some(index)),
                    &content.unwrap_or(Kind::Null.into()),
                    &buffer("an internal tag"),
                )?;
                for form in &mut forms {
                    form.object.reading.ignores_unknown |= ignores_unknown;
                }
                if forms.len() > 1 {
                    vec![Shape::union(
                        forms.into_iter().map(Form::into_shape).collect::<Vec<_>>(),
                    )]
                } else {
                    forms.into_iter().map(Form::into_shape).collect()
                }
            }
        };
        Ok(shapes
            .into_iter()
            .map(|shape| annotated(shape, &variant.attributes))
            .collect())
    }

    fn aliases<'v>(&self, variant: &'v Variant) -> &'v [String] {
        if self.direction() == Direction::Input {
            &variant.aliases
        } else {
            &[]
        }
    }

    /// One string enum for all the unit variants, with their doc comments listed.
    fn unit_names(&self, units: &[&Variant]) -> Shape {
        let name = |variant: &Variant| variant.name[self.direction()].clone();
        let mut values: Vec<Value> = units.iter().map(|variant| name(variant).into()).collect();
        let docs = listing(
            values.iter().zip(
                units
                    .iter()
                    .map(|variant| variant.attributes.description.as_deref()),
            ),
        );
        if self.direction() == Direction::Output {
            let mut seen = std::collections::HashSet::new();
            values.retain(|value| seen.insert(value.clone()));
        }
        let aliases = units
            .iter()
            .flat_map(|variant| {
                self.aliases(variant)
                    .iter()
                    .map(|alias| (alias.clone(), name(variant)))
            })
            .collect();
        let catches_all = units.iter().any(|variant| variant.is_other);
        Shape::from(Literals {
            values,
            aliases,
            are_variants: true,
            catches_all,
            ..Literals::default()
        })
        .with_addendum(&docs)
    }

    fn add_tool(&mut self, variant: &Variant, tagging: &Tagging, content: Option<&Shape>) {
        if matches!(tagging, Tagging::Untagged) {
            self.invalid(Diagnostic::at(
                &variant.site,
                "a tool is chosen by its name, so its variant cannot be untagged",
            ));
        }
        let is_unit = content.is_none_or(|content| {
            self.peel(content, &variant.site)
                .is_ok_and(|content| matches!(content.kind, Kind::Null))
        });
        let arguments = match content {
            Some(content) if !is_unit => content.clone(),
            _ => Object::default().into(),
        };
        let (name, arguments) = (
            variant.name[self.direction()].clone(),
            annotated(arguments, &variant.attributes),
        );
        if !variant.is_other {
            self.current().tools.push(ToolVariant {
                name,
                site: variant.site.clone(),
                arguments,
                is_unit,
            });
        }
    }

    /// The integers of a `serde_repr` enum. Their meanings are listed, since a number says nothing.
    pub(super) fn discriminants(
        &mut self,
        container: &Container,
        variants: &[Variant],
        scope: &Scope,
    ) -> Result<Shape> {
        let range = known::integer(container.repr.as_deref().unwrap_or("isize"));
        let (mut next, mut values, mut meanings) = (0, Vec::new(), Vec::new());
        for variant in variants {
            if let Some(discriminant) = &variant.discriminant {
                let Constant::Int(int) = self.evaluate(discriminant, range, scope)? else {
                    return Err(scope.error(discriminant, "expected an integer"));
                };
                next = int;
            }
            values.push(Constant::Int(next).to_value());
            let doc = variant
                .attributes
                .description
                .as_ref()
                .map(|doc| format!(". {doc}"));
            meanings.push(format!("{}{}", variant.ident, doc.unwrap_or_default()));
            next = next.saturating_add(1);
        }
        let docs = listing(
            values
                .iter()
                .zip(meanings.iter().map(|meaning| Some(&**meaning))),
        );
        Ok(Shape::one_of(values).with_addendum(&docs))
    }
}

pub(super) fn tag_value(name: &str, aliases: &[String]) -> Literals {
    let aliases = aliases
        .iter()
        .map(|alias| (alias.clone(), name.to_owned()))
        .collect();
    Literals {
        values: vec![name.into()],
        aliases,
        is_tag: true,
        ..Literals::default()
    }
}

/// Whether `shape` is that of a `Value`, or of a map of them.
fn keeps_everything(shape: &Shape) -> bool {
    match &shape.kind {
        Kind::Any => true,
        Kind::Object(object) => {
            object.properties.is_empty()
                && object
                    .rest
                    .as_ref()
                    .is_some_and(|rest| matches!(rest.values.kind, Kind::Any))
        }
        _ => false,
    }
}

/// A line for each value that has a description.
pub(super) fn listing<'a>(entries: impl Iterator<Item = (&'a Value, Option<&'a str>)>) -> String {
    let line = |(value, doc): (&Value, Option<&str>)| {
        let name = value
            .as_str()
            .map_or_else(|| value.to_string(), String::from);
        Some(format!(
            "- `{name}`: {}",
            doc.filter(|doc| !doc.is_empty())?
                .replace("\n\n", "\n")
                .replace('\n', "\n  ")
        ))
    };
    entries.filter_map(line).collect::<Vec<_>>().join("\n")
}
