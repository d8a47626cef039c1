//! Respells almost-JSON as JSON: comments, trailing commas, bare keys, single quotes, Python's constants, and raw line
//! breaks in strings. Each of these has one meaning. Nothing is ever added or completed.

use crate::json::MAX_DEPTH;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde_json::Value;

const OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Why a bracket starts no value.
pub(super) struct Stop {
    /// The start of the token that does not fit.
    pub at: usize,
    /// What came before that looks like JSON, and not like `{name}` or a link.
    pub is_attempt: bool,
    /// The text ended first.
    pub is_cut: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Key,
    Colon,
    Value,
    Comma,
}

/// The array or object at `start` as JSON, and where it ends.
pub(super) fn respell(text: &str, start: usize) -> Result<(String, usize), Stop> {
    let (mut json, mut closers, mut next) = (String::new(), Vec::new(), Next::Value);
    let (mut position, mut is_attempt) = (start, false);
    loop {
        let at = text.len() - text[position..].trim_start().len();
        is_attempt |= next == Next::Key && text[at..].starts_with('"');
        let stop = |is_cut| Stop {
            at,
            is_attempt,
            is_cut,
        };
        let (token, length) = token(&text[at..]).map_err(stop)?;
        position = at + length;
        let is_in_object = closers.last() == Some(&'}');
        next = match (token, next) {
            (Token::CommentLine(_) | Token::CommentBlock(_), _) => next,
            (Token::OpenBrace, Next::Value) if closers.len() <= MAX_DEPTH => {
                json.push('{');
                closers.push('}');
                Next::Key
            }
            (Token::OpenBracket, Next::Value) if closers.len() <= MAX_DEPTH => {
                json.push('[');
                closers.push(']');
                Next::Value
            }
            (token @ (Token::CloseBrace | Token::CloseBracket), _)
                if (token == Token::CloseBrace) == is_in_object
                    && next != Next::Colon
                    && !json.ends_with(':') =>
            {
                json.truncate(json.trim_end_matches(',').len());
                json.extend(closers.pop());
                if closers.is_empty() {
                    return Ok((json, position));
                }
                Next::Comma
            }
            (Token::Comma, Next::Comma) => {
                json.push(',');
                if is_in_object { Next::Key } else { Next::Value }
            }
            (Token::Colon, Next::Colon) => {
                json.push(':');
                Next::Value
            }
            (token, Next::Key | Next::Value) => match scalar(&token, next) {
                Some(spelling) => {
                    json += &spelling;
                    if next == Next::Key {
                        Next::Colon
                    } else {
                        Next::Comma
                    }
                }
                None => {
                    return Err(stop(
                        position == text.len() && matches!(token, Token::Word(_)),
                    ));
                }
            },
            _ => return Err(stop(false)),
        };
        is_attempt |= json.ends_with([':', ',']) || closers.len() > MAX_DEPTH;
    }
}

fn scalar(token: &Token, place: Next) -> Option<String> {
    Some(match (token, place) {
        (Token::String(text), _) => Value::from(&**text).to_string(),
        (Token::Word(word), Next::Key) => Value::from(*word).to_string(),
        (_, Next::Key) => return None,
        (Token::Word("None") | Token::Null, _) => "null".to_owned(),
        (Token::Word("True") | Token::Boolean(true), _) => "true".to_owned(),
        (Token::Word("False") | Token::Boolean(false), _) => "false".to_owned(),
        (Token::Number(digits), _) => (*digits).to_owned(),
        _ => return None,
    })
}

/// The token that `text` starts with, and its length. The error is whether the text ends inside it.
fn token(text: &str) -> Result<(Token<'_>, usize), bool> {
    if let Some(quote @ ('"' | '\'')) = text.chars().next() {
        return string(text, quote);
    }
    // The scanner takes a word to run up to the next space, so it is shown no more than the word.
    let word = text
        .split(|char: char| !char.is_alphanumeric() && char != '_' && char != '$')
        .next()
        .unwrap_or_default();
    let is_word = word.starts_with(|first: char| !first.is_ascii_digit());
    let mut scanner = Scanner::new(if is_word { word } else { text }, &OPTIONS);
    match scanner.scan() {
        Ok(Some(token)) => Ok((token, scanner.token_end())),
        Ok(None) => Err(true),
        Err(error) => Err(matches!(
            error.kind(),
            ParseErrorKind::UnterminatedCommentBlock
        )),
    }
}

/// The scanner refuses raw line breaks and tabs, so it gets the string with those escaped.
fn string(text: &str, quote: char) -> Result<(Token<'static>, usize), bool> {
    let mut is_escaped = true;
    let end = text.find(|char| {
        let is_end = char == quote && !is_escaped;
        is_escaped = char == '\\' && !is_escaped;
        is_end
    });
    let written = &text[..=end.ok_or(true)?];
    if written.contains("\\\n") || written.contains("\\\r") {
        return Err(false);
    }
    let escaped = written
        .replace('\n', "\\n")
        .replace('\r', "\\r")
        .replace('\t', "\\t");
    match Scanner::new(&escaped, &OPTIONS).scan() {
        Ok(Some(Token::String(content))) => {
            Ok((Token::String(content.into_owned().into()), written.len()))
        }
        _ => Err(false),
    }
}
