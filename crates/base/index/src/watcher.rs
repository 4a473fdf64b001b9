//! Spares a scan the folders in which nothing has happened. Whenever there is doubt, the scan looks at all of them.

use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};

use hilt_sys::{AbsPath, disk, watch::Watch};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

/// The user's editors draw on the same allowance.
const MAX_FOLDERS: usize = 30_000;

pub(crate) struct Watcher(Mutex<State>);

#[derive(Default)]
struct State {
    /// `None` for good, once anything has failed.
    watch: Option<Watch>,
    folders: FxHashMap<i32, String>,
    /// Their rules depend on files that are not watched.
    repositories: FxHashSet<String>,
    /// No event tells that a folder above the root was moved, and that another has taken the root's place.
    root_inode: Option<u64>,
}

impl Watcher {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(State { watch: Watch::new().ok(), ..State::default() }))
    }

    pub(crate) fn add(&self, root: &AbsPath, folder: &str) {
        let mut state = self.0.lock();
        let Some(watch) = &state.watch else { return };
        match watch.add(&root.join(folder)) {
            Ok(number) if state.folders.len() < MAX_FOLDERS => drop(state.folders.insert(number, folder.to_owned())),
            // The folder above will tell when that changes.
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => {}
            _ => *state = State::default(),
        }
    }

    pub(crate) fn always_look_at(&self, folder: &str) {
        self.0.lock().repositories.insert(folder.to_owned());
    }

    /// Since the last call, along with the folders above them. `None` stands for all, which must then be added again.
    pub(crate) fn changed_folders(&mut self, root: &AbsPath) -> Option<FxHashSet<String>> {
        let state = self.0.get_mut();
        let (changes, inode) = (state.watch.as_ref()?.changes(), disk::stamp(root).ok().map(|stamp| stamp.inode));
        let is_same_root = std::mem::replace(&mut state.root_inode, inode) == inode;
        let Some(changes) = changes.filter(|_| is_same_root) else {
            state.folders.clear();
            state.repositories.clear();
            return None;
        };
        let mut changed = FxHashSet::default();
        for folder in changes.iter().filter_map(|number| state.folders.get(number)).chain(&state.repositories) {
            let mut rest = Some(folder.as_str());
            while let Some(path) = rest.filter(|path| changed.insert((*path).to_owned())) {
                rest = path.rsplit_once('/').map(|(above, _)| above);
            }
        }
        Some(changed)
    }
}
