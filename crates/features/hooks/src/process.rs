//! Runs one hook: JSON in, text out, within a time limit.

use std::{io, sync::Arc, time::Duration};

use hilt_ext::{Custody, HostRef, Repair, Span, Ward, Workspace, config::Scope, protocol::Level};
use hilt_sys::{Env, Exit, Pipes, ProcessTree};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

use crate::{
    config::{CommandLine, Hook},
    event::Contract,
};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
/// What the hook left running in the background may hold its output open for good.
const OUTPUT_GRACE: Duration = Duration::from_millis(100);

pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) output: String,
    pub(crate) errors: String,
    pub(crate) was_confined: bool,
    /// Dropping it ends what the hook left running.
    pub(crate) survivors: Option<ProcessTree>,
}

/// The error completes "The hook ...".
pub(crate) async fn run(hook: &Hook, input: &str, host: &HostRef) -> Result<Ran, String> {
    let custody = if hook.scope == Scope::Project { host.custody(Ward::Script).await } else { Custody::Free };
    let (command, repair) = match custody {
        Custody::Free => (command(hook, host), None),
        Custody::Refused(why) => return Err(format!("was not run. {why}")),
        Custody::Confined(sandbox) => {
            let confined = sandbox.confine(command(hook, host)).await;
            let (command, repair) = confined.map_err(|error| format!("could not be sandboxed: {error}"))?;
            (command, Some(Repairing(repair, Arc::clone(host))))
        }
    };
    let (tree, pipes) = ProcessTree::spawn_piped(command).map_err(|error| format!("could not be started: {error}"))?;
    let ran = timeout(hook.timeout, converse(tree, pipes, input)).await;
    let ran = ran.map_err(|_| format!("took longer than {:?}, and was stopped", hook.timeout))??;
    // Nothing would repair what those do later.
    Ok(if repair.is_some() { Ran { was_confined: true, survivors: None, ..ran } } else { ran })
}

/// Undoes what the sandbox could not prevent, however the hook ends.
struct Repairing(Repair, HostRef);

impl Drop for Repairing {
    fn drop(&mut self) {
        (self.0)(Span::Call).iter().for_each(|what| self.1.notify(Level::Warning, what));
    }
}

async fn converse(mut tree: ProcessTree, pipes: Pipes, input: &str) -> Result<Ran, String> {
    let Pipes { input: mut stdin, output: stdout, errors: stderr } = pipes;
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let exit = {
        // A hook need not read its input.
        let send = async move { stdin.write_all(input.as_bytes()).await };
        let mut streams = std::pin::pin!(async {
            _ = tokio::join!(send, collect(stdout, &mut output), collect(stderr, &mut errors))
        });
        tokio::select! {
            () = &mut streams => tree.wait().await,
            exit = tree.wait() => {
                let _ = timeout(OUTPUT_GRACE, streams).await;
                exit
            }
        }
    };
    let code = match exit.map_err(|error| format!("was lost: {error}"))? {
        Exit::Code(code) => code,
        Exit::Signal(signal) => return Err(format!("was ended by signal {signal}")),
    };
    if output.len() as u64 >= MAX_OUTPUT_BYTES {
        return Err("printed more than 1 MB".to_owned());
    }
    let [output, errors] =
        [output, errors].map(|bytes| String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned());
    Ok(Ran { code, output, errors, was_confined: false, survivors: tree.has_survivors().then_some(tree) })
}

async fn collect(mut stream: impl AsyncRead + Unpin, bytes: &mut Vec<u8>) -> io::Result<u64> {
    (&mut stream).take(MAX_OUTPUT_BYTES).read_to_end(bytes).await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}

fn command(hook: &Hook, host: &HostRef) -> Command {
    let workspace = host.workspace();
    let env = environment(hook, &workspace, host.secrets().withheld_from(&workspace.env));
    let words: Vec<String> = match &hook.command {
        // The shell expands the variables, so that no path can become a part of the command.
        CommandLine::Shell(line) => {
            let shell = if env.find_program("bash").is_some() { "bash" } else { "sh" };
            [shell, "-c", &line.replace("${env:", "${")].map(str::to_owned).into()
        }
        CommandLine::Words(words) => words.iter().map(|word| expand(word, &env, hook.event.contract)).collect(),
    };
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(&workspace.folder).env_clear().envs(env.iter());
    command
}

fn environment(hook: &Hook, workspace: &Workspace, env: Env) -> Env {
    let root = &workspace.sources.root;
    let roots = ["HILT_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "DAMOCLES_PROJECT_DIR", "workspaceFolder"];
    (roots.iter().fold(env, |env, name| env.with(name, root.as_os_str())))
        .with("workspaceFolderBasename", root.file_name().unwrap_or_default())
        .with("userHome", workspace.dirs.home.as_os_str())
        .with("DAMOCLES_HOOK_EVENT", hook.event.name)
        .with("PWD", workspace.folder.as_os_str())
}

/// `$NAME`, `${NAME}` and `${env:NAME}`. In Claude Code's contract, only its own names.
fn expand(word: &str, env: &Env, contract: Contract) -> String {
    let mut pieces = word.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let bare = || {
            piece.split_at(piece.find(|one: char| !one.is_ascii_alphanumeric() && one != '_').unwrap_or(piece.len()))
        };
        let (name, rest) = piece.strip_prefix('{').and_then(|open| open.split_once('}')).unwrap_or_else(bare);
        let is_variable = match contract {
            Contract::Damocles => name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_'),
            Contract::Claude => name.starts_with("CLAUDE_"),
        };
        let value = env.get(name.trim_start_matches("env:")).unwrap_or_default();
        expanded.extend(if is_variable { [value, rest] } else { ["$", piece] });
    }
    expanded
}
