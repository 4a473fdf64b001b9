//! Keeps the servers in step with the disk, and collects what they make of the model's changes.

use std::{collections::BTreeMap, sync::Arc};

use hilt_ext::HostRef;
use hilt_sys::AbsPath;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use crate::{
    fleet::{Assignment, Fleet},
    report::{self, Report},
    server::Server,
    source::{self, Text},
    watch::{self, Event},
};

pub(crate) struct Tracker {
    pub(crate) fleet: Arc<Fleet>,
    /// The files that calls are writing at this moment, as they were before, by the paths of the effects.
    writing: Mutex<BTreeMap<AbsPath, (Assignment, Option<Text>)>>,
    /// The servers that have looked around since a command ran or the user had their turn.
    informed: Mutex<Vec<Arc<Server>>>,
}

/// A text is `None` where there is no file that a server could take.
pub(crate) struct Change {
    pub(crate) path: AbsPath,
    before: Option<Text>,
    after: Option<Text>,
}

/// One server's share of a call's changes.
pub(crate) struct Batch {
    server: Arc<Server>,
    changes: Vec<Change>,
}

impl Tracker {
    pub(crate) fn new(fleet: Fleet) -> Self {
        Self { fleet: Arc::new(fleet), writing: Mutex::default(), informed: Mutex::default() }
    }

    /// The file's server, if one is installed, and its text.
    pub(crate) async fn assign(&self, path: &AbsPath, host: &HostRef) -> Option<(Assignment, Option<Text>)> {
        let candidates = Some(self.fleet.candidates(path, host)).filter(|candidates| !candidates.is_empty())?;
        let (path, workspace) = (path.clone(), host.workspace());
        let look = move || {
            let assignment = Assignment::find(&path, candidates, &workspace)?;
            let text = source::read(&assignment.path);
            Some((assignment, text))
        };
        spawn_blocking(look).await.ok()?
    }

    /// Starts the file's server, so that it is warm by the time of an edit.
    pub(crate) async fn after_read(&self, path: &AbsPath, host: &HostRef) {
        if let Some((assignment, Some(text))) = self.assign(path, host).await
            && let Some(server) = self.fleet.server(&assignment, host).filter(|server| !server.has_ended())
        {
            server.with(|checker| checker.find(&assignment.path, text));
        }
    }

    pub(crate) async fn before_write(&self, path: &AbsPath, host: &HostRef) {
        if let Some(found) = self.assign(path, host).await {
            self.writing.lock().insert(path.clone(), found);
        }
    }

    /// What a call has done to those of its files that have a server.
    pub(crate) async fn after_write(&self, paths: &[&AbsPath]) -> Vec<Change> {
        let mut changes = Vec::new();
        for path in paths {
            let Some((Assignment { path: real, .. }, before)) = self.writing.lock().get(path).cloned() else {
                self.tell_of_manifest(path);
                continue;
            };
            let after = read(&real).await;
            changes.extend((before != after).then_some(Change { path: real, before, after }));
        }
        changes
    }

    /// Until this, a difference in one of the files is not taken for someone else's change.
    pub(crate) fn end_write(&self, paths: &[&AbsPath]) {
        self.writing.lock().retain(|path, _| !paths.contains(&path));
    }

    fn tell_of_manifest(&self, path: &AbsPath) {
        for server in self.fleet.running().iter().filter(|server| watch::matters(path, &server.spec)) {
            server.tell([(path.real(), if path.exists() { Event::Changed } else { Event::Deleted })]);
        }
    }

    /// What a command has done to the files that the servers have open.
    pub(crate) async fn after_command(&self) -> Vec<Change> {
        self.forget_surroundings();
        let mut changes = Vec::new();
        for server in self.fleet.running() {
            changes.extend(self.differences(&server).await);
        }
        changes
    }

    /// Anything may have changed.
    fn forget_surroundings(&self) {
        self.informed.lock().clear();
    }

    /// No call is running, though a cancel may have kept one from saying so.
    pub(crate) async fn before_work(&self) {
        self.writing.lock().clear();
        self.forget_surroundings();
        for server in self.fleet.running() {
            self.reread(&server, &[]).await;
        }
    }

    /// Gives the server the open files that someone else has changed. Their errors are not the model's.
    pub(crate) async fn reread(&self, server: &Server, except: &[Change]) {
        for Change { path, after, .. } in self.differences(server).await {
            match after {
                _ if except.iter().any(|change| change.path == path) => {}
                Some(text) => server.with(|checker| checker.find(&path, text)),
                None => server.with(|checker| checker.close(&path, &server.connection)),
            }
        }
    }

    async fn differences(&self, server: &Server) -> Vec<Change> {
        let texts = server.with(|checker| checker.texts());
        let compare = |(path, before): (AbsPath, Text)| {
            let (before, after) = (Some(before), source::read(&path));
            (before != after).then_some(Change { path, before, after })
        };
        let mut changes: Vec<Change> =
            spawn_blocking(move || texts.into_iter().filter_map(compare).collect()).await.unwrap_or_default();
        // Another call of the same reply may be writing one, or have done so meanwhile.
        let (texts, writing) = (server.with(|checker| checker.texts()), self.writing.lock());
        changes.retain(|change| {
            writing.values().all(|(assignment, _)| assignment.path != change.path)
                && texts.iter().any(|(path, text)| {
                    *path == change.path && change.before.as_ref().is_some_and(|it| Arc::ptr_eq(it, text))
                })
        });
        changes
    }

    /// Hands the changes to their servers, which it starts if need be.
    pub(crate) async fn submit(&self, changes: Vec<Change>, host: &HostRef) -> Vec<Batch> {
        let mut batches: Vec<Batch> = Vec::new();
        for change in changes {
            let Some((assignment, _)) = self.assign(&change.path, host).await else { continue };
            let Some(server) = self.fleet.server(&assignment, host).filter(|it| !it.has_ended()) else { continue };
            match batches.iter_mut().find(|batch| Arc::ptr_eq(&batch.server, &server)) {
                Some(batch) => batch.changes.push(change),
                None => batches.push(Batch { server, changes: vec![change] }),
            }
        }
        for batch in &batches {
            let is_informed = self.informed.lock().iter().any(|other| Arc::ptr_eq(other, &batch.server));
            if !is_informed {
                self.informed.lock().push(Arc::clone(&batch.server));
                batch.server.look_around();
            }
            self.reread(&batch.server, &batch.changes).await;
            batch.submit();
        }
        batches
    }

    /// What has come in after its call's result, if `is_wanted`.
    pub(crate) async fn late_news(&self, is_wanted: fn(&Report) -> bool, host: &HostRef) -> Vec<String> {
        let mut lines = Vec::new();
        for server in self.fleet.running() {
            let drafts = server.with(|checker| checker.late_drafts());
            lines.extend(report::write(drafts, is_wanted, &server.spec.id, host).await);
        }
        lines
    }

    /// The checks that were promised and will not come.
    pub(crate) fn broken_promises(&self, host: &HostRef) -> Vec<String> {
        let mut lines = Vec::new();
        for server in self.fleet.servers().iter().filter(|server| server.has_ended()) {
            for path in server.with(|checker| checker.abandon()) {
                let file = report::show(&path, &host.workspace());
                lines.push(format!("{} stopped before it had checked {file}.", server.spec.id));
            }
        }
        lines
    }
}

impl Batch {
    fn submit(&self) {
        let Self { server, changes } = self;
        // A file that has moved takes its old errors along.
        let moved = match &changes[..] {
            [Change { before: None, .. }, Change { before, after: None, .. }]
            | [Change { before, after: None, .. }, Change { before: None, .. }] => before.as_ref(),
            _ => None,
        };
        for Change { path, before, after } in changes {
            server.with(|checker| match after {
                None => checker.close(path, &server.connection),
                Some(after) => {
                    match before.as_ref().or(moved) {
                        Some(before) => checker.find(path, before.clone()),
                        None => checker.close(path, &server.connection),
                    }
                    checker.change(path, after.clone());
                }
            });
            match (before, after) {
                (None, _) => server.tell([(path.clone(), Event::Created)]),
                (_, None) => server.tell([(path.clone(), Event::Deleted)]),
                _ => {}
            }
        }
    }

    /// Waits for as long as that is worth it, and says what the server has found.
    pub(crate) async fn check(&self, host: &HostRef) -> Vec<String> {
        let Self { server, changes } = self;
        if !server.until(server.spec.wait, |checker| !checker.is_worth_waiting_for()).await {
            server.with(|checker| checker.miss_deadline());
        }
        if server.has_ended() {
            return Vec::new();
        }
        let drafts = changes.iter().filter_map(|change| server.with(|checker| checker.draft_on(&change.path)));
        report::write(drafts.collect(), |_| true, &server.spec.id, host).await
    }
}

async fn read(real: &AbsPath) -> Option<Text> {
    let real = real.clone();
    spawn_blocking(move || source::read(&real)).await.ok()?
}
