//! The edge that faces Cargo: its variables in, its `cargo::` lines out.

use crate::cache;
use crate::cargo::{self, Build};

use crate::files::{Disk, Files};
use crate::invocation;
use crate::pipeline::{self, Job};
use crate::results::Results;
use crate::source::Lexer;
use crate::store::{self, Mode, Options};
use crate::watch;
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
    let (cache_path, key) = (out_dir.join("jsonschema.cache"), cache_key(&root, &job));
    let cached = match &key {
        Some(key) if mode != Mode::Force => cache::load(&cache_path, key, &files, &lexer),
        _ => None,
    };
    let reused = cached.and_then(|(results, edited)| {
        if edited.is_empty() {
            Some(results)
        } else {
            results.after_edit(&edited, &files, &lexer, &job)
        }
    });
    let results = match reused {
        Some(results) => results,
        None => {
            files = Files::new(Disk, &root);
            Results::of_all(&files, &mut lexer, &job, mode)?
        }
    };
    let inputs = watch::inputs(&files, &lexer, &out_dir);
    let links = watch::links(
        &[&inputs[..], &files.paths_identified()].concat(),
        &root,
        &out_dir,
    );
    // The cache knows files by their real paths, and so would not notice a link that now leads elsewhere.
    if let (Some(key), true) = (&key, results.can_be_cached && links.is_empty()) {
        cache::save(&cache_path, key, &files, &lexer, &results);
    }

    let (generated, rust) = (out_dir.join("jsonschema_gen.rs"), results.code.to_text());
    if fs::read(&generated).ok().as_deref() != Some(rust.as_bytes()) {
        fs::write(&generated, &rust)
            .map_err(|error| format!("error: cannot write {}: {error}\n", generated.display()))?;
    }
    let (mut watched, mut warnings) = ([&inputs[..], &links].concat(), results.warnings);
    if let Some(folder) = &results.folder {
        let backups = out_dir.join("jsonschema-backup");
        let options = Options {
            mode,
            backups: &backups,
            backdate_to: watch::latest_quiet_time(&inputs, &out_dir),
            tolerates_read_only: true,
            fix: "cargo build",
        };
        let mut report = folder.sync(&files, &options)?;
        warnings.append(&mut report.warnings);
        // Cargo cannot see a folder become writable. Watching a path that never exists makes it run us at each build.
        if report.is_left_stale {
            watched.push(out_dir.join("schemas-could-not-be-written"));
        }
        if folder.path.exists() {
            watched.push(folder.path.clone());
        }
    }
    // A new binary changes no file that we have read.
    if !is_copy && root.join("src").is_dir() {
        watched.push(root.join("src"));
    }
    if !is_copy
        && let Some(script) = pipeline::read_package(&files)
            .ok()
            .and_then(|package| package.script.clone())
    {
        watched.append(&mut watch::for_users_script(&root, &script, &out_dir));
    }

    let mut lines: Vec<_> = watched
        .iter()
        .map(|path| format!("rerun-if-changed={}", watch::spelling(path, &root)))
        .collect();
    lines.push("rerun-if-env-changed=DOCS_RS".to_owned());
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
