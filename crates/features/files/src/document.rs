//! A file as the text that the model sees, and the way back from a change in that text to bytes.
//!
//! Decoding loses things: line ends, invalid bytes, which of two codes stood for a character. So the text is never
//! encoded as a whole. Only what differs is, and every other byte is copied.

use std::{io::Read, ops::Range, sync::Arc};

use hilt_sys::{AbsPath, format::Format};

use crate::diff;

/// The largest file that is held in memory, and so the largest that can be changed.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

pub(crate) struct Document {
    pub(crate) bytes: Arc<[u8]>,
    /// Without a byte order mark, and with LF for every line end.
    pub(crate) text: String,
    format: Format,
    /// The offsets in `text` of the line ends that are CRLF in the file.
    crlf_at: Vec<usize>,
}

/// Replaces a range of a document's text.
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

/// Text from the model in the form of [`Document::text`].
pub(crate) fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Document {
    /// `None` if there is no such file.
    pub(crate) fn open(path: &AbsPath) -> Result<Option<Self>, String> {
        let file = match hilt_sys::fs::open_regular(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(|error| error.to_string())?,
        };
        let mut bytes = Vec::new();
        let size = file.metadata().map_err(|error| error.to_string())?.len();
        if size <= MAX_BYTES {
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        }
        if size.max(bytes.len() as u64) > MAX_BYTES {
            return Err(format!("it is over the limit of {} MiB. Use a shell command.", MAX_BYTES >> 20));
        }
        let format = Format::of(&bytes).ok_or("it is a binary file. Use a shell command.")?;
        Ok(Some(Self::decode(bytes, format)))
    }

    pub(crate) fn verbatim(content: &str) -> Self {
        Self::decode(content.into(), Format { encoding: encoding_rs::UTF_8, bom_length: 0, line_break: b'\n' })
    }

    pub(crate) fn decode(bytes: Vec<u8>, format: Format) -> Self {
        let decoded = format.decode(&bytes);
        let pairs = memchr::memmem::find_iter(decoded.as_bytes(), "\r\n");
        let crlf_at = pairs.enumerate().map(|(dropped, offset)| offset - dropped).collect();
        let text = with_lf(&decoded);
        Self { bytes: bytes.into(), text, format, crlf_at }
    }

    /// The document after `splices`, which are in order and do not overlap.
    pub(crate) fn apply(&self, splices: &[Splice]) -> Result<Self, String> {
        let mut bytes = self.bytes[..self.format.bom_length].to_vec();
        let mut intended = String::new();
        let mut cursor = Cursor { document: self, in_text: 0, in_bytes: self.format.bom_length };
        for (range, new) in splices.iter().flat_map(|splice| self.differences(splice)) {
            intended.extend([&self.text[cursor.in_text..range.start], new]);
            bytes.extend_from_slice(cursor.advance(range.start));
            let replaced = cursor.advance(range.end);
            if new.contains(char::REPLACEMENT_CHARACTER) && self.format.encoding.decode_without_bom_handling(replaced).1
            {
                return Err("each \u{fffd} there stands for bytes that are not valid text, and writing it back would \
                            destroy them. Change only the text around it."
                    .to_owned());
            }
            bytes.extend(self.encode(new, range.start)?);
        }
        intended.push_str(&self.text[cursor.in_text..]);
        bytes.extend_from_slice(&self.bytes[cursor.in_bytes..]);

        // Legacy encodings map some characters to others, and new bytes can merge with stray ones beside them.
        let changed = Self::decode(bytes, self.format);
        if changed.text != intended {
            let encoding = self.format.encoding.name();
            return Err(format!("in this file's encoding ({encoding}) and line ends, the text would not read back."));
        }
        Ok(changed)
    }

    /// The parts of a splice that change anything. What the model merely repeats keeps its bytes.
    fn differences<'a>(&self, splice: &'a Splice) -> Vec<(Range<usize>, &'a str)> {
        let shift = |range: Range<usize>| splice.range.start + range.start..splice.range.start + range.end;
        let spans = diff::spans(&self.text[splice.range.clone()], &splice.text);
        spans.into_iter().map(|(old, new)| (shift(old), &splice.text[new])).collect()
    }

    fn encode(&self, text: &str, offset: usize) -> Result<Vec<u8>, String> {
        let text = if text.contains('\n') { &text.replace('\n', self.line_end_at(offset)) } else { text };
        self.format.encode(text).map_err(|character| {
            let encoding = self.format.encoding.name();
            format!("its encoding, {encoding}, has no {character:?}. Use an escape or another character.")
        })
    }

    /// The end of the line that holds `offset`, or of the line before if it has none.
    fn line_end_at(&self, offset: usize) -> &'static str {
        if self.crlf_at.is_empty() {
            return if self.format.line_break == b'\r' { "\r" } else { "\n" };
        }
        let end = self.text[offset..].find('\n').map(|ahead| offset + ahead).or_else(|| self.text.rfind('\n'));
        if end.is_some_and(|end| self.is_crlf(end)) { "\r\n" } else { "\n" }
    }

    fn is_crlf(&self, offset: usize) -> bool {
        self.crlf_at.binary_search(&offset).is_ok()
    }
}

/// One place in both the text and the bytes. It only moves forward, so any number of splices costs one pass.
struct Cursor<'a> {
    document: &'a Document,
    in_text: usize,
    in_bytes: usize,
}

impl<'a> Cursor<'a> {
    /// Moves to an offset in the text, and returns the bytes that it passed.
    fn advance(&mut self, to: usize) -> &'a [u8] {
        let Document { bytes, text, format, .. } = self.document;
        let start = self.in_bytes;
        for (offset, character) in text[self.in_text..to].char_indices() {
            if character == '\n' && self.document.is_crlf(self.in_text + offset) {
                self.in_bytes += format.width('\r', &bytes[self.in_bytes..]);
            }
            self.in_bytes += format.width(character, &bytes[self.in_bytes..]);
        }
        self.in_text = to;
        &bytes[start..self.in_bytes]
    }
}
