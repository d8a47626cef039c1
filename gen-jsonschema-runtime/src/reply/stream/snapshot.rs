//! A JSON value that grows at its end.

use serde_json::Value;

#[derive(Default)]
pub(super) struct Snapshot {
    root: Value,
    /// How many values are still growing. Each is the last child of the one before.
    open: usize,
    has_begun: bool,
}

impl Snapshot {
    pub fn value(&self) -> &Value {
        &self.root
    }

    /// `value` is a part of this snapshot.
    pub fn is_complete(&self, value: &Value) -> bool {
        let last_children = std::iter::successors(Some(&self.root), |&parent| match parent {
            Value::Array(items) => items.last(),
            Value::Object(members) => members.values().next_back(),
            _ => None,
        });
        let mut growing = last_children.take(self.open);
        self.has_begun && !growing.any(|open| std::ptr::eq(open, value))
    }

    /// The innermost value that is still growing.
    #[inline]
    pub fn innermost(&mut self) -> &mut Value {
        (1..self.open).fold(&mut self.root, |parent, _| match parent {
            Value::Array(items) => items.last_mut().expect("an open item"),
            Value::Object(members) => members.values_mut().next_back().expect("an open member"),
            _ => unreachable!("only a container has an open child"),
        })
    }

    /// Adds a complete value. `key` matters only inside an object, which must not have it yet.
    pub fn add(&mut self, key: &str, value: Value) {
        self.has_begun = true;
        match (self.open, self.innermost()) {
            (1.., Value::Array(items)) => items.push(value),
            (1.., Value::Object(members)) => drop(members.insert(key.to_owned(), value)),
            (_, root) => *root = value,
        }
    }

    pub fn open(&mut self, key: &str, empty: Value) {
        self.add(key, empty);
        self.open += 1;
    }

    pub fn close(&mut self) {
        self.open -= 1;
    }
}
