//! Large answers and large trees hold up neither the engine's thread nor a call.
#![cfg(target_os = "linux")]

use std::{fs, process::Command, time::Duration};

use serde_json::json;

use crate::{ask, session, toy, write};

/// The processor time of this thread, on which the engine runs. Unlike the clock, it is the same on a busy machine.
fn time_used() -> Duration {
    let status = fs::read_to_string("/proc/thread-self/stat").unwrap();
    let ticks: u64 = status.rsplit_once(") ").unwrap().1.split(' ').nth(11).unwrap().parse().unwrap();
    Duration::from_millis(ticks * 10)
}

#[tokio::test]
async fn parsing_and_comparing_are_done_on_other_threads() {
    let errors = |word: &str| String::from_iter((0..2000).map(|number| format!("{word}{number}\n")));
    let mut harness =
        session(toy("floods")).file("a.toy", errors("BADold")).file("new", errors("BADnew")).start().await;
    harness.call("read", json!({ "path": "a.toy", "limit": 1 })).await;
    let before = time_used();
    let result = harness.call("bash", json!({ "command": "cp new a.toy" })).await;
    assert!(result.text.contains("and 1980 more"), "{}", result.text);
    let used = time_used() - before;
    assert!(used < Duration::from_millis(100), "{used:?}");
}

#[tokio::test]
async fn the_deadline_covers_the_look_at_the_disk() {
    let mut server = toy("");
    server["wait_ms"] = json!(500);
    let mut harness = session(server).file("a.toy", "one").start().await;
    ask(&mut harness, json!({ "operation": "hover", "path": "a.toy", "line": 1, "column": 1 })).await;
    // The walk is stuck for as long as this is open.
    let pipe = harness.path(".ignore");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let _open = fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let told = tokio::time::timeout(Duration::from_secs(30), write(&mut harness, "b.toy", "BAD")).await;
    fs::remove_file(pipe).unwrap();
    assert!(told.unwrap().contains("pending"));
}
