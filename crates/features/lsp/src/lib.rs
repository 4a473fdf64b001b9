//! Language servers: the new errors after a change, and the `lsp` tool.
//!
//! `changes` turns the effects of calls into texts for the servers of the `fleet`. Each `server` has a `checker`, which
//! decides whether an answer is about the present text. Start reading there.

mod backoff;
mod changes;
mod checker;
mod connection;
mod consent;
mod fleet;
mod hidden;
mod launch;
mod problem;
mod query;
mod report;
mod root;
mod server;
mod settings;
mod source;
mod status;
mod table;
mod tool;
mod watch;
mod wire;

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::join_all;
use hilt_ext::{
    Command, Effect, Extension, Finding, Finished, Handler, Hooks, HostRef, Step, StopRun, Tool, ToolCall, ToolError,
    Workspace, config, protocol::ToolStatus,
};
use hilt_sys::AbsPath;

use crate::{
    changes::{Change, Tracker},
    consent::Consent,
    fleet::Fleet,
    tool::LspTool,
};

pub struct LanguageServers;

impl Extension for LanguageServers {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        Ok(Box::new(Session::new(workspace)?))
    }
}

struct Session {
    tracker: Arc<Tracker>,
    consent: Arc<Consent>,
    grounds: Grounds,
}

/// What the servers were started on, apart from their settings.
#[derive(PartialEq)]
struct Grounds {
    project: AbsPath,
    is_trusted: bool,
    is_offline: bool,
}

impl Session {
    fn new(workspace: &Workspace) -> Result<Self, config::Error> {
        let Workspace { sources, env, .. } = workspace;
        Ok(Self {
            tracker: Arc::new(Tracker::new(Fleet::new(settings::read(&workspace.settings)?))),
            consent: Arc::default(),
            grounds: Grounds {
                project: sources.root.clone(),
                is_trusted: sources.is_trusted,
                is_offline: env.is_offline(),
            },
        })
    }

    /// Hands over the changes that were waiting for trust, once these hooks have the project's settings.
    async fn submit_waiting(&self, host: &HostRef) {
        if self.grounds.is_trusted {
            let waiting = std::mem::take(&mut *self.consent.waiting.lock());
            self.tracker.submit(waiting, host).await;
        }
    }

    /// What the call has done to files that have a server.
    async fn changes(&self, Finished { effects, status, .. }: &Finished, host: &HostRef) -> Vec<Change> {
        let is_opaque = |effect: &Effect| matches!(effect, Effect::Exec(_) | Effect::Remote { .. } | Effect::Opaque(_));
        if let ([Effect::Read(path)], ToolStatus::Done, true) = (&effects[..], status, self.grounds.is_trusted) {
            self.tracker.after_read(path, host).await;
        }
        let mut changes = self.tracker.after_write(&written(effects)).await;
        if effects.iter().any(is_opaque) {
            changes.extend(self.tracker.after_command().await);
        }
        changes
    }
}

#[async_trait]
impl Hooks for Session {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        let tool = || Arc::new(LspTool { tracker: Arc::clone(&self.tracker), consent: Arc::clone(&self.consent) }) as _;
        Vec::from_iter((!self.tracker.fleet.specs.is_empty()).then(tool))
    }

    fn commands(&self, _: &HostRef) -> Vec<Command> {
        vec![status::command(&self.tracker.fleet)]
    }

    fn methods(&self) -> Vec<Handler> {
        let tracker = Arc::clone(&self.tracker);
        vec![Handler::new(|query, host| query::answer(query, tracker, host))]
    }

    fn warnings(&self) -> Vec<String> {
        self.tracker.fleet.specs.iter().filter_map(|spec| spec.warning.clone()).collect()
    }

    async fn checks(&self, host: &HostRef) -> Vec<Finding> {
        status::checks(&self.tracker.fleet, host).await
    }

    async fn before_work(&self, host: &HostRef) {
        self.tracker.fleet.enforce_custody(host).await;
        self.tracker.before_work().await;
    }

    async fn before_request(&self, _: Step, host: &HostRef) -> Result<Option<String>, StopRun> {
        let first = self.consent.waiting.lock().first().map(|change| change.path.clone());
        if let Some(candidate) = first.and_then(|path| self.tracker.fleet.candidates(&path, host).into_iter().next()) {
            self.consent.seek(&candidate.spec.id, host).await;
        }
        let lines = [self.tracker.late_news(|_| true, host).await, self.tracker.broken_promises(host)].concat();
        Ok(report::join(&lines, host.output_budget()))
    }

    async fn before_run(&self, _: &ToolCall, effects: &[Effect], host: &HostRef) -> Result<(), ToolError> {
        self.tracker.fleet.enforce_custody(host).await;
        if !self.consent.is_withheld(host) {
            for path in written(effects) {
                self.tracker.before_write(path, host).await;
            }
        }
        Ok(())
    }

    async fn after_run(&self, finished: &mut Finished, host: &HostRef) -> Result<(), StopRun> {
        self.submit_waiting(host).await;
        let mut changes = self.changes(finished, host).await;
        if !self.grounds.is_trusted {
            self.consent.waiting.lock().append(&mut changes);
        }
        let batches = self.tracker.submit(changes, host).await;
        self.tracker.end_write(&written(&finished.effects));
        let lines = join_all(batches.iter().map(|batch| batch.check(host))).await.concat();
        if let Some(report) = report::join(&lines, host.output_budget()) {
            let said = finished.output.text.trim_end();
            finished.output.text = if said.is_empty() { report } else { format!("{said}\n\n{report}") };
        }
        Ok(())
    }

    /// No later request would bring what is still pending, so even a slow server gets its time here.
    async fn on_stop(&self, host: &HostRef) -> Option<String> {
        self.submit_waiting(host).await;
        let servers = self.tracker.fleet.running();
        join_all(servers.iter().map(|server| server.until(server.spec.wait, |checker| !checker.is_pending()))).await;
        report::join(&self.tracker.late_news(|report| !report.new.is_empty(), host).await, host.output_budget())
    }

    fn carry_over(&self, workspace: &Workspace) -> Option<Result<Box<dyn Hooks>, config::Error>> {
        let mut successor = Self::new(workspace).ok().filter(|it| it.grounds.project == self.grounds.project)?;
        if successor.grounds == self.grounds && successor.tracker.fleet.specs == self.tracker.fleet.specs {
            successor.tracker = Arc::clone(&self.tracker);
        } else if self.grounds.is_trusted {
            return None;
        }
        Some(Ok(Box::new(Self { consent: Arc::clone(&self.consent), ..successor })))
    }

    async fn close(&self, host: &HostRef) {
        self.tracker.fleet.reset(host).await;
    }
}

fn written(effects: &[Effect]) -> Vec<&AbsPath> {
    effects.iter().filter_map(|effect| if let Effect::Write(path) = effect { Some(path) } else { None }).collect()
}
