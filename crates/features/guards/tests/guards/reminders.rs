use hilt_guards::{DepthReminder, VerifyNudge};
use hilt_testkit::{Step, call, say};
use serde_json::{Value, json};

fn write(path: &str) -> Step {
    call("write", json!({"path": path, "content": "\n"}))
}

fn bash(command: &str) -> Step {
    call("bash", json!({ "command": command }))
}

#[tokio::test]
async fn dwelling_on_a_file_brings_one_reminder_of_the_task() {
    for (threshold, files, reminders) in [(3, "aaaaaaa", 1), (3, "aabaaba", 0), (0, "aaaaaaa", 0)] {
        let builder = crate::builder(DepthReminder).settings(json!({ "context_depth_reminder_threshold": threshold }));
        let mut h = builder.file("a", "1").file("b", "2").start().await;
        h.start("Rename the flag.", files.chars().map(|file| call("read", json!({ "path": file })))).await;
        h.outcome().await;
        let sent = h.model.last_request();
        assert_eq!(sent.notes().len(), reminders);
        assert!(
            sent.notes().iter().all(|note| note.contains("on a for 3 turns") && note.ends_with("Rename the flag."))
        );
    }
}

async fn nudges(file: (&str, &str), settings: Value, steps: Vec<Step>) -> Vec<String> {
    let mut h = crate::builder(VerifyNudge).settings(settings).file(file.0, file.1).start().await;
    h.run(steps).await;
    h.model.last_request().notes().iter().filter_map(|note| Some(note.split('`').nth(1)?.to_owned())).collect()
}

#[tokio::test]
async fn unchecked_code_gets_one_nudge_that_names_the_test_command() {
    let edits = || vec![write("a.rs"), bash("git status | head"), say("Done."), write("b.rs"), say("Done.")];
    assert_eq!(nudges(("Cargo.toml", ""), json!({}), edits()).await, ["cargo test"]);
    assert_eq!(nudges(("Makefile", "test: all\r\n"), json!({}), edits()).await, ["make test"]);
    assert_eq!(
        nudges(("package.json", "\u{feff}{\"scripts\": {\"test\": \"jest\"}}"), json!({}), edits()).await,
        ["npm test"]
    );
    assert_eq!(nudges(("Cargo.toml", ""), json!({"test_command": "./check"}), edits()).await, ["./check"]);
}

#[tokio::test]
async fn there_is_no_nudge_without_need_or_without_a_known_command() {
    for (file, settings, steps) in [
        (("Cargo.toml", ""), json!({}), vec![write("a.rs"), bash("cd . && sh -c true")]),
        (("Cargo.toml", ""), json!({}), vec![write("NOTES.MD")]),
        (("Cargo.toml", ""), json!({"test_command": ""}), vec![write("a.rs")]),
        (("Makefile", "all:\n"), json!({}), vec![write("a.c")]),
        (
            ("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\""}}"#),
            json!({}),
            vec![write("a.js")],
        ),
    ] {
        assert!(nudges(file, settings, steps).await.is_empty(), "{file:?}");
    }
}
