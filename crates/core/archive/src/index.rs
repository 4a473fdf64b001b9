//! The index: a cache in SQLite, which is thrown away and rebuilt whenever anything is wrong with it.
//!
//! It lies among the logs, so whatever keeps those secret covers it.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    panic::resume_unwind,
    thread,
    time::UNIX_EPOCH,
};

use hilt_protocol::{Error, ErrorKind};
use hilt_sqlite::CacheFile;
use hilt_store::{Listed, Store, Stored};
use hilt_sys::AbsPath;
use rusqlite::{Connection, OptionalExtension, Result, params};

use crate::{digest::Digest, pieces};

const FILE: &str = "index.sqlite";
/// Rises with any change to the schema, the digest or the folding of words.
const VERSION: u32 = 1;
/// A build that is interrupted keeps what it had committed.
const LOGS_PER_COMMIT: usize = 256;
const SEAM_BYTES: u64 = 64;

pub(crate) struct Index<'a> {
    pub(crate) database: Connection,
    pub(crate) store: &'a Store,
}

/// A log, and what the index knows of it.
pub(crate) struct Row<'a> {
    pub(crate) project: &'a str,
    pub(crate) log: &'a Listed,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    id: Option<i64>,
    bytes: u64,
    last_use: i64,
    has_words: bool,
    digest: String,
}

/// Words cost many times more than digests, so a listing leaves them for the first search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Digest,
    Words,
}

/// How far a log has been read.
#[derive(Default)]
struct Progress {
    digest_to: u64,
    words_to: u64,
    /// The bytes before `digest_to`. If they differ now, the log was rewritten.
    seam: Vec<u8>,
}

/// Gives `work` a row for each log of the projects. Before the first session it makes no index, and returns the default.
pub(crate) fn with<T: Default>(
    store: &Store,
    projects: &[String],
    work: impl Fn(&Index<'_>, Vec<Row<'_>>) -> Result<T>,
) -> Result<T, Error> {
    if !store.root().exists() {
        return Ok(T::default());
    }
    let _lock = file(store).lock().map_err(|error| unusable(store, error))?;
    let open = || Index::open(store).and_then(|index| Ok((index.seen(projects)?, index)));
    // Asking for the size of every log takes longest, and needs no database.
    let (opened, logs) = thread::scope(|scope| {
        let walk = scope.spawn(|| projects.iter().map(|project| store.logs(project)).collect::<Result<Vec<_>, _>>());
        (open(), walk.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let logs = logs?;
    let attempt = |(seen, index): (_, Index<'_>)| work(&index, index.rows(projects, &logs, seen)?);
    opened.and_then(attempt).or_else(|fault| {
        log::info!("rebuilding the session index: {fault}");
        file(store).reset().map_err(|error| unusable(store, error))?;
        open().and_then(attempt).map_err(|error| unusable(store, error))
    })
}

/// Leaves no word of a deleted log in the file.
pub(crate) fn purge(store: &Store, deleted: &Stored) -> Result<(), Error> {
    if !store.root().join(FILE).exists() {
        return Ok(());
    }
    let _lock = file(store).lock().map_err(|error| unusable(store, error))?;
    let purged = Index::open(store).and_then(|index| index.purge(deleted));
    purged.or_else(|_| file(store).discard()).map_err(|error| unusable(store, error))
}

impl Row<'_> {
    pub(crate) fn id(&self) -> Option<i64> {
        self.seen.id
    }

    pub(crate) fn digest(&self) -> Result<Digest> {
        if self.seen.id.is_none() {
            return Ok(Digest::default());
        }
        serde_json::from_str(&self.seen.digest).map_err(|_| rusqlite::Error::InvalidQuery)
    }

    fn last_use(&self) -> i64 {
        self.log.last_use.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64
    }

    fn is_unchanged(&self) -> bool {
        (self.seen.bytes, self.seen.last_use) == (self.log.bytes, self.last_use())
    }
}

impl<'a> Index<'a> {
    pub(crate) fn open(store: &'a Store) -> Result<Self> {
        let database = file(store).open(VERSION, include_str!("schema.sql"))?;
        database.execute_batch("PRAGMA secure_delete = ON")?;
        Ok(Self { database, store })
    }

    /// For each project, by session.
    fn seen(&self, projects: &[String]) -> Result<Vec<HashMap<String, Seen>>> {
        let sql = "SELECT session, id, bytes, last_use, has_words, digest FROM logs WHERE project = ?";
        let mut select = self.database.prepare(sql)?;
        let read = |row: &rusqlite::Row<'_>| {
            let (session, id, bytes, last_use, has_words, digest) = row.try_into()?;
            Ok((session, Seen { id, bytes, last_use, has_words, digest }))
        };
        projects.iter().map(|project| select.query_map([project], read)?.collect()).collect()
    }

    /// Forgets the logs that are gone.
    fn rows<'s>(
        &self,
        projects: &'s [String],
        logs: &'s [Vec<Listed>],
        seen: Vec<HashMap<String, Seen>>,
    ) -> Result<Vec<Row<'s>>> {
        let (mut rows, mut gone) = (Vec::with_capacity(logs.iter().map(Vec::len).sum()), Vec::new());
        for ((project, logs), mut seen) in projects.iter().zip(logs).zip(seen) {
            rows.extend(logs.iter().map(|log| Row {
                project,
                log,
                seen: seen.remove(&log.session.0).unwrap_or_default(),
            }));
            gone.extend(seen.into_values().filter_map(|seen| seen.id));
        }
        if !gone.is_empty() {
            self.in_transaction(|| gone.iter().try_for_each(|id| self.forget(*id)))?;
        }
        Ok(rows)
    }

    pub(crate) fn catch_up(&self, rows: &mut [Row<'_>], need: Need) -> Result<()> {
        let is_behind = |row: &Row<'_>| !row.is_unchanged() || (need == Need::Words && !row.seen.has_words);
        let mut behind: Vec<_> = rows.iter_mut().filter(|row| is_behind(row)).collect();
        // FTS5 writes out all that it holds whenever a rowid is lower than the one before.
        behind.sort_by_key(|row| row.seen.id.unwrap_or(i64::MAX));
        for batch in behind.chunks_mut(LOGS_PER_COMMIT) {
            self.in_transaction(|| batch.iter_mut().try_for_each(|row| self.update(row, need)))?;
        }
        Ok(())
    }

    /// A log that cannot be read stays as it was seen, and is tried again next time.
    fn update(&self, row: &mut Row<'_>, need: Need) -> Result<()> {
        let stored = self.store.stored(row.project, row.log.session.clone());
        let mut progress = self.progress(row, &stored)?;
        let mut digest = row.digest()?;
        let Ok(digest_to) = digest.extend(&stored, progress.digest_to) else { return Ok(()) };
        let id = match row.seen.id {
            Some(id) => id,
            None => self
                .database
                .prepare_cached("INSERT INTO logs (project, session) VALUES (?, ?)")?
                .insert([row.project, &row.log.session.0])?,
        };
        let has_words = need == Need::Words;
        if has_words {
            progress.words_to = pieces::add(&self.database, id, &digest, &stored, progress.words_to..digest_to)?;
        }
        let (bytes, last_use, digest) = (row.log.bytes, row.last_use(), serde_json::json!(digest).to_string());
        let seam = seam(&stored.path, digest_to).unwrap_or_default();
        let sql =
            "UPDATE logs SET (bytes, last_use, has_words, digest, digest_to, words_to, seam) = (?, ?, ?, ?, ?, ?, ?)
                   WHERE id = ?";
        let values = params![bytes, last_use, has_words, digest, digest_to, progress.words_to, seam, id];
        self.database.prepare_cached(sql)?.execute(values)?;
        row.seen = Seen { id: Some(id), bytes, last_use, has_words, digest };
        Ok(())
    }

    /// hilt only appends, but a person may have edited a secret out of a log. Then it is read from the start.
    fn progress(&self, row: &mut Row<'_>, stored: &Stored) -> Result<Progress> {
        let Some(id) = row.seen.id else { return Ok(Progress::default()) };
        let mut select = self.database.prepare_cached("SELECT digest_to, words_to, seam FROM logs WHERE id = ?")?;
        let progress = select
            .query_row([id], |row| Ok(Progress { digest_to: row.get(0)?, words_to: row.get(1)?, seam: row.get(2)? }))?;
        let has_grown = || {
            row.log.bytes > row.seen.bytes
                && seam(&stored.path, progress.digest_to).is_ok_and(|now| now == progress.seam)
        };
        if row.is_unchanged() || has_grown() {
            return Ok(progress);
        }
        row.seen = Seen::default();
        self.forget(id).map(|()| Progress::default())
    }

    fn purge(&self, deleted: &Stored) -> Result<()> {
        let sql = "SELECT id FROM logs WHERE project = ? AND session = ?";
        let id = self.database.query_row(sql, [&deleted.project, &deleted.session.0], |row| row.get(0)).optional()?;
        id.map_or(Ok(()), |id| self.in_transaction(|| self.forget(id).and_then(|()| pieces::sweep(&self.database))))
    }

    fn forget(&self, id: i64) -> Result<()> {
        pieces::remove(&self.database, id)?;
        self.database.execute("DELETE FROM logs WHERE id = ?", [id]).map(drop)
    }

    fn in_transaction(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        work().and_then(|()| transaction.commit())
    }
}

fn seam(log: &AbsPath, end: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(log)?, vec![0; end.min(SEAM_BYTES) as usize]);
    file.seek(SeekFrom::Start(end.saturating_sub(SEAM_BYTES)))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn file(store: &Store) -> CacheFile {
    CacheFile(store.root().join(FILE))
}

fn unusable(store: &Store, error: impl std::fmt::Display) -> Error {
    let advice = "Make that folder writable, or free some disk space. `hilt -c` and `hilt -r ID` work without it.";
    Error::new(ErrorKind::Storage, format!("Cannot write the index {}: {error}. {advice}", store.root().join(FILE)))
}
