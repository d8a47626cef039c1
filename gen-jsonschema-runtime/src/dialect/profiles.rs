//! Each provider's rules as of 2027-01-02, as plain data to be read against its documentation.
//!
//! Where sources disagree, these are the rules under which all of them accept the result.

use super::Dialect;

pub(crate) struct Profile {
    /// The provider enforces the schema, and so takes only a subset of JSON Schema. Otherwise most of the rest is moot.
    pub is_strict: bool,
    pub recursion: Recursion,
    pub references: References,
    /// Every value has a type, every key is declared, and the items of an array are all alike.
    pub is_closed: bool,
    pub optional: Optional,
    pub literals: Literals,
    /// The objects in one union must not open with the same key.
    pub needs_distinct_first_keys: bool,
    /// The schema is spelt as in OpenAPI, where an object below the root must also have a property.
    pub is_open_api: bool,
    /// Accepted besides those that give a schema its structure. Other constraints move into the description.
    pub keywords: &'static [&'static str],
    pub formats: &'static [&'static str],
    /// The largest `minItems` that is accepted.
    pub max_min_items: u64,
    /// The most that all `maxItems` may add up to.
    pub max_items_in_all: u64,
    /// The largest count in a pattern's `{n,m}`.
    pub max_repetition: u64,
    /// The schema is turned into a GBNF grammar, which has rules of its own for patterns and counts.
    pub is_grammar: bool,
    /// The rule for the keys of the root, if there is one.
    pub root_keys: Option<NameRule>,
    pub tool_names: NameRule,
    pub sizes: Option<Sizes>,
    pub request: Request,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recursion {
    Accepted,
    /// It must pass through an optional property, or an array that may be empty.
    Guarded,
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum References {
    Accepted,
    /// Nothing may stand beside a `$ref`.
    Bare,
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Optional {
    Accepted,
    /// Some models skip an optional property that comes before a required one.
    OnlyLast,
    Refused,
}

/// What can be a member of an `enum`. Arrays and objects never can.
pub(crate) struct Literals {
    pub only_strings: bool,
    pub refused_characters: &'static [char],
    pub refuses_empty: bool,
    /// The model may change the case of a value.
    pub ignores_case: bool,
}

/// Names are made of ASCII letters, digits and these other characters.
#[derive(Clone, Copy)]
pub(crate) struct NameRule {
    pub others: &'static str,
    pub max_length: usize,
    /// The first character is a letter or `_`.
    pub starts_like_identifier: bool,
}

pub(crate) struct Sizes {
    pub properties: usize,
    /// Of objects within objects. References are not followed, and each definition starts anew.
    pub depth: usize,
    pub enum_values: usize,
    /// Over property names, definition names and enum values.
    pub characters: usize,
    /// One enum with more values than this may have only `long_enum_characters`.
    pub long_enum_values: usize,
    pub long_enum_characters: usize,
}

/// Limits that count over all the tools and formats of one request.
pub(crate) struct Request {
    pub tools: usize,
    pub optional_properties: usize,
    pub unions: usize,
}

const FORMATS: &[&str] = &[
    "uri",
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];

const UNLIMITED: Request = Request {
    tools: usize::MAX,
    optional_properties: usize::MAX,
    unions: usize::MAX,
};

const OPEN_AI: Profile = Profile {
    is_strict: true,
    recursion: Recursion::Accepted,
    references: References::Bare,
    is_closed: true,
    optional: Optional::Refused,
    literals: Literals {
        only_strings: false,
        refused_characters: &['"', '\n'],
        refuses_empty: false,
        ignores_case: false,
    },
    needs_distinct_first_keys: true,
    is_open_api: false,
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
    // All but `uri`.
    formats: FORMATS.split_at(1).1,
    max_min_items: u64::MAX,
    max_items_in_all: u64::MAX,
    max_repetition: u64::MAX,
    is_grammar: false,
    root_keys: None,
    tool_names: NameRule {
        others: "_-",
        max_length: 64,
        starts_like_identifier: false,
    },
    sizes: Some(Sizes {
        properties: 5_000,
        depth: 10,
        enum_values: 1_000,
        characters: 120_000,
        long_enum_values: 250,
        long_enum_characters: 15_000,
    }),
    // That of Chat Completions. Responses states none.
    request: Request {
        tools: 128,
        ..UNLIMITED
    },
};

const ANTHROPIC: Profile = Profile {
    recursion: Recursion::Refused,
    references: References::Accepted,
    optional: Optional::OnlyLast,
    literals: Literals {
        only_strings: false,
        refused_characters: &[],
        refuses_empty: false,
        ignores_case: true,
    },
    needs_distinct_first_keys: false,
    keywords: &["pattern", "minItems"],
    formats: FORMATS,
    max_min_items: 1,
    // The documentation refuses "large" ranges and gives no number.
    max_repetition: 64,
    root_keys: Some(NameRule {
        others: "_.-",
        max_length: 64,
        starts_like_identifier: false,
    }),
    sizes: None,
    // Those of models up to Claude 5.5. Later ones take 256 tools, and count nothing else.
    request: Request {
        tools: 20,
        optional_properties: 24,
        unions: 16,
    },
    ..OPEN_AI
};

const GEMINI: Profile = Profile {
    is_strict: true,
    recursion: Recursion::Refused,
    references: References::Refused,
    is_closed: true,
    optional: Optional::Accepted,
    literals: Literals {
        only_strings: true,
        refused_characters: &[],
        refuses_empty: true,
        ignores_case: false,
    },
    needs_distinct_first_keys: false,
    is_open_api: true,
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
    max_items_in_all: u64::MAX,
    max_repetition: u64::MAX,
    is_grammar: false,
    root_keys: Some(NameRule {
        others: "_",
        max_length: 64,
        starts_like_identifier: true,
    }),
    tool_names: NameRule {
        others: "_.:-",
        max_length: 64,
        starts_like_identifier: true,
    },
    sizes: None,
    request: Request {
        tools: 512,
        ..UNLIMITED
    },
};

const GEMINI_JSON: Profile = Profile {
    recursion: Recursion::Guarded,
    references: References::Bare,
    is_closed: false,
    is_open_api: false,
    keywords: &["minimum", "maximum", "minItems", "maxItems", "prefixItems"],
    formats: FORMATS,
    // Each allowed item costs decoder states, and a request whose `maxItems` added up to about 960 has failed.
    max_items_in_all: 500,
    root_keys: None,
    ..GEMINI
};

/// Hosts pass an MCP tool on to some model API, so this meets the rules that those have for tools that are not strict.
const MCP: Profile = Profile {
    is_strict: false,
    recursion: Recursion::Accepted,
    is_closed: false,
    optional: Optional::Accepted,
    tool_names: NameRule {
        others: "_.-",
        max_length: 128,
        starts_like_identifier: false,
    },
    request: UNLIMITED,
    ..ANTHROPIC
};

/// Ollama keeps neither `$ref` nor `additionalProperties` nor `prefixItems` in a tool, so all is inlined and closed.
const LOCAL: Profile = Profile {
    recursion: Recursion::Refused,
    references: References::Refused,
    optional: Optional::Accepted,
    literals: Literals {
        ignores_case: false,
        ..ANTHROPIC.literals
    },
    needs_distinct_first_keys: false,
    keywords: &[
        "pattern",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
    ],
    formats: &["date-time", "date", "time", "uuid"],
    max_repetition: 64,
    is_grammar: true,
    sizes: None,
    request: UNLIMITED,
    ..OPEN_AI
};

impl Dialect {
    pub(crate) fn profile(self) -> &'static Profile {
        match self {
            Dialect::OpenAi => &OPEN_AI,
            Dialect::Anthropic => &ANTHROPIC,
            Dialect::Gemini => &GEMINI,
            Dialect::GeminiJson => &GEMINI_JSON,
            Dialect::Mcp => &MCP,
            Dialect::Local => &LOCAL,
        }
    }
}

impl NameRule {
    pub fn allows(self, char: char) -> bool {
        char.is_ascii_alphanumeric() || self.others.contains(char)
    }

    pub fn accepts(self, name: &str) -> bool {
        let starts_well = !self.starts_like_identifier
            || name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        (1..=self.max_length).contains(&name.len())
            && starts_well
            && name.chars().all(|char| self.allows(char))
    }
}
