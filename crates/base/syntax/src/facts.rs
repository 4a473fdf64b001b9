//! What one file says, in terms that all languages share: scopes, the symbols in them, and expressions.
//!
//! Nothing here is resolved. Facts depend on the text of their file alone, so they can be stored until it changes.

mod declaration;
mod expr;
mod marks;

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

pub(crate) use declaration::Place;
pub use declaration::{Declaration, Kind, Visibility};
pub use expr::{Expr, Site, Usage};
pub use marks::Marks;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The parser gave up, so that nothing is known of the file.
    pub is_unparsed: bool,
    /// The first is the file's.
    pub scopes: Vec<Scope>,
    /// In source order.
    pub symbols: Vec<Symbol>,
    /// Parts come before the whole.
    pub exprs: Vec<Expr>,
    /// For each name that other files can reach, a hash of the text that defines it. The empty name stands for all that
    /// bears on every lookup, such as wildcard imports.
    pub surface: Vec<(Name, u64)>,
    /// Each scope's symbols, by name and then in source order.
    pub(crate) by_name: Vec<SymbolId>,
    pub(crate) lists: Vec<ExprId>,
    pub(crate) names: String,
    pub(crate) name_ends: Vec<u32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// The symbol that opens it.
    pub symbol: Option<SymbolId>,
    pub marks: Marks,
    /// It is a function or a block, or inside one.
    pub is_local: bool,
    /// Where the header ends.
    pub body_start: u32,
    /// The declared type of a function's result, what an alias stands for, or the owner that a definition names.
    pub ty: Option<ExprId>,
    /// The type that the context asks of a lambda or a record.
    pub expected: Option<ExprId>,
    /// Their declared types, without the receiver.
    pub parameters: Vec<Option<ExprId>>,
    pub required_parameters: u32,
    pub type_parameters: Vec<SymbolId>,
    /// What a function returns, or a type's bases.
    pub values: Vec<ExprId>,
    /// Modules and types whose members are all imported.
    pub wildcards: Vec<(ExprId, Binding)>,
    pub(crate) symbols: Range<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    #[default]
    File,
    /// A namespace that other files may add to.
    Package,
    Namespace,
    Type,
    /// An object literal, or a type without a name.
    Record,
    /// Members of a type that is defined elsewhere.
    Extension,
    Function,
    Block,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Symbol {
    pub name: Name,
    pub binding: Binding,
    pub visibility: Visibility,
    pub marks: Marks,
    pub scope: ScopeId,
    /// The scope that it opens.
    pub body: Option<ScopeId>,
    pub ty: Option<ExprId>,
    pub value: Option<ExprId>,
    /// The bytes in which its name can mean it.
    pub visible: Range<u32>,
    /// Up to this byte it has surely been bound. After that, an earlier binding may still hold.
    pub certain_until: u32,
    /// The id of the [`Declaration`] that stands for it, or 0 if it is too small a thing to have one.
    pub id: u32,
    pub(crate) place: Option<Box<Place>>,
}

/// How a name comes to mean something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    Defined(Kind),
    Parameter,
    TypeParameter,
    /// Another name for something, for use in this scope.
    Import,
    /// Another name for something, for use from outside.
    Export,
    /// A test has shown a variable to be of a narrower type.
    Narrowing,
}

macro_rules! ids {
    ($($id:ident indexes $field:ident of $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl Index<$id> for Facts {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Facts {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    ScopeId indexes scopes of Scope;
    SymbolId indexes symbols of Symbol;
    ExprId indexes exprs of Expr;
}

impl ScopeId {
    pub const FILE: Self = Self(0);
}

impl ExprId {
    pub const UNKNOWN: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(pub(crate) u32);

impl Index<Name> for Facts {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.names[self.name_range(name)]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) length: u32,
}

impl Index<List> for Facts {
    type Output = [ExprId];

    fn index(&self, list: List) -> &[ExprId] {
        &self.lists[list.start as usize..][..list.length as usize]
    }
}

impl Facts {
    pub fn symbols_in(&self, scope: ScopeId) -> &[SymbolId] {
        let Range { start, end } = self[scope].symbols;
        &self.by_name[start as usize..end as usize]
    }

    /// In source order.
    pub fn named(&self, scope: ScopeId, name: &str) -> &[SymbolId] {
        let all = self.symbols_in(scope);
        let rest = &all[all.partition_point(|&id| self.sort_key(id) < (name.len(), name.as_bytes()))..];
        &rest[..rest.partition_point(|&id| self.sort_key(id).1 == name.as_bytes())]
    }

    /// Lengths settle most comparisons without a look at the text.
    pub(crate) fn sort_key(&self, symbol: SymbolId) -> (usize, &[u8]) {
        let name = &self.names.as_bytes()[self.name_range(self[symbol].name)];
        (name.len(), name)
    }

    fn name_range(&self, Name(index): Name) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.name_ends[before as usize]);
        start as usize..self.name_ends[index as usize] as usize
    }

    /// The scope itself, and then those around it.
    pub fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self[inner].parent)
    }

    pub fn scope_name(&self, scope: ScopeId) -> Option<&str> {
        match &self[scope] {
            Scope { kind: ScopeKind::Extension | ScopeKind::Package, symbol: None, ty, .. } => self.last_name((*ty)?),
            Scope { symbol, .. } => Some(&self[self[(*symbol)?].name]),
        }
    }

    /// `Map` for `std::Map<K, V>`.
    pub fn last_name(&self, expr: ExprId) -> Option<&str> {
        match self[expr] {
            Expr::Name(Site { name, .. }) | Expr::Member(_, Site { name, .. }) | Expr::Builtin(name, _) => {
                Some(&self[name])
            }
            Expr::Apply(generic, _) => self.last_name(generic),
            _ => None,
        }
    }
}
