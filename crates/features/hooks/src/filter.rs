//! Which occurrences of its event a hook is for.

use globset::{GlobBuilder, GlobMatcher};
use regex_automata::meta::Regex;

use crate::{
    event::{Contract, Event},
    shape::Shown,
};

pub(crate) struct Matcher {
    pub(crate) written: String,
    /// With none, all match.
    pattern: Option<Regex>,
}

impl Matcher {
    pub(crate) fn new(written: &str, event: Event) -> Result<Self, String> {
        let is_list = written.chars().all(|one| one.is_ascii_alphanumeric() || "_-|, ".contains(one));
        let pattern = match event.contract {
            _ if matches!(written, "" | "*") => None,
            Contract::Damocles if !event.moment.is_about_a_tool() => None,
            // `Edit` is then not `NotebookEdit`.
            Contract::Claude if is_list => Some(format!("^({})$", written.replace(' ', "").replace(',', "|"))),
            _ => Some(written.to_owned()),
        };
        let pattern = pattern.map(|pattern| {
            Regex::new(&pattern)
                .map_err(|_| format!("{written:?} is no regular expression that hilt can use (it has no look-around)"))
        });
        Ok(Self { written: written.to_owned(), pattern: pattern.transpose()? })
    }

    /// An event that has no names, such as a stop, matches.
    pub(crate) fn matches(&self, names: &[String]) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| names.is_empty() || names.iter().any(|name| pattern.is_match(name)))
    }
}

/// Claude Code's `if`, such as `Bash(git push:*)` or `Edit(*.ts)`. In doubt it holds, since the hook may be a guard.
pub(crate) struct Condition {
    tool: String,
    argument: Option<GlobMatcher>,
}

impl Condition {
    pub(crate) fn new(written: &str) -> Result<Self, String> {
        let Some((tool, argument)) = written.strip_suffix(')').and_then(|open| open.split_once('(')) else {
            return Ok(Self { tool: written.to_owned(), argument: None });
        };
        let start = argument.strip_suffix(":*").or(argument.strip_suffix(" *"));
        let pattern = match start {
            // A command can stand anywhere in a line.
            _ if tool == "Bash" => {
                format!("*{}*", globset::escape(start.unwrap_or(argument)).replace("[*]", "*").trim_matches('*'))
            }
            // A path counts from any folder, and with all that is below it.
            _ => format!(
                "**/{}{{,/**}}",
                argument.trim_start_matches("./").trim_start_matches(['~', '/']).trim_end_matches("/**")
            ),
        };
        let glob = GlobBuilder::new(&pattern)
            .empty_alternates(true)
            .build()
            .map_err(|error| format!("{written:?} is no rule: {}", error.kind()))?;
        Ok(Self { tool: tool.to_owned(), argument: Some(glob.compile_matcher()) })
    }

    pub(crate) fn holds(&self, call: &Shown) -> bool {
        let command = call.input["command"].as_str().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        let text = command.as_deref().or(call.input["file_path"].as_str());
        call.names.contains(&self.tool)
            && self.argument.as_ref().is_none_or(|glob| text.is_none_or(|text| glob.is_match(text)))
    }
}
