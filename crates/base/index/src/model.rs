//! What the graph is made of.

use std::{ops::RangeInclusive, rc::Rc};

use hilt_resolve::{FileId, Relation};
use hilt_syntax::{Kind, Visibility};

/// Differs between two builds of the same folder, so no answer may depend on its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub(crate) i64);

#[derive(Debug, Default)]
pub struct File {
    pub id: FileId,
    /// From the root, with `/`.
    pub path: String,
    /// Empty if it is left out.
    pub language: String,
    pub lines: u32,
    pub symbols: u32,
    /// Why it was not parsed, such as `minified`.
    pub left_out: Option<String>,
    pub(crate) hash: i64,
}

/// A declaration, or the top level of a file.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub id: SymbolId,
    pub file: Rc<File>,
    pub parent: Option<SymbolId>,
    pub name: String,
    /// The name of the type or namespace that it is a member of.
    pub owner: Option<String>,
    pub kind: Kind,
    pub visibility: Visibility,
    /// That of its name.
    pub line: u32,
    pub lines: RangeInclusive<u32>,
    pub signature: String,
    pub is_test: bool,
    /// A framework may call it.
    pub is_decorated: bool,
    /// The language may call it without naming it.
    pub is_implicit: bool,
    /// A method that is read or set like a field.
    pub is_accessor: bool,
    /// A function of C or C++ whose body is elsewhere, if anywhere.
    pub is_prototype: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub source: SymbolId,
    pub line: u32,
    pub relation: Relation,
    /// `None` if the receiver's type is unknown. Any member of that name is then only a guess.
    pub target: Option<SymbolId>,
    pub name: String,
    /// It rests on the receiver's type, and not on scopes and imports alone.
    pub is_inferred: bool,
}

impl SymbolId {
    pub(crate) fn new(file: FileId, symbol: u32) -> Self {
        Self(i64::from(file) << 32 | i64::from(symbol))
    }

    pub fn file(self) -> FileId {
        (self.0 >> 32) as FileId
    }

    pub fn is_top_level(self) -> bool {
        self.0 as u32 == 0
    }
}

impl File {
    /// One that the index does not have, such as one that was deleted.
    pub fn absent(path: String) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.hash == crate::source::hash(text)
    }
}

impl Symbol {
    pub fn top_level(file: &Rc<File>) -> Self {
        Self {
            id: SymbolId::new(file.id, 0),
            file: Rc::clone(file),
            parent: None,
            name: String::new(),
            owner: None,
            kind: Kind::Namespace,
            visibility: Visibility::Public,
            line: 1,
            lines: 1..=file.lines.max(1),
            signature: String::new(),
            is_test: false,
            is_decorated: false,
            is_implicit: false,
            is_accessor: false,
            is_prototype: false,
        }
    }

    /// `Owner.name`.
    pub fn qualified(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }

    /// Its kind, as its language calls it.
    pub fn label(&self) -> &'static str {
        self.kind.label(&self.file.language, &self.signature)
    }

    /// An order that is the same in every build.
    pub fn place(&self) -> (&str, u32, &str) {
        (&self.file.path, self.line, &self.name)
    }
}
