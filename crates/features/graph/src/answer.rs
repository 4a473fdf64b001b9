//! Turns a question into an answer. Each action is a method of [`Inquiry`], in a file below this one.
//!
//! Provider keys are masked in the finished answer, so source text is only ever cut between tokens.

mod changes;
mod communities;
mod dead;
mod flows;
mod guesses;
mod impact;
mod interfaces;
mod labels;
mod louvain;
mod map;
mod mentions;
mod outline;
mod overview;
mod pairing;
mod prototypes;
mod reach;
mod relations;
mod removals;
mod review;
mod roles;
mod search;
mod target;

use hilt_ext::{
    Workspace,
    protocol::method::graph::{Action, Answer, AskGraph, Detail, Entry, Section},
};
use hilt_index::{Graph, Result, Symbol};
use hilt_sys::{git::Repository, text::token_headline};

const MAX_TARGET_BYTES: usize = 16 << 10;
const MAX_NAME_BYTES: usize = 120;

struct Inquiry<'a> {
    graph: &'a Graph<'a>,
    request: &'a AskGraph,
    workspace: &'a Workspace,
    answer: Answer,
    /// They come last in the answer.
    alternatives: Option<Section>,
}

/// What is wrong with a question can be said without building an index.
pub(crate) fn check(AskGraph { action, target, base, .. }: &AskGraph) -> std::result::Result<(), String> {
    let needed = match action {
        _ if target.len() > MAX_TARGET_BYTES => {
            return Err(format!("The target is over {MAX_TARGET_BYTES} bytes long."));
        }
        Action::Review => return Ok(()),
        _ if base.as_ref().is_some_and(|base| !base.is_empty()) => return Err("Only `review` takes a base.".to_owned()),
        Action::Search => "the words to search for",
        Action::Symbols => "a file or a type",
        Action::Body | Action::Definition | Action::Callers | Action::Callees | Action::Tests | Action::Impact => {
            "a name, Owner.name, path:name, path:line or a file"
        }
        _ => return Ok(()),
    };
    if target.trim().is_empty() { Err(format!("`{}` needs a target: {needed}.", action.name())) } else { Ok(()) }
}

pub(crate) fn to(request: &AskGraph, graph: &Graph<'_>, workspace: &Workspace) -> Result<Answer> {
    let mut inquiry = Inquiry { graph, request, workspace, answer: Answer::default(), alternatives: None };
    match request.action {
        Action::Overview => inquiry.overview(),
        Action::Symbols => inquiry.symbols(),
        Action::Body => inquiry.body(),
        Action::Definition => inquiry.definition(),
        Action::Callers => inquiry.callers(),
        Action::Callees => inquiry.callees(),
        Action::Tests => inquiry.tests(),
        Action::Search => inquiry.search(),
        Action::Impact => inquiry.impact(),
        Action::Review => inquiry.review(),
        Action::DeadCode => inquiry.dead_code(),
        Action::Flows => inquiry.flows(),
        Action::Communities => inquiry.communities(),
        Action::Stats => inquiry.stats(),
        Action::Build | Action::Rebuild => inquiry.built(),
    }?;
    let Inquiry { mut answer, alternatives, .. } = inquiry;
    answer.sections.extend(alternatives);
    if answer.figures.contains_key("parsed_now") && graph.changes.parsed > 0 {
        answer.notes.push("Manifests such as package.json are parsed too, but do not count as files.".to_owned());
    }
    let is_cut = answer.sections.iter().any(|section| section.entries.len() < section.total);
    if is_cut && request.detail != Detail::Full && request.limit.is_none() {
        answer.notes.push("Detail `full` shows more.".to_owned());
    }
    Ok(answer)
}

impl Inquiry<'_> {
    fn by_detail<T>(&self, minimal: T, summary: T, full: T) -> T {
        match self.request.detail {
            Detail::Minimal => minimal,
            Detail::Summary => summary,
            Detail::Full => full,
        }
    }

    /// The most entries of the section that was asked for.
    fn long(&self) -> usize {
        self.request.limit.unwrap_or(self.by_detail(8, 30, 150))
    }

    /// The most of one beside it.
    fn short(&self) -> usize {
        self.request.limit.unwrap_or(self.by_detail(3, 10, 50))
    }

    /// Adds a section, unless it would be empty.
    fn list(&mut self, id: &str, title: &str, entries: Vec<Entry>, limit: usize) {
        self.answer.sections.extend(section(id, title, entries, limit));
    }

    fn note(&mut self, note: impl Into<String>) {
        self.answer.notes.push(note.into());
    }

    fn figure(&mut self, name: &str, count: usize) {
        self.answer.figures.insert(name.to_owned(), count.into());
    }

    /// Says why nothing may have been found.
    fn explain(&mut self, why: &str) -> Result<()> {
        let note = format!("{why}{}", self.blind_spot()?);
        self.note(note);
        Ok(())
    }

    /// It is the same whatever was asked, so it tells nothing of what the files hold.
    fn blind_spot(&self) -> Result<String> {
        let hidden = match self.graph.count_hidden()? {
            0 => String::new(),
            hidden => format!(" Left out: {}.", counted(hidden, "secret or guarded file")),
        };
        Ok(match Repository::containing(self.graph.root).filter(|found| found.root != *self.graph.root) {
            Some(Repository { root }) => {
                format!("{hidden} Only this folder is indexed. For the whole repository, start hilt in {root}.")
            }
            None => hidden,
        })
    }

    /// With its signature in a full answer.
    fn entry(&self, symbol: &Symbol) -> Entry {
        Entry { code: self.by_detail("", "", &symbol.signature).to_owned(), ..brief(symbol) }
    }
}

fn section(id: &str, title: &str, mut entries: Vec<Entry>, limit: usize) -> Option<Section> {
    let total = entries.len();
    entries.truncate(limit);
    (total > 0).then(|| Section { id: id.to_owned(), title: title.to_owned(), total, entries })
}

fn brief(symbol: &Symbol) -> Entry {
    let path = symbol.file.path.clone();
    if symbol.id.is_top_level() {
        return Entry { path, kind: "file".to_owned(), ..Entry::default() };
    }
    Entry { path, lines: vec![symbol.line], kind: symbol.label().to_owned(), name: name(symbol), ..Entry::default() }
}

/// A test's name can be any string.
fn name(symbol: &Symbol) -> String {
    if symbol.id.is_top_level() {
        symbol.file.path.clone()
    } else {
        token_headline(&symbol.qualified(), MAX_NAME_BYTES)
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// From 0 to 1, which `plenty` reaches. The first few count the most.
fn share(count: usize, plenty: usize) -> f64 {
    ((count as f64).ln_1p() / (plenty as f64).ln_1p()).min(1.0)
}

/// Adds up weights, each times a value from 0 to 1.
fn score(parts: &[(f64, f64)]) -> f64 {
    (parts.iter().map(|(weight, value)| weight * value).sum::<f64>() * 100.0).round() / 100.0
}
