//! The code graph of a folder: its symbols and the edges between them, in an SQLite file that is only a cache.
//!
//! Every read first brings it up to date. `scan` finds the files whose stamps differ, and `update` parses those whose
//! contents do, and resolves them along with the files that depend on what changed. The result is always the graph that
//! a fresh build would give. Nothing in the folder is run.

mod graph;
mod minified;
mod model;
mod names;
mod scan;
mod source;
mod store;
mod testing;
mod units;
mod update;
mod watcher;
mod workers;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    thread,
    time::Duration,
};

pub use hilt_resolve::Relation;
use hilt_sqlite::{CacheFile, Lock};
pub use hilt_syntax::{Kind, Visibility};
use hilt_sys::{AbsPath, fs::create_private_dir};
use rusqlite::Connection;

pub use crate::{
    graph::{Graph, Hides},
    model::{Edge, File, Symbol, SymbolId},
    names::{Hit, squashed, words},
    scan::Exclusions,
    source::{MAX_FILE_BYTES, OrLeftOut, decode, is_source, symbols_in},
    testing::is_test_file,
    update::Changes,
};
use crate::{
    scan::{Folder, Scan},
    watcher::Watcher,
};

/// Why a file is left out whose name is not UTF-8, or holds a newline.
pub const ODDLY_NAMED: &str = "oddly named";
const FILE: &str = "index.sqlite";
const LOCK_RETRY: Duration = Duration::from_millis(5);
const KEPT_UNCHANGED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The code graph was cancelled.")]
    Cancelled,
    /// Says what to do instead.
    #[error("{0}")]
    Refused(String),
    /// It leaves this crate only if a rebuild did not help.
    #[error("{0}")]
    Storage(String),
}

/// Between reads it holds only the folders' names and stamps, and no lock or connection.
pub struct Index {
    root: AbsPath,
    /// The folder of all indexes.
    shelf: AbsPath,
    exclusions: Exclusions,
    /// With the checksum under which it is stored. If another is stored now, another process has been at work.
    seen: Option<(Folder, u32)>,
    watcher: Option<Watcher>,
}

#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    pub report: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// For another process.
    Waiting,
    Parsing {
        done: usize,
        total: usize,
    },
    Resolving {
        done: usize,
        total: usize,
    },
}

impl Index {
    /// Reads and writes nothing.
    pub fn new(root: &AbsPath, shelf: AbsPath, exclusions: Exclusions) -> Self {
        Self { root: root.real(), shelf, exclusions, seen: None, watcher: None }
    }

    /// For many reads: from now on the system tells which folders to look at, if it can.
    pub fn watch(&mut self) {
        self.watcher.get_or_insert_with(Watcher::new);
    }

    /// The size of the stored index, if there is one.
    pub fn bytes(&self) -> Option<u64> {
        Some(self.file().0.metadata().ok()?.len())
    }

    /// Makes the next read build it anew.
    pub fn discard(&mut self, control: Control<'_>) -> Result<()> {
        let file = self.file();
        let _lock = lock(&file, control)?;
        file.discard().map_err(|error| unusable(&file, error))
    }

    /// Brings the index up to date, and gives `work` the graph without the files that are hidden.
    pub fn read<T>(
        &mut self,
        control: Control<'_>,
        hides: Option<&Hides>,
        work: impl Fn(&Graph<'_>) -> Result<T>,
    ) -> Result<T> {
        let (file, root, shelf) = (self.file(), self.root.clone(), self.shelf.clone());
        let _lock = lock(&file, control)?;
        let mut attempt = || {
            let (database, changes) = self.refresh(store::open(&file)?, control)?;
            // One transaction spares each statement a lock and a look at the file.
            database.execute_batch("BEGIN")?;
            work(&Graph::new(&database, &root, hides, control, changes))
        };
        match attempt() {
            Err(Error::Storage(fault)) => log::info!("building the code graph: {fault}"),
            outcome => return outcome,
        }
        sweep(&shelf);
        file.reset().map_err(|error| unusable(&file, error))?;
        attempt().map_err(|error| if let Error::Storage(fault) = error { unusable(&file, fault) } else { error })
    }

    fn refresh(&mut self, mut database: Connection, control: Control<'_>) -> Result<(Connection, Changes)> {
        let stored = store::tree_checksum(&database)?;
        // After a failure nothing is put back, since the changes that the watcher reported are lost with it.
        let seen = self.seen.take().filter(|(_, checksum)| Some(*checksum) == stored);
        let only = self.watcher.as_mut().and_then(|watcher| watcher.changed_folders(&self.root));
        let (mut tree, only) = match seen {
            Some((tree, _)) => (tree, only),
            None => (store::tree(&database)?, None),
        };
        let scan = Scan::new(&self.root, &self.exclusions, self.watcher.as_ref(), only, control)?;
        let has_changed = scan.run(&mut tree)?;
        if let Some(checksum) = stored.filter(|_| !has_changed) {
            self.seen = Some((tree, checksum));
            return Ok((database, Changes::default()));
        }
        database.execute_batch("BEGIN")?;
        let changes = update::run(&mut database, &self.root, tree.files(), control)?;
        let checksum = store::save_tree(&database, &tree)?;
        database.execute_batch("COMMIT")?;
        self.seen = Some((tree, checksum));
        Ok((database, changes))
    }

    fn file(&self) -> CacheFile {
        CacheFile(self.shelf.join(self.root.label()).join(FILE))
    }
}

impl Control<'_> {
    /// Never cancels, and tells nobody.
    pub const NONE: Self = Self { is_cancelled: &|| false, report: &|_| () };

    pub fn check(&self) -> Result<()> {
        if (self.is_cancelled)() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Storage(error.to_string())
    }
}

fn lock(file: &CacheFile, control: Control<'_>) -> Result<Lock> {
    file.0.parent().map_or(Ok(()), |folder| create_private_dir(&folder)).map_err(|error| unusable(file, error))?;
    loop {
        if let Some(lock) = file.try_lock().map_err(|error| unusable(file, error))? {
            return Ok(lock);
        }
        control.check()?;
        (control.report)(Progress::Waiting);
        thread::sleep(LOCK_RETRY);
    }
}

/// Removes the indexes that have long been unchanged, such as those of folders that are gone.
fn sweep(shelf: &AbsPath) {
    for entry in shelf.read_dir().into_iter().flatten().flatten() {
        let file = CacheFile(shelf.join(entry.file_name()).join(FILE));
        let age = file.0.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_UNCHANGED)
            && let Ok(Some(_lock)) = file.try_lock()
        {
            let _ = file.discard();
        }
    }
}

fn unusable(file: &CacheFile, fault: impl std::fmt::Display) -> Error {
    let advice = "Make that folder writable, or free some disk space.";
    Error::Storage(format!("Cannot write the code graph to {}: {fault}. {advice}", file.0))
}

/// Signed, as SQLite's integers are. Another build of hilt may get other values, which only costs it some work.
fn fingerprint(value: impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as i64
}
