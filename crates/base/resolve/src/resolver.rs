//! The state of one file's resolution: the files that it has opened, the questions that it has asked, and its memos.

use hilt_syntax::facts::{SymbolId, Usage};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::{
    FileId, Key, Project,
    dialect::Dialect,
    handles::{Expr, File, Loaded, Scope, Symbol},
    keys::{self, Label},
    names::Meanings,
    passed::CallsByName,
    value::Value,
};

/// What lies beyond these bounds is unknown.
const MAX_DEPTH: u32 = 160;
/// A name may use the steps that those before it have left, up to the maximum.
const STEPS_PER_NAME: u32 = 1_000;
const MAX_STEPS: u32 = 50_000;

pub(crate) struct Resolver<'a> {
    project: &'a dyn Project,
    arena: &'a Arena<Loaded>,
    subject: FileId,
    files: FxHashMap<FileId, Option<File<'a>>>,
    preludes: FxHashMap<&'static str, File<'a>>,
    labelled: FxHashMap<Key, Vec<File<'a>>>,
    existing: FxHashMap<Key, bool>,
    consulted: FxHashSet<Key>,
    /// While one is being worked out it stands here as unknown, which ends cycles.
    pub(crate) values: FxHashMap<Expr<'a>, Value<'a>>,
    pub(crate) scope_members: FxHashMap<(Scope<'a>, &'a str, Usage), Meanings<'a>>,
    /// For each name that is being looked for, the modules that have been asked.
    pub(crate) searches: FxHashMap<&'a str, FxHashSet<Scope<'a>>>,
    /// The imports that are being followed.
    pub(crate) following: Vec<Symbol<'a>>,
    /// Types, each with one that it does not derive from.
    pub(crate) unrelated: FxHashSet<(Scope<'a>, Scope<'a>)>,
    pub(crate) modules: FxHashMap<(Scope<'a>, &'a str), Value<'a>>,
    pub(crate) calls_by_name: Option<CallsByName<'a>>,
    depth: u32,
    steps_left: u32,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(project: &'a dyn Project, arena: &'a Arena<Loaded>, subject: FileId) -> Self {
        Self {
            project,
            arena,
            subject,
            files: FxHashMap::default(),
            preludes: FxHashMap::default(),
            labelled: FxHashMap::default(),
            existing: FxHashMap::default(),
            consulted: FxHashSet::default(),
            values: FxHashMap::default(),
            scope_members: FxHashMap::default(),
            searches: FxHashMap::default(),
            following: Vec::new(),
            unrelated: FxHashSet::default(),
            modules: FxHashMap::default(),
            calls_by_name: None,
            depth: 0,
            steps_left: MAX_STEPS,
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

    /// The scopes that have the label, in those files.
    pub(crate) fn labelled_scopes(&mut self, label: Label<'_>) -> Vec<Scope<'a>> {
        let key = label.key();
        self.labelled(label).into_iter().flat_map(|file| file.labelled_scopes(key)).collect()
    }

    /// Opens none of them.
    pub(crate) fn exists(&mut self, label: Label<'_>) -> bool {
        let key = label.key();
        *self.existing.entry(key).or_insert_with(|| !self.project.labelled(key).is_empty())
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
        let mut keys: Vec<Key> = self.consulted.into_iter().chain(self.existing.into_keys()).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub(crate) fn start_name(&mut self) {
        self.steps_left = MAX_STEPS.min(self.steps_left + STEPS_PER_NAME);
    }

    /// Runs a step that may lead back to itself, unless the bounds have been reached.
    pub(crate) fn bounded<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH || self.steps_left == 0 {
            return T::default();
        }
        (self.depth, self.steps_left) = (self.depth + 1, self.steps_left - 1);
        let result = step(self);
        self.depth -= 1;
        result
    }
}
