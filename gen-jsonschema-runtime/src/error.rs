//! What went wrong, as data and as words that a model can act on.

use std::fmt::{self, Display};

/// How many violations an [`Error`] keeps.
pub(crate) const MAX_VIOLATIONS: usize = 100;
/// How many of them `Display` spells out, so that the text stays fit for a prompt.
const MAX_SHOWN: usize = 20;

/// Why JSON was refused. `Display` gives a line per violation, ready to send back to a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    violations: Vec<Violation>,
    has_more: bool,
}

/// One thing that is wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) path: String,
    kind: ErrorKind,
    expected: String,
    found: String,
    /// Stands in for "expected …, found …".
    message: Option<String>,
}

/// The kind of a [`Violation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not JSON.
    Syntax,
    /// The text stops before the JSON is complete, as when a model runs out of tokens.
    Truncated,
    /// The text is longer than 256 MiB.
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

    #[inline]
    pub(crate) fn unless_empty(violations: Vec<Violation>) -> Result<(), Self> {
        if violations.is_empty() {
            Ok(())
        } else {
            Err(Error::new(violations))
        }
    }

    pub(crate) fn schema(path: impl Into<String>, problem: impl Display) -> Self {
        let violation = Violation::new(
            path,
            ErrorKind::Schema,
            "a usable JSON Schema",
            problem.to_string(),
        );
        violation
            .worded(format!("unusable schema: {problem}"))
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

    pub(crate) fn map_paths(mut self, map: impl Fn(&str) -> String) -> Self {
        for violation in &mut self.violations {
            violation.path = map(&violation.path);
        }
        self
    }
}

impl Violation {
    pub(crate) fn new(
        path: impl Into<String>,
        kind: ErrorKind,
        expected: impl Into<String>,
        found: impl Into<String>,
    ) -> Self {
        Violation {
            path: path.into(),
            kind,
            expected: expected.into(),
            found: found.into(),
            message: None,
        }
    }

    pub(crate) fn worded(self, message: String) -> Self {
        Violation {
            message: Some(message),
            ..self
        }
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
                    crate::wording::cut(step, 60).replace(char::is_control, " ")
                )?;
            }
        }
        f.write_str(if self.path.is_empty() { "" } else { ": " })?;
        match &self.message {
            Some(message) => f.write_str(message),
            None => write!(f, "expected {}, found {}", self.expected, self.found),
        }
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
