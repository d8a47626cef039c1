//! serde_with's adapters, as in `#[serde_as(as = "Vec<DisplayFromStr>")]`.

use super::Ty;
use super::known::serde_with::{Adapter, TimeAdapter};
use super::known::{self, Known};
use super::overrides::needs_line;
use super::{Lowerer, TyId};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Array, Buffer, Direction, Kind, Recovery, Shape};
use gen_jsonschema_runtime::__private::Equality;
use std::rc::Rc;

impl Lowerer<'_, '_> {
    /// The type whose JSON `ty` has under a `#[serde_as]` adapter. Containers pass their adapters on to their items.
    pub(super) fn adapt(&mut self, adapter: TyId, ty: TyId) -> TyId {
        let (adapter_ty, own) = (self.types.get(adapter).clone(), self.types.get(ty).clone());
        let mut zip = |adapters: &[TyId], own: &[TyId]| {
            adapters
                .iter()
                .zip(own)
                .map(|(adapter, ty)| self.adapt(*adapter, *ty))
                .collect::<Vec<_>>()
        };
        let adapted = match (&adapter_ty, &own) {
            (Ty::Infer, _) => return ty,
            (Ty::Known(path, _), _) if &**path == "serde_with::Same" => return ty,
            (Ty::Known(path, adapters), Ty::Known(own_path, arguments))
                if path == own_path && !path.starts_with("serde_with") =>
            {
                Ty::Known(path.clone(), zip(adapters, arguments))
            }
            (Ty::Tuple(adapters), Ty::Tuple(items)) => Ty::Tuple(zip(adapters, items)),
            (Ty::Array(adapter, _), Ty::Array(item, length)) => {
                Ty::Array(self.adapt(*adapter, *item), *length)
            }
            (Ty::Slice(adapter), Ty::Slice(item)) => Ty::Slice(self.adapt(*adapter, *item)),
            // The `types` setting has replaced an adapter that we do not know.
            (Ty::Given(_), _) => return adapter,
            (Ty::Known(path, _), _)
                if known::lookup(path).is_some() || known::is_primitive(path) =>
            {
                return adapter;
            }
            _ => Ty::Adapted(adapter, ty),
        };
        self.types.intern(adapted)
    }

    pub(super) fn inside(&self, ty: TyId, index: usize) -> Option<TyId> {
        match self.types.get(ty) {
            Ty::Known(_, arguments) | Ty::Tuple(arguments) => arguments.get(index).copied(),
            Ty::Array(item, _) | Ty::Slice(item) => Some(*item),
            _ => None,
        }
    }

    pub(super) fn adapter(&mut self, adapter: TyId, ty: TyId, site: &Site) -> Result<Shape> {
        let (path, arguments) = match self.types.get(adapter).clone() {
            Ty::Known(path, arguments) => (path.to_string(), arguments),
            Ty::Def(def, _) => match self.replaced(
                &self.program.path_of(def),
                &[ty],
                self.program.def(def).module,
            ) {
                Some(replaced) => return Ok(self.shape(replaced, site)),
                None => (self.program.path_of(def), Vec::new()),
            },
            Ty::Unknown { path, .. } => (path.to_string(), Vec::new()),
            Ty::Invalid(_) => return Ok(self.shape(adapter, site)),
            _ => {
                return Err(Diagnostic::at(
                    site,
                    "this adapter does not have the form of the field's type",
                ));
            }
        };
        if self
            .replacement(&path, self.program.krate(self.program.targets[0]).root)
            .is_some()
        {
            return Ok(self.shape(ty, site));
        }
        let known = path.strip_prefix("serde_with::").and_then(Adapter::named);
        known
            .and_then(|known| self.known_adapter(known, &arguments, ty, site))
            .unwrap_or_else(|| {
                let error = Diagnostic::at(
                    site,
                    format!("cannot tell the JSON of the adapter `{path}`"),
                );
                Err(needs_line(error, &path))
            })
    }

    fn known_adapter(
        &mut self,
        adapter: Adapter,
        arguments: &[TyId],
        ty: TyId,
        site: &Site,
    ) -> Option<Result<Shape>> {
        let is_input = self.direction() == Direction::Input;
        let under = |this: &mut Self, adapter: Option<&TyId>, ty: TyId| {
            let adapted = adapter.map_or(ty, |adapter| this.adapt(*adapter, ty));
            this.shape(adapted, site)
        };
        let buffered = |shape: Shape, reason| {
            shape.buffered(&Rc::new(Buffer {
                site: site.clone(),
                reason,
                parses_keys: false,
            }))
        };
        let swallowed = |this: &mut Self, shape: Shape, by| {
            this.recovery(Recovery::Swallow {
                shape: shape.clone(),
                site: site.clone(),
                by,
            });
            buffered(shape, by)
        };
        Some(Ok(match adapter {
            Adapter::DisplayFromStr => self.displayed(ty, site),
            Adapter::NoneAsEmptyString => match self.displayed(self.inside(ty, 0)?, site) {
                shape if shape.reading.is_fallible => shape,
                shape => Shape::union([shape, Shape::one_of([""])]),
            },
            Adapter::StringWithSeparator => Shape::string().fallible(),
            Adapter::Base64 if !arguments.is_empty() => return None,
            Adapter::Base64 => {
                let (group, one, two) = (
                    "([A-Za-z0-9+/]{4})",
                    "[A-Za-z0-9+/][AQgw]==",
                    "[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=",
                );
                let pattern = match self.array_length(ty) {
                    Some(length) => {
                        format!("{group}{{{}}}{}", length / 3, ["", one, two][length % 3])
                    }
                    None => format!("{group}*({one}|{two})?"),
                };
                Shape::pattern(&pattern).with_addendum("Bytes in base64.")
            }
            Adapter::Hex => {
                let count = self
                    .array_length(ty)
                    .map_or("*".to_owned(), |length| format!("{{{length}}}"));
                Shape::pattern(&format!("([0-9a-fA-F]{{2}}){count}"))
                    .with_equality(Equality::Caseless)
                    .with_addendum("Bytes in hexadecimal.")
            }
            Adapter::JsonString => Shape::string().with_addendum("JSON text.").fallible(),
            Adapter::BoolFromInt => Shape::one_of([0, 1]),
            Adapter::Bytes => self.shape(ty, site),
            Adapter::DefaultOnError => {
                let shape = under(self, arguments.first(), ty);
                swallowed(self, shape, "`DefaultOnError`")
            }
            Adapter::IfIsHumanReadable => under(self, arguments.first(), ty),
            Adapter::DefaultOnNull if is_input => under(self, arguments.first(), ty).nullable(),
            Adapter::DefaultOnNull => under(self, arguments.first(), ty),
            Adapter::FromInto => self.shape(*arguments.first()?, site),
            Adapter::TryFromInto => self.shape(*arguments.first()?, site).fallible(),
            Adapter::OneOrMany => {
                let one = under(self, arguments.first(), self.inside(ty, 0)?);
                let many = Shape::list(one.clone(), false);
                self.recovery(Recovery::OneOrMany {
                    one: one.clone(),
                    many: many.clone(),
                    site: site.clone(),
                });
                buffered(Shape::union([many, one]), "`OneOrMany`")
            }
            Adapter::VecSkipError => {
                let item = under(self, arguments.first(), self.inside(ty, 0)?);
                Shape::list(swallowed(self, item, "`VecSkipError`"), false)
            }
            Adapter::PickFirst => {
                let Ty::Tuple(adapters) = self.types.get(*arguments.first()?).clone() else {
                    return None;
                };
                let tried = &adapters[..if is_input {
                    adapters.len()
                } else {
                    adapters.len().min(1)
                }];
                let forms: Vec<Shape> = tried
                    .iter()
                    .map(|adapter| under(self, Some(adapter), ty))
                    .collect();
                self.recovery(Recovery::PickFirst {
                    forms: forms.clone(),
                    site: site.clone(),
                });
                buffered(Shape::union(forms), "`PickFirst`")
            }
            Adapter::Map => {
                let is_map = self
                    .types
                    .known(ty)
                    .is_some_and(|(path, _)| matches!(known::lookup(path), Some(Known::Map)));
                let pair = if is_map { ty } else { self.inside(ty, 0)? };
                let keys = under(self, arguments.first(), self.inside(pair, 0)?);
                let values = under(self, arguments.get(1), self.inside(pair, 1)?);
                return Some(self.map(&keys, values, site));
            }
            Adapter::Seq => {
                let pair = self
                    .types
                    .intern(Ty::Tuple(vec![self.inside(ty, 0)?, self.inside(ty, 1)?]));
                let rest = Some(under(self, arguments.first(), pair));
                Shape::from(Kind::Array(Rc::new(Array {
                    rest,
                    is_set: true,
                    is_map: true,
                    ..Array::default()
                })))
                .with_addendum("Pairs of a key and a value, each key once.")
            }
            Adapter::Time(time) => self.time(time, arguments.first().copied(), ty)?,
        }))
    }

    fn array_length(&self, ty: TyId) -> Option<usize> {
        match self.types.get(ty) {
            Ty::Array(_, length) => match self.types.get(*length) {
                Ty::Const(length) => usize::try_from(*length).ok(),
                _ => None,
            },
            _ => None,
        }
    }

    /// What `Display` writes and `FromStr` reads. Past the primitives, that is the user's own check.
    fn displayed(&mut self, ty: TyId, site: &Site) -> Shape {
        let path = self.types.known(ty).map_or("", |(path, _)| path);
        match (known::integer(path), path) {
            (Some(range), _) => known::text::integer(range),
            (_, "bool") => Shape::one_of(["true", "false"]),
            (_, "f32" | "f64") => Shape::pattern(r"-?[0-9]+(\.[0-9]+)?"),
            (_, "char" | "url::Url" | "uuid::Uuid") => self.shape(ty, site),
            (_, path) if path.starts_with("std::net::") => self.shape(ty, site),
            _ => Shape::string().fallible(),
        }
    }

    fn time(&mut self, adapter: TimeAdapter, format: Option<TyId>, ty: TyId) -> Option<Shape> {
        let TimeAdapter {
            is_timestamp,
            unit,
            has_fractions,
        } = adapter;
        let default = if has_fractions {
            "f64"
        } else if is_timestamp {
            "i64"
        } else {
            "u64"
        };
        let (format, _) =
            format.map_or(Some((default, &[][..])), |format| self.types.known(format))?;
        let is_signed = is_timestamp
            || self
                .types
                .known(ty)
                .is_none_or(|(path, _)| path != "std::time::Duration");
        let shape = match format {
            "i64" if is_timestamp => return known::dates::unix_time(unit),
            "u64" | "i64" => known::integer_shape(format),
            // Without `WithFrac` a fraction would be rounded away, and so would the digits that a float cannot hold.
            "f64" if !has_fractions && self.direction() == Direction::Input => {
                Shape::between(if is_signed { -(1 << 53) } else { 0 }, 1 << 53)
            }
            "f64" => {
                let keywords = if is_signed {
                    Vec::new()
                } else {
                    vec![("minimum", 0.into())]
                };
                Shape {
                    keywords,
                    ..Kind::Float { is_single: false }.into()
                }
            }
            "std::string::String" => {
                let (sign, fraction) = (
                    if is_signed { "-?" } else { "" },
                    if has_fractions {
                        r"(\.[0-9]{1,9})?"
                    } else {
                        ""
                    },
                );
                Shape::pattern(&format!("{sign}[0-9]{{1,18}}{fraction}"))
            }
            _ => return None,
        };
        // Only std's `Duration` holds every whole number of any unit that these forms can spell.
        let shape = if is_signed || has_fractions && format == "f64" {
            shape.fallible()
        } else {
            shape
        };
        Some(shape.with_addendum(&format!(
            "{} in {unit}s.",
            if is_timestamp {
                "Unix time"
            } else {
                "A duration"
            }
        )))
    }
}
