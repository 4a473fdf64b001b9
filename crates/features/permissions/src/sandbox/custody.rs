//! The sandbox for what hilt starts unasked: a project's hook, or a language server, which runs its build scripts.
//!
//! A server lives as long as the session, and a warden that stood by for so long would undo the user's own changes.
//! So the project is read-only to it, which leaves nothing to guard.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io,
    sync::Arc,
};

use async_trait::async_trait;
use hilt_ext::{Custody, HostRef, Repair, Ward, protocol::Mode};
use hilt_sandbox::{Network, Policy, Sandbox};
use tokio::process::Command;

use super::cell::Cell;
use crate::{decide::Need, judge::Judge};

pub(crate) async fn decide(ward: Ward, judge: &Arc<Judge>, host: &HostRef) -> Custody {
    let (mode, is_always_on) = (host.mode(), judge.confiner.is_always_on());
    // In the other modes the user has approved each change to a script, or wants no limits.
    let may_be_free = mode == Mode::Yolo || ward == Ward::Script && !matches!(mode, Mode::Accept | Mode::Auto);
    if may_be_free && !is_always_on && !host.workspace().env.is_offline() {
        return Custody::Free;
    }
    match judge.confiner.probed(host).await {
        Ok(sandbox) if ward == Ward::Script => match judge.rules(&host.terms(), host) {
            Ok(rules) => Custody::Confined(Arc::new(Cell::unasked(
                Need::Auto,
                judge.confiner.clone(),
                sandbox,
                rules,
                judge.places(host),
            ))),
            Err(error) => Custody::Refused(error.to_string()),
        },
        Ok(sandbox) => Custody::Confined(Arc::new(ReadOnly { judge: judge.clone(), sandbox, host: host.clone() })),
        Err(why) if is_always_on => Custody::Refused(format!("The settings want a sandbox, and none works. {why}")),
        Err(why) if matches!(mode, Mode::Accept | Mode::Auto) => Custody::Refused(format!(
            "In {mode} mode it could run code that the model has written unasked, and no sandbox works. {why}"
        )),
        Err(_) => Custody::Free,
    }
}

#[derive(Clone)]
struct ReadOnly {
    judge: Arc<Judge>,
    sandbox: Sandbox,
    host: HostRef,
}

#[async_trait]
impl hilt_ext::Sandbox for ReadOnly {
    async fn confine(&self, mut command: Command) -> io::Result<(Command, Repair)> {
        let Self { judge, sandbox, host } = self.clone();
        let rules = judge.rules(&host.terms(), &host).map_err(io::Error::other)?;
        let (command, _guard) = tokio::task::spawn_blocking(move || {
            let cell = Cell::unasked(Need::Plan, judge.confiner.clone(), sandbox.clone(), rules, judge.places(&host));
            let policy = Policy { writable: Vec::new(), network: Network::Blocked, ..cell.policy()? };
            // Cargo can check nothing without writing, which by default it does in the project.
            command.env("CARGO_TARGET_DIR", policy.cache.join("cargo-target").as_os_str());
            sandbox.confine(&policy, command)
        })
        .await??;
        Ok((command, Arc::new(|_| Vec::new())))
    }

    fn limits(&self) -> String {
        "It ran in a sandbox: the project is read-only, there is no network, and secrets are hidden.".to_owned()
    }

    fn revision(&self) -> u64 {
        // While the rules cannot be read, no call runs.
        let rules = self.judge.rules(&self.host.terms(), &self.host).unwrap_or_default();
        BuildHasherDefault::<DefaultHasher>::default()
            .hash_one(Vec::from_iter(rules.read_denials().map(|rule| &rule.text)))
    }
}
