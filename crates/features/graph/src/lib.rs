//! Questions to the code graph: the `code` tool, `/graph`, and the methods behind `hilt graph`.
//!
//! All three ask through `session`, and get the same `answer`. Nothing is read or built before the first question.

mod answer;
mod calls;
mod command;
mod git;
mod scripts;
mod session;
mod tool;

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Command, Extension, Finding, Handler, Hooks, HostRef, Tool, Workspace, config,
    protocol::method::graph::{AskGraph, GraphProgress, ListCalls},
};
use hilt_index::Exclusions;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::session::{Asker, Session};

const FEATURE: &str = "graph";

pub struct CodeGraph;

/// The `graph` key of the settings.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Without it, the model has no `code` tool and nothing is indexed.
    enabled: bool,
    /// Files and folders to leave out, written as in .gitignore.
    exclude: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { enabled: true, exclude: Vec::new() }
    }
}

impl Extension for CodeGraph {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        let settings: Settings =
            workspace.settings.get(FEATURE, "The graph of the project's code.")?.unwrap_or_default();
        if !settings.exclude.is_empty() {
            Exclusions::new(&settings.exclude)
                .map_err(|fault| workspace.settings.error_at(&[FEATURE, "exclude"], fault))?;
        }
        Ok(Box::new(SessionHooks(Arc::new(Session::new(settings)))))
    }
}

struct SessionHooks(Arc<Session>);

#[async_trait]
impl Hooks for SessionHooks {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let tool = || Arc::new(tool::Code(Arc::clone(&self.0))) as Arc<dyn Tool>;
        self.0.settings.enabled.then(tool).into_iter().collect()
    }

    fn commands(&self, _: &HostRef) -> Vec<Command> {
        vec![command::graph(Arc::clone(&self.0))]
    }

    fn methods(&self) -> Vec<Handler> {
        let [a, b, c] = std::array::from_fn(|_| Arc::clone(&self.0));
        vec![
            Handler::new(|request: AskGraph, host| async move { a.ask(request, Asker::user(host).await?).await }),
            Handler::new(|ListCalls { cursor }, host| async move { b.calls(cursor, Asker::user(host).await?).await }),
            Handler::new(|GraphProgress, _| async move { Ok(c.progress()) }),
        ]
    }

    async fn checks(&self, host: &HostRef) -> Vec<Finding> {
        let (session, workspace) = (Arc::clone(&self.0), host.workspace());
        tokio::task::spawn_blocking(move || session.finding(&workspace)).await.into_iter().collect()
    }
}
