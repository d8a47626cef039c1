//! Writes the source of random serde types. Names come from a small pool, so that fields and variants often overlap.

use fastrand::Rng;

const FIELDS: [&str; 5] = ["a", "b", "c", "d", "e"];
const SCALARS: [&str; 14] = [
    "u8", "i8", "u16", "u32", "i32", "u64", "i64", "u128", "f64", "bool", "String", "String", "()",
    "Even",
];
const TAGGINGS: [&str; 5] = [
    "",
    r#"tag = "t""#,
    r#"tag = "t", content = "k""#,
    "untagged",
    "untagged",
];

/// A module whose type `Root{seed}` has the attribute `mark`. Each type can also make random values of itself.
pub fn module(seed: u64, mark: &str) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        items: String::new(),
        names: 0,
    };
    writer.declare(&format!("Root{seed}"), mark, 0);
    format!(
        "mod m{seed} {{\nuse crate::harness::{{Even, Random}};\n{}}}\n",
        writer.items
    )
}

struct Writer {
    rng: Rng,
    items: String,
    names: usize,
}

/// What follows the name of a struct or variant, in its declaration and in an expression that makes one.
struct Fields {
    declared: String,
    made: String,
}

impl Writer {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn named(&mut self, depth: u8) -> String {
        self.names += 1;
        let name = format!("T{}", self.names);
        self.declare(&name, "", depth + 1);
        name
    }

    fn ty(&mut self, depth: u8) -> String {
        match self.rng.u8(..if depth > 2 { 8 } else { 16 }) {
            0..8 => self.rng.choice(SCALARS).unwrap().to_owned(),
            8 | 9 => format!("Option<{}>", self.ty(depth + 1)),
            10 => format!("Vec<{}>", self.ty(depth + 1)),
            11 => format!("({}, {})", self.ty(depth + 1), self.ty(depth + 1)),
            12 => self.map(depth),
            _ => self.named(depth),
        }
    }

    fn map(&mut self, depth: u8) -> String {
        let key = if self.one_in(5) { "u32" } else { "String" };
        format!("std::collections::BTreeMap<{key}, {}>", self.ty(depth + 1))
    }

    fn declare(&mut self, name: &str, mark: &str, depth: u8) {
        let (attribute, item, made, default) = if self.one_in(2) {
            let fields = self.fields(depth);
            let is_strict = self.one_in(5) && !fields.declared.contains("flatten");
            let attribute = if is_strict { "deny_unknown_fields" } else { "" };
            let made = format!("Self {}", fields.made);
            (
                attribute,
                format!("struct {name} {}", fields.declared),
                made.clone(),
                made,
            )
        } else {
            let tagging = self.rng.choice(TAGGINGS).unwrap();
            let count = self.rng.usize(1..4);
            let (mut variants, mut arms, mut first) = (String::new(), String::new(), None);
            for number in 0..count {
                let is_untagged = tagging != "untagged" && number == count - 1 && self.one_in(5);
                let attribute = if is_untagged {
                    "#[serde(untagged)]"
                } else {
                    ""
                };
                let fields = self.variant(depth, tagging != TAGGINGS[1]);
                variants += &format!("{attribute} V{number} {}, ", fields.declared);
                arms += &format!("{number} => Self::V{number} {}, ", fields.made);
                first.get_or_insert(format!("Self::V0 {}", fields.made));
            }
            let made = format!("match rng.usize(..{count}) {{ {arms} _ => unreachable!() }}");
            (
                tagging,
                format!("enum {name} {{ {variants} }}"),
                made,
                first.unwrap(),
            )
        };
        let default = default.replace("Random::random(rng)", "Default::default()");
        self.items += &format!(
            "#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)] {mark} #[serde({attribute})] pub {item}\n\
             impl Random for {name} {{ fn random(rng: &mut fastrand::Rng) -> Self {{ {made} }} }}\n\
             impl Default for {name} {{ fn default() -> Self {{ {default} }} }}\n"
        );
    }

    fn variant(&mut self, depth: u8, allows_tuples: bool) -> Fields {
        let length = match self.rng.u8(..6) {
            0 => 0,
            1 | 2 => 1,
            3 if allows_tuples => 2,
            _ => return self.fields(depth),
        };
        let list = |items: Vec<String>| match items.len() {
            0 => String::new(),
            _ => format!("({})", items.join(", ")),
        };
        // An internal tag needs an object to stand in, so a named type has the best chance there.
        let types = (0..length).map(|_| match allows_tuples || depth > 2 {
            true => self.ty(depth),
            false => self.named(depth),
        });
        Fields {
            declared: list(types.collect()),
            made: list(vec!["Random::random(rng)".to_owned(); length]),
        }
    }

    fn fields(&mut self, depth: u8) -> Fields {
        let mut names = FIELDS;
        self.rng.shuffle(&mut names);
        let (mut declared, mut made) = (String::new(), String::new());
        for name in &names[..self.rng.usize(1..4)] {
            let (attribute, ty) = match self.rng.u8(..20) {
                0 | 1 if depth < 3 => ("flatten", self.named(depth)),
                2 if depth < 3 => ("flatten", format!("Option<{}>", self.named(depth))),
                3 => ("flatten", self.map(depth)),
                4..7 => ("default", self.ty(depth)),
                7 => ("skip", self.ty(3)),
                _ => ("", self.ty(depth)),
            };
            let value = if attribute == "skip" {
                "Default::default()"
            } else {
                "Random::random(rng)"
            };
            declared += &format!("#[serde({attribute})] {name}: {ty}, ");
            made += &format!("{name}: {value}, ");
        }
        Fields {
            declared: format!("{{ {declared} }}"),
            made: format!("{{ {made} }}"),
        }
    }
}
