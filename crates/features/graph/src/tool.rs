//! The `code` tool. Any answer can draw on any file, so it reads the whole folder, as a search does.

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Effect, HostRef, Output, Prepared, Running, Tool, ToolError,
    llm::ToolSpec,
    parse_input,
    protocol::method::graph::{Action, AskGraph, Detail},
    spec,
};
use hilt_sys::text::headline;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::session::{Asker, Session};

pub(crate) const NAME: &str = "code";
const TITLE_BYTES: usize = 120;

pub(crate) struct Code(pub(crate) Arc<Session>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    action: Action,
    /// A symbol (name, Owner.name, path:name or path:line), a file, a folder, or the words to search for.
    #[serde(alias = "name", alias = "symbol", alias = "query", alias = "path")]
    target: Option<String>,
    detail: Option<Detail>,
    /// For review: a git revision, if not HEAD.
    base: Option<String>,
}

#[async_trait]
impl Tool for Code {
    fn spec(&self) -> ToolSpec {
        spec::<Input>(NAME, include_str!("code.md"))
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let Input { action, target, detail, base } = parse_input(input)?;
        let (target, detail) = (target.unwrap_or_default(), detail.unwrap_or_default());
        let request = AskGraph { action, target, base, detail, limit: None };
        crate::answer::check(&request).map_err(ToolError::Input)?;
        let title = headline(&format!("Code {} {}", action.name().replace('_', " "), request.target), TITLE_BYTES);
        let (session, effects) = (Arc::clone(&self.0), vec![Effect::Read(host.workspace().folder.clone())]);
        Ok(Prepared::new(title, effects, |Running { host, cancel, bounds, live_output }| async move {
            let answer = session.ask(request, Asker { host, bounds, cancel, stays: true, live_output }).await;
            Ok(Output::text(answer.map_err(ToolError::new)?.to_string()))
        }))
    }
}
