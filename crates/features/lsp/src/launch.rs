//! The command that starts a server: its program, an environment without keys, and its sandbox.

use std::path::{Path, PathBuf};

use hilt_ext::{Custody, HostRef, Ward, Workspace};
use hilt_sys::AbsPath;
use tokio::process::Command;

use crate::settings::Spec;

/// These keep a server's tools from trying a network that they must not use, or would wait for in vain.
const OFFLINE: [(&str, &str); 3] = [("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off"), ("npm_config_offline", "true")];

/// A name is looked up on `PATH`, and a relative path is taken from the project's top.
pub(crate) fn find_program(spec: &Spec, workspace: &Workspace) -> Option<PathBuf> {
    let path = match &spec.program {
        name if Path::new(name).components().count() == 1 => return workspace.env.find_program(name),
        path if path.starts_with('~') => workspace.resolve(path),
        path => workspace.sources.root.join(path),
    };
    path.is_file().then(|| path.to_path_buf())
}

pub(crate) async fn custody(spec: &Spec, host: &HostRef) -> Custody {
    if spec.is_outside_sandbox { Custody::Free } else { host.custody(Ward::Server).await }
}

/// The error is whole sentences.
pub(crate) async fn command(
    spec: &Spec,
    program: &Path,
    root: &AbsPath,
    custody: &Custody,
    host: &HostRef,
) -> Result<Command, String> {
    let mut command = plain_command(program, root, host);
    if let Custody::Confined(_) = custody {
        let env = &host.workspace().env;
        for (name, _) in env.iter().filter(|(name, _)| hilt_command::is_credential(&name.to_string_lossy())) {
            command.env_remove(name);
        }
    }
    if host.workspace().env.is_offline() || matches!(custody, Custody::Confined(_)) {
        command.envs(OFFLINE);
    }
    command.args(&spec.arguments).envs(&spec.env);
    match custody {
        Custody::Free => Ok(command),
        Custody::Refused(why) => Err(format!("{why} {}", way_out(spec))),
        Custody::Confined(sandbox) => match sandbox.confine(command).await {
            Ok((command, _)) => Ok(command),
            Err(error) => Err(format!("Its sandbox cannot be made: {error}.")),
        },
    }
}

pub(crate) fn plain_command(program: &Path, folder: &AbsPath, host: &HostRef) -> Command {
    let (mut command, env) = (Command::new(program), host.secrets().withheld_from(&host.workspace().env));
    command.current_dir(folder).env_clear().envs(env.iter()).env("PWD", folder.as_os_str());
    // Or rustup would download whatever toolchain the project names.
    command.env("RUSTUP_AUTO_INSTALL", "0");
    command
}

pub(crate) fn way_out(spec: &Spec) -> String {
    format!("lsp.{}.outside_sandbox in your own settings runs it without one.", spec.id)
}
