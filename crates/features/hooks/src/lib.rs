//! Runs the user's own commands at points of a session, in the contracts of Damocles and of Claude Code.

mod calls;
mod config;
mod event;
mod filter;
mod occasions;
mod process;
mod reply;
mod runner;
mod screening;
mod shape;

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Command, CommandError, Effect, Extension, Finished, Hooks, HostRef, Input, Response, Screening, Stage, Step,
    StopRun, ToolCall, ToolError, Verdict, Workspace,
    config::Error,
    llm::{self, ModelChoice},
    protocol::{
        Attendance, Level, Outcome, Trigger, View,
        method::sessions::{LabelChange, LabelSession},
    },
};
use parking_lot::Mutex;

use self::{
    calls::Calls,
    config::Configured,
    event::Moment,
    reply::{Reply, Stance},
    runner::{Occasion, Runner, sentence, within_budget},
};

pub struct UserHooks;

impl Extension for UserHooks {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, Error> {
        Session::load(workspace, None)
    }
}

struct Session {
    runner: Runner,
    warnings: Vec<String>,
    /// These two outlive a reload, which may come between a hook's verdict and the call.
    calls: Arc<Calls>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    has_started: bool,
    /// A request has been made since the start or the last clear.
    has_worked: bool,
    /// A stop hook has sent the model back in this run.
    was_sent_back: bool,
    prompt: String,
    choice: Option<ModelChoice>,
    /// For the next request.
    context: Vec<String>,
}

impl Session {
    fn load(workspace: &Workspace, earlier: Option<&Self>) -> Result<Box<dyn Hooks>, Error> {
        let mut configured = Configured::load(&workspace.sources)?;
        let (calls, state) = earlier.map(|it| (Arc::clone(&it.calls), Arc::clone(&it.state))).unwrap_or_default();
        let warnings = std::mem::take(&mut configured.warnings);
        Ok(Box::new(Self { runner: Runner::new(configured, earlier.map(|it| &it.runner)), warnings, calls, state }))
    }

    async fn gather(&self, occasion: &Occasion, host: &HostRef) {
        let context = self.runner.fire(occasion, host).await.context;
        self.state.lock().context.extend(context);
    }

    fn announce_choice(&self, host: &HostRef) {
        let now = host.choice();
        let Some(before) = self.state.lock().choice.replace(now.clone()) else { return };
        let changes = [
            (Moment::ModelChange, (&before.provider, &before.model) != (&now.provider, &now.model)),
            (Moment::EffortChange, before.effort != now.effort),
        ];
        for (moment, _) in changes.into_iter().filter(|&(_, has_changed)| has_changed) {
            self.runner.announce(Occasion::plain(moment), host);
        }
    }
}

#[async_trait]
impl Hooks for Session {
    fn commands(&self, _host: &HostRef) -> Vec<Command> {
        let hooks = Arc::clone(&self.runner.hooks);
        let action = |arguments: String, host: HostRef| async move {
            match arguments.as_str() {
                "reload" => host
                    .reload()
                    .await
                    .map(|()| Response::say("Read the hooks and the settings again."))
                    .map_err(CommandError::from),
                "" if hooks.is_empty() => {
                    Ok(Response::say("No hook is in force. They go in `hooks.json`, beside `config.json`."))
                }
                "" => {
                    let row = |hook: &Arc<config::Hook>| {
                        vec![
                            hook.event.name.to_owned(),
                            hook.matcher.written.clone(),
                            hook.command.text(),
                            host.workspace().show(&hook.file),
                        ]
                    };
                    Ok(Response::Show(View::Table {
                        caption: "Hooks".to_owned(),
                        rows: hooks.iter().map(row).collect(),
                    }))
                }
                _ => Err(CommandError("Use /hooks, or /hooks reload.".to_owned())),
            }
        };
        vec![
            Command::new("hooks", "List your hooks, or read them again", action)
                .with_arguments("[reload]")
                .at_once_with(""),
        ]
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    async fn before_work(&self, host: &HostRef) {
        let has_started = std::mem::replace(&mut self.state.lock().has_started, true);
        if !self.runner.has(Moment::SessionStart) {
            return;
        }
        let source = match (has_started, host.messages().is_empty()) {
            (false, true) => "startup",
            (false, false) => "resume",
            (true, true) if std::mem::take(&mut self.state.lock().has_worked) => "clear",
            (true, _) => return,
        };
        self.gather(&occasions::start(source), host).await;
    }

    async fn on_input(&self, input: &mut Input, host: &HostRef) -> Result<(), CommandError> {
        if self.runner.hooks.is_empty() || input.text.is_empty() {
            return Ok(());
        }
        let reply = self.runner.fire(&occasions::prompt(Moment::Input, &input.text), host).await;
        if let Some(reason) = (reply.stance == Stance::Block).then_some(reply.reason).or(reply.stop) {
            return Err(CommandError(sentence("A hook blocked the message", &reason, host)));
        }
        if let Some(title) = reply.title {
            let naming = LabelSession { session: host.session_id().0.clone(), change: LabelChange::Name(title) };
            host.call(naming).await.err().inspect(|error| host.show(Level::Warning, &error.to_string()));
        }
        input.context.extend(reply.context.iter().map(|context| within_budget(context, host)));
        input.text.clone_into(&mut self.state.lock().prompt);
        Ok(())
    }

    async fn before_request(&self, step: Step, host: &HostRef) -> Result<Option<String>, StopRun> {
        if self.runner.hooks.is_empty() {
            return Ok(None);
        }
        self.calls.forget();
        self.announce_choice(host);
        if step.turn == 0 {
            let prompt = std::mem::take(&mut self.state.lock().prompt);
            self.gather(&occasions::prompt(Moment::BeforeRun, &prompt), host).await;
            self.runner.announce(Occasion::plain(Moment::RunStart), host);
        }
        self.runner.announce(Occasion::plain(Moment::Request), host);
        let mut state = self.state.lock();
        state.has_worked = true;
        let context = std::mem::take(&mut state.context).join("\n\n");
        Ok((!context.is_empty()).then(|| format!("From a hook:\n{}", within_budget(&context, host))))
    }

    async fn after_reply(&self, _reply: &mut llm::Reply, host: &HostRef) {
        self.runner.announce(Occasion::plain(Moment::Reply), host);
    }

    fn screen<'a>(&'a self, call: &ToolCall, host: &'a HostRef) -> Option<Screening<'a>> {
        let is_screened = self.runner.has(Moment::BeforeTool) && screening::concerns(&self.runner, call, host);
        let mut call = is_screened.then(|| call.clone())?;
        Some(Box::pin(async move {
            let reply = screening::screen(&self.runner, &mut call, host).await;
            let denial = self.calls.note(&call, reply, host);
            (call, denial)
        }))
    }

    async fn judge(&self, call: &ToolCall, effects: &[Effect], host: &HostRef) -> Option<Verdict> {
        let respelled =
            self.runner.has(Moment::BeforeTool).then(|| screening::respelled(call, effects, host)).flatten();
        respelled.or_else(|| self.calls.verdict(call, host))
    }

    async fn before_asking(&self, call: &ToolCall, title: &str, verdict: &Verdict, host: &HostRef) -> Option<Verdict> {
        if self.runner.hooks.is_empty() {
            return None;
        }
        let answer = self.calls.approval(&self.runner, call, verdict, host).await;
        let shown = shape::show(call, &host.workspace());
        if let (None, Attendance::Attended, Some(shown)) = (&answer, host.attendance(), shown.first()) {
            self.runner.announce(occasions::waiting(shown, title), host);
        }
        answer
    }

    async fn before_run(&self, call: &ToolCall, _effects: &[Effect], host: &HostRef) -> Result<(), ToolError> {
        self.calls.starting(call, host);
        Ok(())
    }

    async fn after_run(&self, finished: &mut Finished, host: &HostRef) -> Result<(), StopRun> {
        self.calls.after(&self.runner, finished, host).await
    }

    async fn on_compaction(&self, stage: Stage, trigger: Trigger, host: &HostRef) {
        self.runner.fire(&occasions::compaction(stage, trigger), host).await;
        if stage == Stage::Done {
            self.gather(&Occasion { only: Some(event::Contract::Claude), ..occasions::start("compact") }, host).await;
        }
    }

    async fn on_stop(&self, host: &HostRef) -> Option<String> {
        let was_sent_back = self.state.lock().was_sent_back;
        let occasion = self.runner.has(Moment::Stop).then(|| occasions::stop(was_sent_back, &host.messages()))?;
        let Reply { stance: Stance::Block, reason, stop: None, .. } = self.runner.fire(&occasion, host).await else {
            return None;
        };
        self.state.lock().was_sent_back = true;
        host.notify(Level::Info, &sentence("A hook sent the model back to work", &reason, host));
        Some(format!("A hook says that the work is not done:\n{}", within_budget(&reason, host)))
    }

    fn run_ended(&self, _outcome: &Outcome, host: &HostRef) {
        self.calls.forget();
        self.state.lock().was_sent_back = false;
        if self.runner.has(Moment::RunEnd) {
            self.runner.announce(occasions::run_end(&host.messages()), host);
        }
    }

    fn carry_over(&self, workspace: &Workspace) -> Option<Result<Box<dyn Hooks>, Error>> {
        Some(Self::load(workspace, Some(self)))
    }

    async fn close(&self, host: &HostRef) {
        self.runner.close().await;
        if self.state.lock().has_started {
            self.runner.fire(&occasions::end(), host).await;
        }
    }
}
