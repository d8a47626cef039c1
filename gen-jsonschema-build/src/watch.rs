//! What Cargo is told to watch, so that the script runs again when it must and an idle build compiles nothing.

use crate::files::Files;
use crate::source::Lexer;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The files that were read. Cargo takes a watched path that does not exist for one that always changes.
pub fn inputs(files: &Files, lexer: &Lexer, out_dir: &Path) -> Vec<PathBuf> {
    let paths = files.files_read().into_iter().map(|(path, _)| path);
    let is_input =
        |path: &PathBuf| files.exists(path) && (lexer.knows(path) || files.is_read_as_text(path));
    // The script has just written those in `OUT_DIR`, so to Cargo they would always be new.
    paths
        .filter(|path| is_input(path) && !path.starts_with(out_dir))
        .collect()
}

/// The folders in which Cargo notices that a link on the way to one of `inputs` has been given another target.
///
/// For a watched file it sees only the time of what the link leads to, which may be older than the last run.
pub fn links(inputs: &[PathBuf], root: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let outside = inputs
        .iter()
        .flat_map(|input| input.ancestors())
        .filter(|path| !root.starts_with(path));
    let links = outside
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter(|path| path.is_symlink());
    let folders = links.filter_map(|link| {
        if link.is_dir() {
            Some(link)
        } else {
            link.parent()
        }
    });
    folders
        .filter(|folder| !holds(folder, out_dir))
        .map(Path::to_owned)
        .collect()
}

fn holds(folder: &Path, inner: &Path) -> bool {
    matches!((folder.canonicalize(), inner.canonicalize()), (Ok(folder), Ok(inner)) if inner.starts_with(&folder))
}

/// The rest of the package, if the user's script does work of its own and names nothing to watch.
///
/// Cargo reruns such a script after any change in the package, but stops doing so once we name a single file.
pub fn for_users_script(root: &Path, script: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let Some(tokens) = fs::read_to_string(script)
        .ok()
        .and_then(|text| text.parse::<TokenStream>().ok())
    else {
        return Vec::new();
    };
    let mut code = Code::default();
    code.read(tokens);
    // A script that only calls us has the parentheses of `main` and of `generate`.
    if code.has_rerun_lines || code.parentheses <= 2 {
        return Vec::new();
    }
    let is_part = |path: &PathBuf| {
        let is_apart = ["CACHEDIR.TAG", "Cargo.toml"]
            .iter()
            .any(|sign| path.join(sign).exists());
        path.exists() && !is_apart && !path.ends_with(".git") && !holds(path, out_dir)
    };
    fs::read_dir(root)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(is_part)
        .collect()
}

#[derive(Default)]
struct Code {
    parentheses: usize,
    has_rerun_lines: bool,
}

impl Code {
    fn read(&mut self, tokens: TokenStream) {
        let mut is_attribute = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) if !is_attribute => {
                    self.parentheses += usize::from(group.delimiter() == Delimiter::Parenthesis);
                    self.read(group.stream());
                }
                TokenTree::Literal(literal) => {
                    self.has_rerun_lines |= literal.to_string().contains("rerun-if-")
                }
                _ => {}
            }
            is_attribute = crate::tokens::is_punct(&token, '#')
                || is_attribute && crate::tokens::is_punct(&token, '!');
        }
    }
}

/// The latest time that a watched file can have without Cargo running us again.
///
/// Written files get it instead of the present. It must be as late as possible, or a crate that includes one of them,
/// and was built since, would not see the change. Cargo notes the start of this run beside `OUT_DIR`.
pub fn latest_quiet_time(inputs: &[PathBuf], out_dir: &Path) -> Option<SystemTime> {
    let start = out_dir.with_file_name("invoked.timestamp");
    inputs
        .iter()
        .chain([&start])
        .filter_map(|path| fs::metadata(path).and_then(|file| file.modified()).ok())
        .max()
}

/// A path that fits on one `cargo::` line. If its own name does not, the folder around it is watched.
pub fn spelling<'a>(path: &'a Path, root: &Path) -> &'a str {
    let mut candidates = path
        .strip_prefix(root)
        .unwrap_or(path)
        .ancestors()
        .filter_map(Path::to_str);
    candidates
        .find(|path| !path.is_empty() && !path.contains(char::is_control) && path.trim() == *path)
        .unwrap_or(".")
}
