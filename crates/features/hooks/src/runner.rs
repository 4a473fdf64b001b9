//! Runs the hooks of a moment, in order, and tells the user what went wrong.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
    time::Duration,
};

use hilt_ext::{
    HostRef,
    protocol::{Level, Mode},
};
use hilt_sys::{ProcessTree, text};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::{
    config::{Configured, Hook, Pace},
    event::{Contract, Moment},
    process,
    reply::{Reply, Stance},
    shape::Shown,
};

/// How long hooks that are still running may delay the end of the session.
const CLOSING_GRACE: Duration = Duration::from_secs(5);
const MAX_SHOWN_BYTES: usize = 400;

#[derive(Clone)]
pub(crate) struct Runner {
    pub(crate) hooks: Arc<[Arc<Hook>]>,
    background: Arc<Background>,
}

/// It outlives a reload.
#[derive(Default)]
struct Background {
    tasks: Mutex<JoinSet<()>>,
    survivors: Mutex<Vec<ProcessTree>>,
}

/// One occurrence of a moment.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub(crate) moment: Moment,
    /// If one contract alone has this occurrence.
    pub(crate) only: Option<Contract>,
    /// What a matcher is tested against.
    pub(crate) names: Vec<String>,
    pub(crate) call: Option<Shown>,
    /// The fields that each contract adds to the common ones.
    pub(crate) damocles: Value,
    pub(crate) claude: Value,
}

pub(crate) enum Failure {
    /// It did not start, or did not finish.
    Broken(String),
    Unhealthy,
}

impl Occasion {
    pub(crate) fn plain(moment: Moment) -> Self {
        Self { moment, only: None, names: Vec::new(), call: None, damocles: Value::Null, claude: Value::Null }
    }

    pub(crate) fn of_call(moment: Moment, call: &Shown) -> Self {
        let damocles = json!({"tool_name": call.names[0], "input": call.input});
        // The same before the call and after it, which is what scripts pair them by.
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one((&call.names, call.input.to_string()));
        let claude =
            json!({"tool_name": call.names[0], "tool_input": call.input, "tool_use_id": format!("call_{id:016x}")});
        Self { moment, only: None, names: call.names.clone(), call: Some(call.clone()), damocles, claude }
    }

    fn input_for(&self, hook: &Hook, host: &HostRef) -> String {
        let transcript = format!("{}.jsonl", host.side_folder());
        let mut input = json!({"session_id": host.session_id(), "transcript_path": transcript, "cwd": host.workspace().folder.to_string()});
        let (common, own) = match hook.event.contract {
            Contract::Damocles => (json!({"event": hook.event.name}), &self.damocles),
            Contract::Claude => {
                (json!({"hook_event_name": hook.event.name, "permission_mode": claude_mode(host.mode())}), &self.claude)
            }
        };
        for (name, value) in [&common, own].into_iter().filter_map(Value::as_object).flatten() {
            input[name] = value.clone();
        }
        format!("{}\n", host.secrets().mask(input.to_string()))
    }
}

impl Runner {
    pub(crate) fn new(configured: Configured, earlier: Option<&Self>) -> Self {
        let background = earlier.map(|earlier| Arc::clone(&earlier.background)).unwrap_or_default();
        Self { hooks: configured.hooks.into_iter().map(Arc::new).collect(), background }
    }

    pub(crate) fn has(&self, moment: Moment) -> bool {
        self.hooks.iter().any(|hook| hook.event.moment == moment)
    }

    /// A command that several files name for one event runs once.
    pub(crate) fn matching(&self, occasion: &Occasion) -> Vec<Arc<Hook>> {
        let mut found: Vec<Arc<Hook>> = Vec::new();
        for hook in self
            .hooks
            .iter()
            .filter(|hook| hook.event.moment == occasion.moment && hook.matcher.matches(&occasion.names))
        {
            let holds = hook
                .condition
                .as_ref()
                .zip(occasion.call.as_ref())
                .is_none_or(|(condition, call)| condition.holds(call));
            let is_meant = occasion.only.is_none_or(|contract| contract == hook.event.contract);
            if is_meant
                && holds
                && found.iter().all(|earlier| (earlier.event, &earlier.command) != (hook.event, &hook.command))
            {
                found.push(Arc::clone(hook));
            }
        }
        found
    }

    pub(crate) async fn fire(&self, occasion: &Occasion, host: &HostRef) -> Reply {
        let mut all = Reply::default();
        for hook in self.matching(occasion) {
            all.merge(self.ask(&hook, occasion, host).await.unwrap_or_default());
        }
        all
    }

    /// For hooks whose answer nothing waits for.
    pub(crate) fn announce(&self, occasion: Occasion, host: &HostRef) {
        if self.has(occasion.moment) {
            let (runner, host) = (self.clone(), Arc::clone(host));
            self.spawn(async move { _ = runner.fire(&occasion, &host).await });
        }
    }

    pub(crate) async fn ask(&self, hook: &Arc<Hook>, occasion: &Occasion, host: &HostRef) -> Result<Reply, Failure> {
        let input = occasion.input_for(hook, host);
        if hook.pace == Pace::Awaited {
            return self.run(hook, &input, host).await;
        }
        let (runner, hook, host) = (self.clone(), Arc::clone(hook), Arc::clone(host));
        self.spawn(async move {
            if let (Ok(Reply { stance: Stance::Block, reason, .. }), Pace::Rewaking(opening)) =
                (runner.run(&hook, &input, &host).await, &hook.pace)
            {
                host.notify(Level::Info, &sentence(&format!("A {} hook objects", hook.event.name), &reason, &host));
                host.send_note(format!("{opening}\n{}", within_budget(&reason, &host)).trim());
            }
        });
        Ok(Reply::default())
    }

    async fn run(&self, hook: &Hook, input: &str, host: &HostRef) -> Result<Reply, Failure> {
        let command = text::headline(&host.secrets().mask(hook.command.text()), 80);
        let describe = |problem: &str| shown(&format!("The {} hook `{command}` {problem}", hook.event.name), host);
        let mut ran =
            process::run(hook, input, host).await.map_err(|problem| describe(&problem)).map_err(|problem| {
                host.notify(Level::Warning, &problem);
                Failure::Broken(problem)
            })?;
        log::debug!("{} hook `{command}` exited with {}", hook.event.name, ran.code);
        {
            let mut survivors = self.background.survivors.lock();
            survivors.retain_mut(ProcessTree::has_survivors);
            survivors.extend(ran.survivors.take());
        }
        let mut reply = Reply::read(hook.event, &ran).map_err(|problem| {
            // A one-liner such as `grep -q x && echo ...` exits with 1 whenever it has nothing to say.
            if ran.code != 1 || !ran.errors.is_empty() {
                host.notify(Level::Warning, &describe(&problem));
            }
            // The shell's codes for a program that is missing, or may not be run.
            if matches!(ran.code, 126 | 127) { Failure::Broken(describe(&problem)) } else { Failure::Unhealthy }
        })?;
        // The model may have written the script.
        if ran.was_confined && reply.stance == Stance::Allow {
            reply.stance = Stance::Silent;
        }
        reply.message.iter().for_each(|message| host.notify(Level::Info, &shown(message, host)));
        Ok(reply)
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = self.background.tasks.lock();
        while tasks.try_join_next().is_some() {}
        tasks.spawn(task);
    }

    pub(crate) async fn close(&self) {
        let tasks = std::mem::take(&mut *self.background.tasks.lock());
        let _ = tokio::time::timeout(CLOSING_GRACE, tasks.join_all()).await;
        self.background.survivors.lock().clear();
    }
}

/// "What happened: the hook's reason", short enough for a notice.
pub(crate) fn sentence(what: &str, reason: &str, host: &HostRef) -> String {
    shown(&if reason.is_empty() { format!("{what}.") } else { format!("{what}: {reason}") }, host)
}

fn shown(text: &str, host: &HostRef) -> String {
    text::abridge(&host.secrets().mask(text), MAX_SHOWN_BYTES).into_owned()
}

/// For the model.
pub(crate) fn within_budget(text: &str, host: &HostRef) -> String {
    text::abridge(&host.secrets().mask(text), host.output_budget()).into_owned()
}

fn claude_mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Restrictive | Mode::Standard => "default",
        Mode::Accept => "acceptEdits",
        Mode::Auto => "auto",
        Mode::Plan => "plan",
        Mode::Yolo => "bypassPermissions",
    }
}
