//! The edge that faces Cargo: its variables in, its `cargo::` lines out.

use crate::cache::{self, Results};
use crate::cargo::{self, Build};
use crate::diagnostic::render;
use crate::files::{Disk, Files};
use crate::invocation;
use crate::pipeline::{self, Committed, Generated, Job};
use crate::source::Lexer;
use crate::store::{self, Mode, Options};
use std::env;
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

/// Returns what to print for Cargo, or the text of the errors.
pub fn run() -> Result<String, String> {
    let (root, out_dir) = (folder_in("CARGO_MANIFEST_DIR")?, folder_in("OUT_DIR")?);
    let is_copy =
        env::var_os("DOCS_RS").is_some() || cargo::is_copy(&Files::new(Disk, &root), &root);
    let mode = if is_copy {
        Mode::Normal
    } else {
        Mode::from_env(false, false)?
    };
    let job = Job {
        build: this_build(),
        invocation: invocation::of_build(&root, &out_dir, is_copy),
        is_copy,
    };

    // Freeing every token one by one would take a tenth of the run.
    let mut lexer = ManuallyDrop::new(Lexer::default());
    let mut files = Files::new(Disk, &root);
    let mut warnings = Vec::new();
    let (cache_path, key) = (out_dir.join("jsonschema.cache"), cache_key(&root, &job));
    let cached = match &key {
        Some(key) if mode != Mode::Force => cache::load(&cache_path, key, &files, &lexer),
        _ => None,
    };
    let (results, is_reusable) = match cached {
        Some(results) => (results, true),
        None => {
            files = Files::new(Disk, &root);
            let generated = generate(&files, &mut lexer, &job)?;
            let is_clean = generated.is_clean();
            (results_of(generated, mode, &mut warnings)?, is_clean)
        }
    };
    if let (Some(key), true) = (&key, is_reusable) {
        cache::save(&cache_path, key, &files, &lexer, &results);
    }

    let generated = out_dir.join("jsonschema_gen.rs");
    if fs::read(&generated).ok().as_deref() != Some(results.rust.as_bytes()) {
        fs::write(&generated, &results.rust)
            .map_err(|error| format!("error: cannot write {}: {error}\n", generated.display()))?;
    }
    let mut watched = inputs(&files, &lexer);
    // The script has just written those, so to Cargo they would always be new.
    watched.retain(|path| !path.starts_with(&out_dir));
    if let Some(folder) = &results.folder {
        // Cargo reruns us if a watched file is newer than this run's start, so ours get the time of their newest input.
        let times = watched
            .iter()
            .filter_map(|path| fs::metadata(path).and_then(|input| input.modified()).ok());
        let backups = out_dir.join("jsonschema-backup");
        let options = Options {
            mode,
            backups: &backups,
            backdate_to: times.max(),
            tolerates_read_only: true,
            fix: "cargo build",
        };
        warnings.append(&mut folder.sync(&files, &options)?.warnings);
        if folder.path.exists() {
            watched.push(folder.path.clone());
        }
    }
    // A new binary changes no file that we have read.
    if !is_copy && root.join("src").is_dir() {
        watched.push(root.join("src"));
    }

    let mut lines: Vec<_> = watched
        .iter()
        .map(|path| format!("rerun-if-changed={}", watchable(path, &root)))
        .collect();
    if !is_copy {
        lines.extend(
            [store::NO_CHANGES, store::FORCE].map(|name| format!("rerun-if-env-changed={name}")),
        );
    }
    lines.extend(
        warnings
            .iter()
            .map(|warning| format!("warning={}", warning.replace(char::is_control, " "))),
    );
    let prefix = instruction_prefix();
    Ok(lines
        .iter()
        .map(|line| format!("{prefix}{line}\n"))
        .collect())
}

fn folder_in(variable: &str) -> Result<PathBuf, String> {
    let unset = || format!("error: {variable} is not set; call `generate()` from build.rs\n");
    env::var_os(variable).map(PathBuf::from).ok_or_else(unset)
}

/// Cargo refuses `cargo::` from a package whose `rust-version` is older than that spelling.
fn instruction_prefix() -> &'static str {
    let version = env::var("CARGO_PKG_RUST_VERSION").unwrap_or_default();
    let minor = version
        .split('.')
        .nth(1)
        .and_then(|minor| minor.parse::<u32>().ok());
    if version == "1" || minor.is_some_and(|minor| minor < 77) {
        "cargo:"
    } else {
        "cargo::"
    }
}

/// All that a result depends on, besides files. `None` if there is no telling when this script was built.
fn cache_key(root: &Path, job: &Job) -> Option<String> {
    let built = env::current_exe()
        .and_then(fs::metadata)
        .and_then(|script| script.modified())
        .ok()?;
    let Job {
        build,
        invocation,
        is_copy,
    } = job;
    Some(format!(
        "{built:?} {root:?} {build:?} {invocation:?} {is_copy}"
    ))
}

fn generate(files: &Files, lexer: &mut Lexer, job: &Job) -> Result<Generated, String> {
    let mut generated = pipeline::generate(files, lexer, job);
    // Messages need the real text of the files, not their outlines.
    if lexer.has_outlines() && !generated.as_ref().is_ok_and(Generated::is_clean) {
        *lexer = Lexer::default();
        generated = pipeline::generate(files, lexer, job);
    }
    generated.map_err(|errors| render(&errors, false))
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
    let mut build = Build {
        target: env::var("TARGET").unwrap_or_default(),
        ..Build::default()
    };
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
