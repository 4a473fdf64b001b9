//! The `cargo check` that rust-analyzer runs after a save.
//!
//! Its errors are pushed under the document's newest version even when they come from an earlier run. So the version
//! proves nothing: they count only once a run that began after the save has ended.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use hilt_sys::AbsPath;

use crate::problem::Problem;

const TOKEN_PREFIX: &str = "rust-analyzer/flycheck/";
/// A run that is cancelled ends like any other, a moment before its successor begins. And errors can trail the end.
const QUIET: Duration = Duration::from_millis(250);
/// After this long without a run, there will be none: the user has switched it off, or the file is in no crate.
const NO_RUN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Build {
    pushed: BTreeMap<AbsPath, Vec<Problem>>,
    /// What had been pushed when the last run was over.
    complete: Option<BTreeMap<AbsPath, Vec<Problem>>>,
    running: BTreeSet<String>,
    began: Option<Instant>,
    ended: Option<Instant>,
}

impl Build {
    pub(super) fn hear_problems(&mut self, path: AbsPath, problems: Vec<Problem>) {
        self.pushed.insert(path, problems);
        self.pushed.retain(|_, problems| !problems.is_empty());
    }

    pub(super) fn hear_progress(&mut self, token: &str, kind: &str) {
        if kind == "begin" && token.starts_with(TOKEN_PREFIX) {
            self.running.insert(token.to_owned());
            (self.began, self.ended) = (Some(Instant::now()), None);
        } else if kind == "end" && self.running.remove(token) && self.running.is_empty() {
            self.ended = Some(Instant::now());
        }
    }

    /// When the run began that is now over, once for each.
    pub(super) fn finish(&mut self) -> Option<Instant> {
        self.ended.take_if(|ended| ended.elapsed() >= QUIET)?;
        self.complete = Some(self.pushed.clone());
        self.began
    }

    pub(super) fn is_ending(&self) -> bool {
        self.ended.is_some()
    }

    pub(super) fn has_ignored(&self, save: Instant) -> bool {
        self.running.is_empty() && self.began < Some(save) && save.elapsed() >= NO_RUN
    }

    /// As of the last whole run, if there was one.
    pub(super) fn problems(&self, path: &AbsPath) -> Option<Vec<Problem>> {
        Some(self.complete.as_ref()?.get(path).cloned().unwrap_or_default())
    }
}
