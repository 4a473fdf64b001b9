//! What a symbol is for, as far as its name, kind and place tell.

pub(super) use hilt_index::is_test_file;
use hilt_index::{File, Kind, Symbol, words};

/// Beginnings of words.
const SENSITIVE: &str = "authenticat authoris authoriz login passw secret credential permission crypt encrypt decrypt \
                         csrf sanitiz sanitis sql payment sandbox privilege signer unsign";

/// A test, or code that is there for tests.
pub(super) fn is_test_code(symbol: &Symbol) -> bool {
    symbol.is_test || symbol.owner.as_deref() == Some("tests") || is_test_file(&symbol.file.path)
}

pub(super) fn is_callable(symbol: &Symbol) -> bool {
    matches!(symbol.kind, Kind::Function | Kind::Method | Kind::Constructor | Kind::Macro)
}

pub(super) fn is_type(symbol: &Symbol) -> bool {
    matches!(symbol.kind, Kind::Class | Kind::Interface | Kind::Enum | Kind::Alias)
}

pub(super) fn is_main(symbol: &Symbol) -> bool {
    is_callable(symbol) && matches!(symbol.name.as_str(), "main" | "Main" | "-main")
}

/// Its name suggests that it has to do with security or money.
pub(super) fn is_sensitive(symbol: &Symbol) -> bool {
    let is_listed = |word: &String| word == "auth" || SENSITIVE.split(' ').any(|start| word.starts_with(start));
    words(&symbol.qualified()).iter().any(is_listed)
}

/// Whether code in one can call the other.
pub(super) fn are_related(one: &File, other: &File) -> bool {
    fn family(file: &File) -> &str {
        match file.language.as_str() {
            "typescript" | "tsx" | "vue" => "javascript",
            "kotlin" | "scala" | "clojure" => "java",
            "cpp" => "c",
            language => language,
        }
    }
    family(one) == family(other)
}

/// The innermost of a file's symbols around a line. A field that a method assigns to is no part of it.
pub(super) fn around(symbols: &[Symbol], line: u32) -> Option<&Symbol> {
    let mut around = symbols.iter().rev().filter(|symbol| symbol.lines.contains(&line));
    let innermost = around.next()?;
    Some(around.next().filter(|outer| innermost.kind == Kind::Field && is_callable(outer)).unwrap_or(innermost))
}

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Whether the path is `scope`, or below it. All are below the empty one.
pub(super) fn is_within(path: &str, scope: &str) -> bool {
    path.strip_prefix(scope).is_some_and(|rest| scope.is_empty() || rest.is_empty() || rest.starts_with('/'))
}
