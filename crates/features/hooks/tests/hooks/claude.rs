use hilt_ext::protocol::{Ending, Mode};
use hilt_testkit::{Builder, call, say};
use serde_json::{Value, json};

use crate::{answer, heard, session, was_told};

fn with_hook(mode: Mode, event: &str, matcher: &str, hook: Value) -> Builder {
    let settings = json!({"hooks": {event: [{"matcher": matcher, "hooks": [hook]}]}});
    session(mode).file("../home/.claude/settings.json", settings.to_string())
}

fn command(line: impl Into<String>) -> Value {
    json!({"type": "command", "command": line.into()})
}

#[tokio::test]
async fn only_exit_code_two_blocks() {
    for (code, is_blocked) in [(2, true), (1, false), (127, false)] {
        let hook = command(format!("cat >> heard; echo 'not there' >&2; exit {code}"));
        let mut h = with_hook(Mode::Accept, "PreToolUse", "Edit|MultiEdit", hook).file("a.txt", "old").start().await;
        h.call("read", json!({"path": "a.txt"})).await;
        let result = h.call("edit", json!({"path": "a.txt", "old_text": "old", "new_text": "new"})).await;
        assert_eq!((result.text.contains("not there"), h.read("a.txt") == b"old"), (is_blocked, is_blocked));
        assert!(was_told(&h, "not there"));
        let [input] = &heard(&h)[..] else { panic!("the read was matched") };
        assert_eq!(
            input["tool_input"],
            json!({"file_path": h.path("a.txt"), "old_string": "old", "new_string": "new"})
        );
        assert_eq!(
            [&input["hook_event_name"], &input["tool_name"], &input["permission_mode"]],
            ["PreToolUse", "Edit", "acceptEdits"]
        );
    }
}

#[tokio::test]
async fn a_hook_can_ask_where_the_mode_would_not() {
    let asks = answer(
        json!({"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "it is Friday"}}),
    );
    let mut hook = command(asks);
    hook["if"] = json!("Bash(git push:*)");
    let mut h = with_hook(Mode::Yolo, "PreToolUse", "Bash", hook).start().await;
    assert!(
        h.call("bash", json!({"command": "true && git  push"}))
            .await
            .text
            .contains("A hook asks for approval: it is Friday")
    );
    assert!(!h.call("bash", json!({"command": "true"})).await.is_error);
}

#[tokio::test]
async fn a_permission_request_is_answered_for_the_user() {
    for (behavior, notice) in
        [("allow", "A hook approved a call of write."), ("deny", "A hook declined a call of write.")]
    {
        let hook = command(answer(json!({"hookSpecificOutput": {"decision": {"behavior": behavior}}})));
        let mut h = with_hook(Mode::Standard, "PermissionRequest", "*", hook).attended().start().await;
        h.call("write", json!({"path": "a.txt", "content": "x"})).await;
        assert_eq!((h.path("a.txt").exists(), h.notices()), (behavior == "allow", vec![notice.to_owned()]));
    }
}

#[tokio::test]
async fn a_stop_hook_sends_the_model_back_and_is_told_that_it_has() {
    let hook = command("grep -q '\"stop_hook_active\":true' || { echo 'Run the tests' >&2; exit 2; }");
    let mut h = with_hook(Mode::Yolo, "Stop", "", hook).start().await;
    assert_eq!(h.run([say("Done"), say("Tested")]).await.text, "Tested");
    assert!(h.model.last_request().notes().iter().any(|note| note.ends_with("Run the tests")));
    assert!(was_told(&h, "sent the model back"));
}

#[tokio::test]
async fn a_blocked_message_never_reaches_the_model() {
    let mut h = with_hook(
        Mode::Yolo,
        "UserPromptSubmit",
        "",
        command(answer(json!({"decision": "block", "reason": "a password"}))),
    )
    .start()
    .await;
    let outcome = h.run([]).await;
    assert!(h.model.requests().is_empty());
    assert!(outcome.text.contains("a password") || was_told(&h, "a password"));
}

#[tokio::test]
async fn what_a_start_hook_prints_is_appended_for_its_sources_alone() {
    let mut h = with_hook(
        Mode::Yolo,
        "SessionStart",
        "resume|compact",
        command("tee -a heard >/dev/null; echo 'On call: Ada'"),
    )
    .start()
    .await;
    h.run([say("One")]).await;
    let first = h.model.last_request();
    assert!(!first.notes().iter().any(|note| note.contains("On call")));
    h.resume().await;
    h.run([say("Two")]).await;
    assert!(
        h.model.last_request().extends(&first)
            && h.model.last_request().notes().contains(&"From a hook:\nOn call: Ada")
    );
    assert_eq!(heard(&h).iter().map(|input| &input["source"]).collect::<Vec<_>>(), ["resume"]);
}

#[tokio::test]
async fn a_compaction_is_announced() {
    let mut h = with_hook(Mode::Yolo, "PreCompact", "manual", command("cat >> heard")).start().await;
    for _ in 0..3 {
        h.run([say(&"A long answer. ".repeat(4000))]).await;
    }
    h.model.play_aside([say("A summary")]);
    h.command("/compact", []).await;
    assert_eq!(heard(&h)[0]["trigger"], "manual");
}

#[tokio::test]
async fn continue_false_ends_the_run_after_the_call() {
    let mut h = with_hook(
        Mode::Yolo,
        "PostToolUse",
        "Bash",
        command(answer(json!({"continue": false, "stopReason": "enough"}))),
    )
    .start()
    .await;
    let outcome = h.run([call("bash", json!({"command": "touch made"}))]).await;
    assert!(outcome.ending != Ending::Finished && outcome.text.contains("enough") && h.path("made").exists());
}

#[tokio::test]
async fn a_background_hook_does_not_hold_up_the_run_and_can_wake_the_model() {
    let mut hook = command("cat gate; echo 'A flaw' >&2; exit 2");
    (hook["asyncRewake"], hook["rewakeMessage"]) = (json!(true), json!("Review:"));
    let mut h = with_hook(Mode::Yolo, "PostToolUse", "Bash", hook).attended().start().await;
    h.call("bash", json!({"command": "mkfifo gate"})).await;
    h.model.play([say("Mended")]);
    let gate = h.path("gate");
    tokio::task::spawn_blocking(move || std::fs::write(gate, "")).await.unwrap().unwrap();
    assert_eq!(h.outcome().await.text, "Mended");
    assert!(h.model.last_request().notes().iter().any(|note| note.contains("Review:\nA flaw")));
}

#[tokio::test]
async fn a_hook_cannot_approve_what_an_ask_rule_keeps_for_the_user() {
    let hook = command(answer(json!({"hookSpecificOutput": {"decision": {"behavior": "allow"}}})));
    let rules = json!({"permission": {"ask": ["Edit(a.txt)"]}}).to_string();
    let mut h = with_hook(Mode::Standard, "PermissionRequest", "", hook)
        .file("../home/.config/hilt/config.json", rules)
        .start()
        .await;
    for path in ["a.txt", ".hilt/hooks.json"] {
        assert!(h.call("write", json!({"path": path, "content": "{}"})).await.is_error, "{path}");
    }
}

#[tokio::test]
async fn a_condition_on_a_path_holds_however_it_is_anchored() {
    for (rule, holds) in
        [("Write(.env)", true), ("Write(/src/**)", true), ("Write(./src/app)", true), ("Write(*.ts)", false)]
    {
        let mut h = with_hook(Mode::Yolo, "PreToolUse", "", json!({"command": "exit 2", "if": rule})).start().await;
        assert_eq!(h.call("write", json!({"path": "src/app/.env", "content": ""})).await.is_error, holds, "{rule}");
    }
}
