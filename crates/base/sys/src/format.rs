//! How a file spells its text. Reading, editing and the code graph must agree on it, or the model would quote what no
//! edit can find.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A NUL this early makes a file binary, as it does for git.
const BINARY_WINDOW: usize = 8000;
const DETECTOR_WINDOW: usize = 64 << 10;
/// The detector takes its prior as a top-level domain. This one favours Windows-1252.
const WESTERN_DOMAIN: &[u8] = b"uk";

#[derive(Clone, Copy)]
pub struct Format {
    pub encoding: &'static Encoding,
    pub bom_length: usize,
    /// LF, or CR in a file that has nothing else. Beside an LF, a lone CR is an ordinary character.
    pub line_break: u8,
}

impl Format {
    /// `None` for a binary file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let (encoding, bom_length) = match Encoding::for_bom(bytes) {
            // This is how UTF-32 starts.
            Some(_) if bytes.starts_with(b"\xff\xfe\0\0") => return None,
            Some(marked) => marked,
            None if bytes[..bytes.len().min(BINARY_WINDOW)].contains(&0) => return None,
            None if is_mostly_utf8(bytes) => (UTF_8, 0),
            None => (legacy_encoding(bytes), 0),
        };
        let only_cr = encoding.is_ascii_compatible() && !bytes.contains(&b'\n') && bytes.contains(&b'\r');
        let line_break = if only_cr { b'\r' } else { b'\n' };
        Some(Self { encoding, bom_length, line_break })
    }

    /// A whole file, without its byte order mark. CRLF stays, and CR becomes LF where it is the line break.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        let (text, _) = self.encoding.decode_without_bom_handling(&bytes[self.bom_length..]);
        if self.line_break == b'\r' { text.replace('\r', "\n").into() } else { text }
    }

    /// Fails with the first character that the encoding lacks.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>, char> {
        // encoding_rs reads UTF-16 but does not write it.
        if self.is_utf16() {
            let to_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(to_bytes).collect());
        }
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes.into_owned()),
            _ => Err(text.chars().find(|c| self.encoding.encode(&c.to_string()).2).unwrap_or_default()),
        }
    }

    /// How many of the first `bytes` were decoded as `character`.
    pub fn width(&self, character: char, bytes: &[u8]) -> usize {
        let next = &bytes[..bytes.len().min(4)];
        let width = if self.is_utf16() {
            2 * character.len_utf16()
        } else if character.is_ascii() || self.encoding.is_single_byte() {
            1
        } else if self.encoding == UTF_8 {
            let invalid = next.utf8_chunks().next().filter(|chunk| chunk.valid().is_empty());
            invalid.map_or(character.len_utf8(), |chunk| chunk.invalid().len())
        } else {
            let decodes = |bytes| self.encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some();
            (1..=next.len()).find(|&length| decodes(&next[..length])).unwrap_or(1)
        };
        width.min(next.len())
    }

    fn is_utf16(&self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }
}

/// One stray byte must not make a UTF-8 file legacy text, or new text would go into it in the wrong encoding.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let invalid = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let multibyte = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    multibyte.take(invalid).count() == invalid
}

fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTOR_WINDOW);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    // Letters inside words tell the language. Without any, a lone `£` is likelier than a lone `Ł`.
    let has_accented_words = bytes[..end].windows(2).any(|pair| pair[0].is_ascii_alphabetic() && !pair[1].is_ascii());
    detector.guess((!has_accented_words).then_some(WESTERN_DOMAIN), Utf8Detection::Deny)
}
