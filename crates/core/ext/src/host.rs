//! All that a feature may ask of its session.

use std::{io, sync::Arc};

use async_trait::async_trait;
use hilt_config::{Settings, Sources};
use hilt_llm::{Image, Message, ModelInfo, Purpose, Stop, ToolSpec, Usage};
use hilt_protocol::{
    Answer, Attendance, CommandSpec, Error, Level, Mode, ModelChoice, PromptBody, SessionId, View, method::MethodCall,
};
use hilt_sys::{AbsPath, Capture, Dirs, Env};
use serde_json::Value;

use crate::{
    Anchor, Compacting, Contents, Custody, Effect, Exposure, Finding, Finished, LastReply, Mark, PastResult, Prepared,
    Pressure, Secrets, Terms, ToolCall, Verdict, Ward,
};

pub type HostRef = Arc<dyn Host>;

/// Where a session works.
pub struct Workspace {
    pub folder: AbsPath,
    pub dirs: Dirs,
    /// The environment that hilt was started in, provider keys included: see [`Secrets`].
    pub env: Arc<Env>,
    pub sources: Sources,
    pub settings: Settings,
}

impl Workspace {
    /// A path as a model or a user writes it: absolute, relative to the folder, or starting with `~`.
    pub fn resolve(&self, path: &str) -> AbsPath {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.dirs.home.join(rest.trim_start_matches('/')),
            _ => self.folder.join(path),
        }
    }

    /// A path as it is shown: relative if it is inside the folder.
    pub fn show(&self, path: &std::path::Path) -> String {
        match path.strip_prefix(&self.folder) {
            Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
            Ok(inside) => inside.display().to_string(),
            Err(_) => path.display().to_string(),
        }
    }
}

#[async_trait]
pub trait Host: Send + Sync {
    fn session_id(&self) -> &SessionId;

    fn workspace(&self) -> Arc<Workspace>;

    /// Reads the trust decision and the settings again, and attaches every feature anew. On an error nothing changes.
    async fn reload(&self) -> Result<(), Error>;

    /// A reload in another folder, under that project's own trust decision. On an error nothing changes.
    async fn change_folder(&self, folder: AbsPath) -> Result<(), Error>;

    /// A folder for the session's own files, which goes with its log. It may not exist yet.
    fn side_folder(&self) -> &AbsPath;

    fn attendance(&self) -> Attendance;

    fn mode(&self) -> Mode;

    fn set_mode(&self, mode: Mode);

    /// Its id is empty while no provider can be opened.
    fn model(&self) -> ModelInfo;

    /// What the user has picked. The rest follows the settings.
    fn choice(&self) -> ModelChoice;

    /// Lays a choice over the present one, from the next request on. On an error nothing changes.
    fn set_model(&self, choice: ModelChoice) -> Result<(), Error>;

    /// Puts a titled section into the panel, or takes it out. It is not logged, and ignored if nobody is there.
    fn set_panel(&self, id: &str, section: Option<(String, View)>);

    /// What front ends call the session. It is not logged, and ignored if nobody is there.
    fn set_title(&self, title: &str);

    fn secrets(&self) -> Arc<Secrets>;

    /// Every tool of the session, as it is offered to the current model.
    fn tools(&self) -> Vec<(Arc<ToolSpec>, Exposure)>;

    /// Every slash command that is not overridden.
    fn commands(&self) -> Vec<CommandSpec>;

    /// Use the typed `call`.
    async fn call_untyped(&self, call: MethodCall) -> Result<Value, Error>;

    /// What all features add to the rules at this moment.
    fn terms(&self) -> Vec<Terms>;

    /// What all features find of the set-up, after the findings about the settings. Keys are masked.
    async fn checks(&self) -> Vec<Finding>;

    /// What all features together make of a call. Nothing runs, and nobody is asked.
    async fn verdict(&self, call: &ToolCall, effects: &[Effect]) -> Verdict;

    /// How it may run at this moment. It is free if no feature says otherwise.
    async fn custody(&self, ward: Ward) -> Custody;

    /// Runs a tool through the whole pipeline, approval included. The user sees it, and the model does not.
    async fn run_tool(&self, call: ToolCall) -> Finished;

    /// Runs what the user asked for in person, as a call of the tool `name`: no hook sees it, and it has no bounds.
    async fn run_for_user(&self, name: &str, prepared: Prepared) -> Finished;

    /// The conversation as the model sees it.
    fn messages(&self) -> Vec<Message>;

    /// The results among them, oldest first.
    fn results(&self) -> Vec<PastResult>;

    fn pressure(&self) -> Pressure;

    /// What the next request would hold, even if no context has started yet. Nothing is logged.
    async fn contents(&self) -> Contents;

    /// Its body as the provider would get it, with this message from the user at its end. Nothing is sent or logged.
    async fn request_body(&self, message: Option<&str>) -> Result<String, hilt_llm::Error>;

    /// Only for a command that runs between steps, as are `clear`, `move_head` and `retry`.
    async fn compact(&self, attempt: Compacting<'_>) -> Result<(), Error>;

    /// Empties the conversation and the transcript. The log keeps them.
    async fn clear(&self) -> Result<(), Error>;

    /// Where the conversation stands. No mark is greater.
    fn head(&self) -> Mark;

    /// Those of all branches, oldest first. It reads the log.
    fn anchors(&self) -> Result<Vec<Anchor>, Error>;

    /// Starts a branch at any earlier mark, and ends a run that is under way. The mode and the model stay as they are.
    async fn move_head(&self, to: Mark) -> Result<(), Error>;

    /// Makes another session with this branch of the conversation, and without its cost.
    fn copy_session(&self) -> Result<SessionId, Error>;

    /// Gives the user a text to edit and send.
    fn offer_draft(&self, text: &str);

    /// Asks the model again: from where an unfinished run stood, or else with the user's last message.
    fn retry(&self) -> Result<(), Error>;

    /// All that the user has said on this branch since the last clear, compacted or not, oldest first.
    fn user_messages(&self) -> Vec<Arc<str>>;

    /// The same, with their answers to calls, up to the message with this index in [`messages`](Self::messages).
    fn user_words_before(&self, index: usize) -> Vec<Arc<str>>;

    /// Changes whenever earlier messages may have left the model's sight.
    fn context_id(&self) -> u64;

    /// Logs a feature's own state. It follows the branch, and neither the model nor the user sees it.
    ///
    /// If the log cannot be written, the run ends at the engine's next entry.
    fn record(&self, feature: &str, data: Value);

    /// What the feature has recorded on this branch, oldest first.
    fn records(&self, feature: &str) -> Vec<Value>;

    /// Those of its records that were made since the last clear.
    fn records_since_clear(&self, feature: &str) -> Vec<Value>;

    /// Those of its records that were made during steps which the model still sees in full.
    fn records_in_sight(&self, feature: &str) -> Vec<Value>;

    /// Logs what the user has ruled, which going back must not undo. It replaces the feature's last, on every branch,
    /// and does not make the session the most recently used.
    fn set_ruling(&self, feature: &str, data: Value);

    fn ruling(&self, feature: &str) -> Option<Value>;

    /// Tells the user something about the set-up, which is not worth keeping in the log.
    fn show(&self, level: Level, text: &str);

    /// Tells the user something, and logs it.
    fn notify(&self, level: Level, text: &str);

    /// Tells the model something before its next request. If the session is idle and attended, a run starts.
    fn send_note(&self, text: &str);

    /// Waits for the user's answer. `None`, at once, if nobody is there, and when the run is cancelled.
    async fn ask(&self, prompt: PromptBody) -> Option<Answer>;

    /// One request outside the conversation, without tools. It counts towards the session's usage.
    async fn side_request(&self, request: SideRequest<'_>) -> Result<(String, Stop), hilt_llm::Error>;

    /// Sends the conversation's last request again, for as little output as can be. `None` if its prefix is out of use.
    async fn repeat_request(&self) -> Option<Result<Usage, hilt_llm::Error>>;

    fn last_reply(&self) -> Option<LastReply>;

    /// In US dollars: all of the session's requests that have a price, on every branch.
    fn spent(&self) -> f64;

    /// The most bytes of text that one tool result should hold. It is lower for small context windows.
    fn output_budget(&self) -> usize;

    /// A buffer that keeps within `budget` bytes, and moves the rest to a file that the model can read.
    fn capture(&self, budget: usize) -> Capture;

    /// Keeps an image beside the log. The caller has checked that providers accept its type and size.
    fn store_image(&self, media_type: &str, bytes: &[u8]) -> io::Result<Image>;
}

#[derive(Clone, Copy, Debug)]
pub struct SideRequest<'a> {
    pub role: Role,
    pub purpose: Purpose,
    pub system: &'a str,
    pub text: &'a str,
    pub max_output_tokens: u64,
}

/// A job for which the settings can name another provider than the session's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Summarization,
    Review,
    Escalation,
    Subagent,
}
