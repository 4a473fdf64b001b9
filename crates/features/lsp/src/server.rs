//! One server for one root, from its start to its end. A task of its own runs it, in `life`.

mod dialogue;
mod life;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use hilt_ext::{CancellationToken, Host, HostRef, Secrets};
use hilt_sys::AbsPath;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Notify, watch};

use crate::{
    backoff::Backoff,
    checker::Checker,
    connection::Connection,
    settings::Spec,
    source::uri,
    watch::{Event, Stamps},
};

pub(crate) struct Server {
    pub(crate) spec: Arc<Spec>,
    pub(crate) root: AbsPath,
    pub(crate) connection: Arc<Connection>,
    /// Known once it has been started: the revision of its sandbox, if it has one.
    pub(crate) confinement: OnceLock<Option<u64>>,
    /// Its last warning for the user.
    pub(crate) remark: Mutex<Option<String>>,
    host: Weak<dyn Host>,
    checker: Mutex<Checker>,
    /// The checker has something new to act on.
    wake: Notify,
    /// It is sent whenever the checker has acted, even if it is the same.
    status: watch::Sender<Status>,
    /// Locked only on the blocking pool, for the whole of a look.
    stamps: Mutex<Stamps>,
    /// Changes on the disk that it has not been told of.
    events: Mutex<Vec<(AbsPath, Event)>>,
    stop: CancellationToken,
}

#[derive(Clone)]
pub(crate) enum Status {
    Loading,
    Ready,
    /// `why` is whole sentences.
    Failed {
        why: String,
        backoff: Backoff,
    },
    Stopped,
}

pub(crate) struct Start {
    pub(crate) program: PathBuf,
    /// Of the failure that this start follows.
    pub(crate) backoff: Option<Backoff>,
    /// Called after each change of the status.
    pub(crate) on_status: Box<dyn Fn(&Server) + Send + Sync>,
}

impl Server {
    pub(crate) fn start(spec: Arc<Spec>, root: AbsPath, start: Start, host: &HostRef) -> Arc<Self> {
        let (connection, frames) = Connection::new();
        let server = Arc::new(Self {
            spec,
            root,
            connection: Arc::new(connection),
            confinement: OnceLock::new(),
            host: Arc::downgrade(host),
            remark: Mutex::default(),
            checker: Mutex::default(),
            wake: Notify::new(),
            status: watch::Sender::new(Status::Loading),
            stamps: Mutex::default(),
            events: Mutex::default(),
            stop: CancellationToken::new(),
        });
        tokio::spawn(life::live(Arc::clone(&server), start, frames, Arc::clone(host)));
        server
    }

    pub(crate) fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.status.borrow().is_final()
    }

    pub(crate) fn with<T>(&self, action: impl FnOnce(&mut Checker) -> T) -> T {
        let result = action(&mut self.checker.lock());
        self.wake.notify_one();
        result
    }

    /// Waits for `is_reached` or for the server's end. False if the time ran out first.
    pub(crate) async fn until(&self, limit: Duration, is_reached: impl Fn(&Checker) -> bool) -> bool {
        let mut status = self.status.subscribe();
        let reached = status.wait_for(|status| status.is_final() || is_reached(&self.checker.lock()));
        tokio::time::timeout(limit, reached).await.is_ok()
    }

    pub(crate) fn tell(&self, events: impl IntoIterator<Item = (AbsPath, Event)>) {
        self.events.lock().extend(events);
        self.send_events();
    }

    /// Tells it of all that has changed below its root since the last look. That takes a while in a large tree, so it
    /// is the checker that waits, and a caller's deadline covers it.
    pub(crate) fn look_around(self: &Arc<Self>) {
        // One that has not been started will read the files as they are.
        if self.confinement.get().is_some() {
            self.with(Checker::hold);
            let server = Arc::clone(self);
            tokio::task::spawn_blocking(move || {
                let mut stamps = server.stamps.lock();
                let earlier = std::mem::replace(&mut *stamps, Stamps::take(&server.root, &server.spec));
                server.tell(stamps.since(&earlier));
                server.with(Checker::release);
            });
        }
    }

    /// It ends in the background.
    pub(crate) fn dismiss(&self) {
        self.stop.cancel();
    }

    /// Returns when it and all that it started have gone.
    pub(crate) async fn stop(&self) {
        self.dismiss();
        let _ = self.status.subscribe().wait_for(Status::is_final).await;
    }

    fn secrets(&self) -> Arc<Secrets> {
        self.host.upgrade().map(|host| host.secrets()).unwrap_or_default()
    }

    /// They wait for the handshake.
    fn send_events(&self) {
        if !self.checker.lock().has_answered() {
            return;
        }
        let events = std::mem::take(&mut *self.events.lock());
        let changes =
            Vec::from_iter(events.iter().map(|(path, event)| json!({ "uri": uri(path), "type": *event as u8 })));
        if !changes.is_empty() {
            self.connection.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
        }
    }
}

impl Status {
    fn is_final(&self) -> bool {
        matches!(self, Self::Failed { .. } | Self::Stopped)
    }
}
