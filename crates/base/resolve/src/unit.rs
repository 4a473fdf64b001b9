//! All that the resolver knows of one file.

use std::hash::BuildHasher;

use hilt_syntax::{Source, facts::Facts};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Key,
    dialect::{Dialect, Settings, file_name},
    keys::{self, Label},
    sharing::Sharing,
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
    pub(crate) sharing: Sharing,
}

impl Unit {
    pub fn is_wanted(path: &str) -> bool {
        Source::is_mapped(path) || Dialect::of_manifest(file_name(path)).is_some()
    }

    pub fn new(path: &str, text: &str) -> Self {
        let source = Source::new(path, text);
        let manifest = Dialect::of_manifest(file_name(path));
        let unit = Self {
            sharing: Sharing::default(),
            path: path.to_owned(),
            facts: source.as_ref().map_or_else(Facts::empty, Source::facts),
            language: source.map_or("", |source| source.language.name).to_owned(),
            settings: manifest.map(|dialect| (dialect.read_manifest)(path, text)).unwrap_or_default(),
        };
        Self { sharing: Sharing::new(&unit), ..unit }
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
        labels.extend(self.sharing.labels());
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
        *whole = FxBuildHasher.hash_one((*whole, &self.settings, &self.language));
        answers
    }

    pub(crate) fn setting(&self, key: &str) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(move |(ours, _)| ours == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        Dialect::of_manifest(file_name(&self.path)).unwrap_or_else(|| Dialect::of_language(&self.language))
    }
}
