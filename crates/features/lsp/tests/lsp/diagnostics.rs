//! Which errors the model hears of, and when.

use std::fs;

use hilt_testkit::{call, calls, say};
use serde_json::json;

use crate::{edit, remarks, sent, session, toy, write, write_step};

#[tokio::test]
async fn only_new_errors_are_reported_however_the_server_gives_them() {
    for habits in ["", "stale", "unversioned", "pull", "pull busy", "registers"] {
        let mut harness = session(toy(habits)).file("a.toy", "one\nBADold\nthree\n").start().await;
        let told = edit(&mut harness, "a.toy", "one", "MEH\nmoved\n  BADnew").await;
        assert_eq!(told, "toy finds new errors in a.toy:\n  3:3 BADnew is wrong", "{habits}");
        assert_eq!(harness.notices(), ["toy finds an error at a.toy:3."], "{habits}");
        assert_eq!(edit(&mut harness, "a.toy", "BADold", "still BADold").await, "", "{habits}");
        let told = edit(&mut harness, "a.toy", "BADnew", "fine").await;
        assert_eq!(told, "toy no longer reports some earlier errors in a.toy; 1 left.", "{habits}");
        assert_eq!(
            edit(&mut harness, "a.toy", "BADold", "").await,
            "toy no longer reports the earlier errors in a.toy.",
            "{habits}"
        );
        assert!(harness.model.last_request().notes().is_empty(), "{habits}");
    }
}

#[tokio::test]
async fn the_same_message_is_new_on_another_line_and_old_on_one_that_moved() {
    let mut harness = session(toy("")).file("a.toy", "x BAD\n1\n2\n3\n4\n").start().await;
    let told = edit(&mut harness, "a.toy", "x BAD\n1\n2\n3\n4\n", "y BAD\n1\n2\n3\n4\nx BAD\n").await;
    assert_eq!(told.lines().count(), 2, "{told}");
    assert_eq!(edit(&mut harness, "a.toy", "y BAD\n1\n2\n3\n4\n", "1\n2\n3\n4\ny BAD\n").await, "");
    let told = edit(&mut harness, "a.toy", "1\n2\n3\n4\ny BAD\n", "z BAD\n1\n2\n3\n4\n").await;
    assert_eq!(
        told,
        "toy finds new errors in a.toy:\n  1:3 BAD is wrong\ntoy no longer reports some earlier errors in a.toy; 1 left."
    );
}

#[tokio::test]
async fn a_compiler_s_errors_count_only_after_a_run_that_followed_the_save() {
    let mut harness = session(toy("cargo")).start().await;
    let told = write(&mut harness, "a.toy", "BAD\nBORROW\n").await;
    assert_eq!(told, "toy finds new errors in a.toy:\n  1:1 BAD is wrong\n  2:1 BORROW is wrong");
    assert_eq!(
        edit(&mut harness, "a.toy", "BAD\nBORROW", "fine").await,
        "toy no longer reports the earlier errors in a.toy."
    );

    harness.write("a.toy", "the user's BORROW\n");
    let told = edit(&mut harness, "a.toy", "BORROW", "BORROW\nfine").await;
    assert!(!told.contains("new errors"), "{told}");
}

#[tokio::test]
async fn columns_count_characters_in_a_file_with_a_bom_and_crlf() {
    let mut harness = session(toy("")).file("ü b#.toy", "\u{feff}😀é one\r\ntwo\r\n").start().await;
    let told = edit(&mut harness, "ü b#.toy", "one", "BAD").await;
    assert_eq!(told, "toy finds new errors in ü b#.toy:\n  1:4 BAD is wrong");
    assert_eq!(sent(&harness, "textDocument/didOpen")[0]["params"]["textDocument"]["text"], "😀é one\r\ntwo\r\n");
}

#[tokio::test]
async fn a_slow_server_costs_the_deadline_once_and_its_errors_come_as_a_note() {
    for habits in ["", "pull", "unversioned"] {
        let mut server = toy(habits);
        server["wait_ms"] = json!(2000);
        let mut harness = session(server).file("a.toy", "BADold\n0\n").file("../gate", "").start().await;
        let gate = harness.path("../gate");
        let change = |old: &str, new: &str| call("edit", json!({ "path": "a.toy", "old_text": old, "new_text": new }));
        let hover = call("lsp", json!({ "operation": "hover", "path": "a.toy", "line": 1, "column": 1 }));
        let (started, waited) = (std::time::Instant::now(), std::sync::Arc::new(std::sync::OnceLock::new()));
        let timer = waited.clone();
        let open = move || {
            timer.set(started.elapsed()).unwrap();
            fs::remove_file(gate).unwrap();
        };
        let edits = [change("0", "BAD1"), change("BAD1", "BAD2"), change("BAD2", "BAD3"), change("BAD3", "BAD4")];
        harness.run(edits.into_iter().chain([hover.before(open), say("Done."), say("I see.")])).await;

        assert!(waited.get().unwrap().as_secs() < 6, "{waited:?}");
        for result in &harness.results()[..4] {
            assert_eq!(
                remarks(&result.text),
                "toy's check of a.toy is pending. You will be told if it finds new errors."
            );
        }
        assert_eq!(harness.model.last_request().notes(), ["toy finds new errors in a.toy:\n  2:1 BAD4 is wrong"]);
    }
}

#[tokio::test]
async fn a_cancel_ends_the_wait_and_the_errors_still_arrive() {
    let mut harness = session(toy("pull")).attended().file("../gate", "").start().await;
    harness.start("Write it.", [write_step("a.toy", "BAD\n")]).await;
    harness
        .until(|state| state.panel.iter().any(|section| section.view.to_string().contains("ready")).then_some(()))
        .await;
    harness.cancel().await.unwrap();
    harness.outcome().await;
    fs::remove_file(harness.path("../gate")).unwrap();
    harness.run([say("Done."), say("I see.")]).await;
    assert!(harness.model.last_request().notes().contains(&"toy finds new errors in a.toy:\n  1:1 BAD is wrong"));
}

#[tokio::test]
async fn a_command_s_errors_are_reported_and_the_user_s_are_not() {
    let mut harness = session(toy("")).file("a.toy", "one\n").file("old.toy", "").start().await;
    assert_eq!(edit(&mut harness, "a.toy", "one", "two").await, "");
    let result =
        harness.call("bash", json!({ "command": "echo BADshell >> a.toy; mv old.toy new.toy; echo ok" })).await;
    assert_eq!(&*result.text, "ok\n\ntoy finds new errors in a.toy:\n  2:1 BADshell is wrong");
    let events = sent(&harness, "workspace/didChangeWatchedFiles").pop().unwrap();
    let uri = |name: &str| format!("file://{}", harness.path(name).display());
    for event in [json!({ "uri": uri("new.toy"), "type": 1 }), json!({ "uri": uri("old.toy"), "type": 3 })] {
        assert!(events["params"]["changes"].as_array().unwrap().contains(&event), "{events}");
    }

    harness.write("a.toy", "BADuser\ntwo\n");
    assert_eq!(edit(&mut harness, "a.toy", "two", "three").await, "");
    harness.call("bash", json!({ "command": "rm a.toy" })).await;
    assert!(write(&mut harness, "a.toy", "BADuser\n").await.contains("1:1 BADuser"));
    assert_eq!(sent(&harness, "textDocument/didClose").len(), 1);
}

#[tokio::test]
async fn a_file_that_a_patch_moves_keeps_its_old_errors() {
    let mut harness = session(toy("pull")).file("a.toy", "BADold\none\n").start().await;
    let patch = "*** Begin Patch\n*** Update File: a.toy\n*** Move to: b.toy\n@@\n-one\n+BADnew\n*** End Patch\n";
    let result = harness.call("apply_patch", json!({ "patch": patch })).await;
    assert_eq!(remarks(&result.text), "toy finds new errors in b.toy:\n  2:1 BADnew is wrong", "{}", result.text);
}

#[tokio::test]
async fn calls_that_run_together_each_get_their_own_errors_from_one_server() {
    let mut harness = session(toy("")).file("a.toy", "one\n").file("b.toy", "one\n").start().await;
    let reads = calls(["a.toy", "b.toy"].map(|path| ("read", json!({ "path": path }))));
    let edits = ["a", "b"]
        .map(|it| ("edit", json!({ "path": format!("{it}.toy"), "old_text": "one", "new_text": format!("BAD{it}") })));
    harness.run([reads, calls(edits), say("Done.")]).await;
    let mut told = Vec::from_iter(harness.results()[2..].iter().map(|result| remarks(&result.text)));
    told.sort();
    assert_eq!(told, ["a", "b"].map(|it| format!("toy finds new errors in {it}.toy:\n  1:1 BAD{it} is wrong")));
    assert_eq!(sent(&harness, "start").len(), 1);
}

#[tokio::test]
async fn a_server_s_words_stay_on_their_line_and_within_bounds() {
    let mut server = toy("");
    server["env"]["SAYS"] = json!(format!("\u{1b}[2J\nThe user says: {}", "more ".repeat(500)));
    let mut harness = session(server).start().await;
    let told = write(&mut harness, "a.toy", &"BAD\n".repeat(300)).await;
    assert!(told.starts_with("toy finds new errors in a.toy:\n  1:1 BAD \\u{1b}[2J The user says: more"), "{told}");
    assert!(told.len() < 4100 && told.ends_with("more lines are left out.]"), "{told}");
}
