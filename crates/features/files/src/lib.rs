//! The `read`, `write`, `edit` and `apply_patch` tools.
//!
//! The model sees every text file as UTF-8 with LF line ends. The three tools that change files only say which spans
//! of that text to replace: `document` turns spans into bytes, `plan` decides whether a change is safe, `check`
//! whether it parses, and `commit` puts it on disk.

mod attach;
mod check;
mod commit;
mod diff;
mod document;
mod edit;
mod indent;
mod ledger;
mod locate;
mod names;
mod patch;
mod placeholder;
mod plan;
mod read;
mod write;

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{CommandError, Extension, Hooks, HostRef, Input, Step, StopRun, Tool, Workspace, config};

use crate::{check::SyntaxCheck, plan::Planner};

pub struct Files;

impl Extension for Files {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        Ok(Box::new(Session {
            planner: Planner { ledger: Arc::default(), syntax: Arc::new(SyntaxCheck::new(workspace)?) },
        }))
    }
}

struct Session {
    planner: Planner,
}

#[async_trait]
impl Hooks for Session {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![
            Arc::new(read::ReadTool(self.planner.ledger.clone())),
            Arc::new(write::WriteTool(self.planner.clone())),
            Arc::new(edit::EditTool(self.planner.clone())),
            Arc::new(patch::PatchTool(self.planner.clone())),
        ]
    }

    async fn on_input(&self, input: &mut Input, host: &HostRef) -> Result<(), CommandError> {
        attach::images(input, host).await
    }

    async fn before_request(&self, _: Step, _: &HostRef) -> Result<Option<String>, StopRun> {
        self.planner.ledger.results_delivered();
        self.planner.syntax.results_delivered();
        Ok(None)
    }
}
