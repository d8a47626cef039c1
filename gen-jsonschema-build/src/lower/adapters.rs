//! Fields that serde hands to other code: `with`, `deserialize_with`, `serialize_with`, and serde_with's adapters.

use super::overrides::needs_line;
use super::types::Ty;
use super::{Lowerer, Scope, TyId};
use crate::declaration::segments;
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::known::{self, Known};
use crate::shape::{Array, Direction, Kind, Shape};
use crate::source::{ItemKind, Res, Space};
use std::rc::Rc;

const ADAPTERS: [&str; 17] = [
    "As",
    "BoolFromInt",
    "Bytes",
    "DefaultOnError",
    "DefaultOnNull",
    "DisplayFromStr",
    "FromInto",
    "IfIsHumanReadable",
    "Map",
    "MapPreventDuplicates",
    "NoneAsEmptyString",
    "OneOrMany",
    "PickFirst",
    "Same",
    "Seq",
    "StringWithSeparator",
    "TryFromInto",
];

/// Whether `use serde_with::*` brings an adapter that we know by this name.
pub fn is_adapter(name: &str) -> bool {
    ADAPTERS.contains(&name) || time_adapter(name).is_some()
}

/// For `DurationMilliSecondsWithFrac` and its kin: whether it is a timestamp, the unit, and whether it has fractions.
fn time_adapter(name: &str) -> Option<(bool, String, bool)> {
    let rest = name
        .strip_prefix("Duration")
        .or(name.strip_prefix("Timestamp"))?;
    let unit = rest
        .trim_end_matches("WithFrac")
        .strip_suffix("Seconds")?
        .to_lowercase();
    ["", "milli", "micro", "nano"].contains(&&*unit).then(|| {
        (
            name.starts_with('T'),
            unit + "second",
            rest.ends_with("WithFrac"),
        )
    })
}

impl Lowerer<'_> {
    /// The shape that the function at `path` reads or writes. `None` if it is that of the field's own type.
    pub(super) fn helper(
        &mut self,
        path: &syn::Path,
        own: Option<TyId>,
        scope: &Scope,
        site: &Site,
    ) -> Result<Option<Shape>> {
        let words = segments(path);
        let is_from_with =
            words.len() > 1 && matches!(&*words[words.len() - 1], "deserialize" | "serialize");
        let res = match scope.parameter(&words[0]).map(|ty| self.types.get(ty)) {
            Some(Ty::Def(def, _)) => Res::Member(*def, words[1..].join("::")),
            _ => self.program.resolve(scope.module, &words, Space::Value),
        };
        let function = self.path_of(&res);
        let module = is_from_with.then(|| {
            self.program
                .resolve(scope.module, &words[..words.len() - 1], Space::Type)
        });
        let module_path = module.as_ref().map(|module| self.path_of(module));

        for path in [Some(&function), module_path.as_ref()]
            .into_iter()
            .flatten()
        {
            if self.replacement(path, scope.module).is_some() {
                let replaced = self.replaced(path, own.as_slice(), scope.module);
                return Ok(replaced.map(|ty| Shape {
                    is_fallible: true,
                    ..self.shape(ty, site)
                }));
            }
        }
        let arguments = self.resolve_arguments(
            path.segments
                .iter()
                .nth_back(1)
                .map(|owner| &owner.arguments),
            scope,
        );
        if let Some(Res::Def(def)) = module
            && matches!(self.program.def(def).item.kind, ItemKind::Data)
            && self
                .declaration(def)?
                .container
                .as_ref()
                .is_some_and(|container| container.is_remote)
        {
            // The arguments of a remote definition are inferred from the field's type.
            let inferred = own.and_then(|own| match self.types.get(own) {
                Ty::Def(_, arguments) | Ty::Foreign(_, arguments) => Some(arguments.clone()),
                _ => None,
            });
            let remote = self.instantiate(
                def,
                inferred
                    .filter(|_| arguments.is_empty())
                    .unwrap_or(arguments),
                || site.clone(),
            )?;
            return Ok(Some(self.shape(remote, site)));
        }
        let name = module_path.unwrap_or(function);
        match (name.strip_prefix("serde_with::"), own, &arguments[..]) {
            (Some("As"), Some(own), [adapter]) => {
                let adapted = self.adapt(*adapter, own);
                Ok(Some(self.shape(adapted, site)))
            }
            (Some("rust::unwrap_or_skip"), Some(own), _) => {
                Ok(self.inside(own, 0).map(|inner| self.shape(inner, site)))
            }
            (
                Some(
                    "rust::double_option"
                    | "rust::maps_duplicate_key_is_error"
                    | "rust::sets_duplicate_value_is_error",
                ),
                ..,
            ) => Ok(None),
            _ if matches!(
                &*name,
                "std::option::Option" | "serde::Deserialize" | "serde::Serialize"
            ) =>
            {
                Ok(None)
            }
            _ => known::helper(&name, self.direction())
                .map(Some)
                .ok_or_else(|| {
                    let verb = if self.direction() == Direction::Input {
                        "reads"
                    } else {
                        "writes"
                    };
                    needs_line(
                        site,
                        format!("cannot tell what JSON `{name}` {verb}"),
                        &name,
                        if own.is_some() { "_" } else { "String" },
                    )
                }),
        }
    }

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
            (Ty::Foreign(path, _), _) if &**path == "serde_with::Same" => return ty,
            (Ty::Foreign(path, adapters), Ty::Foreign(own_path, arguments))
                if path == own_path && !path.starts_with("serde_with") =>
            {
                Ty::Foreign(path.clone(), zip(adapters, arguments))
            }
            (Ty::Tuple(adapters), Ty::Tuple(items)) => Ty::Tuple(zip(adapters, items)),
            (Ty::Array(adapter, _), Ty::Array(item, length)) => {
                Ty::Array(self.adapt(*adapter, *item), *length)
            }
            (Ty::Slice(adapter), Ty::Slice(item)) => Ty::Slice(self.adapt(*adapter, *item)),
            // The `types` setting has replaced an adapter that we do not know.
            (Ty::Given(_), _) => return adapter,
            (Ty::Foreign(path, _), _)
                if known::lookup(path).is_some() || known::is_primitive(path) =>
            {
                return adapter;
            }
            _ => Ty::Adapted(adapter, ty),
        };
        self.types.intern(adapted)
    }

    fn inside(&self, ty: TyId, index: usize) -> Option<TyId> {
        match self.types.get(ty) {
            Ty::Foreign(_, arguments) | Ty::Tuple(arguments) => arguments.get(index).copied(),
            Ty::Array(item, _) | Ty::Slice(item) => Some(*item),
            _ => None,
        }
    }

    pub(super) fn adapter(&mut self, adapter: TyId, ty: TyId, site: &Site) -> Result<Shape> {
        let (path, arguments) = match self.types.get(adapter).clone() {
            Ty::Foreign(path, arguments) => (path.to_string(), arguments),
            Ty::Def(def, _) => match self.replaced(
                &self.program.path_of(def),
                &[ty],
                self.program.def(def).module,
            ) {
                Some(replaced) => return Ok(self.shape(replaced, site)),
                None => (self.program.path_of(def), Vec::new()),
            },
            Ty::Unseen(path) => (path.to_string(), Vec::new()),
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
        let shape = self.known_adapter(
            path.strip_prefix("serde_with::").unwrap_or_default(),
            &arguments,
            ty,
            site,
        );
        shape.unwrap_or_else(|| {
            Err(needs_line(
                site,
                format!("cannot tell the JSON of the adapter `{path}`"),
                &path,
                "String",
            ))
        })
    }

    fn known_adapter(
        &mut self,
        name: &str,
        arguments: &[TyId],
        ty: TyId,
        site: &Site,
    ) -> Option<Result<Shape>> {
        let is_input = self.direction() == Direction::Input;
        let under = |this: &mut Self, adapter: Option<&TyId>, ty: TyId| {
            let adapted = adapter.map_or(ty, |adapter| this.adapt(*adapter, ty));
            this.shape(adapted, site)
        };
        let fallible = |shape: Shape| Shape {
            is_fallible: true,
            ..shape
        };
        Some(Ok(match name {
            "DisplayFromStr" => self.displayed(ty, site),
            "NoneAsEmptyString" => match self.displayed(self.inside(ty, 0)?, site) {
                shape if shape.is_fallible => shape,
                shape => Shape::union([shape, Shape::one_of([""])]),
            },
            "StringWithSeparator" => fallible(Shape::string()),
            "base64::Base64" if arguments.is_empty() => {
                let pattern = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?";
                Shape::pattern(pattern).noting("Bytes in base64.")
            }
            "hex::Hex" => {
                let length = if let Ty::Array(_, length) = self.types.get(ty) {
                    Some(self.types.get(*length))
                } else {
                    None
                };
                let count = if let Some(Ty::Const(length)) = length {
                    format!("{{{length}}}")
                } else {
                    "*".to_owned()
                };
                Shape::pattern(&format!("([0-9a-fA-F]{{2}}){count}"))
                    .noting("Bytes in hexadecimal.")
            }
            "json::JsonString" => fallible(Shape::string().noting("JSON text.")),
            "BoolFromInt" => Shape::one_of([0, 1]),
            "Bytes" | "BytesOrString" => self.shape(ty, site),
            "DefaultOnError" | "IfIsHumanReadable" => under(self, arguments.first(), ty),
            "DefaultOnNull" if is_input => under(self, arguments.first(), ty).nullable(),
            "DefaultOnNull" => under(self, arguments.first(), ty),
            "FromInto" | "FromIntoRef" => self.shape(*arguments.first()?, site),
            "TryFromInto" | "TryFromIntoRef" => fallible(self.shape(*arguments.first()?, site)),
            "OneOrMany" => {
                let one = under(self, arguments.first(), self.inside(ty, 0)?);
                Shape::union([Shape::list(one.clone(), false), one])
            }
            "VecSkipError" => {
                Shape::list(under(self, arguments.first(), self.inside(ty, 0)?), false)
            }
            "PickFirst" => {
                let Ty::Tuple(adapters) = self.types.get(*arguments.first()?).clone() else {
                    return None;
                };
                let tried = &adapters[..if is_input {
                    adapters.len()
                } else {
                    adapters.len().min(1)
                }];
                Shape::union(
                    tried
                        .iter()
                        .map(|adapter| under(self, Some(adapter), ty))
                        .collect::<Vec<_>>(),
                )
            }
            "Map" | "MapPreventDuplicates" => {
                let is_map = self
                    .types
                    .foreign(ty)
                    .is_some_and(|(path, _)| matches!(known::lookup(path), Some(Known::Map)));
                let pair = if is_map { ty } else { self.inside(ty, 0)? };
                let keys = under(self, arguments.first(), self.inside(pair, 0)?);
                let values = under(self, arguments.get(1), self.inside(pair, 1)?);
                return Some(self.map(&keys, values, site));
            }
            "Seq" => {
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
                .noting("Pairs of a key and a value, each key once.")
            }
            _ => self.time(name, arguments.first().copied(), ty)?,
        }))
    }

    /// What `Display` writes and `FromStr` reads. Past the primitives, that is the user's own check.
    fn displayed(&mut self, ty: TyId, site: &Site) -> Shape {
        let path = self.types.foreign(ty).map_or("", |(path, _)| path);
        match (known::integer(path), path) {
            (Some(range), _) => known::text::integer(range),
            (_, "bool") => Shape::one_of(["true", "false"]),
            (_, "f32" | "f64") => Shape::pattern(r"-?[0-9]+(\.[0-9]+)?"),
            (_, "char" | "url::Url" | "uuid::Uuid") => self.shape(ty, site),
            (_, path) if path.starts_with("std::net::") => self.shape(ty, site),
            _ => Shape {
                is_fallible: true,
                ..Shape::string()
            },
        }
    }

    fn time(&mut self, name: &str, format: Option<TyId>, ty: TyId) -> Option<Shape> {
        let (is_timestamp, unit, has_fractions) = time_adapter(name)?;
        let default = if has_fractions {
            "f64"
        } else if is_timestamp {
            "i64"
        } else {
            "u64"
        };
        let format = format.map_or(Some(default), |format| Some(self.types.foreign(format)?.0))?;
        let is_signed = is_timestamp
            || self
                .types
                .foreign(ty)
                .is_none_or(|(path, _)| path != "std::time::Duration");
        let shape = match format {
            "i64" if is_timestamp => return known::dates::unix_time(&unit),
            "u64" | "i64" => known::integer_shape(format),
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
        Some(shape.noting(&format!(
            "{} in {unit}s.",
            if is_timestamp {
                "Unix time"
            } else {
                "A duration"
            }
        )))
    }
}
