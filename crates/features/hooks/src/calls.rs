//! The hooks around a tool call. Those before it run as it is rewritten, so that what they let pass is what is judged.

use hilt_ext::{
    Decision, Finished, HostRef, StopRun, ToolCall, Verdict,
    protocol::{Level, ToolStatus},
    tool_names::{self, Class},
};
use parking_lot::Mutex;
use serde_json::json;

use crate::{
    event::{Contract, Moment},
    reply::{Reply, Stance},
    runner::{Failure, Occasion, Runner, sentence, within_budget},
    shape,
};

/// What hooks have said of the calls that have no result yet.
#[derive(Default)]
pub(crate) struct Calls(Mutex<Vec<(ToolCall, Reply)>>);

impl Calls {
    pub(crate) async fn before(&self, runner: &Runner, call: &mut ToolCall, host: &HostRef) {
        let parts = shape::show(call, &host.workspace()).len();
        let mut replies = Vec::new();
        for part in 0..parts {
            replies.push(examine(runner, call, part, host).await);
        }
        let mut reply = of_whole(replies);
        if let Some(stop) = reply.stop.clone().filter(|_| reply.stance != Stance::Block) {
            (reply.stance, reply.reason) = (Stance::Block, stop);
        }
        if reply.stance == Stance::Block {
            host.notify(
                Level::Warning,
                &sentence(&format!("A hook blocked a call of {}", call.name), &reply.reason, host),
            );
        }
        self.0.lock().push((call.clone(), reply));
    }

    pub(crate) fn verdict(&self, call: &ToolCall, host: &HostRef) -> Option<Verdict> {
        let pending = self.0.lock();
        let (_, reply) = pending.iter().rev().find(|(ours, _)| ours == call)?;
        let (decision, what) = match reply.stance {
            Stance::Silent => return None,
            Stance::Allow => (Decision::Allow, "A hook allows it"),
            Stance::Ask => (Decision::Ask, "A hook asks for approval"),
            Stance::Block => (Decision::Deny, "A hook blocked it"),
        };
        let reason = within_budget(&reply.reason, host);
        Some(Verdict::new(decision, if reason.is_empty() { format!("{what}.") } else { format!("{what}: {reason}") }))
    }

    pub(crate) fn starting(&self, call: &ToolCall, host: &HostRef) {
        let allowed = self
            .0
            .lock()
            .iter()
            .rev()
            .find(|(ours, _)| ours == call)
            .filter(|(_, it)| it.stance == Stance::Allow)
            .cloned();
        if let Some((_, reply)) = allowed {
            host.notify(
                Level::Info,
                &sentence(&format!("A hook allowed a call of {}", call.name), &reply.reason, host),
            );
        }
    }

    /// A hook may answer in the user's place.
    pub(crate) async fn approval(&self, runner: &Runner, call: &ToolCall, host: &HostRef) -> Option<Verdict> {
        let mut replies = Vec::new();
        for shown in shape::show(call, &host.workspace()) {
            replies.push(runner.fire(&Occasion::of_call(Moment::Approval, &shown), host).await);
        }
        let reply = of_whole(replies);
        let (decision, what) = match reply.stance {
            // What it approves is another input than the one that would run.
            Stance::Allow if reply.input.is_none() => (Decision::Allow, "approved"),
            Stance::Block => (Decision::Deny, "declined"),
            _ => return None,
        };
        let said = sentence(&format!("A hook {what} a call of {}", call.name), &reply.reason, host);
        host.notify(Level::Info, &said);
        self.0.lock().push((call.clone(), Reply { stop: reply.stop, ..Reply::default() }));
        Some(Verdict::new(decision, said))
    }

    pub(crate) async fn after(&self, runner: &Runner, finished: &mut Finished, host: &HostRef) -> Result<(), StopRun> {
        let mut reply = Reply::default();
        // A twin of the call in the same reply still needs its own verdict.
        for (_, earlier) in self.0.lock().iter().filter(|(call, _)| *call == finished.call) {
            reply.merge(Reply { stance: Stance::Silent, output: None, ..earlier.clone() });
        }
        reply.context.dedup();
        let own = match finished.status {
            ToolStatus::Done => Some(Moment::ToolDone),
            ToolStatus::Failed if !finished.effects.is_empty() => Some(Moment::ToolFailed),
            _ => None,
        };
        for moment in own.into_iter().flat_map(|own| [Moment::ToolEnded, own]).filter(|&moment| runner.has(moment)) {
            for shown in shape::show(&finished.call, &host.workspace()) {
                reply.merge(runner.fire(&with_result(Occasion::of_call(moment, &shown), finished), host).await);
            }
        }
        let output = &mut finished.output;
        output.text = reply.output.unwrap_or_else(|| std::mem::take(&mut output.text));
        if reply.stance == Stance::Block {
            host.notify(
                Level::Warning,
                &sentence(&format!("A hook objects to a call of {}", finished.call.name), &reply.reason, host),
            );
            output.text += &format!("\n\nThe call has run, but a hook objects: {}", reply.reason);
            output.is_error = true;
        }
        reply.context.iter().for_each(|context| output.text += &format!("\n\nFrom a hook: {context}"));
        reply.stop.map_or(Ok(()), |reason| Err(StopRun(sentence("A hook ended the turn", &reason, host))))
    }

    /// All calls of the last reply have their results.
    pub(crate) fn forget(&self) {
        self.0.lock().clear();
    }
}

/// Each hook sees the call as those before it have left it.
async fn examine(runner: &Runner, call: &mut ToolCall, part: usize, host: &HostRef) -> Reply {
    let occasion = |call: &ToolCall| Occasion::of_call(Moment::BeforeTool, &shape::show(call, &host.workspace())[part]);
    let changes_things = matches!(tool_names::class(&call.name), Class::Edit | Class::Execute);
    let mut all = Reply::default();
    for hook in runner.matching(&occasion(call), host) {
        let mut reply = match runner.ask(&hook, &occasion(call), host).await {
            Ok(reply) => reply,
            Err(Failure::Broken(reason)) if changes_things && hook.event.contract == Contract::Damocles => {
                Reply { stance: Stance::Block, reason, ..Reply::default() }
            }
            Err(_) => continue,
        };
        if let Some(update) = reply.input.take() {
            // An earlier hook allowed another input.
            all.stance = if all.stance == Stance::Allow { Stance::Silent } else { all.stance };
            if let Err(why) = shape::rewrite(call, &update) {
                (reply.stance, reply.reason) = (Stance::Block, why.to_owned());
            }
        }
        all.merge(reply);
        if all.stance == Stance::Block {
            break;
        }
    }
    all
}

/// A patch is allowed only if each of its files is.
fn of_whole(parts: Vec<Reply>) -> Reply {
    let is_partly_silent = parts.iter().any(|part| part.stance == Stance::Silent);
    let mut whole = Reply::default();
    parts.into_iter().for_each(|part| whole.merge(part));
    if whole.stance == Stance::Allow && is_partly_silent {
        whole.stance = Stance::Silent;
    }
    whole
}

fn with_result(mut occasion: Occasion, finished: &Finished) -> Occasion {
    let (text, is_error) = (&finished.output.text, finished.output.is_error);
    occasion.damocles["result"] = json!({"output": text, "is_error": is_error});
    let path = occasion.claude["tool_input"]["file_path"].clone();
    match occasion.moment {
        Moment::ToolFailed => occasion.claude["error"] = json!(text),
        _ if path.is_null() => {
            occasion.claude["tool_response"] = json!({"stdout": text, "stderr": "", "interrupted": false})
        }
        _ => occasion.claude["tool_response"] = json!({"filePath": path, "success": true, "output": text}),
    }
    occasion
}
