//! A schema that lists the files which exist right now.

use gen_jsonschema_runtime::{Dialect, JsonSchema, RenderedSchema, Schema};
use serde::Deserialize;

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

/// Opens a file.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
struct Open {
    /// The file to open.
    #[jsonschema(schema_method = existing_files)]
    name: String,
    line: Option<u32>,
    #[serde(skip)]
    files: Vec<String>,
}

impl Open {
    fn existing_files(&self) -> Schema {
        Schema::enumeration(self.files.clone())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let entries = std::fs::read_dir(".")?.flatten();
    let files = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();

    let schema = Open {
        files,
        ..Open::default()
    }
    .rendered_schema()
    .for_dialect(Dialect::OpenAi)?;
    let open: Open = schema.decode_reply(r#"{"name": "Cargo.toml", "line": null}"#)?;
    println!("{schema:#}\n{} at {:?}", open.name, open.line);
    Ok(())
}

#[test]
fn only_a_file_that_exists_is_accepted() {
    let schema = Open {
        files: vec!["a.rs".into(), "lib.rs".into()],
        ..Open::default()
    }
    .rendered_schema();
    assert_eq!(
        schema.decode::<Open>(r#"{"name": "a.rs"}"#).unwrap().name,
        "a.rs"
    );
    assert!(
        schema
            .validate_json(r#"{"name": "lib.sr"}"#)
            .unwrap_err()
            .to_string()
            .ends_with(r#"did you mean "lib.rs"?"#)
    );
}
