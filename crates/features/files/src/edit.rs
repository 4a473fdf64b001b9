//! The `edit` tool. A wrong match does more harm than a miss, so nothing but indentation may differ.

use std::iter;

use async_trait::async_trait;
use hilt_ext::{
    Exposure, HostRef, Prepared, Tool, ToolError,
    llm::{EditStyle, ModelInfo, ToolSpec},
    parse_input, spec,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    check::Call,
    diff,
    document::{self, Splice},
    indent::{self, Reindent},
    locate,
    plan::{Planner, Refusal},
};

const MAX_REPLACEMENTS: usize = 100_000;

pub(crate) struct EditTool(pub(crate) Planner);

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(alias = "file_path", alias = "filePath")]
    #[schemars(extend("x-path" = true))]
    path: String,
    #[serde(alias = "old_string", alias = "oldString", alias = "oldText", alias = "old_str")]
    old_text: String,
    #[serde(alias = "new_string", alias = "newString", alias = "newText", alias = "new_str")]
    new_text: String,
    /// Replace every exact match.
    #[serde(alias = "replaceAll")]
    replace_all: Option<bool>,
}

#[async_trait]
impl Tool for EditTool {
    fn spec(&self) -> ToolSpec {
        spec::<Input>("edit", include_str!("edit.md"))
    }

    fn exposure(&self, model: &ModelInfo) -> Exposure {
        match model.edit_style {
            EditStyle::Replace => Exposure::Loaded,
            EditStyle::Patch => Exposure::Deferred { group: "files".to_owned() },
        }
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let call = Call::with(&input);
        let input: Input = parse_input(input)?;
        let (old, new) = (document::with_lf(&input.old_text), document::with_lf(&input.new_text));
        if old.is_empty() {
            return Err(ToolError::new("old_text is empty. Quote the text to replace, or use write for a new file."));
        }
        if old == new {
            return Err(ToolError::new("old_text and new_text are the same, line ends aside. Nothing was changed."));
        }
        let replace = if input.replace_all == Some(true) { replace_all } else { replace_one };
        self.0
            .prepare("Edit", call, host, move |plan| {
                let path = plan.claim(&input.path)?;
                let document = plan.open(&path)?;
                let splices = replace(&document.text, &old, &new).map_err(|reason| Refusal::new(&path, reason))?;
                plan.splice(&path, &path, &document, &splices)
            })
            .await
    }
}

fn replace_all(text: &str, old: &str, new: &str) -> Result<Vec<Splice>, String> {
    match text.matches(old).count() {
        0 => replace_reindented(text, old, new),
        count if count > MAX_REPLACEMENTS || (count * new.len()) as u64 > document::MAX_BYTES => {
            Err(format!("{count} replacements are too many for one edit. Use a shell command."))
        }
        _ => Ok(text.match_indices(old).map(|(start, _)| splice_at(start, old, new)).collect()),
    }
}

fn replace_one(text: &str, old: &str, new: &str) -> Result<Vec<Splice>, String> {
    // Unlike `match_indices`, this finds `aa` twice in `aaa`.
    let find_after = |start: &usize| {
        let next = text.ceil_char_boundary(start + 1);
        text[next..].find(old).map(|ahead| next + ahead)
    };
    let starts: Vec<usize> = iter::successors(text.find(old), find_after).take(locate::MAX_PLACES + 1).collect();
    match starts.as_slice() {
        [] => replace_reindented(text, old, new),
        [start] => Ok(vec![splice_at(*start, old, new)]),
        _ => {
            let lines: Vec<usize> = starts.iter().map(|&start| text[..start].matches('\n').count()).collect();
            let lines = locate::list(&lines);
            Err(format!("old_text matches at lines {lines}. Quote more around the one you mean, or set replace_all."))
        }
    }
}

fn splice_at(start: usize, old: &str, new: &str) -> Splice {
    Splice { range: start..start + old.len(), text: new.to_owned() }
}

/// Matches whole lines, whatever their indentation.
fn replace_reindented(text: &str, old: &str, new: &str) -> Result<Vec<Splice>, String> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let quote: Vec<&str> = old.split_terminator('\n').collect();
    let starts = if old.trim().is_empty() { Vec::new() } else { locate::find(&lines, &quote, indent::unindented) };
    let start = match starts.as_slice() {
        [] => return Err(format!("old_text was not found. {}", locate::advise(&lines, &quote))),
        [start] => *start,
        _ => {
            let lines = locate::list(&starts);
            return Err(format!("old_text matches only with other indentation, at lines {lines}. Quote one exactly."));
        }
    };
    let new_lines: Vec<&str> = new.split('\n').collect();
    let reindented: Option<Vec<String>> = Reindent::infer(&lines, start, &quote, &new_lines)
        .and_then(|reindent| new_lines.iter().map(|line| reindent.apply(line)).collect());
    let Some(reindented) = reindented else {
        let place = locate::excerpt(&lines[start..start + quote.len()], start);
        return Err(format!("old_text is indented unlike the file. Quote it exactly:{place}"));
    };

    let (offsets, last) = (diff::line_starts(text), start + quote.len() - 1);
    let mut replacement = reindented.join("\n");
    let mut end = offsets[last] + lines[last].len();
    if old.ends_with('\n') && end < text.len() {
        end += 1;
    } else if old.ends_with('\n') && replacement.ends_with('\n') {
        // The file has no final newline, and gets none.
        replacement.pop();
    }
    Ok(vec![Splice { range: offsets[start]..end, text: replacement }])
}
