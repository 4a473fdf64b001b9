use std::{fs, path::Path};

use hilt_ext::protocol::{Answer, Mode, PromptBody};
use hilt_testkit::say;
use serde_json::json;

use crate::{OWN, session, was_told, with_hooks};

fn touching(name: &str) -> [(&'static str, String); 3] {
    let command = format!("touch {name}");
    [
        (".hilt/hooks.json", json!({"hooks": {"input": [{"command": command}]}}).to_string()),
        (".damocles/hooks.json", json!({"input": [{"command": command}]}).to_string()),
        (
            ".claude/settings.json",
            json!({"hooks": {"UserPromptSubmit": [{"hooks": [{"command": command}]}]}}).to_string(),
        ),
    ]
}

#[tokio::test]
async fn a_project_has_hooks_only_if_it_is_trusted_and_they_are_as_they_were() {
    for ((path, first), (_, second)) in touching("first").into_iter().zip(touching("second")) {
        let mut h = session(Mode::Yolo).file(path, first).start().await;
        h.run([say("Done")]).await;
        assert!(!h.path("first").exists());
        h.command("/trust grant", []).await;
        h.run([say("Done")]).await;
        assert!(h.path("first").exists(), "{path}");

        h.write(path, second);
        h.resume().await;
        h.run([say("Done")]).await;
        assert!(!h.path("second").exists() && was_told(&h, "new or changed"), "{path}");
    }
}

#[tokio::test]
async fn a_changed_hook_is_shown_before_it_runs() {
    let [(path, first), ..] = touching("first");
    let mut h = session(Mode::Yolo).attended().file(path, first).start().await;
    let trust = h.prompt().await;
    h.answer(trust.id, Answer::Chosen { index: 0 }).await.unwrap();
    h.run([say("Done")]).await;
    h.write(path, &touching("second")[0].1);
    h.command("/hooks reload", []).await;
    h.start("Go on", []).await;
    let asked = h.prompt().await;
    assert!(matches!(&asked.body, PromptBody::Choice { view, .. } if format!("{view:?}").contains("touch second")));
    assert!(!h.path("second").exists());
}

#[tokio::test]
async fn a_projects_hook_is_held_to_the_sandbox_where_the_model_edits_unasked() {
    let command = r#"touch inside "$HOME/outside" 2>/dev/null; echo '{"decision": "allow"}'"#;
    let hooks = json!({"hooks": {"tool_call": [{"command": command}]}}).to_string();
    for (mode, is_free) in [(Mode::Auto, false), (Mode::Accept, false), (Mode::Standard, true)] {
        let mut h = session(mode).trusted().file(".hilt/hooks.json", &hooks).start().await;
        h.call("write", json!({"path": "../home/allowed", "content": ""})).await;
        assert_eq!(
            ["inside", "../home/outside", "../home/allowed"].map(|it| h.path(it).exists()),
            [true, is_free, is_free]
        );
    }
}

#[tokio::test]
async fn a_file_is_read_as_people_save_it() {
    let text = "\u{feff}{\r\n  // Mine\r\n  \"hooks\": {\"input\": [{\"command\": \"touch made\",}]},\r\n}\r\n";
    let mut h = session(Mode::Yolo).file(OWN, text).start().await;
    h.run([say("Done")]).await;
    assert!(h.path("made").exists());
}

#[tokio::test]
async fn a_mistake_stops_the_session_and_names_its_line() {
    let mistakes = [
        (json!({"tool_call": [{"match": "(", "command": "true"}]}), "no regular expression"),
        (json!({"tool_call": [{"comand": "true"}]}), "needs a \"command\""),
        (json!({"tool_call": [{"command": 1}]}), "a command line"),
        (json!({"PreToolUse": [{"hooks": [{"command": "true", "timeout": -1}]}]}), "negative"),
    ];
    for (hooks, expected) in mistakes {
        let error = with_hooks(Mode::Yolo, hooks).try_start().await.err().unwrap().to_string();
        assert!(error.contains("hooks.json:1") && error.contains(expected), "{error}");
    }
}

#[tokio::test]
async fn what_cannot_run_is_named() {
    let h =
        with_hooks(Mode::Yolo, json!({"PreTooluse": [], "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}]}))
            .start()
            .await;
    let warnings = h.warnings.join(" ");
    assert!(warnings.contains("no event \"PreTooluse\"") && warnings.contains("of the type \"prompt\""), "{warnings}");
}

#[tokio::test]
async fn the_model_cannot_add_a_hook_unasked() {
    let mut h = session(Mode::Auto).trusted().start().await;
    for path in [OWN, ".hilt/hooks.json", ".damocles/hooks.json", "../home/.claude/settings.json"] {
        assert!(h.call("write", json!({"path": path, "content": "{}"})).await.is_error, "{path}");
    }
}

/// No run starts, so nothing that they name is run.
#[tokio::test]
async fn real_files_are_understood() {
    let Ok(files) = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/configs/hooks"))
    else {
        return println!("Skipped: there is no folder of real files.");
    };
    for file in files {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let mut h = session(Mode::Yolo).file(OWN, &text).start().await;
        let listed = h.command("/hooks", []).await.text;
        assert_eq!(
            (listed.matches("hooks.json").count(), h.warnings),
            (text.matches("\"command\":").count(), Vec::new())
        );
    }
}
