//! Reads hooks from `hooks.json` and from Claude Code's settings.
//!
//! A mistake in a hook stops the session, as one in a deny rule does: the hook may be a guard.

use std::time::Duration;

use hilt_ext::config::{Error, Scope, SettingsFile, Sources, programs};
use hilt_sys::AbsPath;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    event::{Contract, Event, Moment},
    filter::{Condition, Matcher},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// The user is waiting for hilt to exit.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(5);

/// These only change how another agent shows a hook, or belong to types that hilt does not run.
const IGNORED_KEYS: [&str; 7] = ["description", "statusMessage", "rewakeSummary", "prompt", "model", "url", "headers"];

pub(crate) struct Hook {
    pub(crate) event: Event,
    pub(crate) command: CommandLine,
    pub(crate) matcher: Matcher,
    pub(crate) condition: Option<Condition>,
    pub(crate) timeout: Duration,
    pub(crate) pace: Pace,
    pub(crate) file: AbsPath,
    pub(crate) scope: Scope,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "a command line, or a list of a program and its arguments")]
pub(crate) enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Pace {
    Awaited,
    Background,
    /// In the background. If it objects, the model is told so after these words.
    Rewaking(String),
}

#[derive(Default)]
pub(crate) struct Configured {
    /// The user's come before the project's.
    pub(crate) hooks: Vec<Hook>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(alias = "match")]
    matcher: Option<String>,
    /// Claude Code groups several under one matcher.
    hooks: Option<Vec<Entry>>,
    #[serde(rename = "type")]
    kind: Option<String>,
    command: Option<CommandLine>,
    args: Option<Vec<String>>,
    #[serde(rename = "if")]
    condition: Option<String>,
    /// In seconds.
    timeout: Option<f64>,
    timeout_ms: Option<u64>,
    #[serde(default, rename = "async")]
    is_async: bool,
    #[serde(default)]
    async_rewake: bool,
    rewake_message: Option<String>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// Where an entry is written.
struct Place<'a> {
    file: &'a SettingsFile,
    scope: Scope,
    keys: Vec<String>,
}

impl Configured {
    pub(crate) fn load(sources: &Sources) -> Result<Self, Error> {
        let mut files = programs::hook_files(sources)?;
        files.sort_by_key(|(scope, _)| *scope == Scope::Project);
        let mut configured = Self::default();
        for (scope, file) in &files {
            configured.read(file, *scope)?;
        }
        // A project can switch off only its own.
        for (scope, _) in
            files.iter().filter(|(_, file)| file.values().get("disableAllHooks") == Some(&Value::Bool(true)))
        {
            configured.hooks.retain(|hook| hook.event.contract != Contract::Claude || hook.scope > *scope);
        }
        Ok(configured)
    }

    fn read(&mut self, file: &SettingsFile, scope: Scope) -> Result<(), Error> {
        let events = match file.values().get("hooks") {
            None | Some(Value::Null) => return Ok(()),
            Some(Value::Object(events)) => events,
            Some(_) => return Err(file.error_at(&["hooks"], "expected an object with a list for each event")),
        };
        for (name, entries) in events {
            let place = Place { file, scope, keys: vec!["hooks".to_owned(), name.clone()] };
            let Some(event) = Event::named(name) else {
                self.warnings.push(format!("{}: hilt has no event {name:?}, so its hooks never run.", file.path()));
                continue;
            };
            for entry in Vec::<Entry>::deserialize(entries).map_err(|error| place.error(error))? {
                for inner in entry.hooks.as_deref().unwrap_or(std::slice::from_ref(&entry)) {
                    let mut keys = entry.others.keys().chain(inner.others.keys());
                    if let Some(key) = keys.find(|key| !IGNORED_KEYS.contains(&key.as_str())) {
                        self.warnings.push(format!("{}: {key:?} in a {name} hook has no effect.", file.path()));
                    }
                    self.add(event, entry.matcher.as_deref().unwrap_or_default(), inner, &place)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, event: Event, matcher: &str, entry: &Entry, place: &Place<'_>) -> Result<(), Error> {
        let file = place.file.path().clone();
        if let Some(kind) = entry.kind.as_deref().filter(|&kind| kind != "command") {
            self.warnings.push(format!(
                "{file}: a {} hook of the type {kind:?} never runs. hilt runs only commands.",
                event.name
            ));
            return Ok(());
        }
        let command = match (entry.command.clone(), &entry.args) {
            (Some(CommandLine::Shell(program)), Some(arguments)) => {
                CommandLine::Words([&[program], &arguments[..]].concat())
            }
            (Some(command), _) if command != CommandLine::Words(Vec::new()) => command,
            _ => return Err(place.error("a hook needs a \"command\"")),
        };
        let seconds = entry.timeout.map(Duration::try_from_secs_f64).transpose().map_err(|error| place.error(error))?;
        let default = if event.moment == Moment::SessionEnd { CLOSING_TIMEOUT } else { DEFAULT_TIMEOUT };
        self.hooks.push(Hook {
            event,
            command,
            matcher: Matcher::new(matcher, event).map_err(|problem| place.error(problem))?,
            condition: entry
                .condition
                .as_deref()
                .map(Condition::new)
                .transpose()
                .map_err(|problem| place.error(problem))?,
            timeout: entry.timeout_ms.map(Duration::from_millis).or(seconds).unwrap_or(default),
            pace: match (entry.async_rewake, entry.is_async) {
                (true, _) => Pace::Rewaking(entry.rewake_message.clone().unwrap_or_default()),
                (false, true) => Pace::Background,
                (false, false) => Pace::Awaited,
            },
            file,
            scope: place.scope,
        });
        Ok(())
    }
}

impl Place<'_> {
    fn error(&self, problem: impl std::fmt::Display) -> Error {
        self.file.error_at(&self.keys, problem)
    }
}

impl CommandLine {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Shell(line) => line.clone(),
            Self::Words(words) => words.join(" "),
        }
    }
}
