//! Reads a file, and turns its text into all that the index keeps of it.

use std::{
    io::{self, Read},
    rc::Rc,
};

use hilt_resolve::{Key, Unit};
use hilt_syntax::{Source, facts::Marks};
use hilt_sys::{disk::OpenFolder, format::Format, text::token_headline};

use crate::{File, Result, Symbol, SymbolId, minified::is_minified, names, testing, workers};

pub const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_SIGNATURE_BYTES: usize = 200;

/// The error is why the file is left out.
pub type OrLeftOut<T> = std::result::Result<T, &'static str>;

pub(crate) struct Parsed {
    pub(crate) unit: Unit,
    pub(crate) encoded: Vec<u8>,
    pub(crate) labels: Vec<Key>,
    pub(crate) lines: usize,
    /// One for each declaration.
    pub(crate) details: Vec<Details>,
    pub(crate) names: String,
}

/// What a [`Symbol`] has beyond its declaration.
pub(crate) struct Details {
    pub(crate) signature: String,
    pub(crate) is_test: bool,
    pub(crate) is_accessor: bool,
    pub(crate) is_prototype: bool,
}

/// Whether a file of this name can have symbols.
pub fn is_source(path: &str) -> bool {
    Source::is_mapped(path)
}

/// The symbols of a text that is not in the index, such as an earlier version of `file`. One that the index would leave
/// out has none.
pub fn symbols_in(file: &Rc<File>, text: &str) -> Result<Vec<Symbol>> {
    if objection(&file.path, text).is_some() {
        return Ok(Vec::new());
    }
    let mut symbols = Vec::new();
    let take = |_: &_, analysis: OrLeftOut<(Unit, Vec<Details>)>| {
        let Ok((unit, details)) = analysis else { return Ok(()) };
        symbols.extend(unit.facts.declarations().zip(details).map(|(found, details)| Symbol {
            id: SymbolId::new(file.id, found.id),
            file: Rc::clone(file),
            parent: found.parent.map(|parent| SymbolId::new(file.id, parent)),
            name: found.name.to_owned(),
            owner: found.owner.map(str::to_owned),
            kind: found.kind,
            visibility: found.visibility,
            line: found.line,
            signature: details.signature,
            is_test: details.is_test,
            is_decorated: found.is_decorated,
            is_implicit: found.is_implicit,
            is_accessor: details.is_accessor,
            is_prototype: details.is_prototype,
            lines: found.lines,
        }));
        Ok(())
    };
    workers::run(std::slice::from_ref(&file.path), |path| path, |path| analyse(path, text), take)?;
    Ok(symbols)
}

/// A file's contents as the index sees them, with the characters and the lines that the `read` tool shows.
pub fn decode(contents: impl Read) -> OrLeftOut<String> {
    let mut bytes = Vec::new();
    match io::copy(&mut contents.take(MAX_FILE_BYTES + 1), &mut bytes) {
        Ok(0..=MAX_FILE_BYTES) => Ok(Format::of(&bytes).ok_or("binary")?.decode(&bytes).into_owned()),
        Ok(_) => Err("too large"),
        Err(_) => Err("unreadable"),
    }
}

pub(crate) fn read(root: &OpenFolder, path: &str) -> OrLeftOut<String> {
    let text = decode(root.open(path.as_ref()).map_err(|_| "unreadable")?)?;
    objection(path, &text).map_or(Ok(text), Err)
}

fn objection(path: &str, text: &str) -> Option<&'static str> {
    if memchr::memchr(0, text.as_bytes()).is_some() {
        return Some("binary");
    }
    (is_source(path) && is_minified(path, text)).then_some("minified")
}

pub(crate) fn hash(text: &str) -> i64 {
    i64::from_le_bytes(blake3::hash(text.as_bytes()).as_bytes().first_chunk().copied().unwrap_or_default())
}

pub(crate) fn parse(path: &str, text: &str) -> OrLeftOut<Parsed> {
    let (unit, details) = analyse(path, text)?;
    Ok(Parsed {
        encoded: unit.encode(),
        labels: unit.labels(),
        lines: count_lines(text),
        details,
        names: names::of(&unit.facts),
        unit,
    })
}

fn analyse(path: &str, text: &str) -> OrLeftOut<(Unit, Vec<Details>)> {
    let unit = Unit::new(path, text);
    if unit.facts.is_unparsed {
        return Err("too complex");
    }
    let (source, language) = (Source::new(path, text), unit.language());
    let details = unit.facts.symbols.iter().filter_map(|symbol| {
        let found = unit.facts.declaration(symbol)?;
        let signature = source.as_ref().map(|source| source.signature(&found)).unwrap_or_default();
        Some(Details {
            signature: token_headline(&signature, MAX_SIGNATURE_BYTES),
            is_test: testing::is_test(&found, path, language),
            is_accessor: symbol.marks.intersects(Marks::GETTER | Marks::SETTER),
            is_prototype: matches!(language, "c" | "cpp")
                && found.is_implicit
                && symbol.marks.contains(Marks::ABSTRACT),
        })
    });
    let details = details.collect();
    Ok((unit, details))
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(!text.is_empty() && !text.ends_with('\n'))
}
