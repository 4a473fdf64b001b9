//! The `lsp` setting, laid over the table of servers.

use std::{collections::BTreeMap, path::Path, sync::Arc, time::Duration};

use hilt_ext::config::{Error, Settings};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    root::Rule,
    table::{BUILT_IN, Row},
};

const KEY: &str = "lsp";
const HELP: &str = "Language servers: false for none, or changes and additions by the server's id.";
const DEFAULT_WAIT_MS: u64 = 3000;
const MAX_WAIT_MS: u64 = 600_000;

/// One server, as the table and the settings together describe it.
#[derive(PartialEq)]
pub(crate) struct Spec {
    pub(crate) id: String,
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) extensions: Vec<String>,
    pub(crate) markers: Vec<String>,
    pub(crate) rule: Rule,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) initialization: Map<String, Value>,
    pub(crate) settings: Map<String, Value>,
    pub(crate) wait: Duration,
    pub(crate) is_outside_sandbox: bool,
    /// For the user, about a setting that has no effect.
    pub(crate) warning: Option<String>,
    /// How to get the program. `None` if the user has chosen it.
    pub(crate) install: Option<&'static str>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    /// The program and its arguments.
    command: Option<Vec<String>>,
    /// Replaces the server's file extensions.
    extensions: Option<Vec<String>>,
    /// Adds to them.
    #[serde(alias = "extendExtensions")]
    extend_extensions: Vec<String>,
    /// The server works in the nearest folder that has one of these files, and is not used where there is none.
    root_markers: Option<Vec<String>>,
    /// Further environment variables.
    env: BTreeMap<String, String>,
    /// Sent as initializationOptions.
    initialization: Map<String, Value>,
    /// What the server gets when it asks for its configuration.
    settings: Map<String, Value>,
    /// How long a change waits for its errors.
    wait_ms: Option<u64>,
    /// Lets the server, and so any code that it runs from the project, do all that you can.
    outside_sandbox: bool,
    disabled: bool,
}

/// Only for the schema: reading it this way would give poor messages.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code)]
enum Setting {
    Enabled(bool),
    Servers(BTreeMap<String, Entry>),
}

/// The servers that are switched on. The user's own come first, so that they can take an extension over.
pub(crate) fn read(settings: &Settings) -> Result<Vec<Arc<Spec>>, Error> {
    let entries: Result<Option<BTreeMap<String, Entry>>, _> = match settings.get(KEY, HELP)? {
        Some(Value::Bool(is_on)) => Ok(is_on.then(BTreeMap::new)),
        None | Some(Value::Object(_)) => settings.get(KEY, HELP).map(|entries| Some(entries.unwrap_or_default())),
        Some(_) => Err(settings.error_at(&[KEY], "this must be true, false or an object.")),
    };
    settings.declare::<Setting>(KEY, HELP);
    let Some(mut entries) = entries? else { return Ok(Vec::new()) };
    let built_in =
        BUILT_IN.each_ref().map(|row| (row.id.to_owned(), entries.remove(row.id).unwrap_or_default(), Some(row)));
    let all = entries.into_iter().map(|(id, entry)| (id, entry, None)).chain(built_in);
    let spec = |(id, entry, row): (String, Entry, _)| {
        let mut spec = Spec::new(&id, entry, row).map_err(|problem| settings.error_at(&[KEY, &id], problem))?;
        // A pull can change a project's settings long after the user has trusted it.
        if spec.is_outside_sandbox && settings.project_file_with(&[KEY, &id]).is_some() {
            let problem = "this has no effect on a server that the project's settings describe.";
            spec.warning = Some(settings.error_at(&[KEY, &id, "outside_sandbox"], problem).to_string());
            spec.is_outside_sandbox = false;
        }
        Ok(Arc::new(spec))
    };
    all.filter(|(_, entry, _)| !entry.disabled).map(spec).collect()
}

impl Spec {
    fn new(id: &str, entry: Entry, row: Option<&Row>) -> Result<Self, String> {
        if row.is_none() && (entry.command.is_none() || entry.extensions.is_none()) {
            let known = BUILT_IN.map(|row| row.id).join(", ");
            return Err(format!("a server of your own needs `command` and `extensions`. Those built in are {known}."));
        }
        if entry.wait_ms > Some(MAX_WAIT_MS) {
            return Err(format!("`wait_ms` can be {MAX_WAIT_MS} at the most."));
        }
        let words = |column: fn(&Row) -> &str| row.map_or("", column).split_whitespace().map(str::to_owned).collect();
        let install = row.filter(|_| entry.command.is_none()).map(|row| row.install);
        let mut command = entry.command.unwrap_or_else(|| words(|row| row.command)).into_iter();
        let extensions = entry.extensions.unwrap_or_else(|| words(|row| row.extensions));
        let extensions = extensions.iter().chain(&entry.extend_extensions);
        Ok(Self {
            id: id.to_owned(),
            program: command.next().filter(|program| !program.is_empty()).ok_or("`command` must name a program.")?,
            arguments: command.collect(),
            extensions: extensions.map(|extension| extension.trim_start_matches('.').to_owned()).collect(),
            rule: if entry.root_markers.is_some() { Rule::Marked } else { row.map_or(Rule::Nearest, |row| row.rule) },
            markers: entry.root_markers.unwrap_or_else(|| words(|row| row.markers)),
            env: entry.env,
            initialization: entry.initialization,
            settings: entry.settings,
            wait: Duration::from_millis(entry.wait_ms.unwrap_or(DEFAULT_WAIT_MS)),
            is_outside_sandbox: entry.outside_sandbox,
            warning: None,
            install,
        })
    }

    pub(crate) fn serves(&self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions.iter().any(|ours| found.eq_ignore_ascii_case(ours)))
    }

    /// What to do about a program that is missing, or is only a stub.
    pub(crate) fn remedy(&self) -> String {
        match self.install {
            Some(means) => format!("Install {} with {means}.", self.program),
            None => format!("Check the setting lsp.{}.command.", self.id),
        }
    }
}
