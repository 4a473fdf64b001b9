//! Pairs brackets. When one is left open, counting blames the outermost, and indentation tells the real one.

use super::{Fault, line_number};

#[derive(Clone)]
pub(super) struct Brackets<'a> {
    text: &'a str,
    open: Vec<Opening>,
    /// Where the line of the last bracket ends, and the indentation of the statement that it belongs to.
    line: (usize, usize),
}

#[derive(Clone, Copy)]
struct Opening {
    offset: usize,
    indentation: usize,
    /// A bracket inside this one whose partner seems to belong further out.
    suspect: Option<usize>,
}

impl<'a> Brackets<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, open: Vec::new(), line: (0, 0) }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    /// Takes the byte at `offset` if it is a bracket. Offsets must rise.
    pub(super) fn take(&mut self, offset: usize) -> Result<(), Fault> {
        match self.text.as_bytes()[offset] {
            b'(' | b'[' | b'{' => {
                let indentation = self.indentation_at(offset);
                self.open.push(Opening { offset, indentation, suspect: None });
                Ok(())
            }
            closing @ (b')' | b']' | b'}') => self.close(offset, closing.into()),
            _ => Ok(()),
        }
    }

    pub(super) fn finish(&self) -> Result<(), Fault> {
        let Some(opening) = self.open.last() else { return Ok(()) };
        let offset = opening.suspect.unwrap_or(opening.offset);
        let (bracket, partner) = self.pair_at(offset);
        Err(Fault::new(offset, format!("`{bracket}` is never closed: a `{partner}` is missing")))
    }

    fn close(&mut self, offset: usize, closing: char) -> Result<(), Fault> {
        let opening = self.open.pop().ok_or_else(|| Fault::new(offset, format!("`{closing}` has nothing to close")))?;
        let (bracket, partner) = self.pair_at(opening.offset);
        if closing != partner {
            let line = line_number(self.text, opening.offset);
            let problem = format!("expected `{partner}` for the `{bracket}` of line {line}, found `{closing}`");
            return Err(Fault::new(offset, problem));
        }
        if self.indentation_at(offset) < opening.indentation
            && let Some(outer) = self.open.last_mut()
        {
            outer.suspect = opening.suspect.or(Some(opening.offset));
        }
        self.line.1 = opening.indentation;
        Ok(())
    }

    fn indentation_at(&mut self, offset: usize) -> usize {
        if offset >= self.line.0 {
            let line = super::line_around(self.text, offset);
            self.line = (line.end, super::indentation(&self.text[line]));
        }
        self.line.1
    }

    fn pair_at(&self, offset: usize) -> (char, char) {
        match self.text.as_bytes()[offset] {
            b'(' => ('(', ')'),
            b'[' => ('[', ']'),
            _ => ('{', '}'),
        }
    }
}
