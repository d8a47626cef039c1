//! The schema folder on disk: compared with what it should hold, and then reported on or brought up to date.

mod compare;
mod content;
mod write;

use crate::cargo::Settings;
use crate::files::{Files, hex};
use compare::Change;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const NO_CHANGES: &str = "JSONSCHEMA_NO_CHANGES";
pub const FORCE: &str = "JSONSCHEMA_FORCE";

/// What the folder should hold of one package.
pub struct Folder {
    pub path: PathBuf,
    pub package: String,
    /// The `dir` setting is not given, so another package's name in a sum is most likely this one's former name.
    pub is_default: bool,
    /// Some of the package's types are out of sight, so no file can be taken for left over.
    pub is_partial: bool,
    /// Schemas and sums, by their paths within the folder.
    pub files: BTreeMap<String, String>,
}

/// What to do about committed files that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Write those.
    Normal,
    /// Fail, and write nothing.
    NoChanges,
    /// Write all, differing or not.
    Force,
}

impl Mode {
    /// The mode that the environment asks for, together with a command's flags.
    pub fn from_env(no_changes: bool, force: bool) -> Result<Self, String> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match (no_changes || is_set(NO_CHANGES), force || is_set(FORCE)) {
            (true, true) => Err(format!(
                "error: {NO_CHANGES} (--no-changes) and {FORCE} (--force) are both set; unset one of them\n"
            )),
            (true, false) => Ok(Mode::NoChanges),
            (false, true) => Ok(Mode::Force),
            (false, false) => Ok(Mode::Normal),
        }
    }
}

/// What a run did.
#[derive(Debug, Default)]
pub struct Report {
    /// The files written, relative to the package.
    pub written: Vec<String>,
    /// The files removed.
    pub removed: Vec<String>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The folder is out of date, and could not be written.
    pub is_left_stale: bool,
}

pub struct Options<'a> {
    pub mode: Mode,
    /// Where a hand-edited file is copied before it is replaced.
    pub backups: &'a Path,
    /// The time to give what is written, instead of the present.
    pub backdate_to: Option<SystemTime>,
    /// A folder that cannot be written is then only warned about.
    pub tolerates_read_only: bool,
    /// The command that brings the folder up to date.
    pub fix: &'a str,
}

impl Folder {
    fn new(package: &str, settings: &Settings) -> Self {
        Folder {
            path: settings.dir.clone(),
            package: package.to_owned(),
            is_default: settings.is_default_dir,
            is_partial: false,
            files: BTreeMap::new(),
        }
    }

    /// The error is ready to print. `files` only spells paths.
    pub fn sync(&self, files: &Files, options: &Options) -> Result<Report, String> {
        let shown = files.show(&self.path);
        // The lock is held until we return. Where a folder cannot be locked, renames alone still keep each file whole.
        let lock = || {
            lockable(&self.path)
                .ok()
                .filter(|handle| handle.lock().is_ok())
        };
        let mut held = lock();
        if held.is_none()
            && options.mode != Mode::NoChanges
            && !self.files.is_empty()
            && std::fs::create_dir_all(&self.path).is_ok()
        {
            held = lock();
        }
        let plan = compare::plan(self, &shown, options.mode == Mode::Force)?;
        if options.mode == Mode::NoChanges {
            return if plan.changes.is_empty() {
                Ok(Report::default())
            } else {
                Err(drift(&plan.changes, &shown, options.fix))
            };
        }
        let outcome = write::apply(self, &plan, &shown, options);
        drop(held);
        match outcome {
            Ok(report) => Ok(report),
            Err(error)
                if options.tolerates_read_only
                    && matches!(
                        error.kind(),
                        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                    ) =>
            {
                Ok(Report {
                    warnings: vec![format!(
                        "the schemas in {shown} are out of date, but cannot be written: {error}"
                    )],
                    is_left_stale: true,
                    ..Report::default()
                })
            }
            Err(error) => Err(format!(
                "error: cannot update the schemas in {shown}: {error}\n"
            )),
        }
    }
}

#[cfg(not(windows))]
fn lockable(folder: &Path) -> std::io::Result<std::fs::File> {
    std::fs::File::open(folder)
}

/// Windows cannot lock a folder, and a file in it would be committed, so one among the temporary files stands for it.
#[cfg(windows)]
fn lockable(folder: &Path) -> std::io::Result<std::fs::File> {
    let name = format!(
        "gen-jsonschema-{}.lock",
        digest(&folder.canonicalize()?.to_string_lossy())
    );
    std::fs::File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(std::env::temp_dir().join(name))
}

/// A `sha256sum` line for the file at `path`, then whose it is.
fn sum_of(path: &str, text: &str, package: &str) -> String {
    format!(
        "{}  {}\n# package {package}\n",
        digest(text),
        path.rsplit('/').next().unwrap_or(path)
    )
}

fn digest(text: &str) -> String {
    hex(&Sha256::digest(text))
}

fn drift(changes: &[Change], folder: &str, fix: &str) -> String {
    const MAX_DIFF_LINES: usize = 120;
    let mut text = format!(
        "error: the schemas in {folder} are out of date, and {NO_CHANGES} forbids updating them\n"
    );
    for change in changes {
        let path = format!("{folder}/{}", change.path);
        let state = match (&change.old, &change.new) {
            (None, _) => "is missing",
            (_, None) => "is left over: no type produces it",
            _ if change.is_hand_edited => "was edited by hand",
            _ => "would change",
        };
        text += &format!("\n{path} {state}\n");
        let follows_its_schema = path.ends_with(".sum")
            && changes
                .iter()
                .any(|other| change.path.strip_suffix(".sum") == Some(&other.path));
        if !follows_its_schema {
            let (old, new) = (
                change.old.as_deref().unwrap_or_default(),
                change.new.unwrap_or_default(),
            );
            let diff = similar::TextDiff::configure()
                .timeout(std::time::Duration::from_secs(1))
                .diff_lines(old, new);
            let diff = diff
                .unified_diff()
                .header(
                    &format!("{path} (committed)"),
                    &format!("{path} (generated)"),
                )
                .to_string();
            for line in diff.lines().take(MAX_DIFF_LINES) {
                text += &format!("{}\n", &line[..line.floor_char_boundary(2000)]);
            }
            text += if diff.lines().count() > MAX_DIFF_LINES {
                "…\n"
            } else {
                ""
            };
        }
    }
    text + &format!("\nhelp: run `{fix}` without {NO_CHANGES}, and commit {folder}\n")
}
