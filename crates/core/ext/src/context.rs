//! What fills the model's context, and the ways to make room in it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use hilt_llm::{Error, Message, ToolResult, ToolSpec};
use hilt_protocol::{Activity, Retry, Trigger};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pressure {
    /// The size of the next request: the provider's last count, and an estimate of what was added since.
    pub tokens: u64,
    /// The estimated part of it that no compaction can shrink: the system prompt and the tools.
    pub fixed_tokens: u64,
    /// The provider has just refused this request as too large.
    pub overflowed: bool,
}

/// An attempt at a compaction. The engine shows it while it runs, and logs what it cost and how it ended.
pub struct Compacting<'a> {
    pub trigger: Trigger,
    /// What happens if it fails. Only after an overflow does a failure end the run.
    pub retry: Retry,
    pub work: BoxFuture<'a, Result<Compaction, Error>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Starting,
    /// It has succeeded.
    Done,
}

/// A change to [`Host::messages`](crate::Host::messages), which starts a new context. The log keeps everything.
#[derive(Clone, Debug, PartialEq)]
pub enum Compaction {
    Summary {
        summary: String,
        /// The index of the first message that stays. It must not be a message of results.
        keep_from: usize,
        /// Each takes the place of the result of the same call in the last message of results.
        shortened: Vec<ToolResult>,
    },
    /// Each of these results gives way to the text beside it.
    Elision(Vec<(PastResult, String)>),
}

/// A result in the conversation, and what the transcript knows of its call.
#[derive(Clone, Debug, PartialEq)]
pub struct PastResult {
    /// The index of the message that holds it.
    pub message: usize,
    pub result: ToolResult,
    pub origin: Arc<Origin>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Origin {
    /// The tool that ran, even if it was called through another.
    pub tool: String,
    pub title: String,
    pub activity: Activity,
    /// The result holds the user's own words.
    pub quotes_user: bool,
}

/// What the next request would hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// Of the system prompt.
    pub sections: Vec<String>,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    pub results: Vec<PastResult>,
    /// As in [`Pressure`].
    pub tokens: u64,
}

impl<'a> Compacting<'a> {
    /// One that the user has asked for.
    pub fn asked(work: impl Future<Output = Result<Compaction, Error>> + Send + 'a) -> Self {
        Self { trigger: Trigger::Asked, retry: Retry::Never, work: Box::pin(work) }
    }
}
