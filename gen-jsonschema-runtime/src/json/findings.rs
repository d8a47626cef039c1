//! Violations with positions. Paths are worked out afterwards, so that valid JSON pays for none.

use super::pointer::Path;
use super::{Cursor, Kind, Mark, Read};
use crate::error::{Error, MAX_PATH_BYTES, MAX_VIOLATIONS, Violation};
use std::collections::BTreeMap;

/// Each violation's own path, mostly empty, goes on from the value at its position.
#[derive(Default)]
pub(crate) struct Findings(Vec<(usize, Violation)>);

impl Findings {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For a value that has no parts, and so needs no paths.
    pub fn into_violations(self) -> Vec<Violation> {
        self.0.into_iter().map(|(_, violation)| violation).collect()
    }

    /// One more than an error lists is kept, to show that there are more.
    pub fn is_full(&self) -> bool {
        self.0.len() > MAX_VIOLATIONS
    }

    pub fn add(&mut self, position: usize, violation: impl FnOnce() -> Violation) {
        if !self.is_full() {
            self.0.push((position, violation()));
        }
    }

    /// The positions whose paths are needed.
    pub fn places(&self) -> Places {
        let paths = self
            .0
            .iter()
            .map(|(position, _)| (*position, None))
            .collect();
        Places { paths, bytes: 0 }
    }

    /// The error, with the paths that these positions have in the value at `start`.
    #[inline]
    pub fn into_result(self, cursor: &mut Cursor, start: Mark) -> Result<(), Error> {
        if self.is_empty() {
            Ok(())
        } else {
            Err(self.locate(cursor, start))
        }
    }

    #[cold]
    pub fn locate(self, cursor: &mut Cursor, start: Mark) -> Error {
        let mut places = self.places();
        cursor.seek(start);
        match places.search(cursor, &Path::Root) {
            Ok(_) => self.into_error(places),
            Err(fault) => cursor.error(*fault),
        }
    }

    pub fn into_error(self, places: Places) -> Error {
        let (count, mut bytes, mut violations) = (self.0.len(), 0, Vec::new());
        for (position, mut violation) in self.0 {
            match &places.paths[&position] {
                _ if bytes > MAX_PATH_BYTES => break,
                Some(path) => violation.path.insert_str(0, path),
                None if places.bytes > MAX_PATH_BYTES => continue,
                None => {}
            }
            bytes += violation.path.len();
            violations.push(violation);
        }
        if violations.len() < count {
            Error::new(violations).with_more()
        } else {
            Error::new(violations)
        }
    }
}

/// Positions, and the paths that have been found for them.
#[derive(Default)]
pub(crate) struct Places {
    paths: BTreeMap<usize, Option<String>>,
    bytes: usize,
}

impl Places {
    /// Tells the path of whatever is at `position`. Of several, the last stands.
    #[inline]
    pub fn offer(&mut self, position: usize, path: &Path) {
        if !self.paths.is_empty()
            && self.bytes <= MAX_PATH_BYTES
            && let Some(known) = self.paths.get_mut(&position)
        {
            self.bytes += known.insert(path.to_string()).len();
        }
    }

    /// Offers the path of each value and key, and tells whether the last position has been reached.
    fn search(&mut self, cursor: &mut Cursor, path: &Path) -> Read<bool> {
        let kind = cursor.peek()?;
        let position = cursor.position();
        if let Path::Key(..) = path {
            self.offer(position - 1, path);
        }
        self.offer(position, path);
        if self
            .paths
            .last_key_value()
            .is_none_or(|(last, _)| *last <= position)
        {
            return Ok(true);
        }
        let mut index = 0;
        match kind {
            Kind::Array => {
                while cursor.item(index == 0)? {
                    if self.search(cursor, &Path::Index(path, index))? {
                        return Ok(true);
                    }
                    index += 1;
                }
            }
            Kind::Object => {
                while let Some(key) = cursor.key(index == 0)? {
                    if self.search(cursor, &Path::Key(path, &key))? {
                        return Ok(true);
                    }
                    index += 1;
                }
            }
            _ => cursor.skip()?,
        }
        Ok(false)
    }
}
