//! The subcommands. Each is a few lines here, over a method that some feature answers.

use clap::{Args, Subcommand, ValueEnum};
use hilt_client::Client;
use hilt_headless::{Exit, Format, inspect, undo};
use hilt_protocol::{
    Error, ErrorKind, Open,
    method::{
        assets::{ListCommands, ListPrompts, ListSkills},
        checkpoints::{Consent, Direction, Extent, Undo},
        permissions::Why,
        trust::ChangeTrust,
    },
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Say whether a tool call would be allowed, and why. Nothing runs
    #[command(after_help = "Example: hilt why bash \"git push --force\" --mode auto")]
    Why {
        /// Such as bash, read, edit or mcp__server__tool
        tool: String,
        /// The command, path or URL, or the whole input as JSON
        input: Option<String>,
        /// The rest of a command without quotes. hilt's own flags must then come before it
        #[arg(allow_hyphen_values = true)]
        rest: Vec<String>,
    },
    /// List the skills, custom commands or prompts that are in force here
    List {
        #[arg(ignore_case = true)]
        kind: Kind,
    },
    /// List, search, rename, tag, delete or export sessions
    #[command(subcommand)]
    Sessions(crate::sessions::Verb),
    /// Show what all sessions have cost, by day, model, project and source
    #[command(after_help = "Example: hilt stats month --project .")]
    Stats(crate::stats::Query),
    /// Ask the code graph of this folder: definitions, callers, tests, the risk of a change
    #[command(after_help = crate::graph::HELP)]
    Graph(crate::graph::Line),
    /// Take back what the last run in this folder did to files. Your own changes stay
    Undo(Undoing),
    /// Take back the last undo or rewind of files in this folder
    Redo(Undoing),
    /// Let this project's own instructions, settings, skills and commands be used
    Trust {
        /// Take the trust back
        #[arg(long)]
        revoke: bool,
        /// Only show whether the project is trusted, and which files that concerns
        #[arg(long, conflicts_with = "revoke")]
        show: bool,
    },
    /// Check the providers, their keys, the sandbox, the settings and the terminal
    Doctor,
    /// Work with an open model on this machine, with no account
    Local,
    #[command(flatten)]
    Accounts(crate::accounts::Verb),
    /// Print the JSON Schema of the settings
    Schema,
}

#[derive(Args)]
pub(crate) struct Undoing {
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Also change files with conflicts or doubtful changes
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Kind {
    Skills,
    Commands,
    Prompts,
}

impl Command {
    pub(crate) async fn run(&self, client: &Client, open: Open, format: Format) -> Result<Exit, Error> {
        match self {
            Self::Why { tool, input, rest } => {
                let input: Vec<&str> = input.iter().chain(rest).map(String::as_str).collect();
                inspect::why(client, open, Why { tool: tool.clone(), input: input.join(" ") }, format).await
            }
            Self::List { kind: Kind::Skills } => inspect::list(client, open, ListSkills, format).await,
            Self::List { kind: Kind::Commands } => inspect::list(client, open, ListCommands, format).await,
            Self::List { kind: Kind::Prompts } => inspect::list(client, open, ListPrompts, format).await,
            Self::Sessions(verb) => verb.run(client, open, format).await,
            Self::Stats(query) => query.run(client, open, format).await,
            Self::Graph(line) => line.run(client, open, format).await,
            Self::Undo(how) => how.run(Direction::Undo, client, open, format).await,
            Self::Redo(how) => how.run(Direction::Redo, client, open, format).await,
            Self::Trust { revoke: true, .. } => inspect::trust(client, open, ChangeTrust::Revoke, format).await,
            Self::Trust { show: true, .. } => inspect::trust(client, open, ChangeTrust::Report, format).await,
            Self::Trust { .. } => inspect::trust(client, open, ChangeTrust::Grant, format).await,
            Self::Doctor => inspect::doctor(client, open, format).await,
            Self::Local => Err(Error::new(ErrorKind::Internal, "`hilt local` has a command line of its own.")),
            Self::Accounts(verb) => verb.run(client, open, format).await,
            Self::Schema => inspect::schema(client, open).await,
        }
    }
}

impl Undoing {
    async fn run(&self, direction: Direction, client: &Client, open: Open, format: Format) -> Result<Exit, Error> {
        let extent = if self.force { Extent::Forced } else { Extent::Safe };
        let request = Undo { direction, extent, consent: if self.yes { Consent::Given } else { Consent::Withheld } };
        if self.yes || self.dry_run {
            undo::at_once(client, open, request, format).await
        } else {
            undo::after_asking(client, open, request, format).await
        }
    }
}
