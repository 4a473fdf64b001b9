//! What a hook has answered, in either contract.

use serde_json::{Map, Value};

use crate::{
    event::{Contract, Event, Moment},
    process::Ran,
};

/// In Claude Code's contract, this exit code blocks.
const BLOCKING: i32 = 2;

/// Of several, the greatest stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stance {
    #[default]
    Silent,
    Allow,
    Ask,
    Block,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reply {
    pub(crate) stance: Stance,
    pub(crate) reason: String,
    /// Ends the run, and says why.
    pub(crate) stop: Option<String>,
    pub(crate) input: Option<Map<String, Value>>,
    pub(crate) output: Option<String>,
    /// For the model.
    pub(crate) context: Vec<String>,
    /// For the user.
    pub(crate) message: Option<String>,
    pub(crate) title: Option<String>,
}

impl Reply {
    /// The error completes "The hook ...".
    pub(crate) fn read(event: Event, ran: &Ran) -> Result<Self, String> {
        let json = serde_json::from_str::<Value>(&ran.output).ok().filter(Value::is_object);
        match (event.contract, ran.code, json) {
            (Contract::Claude, BLOCKING, json) => {
                let said = json.map(|json| Self::of_claude(&json)).unwrap_or_default();
                let reason = if ran.errors.is_empty() { said.reason.clone() } else { ran.errors.clone() };
                Ok(Self { stance: Stance::Block, reason, input: None, ..said })
            }
            (Contract::Claude, _, Some(json)) => Ok(Self::of_claude(&json)),
            (Contract::Damocles, 0, Some(json)) => Ok(Self::of_damocles(event, &json)),
            (_, 0, None) => {
                let context = (event.takes_plain_context() && !ran.output.is_empty()).then(|| ran.output.clone());
                Ok(Self { context: context.into_iter().collect(), ..Self::default() })
            }
            (_, code, _) if ran.errors.is_empty() => Err(format!("exited with {code}")),
            (_, code, _) => Err(format!("exited with {code}: {}", ran.errors)),
        }
    }

    fn of_damocles(event: Event, json: &Value) -> Self {
        let stance = match json["decision"].as_str() {
            Some("ask") => Stance::Silent,
            other => stance(other),
        };
        let reason = text(&json["reason"]).unwrap_or_default();
        Self {
            stop: (event.moment == Moment::BeforeTool && stance == Stance::Block && json["terminate"] == true)
                .then(|| reason.clone()),
            input: json["updated_input"].as_object().cloned(),
            output: text(&json["updated_output"]),
            context: text(&json["context"]).into_iter().collect(),
            message: text(&json["system_message"]),
            title: text(&json["session_title"]),
            stance,
            reason,
        }
    }

    fn of_claude(json: &Value) -> Self {
        let specific = &json["hookSpecificOutput"];
        let approval = &specific["decision"];
        let decisions = [&specific["permissionDecision"], &approval["behavior"], &json["decision"]];
        let reasons = [&specific["permissionDecisionReason"], &approval["message"], &json["reason"]];
        let stops = json["continue"] == false || approval["interrupt"] == true;
        Self {
            stance: decisions.map(|decision| stance(decision.as_str())).into_iter().max().unwrap_or_default(),
            reason: reasons.into_iter().find_map(text).unwrap_or_default(),
            stop: stops.then(|| text(&json["stopReason"]).unwrap_or_default()),
            input: specific["updatedInput"].as_object().or(approval["updatedInput"].as_object()).cloned(),
            output: text(&specific["updatedToolOutput"]).or_else(|| text(&specific["updatedMCPToolOutput"])),
            context: text(&specific["additionalContext"]).into_iter().collect(),
            message: text(&json["systemMessage"]),
            title: text(&specific["sessionTitle"]),
        }
    }

    /// Adds a later hook's.
    pub(crate) fn merge(&mut self, later: Self) {
        if later.stance > self.stance {
            (self.stance, self.reason) = (later.stance, later.reason);
        }
        self.context.extend(later.context);
        self.stop = self.stop.take().or(later.stop);
        self.input = later.input.or(self.input.take());
        self.output = later.output.or(self.output.take());
        self.title = later.title.or(self.title.take());
    }
}

fn stance(decision: Option<&str>) -> Stance {
    match decision {
        Some("allow" | "approve") => Stance::Allow,
        Some("ask") => Stance::Ask,
        Some("deny" | "block") => Stance::Block,
        _ => Stance::Silent,
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
