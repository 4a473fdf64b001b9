//! Ruby's `end`, of which the grammar accepts one too many, and misses one too few only where the file ends.

use tree_sitter::Node;

use super::{
    Fault,
    grammar::{Error, tokens},
    indentation, indentation_at, lines_with_offsets,
};

/// Where nothing is open for it, the grammar takes a keyword for a name.
pub(super) fn stray_keywords<'a>(root: Node<'a>, text: &'a str) -> impl Iterator<Item = Error> + 'a {
    lines_with_offsets(text).filter_map(move |(start, line)| {
        let keyword = Some(line.trim_ascii()).filter(|word| matches!(*word, "end" | "else" | "ensure"))?;
        let start = start + indentation(line);
        let token =
            root.descendant_for_byte_range(start, start + keyword.len()).filter(|it| it.kind() == "identifier")?;
        let is_method = token.parent()?.child_by_field_name("method") == Some(token);
        let fault = Fault::new(start, format!("`{keyword}` belongs to nothing that is open"));
        (!is_method).then(|| Error { fault, extent: token.byte_range() })
    })
}

/// The first block that has taken the `end` of one further out.
pub(super) fn unended_block(root: Node<'_>, text: &str) -> Option<Fault> {
    let starts_line = |end: &Node<'_>| text[..end.start_byte()].trim_end_matches([' ', '\t']).ends_with('\n');
    let ends = tokens(root).filter(|token| token.kind() == "end" && !token.is_missing()).filter(starts_line);
    let mut blocks = ends.filter_map(|end| Some((end.parent()?.start_byte(), end.start_byte())));
    let (start, _) = blocks.find(|(start, end)| indentation_at(text, *end) < indentation_at(text, *start))?;
    Some(Fault::new(start, "this block is never closed: an `end` is missing"))
}
