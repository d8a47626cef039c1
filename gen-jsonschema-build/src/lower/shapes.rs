//! The shape of a resolved type: built-in forms, and the types of std and of the known crates.

use super::Ty;
use super::known::{self, Known};
use super::overrides::needs_line;
use super::{Lowerer, MAX_PARTS, TyId};
use crate::diagnostic::{Cause, Diagnostic, Result, Site};
use crate::model::{
    Array, Direction, Hazard, Integer, Kind, Literals, Object, Property, Recovery, Rest, Shape,
};
use std::rc::Rc;

impl Lowerer<'_, '_> {
    /// `site` is where an error points: the field that has this type.
    pub(super) fn shape(&mut self, ty: TyId, site: &Site) -> Shape {
        self.parts += 1;
        match self.parts.cmp(&MAX_PARTS) {
            std::cmp::Ordering::Less => self
                .try_shape(ty, site)
                .unwrap_or_else(|error| self.invalid(error)),
            std::cmp::Ordering::Equal => {
                let error = Diagnostic::at(site, "the schema of this type is larger than 8 MiB");
                self.invalid(
                    error.help("make the repeated parts structs, and set `refs = \"repeated\"`"),
                )
            }
            std::cmp::Ordering::Greater => Kind::Invalid.into(),
        }
    }

    fn try_shape(&mut self, ty: TyId, site: &Site) -> Result<Shape> {
        Ok(match self.types.get(ty).clone() {
            Ty::Def(..) | Ty::Dyn(_) => Kind::Named(self.name(ty, self.direction(), site)).into(),
            Ty::Known(path, arguments) => return self.known(&path, &arguments, site),
            Ty::Tuple(items) if items.is_empty() => Kind::Null.into(),
            Ty::Tuple(items) => Shape::tuple(
                items
                    .into_iter()
                    .map(|item| self.shape(item, site))
                    .collect(),
            ),
            Ty::Slice(item) => Shape::list(self.shape(item, site), false),
            Ty::Array(item, length) => {
                let Ty::Const(length) = *self.types.get(length) else {
                    return self.try_shape(length, site);
                };
                let length = usize::try_from(length).unwrap_or(0);
                let rest = Some(self.shape(item, site));
                Kind::Array(Rc::new(Array {
                    rest,
                    min: length,
                    max: Some(length),
                    ..Array::default()
                }))
                .into()
            }
            Ty::Reference(_) if self.direction() == Direction::Input => {
                let error = Diagnostic::at(
                    site,
                    "a reference cannot hold a string that has an escape, such as \\n or \\\"",
                );
                return Err(error
                    .help("use `Cow<'a, str>` or `String`")
                    .because(Cause::SerdeMisreads));
            }
            Ty::Reference(inner) => self.shape(inner, site),
            Ty::Adapted(adapter, inner) => return self.adapter(adapter, inner, site),
            Ty::Given(schema) => Kind::Given(schema).into(),
            Ty::Unknown { error, .. } | Ty::Invalid(error) => return Err(self.types.error(error)),
            Ty::Const(_) | Ty::Infer => return Err(Diagnostic::at(site, "expected a type here")),
        })
    }

    fn known(&mut self, path: &str, arguments: &[TyId], site: &Site) -> Result<Shape> {
        let hazard = |what| Hazard {
            site: site.clone(),
            what,
            is_key: false,
        };
        let unknown = |message: String| needs_line(Diagnostic::at(site, message), path);
        if let Some(range) = known::integer(path) {
            let shape = Shape::from(Kind::Integer(range));
            return Ok(if path.ends_with("128") {
                shape.with_hazard(hazard("a 128-bit integer"))
            } else {
                shape
            });
        }
        let Some(known) = known::lookup(path) else {
            return Err(unknown(format!("cannot tell the JSON of `{path}`")));
        };
        let direction = self.direction();
        let mut argument = |index: usize| match arguments.get(index) {
            Some(ty) => Ok(self.shape(*ty, site)),
            None => Err(unknown(format!(
                "`{path}` lacks an argument here; the name may be another type's"
            ))),
        };
        let record = |fields: Vec<(&str, Shape)>, reads_arrays| {
            let properties = fields
                .into_iter()
                .map(|(name, shape)| Property::required(name, shape, site));
            let mut object = Object::record(properties.collect(), true);
            object.reading.reads_arrays = reads_arrays;
            Shape::from(object)
        };
        Ok(match known {
            Known::Transparent | Known::Optional => argument(0)?,
            Known::Option | Known::Nullable => argument(0)?.nullable(),
            Known::List => Shape::list(argument(0)?, false),
            Known::Set => {
                let item = argument(0)?;
                self.recovery(Recovery::Set {
                    item: item.clone(),
                    site: site.clone(),
                });
                Shape::list(item, true)
            }
            Known::Map => {
                let (keys, values) = (argument(0)?, argument(1)?);
                self.map(&keys, values, site)?
            }
            Known::JsonMap => self.map(&Shape::string(), Kind::Any.into(), site)?,
            Known::Result => Shape::union([
                record(vec![("Ok", argument(0)?)], false),
                record(vec![("Err", argument(1)?)], false),
            ]),
            Known::Bound => Shape::union([
                Literals {
                    values: vec!["Unbounded".into()],
                    are_variants: true,
                    ..Literals::default()
                }
                .into(),
                record(vec![("Included", argument(0)?)], false),
                record(vec![("Excluded", argument(0)?)], false),
            ]),
            Known::Range(names) => record(
                names
                    .iter()
                    .map(|name| Ok((*name, argument(0)?)))
                    .collect::<Result<_>>()?,
                true,
            ),
            Known::Seconds([whole, fraction], max) => {
                let seconds = Kind::Integer(Integer {
                    min: 0,
                    max,
                    states_min: true,
                    states_max: max < u64::MAX.into(),
                });
                record(
                    vec![
                        (whole, seconds.into()),
                        (fraction, known::dates::nanoseconds()),
                    ],
                    true,
                )
            }
            Known::NonZero => match known::wrapped_primitive(path) {
                Some((primitive, true)) => self.known(&primitive, &[], site)?,
                Some((primitive, false)) => non_zero(self.known(&primitive, &[], site)?),
                None => non_zero(argument(0)?),
            },
            Known::RawJson => Shape::default().with_hazard(hazard("a `RawValue`")),
            Known::Fixed(shape) => shape(direction),
            Known::InputOnly(shape) if direction == Direction::Input => shape(),
            Known::InputOnly(_) => {
                let message = format!(
                    "what `{path}` writes depends on a feature of its crate, which a build script cannot see"
                );
                return Err(unknown(message)
                    .help("or fix the format: `#[serde(with = \"time::serde::rfc3339\")]`"));
            }
        })
    }

    /// JSON keys are strings, so a key's type says which strings.
    pub(super) fn map(&mut self, keys: &Shape, values: Shape, site: &Site) -> Result<Shape> {
        let keys = self.key(keys, site)?;
        Ok(Object {
            rest: Some(Rest { keys, values }),
            ..Object::default()
        }
        .into())
    }

    fn key(&mut self, shape: &Shape, site: &Site) -> Result<Shape> {
        let shape = self.peel(shape, site)?;
        let parsed = |key: Shape| {
            key.with_hazard(Hazard {
                site: site.clone(),
                what: "a map whose keys are not strings",
                is_key: true,
            })
        };
        Ok(match &shape.kind {
            Kind::Literals(literals)
                if !literals.values.iter().all(serde_json::Value::is_string) =>
            {
                parsed(Shape::one_of(
                    literals.values.iter().map(ToString::to_string),
                ))
            }
            Kind::String(_)
            | Kind::Literals(_)
            | Kind::Invalid
            | Kind::Rendered(_)
            | Kind::Definition(_) => shape,
            Kind::Given(schema) if schema["type"] == "string" => shape,
            Kind::Integer(range) if shape.keywords.is_empty() => {
                parsed(known::text::integer(*range))
            }
            Kind::Bool => parsed(Shape::one_of(["true", "false"])),
            Kind::Union { branches, .. } => Shape::union(
                branches
                    .iter()
                    .map(|branch| self.key(branch, site))
                    .collect::<Result<Vec<_>>>()?,
            ),
            _ => {
                let error = Diagnostic::at(
                    site,
                    "the keys of this map cannot be described as JSON strings",
                );
                return Err(error.help(
                    "use strings, plain integers or a unit enum as keys, or a list of pairs",
                ));
            }
        })
    }
}

fn non_zero(shape: Shape) -> Shape {
    let Kind::Integer(range) = shape.kind else {
        return shape;
    };
    let positive = Kind::Integer(Integer {
        min: 1,
        states_min: true,
        ..range
    });
    let negative = Kind::Integer(Integer {
        max: -1,
        states_max: true,
        ..range
    });
    Shape {
        kind: if range.min == 0 {
            positive
        } else {
            Shape::union([negative.into(), positive.into()]).kind
        },
        ..shape
    }
}
