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

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .unwrap()
}

impl Library {
    pub fn name(self) -> &'static str {
        ["serde", "schemars", "pair", "ours", "lean"][self as usize]
    }

    fn dependencies(self) -> String {
        let root = repository();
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

/// What a crate has, apart from its schema library.
#[derive(Clone, Copy)]
pub struct Workload {
    pub types: usize,
    /// Every type is also read from JSON.
    pub decodes: bool,
    /// It also runs an rmcp server on tokio, with a tool that calls reqwest.
    pub is_server: bool,
}

impl Workload {
    pub fn plain(types: usize) -> Self {
        Workload {
            types,
            decodes: false,
            is_server: false,
        }
    }

    pub fn decoded(types: usize) -> Self {
        Workload {
            decodes: true,
            ..Workload::plain(types)
        }
    }

    pub fn server(types: usize) -> Self {
        Workload {
            is_server: true,
            ..Workload::decoded(types)
        }
    }

    pub fn label(self) -> String {
        let kind = match self {
            Workload {
                is_server: true, ..
            } => " in a server",
            Workload { decodes: true, .. } => " decoded",
            _ => "",
        };
        format!("{} types{kind}", self.types)
    }
}

const SERVER_DEPENDENCIES: &str = "\
reqwest = { version = '0.13', default-features = false, features = ['json'] }
rmcp = { version = '3', features = ['macros', 'server', 'transport-io'] }
tokio = { version = '1', features = ['macros', 'rt-multi-thread'] }
";

const SERVER: &str = r#"
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};

struct Server;

#[tool_router]
impl Server {
    #[tool(description = "Fetches a page.")]
    async fn fetch(&self) -> String {
        match reqwest::get("http://localhost/").await {
            Ok(response) => response.text().await.unwrap_or_default(),
            Err(error) => error.to_string(),
        }
    }
}

#[tool_handler]
impl ServerHandler for Server {}

#[tokio::main]
pub async fn run() {
    let server = Server.serve(rmcp::transport::stdio()).await.unwrap();
    server.waiting().await.unwrap();
}
"#;

/// Writes a binary crate in which every type's schema is used.
pub fn write(parent: &Path, library: Library, workload: Workload) -> PathBuf {
    let Workload {
        types,
        decodes,
        is_server,
    } = workload;
    let name = format!("{}-{}", library.name(), workload.label().replace(' ', "-"));
    let folder = parent.join(&name);
    fs::create_dir_all(folder.join("src")).unwrap();
    let serde = "serde = { version = '1', features = ['derive'] }\nserde_json = '1'";
    let manifest = format!(
        "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{serde}\n{}{}",
        if is_server { SERVER_DEPENDENCIES } else { "" },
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
    if is_server {
        fs::write(folder.join("src/server.rs"), SERVER).unwrap();
        main += "mod server;\n";
        calls += "    server::run();\n";
    }
    main += &format!(
        "fn main() {{\n    let json = std::env::args().collect::<String>();\n    let mut total = 0;\n{calls}    println!(\"{{total}}\");\n}}\n"
    );
    fs::write(folder.join("src/main.rs"), main).unwrap();
    folder
}

/// An edit, as the text to find and what to put in its place. `#` stands for the round, so that no file comes twice.
pub type Edit = (&'static str, &'static str);

pub const BODY_EDIT: Edit = ("let mut total = 1000", "let mut total = 1000 + 1");
pub const TYPE_EDIT: Edit = ("pub count: u32,", "pub count: u32, pub more#: bool,");

pub fn edit(folder: &Path, (from, to): Edit, round: usize) {
    let path = folder.join("src/m0.rs");
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(from));
    fs::write(
        &path,
        text.replacen(from, &to.replace('#', &round.to_string()), 1),
    )
    .unwrap();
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
