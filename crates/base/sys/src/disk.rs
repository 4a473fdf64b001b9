//! Files as they lie on the disk, for code that copies a tree and puts it back. No link is followed.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

pub use crate::os::disk::{OpenFolder, link, name_from_bytes, set_mode, stamp};

const SECOND: i64 = 1_000_000_000;
/// In nanoseconds: of a clock that counts fractions of a second, and of one that does not.
const FINE_TICK: i64 = SECOND / 20;
const COARSE_TICK: i64 = 2 * SECOND;

/// What the file system says of a file without opening it. A change of contents changes this too, given time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub kind: Kind,
    /// All the permission bits.
    pub mode: u16,
    pub size: u64,
    pub inode: u64,
    /// In nanoseconds since 1970. Any program can set it.
    pub modified: i64,
    /// Likewise, but set by the system alone where it can.
    pub changed: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Special,
}

impl Stamp {
    /// A file can change twice within one tick of the file system's clock, and keep its stamp. So a stamp vouches for
    /// the contents only if it was older than a tick before they were read.
    pub fn is_settled_by(&self, time: SystemTime) -> bool {
        let tick = if self.changed % SECOND == 0 { COARSE_TICK } else { FINE_TICK };
        self.changed.saturating_add(tick) < time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64
    }
}
