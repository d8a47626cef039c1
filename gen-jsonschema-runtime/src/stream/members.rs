//! Follows the keys of one object, and in a union picks the branch as soon as they tell.

use super::key::KeyInto;
use super::{Mode, Run};
use crate::check::{Checker, Clue, Id, Node, Object, Scalar, Selector, Types, same_text};
use crate::input;
use crate::json::NUMBER_AS_MAP;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use std::fmt;

pub(super) enum Step<'c> {
    Read(&'c Node),
    /// The value is a null that stands for absence.
    SkipNull,
    Refuse,
}

pub(super) enum Members<'c> {
    Known(Progress<'c>),
    /// Every key so far is one of the selector's common keys, with its bit set in `seen`.
    Undecided {
        selector: &'c Selector,
        seen: u64,
        first_key: Option<usize>,
    },
}

pub(super) struct Progress<'c> {
    object: &'c Object,
    /// A bit for each of the first 64 properties. Later ones are remembered like the keys of a map.
    seen: u64,
    missing: usize,
    /// Keys mostly come in the schema's order.
    next: usize,
}

impl<'c> Members<'c> {
    #[inline]
    pub fn of(node: &'c Node, checker: &'c Checker) -> Option<Self> {
        match node.object {
            _ if !node.is_streamed() => None,
            Some(object) => Some(Members::Known(Progress::new(&checker.objects[object]))),
            None => node.selector.as_ref().map(|selector| Members::Undecided {
                selector,
                seen: 0,
                first_key: None,
            }),
        }
    }

    #[inline(always)]
    pub fn enter(&mut self, key: &str, run: &mut Run<'c>) -> Step<'c> {
        match self {
            Members::Known(progress) => progress.enter(key, run),
            Members::Undecided { .. } => self.enter_undecided(key, run).unwrap_or(Step::Refuse),
        }
    }

    fn enter_undecided(&mut self, key: &str, run: &mut Run<'c>) -> Option<Step<'c>> {
        let Members::Undecided {
            selector,
            seen,
            first_key,
        } = self
        else {
            return None;
        };
        let (checker, selector) = (run.checker, *selector);
        *first_key = first_key.or(run.offset(key));
        let object = match selector.clues.get(key) {
            Some(Clue::Only(object)) => *object,
            // A bet that the tag has no escapes. The chosen branch checks the tag in any case.
            Some(Clue::Tag(objects)) => {
                let rest = run.after(key)?.get(1..)?;
                *objects.get(&rest[..rest.bytes().position(|byte| byte == b'"')?])?
            }
            Some(&Clue::Common { node, bit })
                if !run.is_stand_in_null(key, &checker.nodes[node]) =>
            {
                let is_new = *seen & 1 << bit == 0;
                *seen |= 1 << bit;
                return is_new.then_some(Step::Read(&checker.nodes[node]));
            }
            Some(_) => look_ahead(selector, run, *first_key)
                .or_else(|| first_fitting(selector, *seen, key, run))?,
            None => *selector
                .objects
                .iter()
                .find(|object| checker.objects[**object].rest.is_some())?,
        };
        let mut progress = Progress::replay(&checker.objects[object], selector, *seen)?;
        let step = progress.enter(key, run);
        *self = Members::Known(progress);
        Some(step)
    }

    #[inline]
    pub fn is_complete(&self, checker: &Checker) -> bool {
        match self {
            Members::Known(progress) => progress.missing == 0,
            Members::Undecided { selector, seen, .. } => selector.objects.iter().any(|object| {
                Progress::replay(&checker.objects[*object], selector, *seen)
                    .is_some_and(|progress| progress.missing == 0)
            }),
        }
    }
}

impl<'c> Progress<'c> {
    #[inline]
    fn new(object: &'c Object) -> Self {
        Progress {
            object,
            seen: 0,
            missing: object.required,
            next: 0,
        }
    }

    /// The progress through `object` after the common keys in `seen`, if it has them all.
    #[inline]
    fn replay(object: &'c Object, selector: &Selector, mut seen: u64) -> Option<Self> {
        let mut progress = Progress::new(object);
        while seen != 0 {
            let position = object.position(&selector.common[seen.trailing_zeros() as usize])?;
            progress.seen |= 1u64.checked_shl(position as u32)?;
            progress.missing -= usize::from(object.properties[position].required);
            seen &= seen - 1;
        }
        Some(progress)
    }

    #[inline(always)]
    fn enter(&mut self, key: &str, run: &mut Run<'c>) -> Step<'c> {
        let properties = &self.object.properties;
        let position = match properties.get(self.next) {
            Some(expected) if same_text(&expected.name, key) => self.next,
            _ => match self.object.position(key) {
                Some(position) => position,
                None => return self.enter_other(key, run),
            },
        };
        match 1u64.checked_shl(position as u32) {
            Some(bit) if self.seen & bit != 0 => return Step::Refuse,
            Some(bit) => self.seen |= bit,
            None => run.remember(Scalar::String(key)),
        }
        let property = &properties[position];
        let node = &run.checker.nodes[property.node];
        self.next = position + 1;
        self.missing = self.missing.wrapping_sub(property.required.into());
        if !property.required && run.is_stand_in_null(key, node) {
            Step::SkipNull
        } else {
            Step::Read(node)
        }
    }

    #[inline]
    fn enter_other(&self, key: &str, run: &mut Run<'c>) -> Step<'c> {
        let Some(rest) = self.object.rest else {
            return Step::Refuse;
        };
        if run.mode != Mode::Trust {
            let keys = &run.checker.nodes[self.object.keys];
            if same_text(key, NUMBER_AS_MAP)
                || !(keys.free.has(Types::STRING) || run.admits(keys, Scalar::String(key)))
            {
                return Step::Refuse;
            }
            run.remember(Scalar::String(key));
        }
        Step::Read(&run.checker.nodes[rest])
    }
}

impl Run<'_> {
    #[inline]
    fn is_stand_in_null(&self, key: &str, node: &Node) -> bool {
        matches!(self.mode, Mode::Reply { .. })
            && !node.types.has(Types::NULL)
            && self.after(key).is_some_and(|value| value.starts_with('n'))
    }
}

/// The first object that has the keys so far, and for `key` a value of the type that follows.
fn first_fitting(selector: &Selector, seen: u64, key: &str, run: &Run) -> Option<Id> {
    let types = match run.after(key)?.as_bytes().first()? {
        b'"' => Types::STRING,
        b'{' | b'[' if run.is_encoded() => Types::CONTAINERS,
        b'{' => Types::OBJECT,
        b'[' => Types::ARRAY,
        b't' | b'f' => Types::BOOLEAN,
        b'n' => Types::NULL,
        _ => Types::NUMBER,
    };
    selector.objects.iter().copied().find(|object| {
        let object = &run.checker.objects[*object];
        object
            .property(key)
            .is_some_and(|property| run.checker.nodes[property.node].types.has(types))
            && Progress::replay(object, selector, seen).is_some()
    })
}

/// Finds the tag with a second parser, which starts at the brace before the object's first key.
fn look_ahead(selector: &Selector, run: &Run, first_key: Option<usize>) -> Option<Id> {
    struct FindTag<'a>(&'a str);

    impl<'de> Visitor<'de> for FindTag<'_> {
        type Value = Option<&'de str>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
            let mut tag = None;
            while let Some(key) = access.next_key_seed(KeyInto(&mut String::new()))? {
                if key == Some(self.0) {
                    tag = Some(access.next_value()?);
                } else {
                    access.next_value::<IgnoredAny>()?;
                }
            }
            Ok(tag)
        }
    }

    let tag = selector.tag.as_deref()?;
    let Clue::Tag(objects) = selector.clues.get(tag)? else {
        return None;
    };
    objects
        .get(
            input::parser(run.object_from(first_key?)?)
                .deserialize_map(FindTag(tag))
                .ok()??,
        )
        .copied()
}
