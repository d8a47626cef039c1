//! Each provider's rules as of 2027-01-02, to be read against its documentation.
//!
//! Where sources disagree, these are the rules under which all of them accept the result.

use super::constraints::{
    describe_refused_keywords, describe_unicode_classes, spend_max_items_budget,
};
use super::encode::{
    any_as_text, box_root, enum_keys_as_properties, maps_as_entries, respell_literals,
    tuples_as_objects,
};
use super::limits::{Sizes, check_sizes};
use super::merge::merge_combinators;
use super::normalize::{
    close_objects, fill_in_for_clients, flatten_unions, modernize, one_type_per_node,
};
use super::properties::{
    distinguish_first_keys, early_optional_as_null, fill_empty_objects, optional_as_null,
    rename_refused_keys,
};
use super::references::{
    bare_references, gather_definitions, guard_recursion, inline_references, refuse_recursion,
};
use super::{Dialect, Outcome};
use serde_json::Value;

type Rewrite = fn(&mut Value, &Provider) -> Outcome;

pub(super) struct Provider {
    /// Run in order.
    pub rewrites: &'static [&'static [Rewrite]],
    /// Accepted besides those that give a schema its structure. Other constraints move into the description.
    pub keywords: &'static [&'static str],
    pub formats: &'static [&'static str],
    /// The largest `minItems` that is accepted.
    pub max_min_items: u64,
    /// The largest count in a pattern's `{n,m}`.
    pub max_repetition: u64,
    /// Whether this can be a member of an `enum`.
    pub accepts_literal: fn(&Value) -> bool,
    /// Whether this character can stand at this position of a top-level key. Keys have at most 64.
    pub accepts_in_key: fn(usize, char) -> bool,
    pub sizes: Option<Sizes>,
    pub request: Request,
}

/// Limits that count over all the tools and formats of one request.
pub(super) struct Request {
    pub tools: usize,
    pub optional_properties: usize,
    pub unions: usize,
}

const UNLIMITED: Request = Request {
    tools: usize::MAX,
    optional_properties: usize::MAX,
    unions: usize::MAX,
};

/// Leaves one way to say each thing, so that the later rewrites meet few forms.
const NORMALIZE: &[Rewrite] = &[
    gather_definitions,
    modernize,
    merge_combinators,
    one_type_per_node,
    flatten_unions,
];

/// For providers whose every value has a type, whose every key is declared, and whose arrays are uniform.
const ENCODE: &[Rewrite] = &[
    maps_as_entries,
    tuples_as_objects,
    any_as_text,
    respell_literals,
    close_objects,
    box_root,
];

const OPEN_AI: Provider = Provider {
    rewrites: &[
        NORMALIZE,
        ENCODE,
        &[
            optional_as_null,
            distinguish_first_keys,
            describe_refused_keywords,
            bare_references,
        ],
        &[gather_definitions, check_sizes],
    ],
    keywords: &[
        "pattern",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
        "maxItems",
    ],
    formats: &[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ],
    max_min_items: u64::MAX,
    max_repetition: u64::MAX,
    accepts_literal: |value| {
        is_scalar(value)
            && !value
                .as_str()
                .is_some_and(|text| text.contains(['"', '\n']))
    },
    accepts_in_key: |_, _| true,
    sizes: Some(Sizes {
        properties: 5_000,
        depth: 10,
        enum_values: 1_000,
        characters: 120_000,
        long_enum_values: 250,
        long_enum_characters: 15_000,
    }),
    request: UNLIMITED,
};

const ANTHROPIC: Provider = Provider {
    rewrites: &[
        NORMALIZE,
        &[refuse_recursion],
        ENCODE,
        &[
            early_optional_as_null,
            rename_refused_keys,
            describe_refused_keywords,
            gather_definitions,
        ],
    ],
    keywords: &["pattern", "minItems"],
    formats: &[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
    ],
    max_min_items: 1,
    // The documentation refuses "large" ranges and gives no number.
    max_repetition: 64,
    accepts_literal: is_scalar,
    accepts_in_key: |_, char| char.is_ascii_alphanumeric() || "_.-".contains(char),
    sizes: None,
    // Those of models up to Claude 5.5. Later ones take 256 tools, and count nothing else.
    request: Request {
        tools: 20,
        optional_properties: 24,
        unions: 16,
    },
};

const GEMINI: Provider = Provider {
    rewrites: &[
        NORMALIZE,
        &[refuse_recursion, inline_references, flatten_unions],
        ENCODE,
        &[
            fill_empty_objects,
            rename_refused_keys,
            describe_refused_keywords,
        ],
    ],
    keywords: &[
        "pattern",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
    ],
    formats: &["date-time"],
    max_min_items: u64::MAX,
    max_repetition: u64::MAX,
    accepts_literal: Value::is_string,
    accepts_in_key: |position, char| {
        char.is_ascii_alphabetic() || char == '_' || position > 0 && char.is_ascii_digit()
    },
    sizes: None,
    request: Request {
        tools: 512,
        ..UNLIMITED
    },
};

const GEMINI_JSON: Provider = Provider {
    rewrites: &[
        NORMALIZE,
        &[
            enum_keys_as_properties,
            respell_literals,
            box_root,
            guard_recursion,
        ],
        &[
            spend_max_items_budget,
            describe_refused_keywords,
            bare_references,
            gather_definitions,
        ],
    ],
    keywords: &["minimum", "maximum", "minItems", "maxItems", "prefixItems"],
    formats: ANTHROPIC.formats,
    ..GEMINI
};

/// Hosts pass an MCP tool on to some model API, so this meets the rules that those have for tools that are not strict.
const MCP: Provider = Provider {
    rewrites: &[&[
        gather_definitions,
        modernize,
        box_root,
        fill_in_for_clients,
        rename_refused_keys,
        describe_unicode_classes,
        gather_definitions,
    ]],
    request: UNLIMITED,
    ..ANTHROPIC
};

pub(super) fn of(dialect: Dialect) -> &'static Provider {
    match dialect {
        Dialect::OpenAi => &OPEN_AI,
        Dialect::Anthropic => &ANTHROPIC,
        Dialect::Gemini => &GEMINI,
        Dialect::GeminiJson => &GEMINI_JSON,
        Dialect::Mcp => &MCP,
    }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}
