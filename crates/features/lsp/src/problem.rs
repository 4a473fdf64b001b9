//! A server's errors, and which of them a change has brought.

use std::ops::Range;

use hilt_diff::{Comparison, Hunk};
use hilt_sys::AbsPath;
use serde_json::Value;

use crate::source::{Position, Text, items, one_line, path_of};

const MAX_MESSAGE_BYTES: usize = 400;
const MAX_NOTE_BYTES: usize = 200;
/// For one file. It bounds the comparison, which is quadratic.
pub(crate) const MAX_PROBLEMS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Problem {
    pub(crate) position: Position,
    /// With the error's code.
    pub(crate) message: String,
    /// The server's first remark on another place, such as the declaration that a call does not fit.
    pub(crate) note: Option<String>,
    /// The files of all such places.
    pub(crate) related: Vec<AbsPath>,
}

/// The errors of one text.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub(crate) text: Text,
    pub(crate) problems: Vec<Problem>,
}

pub(crate) struct Difference {
    pub(crate) new: Vec<Problem>,
    pub(crate) cleared: usize,
}

impl Problem {
    /// The errors among the protocol's diagnostics, in the order of the text. One without a severity counts.
    pub(crate) fn all_in(diagnostics: &Value) -> Vec<Self> {
        let errors = items(diagnostics).filter(|diagnostic| diagnostic["severity"].as_u64().unwrap_or(1) == 1);
        let mut problems: Vec<_> = errors.filter_map(Self::new).take(MAX_PROBLEMS).collect();
        problems.sort();
        problems.dedup();
        problems
    }

    fn new(diagnostic: &Value) -> Option<Self> {
        let mut message = one_line(diagnostic["message"].as_str()?, MAX_MESSAGE_BYTES);
        match &diagnostic["code"] {
            Value::String(code) => message += &format!(" [{}]", one_line(code, 60)),
            Value::Number(code) => message += &format!(" [{code}]"),
            _ => {}
        }
        let notes = || items(&diagnostic["relatedInformation"]);
        let note = notes().find_map(|note| note["message"].as_str()).map(|note| one_line(note, MAX_NOTE_BYTES));
        let related = notes().filter_map(|note| path_of(note["location"]["uri"].as_str()?)).collect();
        Some(Self { position: Position::start_of(&diagnostic["range"])?, message, note, related })
    }
}

impl Findings {
    /// Blocking. An error is an old one if it is where its line has gone, or on a line that reads as its line did.
    pub(crate) fn since(&self, earlier: &Self) -> Difference {
        let (mut new, mut old) = (self.problems.clone(), earlier.problems.clone());
        if !new.is_empty() && !old.is_empty() {
            let comparison = Comparison::new(earlier.text.as_bytes(), self.text.as_bytes());
            cancel_pairs(&mut new, &mut old, |new, old| {
                new.message == old.message
                    && lines_now(old.position.line, comparison.hunks()).contains(&new.position.line)
            });
            let [now, then] = [self, earlier].map(|findings| Vec::from_iter(findings.text.lines().map(str::trim)));
            cancel_pairs(&mut new, &mut old, |new, old| {
                // A message may name other lines, which have moved too.
                now.get(new.position.line as usize) == then.get(old.position.line as usize)
                    && without_digits(&new.message).eq(without_digits(&old.message))
            });
        }
        Difference { new, cleared: old.len() }
    }
}

fn cancel_pairs(new: &mut Vec<Problem>, old: &mut Vec<Problem>, are_same: impl Fn(&Problem, &Problem) -> bool) {
    new.retain(|new| old.iter().position(|old| are_same(new, old)).map(|index| old.remove(index)).is_none());
}

/// Where a line has gone, or the lines that have replaced it.
fn lines_now(line: u32, hunks: &[Hunk]) -> Range<u32> {
    let moved = match hunks[..hunks.partition_point(|hunk| hunk.before.start <= line)].last() {
        Some(hunk) if hunk.before.contains(&line) => return hunk.after.clone(),
        Some(hunk) => line - hunk.before.end + hunk.after.end,
        None => line,
    };
    moved..moved + 1
}

fn without_digits(message: &str) -> impl Iterator<Item = u8> {
    message.bytes().filter(|byte| !byte.is_ascii_digit())
}
