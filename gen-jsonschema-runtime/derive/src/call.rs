// What the derive passes to the generated code. The generator compiles this file too, with
// `proc_macro2`'s tokens, so the two cannot disagree on anything but their input.

/// How many macros the generated arms are spread over. rustc tries a macro's arms one by one.
pub const SHELVES: u32 = 61;

/// The serde keys that `#[serde_as]` may add to a field, before or after the derive sees it.
const FROM_SERDE_AS: [&str; 5] = ["with", "deserialize_with", "serialize_with", "default", "borrow"];
/// The same for `#[skip_serializing_none]`.
const FROM_SKIP_NONE: &str = "skip_serializing_if=\"Option::is_none\"";

pub struct Call {
    pub ident: TokenTree,
    /// What tells types with one identifier apart: `name`, `nested`, and having parameters.
    pub keys: String,
    /// A line for each field and variant, with its serde attributes.
    pub signature: String,
}

/// `item` is a struct or an enum, with `cfg` applied.
pub fn read(item: impl IntoIterator<Item = TokenTree>) -> Option<Call> {
    let item = visible(item);
    let (attributes, rest) = Attributes::split_off(&item);
    let [keyword, ident, rest @ ..] = rest else { return None };
    let mut keys = attributes.own.concat();
    if rest.first().is_some_and(|next| is_punct(next, '<')) {
        keys.push('<');
    }
    let mut signature = String::new();
    if !attributes.serde.is_empty() {
        attributes.write_line("", &text(std::slice::from_ref(keyword)), &mut signature);
    }
    match body(rest) {
        Some(variants) if keyword.to_string() == "enum" => write_variants(&variants, &mut signature),
        Some(fields) => write_fields("", &fields, &mut signature),
        None => {}
    }
    Some(Call { ident: ident.clone(), keys, signature })
}

/// FNV-1a. Macros compare numbers, since the two sides may escape a string differently.
pub fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x100_0193))
}

/// The generated macro that has the arm for a type.
pub fn shelf_of(ident: &str) -> u32 {
    hash(ident) % SHELVES
}

#[derive(Default)]
struct Attributes {
    serde: Vec<String>,
    own: Vec<String>,
}

impl Attributes {
    /// Also returns what follows the attributes and the visibility.
    fn split_off(mut tokens: &[TokenTree]) -> (Self, &[TokenTree]) {
        let (mut this, mut has_serde_as) = (Attributes::default(), false);
        while let [hash, TokenTree::Group(attribute), rest @ ..] = tokens
            && is_punct(hash, '#')
        {
            if let [name, TokenTree::Group(keys)] = &visible(attribute.stream())[..] {
                let keys = visible(keys.stream());
                let keys = keys.split(|token| is_punct(token, ',')).map(text);
                match &*name.to_string() {
                    "serde" => this.serde.extend(keys),
                    "jsonschema" => this.own.extend(keys),
                    name => has_serde_as |= name == "serde_as",
                }
            }
            tokens = rest;
        }
        this.own.retain(|key| key == "nested" || key.starts_with("name="));
        this.serde.retain(|key| {
            let name = key.split('=').next().unwrap_or_default();
            !(key.is_empty() || key == FROM_SKIP_NONE || has_serde_as && FROM_SERDE_AS.contains(&name))
        });
        let rest = match tokens {
            [first, scope, rest @ ..] if is_word(first, "pub") && is_scope(scope) => rest,
            [first, rest @ ..] if is_word(first, "pub") => rest,
            rest => rest,
        };
        (this, rest)
    }

    fn is_skipped(&self) -> bool {
        self.serde.iter().any(|key| key == "skip")
    }

    fn write_line(&self, prefix: &str, member: &str, signature: &mut String) {
        if !self.serde.is_empty() {
            *signature += &format!("#[serde({})] ", self.serde.join(", "));
        }
        signature.extend([prefix, member, "\n"]);
    }
}

/// What stands in the braces of a type, or in the parentheses of a tuple struct.
fn body(after_name: &[TokenTree]) -> Option<Vec<TokenTree>> {
    let group = match after_name.last()? {
        TokenTree::Group(braces) if braces.delimiter() == Delimiter::Brace => braces,
        _ => match outside_angles(after_name).find(|(_, token)| !matches!(token, TokenTree::Punct(_)))? {
            (_, TokenTree::Group(parentheses)) => parentheses,
            _ => return None,
        },
    };
    Some(visible(group.stream()))
}

fn write_variants(tokens: &[TokenTree], signature: &mut String) {
    for variant in tokens.split(|token| is_punct(token, ',')) {
        if let (attributes, [name, rest @ ..]) = Attributes::split_off(variant)
            && !attributes.is_skipped()
        {
            let name = text(std::slice::from_ref(name));
            attributes.write_line("", &name, signature);
            if let Some(TokenTree::Group(fields)) = rest.first() {
                write_fields(&format!("{name}."), &visible(fields.stream()), signature);
            }
        }
    }
}

fn write_fields(prefix: &str, tokens: &[TokenTree], signature: &mut String) {
    let commas = outside_angles(tokens).filter(|(_, token)| is_punct(token, ','));
    let mut start = 0;
    for end in commas.map(|(at, _)| at).chain([tokens.len()]) {
        let (attributes, field) = Attributes::split_off(&tokens[start..end]);
        if !field.is_empty() && !attributes.is_skipped() {
            attributes.write_line(prefix, &text(field), signature);
        }
        start = end + 1;
    }
}

/// The tokens that are not between `<` and `>`, each with its index.
fn outside_angles(tokens: &[TokenTree]) -> impl Iterator<Item = (usize, &TokenTree)> {
    let (mut outside, mut depth) = (Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        if is_punct(token, '<') {
            depth += 1;
        } else if depth == 0 {
            outside.push((at, token));
        } else if is_punct(token, '>') && !is_punct(&tokens[at - 1], '-') {
            depth -= 1;
        }
    }
    outside.into_iter()
}

/// The tokens as text, with a space only between two words.
fn text(tokens: &[TokenTree]) -> String {
    let mut all = String::new();
    for token in tokens {
        let piece = match token {
            TokenTree::Group(group) => {
                let inner = text(&visible(group.stream()));
                match group.delimiter() {
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace => format!("{{{inner}}}"),
                    _ => format!("({inner})"),
                }
            }
            token => token.to_string(),
        };
        if piece.starts_with(char::is_alphanumeric) && all.ends_with(char::is_alphanumeric) {
            all.push(' ');
        }
        // That is how the generator writes `$crate`.
        all += if piece.starts_with("__dollar_crate_") { "$crate" } else { &piece };
    }
    all
}

/// Opens the invisible groups in which a macro passes on a fragment.
fn visible(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => flat.append(&mut visible(group.stream())),
            token => flat.push(token),
        }
    }
    flat
}

/// Whether this is the `(crate)` of `pub(crate)`, and not the tuple type in `pub (u8, u8)`.
fn is_scope(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    let scope = text(&visible(group.stream()));
    matches!(&*scope, "crate" | "self" | "super") || scope.starts_with("in ")
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(_)) && token.to_string() == word
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}
