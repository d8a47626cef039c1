//! What went wrong, as data and as words that a model can act on.

mod serialize;
pub(crate) mod wording;

use std::fmt::{self, Display};

/// How many violations an [`Error`] keeps.
pub(crate) const MAX_VIOLATIONS: usize = 100;
/// Keys are the model's own text, so an error stops listing violations once their paths are this long in all.
pub(crate) const MAX_PATH_BYTES: usize = 1 << 20;
/// How many violations `Display` spells out, so that the text stays fit for a prompt.
const MAX_SHOWN: usize = 20;

/// Why JSON was refused. `Display` gives a line per violation, ready to send back to a model.
///
/// ```
/// use gen_jsonschema_runtime::{ErrorKind, Schema};
///
/// let error = Schema::array(Schema::integer()).validate_json("[1, true]").unwrap_err();
/// assert_eq!(error.to_string(), "/1: expected an integer, found true");
/// assert_eq!(error.kind(), ErrorKind::Type);
/// assert!(error.is_model_fault());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    violations: Vec<Violation>,
    has_more: bool,
}

/// One thing that is wrong, and where. It can be serialized, to be logged or sent to a client.
///
/// ```
/// use gen_jsonschema_runtime::Schema;
///
/// let error = Schema::array(Schema::integer()).validate_json("[true]").unwrap_err();
/// let violation = &error.violations()[0];
/// assert_eq!((violation.path(), violation.expected(), violation.found()), ("/0", "an integer", "true"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) path: String,
    kind: ErrorKind,
    expected: String,
    found: String,
    message: String,
}

/// The kind of a [`Violation`].
///
/// ```
/// use gen_jsonschema_runtime::{ErrorKind, Schema};
///
/// assert_eq!(Schema::any().validate_json("[1, 2").unwrap_err().kind(), ErrorKind::Truncated);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not JSON.
    Syntax,
    /// The text stops before the JSON is complete, as when a model runs out of tokens.
    Truncated,
    /// The text is longer than 256 MiB, or a part that boon must judge has over a million values.
    TooLarge,
    /// The JSON nests deeper than 128 levels.
    TooDeep,
    /// An object has the same key twice.
    DuplicateKey,
    /// A value has the wrong JSON type.
    Type,
    /// A required property is absent. The path is that of the object.
    MissingProperty,
    /// An object has a key that the schema does not allow.
    UnknownProperty,
    /// A value is not among those of `enum` or `const`.
    Enum,
    /// A number is out of bounds, or not a multiple of what it should be.
    Range,
    /// A string or an array is too short or too long.
    Length,
    /// A string does not match its `pattern`.
    Pattern,
    /// A string is not in its `format`.
    Format,
    /// An array repeats an item.
    DuplicateItem,
    /// Some other keyword refuses the value.
    Constraint,
    /// The schema accepts the JSON, but the Rust type refuses it.
    Decode,
    /// No tool has the name that was called.
    UnknownTool,
    /// The schema itself cannot be used. The model is not at fault.
    Schema,
    /// The Rust type ignores a value that the schema declares. The model is not at fault.
    Dropped,
}

impl Error {
    pub(crate) fn new(mut violations: Vec<Violation>) -> Self {
        let has_more = violations.len() > MAX_VIOLATIONS;
        violations.truncate(MAX_VIOLATIONS);
        Error {
            violations,
            has_more,
        }
    }

    /// The same error, saying that its list was cut short.
    pub(crate) fn with_more(self) -> Self {
        Error {
            has_more: true,
            ..self
        }
    }

    pub(crate) fn schema(path: impl Into<String>, problem: impl Display) -> Self {
        Violation::new(
            ErrorKind::Schema,
            "a usable JSON Schema",
            problem.to_string(),
        )
        .worded(format!("unusable schema: {problem}"))
        .at(path)
        .into()
    }

    /// Every violation found, up to 100. Never empty.
    pub fn violations(&self) -> &[Violation] {
        &self.violations
    }

    /// The kind of the first violation.
    pub fn kind(&self) -> ErrorKind {
        self.violations[0].kind
    }

    /// Whether the JSON has violations beyond those listed.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// Whether the JSON is to blame, so that it is worth sending this error back to the model.
    ///
    /// Otherwise the mistake is the programmer's: the schema cannot be used, or does not fit the Rust type.
    pub fn is_model_fault(&self) -> bool {
        !matches!(self.kind(), ErrorKind::Schema | ErrorKind::Dropped)
    }
}

impl Violation {
    /// A violation by the whole of a value, until [`Self::at`] gives it a path.
    pub(crate) fn new(
        kind: ErrorKind,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Self {
        let (expected, found) = (expected.into(), found.into());
        let message = format!("expected {expected}, found {found}");
        Violation {
            path: String::new(),
            kind,
            expected,
            found,
            message,
        }
    }

    pub(crate) fn at(self, path: impl Into<String>) -> Self {
        Violation {
            path: path.into(),
            ..self
        }
    }

    pub(crate) fn worded(self, message: String) -> Self {
        Violation { message, ..self }
    }

    /// Where the violation is, as a JSON Pointer. The whole document is `""`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The kind, to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What should be there, in words.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// What is there instead. Long values are cut.
    pub fn found(&self) -> &str {
        &self.found
    }
}

impl From<Violation> for Error {
    fn from(violation: Violation) -> Self {
        Error::new(vec![violation])
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Keys are the model's own text, so they can be long or hold line breaks.
        if self.path.len() <= 60 && !self.path.contains(char::is_control) {
            f.write_str(&self.path)?;
        } else {
            for step in self.path.split('/').skip(1) {
                write!(
                    f,
                    "/{}",
                    wording::cut(step, 60).replace(char::is_control, " ")
                )?;
            }
        }
        f.write_str(if self.path.is_empty() { "" } else { ": " })?;
        f.write_str(&self.message)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, violation) in self.violations.iter().take(MAX_SHOWN).enumerate() {
            write!(f, "{}{violation}", if index == 0 { "" } else { "\n" })?;
        }
        match self.violations.len().saturating_sub(MAX_SHOWN) {
            0 => Ok(()),
            hidden if self.has_more => write!(f, "\nand more than {hidden} more violations"),
            hidden => write!(f, "\nand {hidden} more"),
        }
    }
}

impl std::error::Error for Error {}
