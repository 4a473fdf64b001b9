//! Which text one server has of each file, and which of its answers are about that text.
//!
//! Only an error that was not there before is news. So a file is first sent as the model found it, and the change
//! follows when the server has answered. Nothing here waits: events change the state, and `advance` acts on it.

mod build;
mod document;
mod draft;
mod hearing;
mod pull;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use hilt_sys::AbsPath;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use self::{
    build::Build,
    document::{Document, Pull, Role},
    pull::Method,
};
pub(crate) use self::{draft::Draft, pull::Pulled};
use crate::{
    connection::Connection,
    problem::Findings,
    source::{Text, uri},
};

const MAX_DOCUMENTS: usize = 40;
/// How often a server is believed, after one change, that its errors need pulling again.
const MAX_REFRESHES: u32 = 3;

/// How long to wait for a push, and for a further one that completes it.
struct Patience {
    first: Duration,
    further: Duration,
}

const WITH_VERSIONS: Patience = Patience { first: Duration::from_secs(20), further: Duration::from_millis(25) };
/// Such a server may well say nothing about a file that stays clean, and the next change is held back meanwhile.
const WITHOUT_VERSIONS: Patience = Patience { first: Duration::from_secs(5), further: Duration::from_millis(200) };

#[derive(Default)]
pub(crate) struct Checker {
    /// The most recently used is last.
    documents: Vec<Document>,
    is_initialized: bool,
    is_loading: bool,
    /// How many looks at the disk are under way. No text is sent before the server has heard what they find.
    holds: usize,
    /// What the server wants to hear of a save: `true`, or its options.
    save: Value,
    pull: Option<Method>,
    pull_registrations: BTreeSet<String>,
    refreshes_left: u32,
    omits_versions: bool,
    build: Option<Build>,
    /// The last answer missed the deadline, so nobody waits for the next.
    is_slow: bool,
    is_build_slow: bool,
}

/// What hilt does to the files.
impl Checker {
    /// The file as the model finds it.
    pub(crate) fn find(&mut self, path: &AbsPath, text: Text) {
        let document = match self.remove(path) {
            Some(document) if *document.latest() == text => document,
            Some(mut document) => {
                document.replace(text, Role::Baseline);
                document
            }
            None => {
                let problems = self.build.as_ref().and_then(|build| build.problems(path));
                let mut document = Document::new(path.clone(), text.clone());
                document.built.known = problems.map(|problems| Findings { text, problems });
                document
            }
        };
        self.documents.push(document);
    }

    /// The file as the model leaves it. If it was never found, it is new.
    pub(crate) fn change(&mut self, path: &AbsPath, text: Text) {
        let mut document = self.remove(path).unwrap_or_else(|| {
            let mut document = Document::new(path.clone(), text.clone());
            document.replace(text.clone(), Role::Changed);
            (document.live.known, document.built.known) = (Some(Findings::default()), Some(Findings::default()));
            document
        });
        document.next = Some(text).filter(|text| *text != document.text);
        self.documents.push(document);
        self.refreshes_left = MAX_REFRESHES;
    }

    pub(crate) fn close(&mut self, path: &AbsPath, connection: &Connection) {
        self.remove(path).into_iter().for_each(|document| document.close(connection));
    }

    pub(crate) fn hold(&mut self) {
        self.holds += 1;
    }

    pub(crate) fn release(&mut self) {
        self.holds -= 1;
    }

    pub(crate) fn texts(&self) -> Vec<(AbsPath, Text)> {
        self.documents.iter().map(|document| (document.path.clone(), document.latest().clone())).collect()
    }

    fn remove(&mut self, path: &AbsPath) -> Option<Document> {
        let index = self.documents.iter().position(|document| document.path == *path)?;
        Some(self.documents.remove(index))
    }
}

/// What follows from that, and from what the server has said.
impl Checker {
    /// Takes the answers that are ripe, and sends what is due. Returns whether time alone can change anything.
    pub(crate) fn advance(
        &mut self,
        connection: &Arc<Connection>,
        pulls: &mut JoinSet<Pulled>,
        wait: Duration,
    ) -> bool {
        let surplus = self.documents.len().saturating_sub(MAX_DOCUMENTS);
        let unused = self.documents.extract_if(..surplus, |document| !document.is_pending());
        unused.for_each(|document| document.close(connection));
        if !self.is_ready() || self.holds > 0 {
            return false;
        }
        self.take_answers(wait);
        self.take_build(wait);
        self.release_changes();
        self.send_texts(connection);
        let method = self.pull_method();
        for document in self.documents.iter_mut().filter(|document| matches!(document.pull, Pull::Due)) {
            let Some(method) = method else { break };
            let (connection, path, version) = (Arc::clone(connection), document.path.clone(), document.version);
            document.pull = Pull::Asked(pulls.spawn(async move { method.pull(&connection, path, version).await }));
        }
        let is_timed =
            |it: &Document| it.heard.is_some() || it.built.is_awaited || (it.live.is_awaited && method.is_none());
        self.documents.iter().any(is_timed) || self.build.as_ref().is_some_and(Build::is_ending)
    }

    fn take_answers(&mut self, wait: Duration) {
        let (is_pulled, patience) =
            (self.pull_method().is_some(), if self.omits_versions { WITHOUT_VERSIONS } else { WITH_VERSIONS });
        for document in self.documents.iter_mut().filter(|document| document.is_sent) {
            if let Some((_, problems)) = document.heard.take_if(|(at, _)| is_pulled || at.elapsed() >= patience.further)
            {
                if document.live.is_awaited {
                    self.is_slow &= document.since.elapsed() > wait;
                }
                document.live.settle(problems, &document.text, document.role);
            } else if !is_pulled && document.since.elapsed() >= patience.first {
                document.live.is_awaited = false;
            }
        }
    }

    fn take_build(&mut self, wait: Duration) {
        let Some(build) = &mut self.build else { return };
        let began = build.finish();
        for document in self.documents.iter_mut().filter(|document| document.next.is_none()) {
            // A file that has only been opened is as any run has seen it.
            let is_untouched = document.role == Role::Baseline && document.version == i64::from(document.is_sent);
            let is_covered = began.is_some_and(|began| is_untouched || (document.is_sent && began >= document.since));
            if let Some(problems) = is_covered.then(|| build.problems(&document.path)).flatten() {
                if document.built.is_awaited {
                    self.is_build_slow &= document.since.elapsed() > wait;
                }
                document.built.settle(problems, &document.text, document.role);
            } else if document.built.is_awaited && build.has_ignored(document.since) {
                (document.built.is_awaited, self.is_build_slow) = (false, true);
            }
        }
    }

    /// All go together, or one file's baseline would have the errors from another's change.
    fn release_changes(&mut self) {
        // Without versions, an answer can be told from the next only by there being one question at a time.
        let is_needed = |it: &Document| it.role == Role::Baseline || (self.omits_versions && it.is_sent);
        if self.documents.iter().any(|it| it.next.is_some() && it.live.is_awaited && is_needed(it)) {
            return;
        }
        for document in &mut self.documents {
            if let Some(text) = document.next.take() {
                document.replace(text, Role::Changed);
            }
        }
    }

    fn send_texts(&mut self, connection: &Connection) {
        for document in self.documents.iter_mut().filter(|document| !document.is_sent) {
            document.send(connection);
            let is_saved = document.next.is_none() && (document.role == Role::Changed || document.version > 1);
            if is_saved && (self.save == true || self.save.is_object()) {
                let mut params = json!({ "textDocument": { "uri": uri(&document.path) } });
                if self.save["includeText"] == true {
                    params["text"] = json!(document.text);
                }
                connection.notify("textDocument/didSave", params);
                document.built.is_awaited = self.build.is_some();
            }
        }
    }

    pub(crate) fn has_answered(&self) -> bool {
        self.is_initialized
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.is_initialized && !self.is_loading
    }

    /// Whether the server has every file as it is on the disk.
    pub(crate) fn is_in_step(&self) -> bool {
        self.is_ready()
            && self.holds == 0
            && self.documents.iter().all(|document| document.is_sent && document.next.is_none())
    }

    pub(crate) fn is_pending(&self) -> bool {
        self.documents.iter().any(Document::is_pending)
    }

    /// Whether an answer is outstanding that can be expected in time.
    pub(crate) fn is_worth_waiting_for(&self) -> bool {
        let is_expected = |it: &Document| it.next.is_some() || it.live.is_awaited || !self.is_build_slow;
        !self.is_slow && self.documents.iter().any(|document| document.is_pending() && is_expected(document))
    }

    pub(crate) fn miss_deadline(&mut self) {
        for document in self.documents.iter().filter(|document| document.is_pending()) {
            self.is_slow |= document.next.is_some() || document.live.is_awaited;
            self.is_build_slow |= document.built.is_awaited;
        }
    }

    /// For the result of the call that has changed this file.
    pub(crate) fn draft_on(&mut self, path: &AbsPath) -> Option<Draft> {
        let document = self.documents.iter_mut().find(|document| document.path == *path)?;
        document.is_promised = document.is_pending();
        document.take_draft()
    }

    /// What has come in since.
    pub(crate) fn late_drafts(&mut self) -> Vec<Draft> {
        let mut drafts = Vec::from_iter(self.documents.iter_mut().filter_map(Document::take_draft));
        drafts.iter_mut().for_each(|draft| draft.report.is_pending = false);
        drafts
    }

    /// The server has gone. Returns the files that the model still expects to hear about.
    pub(crate) fn abandon(&mut self) -> Vec<AbsPath> {
        let unchecked = self.documents.drain(..).filter(|document| document.is_promised && document.is_pending());
        unchecked.map(|document| document.path).collect()
    }
}
