//! Merges objects: flattened fields into their struct, and a tag into its variant.
//!
//! ```text
//! enum Target { Id { id: u32 }, Name { name: String } }    // untagged
//! struct Query { limit: u8, #[serde(flatten)] target: Target }
//! ```
//!
//! A closed object must list all of its keys, so `Query` has two forms: `{limit, id}` and `{limit, name}`.

use super::Lowerer;
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::model::{
    Buffer, Direction, Kind, Object, Property, Recovery, Requirement, Rest, Shape, Text,
};
use std::collections::HashMap;
use std::rc::Rc;

/// Each flattened enum or `Option` multiplies the forms of a struct.
const MAX_FORMS: usize = 4096;

pub(super) enum Part {
    Own(Property),
    Flattened(Shape, Site),
}

/// One of the objects that a type can be.
#[derive(Clone)]
pub(super) struct Form {
    pub object: Object,
    pub description: Option<Rc<str>>,
}

/// A struct's form so far, with the flattened objects that went into it.
#[derive(Clone)]
struct Merging {
    form: Form,
    flattened: Vec<(Rc<Object>, Site)>,
}

impl Lowerer<'_, '_> {
    /// A struct with these parts: one closed object, or a union if something flattened has several forms.
    pub(super) fn merge(&mut self, base: Object, parts: Vec<Part>) -> Result<Shape> {
        let mut merged = vec![Merging {
            form: Form {
                object: base,
                description: None,
            },
            flattened: Vec::new(),
        }];
        for part in parts {
            let (shape, site) = match part {
                Part::Own(property) => {
                    for merging in &mut merged[1..] {
                        merging.form.object.properties.push(property.clone());
                    }
                    merged[0].form.object.properties.push(property);
                    continue;
                }
                Part::Flattened(shape, site) => (shape, site),
            };
            let buffer = Rc::new(Buffer {
                site: site.clone(),
                reason: "`flatten`",
                parses_keys: false,
            });
            let forms = self.forms(&shape, &buffer).unwrap_or_else(|error| {
                self.invalid(error);
                vec![Form {
                    object: Object::default(),
                    description: None,
                }]
            });
            if merged.len() * forms.len() > MAX_FORMS {
                let error = Diagnostic::at(
                    &site,
                    format!("with this field flattened, the struct has over {MAX_FORMS} forms"),
                );
                return Err(error.help("nest some of its flattened enums and options instead"));
            }
            let described = forms.len() > 1;
            let mut next = Vec::new();
            for (merging, form) in merged
                .iter()
                .flat_map(|merging| forms.iter().map(move |form| (merging, form)))
            {
                next.push(merging.clone().with(form, described, &site)?);
            }
            merged = next;
        }
        let mut branches = Vec::new();
        for merging in merged {
            self.current()
                .errors
                .append(&mut clashing_names(&merging.form.object));
            if self.direction() == Direction::Input {
                merging.check_sharing()?;
            }
            branches.push(merging.form.into_shape());
        }
        Ok(if branches.len() == 1 {
            branches.remove(0)
        } else {
            Shape::union(branches)
        })
    }

    /// The objects that `shape` can be when its keys stand among others.
    pub(super) fn forms(&mut self, shape: &Shape, buffer: &Rc<Buffer>) -> Result<Vec<Form>> {
        let site = &buffer.site;
        let shape = self.peel(shape, site)?;
        let form = |object| Form {
            object,
            description: shape.description.clone(),
        };
        let mut forms = match &shape.kind {
            Kind::Null | Kind::Invalid => vec![form(Object::record(Vec::new(), false))],
            Kind::Any => vec![form(Object {
                rest: Some(Rest {
                    keys: Shape::string(),
                    values: Shape {
                        reading: Default::default(),
                        ..shape.clone()
                    },
                }),
                ..Object::default()
            })],
            Kind::Object(object) => vec![form(Object::clone(object))],
            Kind::Literals(literals) if literals.are_variants => {
                let variant = |name: &serde_json::Value| {
                    let properties = vec![Property::required(
                        name.as_str().unwrap_or_default(),
                        Kind::Null.into(),
                        site,
                    )];
                    form(Object::record(properties, true))
                };
                literals.values.iter().map(variant).collect()
            }
            // serde makes `None` of any failure, so the schema wants all of it or none.
            Kind::Nullable(inner) => {
                let mut forms = self.forms(inner, buffer)?;
                self.recovery(Recovery::Swallow {
                    shape: Shape::clone(inner),
                    site: site.clone(),
                    by: "a flattened `Option`",
                });

                if forms
                    .iter()
                    .all(|form| form.object.properties.iter().any(Property::is_required))
                {
                    forms.push(Form {
                        object: Object::record(Vec::new(), false),
                        description: None,
                    });
                }
                forms
            }
            Kind::Union {
                branches,
                is_buffered,
            } => {
                let mut forms = Vec::new();
                for branch in branches.iter() {
                    // An untagged variant is offered the keys as a map, which is never null.
                    let branch = match &self.peel(branch, site)?.kind {
                        _ if !*is_buffered || self.direction() == Direction::Output => {
                            branch.clone()
                        }
                        Kind::Null => continue,
                        Kind::Nullable(inner) => Shape::clone(inner),
                        _ => branch.clone(),
                    };
                    forms.append(&mut self.forms(&branch, buffer)?);
                    if forms.len() > MAX_FORMS {
                        return Err(Diagnostic::at(
                            site,
                            format!("this type has over {MAX_FORMS} forms"),
                        ));
                    }
                }
                if forms.is_empty() {
                    return Err(misread(
                        site,
                        "serde cannot read an untagged unit variant from among other keys",
                    ));
                }
                for form in &mut forms {
                    form.object.reading.consumes &= !is_buffered;
                }
                forms
            }
            Kind::Given(_) | Kind::Definition(_) | Kind::Rendered(_) => {
                let error = Diagnostic::at(
                    site,
                    format!(
                        "{} merges keys, and those of a hand-written schema cannot be merged",
                        buffer.reason
                    ),
                );
                return Err(error
                    .help("describe the type by a struct with the same JSON, through `with` or the `types` setting"));
            }
            _ => {
                let error = Diagnostic::at(
                    site,
                    format!(
                        "{} needs a struct or a map, and serde fails on this at run time",
                        buffer.reason
                    ),
                );
                return Err(error
                    .help("put the value in a named field")
                    .because(Cause::SerdeMisreads));
            }
        };
        let is_direct = matches!(shape.kind, Kind::Object(_));
        for Form { object, .. } in &mut forms {
            object.reading.is_catch_all |= shape.reading.is_catch_all;
            let inner = object
                .properties
                .iter_mut()
                .map(|property| &mut property.shape);
            for inner in inner.chain(
                object
                    .rest
                    .iter_mut()
                    .flat_map(|rest| [&mut rest.keys, &mut rest.values]),
            ) {
                inner.reading.buffer = Some(Rc::clone(buffer));
                inner.access = match (&shape.access, &inner.access) {
                    (Some(outer), Some(inner)) if is_direct => {
                        Some(format!("{outer}.{inner}").into())
                    }
                    _ => None,
                };
            }
        }
        Ok(forms)
    }

    /// `content` with `tag` as its first property.
    pub(super) fn tagged(
        &mut self,
        tag: &Property,
        content: &Shape,
        buffer: &Rc<Buffer>,
    ) -> Result<Vec<Form>> {
        let mut forms = self.forms(content, buffer)?;
        for Form { object, .. } in &mut forms {
            if let Some(at) = object
                .properties
                .iter()
                .position(|property| property.name == tag.name)
            {
                // serde takes the tag away before the content is read, so a field of that name always gets its default.
                let rival = object.properties.remove(at);
                if rival.requirement == Requirement::Required
                    || self.direction() == Direction::Output
                {
                    let error = Diagnostic::at(
                        &buffer.site,
                        format!(
                            "the tag `{}` is also a key of this variant's content",
                            tag.name
                        ),
                    );
                    return Err(error
                        .related(&rival.site, "serde never hands the tag on to this")
                        .help("remove or rename one of them")
                        .because(Cause::SerdeMisreads));
                }
            }
            object.properties.insert(0, tag.clone());
            // serde also reads `["Tag", …]`, with the fields of the content in order.
            (object.reading.reads_arrays, object.reading.consumes) =
                (object.reading.consumes, false);
        }
        Ok(forms)
    }
}

impl Form {
    pub fn into_shape(self) -> Shape {
        Shape {
            description: self.description,
            ..self.object.into()
        }
    }
}

impl Merging {
    fn with(mut self, form: &Form, is_described: bool, site: &Site) -> Result<Self> {
        let (own, added) = (&mut self.form.object, &form.object);
        (own.reading.consumes, own.reading.reads_arrays) = (false, false);
        own.reading.is_catch_all |= added.reading.is_catch_all;
        for property in &added.properties {
            // A union's tag is its branches' first property.
            let is_tag = is_described
                && matches!(&property.shape.kind, Kind::Literals(literals) if literals.is_tag);
            let tags = own.properties.iter().take_while(
                |first| matches!(&first.shape.kind, Kind::Literals(literals) if literals.is_tag),
            );
            own.properties.insert(
                if is_tag {
                    tags.count()
                } else {
                    own.properties.len()
                },
                property.clone(),
            );
        }
        match added.rest.as_ref().map(|rest| (rest, &rest.keys.kind)) {
            None => {}
            // `propertyNames` would hold for the declared properties too.
            Some((rest, Kind::Literals(keys))) => {
                own.properties.extend(keys.values.iter().map(|key| {
                    let mut shape = rest.values.clone();
                    shape.reading.hazard =
                        rest.keys.reading.hazard.clone().or(shape.reading.hazard);
                    Property {
                        requirement: Requirement::Distinct,
                        ..Property::required(key.as_str().unwrap_or_default(), shape, site)
                    }
                }))
            }
            Some(_) if own.rest.is_some() => {
                return Err(misread(
                    site,
                    "two maps are flattened into one struct, and each gets the other's keys",
                ));
            }
            Some((rest, Kind::String(text)))
                if *text == Text::default() && rest.keys.keywords.is_empty()
                    || rest.keys.reading.hazard.is_some() =>
            {
                own.rest = Some(rest.clone());
            }
            Some(_) => {
                return Err(Diagnostic::at(
                    site,
                    "the keys of a flattened map must be plain strings, or a unit enum",
                ));
            }
        }
        if is_described {
            self.form.description = form.description.clone().or(self.form.description);
        }
        self.flattened.push((Rc::new(added.clone()), site.clone()));
        Ok(self)
    }

    /// A flattened map or buffered enum looks at all the keys that are left, and leaves them for the next to see too.
    fn check_sharing(&self) -> Result<()> {
        let has_keys = |object: &Object| !object.properties.is_empty() || object.rest.is_some();
        for (at, (object, site)) in self
            .flattened
            .iter()
            .enumerate()
            .filter(|(_, (object, _))| !object.reading.consumes)
        {
            let mut others = self
                .flattened
                .iter()
                .enumerate()
                .filter(|(other, (object, _))| {
                    *other > at || *other < at && !object.reading.consumes
                });
            let is_picky = object.reading.denies_unknown
                || object
                    .rest
                    .as_ref()
                    .is_some_and(|rest| !matches!(rest.values.kind, Kind::Any));
            if let Some((_, (_, other))) =
                others.find(|(_, (other, _))| is_picky && has_keys(other))
            {
                return Err(misread(
                    site,
                    "serde gives this flattened field the keys of another as well, and it would refuse them",
                )
                .related(other, "these keys"));
            }
            if self.form.object.reading.denies_unknown && has_keys(object) {
                let error = misread(
                    site,
                    "with `deny_unknown_fields`, serde refuses the keys of this flattened field",
                );
                return Err(error
                    .help("or remove `deny_unknown_fields`; the schema closes the object anyway"));
            }
        }
        let aliased = self
            .form
            .object
            .properties
            .iter()
            .find(|property| !property.aliases.is_empty());
        match aliased {
            Some(property) if self.form.object.rest.is_some() => Err(Diagnostic::at(
                &property.site,
                "the flattened map allows a key that serde reads as this field's alias",
            )
            .help("remove the alias, or nest the map in a field of its own")
            .because(Cause::SerdeMisreads)),
            _ => Ok(()),
        }
    }
}

fn misread(site: &Site, message: &str) -> Diagnostic {
    Diagnostic::at(site, message)
        .help("remove `flatten`, so that the field is nested")
        .because(Cause::SerdeMisreads)
}

/// serde gives a key to the first field that answers to it, so a later field of that name would go without.
fn clashing_names(object: &Object) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut owners: HashMap<&str, &Site> = HashMap::with_capacity(object.properties.len());
    for property in &object.properties {
        if let Some(first) = owners.get(&*property.name) {
            let error = Diagnostic::at(
                &property.site,
                format!("two fields have the key `{}`", property.name),
            );
            errors.push(
                error
                    .related(first, "the other one")
                    .help("rename or skip one of them")
                    .because(Cause::SerdeMisreads),
            );
        }
        owners.extend(property.names().map(|name| (&**name, &property.site)));
    }
    errors
}
