//! Finds the syntax errors that a change adds. To cry wolf costs more than to miss one, so what is in doubt passes.
//!
//! A grammar is the judge of most languages. Python's overlooks indentation, C's cannot see through macros, and bash's
//! rejects too much, so these three have a scanner of their own.

mod bash;
mod brackets;
mod c;
mod excerpt;
mod grammar;
mod python;
mod respell;
mod ruby;

use std::{mem, ops::Range};

use rustc_hash::FxHashSet;

use self::{excerpt::Change, grammar::Reading};
use crate::{Source, source::sniff};

/// How far from the top a file says that it is in a dialect.
const HEADER_BYTES: usize = 2 << 10;

pub struct SyntaxError<'a> {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The line's text before that place, and from there on.
    pub around: [&'a str; 2],
    pub problem: String,
}

struct Fault {
    offset: usize,
    problem: String,
}

/// The errors of `new` that `old` did not have, if both are the text of a file at `path`.
pub fn added_errors<'a>(path: &str, old: &str, new: &'a str) -> Vec<SyntaxError<'a>> {
    let is_judged = |source: &Source<'_>| old != new && new.len() <= Source::MAX_BYTES && !is_dialect(source);
    let Some(after) = Source::new(path, new).filter(is_judged) else { return Vec::new() };
    let before = Source::new(path, old).unwrap_or(Source { language: after.language, text: "", parts: Vec::new() });
    let faults = match scan(&after) {
        Some(fault) if scan(&before).is_none() && !has_conflict(old) => vec![fault],
        _ if after.language.name == "bash" => Vec::new(),
        _ => compare(&before, &after).unwrap_or_default(),
    };
    if faults.is_empty() || is_template(new) {
        return Vec::new();
    }
    faults.into_iter().map(|fault| fault.locate(new)).collect()
}

/// The first fault that the language's own scanner finds.
fn scan(source: &Source<'_>) -> Option<Fault> {
    match source.language.name {
        "bash" => bash::scan(source.text).err(),
        "python" => python::scan(source.text).err(),
        "c" | "cpp" => c::scan(source.text).err(),
        _ => None,
    }
}

/// `None` if the parser gave up.
fn compare(before: &Source<'_>, after: &Source<'_>) -> Option<Vec<Fault>> {
    let change = Change::new(before.text, after.text);
    let is_sound = |text: &String| {
        let excerpt = Source { language: after.language, text, parts: Vec::new() };
        Reading::of(&excerpt).is_some_and(|reading| reading.errors.is_empty())
    };
    if after.parts.is_empty() && change.excerpts().is_some_and(|excerpts| excerpts.iter().all(is_sound)) {
        return Some(Vec::new());
    }
    let new = Reading::of(after)?;
    if new.errors.is_empty() || has_conflict(before.text) {
        return Some(Vec::new());
    }
    let old = Reading::of(before)?;
    if old.errors.is_empty() {
        return Some(new.into_faults());
    }
    if new.errors.len() <= old.errors.len() {
        return Some(Vec::new());
    }
    // Recovery from one error can make up others, and where it does so depends on all the text around.
    let known: FxHashSet<&str> = old.errors.iter().map(|error| line_at(before.text, error.fault.offset)).collect();
    let is_new = |fault: &Fault| {
        let was_read = |lines: &Range<usize>| !old.errors.iter().any(|error| touches(&error.extent, lines));
        !known.contains(line_at(after.text, fault.offset)) && change.origin(fault.offset).is_some_and(was_read)
    };
    Some(new.errors.into_iter().map(|error| error.fault).filter(is_new).take(grammar::MAX_FAULTS).collect())
}

/// Flow and other shells share their extensions with languages whose grammars do not know them.
fn is_dialect(source: &Source<'_>) -> bool {
    let header = &source.text[..source.text.floor_char_boundary(HEADER_BYTES)];
    match source.language.name {
        "javascript" => header.contains("@flow") || header.contains("@noflow"),
        "bash" => {
            header.starts_with("#compdef")
                || (header.starts_with("#!") && sniff::by_shebang(header).is_none_or(|named| named.name != "bash"))
        }
        _ => false,
    }
}

/// Whether a line starts with a statement of Jinja, ERB or Go's templates.
fn is_template(text: &str) -> bool {
    let marks = [("{%", "%}"), ("<%", "%>"), ("{{-", "}}"), ("{{ if ", "}}"), ("{{if ", "}}"), ("{{#", "}}")];
    text.lines()
        .map(str::trim)
        .any(|line| marks.iter().any(|(start, end)| line.starts_with(start) && line.ends_with(end)))
}

/// Conflicts are resolved one at a time, and what the code between their markers means is anyone's guess.
fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> "))
}

fn touches(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start <= other.end && other.start <= one.end
}

fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    start..offset + memchr::memchr(b'\n', after).unwrap_or(after.len())
}

fn line_at(text: &str, offset: usize) -> &str {
    text[line_around(text, offset)].trim()
}

fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn indentation_at(text: &str, offset: usize) -> usize {
    indentation(&text[line_around(text, offset)])
}

fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |offset, line| Some((mem::replace(offset, *offset + line.len() + 1), line)))
}

impl Fault {
    fn new(offset: usize, problem: impl Into<String>) -> Self {
        Self { offset, problem: problem.into() }
    }

    fn locate(self, text: &str) -> SyntaxError<'_> {
        let offset = text.floor_char_boundary(self.offset);
        let line = line_around(text, offset);
        let around = [&text[line.start..offset], &text[offset..line.end]];
        let column = around[0].chars().count() + 1;
        SyntaxError { line: line_number(text, offset), column, around, problem: self.problem }
    }
}
