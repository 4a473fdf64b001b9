//! Which folders have changed, from inotify. It has no thread: the kernel queues the events until they are asked for.

use std::{io, mem::MaybeUninit, os::fd::OwnedFd, path::Path};

use rustix::{
    fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags},
    io::Errno,
};

/// ext4, XFS, Btrfs, tmpfs, F2FS, ZFS, overlayfs and bcachefs. On a shared file system, others' changes make no event.
const LOCAL: [u32; 8] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0xf2f5_2010, 0x2fc1_2fc1, 0x794c_7630, 0xca45_1a4e];
const EVENTS: WatchFlags = WatchFlags::ALL_EVENTS
    .difference(WatchFlags::ACCESS.union(WatchFlags::OPEN).union(WatchFlags::CLOSE_NOWRITE))
    .union(WatchFlags::ONLYDIR)
    .union(WatchFlags::DONT_FOLLOW);
const BEYOND_FILES: ReadFlags = ReadFlags::ISDIR
    .union(ReadFlags::QUEUE_OVERFLOW)
    .union(ReadFlags::IGNORED)
    .union(ReadFlags::MOVE_SELF)
    .union(ReadFlags::UNMOUNT);

pub struct Watch(OwnedFd);

impl Watch {
    pub fn new() -> io::Result<Self> {
        Ok(Self(inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?))
    }

    /// Watches a folder's own entries, and returns the number by which its changes are reported.
    pub fn add(&self, folder: &Path) -> io::Result<i32> {
        if !LOCAL.contains(&(rustix::fs::statfs(folder)?.f_type as u32)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(inotify::add_watch(&self.0, folder, EVENTS)?)
    }

    /// The folders in which files have changed since the last call. `None` if more may have happened than that.
    pub fn changes(&self) -> Option<Vec<i32>> {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let (mut events, mut folders, mut is_all) = (Reader::new(&self.0, &mut buffer), Vec::new(), true);
        loop {
            match events.next() {
                Ok(event) if event.events().intersects(BEYOND_FILES) => is_all = false,
                Ok(event) => folders.push(event.wd()),
                Err(error) => return (error == Errno::AGAIN && is_all).then_some(folders),
            }
        }
    }
}
