//! What the user and the model are told about the sandbox.

use std::sync::Arc;

use hilt_ext::{
    HostRef,
    protocol::{Answer, Attendance, Level, Mode, PromptBody, View},
};
use hilt_sandbox::Sandbox;
use serde_json::Value;

use super::Confiner;
use crate::decide::{Need, Readiness};

/// Each record is the note in force, or null. The log has them, so that a resumed session knows what the model believes.
const RECORD: &str = "sandbox";
const LIFTED: &str = "Commands no longer run in a sandbox.";
const WEAKNESS: &str = "The only sandbox that works here is Landlock. It cannot hide secrets in the working folder, such as \
                        .env, and protected files there, such as git hooks, are only put back after each command.";

impl Confiner {
    /// Settles whether a weak sandbox will do. Returns what the model must be told, if that has changed.
    pub(crate) async fn before_request(&self, host: &HostRef) -> Option<String> {
        let is_wanted = self.options.enabled || host.mode() == Mode::Auto;
        let is_in_force = is_wanted && self.probed(host).await.is_ok();
        if is_in_force && host.mode() == Mode::Auto {
            self.seek_consent(host).await;
        }
        let note = is_in_force.then(|| {
            let advice =
                "If a command needs more, set outside_sandbox. That needs the user's approval, or a rule of theirs.";
            format!("Commands now run in a sandbox: {}. {advice}", self.limits(Need::Always))
        });
        // Plan mode has a sandbox of its own, and its own instructions.
        if note == standing_note(host) || host.mode() == Mode::Plan {
            return None;
        }
        host.record(RECORD, note.clone().into());
        note.or_else(|| Some(LIFTED.to_owned()))
    }

    /// For `/sandbox`.
    pub(crate) async fn describe(&self, host: &HostRef) -> View {
        let sandbox = match self.probed(host).await {
            Ok(sandbox) => sandbox,
            Err(why) => return View::markdown(format!("There is no sandbox, so a command that needs one asks. {why}")),
        };
        let (mechanism, workspace) = (sandbox.mechanism(), host.workspace());
        let (caption, need) = match host.mode() {
            Mode::Plan if !self.options.enabled => {
                (format!("Commands that are not read-only run under {mechanism}."), Need::Plan)
            }
            Mode::Plan => (format!("Every command runs under {mechanism}."), Need::Plan),
            mode if mode == Mode::Auto || self.options.enabled => {
                (format!("Every command runs under {mechanism}."), Need::Always)
            }
            mode => (
                format!("No sandbox is in force in {mode} mode. Auto mode and --sandbox would use {mechanism}."),
                Need::Always,
            ),
        };
        let mut rows = vec![["Limits".to_owned(), self.limits(need)]];
        let extras = self.options.writable.iter().filter(|_| need != Need::Plan);
        rows.extend(extras.map(|path| ["Also writable".to_owned(), workspace.resolve(path).to_string()]));
        let temporary = self.lasting.temporary.lock().as_ref().map(|folder| folder.path().display().to_string());
        rows.extend(temporary.map(|folder| ["Temporary files".to_owned(), folder]));
        rows.extend((!sandbox.guards_inside_writable()).then(|| ["Weakness".to_owned(), WEAKNESS.to_owned()]));
        if self.readiness(&workspace.env) == Readiness::Weak {
            rows.push(["Auto mode".to_owned(), "asks for commands until you accept that".to_owned()]);
        }
        View::Table { caption, rows: rows.into_iter().map(Vec::from).collect() }
    }

    /// As a clause.
    pub(super) fn limits(&self, need: Need) -> String {
        let writable = if need == Need::Plan { "$TMPDIR is" } else { "the project and $TMPDIR are" };
        let network = if self.options.network { "" } else { ", there is no network" };
        let is_weak = matches!(self.probe.get(), Some(Ok(sandbox)) if !sandbox.guards_inside_writable());
        let guarded = if is_weak && need != Need::Plan {
            "secrets outside the project and in variables are hidden, and changes to git's and agents' settings are undone"
        } else {
            "secrets are hidden, in variables too, and git's and agents' settings are read-only"
        };
        format!("only {writable} writable{network}, {guarded}")
    }

    async fn seek_consent(&self, host: &HostRef) {
        if self.lasting.consent.get().is_some() || self.readiness(&host.workspace().env) != Readiness::Weak {
            return;
        }
        let is_accepted = if host.attendance() == Attendance::Unattended {
            host.show(Level::Warning, &format!("{WEAKNESS} To accept that, set sandbox.mechanism to \"landlock\"."));
            false
        } else {
            let options = ["Run commands under Landlock", "Ask me for each command"].map(str::to_owned).into();
            let question = format!(
                "{WEAKNESS} May commands run in it without asking? To say yes for every session, set sandbox.mechanism \
                 to \"landlock\"."
            );
            let Some(answer) = host.ask(PromptBody::Choice { question, view: None, options }).await else { return };
            answer == Answer::Chosen { index: 0 }
        };
        self.lasting.consent.get_or_init(|| is_accepted);
    }

    pub(super) async fn probed(&self, host: &HostRef) -> Result<Sandbox, String> {
        if let Some(known) = self.probe.get() {
            return known.clone();
        }
        let (confiner, env) = (self.clone(), Arc::clone(&host.workspace().env));
        tokio::task::spawn_blocking(move || confiner.sandbox(&env).clone()).await.map_err(|error| error.to_string())?
    }
}

pub(crate) fn standing_note(host: &HostRef) -> Option<String> {
    if let Some(Value::String(note)) = host.records(RECORD).pop() { Some(note) } else { None }
}
