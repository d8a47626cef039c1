//! The crates whose builds are timed.

use std::fs;
use std::path::{Path, PathBuf};

const TYPES_PER_MODULE: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    SerdeAlone,
    Schemars,
    SchemarsAndJsonschema,
    Ours,
    OursWithoutBoon,
}

use Library::*;

impl Library {
    pub fn name(self) -> &'static str {
        ["serde", "schemars", "pair", "ours", "lean"][self as usize]
    }

    fn dependencies(self) -> String {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../..")
            .canonicalize()
            .unwrap();
        let (root, has_boon) = (root.display(), self == Ours);
        match self {
            SerdeAlone => String::new(),
            Schemars => "schemars = '1'".to_owned(),
            SchemarsAndJsonschema => {
                "schemars = '1'\njsonschema = { version = '0.68', default-features = false }"
                    .to_owned()
            }
            Ours | OursWithoutBoon => format!(
                "gen-jsonschema-runtime = {{ path = '{root}/gen-jsonschema-runtime', default-features = {has_boon} }}\n\
                 [build-dependencies]\ngen-jsonschema-build = {{ path = '{root}/gen-jsonschema-build' }}"
            ),
        }
    }

    fn derive(self) -> &'static str {
        match self {
            SerdeAlone => "",
            Schemars | SchemarsAndJsonschema => ", schemars::JsonSchema",
            Ours | OursWithoutBoon => ", gen_jsonschema_runtime::JsonSchema",
        }
    }

    /// The body of `fn use_of<T>(json: &str) -> usize`, and its bounds.
    fn usage(self, decodes: bool) -> (&'static str, String) {
        let plain = if decodes {
            "usize::from(serde_json::from_str::<T>(json).is_ok())"
        } else {
            "json.len()"
        };
        let schema = "serde_json::to_string(&schemars::schema_for!(T)).unwrap().len()";
        let valid = "jsonschema::is_valid(schemars::schema_for!(T).as_value(), &serde_json::from_str(json).unwrap())";
        let ours = if decodes {
            "usize::from(T::from_reply(gen_jsonschema_runtime::Dialect::OpenAi, json).is_ok() && T::from_json(json).is_ok())"
        } else {
            plain
        };
        match self {
            SerdeAlone => ("Sized", plain.to_owned()),
            Schemars => ("schemars::JsonSchema", format!("{schema} + {plain}")),
            SchemarsAndJsonschema => (
                "schemars::JsonSchema",
                format!("{schema} + usize::from({valid}) + {plain}"),
            ),
            Ours | OursWithoutBoon => (
                "gen_jsonschema_runtime::JsonSchema",
                format!("T::schema().as_str().len() + {ours}"),
            ),
        }
    }
}

/// Writes a binary crate in which every type's schema is used. With `decodes`, every type is also read from JSON.
pub fn write(parent: &Path, library: Library, types: usize, decodes: bool) -> PathBuf {
    let name = format!(
        "{}{types}{}",
        library.name(),
        if decodes { "d" } else { "" }
    );
    let folder = parent.join(&name);
    fs::create_dir_all(folder.join("src")).unwrap();
    let serde = "serde = { version = '1', features = ['derive'] }\nserde_json = '1'";
    let manifest = format!(
        "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{serde}\n{}",
        library.dependencies()
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();

    let (bounds, body) = library.usage(decodes);
    let mut main = format!(
        "#![allow(dead_code)]\nfn use_of<T: serde::de::DeserializeOwned + {bounds}>(json: &str) -> usize {{ {body} }}\n"
    );
    if matches!(library, Ours | OursWithoutBoon) {
        fs::write(
            folder.join("build.rs"),
            "fn main() { gen_jsonschema_build::generate(); }",
        )
        .unwrap();
        main += "include!(concat!(env!(\"OUT_DIR\"), \"/jsonschema_gen.rs\"));\n";
    }
    let mut calls = String::new();
    for number in 0..types / TYPES_PER_MODULE {
        fs::write(
            folder.join(format!("src/m{number}.rs")),
            module(number, library.derive()),
        )
        .unwrap();
        main += &format!("mod m{number};\n");
        calls += &format!("    total += m{number}::run(&json);\n");
    }
    main += &format!(
        "fn main() {{\n    let json = std::env::args().collect::<String>();\n    let mut total = 0;\n{calls}    println!(\"{{total}}\");\n}}\n"
    );
    fs::write(folder.join("src/main.rs"), main).unwrap();
    folder
}

fn module(module: usize, derive: &str) -> String {
    let first = module * TYPES_PER_MODULE;
    let mut text = format!(
        "use serde::Deserialize;\nuse std::collections::BTreeMap;\n\n\
         /// How far along it is.\n#[derive(Deserialize{derive})]\n#[serde(rename_all = \"snake_case\")]\n\
         pub enum T{first} {{\n    /// Not begun.\n    Waiting,\n    InProgress,\n    Done,\n}}\n"
    );
    for number in first + 1..first + TYPES_PER_MODULE {
        let previous = if number % 3 == 0 {
            format!("Option<T{}>", number - 1)
        } else {
            "Option<u64>".to_owned()
        };
        text += &format!(
            "{}{}",
            record(number, first, &previous, derive),
            methods(number)
        );
    }
    let uses: String = (first..first + TYPES_PER_MODULE)
        .map(|number| format!("    total += crate::use_of::<T{number}>(json);\n"))
        .collect();
    text + &format!(
        "\npub fn run(json: &str) -> usize {{\n    let mut total = 1000;\n{uses}    total\n}}\n"
    )
}

fn record(number: usize, state: usize, previous: &str, derive: &str) -> String {
    format!(
        "
/// Record number {number}, with a comment that is long enough
/// to wrap.
#[derive(Deserialize{derive})]
#[serde(rename_all = \"camelCase\")]
pub struct T{number} {{
    /// What people call it.
    pub display_name: String,
    /// How many there are.
    pub count: u32,
    pub ratio: f64,
    #[serde(default)]
    pub tags: Vec<String>,
    pub state: T{state},
    pub previous: {previous},
}}
"
    )
}

fn methods(number: usize) -> String {
    format!(
        "
impl T{number} {{
    pub fn summary(&self, width: usize) -> String {{
        let mut text = String::new();
        for (index, tag) in self.tags.iter().enumerate() {{
            if index > 0 {{
                text.push_str(\", \");
            }}
            match tag.split_once('=') {{
                Some((key, value)) if key.len() < width => text.push_str(&format!(\"{{key}}: {{value}}\")),
                Some((key, _)) => text.push_str(key),
                None => text.push_str(tag),
            }}
        }}
        format!(\"{{}} ({{}}) {{text}}\", self.display_name, self.count)
    }}

    pub fn histogram(&self) -> BTreeMap<usize, u32> {{
        let mut counts = BTreeMap::new();
        for tag in &self.tags {{
            *counts.entry(tag.len() % {number}).or_insert(0) += self.count;
        }}
        counts
    }}

    pub fn score(&self, weights: &[f64]) -> Option<f64> {{
        let mut total = 0.0;
        let mut index = 0;
        while index < weights.len() {{
            total += weights[index] * self.ratio;
            index += 1;
        }}
        if total.is_finite() && self.count > 0 {{
            Some(total / f64::from(self.count))
        }} else {{
            None
        }}
    }}
}}
"
    )
}
