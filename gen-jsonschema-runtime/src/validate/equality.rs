//! Strings that differ as JSON but are equal in Rust, where a set or a map would keep only one of them.

use crate::json::Number;
use crate::schema::Equality;
use std::borrow::Cow;
use std::net::{Ipv6Addr, SocketAddrV6};
use std::path::{Path, PathBuf};

/// A text that `text` shares with the strings that decode to an equal value.
#[inline]
pub(super) fn canonical(text: &str, equality: Option<Equality>) -> Cow<'_, str> {
    equality
        .and_then(|equality| respelt(text, equality))
        .map_or(text.into(), Cow::Owned)
}

fn respelt(text: &str, equality: Equality) -> Option<String> {
    match equality {
        Equality::Caseless => Some(text.to_ascii_lowercase()),
        Equality::Path => Some(
            Path::new(text)
                .components()
                .collect::<PathBuf>()
                .to_string_lossy()
                .into(),
        ),
        Equality::Decimal => text
            .parse::<f64>()
            .ok()
            .filter(|float| float.is_finite())
            .map(|_| Number::Digits(text).canonical()),
        Equality::Address => {
            let alone = text.parse::<Ipv6Addr>().map(|address| address.to_string());
            alone
                .or_else(|_| {
                    text.parse::<SocketAddrV6>()
                        .map(|address| address.to_string())
                })
                .ok()
        }
        Equality::Clock => Some(without_trailing_zeros(text).to_owned()),
        Equality::Instant => instant(text),
        Equality::Url => url(text),
    }
}

fn without_trailing_zeros(time: &str) -> &str {
    if time.contains('.') {
        time.trim_end_matches('0').trim_end_matches('.')
    } else {
        time
    }
}

/// An RFC 3339 timestamp as minutes in UTC, and then its seconds to the nanosecond.
fn instant(text: &str) -> Option<String> {
    let number = |text: &str, start: usize, length: usize| {
        text.get(start..start + length)?.parse::<i64>().ok()
    };
    let (seconds, offset) = text
        .get(17..)?
        .split_at(text.get(17..)?.find(['Z', 'z', '+', '-'])?);
    let offset = match offset.split_at(1) {
        ("+", offset) => number(offset, 0, 2)? * 60 + number(offset, 3, 2)?,
        ("-", offset) => -number(offset, 0, 2)? * 60 - number(offset, 3, 2)?,
        _ => 0,
    };
    // Years count from March here, so that a leap day is the last of its year.
    let (month, day) = (number(text, 5, 2)?, number(text, 8, 2)?);
    let year = number(text, 0, 4)? + 400 - i64::from(month < 3);
    let days =
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
    let minutes = (days * 24 + number(text, 11, 2)?) * 60 + number(text, 14, 2)? - offset;
    Some(format!(
        "{minutes}:{}",
        without_trailing_zeros(seconds.get(..12).unwrap_or(seconds))
    ))
}

/// A URL with its scheme and host in lower case, and without a default port or dot segments.
fn url(text: &str) -> Option<String> {
    let (scheme, rest) = text.split_once(':')?;
    let scheme = scheme.to_ascii_lowercase();
    let Some(rest) = rest.strip_prefix("//") else {
        return Some(format!("{scheme}:{rest}"));
    };
    let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let (path, query) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let default_port = match &*scheme {
        "http" | "ws" => ":80",
        "https" | "wss" => ":443",
        "ftp" => ":21",
        _ => ":",
    };
    let host = host
        .strip_suffix(default_port)
        .unwrap_or(host)
        .trim_end_matches(':')
        .to_ascii_lowercase();
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
    Some(format!(
        "{scheme}://{user}@{host}/{}{query}",
        segments.join("/")
    ))
}
