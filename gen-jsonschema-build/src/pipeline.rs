//! The whole job, from a package's files to what is to be written. Nothing here touches the disk or the environment.

use crate::analysis::{Analysis, Errors, Root};
use crate::diagnostic::Cause;
use crate::files::Files;
use crate::output::{committed, rust};
use crate::package::Package;
use crate::source::{Build, Cfg, Lexer, Program};
use crate::store::Folder;
use std::rc::Rc;

pub struct Generated {
    /// `jsonschema_gen.rs`, for the types as this build compiles them.
    pub rust: String,
    pub committed: Committed,
    /// Whether `rust` holds an error message, and with it line numbers.
    pub has_deferred_errors: bool,
}

impl Generated {
    /// Whether it holds no message about the source.
    pub fn is_clean(&self) -> bool {
        !self.has_deferred_errors && !matches!(self.committed, Committed::Unknown { .. })
    }
}

pub enum Committed {
    Folder(Folder),
    /// This copy is not the author's.
    NotOurs,
    /// Some source does not parse, so the files stay as they are.
    Unknown {
        errors: Errors,
        is_in_this_build: bool,
    },
}

pub fn generate(
    files: &Files,
    lexer: &Lexer,
    build: Build,
    is_copy: bool,
) -> Result<Generated, Errors> {
    let package = read_package(files)?;
    let reference = Build::committed(package.committed_features());

    let mut analysis = Analysis::new(Program::load(
        files,
        lexer,
        &package,
        Cfg::new(build, Some(reference.clone())),
    ));
    analysis.may_use_committed = is_copy;
    let roots = analysis.roots();
    let broken = syntax_errors(&analysis, &roots);
    let rust = rust::generate(&analysis, &roots, !broken.is_empty());

    let committed = if is_copy {
        Ok(Committed::NotOurs)
    } else if !broken.is_empty() {
        Ok(Committed::Unknown {
            errors: broken,
            is_in_this_build: true,
        })
    } else if analysis.lowerer.program.has_diverged() {
        commit(files, lexer, &package, reference)
    } else {
        committed::folder(&analysis, &roots).map(Committed::Folder)
    };
    match (rust, committed) {
        (Ok(rust), Ok(committed)) => Ok(Generated {
            rust,
            committed,
            has_deferred_errors: roots.iter().any(|root| root.schemas.is_err()),
        }),
        (rust, committed) => Err([rust.err(), committed.err()]
            .into_iter()
            .flatten()
            .flatten()
            .collect()),
    }
}

/// The committed files alone, as the command makes them.
pub fn committed_folder(files: &Files) -> Result<Folder, Errors> {
    let package = read_package(files)?;
    match generate(
        files,
        &Lexer::default(),
        Build::committed(package.committed_features()),
        false,
    )?
    .committed
    {
        Committed::Folder(folder) => Ok(folder),
        Committed::Unknown { errors, .. } => Err(errors),
        Committed::NotOurs => unreachable!("it was not called a copy"),
    }
}

pub fn read_package(files: &Files) -> Result<Rc<Package>, Errors> {
    let package = Package::read(files, &files.root)?;
    if package.errors.is_empty() {
        Ok(Rc::new(package))
    } else {
        Err(package.errors)
    }
}

fn commit(
    files: &Files,
    lexer: &Lexer,
    package: &Rc<Package>,
    reference: Build,
) -> Result<Committed, Errors> {
    let mut analysis = Analysis::new(Program::load(
        files,
        lexer,
        package,
        Cfg::new(reference, None),
    ));
    let roots = analysis.roots();
    match syntax_errors(&analysis, &roots) {
        errors if errors.is_empty() => committed::folder(&analysis, &roots).map(Committed::Folder),
        errors => Ok(Committed::Unknown {
            errors,
            is_in_this_build: false,
        }),
    }
}

fn syntax_errors(analysis: &Analysis, roots: &[Root]) -> Errors {
    let in_types = roots
        .iter()
        .filter(|root| root.is_committed())
        .filter_map(|root| root.schemas.as_ref().err())
        .flatten();
    analysis
        .lowerer
        .program
        .unreadable
        .iter()
        .chain(in_types.filter(|error| error.cause() == Cause::Syntax))
        .cloned()
        .collect()
}

/// Runs `work` with room for the deepest nesting that is allowed. Spans belong to a thread, so they stay inside.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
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
