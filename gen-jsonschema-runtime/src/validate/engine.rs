//! boon, as the engine for patterns, formats and every keyword that the checker's tables lack.

use super::Engine;
use super::formats::{Format, NAMED};
use crate::error::{Error, ErrorKind, MAX_VIOLATIONS, Violation, wording};
use crate::json::{Head, Types, depth_of, pointer};
use crate::schema::pattern::Pattern;
use crate::schema::{Node, Type, walk};
use boon::{CompileError, ErrorKind as Kind, ValidationError};
use serde_json::{Value, json};
use std::collections::HashMap;

const LOCATION: &str = "mem:///schema";
/// boon checks no document of this host against the meta-schema, which takes it milliseconds to set up.
const TRUSTED_LOCATION: &str = "https://json-schema.org/text-rules";
/// The most schemas that may apply to one value, each through the one before.
const MAX_CHAIN: usize = 256;
/// More than boon's stack grows for one schema.
const FRAME_BYTES: usize = if cfg!(debug_assertions) {
    32 << 10
} else {
    8 << 10
};

struct Boon {
    schemas: boon::Schemas,
    indices: Vec<boon::SchemaIndex>,
    /// How many schemas boon may enter for each level of the JSON.
    chain: usize,
    /// The patterns as their authors wrote them, by what boon was given.
    patterns: HashMap<String, String>,
}

pub(super) fn start(
    mut schema: Value,
    pointers: &[String],
    is_well_formed: bool,
) -> Result<Box<dyn Engine>, Error> {
    let patterns = respell_patterns(&mut schema)?;
    let check_patterns = || {
        patterns
            .iter()
            .try_for_each(|(given, written)| check_pattern(given, written))
    };
    if cfg!(debug_assertions) {
        check_patterns()?;
    }
    let (location, chain, frames) = match is_well_formed {
        true => (TRUSTED_LOCATION, 1, 0),
        // The meta-schema takes several steps for each level of the schema.
        false => (
            LOCATION,
            longest_chain(&schema.clone().into())?,
            6 * depth_of(&schema),
        ),
    };
    let compiled = with_stack_for(frames, || {
        compile(schema, location, pointers).map_err(|error| unusable(*error))
    });
    match compiled.unwrap_or_else(|violation| Err(violation.into())) {
        Ok((schemas, indices)) => Ok(Box::new(Boon {
            schemas,
            indices,
            chain,
            patterns,
        })),
        Err(error) => check_patterns().and(Err(error)),
    }
}

/// Gives `.`, `\s` and `\b` the meanings that they have in JavaScript, and returns the originals.
fn respell_patterns(schema: &mut Value) -> Result<HashMap<String, String>, Error> {
    let (mut originals, mut problem) = (HashMap::new(), None);
    walk::walk(schema, |node| {
        let Some(Value::String(text)) = node.get_mut("pattern") else {
            return;
        };
        let respelt = match Pattern::parse(text) {
            Ok(pattern) if pattern.has_rust_syntax() => Err(format!(
                "JSON Schema uses JavaScript's patterns, where this is `{}`",
                pattern.for_ecma()
            )),
            Ok(pattern) => Ok(pattern.for_rust()),
            // boon knows control escapes, which Rust's syntax lacks.
            Err(_) if text.contains(r"\c") => Ok(text.clone()),
            Err(cause) => Err(cause),
        };
        match respelt {
            Ok(respelt) => {
                drop(originals.insert(respelt.clone(), std::mem::replace(text, respelt)))
            }
            Err(cause) => problem = Some(bad_pattern(text, &cause)),
        }
    });
    problem.map_or(Ok(originals), Err)
}

/// The length of the longest chain of schemas that apply to one value.
fn longest_chain(root: &Node) -> Result<usize, Error> {
    fn from(
        node: &Node,
        root: &Node,
        room: usize,
        known: &mut HashMap<String, usize>,
    ) -> Option<usize> {
        let (room, mut longest) = (room.checked_sub(1)?, Some(0));
        node.for_each_child(|keyword, _, child| {
            if matches!(
                keyword,
                "allOf"
                    | "anyOf"
                    | "oneOf"
                    | "not"
                    | "if"
                    | "then"
                    | "else"
                    | "dependentSchemas"
                    | "dependencies"
            ) {
                longest =
                    longest.and_then(|longest| Some(from(child, root, room, known)?.max(longest)));
            }
        });
        let Some(reference) = node.get(crate::schema::keywords::REF) else {
            return Some(longest? + 1);
        };
        if !known.contains_key(reference) {
            // boon stops at a cycle. What an anchor or another document leads to is not followed, so it gets an allowance.
            known.insert(reference.clone(), 0);
            let target = pointer::from_reference(reference).and_then(|pointer| root.find(&pointer));
            let length = target.map_or(Some(16), |target| from(&target, root, room, known))?;
            known.insert(reference.clone(), length);
        }
        Some(longest?.max(known[reference]) + 1).filter(|length| *length <= MAX_CHAIN)
    }
    let mut known = HashMap::new();
    let longest = root.descendants().try_fold(1, |longest, node| {
        Some(from(node, root, MAX_CHAIN, &mut known)?.max(longest))
    });
    longest.ok_or_else(|| {
        Error::schema(
            "",
            format!("over {MAX_CHAIN} schemas apply to one value, each through the one before"),
        )
    })
}

fn compile(
    schema: Value,
    location: &str,
    pointers: &[String],
) -> Result<(boon::Schemas, Vec<boon::SchemaIndex>), Box<CompileError>> {
    let mut compiler = boon::Compiler::new();
    // The default loader reads files.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    compiler.set_default_draft(boon::Draft::V2020_12);
    compiler.enable_format_assertions();
    // boon's own take a sign for a digit, as in `+024-+1-+1`.
    for (index, func) in [check_format::<0>, check_format::<1>, check_format::<2>]
        .into_iter()
        .enumerate()
    {
        compiler.register_format(boon::Format {
            name: NAMED[index].0,
            func,
        });
    }
    compiler.add_resource(location, schema)?;
    let (mut schemas, mut indices) = (boon::Schemas::new(), Vec::new());
    for pointer in pointers {
        indices.push(compiler.compile(
            &format!("{location}{}", pointer::to_reference(pointer)),
            &mut schemas,
        )?);
    }
    Ok((schemas, indices))
}

fn check_format<const INDEX: usize>(value: &Value) -> Result<(), Box<dyn std::error::Error>> {
    let format: Format = NAMED[INDEX].1;
    if value.as_str().is_none_or(|text| format.admits(text)) {
        Ok(())
    } else {
        Err("wrong format".into())
    }
}

/// boon takes a `pattern` that does not compile for a bug of its own, and panics if debug assertions are on. In
/// `patternProperties`, the same one is an ordinary error.
fn check_pattern(pattern: &str, written: &str) -> Result<(), Error> {
    let error = compile(
        json!({ "patternProperties": { pattern: true } }),
        TRUSTED_LOCATION,
        &[String::new()],
    )
    .err();
    let Some(CompileError::InvalidRegex { src, .. }) = error.as_deref() else {
        return Ok(());
    };
    let cause = src.to_string();
    let cause = cause.rsplit("error: ").next().unwrap_or_default();
    Err(bad_pattern(written, cause))
}

fn bad_pattern(pattern: &str, cause: &str) -> Error {
    Error::schema(
        "",
        format!("bad pattern `{}`: {cause}", wording::cut(pattern, 200)),
    )
}

/// boon recurses with large frames, so deep work gets a thread whose stack is as large as it may need.
fn with_stack_for<T: Send>(frames: usize, work: impl FnOnce() -> T + Send) -> Result<T, Violation> {
    let bytes = frames * FRAME_BYTES;
    if bytes <= 512 << 10 || cfg!(target_family = "wasm") {
        return Ok(work());
    }
    std::thread::scope(|scope| {
        match std::thread::Builder::new()
            .stack_size(bytes + (1 << 20))
            .spawn_scoped(scope, work)
        {
            Ok(thread) => Ok(thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            Err(error) => Err(Violation::new(
                ErrorKind::TooDeep,
                "less nesting",
                format!("so much that there is no stack for it: {error}"),
            )),
        }
    })
}

fn unusable(error: CompileError) -> Error {
    match error {
        CompileError::LoadUrlError { url, .. } | CompileError::UnsupportedUrlScheme { url } => {
            let url = url.trim_start_matches("mem:///");
            Error::schema(
                "",
                format!("it refers to {url}, and other documents are never loaded"),
            )
        }
        CompileError::ValidationError { src, .. } => {
            let mut cause = &src;
            while let Some(deeper) = cause.causes.first() {
                cause = deeper;
            }
            Error::schema(cause.instance_location.to_string(), &cause.kind)
        }
        other => Error::schema("", format!("{other:#}").replace(LOCATION, "")),
    }
}

impl Engine for Boon {
    fn judge(&self, schema: usize, value: &Value, wants_words: bool) -> Result<(), Vec<Violation>> {
        let levels = if Head::of(value).is_scalar() {
            1
        } else {
            depth_of(value) + 1
        };
        let verdict = with_stack_for(levels * self.chain, || {
            self.schemas
                .validate(value, self.indices[schema])
                .map_err(|error| {
                    let mut violations = Vec::new();
                    if wants_words {
                        self.translate(&error, value, &mut violations);
                    }
                    violations
                })
        });
        verdict.unwrap_or_else(|violation| Err(vec![violation]))
    }
}

impl Boon {
    fn translate(&self, error: &ValidationError, root: &Value, violations: &mut Vec<Violation>) {
        if violations.len() > MAX_VIOLATIONS {
            return;
        }
        let path = error.instance_location.to_string();
        match &error.kind {
            Kind::Group | Kind::Schema { .. } | Kind::Reference { .. } | Kind::AllOf
                if !error.causes.is_empty() =>
            {
                error
                    .causes
                    .iter()
                    .for_each(|cause| self.translate(cause, root, violations));
            }
            Kind::AnyOf | Kind::OneOf(None) if !error.causes.is_empty() => {
                let meant = error
                    .causes
                    .iter()
                    .min_by_key(|branch| unlikeness(branch, error.instance_location.tokens.len()));
                meant
                    .into_iter()
                    .for_each(|meant| self.translate(meant, root, violations));
            }
            Kind::Required { want } => violations.extend(
                want.iter()
                    .map(|name| wording::missing_property(name, None).at(&path)),
            ),
            Kind::AdditionalProperties { got } => {
                for key in got.iter().take(MAX_VIOLATIONS + 1) {
                    let violation = Violation::new(
                        ErrorKind::UnknownProperty,
                        "a declared property",
                        wording::quoted(key),
                    );
                    let message = format!("unknown property {}", violation.found());
                    violations.push(
                        violation
                            .worded(message)
                            .at(format!("{path}/{}", pointer::escape(key))),
                    );
                }
            }
            kind => violations.push(
                self.violation(kind, &Head::of(root.pointer(&path).unwrap_or(root)))
                    .at(path),
            ),
        }
    }

    fn violation(&self, kind: &Kind, value: &Head) -> Violation {
        let found = value.shown();
        let ours = match kind {
            Kind::Enum { want } => {
                return wording::not_among(found, value.as_str(), &want.iter().collect::<Vec<_>>());
            }
            Kind::Const { want } => return wording::not_among(found, None, &[want]),
            Kind::Format { want, .. } => return wording::wrong_format(want, found),
            Kind::Type { want, .. } => {
                let types: Types = want
                    .iter()
                    .filter_map(|name| Type::named(&name.to_string()))
                    .map(Type::set)
                    .collect();
                return Violation::new(
                    ErrorKind::Type,
                    types.phrases().collect::<Vec<_>>().join(" or "),
                    found,
                );
            }
            Kind::Pattern { want, .. } => {
                let written = self.patterns.get(*want).map_or(*want, String::as_str);
                return Violation::new(
                    ErrorKind::Pattern,
                    format!("a string that matches {}", wording::cut(written, 200)),
                    found,
                );
            }
            Kind::Minimum { .. } | Kind::ExclusiveMinimum { .. } | Kind::MultipleOf { .. } => {
                ErrorKind::Range
            }
            Kind::Maximum { .. } | Kind::ExclusiveMaximum { .. } => ErrorKind::Range,
            Kind::MinLength { .. }
            | Kind::MaxLength { .. }
            | Kind::MinItems { .. }
            | Kind::MaxItems { .. } => ErrorKind::Length,
            Kind::Dependency { .. } | Kind::DependentRequired { .. } => ErrorKind::MissingProperty,
            Kind::UniqueItems { .. } => ErrorKind::DuplicateItem,
            _ => ErrorKind::Constraint,
        };
        let rule = match kind {
            Kind::FalseSchema => "no value is allowed here".to_owned(),
            Kind::Not => "this value is ruled out".to_owned(),
            other => wording::cut(&other.to_string(), 200).into_owned(),
        };
        Violation::new(ours, &*rule, found).worded(rule)
    }
}

/// A branch that fails on the value's own type, or on its tag, is unlikely to be the one that was meant.
fn unlikeness(error: &ValidationError, depth: usize) -> usize {
    match (
        &error.kind,
        error.instance_location.tokens.len().saturating_sub(depth),
    ) {
        (Kind::Type { .. }, 0) => 10_000,
        (Kind::Const { .. }, 0 | 1) => 100,
        (Kind::Enum { want }, 0 | 1) if want.len() == 1 => 100,
        _ => error
            .causes
            .iter()
            .map(|cause| unlikeness(cause, depth))
            .sum::<usize>()
            .max(1),
    }
}
