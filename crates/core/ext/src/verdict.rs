//! Whether a call may run, and within which bounds.

use std::{io, path::Path, sync::Arc};

use async_trait::async_trait;
use hilt_protocol::method::permissions::{Ruling, TraceStep};
use hilt_sys::AbsPath;
use tokio::process::Command;

#[derive(Clone)]
pub struct Verdict {
    pub decision: Decision,
    /// Shown to the user and, on a denial, to the model.
    pub reason: String,
    /// For an ask: a sentence with the flag or rule that lets the call run where nobody can be asked.
    pub remedy: Option<String>,
    /// For an ask: short rules to offer as "always".
    pub rules: Vec<String>,
    pub trace: Vec<TraceStep>,
    /// They hold whichever verdict stands, and after an approval too.
    pub bounds: Bounds,
}

/// In rising order of precedence: of several verdicts, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    AllowByDefault,
    AskByDefault,
    Allow,
    Ask,
    Deny,
}

/// Fixed as a call is judged, so that no later change of mode can set it free.
#[derive(Clone, Default)]
pub struct Bounds {
    /// Commands must run in it, or not at all.
    pub sandbox: Option<Arc<dyn Sandbox>>,
    /// Says which of the files below a folder must be left out of a search.
    pub hides: Option<Arc<PathTest>>,
}

pub type PathTest = dyn Fn(&Path) -> bool + Send + Sync;

#[async_trait]
pub trait Sandbox: Send + Sync {
    /// `command` holds its whole environment.
    async fn confine(&self, command: Command) -> io::Result<(Command, Repair)>;

    /// What it forbids, as a sentence for a model whose command has failed.
    fn limits(&self) -> String;

    /// Changes with the rules that deny reading. A process that was confined under another may see too much.
    fn revision(&self) -> u64 {
        0
    }
}

/// A program that hilt starts unasked, and that may execute files which the model can edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ward {
    /// It lives as long as the session, and can change nothing in the project, so there is never anything to repair.
    Server,
    /// It runs briefly, and may do what a command in `auto` mode may.
    Script,
}

/// How a [`Ward`] may run.
#[derive(Clone)]
pub enum Custody {
    Confined(Arc<dyn Sandbox>),
    Free,
    /// Holds whole sentences on why.
    Refused(String),
}

/// Undoes what the sandbox could not prevent, and says what that was. It blocks, and may be called more than once.
pub type Repair = Arc<dyn Fn(Span) -> Vec<String> + Send + Sync>;

/// How a command ran up to a repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// Within its call.
    Call,
    /// In the background, so a change may well be someone else's.
    Job,
}

/// What a feature adds to the user's rules, for as long as it returns this from [`Hooks::terms`](crate::Hooks::terms).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// For messages, such as "the review prompt".
    pub source: String,
    /// Rules as in the settings, such as `Bash(git add:*)`.
    pub allow: Vec<String>,
    /// Tools by any of their names. They are denied in every mode.
    pub deny_tools: Vec<String>,
    /// The feature's own files, which the model may read and write in every mode.
    pub own_files: Vec<AbsPath>,
}

impl Verdict {
    pub fn new(decision: Decision, reason: impl Into<String>) -> Self {
        let (rules, trace) = (Vec::new(), Vec::new());
        Self { decision, reason: reason.into(), remedy: None, rules, trace, bounds: Bounds::default() }
    }

    /// The strongest of several, with the traces and bounds of all. `None` if there is none.
    pub fn combine(verdicts: impl IntoIterator<Item = Self>) -> Option<Self> {
        verdicts.into_iter().reduce(|one, other| {
            let (mut strong, weak) = if other.decision > one.decision { (other, one) } else { (one, other) };
            strong.trace.extend(weak.trace);
            strong.bounds.sandbox = strong.bounds.sandbox.or(weak.bounds.sandbox);
            strong.bounds.hides = match (strong.bounds.hides, weak.bounds.hides) {
                (Some(one), Some(other)) => Some(Arc::new(move |path| one(path) || other(path))),
                (one, other) => one.or(other),
            };
            strong
        })
    }
}

impl From<Decision> for Ruling {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::AllowByDefault | Decision::Allow => Self::Allow,
            Decision::AskByDefault | Decision::Ask => Self::Ask,
            Decision::Deny => Self::Deny,
        }
    }
}
