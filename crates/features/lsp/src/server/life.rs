//! A server's task: starts the process, carries messages both ways, and says why it ended.

use std::{
    io,
    mem::discriminant,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use hilt_ext::{Custody, HostRef, Secrets};
use hilt_sys::{Exit, Pipes, ProcessTree, text};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::mpsc::UnboundedReceiver,
    task::{JoinSet, spawn_blocking},
    time::{sleep, timeout},
};

use super::{Server, Start, Status};
use crate::{backoff::Backoff, launch, source::one_line, watch::Stamps, wire};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(60);
/// How long a server has to end by itself, and its last words to arrive.
const FAREWELL: Duration = Duration::from_millis(300);
/// A crash after this long starts the back-off anew.
const STABLE: Duration = Duration::from_secs(10 * 60);
/// How often the checker looks at the clock while it waits for an answer.
const TICK: Duration = Duration::from_millis(25);
/// A larger message is dealt with on the blocking pool.
const SMALL_MESSAGE_BYTES: usize = 16 << 10;
const LAST_WORDS_BYTES: usize = 2 << 10;

pub(super) async fn live(server: Arc<Server>, start: Start, frames: UnboundedReceiver<String>, host: HostRef) {
    let born = Instant::now();
    (start.on_status)(&server);
    let failure = match server.stop.run_until_cancelled(server.spawn(&start, host)).await {
        None => None,
        Some(Err(why)) => Some(format!("It was not started. {why}")),
        Some(Ok((tree, pipes, limits))) => {
            server.run(tree, pipes, frames, &start).await.map(|why| server.explain(why, limits))
        }
    };
    server.connection.close();
    let backoff = Backoff::after(start.backoff.filter(|_| born.elapsed() < STABLE));
    server.set_status(failure.map_or(Status::Stopped, |why| Status::Failed { why, backoff }), &start);
}

impl Server {
    /// The last of the three says what its sandbox forbids.
    async fn spawn(
        self: &Arc<Self>,
        start: &Start,
        host: HostRef,
    ) -> Result<(ProcessTree, Pipes, Option<String>), String> {
        let server = Arc::clone(self);
        let _ = spawn_blocking(move || *server.stamps.lock() = Stamps::take(&server.root, &server.spec)).await;
        let custody = launch::custody(&self.spec, &host).await;
        let sandbox = if let Custody::Confined(sandbox) = &custody { Some(sandbox) } else { None };
        let (limits, revision) = sandbox.map(|sandbox| (sandbox.limits(), sandbox.revision())).unzip();
        let command = launch::command(&self.spec, &start.program, &self.root, &custody, &host).await?;
        self.confinement.get_or_init(|| revision);
        let cannot_run = |error| format!("{} cannot be run: {error}. {}", start.program.display(), self.spec.remedy());
        let (tree, pipes) = ProcessTree::spawn_piped(command).map_err(cannot_run)?;
        Ok((tree, pipes, limits))
    }

    /// Returns what went wrong, or `None` if it was told to stop.
    async fn run(
        self: &Arc<Self>,
        mut tree: ProcessTree,
        pipes: Pipes,
        frames: UnboundedReceiver<String>,
        start: &Start,
    ) -> Option<String> {
        let last_words = tokio::spawn(last_words(pipes.errors, self.secrets()));
        let mut traffic = pin!(async {
            tokio::select! {
                fault = self.listen(pipes.output) => fault,
                never = speak(frames, pipes.input) => never,
            }
        });
        let fault = tokio::select! {
            fault = &mut traffic => fault,
            fault = self.work(start) => Some(fault),
            _ = tree.wait() => None,
            () = self.stop.cancelled() => {
                tokio::select! {
                    _ = traffic => {}
                    _ = timeout(FAREWELL, self.take_leave(&mut tree)) => {}
                }
                tree.stop().await;
                return None;
            }
        };
        let fault = match (fault, timeout(FAREWELL, tree.wait()).await) {
            (Some(fault), _) => fault,
            (None, Ok(Ok(Exit::Code(code)))) => format!("It ended with exit code {code}."),
            (None, Ok(Ok(Exit::Signal(signal)))) => format!("It was killed by signal {signal}."),
            (None, _) => "It closed its output.".to_owned(),
        };
        tree.stop().await;
        Some(match timeout(FAREWELL, last_words).await {
            Ok(Ok(words)) if !words.is_empty() => format!("{fault} It said: \"{words}\""),
            _ => fault,
        })
    }

    fn explain(&self, why: String, limits: Option<String>) -> String {
        if self.checker.lock().has_answered() {
            return why;
        }
        let sandbox = limits.map(|limits| format!(" {limits} {}", launch::way_out(&self.spec))).unwrap_or_default();
        format!("{why} {}{sandbox}", self.spec.remedy())
    }

    /// Until its output ends, or makes no sense, which is returned.
    async fn listen(self: &Arc<Self>, output: ChildStdout) -> Option<String> {
        let mut output = BufReader::new(output);
        loop {
            let heard = match wire::read(&mut output).await {
                Ok(body) => self.take_in(body?).await,
                Err(error) => Err(error),
            };
            if let Err(error) = heard {
                return Some(format!("Its output is not the language server protocol: {error}."));
            }
        }
    }

    async fn take_in(self: &Arc<Self>, body: Vec<u8>) -> io::Result<()> {
        let (server, is_small) = (Arc::clone(self), body.len() <= SMALL_MESSAGE_BYTES);
        let hear = move || wire::parse(&body, &server.secrets()).map(|message| server.hear(message));
        if is_small { hear() } else { spawn_blocking(hear).await? }
    }

    /// Returns only if the handshake fails.
    async fn work(&self, start: &Start) -> String {
        match timeout(HANDSHAKE_LIMIT, self.shake_hands()).await {
            Ok(Ok(())) => {}
            Ok(Err(failure)) => return format!("It {failure}."),
            Err(_) => return format!("It did not answer within {} s.", HANDSHAKE_LIMIT.as_secs()),
        }
        let mut pulls = JoinSet::new();
        self.send_events();
        loop {
            let is_timed = self.checker.lock().advance(&self.connection, &mut pulls, self.spec.wait);
            let is_ready = self.checker.lock().is_ready();
            self.set_status(if is_ready { Status::Ready } else { Status::Loading }, start);
            tokio::select! {
                () = self.wake.notified() => {}
                () = sleep(TICK), if is_timed => {}
                Some(pulled) = pulls.join_next() => pulled.into_iter().for_each(|it| self.checker.lock().hear_pulled(it)),
            }
        }
    }

    async fn take_leave(&self, tree: &mut ProcessTree) {
        let is_ready = self.checker.lock().is_ready();
        if is_ready && self.connection.request("shutdown", Value::Null).await.is_ok() {
            self.connection.notify("exit", Value::Null);
            let _ = tree.wait().await;
        }
    }

    fn set_status(&self, status: Status, start: &Start) {
        let kind = discriminant(&status);
        if discriminant(&self.status.send_replace(status)) != kind {
            (start.on_status)(self);
        }
    }
}

/// A server that no longer reads is found out by its exit or its silence.
async fn speak<T>(mut frames: UnboundedReceiver<String>, mut input: ChildStdin) -> T {
    while let Some(frame) = frames.recv().await {
        let _ = input.write_all(frame.as_bytes()).await;
    }
    std::future::pending().await
}

/// Keeps the pipe from filling up, and returns its last few lines.
async fn last_words(mut errors: ChildStderr, secrets: Arc<Secrets>) -> String {
    let (mut kept, mut held, mut buffer) = (Vec::new(), Vec::new(), vec![0; 8 << 10]);
    while let Ok(count @ 1..) = errors.read(&mut buffer).await {
        kept.extend(secrets.mask_piece(&buffer[..count], &mut held));
        kept.drain(..kept.len().saturating_sub(LAST_WORDS_BYTES));
    }
    let words = text::from_terminal(&[kept, held].concat());
    let lines = Vec::from_iter(words.lines().filter(|line| !line.trim().is_empty()));
    one_line(&lines[lines.len().saturating_sub(3)..].join(" "), 400)
}
