//! Whether a project's own files may configure the agent.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{View, method::Method};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeTrust {
    /// Changes nothing.
    Report,
    /// Leaves it to the user, unless the project is trusted already.
    Ask,
    Grant,
    Revoke,
}

impl Method for ChangeTrust {
    const NAME: &'static str = "trust/change";
    type Output = TrustReport;
}

/// A feature has met work that needs trust. The user is asked, unless they have decided or were asked in this session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeekTrust {
    /// A sentence that leads up to the question.
    pub reason: String,
}

impl Method for SeekTrust {
    const NAME: &'static str = "trust/seek";
    type Output = TrustReport;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrustReport {
    pub folder: PathBuf,
    pub trusted: bool,
    /// The instructions, settings, skills and commands that trust governs.
    pub files: Vec<String>,
    /// What a trusted project configures to be run, and the user has not accepted as it is now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}

impl TrustReport {
    /// A sentence that names the files or entries which are not used, if there are any.
    pub fn skipped(&self) -> Option<String> {
        if !self.changed.is_empty() {
            return Some(format!(
                "Skipped what is new or changed since you trusted this folder: {}.",
                self.changed.join(", ")
            ));
        }
        let skips_any = !self.trusted && !self.files.is_empty();
        skips_any.then(|| format!("Skipped {}, because this folder is not trusted.", self.files.join(", ")))
    }

    pub fn view(&self) -> View {
        let (state, fate) = if self.trusted { ("trusted", "uses") } else { ("not trusted", "skips") };
        let files = if self.files.is_empty() { String::new() } else { format!(" hilt {fate}:") };
        let changed = self.changed.iter().map(|entry| format!("but not {entry}, which is new or changed"));
        View::Table {
            caption: format!("{} is {state}.{files}", self.folder.display()),
            rows: self.files.iter().cloned().chain(changed).map(|row| vec![row]).collect(),
        }
    }
}
