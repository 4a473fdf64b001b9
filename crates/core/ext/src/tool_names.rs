//! What other agents call our tools: Claude Code (old names too), Codex, dirge, pi and opencode.
//!
//! Some of theirs do only part of what ours does. Granting one grants ours, but forbidding one must not forbid ours:
//! a user who turns off `NotebookEdit` still wants files edited.

use schemars::JsonSchema;
use serde::Deserialize;

/// Our tool that does the same job. Letter case and underscores do not count.
pub fn equivalent(name: &str) -> Option<&'static str> {
    TOOLS.iter().find(|tool| tool.names().any(|known| are_alike(known, name))).map(|tool| tool.name)
}

/// Our tool that does this job, and maybe more.
pub fn nearest(name: &str) -> Option<&'static str> {
    let does_more = || TOOLS.iter().find(|tool| tool.narrower.iter().any(|known| are_alike(known, name)));
    equivalent(name).or_else(|| Some(does_more()?.name))
}

/// `name` itself, and every name that is equivalent to it.
pub fn all_names(name: &str) -> impl Iterator<Item = &str> {
    let known = TOOLS.iter().filter(move |tool| tool.name == name).flat_map(|tool| tool.same.iter().copied());
    std::iter::once(name).chain(known)
}

/// The tools that forbidding `name` forbids. One that stands in for another would be a way round it.
pub fn forbidden_by(name: &str) -> Vec<&str> {
    match equivalent(name).unwrap_or(name) {
        "edit" => vec!["edit", "apply_patch"],
        "bash" => vec!["bash", "powershell"],
        tool => vec![tool],
    }
}

pub fn class(name: &str) -> Class {
    let known = nearest(name).and_then(|ours| TOOLS.iter().find(|tool| tool.name == ours));
    let is_mcp = name.starts_with("mcp__") || name == "mcp_tool" || name.starts_with("mcp_tool:");
    known.map_or(if is_mcp { Class::Mcp } else { Class::Other }, |tool| tool.class)
}

/// The kind of thing that a tool does, which dirge's rules call `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    Read,
    Edit,
    Execute,
    Network,
    Mcp,
    Memory,
    Skill,
    Agent,
    Meta,
    Other,
}

struct Tool {
    name: &'static str,
    class: Class,
    same: &'static [&'static str],
    narrower: &'static [&'static str],
}

#[rustfmt::skip]
static TOOLS: [Tool; 21] = [
    tool("read", Class::Read, &["read_file", "View"], &["NotebookRead", "view_image"]),
    tool("write", Class::Edit, &["write_file", "Replace"], &[]),
    tool("edit", Class::Edit, &["MultiEdit", "edit_file"], &["NotebookEdit"]),
    tool("apply_patch", Class::Edit, &["patch"], &[]),
    tool("bash", Class::Execute, &["shell", "local_shell", "shell_command", "exec_command", "container.exec"], &[]),
    tool("powershell", Class::Execute, &["pwsh"], &[]),
    tool("job", Class::Meta, &["BashOutput", "TaskOutput"], &["KillShell", "KillBash", "TaskStop", "write_stdin"]),
    tool("grep", Class::Read, &["grep_files", "GrepTool"], &[]),
    tool("glob", Class::Read, &["find", "find_files", "GlobTool", "LS", "list", "list_dir"], &[]),
    tool("todo", Class::Meta, &["TodoWrite", "write_todo_list", "update_plan"],
        &["TodoRead", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate"]),
    tool("question", Class::Meta, &["AskUserQuestion", "request_user_input"], &[]),
    tool("tool_search", Class::Meta, &[], &[]),
    tool("skill", Class::Skill, &[], &["SlashCommand"]),
    tool("submit_plan", Class::Meta, &["ExitPlanMode", "plan_exit"], &[]),
    tool("task", Class::Agent, &["Agent", "dispatch_agent", "spawn_agent"], &["task_status"]),
    tool("code", Class::Read, &[],
        &["list_symbols", "get_symbol_body", "find_definition", "find_callers", "find_callees", "repo_overview"]),
    tool("lsp", Class::Read, &[], &[]),
    tool("webfetch", Class::Network, &["WebFetchTool"], &[]),
    tool("websearch", Class::Network, &[], &[]),
    tool("memory", Class::Memory, &[], &[]),
    tool("session_search", Class::Memory, &[], &[]),
];

const fn tool(
    name: &'static str,
    class: Class,
    same: &'static [&'static str],
    narrower: &'static [&'static str],
) -> Tool {
    Tool { name, class, same, narrower }
}

impl Tool {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.same.iter().copied())
    }
}

fn are_alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_stands_for_two_tools() {
        for tool in &TOOLS {
            tool.names().for_each(|name| assert_eq!(equivalent(name), Some(tool.name), "{name}"));
            for name in tool.narrower {
                assert_eq!((equivalent(name), nearest(name)), (None, Some(tool.name)), "{name}");
            }
        }
    }

    #[test]
    fn case_and_underscores_do_not_count() {
        assert_eq!(
            ["WebFetch", "web_fetch", "ToolSearch", "Ls"].map(equivalent).map(Option::unwrap),
            ["webfetch", "webfetch", "tool_search", "glob"]
        );
        assert_eq!(["mcp__a__b", "Agent", "deploy"].map(class), [Class::Mcp, Class::Agent, Class::Other]);
    }
}
