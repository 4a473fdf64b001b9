//! The errors in a tree, in words. An error node says what the parser dropped to get going again, which can be most of
//! the file, so the token at which it stopped has to be found anew.

use std::{iter, ops::Range};

use tree_sitter::Node;

use super::{Fault, brackets::Brackets, c, ruby};
use crate::Source;

pub(super) const MAX_FAULTS: usize = 3;
/// Past this many, a file is not in the language at all.
const MAX_ERRORS: usize = 1000;
const MAX_QUOTE_BYTES: usize = 30;
/// What is worth naming among the tokens that could have come, which may be a hundred.
const ENDINGS: [&str; 7] = [",", ";", ":", ")", "]", "}", "end"];

pub(super) struct Reading {
    pub(super) errors: Vec<Error>,
    /// The clearest account of the errors, where there is one.
    unpaired: Option<Fault>,
}

pub(super) struct Error {
    pub(super) fault: Fault,
    /// What the parser made no sense of.
    pub(super) extent: Range<usize>,
}

impl Reading {
    pub(super) fn of(source: &Source<'_>) -> Option<Self> {
        let (language, text) = (source.language, source.text);
        let tree = source.parse_leniently()?;
        let root = tree.root_node();
        let is_cause =
            |node: &Node<'_>| node.is_error() || (node.has_error() && !children(*node).any(|it| it.has_error()));
        let is_c = matches!(language.name, "c" | "cpp");
        let nodes = descend(root, |node| node.has_error() && !node.is_error()).filter(is_cause).take(MAX_ERRORS);
        let nodes = nodes.filter(|node| !is_c || c::is_forgotten_semicolon(*node, text));
        let mut errors =
            Vec::from_iter(nodes.map(|node| Error { fault: describe(node, text), extent: node.byte_range() }));
        if errors.is_empty() {
            if language.name == "ruby" {
                errors.extend(ruby::stray_keywords(root, text).take(MAX_ERRORS));
            }
            return Some(Self { errors, unpaired: None });
        }
        let unpaired = match language.name {
            "c" | "cpp" => None,
            "ruby" => pair_brackets(root, text).err().or_else(|| ruby::unended_block(root, text)),
            _ => pair_brackets(root, text).err(),
        };
        Some(Self { errors, unpaired })
    }

    pub(super) fn into_faults(self) -> Vec<Fault> {
        let mut faults = Vec::from_iter(self.errors.into_iter().map(|error| error.fault).take(MAX_FAULTS));
        if let Some(unpaired) = self.unpaired {
            faults.retain(|fault| fault.offset < unpaired.offset);
            faults.truncate(1);
            faults.push(unpaired);
        }
        faults
    }
}

fn describe(node: Node<'_>, text: &str) -> Fault {
    if node.is_missing() {
        let what = if node.is_named() { node.kind().replace('_', " ") } else { format!("`{}`", node.kind()) };
        return Fault::new(node.start_byte(), format!("missing {what}"));
    }
    if !node.is_error() {
        return Fault::new(node.end_byte(), format!("this {} is not complete", node.kind().replace('_', " ")));
    }
    let next =
        iter::successors(Some(node), Node::parent).find_map(|it| it.next_sibling()).and_then(|it| tokens(it).next());
    if let Some(token) = tokens(node).chain(next).find(|token| is_unexpected(*token)) {
        let problem = format!("{} {}", expectation(token), quote(token, text));
        return if token.is_missing() { describe(token, text) } else { Fault::new(token.start_byte(), problem) };
    }
    if let Some(quote) = children(node).filter(|it| matches!(it.kind(), "\"" | "'" | "`")).last() {
        return Fault::new(quote.start_byte(), "the string is never closed");
    }
    // All that was dropped was fine so far. What follows it was read anew after that, and so looks fine too.
    let end = text[..text.floor_char_boundary(node.end_byte())].trim_end().len();
    let Some(next) = next else { return Fault::new(end, "unexpected end of the code") };
    let endings = tokens(node).last().map(|last| allowed_in(last.next_parse_state(), last)).unwrap_or_default();
    let ending = [";", ","].into_iter().find(|ending| endings.contains(ending));
    let hint = ending.map(|ending| format!(", such as `{ending}`")).unwrap_or_default();
    Fault::new(end, format!("something is missing before {}{hint}", quote(next, text)))
}

fn is_unexpected(token: Node<'_>) -> bool {
    let allowed = token.language().lookahead_iterator(token.parse_state());
    let is_allowed = allowed.is_none_or(|mut symbols| symbols.any(|symbol| symbol == token.grammar_id()));
    token.is_error() || token.is_missing() || token.parse_state() == 0 || !(is_allowed || token.is_extra())
}

/// Nothing for state 0, in which the parser is recovering and would take anything.
fn allowed_in(state: u16, near: Node<'_>) -> Vec<&'static str> {
    let language = near.language();
    let symbols = language.lookahead_iterator(state).filter(|_| state != 0).into_iter().flatten();
    let names = Vec::from_iter(symbols.filter_map(|symbol| language.node_kind_for_id(symbol)));
    ENDINGS.into_iter().chain(["identifier"]).filter(|name| names.contains(name)).collect()
}

fn expectation(token: Node<'_>) -> String {
    let allowed = allowed_in(token.parse_state(), token);
    match allowed.as_slice() {
        [.., "identifier"] => "unexpected".to_owned(),
        [only] => format!("expected `{only}`, found"),
        [first, second] => format!("expected `{first}` or `{second}`, found"),
        _ => "unexpected".to_owned(),
    }
}

/// All of a token or none of it: a part could be a part of a key, which no mask would find.
fn quote(token: Node<'_>, text: &str) -> String {
    match text.get(token.byte_range()).map(str::trim) {
        Some(short) if (1..=MAX_QUOTE_BYTES).contains(&short.len()) && !short.contains('\n') => format!("`{short}`"),
        _ => "text".to_owned(),
    }
}

fn pair_brackets(root: Node<'_>, text: &str) -> Result<(), Fault> {
    let mut brackets = Brackets::new(text);
    for token in tokens(root).filter(|token| !token.is_named()) {
        token.byte_range().try_for_each(|offset| brackets.take(offset))?;
    }
    brackets.finish()
}

pub(super) fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    descend(node, move |it| it == node).skip(1)
}

pub(super) fn tokens(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    descend(node, |_| true).filter(|it| it.child_count() == 0)
}

/// A node and what is below it, in the order of the text, as far down as `enters` says.
fn descend<'a>(top: Node<'a>, enters: impl Fn(Node<'a>) -> bool) -> impl Iterator<Item = Node<'a>> {
    let mut cursor = top.walk();
    iter::successors(Some(top), move |node| {
        if !(enters(*node) && cursor.goto_first_child()) {
            while !cursor.goto_next_sibling() {
                cursor.goto_parent().then_some(())?;
            }
        }
        Some(cursor.node())
    })
}
