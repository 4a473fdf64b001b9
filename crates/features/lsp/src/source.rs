//! Files and positions as the protocol has them: URIs, lines from 0, and columns in UTF-16 units from 0.

use std::sync::Arc;

use hilt_sys::{AbsPath, text};
use serde_json::Value;
use url::Url;

pub(crate) const MAX_FILE_BYTES: u64 = 2 << 20;

pub(crate) type Text = Arc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) unit: u32,
}

/// Blocking. The text without its byte order mark. `None` if there is none, or too much.
///
/// `real` was a real path once. A link that has taken its place could lead to a secret, so it counts as no file.
pub(crate) fn read(real: &AbsPath) -> Option<Text> {
    let text = (real.real() == *real).then(|| text::read(real, MAX_FILE_BYTES))?.ok()?;
    hilt_diff::is_text(text.as_bytes()).then(|| text.into())
}

pub(crate) fn uri(path: &AbsPath) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// Servers differ in what they escape, so URIs are compared as paths.
pub(crate) fn path_of(uri: &str) -> Option<AbsPath> {
    AbsPath::new(Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?)
}

/// Nothing, if the server has sent something other than an array.
pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// A server's words on one line, so that they can neither pass for another entry nor steer a terminal.
pub(crate) fn one_line(words: &str, max_bytes: usize) -> String {
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    text::headline(&text::printable(&words), max_bytes)
}

impl Position {
    pub(crate) fn start_of(range: &Value) -> Option<Self> {
        // The protocol's numbers have 31 bits, which leaves room to count from 1.
        let number = |name| u32::try_from(range["start"][name].as_u64()?).ok().filter(|it| *it < 1 << 31);
        Some(Self { line: number("line")?, unit: number("character")? })
    }

    pub(crate) fn line_in(self, text: &str) -> Option<&str> {
        text.lines().nth(self.line as usize)
    }

    /// In characters, from 1.
    pub(crate) fn column_in(self, text: &str) -> u32 {
        let Some(line) = self.line_in(text) else { return self.unit + 1 };
        char::decode_utf16(line.encode_utf16().take(self.unit as usize)).count() as u32 + 1
    }
}
