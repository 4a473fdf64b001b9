//! A command and everything that it starts, owned as one thing.

use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use crate::os;

/// How long a process has to clean up, such as to remove `.git/index.lock`, before it is killed.
const GRACE: Duration = Duration::from_millis(500);

/// Runs without a terminal. Dropping it kills the whole tree, and on Unix so does hilt's own death.
pub struct ProcessTree {
    leader: Child,
    group: os::Group,
}

pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

impl ProcessTree {
    /// It gets no input. Returns the tree, and its standard output and error as one stream, in the order of writing.
    pub fn spawn(mut command: Command) -> io::Result<(Self, os::OutputPipe)> {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let (leader, group) = os::Group::spawn(command)?;
        Ok((Self { leader, group }, os::OutputPipe::new(reader)?))
    }

    /// For a server that is spoken to through its standard streams.
    pub fn spawn_piped(mut command: Command) -> io::Result<(Self, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut leader, group) = os::Group::spawn(command)?;
        let streams = leader.stdin.take().zip(leader.stdout.take()).zip(leader.stderr.take());
        let ((input, output), errors) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { leader, group }, Pipes { input, output, errors }))
    }

    /// Waits for the command itself. What it left running in the background goes on.
    pub async fn wait(&mut self) -> io::Result<Exit> {
        let describe =
            |status: ExitStatus| status.code().map_or_else(|| Exit::Signal(os::signal_of(status)), Exit::Code);
        self.leader.wait().await.map(describe)
    }

    /// Whether anything that the command started is still running. Ask after [`wait`](Self::wait).
    pub fn has_survivors(&mut self) -> bool {
        self.group.is_alive()
    }

    /// Asks every process to end, and then kills what is left.
    pub async fn stop(&mut self) {
        self.group.terminate();
        let ended = async {
            let _ = self.leader.wait().await;
            while self.group.is_alive() {
                tokio::time::sleep(GRACE / 50).await;
            }
        };
        let _ = tokio::time::timeout(GRACE, ended).await;
        self.group.kill();
    }
}
