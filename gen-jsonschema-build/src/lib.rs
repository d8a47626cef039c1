//! Generates JSON Schemas for LLM tools and structured output from serde types, in a build script.
//!
//! ```no_run
//! // build.rs
//! gen_jsonschema_build::generate();
//! ```
//!
//! Mark types with `#[derive(gen_jsonschema_runtime::JsonSchema)]`, and put this line in the crate root:
//!
//! ```text
//! include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));
//! ```
//!
//! Settings live in `Cargo.toml`, under `[package.metadata.jsonschema]`.

mod cache;
mod cargo;
mod codegen;
mod declaration;
mod diagnostic;
mod emit;
mod files;
mod handwritten;
mod inputs;
mod invocation;
mod lower;
mod model;
mod pipeline;
mod results;
mod script;
mod source;
mod store;
#[cfg(test)]
mod tests;
mod tokens;
#[doc(hidden)]
pub mod tooling;
mod verify;
mod watch;

/// Makes the schema of each marked type in the package being built.
///
/// It writes `jsonschema/Name.json` and `Name.json.sum`, to be committed, and `$OUT_DIR/jsonschema_gen.rs`, to be
/// included. With `JSONSCHEMA_NO_CHANGES` set, it fails instead of changing a committed file.
///
/// On failure it prints every error and ends the process, which fails the build.
///
/// # Settings
///
/// These go under `[package.metadata.jsonschema]` in `Cargo.toml`.
///
/// | Key | Default | Meaning |
/// |---|---|---|
/// | `dir` | `"jsonschema"` | Where the committed files go |
/// | `pretty` | `true` | Whether they are indented |
/// | `dialects` | none | The dialects that are committed too, and that each type must fit |
/// | `roots` | none | Types that get a schema without the derive |
/// | `targets` | none | Crate roots to scan besides the library and the binaries |
/// | `definitions` | none | Files with the targets of `#[jsonschema(ref)]` |
/// | `refs` | `"marked"` | With `"repeated"`, a type that is used twice goes into `$defs` |
/// | `features` | all | The features that the committed files describe |
/// | `types` | none | The JSON of types and functions that source does not tell |
pub fn generate() {
    match pipeline::on_large_stack(script::run) {
        Ok(instructions) => print!("{instructions}"),
        Err(errors) => {
            eprint!("{errors}");
            std::process::exit(1);
        }
    }
}
