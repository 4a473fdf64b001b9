//! The `lsp` tool: a [`Query`] from the model, and its answer as a few lines.

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Exposure, HostRef, Output, Prepared, Running, Tool, ToolError, Workspace,
    llm::{ModelInfo, ToolSpec},
    protocol::method::lsp::{Found, Operation, Place, Query},
};
use hilt_sys::{AbsPath, text};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{changes::Tracker, consent::Consent, query, report};

pub(crate) const NAME: &str = "lsp";
const MAX_BYTES: usize = 12 << 10;

#[derive(Clone)]
pub(crate) struct LspTool {
    pub(crate) tracker: Arc<Tracker>,
    pub(crate) consent: Arc<Consent>,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    operation: Operation,
    #[serde(alias = "file_path", alias = "filePath")]
    #[schemars(extend("x-path" = true))]
    path: String,
    line: Option<u32>,
    #[serde(alias = "character")]
    column: Option<u32>,
    /// A name on the line, or the name to search for.
    #[serde(alias = "query")]
    symbol: Option<String>,
}

#[async_trait]
impl Tool for LspTool {
    fn spec(&self) -> ToolSpec {
        hilt_ext::spec::<Input>(NAME, include_str!("lsp.md"))
    }

    fn exposure(&self, _: &ModelInfo) -> Exposure {
        Exposure::Deferred { group: "language server".to_owned() }
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let Input { operation, path, line, column, symbol } = hilt_ext::parse_input(input)?;
        let (query, workspace, tool) =
            (Query { operation, path, line, column, symbol }, host.workspace(), self.clone());
        let prepared =
            Prepared::new(title(&query, &workspace), query::effects(&query, &workspace), |running| async move {
                let answer = running.cancel.run_until_cancelled(tool.run(query, &running)).await;
                answer.unwrap_or_else(|| Err(ToolError::new("The question was cancelled.")))
            });
        Ok(if workspace.sources.is_trusted { prepared } else { prepared.in_order() })
    }
}

impl LspTool {
    async fn run(&self, query: Query, Running { host, bounds, .. }: &Running) -> Result<Output, ToolError> {
        let (operation, workspace) = (query.operation, host.workspace());
        let found = if workspace.sources.is_trusted {
            query::run(&query, &self.tracker, bounds.hides.clone(), host).await
        } else {
            if let Some((assignment, _)) = self.tracker.assign(&workspace.resolve(&query.path), host).await {
                self.consent.seek(&assignment.candidate.spec.id, host).await;
            }
            // Trust brings the project's own settings and rules, which only this feature's successor has.
            host.call(query).await.map_err(|error| error.message)
        };
        let found = found.map_err(ToolError::Failed)?;
        Ok(Output::text(describe(&found, operation, &workspace, MAX_BYTES.min(host.output_budget()))))
    }
}

fn title(Query { operation, path, line, symbol, .. }: &Query, workspace: &Workspace) -> String {
    let symbol = symbol.as_ref().map(|symbol| format!(" of {symbol}")).unwrap_or_default();
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let (operation, file) = (json!(operation), workspace.show(&workspace.resolve(path)));
    text::headline(&format!("Look up {}{symbol} in {file}{line}", operation.as_str().unwrap_or_default()), 200)
}

/// A file's name, and below it a line for each place.
fn describe(found: &Found, operation: Operation, workspace: &Workspace, max_bytes: usize) -> String {
    if let Some(hover) = &found.text {
        return text::abridge(hover, max_bytes).into_owned();
    } else if found.places.is_empty() {
        return "The server found nothing.".to_owned();
    }
    let (mut entries, mut last_path) = (Vec::new(), None);
    for Place { path, line, column, symbol, depth, source } in &found.places {
        let file = || AbsPath::new(path).map_or_else(|| path.clone(), |path| report::show(&path, workspace));
        let heading = if last_path.replace(path) == Some(path) { String::new() } else { file() + "\n" };
        let words = match (symbol, source) {
            (Some(caller), Some(source)) if operation == Operation::IncomingCalls => format!("in {caller}: {source}"),
            _ => symbol.clone().or_else(|| source.clone()).unwrap_or_default(),
        };
        entries.push(format!("{heading}{}{line}:{column} {words}", "  ".repeat(depth + 1)).trim_end().to_owned());
    }
    match report::fit(&entries, max_bytes) {
        (text, 0) if found.left_out == 0 => text,
        (text, cut) => format!("{text}\n[{} more are left out.]", cut + found.left_out),
    }
}
