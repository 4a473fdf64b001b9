//! What holds in C and C++ whatever the macros stand for: brackets, quotes, comments and conditionals come in pairs.

use memchr::memmem;
use tree_sitter::Node;

use super::{Fault, brackets::Brackets, grammar::children, indentation_at};

/// No compiler nests brackets deeper. It bounds the copy that each conditional takes.
const MAX_DEPTH: usize = 256;

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    brackets: Brackets<'a>,
    conditionals: Vec<Conditional<'a>>,
    /// How many of the conditionals are in a branch that is never compiled, and may hold any text.
    dead: usize,
}

/// Each branch starts from the same open brackets, and the first that is compiled says which are open afterwards.
struct Conditional<'a> {
    offset: usize,
    before: Brackets<'a>,
    after: Option<Brackets<'a>>,
    is_dead: bool,
}

pub(super) fn scan(text: &str) -> Result<(), Fault> {
    let mut scanner = Scanner { text, at: 0, brackets: Brackets::new(text), conditionals: Vec::new(), dead: 0 };
    let mut in_directive = false;
    while let Some(byte) = text.as_bytes().get(scanner.at) {
        let start = scanner.at;
        let is_code = !in_directive && scanner.dead == 0;
        scanner.at += 1;
        match byte {
            b'\n' => in_directive = false,
            b'\\' => scanner.at += if scanner.rest().starts_with(b"\r\n") { 2 } else { 1 },
            b'/' => scanner.comment(start)?,
            b'#' if !in_directive => {
                in_directive = true;
                scanner.directive(start)?;
            }
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => scanner.word(start)?,
            b'"' | b'\'' if !scanner.quoted(*byte) && is_code => {
                return Err(Fault::new(start, format!("`{}` is not closed on its line", char::from(*byte))));
            }
            _ if scanner.brackets.depth() > MAX_DEPTH => return Ok(()),
            _ if is_code => scanner.brackets.take(start)?,
            _ => {}
        }
    }
    match scanner.conditionals.last() {
        Some(open) => Err(Fault::new(open.offset, "`#endif` is missing")),
        None => scanner.brackets.finish(),
    }
}

/// Macros make the grammars see errors in much valid code. This one is real, as no macro looks like the statement.
pub(super) fn is_forgotten_semicolon(node: Node<'_>, text: &str) -> bool {
    let is_plain = |statement: Node<'_>| {
        let is_action = match statement.kind() {
            "return_statement" | "break_statement" | "continue_statement" => true,
            "expression_statement" => statement.child(0).is_some_and(|it| it.kind() == "assignment_expression"),
            "declaration" => children(statement).any(|it| it.kind() == "init_declarator"),
            _ => false,
        };
        let is_in_function =
            statement.parent().is_some_and(|it| matches!(it.kind(), "compound_statement" | "case_statement"));
        // A macro that goes on with the statement is indented, or in capitals.
        let next = text.len() - text[statement.end_byte()..].trim_start().len();
        let ends_here = text[node.start_byte()..next].contains('\n')
            && text[next..].starts_with(|c: char| c.is_ascii_lowercase() || c == '}')
            && indentation_at(text, next) <= indentation_at(text, statement.start_byte());
        is_action && is_in_function && ends_here
    };
    node.is_missing() && node.kind() == ";" && node.parent().is_some_and(is_plain)
}

impl<'a> Scanner<'a> {
    fn directive(&mut self, start: usize) -> Result<(), Fault> {
        let line = self.text[self.at..].lines().next().unwrap_or_default().trim_start();
        let (name, condition) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
        if name.starts_with("if") {
            let is_dead = condition.split_whitespace().next() == Some("0");
            self.dead += usize::from(is_dead);
            self.conditionals.push(Conditional { offset: start, before: self.brackets.clone(), after: None, is_dead });
        } else if name.starts_with("el") || name == "endif" {
            let stray = || Fault::new(start, format!("`#{name}` has no `#if`"));
            let mut open = self.conditionals.pop().ok_or_else(stray)?;
            if open.is_dead {
                self.dead -= 1;
            } else {
                open.after.get_or_insert_with(|| self.brackets.clone());
            }
            if name == "endif" {
                self.brackets = open.after.unwrap_or(open.before);
            } else {
                self.brackets = open.before.clone();
                self.conditionals.push(Conditional { is_dead: false, ..open });
            }
        }
        Ok(())
    }

    fn comment(&mut self, start: usize) -> Result<(), Fault> {
        match self.rest() {
            [b'/', ..] => _ = self.quoted(b'\n').then(|| self.at -= 1),
            [b'*', inside @ ..] => {
                self.at += 3 + memmem::find(inside, b"*/").ok_or_else(|| Fault::new(start, "`*/` is missing"))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A name, a number such as `1'000`, or a raw string.
    fn word(&mut self, start: usize) -> Result<(), Fault> {
        let is_number = self.text.as_bytes()[start].is_ascii_digit();
        let goes_on = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || (is_number && **byte == b'\'');
        self.at += self.rest().iter().take_while(goes_on).count();
        if matches!(&self.text[start..self.at], "R" | "LR" | "uR" | "UR" | "u8R")
            && let [b'"', inside @ ..] = self.rest()
            && let Some(length) = inside.iter().take(17).position(|byte| *byte == b'(')
        {
            let end = [b")", &inside[..length], b"\""].concat();
            let unclosed = || Fault::new(start, "the raw string is never closed");
            self.at += 1 + memmem::find(inside, &end).ok_or_else(unclosed)? + end.len();
        }
        Ok(())
    }

    /// Goes past `end`, and returns whether it came before the line ended.
    fn quoted(&mut self, end: u8) -> bool {
        loop {
            self.at += match self.rest() {
                [byte, ..] if *byte == end => break,
                [] | [b'\n', ..] => return false,
                [b'\\', b'\r', b'\n', ..] => 3,
                [b'\\', _, ..] => 2,
                _ => 1,
            };
        }
        self.at += 1;
        true
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }
}
