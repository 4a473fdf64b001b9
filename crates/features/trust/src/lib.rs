//! Asks whether a project's own files may configure the agent, and names what is skipped while they may not.
//!
//! The rule itself is in `hilt_config::Sources`, which hands no feature a file from an untrusted project.

mod changed;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use async_trait::async_trait;
use hilt_ext::{
    Command, CommandError, Extension, Finding, Handler, Hooks, HostRef, Response, Step, StopRun, Workspace,
    config::{
        self,
        programs::{self, Program},
        trust::{self, Decision},
    },
    protocol::{
        Answer, Attendance, Error, ErrorKind, Level, PromptBody, View,
        method::trust::{ChangeTrust, SeekTrust, TrustReport},
    },
};
use parking_lot::Mutex;

const WARNING: &str = "They can steer the agent, allow commands, and choose the server that gets your code.";
const NOT_IN_FORCE: &str = "Your decision on trusting this folder cannot take effect.";

pub struct Trust;

impl Extension for Trust {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        Ok(Box::new(Gate { was_granted: is_granted(workspace), ..Gate::default() }))
    }
}

#[derive(Default)]
struct Gate {
    /// The user has been asked or told.
    is_settled: Arc<AtomicBool>,
    /// The same, about programs that have changed since they trusted the project.
    has_raised_changes: AtomicBool,
    /// What was on record as the settings were read. A flag may have overruled it.
    was_granted: bool,
    /// Why the user's decision is not in force in this run.
    failure: Mutex<Option<Error>>,
}

#[async_trait]
impl Hooks for Gate {
    fn commands(&self, _: &HostRef) -> Vec<Command> {
        let description = "Show or change whether this project's own files are used";
        vec![Command::new("trust", description, command).with_arguments("[grant | revoke]")]
    }

    fn methods(&self) -> Vec<Handler> {
        let is_settled = Arc::clone(&self.is_settled);
        vec![Handler::new(change), Handler::new(|wanted, host| seek(wanted, is_settled, host))]
    }

    async fn checks(&self, host: &HostRef) -> Vec<Finding> {
        let report = report(&host.workspace());
        vec![match report.skipped() {
            Some(skipped) => Finding::warning("trust", skipped, "If you trust them, run `hilt trust`."),
            None if report.trusted => Finding::ok("trust", format!("{} is trusted.", report.folder.display())),
            None => Finding::ok("trust", "This project has no files that need your trust."),
        }]
    }

    async fn before_work(&self, host: &HostRef) {
        let outcome = self.settle(host).await;
        if let Err(error) = &outcome {
            host.show(Level::Warning, &format!("{NOT_IN_FORCE} {error}"));
        }
        *self.failure.lock() = outcome.err();
    }

    /// To go on would be to work without the project's deny rules, or with files that are no longer trusted.
    async fn before_request(&self, _: Step, _: &HostRef) -> Result<Option<String>, StopRun> {
        let stop = |error: &Error| StopRun(format!("{NOT_IN_FORCE} {error}"));
        self.failure.lock().as_ref().map(stop).map_or(Ok(None), Err)
    }

    fn basis(&self, host: &HostRef) -> Option<String> {
        host.workspace().sources.is_trusted.then(|| "trusted".to_owned())
    }
}

impl Gate {
    /// Looks again at each run, since a checkout can bring such files, and another process can decide.
    async fn settle(&self, host: &HostRef) -> Result<(), Error> {
        let workspace = host.workspace();
        if is_granted(&workspace) != self.was_granted {
            return host.reload().await;
        } else if workspace.sources.is_trusted {
            return changed::settle(&self.has_raised_changes, host).await;
        }
        let Some(skipped) = report(&workspace).skipped().filter(|_| !self.is_settled.swap(true, Relaxed)) else {
            return Ok(());
        };
        if trust::decision(&workspace.dirs, &workspace.sources.root).is_none()
            && host.attendance() == Attendance::Attended
        {
            return ask(None, host).await;
        }
        tell(&skipped, host);
        Ok(())
    }
}

fn tell(skipped: &str, host: &HostRef) {
    let advice = match host.attendance() {
        Attendance::Attended => "`/trust grant` changes that.",
        Attendance::Unattended => "Run `hilt trust`, or pass --trust for one run.",
    };
    host.show(Level::Warning, &format!("{skipped} {advice}"));
}

fn is_granted(workspace: &Workspace) -> bool {
    trust::decision(&workspace.dirs, &workspace.sources.root) == Some(Decision::Trusted)
}

async fn command(arguments: String, host: HostRef) -> Result<Response, CommandError> {
    let wanted = match arguments.to_lowercase().as_str() {
        "" => ChangeTrust::Report,
        "grant" => ChangeTrust::Grant,
        "revoke" => ChangeTrust::Revoke,
        _ => return Err("Use /trust, /trust grant or /trust revoke.".into()),
    };
    Ok(Response::Show(change(wanted, host).await?.view()))
}

async fn change(wanted: ChangeTrust, host: HostRef) -> Result<TrustReport, Error> {
    match wanted {
        ChangeTrust::Ask if !host.workspace().sources.is_trusted => ask(None, &host).await?,
        ChangeTrust::Ask | ChangeTrust::Report => {}
        ChangeTrust::Grant => grant(&programs::in_project(&host.workspace().sources), &host).await?,
        ChangeTrust::Revoke => {
            save(Decision::Untrusted, &host.workspace())?;
            host.reload().await?;
        }
    }
    Ok(report(&host.workspace()))
}

async fn seek(wanted: SeekTrust, is_settled: Arc<AtomicBool>, host: HostRef) -> Result<TrustReport, Error> {
    let workspace = host.workspace();
    let is_open = !workspace.sources.is_trusted && trust::decision(&workspace.dirs, &workspace.sources.root).is_none();
    if is_open && host.attendance() == Attendance::Attended && !is_settled.swap(true, Relaxed) {
        ask(Some(&wanted.reason), &host).await?;
    }
    Ok(report(&host.workspace()))
}

async fn ask(reason: Option<&str>, host: &HostRef) -> Result<(), Error> {
    let TrustReport { folder, files, .. } = report(&host.workspace());
    // What changes while the question is open is not covered by the answer.
    let programs = programs::in_project(&host.workspace().sources);
    let reason = reason.or(files.is_empty().then_some("Settings in a project count only if it is trusted."));
    let reason = reason.map(|reason| format!("{reason} ")).unwrap_or_default();
    let prompt = PromptBody::Choice {
        question: format!("{reason}Do you trust the files in {}? {WARNING}", folder.display()),
        view: Some(View::Table { caption: String::new(), rows: files.into_iter().map(|file| vec![file]).collect() }),
        options: ["Trust this project", "Not now", "Never"].map(str::to_owned).into(),
    };
    match host.ask(prompt).await {
        Some(Answer::Chosen { index: 0 }) => grant(&programs, host).await,
        Some(Answer::Chosen { index: 2 }) => save(Decision::Untrusted, &host.workspace()),
        _ => Ok(()),
    }
}

async fn grant(programs: &[Program], host: &HostRef) -> Result<(), Error> {
    save(Decision::Trusted, &host.workspace())?;
    accept(programs, host).await
}

async fn accept(programs: &[Program], host: &HostRef) -> Result<(), Error> {
    let Workspace { dirs, sources, .. } = &*host.workspace();
    trust::accept(dirs, &sources.root, programs).map_err(|error| not_saved(&error, &host.workspace()))?;
    host.reload().await
}

fn save(decision: Decision, workspace: &Workspace) -> Result<(), Error> {
    trust::decide(&workspace.dirs, &workspace.sources.root, decision).map_err(|error| not_saved(&error, workspace))
}

fn not_saved(error: &std::io::Error, workspace: &Workspace) -> Error {
    Error::new(ErrorKind::Storage, format!("Cannot save the decision in {}: {error}.", workspace.dirs.data))
}

fn report(workspace: &Workspace) -> TrustReport {
    let sources = &workspace.sources;
    let files = sources.project_files().iter().map(|path| workspace.show(path)).collect();
    let changed = workspace.settings.withheld_programs().iter().map(|it| changed::name(it, workspace)).collect();
    TrustReport { folder: sources.root.to_path_buf(), trusted: sources.is_trusted, files, changed }
}
