//! All that the resolver knows of one file.

use hilt_syntax::{
    Source,
    facts::{Binding, Expr, Facts, Kind, Marks, ScopeId, ScopeKind, Visibility},
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Key,
    dialect::{Dialect, Settings, file_name},
    keys::{self, Label},
};

/// Source code, or a manifest that says where imports lead.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unit {
    /// From the project's root, with `/`.
    pub path: String,
    pub facts: Facts,
    language: String,
    /// A manifest's.
    pub(crate) settings: Settings,
}

impl Unit {
    pub fn is_wanted(path: &str) -> bool {
        Source::is_mapped(path) || Dialect::of_manifest(file_name(path)).is_some()
    }

    pub fn new(path: &str, text: &str) -> Self {
        let source = Source::new(path, text);
        let manifest = Dialect::of_manifest(file_name(path));
        Self {
            path: path.to_owned(),
            facts: source.as_ref().map_or_else(Facts::empty, Source::facts),
            language: source.map_or("", |source| source.language.name).to_owned(),
            settings: manifest.map(|dialect| (dialect.read_manifest)(path, text)).unwrap_or_default(),
        }
    }

    /// Empty for a manifest.
    pub fn language(&self) -> &str {
        &self.language
    }

    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }

    /// The bytes must be known to be sound: the ids in them are not checked.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    /// The keys under which other files find this one.
    pub fn labels(&self) -> Vec<Key> {
        let dialect = self.dialect();
        let family = dialect.family;
        let mut labels = vec![Label::Path(&self.path).key()];
        labels.extend((dialect.module_names)(self).iter().map(|name| Label::Module { family, name }.key()));
        for (id, scope) in (0..).map(ScopeId).zip(&self.facts.scopes) {
            if let Some(package) = self.package(id).filter(|_| !self.language.is_empty()) {
                let prefixes = package.match_indices('.').map(|(at, _)| &package[..at]).chain([package.as_str()]);
                labels.extend(prefixes.map(|name| Label::Package { family, name }.key()));
                labels.extend(
                    self.shared_names(id).map(|name| Label::InPackage { family, package: &package, name }.key()),
                );
            } else if let Some(owner) = self.extended_name(id) {
                let members = self.facts.symbols_in(id).iter().map(|&symbol| &self.facts[self.facts[symbol].name]);
                let members = members.chain((!scope.values.is_empty()).then_some(""));
                let owners = [Some(owner), (scope.kind == ScopeKind::Extension).then_some("")].into_iter().flatten();
                labels.extend(members.flat_map(|member| {
                    owners.clone().map(move |owner| Label::Extends { family, owner, member }.key())
                }));
            }
        }
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    /// The keys whose answers differ between two versions of a file. `None` is a file that is not there.
    pub fn changed(old: Option<&Self>, new: Option<&Self>) -> Vec<Key> {
        let [before, after] = [old, new].map(|unit| unit.map(Self::answers).unwrap_or_default());
        let differing = before.keys().chain(after.keys()).filter(|key| before.get(key) != after.get(key));
        differing.copied().collect::<FxHashSet<Key>>().into_iter().collect()
    }

    fn answers(&self) -> FxHashMap<Key, u64> {
        let path = Label::Path(&self.path).key();
        let names = self.facts.surface.iter().map(|&(name, hash)| (keys::name_in(path, &self.facts[name]), hash));
        let mut answers: FxHashMap<Key, u64> = names.chain(self.labels().into_iter().map(|label| (label, 0))).collect();
        let whole = answers.entry(keys::name_in(path, "")).or_default();
        *whole = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (*whole, &self.settings, &self.language));
        answers
    }

    pub(crate) fn setting(&self, key: &str) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(move |(ours, _)| ours == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        Dialect::of_manifest(file_name(&self.path)).unwrap_or_else(|| Dialect::of_language(&self.language))
    }

    /// The package that the scope's symbols belong to, with dots.
    pub(crate) fn package(&self, scope: ScopeId) -> Option<String> {
        match self.facts[scope].kind {
            ScopeKind::File => (self.dialect().package)(self),
            ScopeKind::Package => {
                let outer = self.facts[scope].parent.and_then(|parent| self.package(parent)).unwrap_or_default();
                Some(subpackage(&outer, &(self.dialect().package_name)(self.facts.scope_name(scope)?)))
            }
            _ => None,
        }
    }

    fn shared_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let symbols = self.facts.symbols_in(scope).iter().map(|&id| &self.facts[id]);
        let shared = symbols.filter(|it| {
            matches!(it.binding, Binding::Defined(kind) if kind != Kind::Namespace)
                && it.visibility != Visibility::Private
        });
        shared.map(|symbol| &self.facts[symbol.name])
    }

    /// The name of the type to which the scope adds members. `*` is any type.
    pub(crate) fn extended_name(&self, scope: ScopeId) -> Option<&str> {
        let facts = &self.facts;
        let extends = facts[scope].kind == ScopeKind::Extension
            || facts[scope].marks.contains(Marks::PARTIAL) && facts[scope].kind == ScopeKind::Type;
        let name = facts.scope_name(scope).filter(|_| extends)?;
        // Kotlin declares the parameter on the function.
        let written_in = facts[scope].ty.map(|ty| if let Expr::Name(site) = facts[ty] { site.scope } else { scope });
        let is_generic =
            written_in.is_some_and(|it| facts[it].type_parameters.iter().any(|&it| &facts[facts[it].name] == name));
        Some(if is_generic { "*" } else { name })
    }
}

pub(crate) fn subpackage(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}
