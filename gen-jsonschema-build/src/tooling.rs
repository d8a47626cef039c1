//! What the `gen-jsonschema` command is built on. Not part of the public API.

pub use crate::store::{Mode, Report};

use crate::analysis::{Analysis, Errors, Schemas};
use crate::declaration::Derives;
use crate::diagnostic::{Cause, Diagnostic, Site, render};
use crate::files::{Disk, File, Files};
use crate::package::Refs;
use crate::pipeline::{self, on_large_stack};
use crate::source::{Build, Cfg, DefId, ItemKind, Lexer, Program};
use crate::store::Options;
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
    /// Those too that only derive a serde trait.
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
    /// Whether it has parameters, and so no schema of its own.
    pub is_generic: bool,
    /// Where it is declared, unless it is only spelt in the query or the settings.
    pub declaration: Option<Declared>,
    /// Text for `Schema::parse`.
    pub schema: Result<String, Failure>,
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
    /// The first error, in one line.
    pub summary: String,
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
            let folder = pipeline::committed_folder(&files)
                .map_err(|errors| render(&errors, self.colored))?;
            folder.sync(
                &files,
                &Options {
                    mode,
                    backups,
                    backdate_to: None,
                    tolerates_read_only: false,
                    fix: "gen-jsonschema gen",
                },
            )
        })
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
            let cfg = Cfg::new(Build::committed(package.committed_features()), None);
            let mut analysis = Analysis::new(Program::load(&files, &lexer, &package, cfg));
            let types = self.select(&mut analysis, query);
            match &analysis.lowerer.program.unreadable[..] {
                [_, ..] if types.is_empty() || !matches!(query, Query::Named(_)) => {
                    Err(render(&analysis.lowerer.program.unreadable, self.colored))
                }
                _ => Ok(types),
            }
        })
    }

    fn select(&self, analysis: &mut Analysis, query: Query) -> Vec<Type> {
        let mut types = Vec::new();
        for id in analysis.lowerer.program.own_types() {
            let derives = Derives::of(&mut analysis.lowerer.program, id);
            let (program, def) = (&analysis.lowerer.program, analysis.lowerer.program.def(id));
            let is_serde = derives.deserialize.is_some() || derives.serialize.is_some();
            let is_wanted = match query {
                Query::Marked => derives.marked.is_some(),
                Query::All => derives.marked.is_some() || is_serde,
                Query::Named(name) => {
                    let within = format!("{}::{}", program.module(def.module).path, def.item.name);
                    let krate = &program.crate_of(def.module).name;
                    name == def.item.name
                        || [
                            format!("crate{within}"),
                            format!("{krate}{within}"),
                            within[2..].to_owned(),
                        ]
                        .iter()
                        .any(|path| path == name)
                }
            };
            if is_wanted && !derives.context(def.presence).is_test_only() {
                types.push((
                    is_serde || derives.marked.is_some(),
                    self.declared(analysis, id, &derives),
                ));
            }
        }
        // A bare name that one serde type has is unique enough.
        if types.iter().any(|(is_serde, _)| *is_serde) {
            types.retain(|(is_serde, _)| *is_serde);
        }
        let mut types: Vec<Type> = types.into_iter().map(|(_, found)| found).collect();
        types.dedup_by(|a, b| {
            a.path == b.path
                && a.declaration.as_ref().map(|at| &at.file)
                    == b.declaration.as_ref().map(|at| &at.file)
        });
        match query {
            Query::Named(path) if types.is_empty() => {
                types.extend(self.spelt(analysis, path, false))
            }
            Query::Named(_) => {}
            Query::Marked | Query::All => {
                for (path, _) in &Rc::clone(&analysis.package).settings.roots {
                    match types.iter_mut().find(|known| known.path == *path) {
                        Some(known) => known.is_marked = true,
                        None => types.extend(self.spelt(analysis, path, true)),
                    }
                }
            }
        }
        types
    }

    fn declared(&self, analysis: &mut Analysis, id: DefId, derives: &Derives) -> Type {
        let def = analysis.lowerer.program.def(id).clone();
        let (site, is_data) = (&def.item.site, matches!(def.item.kind, ItemKind::Data));
        let is_generic = is_data
            && analysis
                .lowerer
                .declaration(id)
                .is_ok_and(|declaration| declaration.is_generic());
        let ty = analysis
            .lowerer
            .instantiate(id, Vec::new(), || site.clone());
        let schemas = ty
            .map_err(Errors::from)
            .and_then(|ty| analysis.schemas(ty, &def.item.name, site));
        let program = &analysis.lowerer.program;
        let target = program.crate_of(def.module).name.clone();
        let crate_root = program.crate_of(def.module).root_file.clone();
        let start = def.item.start();
        let declaration = Declared {
            file: site.file.path.clone(),
            line_and_column: (start.line, start.column),
            crate_root,
            is_data,
        };
        let (is_marked, is_deserialized) =
            (derives.marked.is_some(), derives.deserialize.is_some());
        Type {
            target,
            is_deserialized,
            is_generic,
            declaration: Some(declaration),
            ..self.outcome(program.path_of(id), is_marked, schemas)
        }
    }

    /// A type that is not a declaration's own path: a re-export, an instance of a generic type, another crate's.
    fn spelt(&self, analysis: &mut Analysis, path: &str, is_marked: bool) -> Option<Type> {
        let site = Site::bytes(
            &Rc::new(File {
                path: PathBuf::new(),
                shown: "the type".to_owned(),
                text: path.to_owned(),
            }),
            0..path.len(),
        );
        let library = analysis
            .package
            .library
            .as_ref()
            .and_then(|library| path.strip_prefix(&format!("{}::", library.name)));
        let found = analysis.find(library.unwrap_or(path), &site);
        let schemas = match found {
            Err(_) if !is_marked => return None,
            found => found
                .map_err(Errors::from)
                .and_then(|(ty, name)| analysis.schemas(ty, &name, &site)),
        };
        Some(self.outcome(path.to_owned(), is_marked, schemas))
    }

    fn outcome(&self, path: String, is_marked: bool, schemas: Result<Schemas, Errors>) -> Type {
        let is_rendered = schemas
            .as_ref()
            .is_ok_and(|schemas| !schemas.main.providers.is_empty());
        let schema = schemas
            .map(|schemas| schemas.main.text)
            .map_err(|errors| Failure {
                summary: errors.first().map(Diagnostic::one_line).unwrap_or_default(),
                rendered: render(&errors, self.colored),
                is_misread_by_serde: errors
                    .iter()
                    .any(|error| error.cause() == Cause::SerdeMisreads),
            });
        Type {
            path,
            target: String::new(),
            is_marked,
            is_deserialized: false,
            is_generic: false,
            declaration: None,
            schema,
            is_rendered,
        }
    }
}
