//! Asks again when a trusted project configures a program that the user has not accepted in that form.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hilt_ext::{
    HostRef, Workspace,
    config::{programs::Program, trust},
    protocol::{Answer, Error, PromptBody, View},
};

const QUESTION: &str =
    "These entries are new or changed since you trusted this project, and can run programs. Use them?";

pub(crate) async fn settle(was_raised: &AtomicBool, host: &HostRef) -> Result<(), Error> {
    let workspace = host.workspace();
    let programs = workspace.settings.withheld_programs();
    let Some(skipped) = (!programs.is_empty()).then(|| crate::report(&workspace).skipped()).flatten() else {
        return Ok(());
    };
    // Another process may have accepted them.
    let accepted = trust::accepted(&workspace.dirs, &workspace.sources.root);
    if programs.iter().any(|program| accepted.covers(program)) {
        return host.reload().await;
    } else if was_raised.swap(true, Relaxed) {
        return Ok(());
    }
    let rows = programs.iter().map(|program| vec![name(program, &workspace), program.definition.clone()]).collect();
    let prompt = PromptBody::Choice {
        question: QUESTION.to_owned(),
        view: Some(View::Table { caption: String::new(), rows }),
        options: ["Use them", "Not now"].map(str::to_owned).into(),
    };
    if let Some(Answer::Chosen { index: 0 }) = host.ask(prompt).await {
        return crate::accept(programs, host).await;
    }
    crate::tell(&skipped, host);
    Ok(())
}

pub(crate) fn name(program: &Program, workspace: &Workspace) -> String {
    format!("{} in {}", program.name.escape_debug(), workspace.show(&program.file))
}
