//! The state of one file's resolution: the files that it has opened, the questions that it has asked, and its memos.

use std::{
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

use hilt_syntax::facts::{self, ExprId, Facts, ScopeId, SymbolId, Usage};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::{
    FileId, Key, Project, Unit,
    dialect::Dialect,
    keys::{self, Label},
    names::Meanings,
    passed::CallsByName,
    value::Value,
};

/// Both bound the work for one name. What lies beyond them is unknown.
const MAX_DEPTH: u32 = 160;
const MAX_STEPS: u32 = 20_000;

pub(crate) struct Resolver<'a> {
    project: &'a dyn Project,
    arena: &'a Arena<Loaded>,
    subject: FileId,
    files: FxHashMap<FileId, Option<File<'a>>>,
    preludes: FxHashMap<&'static str, File<'a>>,
    labelled: FxHashMap<Key, Vec<File<'a>>>,
    consulted: FxHashSet<Key>,
    /// While one is being worked out it stands here as unknown, which ends cycles.
    pub(crate) values: FxHashMap<Expr<'a>, Value<'a>>,
    pub(crate) scope_members: FxHashMap<(Scope<'a>, &'a str, Usage), Meanings<'a>>,
    pub(crate) searching: Vec<(Scope<'a>, &'a str)>,
    /// The imports that are being followed.
    pub(crate) following: Vec<Symbol<'a>>,
    pub(crate) modules: FxHashMap<(Scope<'a>, &'a str), Value<'a>>,
    pub(crate) calls_by_name: Option<CallsByName<'a>>,
    depth: u32,
    steps: u32,
}

pub(crate) struct Loaded {
    /// A prelude has none.
    pub(crate) id: Option<FileId>,
    pub(crate) unit: Arc<Unit>,
    pub(crate) dialect: &'static Dialect,
    path_key: Key,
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

impl<'a> Resolver<'a> {
    pub(crate) fn new(project: &'a dyn Project, arena: &'a Arena<Loaded>, subject: FileId) -> Self {
        Self {
            project,
            arena,
            subject,
            files: FxHashMap::default(),
            preludes: FxHashMap::default(),
            labelled: FxHashMap::default(),
            consulted: FxHashSet::default(),
            values: FxHashMap::default(),
            scope_members: FxHashMap::default(),
            searching: Vec::new(),
            following: Vec::new(),
            modules: FxHashMap::default(),
            calls_by_name: None,
            depth: 0,
            steps: 0,
        }
    }

    pub(crate) fn load(&mut self, id: FileId) -> Option<File<'a>> {
        let (project, arena) = (self.project, self.arena);
        *self.files.entry(id).or_insert_with(|| Some(File::new(arena, Some(id), project.unit(id)?)))
    }

    /// What the language has built in.
    pub(crate) fn prelude(&mut self, dialect: &'static Dialect) -> Scope<'a> {
        let arena = self.arena;
        self.preludes.entry(dialect.prelude.0).or_insert_with(|| File::new(arena, None, dialect.prelude_unit())).top()
    }

    /// In the order of their paths.
    pub(crate) fn labelled(&mut self, label: Label<'_>) -> Vec<File<'a>> {
        let key = label.key();
        if let Some(files) = self.labelled.get(&key) {
            return files.clone();
        }
        let mut files: Vec<File<'a>> = self.project.labelled(key).into_iter().filter_map(|id| self.load(id)).collect();
        files.sort_unstable_by_key(|file| file.path());
        files.iter().for_each(|&file| self.consult(file, ""));
        self.consulted.insert(key);
        self.labelled.insert(key, files.clone());
        files
    }

    /// Opens none of them.
    pub(crate) fn exists(&mut self, label: Label<'_>) -> bool {
        self.consulted.insert(label.key());
        !self.project.labelled(label.key()).is_empty()
    }

    pub(crate) fn file(&mut self, path: &str) -> Option<File<'a>> {
        self.labelled(Label::Path(path)).first().copied()
    }

    /// Every look at the symbols of a scope goes through here, which is what keeps the graph current.
    pub(crate) fn named(&mut self, scope: Scope<'a>, name: &str) -> &'a [SymbolId] {
        if !scope.get().is_local {
            self.consult(scope.file, name);
        }
        scope.file.facts().named(scope.id, name)
    }

    pub(crate) fn is_subject(&self, file: File<'a>) -> bool {
        file.id == Some(self.subject)
    }

    fn consult(&mut self, file: File<'a>, name: &str) {
        if file.id.is_some() && !self.is_subject(file) {
            self.consulted.insert(keys::name_in(file.path_key, name));
        }
    }

    pub(crate) fn into_consulted(self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.consulted.into_iter().collect();
        keys.sort_unstable();
        keys
    }

    pub(crate) fn start_name(&mut self) {
        self.steps = 0;
    }

    /// Runs a step that may lead back to itself, unless the bounds have been reached.
    pub(crate) fn bounded<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH || self.steps >= MAX_STEPS {
            return T::default();
        }
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        let result = step(self);
        self.depth -= 1;
        result
    }
}

impl<'a> File<'a> {
    fn new(arena: &'a Arena<Loaded>, id: Option<FileId>, unit: Arc<Unit>) -> Self {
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
