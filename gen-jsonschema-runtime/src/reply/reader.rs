//! Decodes one JSON value that a model wrote: directly if nothing in it needs restoring, and else by way of a tape.

use crate::dialect::Restorer;
use crate::dialect::encoding::boxed;
use crate::error::{Error, ErrorKind};
use crate::json::pointer::Path;
use crate::json::{self, Cursor, Findings, Head, Places, Tape, TapeLength};
use crate::schema::{Encoding, Node};
use crate::validate::{Compiled, Failure, Nulls, Purpose, Slot, Tables};
use serde_json::Value;
use std::sync::Arc;

pub(crate) struct Reader {
    pub original: Arc<Tables>,
    /// What the provider is asked for, with the hints on how to undo it.
    pub wire: Tables,
    /// Set if a clean reply is in the original's terms, but for the root's box and for nulls that mean absence.
    direct: Option<Nulls>,
    pub(super) is_boxed: bool,
}

/// What a tool set's enum has around the arguments of one of its tools.
#[derive(Clone, Copy)]
pub(crate) struct Wrapping<'a> {
    /// The tag's key and value.
    pub tag: Option<(&'a str, &'a str)>,
    /// The key of the arguments. Without one, they stand beside the tag.
    pub key: Option<&'a str>,
    /// The arguments are checked, but are not handed on.
    pub is_unit: bool,
    /// The tables for the whole.
    pub tables: Option<&'a Tables>,
}

impl Wrapping<'_> {
    pub const NONE: Wrapping<'static> = Wrapping {
        tag: None,
        key: None,
        is_unit: false,
        tables: None,
    };

    fn open(&self, tape: &mut Tape) {
        if let Some(key) = self.key {
            tape.push(&Head::Object);
            self.write_tag(tape);
            tape.string(key);
        }
    }

    fn close(&self, tape: &mut Tape, arguments: TapeLength) {
        if self.is_unit {
            tape.truncate(arguments);
            tape.push(if self.key.is_some() {
                &Head::Null
            } else {
                &Head::Object
            });
        }
        if self.key.is_some() {
            tape.end();
        } else if self.tag.is_some() && (self.is_unit || tape.reopen_object(arguments)) {
            self.write_tag(tape);
            tape.end();
        }
    }

    fn write_tag(&self, tape: &mut Tape) {
        if let Some((key, value)) = self.tag {
            tape.string(key);
            tape.string(value);
        }
    }
}

impl Reader {
    pub fn new(wire: &Node, original: Arc<Tables>) -> Result<Self, Error> {
        let is_boxed = wire.hints().encoding == Some(Encoding::Boxed);
        let members = || {
            wire.descendants()
                .flat_map(|node| node.hints().members.values())
        };
        let is_encoded = wire
            .descendants()
            .skip(usize::from(is_boxed))
            .any(|node| node.hints().encoding.is_some())
            || members().any(|member| {
                member.meant.is_some()
                    || member.absent_is_null
                    || member.is_added
                    || member.is_spread
            });
        let nulls = if members().any(|member| member.null_is_absent) {
            Nulls::AreAbsence
        } else {
            Nulls::AreRefused
        };
        let wire = Compiled::new(wire, Purpose::Sketch)?.without_engines();
        Ok(Reader {
            original,
            wire,
            direct: (!is_encoded).then_some(nulls),
            is_boxed,
        })
    }

    pub fn decode_text(
        &self,
        reply: &[u8],
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        let text = json::text(reply)?;
        let text = match text.trim_ascii() {
            // Providers send these for a call with no arguments.
            "" | "null" if wrapping.tables.is_some() => "{}",
            _ => text,
        };
        if let Some(json) = only_fence(text)
            && self.decode_json(json, wrapping, slot).is_ok()
        {
            return Ok(());
        }
        self.decode_json(text, wrapping, slot)
            .or_else(|error| self.decode_answer(text, wrapping, slot, error))
    }

    fn decode_json(
        &self,
        json: &str,
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        let content = if self.is_boxed {
            boxed::root_content(json, 0)
        } else {
            Some(0..json.len())
        };
        let direct =
            content.map(|content| Cursor::starting_at(&json[..content.end], content.start));
        self.decode(direct, &|| Cursor::new(json), wrapping, slot)
    }

    /// `error` is what is wrong with the text as one JSON value.
    #[cold]
    fn decode_answer(
        &self,
        text: &str,
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
        error: Error,
    ) -> Result<(), Error> {
        let is_bare = matches!(text.trim(), "" | "null");
        let answer = match error.kind() {
            _ if is_bare => self.answer(text).map_err(|_| error)?,
            ErrorKind::Syntax if Cursor::new(text).check_syntax().is_err() => self.answer(text)?,
            ErrorKind::Syntax | ErrorKind::Truncated | ErrorKind::TooDeep | ErrorKind::Decode => {
                return Err(error);
            }
            _ => self.unwrapped(text)?.ok_or(error)?.0.into(),
        };
        self.decode_json(&answer, wrapping, slot)
    }

    pub fn decode_value(
        &self,
        reply: &Value,
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        self.decode_tape(&Tape::of_value(reply)?, wrapping, slot)
    }

    fn decode_tape(
        &self,
        tape: &Tape,
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        self.decode(
            (!self.is_boxed).then(|| tape.cursor()),
            &|| tape.cursor(),
            wrapping,
            slot,
        )
    }

    /// Also takes the value without its box where it has a key `value` of its own, as a `Checked` field is given it.
    pub fn decode_boxed_or_plain(&self, tape: &Tape, slot: &mut dyn Slot) -> Result<(), Error> {
        if self.is_boxed
            && self.restore_valid(&|| tape.cursor()).is_err()
            && self.original.validate(tape.cursor()).is_ok()
        {
            return self.original.decode(tape.cursor(), slot);
        }
        self.decode_tape(tape, &Wrapping::NONE, slot)
    }

    /// `direct` is a cursor on the reply without its box, and `reply` makes one on all of it.
    fn decode<'a>(
        &self,
        direct: Option<Cursor>,
        reply: &dyn Fn() -> Cursor<'a>,
        wrapping: &Wrapping,
        slot: &mut dyn Slot,
    ) -> Result<(), Error> {
        let mut refusal = None;
        if let (Some(cursor), Some(nulls), None) = (direct, self.direct, wrapping.tables) {
            match self.original.try_decode(cursor, nulls, slot) {
                Ok(()) => return Ok(()),
                Err(Failure::ByType(findings)) => refusal = Some(findings),
                Err(Failure::Refused) => {}
            }
        }
        let restored = self.restore_for_decoding(reply, wrapping, refusal)?;
        let outcome = wrapping.tables.unwrap_or(&self.original).try_decode(
            restored.cursor(),
            Nulls::AreRefused,
            slot,
        );
        drop(restored);
        outcome.map_err(|failure| self.explain(reply, wrapping, failure))
    }

    /// `refusal` is what the Rust type had against the reply as it stands.
    fn restore_for_decoding<'a>(
        &self,
        reply: &dyn Fn() -> Cursor<'a>,
        wrapping: &Wrapping,
        refusal: Option<Findings>,
    ) -> Result<Tape, Error> {
        if wrapping.is_unit {
            self.restore_valid(reply)?;
        }
        let restorer = self.restore(reply(), wrapping, Places::default())?;
        match refusal {
            // Restoring changed nothing, so the type would only refuse again. Asking it twice would also take
            // exponential time where one `Checked` holds another.
            Some(refusal) if restorer.cost.slips == 0 => {
                drop(restorer);
                self.restore_valid(reply)?;
                let mut cursor = reply();
                let start = cursor.mark();
                Err(refusal.locate(&mut cursor, start))
            }
            _ => Ok(restorer.tape),
        }
    }

    fn restore(
        &self,
        mut cursor: Cursor,
        wrapping: &Wrapping,
        places: Places,
    ) -> Result<Restorer<'_>, Error> {
        let mut restorer = Restorer::new(&self.wire, places);
        wrapping.open(&mut restorer.tape);
        let arguments = restorer.tape.length();
        let outcome = restorer
            .value(&mut cursor, self.wire.root(), &Path::Root)
            .and_then(|()| cursor.finish());
        outcome.map_err(|fault| cursor.error(*fault))?;
        wrapping.close(&mut restorer.tape, arguments);
        if restorer.refusals.is_empty() {
            Ok(restorer)
        } else {
            Err(Error::new(restorer.refusals))
        }
    }

    /// The reply in the original schema's terms, if that schema accepts it.
    pub fn restore_valid<'a>(&self, reply: &dyn Fn() -> Cursor<'a>) -> Result<Tape, Error> {
        let tape = self
            .restore(reply(), &Wrapping::NONE, Places::default())?
            .tape;
        let findings = self.original.findings(tape.cursor())?;
        if findings.is_empty() {
            return Ok(tape);
        }
        drop(tape);
        Err(self.retrace(reply, &Wrapping::NONE, findings))
    }

    #[cold]
    fn explain<'a>(
        &self,
        reply: &dyn Fn() -> Cursor<'a>,
        wrapping: &Wrapping,
        failure: Failure,
    ) -> Error {
        self.restore_valid(reply).err().unwrap_or_else(|| {
            self.retrace(reply, wrapping, failure.or_before(Findings::default()))
        })
    }

    /// Gives findings on the tape their paths in the JSON that the model wrote, by restoring it once more.
    fn retrace<'a>(
        &self,
        reply: &dyn Fn() -> Cursor<'a>,
        wrapping: &Wrapping,
        findings: Findings,
    ) -> Error {
        match self.restore(reply(), wrapping, findings.places()) {
            Ok(restorer) => findings.into_error(restorer.places),
            Err(error) => error,
        }
    }
}

/// The content of the commonest wrapping. If it turns out to be one JSON value, no search would find another.
#[inline]
fn only_fence(text: &str) -> Option<&str> {
    text.trim_ascii()
        .strip_prefix("```json\n")?
        .strip_suffix("```")
}
