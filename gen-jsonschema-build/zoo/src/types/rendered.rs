use super::prelude::*;
use gen_jsonschema_runtime::{Field, Schema};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Edit {
    pub from: inner::Middle,
    #[serde(flatten)]
    pub to: Box<inner::Place>,
    pub steps: Vec<inner::Step>,
    /// The mode.
    #[jsonschema(schema_fn = named_after)]
    pub mode: Option<String>,
}

fn named_after(field: &Field) -> Schema {
    Schema::enumeration([field.name(), field.description().unwrap_or_default()])
}

impl Edit {
    pub fn between(from: &[&str], to: &[&str]) -> Self {
        Edit {
            from: inner::Middle::among(from),
            to: Box::new(inner::Place::among(to)),
            steps: Vec::new(),
            mode: None,
        }
    }
}

pub mod inner {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[jsonschema(nested)]
    pub struct Middle {
        place: Place,
    }

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[jsonschema(nested)]
    pub struct Place {
        /// A file that exists.
        #[jsonschema(schema_method = files)]
        file: String,
        #[serde(rename = "lineNumber")]
        #[jsonschema(schema_method_with_field = lines)]
        line: u8,
        #[serde(skip)]
        existing: Vec<String>,
    }

    impl Middle {
        pub fn among(files: &[&str]) -> Self {
            Middle {
                place: Place::among(files),
            }
        }
    }

    impl Place {
        pub fn among(files: &[&str]) -> Self {
            Place {
                file: String::new(),
                line: 0,
                existing: files.iter().map(ToString::to_string).collect(),
            }
        }

        fn files(&self) -> Schema {
            Schema::enumeration(self.existing.clone())
        }

        fn lines(&self, field: &Field) -> Schema {
            Schema::integer()
                .keyword("maximum", self.existing.len())
                .description(format!("{} {}", field.name(), field.rust_name()))
        }
    }

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[jsonschema(nested)]
    pub enum Step {
        Run {
            #[jsonschema(schema_fn = Self::programs)]
            program: String,
        },
    }

    impl Step {
        fn programs(_: &Field) -> Schema {
            Schema::reference("Program").definition("Program", Schema::enumeration(["ls", "cat"]))
        }
    }
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[jsonschema(schema_fn = percent)]
pub struct Percent(u8);

fn percent() -> Schema {
    Schema::integer()
        .keyword("minimum", 0)
        .keyword("maximum", 100)
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Progress {
    pub done: Option<Percent>,
}
