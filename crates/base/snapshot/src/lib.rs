//! Snapshots of a folder in a deduplicated store, and putting files back. It knows nothing of sessions.
//!
//! A snapshot is a tree of objects, named by their hashes. Its entries carry what `stat` said, so it is also the cache
//! that spares the next scan from reading. Any number of processes may use a store at once, and be killed anywhere.
//! Git is never run, and of `.git` only the index and the list of exclusions are read.

mod objects;
mod record;
mod repack;
mod restore;
pub mod rules;
mod scan;
mod state;
mod tree;

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use hilt_sys::{
    AbsPath,
    fs::{create_private_dir, private_file_options},
};
use parking_lot::Mutex;

use crate::{objects::Objects, tree::Listing};
pub use crate::{
    repack::{Keep, Unused},
    state::{Change, Id, Reason, State, any_path},
};

/// Names the newest snapshot. It is only a cache.
const LATEST: &str = "latest";

/// Paths are relative to the root, unless they lie outside it.
pub struct Store {
    place: AbsPath,
    options: Options,
    objects: Objects,
    /// The newest snapshot. Taken for the length of a scan.
    tree: Mutex<Option<(Id, Listing)>>,
    /// Keeps the store from being repacked.
    _in_use: File,
}

pub struct Options {
    /// The folder to take snapshots of, with its links resolved.
    pub root: AbsPath,
    /// A folder that no scan enters: the one that holds the stores.
    pub avoid: AbsPath,
    pub max_file_bytes: u64,
    /// Beyond this, scans leave new contents out.
    pub max_store_bytes: u64,
    /// Once it is set, scans fail.
    pub stop: Arc<AtomicBool>,
}

impl Store {
    /// Creates it if need be. Waits for a repacking that is under way.
    pub fn open(place: AbsPath, options: Options) -> io::Result<Self> {
        create_private_dir(&place)?;
        let in_use = open_private(&place.join("lock"))?;
        in_use.lock_shared()?;
        Ok(Self { objects: Objects::open(&place)?, place, options, tree: Mutex::default(), _in_use: in_use })
    }

    pub fn root(&self) -> &AbsPath {
        &self.options.root
    }

    /// Brings the snapshot up to date with the folder.
    pub fn snapshot(&self) -> io::Result<Id> {
        let mut tree = self.tree.lock();
        let from_disk = || latest(&self.place).and_then(|id| Some((id, Listing::load_all(id, &self.objects).ok()?)));
        let (earlier, mut listing) = tree.take().or_else(from_disk).unzip();
        let listing = listing.get_or_insert_default();
        let id = scan::run(listing, earlier, &self.objects, &self.options)?;
        self.objects.flush()?;
        if earlier != Some(id) {
            open_private(&self.place.join(LATEST))?.write_all(&id.0)?;
        }
        *tree = Some((id, std::mem::take(listing)));
        Ok(id)
    }

    /// What differs between two snapshots. A folder comes before what is in it.
    pub fn changes(&self, before: Id, after: Id) -> io::Result<Vec<Change>> {
        tree::changes(before, after, &self.objects)
    }

    /// Whether this process's newest snapshot holds the file's contents.
    pub fn covers(&self, path: &Path) -> bool {
        self.tree.try_lock().is_some_and(|tree| tree.as_ref().is_some_and(|(_, listing)| listing.covers(path)))
    }

    pub fn is_full(&self) -> bool {
        self.objects.size() >= self.options.max_store_bytes
    }

    /// The form that a path has in a [`Change`].
    pub fn relative(&self, path: &AbsPath) -> PathBuf {
        path.strip_prefix(self.root()).unwrap_or(path).to_owned()
    }

    pub fn put(&self, contents: &[u8]) -> io::Result<Id> {
        self.objects.put(contents)
    }

    /// Fails rather than give other bytes than were put.
    pub fn get(&self, id: Id) -> io::Result<Vec<u8>> {
        self.objects.get(id)
    }

    /// Makes all that was saved so far safe from a kill.
    pub fn flush(&self) -> io::Result<()> {
        self.objects.flush()
    }

    /// Makes these objects, and all that were saved before them, safe from a power cut.
    pub fn secure(&self, ids: impl IntoIterator<Item = Id>) -> io::Result<()> {
        self.objects.secure(ids)
    }
}

/// What the store at a place takes up, without opening it.
pub fn size(place: &AbsPath) -> u64 {
    fs::metadata(place.join(objects::PACK)).map_or(0, |pack| pack.len())
}

fn latest(place: &AbsPath) -> Option<Id> {
    fs::read(place.join(LATEST)).ok()?.try_into().ok().map(Id)
}

fn open_private(path: &Path) -> io::Result<File> {
    private_file_options().read(true).write(true).create(true).truncate(false).open(path)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the saved copy is missing or damaged")
}
