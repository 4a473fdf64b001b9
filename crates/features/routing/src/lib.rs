//! Sends a step to another model than the session's: up after a blunder, or aside while that one cannot answer.
//!
//! The context stays as it is, so the session's own model finds its prompt cache again when it takes over.

mod escalation;
mod fallback;

use std::sync::Arc;

use async_trait::async_trait;
use hilt_ext::{
    Extension, Finding, Finished, Hooks, HostRef, Models, StopRun, Trip, Workspace, config,
    protocol::{ModelChoice, Outcome},
};

use crate::{escalation::Escalation, fallback::Fallback};

/// Takes the same models as the engine.
pub struct Routing(pub Arc<dyn Models>);

impl Extension for Routing {
    fn attach(&self, workspace: &Workspace) -> Result<Box<dyn Hooks>, config::Error> {
        let (escalation, fallback) = (Escalation::new(&self.0, workspace)?, Fallback::new(&*self.0, workspace)?);
        Ok(Box::new(Router { models: Arc::clone(&self.0), escalation, fallback }))
    }
}

struct Router {
    models: Arc<dyn Models>,
    escalation: Escalation,
    fallback: Fallback,
}

#[async_trait]
impl Hooks for Router {
    fn route(&self, trip: Trip<'_>, host: &HostRef) -> Option<ModelChoice> {
        self.escalation.route(trip, host).or_else(|| self.fallback.route(trip, host))
    }

    async fn checks(&self, host: &HostRef) -> Vec<Finding> {
        self.fallback.checks(&*self.models, &host.workspace())
    }

    async fn after_run(&self, finished: &mut Finished, _: &HostRef) -> Result<(), StopRun> {
        if finished.invalid_arguments.is_some() {
            self.escalation.call_for(Some(format!("a call of {} could not be repaired", finished.call.name)));
        } else if let Some(blunder) = &finished.output.blunder {
            self.escalation.call_for(Some(blunder.clone()));
        }
        Ok(())
    }

    fn run_ended(&self, _: &Outcome, _: &HostRef) {
        self.escalation.call_for(None);
    }
}

fn name(choice: &ModelChoice, host: &HostRef) -> String {
    match (&choice.provider, &choice.model) {
        (Some(provider), None) if *choice != host.choice() => provider.clone(),
        (Some(provider), Some(model)) => format!("{model} ({provider})"),
        _ => host.model().id.to_string(),
    }
}
