//! The points at which a feature steps into a session. Hooks run in the order in which the extensions are listed.

use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use hilt_llm::{ModelChoice, Reply, ToolSpec};
use hilt_protocol::{Always, Mode, Outcome, ToolStatus, Trigger};

use crate::{
    Charge, Command, CommandError, Compacting, Custody, Effect, Finding, Handler, HostRef, Input, Output, Permit,
    Pressure, Quote, Stage, Terms, Tool, ToolCall, ToolError, Trip, Verdict, Ward, Workspace, config,
};

pub trait Extension: Send + Sync {
    /// Called as a session opens. Read the feature's settings here, and start nothing before it is needed.
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error>;
}

/// A feature's part of one session. Every hook is optional.
#[async_trait]
pub trait Hooks: Send + Sync {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// Asked whenever one is typed or listed. Of two with one name, the earlier feature's wins.
    fn commands(&self, _host: &HostRef) -> Vec<Command> {
        Vec::new()
    }

    fn methods(&self) -> Vec<Handler> {
        Vec::new()
    }

    /// What the user should know as the session opens, such as a rule that can have no effect.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The feature's part of `hilt doctor`. All features are asked at once, and none may spend money or ask the user.
    async fn checks(&self, _host: &HostRef) -> Vec<Finding> {
        Vec::new()
    }

    /// The mode of a session for which the user has chosen none. The first answer wins.
    fn default_mode(&self) -> Option<Mode> {
        None
    }

    /// Called as an attended session opens, as each run starts, and after a clear or a change of head or folder.
    /// The run waits, so this may ask the user.
    async fn before_work(&self, _host: &HostRef) {}

    /// May edit a plain message just before it is logged; a command's expansion does not come here. After an error,
    /// which goes to the user, the message is not sent. A cancel leaves it a moment to finish.
    async fn on_input(&self, _input: &mut Input, _host: &HostRef) -> Result<(), CommandError> {
        Ok(())
    }

    /// Names a choice that the instructions rest on. A change starts a new context. Asked before each request.
    fn basis(&self, _host: &HostRef) -> Option<String> {
        None
    }

    /// A section of the system prompt. It is frozen for as long as the context lasts: say what changes in a note.
    ///
    /// This and `standing_note` are also asked for a preview, and what they log is then dropped.
    async fn instructions(&self, _host: &HostRef) -> Option<String> {
        None
    }

    /// What the model must be told again when a new context starts, such as the open tasks.
    fn standing_note(&self, _host: &HostRef) -> Option<String> {
        None
    }

    /// May return a note, which is logged and appended to the conversation, or end the run.
    async fn before_request(&self, _step: Step, _host: &HostRef) -> Result<Option<String>, StopRun> {
        Ok(None)
    }

    /// Asked before each request, and after one overflowed. The first feature with an answer wins.
    fn compact<'a>(&'a self, _pressure: Pressure, _host: &'a HostRef) -> Option<Compacting<'a>> {
        None
    }

    /// The compaction waits for it, whichever feature makes it.
    async fn on_compaction(&self, _stage: Stage, _trigger: Trigger, _host: &HostRef) {}

    /// Sends a request to another model, or after a failure to one more. The context stays. The first answer wins.
    fn route(&self, _trip: Trip<'_>, _host: &HostRef) -> Option<ModelChoice> {
        None
    }

    /// Asked before every request, whatever its purpose. It may wait, or refuse.
    async fn admit(&self, _quote: Quote<'_>, _host: &HostRef) -> Result<Option<Box<dyn Permit>>, hilt_llm::Error> {
        Ok(None)
    }

    /// Told of every attempt that was counted, whatever its purpose and its end. It must not block.
    fn charged(&self, _charge: &Charge, _host: &HostRef) {}

    /// May edit a reply before it is logged.
    async fn after_reply(&self, _reply: &mut Reply, _host: &HostRef) {}

    /// May edit a call's input. It precedes `judge`, so what was approved is what runs.
    async fn rewrite(&self, _call: &mut ToolCall, _spec: &ToolSpec, _host: &HostRef) {}

    /// For a feature that must look at the world before a call is even prepared. The screening runs after all calls
    /// before it, and after `rewrite`.
    fn screen<'a>(&'a self, _call: &ToolCall, _host: &'a HostRef) -> Option<Screening<'a>> {
        None
    }

    /// The verdict of greatest [`Decision`](crate::Decision) stands. A call that no feature judges needs approval.
    async fn judge(&self, _call: &ToolCall, _effects: &[Effect], _host: &HostRef) -> Option<Verdict> {
        None
    }

    /// Asked as it starts, and before each call while a server runs free. The first answer wins.
    async fn custody(&self, _ward: Ward, _host: &HostRef) -> Option<Custody> {
        None
    }

    /// Asked for each call that is judged.
    fn terms(&self, _host: &HostRef) -> Option<Terms> {
        None
    }

    /// A call is about to be put to the user. An allow or a deny answers in their place, and the first answer wins.
    async fn before_asking(
        &self,
        _call: &ToolCall,
        _title: &str,
        _verdict: &Verdict,
        _host: &HostRef,
    ) -> Option<Verdict> {
        None
    }

    /// Checks and keeps the rules with which the user answered an approval. The first answer wins.
    async fn remember(
        &self,
        _always: &Always,
        _call: &ToolCall,
        _effects: &[Effect],
        _host: &HostRef,
    ) -> Option<Result<(), String>> {
        None
    }

    /// An error stops the call.
    async fn before_run(&self, _call: &ToolCall, _effects: &[Effect], _host: &HostRef) -> Result<(), ToolError> {
        Ok(())
    }

    /// Sees every call's result before it is logged, whether the call ran or not. May edit it, or end the run.
    async fn after_run(&self, _finished: &mut Finished, _host: &HostRef) -> Result<(), StopRun> {
        Ok(())
    }

    /// The model has answered. A note sends it back to work, a few times at the most until the user is next asked.
    async fn on_stop(&self, _host: &HostRef) -> Option<String> {
        None
    }

    /// A run has ended, and clients have been told. Whatever takes time belongs in a task that `close` ends.
    fn run_ended(&self, _outcome: &Outcome, _host: &HostRef) {}

    /// The settings are being read again. A feature with something to keep returns its own successor, and is not closed.
    fn carry_over(&self, _workspace: &Workspace) -> Option<Result<Box<dyn Hooks>, config::Error>> {
        None
    }

    /// The session is closing, or these hooks are being replaced: end what the feature started.
    async fn close(&self, _host: &HostRef) {}
}

/// Gives the call to go on with, and why it is denied, if it is.
pub type Screening<'a> = BoxFuture<'a, (ToolCall, Option<String>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Replies so far in this run: 0 before its first request.
    pub turn: u32,
}

#[derive(Debug)]
pub struct Finished {
    pub call: ToolCall,
    /// Empty if the call did not run.
    pub effects: Vec<Effect>,
    pub status: ToolStatus,
    pub output: Output,
    /// The arguments as the model wrote them, if they could not be used.
    pub invalid_arguments: Option<String>,
}

/// Ends the run. Holds the reason, and what the user can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StopRun(pub String);
