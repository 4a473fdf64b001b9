//! The `read` tool. Whatever the path leads to, it must answer soon, in bounded memory and within the budget.

mod folder;
mod outline;
mod page;
pub(crate) mod picture;

use std::{
    fs::File,
    io::{self, Read},
    sync::Arc,
};

use async_trait::async_trait;
use hilt_ext::{
    Effect, HostRef, Output, Prepared, Running, Tool, ToolError, blocking, llm::ToolSpec, parse_input, spec,
};
use hilt_sys::{AbsPath, format::Format};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::page::{Lines, Window};
use crate::{
    document,
    ledger::{Ledger, Novelty, Sighting},
    names,
};

/// How much of a file that is too large to hold is used to tell its format.
const SAMPLE_BYTES: u64 = 64 << 10;

pub(crate) struct ReadTool(pub(crate) Arc<Ledger>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(alias = "file_path", alias = "filePath")]
    #[schemars(extend("x-path" = true))]
    path: String,
    /// The first line to read, counted from 1.
    offset: Option<usize>,
    /// The most lines to read.
    limit: Option<usize>,
}

#[async_trait]
impl Tool for ReadTool {
    fn spec(&self) -> ToolSpec {
        spec::<Input>("read", include_str!("read/read.md"))
    }

    async fn prepare(&self, input: Value, host: &HostRef) -> Result<Prepared, ToolError> {
        let Input { path, offset, limit } = parse_input(input)?;
        let window = Window::new(offset, limit, host.output_budget());
        let (ledger, session) = (self.0.clone(), host.clone());
        let path = blocking(move || Ok(names::resolve(&session.workspace(), &path))).await?;
        let name = host.workspace().show(&path);
        Ok(Prepared::new(format!("Read {name}"), vec![Effect::Read(path.clone())], move |running| {
            blocking(move || {
                read(&path, window, &ledger, &running).map_err(|error| match error.kind() {
                    io::ErrorKind::NotFound => {
                        ToolError::new(format!("{name}: {}", names::explain_missing(&running.host.workspace(), &path)))
                    }
                    _ => ToolError::new(format!("{name}: {error}.")),
                })
            })
        }))
    }
}

fn read(path: &AbsPath, window: Window, ledger: &Ledger, running: &Running) -> io::Result<Output> {
    let file = match hilt_sys::fs::open_regular(path) {
        Err(error) if error.kind() == io::ErrorKind::IsADirectory => {
            return folder::list(path, window).map(Output::text);
        }
        opened => opened?,
    };
    let size = file.metadata()?.len();
    let (start, rest) = load(file, size)?;
    if let Some(format) = picture::format_of(&start) {
        return picture::show(path, format, &running.host);
    }
    let Some(format) = Format::of(&start) else {
        return Err(io::Error::other(format!("it is a binary file of {size} bytes, and cannot be shown as text")));
    };
    if let Some(rest) = rest {
        let page = Lines::new(start.as_slice().chain(rest), format, running).page(window)?;
        return Ok(Output::text(page.render(None)));
    }

    let mut lines = Lines::new(start.as_slice(), format, running);
    let page = lines.page(window)?;
    let line_count = lines.count()?;
    let is_outlined = page.has_more && !window.was_chosen;
    let (page, outline) = match is_outlined.then(|| outline::of(path, &start, format, window, &running.host)).flatten()
    {
        Some(outline) => (Lines::new(start.as_slice(), format, running).page(window.beginning())?, outline),
        None => (page, String::new()),
    };
    let text = outline + &page.render(Some(line_count));
    let sighting = Sighting { contents: &start, line_count, lines: &page.uncut, page: &text };
    Ok(match ledger.note_read(&running.host, path, &sighting) {
        Novelty::Repeated if !page.uncut.is_empty() => Output::text("[Unchanged since you last read these lines.]"),
        _ => Output::text(text),
    })
}

/// All of a file that is small enough to be changed. Of any other, the start and the handle to the rest.
fn load(file: File, size: u64) -> io::Result<(Vec<u8>, Option<File>)> {
    let limit = if size <= document::MAX_BYTES { document::MAX_BYTES + 1 } else { SAMPLE_BYTES };
    let mut start = Vec::with_capacity(limit.min(size + 1) as usize);
    let length = (&file).take(limit).read_to_end(&mut start)?;
    Ok((start, (length as u64 == limit).then_some(file)))
}
