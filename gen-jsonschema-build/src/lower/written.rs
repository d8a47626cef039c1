//! Hand-written `Serialize` code. It may branch, so every use of the serializer must write the same kind of JSON.

use super::functions::Function;
use super::{Lowerer, Scope, Ty, TyId};
use crate::declaration::Data;
use crate::model::Shape;
use crate::tokens::{group, is_ident, is_punct, separated};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// What the uses of the serializer write. `None` stands for null.
type Uses = Vec<Option<TyId>>;

impl Lowerer<'_, '_> {
    pub(super) fn written_by(
        &mut self,
        function: &Function,
        serializer: &str,
        own: Option<TyId>,
    ) -> Option<Shape> {
        let mut uses = Uses::new();
        for statement in &function.statements {
            self.find_uses(
                statement.to_token_stream(),
                serializer,
                own,
                function,
                &mut uses,
            )?;
        }
        let ty = *uses.iter().flatten().next()?;
        if uses.iter().flatten().any(|other| *other != ty) || Some(ty) == function.scope.this {
            return None;
        }
        let shape = self.shape(ty, &function.scope.near);
        Some(if uses.contains(&None) {
            shape.nullable()
        } else {
            shape
        })
    }

    /// Fails at a use that is not understood.
    fn find_uses(
        &mut self,
        tokens: TokenStream,
        serializer: &str,
        own: Option<TyId>,
        function: &Function,
        uses: &mut Uses,
    ) -> Option<()> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            match (before, token, after) {
                (_, _, [dot, method, ..]) if is_ident(token, serializer) && is_punct(dot, '.') => {
                    uses.push(match &*method.to_string() {
                        "serialize_none" | "serialize_unit" => None,
                        "collect_str" => self.primitive("str"),
                        method => Some(self.primitive(method.strip_prefix("serialize_")?)?),
                    });
                }
                ([receiver @ .., dot, method], TokenTree::Group(arguments), _)
                    if is_punct(dot, '.')
                        && is_ident(method, "serialize")
                        && arguments.stream().to_string() == serializer =>
                {
                    uses.push(Some(self.type_of_receiver(receiver, own, function)?));
                }
                (_, TokenTree::Group(inner), _) => {
                    self.find_uses(inner.stream(), serializer, own, function, uses)?
                }
                _ if is_ident(token, serializer) => return None,
                _ => {}
            }
        }
        Some(())
    }

    /// The type of the expression that ends `tokens`, where its last step shows it.
    fn type_of_receiver(
        &mut self,
        tokens: &[TokenTree],
        own: Option<TyId>,
        function: &Function,
    ) -> Option<TyId> {
        let scope = &function.scope;
        let named = |name: &TokenTree| syn::parse2::<syn::Type>(name.clone().into()).ok();
        match tokens {
            [.., dot, method, _]
                if is_punct(dot, '.')
                    && ["to_string", "as_str", "to_rfc3339"]
                        .iter()
                        .any(|name| is_ident(method, name)) =>
            {
                self.primitive("str")
            }
            [this, dot, member] if is_ident(this, "self") && is_punct(dot, '.') => {
                self.type_of_member(scope, &member.to_string())
            }
            [name, fields] if group(fields, Delimiter::Brace).is_some() => {
                Some(self.resolve(&named(name)?, scope))
            }
            [name, _, _, from, TokenTree::Group(arguments)]
                if is_ident(from, "from") && separated(arguments.stream()).len() == 1 =>
            {
                Some(self.resolve(&named(name)?, scope))
            }
            [value] if function.statements.len() == 1 && matches!(value, TokenTree::Ident(_)) => {
                own
            }
            _ => None,
        }
    }

    fn type_of_member(&mut self, scope: &Scope, member: &str) -> Option<TyId> {
        let Ty::Def(def, arguments) = self.types.get(scope.this?).clone() else {
            return None;
        };
        let declaration = self.declaration(def).ok()?;
        let Data::Struct(fields) = &declaration.container.as_ref()?.data else {
            return None;
        };
        let field = fields.list.iter().find(|field| field.member == member)?;
        let home = Scope::of(self.program.def(def));
        let home = self
            .bind(&declaration.generics, &arguments, home, || {
                field.site.clone()
            })
            .ok()?;
        Some(self.resolve(&field.ty, &home))
    }
}
