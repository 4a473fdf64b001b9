#![cfg(test)]
#![cfg(unix)]

mod claude;
mod damocles;
mod files;

use hilt_ext::protocol::Mode;
use hilt_testkit::{Builder, Harness};
use serde_json::{Value, json};

const OWN: &str = "../home/.config/hilt/hooks.json";

fn session(mode: Mode) -> Builder {
    let builder = Harness::builder().mode(mode).with(hilt_trust::Trust).with(hilt_permissions::Permissions);
    builder
        .with(hilt_files::Files)
        .with(hilt_shell::Shells)
        .with(hilt_hooks::UserHooks)
        .with(hilt_compaction::Compactor)
}

fn with_hooks(mode: Mode, hooks: Value) -> Builder {
    session(mode).file(OWN, json!({ "hooks": hooks }).to_string())
}

/// A command that prints this answer.
fn answer(json: Value) -> String {
    format!("echo '{json}'")
}

/// What `cat >> heard` was sent.
fn heard(h: &Harness) -> Vec<Value> {
    String::from_utf8(h.read("heard")).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn was_told(h: &Harness, words: &str) -> bool {
    h.notices().iter().any(|notice| notice.contains(words))
}
