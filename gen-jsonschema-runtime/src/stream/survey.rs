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
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::value::RawValue;
use std::fmt;

/// All that the judge would find in `text`. `None` if the judge has to read the whole of it after all.
pub(crate) fn survey(checker: &Checker, text: &str) -> Option<Vec<Violation>> {
    let mut survey = Survey {
        run: Run::new(checker, text, Mode::Strict),
        violations: Vec::new(),
        finding: None,
        bets: 0,
        allowance: text.len(),
        skips_strings: is_worth_skipping_strings(text),
    };
    let mut parser = input::parser(text);
    Place {
        survey: &mut survey,
        node: &checker.nodes[checker.root],
    }
    .deserialize(&mut parser)
    .ok()?;
    (survey.finding != Some(Finding::Unclear) && parser.end().is_ok()).then_some(survey.violations)
}

struct Survey<'c> {
    run: Run<'c>,
    /// Their paths grow on the way out, so that valid input pays for none.
    violations: Vec<Violation>,
    /// What is wrong with the value that has just ended. Returning it instead slows valid input by a tenth.
    finding: Option<Finding>,
    /// How many of the open containers are read as one of several branches. Under those, a fault may be the bet's.
    bets: usize,
    /// How many more bytes may be read again, so that a fault on every level does not cost a reading for each.
    allowance: usize,
    skips_strings: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    /// The value has this many violations, and they are the last in the list.
    Recorded(usize),
    /// Left to the nearest object around the value, because only a key tells where in the text we are.
    Unclear,
}

/// Reads one value.
struct Place<'s, 'c> {
    survey: &'s mut Survey<'c>,
    node: &'c Node,
}

impl<'de> DeserializeSeed<'de> for Place<'_, '_> {
    type Value = ();

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.survey.skips_string_at(self.node) {
            return self.skip_string(deserializer);
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($($name:ident: $type:ty)?) => $scalar:expr,)*) => {$(
        #[inline(always)]
        fn $method<E: de::Error>(self $(, $name: $type)?) -> Result<(), E> {
            if self.node.is_free($scalar) { Ok(()) } else { self.scalar($scalar) }
        }
    )*};
}

impl<'de> Visitor<'de> for Place<'_, '_> {
    type Value = ();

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
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Place { survey, node } = self;
        let (checker, mut open) = (
            survey.run.checker,
            survey.open(node.contested.has(Types::ARRAY))?,
        );
        if let Some(array) = node.streamed_array(checker) {
            for index in 0.. {
                if access
                    .next_element_seed(Place {
                        survey,
                        node: &checker.nodes[array.item(index)],
                    })?
                    .is_none()
                {
                    survey.close(open, array.count.admits(index));
                    return Ok(());
                }
                if survey.finding.is_some()
                    && !survey.place(&mut open, Path::Index(&Path::Root, index))
                {
                    break;
                }
            }
        }
        survey.close(open, false);
        IgnoredAny.visit_seq(access).map(drop)
    }

    #[inline(never)]
    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        let Place { survey, node } = self;
        let (checker, mut open) = (
            survey.run.checker,
            survey.open(node.contested.has(Types::OBJECT))?,
        );
        let (mut members, mut first_key, mut copied) =
            (Members::of(node, checker), None, String::new());
        while let Some(key) = access.next_key_seed(KeyInto(&mut copied))? {
            first_key = first_key.or(key);
            let key = key.unwrap_or(&copied);
            let Some(Step::Read(node)) = members
                .as_mut()
                .map(|members| members.enter(key, &mut survey.run))
            else {
                members = access.next_value().map(|IgnoredAny| None)?;
                continue;
            };
            // Here we can see that a string follows, and serde_json would scan a `RawValue` twice.
            if survey.skips_string_at(node)
                && survey
                    .run
                    .after(key)
                    .is_some_and(|value| value.starts_with('"'))
            {
                access.next_value::<IgnoredAny>()?;
                continue;
            }
            access.next_value_seed(Place { survey, node })?;
            if survey.finding.is_some() && !survey.place(&mut open, Path::Key(&Path::Root, key)) {
                members = None;
            }
        }
        let is_sound = matches!(&members, Some(members) if members.is_complete(checker));
        if survey.close(open, is_sound) {
            Ok(())
        } else {
            Place { survey, node }.reread(first_key)
        }
    }
}

/// A container that is being read.
struct Open {
    mark: usize,
    is_bet: bool,
    /// How many violations were recorded within it.
    placed: usize,
}

impl Survey<'_> {
    /// Unescaping a string that only has to be a string would cost a copy.
    #[inline(always)]
    fn skips_string_at(&self, node: &Node) -> bool {
        self.skips_strings && node.free.has(Types::STRING) && !node.types.has(Types::CONTAINERS)
    }

    #[inline]
    fn open<E: de::Error>(&mut self, is_bet: bool) -> Result<Open, E> {
        self.bets += usize::from(is_bet);
        Ok(Open {
            mark: self.run.descend()?,
            is_bet,
            placed: 0,
        })
    }

    /// Tells whether the finding is clear.
    #[inline(always)]
    fn close(&mut self, open: Open, is_sound: bool) -> bool {
        self.bets -= usize::from(open.is_bet);
        let is_clear = self.run.ascend(open.mark) && is_sound;
        if !is_clear {
            self.violations
                .truncate(self.violations.len() - open.placed);
            self.finding = Some(Finding::Unclear);
        } else if open.placed > 0 {
            self.finding = Some(Finding::Recorded(open.placed));
        }
        is_clear
    }

    /// Takes the finding about the value at `step`, and tells whether it was clear.
    #[cold]
    fn place(&mut self, open: &mut Open, step: Path) -> bool {
        let Some(Finding::Recorded(count)) = self.finding.take() else {
            return false;
        };
        let step = step.to_string();
        self.violations
            .iter_mut()
            .rev()
            .take(count)
            .for_each(|violation| violation.path.insert_str(0, &step));
        open.placed += count;
        true
    }
}

impl Place<'_, '_> {
    #[inline(never)]
    fn skip_string<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        if text.starts_with('"') {
            Ok(())
        } else {
            input::parser(text)
                .deserialize_any(self)
                .map_err(de::Error::custom)
        }
    }

    #[inline(never)]
    fn scalar<E: de::Error>(self, scalar: Scalar) -> Result<(), E> {
        if self.survey.run.admits(self.node, scalar) {
            return Ok(());
        }
        self.survey.finding = Some(Finding::Unclear);
        // The message would quote its digits, which we no longer have.
        let is_inexact =
            matches!(scalar, Scalar::Number(Number::Float(float)) if float.abs() >= INEXACT);
        if self.survey.bets > 0 || is_inexact {
            Ok(())
        } else {
            self.judge(&scalar.into())
        }
    }

    /// Reads again the object that has just ended.
    #[cold]
    fn reread<E: de::Error>(self, first_key: Option<&str>) -> Result<(), E> {
        let Survey {
            run,
            bets,
            allowance,
            ..
        } = self.survey;
        // Whether an item is unique is its array's business.
        let stands_alone = run.depth > 0 && *bets == 0 && !self.node.is_unique_item;
        let Some(rest) = first_key
            .filter(|_| stands_alone)
            .and_then(|key| run.object_from(run.offset(key)?))
        else {
            return Ok(());
        };
        let mut values = input::parser(rest).into_iter::<IgnoredAny>();
        values.next().transpose().map_err(E::custom)?;
        let text = &rest[..values.byte_offset()];
        *allowance = allowance.checked_sub(text.len()).ok_or_else(give_up)?;
        let json = Json::parse_within(text, input::MAX_DEPTH - run.depth).map_err(E::custom)?;
        self.judge(&json)
    }

    #[cold]
    fn judge<E: de::Error>(self, json: &Json) -> Result<(), E> {
        let Survey {
            run,
            violations,
            finding,
            ..
        } = self.survey;
        let found = run.checker.violations(json, run.checker.id_of(self.node));
        // Repeated keys are listed before all else, and the list is cut short.
        let has_repeats = found
            .first()
            .is_some_and(|first| first.kind() == ErrorKind::DuplicateKey);
        *finding = (!found.is_empty()).then_some(Finding::Recorded(found.len()));
        violations.extend(found);
        if has_repeats || violations.len() > MAX_VIOLATIONS {
            Err(give_up())
        } else {
            Ok(())
        }
    }
}

fn give_up<E: de::Error>() -> E {
    E::custom("left to the judge")
}

/// Whether there are escapes, and no surrogate among them: skipping would not notice half a pair.
fn is_worth_skipping_strings(text: &str) -> bool {
    // A fold, unlike a search for one byte, is vectorized.
    text.bytes()
        .fold(false, |found, byte| found | (byte == b'\\'))
        && !text.contains("\\ud")
        && !text.contains("\\uD")
}
