//! The one way to a write. A tool says what should change, and the plan refuses what would lose work.
//!
//! Planning touches nothing, and its steps hold the contents that they expect, since the user may take their time.

use std::{ops::Range, sync::Arc};

use hilt_ext::{Effect, HostRef, Output, Prepared, Secrets, ToolError, blocking, protocol::ChangedFile};
use hilt_sys::AbsPath;

use crate::{
    check::{Call, SyntaxCheck},
    commit::{self, Step},
    diff::Preview,
    document::{self, Document, Splice},
    ledger::{Knowledge, Ledger, Version},
    names, placeholder,
};

/// What a session knows that bears on its writes.
#[derive(Clone)]
pub(crate) struct Planner {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) syntax: Arc<SyntaxCheck>,
}

impl Planner {
    /// Prepares the call that `build` plans. `verb` starts its title.
    pub(crate) async fn prepare(
        &self,
        verb: &'static str,
        call: Call,
        host: &HostRef,
        build: impl FnOnce(&mut Plan) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<Prepared, ToolError> {
        let mut plan = Plan {
            host: host.clone(),
            ledger: self.ledger.clone(),
            syntax: self.syntax.clone(),
            call,
            syntax_errors: Vec::new(),
            paths: Vec::new(),
            steps: Vec::new(),
            known: Vec::new(),
            preview: Preview::default(),
            report: Vec::new(),
            changed: Vec::new(),
        };
        blocking(move || {
            let outcome = build(&mut plan);
            Ok(plan.finish(verb, outcome))
        })
        .await
    }
}

pub(crate) struct Plan {
    host: HostRef,
    ledger: Arc<Ledger>,
    syntax: Arc<SyntaxCheck>,
    call: Call,
    /// Of all its files, so that one refusal tells of everything that a repeat would let through.
    syntax_errors: Vec<String>,
    paths: Vec<AbsPath>,
    steps: Vec<Step>,
    /// The files that the model will know completely, with their new contents, and what an edit made those from.
    known: Vec<(AbsPath, Arc<[u8]>, Option<Version>)>,
    preview: Preview,
    report: Vec<String>,
    changed: Vec<ChangedFile>,
}

pub(crate) struct Refusal {
    path: AbsPath,
    reason: String,
}

impl Refusal {
    pub(crate) fn new(path: &AbsPath, reason: impl Into<String>) -> Self {
        Self { path: path.clone(), reason: reason.into() }
    }
}

impl Plan {
    /// Names a file that the call is about. Each is planned from what is on disk, so none can be named twice.
    pub(crate) fn claim(&mut self, written: &str) -> Result<AbsPath, Refusal> {
        let path = names::resolve(&self.host.workspace(), written);
        if let Some(earlier) = self.paths.iter().find(|earlier| earlier.overlaps(&path)) {
            let earlier = self.show(earlier);
            return Err(Refusal::new(&path, format!("this call also changes {earlier}. Name each file once.")));
        }
        self.paths.push(path.clone());
        Ok(path)
    }

    pub(crate) fn open(&self, path: &AbsPath) -> Result<Document, Refusal> {
        existing(path)?.ok_or_else(|| Refusal::new(path, names::explain_missing(&self.host.workspace(), path)))
    }

    /// Creates a file, or replaces all of its text.
    pub(crate) fn put(&mut self, path: &AbsPath, content: &str) -> Result<(), Refusal> {
        let name = self.show(path);
        let Some(old) = existing(path)? else {
            check_text(path, "", content)?;
            let text = document::with_lf(content);
            self.check_syntax(path, "", &text);
            let (lines, _) = self.preview.add(None, Some((&name, &text)));
            self.count(path, (lines, 0));
            let new: Arc<[u8]> = content.as_bytes().into();
            self.known.push((path.clone(), new.clone(), None));
            self.steps.push(Step::Create { path: path.clone(), new });
            self.report.push(format!("Created {name} (+{lines})."));
            return Ok(());
        };
        let text = document::with_lf(content.trim_start_matches('\u{feff}'));
        if text == old.text {
            self.report.push(format!("{name} already has this content."));
            return Ok(());
        }
        self.require_known(path, &old)?;
        let whole = Splice { range: 0..old.text.len(), text };
        // An empty file has no style to keep.
        let new = if old.bytes.is_empty() { Document::verbatim(content) } else { apply(path, &old, &[whole])? };
        self.known.push((path.clone(), new.bytes.clone(), None));
        self.change(path, path, &old, &new)
    }

    /// Changes parts of a file, which ends up at `destination`. The rest stays, so the model need not know it.
    pub(crate) fn splice(
        &mut self,
        path: &AbsPath,
        destination: &AbsPath,
        old: &Document,
        splices: &[Splice],
    ) -> Result<(), Refusal> {
        let new = apply(path, old, splices)?;
        if destination == path && new.bytes == old.bytes {
            return Err(Refusal::new(path, "the result would be the same as the file is now."));
        }
        let basis = Version::of(path, &old.bytes);
        if self.ledger.knowledge(&self.host, &basis) == Knowledge::Complete {
            self.known.push((destination.clone(), new.bytes.clone(), Some(basis)));
        }
        self.change(path, destination, old, &new)
    }

    pub(crate) fn remove(&mut self, path: &AbsPath) -> Result<(), Refusal> {
        let (name, old) = (self.show(path), self.open(path)?);
        self.require_known(path, &old)?;
        let lines = self.preview.add(Some((&name, &old.text)), None);
        self.count(path, lines);
        self.steps.push(Step::Remove { path: path.clone(), old: old.bytes });
        self.report.push(format!("Deleted {name}."));
        Ok(())
    }

    fn change(&mut self, path: &AbsPath, destination: &AbsPath, old: &Document, new: &Document) -> Result<(), Refusal> {
        check_text(path, &old.text, &new.text)?;
        self.check_syntax(destination, &old.text, &new.text);
        if new.bytes != old.bytes {
            self.steps.push(Step::Replace { path: path.clone(), old: old.bytes.clone(), new: new.bytes.clone() });
        }
        if destination != path {
            self.rename(path, destination)?;
        }
        let (name, new_name) = (self.show(path), self.show(destination));
        let (added, removed) = self.preview.add(Some((&name, &old.text)), Some((&new_name, &new.text)));
        self.count(destination, (added, removed));
        let what = if destination == path { format!("Changed {name}") } else { format!("Moved {name} to {new_name}") };
        self.report.push(format!("{what} (+{added} -{removed})."));
        Ok(())
    }

    fn check_syntax(&mut self, path: &AbsPath, old: &str, new: &str) {
        let texts = [old, new.trim_start_matches('\u{feff}')];
        self.syntax_errors.extend(self.syntax.errors(self.call, &self.host, path, texts));
    }

    fn count(&mut self, path: &AbsPath, (added, removed): (u32, u32)) {
        self.changed.push(ChangedFile { path: path.to_string(), added, removed });
    }

    fn rename(&mut self, from: &AbsPath, to: &AbsPath) -> Result<(), Refusal> {
        if from.is_symlink() {
            return Err(Refusal::new(from, "it is a link, and may lead elsewhere once moved. Use a shell command."));
        }
        if to.exists() {
            self.remove(to)?;
        }
        self.steps.push(Step::Rename { from: from.clone(), to: to.clone() });
        Ok(())
    }

    fn require_known(&self, path: &AbsPath, file: &Document) -> Result<(), Refusal> {
        let reason = match self.ledger.knowledge(&self.host, &Version::of(path, &file.bytes)) {
            Knowledge::Complete => return Ok(()),
            Knowledge::None if file.bytes.is_empty() => return Ok(()),
            Knowledge::None => {
                "it exists, and you have not read it, or have only a summary left. Read it first.".to_owned()
            }
            Knowledge::Outdated => "it has changed since you last read it. Read it again first.".to_owned(),
            Knowledge::Undelivered => {
                "you made this call before seeing the file. Check it, then call again.".to_owned()
            }
            Knowledge::Partial(Range { start, end }) => format!(
                "you have not read all of it. Read on with offset={start} limit={}, or change only a part of it.",
                end - start
            ),
        };
        Err(Refusal::new(path, reason))
    }

    fn finish(self, verb: &str, outcome: Result<(), Refusal>) -> Prepared {
        let title = match self.paths.as_slice() {
            [path] => format!("{verb} {}", self.show(path)),
            paths => format!("{verb} {} files", paths.len()),
        };
        // A refusal can quote the file, so it is judged as a read. That also orders it after an earlier call's write to
        // the file, which may be just what it lacked.
        let reads = || self.paths.iter().cloned().map(Effect::Read).collect();
        if let Err(Refusal { path, reason }) = outcome {
            let error = ToolError::new(format!("Nothing was changed. {}: {reason}", self.show(&path)));
            return Prepared::new(title, reads(), |_| async { Err(error) });
        }
        if !self.syntax_errors.is_empty() {
            let effects = reads();
            let Self { syntax, call, syntax_errors, .. } = self;
            return Prepared::new(title, effects, move |_| async move { Ok(syntax.refuse(call, &syntax_errors)) });
        }
        let Self { host, ledger, syntax, call, paths, steps, known, preview, report, changed, .. } = self;
        let write = move || {
            commit::run(&steps, &host.workspace())?;
            syntax.note_written(call);
            for (path, contents, basis) in known {
                ledger.note_written(&host, &path, &contents, basis);
            }
            Ok(Output { changed, ..Output::text(report.join("\n")) })
        };
        let effects = paths.into_iter().map(Effect::Write).collect();
        Prepared::new(title, effects, |_| blocking(write)).with_preview(preview.into_view())
    }

    fn show(&self, path: &AbsPath) -> String {
        self.host.workspace().show(path)
    }
}

fn existing(path: &AbsPath) -> Result<Option<Document>, Refusal> {
    Document::open(path).map_err(|reason| Refusal::new(path, reason))
}

fn apply(path: &AbsPath, document: &Document, splices: &[Splice]) -> Result<Document, Refusal> {
    document.apply(splices).map_err(|reason| Refusal::new(path, reason))
}

/// Refuses text that only stands for what should be there.
fn check_text(path: &AbsPath, old: &str, new: &str) -> Result<(), Refusal> {
    let reason = if new.matches(Secrets::MASK).count() > old.matches(Secrets::MASK).count() {
        format!("{} stands for a key that you cannot see. Change only the text around it.", Secrets::MASK)
    } else if let Some(comment) = placeholder::find(old, new) {
        format!(
            "`{comment}` would take the place of real content. Write that content out, or change only the parts that \
             differ. If the comment is meant as it is, add it in a call of its own."
        )
    } else {
        return Ok(());
    };
    Err(Refusal::new(path, reason))
}
