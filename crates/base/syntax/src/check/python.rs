//! Python's lines and blocks by the rules of its own tokenizer. The grammar accepts almost any indentation.

use super::{Fault, brackets::Brackets};

/// How deep strings may nest in the fields of f-strings before they are taken as plain.
const MAX_NESTING: usize = 32;

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    brackets: Brackets<'a>,
    block: Block<'a>,
    outer: Vec<Block<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Block<'a> {
    indentation: &'a str,
    /// The first word of its latest statement, and where that is.
    latest: (&'a str, usize),
    is_in_function: bool,
}

pub(super) fn scan(text: &str) -> Result<(), Fault> {
    let mut scanner =
        Scanner { text, at: 0, brackets: Brackets::new(text), block: Block::default(), outer: Vec::new() };
    let mut colon = None;
    while let Some(indentation) = scanner.next_statement() {
        scanner.indent(indentation, colon)?;
        scanner.begin_statement()?;
        colon = scanner.pass_statement()?;
    }
    scanner.brackets.finish()?;
    scanner.indent("", colon)?;
    scanner.begin_statement()
}

impl<'a> Scanner<'a> {
    /// Passes blank lines and comments, and returns the indentation of what follows.
    fn next_statement(&mut self) -> Option<&'a str> {
        loop {
            let line = self.text[self.at..].split_inclusive('\n').next()?;
            let code = line.trim_start_matches([' ', '\t', '\x0c']);
            if !code.starts_with('#') && !matches!(code.trim_ascii(), "" | "\\") {
                let indentation = &line[..line.len() - code.len()];
                self.at += indentation.len();
                return indentation.rsplit('\x0c').next();
            }
            self.at += line.len();
        }
    }

    /// `colon` is the one that ended the statement before.
    fn indent(&mut self, indentation: &'a str, colon: Option<usize>) -> Result<(), Fault> {
        let (found, current) = (width(indentation), width(self.block.indentation));
        match colon {
            Some(colon) if found <= current => return Err(Fault::new(colon, "expected an indented block after `:`")),
            Some(_) => {
                let is_in_function = match self.block.latest.0 {
                    "def" | "async" => true,
                    "class" => false,
                    _ => self.block.is_in_function,
                };
                self.outer.push(self.block);
                self.block = Block { indentation, latest: ("", self.at), is_in_function };
            }
            None if found > current => {
                let problem = format!("unexpected indentation of {found}, in a block that is indented by {current}");
                return Err(Fault::new(self.at, problem));
            }
            None => {}
        }
        while found < width(self.block.indentation) {
            self.require_handler("")?;
            self.block = self.outer.pop().unwrap_or_default();
        }
        if found != width(self.block.indentation) {
            return Err(Fault::new(self.at, format!("an indentation of {found} matches no outer block")));
        }
        let is_shorter_than_outer = self.outer.last().is_some_and(|outer| indentation.len() <= outer.indentation.len());
        if indentation.len() != self.block.indentation.len() || is_shorter_than_outer {
            return Err(Fault::new(self.at, "the indentation mixes tabs and spaces unlike the lines before"));
        }
        Ok(())
    }

    /// Finds the statements that wrong indentation has put into the wrong block.
    fn begin_statement(&mut self) -> Result<(), Fault> {
        let rest = &self.text[self.at..];
        let word = &rest[..rest.find(|c: char| c.is_ascii() && !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        self.require_handler(word)?;
        let (is_in_place, owner) = match (word, self.block.latest.0) {
            ("elif", before) => (matches!(before, "if" | "elif"), "an `if`"),
            ("else", before) => (matches!(before, "if" | "elif" | "for" | "async" | "while" | "except"), "an `if`"),
            ("except", before) => (matches!(before, "try" | "except"), "a `try`"),
            ("finally", before) => (matches!(before, "try" | "except" | "else"), "a `try`"),
            ("return", _) => (self.block.is_in_function, "a function"),
            _ => (true, ""),
        };
        self.block.latest = (word, self.at);
        let misplaced = || Fault::new(self.at, format!("at this indentation, `{word}` is not part of {owner}"));
        is_in_place.then_some(()).ok_or_else(misplaced)
    }

    fn require_handler(&self, next: &str) -> Result<(), Fault> {
        match self.block.latest {
            ("try", offset) if !matches!(next, "except" | "finally") => {
                Err(Fault::new(offset, "expected `except` or `finally` at the indentation of this `try`"))
            }
            _ => Ok(()),
        }
    }

    /// Returns the place of the colon that it ends with, if it does.
    fn pass_statement(&mut self) -> Result<Option<usize>, Fault> {
        let mut colon = None;
        while let [byte, after @ ..] = self.rest() {
            let start = self.at;
            self.at += 1;
            match byte {
                b'\n' if self.brackets.depth() == 0 => break,
                b' ' | b'\t' | b'\r' | b'\n' | b'\x0c' => continue,
                b'#' => {
                    self.at += memchr::memchr(b'\n', after).unwrap_or(after.len());
                    continue;
                }
                b'\\' => self.at += line_end_length(after),
                b'"' | b'\'' => self.string(start, 0)?,
                _ => self.brackets.take(start)?,
            }
            colon = (*byte == b':').then_some(start);
        }
        Ok(colon)
    }

    /// Passes the string whose first quote is at `start`.
    fn string(&mut self, start: usize, nesting: usize) -> Result<(), Fault> {
        let (before, from_quote) = self.text.as_bytes().split_at(start);
        let prefix = before.rsplit(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_formatted = |it: &&str| it.as_bytes().eq_ignore_ascii_case(prefix);
        let has_fields = nesting < MAX_NESTING && ["f", "fr", "rf", "t", "tr", "rt"].iter().any(is_formatted);
        let quotes = &from_quote[..if from_quote.starts_with(&[from_quote[0]; 3]) { 3 } else { 1 }];
        self.at = start + quotes.len();
        loop {
            self.at += match self.rest() {
                rest @ [b'"' | b'\'', ..] if rest.starts_with(quotes) => break,
                [] => return Err(Fault::new(start, "the string is never closed")),
                [b'\n', ..] if quotes.len() == 1 => {
                    return Err(Fault::new(start, "the string is not closed on its line"));
                }
                [b'\\', b'{', ..] => 1,
                [b'\\', after @ ..] => 1 + line_end_length(after).max(after.len().min(1)),
                [b'{', b'{', ..] => 2,
                [b'{', ..] if has_fields => self.field(nesting).map(|()| 0)?,
                _ => 1,
            };
        }
        self.at += quotes.len();
        Ok(())
    }

    /// Passes the code of a field, which may use the quotes of the string around it. Its format is text again.
    fn field(&mut self, nesting: usize) -> Result<(), Fault> {
        let (start, mut depth) = (self.at, 0);
        while let [byte, after @ ..] = self.rest() {
            self.at += 1;
            match byte {
                b'}' | b':' if depth == 1 => return Ok(()),
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth > 1 => depth -= 1,
                b'#' => self.at += memchr::memchr(b'\n', after).unwrap_or(after.len()),
                b'"' | b'\'' => self.string(self.at - 1, nesting + 1)?,
                _ => {}
            }
        }
        Err(Fault::new(start, "`{` is never closed: a `}` is missing"))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

fn line_end_length(text: &[u8]) -> usize {
    match text {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        _ => 0,
    }
}

fn width(indentation: &str) -> usize {
    indentation.bytes().fold(0, |width, byte| if byte == b'\t' { (width / 8 + 1) * 8 } else { width + 1 })
}
