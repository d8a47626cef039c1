//! The order of the rewrites, each of which a [`Profile`] asks for or does without.

use super::encoding::{self, boxed, entries, keys, literals, nulls, numbered, text};
use super::profiles::{Optional, Profile, Recursion, References};
use super::{
    Dialect, DialectError, constraints, grammar, limits, merge, normalize, recursion, references,
};
use crate::schema::Node;

/// Rewrites can multiply a schema, or never end if it is recursive, so there is a limit on the nodes that they copy.
const MAX_COPIED: usize = 200_000;

/// Unless the type asks for a number of levels, recursion is spelt out only while the schema has at most this many nodes.
const MAX_UNROLLED: usize = 1000;

/// A broken rule, before the dialect is attached.
pub(super) struct Misfit {
    pub rule: String,
    /// The origin of the node that breaks it.
    pub origin: Option<usize>,
}

impl Misfit {
    pub fn at(node: &Node, rule: impl Into<String>) -> Self {
        Misfit {
            rule: rule.into(),
            origin: node.origin,
        }
    }
}

pub(super) type Outcome<T = ()> = Result<T, Misfit>;

/// How many more nodes may be copied.
pub(super) struct Budget(usize);

impl Budget {
    pub fn copy(&mut self, node: &Node) -> Outcome<Node> {
        match self.0.checked_sub(node.descendants().count().max(1)) {
            Some(left) => self.0 = left,
            None => {
                return Err(Misfit::at(
                    node,
                    "this is too large or too recursive to spell out in the provider's subset",
                ));
            }
        }
        Ok(node.clone())
    }
}

/// A schema in a dialect.
pub(crate) struct Rewritten {
    /// The JSON that the provider is asked for, with all constraints still in place, and with the hints that tell how to
    /// undo each encoding.
    pub wire: Node,
    /// What the provider is sent.
    pub sent: Node,
}

pub(crate) fn rewrite(original: &Node, dialect: Dialect) -> Result<Rewritten, DialectError> {
    let mut number = 0;
    let mut schema = original
        .read_as_open_api()
        .unwrap_or_else(|| original.clone())
        .spelt_out();
    schema.walk(|node| {
        node.origin = Some(number);
        number += 1;
    });
    let rewritten = fit(&schema, dialect);
    rewritten.map_err(|Misfit { rule, origin }| {
        let path = origin
            .and_then(|origin| original.with_pointers().nth(origin))
            .map(|(_, pointer)| pointer);
        DialectError {
            dialect,
            rule,
            path: path.unwrap_or_default(),
        }
    })
}

/// Where recursion must be spelt out, this tries fewer and fewer levels until the result is within the limits.
fn fit(schema: &Node, dialect: Dialect) -> Outcome<Rewritten> {
    let profile = dialect.profile();
    let attempt = |levels, is_unrolled: &mut bool| {
        let mut wire = schema.clone();
        encode(&mut wire, profile, levels, is_unrolled)?;
        Ok(Rewritten {
            sent: spell(wire.clone(), profile)?,
            wire,
        })
    };
    if profile.recursion != Recursion::Refused {
        let outcome = attempt(None, &mut false);
        if outcome.is_ok() || profile.recursion == Recursion::Accepted {
            return outcome;
        }
    }
    let is_modest = |sent: &Node| {
        (recursion::wanted_levels(schema).is_some() || sent.descendants().count() <= MAX_UNROLLED)
            && limits::check_request(dialect, 1, std::slice::from_ref(sent)).is_ok()
    };
    for levels in (2..=recursion::levels(schema)).rev() {
        let mut is_unrolled = false;
        let outcome = attempt(Some(levels), &mut is_unrolled);
        if !is_unrolled
            || outcome
                .as_ref()
                .is_ok_and(|rewritten| is_modest(&rewritten.sent))
        {
            return outcome;
        }
    }
    attempt(Some(1), &mut false)
}

/// The rewrites that decide which JSON is asked for.
fn encode(
    schema: &mut Node,
    profile: &Profile,
    levels: Option<u32>,
    is_unrolled: &mut bool,
) -> Outcome {
    let budget = &mut Budget(MAX_COPIED);
    references::gather(schema)?;
    normalize::modernize(schema);
    if profile.is_strict {
        // These leave one way to say each thing, so that the later rewrites meet few forms.
        merge::merge_combinators(schema, budget)?;
        normalize::one_type_per_node(schema, budget)?;
        normalize::flatten_unions(schema)?;
    }
    if let Some(levels) = levels {
        *is_unrolled = recursion::unroll(schema, levels, budget)?;
    }
    if profile.references == References::Refused {
        references::inline(schema)?;
        normalize::flatten_unions(schema)?;
    }
    if profile.is_closed {
        entries::encode(schema, budget)?;
        numbered::encode(schema);
        text::encode(schema);
    } else if profile.is_strict {
        entries::declare_listed_keys(schema, budget)?;
    }
    if profile.is_strict {
        literals::encode(schema, &profile.literals);
        encoding::keep_branches_apart(schema);
    }
    if profile.is_closed {
        normalize::close_objects(schema);
    }
    boxed::encode_root(schema);
    if profile.recursion == Recursion::Guarded {
        recursion::guard(schema)?;
    }
    if profile.optional != Optional::Accepted {
        nulls::encode(schema, profile.optional);
    }
    if profile.needs_distinct_first_keys {
        keys::distinguish_first_keys(schema);
    }
    if profile.is_open_api {
        keys::fill_empty_objects(schema);
    }
    if !profile.is_strict {
        normalize::fill_in_for_clients(schema);
    }
    if profile.is_grammar {
        grammar::rename_reference_keys(schema);
    }
    if let Some(rule) = profile.root_keys {
        keys::rename_refused_keys(schema, rule);
    }
    Ok(())
}

/// The rewrites that only change how that is said.
fn spell(mut schema: Node, profile: &Profile) -> Outcome<Node> {
    constraints::describe_refused(&mut schema, profile);
    if profile.references == References::Bare {
        references::make_bare(&mut schema);
    }
    references::gather(&mut schema)?;
    if let Some(sizes) = &profile.sizes {
        limits::check_sizes(&schema, sizes)?;
    }
    if profile.is_open_api {
        schema.spell_as_open_api();
    }
    if profile.is_strict {
        normalize::order_keywords(&mut schema);
    } else {
        normalize::spell_out_type_lists(&mut schema);
    }
    Ok(schema)
}
