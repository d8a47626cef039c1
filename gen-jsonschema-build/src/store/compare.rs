//! What has to change for the folder to be right, and which files are ours to change.

use super::{Folder, digest};
use crate::files::clean;
use gen_jsonschema_runtime::Dialect;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

pub const TEMPORARY: &str = ".jsonschema-tmp";

pub struct Plan<'a> {
    /// In the order of their paths, so each schema comes just before its sum.
    pub changes: Vec<Change<'a>>,
    /// Left by a run that was killed.
    pub debris: Vec<String>,
}

pub struct Change<'a> {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<&'a str>,
    /// The file is not what its sum says was generated.
    pub is_hand_edited: bool,
    /// The same, or a run that was killed had replaced its sum already, so that there is no telling.
    pub needs_backup: bool,
}

pub fn plan<'a>(folder: &'a Folder, shown: &str, force: bool) -> Result<Plan<'a>, String> {
    let present = list(&folder.path);
    let read = |path: &str| match present
        .contains(path)
        .then(|| std::fs::read(folder.path.join(path)))
    {
        Some(Ok(bytes)) => Ok(Some(clean(
            String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
        ))),
        Some(Err(error)) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(format!("error: cannot read {shown}/{path}: {error}\n"))
        }
        _ => Ok(None),
    };
    let strangers: Vec<&String> = present
        .iter()
        .filter(|path| !folder.files.contains_key(*path))
        .collect();
    let left_over = strangers
        .iter()
        .filter_map(|path| path.strip_suffix(".sum"))
        .filter(|path| path.ends_with(".json") && !folder.is_partial);
    let wanted = folder
        .files
        .keys()
        .map(String::as_str)
        .filter(|path| path.ends_with(".json"));
    // On some systems these are the same file as one of ours.
    let users_files: HashMap<String, &String> = strangers
        .iter()
        .filter(|path| !present.contains(&format!("{path}.sum")))
        .map(|path| (path.to_lowercase(), *path))
        .collect();

    let debris: Vec<String> = strangers
        .iter()
        .filter(|path| path.ends_with(TEMPORARY))
        .map(|path| (*path).clone())
        .collect();
    let unfinished: BTreeSet<String> = debris
        .iter()
        .filter_map(|path| Some(digest(&read(path).ok()??)))
        .collect();

    let (mut changes, mut errors) = (Vec::new(), String::new());
    for path in wanted.chain(left_over) {
        let sum_path = format!("{path}.sum");
        let (new, new_sum) = (
            folder.files.get(path).map(String::as_str),
            folder.files.get(&sum_path).map(String::as_str),
        );
        let (old, old_sum) = (read(path)?, read(&sum_path)?);
        let is_same = old.as_deref() == new;
        if is_same && old_sum.as_deref() == new_sum && !force {
            continue;
        }
        let owner = old_sum
            .as_deref()
            .and_then(|sum| sum.lines().find_map(|line| line.strip_prefix("# package ")))
            .map(str::trim);
        let namesake = users_files
            .get(&path.to_lowercase())
            .map(|other| other.as_str());
        match (owner, namesake) {
            _ if new.is_none() && owner != Some(&folder.package) => continue,
            (Some(other), _) if other != folder.package && !(folder.is_default && is_same) => {
                errors += &format!("error: {shown}/{path} belongs to the package `{other}`\n");
                errors += "help: use `#[jsonschema(name = \"…\")]` or another `dir`; if this package was renamed, delete the file and its sum\n";
            }
            _ if new.is_some()
                && (namesake.is_some() || old.is_some() && old_sum.is_none() && !is_same) =>
            {
                errors += &format!(
                    "error: {shown}/{} has no `.sum` beside it, so it is yours, and a schema needs its name\n",
                    namesake.unwrap_or(path)
                );
                errors += "help: move or delete the file, or give the type another name: `#[jsonschema(name = \"…\")]`\n";
            }
            _ => {}
        }
        let needs_backup = !is_same
            && old
                .as_ref()
                .zip(old_sum.as_ref())
                .is_some_and(|(old, sum)| !sum.starts_with(&digest(old)));
        let was_interrupted = old_sum
            .as_ref()
            .and_then(|sum| sum.split(' ').next())
            .is_some_and(|sum| unfinished.contains(sum));
        let is_hand_edited = needs_backup && !was_interrupted;
        if !is_same || force && new.is_some() {
            changes.push(Change {
                path: path.to_owned(),
                old,
                new,
                is_hand_edited,
                needs_backup,
            });
        }
        if old_sum.as_deref() != new_sum || force {
            changes.push(Change {
                path: sum_path,
                old: old_sum,
                new: new_sum,
                is_hand_edited: false,
                needs_backup: false,
            });
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    if errors.is_empty() {
        Ok(Plan { changes, debris })
    } else {
        Err(errors)
    }
}

/// The paths in the folder, and in those of its folders that are named for a dialect.
fn list(folder: &Path) -> BTreeSet<String> {
    let is_for_dialect = |entry: &DirEntry| {
        Dialect::ALL
            .iter()
            .any(|dialect| entry.file_name() == dialect.name())
    };
    let mut entries = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(2)
        .follow_links(true)
        .into_iter();
    let mut paths = BTreeSet::new();
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        if entry.file_type().is_dir() && !is_for_dialect(&entry) {
            entries.skip_current_dir();
        }
        if let Some(path) = entry
            .path()
            .strip_prefix(folder)
            .ok()
            .and_then(Path::to_str)
        {
            paths.insert(path.replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }
    paths
}
