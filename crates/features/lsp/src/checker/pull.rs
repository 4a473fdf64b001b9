//! Asking a server for a file's errors. Unlike a push, the answer is about the text that was sent before the question.

use std::time::Duration;

use hilt_sys::AbsPath;
use serde_json::{Value, json};

use crate::{
    connection::Connection,
    problem::{MAX_PROBLEMS, Problem},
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
        let read = move || diagnostics.ok().flatten().as_ref().map(Problem::all_in);
        Pulled { path, version, problems: tokio::task::spawn_blocking(read).await.ok().flatten() }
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
            diagnostics.extend(items(response.get("body")?).filter_map(from_tsserver).take(MAX_PROBLEMS));
        }
        Some(diagnostics.into())
    }
}

fn from_tsserver(diagnostic: &Value) -> Option<Value> {
    let from_zero = |name| diagnostic["start"][name].as_u64()?.checked_sub(1);
    let start = json!({ "line": from_zero("line")?, "character": from_zero("offset")? });
    let related = items(&diagnostic["relatedInformation"]).filter_map(|note| {
        let file = AbsPath::new(note["span"]["file"].as_str()?)?;
        Some(json!({ "location": { "uri": uri(&file) }, "message": note["message"] }))
    });
    (diagnostic["category"] == "error").then(|| {
        let (message, code, related) = (&diagnostic["text"], &diagnostic["code"], Vec::from_iter(related));
        json!({ "range": { "start": start }, "message": message, "code": code, "relatedInformation": related })
    })
}
