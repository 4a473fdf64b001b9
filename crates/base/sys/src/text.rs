//! Reading, cutting and cleaning text. Every cut in hilt goes through here, so none lands inside a character.

use std::{
    borrow::Cow,
    io::{self, Read},
    path::Path,
};

/// The longest beginning within `max_bytes`.
pub fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// The longest ending within `max_bytes`.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// The beginning and the end, `max_bytes` together, around a mark that says how much is missing.
pub fn abridge(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let (start, end) = (head(text, max_bytes / 2), tail(text, max_bytes / 2));
    format!("{start}\n[... {} bytes left out ...]\n{end}", text.len() - start.len() - end.len()).into()
}

/// The first line that is not blank, within `max_bytes`, and with an ellipsis if that is not all.
pub fn headline(text: &str, max_bytes: usize) -> String {
    let text = text.trim();
    let line = head(text.lines().next().unwrap_or_default(), max_bytes);
    if line.len() < text.len() { format!("{line}…") } else { line.to_owned() }
}

/// The longest beginning within `max_bytes` that splits no token. For text that is masked later: half of a provider key
/// would not be recognised.
pub fn whole_tokens(text: &str, max_bytes: usize) -> &str {
    let is_in_token = |letter: char| letter.is_ascii_graphic() && !matches!(letter, '"' | '\'' | '`');
    let start = head(text, max_bytes);
    if text[start.len()..].starts_with(is_in_token) { start.trim_end_matches(is_in_token) } else { start }
}

/// A [`headline`] of [`whole_tokens`].
pub fn token_headline(text: &str, max_bytes: usize) -> String {
    headline(text, whole_tokens(text.trim(), max_bytes).len())
}

/// A regular file's text. See [`read_from`].
pub fn read(path: &Path, max_bytes: u64) -> io::Result<String> {
    read_from(crate::fs::open_regular(path)?, max_bytes)
}

/// Text as people save it: UTF-8, or what its byte order mark says. Bytes that make no sense become U+FFFD.
pub fn read_from(source: impl Read, max_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    if source.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} KB", max_bytes >> 10)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A program's output as a person would have seen it: without colours, and with only the last state of a progress bar.
pub fn from_terminal(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    if !text.contains(is_unsafe) {
        return text.into_owned();
    }
    let clean_line = |line: &str| {
        let last_state = line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default();
        // The stripper takes tabs for control characters.
        last_state.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t")
    };
    text.split('\n').map(clean_line).collect::<Vec<_>>().join("\n")
}

/// Text that a terminal will show and not obey: control characters are spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_unsafe(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown.into()
}

/// A control character, or one that reorders the text around it.
pub fn is_obeyed(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_unsafe(character: char) -> bool {
    is_obeyed(character) && character != '\n' && character != '\t'
}
