//! Paths, safe writes, process trees and bounded output.
//!
//! All code that differs by operating system is in `os`, once for Unix and once for Windows.

pub mod browser;
mod capture;
pub mod clipboard;
pub mod disk;
mod env;
pub mod format;
pub mod fs;
pub mod git;
pub mod keychain;
pub mod machine;
#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
mod os;
mod path;
mod process;
#[cfg_attr(unix, path = "os/unix/socket.rs")]
#[cfg_attr(windows, path = "os/windows/socket.rs")]
pub mod socket;
pub mod text;
#[cfg_attr(target_os = "linux", path = "os/unix/watch.rs")]
#[cfg_attr(not(target_os = "linux"), path = "os/no_watch.rs")]
pub mod watch;

pub use capture::Capture;
pub use env::{Dirs, Env};
pub use os::{Keystrokes, OutputPipe, Signals, Suspension, despite_background, hide_memory_from_children};
pub use path::AbsPath;
pub use process::{Exit, Pipes, ProcessTree};

/// A request from outside to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Hangup = 1,
    Interrupt = 2,
    Terminate = 15,
}

/// The language of a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
}
