//! Valid code that a grammar is known to misread, put in a way that it reads. Every byte keeps its offset.

use std::ops::Range;

use tree_sitter::Tree;

use super::{indentation, lines_with_offsets};
use crate::Source;

struct Draft<'a> {
    text: &'a str,
    bytes: Vec<u8>,
}

impl Source<'_> {
    /// Tries the other spelling if the text as it stands has errors.
    pub(crate) fn parse_leniently(&self) -> Option<Tree> {
        let tree = self.parse()?;
        match tree.root_node().has_error().then(|| respell(self.language.name, self.text)).flatten() {
            Some(text) => Source { language: self.language, text: &text, parts: self.parts.clone() }.parse(),
            None => Some(tree),
        }
    }
}

/// `None` if the text has nothing of the kind.
fn respell(language: &str, text: &str) -> Option<String> {
    let rules: &[fn(&mut Draft<'_>)] = match language {
        "kotlin" => &[kotlin, constructors, one_line_classes],
        "rust" => &[rust],
        "tsx" => &[typescript],
        "typescript" => &[typescript, overloads],
        _ => return None,
    };
    let mut draft = Draft { text, bytes: text.into() };
    rules.iter().for_each(|rule| rule(&mut draft));
    String::from_utf8(draft.bytes).ok().filter(|respelt| respelt != text)
}

fn kotlin(draft: &mut Draft<'_>) {
    draft.replace("dynamic", "dynami_", |_, _| true);
    draft.replace("[]", "\"\"", |before, _| before.ends_with("= "));
}

/// A primary constructor on a line of its own, as ktfmt puts it.
fn constructors(draft: &mut Draft<'_>) {
    let mut class = None;
    for (start, line) in lines_with_offsets(draft.text) {
        let words = line.split([' ', '(']).filter(|word| !word.is_empty());
        if words.clone().take(3).any(|word| word == "constructor")
            && let Some(class) = class.take()
        {
            draft.bytes[class..start].iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
        } else if words.clone().any(|word| word == "class") && !line.contains(['(', '{', '/']) {
            class = Some(start);
        } else if !line.trim_start().starts_with('@') {
            class = None;
        }
    }
}

/// The grammar wants a semicolon after the last member.
fn one_line_classes(draft: &mut Draft<'_>) {
    for (start, line) in lines_with_offsets(draft.text) {
        let Some(open) = line.trim_end().strip_suffix(" }").filter(|open| !open.ends_with(['{', ';'])) else {
            continue;
        };
        let mut head = open.split_once('{').into_iter().flat_map(|(head, _)| head.split_whitespace());
        if head.any(|word| matches!(word, "class" | "object" | "interface")) {
            draft.bytes[start + open.len()] = b';';
        }
    }
}

fn rust(draft: &mut Draft<'_>) {
    draft.replace("():", "U_:", |_, after| after.starts_with(' '));
    draft.replace("$ ", "$_", |_, after| after.starts_with(char::is_alphabetic));
    draft.replace("raw", "ra_", |before, after| {
        before.ends_with([' ', '&'])
            && after.starts_with([' ', ')', ',', '.', '[', ';'])
            && !after.starts_with(" const")
            && !after.starts_with(" mut")
    });
    // The grammar has no attributes on the fields of a pattern or a struct expression.
    for (start, line) in lines_with_offsets(draft.text) {
        if line.starts_with(' ') && line.trim_start().starts_with("#[") && line.ends_with(']') && is_paired(line) {
            draft.fill(start..start + line.len(), b' ');
        }
    }
}

fn typescript(draft: &mut Draft<'_>) {
    draft.replace("export type *", "export      *", |_, _| true);
    let is_variance = |before: &str, after: &str| {
        before.trim_end().ends_with(['<', ',']) && after.starts_with(|c: char| c.is_uppercase() || c == '_')
    };
    for modifier in ["in out ", "in ", "out "] {
        draft.replace(modifier, &" ".repeat(modifier.len()), is_variance);
    }
    // `import("module").Type` takes neither arguments nor `[]` in the grammar.
    for (start, opening) in draft.text.match_indices("import(") {
        let inside = start + opening.len();
        let Some(end) = draft.text[inside..].find(['(', ')', '\n']).map(|length| inside + length) else { break };
        if draft.text[end..].starts_with(").") && is_paired(&draft.text[inside..end]) {
            draft.fill(start..end + 1, b'_');
        }
    }
}

/// With no `;` before it, a call signature's `<T>` is taken for arguments of the type on the line above.
fn overloads(draft: &mut Draft<'_>) {
    let mut follows_type = false;
    for (start, line) in lines_with_offsets(draft.text) {
        let (depth, code) = (indentation(line), line.trim());
        if follows_type && depth > 0 && code.starts_with('<') {
            draft.bytes[start + depth - 1] = b';';
        }
        if !code.is_empty() && !code.starts_with(['/', '*']) {
            follows_type = code.ends_with(|c: char| c.is_alphanumeric() || ">]}".contains(c)) && !code.ends_with("=>");
        }
    }
}

/// What is blanked out must hide no mistake of the usual kind.
fn is_paired(code: &str) -> bool {
    let count = |mark: char| code.matches(mark).count();
    count('(') == count(')')
        && count('[') == count(']')
        && count('"').is_multiple_of(2)
        && count('\'').is_multiple_of(2)
}

impl Draft<'_> {
    /// `applies` gets the text before and after.
    fn replace(&mut self, from: &str, to: &str, applies: impl Fn(&str, &str) -> bool) {
        for (start, _) in self.text.match_indices(from) {
            let end = start + from.len();
            if applies(&self.text[..start], &self.text[end..]) {
                self.bytes[start..end].copy_from_slice(to.as_bytes());
            }
        }
    }

    fn fill(&mut self, range: Range<usize>, byte: u8) {
        self.bytes[range].fill(byte);
    }
}
