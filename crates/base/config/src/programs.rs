//! What a project configures to be run. A pull can change that long after the user has trusted the project, so each
//! entry counts only in a form that they have accepted.
//!
//! [`Settings`](crate::Settings) leaves out the others. A feature that starts programs needs only a row in `KEYS`.

use std::collections::BTreeSet;

use hilt_sys::AbsPath;
use serde_json::{Value, json};

use crate::{Agent, Content, Scope, SettingsFile, Sources};

/// The settings that are an object with an entry for each thing to run.
const KEYS: [(Agent, &str); 1] = [(Agent::Hilt, "lsp")];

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
    let mut programs = Vec::new();
    for location in sources.existing(|scope, content| scope == Scope::Project && content == Content::Settings) {
        if let Ok(mut file) = SettingsFile::read(location.path) {
            programs.extend(withhold(&mut file, location.agent, &Accepted::NONE));
        }
    }
    programs
}

/// Takes those out of a project's file that are not accepted.
pub(crate) fn withhold(file: &mut SettingsFile, agent: Agent, accepted: &Accepted) -> Vec<Program> {
    let (path, mut withheld) = (file.path().clone(), Vec::new());
    for (_, key) in KEYS.iter().filter(|(owner, _)| *owner == agent) {
        let values = file.values_mut();
        let Some(Value::Object(entries)) = values.get_mut(*key) else { continue };
        let count = entries.len();
        entries.retain(|id, entry| {
            let program = Program::new(&path, format!("{key}.{id}"), entry.clone());
            let stays = *entry == json!({ "disabled": true }) || accepted.covers(&program);
            withheld.extend((!stays).then_some(program));
            stays
        });
        // An empty object would still replace the user's `false`.
        if count > 0 && entries.is_empty() {
            values.shift_remove(*key);
        }
    }
    withheld
}
