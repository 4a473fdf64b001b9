//! The session's sandbox: its settings, whether there is one, and the user's word on a weak one.
//!
//! `cell` confines one command, with what `survey` finds in the project, and `warden` repairs after it.
//! `custody` confines a server.
//! Nothing is probed or created before it is needed.

mod cell;
mod checkout;
mod checkup;
pub(crate) mod custody;
mod git;
mod marks;
pub(crate) mod notes;
mod survey;
mod tracked;
mod warden;

use std::{
    io,
    sync::{Arc, OnceLock, Weak},
};

use hilt_ext::{HostRef, Span, Workspace, config, protocol::Level};
use hilt_sandbox::{Mechanism, Sandbox};
use hilt_sys::{AbsPath, Env};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use self::{cell::Cell, checkout::Checkout, survey::Survey, warden::Warden};
use crate::{
    decide::{Need, Question, Readiness},
    judge::Call,
    rules::live::LiveRules,
};

const KEY: &str = "sandbox";
const HELP: &str = "The sandbox for commands. Auto and plan mode use it whether it is enabled or not.";
const INNER_FOLDER: &str = "t";

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Confiner {
    options: Arc<Options>,
    probe: Arc<OnceLock<Result<Sandbox, String>>>,
    lasting: Arc<Lasting>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// Confine every command, in every mode.
    enabled: bool,
    /// By default, the best that works. Naming "landlock" accepts its limits.
    mechanism: Option<Mechanism>,
    /// Further folders that commands may write to.
    writable: Vec<String>,
    /// Whether commands may use the network.
    network: bool,
}

/// Only for the schema: reading it this way would give poor messages.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Setting {
    Enabled(bool),
    Options(Options),
}

/// What outlives a reload of the settings.
#[derive(Default)]
struct Lasting {
    /// Whether the user accepts a weak sandbox, once they have been asked or told.
    consent: OnceLock<bool>,
    temporary: Mutex<Option<TempDir>>,
    survey: Mutex<Survey>,
    checkout: Mutex<Option<Checkout>>,
    /// Of the commands that are still running.
    wardens: Mutex<Vec<Weak<Warden>>>,
}

impl Confiner {
    pub(crate) fn new(workspace: &Workspace, files: &LiveRules, earlier: Option<&Self>) -> Result<Self, config::Error> {
        let mut options = match workspace.settings.get(KEY, HELP)? {
            Some(Value::Bool(_)) => Options::default(),
            None | Some(Value::Object(_)) => workspace.settings.get(KEY, HELP)?.unwrap_or_default(),
            Some(_) => return Err(workspace.settings.error_at(&[KEY], "this must be true, false or an object.")),
        };
        // An object replaces a weaker file's `true`, but only an `enabled` of its own overrules it.
        let mut said =
            workspace.settings.layers(KEY).filter_map(|value| value.get("enabled").unwrap_or(value).as_bool());
        options.enabled = said.next().unwrap_or(files.wants_sandbox);
        options.network &= !workspace.env.is_offline();
        workspace.settings.declare::<Setting>(KEY, HELP);
        let same = earlier.filter(|earlier| earlier.options.mechanism == options.mechanism);
        Ok(Self {
            options: Arc::new(options),
            probe: same.map(|same| Arc::clone(&same.probe)).unwrap_or_default(),
            lasting: earlier.map(|earlier| Arc::clone(&earlier.lasting)).unwrap_or_default(),
        })
    }

    pub(crate) fn is_always_on(&self) -> bool {
        self.options.enabled
    }

    /// Blocking, the first time.
    pub(crate) fn readiness(&self, env: &Env) -> Readiness<'_> {
        let is_accepted = || self.options.mechanism.is_some() || self.lasting.consent.get() == Some(&true);
        match self.sandbox(env) {
            Ok(sandbox) if sandbox.guards_inside_writable() || is_accepted() => Readiness::Ready,
            Ok(_) => Readiness::Weak,
            Err(why) => Readiness::Missing(why),
        }
    }

    /// Blocking, the first time. Whether the sandbox can hide a file in the project.
    pub(crate) fn hides_inside(&self, env: &Env) -> bool {
        self.sandbox(env).as_ref().is_ok_and(Sandbox::guards_inside_writable)
    }

    /// The bounds for this call's command. `None` only where there is no sandbox.
    pub(crate) fn cell(&self, need: Need, question: &Question, call: Call) -> Option<Arc<dyn hilt_ext::Sandbox>> {
        let sandbox = self.sandbox(&call.places.workspace.env).as_ref().ok()?.clone();
        Some(Arc::new(Cell::new(self.clone(), sandbox, need, question, call)))
    }

    pub(crate) fn has_running_commands(&self) -> bool {
        !self.wardens().is_empty()
    }

    /// Undoes what the commands of a killed hilt have done to protected paths.
    pub(crate) async fn recover(host: &HostRef) {
        let workspace = host.workspace();
        let undone =
            tokio::task::spawn_blocking(move || warden::repair_abandoned(&workspace)).await.unwrap_or_default();
        if !undone.is_empty() {
            host.notify(Level::Warning, &format!("hilt was stopped during a sandboxed command. {}", undone.join(" ")));
        }
    }

    /// Undoes what running commands have done to protected paths, or `after_write` would accept that too.
    pub(crate) async fn before_write(&self, host: &HostRef) {
        for warden in self.wardens() {
            let undone = tokio::task::spawn_blocking(move || warden.repair(Span::Job)).await.unwrap_or_default();
            undone.iter().for_each(|sentence| host.notify(Level::Warning, sentence));
        }
    }

    /// Keeps the guards of running commands from undoing a write that was allowed.
    pub(crate) async fn after_write(&self, paths: Vec<AbsPath>) {
        if self.has_running_commands() && !paths.is_empty() {
            let confiner = self.clone();
            let _ = tokio::task::spawn_blocking(move || confiner.accept(&paths)).await;
        }
    }

    /// Blocking. On a failure, the guard later moves the write aside and says so.
    fn accept(&self, paths: &[AbsPath]) {
        let accept = |warden: &Arc<Warden>| paths.iter().try_for_each(|path| warden.accept(path));
        if let Err(error) = self.wardens().iter().try_for_each(accept) {
            log::warn!("{error}");
        }
    }

    /// Where a file lies that a command knows by this path, if the sandbox gave it a `/tmp` of its own.
    pub(crate) async fn in_private_tmp(&self, path: &AbsPath) -> Option<AbsPath> {
        let inside = path.strip_prefix("/tmp").ok()?;
        let private = AbsPath::new(self.lasting.temporary.lock().as_ref()?.path().join(INNER_FOLDER).join(inside))?;
        self.probe.get()?.as_ref().ok().filter(|sandbox| sandbox.mechanism() == Mechanism::Bubblewrap)?;
        tokio::task::spawn_blocking(move || private.is_file().then_some(private)).await.ok()?
    }

    pub(crate) async fn close(&self) {
        let Some(temporary) = self.lasting.temporary.lock().take() else { return };
        if let Ok(Err(error)) = tokio::task::spawn_blocking(|| temporary.close()).await {
            log::warn!("{error}");
        }
    }

    fn wardens(&self) -> Vec<Arc<Warden>> {
        self.lasting.wardens.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn sandbox(&self, env: &Env) -> &Result<Sandbox, String> {
        self.probe.get_or_init(|| Sandbox::probe(env, self.options.mechanism).map_err(|why| why.to_string()))
    }

    /// Its path is short, since that of a Unix socket in it must fit in about a hundred bytes.
    fn temporary_folder(&self, env: &Env) -> io::Result<AbsPath> {
        let mut kept = self.lasting.temporary.lock();
        let folder = match kept.take() {
            Some(folder) => folder,
            None => {
                let parent = env.get("TMPDIR").and_then(AbsPath::new).filter(|folder| folder.is_dir());
                tempfile::Builder::new().prefix("hilt-").tempdir_in(parent.as_deref().unwrap_or("/tmp".as_ref()))?
            }
        };
        // The inner folder is made private. The outer one keeps its name from being taken.
        AbsPath::new(kept.insert(folder).path().join(INNER_FOLDER)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

fn entries(folder: &AbsPath) -> impl Iterator<Item = AbsPath> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| folder.join(entry.file_name()))
}
