//! Runs the parser within a budget of work. No clock is read, so a text has the same tree on every machine.

use std::{borrow::Cow, cell::Cell, ops::ControlFlow};

use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

use crate::{Language, Source};

/// The parser reports after every hundred operations. Ambiguity and error recovery can take quadratic time.
const BYTES_PER_REPORT: usize = 10;
/// A scanner may read to the end of the text, or back to the start of the line, for each token.
const BYTES_PER_READ: usize = 16;
const CHUNK: usize = 512;
/// Added to the length, as a short text can be dense.
const GRACE_BYTES: usize = 16 << 10;
const MAX_UNSETTLED: usize = 500;

pub(super) fn parse(language: &Language, text: &str, parts: &[Range]) -> Option<Tree> {
    if text.len() > Source::MAX_BYTES || is_tangled(text) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    parser.set_included_ranges(parts).ok()?;

    let bytes = readable(language, text);
    let allowance = text.len() + GRACE_BYTES;
    let (mut reports, reads) = (0, Cell::new(0));
    let may_read = || reads.get() <= allowance / BYTES_PER_READ;
    let mut progress = |_: &ParseState| {
        reports += 1;
        let may_go_on = reports <= allowance / BYTES_PER_REPORT && may_read();
        if may_go_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |offset: usize, _| {
        reads.set(reads.get() + 1);
        bytes.get(offset..text.ceil_char_boundary(offset + CHUNK)).filter(|_| may_read()).unwrap_or_default()
    };
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    tree.filter(|_| may_read())
}

/// A chain such as `a<a<a<` keeps every reading open. Unwinding them is one operation, which no budget interrupts, and
/// which can exhaust the memory or the stack.
fn is_tangled(text: &str) -> bool {
    let mut unsettled = 0;
    text.as_bytes().windows(2).any(|pair| {
        match pair {
            [b'<' | b'?', _] | [b':', b'\n' | b'\r'] => unsettled += 1,
            [b'>' | b';' | b'}' | b')' | b']' | b'=' | b'"' | b'\'', _] => unsettled = 0,
            _ => {}
        }
        unsettled > MAX_UNSETTLED
    })
}

/// Bash's scanner hands code points to `isdigit`, which may index a table with them. To bash they are all letters.
fn readable<'a>(language: &Language, text: &'a str) -> Cow<'a, [u8]> {
    if language.name != "bash" || text.is_ascii() {
        return text.as_bytes().into();
    }
    text.bytes().map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect()
}
