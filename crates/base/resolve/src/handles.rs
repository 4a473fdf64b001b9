//! References to a file that the resolver has opened, and to things in its facts. They are cheap to copy and to compare.

use std::{
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

use hilt_syntax::facts::{self, Binding, ExprId, Facts, Kind, Marks, ScopeId, SymbolId};
use typed_arena::Arena;

use crate::{FileId, Key, Unit, dialect::Dialect, keys::Label};

pub(crate) struct Loaded {
    /// A prelude has none.
    pub(crate) id: Option<FileId>,
    pub(crate) unit: Arc<Unit>,
    pub(crate) dialect: &'static Dialect,
    pub(crate) path_key: Key,
}

#[derive(Clone, Copy)]
pub(crate) struct File<'a>(&'a Loaded);

/// Something in the facts of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct In<'a, Id> {
    pub(crate) file: File<'a>,
    pub(crate) id: Id,
}

pub(crate) type Scope<'a> = In<'a, ScopeId>;
pub(crate) type Symbol<'a> = In<'a, SymbolId>;
pub(crate) type Expr<'a> = In<'a, ExprId>;

impl<'a> File<'a> {
    pub(crate) fn new(arena: &'a Arena<Loaded>, id: Option<FileId>, unit: Arc<Unit>) -> Self {
        Self(arena.alloc(Loaded { id, dialect: unit.dialect(), path_key: Label::Path(&unit.path).key(), unit }))
    }

    pub(crate) fn unit(self) -> &'a Unit {
        &self.0.unit
    }

    pub(crate) fn facts(self) -> &'a Facts {
        &self.unit().facts
    }

    pub(crate) fn path(self) -> &'a str {
        &self.unit().path
    }

    /// The file as a whole is what it exports by default.
    pub(crate) fn is_component(self) -> bool {
        self.path().ends_with(".vue")
    }

    pub(crate) fn at<Id>(self, id: Id) -> In<'a, Id> {
        In { file: self, id }
    }

    pub(crate) fn top(self) -> Scope<'a> {
        self.at(ScopeId::FILE)
    }

    pub(crate) fn labelled_scopes(self, label: Key) -> impl Iterator<Item = Scope<'a>> {
        self.unit().sharing.scopes(label).map(move |id| self.at(id))
    }

    pub(crate) fn scopes(self) -> impl Iterator<Item = Scope<'a>> {
        (0..self.facts().scopes.len() as u32).map(move |id| self.at(ScopeId(id)))
    }
}

impl Deref for File<'_> {
    type Target = Loaded;

    fn deref(&self) -> &Loaded {
        self.0
    }
}

impl PartialEq for File<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for File<'_> {}

impl Hash for File<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.path_key.hash(hasher);
    }
}

impl<'a> Scope<'a> {
    pub(crate) fn get(self) -> &'a facts::Scope {
        &self.file.facts()[self.id]
    }

    pub(crate) fn name(self) -> Option<&'a str> {
        self.file.facts().scope_name(self.id)
    }

    /// The package that its symbols belong to.
    pub(crate) fn package(self) -> Option<&'a str> {
        self.file.unit().sharing.package(self.id)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        Some(self.file.at(self.get().parent?))
    }

    pub(crate) fn symbol(self) -> Option<Symbol<'a>> {
        Some(self.file.at(self.get().symbol?))
    }

    /// Itself, and then those around it.
    pub(crate) fn outward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| scope.parent())
    }
}

impl<'a> Symbol<'a> {
    pub(crate) fn get(self) -> &'a facts::Symbol {
        &self.file.facts()[self.id]
    }

    pub(crate) fn name(self) -> &'a str {
        &self.file.facts()[self.get().name]
    }

    pub(crate) fn is(self, marks: Marks) -> bool {
        self.get().marks.contains(marks)
    }

    pub(crate) fn kind(self) -> Option<Kind> {
        if let Binding::Defined(kind) = self.get().binding { Some(kind) } else { None }
    }

    pub(crate) fn scope(self) -> Scope<'a> {
        self.file.at(self.get().scope)
    }

    pub(crate) fn body(self) -> Option<Scope<'a>> {
        Some(self.file.at(self.get().body?))
    }
}

impl Expr<'_> {
    pub(crate) fn get(self) -> facts::Expr {
        self.file.facts()[self.id]
    }
}
