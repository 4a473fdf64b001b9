//! A file's text, with the language and the parts of it that a parser should read.

mod bounded;
pub(crate) mod sniff;
mod template;
mod vue;

use tree_sitter::{Range, Tree};

pub(crate) use self::template::TemplateName;
use crate::Language;

pub struct Source<'a> {
    pub language: &'static Language,
    pub text: &'a str,
    /// Empty if all of the text is code.
    pub(crate) parts: Vec<Range>,
}

impl<'a> Source<'a> {
    /// A longer text is not parsed: it was generated, and its tree would take some thirty times its size.
    pub const MAX_BYTES: usize = 4 << 20;

    /// `None` if hilt does not know the language.
    pub fn new(path: &str, text: &'a str) -> Option<Self> {
        let language = match extension(path) {
            "" => sniff::by_name(file_name(path)).or_else(|| sniff::by_shebang(text)),
            "h" if sniff::is_cpp(text) => Language::named("cpp"),
            "vue" => return vue::scripts(text).map(|(language, parts)| Self { language, text, parts }),
            other => Language::with_extension(other),
        };
        Some(Self { language: language?, text, parts: Vec::new() })
    }

    /// Whether a file of this name can have [`facts`](Self::facts).
    pub fn is_mapped(path: &str) -> bool {
        let language = match extension(path) {
            "vue" => Language::named("javascript"),
            other => Language::with_extension(other),
        };
        language.is_some_and(Language::is_mapped)
    }

    /// `None` if the text is too long, or takes far more work than code of its length does.
    pub(crate) fn parse(&self) -> Option<Tree> {
        bounded::parse(self.language, self.text, &self.parts)
    }

    /// What a Vue component's template takes from its scripts, in the order of the text. Empty for other files.
    pub(crate) fn template_names(&self) -> Vec<TemplateName> {
        if self.parts.is_empty() { Vec::new() } else { template::names(self.language, self.text) }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}
