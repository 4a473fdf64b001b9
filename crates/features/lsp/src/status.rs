//! What the user sees of the servers: the panel, `/lsp` and `hilt doctor`.

use std::{sync::Arc, time::Duration};

use hilt_ext::{
    Command, CommandError, Finding, HostRef, Response, Workspace,
    protocol::{ListEntry, View},
};
use hilt_sys::{Exit, ProcessTree};

use crate::{
    fleet::Fleet,
    launch::{find_program, plain_command},
    report,
    root::Rule,
    server::{Server, Status},
    settings::Spec,
};

const AREA: &str = "lsp";
const OFF: &str = "Language servers are switched off.";
const UNTRUSTED: &str = "None starts, because this folder is not trusted.";
const TRIAL_LIMIT: Duration = Duration::from_secs(5);

pub(crate) fn show_panel(fleet: &Fleet, host: &HostRef) {
    let (mut servers, workspace) = (fleet.servers(), host.workspace());
    servers.sort_by_key(|server| (server.spec.id.clone(), server.root.clone()));
    let entry = |server: &Arc<Server>| ListEntry {
        text: format!("{}{}: {}", server.spec.id, place(server, &workspace), state(server)),
        progress: None,
    };
    let entries = Vec::from_iter(servers.iter().map(entry));
    host.set_panel(AREA, (!entries.is_empty()).then(|| ("Language servers".to_owned(), View::List { entries })));
}

pub(crate) fn command(fleet: &Arc<Fleet>) -> Command {
    let fleet = Arc::clone(fleet);
    let action = move |arguments, host| run(arguments, Arc::clone(&fleet), host);
    Command::new("lsp", "Show the language servers, or restart them", action)
        .with_arguments("[restart]")
        .at_once_with("")
}

async fn run(arguments: String, fleet: Arc<Fleet>, host: HostRef) -> Result<Response, CommandError> {
    match arguments.to_lowercase().as_str() {
        "" | "restart" if fleet.specs.is_empty() => Ok(Response::say(OFF)),
        "" => Ok(Response::Show(overview(&fleet, &host.workspace()))),
        "restart" => {
            fleet.reset(&host).await;
            Ok(Response::say("The language servers are stopped. Each starts again when it is next needed."))
        }
        _ => Err("Use /lsp or /lsp restart.".into()),
    }
}

fn overview(fleet: &Fleet, workspace: &Workspace) -> View {
    let (servers, mut rows) = (fleet.servers(), Vec::new());
    for spec in &fleet.specs {
        let own = servers.iter().filter(|server| server.spec.id == spec.id);
        let own = Vec::from_iter(own.map(|it| [spec.id.clone() + &place(it, workspace), state(it).into(), detail(it)]));
        rows.extend(own.is_empty().then(|| match find_program(spec, workspace) {
            Some(program) => [spec.id.clone(), "not started".to_owned(), program.display().to_string()],
            None => [spec.id.clone(), "not installed".to_owned(), spec.remedy()],
        }));
        rows.extend(own);
    }
    let caption = match workspace.sources.is_trusted {
        true => "A language server starts when the model first reads or changes one of its files.".to_owned(),
        false => format!("{UNTRUSTED} `/trust grant` changes that."),
    };
    View::Table { caption, rows: rows.into_iter().map(Vec::from).collect() }
}

fn place(server: &Server, workspace: &Workspace) -> String {
    let is_top = server.root == workspace.sources.root.real();
    if is_top { String::new() } else { format!(" in {}", report::show(&server.root, workspace)) }
}

fn state(server: &Server) -> &'static str {
    match server.status() {
        Status::Loading => "loading",
        Status::Ready => "ready",
        Status::Failed { .. } => "failed",
        Status::Stopped => "stopped",
    }
}

fn detail(server: &Server) -> String {
    if let Status::Failed { why, .. } = server.status() {
        return why;
    }
    let custody =
        server.confinement.get().map(|it| if it.is_some() { "In the sandbox." } else { "Outside the sandbox." });
    let remark = server.remark.lock().as_ref().map(|remark| format!(" It says: \"{remark}\""));
    format!("{}{}", custody.unwrap_or_default(), remark.unwrap_or_default())
}

pub(crate) async fn checks(fleet: &Fleet, host: &HostRef) -> Vec<Finding> {
    let (workspace, mut findings, mut installed) = (host.workspace(), Vec::new(), Vec::new());
    for spec in &fleet.specs {
        let program = &spec.program;
        match find_program(spec, &workspace) {
            None if spec.install.is_some() => {}
            None => findings.push(Finding::broken(AREA, format!("{program} was not found."), spec.remedy())),
            Some(path) if is_stub(spec, &path, host).await => {
                let message =
                    format!("{} does not run. rustup puts it there even without the component.", path.display());
                findings.push(Finding::warning(AREA, message, spec.remedy()));
            }
            Some(_) => installed.push(spec.id.as_str()),
        }
    }
    let summary = match (installed.join(", "), workspace.sources.is_trusted) {
        _ if fleet.specs.is_empty() => OFF.to_owned(),
        (names, _) if names.is_empty() => "No language server is installed. `/lsp` lists them.".to_owned(),
        (names, true) => format!("Installed language servers: {names}."),
        (names, false) => format!("Installed language servers: {names}. {UNTRUSTED}"),
    };
    findings.push(Finding::ok(AREA, summary));
    findings
}

/// Only where it matters. It is tried in the home folder, since the project's toolchain file could name any program.
async fn is_stub(spec: &Spec, program: &std::path::Path, host: &HostRef) -> bool {
    let workspace = host.workspace();
    if spec.rule != Rule::Cargo || spec.install.is_none() || !workspace.sources.root.join("Cargo.toml").exists() {
        return false;
    }
    let mut command = plain_command(program, &workspace.dirs.home, host);
    command.arg("--version");
    let Ok((mut tree, _output)) = ProcessTree::spawn(command) else { return true };
    tokio::time::timeout(TRIAL_LIMIT, tree.wait()).await.is_ok_and(|exit| exit.ok() != Some(Exit::Code(0)))
}
