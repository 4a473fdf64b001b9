//! The project as the resolver sees it. Only the units that were used of late are kept in memory.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use hilt_resolve::{FileId, Key, Project, Unit};
use parking_lot::Mutex;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::{Result, store};

/// Of encoded units, in each of the two generations: about a million lines. The files that most imports touch must fit.
const GENERATION_BYTES: usize = 48 << 20;

pub(crate) struct Units<'a> {
    pub(crate) database: Mutex<&'a mut Connection>,
    pub(crate) labels: FxHashMap<Key, Vec<FileId>>,
    recent: Mutex<Recent>,
    is_damaged: AtomicBool,
}

/// When the young generation is full, it becomes the old one. What is used moves back to the young.
#[derive(Default)]
struct Recent {
    young: FxHashMap<FileId, (Arc<Unit>, usize)>,
    old: FxHashMap<FileId, (Arc<Unit>, usize)>,
    young_bytes: usize,
}

impl<'a> Units<'a> {
    pub(crate) fn new(database: &'a mut Connection) -> Self {
        let (labels, recent, is_damaged) = Default::default();
        Self { database: Mutex::new(database), labels, recent, is_damaged }
    }

    pub(crate) fn into_database(self) -> &'a mut Connection {
        self.database.into_inner()
    }

    /// As it is stored, and with its size there.
    pub(crate) fn load(&self, file: FileId) -> Result<Option<(Unit, usize)>> {
        let bytes = store::unit(&self.database.lock(), file)?;
        bytes.map(|bytes| Ok((Unit::decode(&bytes).ok_or_else(store::damaged)?, bytes.len()))).transpose()
    }

    /// The resolver cannot be told that a unit could not be loaded, so this must be asked after it has run.
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_damaged.load(Relaxed) { Err(store::damaged()) } else { Ok(()) }
    }
}

impl Project for Units<'_> {
    fn unit(&self, file: FileId) -> Option<Arc<Unit>> {
        let recent = self.recent.lock().get(file);
        recent.or_else(|| {
            let (unit, bytes) = self.load(file).inspect_err(|_| self.is_damaged.store(true, Relaxed)).ok()??;
            let unit = Arc::new(unit);
            self.recent.lock().insert(file, (Arc::clone(&unit), bytes));
            Some(unit)
        })
    }

    fn labelled(&self, label: Key) -> Vec<FileId> {
        self.labels.get(&label).cloned().unwrap_or_default()
    }
}

impl Recent {
    fn get(&mut self, file: FileId) -> Option<Arc<Unit>> {
        if let Some(entry) = self.old.remove(&file) {
            self.insert(file, entry);
        }
        self.young.get(&file).map(|(unit, _)| Arc::clone(unit))
    }

    fn insert(&mut self, file: FileId, entry: (Arc<Unit>, usize)) {
        if self.young_bytes > GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += entry.1;
        self.young.insert(file, entry);
    }
}
