//! Works on several cores, while the calling thread takes the results as they come.

use std::{
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use crate::{Error, Result};

const MAX_THREADS: usize = 8;
/// Results that wait to be taken. It bounds the memory.
const BACKLOG: usize = 32;

pub(crate) fn count() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
}

/// Stops at the first error. `path` names a job's file, should the work panic.
pub(crate) fn run<J: Sync, R: Send>(
    jobs: &[J],
    path: impl Fn(&J) -> &str + Sync,
    work: impl Fn(&J) -> R + Sync,
    mut take: impl FnMut(&J, R) -> Result<()>,
) -> Result<()> {
    let (next, path, work) = (&AtomicUsize::new(0), &path, &work);
    thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(BACKLOG);
        for _ in 0..count().min(jobs.len()) {
            let sender = sender.clone();
            let worker = move || {
                while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(job)));
                    if sender.send((job, result.map_err(|_| crashed(path(job))))).is_err() {
                        break;
                    }
                }
            };
            thread::Builder::new().stack_size(hilt_resolve::STACK).spawn_scoped(scope, worker).map_err(no_thread)?;
        }
        drop(sender);
        results.into_iter().try_for_each(|(job, result)| take(job, result?))
    })
}

pub(crate) fn no_thread(error: impl std::fmt::Display) -> Error {
    Error::Refused(format!("The code graph cannot start a thread: {error}."))
}

fn crashed(path: &str) -> Error {
    Error::Refused(format!(
        "The code graph failed on {path}. This is a bug in hilt. To go on, name the file in the setting graph.exclude."
    ))
}
