//! A session's index, and the way from a question to the thread that answers it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use hilt_ext::{
    Bounds, CancellationToken, Decision, Effect, Finding, HostRef, ToolCall, Workspace,
    protocol::{
        Error, ErrorKind, View,
        method::{
            doctor::Health,
            graph::{Action, Answer, AskGraph, CallPage},
        },
    },
};
use hilt_index::{Control, Exclusions, Index, Progress};
use parking_lot::{Mutex, MutexGuard};

use crate::{FEATURE, Settings, answer, calls, tool};

/// Work that is done sooner makes nothing flicker.
const REDRAW: Duration = Duration::from_millis(250);
const CANCEL_CHECK: Duration = Duration::from_millis(50);

pub(crate) struct Session {
    pub(crate) settings: Settings,
    index: Mutex<Option<Index>>,
    progress: Mutex<Option<View>>,
}

pub(crate) struct Asker {
    pub(crate) host: HostRef,
    pub(crate) bounds: Bounds,
    pub(crate) cancel: CancellationToken,
    /// More questions are likely, so that it pays to watch the folder.
    pub(crate) stays: bool,
    /// Is told of each stage that takes a while.
    pub(crate) live_output: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Asker {
    /// The rules hold as for the model, which may well be who runs `hilt graph`. So nobody can give an approval.
    pub(crate) async fn user(host: HostRef) -> Result<Self, Error> {
        let call = ToolCall { name: tool::NAME.to_owned(), input: serde_json::json!({}) };
        let verdict = host.verdict(&call, &[Effect::Read(host.workspace().folder.clone())]).await;
        let (reason, bounds) = (verdict.reason, verdict.bounds);
        let refusal = match verdict.decision {
            Decision::Allow | Decision::AllowByDefault => {
                let (cancel, live_output) = (CancellationToken::new(), Arc::new(|_: &str| ()));
                return Ok(Self { host, bounds, cancel, stays: false, live_output });
            }
            Decision::Deny => format!("The code graph may not read this folder. {reason}"),
            Decision::Ask | Decision::AskByDefault => format!(
                "The code graph needs approval to read this folder, and this command cannot ask for it. {reason} \
                 Have the model use the `code` tool, which can, or change the permission rules."
            ),
        };
        Err(Error::new(ErrorKind::Invalid, refusal))
    }
}

impl Session {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, index: Mutex::default(), progress: Mutex::default() }
    }

    pub(crate) fn progress(&self) -> Option<View> {
        self.progress.lock().clone()
    }

    pub(crate) async fn ask(self: Arc<Self>, request: AskGraph, asker: Asker) -> Result<Answer, Error> {
        answer::check(&request).map_err(|problem| Error::new(ErrorKind::Invalid, problem))?;
        let (workspace, hides) = (asker.host.workspace(), asker.bounds.hides.clone());
        let work = move |index: &mut Index, control: Control<'_>| {
            if request.action == Action::Rebuild {
                index.discard(control)?;
            }
            index.read(control, hides.as_deref(), |graph| answer::to(&request, graph, &workspace))
        };
        self.with_index(asker, work).await
    }

    pub(crate) async fn calls(self: Arc<Self>, cursor: Option<String>, asker: Asker) -> Result<CallPage, Error> {
        let hides = asker.bounds.hides.clone();
        let work = move |index: &mut Index, control: Control<'_>| {
            index.read(control, hides.as_deref(), |graph| calls::page(graph, cursor.as_deref()))
        };
        self.with_index(asker, work).await
    }

    /// Blocking. It builds nothing.
    pub(crate) fn finding(&self, workspace: &Workspace) -> Finding {
        if !self.settings.enabled {
            return Finding::ok(FEATURE, "The code graph is switched off.");
        }
        match self.open(workspace).map(|index| index.bytes()) {
            Ok(Some(bytes)) => Finding::ok(FEATURE, format!("This folder's code graph takes {} KB.", bytes >> 10)),
            Ok(None) => Finding::ok(FEATURE, "This folder's code graph will be built on first use."),
            Err(problem) => Finding::new(FEATURE, Health::Warning, problem),
        }
    }

    /// Dropping the future cancels the work.
    async fn with_index<T: Send + 'static>(
        self: Arc<Self>,
        Asker { host, cancel, stays, live_output, .. }: Asker,
        work: impl FnOnce(&mut Index, Control<'_>) -> hilt_index::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let cancel = cancel.child_token();
        let _guard = cancel.clone().drop_guard();
        let blocking = move || {
            let mut index = self.wait_for_turn(&cancel)?;
            let index = match &mut *index {
                Some(index) => index,
                none => none.insert(self.open(&host.workspace()).map_err(hilt_index::Error::Refused)?),
            };
            if stays {
                index.watch();
            }
            let meter = Meter {
                session: &self,
                host: &host,
                live_output: &*live_output,
                last_drawn: Mutex::new(Instant::now()),
            };
            work(index, Control { is_cancelled: &|| cancel.is_cancelled(), report: &|progress| meter.show(progress) })
        };
        let outcome =
            tokio::task::spawn_blocking(blocking).await.map_err(|error| Error::new(ErrorKind::Internal, error))?;
        outcome.map_err(|error| match error {
            hilt_index::Error::Storage(_) => Error::new(ErrorKind::Storage, error),
            _ => Error::new(ErrorKind::Invalid, error),
        })
    }

    /// Another question may be in the middle of a long build.
    fn wait_for_turn(&self, cancel: &CancellationToken) -> hilt_index::Result<MutexGuard<'_, Option<Index>>> {
        while !cancel.is_cancelled() {
            if let Some(index) = self.index.try_lock_for(CANCEL_CHECK) {
                return Ok(index);
            }
        }
        Err(hilt_index::Error::Cancelled)
    }

    fn open(&self, workspace: &Workspace) -> Result<Index, String> {
        if !self.settings.enabled {
            return Err("The code graph is switched off. Set graph.enabled to true.".to_owned());
        }
        // In a container, a repository may well be the home folder or hold it.
        if workspace.dirs.home.real().starts_with(workspace.folder.real()) && !workspace.folder.join(".git").exists() {
            let problem = "hilt makes no code graph of your home folder, or of one above it.";
            return Err(format!("{problem} Start it in a project's folder."));
        }
        Ok(Index::new(&workspace.folder, workspace.dirs.data.join(FEATURE), Exclusions::new(&self.settings.exclude)?))
    }
}

/// What it shows goes with it.
struct Meter<'a> {
    session: &'a Session,
    host: &'a HostRef,
    live_output: &'a (dyn Fn(&str) + Sync),
    last_drawn: Mutex<Instant>,
}

impl Meter<'_> {
    fn show(&self, progress: Progress) {
        let mut last_drawn = self.last_drawn.lock();
        if last_drawn.elapsed() < REDRAW {
            return;
        }
        *last_drawn = Instant::now();
        let (label, done, total) = match progress {
            Progress::Waiting => ("Waiting for another hilt to index", 0, None),
            Progress::Parsing { done, total } => ("Indexing files", done, Some(total as u64)),
            Progress::Resolving { done, total } => ("Resolving calls", done, Some(total as u64)),
        };
        let view = View::Progress { label: label.to_owned(), done: done as u64, total };
        let earlier = self.session.progress.lock().replace(view.clone());
        if !matches!(earlier, Some(View::Progress { label: stage, .. }) if stage == label) {
            (self.live_output)(&format!("{view}\n"));
        }
        self.host.set_panel(FEATURE, Some(("Code graph".to_owned(), view)));
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        if self.session.progress.lock().take().is_some() {
            self.host.set_panel(FEATURE, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_that_waits_for_another_can_be_cancelled() {
        let (session, cancel) = (Session::new(Settings::default()), CancellationToken::new());
        let _building = session.wait_for_turn(&cancel).unwrap();
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| session.wait_for_turn(&cancel).err());
            cancel.cancel();
            assert!(matches!(waiting.join().unwrap(), Some(hilt_index::Error::Cancelled)));
        });
    }
}
