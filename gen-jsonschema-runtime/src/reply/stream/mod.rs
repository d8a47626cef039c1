//! A reply that is read while it arrives.

mod extent;
mod follower;
mod judging;
mod preamble;
mod snapshot;

use super::{DialectSchema, Wrapping};
use crate::error::{Error, ErrorKind, Violation};
use crate::json::{Fault, MAX_BYTES};
use crate::validate::filled;
use follower::Follower;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;

/// Shows a reply while it arrives, and decodes it at the end. Each chunk costs only its own length.
///
/// A snapshot is in the original schema's terms, and only ever grows. Free strings grow as they arrive. Any other
/// scalar appears when it is complete, and a union once its branch is certain. Where the reply stops being plain JSON
/// the snapshot stops too, and [`finish`](Self::finish) reads the rest.
///
/// ```
/// use gen_jsonschema_runtime::{Dialect, JsonSchema};
///
/// let mut stream = Vec::<String>::reply_stream(Dialect::OpenAi)?;
/// stream.push(r#"{"value": ["Ada", "Gr"#)?;
/// assert_eq!(*stream.partial(), serde_json::json!(["Ada", "Gr"]));
/// assert!(stream.is_complete("/0") && !stream.is_complete("/1"));
/// assert_eq!(stream.take_items::<String>("")?, ["Ada"]);
///
/// stream.push(r#"ace"]}"#)?;
/// assert_eq!(stream.finish()?, ["Ada", "Grace"]);
/// # Ok::<(), gen_jsonschema_runtime::Error>(())
/// ```
pub struct ReplyStream<T> {
    schema: DialectSchema,
    wrapping: Wrapping<'static>,
    text: Vec<u8>,
    follower: Follower,
    error: Option<Error>,
    /// How many items have been taken from each list.
    taken: HashMap<String, usize>,
    output: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> ReplyStream<T> {
    pub(crate) fn new(schema: &DialectSchema, wrapping: Wrapping<'static>) -> Self {
        ReplyStream {
            schema: schema.clone(),
            wrapping,
            text: Vec::new(),
            follower: Follower::default(),
            error: None,
            taken: HashMap::new(),
            output: PhantomData,
        }
    }

    /// Adds the next chunk, which may be cut anywhere.
    ///
    /// # Errors
    ///
    /// As soon as the reply can no longer be right, so that the request can be cancelled.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Result<(), Error> {
        if self.text.len() <= MAX_BYTES {
            self.text.extend_from_slice(chunk.as_ref());
        }
        if self.text.len() > MAX_BYTES {
            self.error = Some(Fault::too_large(self.text.len()).into_error(""));
        } else if self.error.is_none() {
            self.error = self.follower.follow(self.schema.reader(), &self.text).err();
        }
        self.error.clone().map_or(Ok(()), Err)
    }

    /// What has been read so far. It is null before anything has.
    pub fn partial(&self) -> &Value {
        self.follower.snapshot.value()
    }

    /// Whether the value at a JSON Pointer into [`partial`](Self::partial) is there, and will not change.
    pub fn is_complete(&self, pointer: &str) -> bool {
        self.partial()
            .pointer(pointer)
            .is_some_and(|value| self.follower.snapshot.is_complete(value))
    }

    /// The items of the list at `pointer` that have been finished, and found valid, since the last call.
    ///
    /// # Errors
    ///
    /// If `Item` refuses one. None is taken then.
    pub fn take_items<Item: DeserializeOwned>(
        &mut self,
        pointer: &str,
    ) -> Result<Vec<Item>, Error> {
        let snapshot = &self.follower.snapshot;
        let Some(Value::Array(items)) = snapshot.value().pointer(pointer) else {
            return Ok(Vec::new());
        };
        let start = self.taken.get(pointer).copied().unwrap_or(0);
        let finished = items
            .iter()
            .enumerate()
            .skip(start)
            .take_while(|(_, item)| snapshot.is_complete(item));
        let decode = |(index, item): (usize, &Value)| {
            Item::deserialize(item).map_err(|error| {
                let violation = Violation::new(
                    ErrorKind::Decode,
                    std::any::type_name::<Item>(),
                    error.to_string(),
                );
                violation
                    .worded(error.to_string())
                    .at(format!("{pointer}/{index}"))
            })
        };
        let new = finished.map(decode).collect::<Result<Vec<_>, _>>()?;
        if !new.is_empty() {
            self.taken.insert(pointer.to_owned(), start + new.len());
        }
        Ok(new)
    }

    /// Decodes the whole text, exactly as [`from_reply`](crate::JsonSchema::from_reply) does.
    ///
    /// # Errors
    ///
    /// With every violation, or with [`ErrorKind::Truncated`] if the text ends early.
    pub fn finish(self) -> Result<T, Error> {
        let mut slot = None;
        filled(
            self.schema
                .reader()
                .decode_text(&self.text, &self.wrapping, &mut slot),
            slot,
        )
    }
}

impl<T> fmt::Debug for ReplyStream<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ReplyStream({})", self.follower.snapshot.value())
    }
}
