//! The symbols of a file as a reader would list them: no locals, parameters or imports.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::{Binding, Facts, Marks, ScopeKind, Symbol};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration<'a> {
    /// Unique in the file, never 0, and kept through edits: a hash of the qualified name.
    pub id: u32,
    /// The enclosing declaration.
    pub parent: Option<u32>,
    /// The type or namespace that it is a member of. A Rust `impl` or a Go receiver gives an owner and no parent.
    pub owner: Option<&'a str>,
    pub name: &'a str,
    pub kind: Kind,
    pub visibility: Visibility,
    /// Of its name, from 1.
    pub line: u32,
    pub lines: RangeInclusive<u32>,
    pub bytes: Range<u32>,
    /// The bytes up to its body.
    pub signature: Range<u32>,
    pub is_test: bool,
    /// A framework may call it.
    pub is_decorated: bool,
    /// The language may call it without naming it.
    pub is_implicit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Function,
    Method,
    Constructor,
    Class,
    Interface,
    Enum,
    Variant,
    Alias,
    Namespace,
    Variable,
    Field,
    Macro,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor | Self::Macro)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Variable | Self::Field)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Public,
    /// To its package, crate or assembly.
    Internal,
    Protected,
    Private,
}

impl Visibility {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) parent: Option<u32>,
    pub(crate) line: u32,
    pub(crate) lines: RangeInclusive<u32>,
    pub(crate) bytes: Range<u32>,
    pub(crate) signature: Range<u32>,
}

impl Facts {
    /// In source order, so parents come before their children.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        self.symbols.iter().filter_map(|symbol| self.declaration(symbol))
    }

    pub fn declaration(&self, symbol: &Symbol) -> Option<Declaration<'_>> {
        let (Some(place), Binding::Defined(kind)) = (&symbol.place, symbol.binding) else { return None };
        let has_owner = match self[symbol.scope].kind {
            ScopeKind::Function => false,
            ScopeKind::Package => place.parent.is_some(),
            _ => true,
        };
        Some(Declaration {
            id: symbol.id,
            parent: place.parent,
            owner: self.scope_name(symbol.scope).filter(|_| has_owner),
            name: &self[symbol.name],
            kind,
            visibility: if symbol.marks.contains(Marks::EXPORTED) { Visibility::Public } else { symbol.visibility },
            line: place.line,
            lines: place.lines.clone(),
            bytes: place.bytes.clone(),
            signature: place.signature.clone(),
            is_test: symbol.marks.contains(Marks::TEST),
            is_decorated: symbol.marks.contains(Marks::DECORATED),
            is_implicit: symbol.marks.contains(Marks::IMPLICIT) || kind == Kind::Constructor,
        })
    }
}
