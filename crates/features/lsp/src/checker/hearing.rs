//! What the server says, as changes to the checker's state.

use std::time::Instant;

use serde_json::Value;

use super::{
    Checker,
    build::Build,
    document::{Document, Pull, Role},
    pull::{Method, Pulled, TSSERVER_REQUEST},
};
use crate::{
    problem::Problem,
    source::{items, path_of},
};

impl Checker {
    pub(crate) fn hear_initialized(&mut self, result: &Value) {
        let capabilities = &result["capabilities"];
        if items(&capabilities["executeCommandProvider"]["commands"]).any(|command| command == TSSERVER_REQUEST) {
            self.pull = Some(Method::Tsserver);
        } else if capabilities["diagnosticProvider"].is_object() {
            self.pull = Some(Method::Standard);
        }
        // Until it says that it has loaded the project, it answers every question with nothing.
        if result["serverInfo"]["name"] == "rust-analyzer" && self.pull.is_some() {
            (self.is_loading, self.build) = (true, Some(Build::default()));
        }
        (self.is_initialized, self.save) = (true, capabilities["textDocumentSync"]["save"].clone());
    }

    pub(crate) fn hear(&mut self, method: &str, params: &Value) {
        let id = |registration: &Value| registration["id"].to_string();
        match (method, &mut self.build) {
            ("$/progress", Some(build)) => build.hear_progress(
                params["token"].as_str().unwrap_or_default(),
                params["value"]["kind"].as_str().unwrap_or_default(),
            ),
            ("experimental/serverStatus", _) => self.hear_status(params),
            ("client/registerCapability", _) => {
                let pulls = items(&params["registrations"]).filter(|it| it["method"] == "textDocument/diagnostic");
                self.pull_registrations.extend(pulls.map(id));
            }
            // The protocol has it misspelt.
            ("client/unregisterCapability", _) => {
                self.pull_registrations.retain(|ours| items(&params["unregisterations"]).all(|it| id(it) != *ours));
            }
            ("workspace/diagnostic/refresh", _) if self.refreshes_left > 0 => {
                self.refreshes_left -= 1;
                let is_done = |it: &&mut Document| it.role == Role::Changed && matches!(it.pull, Pull::Done);
                self.documents.iter_mut().filter(is_done).for_each(Document::pull_again);
            }
            _ => {}
        }
    }

    pub(crate) fn hear_pulled(&mut self, Pulled { path, version, problems }: Pulled) {
        let is_it = |document: &&mut Document| document.path == path && document.version == version && document.is_sent;
        let Some(document) = self.documents.iter_mut().find(is_it).filter(|it| matches!(it.pull, Pull::Asked(_)))
        else {
            return;
        };
        document.pull = Pull::Done;
        match problems {
            Some(problems) => document.heard = Some((Instant::now(), problems)),
            None => document.live.is_awaited = false,
        }
    }

    pub(crate) fn hear_push(&mut self, params: &Value, problems: Vec<Problem>) {
        let Some(path) = params["uri"].as_str().and_then(path_of) else { return };
        if let Some(build) = &mut self.build {
            return build.hear_problems(path, problems);
        } else if self.pull_method().is_some() {
            return;
        }
        let Some(document) = self.documents.iter_mut().find(|it| it.path == path && it.is_sent) else { return };
        let version = params["version"].as_i64();
        self.omits_versions = version.is_none();
        if version.is_none_or(|version| version == document.version) {
            document.heard = Some((Instant::now(), problems));
        }
    }

    fn hear_status(&mut self, params: &Value) {
        let was_loading = std::mem::replace(&mut self.is_loading, params["quiescent"] == false);
        for document in self.documents.iter_mut().filter(|document| document.live.is_awaited) {
            if was_loading != self.is_loading {
                document.since = Instant::now();
                document.pull_again();
            }
        }
    }

    pub(super) fn pull_method(&self) -> Option<Method> {
        self.pull.or((!self.pull_registrations.is_empty()).then_some(Method::Standard))
    }
}
