//! Asking a server for a file's errors. Unlike a push, the answer is about the text that was sent before the question.

use std::time::Duration;

use hilt_sys::AbsPath;
use serde_json::{Value, json};

use crate::{
    connection::Connection,
    problem::Problem,
    source::{items, uri},
};

/// typescript-language-server pushes without a version, and not at all for a file that stays clean. This gets past it.
pub(super) const TSSERVER_REQUEST: &str = "typescript.tsserverRequest";
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(super) enum Method {
    Standard,
    Tsserver,
}

pub(crate) struct Pulled {
    pub(super) path: AbsPath,
    pub(super) version: i64,
    /// `None` if the server could not say.
    pub(super) problems: Option<Vec<Problem>>,
}

impl Method {
    pub(super) async fn pull(self, connection: &Connection, path: AbsPath, version: i64) -> Pulled {
        let diagnostics = tokio::time::timeout(TIME_LIMIT, self.diagnostics(connection, uri(&path))).await;
        Pulled { path, version, problems: diagnostics.ok().flatten().as_ref().map(Problem::all_in) }
    }

    async fn diagnostics(self, connection: &Connection, uri: String) -> Option<Value> {
        if let Self::Standard = self {
            let report = connection.request("textDocument/diagnostic", json!({ "textDocument": { "uri": uri } })).await;
            return report.ok()?.get_mut("items").map(Value::take);
        }
        let mut diagnostics = Vec::new();
        for command in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let params = json!({ "command": TSSERVER_REQUEST, "arguments": [command, { "file": uri }] });
            let response = connection.request("workspace/executeCommand", params).await.ok()?;
            diagnostics.extend(items(response.get("body")?).filter_map(from_tsserver));
        }
        Some(diagnostics.into())
    }
}

fn from_tsserver(diagnostic: &Value) -> Option<Value> {
    let from_zero = |name| diagnostic["start"][name].as_u64()?.checked_sub(1);
    let start = json!({ "line": from_zero("line")?, "character": from_zero("offset")? });
    (diagnostic["category"] == "error")
        .then(|| json!({ "range": { "start": start }, "message": diagnostic["text"], "code": diagnostic["code"] }))
}
