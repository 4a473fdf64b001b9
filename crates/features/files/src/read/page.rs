//! A page of numbered lines from a stream. No line is ever held whole, as one can be the size of the file.

use std::{
    io::{self, BufRead, BufReader, Read},
    ops::Range,
};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use hilt_ext::Running;
use hilt_sys::{format::Format, text};

use crate::document;

const MAX_LINES: usize = 2000;
const BEGINNING_LINES: usize = 100;
const MAX_LINE_BYTES: usize = 2000;
/// Kept free in the budget for a line's number, the mark of a cut and the closing note.
const NOTE_BYTES: usize = 200;
/// Kept beyond a cut, so that a provider key which straddles it is still masked.
const OVERHANG_BYTES: usize = 512;
/// A page ends at a line this long, and does not wait to find its end.
const ENDLESS_LINE_BYTES: usize = 2 * document::MAX_BYTES as usize;

#[derive(Clone, Copy)]
pub(super) struct Window {
    /// Counted from 1.
    pub(super) first: usize,
    pub(super) max_lines: usize,
    pub(super) max_bytes: usize,
    /// The model gave an offset or a limit.
    pub(super) was_chosen: bool,
}

impl Window {
    pub(super) fn new(offset: Option<usize>, limit: Option<usize>, budget: usize) -> Self {
        Self {
            first: offset.unwrap_or(1).max(1),
            max_lines: limit.filter(|limit| *limit > 0).unwrap_or(MAX_LINES).min(MAX_LINES),
            max_bytes: budget.saturating_sub(NOTE_BYTES),
            was_chosen: offset.max(limit) > Some(0),
        }
    }

    /// What is shown beside an outline.
    pub(super) fn beginning(self) -> Self {
        Self { max_lines: BEGINNING_LINES, max_bytes: self.max_bytes / 4, ..self }
    }

    /// The fewer lines are asked for, the longer each may be.
    fn max_line_bytes(self) -> usize {
        (self.max_bytes / self.max_lines).max(MAX_LINE_BYTES).min(self.max_bytes)
    }
}

#[derive(Default)]
pub(super) struct Page {
    text: String,
    /// The numbers of the lines that are shown in full.
    pub(super) uncut: Vec<Range<usize>>,
    /// The number of the last line that was shown or skipped.
    last: usize,
    pub(super) has_more: bool,
}

impl Page {
    pub(super) fn render(&self, line_count: Option<usize>) -> String {
        let Self { text, last, .. } = self;
        match (last, line_count) {
            (0, _) => "[The file is empty.]".to_owned(),
            _ if text.is_empty() => format!("[The file ends at line {last}.]"),
            _ if !self.has_more => text.trim_end_matches('\n').to_owned(),
            (_, Some(count)) => format!("{text}[The file has {count} lines. Continue with offset={}.]", last + 1),
            (_, None) => format!("{text}[The file goes on. Continue with offset={}.]", last + 1),
        }
    }
}

pub(super) struct Lines<'a, R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line_break: u8,
    running: &'a Running,
    passed: usize,
}

impl<'a, R: Read> Lines<'a, R> {
    pub(super) fn new(source: R, format: Format, running: &'a Running) -> Self {
        let decoder = DecodeReaderBytesBuilder::new().encoding(Some(format.encoding)).build(source);
        Self { reader: BufReader::new(decoder), line_break: format.line_break, running, passed: 0 }
    }

    pub(super) fn page(&mut self, window: Window) -> io::Result<Page> {
        self.skip_to(window.first)?;
        let mut page = Page { last: self.passed, ..Page::default() };
        let (max_line_bytes, mut kept) = (window.max_line_bytes(), Vec::new());
        for _ in 0..window.max_lines {
            let Some(length) = self.next(&mut kept, max_line_bytes + OVERHANG_BYTES, ENDLESS_LINE_BYTES)? else {
                break;
            };
            let line = self.running.host.secrets().mask(String::from_utf8_lossy(&kept));
            let shown = text::head(&line, max_line_bytes);
            if !page.text.is_empty() && page.text.len() + shown.len() > window.max_bytes {
                return Ok(Page { has_more: true, ..page });
            }
            page.last = self.passed;
            page.text.extend([&page.last.to_string(), ": ", shown]);
            if shown.len() < line.len() || kept.len() < length {
                let whole = length <= window.max_bytes;
                page.text.push_str(if whole { " [line cut; limit=1 shows it all]" } else { " [line cut; use grep]" });
            } else if let Some(run) = page.uncut.last_mut().filter(|run| run.end == page.last) {
                run.end += 1;
            } else {
                page.uncut.push(page.last..page.last + 1);
            }
            page.text.push('\n');
            if length >= ENDLESS_LINE_BYTES {
                break;
            }
        }
        Ok(Page { has_more: !self.reader.fill_buf()?.is_empty(), ..page })
    }

    /// The number of lines in the whole stream.
    pub(super) fn count(mut self) -> io::Result<usize> {
        self.skip_to(usize::MAX)?;
        Ok(self.passed)
    }

    fn skip_to(&mut self, number: usize) -> io::Result<()> {
        while self.passed + 1 < number && self.next(&mut Vec::new(), 0, usize::MAX)?.is_some() {}
        Ok(())
    }

    /// Passes a line, or `give_up_at` bytes of it, and returns its length. `kept` gets up to `keep` of its bytes.
    fn next(&mut self, kept: &mut Vec<u8>, keep: usize, give_up_at: usize) -> io::Result<Option<usize>> {
        kept.clear();
        let mut length = 0;
        while length < give_up_at {
            if self.reader.buffer().is_empty() && self.running.cancel.is_cancelled() {
                return Err(io::Error::other("the read was cancelled"));
            }
            let chunk = self.reader.fill_buf()?;
            match (chunk.len(), length) {
                (0, 0) => return Ok(None),
                (0, _) => break,
                _ => {}
            }
            let end = memchr::memchr(self.line_break, chunk);
            let taken = end.unwrap_or(chunk.len());
            kept.extend_from_slice(&chunk[..taken.min(keep - kept.len())]);
            length += taken;
            self.reader.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                length -= usize::from(kept.pop_if(|byte| *byte == b'\r').is_some());
                break;
            }
        }
        self.passed += 1;
        Ok(Some(length))
    }
}
