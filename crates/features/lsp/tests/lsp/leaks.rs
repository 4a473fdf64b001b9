//! An unconfined server reads every file. What it says must not bring the model a hidden one, or part of a key.

use hilt_ext::protocol::Mode;
use hilt_testkit::{Harness, KEY};
use serde_json::{Value, json};

use crate::{ask, session, toy, write};

fn question(operation: &str) -> Value {
    json!({ "operation": operation, "path": "a.toy", "line": 1, "column": 1 })
}

async fn in_yolo() -> Harness {
    let mut server = toy("");
    (server["env"]["ORIGIN"], server["env"]["SAYS"]) = (json!("private.toy"), json!("is 4711"));
    let builder = session(server).with(hilt_permissions::Permissions).mode(Mode::Yolo);
    builder.file("a.toy", "one").file("private.toy", "4711").start().await
}

fn deny(harness: &Harness, path: &str) {
    harness.write(".hilt/config.json", json!({ "permissions": { "deny": [format!("Read({path})")] } }).to_string());
}

#[tokio::test]
async fn a_symbol_from_a_denied_file_is_not_described() {
    let mut harness = in_yolo().await;
    for (denied, expected) in [("other.toy", ["is 4711", "callee"]), ("private.toy", ["withheld"; 2])] {
        deny(&harness, denied);
        for (operation, expected) in ["hover", "outgoingCalls"].into_iter().zip(expected) {
            let answer = ask(&mut harness, question(operation)).await;
            assert!(answer.contains(expected), "{denied} {operation}: {answer}");
        }
    }
}

#[tokio::test]
async fn an_error_that_refers_to_a_denied_file_keeps_only_its_place() {
    let mut harness = in_yolo().await;
    assert!(write(&mut harness, "b.toy", "BAD").await.ends_with("1:1 BAD is 4711 Note: declared here"));
    deny(&harness, "private.toy");
    let told = write(&mut harness, "c.toy", "BAD").await;
    assert!(told.contains("1:1 (The message is withheld") && !told.contains("4711"), "{told}");
}

#[tokio::test]
async fn an_open_file_is_not_reported_on_once_it_is_denied() {
    let mut harness = in_yolo().await;
    write(&mut harness, "b.toy", "fine").await;
    harness.write("generate", "echo BAD$1 > b.toy");
    assert!(harness.call("bash", json!({ "command": "sh generate one" })).await.text.contains("BADone"));
    deny(&harness, "b.toy");
    let result = harness.call("bash", json!({ "command": "sh generate two" })).await;
    assert_eq!(harness.read("b.toy"), b"BADtwo\n");
    assert!(!result.text.contains("BAD"), "{}", result.text);
}

#[tokio::test]
async fn no_cut_leaves_a_part_of_a_key() {
    // Every cut falls into a key, and no part of one is in the mask.
    let keys = KEY.repeat(1000);
    let mut server = toy("");
    (server["env"]["SAYS"], server["env"]["FILES"]) = (json!(format!("it: {keys}")), json!("a.toy"));
    let mut harness = session(server).file("a.toy", format!("total {keys}")).start().await;
    let told = [
        ask(&mut harness, question("hover")).await,
        ask(&mut harness, question("references")).await,
        write(&mut harness, "b.toy", "BAD").await,
        write(&mut harness, "c.toy", "CRASH").await + &harness.notices().concat(),
    ];
    for text in told {
        assert!(text.contains("hidden by hilt") && !text.contains("sk-") && !text.contains("d0e8"), "{text}");
    }
}
