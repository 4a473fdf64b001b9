//! All that a feature may know about the engine.
//!
//! An [`Extension`] lives as long as the process. It attaches [`Hooks`] to each session, which offer [`Tool`]s and
//! step into the loop. They reach the session through [`Host`], and built-in features have no other way in.

mod accounts;
mod anchor;
pub mod archive;
mod command;
mod context;
mod effect;
mod hooks;
mod host;
mod input;
mod method;
mod models;
mod schema;
mod secrets;
mod spending;
mod tool;
pub mod tool_names;
mod verdict;

pub use accounts::{Accounts, KeyRequest, Login, SignIn};
pub use anchor::{Anchor, AnchorKind, Mark};
pub use command::{Command, CommandError, Response, Timing};
pub use context::{Compacting, Compaction, Contents, Origin, PastResult, Pressure, Stage};
pub use effect::{Effect, Exec};
pub use hilt_config as config;
pub use hilt_llm as llm;
pub use hilt_protocol as protocol;
pub use hilt_protocol::method::doctor::Finding;
pub use hooks::{Extension, Finished, Hooks, Screening, Step, StopRun};
pub use host::{Host, HostRef, Role, SideRequest, Workspace};
pub use input::{Input, Route};
pub use method::Handler;
pub use models::{LocalServer, Models, Offer};
pub use schema::{PATH_HINT, for_model, parse_input, spec};
pub use secrets::{Fingerprint, Fingerprints, Secrets};
pub use spending::{Break, Charge, LastReply, Permit, Quote, Trip};
pub use tokio_util::sync::CancellationToken;
pub use tool::{Exposure, Output, Prepared, Running, Tool, ToolCall, ToolError, blocking};
pub use verdict::{Bounds, Custody, Decision, PathTest, Repair, Sandbox, Span, Terms, Verdict, Ward};
