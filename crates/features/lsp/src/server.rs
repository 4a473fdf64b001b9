//! One server for one root, from its start to its end. A task of its own runs it, in `life`.

mod dialogue;
mod life;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use hilt_ext::{CancellationToken, HostRef};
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
    /// Known once it has been started.
    pub(crate) is_confined: OnceLock<bool>,
    /// Its last warning for the user.
    pub(crate) remark: Mutex<Option<String>>,
    checker: Mutex<Checker>,
    /// The checker has something new to act on.
    wake: Notify,
    /// It is sent whenever the checker has acted, even if it is the same.
    status: watch::Sender<Status>,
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
            is_confined: OnceLock::new(),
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
        self.wake.notify_one();
        action(&mut self.checker.lock())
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

    /// Tells it of all that has changed below its root since the last look.
    pub(crate) async fn look_around(&self) {
        // One that has not been started will read the files as they are.
        if self.is_confined.get().is_some() {
            let stamps = self.take_stamps().await;
            let earlier = std::mem::replace(&mut *self.stamps.lock(), stamps);
            self.tell(self.stamps.lock().since(&earlier));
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

    async fn take_stamps(&self) -> Stamps {
        let (root, spec) = (self.root.clone(), Arc::clone(&self.spec));
        tokio::task::spawn_blocking(move || Stamps::take(&root, &spec)).await.unwrap_or_default()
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
