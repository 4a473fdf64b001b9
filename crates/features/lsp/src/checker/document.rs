//! A file that the server has open, and what is known of its errors.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use hilt_sys::AbsPath;
use serde_json::json;
use tokio::task::AbortHandle;

use super::draft::{Answer, Draft};
use crate::{
    connection::Connection,
    problem::{Findings, Problem},
    report::Report,
    source::{Text, uri},
    table::language_id,
};

pub(super) struct Document {
    pub(super) path: AbsPath,
    /// What the server has, or gets next if `is_sent` is false.
    pub(super) text: Text,
    pub(super) role: Role,
    pub(super) is_sent: bool,
    /// 0 until the server has opened it.
    pub(super) version: i64,
    /// Since when the server could work on this version.
    pub(super) since: Instant,
    /// The model's latest change. It is held back while the server's answer about `text` is still needed.
    pub(super) next: Option<Text>,
    /// The server's own analysis of the text that it was sent.
    pub(super) live: Lane,
    /// A compiler's run over the files on the disk.
    pub(super) built: Lane,
    /// The last that was pushed for this version, and when. More may follow at once.
    pub(super) heard: Option<(Instant, Vec<Problem>)>,
    pub(super) pull: Pull,
    /// The model has been told that the check is pending.
    pub(super) is_promised: bool,
    /// Old errors are gone, and the model has not been told. The drafts find that out.
    has_cleared: Arc<AtomicBool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The text is as the model found it, so its errors are not reported.
    Baseline,
    Changed,
}

pub(super) enum Pull {
    Due,
    Asked(AbortHandle),
    Done,
}

/// One source of errors.
#[derive(Default)]
pub(super) struct Lane {
    /// What was there before, or has been reported. `None` if the server never said.
    pub(super) known: Option<Findings>,
    /// For the present version, and not yet reported.
    pub(super) found: Option<Vec<Problem>>,
    pub(super) is_awaited: bool,
}

impl Document {
    pub(super) fn new(path: AbsPath, text: Text) -> Self {
        Self {
            path,
            text,
            role: Role::Baseline,
            is_sent: false,
            version: 0,
            since: Instant::now(),
            next: None,
            live: Lane { is_awaited: true, ..Lane::default() },
            built: Lane::default(),
            heard: None,
            pull: Pull::Due,
            is_promised: false,
            has_cleared: Arc::default(),
        }
    }

    /// What is on the disk, as far as hilt knows.
    pub(super) fn latest(&self) -> &Text {
        self.next.as_ref().unwrap_or(&self.text)
    }

    /// Drops all that the server has said about the text so far, and not yet been reported.
    pub(super) fn replace(&mut self, text: Text, role: Role) {
        (self.text, self.role, self.is_sent, self.next, self.heard) = (text, role, false, None, None);
        (self.live.found, self.built.found, self.live.is_awaited, self.built.is_awaited) = (None, None, true, false);
        if role == Role::Baseline {
            (self.live.known, self.built.known, self.has_cleared, self.is_promised) =
                (None, None, Arc::default(), false);
        }
        self.pull_again();
    }

    pub(super) fn pull_again(&mut self) {
        if let Pull::Asked(request) = std::mem::replace(&mut self.pull, Pull::Due) {
            request.abort();
        }
    }

    pub(super) fn send(&mut self, connection: &Connection) {
        (self.version, self.is_sent, self.since) = (self.version + 1, true, Instant::now());
        let (uri, version, text) = (uri(&self.path), self.version, &self.text);
        if version == 1 {
            let extension = self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let item = json!({ "uri": uri, "version": version, "languageId": language_id(&extension), "text": text });
            connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
        } else {
            let change =
                json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] });
            connection.notify("textDocument/didChange", change);
        }
    }

    pub(super) fn close(mut self, connection: &Connection) {
        self.pull_again();
        if self.version > 0 {
            connection.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri(&self.path) } }));
        }
    }

    pub(super) fn is_pending(&self) -> bool {
        self.next.is_some() || (self.role == Role::Changed && (self.live.is_awaited || self.built.is_awaited))
    }

    /// What the model does not know yet, if anything. From then on it counts as known.
    pub(super) fn take_draft(&mut self) -> Option<Draft> {
        let mut report = Report::new(self.path.clone(), self.text.clone());
        report.is_pending = self.is_pending();
        let (mut answers, mut left) = (Vec::new(), None);
        if self.next.is_none() && self.role == Role::Changed {
            answers.extend(self.live.take_answer(&self.built, &self.text));
            answers.extend(self.built.take_answer(&self.live, &self.text));
            if !report.is_pending && (!answers.is_empty() || self.has_cleared.load(Relaxed)) {
                left = Some([&self.live, &self.built].map(|lane| lane.about(&self.text).to_vec()));
            }
        }
        let has_news = report.is_pending || left.is_some() || !answers.is_empty();
        has_news.then(|| Draft { report, answers, left, has_cleared: Arc::clone(&self.has_cleared) })
    }
}

impl Lane {
    /// Takes the server's answer about `text`.
    pub(super) fn settle(&mut self, problems: Vec<Problem>, text: &Text, role: Role) {
        self.is_awaited = false;
        match role {
            Role::Changed => self.found = Some(problems),
            // The first answer stands, so that what a change elsewhere breaks here is still news.
            Role::Baseline => drop(self.known.get_or_insert(Findings { text: text.clone(), problems })),
        }
    }

    fn take_answer(&mut self, other: &Self, text: &Text) -> Option<Answer> {
        let now = Findings { text: text.clone(), problems: self.found.take()? };
        Some(Answer { before: self.known.replace(now.clone()), now, elsewhere: other.about(text).to_vec() })
    }

    fn about(&self, text: &Text) -> &[Problem] {
        self.known.as_ref().filter(|known| known.text == *text).map_or(&[], |known| &known.problems)
    }
}
