//! Buffers that a thread lends to one reading after another, so that ordinary input allocates nothing.

use std::cell::Cell;
use std::thread::LocalKey;

/// A buffer that grew past this many elements is freed instead of kept.
const MAX_KEPT: usize = 1 << 17;

#[inline]
pub(crate) fn take<T: Default>(home: &'static LocalKey<Cell<T>>) -> T {
    home.try_with(Cell::take).unwrap_or_default()
}

/// `buffer` must be empty.
#[inline]
pub(crate) fn give_back<T>(home: &'static LocalKey<Cell<T>>, capacity: usize, buffer: T) {
    if (1..=MAX_KEPT).contains(&capacity) {
        // A thread that is ending has no use for the buffer.
        let _ = home.try_with(|home| home.set(buffer));
    }
}
