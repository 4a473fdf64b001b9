//! An SQLite file that is only a cache: private to its user, versioned, and thrown away when anything is wrong with it.
//!
//! One lock file lets one process at it at a time, and that is what makes it safe to throw away.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::PathBuf,
};

use hilt_sys::{AbsPath, fs::private_file_options};
use rusqlite::{Connection, OpenFlags};

pub struct CacheFile(pub AbsPath);

/// Other processes wait until this is dropped.
pub struct Lock {
    _file: File,
}

impl CacheFile {
    pub fn lock(&self) -> io::Result<Lock> {
        let file = self.lock_file()?;
        // Where the file system cannot lock, the worst outcome is a rebuild.
        let _ = file.lock();
        Ok(Lock { _file: file })
    }

    /// `None` while another has the lock.
    pub fn try_lock(&self) -> io::Result<Option<Lock>> {
        let file = self.lock_file()?;
        Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(Lock { _file: file }))
    }

    /// Gives an empty file the schema. A missing file is an error, as is another version: see [`reset`](Self::reset).
    pub fn open(&self, version: u32, schema: &str) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags(&self.0, flags)?;
        // The journal covers a kill. After a power cut, a rebuild is cheaper than all the syncs before it.
        database.execute_batch("PRAGMA synchronous = OFF")?;
        match database.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? {
            0 => database.execute_batch(&format!("BEGIN; {schema} PRAGMA user_version = {version}; COMMIT"))?,
            found if found == version => {}
            _ => return Err(rusqlite::Error::InvalidQuery),
        }
        Ok(database)
    }

    /// Leaves an empty file. SQLite would make it readable by all, and gives its journal the same permissions.
    pub fn reset(&self) -> io::Result<()> {
        self.discard()?;
        private_file_options().create_new(true).write(true).open(&self.0).map(drop)
    }

    pub fn discard(&self) -> io::Result<()> {
        let mut journal = self.0.as_os_str().to_owned();
        journal.push("-journal");
        [PathBuf::from(journal), self.0.to_path_buf()].iter().try_for_each(|file| match fs::remove_file(file) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        })
    }

    fn lock_file(&self) -> io::Result<File> {
        private_file_options().create(true).append(true).open(self.0.with_extension("lock"))
    }
}
