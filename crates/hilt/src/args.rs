//! The command line. Each flag is defined here once, and its comment is its help.

use std::{
    io::{self, IsTerminal},
    num::NonZeroU32,
    path::Path,
};

use clap::{CommandFactory, Parser, ValueEnum};
use hilt_budget::Cap;
use hilt_headless::{Format, PipedInput};
use hilt_protocol::{Effort, Mode, ModelChoice, Open, Target, Trust};
use hilt_sys::Env;
use serde_json::json;

use crate::{
    api_key::KeyArgs,
    local::{self, LocalFlags},
    subcommand::Command,
    words,
};

/// A coding agent that never damages work and never loses a session.
#[derive(Parser)]
#[command(name = "hilt", version, disable_help_subcommand = true)]
#[command(after_help = "Example: hilt --mode auto -p \"fix the failing test\"")]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    #[arg(skip)]
    pub(crate) local: Option<LocalFlags>,

    /// What to do. Piped input is added to it
    #[arg(value_name = "PROMPT")]
    pub(crate) words: Vec<String>,

    /// Do the task unattended, print the answer and exit
    #[arg(short, long)]
    print: bool,

    /// Continue this folder's most recent session
    #[arg(short, long = "continue", conflicts_with = "resume")]
    continue_latest: bool,

    /// Resume a session by its id, or pick one of this project's
    #[arg(short, long, value_name = "ID")]
    resume: Option<Option<String>>,

    /// An alias from the settings, or a preset such as anthropic, openai, openrouter or ollama
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    pub(crate) provider: Option<String>,

    /// The model, as the provider names it
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    pub(crate) model: Option<String>,

    /// How hard the model thinks: off, low, medium, high, xhigh, max, or a number of tokens
    #[arg(long, value_name = "LEVEL", help_heading = "Model")]
    effort: Option<Effort>,

    #[command(flatten, next_help_heading = "Model")]
    pub(crate) key: KeyArgs,

    /// The prompt to work under, such as review or debug: see `hilt list prompts`
    #[arg(long, value_name = "NAME", global = true, help_heading = "Model")]
    prompt: Option<String>,

    /// Do not load AGENTS.md and CLAUDE.md
    #[arg(short, long, help_heading = "Model")]
    no_context_files: bool,

    /// What runs without asking: restrictive, standard, accept, auto, plan or yolo
    #[arg(long, value_name = "MODE", global = true, group = "modes", help_heading = "Safety")]
    mode: Option<Mode>,

    /// Ask about every read, edit and command
    #[arg(short = 'R', long, global = true, group = "modes", help_heading = "Safety")]
    restrictive: bool,

    /// Edit files in this folder without asking
    #[arg(long, global = true, group = "modes", help_heading = "Safety")]
    accept_all: bool,

    /// Run every edit and command without asking, unless a rule denies it
    #[arg(long, global = true, group = "modes", help_heading = "Safety")]
    yolo: bool,

    /// Run every command in the sandbox, whatever the mode
    #[arg(long, global = true, help_heading = "Safety")]
    sandbox: bool,

    /// Start no language server
    #[arg(long, global = true, help_heading = "Safety")]
    no_lsp: bool,

    /// Connect to nothing but this machine
    #[arg(long, global = true, help_heading = "Safety")]
    offline: bool,

    /// Use this project's own instructions, settings, skills and commands, for this run only
    #[arg(long, global = true, help_heading = "Safety")]
    trust: bool,

    /// Stop after this many replies from the model
    #[arg(long, value_name = "N", help_heading = "Safety")]
    max_turns: Option<NonZeroU32>,

    /// Stop before the session, with its earlier runs, can have cost more than this many US dollars
    #[arg(long, value_name = "USD", help_heading = "Safety")]
    max_budget_usd: Option<Cap>,

    /// What to print on standard output
    #[arg(long, value_name = "FORMAT", ignore_case = true, help_heading = "Input and output")]
    output_format: Option<OutputFormat>,

    /// Short for --output-format json
    #[arg(long, global = true, help_heading = "Input and output")]
    json: bool,

    /// Converse in plain lines, as for a screen reader
    #[arg(long, help_heading = "Input and output")]
    plain: bool,

    /// Wait for all of standard input, however slowly it comes
    #[arg(long, conflicts_with = "api_key_stdin", help_heading = "Input and output")]
    stdin: bool,

    /// Show every step, request and failed argument repair on standard error
    #[arg(short, long, help_heading = "Input and output")]
    pub(crate) verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum OutputFormat {
    Text,
    Json,
    StreamJson,
}

impl Args {
    pub(crate) fn from_process() -> Self {
        let words =
            words::clarify(std::env::args_os().collect(), |word| Self::command().find_subcommand(word).is_some());
        local::parse(&words).unwrap_or_else(|| Self::try_parse_from(words).unwrap_or_else(|error| words::refuse(error)))
    }

    pub(crate) fn task(&self) -> String {
        self.words.join(" ")
    }

    pub(crate) fn wants_to_pick(&self) -> bool {
        self.resume == Some(None)
    }

    pub(crate) fn has_work(&self) -> bool {
        self.print || self.stdin || !self.words.is_empty()
    }

    pub(crate) fn open(&self, folder: &Path) -> Open {
        let target = match &self.resume {
            Some(Some(id)) => Target::Id(id.clone()),
            _ if self.continue_latest => Target::Latest,
            _ => Target::New,
        };
        let shorthands =
            [(self.restrictive, Mode::Restrictive), (self.accept_all, Mode::Accept), (self.yolo, Mode::Yolo)];
        let settings = [
            ("max_turns", self.max_turns.map(|turns| json!(turns))),
            ("max_budget_usd", self.max_budget_usd.map(|cap| json!(cap))),
            ("default_prompt", self.prompt.as_ref().map(|name| json!(name))),
            ("no_context_files", self.no_context_files.then_some(json!(true))),
            ("lsp", self.no_lsp.then_some(json!(false))),
            ("offline", self.offline.then_some(json!(true))),
            ("sandbox", self.sandbox.then(|| json!({ "enabled": true }))),
        ];
        Open {
            target,
            folder: folder.to_owned(),
            model: ModelChoice { provider: self.provider.clone(), model: self.model.clone(), effort: self.effort },
            mode: self.mode.or(shorthands.into_iter().find_map(|(is_given, mode)| is_given.then_some(mode))),
            trust: if self.trust { Trust::Granted } else { Trust::Remembered },
            settings: settings.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
            ..Open::default()
        }
    }

    pub(crate) fn wants_conversation(&self) -> bool {
        !self.print && !self.stdin && !self.json && self.output_format.is_none()
    }

    pub(crate) fn wants_plain_lines(&self, env: &Env) -> bool {
        // A log on the same terminal would tear the screen apart.
        self.plain || env.get("TERM") == Some("dumb") || (self.verbose && io::stderr().is_terminal())
    }

    pub(crate) fn piped_input(&self) -> PipedInput {
        match (self.stdin, self.key.api_key_stdin) {
            (true, _) => PipedInput::Awaited,
            (_, true) => PipedInput::Ignored,
            _ => PipedInput::Welcome,
        }
    }

    pub(crate) fn format(&self) -> Format {
        match self.output_format {
            None if self.json => Format::Json,
            None | Some(OutputFormat::Text) => Format::Text,
            Some(OutputFormat::Json) => Format::Json,
            Some(OutputFormat::StreamJson) => Format::StreamJson,
        }
    }
}
