//! JSON Schema's patterns are those of ECMA-262, and Rust's regex crate has a syntax of its own.

use regex_syntax::ast::{
    self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem, ClassUnicodeKind,
};
use regex_syntax::ast::{
    GroupKind, HexLiteralKind, Literal, LiteralKind, Span, SpecialLiteralKind,
};
use std::ops::Range;

/// What ECMA-262 calls white space or a line terminator.
const SPACES: &str = r"\t\n\v\f\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

/// A pattern that means the same to JavaScript clients and to us.
pub struct Pattern<'a> {
    text: &'a str,
    /// What JavaScript refuses or misreads, and how it spells that.
    for_ecma: Vec<Edit>,
    /// What has another meaning in Rust.
    for_rust: Vec<Edit>,
    /// Some of `for_ecma` is Rust's syntax alone, and not just an escape that JavaScript's Unicode mode finds needless.
    has_rust_syntax: bool,
}

type Edit = (Range<usize>, String);

impl<'a> Pattern<'a> {
    /// Fails with the reason if the pattern is malformed, or has no spelling in ECMA-262.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let ast = ast::parse::Parser::new()
            .parse(text)
            .map_err(|error| error.kind().to_string())?;
        ast::visit(
            &ast,
            Pattern {
                text,
                for_ecma: Vec::new(),
                for_rust: Vec::new(),
                has_rust_syntax: false,
            },
        )
    }

    /// Whether JavaScript would read the pattern as it is written in another way.
    pub fn has_rust_syntax(&self) -> bool {
        self.has_rust_syntax
    }

    /// The pattern in ECMA-262.
    pub fn for_ecma(&self) -> String {
        self.edited(&self.for_ecma)
    }

    /// The pattern with `.`, `\s` and `\b` spelt out as ECMA-262 defines them.
    pub fn for_rust(&self) -> String {
        self.edited(&self.for_rust)
    }

    fn edited(&self, edits: &[Edit]) -> String {
        let (mut edited, mut end) = (String::new(), 0);
        for (range, replacement) in edits {
            edited.extend([&self.text[end..range.start], replacement]);
            end = range.end;
        }
        edited + &self.text[end..]
    }

    fn respell(&mut self, span: &Span, ecma: impl Into<String>) {
        self.has_rust_syntax = true;
        self.for_ecma.push((range(span), ecma.into()));
    }

    fn refuse(&self, span: &Span, advice: &str) -> Result<(), String> {
        Err(format!(
            "JSON Schema uses JavaScript's patterns, which do not have `{}`; {advice}",
            &self.text[range(span)]
        ))
    }

    fn literal(&mut self, literal: &Literal, is_in_class: bool) -> Result<(), String> {
        let (span, char) = (&literal.span, literal.c);
        match literal.kind {
            LiteralKind::Verbatim if char == ']' || char == '}' && !is_in_class => {
                self.for_ecma.push((range(span), format!("\\{char}")))
            }
            LiteralKind::Meta | LiteralKind::Superfluous
                if !(r"^$\.*+?()[]{}|/".contains(char) || is_in_class && char == '-') =>
            {
                self.for_ecma.push((range(span), char.into()));
            }
            LiteralKind::HexBrace(HexLiteralKind::X | HexLiteralKind::UnicodeLong)
            | LiteralKind::HexFixed(HexLiteralKind::UnicodeLong)
            | LiteralKind::Special(SpecialLiteralKind::Bell) => {
                self.respell(span, format!("\\u{{{:x}}}", u32::from(char)))
            }
            _ => {}
        }
        Ok(())
    }

    fn perl_class(&mut self, class: &ClassPerl) {
        if class.kind == ClassPerlKind::Space {
            self.for_rust.push((
                range(&class.span),
                format!("[{}{SPACES}]", if class.negated { "^" } else { "" }),
            ));
        }
    }

    fn unicode_class(&mut self, class: &ast::ClassUnicode) -> Result<(), String> {
        let escape = if class.negated { 'P' } else { 'p' };
        let properties = [
            "Alphabetic",
            "Any",
            "ASCII",
            "Emoji",
            "Letter",
            "Lowercase",
            "Number",
            "Punctuation",
            "Uppercase",
            "White_Space",
        ];
        match &class.kind {
            ClassUnicodeKind::OneLetter(letter) => self.respell(
                &class.span,
                format!("\\{escape}{{{}}}", letter.to_ascii_uppercase()),
            ),
            ClassUnicodeKind::Named(name)
                if name.len() <= 2 || name.contains('_') || properties.contains(&name.as_str()) => {
            }
            ClassUnicodeKind::NamedValue {
                op: ast::ClassUnicodeOpKind::Equal,
                ..
            } => {}
            _ => {
                return self.refuse(
                    &class.span,
                    r"name a category as in `\p{Lu}`, or a script as in `\p{Script=Greek}`",
                );
            }
        }
        Ok(())
    }
}

fn range(span: &Span) -> Range<usize> {
    span.start.offset..span.end.offset
}

impl ast::Visitor for Pattern<'_> {
    type Output = Self;
    type Err = String;

    fn finish(self) -> Result<Self, String> {
        Ok(self)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), String> {
        let without_flags = "write out what the flag stands for, such as `[aA]`";
        match ast {
            Ast::Flags(flags) => return self.refuse(&flags.span, without_flags),
            Ast::Group(group) => match &group.kind {
                GroupKind::NonCapturing(flags) if !flags.items.is_empty() => {
                    return self.refuse(&group.span, without_flags);
                }
                GroupKind::CaptureName {
                    starts_with_p: true,
                    ..
                } => {
                    self.has_rust_syntax = true;
                    let letter = group.span.start.offset + 2;
                    self.for_ecma.push((letter..letter + 1, String::new()));
                }
                _ => {}
            },
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::StartLine | AssertionKind::EndLine => {}
                AssertionKind::StartText => self.respell(&assertion.span, "^"),
                AssertionKind::EndText => self.respell(&assertion.span, "$"),
                AssertionKind::WordBoundary => self
                    .for_rust
                    .push((range(&assertion.span), r"(?-u:\b)".into())),
                AssertionKind::NotWordBoundary => self
                    .for_rust
                    .push((range(&assertion.span), r"(?-u:\B)".into())),
                _ => return self.refuse(&assertion.span, r"use `\b`"),
            },
            Ast::Dot(span) => self
                .for_rust
                .push((range(span), r"[^\n\r\u2028\u2029]".into())),
            Ast::Literal(literal) => return self.literal(literal, false),
            Ast::ClassPerl(class) => self.perl_class(class),
            Ast::ClassUnicode(class) => return self.unicode_class(class),
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), String> {
        use ast::ClassAsciiKind::{Alnum, Alpha, Digit, Lower, Upper, Word, Xdigit};
        match item {
            ClassSetItem::Literal(literal) => return self.literal(literal, true),
            ClassSetItem::Range(range) => {
                return self
                    .literal(&range.start, true)
                    .and(self.literal(&range.end, true));
            }
            ClassSetItem::Perl(class) => self.perl_class(class),
            ClassSetItem::Unicode(class) => return self.unicode_class(class),
            ClassSetItem::Ascii(class) => {
                let ranges = match (&class.kind, class.negated) {
                    (Alnum, false) => "0-9A-Za-z",
                    (Alpha, false) => "A-Za-z",
                    (Digit, false) => "0-9",
                    (Lower, false) => "a-z",
                    (Upper, false) => "A-Z",
                    (Word, false) => "0-9A-Za-z_",
                    (Xdigit, false) => "0-9A-Fa-f",
                    _ => return self.refuse(&class.span, "list its characters"),
                };
                self.respell(&class.span, ranges);
            }
            ClassSetItem::Bracketed(class) => {
                return self.refuse(&class.span, "a class cannot hold another");
            }
            ClassSetItem::Empty(_) | ClassSetItem::Union(_) => {}
        }
        Ok(())
    }

    fn visit_class_set_binary_op_pre(
        &mut self,
        operation: &ast::ClassSetBinaryOp,
    ) -> Result<(), String> {
        self.refuse(&operation.span, "list the characters that are left")
    }
}
