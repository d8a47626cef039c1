//! `new --from-schemars`: the edits of a port that are mechanical, and a list of the rest.

mod derives;
mod file;
mod rmcp;

use super::edits::Edits;
use crate::{Failure, project};
use derives::Derive;
use file::File;
use gen_jsonschema_build::tooling::{Query, Type};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The folders whose code may call a tool, though the generator does not read their types.
const CALLERS: [&str; 3] = ["tests", "examples", "benches"];

#[derive(Default)]
pub struct Port {
    /// The crates that have a ported type, and so need the `include!` line.
    pub crate_roots: BTreeSet<PathBuf>,
    pub uses_checked: bool,
    pub by_hand: String,
}

/// What the files of a package say about one another. Types and functions are known by their bare names.
#[derive(Default)]
struct Package {
    /// Each struct, enum and alias.
    declared: BTreeSet<String>,
    /// The type parameters of all its items.
    parameters: BTreeSet<String>,
    /// The types that stand in a field of a ported type.
    in_fields: BTreeSet<String>,
    /// The types whose own schema some code may ask for, as `Parameters<Query>` does.
    asked_for: BTreeSet<String>,
    /// The functions that rmcp calls, and that take a `Checked` after the port.
    tools: BTreeSet<String>,
}

pub fn run(edits: &mut Edits, folder: &Path, runtime: &str) -> Result<Port, Failure> {
    let project = project(folder, None);
    let roots = project.crate_roots().map_err(Failure::Invalid)?;
    let homes: Vec<_> = roots.iter().map(|root| root.with_file_name("")).collect();
    let own = parse_all(edits, folder, &homes)?;
    let mut callers = parse_all(edits, folder, &CALLERS.map(|name| folder.join(name)))?;
    callers.retain(|path, _| !own.contains_key(path));

    let (mut package, mut files) = (Package::default(), BTreeMap::new());
    for (path, syntax) in &own {
        let mut file = File::new(runtime, syntax);
        let derives = derives::port(syntax, &mut file, &mut package);
        files.insert(path, (file, derives));
    }
    for (path, (file, _)) in &mut files {
        rmcp::port_tools(&own[*path], file, &mut package);
    }
    for (path, syntax) in own.iter().chain(&callers) {
        let (file, _) = files
            .entry(path)
            .or_insert_with(|| (File::new(runtime, syntax), Vec::new()));
        rmcp::port_calls(syntax, file, &package);
    }

    let uses_checked = files.values().any(|(file, _)| file.uses_checked());
    let mut port = Port {
        uses_checked,
        ..Port::default()
    };
    let types = project.types(Query::All).map_err(Failure::Invalid)?;
    let mut names = Names::of(&types);
    for ty in &types {
        let Some(declaration) = &ty.declaration else {
            continue;
        };
        let Some((file, derives)) = files.get_mut(&declaration.file) else {
            continue;
        };
        let (line, _) = declaration.line_and_column;
        let Some(at) = derives
            .iter()
            .position(|derive| derive.is_of(bare_name(ty), line))
        else {
            // A macro makes it, and names the derive as its file imports it.
            if ty.derives_schemars {
                port.crate_roots.insert(declaration.crate_root.clone());
                file.report(ty, line);
                file.note(
                    line,
                    format!(
                        "a macro makes `{}`; mark it `ignore_unknown` if clients send extra keys",
                        ty.path
                    ),
                );
            }
            continue;
        };
        let derive = derives.swap_remove(at);
        let is_nested = uses_checked && package.is_only_nested(&derive.name);
        let name = (!is_nested && !ty.is_generic)
            .then(|| names.claim(ty))
            .flatten();
        annotate(file, &derive, is_nested, name);
        file.report(ty, line);
        port.crate_roots.insert(declaration.crate_root.clone());
    }
    let mut noted = BTreeSet::new();
    for (path, (mut file, unread)) in files {
        // These are compiled only in tests, or on some platforms.
        unread
            .iter()
            .for_each(|derive| annotate(&mut file, derive, false, None));
        let shown = path.strip_prefix(folder).unwrap_or(path);
        for note in file.apply(edits, path, shown)? {
            if noted.insert(note.clone()) {
                port.by_hand += &format!("to do: {note}\n");
            }
        }
    }
    Ok(port)
}

impl Package {
    fn is_only_nested(&self, name: &str) -> bool {
        self.in_fields.contains(name) && !self.asked_for.contains(name)
    }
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

/// Adds the `#[jsonschema(…)]` that keeps a type as its clients know it.
fn annotate(file: &mut File, derive: &Derive, is_nested: bool, name: Option<String>) {
    let mut keys = Vec::from_iter(name.map(|name| format!("name = {name:?}")));
    keys.extend(is_nested.then(|| "nested".to_owned()));
    keys.extend(derive.is_open.then(|| "ignore_unknown".to_owned()));
    if keys.is_empty() || derive.is_annotated {
        return;
    }
    let keys = format!("jsonschema({})", keys.join(", "));
    let attribute = match &derive.condition {
        Some(condition) => format!("#[cfg_attr({condition}, {keys})]"),
        None => format!("#[{keys}]"),
    };
    file.insert_line(derive.start, attribute);
}

/// The names of the schema files. schemars lets two modules have types of one name, and a folder does not.
struct Names(BTreeSet<String>);

impl Names {
    fn of(types: &[Type]) -> Self {
        let marked = types.iter().filter(|ty| ty.is_marked);
        Names(marked.map(|ty| bare_name(ty).to_lowercase()).collect())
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
