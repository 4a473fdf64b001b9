//! The command-line front end: one task in and text or JSON out, or a plain conversation line by line.
//!
//! Standard output carries the result and nothing else. The exit code is 0 only if the model finished its answer.

pub mod accounts;
mod compaction;
mod conversation;
mod dialogue;
mod exit;
pub mod graph;
mod input;
pub mod inspect;
mod json;
pub mod local;
mod meter;
mod progress;
pub mod sessions;
pub mod stats;
mod task;
mod typing;
pub mod undo;

use std::io::{self, IsTerminal, Write};

use hilt_client::{Client, Session};
use hilt_protocol::{Attendance, Error, ErrorKind, Open, SessionState};
use hilt_sys::{Signals, text::printable};

pub use crate::{
    conversation::converse,
    exit::Exit,
    input::{PipedInput, compose_task},
    progress::Detail,
    task::{Format, fail, run_task},
};

/// A message from hilt itself, on standard error. A closed standard error must not end a run.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "hilt: {}", printable(message));
}

/// For a person at a terminal.
fn say(text: &str) {
    let mut stdout = io::stdout();
    let _ = write!(stdout, "{}", printable(text)).and_then(|()| stdout.flush());
}

/// Only a person can answer: what comes through a pipe was not meant for this question.
fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    io::stdin().is_terminal()
        && write!(io::stderr(), "{} [y/N] ", printable(question)).is_ok()
        && io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

async fn open(client: &Client, open: Open) -> Result<(Session, Signals), Error> {
    let signals = Signals::listen().map_err(|error| Error::new(ErrorKind::Internal, error))?;
    let (session, warnings) = client.open(open).await?;
    announce(&session, &warnings);
    Ok((session, signals))
}

fn announce(session: &Session, warnings: &[String]) {
    if let Some(host) = session.host() {
        let SessionState { id, mode, place, .. } = session.state();
        let unasked = if host == Attendance::Unattended { " It runs unattended, and asks nobody." } else { "" };
        tell(&format!(
            "Joined session {id}, live in another hilt: {mode} mode, in {}.{unasked}",
            place.folder.display()
        ));
    }
    warnings.iter().for_each(|warning| tell(warning));
}
