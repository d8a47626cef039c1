//! The last run's inputs and results, kept in `OUT_DIR`. Most edits change no declaration, and then nothing is parsed
//! but the files that were edited.
//!
//! The cache is only ever a shortcut: anything unexpected about it is a miss.

use crate::codegen::{Code, Printed};
use crate::files::Files;
use crate::inputs::Inputs;
use crate::results::Results;
use crate::source::Lexer;
use crate::store::Folder;
use std::collections::BTreeMap;
use std::path::Path;

/// How an input file matters: by not being there, by being there, by its outline, or by every byte.
const ABSENT: &str = "absent";
const PRESENT: &str = "present";
const SOURCE: &str = "source";
const TEXT: &str = "text";

/// The results of the last run, and the names of the types whose members have been edited since. `None` if `key` is
/// another, or if anything else that the run read has changed in a way that matters.
///
/// On a hit, `files` has been asked for the inputs again, and so knows what to watch. Hit or miss, `lexer`
/// learns the outline of each file that is unchanged.
pub fn load(
    path: &Path,
    key: &str,
    files: &Files,
    lexer: &Lexer,
) -> Option<(Results, Vec<String>)> {
    let bytes = std::fs::read(path).ok()?;
    let (body, sum) = bytes.split_last_chunk()?;
    if checksum(body) != u64::from_le_bytes(*sum) {
        return None;
    }
    let mut fields = Reader(str::from_utf8(body).ok()?);
    if fields.next()? != key {
        return None;
    }
    let (mut is_hit, mut edited) = (true, Vec::new());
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
            (SOURCE, Ok(file)) => lexer
                .edited_types(&file, outline)
                .map(|names| edited.extend(names))
                .is_some(),
            _ => files.read(path).is_ok_and(|file| file.text == text),
        };
    }
    for _ in 0..fields.count()? {
        is_hit &= files.list(Path::new(fields.next()?)).join("/") == fields.next()?;
    }
    if !is_hit {
        return None;
    }
    Some((fields.results()?, edited))
}

pub fn save(path: &Path, key: &str, files: &Files, lexer: &Lexer, results: &Results) -> Option<()> {
    let mut fields = Writer::default();
    fields.push(key);
    let (read, listed) = (files.files_read(), files.folders_listed());
    fields.count(read.len());
    for (path, file) in &read {
        let (role, text, outline) = match file {
            Some(file) if files.is_read_as_text(path) => (TEXT, &*file.text, None),
            Some(file) if lexer.knows(path) => match lexer.outline(file) {
                Some(outline) => (SOURCE, &*file.text, Some(outline)),
                None => (TEXT, &*file.text, None),
            },
            _ => (if files.exists(path) { PRESENT } else { ABSENT }, "", None),
        };
        for field in [
            path.to_str()?,
            role,
            text,
            outline.as_deref().unwrap_or_default(),
        ] {
            fields.push(field);
        }
    }
    fields.count(listed.len());
    for (path, names) in &listed {
        fields.push(path.to_str()?);
        fields.push(&names.join("/"));
    }
    fields.results(results)?;
    let mut bytes = fields.0.into_bytes();
    bytes.extend(checksum(&bytes).to_le_bytes());
    std::fs::write(path, bytes).ok()
}

#[derive(Default)]
struct Writer(String);

impl Writer {
    fn push(&mut self, field: &str) {
        self.0 += &field.len().to_string();
        self.0.push(':');
        self.0 += field;
    }

    fn count(&mut self, count: usize) {
        self.push(&count.to_string());
    }

    fn map(&mut self, map: &BTreeMap<String, String>) {
        self.count(map.len());
        for (key, value) in map {
            self.push(key);
            self.push(value);
        }
    }

    fn results(&mut self, results: &Results) -> Option<()> {
        self.push(&results.code.runtime);
        self.push(&results.code.functions);
        self.count(results.code.arms.len());
        for (ident, printed) in &results.code.arms {
            self.push(ident);
            self.push(&printed.arms);
            self.push(&printed.signatures);
        }
        self.count(results.warnings.len());
        results
            .warnings
            .iter()
            .for_each(|warning| self.push(warning));
        self.count(results.inputs.is_some().into());
        if let Some(inputs) = &results.inputs {
            self.map(&inputs.0);
        }
        self.count(results.folder.is_some().into());
        if let Some(folder) = &results.folder {
            self.push(folder.path.to_str()?);
            self.push(&folder.package);
            self.count(folder.is_default.into());
            self.map(&folder.files);
        }
        Some(())
    }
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

    fn string(&mut self) -> Option<String> {
        Some(self.next()?.to_owned())
    }

    fn map(&mut self) -> Option<BTreeMap<String, String>> {
        (0..self.count()?)
            .map(|_| Some((self.string()?, self.string()?)))
            .collect()
    }

    fn results(&mut self) -> Option<Results> {
        let mut code = Code {
            runtime: self.string()?,
            functions: self.string()?,
            arms: BTreeMap::new(),
        };
        for _ in 0..self.count()? {
            let (ident, arms, signatures) = (self.string()?, self.string()?, self.string()?);
            code.arms.insert(ident, Printed { arms, signatures });
        }
        let warnings = (0..self.count()?)
            .map(|_| self.string())
            .collect::<Option<_>>()?;
        let inputs = match self.count()? {
            0 => None,
            _ => Some(Inputs(self.map()?)),
        };
        let folder = match self.count()? {
            0 => None,
            _ => Some(Folder {
                path: self.next()?.into(),
                package: self.string()?,
                is_default: self.count()? == 1,
                is_partial: false,
                files: self.map()?,
            }),
        };
        Some(Results {
            code,
            folder,
            warnings,
            inputs,
            can_be_cached: true,
        })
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
