//! Pending changes to the user's files. They keep each file's line ends, byte order mark and indentation.

use crate::Failure;
use proc_macro2::LineColumn;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Default)]
pub struct Edits(BTreeMap<PathBuf, Edit>);

#[derive(Default)]
struct Edit {
    original: String,
    /// By byte offset in the original. A set, so that asking twice inserts once.
    insertions: BTreeSet<(usize, bool, String)>,
    /// The start and the end of each stretch that is deleted.
    deletions: BTreeMap<usize, usize>,
    replacement: Option<String>,
}

impl Edits {
    fn file(&mut self, path: &Path) -> Result<&mut Edit, Failure> {
        if !self.0.contains_key(path) {
            let original = match fs::read_to_string(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
                read => read.map_err(|error| {
                    Failure::invalid(format!("cannot read {}: {error}", path.display()))
                })?,
            };
            self.0.insert(
                path.to_owned(),
                Edit {
                    original,
                    ..Edit::default()
                },
            );
        }
        Ok(self.0.entry(path.to_owned()).or_default())
    }

    pub fn original(&mut self, path: &Path) -> Result<&str, Failure> {
        Ok(&self.file(path)?.original)
    }

    pub fn replace(&mut self, path: &Path, text: &str) -> Result<(), Failure> {
        self.file(path)?.replacement = Some(text.replace("\r\n", "\n"));
        Ok(())
    }

    /// Inserts an item, ahead of any attribute that is inserted at the same place.
    pub fn insert(&mut self, path: &Path, at: LineColumn, text: &str) -> Result<(), Failure> {
        let edit = self.file(path)?;
        edit.insertions
            .insert((edit.offset(at), false, text.to_owned()));
        Ok(())
    }

    /// Puts `text` in the place of the code from `start` to `end`.
    pub fn overwrite(
        &mut self,
        path: &Path,
        (start, end): (LineColumn, LineColumn),
        text: &str,
    ) -> Result<(), Failure> {
        let edit = self.file(path)?;
        if start != end {
            edit.deletions.insert(edit.offset(start), edit.offset(end));
        }
        edit.insertions
            .insert((edit.offset(start), true, text.to_owned()));
        Ok(())
    }

    /// Inserts a line above the code at `at`, indented like it; or just before it, if other code precedes it.
    pub fn insert_before(
        &mut self,
        path: &Path,
        at: LineColumn,
        line: &str,
    ) -> Result<(), Failure> {
        let edit = self.file(path)?;
        let (start, offset) = (edit.offset(LineColumn { column: 0, ..at }), edit.offset(at));
        let indent = &edit.original[start..offset];
        let text = if indent.trim().is_empty() {
            format!("{line}\n{indent}")
        } else {
            format!("{line} ")
        };
        edit.insertions.insert((offset, true, text));
        Ok(())
    }

    pub fn insert_after_line(
        &mut self,
        path: &Path,
        line: usize,
        text: &str,
    ) -> Result<(), Failure> {
        let edit = self.file(path)?;
        let offset = edit.offset(LineColumn {
            line: line.saturating_add(1),
            column: 0,
        });
        let ends_line = offset == 0 || edit.original[..offset].ends_with('\n');
        edit.insertions.insert((
            offset,
            false,
            format!("{}{text}\n", if ends_line { "" } else { "\n" }),
        ));
        Ok(())
    }

    fn changed(&self) -> impl Iterator<Item = (&PathBuf, &str, String)> {
        self.0
            .iter()
            .map(|(path, edit)| (path, &*edit.original, edit.result()))
            .filter(|(_, old, new)| old != new)
    }

    pub fn diff(&self, folder: &Path) -> String {
        let diff = |(path, old, new): (&PathBuf, &str, String)| {
            let name = path
                .strip_prefix(folder)
                .unwrap_or(path)
                .display()
                .to_string();
            similar::TextDiff::from_lines(old, &new)
                .unified_diff()
                .header(&name, &name)
                .to_string()
        };
        self.changed().map(diff).collect()
    }

    pub fn write(&self, folder: &Path, output: &mut String) -> Result<(), Failure> {
        for (path, _, new) in self.changed() {
            replace_whole(path, &new).map_err(|error| {
                Failure::invalid(format!("cannot write {}: {error}", path.display()))
            })?;
            *output += &format!(
                "wrote {}\n",
                path.strip_prefix(folder).unwrap_or(path).display()
            );
        }
        Ok(())
    }
}

impl Edit {
    fn mark(&self) -> &str {
        if self.original.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        }
    }

    fn offset(&self, at: LineColumn) -> usize {
        let text = &self.original[self.mark().len()..];
        let start: usize = text
            .split_inclusive('\n')
            .take(at.line - 1)
            .map(str::len)
            .sum();
        self.mark().len()
            + start
            + text[start..]
                .chars()
                .take(at.column)
                .map(char::len_utf8)
                .sum::<usize>()
    }

    fn result(&self) -> String {
        let line_ends = |end| self.original.matches(end).count();
        let line_end = if 2 * line_ends("\r\n") > line_ends("\n") {
            "\r\n"
        } else {
            "\n"
        };
        if let Some(replacement) = &self.replacement {
            // A line that stays keeps the end that it had, which may not be that of the others.
            let old: Vec<&str> = self.original[self.mark().len()..]
                .split_inclusive('\n')
                .collect();
            let plain = old.concat().replace("\r\n", "\n");
            let diff =
                similar::TextDiff::from_lines(&*plain, replacement.trim_start_matches('\u{feff}'));
            let lines = diff
                .iter_all_changes()
                .filter(|line| line.new_index().is_some());
            let line = |line: similar::Change<&str>| {
                line.old_index().map_or_else(
                    || line.value().replace('\n', line_end),
                    |kept| old[kept].to_owned(),
                )
            };
            return self.mark().to_owned() + &lines.map(line).collect::<String>();
        }
        let (mut result, mut copied) = (String::new(), 0);
        for (offset, _, text) in &self.insertions {
            result += self.original.get(copied..*offset).unwrap_or_default();
            result += &text.replace('\n', line_end);
            copied = copied.max(*self.deletions.get(offset).unwrap_or(offset));
        }
        result + &self.original[copied..]
    }
}

/// Through a temporary file, so that a full disk cannot cost the user their source.
fn replace_whole(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let temporary = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let written = fs::write(&temporary, text).and_then(|()| {
        fs::metadata(&path).map_or(Ok(()), |old| {
            fs::set_permissions(&temporary, old.permissions())
        })?;
        fs::rename(&temporary, &path)
    });
    written.inspect_err(|_| drop(fs::remove_file(&temporary)))
}
