//! The tags and blocks of a Vue single-file component. Only the template holds markup: other blocks are raw text.

use std::{iter, ops::Range};

use tree_sitter::Point;

use crate::Language;

pub(super) enum Piece<'a> {
    Open(Tag<'a>),
    Close {
        name: &'a str,
        start: usize,
    },
    /// What stands between `{{` and `}}`.
    Interpolation(Range<usize>),
}

pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    /// Where the name starts.
    pub(super) start: usize,
    /// Names, and the places of their values.
    pub(super) attributes: Vec<(&'a str, Range<usize>)>,
    pub(super) is_self_closing: bool,
}

/// Reads markup from an offset on.
pub(super) struct Markup<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
}

pub(super) struct Block<'a> {
    pub(super) name: &'a str,
    pub(super) lang: Option<&'a str>,
    pub(super) content: Range<usize>,
}

/// The language of the scripts, and their places, of which there is at least one.
pub(super) fn scripts(text: &str) -> Option<(&'static Language, Vec<tree_sitter::Range>)> {
    let scripts: Vec<Block<'_>> = blocks(text).filter(|block| block.name == "script").take(2).collect();
    let language = Language::with_extension(scripts.iter().find_map(|script| script.lang).unwrap_or("js"))?;
    let part = |Range { start, end }| tree_sitter::Range {
        start_byte: start,
        end_byte: end,
        start_point: point(text, start),
        end_point: point(text, end),
    };
    let parts: Vec<_> = scripts.into_iter().map(|script| part(script.content)).collect();
    Some((language, if parts.is_empty() { vec![part(0..0)] } else { parts }))
}

fn point(text: &str, offset: usize) -> Point {
    let before = &text.as_bytes()[..offset];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
    Point::new(memchr::memchr_iter(b'\n', before).count(), offset - line_start)
}

pub(super) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    let mut markup = Markup { text, at: 0 };
    iter::from_fn(move || {
        let tag = markup.find_map(|piece| match piece {
            Piece::Open(tag) if !tag.is_self_closing => Some(tag),
            _ => None,
        })?;
        let lang = tag.attributes.iter().find(|(name, _)| *name == "lang").map(|(_, value)| &text[value.clone()]);
        let start = markup.at;
        let end = if tag.name == "template" && matches!(lang, None | Some("html")) {
            markup.pass_template()
        } else {
            markup.pass(&format!("</{}", tag.name)).end
        };
        Some(Block { name: tag.name, lang, content: start..end })
    })
}

impl<'a> Iterator for Markup<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        loop {
            self.at += self.rest().find(['<', '{'])? + 1;
            match &self.text.as_bytes()[self.at - 1..] {
                [b'<', b'!', b'-', b'-', ..] => _ = self.pass("-->"),
                [b'<', b'/', ..] => {
                    let start = self.at - 1;
                    self.at += 1;
                    return Some(Piece::Close { name: self.word(), start });
                }
                [b'<', letter, ..] if letter.is_ascii_alphabetic() => return Some(Piece::Open(self.tag())),
                [b'{', b'{', ..] => {
                    self.at += 1;
                    return Some(Piece::Interpolation(self.pass("}}")));
                }
                _ => {}
            }
        }
    }
}

impl<'a> Markup<'a> {
    fn tag(&mut self) -> Tag<'a> {
        let mut tag = Tag { start: self.at, name: self.word(), attributes: Vec::new(), is_self_closing: false };
        while let Some(next) = self.peek().filter(|next| *next != b'>') {
            tag.is_self_closing = next == b'/';
            match self.word() {
                "" => self.at += 1,
                name => tag.attributes.push((name, self.value())),
            }
        }
        self.pass(">");
        tag
    }

    fn value(&mut self) -> Range<usize> {
        if self.peek() != Some(b'=') {
            return self.at..self.at;
        }
        self.at += 1;
        if let Some(quote @ (b'"' | b'\'')) = self.peek() {
            self.at += 1;
            return self.pass(if quote == b'"' { "\"" } else { "'" });
        }
        let start = self.at;
        start..start + self.word().len()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c: char| c.is_ascii_whitespace() || "=/>".contains(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Passes white space, and returns the byte after it.
    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
        self.rest().bytes().next()
    }

    /// Goes past the next `end`, or to the end of the text, and returns what came before.
    fn pass(&mut self, end: &str) -> Range<usize> {
        let passed = self.at..self.rest().find(end).map_or(self.text.len(), |ahead| self.at + ahead);
        self.at = (passed.end + end.len()).min(self.text.len());
        passed
    }

    /// Returns where the content of the template that is open ends.
    fn pass_template(&mut self) -> usize {
        let mut depth = 0;
        for piece in self.by_ref() {
            match piece {
                Piece::Open(Tag { name: "template", is_self_closing: false, .. }) => depth += 1,
                Piece::Close { name: "template", start } if depth == 0 => return start,
                Piece::Close { name: "template", .. } => depth -= 1,
                _ => {}
            }
        }
        self.text.len()
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }
}
