//! Strings that hold a number or an address.

use crate::model::{Direction, Integer, Kind, Shape, Text};
use gen_jsonschema_runtime::__private::Equality;

/// An integer as `Display` writes it, so that no two strings are the same map key.
pub fn integer(range: Integer) -> Shape {
    let up_to = |max: i128, is_stated: bool| {
        if is_stated {
            positive_up_to(max)
        } else {
            "[1-9][0-9]*".to_owned()
        }
    };
    let zero = (range.min..=range.max).contains(&0).then(|| "0".to_owned());
    let positive = (range.max > 0).then(|| up_to(range.max, range.states_max));
    let negative = (range.min < 0)
        .then(|| format!("-({})", up_to(range.min.saturating_neg(), range.states_min)));
    let alternatives: Vec<String> = [zero, positive, negative].into_iter().flatten().collect();
    let pattern = Some(format!("^({})$", alternatives.join("|")).into());
    Kind::String(Text {
        pattern,
        integer: Some(range),
        ..Text::default()
    })
    .into()
}

/// The alternatives that match 1 to `max`.
fn positive_up_to(max: i128) -> String {
    let digits = max.to_string();
    let mut alternatives = Vec::new();
    if digits.len() > 1 {
        alternatives.push(format!("[1-9][0-9]{{0,{}}}", digits.len() - 2));
    }
    for (at, digit) in digits.bytes().enumerate() {
        let left = digits.len() - at - 1;
        let (low, high) = (
            if at == 0 { b'1' } else { b'0' },
            if left == 0 { digit } else { digit - 1 },
        );
        if low <= high {
            let tail = if left == 0 {
                String::new()
            } else {
                format!("[0-9]{{{left}}}")
            };
            alternatives.push(format!(
                "{}[{}-{}]{tail}",
                &digits[..at],
                low as char,
                high as char
            ));
        }
    }
    alternatives.join("|")
}

/// rust_decimal holds 28 digits, and rounds away any more.
pub fn decimal(direction: Direction) -> Shape {
    let pattern = match direction {
        Direction::Input => {
            r"-?([0-9]{1,28}|[0-9]{1,18}\.[0-9]{1,10}|[0-9]{1,10}\.[0-9]{1,18}|0\.[0-9]{1,28})"
        }
        Direction::Output => r"-?[0-9]+(\.[0-9]+)?",
    };
    Shape::pattern(pattern)
        .with_equality(Equality::Decimal)
        .with_addendum("A decimal number, such as \"12.50\".")
}

fn port() -> String {
    format!(":(0|{})", positive_up_to(u16::MAX.into()))
}

pub fn socket_v4() -> Shape {
    let byte = format!("(0|{})", positive_up_to(u8::MAX.into()));
    Shape::pattern(&format!(r"({byte}\.){{3}}{byte}{}", port()))
        .with_addendum("An address and a port, such as 10.0.0.1:443.")
}

pub fn socket_v6(direction: Direction) -> Shape {
    const GROUP: &str = "[0-9a-fA-F]{1,4}";
    let groups = |most: usize| {
        if most == 0 {
            String::new()
        } else {
            format!("({GROUP}(:{GROUP}){{0,{}}})?", most - 1)
        }
    };
    let mut forms: Vec<_> = (0..=7)
        .map(|before| format!("{}::{}", groups(before), groups(7 - before)))
        .collect();
    forms.push(format!("{GROUP}(:{GROUP}){{7}}"));
    let address = if direction == Direction::Input {
        forms.join("|")
    } else {
        "[0-9a-f:.%]+".to_owned()
    };
    Shape::pattern(&format!(r"\[({address})\]{}", port()))
        .with_equality(Equality::Address)
        .with_addendum("An address and a port, such as [::1]:443.")
}
