//! The `apply_patch` tool, in the format that OpenAI's models are trained on.

mod hunk;
mod parse;

use async_trait::async_trait;
use hilt_ext::{
    Exposure, HostRef, Prepared, Tool, ToolError,
    llm::{EditStyle, ModelInfo, ToolSpec},
    parse_input, spec,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::parse::{Change, Section};
use crate::{
    check::Call,
    plan::{Plan, Planner, Refusal},
};

pub(crate) struct PatchTool(pub(crate) Planner);

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(alias = "input", alias = "patchText")]
    patch: String,
}

#[async_trait]
impl Tool for PatchTool {
    fn spec(&self) -> ToolSpec {
        spec::<Input>("apply_patch", include_str!("patch/apply_patch.md"))
    }

    fn exposure(&self, model: &ModelInfo) -> Exposure {
        match model.edit_style {
            EditStyle::Patch => Exposure::Loaded,
            EditStyle::Replace => Exposure::Deferred { group: "files".to_owned() },
        }
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let call = Call::with(&input);
        let Input { patch } = parse_input(input)?;
        let sections = parse::sections(&patch).map_err(|why| ToolError::new(format!("Nothing was changed. {why}")))?;
        self.0
            .prepare("Patch", call, host, move |plan| sections.iter().try_for_each(|section| add(plan, section)))
            .await
    }
}

fn add(plan: &mut Plan, section: &Section) -> Result<(), Refusal> {
    let path = plan.claim(&section.path)?;
    match &section.change {
        Change::Add(content) => plan.put(&path, content),
        Change::Delete => plan.remove(&path),
        Change::Update { move_to, hunks } => {
            let destination = match move_to {
                Some(destination) if *destination != section.path => plan.claim(destination)?,
                _ => path.clone(),
            };
            let document = plan.open(&path)?;
            let splices = hunk::place_all(&document.text, hunks).map_err(|reason| Refusal::new(&path, reason))?;
            plan.splice(&path, &destination, &document, &splices)
        }
    }
}
