//! boon, as the engine for patterns, formats and every keyword that the checker's tables lack.

use crate::check::{Engine, Id, Types, type_names};
use crate::error::{Error, ErrorKind, MAX_VIOLATIONS, Violation};
use crate::walk::walk;
use crate::{input, pointer, wording};
use boon::{CompileError, ErrorKind as Kind, ValidationError};
use serde_json::{Value, json};

const LOCATION: &str = "mem:///schema";
/// boon checks no document of this host against the meta-schema, which takes it milliseconds to set up.
const TRUSTED_LOCATION: &str = "https://json-schema.org/text-rules";

struct Boon {
    schemas: boon::Schemas,
    rules: Vec<boon::SchemaIndex>,
}

pub(crate) fn start(
    mut schema: Value,
    pointers: &[String],
    is_well_formed: bool,
) -> Result<Box<dyn Engine>, Error> {
    let mut patterns = Vec::new();
    walk(&mut schema, |node| {
        patterns.extend(
            node.get("pattern")
                .and_then(Value::as_str)
                .map(String::from),
        )
    });
    let check_patterns = || {
        patterns
            .iter()
            .try_for_each(|pattern| check_pattern(pattern))
    };
    if cfg!(debug_assertions) {
        check_patterns()?;
    }
    let location = if is_well_formed {
        TRUSTED_LOCATION
    } else {
        LOCATION
    };
    match with_stack_for(input::is_deeper(&schema, 12), || {
        compile(schema, location, pointers).map_err(|error| unusable(*error))
    }) {
        Ok(boon) => Ok(Box::new(boon)),
        Err(error) => check_patterns().and(Err(error)),
    }
}

fn compile(schema: Value, location: &str, pointers: &[String]) -> Result<Boon, Box<CompileError>> {
    let mut compiler = boon::Compiler::new();
    // The default loader reads files.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    compiler.set_default_draft(boon::Draft::V2020_12);
    compiler.enable_format_assertions();
    compiler.add_resource(location, schema)?;
    let mut boon = Boon {
        schemas: boon::Schemas::new(),
        rules: Vec::new(),
    };
    for pointer in pointers {
        let rule = compiler.compile(
            &format!("{location}{}", pointer::to_reference(pointer)),
            &mut boon.schemas,
        )?;
        boon.rules.push(rule);
    }
    Ok(boon)
}

/// boon takes a `pattern` that does not compile for a bug of its own, and panics if debug assertions are on. In
/// `patternProperties`, the same one is an ordinary error.
fn check_pattern(pattern: &str) -> Result<(), Error> {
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
    Err(Error::schema(
        "",
        format!("bad pattern `{}`: {cause}", wording::cut(pattern, 200)),
    ))
}

/// boon recurses with large frames, so deep work would overflow an ordinary thread's stack.
fn with_stack_for<T: Send>(is_deep: bool, work: impl FnOnce() -> T + Send) -> T {
    if !is_deep || cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(256 << 20)
            .spawn_scoped(scope, work);
        thread
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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
    fn accepts(&self, rule: Id, value: &Value) -> bool {
        with_stack_for(input::is_deeper(value, 16), || {
            self.schemas.validate(value, self.rules[rule]).is_ok()
        })
    }

    fn explain(&self, rule: Id, value: &Value, path: &str, violations: &mut Vec<Violation>) {
        with_stack_for(input::is_deeper(value, 16), || {
            if let Err(error) = self.schemas.validate(value, self.rules[rule]) {
                translate(&error, value, path, violations);
            }
        });
    }
}

fn translate(error: &ValidationError, root: &Value, base: &str, violations: &mut Vec<Violation>) {
    if violations.len() > MAX_VIOLATIONS {
        return;
    }
    let pointer = error.instance_location.to_string();
    let path = format!("{base}{pointer}");
    let value = root.pointer(&pointer).unwrap_or(root);
    let found = match value {
        Value::String(text) => wording::quoted(text),
        Value::Array(_) => "an array".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => scalar.to_string(),
    };
    let kind = match &error.kind {
        Kind::Group | Kind::Schema { .. } | Kind::Reference { .. } | Kind::AllOf
            if !error.causes.is_empty() =>
        {
            return error
                .causes
                .iter()
                .for_each(|cause| translate(cause, root, base, violations));
        }
        Kind::AnyOf | Kind::OneOf(None) if !error.causes.is_empty() => {
            let meant = error
                .causes
                .iter()
                .min_by_key(|branch| unlikeness(branch, error.instance_location.tokens.len()));
            return meant
                .into_iter()
                .for_each(|meant| translate(meant, root, base, violations));
        }
        Kind::Required { want } => {
            return violations.extend(
                want.iter()
                    .map(|name| wording::missing_property(path.clone(), name, None)),
            );
        }
        Kind::AdditionalProperties { got } => {
            return violations.extend(got.iter().take(MAX_VIOLATIONS + 1).map(|key| {
                let (path, key) = (
                    format!("{path}/{}", pointer::escape(key)),
                    wording::quoted(key),
                );
                let message = format!("unknown property {key}");
                Violation::new(path, ErrorKind::UnknownProperty, "a declared property", key)
                    .worded(message)
            }));
        }
        Kind::Enum { want } => {
            return violations.push(wording::not_among(
                path,
                found,
                value.as_str(),
                &want.iter().collect::<Vec<_>>(),
            ));
        }
        Kind::Const { want } => {
            return violations.push(wording::not_among(path, found, None, &[want]));
        }
        Kind::Type { want, .. } => {
            let types = want
                .iter()
                .filter_map(|name| Types::named(&name.to_string()))
                .fold(Types::NONE, |a, b| a | b);
            let expected = type_names(types).collect::<Vec<_>>().join(" or ");
            return violations.push(Violation::new(path, ErrorKind::Type, expected, found));
        }
        Kind::Pattern { want, .. } => {
            let expected = format!("a string that matches {}", wording::cut(want, 200));
            return violations.push(Violation::new(path, ErrorKind::Pattern, expected, found));
        }
        Kind::Format { want, .. } => {
            let expected = format!("a string in the format {want}{}", example_of(want));
            return violations.push(Violation::new(path, ErrorKind::Format, expected, found));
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
    let rule = match &error.kind {
        Kind::FalseSchema => "no value is allowed here".to_owned(),
        Kind::Not => "this value is ruled out".to_owned(),
        other => wording::cut(&other.to_string(), 200).into_owned(),
    };
    violations.push(Violation::new(path, kind, &*rule, found).worded(rule));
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

fn example_of(format: &str) -> &'static str {
    match format {
        "date-time" => " (RFC 3339, such as 2024-05-17T09:30:00Z)",
        "date" => " (such as 2024-05-17)",
        "time" => " (such as 09:30:00Z)",
        "duration" => " (such as PT1H30M)",
        "uri" => " (absolute, such as https://example.com/page)",
        _ => "",
    }
}
