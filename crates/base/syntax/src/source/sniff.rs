//! Tells the language where the extension does not.

use std::iter;

use crate::Language;

const SNIFFED_BYTES: usize = 32 << 10;

pub(super) fn by_name(name: &str) -> Option<&'static Language> {
    match name {
        "Rakefile" | "Gemfile" | "Guardfile" | "Podfile" | "Vagrantfile" | "Brewfile" | "Fastfile" | "Capfile" => {
            Language::named("ruby")
        }
        "SConstruct" | "SConscript" => Language::named("python"),
        "PKGBUILD" => Language::named("bash"),
        _ => None,
    }
}

pub(crate) fn by_shebang(text: &str) -> Option<&'static Language> {
    Language::named(match interpreter(text)? {
        "sh" | "bash" | "dash" | "ash" => "bash",
        "python" | "pypy" | "uv" => "python",
        "node" | "nodejs" => "javascript",
        "deno" | "bun" | "tsx" | "ts-node" => "typescript",
        "ruby" => "ruby",
        "php" => "php",
        "bb" => "clojure",
        _ => return None,
    })
}

/// The program that the first line names, without its folder and version.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let mut programs =
        words.filter(|word| !word.starts_with('-') && !word.contains('=')).filter_map(|word| word.rsplit('/').next());
    Some(programs.find(|program| *program != "env")?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// Whether a header has what only C++ allows, outside its comments and strings.
pub(super) fn is_cpp(header: &str) -> bool {
    let mut recent = [""; 3];
    tokens(&header[..header.floor_char_boundary(SNIFFED_BYTES)]).any(|token| {
        let [first, second, third] = recent;
        recent = [second, third, token];
        match [first, second, third, token] {
            [.., "template", "<"]
            | [.., "using", "namespace"]
            | [.., "enum", "class"]
            | [.., "namespace", "{"]
            | [_, "{" | "}" | ";", "public" | "protected" | "private", ":"] => true,
            [_, "class" | "namespace", name, "{" | ":" | ";" | "final"] => is_word(name),
            // C has `::` too, in `[[gnu::unused]]` and between the operands of `asm`.
            [before, scope, "::", name] => !matches!(before, "[" | ",") && is_word(scope) && is_word(name),
            _ => false,
        }
    })
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let all = iter::from_fn(move || {
        rest = rest.trim_start();
        let length = match rest.as_bytes() {
            [] => return None,
            [b'/', b'/', ..] => rest.find('\n'),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            [quote @ (b'"' | b'\''), ..] => rest[1..].find([char::from(*quote), '\n']).map(|end| end + 2),
            [b':', b':', ..] => Some(2),
            _ if is_word(rest) => rest.find(|c: char| !c.is_alphanumeric() && c != '_'),
            _ => Some(rest.ceil_char_boundary(1)),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    });
    all.filter(|token| !token.starts_with('/'))
}
