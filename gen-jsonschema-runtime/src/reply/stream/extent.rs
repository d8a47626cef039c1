//! Finds where a value ends, or how much of a string has arrived, without looking at any byte twice.

/// The search for the end of one value. Its syntax is checked afterwards, by the cursor that reads it.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub start: usize,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

pub(super) enum Reached {
    End,
    /// Just past a comma between the value's own members.
    Comma,
    Nothing,
}

impl Extent {
    pub fn starting_at(start: usize) -> Self {
        Extent {
            start,
            ..Extent::default()
        }
    }

    #[inline]
    pub fn advance(&mut self, text: &[u8], position: &mut usize) -> Reached {
        while let Some(&byte) = text.get(*position) {
            if self.depth == 0
                && !self.is_in_string
                && (b",]}".contains(&byte) || byte.is_ascii_whitespace())
            {
                return Reached::End;
            }
            *position += 1;
            match (self.is_in_string, byte) {
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.is_in_string = !self.is_in_string,
                (false, b'{' | b'[') => self.depth += 1,
                (false, b'}' | b']') => self.depth -= 1,
                (false, b',') if self.depth == 1 => return Reached::Comma,
                _ => continue,
            }
            if self.depth == 0 && !self.is_in_string {
                return Reached::End;
            }
        }
        Reached::Nothing
    }
}

/// Appends the whole characters of a string's content from `position` on, and tells whether it has ended.
/// `None` if it is not well formed.
#[inline]
pub(super) fn grow(string: &mut String, text: &[u8], position: &mut usize) -> Option<bool> {
    loop {
        let rest = &text[*position..];
        let run = rest
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\\'))
            .unwrap_or(rest.len());
        let plain = match str::from_utf8(&rest[..run]) {
            Ok(plain) => plain,
            Err(error) if error.error_len().is_none() && run == rest.len() => {
                str::from_utf8(&rest[..error.valid_up_to()]).ok()?
            }
            Err(_) => return None,
        };
        string.push_str(plain);
        *position += plain.len();
        let length = match &rest[run..] {
            [b'"', ..] => {
                *position += 1;
                return Some(true);
            }
            // The first half of a surrogate pair means nothing without the second.
            [
                _,
                b'u',
                b'd' | b'D',
                b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                ..,
            ] => 12,
            [_, b'u', ..] => 6,
            _ => 2,
        };
        let Some(escape) = rest.get(run..run + length) else {
            return Some(false);
        };
        string.push(serde_json::from_slice(&[b"\"", escape, b"\""].concat()).ok()?);
        *position += length;
    }
}
