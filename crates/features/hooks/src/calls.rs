//! What hooks have said of a call before it, carried to its verdict, its approval and its result.

use hilt_ext::{
    Decision, Finished, HostRef, StopRun, ToolCall, Verdict,
    protocol::{Level, ToolStatus},
};
use parking_lot::Mutex;
use serde_json::json;

use crate::{
    event::Moment,
    reply::{Reply, Stance},
    runner::{Occasion, Runner, sentence, within_budget},
    screening::of_whole,
    shape,
};

const WITHHELD: &str = "The output is withheld, as the turn was stopped before a hook had seen it.";

/// For the calls of the last reply.
#[derive(Default)]
pub(crate) struct Calls(Mutex<Vec<(ToolCall, Reply)>>);

impl Calls {
    /// Returns why the call is denied, if it is.
    pub(crate) fn note(&self, call: &ToolCall, reply: Reply, host: &HostRef) -> Option<String> {
        let reason = (reply.stance == Stance::Block).then(|| reply.reason.clone()).or(reply.stop.clone());
        self.0.lock().push((call.clone(), reply));
        let reason = reason?;
        host.notify(Level::Warning, &sentence(&format!("A hook blocked a call of {}", call.name), &reason, host));
        Some(explained("A hook blocked it", &reason, host))
    }

    fn said_of(&self, call: &ToolCall) -> Option<Reply> {
        self.0.lock().iter().rev().find(|(ours, _)| ours == call).map(|(_, reply)| reply.clone())
    }

    pub(crate) fn verdict(&self, call: &ToolCall, host: &HostRef) -> Option<Verdict> {
        let reply = self.said_of(call)?;
        let (decision, what) = match reply.stance {
            Stance::Silent | Stance::Block => return None,
            Stance::Allow => (Decision::Allow, "A hook allows it"),
            Stance::Ask => (Decision::Ask, "A hook asks for approval"),
        };
        Some(Verdict::new(decision, explained(what, &reply.reason, host)))
    }

    pub(crate) fn starting(&self, call: &ToolCall, host: &HostRef) {
        if let Some(Reply { stance: Stance::Allow, reason, .. }) = self.said_of(call) {
            host.notify(Level::Info, &sentence(&format!("A hook allowed a call of {}", call.name), &reason, host));
        }
    }

    /// A hook may decline in the user's place, and approve what an allow rule could.
    pub(crate) async fn approval(
        &self,
        runner: &Runner,
        call: &ToolCall,
        asking: &Verdict,
        host: &HostRef,
    ) -> Option<Verdict> {
        let mut replies = Vec::new();
        for shown in shape::show(call, &host.workspace()) {
            replies.push(runner.fire(&Occasion::of_call(Moment::Approval, &shown), host).await);
        }
        let reply = of_whole(replies);
        let (decision, what) = match reply.stance {
            // With an input of its own, it approves another call than the one that would run.
            Stance::Allow if asking.decision == Decision::AskByDefault && reply.input.is_none() => {
                (Decision::Allow, "approved")
            }
            Stance::Block => (Decision::Deny, "declined"),
            _ => return None,
        };
        let said = sentence(&format!("A hook {what} a call of {}", call.name), &reply.reason, host);
        host.notify(Level::Info, &said);
        let said_before = self.said_of(call).unwrap_or_default();
        self.0.lock().push((call.clone(), Reply { stop: reply.stop, ..said_before }));
        Some(Verdict::new(decision, said))
    }

    pub(crate) async fn after(&self, runner: &Runner, finished: &mut Finished, host: &HostRef) -> Result<(), StopRun> {
        let mut reply = Reply { stance: Stance::Silent, ..self.said_of(&finished.call).unwrap_or_default() };
        if !finished.effects.is_empty() || finished.status == ToolStatus::Done {
            reply.merge(review(runner, finished, host).await);
        }
        let output = &mut finished.output;
        if reply.stance == Stance::Block {
            let what = format!("A hook objects to a call of {}", finished.call.name);
            host.notify(Level::Warning, &sentence(&what, &reply.reason, host));
            output.text += &format!("\n\nThe call has run, but a hook objects: {}", reply.reason);
            output.is_error = true;
        }
        reply.context.iter().for_each(|context| output.text += &format!("\n\nFrom a hook: {context}"));
        reply.stop.map_or(Ok(()), |reason| Err(StopRun(sentence("A hook ended the turn", &reason, host))))
    }

    pub(crate) fn forget(&self) {
        self.0.lock().clear();
    }
}

/// Each hook sees the output as those before it have left it. A cancel drops this, and what they would redact with it.
async fn review(runner: &Runner, finished: &mut Finished, host: &HostRef) -> Reply {
    let own = if finished.status == ToolStatus::Done { Moment::ToolDone } else { Moment::ToolFailed };
    let mut all = Reply::default();
    let mut text = std::mem::replace(&mut finished.output.text, WITHHELD.to_owned());
    for moment in [Moment::ToolEnded, own].into_iter().filter(|&moment| runner.has(moment)) {
        for shown in shape::show(&finished.call, &host.workspace()) {
            let mut occasion = Occasion::of_call(moment, &shown);
            for hook in runner.matching(&occasion) {
                add_result(&mut occasion, &text, finished);
                let mut reply = runner.ask(&hook, &occasion, host).await.unwrap_or_default();
                text = reply.output.take().unwrap_or(text);
                all.merge(reply);
            }
        }
    }
    finished.output.text = text;
    all
}

fn add_result(occasion: &mut Occasion, text: &str, finished: &Finished) {
    occasion.damocles["result"] = json!({"output": text, "is_error": finished.output.is_error});
    let path = occasion.claude["tool_input"]["file_path"].clone();
    let (field, value) = match occasion.moment {
        Moment::ToolFailed => ("error", json!(text)),
        _ if path.is_null() => ("tool_response", json!({"stdout": text, "stderr": "", "interrupted": false})),
        _ => ("tool_response", json!({"filePath": path, "success": true, "output": text})),
    };
    occasion.claude[field] = value;
}

fn explained(what: &str, reason: &str, host: &HostRef) -> String {
    if reason.is_empty() { format!("{what}.") } else { format!("{what}: {}", within_budget(reason, host)) }
}
