//! The servers of one session: which one a file belongs to, starting it when it is needed, and stopping them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::join_all;
use hilt_ext::{
    Custody, HostRef, Workspace,
    protocol::{Level, Mode},
};
use hilt_sys::AbsPath;
use parking_lot::Mutex;

use crate::{
    backoff::Backoff,
    launch, root,
    server::{Server, Start, Status},
    settings::Spec,
    status,
};

/// Each can take gigabytes, and a repository can have hundreds of roots.
const MAX_SERVERS: usize = 8;

pub(crate) struct Fleet {
    pub(crate) specs: Vec<Arc<Spec>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The most recently used is last. One that has failed stays, for its back-off.
    servers: Vec<(Arc<Server>, Mode)>,
    /// By the server's id.
    programs: BTreeMap<String, Result<PathBuf, Backoff>>,
    /// The servers whose trouble the user has heard of.
    told: BTreeSet<String>,
}

/// A server that is installed.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) spec: Arc<Spec>,
    program: PathBuf,
}

/// A file of the project, and the server that it belongs to.
#[derive(Clone)]
pub(crate) struct Assignment {
    /// Real.
    pub(crate) path: AbsPath,
    pub(crate) candidate: Candidate,
    root: AbsPath,
}

impl Assignment {
    /// Blocking. The first of the candidates that has a root for the file gets it.
    pub(crate) fn find(path: &AbsPath, candidates: Vec<Candidate>, workspace: &Workspace) -> Option<Self> {
        let path = path.real();
        let project = root::project_of(&path, workspace)?;
        candidates.into_iter().filter(|candidate| candidate.spec.serves(&path)).find_map(|candidate| {
            let root = root::find(candidate.spec.rule, &candidate.spec.markers, &path, &project)?;
            Some(Self { path: path.clone(), candidate, root })
        })
    }
}

impl Fleet {
    pub(crate) fn new(specs: Vec<Arc<Spec>>) -> Self {
        Self { specs, state: Mutex::default() }
    }

    /// It looks at the disk only for a program that is due to be looked for.
    pub(crate) fn candidates(&self, path: &Path, host: &HostRef) -> Vec<Candidate> {
        let installed =
            |spec: &Arc<Spec>| Some(Candidate { spec: Arc::clone(spec), program: self.program(spec, host)? });
        self.specs.iter().filter(|spec| spec.serves(path)).filter_map(installed).collect()
    }

    fn program(&self, spec: &Spec, host: &HostRef) -> Option<PathBuf> {
        let earlier = match self.state.lock().programs.get(&spec.id) {
            Some(Ok(program)) => return Some(program.clone()),
            Some(Err(backoff)) if !backoff.is_over() => return None,
            Some(Err(backoff)) => Some(*backoff),
            None => None,
        };
        let program = launch::find_program(spec, &host.workspace());
        self.state.lock().programs.insert(spec.id.clone(), program.clone().ok_or_else(|| Backoff::after(earlier)));
        // Nobody has all nine, so only a program that the user has named is missed aloud.
        if program.is_none() && spec.install.is_none() {
            self.warn(spec, &format!("{} was not found. {}", spec.program, spec.remedy()), host);
        }
        program
    }

    /// The only place where a server starts. `None` if the folder is not trusted. A failed one is returned as it is
    /// until its back-off is over, or the mode is another, which may be why it failed.
    pub(crate) fn server(self: &Arc<Self>, assignment: &Assignment, host: &HostRef) -> Option<Arc<Server>> {
        if !host.workspace().sources.is_trusted {
            return None;
        }
        let (Assignment { candidate, root, .. }, mode) = (assignment, host.mode());
        let servers = &mut self.state.lock().servers;
        let index = servers.iter().position(|(server, _)| server.spec.id == candidate.spec.id && server.root == *root);
        let start = |backoff| {
            let start = Start { program: candidate.program.clone(), backoff, on_status: self.observer(host) };
            (Server::start(Arc::clone(&candidate.spec), root.clone(), start, host), mode)
        };
        let entry = match index.map(|index| servers.remove(index)) {
            None => start(None),
            Some((server, then)) => match server.status() {
                Status::Failed { backoff, .. } if backoff.is_over() || then != mode => start(Some(backoff)),
                Status::Stopped => start(None),
                _ => (server, then),
            },
        };
        servers.push(entry.clone());
        let running = servers.iter().rev().filter(|(server, _)| !server.has_ended());
        running.skip(MAX_SERVERS).for_each(|(server, _)| server.dismiss());
        Some(entry.0)
    }

    /// Those that have failed too.
    pub(crate) fn servers(&self) -> Vec<Arc<Server>> {
        let servers = &mut self.state.lock().servers;
        servers.retain(|(server, _)| !matches!(server.status(), Status::Stopped));
        servers.iter().map(|(server, _)| Arc::clone(server)).collect()
    }

    pub(crate) fn running(&self) -> Vec<Arc<Server>> {
        self.servers().into_iter().filter(|server| !server.has_ended()).collect()
    }

    /// Stops the servers that may no longer be outside the sandbox, or whose sandbox was made under other rules.
    pub(crate) async fn enforce_custody(&self, host: &HostRef) {
        for server in self.running() {
            let Some(confinement) = server.confinement.get() else { continue };
            let may_stay = match (launch::custody(&server.spec, host).await, confinement) {
                (Custody::Free, _) => true,
                (Custody::Confined(sandbox), Some(revision)) => sandbox.revision() == *revision,
                _ => false,
            };
            if !may_stay {
                server.stop().await;
            }
        }
    }

    /// Stops them all and forgets all failures, so each starts when it is next needed.
    pub(crate) async fn reset(&self, host: &HostRef) {
        let State { servers, .. } = std::mem::take(&mut *self.state.lock());
        if !servers.is_empty() {
            join_all(servers.iter().map(|(server, _)| server.stop())).await;
            status::show_panel(self, host);
        }
    }

    fn observer(self: &Arc<Self>, host: &HostRef) -> Box<dyn Fn(&Server) + Send + Sync> {
        let (fleet, host) = (Arc::downgrade(self), Arc::downgrade(host));
        Box::new(move |server| {
            let Some((fleet, host)) = fleet.upgrade().zip(host.upgrade()) else { return };
            status::show_panel(&fleet, &host);
            if let Status::Failed { why, .. } = server.status() {
                fleet.warn(&server.spec, &why, &host);
            }
        })
    }

    fn warn(&self, spec: &Spec, why: &str, host: &HostRef) {
        let is_first = self.state.lock().told.insert(spec.id.clone());
        if is_first {
            host.show(Level::Warning, &format!("hilt goes on without the language server {}. {why}", spec.id));
        }
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        self.state.lock().servers.iter().for_each(|(server, _)| server.dismiss());
    }
}
