//! The `impl` blocks of a type.

use super::{Lowerer, Scope};
use crate::source::{CrateId, Def, DefId, ItemKind, Res, Space, Trait};
use crate::tokens::segments_of;
use std::collections::HashMap;

/// How many aliases may stand between an `impl` and its type.
const MAX_ALIASES: usize = 32;

/// For each crate that has been asked about, its blocks by their type.
pub(super) type Impls = HashMap<CrateId, HashMap<DefId, Vec<Def>>>;

impl Lowerer<'_, '_> {
    pub fn has_deserialize_impl(&mut self, owner: DefId) -> bool {
        let impls = self.impls_of(owner);
        impls.iter().any(|block| {
            matches!(block.item.kind, ItemKind::TraitImpl(Trait::Deserialize, _))
                && self.program.holds(block.presence, block.module) != Some(false)
        })
    }

    /// Its impls of the traits that we read, and the inherent ones that may matter.
    pub(super) fn impls_of(&mut self, owner: DefId) -> Vec<Def> {
        let krate = self.program.module(self.program.def(owner).module).krate;
        if !self.impls.contains_key(&krate) {
            let mut by_type: HashMap<DefId, Vec<Def>> = HashMap::new();
            for block in self.program.attachments(krate).to_vec() {
                if let Ok(header) = block.item.parse::<syn::ItemImpl>()
                    && let Some(ty) = self.head_of(&header.self_ty, &Scope::of(&block), MAX_ALIASES)
                {
                    by_type.entry(ty).or_default().push(block);
                }
            }
            self.impls.insert(krate, by_type);
        }
        let mut impls = self.impls[&krate].get(&owner).cloned().unwrap_or_default();
        impls.sort_by(|a, b| a.position.cmp(&b.position));
        impls
    }

    /// The struct or enum that `ty` is. Its arguments are passed by, as they may lead into other crates.
    fn head_of(&mut self, ty: &syn::Type, scope: &Scope, aliases: usize) -> Option<DefId> {
        let path = match ty {
            syn::Type::Group(inner) => return self.head_of(&inner.elem, scope, aliases),
            syn::Type::Paren(inner) => return self.head_of(&inner.elem, scope, aliases),
            syn::Type::Path(path) if path.qself.is_none() => segments_of(&path.path),
            _ => return None,
        };
        let Res::Def(id) = self.look_up(&path, Space::Type, scope) else {
            return None;
        };
        let def = self.program.def(id).clone();
        if !matches!(def.item.kind, ItemKind::Alias) {
            return Some(id);
        }
        let alias: syn::ItemType = def.item.parse().ok()?;
        self.head_of(&alias.ty, &Scope::of(&def), aliases.checked_sub(1)?)
    }
}
