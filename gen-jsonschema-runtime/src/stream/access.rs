//! The contents of a guarded array or object, each under its own guard.

use super::Run;
use super::guard::Guard;
use super::key::{Key, KeyInto};
use super::members::{Members, Step};
use crate::check::{Array, Node};
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

pub(super) struct Items<'r, 'c, A> {
    access: A,
    run: &'r mut Run<'c>,
    array: &'c Array,
    count: usize,
    mark: usize,
}

impl<'de, 'r, 'c, A: SeqAccess<'de>> Items<'r, 'c, A> {
    #[inline]
    pub fn open(access: A, run: &'r mut Run<'c>, node: &Node) -> Result<Self, A::Error> {
        let Some(array) = node.streamed_array(run.checker) else {
            return Err(run.refuse());
        };
        Ok(Items {
            access,
            array,
            count: 0,
            mark: run.descend()?,
            run,
        })
    }

    #[inline]
    pub fn close(self) -> Result<(), A::Error> {
        let distinct = self.run.ascend(self.mark);
        self.run
            .require(distinct && self.array.count.admits(self.count))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Items<'_, '_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let node = &self.run.checker.nodes[self.array.item(self.count)];
        let item = self.access.next_element_seed(Guard {
            inner: seed,
            run: self.run,
            node,
        });
        match &item {
            Ok(item) => self.count += usize::from(item.is_some()),
            Err(_) => self.run.failed_at(&self.count),
        }
        item
    }
}

pub(super) struct Entries<'r, 'c, 'de, A> {
    access: A,
    run: &'r mut Run<'c>,
    members: Members<'c>,
    /// The current key, unless it has escapes, and so is in `copied_key`.
    key: Option<&'de str>,
    copied_key: String,
    value: &'c Node,
    mark: usize,
}

impl<'de, 'r, 'c, A: MapAccess<'de>> Entries<'r, 'c, 'de, A> {
    #[inline]
    pub fn open(access: A, run: &'r mut Run<'c>, node: &'c Node) -> Result<Self, A::Error> {
        let Some(members) = Members::of(node, run.checker) else {
            return Err(run.refuse());
        };
        Ok(Entries {
            access,
            members,
            key: None,
            copied_key: String::new(),
            value: node,
            mark: run.descend()?,
            run,
        })
    }

    #[inline]
    pub fn close(&mut self) -> Result<(), A::Error> {
        let distinct = self.run.ascend(self.mark);
        self.run
            .require(distinct && self.members.is_complete(self.run.checker))
    }

    /// Moves to the next member that the reader should see. Not generic over the seed, so it is compiled once.
    #[inline]
    fn advance(&mut self) -> Result<bool, A::Error> {
        while let Some(key) = self.access.next_key_seed(KeyInto(&mut self.copied_key))? {
            match self
                .members
                .enter(key.unwrap_or(&self.copied_key), self.run)
            {
                Step::Read(node) => {
                    (self.key, self.value) = (key, node);
                    return Ok(true);
                }
                Step::SkipNull => self.access.next_value::<()>()?,
                Step::Refuse => return Err(self.run.refuse()),
            }
        }
        Ok(false)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<'_, '_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        if !self.advance().inspect_err(|_| self.run.note_error())? {
            return Ok(None);
        }
        let key = seed.deserialize(Key::new(self.key, &self.copied_key));
        if key.is_err() {
            self.run.failed_at(&self.key.unwrap_or(&self.copied_key));
        }
        key.map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let value = self.access.next_value_seed(Guard {
            inner: seed,
            run: self.run,
            node: self.value,
        });
        if value.is_err() {
            self.run.failed_at(&self.key.unwrap_or(&self.copied_key));
        }
        value
    }
}
