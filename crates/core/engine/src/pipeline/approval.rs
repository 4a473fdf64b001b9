//! Judging a prepared call, and asking the user about it.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use hilt_ext::{Bounds, Decision, Effect, Prepared, ToolCall, Verdict};
use hilt_protocol::{Always, Answer, PromptBody, Stance, ToolStatus};

use super::Rejection;
use crate::run::Run;

impl Run {
    pub(super) async fn approve(&self, call: &ToolCall, prepared: &Prepared) -> Result<Bounds, Rejection> {
        let deciding = AssertUnwindSafe(self.decide(call, prepared)).catch_unwind();
        let crashed = |_| Err(denied("Denied, as the permission check crashed. This is a bug in hilt."));
        let decided = self.unless_stopped(deciding).await.and_then(|decided| decided.unwrap_or_else(crashed));
        decided.map_err(|rejection| rejection.of(prepared))
    }

    async fn decide(&self, call: &ToolCall, prepared: &Prepared) -> Result<Bounds, Rejection> {
        let mut mode_changes = self.session.mode_changes.subscribe();
        let verdict = self.host.verdict(call, &prepared.effects).await;
        if let Some(settled) = settle(&verdict) {
            return settled;
        }
        // A freer mode answers nothing: the user may only be passing through it.
        let denied_by_mode = async {
            loop {
                // The sender lives as long as the session.
                let _ = mode_changes.changed().await;
                if let Some(Err(rejection)) = settle(&self.host.verdict(call, &prepared.effects).await) {
                    return rejection;
                }
            }
        };
        tokio::select! {
            // An answer that is in already counts, whatever the mode has become.
            biased;
            answered = self.consult_user(call, prepared, &verdict) => answered?,
            rejection = denied_by_mode => return Err(rejection),
        }
        // The user may have chosen a stricter mode, or added a rule, while the prompt was open.
        match self.host.verdict(call, &prepared.effects).await {
            Verdict { decision: Decision::Deny, reason, .. } => Err(denied(format!("Denied. {reason}"))),
            now => Ok(Bounds { sandbox: now.bounds.sandbox.or(verdict.bounds.sandbox), ..verdict.bounds }),
        }
    }

    async fn consult_user(&self, call: &ToolCall, prepared: &Prepared, verdict: &Verdict) -> Result<(), Rejection> {
        for hooks in &self.session.setup().hooks {
            if let Some(settled) =
                hooks.before_asking(call, &prepared.title, verdict, &self.host).await.as_ref().and_then(settle)
            {
                return settled.map(drop);
            }
        }
        let mut reason = verdict.reason.clone();
        loop {
            let prompt = PromptBody::Approval {
                title: prepared.title.clone(),
                reason: self.session.mask(&reason),
                preview: prepared.preview.clone(),
                rules: verdict.rules.iter().map(|rule| self.session.mask(rule)).collect(),
            };
            match self.host.ask(prompt).await {
                Some(Answer::Approve) => return Ok(()),
                Some(Answer::Always(always)) => match self.remember(&always, call, &prepared.effects).await {
                    Ok(()) if always.stance == Stance::Allow => return Ok(()),
                    Ok(()) => break,
                    Err(problem) => reason = problem,
                },
                Some(Answer::Decline { feedback: Some(feedback) }) => {
                    let rejection = denied(format!("The user declined, and said: {feedback}"));
                    return Err(Rejection { quotes_user: true, ..rejection });
                }
                Some(_) => break,
                None if self.cancel.is_cancelled() => return Err(Rejection::not_started()),
                None => {
                    let remedy = verdict.remedy.as_deref().unwrap_or_default();
                    let message = format!("Denied, as nobody is there to approve it. {reason} {remedy}");
                    return Err(denied(message.trim_end()));
                }
            }
        }
        // A bare no gives the model nothing to go on, and it would only look for another way.
        self.cancel.cancel();
        Err(denied("The user declined."))
    }

    async fn remember(&self, always: &Always, call: &ToolCall, effects: &[Effect]) -> Result<(), String> {
        for hooks in &self.session.setup().hooks {
            if let Some(outcome) = hooks.remember(always, call, effects, &self.host).await {
                return outcome;
            }
        }
        Err("This build of hilt keeps no rules.".to_owned())
    }
}

/// `None` if the user has to be asked.
fn settle(verdict: &Verdict) -> Option<Result<Bounds, Rejection>> {
    match verdict.decision {
        Decision::Allow | Decision::AllowByDefault => Some(Ok(verdict.bounds.clone())),
        Decision::Deny => Some(Err(denied(format!("Denied. {}", verdict.reason)))),
        Decision::Ask | Decision::AskByDefault => None,
    }
}

pub(super) fn denied(message: impl Into<String>) -> Rejection {
    Rejection::new(ToolStatus::Denied, message)
}
