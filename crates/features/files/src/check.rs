//! The syntax check. Grammars lag their languages, so it refuses a call only once.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use hilt_ext::{HostRef, Output, Workspace, config};
use hilt_syntax::check::{SyntaxError, added_errors};
use hilt_sys::{AbsPath, text};
use parking_lot::Mutex;
use serde_json::Value;

/// How much of a line is shown on each side of an error.
const CONTEXT_BYTES: usize = 120;
const ADVICE: &str = "Correct the code. If it is right as it is, or a later edit completes it, repeat this call \
                      unchanged, and it will go through.";

pub(crate) struct SyntaxCheck {
    is_on: bool,
    refused: Mutex<Refused>,
}

#[derive(Default)]
struct Refused {
    /// During this reply, whose other calls the model wrote without knowing.
    undelivered: Vec<Call>,
    delivered: HashSet<Call>,
}

/// Equal for calls with the same arguments, in any order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Call(u64);

impl Call {
    pub(crate) fn with(input: &Value) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(input))
    }
}

impl SyntaxCheck {
    pub(crate) fn new(workspace: &Workspace) -> Result<Self, config::Error> {
        let is_on = workspace.settings.get("syntax_check", "Refuse, once, a write that adds syntax errors.")?;
        Ok(Self { is_on: is_on.unwrap_or(true), refused: Mutex::default() })
    }

    /// Describes each error that the call would add to one file.
    pub(crate) fn errors(&self, call: Call, host: &HostRef, path: &AbsPath, [old, new]: [&str; 2]) -> Vec<String> {
        if !self.is_on || self.refused.lock().delivered.contains(&call) {
            return Vec::new();
        }
        let describe = |SyntaxError { line, column, around: [before, after], problem }: SyntaxError<'_>| {
            let whole = [before, after].concat();
            let masked = host.secrets().mask(whole.as_str());
            // A cut through a key would leave a part of it that no mask finds.
            let shown = if masked == whole {
                [text::tail(before, CONTEXT_BYTES), text::head(after, CONTEXT_BYTES)].concat()
            } else {
                text::head(&masked, 2 * CONTEXT_BYTES).to_owned()
            };
            format!("{}:{line}:{column}: {problem}\n{line}: {shown}\n", host.workspace().show(path))
        };
        added_errors(&path.to_string(), old, new).into_iter().map(describe).collect()
    }

    /// Only for a call that runs: one that is merely prepared has told the model nothing.
    pub(crate) fn refuse(&self, call: Call, errors: &[String]) -> Output {
        self.refused.lock().undelivered.push(call);
        let errors = errors.concat();
        let text = format!(
            "Nothing was changed. The result would have syntax errors, at these of its lines:\n{errors}{ADVICE}"
        );
        Output { blunder: Some("a write had syntax errors".to_owned()), ..Output::error(text) }
    }

    pub(crate) fn note_written(&self, call: Call) {
        self.refused.lock().delivered.remove(&call);
    }

    pub(crate) fn results_delivered(&self) {
        let Refused { undelivered, delivered } = &mut *self.refused.lock();
        delivered.extend(undelivered.drain(..));
    }
}
