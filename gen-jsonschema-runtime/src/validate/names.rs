//! Looking up keys and enum values, which are mostly few and short.

use crate::json::same_text;

/// Up to this many names, a scan beats a search.
pub(crate) const SCANNED: usize = 12;

/// A map from strings that is built once and read often.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Names<T>(Vec<(Box<str>, T)>);

impl<T> Default for Names<T> {
    fn default() -> Self {
        Names(Vec::new())
    }
}

impl<T> Names<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first of several entries with one name wins.
    pub fn new(entries: impl IntoIterator<Item = (impl Into<Box<str>>, T)>) -> Self {
        let entries = entries
            .into_iter()
            .map(|(name, value)| (name.into(), value));
        let entries: Vec<(Box<str>, T)> = entries.collect();
        if entries.len() <= SCANNED {
            return Names(entries);
        }
        let order = order_of(&entries.iter().map(|(name, _)| &**name).collect::<Vec<_>>());
        let mut entries: Vec<_> = entries.into_iter().map(Some).collect();
        Names(
            order
                .into_iter()
                .filter_map(|at| entries[at].take())
                .collect(),
        )
    }

    #[inline]
    pub fn get(&self, wanted: &str) -> Option<&T> {
        if self.0.len() <= SCANNED {
            return self
                .0
                .iter()
                .find(|(name, _)| same_text(name, wanted))
                .map(|(_, value)| value);
        }
        let index = self
            .0
            .binary_search_by(|(name, _)| (name.len(), &**name).cmp(&(wanted.len(), wanted)))
            .ok()?;
        Some(&self.0[index].1)
    }
}

/// The position of the first of each name, shortest names first. A sort is much code, so all tables share this one.
fn order_of(names: &[&str]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_unstable_by_key(|at| (names[*at].len(), names[*at], *at));
    order.dedup_by_key(|at| names[*at]);
    order
}

/// A spelling that an enum value shares with the ways in which a model may miswrite it.
pub(crate) fn folded(text: &str) -> Option<String> {
    // No enum value is this long, and a union asks once for each of its branches.
    if text.len() > 512 {
        return None;
    }
    // A separator counts unless it stands between letters, so that `1-2` is never `12`.
    let chars: Vec<char> = text.trim().to_lowercase().chars().collect();
    let is_letter = |at: usize| chars.get(at).is_some_and(|char| char.is_alphabetic());
    let counts = |at: &usize| {
        !(matches!(chars[*at], ' ' | '_' | '-')
            && is_letter(at.wrapping_sub(1))
            && is_letter(at + 1))
    };
    Some(
        (0..chars.len())
            .filter(counts)
            .map(|at| chars[at])
            .collect(),
    )
}

/// Whether JSON writes `name` as it is, with no escapes.
pub(crate) fn is_plain(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\')
}
