//! Trait objects that `interface!` has registered.

use super::enums::tag_value;
use super::flatten::Form;
use super::overrides::needs_line;
use super::{Lowerer, Scope};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Buffer, Direction, Kind, Property, Shape};
use crate::source::{Def, DefId, ItemKind, Res, Space};
use crate::tokens::segments_of;
use std::rc::Rc;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{LitStr, Token};

/// `Event, tag = "!kind", { "created" => Created, Deleted }`
struct Registration {
    interface: syn::Path,
    tag: String,
    members: Punctuated<Member, Token![,]>,
}

struct Member {
    value: String,
    ty: syn::Path,
}

impl Parse for Registration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (interface, mut tag) = (input.parse()?, "!type".to_owned());
        input.parse::<Token![,]>()?;
        if input.parse::<Option<syn::Ident>>()?.is_some() {
            input.parse::<Token![=]>()?;
            tag = input.parse::<LitStr>()?.value();
            input.parse::<Token![,]>()?;
        }
        let members;
        syn::braced!(members in input);
        input.parse::<Option<Token![,]>>()?;
        Ok(Registration {
            interface,
            tag,
            members: Punctuated::parse_terminated(&members)?,
        })
    }
}

impl Parse for Member {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let value: Option<LitStr> = input.parse()?;
        if value.is_some() {
            input.parse::<Token![=>]>()?;
        }
        let ty: syn::Path = input.parse()?;
        let name = ty
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .unwrap_or_default();
        Ok(Member {
            value: value.map_or(name, |value| value.value()),
            ty,
        })
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn interface(&mut self, def: DefId) -> Result<Shape> {
        let (site, path) = (self.current().site.clone(), self.program.path_of(def));
        if let Some(replaced) = self.replaced(&path, &[], self.program.def(def).module) {
            return Ok(self.shape(replaced, &site));
        }
        let name = self.program.def(def).item.name.clone();
        if self.direction() == Direction::Output {
            let error = Diagnostic::at(&site, format!("cannot tell what JSON `dyn {name}` writes"));
            return Err(needs_line(error, &path));
        }
        let Some((call, registration)) = self
            .registration(def)
            .filter(|(_, found)| !found.members.is_empty())
        else {
            let error = Diagnostic::at(
                &site,
                format!("cannot tell which types stand behind `dyn {name}`"),
            );
            return Err(error.help(format!(
                "list them beside the trait: `gen_jsonschema_runtime::interface!({name}, {{ First, Second }});`"
            )));
        };
        let scope = Scope::of(&call);
        let (mut branches, mut values) = (Vec::new(), Vec::new());
        for Member { value, ty } in &registration.members {
            let site = scope.near.at(ty.span());
            if values.contains(&value) {
                return Err(Diagnostic::at(
                    &site,
                    format!("two types have the tag `{value}`"),
                ));
            }
            values.push(value);
            let member = self.resolve_path(ty, &scope)?;
            let member = self.shape(member, &site);
            let tag = Property::required(&registration.tag, tag_value(value, &[]).into(), &site);
            let buffer = Rc::new(Buffer {
                site,
                reason: "`interface!`",
                parses_keys: true,
            });
            branches.extend(
                self.tagged(&tag, &member, &buffer)?
                    .into_iter()
                    .map(Form::into_shape),
            );
        }
        Ok(Kind::Union {
            branches: branches.into(),
            is_buffered: true,
        }
        .into())
    }

    fn registration(&mut self, def: DefId) -> Option<(Def, Registration)> {
        let krate = self.program.module(self.program.def(def).module).krate;
        let calls = self.program.attachments(krate).to_vec();
        calls.into_iter().find_map(|call| {
            let ItemKind::MacroCall(arguments) = &call.item.kind else {
                return None;
            };
            let registration: Registration = syn::parse2(arguments.stream()).ok()?;
            let interface = self.look_up(
                &segments_of(&registration.interface),
                Space::Type,
                &Scope::of(&call),
            );
            matches!(interface, Res::Def(found) if found == def).then_some((call, registration))
        })
    }
}
