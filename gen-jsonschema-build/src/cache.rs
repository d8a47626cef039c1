//! The last run's inputs and results, kept in `OUT_DIR`. Most edits change no declaration, and then nothing is parsed
//! but the files that were edited.
//!
//! The cache is only ever a shortcut: anything unexpected about it is a miss.

use crate::files::{File, Files};
use crate::source::declarations;
use crate::store::Folder;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How an input file matters: by not being there, by its declarations, or by every byte.
const ABSENT: &str = "absent";
const SOURCE: &str = "source";
const TEXT: &str = "text";

/// What a run gave.
pub struct Results {
    pub rust: String,
    pub folder: Option<Folder>,
}

/// The results of the last run, if `key` is the same and nothing that it read has changed in a way that matters.
///
/// On a hit, `files` has been asked for the inputs again, and so knows what to watch.
pub fn load(path: &Path, key: &str, files: &Files) -> Option<Results> {
    let bytes = std::fs::read(path).ok()?;
    let (body, sum) = bytes.split_last_chunk()?;
    let mut fields = Reader(str::from_utf8(body).ok().filter(|_| checksum(body) == u64::from_le_bytes(*sum))?);
    if fields.next()? != key {
        return None;
    }
    for _ in 0..fields.count()? {
        let (path, role, old) = (Path::new(fields.next()?), fields.next()?, fields.next()?);
        let is_same = match role {
            ABSENT => !files.exists(path),
            SOURCE => files.read_source(path).is_ok_and(|file| file.text == old || declares_the_same(&file, old)),
            _ => files.read(path).is_ok_and(|file| file.text == old),
        };
        if !is_same {
            return None;
        }
    }
    for _ in 0..fields.count()? {
        if files.list(Path::new(fields.next()?)).join("/") != fields.next()? {
            return None;
        }
    }
    let rust = fields.next()?.to_owned();
    if fields.0.is_empty() {
        return Some(Results { rust, folder: None });
    }
    let (path, package, is_default) = (PathBuf::from(fields.next()?), fields.next()?.to_owned(), fields.count()? == 1);
    let files = std::iter::from_fn(|| Some((fields.next()?.to_owned(), fields.next()?.to_owned()))).collect();
    Some(Results { rust, folder: Some(Folder { path, package, is_default, files }) })
}

fn declares_the_same(file: &Rc<File>, old: &str) -> bool {
    let old = Rc::new(File { path: file.path.clone(), shown: String::new(), text: old.to_owned() });
    declarations(file).is_some_and(|new| Some(new) == declarations(&old))
}

pub fn save(path: &Path, key: &str, files: &Files, results: &Results) -> Option<()> {
    let mut body = String::new();
    let mut push = |field: &str| {
        body += &field.len().to_string();
        body.push(':');
        body += field;
    };
    push(key);
    let (read, listed) = (files.files_read(), files.folders_listed());
    push(&read.len().to_string());
    for (path, file) in &read {
        let role = if file.is_none() {
            ABSENT
        } else if files.is_read_as_text(path) {
            TEXT
        } else {
            SOURCE
        };
        [path.to_str()?, role, file.as_ref().map_or("", |file| &file.text)].into_iter().for_each(&mut push);
    }
    push(&listed.len().to_string());
    for (path, names) in &listed {
        [path.to_str()?, &names.join("/")].into_iter().for_each(&mut push);
    }
    push(&results.rust);
    if let Some(folder) = &results.folder {
        [folder.path.to_str()?, &folder.package, if folder.is_default { "1" } else { "0" }]
            .into_iter()
            .for_each(&mut push);
        folder.files.iter().flat_map(|(path, text)| [path, text]).for_each(|field| push(field));
    }
    let mut bytes = body.into_bytes();
    bytes.extend(checksum(&bytes).to_le_bytes());
    std::fs::write(path, bytes).ok()
}

/// Fields as `length:text`.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<&'a str> {
        let (length, rest) = self.0.split_once(':')?;
        let (field, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.0 = rest;
        Some(field)
    }

    fn count(&mut self) -> Option<usize> {
        self.next()?.parse().ok()
    }
}

/// Notices damage. Build scripts run unoptimised, where a library's hash would cost more than the cache saves.
fn checksum(bytes: &[u8]) -> u64 {
    let (mut words, rest) = bytes.as_chunks::<16>();
    let mut sum = rest.iter().fold(bytes.len() as u128, |sum, byte| sum.rotate_left(8) ^ u128::from(*byte));
    while let [word, more @ ..] = words {
        sum = (sum ^ u128::from_le_bytes(*word)).wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645);
        sum ^= sum >> 64;
        words = more;
    }
    sum as u64
}
