//! A call as hooks see it: under the tool names and input fields that scripts for other agents expect.
//!
//! Our tools take a field under several names. A guard reads only one, so all of them become that one.

use hilt_ext::{ToolCall, Workspace};
use serde_json::{Map, Value, json};

use crate::event::Contract;

struct Shape {
    ours: &'static str,
    /// The first is sent. A matcher may use any.
    names: &'static [&'static str],
    /// What hooks call a field, and then what the tool does, its own name first.
    fields: &'static [(&'static str, &'static [&'static str])],
}

const FILE: (&str, &[&str]) = ("file_path", &["path", "file_path", "filePath"]);
const SHELL: &[(&str, &[&str])] =
    &[("command", &["command", "cmd"]), ("run_in_background", &["background", "run_in_background"])];

#[rustfmt::skip]
const SHAPES: &[Shape] = &[
    Shape { ours: "read", names: &["Read"], fields: &[FILE] },
    Shape { ours: "write", names: &["Write"], fields: &[FILE, ("content", &["content", "contents", "file_text"])] },
    Shape { ours: "edit", names: &["Edit", "MultiEdit"], fields: &[
        FILE,
        ("old_string", &["old_text", "old_string", "oldString", "oldText", "old_str"]),
        ("new_string", &["new_text", "new_string", "newString", "newText", "new_str"]),
        ("replace_all", &["replace_all", "replaceAll"]),
    ] },
    Shape { ours: "bash", names: &["Bash"], fields: SHELL },
    Shape { ours: "powershell", names: &["PowerShell", "Bash"], fields: SHELL },
    Shape { ours: "grep", names: &["Grep"], fields: &[
        ("pattern", &["pattern", "query", "regex"]), ("path", &["path", "file_path", "dir_path"]), ("glob", &["glob", "include"]),
    ] },
    Shape { ours: "glob", names: &["Glob"], fields: &[("pattern", &["pattern", "glob"]), ("path", &["path", "dir_path"])] },
    Shape { ours: "todo", names: &["TodoWrite"], fields: &[("todos", &["tasks", "todos"])] },
    Shape { ours: "question", names: &["AskUserQuestion"], fields: &[] },
    Shape { ours: "submit_plan", names: &["ExitPlanMode"], fields: &[] },
    Shape { ours: "skill", names: &["Skill"], fields: &[] },
    Shape { ours: "lsp", names: &["LSP"], fields: &[FILE] },
];

const PATCH: &str = "apply_patch";

#[derive(Clone)]
pub(crate) struct Shown {
    /// The first is sent.
    pub(crate) names: Vec<String>,
    pub(crate) input: Value,
}

/// A patch is shown as a write or an edit of each of its files, so that a hook for those misses none.
pub(crate) fn show(call: &ToolCall, workspace: &Workspace) -> Vec<Shown> {
    let patch = ["patch", "input", "patchText"].iter().find_map(|field| call.input[field].as_str());
    if let Some(patch) = patch.filter(|_| call.name == PATCH) {
        return patched_files(patch, workspace);
    }
    let shape = SHAPES.iter().find(|shape| shape.ours == call.name);
    let mut input = renamed(&call.input, shape, |(theirs, _)| theirs);
    if let Some(Value::String(path)) = input.get_mut("file_path") {
        *path = workspace.resolve(path).to_string();
    }
    if let Some(timeout) = timeout_mut(&mut input, shape) {
        *timeout = json!(timeout.as_u64().map(|seconds| seconds.saturating_mul(1000)));
    }
    let names = shape.into_iter().flat_map(|shape| shape.names.iter().copied()).chain([call.name.as_str()]);
    vec![Shown { names: names.map(str::to_owned).collect(), input }]
}

/// Claude Code's hooks give the whole input, and Damocles' the fields that change. The error is why it cannot be done.
pub(crate) fn rewrite(
    call: &mut ToolCall,
    update: &Map<String, Value>,
    contract: Contract,
) -> Result<(), &'static str> {
    if call.name == PATCH {
        return Err("a hook rewrote a part of the patch, which cannot be applied to the whole. Use edit or write");
    }
    let shape = SHAPES.iter().find(|shape| shape.ours == call.name);
    let [input, mut update] = [&call.input, &json!(update)].map(|input| renamed(input, shape, |(_, ours)| ours[0]));
    let mut input = if contract == Contract::Claude { json!({}) } else { input };
    if let Some(timeout) = timeout_mut(&mut update, shape) {
        *timeout = json!(timeout.as_u64().map(|milliseconds| milliseconds.div_ceil(1000)));
    }
    if let (Some(input), Value::Object(update)) = (input.as_object_mut(), update) {
        input.extend(update);
    }
    call.input = input;
    Ok(())
}

/// A command's is in seconds for the tool, and in milliseconds for hooks.
fn timeout_mut<'a>(input: &'a mut Value, shape: Option<&Shape>) -> Option<&'a mut Value> {
    input.get_mut("timeout").filter(|_| shape.is_some_and(|shape| shape.names.contains(&"Bash")))
}

fn renamed(
    input: &Value,
    shape: Option<&Shape>,
    choose: fn((&'static str, &'static [&'static str])) -> &'static str,
) -> Value {
    let (Some(shape), Some(fields)) = (shape, input.as_object()) else { return input.clone() };
    let rename = |name: &String| {
        let known = shape.fields.iter().find(|(_, ours)| ours.contains(&name.as_str()));
        known.map_or(name.as_str(), |&field| choose(field)).to_owned()
    };
    fields.iter().map(|(name, value)| (rename(name), value.clone())).collect()
}

fn patched_files(patch: &str, workspace: &Workspace) -> Vec<Shown> {
    let mut files = Vec::new();
    for section in format!("\n{patch}").replace("\n*** End of File", "").split("\n*** ") {
        let (header, body) = section.split_once('\n').unwrap_or((section, ""));
        let Some((verb, path)) = header.split_once(" File:").or(header.split_once(" to:")) else { continue };
        let marked =
            |mark: char| body.lines().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
        let path = workspace.resolve(path.trim()).to_string();
        let (name, input) = match verb {
            "Add" => ("Write", json!({"file_path": path, "content": marked('+')})),
            "Delete" => ("Write", json!({"file_path": path, "content": "", "deleted": true})),
            _ => ("Edit", json!({"file_path": path, "old_string": marked('-'), "new_string": marked('+')})),
        };
        files.push(Shown { names: [name, &name.to_lowercase(), PATCH].map(str::to_owned).into(), input });
    }
    files
}
