//! `new --from-schemars`: the edits of a port that are mechanical, and a list of the rest.

mod calls;
mod derive;
mod file;
mod rmcp;
mod traits;
mod usage;

use super::edits::Edits;
use crate::{Failure, project};
use derive::Derive;
use file::File;
use gen_jsonschema_build::tooling::{Query, Type};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Token};
use usage::Usage;

/// The folders whose code may call a tool, though the generator does not read their types.
const CALLERS: [&str; 3] = ["tests", "examples", "benches"];

#[derive(Default)]
pub struct Port {
    /// The crates that have a ported type, and so need the `include!` line.
    pub crate_roots: BTreeSet<PathBuf>,
    pub uses_checked: bool,
    pub by_hand: String,
}

/// The edits for each file, and the types in it whose derive they change.
type Files<'a> = BTreeMap<&'a PathBuf, (File, Vec<Derive>)>;

pub fn run(edits: &mut Edits, folder: &Path, runtime: &str) -> Result<Port, Failure> {
    let project = project(folder, None);
    let roots = project.crate_roots().map_err(Failure::Invalid)?;
    let homes: Vec<_> = roots.iter().map(|root| root.with_file_name("")).collect();
    let own = parse_all(edits, folder, &homes)?;
    let mut callers = parse_all(edits, folder, &CALLERS.map(|name| folder.join(name)))?;
    callers.retain(|path, _| !own.contains_key(path));

    let (mut usage, mut tools, mut files) = (Usage::default(), BTreeSet::new(), Files::new());
    own.values().for_each(|syntax| usage.visit_file(syntax));
    callers.values().for_each(|syntax| usage.add_caller(syntax));

    for (path, syntax) in &own {
        let mut file = File::new(runtime, syntax);
        let derives = traits::port(syntax, &mut file);
        rmcp::port(syntax, &mut file, &usage, &mut tools);
        files.insert(path, (file, derives));
    }
    for (path, syntax) in own.iter().chain(&callers) {
        let (file, _) = files
            .entry(path)
            .or_insert_with(|| (File::new(runtime, syntax), Vec::new()));
        calls::port(syntax, file, &usage, &tools);
    }

    let uses_checked = files.values().any(|(file, _)| file.uses_checked());
    let types = project.types(Query::All).map_err(Failure::Invalid)?;
    // Outside a server there is no telling which types the program asks for, so each gets a schema.
    let is_nested = |name: &str| uses_checked && usage.is_only_nested(name);
    let crate_roots = annotate(&mut files, &types, is_nested);

    let (mut by_hand, mut noted) = (String::new(), BTreeSet::new());
    for (path, (file, _)) in files {
        for note in file.apply(edits, path, path.strip_prefix(folder).unwrap_or(path))? {
            if noted.insert(note.clone()) {
                by_hand += &format!("to do: {note}\n");
            }
        }
    }
    Ok(Port {
        crate_roots,
        uses_checked,
        by_hand,
    })
}

/// Gives each ported type its `#[jsonschema(…)]`, notes its errors, and returns the crates that have such types.
fn annotate(
    files: &mut Files,
    types: &[Type],
    is_nested: impl Fn(&str) -> bool,
) -> BTreeSet<PathBuf> {
    let (mut names, mut crate_roots) = (FileNames::of(types), BTreeSet::new());
    for ty in types {
        let Some(declaration) = &ty.declaration else {
            continue;
        };
        let Some((file, derives)) = files.get_mut(&declaration.file) else {
            continue;
        };
        let (name, (line, _)) = (bare_name(ty), declaration.line_and_column);
        let is_its_own = |derive: &Derive| derive.name == name && derive.start.start().line == line;
        let derive = derives
            .iter()
            .position(is_its_own)
            .map(|at| derives.swap_remove(at));
        if ty.is_marked {
            continue;
        } else if let Some(derive) = derive {
            let has_file = !is_nested(name) && !ty.is_generic;
            let other_name = has_file.then(|| names.claim(ty)).flatten();
            file.insert_attribute(derive.start, derive.attribute(is_nested(name), other_name));
        } else if ty.derives_schemars {
            let what = "mark it `ignore_unknown` if clients send extra keys";
            file.note(line, format!("a macro makes `{}`; {what}", ty.path));
        } else {
            continue;
        }
        file.report(ty, line);
        crate_roots.insert(declaration.crate_root.clone());
    }
    // Those that are left are compiled only in tests, or on some platforms.
    for (file, derives) in files.values_mut() {
        for derive in derives {
            file.insert_attribute(derive.start, derive.attribute(false, None));
        }
    }
    crate_roots
}

/// The Rust files below `homes`. One that does not parse is left for rustc to report.
fn parse_all(
    edits: &mut Edits,
    package: &Path,
    homes: &[PathBuf],
) -> Result<BTreeMap<PathBuf, syn::File>, Failure> {
    let mut files = BTreeMap::new();
    for home in homes {
        let pattern = Path::new(&glob::Pattern::escape(&home.to_string_lossy())).join("**/*.rs");
        for path in glob::glob(&pattern.to_string_lossy())
            .into_iter()
            .flatten()
            .flatten()
        {
            if !path.starts_with(package.join("target"))
                && !files.contains_key(&path)
                && let Ok(syntax) = syn::parse_file(edits.original(&path)?)
            {
                files.insert(path, syntax);
            }
        }
    }
    Ok(files)
}

/// The names of the schema files. schemars lets two modules have types of one name, and a folder does not.
struct FileNames(BTreeSet<String>);

impl FileNames {
    fn of(types: &[Type]) -> Self {
        let marked = types.iter().filter(|ty| ty.is_marked);
        FileNames(marked.map(|ty| bare_name(ty).to_lowercase()).collect())
    }

    /// Another name for `ty`, made from its path, if its own is taken.
    fn claim(&mut self, ty: &Type) -> Option<String> {
        if self.0.insert(bare_name(ty).to_lowercase()) {
            return None;
        }
        let segments: Vec<_> = ty.path.split("::").skip(1).collect();
        let segments = [&[ty.target.as_str()], &segments[..]].concat();
        let mut longer = (0..segments.len() - 1)
            .rev()
            .map(|from| segments[from..].join("."));
        longer.find(|name| self.0.insert(name.to_lowercase()))
    }
}

fn bare_name(ty: &Type) -> &str {
    ty.path.rsplit("::").next().unwrap_or_default()
}

fn ends_with(path: &syn::Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

/// The `T` of `wrapper<T>`.
fn argument_of<'a>(path: &'a syn::Path, wrapper: &str) -> Option<&'a syn::Type> {
    let last = path.segments.last().filter(|last| last.ident == wrapper)?;
    let syn::PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        syn::GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }
}

/// The arguments of a macro such as `assert!`, or none if they are not expressions.
fn arguments_of(call: &syn::Macro) -> Punctuated<Expr, Token![,]> {
    call.parse_body_with(Punctuated::parse_terminated)
        .unwrap_or_default()
}
