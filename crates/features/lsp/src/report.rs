//! What the model is told about a changed file.

use hilt_ext::{HostRef, Workspace, protocol::Level};
use hilt_sys::AbsPath;

use crate::{
    checker::Draft,
    hidden::Hidden,
    problem::Problem,
    source::{Text, one_line},
};

const MAX_SHOWN_PER_FILE: usize = 20;
const MAX_BYTES: usize = 4000;
const WITHHELD: &str = "(The message is withheld, as it refers to a secret or denied file.)";

pub(crate) struct Report {
    pub(crate) path: AbsPath,
    pub(crate) text: Text,
    pub(crate) new: Vec<Problem>,
    /// The server never said what the file's errors were before.
    pub(crate) may_be_old: bool,
    /// If some old errors are gone: how many are not.
    pub(crate) left_after_clearing: Option<usize>,
    pub(crate) is_pending: bool,
}

impl Report {
    pub(crate) fn new(path: AbsPath, text: Text) -> Self {
        Self { path, text, new: Vec::new(), may_be_old: false, left_after_clearing: None, is_pending: false }
    }

    /// For the user, who would otherwise not know why the model goes back to the file.
    fn notice(&self, server: &str, workspace: &Workspace) -> Option<String> {
        let (file, line) = (show(&self.path, workspace), self.new.first()?.position.line + 1);
        Some(match self.new.len() {
            1 => format!("{server} finds an error at {file}:{line}."),
            count => format!("{server} finds {count} errors in {file}, the first at line {line}."),
        })
    }

    fn lines(&self, server: &str, hidden: &Hidden, workspace: &Workspace) -> Vec<String> {
        let (file, mut lines) = (show(&self.path, workspace), Vec::new());
        if !self.new.is_empty() {
            lines.push(match self.may_be_old {
                true => format!("{server} finds errors in {file}, which may be older than your change:"),
                false => format!("{server} finds new errors in {file}:"),
            });
        }
        lines.extend(self.new.iter().take(MAX_SHOWN_PER_FILE).map(|Problem { position, message, note, related }| {
            let message = match note {
                _ if related.iter().any(|path| hidden.has(path)) => WITHHELD.to_owned(),
                Some(note) => format!("{message} Note: {note}"),
                None => message.clone(),
            };
            format!("  {}:{} {message}", position.line + 1, position.column_in(&self.text))
        }));
        if self.new.len() > MAX_SHOWN_PER_FILE {
            lines.push(format!("  and {} more", self.new.len() - MAX_SHOWN_PER_FILE));
        }
        lines.extend(self.left_after_clearing.map(|left| match left {
            0 => format!("{server} no longer reports the earlier errors in {file}."),
            left => format!("{server} no longer reports some earlier errors in {file}; {left} left."),
        }));
        if self.is_pending {
            lines.push(format!("{server}'s check of {file} is pending. You will be told if it finds new errors."));
        }
        lines
    }
}

/// The lines of the reports that are wanted, apart from those on hidden files.
pub(crate) async fn write(
    drafts: Vec<Draft>,
    is_wanted: fn(&Report) -> bool,
    server: &str,
    host: &HostRef,
) -> Vec<String> {
    if drafts.is_empty() {
        return Vec::new();
    }
    let (hidden, server, workspace) = (Hidden::now(host).await, server.to_owned(), host.workspace());
    let write = move || {
        let reports = drafts.into_iter().map(Draft::finish).filter(|it| is_wanted(it) && !hidden.has(&it.path));
        let (mut notices, mut lines) = (Vec::new(), Vec::new());
        for report in reports {
            notices.extend(report.notice(&server, &workspace));
            lines.extend(report.lines(&server, &hidden, &workspace));
        }
        (notices, lines)
    };
    let (notices, lines) = tokio::task::spawn_blocking(write).await.unwrap_or_default();
    notices.iter().for_each(|notice| host.notify(Level::Info, notice));
    lines
}

/// A real path, relative to the working folder even if that is reached through a link.
pub(crate) fn show(path: &AbsPath, workspace: &Workspace) -> String {
    let inside = path.strip_prefix(workspace.folder.real()).ok();
    one_line(&inside.map_or_else(|| path.to_string(), |inside| workspace.show(&workspace.folder.join(inside))), 1000)
}

/// Whole lines within the limit for errors, or a quarter of `budget` if that is less.
pub(crate) fn join(lines: &[String], budget: usize) -> Option<String> {
    let (text, left_out) = fit(lines, MAX_BYTES.min(budget / 4));
    let remark = if left_out > 0 { format!("\n[{left_out} more lines are left out.]") } else { String::new() };
    (!lines.is_empty()).then(|| text + &remark)
}

/// As many whole lines as fit, and how many do not.
pub(crate) fn fit(lines: &[String], max_bytes: usize) -> (String, usize) {
    let mut bytes = 0;
    let fits = |line: &&String| {
        bytes += line.len() + 1;
        bytes <= max_bytes
    };
    let count = lines.iter().take_while(fits).count();
    (lines[..count].join("\n"), lines.len() - count)
}
