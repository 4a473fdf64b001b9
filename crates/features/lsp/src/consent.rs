//! Asks for trust when a server is first needed. A server reads the project's settings, and runs what they name.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hilt_ext::{
    HostRef,
    protocol::{Attendance, Level, method::trust::SeekTrust},
};
use parking_lot::Mutex;

use crate::changes::Change;

#[derive(Default)]
pub(crate) struct Consent {
    has_asked: AtomicBool,
    /// Made before the user was asked, and checked if they agree.
    pub(crate) waiting: Mutex<Vec<Change>>,
}

impl Consent {
    /// Whether there is no point in even looking for a server.
    pub(crate) fn is_withheld(&self, host: &HostRef) -> bool {
        self.has_asked.load(Relaxed) && !host.workspace().sources.is_trusted
    }

    /// A yes reloads the session, so no other call may be running.
    pub(crate) async fn seek(&self, server: &str, host: &HostRef) {
        if host.workspace().sources.is_trusted || self.has_asked.swap(true, Relaxed) {
            return;
        }
        let reason =
            format!("The language server {server} can check the model's changes, and may run this project's code.");
        let advice = match (host.call(SeekTrust { reason }).await, host.attendance()) {
            (Ok(report), _) if report.trusted => return,
            (Err(error), _) => error.message,
            (_, Attendance::Attended) => "`/trust grant` changes that.".to_owned(),
            (_, Attendance::Unattended) => "Run `hilt trust`, or pass --trust for one run.".to_owned(),
        };
        self.waiting.lock().clear();
        let skipped = format!("Skipped the language server {server}, because this folder is not trusted.");
        host.show(Level::Warning, &format!("{skipped} {advice}"));
    }
}
