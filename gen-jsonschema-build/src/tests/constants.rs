//! Constants have the values that rustc gives them.

use super::{fails, outline};

#[test]
fn integers_wrap_as_their_types_do() {
    for (constants, length) in [
        ("const B: u8 = 0xF0 << 1; const N: usize = B as usize;", 224),
        (
            "const B: u8 = (0xF0 << 1) >> 1; const N: usize = B as usize;",
            112,
        ),
        (
            "const B: u8 = 1; const N: usize = ((0xF0 << 1) | B) as usize;",
            225,
        ),
        ("const N: usize = (0xF0 << 1) as usize;", 480),
        ("const N: usize = 300u16 as u8 as usize;", 44),
        ("type Byte = u8; const N: usize = Byte::MAX as usize;", 255),
        (
            "macro_rules! two { ($e:expr) => { $e * 2 } } const N: usize = two!(1 + 2);",
            6,
        ),
    ] {
        let source = format!("{constants} @root struct Root([bool; N]);");
        assert_eq!(
            outline(&source),
            format!("[boolean; {length}]"),
            "{constants}"
        );
    }
    let repr = "#[derive(serde_repr::Deserialize_repr, gen_jsonschema_runtime::JsonSchema)]
        #[repr(i32)] enum Root { Low = 1, Top = 1 << 31 }\n//- +\nserde_repr = '0.1'";
    assert_eq!(outline(repr), "1|-2147483648");
}

#[test]
fn a_float_is_not_divided_as_an_integer() {
    let source =
        "const HALF: f64 = 1f64 / 2f64; @root struct Root(#[jsonschema(maximum = HALF)] f64);";
    fails(source, &["cannot evaluate"]);
}

#[test]
fn an_associated_constant_is_that_of_the_very_type() {
    let impls = "struct L<T>(T); type Wide = L<u16>;
        impl L<u8> { const N: usize = 1; } impl Wide { const N: usize = 2; }";
    let fields = "[u8; L::<u8>::N], [u8; L::<u16>::N], [u8; <L<u16>>::N], [u8; Wide::N]";
    assert_eq!(
        outline(&format!("{impls} @root struct Root({fields});")),
        "([integer; 1], [integer; 2], [integer; 2], [integer; 2])"
    );
}

#[test]
fn enum_consts_are_found_on_aliases_and_in_macros() {
    let source = "
        @root #[jsonschema(enum_consts)] struct Root(u8);
        type Alias = Root;
        macro_rules! level { ($name:ident = $value:expr) => { const $name: Self = Self($value); } }
        impl Root { const A: Self = Self(1); #[cfg(test)] const T: Self = Self(9); }
        impl Alias { const B: Self = Self(0x81 << 1); level!(C = 3); }";
    assert_eq!(outline(source), "1|2|3");
}

#[test]
fn a_constant_is_evaluated_once() {
    let step = |n: usize| format!("const C{n}: usize = C{0} + C{0} - 1;", n + 1);
    let chain: String = (0..50).map(step).collect();
    let source = format!("{chain} const C50: usize = 1; @root struct Root([bool; C0]);");
    assert_eq!(outline(&source), "[boolean; 1]");
}
