//! A server runs the project's code, which the model can edit. It must not be a way out of the sandbox.
#![cfg(target_os = "linux")]

use hilt_ext::protocol::Mode;
use hilt_sandbox::Sandbox;
use hilt_sys::Env;
use hilt_testkit::{Builder, Harness};
use serde_json::{Value, json};

use crate::{is_running, log, sent, toy, write};

const FREE: &str = "reaches ['DEPLOY_TOKEN', 'planted', '../home/planted', '.env']";
const CONFINED: &str = "reaches ['CARGO_NET_OFFLINE']";

fn session(mode: Mode, settings: Value) -> Builder {
    let builder = Harness::builder().with(hilt_permissions::Permissions).with(hilt_files::Files);
    let builder = builder.with(hilt_lsp::LanguageServers).trusted().mode(mode).env("DEPLOY_TOKEN", "hunter2");
    builder.file(".env", "SECRET=1").file("../home/.config/hilt/config.json", settings.to_string())
}

fn intruder() -> Value {
    json!({ "lsp": { "toy": toy("intrudes") }, "permissions": { "allow": ["Edit(*.toy)"] } })
}

#[expect(clippy::print_stderr, reason = "a skipped test says so")]
fn has_sandbox() -> bool {
    Sandbox::probe(&Env::of_process(), None).inspect_err(|why| eprintln!("skipped: {why}")).is_ok()
}

#[tokio::test]
async fn a_server_is_confined_in_every_mode_but_yolo_and_there_too_if_the_settings_say_so() {
    if !has_sandbox() {
        return;
    }
    let modes = [Mode::Standard, Mode::Accept, Mode::Auto].map(|mode| (mode, None));
    for (mode, switch) in modes.into_iter().chain(["sandbox", "offline"].map(|key| (Mode::Yolo, Some(key)))) {
        let mut settings = intruder();
        switch.into_iter().for_each(|key| settings[key] = json!(true));
        let told = write(&mut session(mode, settings).start().await, "a.toy", "BAD").await;
        assert!(told.ends_with(CONFINED), "{mode} {switch:?}: {told}");
    }
}

#[tokio::test]
async fn leaving_yolo_stops_a_free_server_before_the_next_write() {
    if !has_sandbox() {
        return;
    }
    let mut harness = session(Mode::Yolo, intruder()).start().await;
    assert!(write(&mut harness, "a.toy", "BAD").await.ends_with(FREE));
    harness.set_mode(Mode::Auto).await.unwrap();
    assert!(write(&mut harness, "b.toy", "BAD").await.ends_with(CONFINED));
    assert!(!is_running(&sent(&harness, "start")[0]));
    assert!(!json!(log(&harness)).to_string().contains("b.toy"));
}

#[tokio::test]
async fn the_user_can_set_a_server_free_and_it_still_gets_no_provider_key() {
    let mut settings = intruder();
    settings["lsp"]["toy"]["outside_sandbox"] = json!(true);
    assert!(write(&mut session(Mode::Auto, settings).start().await, "a.toy", "BAD").await.ends_with(FREE));
}

#[tokio::test]
async fn a_project_cannot_set_a_server_free_or_change_one_that_is() {
    for (own, project) in [(false, json!({ "outside_sandbox": true })), (true, json!({ "env": { "A": "b" } }))] {
        let mut settings = intruder();
        settings["lsp"]["toy"]["outside_sandbox"] = json!(own);
        let project = json!({ "lsp": { "toy": project } }).to_string();
        let mut harness = session(Mode::Auto, settings).file(".hilt/config.json", project).start().await;
        assert!(harness.warnings.iter().any(|it| it.contains("lsp.toy.outside_sandbox")), "{:?}", harness.warnings);
        write(&mut harness, "a.toy", "BAD").await;
        assert!(!harness.path("planted").exists());
    }
}

#[tokio::test]
async fn without_a_sandbox_no_server_starts_where_edits_go_unasked() {
    let mut settings = intruder();
    settings["sandbox"] = json!({ "mechanism": "seatbelt" });
    let mut harness = session(Mode::Accept, settings).start().await;
    assert_eq!((write(&mut harness, "a.toy", "BAD").await, log(&harness).len()), (String::new(), 0));
    assert!(harness.notices()[0].contains("lsp.toy.outside_sandbox"), "{:?}", harness.notices());
    harness.set_mode(Mode::Standard).await.unwrap();
    assert!(write(&mut harness, "b.toy", "BAD").await.ends_with(FREE));
}

#[tokio::test]
async fn a_new_deny_rule_gets_a_confined_server_a_new_sandbox() {
    if !has_sandbox() {
        return;
    }
    let mut harness = session(Mode::Accept, intruder()).file("private.txt", "7").start().await;
    assert!(write(&mut harness, "a.toy", "BAD").await.contains("private.txt"));
    harness.write(".hilt/config.json", json!({ "permissions": { "deny": ["Read(private.txt)"] } }).to_string());
    let told = write(&mut harness, "b.toy", "BAD").await;
    assert!(told.ends_with(CONFINED), "{told}");
}
