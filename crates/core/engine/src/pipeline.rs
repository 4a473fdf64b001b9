//! From a reply's calls to their results: rewrite, screen, prepare, judge, ask, before_run, run, after_run.
//!
//! Every call gets exactly one result, whatever happens to it. Calls whose effects do not conflict run together.
//! One that conflicts with an earlier call is prepared after that has run, so its preview is of what it will meet.

mod abridge;
mod admission;
mod approval;
mod execution;

use futures_util::future::join_all;
use hilt_ext::{Bounds, Effect, Finished, Prepared, ToolCall};
use hilt_protocol::Activity;
use serde_json::Value;

use self::admission::Rejection;
use crate::run::{Halt, Run};

pub(crate) struct PendingCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: Arguments,
}

pub(crate) enum Arguments {
    Valid(Value),
    Malformed {
        written: String,
        problem: String,
    },
    /// The reply hit the output limit inside this call.
    CutOff,
    /// The reply ended in a refusal.
    Withdrawn,
}

/// A call that may run.
struct Admitted {
    id: String,
    call: ToolCall,
    prepared: Prepared,
    bounds: Bounds,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// The model, or a feature on its behalf.
    Agent,
    /// Hooks steer the agent, so they do not see these calls.
    User,
}

impl Run {
    pub(crate) async fn run_calls(&self, calls: Vec<PendingCall>) -> Result<(), Halt> {
        let mut batch = Vec::new();
        let mut progress = Ok(());
        for PendingCall { id, name, arguments } in calls {
            let mut call = ToolCall { name, input: Value::Null };
            let admission = match progress {
                Ok(()) => self.admit(&mut call, arguments, &mut batch, &mut progress).await,
                Err(_) => Err(Rejection::not_started()),
            };
            match admission {
                Ok((prepared, bounds)) => batch.push(Admitted { id, call, prepared, bounds, origin: Origin::Agent }),
                Err(rejection) => progress = progress.and(self.reject(id, call, rejection).await.1),
            }
        }
        let last_batch = self.run_batch(batch).await;
        progress.and(last_batch)
    }

    /// A feature's own call. Its result answers no call of the model's, so only the transcript shows it.
    pub(crate) async fn run_aside(&self, mut call: ToolCall) -> Finished {
        let arguments = Arguments::Valid(call.input.take());
        let (finished, _) = match self.admit(&mut call, arguments, &mut Vec::new(), &mut Ok(())).await {
            Ok((prepared, bounds)) => {
                self.execute(Admitted { id: String::new(), call, prepared, bounds, origin: Origin::Agent }).await
            }
            Err(rejection) => self.reject(String::new(), call, rejection).await,
        };
        finished
    }

    pub(crate) async fn run_for_user(&self, name: &str, prepared: Prepared) -> Finished {
        let (call, prepared) = (ToolCall { name: name.to_owned(), input: Value::Null }, self.without_keys(prepared));
        let admitted = Admitted { id: String::new(), call, prepared, bounds: Bounds::default(), origin: Origin::User };
        self.execute(admitted).await.0
    }

    /// May run the batch first, and then leaves in `progress` how that went.
    async fn admit(
        &self,
        call: &mut ToolCall,
        arguments: Arguments,
        batch: &mut Vec<Admitted>,
        progress: &mut Result<(), Halt>,
    ) -> Result<(Prepared, Bounds), Rejection> {
        let tool = self.resolve(call, arguments).await?;
        for hooks in &self.session.setup().hooks {
            let Some(screening) = hooks.screen(call, &self.host) else { continue };
            self.catch_up(batch, progress).await?;
            let denial;
            (*call, denial) = self.unless_stopped(screening).await?;
            denial.map_or(Ok(()), |reason| Err(approval::denied(format!("Denied. {reason}"))))?;
        }
        let mut prepared = self.prepare(tool.as_ref(), call).await;
        if batch.iter().any(|earlier| must_wait(&prepared, &earlier.prepared)) {
            self.catch_up(batch, progress).await?;
            prepared = self.prepare(tool.as_ref(), call).await;
        }
        let prepared = prepared?;
        let bounds = self.approve(call, &prepared).await?;
        Ok((prepared, bounds))
    }

    async fn catch_up(&self, batch: &mut Vec<Admitted>, progress: &mut Result<(), Halt>) -> Result<(), Rejection> {
        *progress = self.run_batch(std::mem::take(batch)).await;
        if progress.is_err() { Err(Rejection::not_started()) } else { Ok(()) }
    }

    async fn run_batch(&self, batch: Vec<Admitted>) -> Result<(), Halt> {
        join_all(batch.into_iter().map(|admitted| self.execute(admitted)))
            .await
            .into_iter()
            .try_for_each(|(_, then)| then)
    }
}

fn activity_of(effects: &[Effect]) -> Activity {
    if effects.iter().any(|effect| matches!(effect, Effect::Exec(_))) {
        Activity::Running
    } else if effects.iter().any(|effect| matches!(effect, Effect::Write(_))) {
        Activity::Writing
    } else if effects.iter().any(|effect| matches!(effect, Effect::Read(_) | Effect::Net(_))) {
        Activity::Reading
    } else {
        Activity::Other
    }
}

fn must_wait(prepared: &Result<Prepared, Rejection>, earlier: &Prepared) -> bool {
    let conflicts = |ours: &Effect| earlier.effects.iter().any(|theirs| ours.conflicts_with(theirs));
    match prepared {
        _ if earlier.runs_alone => true,
        Ok(prepared) => prepared.runs_alone || prepared.effects.iter().any(conflicts),
        // It may have failed for want of what the earlier call is about to make.
        Err(_) => earlier.effects.iter().any(|effect| !matches!(effect, Effect::Read(_))),
    }
}
