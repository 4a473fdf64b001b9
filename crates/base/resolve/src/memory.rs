//! A project that is held in memory as a whole.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{FileId, Key, Project, Unit};

/// A file's id is its position.
#[derive(Default)]
pub struct InMemory {
    pub units: Vec<Arc<Unit>>,
    labels: FxHashMap<Key, Vec<FileId>>,
}

impl FromIterator<Unit> for InMemory {
    fn from_iter<I: IntoIterator<Item = Unit>>(units: I) -> Self {
        let mut project = Self::default();
        for (file, unit) in (0..).zip(units) {
            unit.labels().into_iter().for_each(|label| project.labels.entry(label).or_default().push(file));
            project.units.push(Arc::new(unit));
        }
        project
    }
}

impl Project for InMemory {
    fn unit(&self, file: FileId) -> Option<Arc<Unit>> {
        self.units.get(file as usize).cloned()
    }

    fn labelled(&self, label: Key) -> Vec<FileId> {
        self.labels.get(&label).cloned().unwrap_or_default()
    }
}
