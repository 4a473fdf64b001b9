//! The file tools, as a model meets them through the engine.

#![expect(clippy::unwrap_used, reason = "a broken test set-up should panic")]

mod bytes;
#[cfg(unix)]
mod disk;
mod edit;
mod outline;
mod patch;
mod read;
mod session;
mod syntax;
mod write;

use hilt_ext::llm::ToolResult;
use hilt_files::Files;
use hilt_testkit::{Harness, say};
use serde_json::{Value, json};

/// A session whose folder holds one file, `f`.
async fn with_file(content: impl AsRef<[u8]>) -> Harness {
    Harness::builder().with(Files).file("f", content).start().await
}

fn edit(old: &str, new: &str) -> Value {
    json!({ "path": "f", "old_text": old, "new_text": new })
}

fn write(content: &str) -> Value {
    json!({ "path": "f", "content": content })
}

fn patch(body: &str) -> Value {
    json!({ "patch": format!("*** Begin Patch\n{body}\n*** End Patch") })
}

async fn read(hilt: &mut Harness, path: &str) -> String {
    hilt.call("read", json!({ "path": path })).await.text.to_string()
}

/// Reads `f`, and makes one call. It must leave the expected bytes, or fail with the expected words and change nothing.
async fn check(tool: &str, before: impl AsRef<[u8]>, input: Value, expected: Result<&[u8], &str>) {
    let mut hilt = with_file(&before).await;
    read(&mut hilt, "f").await;
    let result = hilt.call(tool, input.clone()).await;
    match expected {
        Ok(_) => assert_done(&result),
        Err(words) => assert_refused(&result, words),
    }
    let wanted = expected.unwrap_or(before.as_ref());
    assert_eq!(hilt.read("f").escape_ascii().to_string(), wanted.escape_ascii().to_string(), "after {input}");
}

#[track_caller]
fn assert_done(result: &ToolResult) {
    assert!(!result.is_error, "{}", result.text);
}

#[track_caller]
fn assert_refused(result: &ToolResult, words: &str) {
    assert!(result.is_error && result.text.contains(words), "expected {words:?} in {result:?}");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[tokio::test]
async fn a_model_is_offered_the_tool_it_was_trained_on_in_few_bytes() {
    for (model, tool) in [("test", "edit"), ("test-patch", "apply_patch")] {
        let mut hilt = Harness::builder().with(Files).model(model).start().await;
        hilt.run([say("Hello.")]).await;
        let tools = hilt.model.last_request().tools;
        let mut names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        names.retain(|name| !["read", "write"].contains(name));
        assert_eq!(names, [tool]);
        assert!(serde_json::to_string(&tools).unwrap().len() < 2000);
    }
}
