//! What the schemas say about a part of a reply, before the rest has arrived.
//!
//! Inside a union, several rules of the original schema may still be possible. A part is refused only if all refuse it.

use crate::error::{Violation, wording};
use crate::json::{self, Cursor, Head, Kind, MAX_DEPTH, Types};
use crate::reply::Reader;
use crate::validate::{Id, Judge, Rule, Tables};
use serde_json::{Map, Value};

/// Why following has come to a halt.
pub(super) enum Halt {
    /// More text is needed.
    Waiting,
    /// Only the whole reply can make sense of this.
    Lost,
    Violated(Vec<Violation>),
}

/// The branches of `rules` that take a container of this kind. There are none if it must be seen whole.
pub(super) fn branches(tables: &Tables, rules: &[Id], kind: Kind) -> Vec<Id> {
    let is_array = kind == Kind::Array;
    let wanted = if is_array {
        Types::ARRAY
    } else {
        Types::OBJECT
    };
    let mut branches = Vec::new();
    for &id in rules {
        match &tables[id].union {
            Some(union) if is_array => branches.extend(&union.arrays),
            Some(union) => branches.extend(&union.objects),
            None if tables[id].types.has(wanted) => branches.push(id),
            None => {}
        }
    }
    // What only the engine can judge must be seen whole.
    if branches.iter().any(|id| tables[*id].foreign.is_some()) {
        return Vec::new();
    }
    branches.sort_unstable();
    branches.dedup();
    branches
}

/// The next value of `cursor`, unless there are `rules` and each refuses it.
pub(super) fn judged(tables: &Tables, rules: &[Id], cursor: &mut Cursor) -> Result<Value, Halt> {
    let start = cursor.mark();
    let head = cursor.head().map_err(|_| Halt::Lost)?;
    let accepts = |rule: &&Rule| rule.foreign.is_none() && tables.accepts_scalar(rule, &head);
    if head.is_scalar()
        && let Some(rule) = rules.iter().map(|id| &tables[*id]).find(accepts)
    {
        let whole = match head {
            Head::Number(number) if tables.wants_integer(rule, &head) => {
                number.whole_digits().and_then(|digits| digits.parse().ok())
            }
            _ => None,
        };
        return Ok(whole.unwrap_or_else(|| head.to_value()));
    }
    cursor.seek(start);
    let source = cursor.source().map_err(|_| Halt::Lost)?;
    let mut violations = Vec::new();
    for id in rules {
        let findings = Judge::new(tables, Cursor::new(&source))
            .findings(&tables[*id])
            .map_err(|_| Halt::Lost)?;
        let mut again = Cursor::new(&source);
        let start = again.mark();
        let Err(error) = findings.into_result(&mut again, start) else {
            violations.clear();
            break;
        };
        violations = error.violations().to_vec();
    }
    if violations.is_empty() {
        json::parse(&source, MAX_DEPTH).map_err(|_| Halt::Lost)
    } else {
        Err(Halt::Violated(violations))
    }
}

/// Fails if each of `rules` requires a property that the object lacks.
pub(super) fn check_required<'t>(
    rules: impl Iterator<Item = &'t Rule>,
    members: &Map<String, Value>,
) -> Result<(), Halt> {
    let mut violations = Vec::new();
    for rule in rules {
        let mut properties = rule.object.properties.iter();
        match properties
            .find(|property| property.is_required && !members.contains_key(&*property.name))
        {
            Some(missing) => violations.push(wording::missing_property(&missing.name, None)),
            None => return Ok(()),
        }
    }
    violations.truncate(1);
    Err(Halt::Violated(violations))
}

pub(super) fn is_plain(rule: &Rule) -> bool {
    rule.hints().encoding.is_none()
}

/// The one branch of a union that an object which starts with `members` can be.
pub(super) fn certain_branch(reader: &Reader, rule: Id, members: &[u8]) -> Option<Id> {
    let union = reader.wire[rule]
        .union
        .as_ref()
        .filter(|union| union.objects.len() > 1 && members.starts_with(b"{"))?;
    let object = format!("{}}}", utf8(members).ok()?);
    let mut cursor = Cursor::new(&object);
    cursor.peek().ok()?;
    match *union.candidates(&mut cursor, Kind::Object).ok()? {
        [only] if is_plain(&reader.wire[only]) => Some(only),
        _ => None,
    }
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str, Halt> {
    str::from_utf8(bytes).map_err(|_| Halt::Lost)
}
