//! What the user has decided about each project. It is state and not configuration, so it lies in the data folder.
//!
//! Each project has a file of its own, so two processes never overwrite each other's decisions.

use std::{collections::BTreeSet, io};

use hilt_sys::{AbsPath, Dirs, fs, git::Repository, text};
use serde::{Deserialize, Serialize};

use crate::programs::{Accepted, Program};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Trusted,
    Untrusted,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// For people who look into the file.
    folder: String,
    decision: Decision,
    /// The fingerprints of all that were ever accepted, so that going back and forth between branches asks once.
    #[serde(default)]
    programs: BTreeSet<String>,
}

pub fn decision(dirs: &Dirs, root: &AbsPath) -> Option<Decision> {
    find(dirs, root).map(|(_, record)| record.decision)
}

pub fn accepted(dirs: &Dirs, root: &AbsPath) -> Accepted {
    find(dirs, root).map_or(Accepted::NONE, |(_, record)| Accepted::Fingerprints(record.programs))
}

/// To revoke trust is also to forget which programs were accepted.
pub fn decide(dirs: &Dirs, root: &AbsPath, decision: Decision) -> io::Result<()> {
    let earlier = find(dirs, root).filter(|_| decision == Decision::Trusted);
    let programs = earlier.map(|(_, record)| record.programs).unwrap_or_default();
    let record = Record { version: VERSION, folder: root.real().to_string(), decision, programs };
    fs::save_private(&file(dirs, root), &serde_json::to_vec(&record)?)
}

/// It has no effect unless the project is trusted.
pub fn accept(dirs: &Dirs, root: &AbsPath, programs: &[Program]) -> io::Result<()> {
    let trusted = find(dirs, root).filter(|(_, record)| record.decision == Decision::Trusted && !programs.is_empty());
    let Some((file, mut record)) = trusted else { return Ok(()) };
    record.programs.extend(programs.iter().map(|program| program.fingerprint.clone()));
    fs::save_private(&file, &serde_json::to_vec(&record)?)
}

/// A linked worktree without a decision follows its repository. A record that cannot be read is no decision.
fn find(dirs: &Dirs, root: &AbsPath) -> Option<(AbsPath, Record)> {
    let read = |root: &AbsPath| {
        let file = file(dirs, root);
        let record: Record = serde_json::from_str(&text::read(&file, 1 << 20).ok()?).ok()?;
        (record.version <= VERSION).then_some((file, record))
    };
    read(root).or_else(|| read(&Repository { root: root.clone() }.main_worktree()?))
}

fn file(dirs: &Dirs, root: &AbsPath) -> AbsPath {
    dirs.data.join(format!("trust/{}.json", root.label()))
}
