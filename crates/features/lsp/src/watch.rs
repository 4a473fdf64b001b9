//! Finds the files that have changed behind a server's back, since most leave watching to their client.
//!
//! It compares sizes and times when an answer is about to be needed, so nothing runs while hilt is idle.

use std::{collections::BTreeMap, path::Path, time::SystemTime};

use hilt_sys::AbsPath;

use crate::settings::Spec;

const MAX_ENTRIES: usize = 200_000;

/// The numbers are the protocol's.
#[derive(Clone, Copy)]
pub(crate) enum Event {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

#[derive(Default)]
pub(crate) struct Stamps(BTreeMap<AbsPath, (u64, SystemTime)>);

impl Stamps {
    /// Blocking. It passes over what is hidden or ignored.
    pub(crate) fn take(root: &AbsPath, spec: &Spec) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        let entries = walk.require_git(false).filter_entry(|entry| entry.file_name() != "node_modules").build();
        let stamp = |entry: ignore::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((AbsPath::new(entry.path())?, (metadata.len(), metadata.modified().ok()?)))
        };
        Self(
            entries.take(MAX_ENTRIES).flatten().filter(|entry| matters(entry.path(), spec)).filter_map(stamp).collect(),
        )
    }

    pub(crate) fn since(&self, earlier: &Self) -> Vec<(AbsPath, Event)> {
        let present = self.0.iter().filter_map(|(path, stamp)| match earlier.0.get(path) {
            None => Some((path.clone(), Event::Created)),
            Some(earlier) => (earlier != stamp).then(|| (path.clone(), Event::Changed)),
        });
        let gone = earlier.0.keys().filter(|path| !self.0.contains_key(*path));
        present.chain(gone.map(|path| (path.clone(), Event::Deleted))).collect()
    }
}

pub(crate) fn matters(path: &Path, spec: &Spec) -> bool {
    spec.serves(path) || spec.markers.iter().any(|marker| path.ends_with(marker))
}
