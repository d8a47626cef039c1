//! Validation alone. The pass goes on after a fault, and asks the judge about the smallest part that holds it.

use super::key::KeyInto;
use super::members::{Members, Step};
use super::{Mode, Run};
use crate::check::{Checker, Node, Scalar, Types};
use crate::error::{ErrorKind, MAX_VIOLATIONS, Violation};
use crate::input;
use crate::json::Json;
use crate::number::{INEXACT, Number};
use crate::pointer::Path;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// All that the judge would find in `text`. `None` if the judge has to read the whole of it after all.
pub(crate) fn survey(checker: &Checker, text: &str) -> Option<Vec<Violation>> {
    let mut survey = Survey {
        run: Run::new(checker, text, Mode::Validate),
        violations: Vec::new(),
        allowance: text.len(),
        skips_strings: is_worth_skipping_strings(text),
    };
    let mut parser = input::parser(text);
    let root = Place { survey: &mut survey, node: &checker.nodes[checker.root], path: Some(&Path::Root) };
    let is_settled = root.deserialize(&mut parser).ok()?;
    (is_settled && parser.end().is_ok()).then_some(survey.violations)
}

struct Survey<'c> {
    run: Run<'c>,
    violations: Vec<Violation>,
    /// How many more bytes may be read again, so that a fault on every level does not cost a reading for each.
    allowance: usize,
    skips_strings: bool,
}

/// Reads one value, and tells whether it is settled: whether all its violations, if any, are recorded. One that is not
/// is left to the nearest object around it, because only a key tells where in the text we are.
struct Place<'s, 'c> {
    survey: &'s mut Survey<'c>,
    node: &'c Node,
    /// `None` under a bet on one branch of a union, where a fault may be the bet's.
    path: Option<&'s Path<'s>>,
}

impl<'de> DeserializeSeed<'de> for Place<'_, '_> {
    type Value = bool;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        if self.survey.skips_strings && self.node.free.has(Types::STRING) && !self.node.types.has(Types::CONTAINERS) {
            return self.skip_string(<&RawValue>::deserialize(deserializer)?.get()).map_err(de::Error::custom);
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($($name:ident: $type:ty)?) => $scalar:expr,)*) => {$(
        #[inline(always)]
        fn $method<E: de::Error>(self $(, $name: $type)?) -> Result<bool, E> {
            if self.node.is_free($scalar) { Ok(true) } else { self.scalar($scalar) }
        }
    )*};
}

impl<'de> Visitor<'de> for Place<'_, '_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars! {
        visit_unit() => Scalar::Null,
        visit_bool(bool: bool) => Scalar::Bool(bool),
        visit_u64(int: u64) => Scalar::Number(Number::Int(int.into())),
        visit_i64(int: i64) => Scalar::Number(Number::Int(int.into())),
        visit_f64(float: f64) => Scalar::Number(Number::Float(float)),
        visit_str(text: &str) => Scalar::String(text),
    }

    #[inline(never)]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<bool, A::Error> {
        let Place { survey, node, path } = self;
        let inner = path.filter(|_| !node.contested.has(Types::ARRAY));
        let mark = survey.run.descend()?;
        let mut count = 0;
        if let Some(array) = node.streamed_array(survey.run.checker) {
            loop {
                let node = &survey.run.checker.nodes[array.item(count)];
                let path = inner.map(|path| Path::Index(path, count));
                match access.next_element_seed(Place { survey, node, path: path.as_ref() })? {
                    Some(true) => count += 1,
                    Some(false) => break,
                    None => return Ok(survey.run.ascend(mark) && array.count.admits(count)),
                }
            }
        }
        IgnoredAny.visit_seq(access)?;
        survey.run.ascend(mark);
        Ok(false)
    }

    #[inline(never)]
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<bool, A::Error> {
        let Place { survey, node, path } = self;
        let inner = path.filter(|_| !node.contested.has(Types::OBJECT));
        let (mark, recorded) = (survey.run.descend()?, survey.violations.len());
        let mut members = Members::of(node, survey.run.checker);
        let (mut first_key, mut copied) = (None, String::new());
        while let Some(borrowed) = access.next_key_seed(KeyInto(&mut copied))? {
            first_key = first_key.or(borrowed);
            let key = borrowed.unwrap_or(&copied);
            if let Some(Step::Read(node)) = members.as_mut().map(|members| members.enter(key, &mut survey.run)) {
                let path = inner.map(|path| Path::Key(path, key));
                if access.next_value_seed(Place { survey, node, path: path.as_ref() })? {
                    continue;
                }
            } else {
                access.next_value::<IgnoredAny>()?;
            }
            members = None;
        }
        if survey.run.ascend(mark) && members.is_some_and(|members| members.is_complete(survey.run.checker)) {
            return Ok(true);
        }
        survey.violations.truncate(recorded);
        Place { survey, node, path }.object(first_key)
    }
}

impl Place<'_, '_> {
    /// `text` is one value. Unescaping a string that only has to be a string would cost a copy.
    #[inline(never)]
    fn skip_string(self, text: &str) -> serde_json::Result<bool> {
        if text.starts_with('"') { Ok(true) } else { input::parser(text).deserialize_any(self) }
    }

    #[inline(never)]
    fn scalar<E: de::Error>(self, scalar: Scalar) -> Result<bool, E> {
        if self.survey.run.admits(self.node, scalar) {
            return Ok(true);
        }
        match scalar {
            // The message quotes its digits, which we no longer have.
            Scalar::Number(Number::Float(float)) if float.abs() >= INEXACT => Ok(false),
            _ => self.judge(&scalar.into()),
        }
    }

    /// Reads again the object that has just ended.
    #[cold]
    fn object<E: de::Error>(self, first_key: Option<&str>) -> Result<bool, E> {
        let run = &self.survey.run;
        // Whether an item is unique is its array's business.
        let is_alone = matches!(self.path, Some(Path::Key(..) | Path::Index(..))) && !self.node.is_unique_item;
        let Some(rest) = first_key.filter(|_| is_alone).and_then(|key| run.object_from(run.offset(key)?)) else {
            return Ok(false);
        };
        let text = <&RawValue>::deserialize(&mut input::parser(rest)).map_err(E::custom)?.get();
        let json = Json::parse_within(text, input::MAX_DEPTH - run.depth).map_err(E::custom)?;
        self.survey.allowance = self.survey.allowance.checked_sub(text.len()).ok_or_else(give_up)?;
        self.judge(&json)
    }

    #[cold]
    fn judge<E: de::Error>(self, json: &Json) -> Result<bool, E> {
        let Some(path) = self.path else { return Ok(false) };
        let Survey { run, violations, .. } = self.survey;
        let found = run.checker.violations(json, run.checker.id_of(self.node), path);
        // Repeated keys are listed before all else, and the list is cut short.
        let is_repeat = found.first().is_some_and(|first| first.kind() == ErrorKind::DuplicateKey);
        violations.extend(found);
        if is_repeat || violations.len() > MAX_VIOLATIONS { Err(give_up()) } else { Ok(true) }
    }
}

fn give_up<E: de::Error>() -> E {
    E::custom("left to the judge")
}

/// Whether there are escapes, and no surrogate among them: skipping would not notice half a pair.
fn is_worth_skipping_strings(text: &str) -> bool {
    // A fold, unlike a search for one byte, is vectorized.
    text.bytes().fold(false, |found, byte| found | (byte == b'\\')) && !text.contains("\\ud") && !text.contains("\\uD")
}
