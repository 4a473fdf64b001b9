//! Reads a file, and turns its text into all that the index keeps of it.

use std::{io, rc::Rc};

use hilt_resolve::{Key, Unit};
use hilt_syntax::{Declaration, Source};
use hilt_sys::{disk::OpenFolder, text};

use crate::{File, Result, Symbol, SymbolId, names, workers};

pub const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_SIGNATURE_BYTES: usize = 200;
/// No person writes a file of some size whose lines are longer on average.
const MINIFIED_LINE_BYTES: usize = 400;
const MINIFIED_FILE_BYTES: usize = 4 << 10;

/// The error is why the file is left out.
pub(crate) type Text = std::result::Result<String, &'static str>;

pub(crate) struct Parsed {
    pub(crate) unit: Unit,
    pub(crate) encoded: Vec<u8>,
    pub(crate) labels: Vec<Key>,
    pub(crate) lines: usize,
    /// One for each declaration.
    pub(crate) signatures: Vec<String>,
    pub(crate) names: String,
}

/// Whether a file of this name can have symbols.
pub fn is_source(path: &str) -> bool {
    Source::is_mapped(path)
}

/// The symbols of a text that is not in the index, such as an earlier version of `file`.
pub fn symbols_in(file: &Rc<File>, text: &str) -> Result<Vec<Symbol>> {
    if objection(&file.path, text).is_some() {
        return Ok(Vec::new());
    }
    let mut symbols = Vec::new();
    let take = |_: &_, unit: Unit| {
        let symbol = |found: Declaration<'_>| Symbol {
            id: SymbolId::new(file.id, found.id),
            file: Rc::clone(file),
            parent: found.parent.map(|parent| SymbolId::new(file.id, parent)),
            name: found.name.to_owned(),
            owner: found.owner.map(str::to_owned),
            kind: found.kind,
            visibility: found.visibility,
            line: found.line,
            signature: signature(&found, text),
            is_test: found.is_test,
            is_decorated: found.is_decorated,
            is_implicit: found.is_implicit,
            lines: found.lines,
        };
        symbols.extend(unit.facts.declarations().map(symbol));
        Ok(())
    };
    workers::run(std::slice::from_ref(&file.path), |path| path, |path| Unit::new(path, text), take)?;
    Ok(symbols)
}

pub(crate) fn read(root: &OpenFolder, path: &str) -> Text {
    match root.open(path.as_ref()).and_then(|file| text::read_from(file, MAX_FILE_BYTES)) {
        Ok(text) => objection(path, &text).map_or(Ok(text), Err),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err("too large"),
        Err(_) => Err("unreadable"),
    }
}

fn objection(path: &str, text: &str) -> Option<&'static str> {
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Some("binary");
    }
    let is_named_so = path.rsplit('/').next().is_some_and(|name| name.contains(".min."));
    let has_long_lines = text.len() > MINIFIED_FILE_BYTES && text.len() / count_lines(text) > MINIFIED_LINE_BYTES;
    ((is_named_so || has_long_lines) && is_source(path)).then_some("minified")
}

pub(crate) fn hash(text: &str) -> i64 {
    i64::from_le_bytes(blake3::hash(text.as_bytes()).as_bytes().first_chunk().copied().unwrap_or_default())
}

pub(crate) fn parse(path: &str, text: &str) -> Parsed {
    let unit = Unit::new(path, text);
    Parsed {
        encoded: unit.encode(),
        labels: unit.labels(),
        lines: count_lines(text),
        signatures: unit.facts.declarations().map(|found| signature(&found, text)).collect(),
        names: names::of(&unit.facts),
        unit,
    }
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// On one line.
fn signature(declaration: &Declaration<'_>, text: &str) -> String {
    let written = text.get(declaration.signature.start as usize..declaration.signature.end as usize);
    let mut line = String::new();
    for word in written.unwrap_or_default().split_ascii_whitespace() {
        if word.starts_with(')') {
            line.truncate(line.trim_end_matches(',').len());
        } else if !line.is_empty() && !line.ends_with('(') {
            line.push(' ');
        }
        line.push_str(text::head(word, MAX_SIGNATURE_BYTES + 4));
        if line.len() > MAX_SIGNATURE_BYTES {
            return format!("{}…", text::head(&line, MAX_SIGNATURE_BYTES));
        }
    }
    line.truncate(line.trim_end_matches([' ', '{', ':', '=']).len());
    line
}
