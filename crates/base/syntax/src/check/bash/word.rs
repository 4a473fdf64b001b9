//! Passes a word of a shell script, with the quotes and substitutions in it.

use super::{Fault, MAX_DEPTH, Scanner, unclosed};

impl<'a> Scanner<'a> {
    pub(super) fn next_word(&mut self) -> Result<&'a str, Fault> {
        self.pass_blanks();
        self.word()
    }

    /// Empty at an operator.
    pub(super) fn word(&mut self) -> Result<&'a str, Fault> {
        let start = self.at;
        loop {
            match self.rest() {
                [b'=' | b'@' | b'?' | b'*' | b'+' | b'!', b'(', ..] => self.nested(Self::words)?,
                [] | [b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>', ..] => break,
                _ => self.unquoted()?,
            }
        }
        Ok(&self.text[start..self.at])
    }

    /// Arithmetic, or commands. `((` can start either.
    pub(super) fn parentheses(&mut self) -> Result<(), Fault> {
        let (start, mut depth) = (self.at, 0);
        let closes = |byte: &u8| {
            depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
            depth == 0
        };
        if let [_, inner @ ..] = self.rest()
            && inner.starts_with(b"(")
            && let Some(length) = inner.iter().position(closes).filter(|end| inner[*end..].starts_with(b"))"))
        {
            self.at += length + 3;
            return Ok(());
        }
        self.at += 1;
        self.nested(|scanner| scanner.commands(Some(start)))
    }

    /// An array or an extended pattern, from the sign before its parenthesis.
    fn words(&mut self) -> Result<(), Fault> {
        let (start, mut depth) = (self.at + 1, 0);
        self.at += 1;
        loop {
            match self.rest() {
                [] => return Err(unclosed(start, "(", ")")),
                [b' ' | b'\t' | b'\n', ..] => {
                    self.at += 1;
                    self.pass_blanks();
                }
                [byte, ..] => {
                    depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
                    self.unquoted()?;
                }
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn unquoted(&mut self) -> Result<(), Fault> {
        match self.rest() {
            [b'\'', ..] => self.enclosed("'", "'", |scanner| scanner.pass(1)),
            [b'$', b'\'', ..] => self.enclosed("$'", "'", Self::escaped),
            [b'"', ..] => self.enclosed("\"", "\"", Self::expanded),
            _ => self.expanded(),
        }
    }

    fn expanded(&mut self) -> Result<(), Fault> {
        match self.rest() {
            [b'`', ..] => self.enclosed("`", "`", Self::escaped),
            [b'$', b'$', ..] => self.pass(2),
            [b'$', b'{', ..] => self.enclosed("${", "}", Self::unquoted),
            [b'$', b'(', ..] => {
                self.at += 1;
                self.parentheses()
            }
            _ => self.escaped(),
        }
    }

    fn escaped(&mut self) -> Result<(), Fault> {
        self.pass(if matches!(self.rest(), [b'\\', _, ..]) { 2 } else { 1 })
    }

    fn pass(&mut self, length: usize) -> Result<(), Fault> {
        self.at += length;
        Ok(())
    }

    fn enclosed(
        &mut self,
        opening: &str,
        closing: &str,
        step: fn(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let start = self.at;
        self.at += opening.len();
        self.nested(|scanner| {
            while !scanner.rest().starts_with(closing.as_bytes()) {
                if scanner.rest().is_empty() {
                    return Err(Fault::new(start, format!("`{opening}` is never closed")));
                }
                step(scanner)?;
            }
            Ok(())
        })?;
        self.at += closing.len();
        Ok(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        if self.depth == MAX_DEPTH {
            self.is_too_deep = true;
            return Err(Fault::new(self.at, "nested too deeply"));
        }
        self.depth += 1;
        read(self)?;
        self.depth -= 1;
        Ok(())
    }
}
