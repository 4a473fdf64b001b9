//! Makes the rows those of the files that a scan has found. A first build is an update of nothing.
//!
//! No unit stays in memory while files are parsed. The resolver loads them into the room that the syntax trees leave.

use hilt_resolve::{FileId, Unit};
use hilt_sys::{AbsPath, disk::OpenFolder};
use rusqlite::Connection;
use rustc_hash::FxHashSet;

use crate::{
    Control, Error, ODDLY_NAMED, Progress, Result, fingerprint,
    scan::{MISNAMED, Mark, UNSETTLED},
    source::{self, Parsed},
    store::{self, Known},
    units::Units,
    workers,
};

/// What it took to bring the index up to date, in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub parsed: usize,
    pub removed: usize,
    pub resolved: usize,
}

struct Job {
    id: FileId,
    path: String,
    mark: Mark,
    earlier: Option<Known>,
}

enum Reading {
    Same,
    LeftOut(i64, &'static str),
    Parsed(i64, Box<Parsed>),
}

struct Update<'a> {
    units: Units<'a>,
    control: Control<'a>,
    /// The lower halves of the keys whose meaning has changed. `None` in a first build, where nothing depends on them.
    changed: Option<FxHashSet<u32>>,
    unresolved: FxHashSet<FileId>,
}

pub(crate) fn run(
    database: &mut Connection,
    root: &AbsPath,
    found: Vec<(String, Mark)>,
    control: Control<'_>,
) -> Result<Changes> {
    let mut known = store::known(database)?;
    let changed = (!known.is_empty()).then(FxHashSet::default);
    let mut last_id = known.values().map(|file| file.id).max().unwrap_or(0);
    let job = |(path, mark)| {
        let earlier = known.remove(&path);
        last_id += FileId::from(earlier.is_none());
        Job { id: earlier.as_ref().map_or(last_id, |file| file.id), path, mark, earlier }
    };
    let jobs: Vec<Job> = found.into_iter().map(job).collect();
    let mut update = Update { units: Units::new(database), control, changed, unresolved: FxHashSet::default() };
    known.values().try_for_each(|gone| update.replace(gone.id, None))?;
    update.parse(root, &jobs)?;
    let parsed = update.unresolved.len();
    let resolved = update.resolve(&jobs)?;
    Ok(Changes { parsed, removed: known.len(), resolved })
}

impl Job {
    fn may_differ(&self) -> bool {
        self.mark == UNSETTLED || self.earlier.as_ref().is_none_or(|earlier| earlier.mark != self.mark)
    }

    fn read(&self, root: &OpenFolder) -> Reading {
        let text = if self.mark == MISNAMED { Err(ODDLY_NAMED) } else { source::read(root, &self.path) };
        let hash = text.as_deref().map_or_else(fingerprint, source::hash);
        match text {
            _ if self.earlier.as_ref().is_some_and(|earlier| earlier.hash == hash) => Reading::Same,
            Ok(text) => match source::parse(&self.path, &text) {
                Ok(parsed) => Reading::Parsed(hash, Box::new(parsed)),
                Err(why) => Reading::LeftOut(hash, why),
            },
            Err(why) => Reading::LeftOut(hash, why),
        }
    }
}

impl Update<'_> {
    fn parse(&mut self, root: &AbsPath, jobs: &[Job]) -> Result<()> {
        let root = OpenFolder::new(root).map_err(|error| Error::Refused(format!("Cannot read {root}: {error}.")))?;
        let jobs: Vec<&Job> = jobs.iter().filter(|job| job.may_differ()).collect();
        let (mut done, total) = (0, jobs.len());
        let take = |job: &&Job, reading| {
            done += 1;
            (self.control.report)(Progress::Parsing { done, total });
            self.control.check().and_then(|()| self.store(job, reading))
        };
        workers::run(&jobs, |job| &job.path, |job| job.read(&root), take)
    }

    fn store(&mut self, job: &Job, reading: Reading) -> Result<()> {
        let known = |hash| Known { id: job.id, mark: job.mark, hash };
        match reading {
            Reading::Same => store::set_mark(self.units.database.get_mut(), job.id, job.mark),
            Reading::LeftOut(hash, why) => {
                self.replace(job.id, None)?;
                store::add_left_out(self.units.database.get_mut(), &job.path, known(hash), why)
            }
            Reading::Parsed(hash, parsed) => {
                self.replace(job.id, Some(&parsed.unit))?;
                store::add(self.units.database.get_mut(), known(hash), &parsed)?;

                self.unresolved.insert(job.id);
                Ok(())
            }
        }
    }

    /// Removes the file's rows, and notes what that means for others if `new` takes their place.
    fn replace(&mut self, file: FileId, new: Option<&Unit>) -> Result<()> {
        let Some(changed) = &mut self.changed else { return Ok(()) };
        let old = self.units.load(file)?;
        changed.extend(Unit::changed(old.as_ref().map(|(unit, _)| unit), new).into_iter().map(|key| key as u32));
        store::remove(self.units.database.get_mut(), file)
    }

    /// Returns how many files that took.
    fn resolve(mut self, jobs: &[Job]) -> Result<usize> {
        if let Some(keys) = self.changed.filter(|keys| !keys.is_empty()) {
            self.unresolved.extend(store::dependents(self.units.database.get_mut(), &keys)?);
        }
        let jobs: Vec<&Job> = jobs.iter().filter(|job| self.unresolved.contains(&job.id)).collect();
        if !jobs.is_empty() {
            self.units.labels = store::labels(self.units.database.get_mut())?;
        }
        let (units, mut done, total) = (&self.units, 0, jobs.len());
        let take = |job: &&Job, resolved| {
            done += 1;
            (self.control.report)(Progress::Resolving { done, total });
            self.control.check().and_then(|()| store::set_edges(&units.database.lock(), job.id, &resolved))
        };
        let outcome = workers::run(&jobs, |job| &job.path, |job| hilt_resolve::resolve(units, job.id), take);
        units.check().and(outcome)?;
        store::add_indexes(self.units.into_database())?;
        Ok(total)
    }
}
