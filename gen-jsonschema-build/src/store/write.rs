//! Changes the folder so that, wherever this is interrupted, each file is whole and the next run recovers.

use super::compare::{Change, Plan, TEMPORARY};
use super::{Folder, Options, Report};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub fn apply(folder: &Folder, plan: &Plan, shown: &str, options: &Options) -> io::Result<Report> {
    if plan.changes.is_empty() && plan.debris.is_empty() {
        return Ok(Report::default());
    }
    for path in &plan.debris {
        let _ = fs::remove_file(folder.path.join(path));
    }
    let (mut staged, mut report) = (Vec::new(), Report::default());
    let outcome = stage(folder, plan, options, &mut staged)
        .and_then(|()| commit(folder, plan, shown, options, &staged, &mut report));
    if outcome.is_err() {
        for (temporary, _) in &staged {
            let _ = fs::remove_file(temporary);
        }
    }
    let dialects = gen_jsonschema_runtime::Dialect::ALL
        .iter()
        .map(|dialect| dialect.name());
    for name in dialects.clone().filter(|name| {
        plan.changes
            .iter()
            .any(|change| change.path.starts_with(&format!("{name}/")))
    }) {
        // This removes the folder only if it is empty.
        let _ = fs::remove_dir(folder.path.join(name));
    }
    if let Some(time) = options.backdate_to {
        for path in dialects
            .map(|name| folder.path.join(name))
            .chain([folder.path.clone()])
        {
            let _ = open_for_times(&path).and_then(|folder| folder.set_modified(time));
        }
    }
    outcome.map(|()| report)
}

/// Writes all new content under temporary names, so that a full disk stops us before anything has changed.
fn stage<'a>(
    folder: &Folder,
    plan: &'a Plan,
    options: &Options,
    staged: &mut Vec<(PathBuf, &'a Change<'a>)>,
) -> io::Result<()> {
    for change in &plan.changes {
        let Some(text) = change.new else { continue };
        let temporary = folder.path.join(&change.path).with_file_name(format!(
            ".{}-{}{TEMPORARY}",
            std::process::id(),
            staged.len()
        ));
        if change.old.is_none() {
            fs::create_dir_all(temporary.with_file_name(""))?;
        }
        let mut file = File::create_new(&temporary)?;
        staged.push((temporary, change));
        file.write_all(text.as_bytes())?;
        if let Some(time) = options.backdate_to {
            let _ = file.set_modified(time);
        }
    }
    Ok(())
}

fn commit(
    folder: &Folder,
    plan: &Plan,
    shown: &str,
    options: &Options,
    staged: &[(PathBuf, &Change)],
    report: &mut Report,
) -> io::Result<()> {
    for change in plan.changes.iter().filter(|change| change.needs_backup) {
        let copy = back_up(
            &folder.path.join(&change.path),
            &options.backups.join(&change.path),
        )?;
        if change.is_hand_edited {
            report.warnings.push(format!(
                "{shown}/{} was edited by hand; your version is now at {}",
                change.path,
                copy.display()
            ));
        }
    }
    // A schema without its sum would pass for the user's own file. So a sum is removed after its schema, and is put in
    // place before it.
    for change in plan.changes.iter().filter(|change| change.new.is_none()) {
        fs::remove_file(folder.path.join(&change.path))?;
        report.removed.push(format!("{shown}/{}", change.path));
    }
    for (temporary, change) in staged.iter().rev() {
        fs::rename(temporary, folder.path.join(&change.path))?;
    }
    report.written.extend(
        staged
            .iter()
            .map(|(_, change)| format!("{shown}/{}", change.path)),
    );
    Ok(())
}

/// Copies a file, beside any earlier copies.
fn back_up(file: &Path, wanted: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(wanted.with_file_name(""))?;
    let numbered = (2..).map(|number| wanted.with_extension(format!("{number}.json")));
    let copy = [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|path| !path.exists())
        .unwrap_or_default();
    fs::copy(file, &copy).map(|_| copy)
}

#[cfg(not(windows))]
fn open_for_times(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

#[cfg(windows)]
fn open_for_times(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    File::options()
        .access_mode(FILE_WRITE_ATTRIBUTES)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(folder)
}
