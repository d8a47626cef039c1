//! Fields that serde hands to a function: `with`, `deserialize_with` and `serialize_with`.

use super::known;
use super::overrides::needs_line;
use super::{Lowerer, Scope, Ty, TyId};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::model::{Direction, Hazard, Shape};
use crate::source::{ItemKind, Res, Space};
use crate::tokens::segments_of;

impl Lowerer<'_, '_> {
    /// The shape that the function at `path` reads or writes. `None` if it is that of the field's own type.
    pub(super) fn helper(
        &mut self,
        path: &syn::Path,
        own: Option<TyId>,
        scope: &Scope,
        site: &Site,
    ) -> Result<Option<Shape>> {
        let segments = segments_of(path);
        let outer = match segments.split_last() {
            Some((last, outer))
                if !outer.is_empty() && (last == "deserialize" || last == "serialize") =>
            {
                Some(outer)
            }
            _ => None,
        };
        let remote_function = self.listed_remote_path(&segments, Space::Value, scope);
        let remote_module =
            outer.and_then(|outer| self.listed_remote_path(outer, Space::Type, scope));
        if let Some(listed) =
            self.listed_helper([&remote_function, &remote_module], own, scope, site)
        {
            return Ok(listed);
        }
        let res = match scope.parameter(&segments[0]).map(|ty| self.types.get(ty)) {
            Some(Ty::Def(def, _)) => Res::Member(*def, segments[1..].join("::")),
            _ => self.look_up(&segments, Space::Value, scope),
        };
        let function = self.path_of(&res);
        let module = outer.map(|outer| self.look_up(outer, Space::Type, scope));
        let module_path = module.as_ref().map(|module| self.path_of(module));
        if let Some(listed) =
            self.listed_helper([&Some(function.clone()), &module_path], own, scope, site)
        {
            return Ok(listed);
        }
        let arguments = self.resolve_arguments(path.segments.iter().nth_back(1), scope);
        if let Some(Res::Def(def)) = module
            && matches!(self.program.def(def).item.kind, ItemKind::Data)
            && self
                .declaration(def)?
                .container
                .as_ref()
                .is_some_and(|container| container.remote.is_some())
        {
            // The arguments of a remote definition are inferred from the field's type.
            let inferred = own.and_then(|own| match self.types.get(own) {
                Ty::Def(_, arguments) | Ty::Known(_, arguments) => Some(arguments.clone()),
                _ => None,
            });
            let arguments = if arguments.is_empty() {
                inferred.unwrap_or_default()
            } else {
                arguments
            };
            let remote = self.instantiate(def, arguments, || site.clone())?;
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
            _ => match known::helper(&name, self.direction()) {
                Some(shape) if known::dates::reads_128_bits(&name) => {
                    Ok(Some(shape.with_hazard(Hazard {
                        site: site.clone(),
                        what: "a 128-bit integer",
                        is_key: false,
                    })))
                }
                Some(shape) => Ok(Some(shape)),
                None => {
                    if let Some(shape) = self.read_helper(&name, path, own, scope) {
                        return Ok(Some(shape));
                    }
                    let verb = if self.direction() == Direction::Input {
                        "reads"
                    } else {
                        "writes"
                    };
                    let mut error =
                        Diagnostic::at(site, format!("cannot tell what JSON `{name}` {verb}"));
                    if matches!(module.unwrap_or(res), Res::Undeclared(_)) {
                        error = error.because(self.cause_of_mistake(scope));
                    }
                    Err(needs_line(error, &name))
                }
            },
        }
    }

    /// What [`Self::helper`] gives, if the `types` setting has a line for one of `paths`.
    fn listed_helper(
        &mut self,
        paths: [&Option<String>; 2],
        own: Option<TyId>,
        scope: &Scope,
        site: &Site,
    ) -> Option<Option<Shape>> {
        let path = paths
            .into_iter()
            .flatten()
            .find(|path| self.replacement(path, scope.module).is_some())?;
        let replaced = self.replaced(path, own.as_slice(), scope.module);
        Some(replaced.map(|ty| self.shape(ty, site).fallible()))
    }
}
