//! Parsing with tree-sitter, none of whose types leaves this crate, and highlighting.

pub mod highlight;
mod language;
pub mod shell;
mod source;

pub use language::Language;
pub use source::Source;
