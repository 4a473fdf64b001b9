//! The code graph of the session's folder. Each call first brings it up to date.

mod text;

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{View, method::Method};

/// Each action with its name, and what it does for a person who reads a list of them.
#[rustfmt::skip]
pub const ACTIONS: [(Action, &str, &str); 16] = [
    (Action::Overview, "overview", "[FOLDER]: languages, folders, the most used symbols"),
    (Action::Symbols, "symbols", "FILE: its symbols, or a type's members"),
    (Action::Body, "body", "NAME: its source"),
    (Action::Definition, "definition", "NAME: where it is defined"),
    (Action::Callers, "callers", "NAME: what calls or uses it"),
    (Action::Callees, "callees", "NAME: what it calls"),
    (Action::Tests, "tests", "NAME: the tests that reach it"),
    (Action::Search, "search", "WORDS: symbols by parts of their names"),
    (Action::Impact, "impact", "NAME: the blast radius of a change to it"),
    (Action::Review, "review", "[FILES]: risk and test gaps of the git changes, or of these files"),
    (Action::DeadCode, "dead_code", "[FOLDER]: what nothing uses"),
    (Action::Flows, "flows", "[FOLDER | NAME]: execution flows, the most critical first"),
    (Action::Communities, "communities", "[FOLDER]: groups of files that belong together"),
    (Action::Stats, "stats", "Counts, and the files that are left out"),
    (Action::Build, "build", "Bring the index up to date"),
    (Action::Rebuild, "rebuild", "Build the index anew"),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AskGraph {
    pub action: Action,
    /// A symbol, a file, a folder or words, as the action needs.
    pub target: String,
    /// For a review: the changes are those since this revision and `HEAD` parted.
    pub base: Option<String>,
    pub detail: Detail,
    /// The most entries of a section, in place of the detail's own limit.
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Overview,
    Symbols,
    Body,
    Definition,
    Callers,
    Callees,
    Tests,
    Search,
    Impact,
    Review,
    DeadCode,
    Flows,
    Communities,
    Stats,
    #[schemars(skip)]
    Build,
    #[schemars(skip)]
    Rebuild,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Minimal,
    #[default]
    Summary,
    Full,
}

/// All its text comes from the project's files, and is untrusted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// What the target was taken to mean.
    pub subject: Option<Entry>,
    /// The subject's lines, each after its number.
    pub source: Option<String>,
    /// Counts, by name.
    pub figures: serde_json::Map<String, serde_json::Value>,
    pub sections: Vec<Section>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// For scripts, such as `callers`. Two are in many answers: `alternatives`, and `guesses`, which are by name alone.
    pub id: String,
    pub title: String,
    /// How many entries there would be without a limit.
    pub total: usize,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// That of a symbol's name, or those of the uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_line: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// A signature, or the line of a use.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub code: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// In an outline or a tree of calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// A risk or a criticality, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

/// The calls that the graph is sure of, a page at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListCalls {
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallPage {
    pub calls: Vec<Call>,
    pub next: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub target_file: String,
}

/// How far the index has got, while another call waits for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GraphProgress;

impl Method for AskGraph {
    const NAME: &'static str = "graph/ask";
    type Output = Answer;
}

impl Method for ListCalls {
    const NAME: &'static str = "graph/calls";
    type Output = CallPage;
}

impl Method for GraphProgress {
    const NAME: &'static str = "graph/progress";
    type Output = Option<View>;
}

impl Action {
    pub fn name(self) -> &'static str {
        ACTIONS.iter().find(|(action, ..)| *action == self).map_or("", |(_, name, _)| name)
    }
}

impl FromStr for Action {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let found = ACTIONS.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(&typed.replace('-', "_")));
        let unknown = || format!("There is no action `{typed}`. Use one of: {}.", ACTIONS.map(|row| row.1).join(", "));
        found.map(|(action, ..)| *action).ok_or_else(unknown)
    }
}

impl FromStr for Detail {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        super::decode(typed.to_lowercase().into()).map_err(|_| "The detail is minimal, summary or full.".to_owned())
    }
}

impl Answer {
    pub fn view(&self) -> View {
        View::Terminal { text: self.to_string() }
    }
}
