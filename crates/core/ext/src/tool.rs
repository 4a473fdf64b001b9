//! Tools declare before they act: `prepare` changes nothing, and returns the action along with its effects.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use hilt_llm::{Image, ModelInfo, ToolSpec};
use hilt_protocol::{ChangedFile, Check, View};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::{Bounds, Effect, HostRef};

#[async_trait]
pub trait Tool: Send + Sync {
    /// Asked once a session. See [`spec`](crate::spec).
    fn spec(&self) -> ToolSpec;

    fn exposure(&self, _model: &ModelInfo) -> Exposure {
        Exposure::Loaded
    }

    /// The call that this one only stands for. No hook sees the wrapper.
    fn forward(&self, _input: &Value) -> Option<ToolCall> {
        None
    }

    /// Must change nothing: the call may yet be denied, or be prepared again after an earlier one has run.
    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError>;
}

/// Whether the model is told about a tool up front. Either way, a call by name works.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exposure {
    Loaded,
    Deferred { group: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub input: Value,
}

pub struct Prepared {
    /// One line for the user, such as "Edit src/cart.py".
    pub title: String,
    /// What the user approves. It also stands in the transcript, unless the output brings a view of its own.
    pub preview: Option<View>,
    pub effects: Vec<Effect>,
    /// It conflicts with every other call of its reply, whatever their effects. This has no bearing on approval.
    pub runs_alone: bool,
    pub action: Action,
}

type Action = Box<dyn FnOnce(Running) -> BoxFuture<'static, Result<Output, ToolError>> + Send + Sync>;

impl Prepared {
    pub fn new<F>(
        title: String,
        effects: Vec<Effect>,
        action: impl FnOnce(Running) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Output, ToolError>> + Send + 'static,
    {
        let action: Action = Box::new(|running| Box::pin(action(running)));
        Self { title, preview: None, effects, runs_alone: false, action }
    }

    /// Keeps the call's place among those of its reply, although it has no effect that would.
    pub fn in_order(self) -> Self {
        Self { runs_alone: true, ..self }
    }

    pub fn with_preview(self, preview: View) -> Self {
        Self { preview: Some(preview), ..self }
    }
}

/// What an action has at hand.
pub struct Running {
    pub host: HostRef,
    /// Once this fires, the action has a moment to return what it has. Then it is dropped.
    pub cancel: CancellationToken,
    pub bounds: Bounds,
    /// Shows more output to the user, in whole lines. The model sees only the final [`Output`].
    pub live_output: Arc<dyn Fn(&str) + Send + Sync>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// For the model. The engine shortens text beyond [`Host::output_budget`](crate::Host::output_budget).
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
    /// The text holds the user's own words, which a compaction then carries over as it does their messages.
    pub quotes_user: bool,
    /// For the user.
    pub view: Option<View>,
    /// For the receipt and the panel. The paths are absolute.
    pub changed: Vec<ChangedFile>,
    /// For the receipt, if the call ran tests.
    pub check: Option<Check>,
    /// A mistake that a stronger model would hardly have made, as a clause for the user: "a write had syntax errors".
    pub blunder: Option<String>,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }
}

/// Goes to the model, so it says what to do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    /// The arguments do not fit the tool's schema.
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    Failed(String),
}

impl ToolError {
    pub fn new(message: impl fmt::Display) -> Self {
        Self::Failed(message.to_string())
    }
}

/// Runs file work off the engine's thread, so that a slow disk never delays a cancel.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(ToolError::new)?
}
