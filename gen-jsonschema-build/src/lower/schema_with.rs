//! schemars' `schema_with`, where the function only spells a schema out:
//!
//! ```text
//! fn action(_: &mut SchemaGenerator) -> Schema {
//!     json_schema!({ "type": "string", "enum": ["move", "copy"] })
//! }
//! ```
//!
//! Such a schema may be looser than the field's type, so it only narrows what source tells. It stands alone where
//! source tells nothing.

use super::{Lowerer, Scope};
use crate::declaration::{json_in, keywords_of};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::handwritten;
use crate::model::{Kind, Shape};
use crate::tokens::group;
use proc_macro2::{Delimiter, Group};
use std::rc::Rc;
use syn::Expr;

impl Lowerer<'_, '_> {
    /// What `from_source` gives, together with the schema of the function at `path`.
    pub(super) fn with_schema_function(
        &mut self,
        (path, site): &(syn::Path, Site),
        scope: &Scope,
        from_source: impl Fn(&mut Self) -> Result<Shape>,
    ) -> Result<Shape> {
        let function = self.function_at(path, scope);
        let object = function
            .as_ref()
            .and_then(|function| spelt_object(function.only_expression()?));
        let (Some(function), Some(object)) = (function, object) else {
            let message = "`schema_with` is left out of the schema, because its function is more than one `json_schema!`";
            self.warn(Diagnostic::at(site, message), scope);
            return from_source(self);
        };

        let known = self.attempt(&from_source);
        let is_open = known.as_ref().is_none_or(Shape::is_any);
        if let (Some(schema), true) = (json_in(&[object.clone().into()]), is_open) {
            let schema = handwritten::parse(&schema.to_string(), site)?;
            let mut given = Shape::from(Kind::Given(Rc::new(schema))).fallible();
            given.reading.is_vouched_for = true;
            let is_option = known.is_some_and(|known| matches!(known.kind, Kind::Nullable(_)));
            return Ok(if is_option { given.nullable() } else { given });
        }

        let shape = known.map_or_else(|| from_source(self), Ok)?;
        let (keywords, warnings) =
            keywords_of(self.program.files, object.stream(), &function.scope.near);
        for warning in warnings {
            self.warn(warning, &function.scope);
        }
        let shape = self.constrain(shape, &keywords.constraints, &function.scope);
        Ok(super::named::annotated(shape, &keywords))
    }
}

/// The braces in `json_schema!({ … })`, or in a `json!({ … })` that is only converted to a schema.
fn spelt_object(expr: &Expr) -> Option<Group> {
    match expr {
        Expr::Macro(call) => {
            let name = &call.mac.path.segments.last()?.ident;
            let token = call.mac.tokens.clone().into_iter().next()?;
            let object = group(&token, Delimiter::Brace).cloned();
            object.filter(|_| name == "json_schema" || name == "json")
        }
        Expr::MethodCall(call)
            if ["unwrap", "expect", "try_into"]
                .iter()
                .any(|name| call.method == name) =>
        {
            spelt_object(&call.receiver)
        }
        Expr::Call(call) => {
            let Expr::Path(callee) = &*call.func else {
                return None;
            };
            let name = &callee.path.segments.last()?.ident;
            spelt_object(call.args.first()?).filter(|_| name == "from_value" || name == "try_from")
        }
        _ => None,
    }
}
