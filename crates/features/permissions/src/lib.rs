//! Decides which tool calls may run, and within which bounds.
//!
//! A decision has three stages, which `judge` ties together:
//!
//! 1. `rules` compiles the rules of every settings file, of the session and of other features.
//! 2. `claims` turns the call's effects into claims. It looks at the disk, and asks `places` what is secret or protected.
//! 3. `decide` is one pure function from rules, claims and mode to a verdict. Start reading there.

mod advice;
mod claims;
mod commands;
mod decide;
mod judge;
mod passwords;
mod places;
mod remember;
mod rules;
mod sandbox;
mod why;

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Command, Custody, Decision, Effect, Extension, Finding, Finished, Handler, Hooks, HostRef, Step, StopRun, ToolCall,
    ToolError, Verdict, Ward, Workspace, config,
    protocol::{Always, Mode, ToolStatus},
};
use hilt_sys::AbsPath;

use crate::{judge::Judge, rules::live::LiveRules, sandbox::Confiner};

pub struct Permissions;

impl Extension for Permissions {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        Gate::attach(workspace, None)
    }
}

struct Gate(Arc<Judge>);

impl Gate {
    fn attach(workspace: &Workspace, earlier: Option<&Confiner>) -> Result<Box<dyn Hooks>, config::Error> {
        let files = LiveRules::load(workspace)?;
        let confiner = Confiner::new(workspace, &files, earlier)?;
        Ok(Box::new(Self(Arc::new(Judge::new(files, confiner)))))
    }
}

#[async_trait]
impl Hooks for Gate {
    fn commands(&self, _: &HostRef) -> Vec<Command> {
        commands::all(&self.0)
    }

    fn methods(&self) -> Vec<Handler> {
        vec![Handler::new(why::answer)]
    }

    fn warnings(&self) -> Vec<String> {
        self.0.files.warnings.clone()
    }

    async fn checks(&self, host: &HostRef) -> Vec<Finding> {
        self.0.confiner.checks(host).await
    }

    fn default_mode(&self) -> Option<Mode> {
        self.0.files.default_mode
    }

    async fn before_work(&self, host: &HostRef) {
        Confiner::recover(host).await;
        self.0.forget_places();
    }

    fn standing_note(&self, host: &HostRef) -> Option<String> {
        sandbox::notes::standing_note(host)
    }

    async fn before_request(&self, _: Step, host: &HostRef) -> Result<Option<String>, StopRun> {
        self.0.filed_rules(host).map_err(|error| StopRun(error.to_string()))?;
        Ok(self.0.confiner.before_request(host).await)
    }

    async fn judge(&self, call: &ToolCall, effects: &[Effect], host: &HostRef) -> Option<Verdict> {
        Some(match self.0.case(&call.name, effects, host) {
            Ok(case) => self.0.verdict(case, host).await,
            Err(error) => Verdict::new(Decision::Deny, format!("Nothing runs while the rules cannot be read. {error}")),
        })
    }

    async fn custody(&self, ward: Ward, host: &HostRef) -> Option<Custody> {
        Some(sandbox::custody::decide(ward, &self.0, host).await)
    }

    async fn remember(
        &self,
        always: &Always,
        call: &ToolCall,
        effects: &[Effect],
        host: &HostRef,
    ) -> Option<Result<(), String>> {
        Some(remember::remember(&self.0, always, call, effects, host).await)
    }

    async fn before_run(&self, _: &ToolCall, effects: &[Effect], host: &HostRef) -> Result<(), ToolError> {
        if written(effects).next().is_some() {
            self.0.confiner.before_write(host).await;
        }
        Ok(())
    }

    async fn after_run(&self, finished: &mut Finished, _: &HostRef) -> Result<(), StopRun> {
        passwords::mask_in(finished);
        if let [Effect::Read(path)] = &finished.effects[..]
            && let Some(private) = self.0.confiner.in_private_tmp(path).await
        {
            let note = format!("\n\nSandboxed commands have a /tmp of their own. What they call {path} is {private}.");
            finished.output.text.push_str(&note);
        }
        if finished.status == ToolStatus::Done {
            self.0.confiner.after_write(written(&finished.effects).cloned().collect()).await;
        }
        Ok(())
    }

    fn carry_over(&self, workspace: &Workspace) -> Option<Result<Box<dyn Hooks>, config::Error>> {
        Some(Self::attach(workspace, Some(&self.0.confiner)))
    }

    async fn close(&self, _: &HostRef) {
        self.0.confiner.close().await;
    }
}

fn written(effects: &[Effect]) -> impl Iterator<Item = &AbsPath> {
    effects.iter().filter_map(|effect| if let Effect::Write(path) = effect { Some(path) } else { None })
}
