//! What a project configures to be run. A pull can change that long after the user has trusted the project, so each
//! entry counts only in a form that they have accepted.
//!
//! [`Settings`](crate::Settings) leaves out the others. A feature that starts programs needs only a row in `KEYS`.

use std::collections::BTreeSet;

use hilt_sys::AbsPath;
use serde_json::{Value, json};

use crate::{Agent, Content, Error, Location, Scope, SettingsFile, Sources};

/// The keys that are an object with an entry for each thing to run, and the files that have them.
const KEYS: [(Agent, Content, &str); 4] = [
    (Agent::Hilt, Content::Settings, "lsp"),
    (Agent::Hilt, Content::Hooks, HOOKS),
    (Agent::Damocles, Content::Hooks, HOOKS),
    (Agent::Claude, Content::Settings, HOOKS),
];
const HOOKS: &str = "hooks";

#[derive(Clone, Debug)]
pub struct Program {
    pub file: AbsPath,
    /// Such as `lsp.rust`.
    pub name: String,
    /// As JSON, with its keys in order.
    pub definition: String,
    /// Of the name and the definition. It does not cover the files that those name.
    pub fingerprint: String,
}

#[derive(Clone, Debug)]
pub enum Accepted {
    /// For one run.
    All,
    Fingerprints(BTreeSet<String>),
}

impl Accepted {
    pub const NONE: Self = Self::Fingerprints(BTreeSet::new());

    pub fn covers(&self, program: &Program) -> bool {
        match self {
            Self::All => true,
            Self::Fingerprints(known) => known.contains(&program.fingerprint),
        }
    }
}

impl Program {
    fn new(file: &AbsPath, name: String, mut definition: Value) -> Self {
        definition.sort_all_objects();
        let fingerprint = blake3::hash(json!([name, definition]).to_string().as_bytes()).to_string();
        Self { file: file.clone(), name, definition: definition.to_string(), fingerprint }
    }
}

/// All that the project's files have at this moment, trusted or not. A file that cannot be read has none.
pub fn in_project(sources: &Sources) -> Vec<Program> {
    not_accepted(sources, &Accepted::NONE, |_| true)
}

/// Those that are withheld from other files than hilt's settings.
pub(crate) fn withheld_hooks(sources: &Sources) -> Vec<Program> {
    if sources.is_trusted { not_accepted(sources, &sources.accepted, |key| key == HOOKS) } else { Vec::new() }
}

fn not_accepted(sources: &Sources, accepted: &Accepted, is_wanted: impl Fn(&str) -> bool) -> Vec<Program> {
    let mut programs = Vec::new();
    for content in [Content::Settings, Content::Hooks] {
        for Location { path, agent, .. } in sources.existing(|scope, ours| scope == Scope::Project && ours == content) {
            if let Some(mut file) = keys(agent, content).any(&is_wanted).then(|| read(path, content).ok()).flatten() {
                programs.extend(withhold(&mut file, agent, content, accepted));
            }
        }
    }
    programs
}

/// The files that may have hooks, without those that are not accepted.
pub fn hook_files(sources: &Sources) -> Result<Vec<(Scope, SettingsFile)>, Error> {
    let mut files = Vec::new();
    for content in [Content::Hooks, Content::Settings] {
        for Location { path, agent, scope, .. } in sources.find(content) {
            if keys(agent, content).any(|key| key == HOOKS) {
                let mut file = read(path, content)?;
                withhold(
                    &mut file,
                    agent,
                    content,
                    if scope == Scope::User { &Accepted::All } else { &sources.accepted },
                );
                files.push((scope, file));
            }
        }
    }
    Ok(files)
}

fn keys(agent: Agent, content: Content) -> impl Iterator<Item = &'static str> {
    KEYS.into_iter().filter(move |row| (row.0, row.1) == (agent, content)).map(|(.., key)| key)
}

/// A file of hooks may have its events at the top.
fn read(path: AbsPath, content: Content) -> Result<SettingsFile, Error> {
    let mut file = SettingsFile::read(path)?;
    let values = file.values_mut();
    if content == Content::Hooks && !values.contains_key(HOOKS) {
        let events = std::mem::take(values).into_iter().filter(|(_, value)| !value.is_string()).collect();
        values.insert(HOOKS.to_owned(), Value::Object(events));
    }
    Ok(file)
}

/// Takes those out of a project's file that are not accepted.
pub(crate) fn withhold(file: &mut SettingsFile, agent: Agent, content: Content, accepted: &Accepted) -> Vec<Program> {
    let (path, mut withheld) = (file.path().clone(), Vec::new());
    for key in keys(agent, content) {
        let values = file.values_mut();
        let Some(Value::Object(entries)) = values.get_mut(key) else { continue };
        let count = entries.len();
        entries.retain(|id, entry| {
            let program = Program::new(&path, format!("{key}.{id}"), entry.clone());
            let stays = *entry == json!({ "disabled": true }) || accepted.covers(&program);
            withheld.extend((!stays).then_some(program));
            stays
        });
        // An empty object would still replace the user's `false`.
        if count > 0 && entries.is_empty() {
            values.shift_remove(key);
        }
    }
    withheld
}
