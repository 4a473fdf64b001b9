//! When a server starts, what it is told, and how it ends.

use std::time::{Duration, Instant};

use hilt_ext::protocol::{Answer, ItemBody, PromptBody, method::doctor::Health};
use hilt_testkit::{Harness, say};
use serde_json::json;

use crate::{ask, is_running, log, sent, session, toy, untrusted, warnings, write, write_step};

const FIRST_ERROR: &str = "toy finds new errors in a.toy:\n  1:1 BAD is wrong";

async fn shown(harness: &mut Harness, command: &str) -> String {
    harness.command(command, []).await;
    let view = |body: &ItemBody| if let ItemBody::Shown { view } = body { Some(view.to_string()) } else { None };
    harness.state().items.iter().rev().find_map(|item| view(&item.body)).unwrap()
}

#[tokio::test]
async fn a_server_starts_when_needed_and_ends_with_a_restart_or_the_session() {
    let mut harness = session(toy("")).attended().start().await;
    write(&mut harness, "notes.txt", "BAD").await;
    write(&mut harness, "../outside.toy", "BAD").await;
    assert_eq!((log(&harness).len(), harness.section("lsp")), (0, None));
    assert!(shown(&mut harness, "/lsp").await.contains("not started"));

    assert_eq!(write(&mut harness, "a.toy", "BAD").await, FIRST_ERROR);
    assert!(harness.section("lsp").unwrap().contains("toy: ready"));
    shown(&mut harness, "/lsp restart").await;
    assert!(!is_running(&sent(&harness, "start")[0]) && harness.section("lsp").is_none());

    write(&mut harness, "b.toy", "fine").await;
    harness.close().await.unwrap();
    assert!(!is_running(&sent(&harness, "start")[1]));
    assert_eq!(sent(&harness, "exit").len(), 2);
}

#[tokio::test]
async fn a_server_gets_its_options_and_answers_to_its_requests() {
    let mut server = toy("");
    (server["initialization"], server["settings"]) = (json!({ "level": 2 }), json!({ "a": { "b": [1] } }));
    let mut harness = session(server).start().await;
    write(&mut harness, "a.toy", "fine").await;
    write(&mut harness, "b.toy", "fine").await;
    assert_eq!(sent(&harness, "initialize")[0]["params"]["initializationOptions"], json!({ "level": 2 }));
    let response = |id: &str| log(&harness).into_iter().find(|message| message["id"] == id).unwrap();
    assert_eq!(response("settings")["result"], json!([[1], null]));
    assert_eq!(response("edit")["result"]["applied"], false);
    assert_eq!(response("unknown")["error"]["code"], -32601);
}

#[tokio::test]
async fn a_crash_is_explained_once_and_the_server_comes_back_after_a_second() {
    let mut harness = session(toy("")).start().await;
    let before_crash = Instant::now();
    assert_eq!(write(&mut harness, "crash.toy", "CRASH").await, "");
    for number in 0.. {
        if write(&mut harness, &format!("{number}.toy"), "BAD").await.contains("BAD is wrong") {
            break;
        }
    }
    assert!(before_crash.elapsed() >= Duration::from_secs(1));
    assert_eq!(sent(&harness, "start").len(), 2);
    let why = "It ended with exit code 1. It said: \"panicked at the word\"";
    assert_eq!(warnings(&harness), [format!("hilt goes on without the language server toy. {why}")]);
}

#[tokio::test]
async fn a_promised_check_that_a_crash_prevents_is_owned_up_to() {
    let mut server = toy("");
    server["wait_ms"] = json!(0);
    let mut harness = session(server).file("../gate", "").start().await;
    assert!(write(&mut harness, "a.toy", "CRASH").await.contains("pending"));
    std::fs::remove_file(harness.path("../gate")).unwrap();
    ask(&mut harness, json!({ "operation": "hover", "path": "a.toy", "line": 1, "column": 1 })).await;
    while harness.model.last_request().notes().is_empty() {
        harness.run([say("Done.")]).await;
    }
    assert_eq!(harness.model.last_request().notes(), ["toy stopped before it had checked a.toy."]);
}

#[tokio::test]
async fn a_program_that_is_missing_or_no_server_does_no_harm() {
    let garbage = json!(["sh", "-c", r"printf 'Content-Length: 3\r\n\r\nabc'; cat > /dev/null"]);
    let huge = json!(["sh", "-c", r"printf 'Content-Length: 99999999999\r\n\r\n'; cat > /dev/null"]);
    let cases = [
        (json!(["no-such-server"]), "no-such-server was not found. Check the setting lsp.toy.command."),
        (garbage, "not the language server protocol"),
        (huge, "larger than 64 MB"),
    ];
    for (command, why) in cases {
        let mut harness =
            session(json!({ "command": command, "extensions": [".toy"], "wait_ms": 60_000 })).start().await;
        assert_eq!(write(&mut harness, "a.toy", "BAD").await + &write(&mut harness, "b.toy", "BAD").await, "");
        assert!(matches!(&harness.notices()[..], [notice] if notice.contains(why)), "{:?}", harness.notices());
    }
}

#[tokio::test]
async fn rustup_s_stub_is_explained() {
    use std::{fs, os::unix::fs::PermissionsExt};

    let programs = tempfile::tempdir().unwrap();
    let stub = programs.path().join("rust-analyzer");
    fs::write(&stub, "#!/bin/sh\necho \"error: Unknown binary 'rust-analyzer' in toolchain\" >&2; exit 1").unwrap();
    fs::set_permissions(&stub, fs::Permissions::from_mode(0o755)).unwrap();
    let builder = untrusted(json!({ "rust": { "wait_ms": 60_000 } })).with(hilt_doctor::Doctor).trusted();
    let mut harness = builder.env("PATH", programs.path().to_str().unwrap()).file("Cargo.toml", "").start().await;

    assert_eq!(write(&mut harness, "lib.rs", "fn f() {}\n").await + &write(&mut harness, "a.py", "x = 1\n").await, "");
    let [notice] = &harness.notices()[..] else { panic!("{:?}", harness.notices()) };
    assert!(notice.contains("Unknown binary") && notice.contains("rustup component add rust-analyzer"), "{notice}");
    let diagnosis = hilt_client::Session::call(&harness, hilt_ext::protocol::method::doctor::Diagnose).await.unwrap();
    let finding = diagnosis.findings.iter().find(|finding| finding.area == "lsp").unwrap();
    assert!(finding.status == Health::Warning && finding.fix.as_ref().unwrap().contains("rustup"), "{finding:?}");
}

#[tokio::test]
async fn an_unattended_run_in_an_untrusted_folder_names_what_it_skipped() {
    let mut harness = untrusted(json!({ "toy": toy("") })).start().await;
    assert_eq!(write(&mut harness, "a.toy", "BAD").await + &write(&mut harness, "b.toy", "BAD").await, "");
    let answer = ask(&mut harness, json!({ "operation": "documentSymbol", "path": "a.toy" })).await;
    assert!(answer.contains("only in a folder that the user has trusted") && log(&harness).is_empty(), "{answer}");
    let skipped = "Skipped the language server toy, because this folder is not trusted.";
    assert_eq!(harness.notices(), [format!("{skipped} Run `hilt trust`, or pass --trust for one run.")]);
}

#[tokio::test]
async fn trust_is_asked_for_at_the_first_change_and_revoking_it_stops_the_server() {
    let mut harness = untrusted(json!({ "toy": toy("") })).attended().start().await;
    harness.start("Write it.", [write_step("a.toy", "BAD"), say("Done."), say("I see.")]).await;
    let prompt = harness.prompt().await;
    assert!(matches!(&prompt.body, PromptBody::Choice { question, .. } if question.contains("language server toy")));
    assert!(log(&harness).is_empty());
    harness.answer(prompt.id, Answer::Chosen { index: 0 }).await.unwrap();
    harness.outcome().await;
    assert_eq!(harness.model.last_request().notes(), [FIRST_ERROR]);

    shown(&mut harness, "/trust revoke").await;
    assert!(!is_running(&sent(&harness, "start")[0]));
}

#[tokio::test]
async fn the_tool_asks_for_trust_too_and_a_no_is_not_asked_again() {
    for (index, expected) in [(0, "\"line\": 0"), (1, "only in a folder that the user has trusted")] {
        let mut harness = untrusted(json!({ "toy": toy("") })).attended().file("a.toy", "one").start().await;
        let hover = hilt_testkit::call("lsp", json!({ "operation": "hover", "path": "a.toy", "line": 1, "column": 1 }));
        harness.start("Look.", [hover, write_step("b.toy", "fine"), say("Done.")]).await;
        let prompt = harness.prompt().await;
        harness.answer(prompt.id, Answer::Chosen { index }).await.unwrap();
        harness.outcome().await;
        assert!(harness.results()[0].text.contains(expected), "{}", harness.results()[0].text);
    }
}

#[tokio::test]
async fn settings_switch_servers_off_and_their_faults_are_named() {
    let mut harness = untrusted(json!(false)).trusted().start().await;
    assert!(harness.call("lsp", json!({ "operation": "hover", "path": "a.py" })).await.is_error);
    assert!(shown(&mut harness, "/lsp").await.contains("switched off"));
    let mut harness = untrusted(json!({ "pyright": { "disabled": true } })).trusted().start().await;
    let answer = ask(&mut harness, json!({ "operation": "documentSymbol", "path": "a.py" })).await;
    assert_eq!(answer, "No language server is set up for a.py.");

    let faults = [
        (json!("yes"), "true, false or an object"),
        (json!({ "pyrite": { "env": {} } }), "Those built in are rust, typescript, pyright"),
        (json!({ "rust": { "command": [] } }), "must name a program"),
        (json!({ "rust": { "command": "rust-analyzer" } }), "lsp.rust.command"),
        (json!({ "rust": { "wait_ms": 10_000_000 } }), "600000 at the most"),
    ];
    for (setting, hint) in faults {
        let error = untrusted(setting).try_start().await.err().unwrap();
        assert!(error.message.contains(hint), "{error}");
    }
}
