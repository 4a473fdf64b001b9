//! A file's text, with the language and the parts of it that a parser should read.

use tree_sitter::{Parser, Range, Tree};

use crate::Language;

const SNIFFED_BYTES: usize = 32 << 10;

pub struct Source<'a> {
    pub language: &'static Language,
    pub text: &'a str,
    /// Empty if all of the text is code.
    pub(crate) parts: Vec<Range>,
}

impl<'a> Source<'a> {
    /// `None` if hilt does not know the language.
    pub fn new(path: &str, text: &'a str) -> Option<Self> {
        let language = match extension(path) {
            "h" if looks_like_cpp(text) => Language::named("cpp"),
            other => Language::with_extension(other),
        };
        Some(Self { language: language?, text, parts: Vec::new() })
    }

    /// Whether a file of this name can have [`facts`](Self::facts).
    pub fn is_mapped(path: &str) -> bool {
        Language::with_extension(extension(path)).is_some_and(Language::is_mapped)
    }

    pub fn parse(&self) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&(self.language.grammar)()).ok()?;
        parser.set_included_ranges(&self.parts).ok()?;
        parser.parse(self.text, None)
    }
}

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn looks_like_cpp(header: &str) -> bool {
    let start = &header[..header.floor_char_boundary(SNIFFED_BYTES)];
    ["class ", "namespace ", "template<", "::"].iter().any(|marker| start.contains(marker))
}
