//! The whole job, from a package's files to what is to be written. Nothing here touches the disk or
//! the environment.

use crate::cargo::{Build, Graph, Invocation, Package};
use crate::codegen;
use crate::diagnostic::{Cause, Diagnostic, Errors};
use crate::emit::Catalog;
use crate::files::Files;
use crate::lower::{KNOWN_ITEMS, Lowerer};
use crate::model::Root;
use crate::source::{Cfg, Lexer, Program, Reach};
use crate::store::Folder;
use crate::verify;

use std::collections::BTreeSet;
use std::rc::Rc;

pub struct Job {
    pub build: Build,
    pub invocation: Invocation,
    /// The package is not its author's to edit here, so its committed files are left alone.
    pub is_copy: bool,
}

pub struct Generated {
    /// `jsonschema_gen.rs`, for the types as this build compiles them.
    pub rust: String,
    pub committed: Committed,
    /// Whether `rust` holds an error message, and with it line numbers.
    pub has_deferred_errors: bool,
    /// One line each.
    pub warnings: Vec<String>,
}

pub enum Committed {
    Folder(Folder),
    NotOurs,
    /// Some source does not compile or is missing, so the files stay as they are.
    Unknown {
        errors: Errors,
        is_in_this_build: bool,
    },
}

pub fn generate(files: &Files, lexer: &Lexer, job: &Job) -> Result<Generated, Errors> {
    // Read the source as this build compiles it. Each question about `cfg` is also put to the
    // configuration that is committed, and if none tells them apart, one reading serves both.
    let package = read_package(files)?;
    if package.is_2015 {
        let error = Diagnostic::new("gen-jsonschema needs edition 2018 or later");
        return Err(error
            .help("add `edition = \"2021\"` under [package] in Cargo.toml")
            .into());
    }
    let graph = Graph::new(files, &package, job.invocation.clone());
    let reference = Build::committed(package.committed_features());
    let twin = if job.is_copy {
        None
    } else {
        Some(reference.clone())
    };
    let mut program = load(&graph, lexer, job.build.clone(), twin);

    // Lower, verify and emit. One run of a build script also serves `cfg(test)`.
    let catalog = describe(&mut program, all_roots);
    let left_to_rustc = with_cause(&program, &catalog, &[Cause::Rustc]);
    let has_diverged = program.has_diverged();
    let in_tests = describe_tests(&mut program);
    check_alternatives(&graph, lexer, job, &catalog)?;

    let rust = codegen::generate(&catalog, &in_tests, !left_to_rustc.is_empty());
    let committed = if job.is_copy {
        Ok(Committed::NotOurs)
    } else if !left_to_rustc.is_empty() {
        Ok(Committed::Unknown {
            errors: left_to_rustc,
            is_in_this_build: true,
        })
    } else if let Some(own_graph) = graph.of_own_workspace() {
        commit_anew(&own_graph, lexer, reference)
    } else if has_diverged {
        commit_anew(&graph, lexer, reference)
    } else {
        commit(&program, &catalog)
    };
    match (rust, committed) {
        (Ok(rust), Ok(committed)) => {
            // A line that matches nothing here may be for a feature that this build lacks.
            let warnings = catalog
                .model
                .all_warnings()
                .filter(|_| !job.is_copy && !has_diverged);
            let warnings: BTreeSet<_> = warnings.map(Diagnostic::one_line).collect();
            let mut errors = in_tests.iter().chain([&catalog]).flat_map(Catalog::errors);
            Ok(Generated {
                rust,
                committed,
                has_deferred_errors: errors.next().is_some(),
                warnings: warnings.into_iter().collect(),
            })
        }
        (rust, committed) => Err(rust
            .err()
            .into_iter()
            .chain(committed.err())
            .flatten()
            .collect()),
    }
}

impl Generated {
    /// Whether all was in sight, and it holds no message about the source.
    pub fn is_clean(&self) -> bool {
        !self.has_deferred_errors
            && self.warnings.is_empty()
            && match &self.committed {
                Committed::Folder(folder) => !folder.is_partial,
                Committed::NotOurs => true,
                Committed::Unknown { .. } => false,
            }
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

fn load<'a>(
    graph: &'a Graph<'a>,
    lexer: &'a Lexer,
    build: Build,
    twin: Option<Build>,
) -> Program<'a> {
    Program::load(
        graph,
        lexer,
        Cfg::new(graph, build, twin),
        KNOWN_ITEMS,
        Reach::Local,
    )
}

/// The schemas of the types that `find_roots` asks for.
pub fn describe(
    program: &mut Program,
    find_roots: impl FnOnce(&mut Lowerer) -> Vec<Root>,
) -> Catalog {
    let mut lowerer = Lowerer::new(program);
    let roots = find_roots(&mut lowerer);
    let model = lowerer.freeze(roots);
    let verdicts = verify::verdicts(&model);
    Catalog::new(model, verdicts)
}

fn all_roots(lowerer: &mut Lowerer) -> Vec<Root> {
    let mut roots = Vec::new();
    for krate in lowerer.program.targets.clone() {
        roots.append(&mut lowerer.marked_roots(krate));
    }
    roots.append(&mut lowerer.listed_roots());
    roots
}

/// The marked types of each crate when that one has `cfg(test)`, unless nothing so far depended on it.
fn describe_tests(program: &mut Program) -> Vec<Catalog> {
    let mut catalogs = Vec::new();
    if program.differs_in_tests {
        for krate in program.targets.clone() {
            program.tested = Some(krate);
            catalogs.push(describe(program, |lowerer| lowerer.marked_roots(krate)));
        }
        program.tested = None;
    }
    catalogs
}

fn commit_anew<'a>(
    graph: &'a Graph<'a>,
    lexer: &'a Lexer,
    reference: Build,
) -> Result<Committed, Errors> {
    let mut program = load(graph, lexer, reference, None);
    let catalog = describe(&mut program, all_roots);
    commit(&program, &catalog)
}

fn commit(program: &Program, catalog: &Catalog) -> Result<Committed, Errors> {
    // Cargo downloads only what this build needs, which may be less than all features do.
    let errors = with_cause(program, catalog, &[Cause::Rustc, Cause::MissingSource]);
    if !errors.is_empty() {
        return Ok(Committed::Unknown {
            errors,
            is_in_this_build: false,
        });
    }
    let folder = Folder::of(catalog, program.files)?;
    Ok(Committed::Folder(Folder {
        is_partial: program.is_incomplete,
        ..folder
    }))
}

/// The errors that have one of `causes`, and the files that could not be read.
fn with_cause(program: &Program, catalog: &Catalog, causes: &[Cause]) -> Errors {
    let in_types = catalog
        .errors()
        .filter(|error| causes.contains(&error.cause()));
    program.unreadable.iter().chain(in_types).cloned().collect()
}

/// Without a lock file, as under `cargo install`, any release of a dependency that is on this
/// machine may be the one. All must then give the same schemas, descriptions aside.
fn check_alternatives(
    graph: &Graph,
    lexer: &Lexer,
    job: &Job,
    catalog: &Catalog,
) -> Result<(), Diagnostic> {
    let rules_of = |schemas: &crate::emit::Schemas| {
        let mut schema = schemas.main.schema.clone();
        schema.walk(|node| drop(node.remove("description")));
        schema
    };
    let alternatives = graph.alternatives();
    for alternative in &alternatives {
        let other = describe(
            &mut load(alternative, lexer, job.build.clone(), None),
            all_roots,
        );
        for ((root, ours), (_, theirs)) in catalog.roots().zip(other.roots()) {
            if let (Ok(Some(ours)), Ok(Some(theirs))) = (ours, theirs)
                && rules_of(ours) != rules_of(theirs)
            {
                let message = "this schema depends on the version of a dependency, and no lock file gives that";
                return Err(Diagnostic::at(&root.site, message)
                    .help("build with a Cargo.lock, as `cargo install --locked` does"));
            }
        }
    }
    Ok(())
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
