//! Pairs the keywords of a shell script. The grammar is no judge here: it rejects one real script in twenty.

mod word;

use super::{Fault, line_number};

/// Deeper nesting is let through.
const MAX_DEPTH: usize = 64;

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    is_too_deep: bool,
    /// The here-documents that start on the next line: where each is announced, and the word that ends it.
    documents: Vec<(usize, &'a str)>,
}

/// The commands of the script, or of one pair of parentheses.
#[derive(Default)]
struct List<'a> {
    open: Vec<Compound<'a>>,
    /// The next word is an argument, and so no keyword.
    is_in_command: bool,
    /// A keyword has just asked for a command.
    is_empty: bool,
}

struct Compound<'a> {
    offset: usize,
    keyword: &'a str,
    awaits: &'static str,
}

pub(super) fn scan(text: &str) -> Result<(), Fault> {
    let mut scanner = Scanner { text, at: 0, depth: 0, is_too_deep: false, documents: Vec::new() };
    scanner.commands(None).or_else(|fault| if scanner.is_too_deep { Ok(()) } else { Err(fault) })
}

impl<'a> Scanner<'a> {
    /// Up to the partner of `parenthesis`, or else to the end.
    fn commands(&mut self, parenthesis: Option<usize>) -> Result<(), Fault> {
        let mut list = List::default();
        loop {
            self.pass_blanks();
            let start = self.at;
            match (self.rest(), list.open.last()) {
                ([], Some(Compound { offset, keyword, awaits })) => return Err(unclosed(*offset, keyword, awaits)),
                ([], None) => return parenthesis.map_or(Ok(()), |offset| Err(unclosed(offset, "(", ")"))),
                ([b')', ..], None) if parenthesis.is_some() => break,
                ([b')', ..], _) => return Err(self.misplaced(&list, start, ")")),
                ([b';', b';' | b'&', after @ ..], _) => {
                    self.require(&list, start, ";;", "esac")?;
                    self.at += 2 + usize::from(after.starts_with(b"&"));
                    self.pattern(&mut list)?;
                }
                ([b'\n' | b';' | b'&' | b'|', ..], _) => {
                    self.pass_operator()?;
                    list.is_in_command = false;
                }
                ([b'(', ..], _) => {
                    self.parentheses()?;
                    (list.is_in_command, list.is_empty) = (false, false);
                }
                ([b'<' | b'>', ..], _) => {
                    self.redirection()?;
                    list.is_empty = false;
                }
                _ => match self.word()? {
                    _ if list.is_in_command => {}
                    word => self.first_word(&mut list, start, word)?,
                },
            }
        }
        self.at += 1;
        Ok(())
    }

    fn first_word(&mut self, list: &mut List<'a>, offset: usize, keyword: &'a str) -> Result<(), Fault> {
        let (ends, awaits) = match keyword {
            "if" => (None, Some("then")),
            "while" | "until" | "for" | "select" => (None, Some("do")),
            "case" => (None, Some("esac")),
            "{" => (None, Some("}")),
            "then" | "else" => (Some(if keyword == "then" { "then" } else { "fi" }), Some("fi")),
            "elif" => (Some("fi"), Some("then")),
            "do" => (Some("do"), Some("done")),
            "fi" | "done" | "esac" | "}" => (Some(keyword), None),
            _ => (None, None),
        };
        let mut opening = (offset, keyword);
        if let Some(ends) = ends {
            self.require(list, offset, keyword, ends)?;
            opening = list.open.pop().map_or(opening, |compound| (compound.offset, compound.keyword));
        }
        list.open.extend(awaits.map(|awaits| Compound { offset: opening.0, keyword: opening.1, awaits }));
        list.is_empty = awaits.is_some() && !matches!(keyword, "for" | "select" | "case");
        match keyword {
            "for" | "select" | "function" => _ = self.next_word()?,
            "case" => {
                self.next_word()?;
                self.pass_lines()?;
                (self.word()? == "in").then_some(()).ok_or_else(|| Fault::new(offset, "this `case` has no `in`"))?;
                self.pattern(list)?;
            }
            "[[" => self.test(offset)?,
            "!" | "time" => {}
            "coproc" if self.text[self.at..].split_whitespace().nth(1) == Some("{") => _ = self.next_word()?,
            "coproc" => {}
            _ => list.is_in_command = ends.is_none() && awaits.is_none(),
        }
        Ok(())
    }

    /// `found` may stand only where the innermost compound command awaits `awaited`, and has a body.
    fn require(&self, list: &List<'_>, offset: usize, found: &str, awaited: &str) -> Result<(), Fault> {
        match list.open.last() {
            Some(open) if open.awaits == awaited && !list.is_empty => Ok(()),
            Some(open) if open.awaits == awaited => {
                Err(Fault::new(offset, format!("expected a command before `{found}`")))
            }
            _ => Err(self.misplaced(list, offset, found)),
        }
    }

    fn misplaced(&self, list: &List<'_>, offset: usize, found: &str) -> Fault {
        let Some(Compound { offset: start, keyword, awaits }) = list.open.last() else {
            return Fault::new(offset, format!("`{found}` belongs to nothing that is open"));
        };
        let (line, awaits) = (line_number(self.text, *start), if *keyword == "case" { ";;` or `esac" } else { awaits });
        Fault::new(offset, format!("expected `{awaits}` for the `{keyword}` of line {line}, found `{found}`"))
    }

    /// The start of a branch of `case`, or its `esac`.
    fn pattern(&mut self, list: &mut List<'_>) -> Result<(), Fault> {
        list.is_in_command = false;
        self.pass_lines()?;
        self.at += usize::from(self.rest().starts_with(b"("));
        while !self.rest().is_empty() {
            let word = self.next_word()?;
            self.pass_blanks();
            match self.rest() {
                _ if word == "esac" => {
                    list.open.pop();
                    break;
                }
                [b')', ..] => return self.pass_operator(),
                [b'|', ..] => self.at += 1,
                _ => return Err(Fault::new(self.at, "expected `)` after a pattern, or `esac` before this")),
            }
        }
        Ok(())
    }

    /// Between `[[` and `]]`, operators and parentheses mean something else.
    fn test(&mut self, start: usize) -> Result<(), Fault> {
        loop {
            match self.next_word()? {
                "]]" => return Ok(()),
                "" if self.rest().is_empty() => return Err(unclosed(start, "[[", "]]")),
                "" => self.pass_operator()?,
                _ => {}
            }
        }
    }

    fn redirection(&mut self) -> Result<(), Fault> {
        let start = self.at;
        match self.rest() {
            [b'<', b'<', b'<', ..] => self.at += 3,
            [b'<', b'<', after @ ..] => {
                self.at += 2 + usize::from(after.starts_with(b"-"));
                let end = self.next_word()?;
                self.documents.push((start, end));
            }
            [_, b'(', ..] => {
                self.at += 1;
                self.parentheses()?;
            }
            [_, b'&' | b'|', ..] => self.at += 2,
            _ => self.at += 1,
        }
        Ok(())
    }

    /// Passes one byte. After a line end, that includes the here-documents that the line announced.
    fn pass_operator(&mut self) -> Result<(), Fault> {
        self.at += 1;
        if self.text.as_bytes()[self.at - 1] != b'\n' {
            return Ok(());
        }
        for (start, word) in std::mem::take(&mut self.documents) {
            let end = word.replace(['\'', '"', '\\'], "");
            let tabs: &[char] = if self.text[start..].starts_with("<<-") { &['\t'] } else { &[] };
            let mut lines = self.text[self.at..].split_inclusive('\n');
            loop {
                let missing =
                    || Fault::new(start, "the here-document never ends: its word must stand alone and unindented");
                let line = lines.next().ok_or_else(missing)?;
                self.at += line.len();
                if let Some(after @ ("" | "\n" | ")" | ")\n")) = line.trim_start_matches(tabs).strip_prefix(&end) {
                    self.at -= if after.starts_with(')') { after.len() } else { 0 };
                    break;
                }
            }
        }
        Ok(())
    }

    fn pass_lines(&mut self) -> Result<(), Fault> {
        self.pass_blanks();
        while self.rest().starts_with(b"\n") {
            self.pass_operator()?;
            self.pass_blanks();
        }
        Ok(())
    }

    /// Also a comment, up to the end of its line.
    fn pass_blanks(&mut self) {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                comment @ [b'#', ..] => memchr::memchr(b'\n', comment).unwrap_or(comment.len()),
                _ => return,
            };
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}

fn unclosed(offset: usize, opening: &str, closing: &str) -> Fault {
    Fault::new(offset, format!("this `{opening}` has no `{closing}`"))
}
