//! Shortens a changed file to what the parser must see, so that a check costs what the change does.
//!
//! Runs of whole paragraphs that stand at one indentation, and that the change left alone, are dropped. That is only a
//! guess at the structure, so the excerpts count only if both parse. Otherwise the whole file decides.

use std::{iter, ops::Range};

use hilt_diff::Comparison;

use super::{indentation, lines_with_offsets};

/// Shorter runs save little, and are often the paragraphs of a comment or a string.
const MIN_RUN_BYTES: usize = 1 << 10;
/// Words that go on with the statement before them.
const CONTINUATIONS: [&str; 11] =
    ["else", "elif", "elsif", "except", "catch", "finally", "rescue", "ensure", "when", "end", "where"];

pub(super) struct Change<'a> {
    old: &'a str,
    new: &'a str,
    /// The bytes of the lines that differ, in the old text and in the new.
    hunks: Vec<[Range<usize>; 2]>,
}

impl<'a> Change<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let same = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        };
        let start = same(&mut lines(old).zip(lines(new)));
        let end = same(&mut lines(&old[start..]).rev().zip(lines(&new[start..]).rev()));
        let middles = [old, new].map(|text| &text[start..text.len() - end]);
        let [old_starts, new_starts] = middles.map(|middle| {
            let ends = lines(middle).scan(start, |offset, line| {
                *offset += line.len();
                Some(*offset)
            });
            Vec::from_iter(iter::once(start).chain(ends))
        });
        let bytes = |starts: &[usize], lines: &Range<u32>| starts[lines.start as usize]..starts[lines.end as usize];
        let comparison = Comparison::new(middles[0].as_bytes(), middles[1].as_bytes());
        let hunks = comparison.hunks().iter().map(|it| [bytes(&old_starts, &it.before), bytes(&new_starts, &it.after)]);
        Self { old, new, hunks: hunks.collect() }
    }

    /// What stood in the old text where the new one has `offset`, if that is in a changed line or just after one.
    pub(super) fn origin(&self, offset: usize) -> Option<&Range<usize>> {
        let line_start = super::line_around(self.new, offset).start;
        let [old, new] = self.hunks.get(self.hunks.partition_point(|[_, new]| new.end < line_start))?;
        (new.start <= offset).then_some(old)
    }

    /// Of the new text and of the old. `None` if they are no less work than the new text itself.
    pub(super) fn excerpts(&self) -> Option<[String; 2]> {
        let (mut new_excerpt, mut old_excerpt, mut done) = (String::new(), String::new(), 0);
        let end = [self.old.len()..self.old.len(), 0..0];
        for [old, new] in self.hunks.iter().chain([&end]) {
            let kept = shorten(&self.old[done..old.start]);
            old_excerpt.extend([&kept, &self.old[old.clone()]]);
            new_excerpt.extend([&kept, &self.new[new.clone()]]);
            done = old.end;
        }
        (new_excerpt.len() + old_excerpt.len() < self.new.len()).then_some([new_excerpt, old_excerpt])
    }
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_inclusive('\n')
}

fn shorten(text: &str) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    let mut runs = runs(text);
    runs.retain(|run| run.len() >= MIN_RUN_BYTES);
    runs.sort_unstable_by_key(|run| run.start);
    for run in runs {
        // One that starts earlier holds all of it.
        if run.start >= done {
            kept.push_str(&text[done..run.start]);
            done = run.end;
        }
    }
    kept + &text[done..]
}

/// From the start of one paragraph to the start of the last that has its indentation, with no less in between.
fn runs(text: &str) -> Vec<Range<usize>> {
    let (mut runs, mut open) = (Vec::new(), Vec::<(usize, Range<usize>)>::new());
    let mut follows_blank = false;
    for (offset, line) in lines_with_offsets(text) {
        let depth = indentation(line);
        let code = &line[depth..];
        if !code.is_empty() {
            while let Some((_, run)) = open.pop_if(|(level, _)| *level > depth) {
                runs.push(run);
            }
            if follows_blank && starts_statement(code) {
                match open.last_mut() {
                    Some((level, run)) if *level == depth => run.end = offset,
                    _ => open.push((depth, offset..offset)),
                }
            }
        }
        follows_blank = code.is_empty();
    }
    runs.extend(open.into_iter().map(|(_, run)| run));
    runs
}

fn starts_statement(code: &str) -> bool {
    let word = code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    !code.starts_with([')', ']', '}', '{', '.', '*']) && !CONTINUATIONS.contains(&word)
}
