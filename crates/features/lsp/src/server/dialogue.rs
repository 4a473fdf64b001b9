//! The handshake, and hilt's answers to a server. A server gets to read its settings, and to change nothing.

use serde_json::{Map, Value, json};

use super::Server;
use crate::{
    connection::Failure,
    problem::Problem,
    source::{items, one_line, uri},
};

impl Server {
    pub(super) async fn shake_hands(&self) -> Result<(), Failure> {
        let params = json!({
            // In the sandbox hilt's process cannot be seen, and a server that missed it would exit.
            "processId": null,
            "clientInfo": { "name": "hilt", "version": env!("CARGO_PKG_VERSION") },
            "rootUri": uri(&self.root),
            "workspaceFolders": self.folders(),
            "initializationOptions": self.initialization(),
            "capabilities": capabilities(&self.spec.id),
        });
        let result = self.connection.request("initialize", params).await?;
        self.connection.notify("initialized", json!({}));
        self.checker.lock().hear_initialized(&result);
        if !self.spec.settings.is_empty() {
            self.connection.notify("workspace/didChangeConfiguration", json!({ "settings": self.spec.settings }));
        }
        Ok(())
    }

    pub(super) fn hear(&self, message: Value) {
        let Some(method) = message["method"].as_str() else { return self.connection.deliver(message) };
        let params = &message["params"];
        if let Some(id) = message.get("id") {
            self.connection.respond(id, self.answer(method, params));
        }
        let is_warning = matches!(params["type"].as_u64(), Some(1 | 2));
        if (method == "window/showMessage" && is_warning) || method == "experimental/serverStatus" {
            *self.remark.lock() = params["message"].as_str().map(|remark| one_line(remark, 400));
        }
        if method == "textDocument/publishDiagnostics" {
            let problems = Problem::all_in(&params["diagnostics"]);
            return self.with(|checker| checker.hear_push(params, problems));
        }
        self.with(|checker| checker.hear(method, params));
    }

    fn answer(&self, method: &str, params: &Value) -> Option<Value> {
        Some(match method {
            "workspace/configuration" => {
                let settings = self.settings();
                let section = |item: &Value| {
                    let keys = item["section"].as_str().unwrap_or_default().split('.').filter(|key| !key.is_empty());
                    keys.fold(&settings, |settings, key| &settings[key]).clone()
                };
                items(&params["items"]).map(section).collect()
            }
            "workspace/workspaceFolders" => self.folders(),
            "workspace/applyEdit" => json!({ "applied": false }),
            "window/showDocument" => json!({ "success": false }),
            "client/registerCapability"
            | "client/unregisterCapability"
            | "window/showMessageRequest"
            | "window/workDoneProgress/create"
            | "workspace/diagnostic/refresh" => Value::Null,
            _ => return None,
        })
    }

    fn folders(&self) -> Value {
        json!([{ "uri": uri(&self.root), "name": self.root.file_name().unwrap_or_default().to_string_lossy() }])
    }

    fn initialization(&self) -> Map<String, Value> {
        let mut options = self.spec.initialization.clone();
        if self.spec.id == "typescript" {
            // It would download type packages that nobody has asked for.
            options.entry("disableAutomaticTypingAcquisition").or_insert(json!(true));
            // Its second process answers while the first is loading, and knows only the one file.
            options.entry("tsserver").or_insert(json!({ "useSyntaxServer": "never" }));
        }
        options
    }

    fn settings(&self) -> Value {
        let mut settings = self.spec.settings.clone();
        let python = self.root.join(".venv/bin/python");
        // Unless the environment is active, every import from it would be an error.
        if self.spec.id == "pyright"
            && python.exists()
            && let Value::Object(section) = settings.entry("python").or_insert(json!({}))
        {
            section.entry("pythonPath").or_insert(python.to_string().into());
        }
        settings.into()
    }
}

/// It does not offer to watch files, so a server that can does so itself. The others take the events all the same.
fn capabilities(server: &str) -> Value {
    // Until it has the answer, it would ignore the files that it is sent. It takes its settings unasked too.
    let may_ask = server != "bash-language-server";
    json!({
        "general": { "positionEncodings": ["utf-16"] },
        "window": { "workDoneProgress": true },
        "workspace": { "configuration": may_ask, "workspaceFolders": true, "symbol": {}, "diagnostics": { "refreshSupport": true } },
        "textDocument": {
            "synchronization": { "didSave": true },
            // Or a server folds its notes into the message, and nobody can tell which file they quote.
            "publishDiagnostics": { "versionSupport": true, "relatedInformation": true },
            "diagnostic": { "dynamicRegistration": true, "relatedInformation": true },
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "declaration": {},
            "definition": {},
            "references": {},
            "implementation": {},
            "callHierarchy": {},
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": Vec::from_iter(1..=26) } },
        },
        "experimental": { "serverStatusNotification": true },
    })
}
