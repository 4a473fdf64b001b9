//! Parsing with tree-sitter, none of whose types leaves this crate, and highlighting.

pub mod check;
mod extract;
pub mod facts;
pub mod highlight;
mod language;
mod query;
pub mod shell;
mod signature;
mod source;

pub use facts::{Declaration, Facts, Kind, Visibility};
pub use language::Language;
pub use source::Source;
