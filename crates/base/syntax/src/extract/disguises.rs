//! Code that a grammar reads as a string or as bare tokens. Spaces in place of a few bytes bring it out, and move nothing.

use std::{borrow::Cow, ops::Range};

use super::roles::Roles;
use crate::{
    Language,
    query::{Tree, vocabulary::Expression},
};

/// Rust's common macros whose arguments are expressions.
const EXPRESSION_MACROS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "matches",
    "format",
    "format_args",
    "write",
    "writeln",
    "print",
    "println",
    "eprint",
    "eprintln",
    "panic",
    "unreachable",
    "dbg",
    "anyhow",
    "bail",
    "ensure",
    "trace",
    "debug",
    "info",
    "warn",
    "error",
    "ready",
    "vec",
];

/// `assert!(a)` becomes `(a)`, and `vec![a]` an array.
pub(super) fn without_macros<'a>(language: &Language, text: &'a str) -> Cow<'a, str> {
    let mut plain = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'!', text.as_bytes()).filter(|_| language.name == "rust") {
        let start = text[..at].trim_end_matches(|one: char| one.is_ascii_alphanumeric() || one == '_').len();
        let name = text[start..at].trim_start_matches("debug_").trim_start_matches("prop_");
        let is_known = EXPRESSION_MACROS.contains(&name);
        let blank = match text.as_bytes().get(at + 1) {
            Some(b'(') if is_known => {
                text[..start].trim_end_matches(|one: char| one.is_ascii_alphanumeric() || "_:".contains(one)).len()
                    ..at + 1
            }
            Some(b'[') if name == "vec" => start..at + 1,
            _ => continue,
        };
        plain.to_mut().replace_range(blank.clone(), &" ".repeat(blank.len()));
    }
    plain
}

/// The text with spaces for the quotes around types, if it has any.
pub(super) fn unquoted(tree: &Tree<'_>, roles: &Roles<'_>) -> Option<String> {
    let is_type = |inner: &str| {
        inner.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && inner.chars().all(|one| one.is_alphanumeric() || "_.,|[] ".contains(one))
    };
    let mut text = None;
    for node in tree.ids().filter(|&node| roles.expression(node).is_some_and(|it| it.role == Expression::Quoted)) {
        let Range { start, end } = tree.bytes(node);
        if is_type(tree.slice(start + 1..end.saturating_sub(1))) {
            let bytes = text.get_or_insert_with(|| tree.text.as_bytes().to_vec());
            (bytes[start as usize], bytes[end as usize - 1]) = (b' ', b' ');
        }
    }
    String::from_utf8(text?).ok()
}
