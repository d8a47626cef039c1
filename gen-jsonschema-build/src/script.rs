//! The edge that faces Cargo: its variables in, its `cargo::` lines out.

use crate::cache::{self, Results};
use crate::diagnostic::render;
use crate::files::{Disk, Files};
use crate::package;
use crate::pipeline::{self, Committed, Generated};
use crate::source::{Build, Lexer};
use crate::store::{self, Mode, Options};
use std::env;
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

/// Returns the lines for Cargo, or the text of the errors.
pub fn run() -> Result<Vec<String>, String> {
    let variable = |name| {
        env::var_os(name).map(PathBuf::from).ok_or(format!(
            "error: {name} is not set; call `generate()` from build.rs\n"
        ))
    };
    let (root, out_dir) = (variable("CARGO_MANIFEST_DIR")?, variable("OUT_DIR")?);
    let mut files = Files::new(Disk, &root);
    let is_copy =
        env::var_os("DOCS_RS").is_some() || package::is_copy(&Files::new(Disk, &root), &root);
    let mode = if is_copy {
        Mode::Normal
    } else {
        Mode::from_env(false, false)?
    };
    let build = this_build();

    let (cache_path, mut warnings) = (out_dir.join("jsonschema.cache"), Vec::new());
    let script_built = env::current_exe()
        .and_then(fs::metadata)
        .and_then(|script| script.modified())
        .ok();
    let key = format!("{script_built:?} {root:?} {build:?} {is_copy}");
    // Freeing every token one by one would take a tenth of the run.
    let mut lexer = ManuallyDrop::new(Lexer::default());
    let cached = if mode == Mode::Force {
        None
    } else {
        cache::load(&cache_path, &key, &files, &lexer)
    };
    let (results, is_reusable) = match cached {
        Some(results) => (results, true),
        None => {
            files = Files::new(Disk, &root);
            let mut generated = pipeline::generate(&files, &lexer, build.clone(), is_copy);
            // Messages need the real text of the files, not their outlines.
            if lexer.has_outlines() && !generated.as_ref().is_ok_and(Generated::is_clean) {
                *lexer = Lexer::default();
                generated = pipeline::generate(&files, &lexer, build, is_copy);
            }
            let generated = generated.map_err(|errors| render(&errors, false))?;
            let is_clean = generated.is_clean();
            (results_of(generated, mode, &mut warnings)?, is_clean)
        }
    };
    if is_reusable && script_built.is_some() {
        cache::save(&cache_path, &key, &files, &lexer, &results);
    }

    let generated = out_dir.join("jsonschema_gen.rs");
    if fs::read(&generated).ok().as_deref() != Some(results.rust.as_bytes()) {
        fs::write(&generated, &results.rust)
            .map_err(|error| format!("error: cannot write {}: {error}\n", generated.display()))?;
    }
    let mut watched = inputs(&files, &lexer);
    if let Some(folder) = &results.folder {
        // Cargo reruns us if a watched file is newer than this run's start, so ours get the time of their newest input.
        let backdate_to = watched
            .iter()
            .filter_map(|path| fs::metadata(path).and_then(|input| input.modified()).ok())
            .max();
        let backups = out_dir.join("jsonschema-backup");
        let options = Options {
            mode,
            backups: &backups,
            backdate_to,
            tolerates_read_only: true,
            fix: "cargo build",
        };
        warnings.append(&mut folder.sync(&files, &options)?.warnings);
        watched.extend(Some(folder.path.clone()).filter(|path| path.exists()));
    }
    // A new binary changes no file that we have read.
    let sources = root.join("src");
    watched.extend((!is_copy && sources.is_dir()).then_some(sources));

    let variables = if is_copy {
        &[][..]
    } else {
        &[store::NO_CHANGES, store::FORCE]
    };
    let lines = watched
        .iter()
        .map(|path| format!("rerun-if-changed={}", watchable(path, &root)));
    let lines = lines.chain(
        variables
            .iter()
            .map(|name| format!("rerun-if-env-changed={name}")),
    );
    Ok(lines
        .chain(
            warnings
                .iter()
                .map(|warning| format!("warning={}", warning.replace(char::is_control, " "))),
        )
        .collect())
}

fn results_of(
    generated: Generated,
    mode: Mode,
    warnings: &mut Vec<String>,
) -> Result<Results, String> {
    let folder =
        match generated.committed {
            Committed::Folder(folder) => Some(folder),
            Committed::NotOurs => None,
            // rustc will not see that source, so nothing else would fail the check that cannot be made.
            Committed::Unknown {
                errors,
                is_in_this_build: false,
            } if mode == Mode::NoChanges => {
                return Err(render(&errors, false));
            }
            Committed::Unknown { errors, .. } => {
                warnings.extend(errors.iter().map(|error| {
                    format!("schema files are left as they are: {}", error.one_line())
                }));
                None
            }
        };
    Ok(Results {
        rust: generated.rust,
        folder,
    })
}

fn this_build() -> Build {
    let mut build = Build::default();
    for (name, values) in env::vars_os() {
        let (Some(name), Some(values)) = (
            name.to_str()
                .and_then(|name| name.strip_prefix("CARGO_CFG_")),
            values.to_str(),
        ) else {
            continue;
        };
        match name.to_lowercase() {
            name if name == "feature" => build.features.extend(
                values
                    .split(',')
                    .filter(|name| !name.is_empty())
                    .map(String::from),
            ),
            name => {
                build
                    .options
                    .extend(values.is_empty().then(|| (name.clone(), None)));
                build.options.extend(
                    values
                        .split(',')
                        .map(|value| (name.clone(), Some(value.to_owned()))),
                );
            }
        }
    }
    build
}

/// The files that were read. Cargo takes a watched path that does not exist for one that always changes.
fn inputs(files: &Files, lexer: &Lexer) -> Vec<PathBuf> {
    let paths = files.files_read().into_iter().map(|(path, _)| path);
    paths
        .filter(|path| files.exists(path) && (lexer.knows(path) || files.is_read_as_text(path)))
        .collect()
}

/// A path that fits on one `cargo::` line. If its own name does not, the folder around it is watched.
fn watchable<'a>(path: &'a Path, root: &Path) -> &'a str {
    let mut candidates = path
        .strip_prefix(root)
        .unwrap_or(path)
        .ancestors()
        .filter_map(Path::to_str);
    candidates
        .find(|path| !path.is_empty() && !path.contains(char::is_control) && path.trim() == *path)
        .unwrap_or(".")
}
