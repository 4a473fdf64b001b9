//! `hilt local`: what comes before the session.

use hilt_client::Client;
use hilt_protocol::{
    Error, ErrorKind, ModelChoice, Open, Target, View,
    method::{
        self,
        local::{ListLocal, LocalModel, LocalPlan, LocalProgress, LocalProvider, PlanLocal, SetUpLocal},
    },
};

use crate::{Exit, Format, confirm, inspect::print, meter, tell};

const COLUMNS: usize = 80;
const HOW_TO_PICK: &str = "Run `hilt local` for the default, or `hilt local MODEL` for another.\n\
                           For one that a server is running: `hilt --provider PROVIDER --model MODEL`.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Given,
    ToBeAsked,
}

pub async fn list(client: &Client, open: Open, format: Format) -> Result<Exit, Error> {
    let models = crate::inspect::scratch(client, open).await?.call(ListLocal).await?;
    let heading = ["Model", "State", "Context", "Memory"].map(str::to_owned).to_vec();
    let rows = [heading].into_iter().chain(models.iter().map(row)).collect();
    let views = vec![View::Table { caption: String::new(), rows }, View::markdown(HOW_TO_PICK)];
    Ok(print(format, &method::encode(&models)?, &View::Stack { views }))
}

fn row(model: &LocalModel) -> Vec<String> {
    let context = model.context_window.map(|tokens| format!("{}K", tokens / 1000));
    let memory = model.download.as_ref().map(|download| format!("{} GB", download.memory_bytes >> 30));
    vec![model.name.clone(), model.status(), context.unwrap_or_default(), memory.unwrap_or_default()]
}

/// Installs and downloads what is missing, and returns what to open the session with.
pub async fn set_up(client: &Client, open: &Open, consent: Consent) -> Result<ModelChoice, Error> {
    // The session that follows gives the warnings.
    let scratch = Open { target: Target::Scratch, model: ModelChoice::default(), ..open.clone() };
    let (mut scratch, _) = client.open(scratch).await?;
    let choice = if open.target != Target::New && open.model.model.is_none() {
        // The session knows its model.
        ModelChoice { provider: Some(scratch.call(LocalProvider).await?), ..open.model.clone() }
    } else {
        let plan = scratch.call(PlanLocal { model: open.model.model.clone() }).await?;
        let id = plan.model.clone();
        if !plan.steps.is_empty() {
            agree(&plan, consent)?;
            meter::call(&scratch, SetUpLocal(plan), LocalProgress).await?;
        }
        ModelChoice { provider: Some(id.provider), model: Some(id.model), ..open.model.clone() }
    };
    scratch.close().await?;
    Ok(choice)
}

fn agree(plan: &LocalPlan, consent: Consent) -> Result<(), Error> {
    let steps: String = plan.steps.iter().map(|step| folded(step)).collect();
    tell(&format!("To run {} on this machine:{steps}", plan.model.model));
    if consent == Consent::Given || confirm("Go ahead?") {
        return Ok(());
    }
    let advice =
        "Nothing was done. Pass --yes to go ahead without a question.\n`hilt local --list` shows other models.";
    Err(Error::new(ErrorKind::Invalid, advice))
}

/// On lines of its own, with a hanging indent. A path is never broken.
fn folded(step: &str) -> String {
    let (mut text, mut column) = ("\n ".to_owned(), 1);
    for word in step.split(' ') {
        let width = 1 + word.chars().count();
        if column + width > COLUMNS {
            text.push_str("\n   ");
            column = 3;
        }
        text.extend([" ", word]);
        column += width;
    }
    text
}
