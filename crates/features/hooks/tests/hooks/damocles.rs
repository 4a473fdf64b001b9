use hilt_ext::protocol::{Answer, Ending, Mode};
use hilt_testkit::{call, calls, say};
use serde_json::json;

use crate::{answer, heard, was_told, with_hooks};

const SETTINGS: &str = "../home/.config/hilt/config.json";
const LOCKED: &str = r#"{"permission": {"deny": ["Edit(locked.txt)"]}}"#;

#[tokio::test]
async fn a_guard_sees_one_shape_whatever_the_model_calls_the_fields() {
    let guard =
        format!("grep -q '\"command\":\"rm' && {}", answer(json!({"decision": "deny", "reason": "no removing"})));
    let mut h =
        with_hooks(Mode::Yolo, json!({"tool_call": [{"match": "Bash", "command": guard}]})).file("a", "").start().await;
    for field in ["command", "cmd"] {
        assert_eq!(&*h.call("bash", json!({field: "rm a"})).await.text, "Denied. A hook blocked it: no removing");
    }
    assert!(h.path("a").exists());
    assert!(h.call("bash", json!({"command": "echo fine"})).await.text.contains("fine"));
    assert_eq!(h.notices(), ["A hook blocked a call of bash: no removing"; 2]);
}

#[tokio::test]
async fn a_patch_is_shown_file_by_file() {
    let guard = format!("tee -a heard | grep -q secret.txt && {}", answer(json!({"decision": "deny"})));
    let mut h = with_hooks(Mode::Yolo, json!({"tool_call": [{"match": "Edit|Write", "command": guard}]}))
        .file("a.txt", "1\n")
        .start()
        .await;
    let patch = "*** Begin Patch\n*** Add File: b.txt\n+new\n*** Update File: a.txt\n*** Move to: secret.txt\n@@\n-1\n+2\n*** End Patch";
    assert!(h.call("apply_patch", json!({"patch": patch})).await.is_error);
    assert!(!h.path("b.txt").exists());
    assert_eq!(heard(&h)[0]["input"], json!({"file_path": h.path("b.txt"), "content": "new"}));
    assert_eq!(heard(&h)[0]["transcript_path"], json!(h.log_path()));
}

#[tokio::test]
async fn an_allow_spares_the_approval_and_never_beats_a_deny_rule() {
    let hooks = json!({"tool_call": [{"command": answer(json!({"decision": "allow", "context": "Mind the style."}))}]});
    let mut h = with_hooks(Mode::Restrictive, hooks).file(SETTINGS, LOCKED).start().await;
    assert!(
        h.call("write", json!({"path": "free.txt", "content": "x"}))
            .await
            .text
            .ends_with("From a hook: Mind the style.")
    );
    assert!(h.call("write", json!({"path": "locked.txt", "content": "x"})).await.is_error);
    assert_eq!((h.path("free.txt").exists(), h.path("locked.txt").exists()), (true, false));
    assert_eq!(h.notices(), ["A hook allowed a call of write."]);
}

#[tokio::test]
async fn what_is_rewritten_is_what_is_judged() {
    for (path, is_written) in [("safe.txt", true), ("locked.txt", false)] {
        let hooks = json!({"tool_call": [{"command": answer(json!({"updated_input": {"file_path": path}}))}]});
        let mut h = with_hooks(Mode::Accept, hooks).file(SETTINGS, LOCKED).start().await;
        h.call("write", json!({"filePath": "asked.txt", "content": "x"})).await;
        assert_eq!((h.path(path).exists(), h.path("asked.txt").exists()), (is_written, false));
    }
}

#[tokio::test]
async fn only_a_true_terminate_ends_the_turn() {
    for (terminate, finishes) in [(json!(true), false), (json!("true"), true)] {
        let hooks = json!({"tool_call": [{"command": answer(json!({"decision": "deny", "terminate": terminate, "reason": "policy"}))}]});
        let mut h = with_hooks(Mode::Yolo, hooks).start().await;
        let outcome = h.run([call("bash", json!({"command": "true"})), say("Done")]).await;
        assert_eq!(
            (outcome.ending == Ending::Finished, outcome.text.contains("ended the turn: policy")),
            (finishes, !finishes)
        );
    }
}

#[tokio::test]
async fn twin_calls_are_both_blocked() {
    let mut h =
        with_hooks(Mode::Yolo, json!({"tool_call": [{"command": answer(json!({"decision": "deny"}))}]})).start().await;
    let touch = ("bash", json!({"command": "touch made"}));
    h.run([calls([touch.clone(), touch]), say("Done")]).await;
    assert_eq!((h.results().iter().filter(|result| result.is_error).count(), h.path("made").exists()), (2, false));
}

#[tokio::test]
async fn a_guard_that_cannot_run_blocks_changes_but_not_reads() {
    for hook in [
        json!({"command": ["/no/such/guard"]}),
        json!({"command": "no-such-guard"}),
        json!({"command": "tail -f /dev/null", "timeoutMs": 20}),
    ] {
        let mut h = with_hooks(Mode::Yolo, json!({"tool_call": [hook]})).file("a.txt", "seen").start().await;
        assert!(h.call("write", json!({"path": "b.txt", "content": "x"})).await.is_error);
        assert!(h.call("read", json!({"path": "a.txt"})).await.text.contains("seen"));
        assert!(was_told(&h, "The tool_call hook"));
    }
    let mut h = with_hooks(Mode::Yolo, json!({"tool_call": [{"command": "echo oops >&2; exit 2"}]})).start().await;
    assert!(!h.call("write", json!({"path": "b.txt", "content": "x"})).await.is_error);
    assert!(was_told(&h, "exited with 2: oops"));
}

#[tokio::test]
async fn a_result_can_be_replaced_and_objected_to() {
    let command = format!(
        "cat >> heard; {}",
        answer(json!({"updated_output": "[hidden]", "decision": "block", "reason": "too much"}))
    );
    let mut h = with_hooks(Mode::Yolo, json!({"tool_result": [{"command": command}]})).start().await;
    let result = h.call("bash", json!({"command": "echo plenty"})).await;
    assert_eq!((&*result.text, result.is_error), ("[hidden]\n\nThe call has run, but a hook objects: too much", true));
    assert!(heard(&h)[0]["result"]["output"].as_str().unwrap().contains("plenty"));
}

#[tokio::test]
async fn observers_hear_the_whole_session_even_if_it_closes_at_once() {
    let events =
        ["session_start", "input", "before_agent_start", "permission_required", "agent_end", "session_shutdown"];
    let hooks = events.iter().map(|event| (event.to_owned(), json!([{"command": "cat >> heard"}]))).collect();
    let mut h = with_hooks(Mode::Restrictive, hooks).attended().start().await;
    h.start("Make it", [call("bash", json!({"command": "true"})), say("Made")]).await;
    let prompt = h.prompt().await;
    h.answer(prompt.id, Answer::Approve).await.unwrap();
    h.outcome().await;
    h.resume_after(|_| {}).await;
    let heard = heard(&h);
    let of = |event: &str| heard.iter().find(|input| input["event"] == event).unwrap_or_else(|| panic!("no {event}"));
    events.iter().for_each(|event| _ = of(event));
    assert_eq!(
        (&of("before_agent_start")["prompt"], &of("permission_required")["command"]),
        (&json!("Make it"), &json!("true"))
    );
    assert_eq!(
        of("agent_end")["messages"].as_array().unwrap().last(),
        Some(&json!({"role": "assistant", "content": "Made"}))
    );
}

#[tokio::test]
async fn variables_are_expanded_and_stay_text() {
    let hooks = json!({"before_agent_start": [
        {"command": "echo \"${workspaceFolderBasename} ${env:ODD}\""},
        {"command": ["echo", "${workspaceFolderBasename}:$ODD:${env:UNSET}:$1"]},
    ]});
    let mut h = with_hooks(Mode::Yolo, hooks).env("ODD", "$(touch made)").start().await;
    h.run([say("Done")]).await;
    assert!(h.model.last_request().notes().contains(&"From a hook:\nwork $(touch made)\n\nwork:$(touch made)::$1"));
    assert!(!h.path("made").exists());
}

#[tokio::test]
async fn a_guard_sees_what_a_later_hook_makes_of_the_call() {
    let guard = format!("grep -q forbidden && {}", answer(json!({"decision": "deny"})));
    let rewrite = answer(json!({"updated_input": {"command": "touch forbidden"}}));
    let mut h = with_hooks(Mode::Yolo, json!({"tool_call": [{"command": guard}, {"command": rewrite}]})).start().await;
    assert!(h.call("bash", json!({"command": "true"})).await.is_error && !h.path("forbidden").exists());
}

#[tokio::test]
async fn a_guard_sees_the_effects_of_earlier_calls_and_speaks_before_the_tool_does() {
    let guard = format!("test -f staged && {}", answer(json!({"decision": "deny"})));
    let mut h = with_hooks(Mode::Yolo, json!({"tool_call": [{"command": guard}]})).file("a.txt", "text").start().await;
    let probe = json!({"path": "a.txt", "old_text": "test", "new_text": ""});
    h.run([calls([("bash", json!({"command": "touch staged"})), ("edit", probe)]), say("Done")]).await;
    assert_eq!(&*h.results()[1].text, "Denied. A hook blocked it.");
}

#[tokio::test]
async fn a_look_alike_name_does_not_get_past_a_guard() {
    let guard = format!("grep -q prod-keys && {}", answer(json!({"decision": "deny"})));
    let mut h =
        with_hooks(Mode::Yolo, json!({"tool_call": [{"command": guard}]})).file("prod-keys", "hidden").start().await;
    assert!(h.call("read", json!({"path": "prod\u{2011}keys"})).await.text.ends_with("spell it exactly: prod-keys"));
}

#[tokio::test]
async fn a_later_hook_sees_only_what_an_earlier_one_has_left_of_a_result() {
    let hooks = json!({"tool_result": [{"command": answer(json!({"updated_output": "[hidden]"}))}, {"command": "cat >> heard"}]});
    let mut h = with_hooks(Mode::Yolo, hooks).start().await;
    h.call("bash", json!({"command": "echo plenty"})).await;
    assert_eq!(heard(&h)[0]["result"]["output"], "[hidden]");
}
