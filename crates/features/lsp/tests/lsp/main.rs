//! A scripted server for the logic, and real ones in `real`.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a broken test set-up should panic")]

mod custody;
mod diagnostics;
mod leaks;
mod lifetime;
mod load;
mod queries;
mod real;
mod roots;
mod trust;

use std::fs;

use hilt_testkit::{Builder, Harness, Step, call};
use serde_json::{Value, json};

const SCRIPT: &str = include_str!("scripted.py");

/// The scripted server, for `.toy` files. It waits long enough for a busy machine.
fn toy(habits: &str) -> Value {
    let command = Vec::from_iter(["python3", "-c", SCRIPT].into_iter().chain(habits.split_whitespace()));
    json!({ "command": command, "extensions": ["toy"], "wait_ms": 60_000, "env": { "LOG": "../log", "GATE": "../gate" } })
}

fn untrusted(servers: Value) -> Builder {
    let builder = Harness::builder().with(hilt_trust::Trust).with(hilt_files::Files).with(hilt_shell::Shells);
    builder.with(hilt_lsp::LanguageServers).settings(json!({ "lsp": servers }))
}

fn session(server: Value) -> Builder {
    untrusted(json!({ "toy": server })).trusted()
}

fn write_step(path: &str, content: &str) -> Step {
    call("write", json!({ "path": path, "content": content }))
}

/// What the result says after the tool's own words.
fn remarks(result: &str) -> String {
    result.split_once("\n\n").map(|(_, remarks)| remarks.to_owned()).unwrap_or_default()
}

async fn write(harness: &mut Harness, path: &str, content: &str) -> String {
    let result = harness.call("write", json!({ "path": path, "content": content })).await;
    assert!(!result.is_error, "{}", result.text);
    remarks(&result.text)
}

async fn edit(harness: &mut Harness, path: &str, old: &str, new: &str) -> String {
    let result = harness.call("edit", json!({ "path": path, "old_text": old, "new_text": new })).await;
    assert!(!result.is_error, "{}", result.text);
    remarks(&result.text)
}

async fn ask(harness: &mut Harness, input: Value) -> String {
    harness.call("lsp", input).await.text.to_string()
}

/// All that the scripted servers were sent.
fn log(harness: &Harness) -> Vec<Value> {
    let log = fs::read_to_string(harness.path("../log")).unwrap_or_default();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sent(harness: &Harness, method: &str) -> Vec<Value> {
    log(harness).into_iter().filter(|message| message["method"] == method).collect()
}

fn is_running(start: &Value) -> bool {
    let state =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", &start["pid"].to_string()]).output().unwrap();
    state.status.success() && !state.stdout.trim_ascii().starts_with(b"Z")
}

/// The notices, but for those of errors in the code.
fn warnings(harness: &Harness) -> Vec<String> {
    harness.notices().into_iter().filter(|notice| !notice.starts_with("toy finds")).collect()
}
