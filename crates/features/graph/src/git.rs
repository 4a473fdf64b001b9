//! The source files as they were in a revision.
//!
//! `git diff` and `git status` run the filters and hooks that a repository names. So only commands that read stored
//! objects are used here, and the comparison with the working files is ours. That needs no trust.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{ChildStdout, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use hilt_ext::Workspace;
use hilt_index::{Control, Error, Result};
use hilt_sys::{git::Repository, text};

/// In a partial clone, a missing object would be fetched by whatever program the repository names.
const NO_FETCHING: [(&str, &str); 2] = [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")];
/// They lead to the user's own settings, such as `safe.directory`.
const PASSED_ON: [&str; 4] = ["HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SYSTEMROOT"];
const CANCEL_CHECK: Duration = Duration::from_millis(50);
const MAX_COMPLAINT_BYTES: u64 = 1 << 20;

pub(crate) struct Git<'a> {
    program: PathBuf,
    workspace: &'a Workspace,
    control: Control<'a>,
    pub(crate) repository: Repository,
}

pub(crate) struct Blob {
    /// From the workspace.
    pub(crate) path: String,
    id: String,
}

impl<'a> Git<'a> {
    pub(crate) fn find(workspace: &'a Workspace, control: Control<'a>) -> Result<Self> {
        let lacking = |what: &str| Error::Refused(format!("{what}, so name the files to review."));
        let repository =
            Repository::containing(&workspace.folder).ok_or_else(|| lacking("This is no git repository"))?;
        let program = workspace.env.find_program("git").ok_or_else(|| lacking("git is not installed"))?;
        Ok(Self { program, workspace, control, repository })
    }

    /// The regular files below the workspace, in `HEAD` or where `base` parted from it. Before the first commit, none.
    /// Those with names that are not UTF-8 or hold a control character are not among them.
    pub(crate) fn files(&self, base: Option<&str>) -> Result<Vec<Blob>> {
        let commit = match base {
            Some(base) if base.starts_with('-') => return Err(Error::Refused(format!("`{base}` is no git revision."))),
            Some(base) => self.output(&["merge-base", base, "HEAD"])?,
            None => self.output(&["rev-parse", "--quiet", "--verify", "HEAD"])?,
        };
        let commit = String::from_utf8_lossy(&commit);
        let commit = match (commit.trim(), base) {
            ("", None) => return Ok(Vec::new()),
            ("", Some(base)) => return Err(Error::Refused(format!("`{base}` and HEAD have no commit in common."))),
            (commit, _) => commit,
        };
        let blob = |row: &[u8]| {
            let (facts, path) = str::from_utf8(row).ok()?.split_once('\t')?;
            let id =
                facts.rsplit(' ').next().filter(|_| facts.starts_with("100") && !path.contains(text::is_obeyed))?;
            Some(Blob { path: path.to_owned(), id: id.to_owned() })
        };
        Ok(self.output(&["ls-tree", "-r", "-z", commit])?.split(|byte| *byte == 0).filter_map(blob).collect())
    }

    /// Gives `take` the contents of each in turn, but for those that are not on this machine.
    pub(crate) fn read(&self, blobs: &[Blob], mut take: impl FnMut(&Blob, &mut dyn Read) -> Result<()>) -> Result<()> {
        let ids: String = blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect();
        self.run(&["cat-file", "--batch", "--buffer"], &ids, |output| {
            for blob in blobs {
                let Some(size) = next_size(output).map_err(failed)? else { continue };
                let mut contents = output.take(size);
                take(blob, &mut contents)?;
                let rest = contents.limit() + 1;
                io::copy(&mut output.take(rest), &mut io::sink()).map_err(failed)?;
            }
            Ok(())
        })
    }

    /// Empty if git found nothing, and had nothing to say about it.
    fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.run(arguments, "", |output| output.read_to_end(&mut bytes).map(drop).map_err(failed))?;
        Ok(bytes)
    }

    /// A cancel ends git, even while it says nothing.
    fn run(
        &self,
        arguments: &[&str],
        input: &str,
        read: impl FnOnce(&mut BufReader<ChildStdout>) -> Result<()>,
    ) -> Result<()> {
        let mut child = self.command(arguments).spawn().map_err(failed)?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed("git has no pipes"));
        };
        let (control, (reading, has_read)) = (self.control, mpsc::channel::<()>());
        let (outcome, complaint) = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            let complaint = scope.spawn(|| text::read_from(stderr, MAX_COMPLAINT_BYTES).unwrap_or_default());
            scope.spawn(move || {
                while has_read.recv_timeout(CANCEL_CHECK) == Err(RecvTimeoutError::Timeout) && control.check().is_ok() {
                }
                child.kill().and_then(|()| child.wait())
            });
            let outcome = read(&mut BufReader::new(stdout));
            drop(reading);
            (outcome, complaint.join().unwrap_or_default())
        });
        control.check()?;
        complaint.lines().find_map(|line| line.strip_prefix("fatal: ")).map_or(outcome, |line| Err(failed(line)))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--no-pager", "-c", "core.fsmonitor=false"]).args(arguments).current_dir(&self.workspace.folder);
        let passed_on = PASSED_ON.iter().filter_map(|name| Some((name, self.workspace.env.get(name)?)));
        command.env_clear().envs(passed_on).envs(NO_FETCHING);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }
}

/// After a line `ID blob SIZE` come the bytes and a line end. After `ID missing`, nothing.
fn next_size(output: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::Error::other("git ended early"));
    }
    Ok(header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok()))
}

fn failed(problem: impl std::fmt::Display) -> Error {
    Error::Refused(format!("Cannot read the git revision: {problem}. Name another base, or the files to review."))
}
