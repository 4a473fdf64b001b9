//! The real program against a scripted model server.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "tests")]

mod architecture;
mod authority;
mod bad_input;
mod context;
mod doctor;
mod graph;
mod guests;
#[cfg(target_os = "linux")]
mod keychain;
mod kills;
mod language_servers;
mod limits;
mod local;
mod program;
mod project_keys;
mod routing;
mod saved_keys;
mod scripting;
mod sessions;
mod sign_in;
mod spending;
mod stats;
mod subcommands;
mod tasks;
mod terminal;
mod undo;
