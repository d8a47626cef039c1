//! The whole job, from a package's files to what is to be written. Nothing here touches the disk or
//! the environment.

use crate::cargo::{Build, Graph, Invocation, Package};
use crate::codegen::{self, Code};
use crate::diagnostic::{Cause, Diagnostic, Errors};
use crate::emit::Catalog;
use crate::files::Files;
use crate::inputs::Inputs;
use crate::lower::{KNOWN_ITEMS, Lowerer};
use crate::model::Root;
use crate::source::{Cfg, CrateId, Lexer, Program, Reach};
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
    pub code: Code,
    pub committed: Committed,
    /// Whether `code` holds an error message, and with it line numbers.
    pub has_deferred_errors: bool,
    pub warnings: Vec<Diagnostic>,
    /// `None` if the types cannot be redone one by one.
    pub inputs: Option<Inputs>,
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

/// Makes the code and the files for each type, apart from those that are `kept` from an earlier run.
pub fn generate(
    files: &Files,
    lexer: &Lexer,
    job: &Job,
    kept: &Inputs,
) -> Result<Generated, Errors> {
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
    let twin = (!job.is_copy).then(|| reference.clone());
    let mut program = load(&graph, lexer, job.build.clone(), twin);

    // Lower, verify and emit. One run of a build script also serves `cfg(test)`.
    let catalog = describe_all(&mut program, kept);
    let left_to_rustc = with_cause(&program, &catalog, &[Cause::Rustc]);
    let has_diverged = program.has_diverged();
    let in_tests = describe_tests(&mut program, kept);
    check_alternatives(&graph, lexer, job, &catalog, kept)?;
    let code = codegen::generate(&catalog, &in_tests, !left_to_rustc.is_empty());

    // Read it again if the committed files describe another configuration, or another lock file.
    let mut for_files = None;
    let committed = if job.is_copy {
        Ok(Committed::NotOurs)
    } else if !left_to_rustc.is_empty() {
        Ok(Committed::Unknown {
            errors: left_to_rustc,
            is_in_this_build: true,
        })
    } else {
        let own_graph = graph.of_own_workspace();
        if own_graph.is_some() || has_diverged {
            let mut program = load(own_graph.as_ref().unwrap_or(&graph), lexer, reference, None);
            let catalog = for_files.insert(describe_all(&mut program, kept));
            commit(&program, catalog)
        } else {
            commit(&program, &catalog)
        }
    };

    let (code, committed) = match (code, committed) {
        (Ok(code), Ok(committed)) => (code, committed),
        (code, committed) => {
            return Err(code
                .err()
                .into_iter()
                .chain(committed.err())
                .flatten()
                .collect());
        }
    };
    let compiled = || in_tests.iter().chain([&catalog]);
    // Only the committed configuration can tell that a line of the settings matches nothing.
    let warnings = for_files.as_ref().unwrap_or(&catalog).model.all_warnings();
    Ok(Generated {
        code,
        committed,
        has_deferred_errors: compiled().flat_map(Catalog::errors).next().is_some(),
        warnings: warnings.filter(|_| !job.is_copy).cloned().collect(),
        inputs: inputs_of(compiled().chain(&for_files)),
    })
}

impl Generated {
    /// Whether all was in sight, and it holds no error.
    pub fn is_complete(&self) -> bool {
        !self.has_deferred_errors
            && match &self.committed {
                Committed::Folder(folder) => !folder.is_partial,
                Committed::NotOurs => true,
                Committed::Unknown { .. } => false,
            }
    }

    /// Each warning once, in one line.
    pub fn warning_lines(&self) -> Vec<String> {
        let lines: BTreeSet<_> = self.warnings.iter().map(Diagnostic::one_line).collect();
        lines.into_iter().collect()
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

fn describe_all(program: &mut Program, kept: &Inputs) -> Catalog {
    let targets = program.targets.clone();
    describe_crates(program, &targets, kept)
}

/// The types of each crate when that one has `cfg(test)`, unless nothing so far depended on it.
fn describe_tests(program: &mut Program, kept: &Inputs) -> Vec<Catalog> {
    let mut catalogs = Vec::new();
    if program.differs_in_tests {
        for krate in program.targets.clone() {
            program.tested = Some(krate);
            catalogs.push(describe_crates(program, &[krate], kept));
        }
        program.tested = None;
    }
    catalogs
}

/// The marked types of `crates`, and the listed types, among which are the instances of the generic ones.
fn describe_crates(program: &mut Program, crates: &[CrateId], kept: &Inputs) -> Catalog {
    describe(program, |lowerer| {
        if !lowerer.program.package.settings.types.is_empty() {
            lowerer.used_lines.extend(kept.all().map(String::from));
        }
        let mut roots = Vec::new();
        for krate in crates {
            roots.append(&mut lowerer.marked_roots(*krate, &|name| !kept.has(name)));
        }
        roots.append(&mut lowerer.listed_roots());
        roots
    })
}

fn inputs_of<'a>(catalogs: impl Iterator<Item = &'a Catalog>) -> Option<Inputs> {
    let mut inputs = Inputs::default();
    for catalog in catalogs {
        if !Inputs::suffice_for(&catalog.model) {
            return None;
        }
        inputs.add(&catalog.model);
    }
    Some(inputs)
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
    kept: &Inputs,
) -> Result<(), Diagnostic> {
    let rules_of = |schemas: &crate::emit::Schemas| {
        let mut schema = schemas.main.schema.clone();
        schema.walk(|node| drop(node.remove("description")));
        schema
    };
    let alternatives = graph.alternatives();
    for alternative in &alternatives {
        let other = describe_all(&mut load(alternative, lexer, job.build.clone(), None), kept);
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
