//! A declaration's header as a reader wants it: on one line, and without comments.

use hilt_sys::text::whole_tokens;

use crate::{Declaration, Kind, Source};

/// Enough for an indented header of many lines. A variable's value can be as long as its file.
const MAX_WRITTEN_BYTES: usize = 4 << 10;

impl Source<'_> {
    /// It splits no token, so a provider key in it can still be masked.
    pub fn signature(&self, declaration: &Declaration<'_>) -> String {
        let range = declaration.signature.start as usize..declaration.signature.end as usize;
        let written = self.text.get(range).unwrap_or_default();
        let kept = whole_tokens(written, MAX_WRITTEN_BYTES);
        let mut line = String::new();
        for word in without_comments(kept, self.language.name).split_whitespace().filter(|word| *word != "\\") {
            if word.starts_with([')', ']']) {
                line.truncate(line.trim_end_matches(',').len());
            } else if !line.is_empty() && !line.ends_with(['(', '[']) && !word.starts_with(',') {
                line.push(' ');
            }
            line.push_str(word);
        }
        if kept.len() < written.len() {
            return line + "…";
        }
        line.truncate(line.trim_end_matches([' ', '{', ':', '=']).len());
        line
    }
}

impl Kind {
    /// What the language calls a declaration of this kind. To the resolver, a struct is a class.
    pub fn label(self, language: &str, signature: &str) -> &'static str {
        let otherwise = match (self, language) {
            (Self::Class, "go") => "type",
            (Self::Class, "c" | "rust") => "struct",
            (Self::Class, "cpp" | "csharp") => "class",
            _ => return self.as_str(),
        };
        // Type parameters and constraints have such keywords too.
        let header = signature.split(" where ").next().unwrap_or(signature);
        let mut words = header.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let keyword = |word| ["struct", "union", "class"].into_iter().find(|keyword| *keyword == word);
        words.find_map(keyword).unwrap_or(otherwise)
    }
}

fn without_comments(text: &str, language: &str) -> String {
    let (line_marks, quotes): (&[&str], &str) = match language {
        "python" | "ruby" => (&["#"], "\"'"),
        "php" => (&["//", "# "], "\"'"),
        "clojure" => (&[";"], "\""),
        "rust" | "scala" => (&["//"], "\""),
        _ => (&["//"], "\"'`"),
    };
    let (mut code, mut rest, mut quote) = (String::with_capacity(text.len()), text, None);
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match quote {
            Some(_) if letter == '\\' => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            Some(open) => quote = (letter != open).then_some(open),
            None if quotes.contains(letter) => quote = Some(letter),
            None if line_marks.iter().any(|mark| rest.starts_with(mark)) && is_between_tokens(&code) => {
                rest = rest.trim_start_matches(|letter| letter != '\n');
                continue;
            }
            None if rest.starts_with("/*") && line_marks.contains(&"//") => {
                rest = rest[2..].split_once("*/").map_or("", |(_, after)| after);
                code.push(' ');
                continue;
            }
            None => {}
        }
        code.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    code
}

/// A mark inside a token is part of a literal whose quotes are not known here, such as a here-document.
fn is_between_tokens(before: &str) -> bool {
    before.chars().next_back().is_none_or(|last| last.is_whitespace() || ",()".contains(last))
}
