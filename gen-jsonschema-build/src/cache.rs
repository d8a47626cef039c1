//! The last run's inputs and results, kept in `OUT_DIR`. Most edits change no declaration, and then nothing is parsed
//! but the files that were edited.
//!
//! The cache is only ever a shortcut: anything unexpected about it is a miss.

use crate::files::Files;
use crate::source::Lexer;
use crate::store::Folder;
use std::path::{Path, PathBuf};

/// How an input file matters: by not being there, by being there, by its outline, or by every byte.
const ABSENT: &str = "absent";
const PRESENT: &str = "present";
const SOURCE: &str = "source";
const TEXT: &str = "text";

/// What a run gave.
pub struct Results {
    pub rust: String,
    pub folder: Option<Folder>,
}

/// The results of the last run, if `key` is the same and nothing that it read has changed in a way that matters.
///
/// On a hit, `files` has been asked for the inputs again, and so knows what to watch. Hit or miss, `lexer`
/// learns the outline of each file that is unchanged.
pub fn load(path: &Path, key: &str, files: &Files, lexer: &Lexer) -> Option<Results> {
    let bytes = std::fs::read(path).ok()?;
    let (body, sum) = bytes.split_last_chunk()?;
    let mut fields = Reader(
        str::from_utf8(body)
            .ok()
            .filter(|_| checksum(body) == u64::from_le_bytes(*sum))?,
    );
    if fields.next()? != key {
        return None;
    }
    let mut is_hit = true;
    for _ in 0..fields.count()? {
        let (path, role, text, outline) = (
            Path::new(fields.next()?),
            fields.next()?,
            fields.next()?,
            fields.next()?,
        );
        is_hit &= match (role, files.read_source(path)) {
            (ABSENT | PRESENT, _) => files.exists(path) == (role == PRESENT),
            (SOURCE, Ok(file)) if file.text == text => {
                lexer.remember(path, outline);
                true
            }
            (SOURCE, Ok(file)) => lexer.outline(&file).is_some_and(|new| *new == *outline),
            _ => files.read(path).is_ok_and(|file| file.text == text),
        };
    }
    for _ in 0..fields.count()? {
        is_hit &= files.list(Path::new(fields.next()?)).join("/") == fields.next()?;
    }
    if !is_hit {
        return None;
    }
    let rust = fields.next()?.to_owned();
    if fields.0.is_empty() {
        return Some(Results { rust, folder: None });
    }
    let (path, package, is_default) = (
        PathBuf::from(fields.next()?),
        fields.next()?.to_owned(),
        fields.count()? == 1,
    );
    let files = std::iter::from_fn(|| Some((fields.next()?.to_owned(), fields.next()?.to_owned())))
        .collect();
    Some(Results {
        rust,
        folder: Some(Folder {
            path,
            package,
            is_default,
            is_partial: false,
            files,
        }),
    })
}

pub fn save(path: &Path, key: &str, files: &Files, lexer: &Lexer, results: &Results) -> Option<()> {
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
        let (role, text, outline) = match file {
            Some(file) if files.is_read_as_text(path) => (TEXT, &*file.text, None),
            Some(file) if lexer.knows(path) => {
                lexer.outline(file).map_or((TEXT, &*file.text, None), |it| {
                    (SOURCE, &*file.text, Some(it))
                })
            }
            _ => (if files.exists(path) { PRESENT } else { ABSENT }, "", None),
        };
        [
            path.to_str()?,
            role,
            text,
            outline.as_deref().unwrap_or_default(),
        ]
        .into_iter()
        .for_each(&mut push);
    }
    push(&listed.len().to_string());
    for (path, names) in &listed {
        [path.to_str()?, &names.join("/")]
            .into_iter()
            .for_each(&mut push);
    }
    push(&results.rust);
    if let Some(folder) = &results.folder {
        [
            folder.path.to_str()?,
            &folder.package,
            if folder.is_default { "1" } else { "0" },
        ]
        .into_iter()
        .for_each(&mut push);
        folder
            .files
            .iter()
            .flat_map(|(path, text)| [path, text])
            .for_each(|field| push(field));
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
    let mut sum = rest.iter().fold(bytes.len() as u128, |sum, byte| {
        sum.rotate_left(8) ^ u128::from(*byte)
    });
    while let [word, more @ ..] = words {
        sum = (sum ^ u128::from_le_bytes(*word))
            .wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645);
        sum ^= sum >> 64;
        words = more;
    }
    sum as u64
}
