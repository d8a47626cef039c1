//! What the `gen-jsonschema` command is built on. Not part of the public API.

pub use crate::store::{Mode, Report};

use crate::cargo::{Build, Graph, Refs};
use crate::declaration::Derives;
use crate::diagnostic::{Cause, Diagnostic, Errors, Site, render};
use crate::emit::Schemas;
pub use crate::files::canonical;
use crate::files::{Disk, File, Files};
use crate::inputs::Inputs;
use crate::invocation;
use crate::lower::{KNOWN_ITEMS, Lowerer};
use crate::model::Root;
use crate::pipeline::{self, Committed, Job, on_large_stack};
use crate::source::{Cfg, DefId, ItemKind, Lexer, Program, Reach};
use crate::store::Options;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// One package, as its committed files describe it. Errors are text that is ready to print.
pub struct Project<'a> {
    /// The folder of its `Cargo.toml`.
    pub folder: &'a Path,
    /// Whether errors have colours.
    pub colored: bool,
    /// Overrides the `refs` setting: whether it is `repeated`.
    pub repeated_refs: Option<bool>,
}

/// Which types to look at.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// Those that are marked, or listed in `roots`.
    Marked,
    /// Those too that only derive a trait of serde or of schemars.
    All,
    /// Those that a path or a bare name can mean.
    Named(&'a str),
}

/// A type, and its schema.
pub struct Type {
    /// From `crate`.
    pub path: String,
    /// The name of the library or binary.
    pub target: String,
    /// Whether it has the derive, or is listed in `roots`.
    pub is_marked: bool,
    /// Whether it derives `Deserialize`.
    pub is_deserialized: bool,
    /// Whether it derives schemars' trait.
    pub derives_schemars: bool,
    /// Whether its `Deserialize` impl is written by hand.
    pub is_read_by_hand: bool,
    /// What the attributes of other crates ask of it, and its schema does not say. One line each.
    pub warnings: Vec<String>,
    /// Whether it has parameters, and so no schema of its own.
    pub is_generic: bool,
    /// Where it is declared, unless it is only spelt in the query or the settings.
    pub declaration: Option<Declared>,
    /// Its JSON.
    pub schema: Result<String, Failure>,
    /// What generated code would carry beside that.
    pub hints: String,
    /// Whether parts of the schema are made at run time.
    pub is_rendered: bool,
}

/// Where a type is declared.
pub struct Declared {
    /// The source file.
    pub file: PathBuf,
    /// The line on which its `pub`, `struct` or `enum` stands, from 1, and the characters before that word.
    pub line_and_column: (usize, usize),
    /// The root file of its crate.
    pub crate_root: PathBuf,
    /// Whether it is a struct or enum, which a derive can be added to.
    pub is_data: bool,
}

/// Why a type has no schema.
pub struct Failure {
    /// Each error, in one line.
    pub summaries: Vec<String>,
    /// All of them, drawn.
    pub rendered: String,
    /// Whether serde itself would misread the type.
    pub is_misread_by_serde: bool,
}

impl Project<'_> {
    /// Does what the build script does to the committed files. Hand-edited ones are copied to `backups`.
    pub fn generate(&self, mode: Mode, backups: &Path) -> Result<Report, String> {
        on_large_stack(|| {
            let files = Files::new(Disk, self.folder);
            let (folder, mut warnings) = self
                .committed(&files)
                .map_err(|errors| render(&errors, self.colored))?;
            let mut report = folder.sync(
                &files,
                &Options {
                    mode,
                    backups,
                    backdate_to: None,
                    tolerates_read_only: false,
                    fix: "gen-jsonschema gen",
                },
            )?;
            report.warnings.append(&mut warnings);
            Ok(report)
        })
    }

    fn committed(&self, files: &Files) -> Result<(crate::store::Folder, Vec<String>), Errors> {
        let build = Build::committed(pipeline::read_package(files)?.committed_features());
        let job = Job {
            build,
            invocation: invocation::in_folder(self.folder),
            is_copy: false,
        };
        let generated = pipeline::generate(files, &Lexer::default(), &job, &Inputs::default())?;
        let warnings = generated.warning_lines();
        match generated.committed {
            Committed::Folder(folder) => Ok((folder, warnings)),
            Committed::Unknown { errors, .. } => Err(errors),
            Committed::NotOurs => unreachable!("it was not called a copy"),
        }
    }

    /// The root files of the library, the binaries and the `targets` setting.
    pub fn crate_roots(&self) -> Result<Vec<PathBuf>, String> {
        let package = pipeline::read_package(&Files::new(Disk, self.folder))
            .map_err(|errors| render(&errors, self.colored))?;
        Ok(package
            .targets()
            .map(|target| target.root.clone())
            .collect())
    }

    /// Finds types, and makes their schemas. Writes nothing.
    pub fn types(&self, query: Query) -> Result<Vec<Type>, String> {
        on_large_stack(|| {
            let (files, lexer) = (Files::new(Disk, self.folder), Lexer::default());
            let mut package =
                pipeline::read_package(&files).map_err(|errors| render(&errors, self.colored))?;
            if let (Some(package), Some(is_repeated)) =
                (Rc::get_mut(&mut package), self.repeated_refs)
            {
                package.settings.refs = if is_repeated {
                    Refs::Repeated
                } else {
                    Refs::Marked
                };
            }
            let graph = Graph::new(&files, &package, invocation::in_folder(self.folder));
            let cfg = Cfg::new(&graph, Build::committed(package.committed_features()), None);
            let mut program = Program::load(&graph, &lexer, cfg, KNOWN_ITEMS, Reach::Everywhere);

            let mut types = Vec::new();
            let catalog = pipeline::describe(&mut program, |lowerer| {
                let (found, roots) = select(lowerer, query).into_iter().unzip();
                types = found;
                roots
            });
            for (ty, (root, schemas)) in types.iter_mut().zip(catalog.roots()) {
                if let Some(main) = root.main {
                    ty.warnings = lines(&catalog.model.types[main].warnings);
                }
                self.fill_in(ty, schemas);
            }
            let may_lack_some = types.is_empty() || !matches!(query, Query::Named(_));
            if may_lack_some && !program.unreadable.is_empty() {
                return Err(render(&program.unreadable, self.colored));
            }
            Ok(types)
        })
    }

    fn fill_in(&self, ty: &mut Type, schemas: &Result<Option<Schemas>, Errors>) {
        match schemas {
            Ok(Some(schemas)) => {
                ty.is_rendered = !schemas.main.schema_fns.is_empty();
                ty.schema = Ok(schemas.main.text.clone());
                ty.hints = schemas.main.schema.hints_text();
            }
            Ok(None) => {}
            Err(errors) => {
                ty.schema = Err(Failure {
                    summaries: lines(errors),
                    rendered: render(errors, self.colored),
                    is_misread_by_serde: errors
                        .iter()
                        .any(|error| error.cause() == Cause::SerdeMisreads),
                });
            }
        }
    }
}

impl Type {
    fn new(path: &str, is_marked: bool) -> Self {
        Type {
            path: path.to_owned(),
            target: String::new(),
            is_marked,
            is_deserialized: false,
            derives_schemars: false,
            is_read_by_hand: false,
            warnings: Vec::new(),
            is_generic: false,
            declaration: None,
            schema: Ok(String::new()),
            hints: String::new(),
            is_rendered: false,
        }
    }
}

/// Each message once, in one line.
fn lines(messages: &[Diagnostic]) -> Vec<String> {
    let mut seen = HashSet::new();
    let lines = messages.iter().map(Diagnostic::one_line);
    lines.filter(|line| seen.insert(line.clone())).collect()
}

/// The types that `query` asks for, each with its root.
fn select(lowerer: &mut Lowerer, query: Query) -> Vec<(Type, Root)> {
    let mut types = Vec::new();
    for (id, derives) in declarations(lowerer.program, query) {
        types.push((declared(lowerer, id, &derives), lowerer.declared_root(id)));
    }
    // A module that two crates share declares its types twice.
    let mut seen = HashSet::new();
    types.retain(|(ty, _)| {
        seen.insert((
            ty.path.clone(),
            ty.declaration.as_ref().map(|at| at.file.clone()),
        ))
    });

    let package = Rc::clone(&lowerer.program.package);
    match query {
        Query::Named(_) if !types.is_empty() => {}
        // It may be a re-export, an instance of a generic type, or another crate's.
        Query::Named(path) => {
            let file = File {
                path: PathBuf::new(),
                shown: "the type".to_owned(),
                text: path.to_owned(),
            };
            let site = Site::bytes(&Rc::new(file), 0..path.len());
            let in_library = package
                .library
                .as_ref()
                .and_then(|library| path.strip_prefix(&format!("{}::", library.name)));
            if let Ok(root) = lowerer.spelt_root(in_library.unwrap_or(path), &site) {
                types.push((Type::new(path, false), root));
            }
        }
        Query::Marked | Query::All => {
            for ((path, _), root) in package.settings.roots.iter().zip(lowerer.listed_roots()) {
                match types.iter_mut().find(|(known, _)| known.path == *path) {
                    Some((known, _)) => known.is_marked = true,
                    None => types.push((Type::new(path, true), root)),
                }
            }
        }
    }
    types
}

fn declarations(program: &mut Program, query: Query) -> Vec<(DefId, Derives)> {
    let is_serde = |derives: &Derives| {
        derives.is_marked
            || derives.schemars
            || derives.deserialize.is_some()
            || derives.serialize.is_some()
    };
    let mut found = Vec::new();
    for krate in program.targets.clone() {
        for id in program.types_of(krate) {
            let is_compiled = program.def(id).presence.normally != Some(false);
            if !is_compiled || matches!(query, Query::Named(name) if !is_named(program, id, name)) {
                continue;
            }
            let derives = Derives::of(program, id);
            let is_wanted = match query {
                Query::Marked => derives.is_marked,
                Query::All => is_serde(&derives),
                Query::Named(_) => true,
            };
            if is_wanted {
                found.push((id, derives));
            }
        }
    }
    // A bare name that one serde type has is unique enough.
    if found.iter().any(|(_, derives)| is_serde(derives)) {
        found.retain(|(_, derives)| is_serde(derives));
    }
    found
}

fn is_named(program: &Program, id: DefId, name: &str) -> bool {
    let def = program.def(id);
    let within = format!("{}::{}", program.module(def.module).path, def.item.name);
    let starts = ["crate", &program.crate_of(def.module).name];
    name == def.item.name
        || name == &within[2..]
        || name
            .strip_suffix(&within)
            .is_some_and(|start| starts.contains(&start))
}

fn declared(lowerer: &mut Lowerer, id: DefId, derives: &Derives) -> Type {
    let def = lowerer.program.def(id).clone();
    let is_data = matches!(def.item.kind, ItemKind::Data);
    let is_generic = is_data
        && lowerer
            .declaration(id)
            .is_ok_and(|declaration| declaration.is_generic());
    let is_read_by_hand =
        is_data && derives.deserialize.is_none() && lowerer.has_deserialize_impl(id);
    let (krate, start) = (lowerer.program.crate_of(def.module), def.item.start());
    let declaration = Declared {
        file: def.item.site.file.path.clone(),
        line_and_column: (start.line, start.column),
        crate_root: krate.root_file.clone(),
        is_data,
    };
    Type {
        target: krate.name.clone(),
        is_deserialized: derives.deserialize.is_some(),
        derives_schemars: derives.schemars,
        is_read_by_hand,
        is_generic,
        declaration: Some(declaration),
        ..Type::new(&lowerer.program.path_of(id), derives.is_marked)
    }
}
