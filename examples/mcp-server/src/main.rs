//! An MCP server on rmcp, over standard input and output.

use gen_jsonschema_runtime::{Checked, JsonSchema};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{Json, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};

include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));

#[derive(Deserialize, JsonSchema)]
struct Measure {
    /// The outline to measure.
    outline: Section,
    /// How many levels to count.
    #[jsonschema(minimum = 1)]
    depth: u8,
}

#[derive(Deserialize)]
struct Section {
    title: String,
    #[serde(default)]
    below: Vec<Section>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all(serialize = "camelCase"))]
#[jsonschema(output)]
struct Size {
    word_count: usize,
}

impl Section {
    fn words(&self, depth: u8) -> usize {
        let below = self
            .below
            .iter()
            .filter(|_| depth > 1)
            .map(|section| section.words(depth - 1));
        self.title.split_whitespace().count() + below.sum::<usize>()
    }
}

struct Server;

#[tool_router]
impl Server {
    #[tool(description = "Counts the words in an outline's titles.")]
    fn measure(&self, Parameters(arguments): Parameters<Checked<Measure>>) -> Json<Checked<Size>> {
        Json(Checked(Size {
            word_count: arguments.outline.words(arguments.depth),
        }))
    }
}

#[tool_handler]
impl ServerHandler for Server {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Server
        .serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}

#[cfg(test)]
mod tests;
