//! The `write` tool.

use async_trait::async_trait;
use hilt_ext::{HostRef, Prepared, Tool, ToolError, llm::ToolSpec, parse_input, spec};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{check::Call, plan::Planner};

pub(crate) struct WriteTool(pub(crate) Planner);

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(alias = "file_path", alias = "filePath")]
    #[schemars(extend("x-path" = true))]
    path: String,
    #[serde(alias = "contents", alias = "file_text")]
    content: String,
}

#[async_trait]
impl Tool for WriteTool {
    fn spec(&self) -> ToolSpec {
        spec::<Input>("write", include_str!("write.md"))
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let call = Call::with(&input);
        let Input { path, content } = parse_input(input)?;
        self.0
            .prepare("Write", call, host, move |plan| {
                let path = plan.claim(&path)?;
                plan.put(&path, &content)
            })
            .await
    }
}
