//! Tells minified code from code that has a long literal.

const LONG_LINE_BYTES: usize = 400;
const MIN_FILE_BYTES: usize = 4 << 10;
/// Minified code ends a statement or opens a block several times as often. Data never does.
const BYTES_PER_STATEMENT: usize = 400;

/// Its name says so, or most of it is in long lines that are full of statements.
pub(crate) fn is_minified(path: &str, text: &str) -> bool {
    if path.rsplit('/').next().is_some_and(|name| name.contains(".min.")) {
        return true;
    }
    let long_lines = || text.lines().filter(|line| line.len() > LONG_LINE_BYTES);
    let bytes: usize = long_lines().map(str::len).sum();
    bytes > MIN_FILE_BYTES.max(text.len() / 2)
        && long_lines().map(count_statements).sum::<usize>() > bytes / BYTES_PER_STATEMENT
}

/// Roughly, and outside strings.
fn count_statements(line: &str) -> usize {
    let (mut count, mut quote, mut previous, mut bytes) = (0, None, 0, line.bytes());
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (_, b'\\') => drop(bytes.next()),
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'' | b'`') => quote = Some(byte),
            (None, _) => count += usize::from(byte == b';' || (previous, byte) == (b')', b'{')),
            _ => {}
        }
        previous = byte;
    }
    count
}
